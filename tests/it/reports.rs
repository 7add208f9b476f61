//! The report formats for CI, and that input stays text in every format.

use serde_json::Value;

use crate::support::git::{BAD, GOOD, UNKNOWN_GLOBAL};
use crate::support::{Project, Ran};

const TWO_FAULTS: &str = "GlobalParameters:\n  NumWarmups: 1\n  NumWarmups: 1\n  NumWarmup: 1\n";

fn report(format: &str) -> String {
    let project = Project::new();
    let ran = project
        .write("a b/c,d.yaml", TWO_FAULTS)
        .run(&["--format", format]);
    assert_eq!(ran.status, 1);
    ran.stdout
}

#[test]
fn github_gets_an_annotation_for_each_finding() {
    let text = report("github");
    assert!(
        text.starts_with("::warning file=a b/c%2Cd.yaml,line=3,col=3,title=yaml/redundant-key::"),
        "{text}"
    );
    assert!(
        text.contains("\n::error file=a b/c%2Cd.yaml,line=4,col=3,") && text.contains("%0Ahelp: "),
        "{text}"
    );
}

#[test]
fn junit_fails_the_cases_that_fail_the_run() {
    let text = report("junit");
    assert!(
        text.contains(r#"failures="1""#) && text.matches("<failure ").count() == 1,
        "{text}"
    );
    let project = Project::new();
    let strict = project
        .write("a.yaml", TWO_FAULTS)
        .run(&["--format", "junit", "--strict"]);
    assert_eq!(strict.stdout.matches("<failure ").count(), 2);
    let clean = project
        .write("a.yaml", GOOD)
        .run(&["--format", "junit"])
        .stdout;
    assert!(
        clean.contains(r#"failures="0""#) && clean.contains("<testcase "),
        "{clean}"
    );
}

#[test]
fn markdown_puts_errors_first_and_fits_in_a_comment() {
    assert!(report("markdown").contains(
        "|---|\n| error | `config/unknown-global-parameter` | <code>a b/c,d.yaml:4:3</code>"
    ));
    let project = Project::new();
    let keys: String = (0..1000)
        .map(|number| format!("  Unknown{number}: 1\n"))
        .collect();
    let text = project
        .write("a.yaml", format!("{GOOD}{keys}"))
        .run(&["--format", "markdown"])
        .stdout;
    assert!(text.len() < 65_536 && text.contains("| 1000 |") && text.contains("Not shown"));
}

#[test]
fn sarif_names_files_from_the_top_and_keeps_its_fingerprints() {
    let result = |text: &str, folder: &str| -> Value {
        let project = Project::new();
        project.write("sub/a b.yaml", text).commit();
        let ran = Ran::of(
            project
                .command()
                .current_dir(project.path(folder))
                .args(["--format", "sarif"]),
        );
        let run = &ran.json["runs"][0];
        assert_eq!(
            (
                &ran.json["version"],
                &run["tool"]["driver"]["rules"][0]["id"]
            ),
            (&"2.1.0".into(), &UNKNOWN_GLOBAL.into())
        );
        run["results"][0].clone()
    };
    let (first, moved) = (result(BAD, ""), result(&format!("# a line\n{BAD}"), "sub"));
    let place = &moved["locations"][0]["physicalLocation"];
    assert_eq!(place["artifactLocation"]["uri"], "sub/a%20b.yaml");
    assert_eq!(place["region"]["startLine"], 4);
    assert_eq!(first["partialFingerprints"], moved["partialFingerprints"]);
    assert_ne!(
        first["partialFingerprints"],
        result(&BAD.replace("Bogus", "Other"), "")["partialFingerprints"]
    );
}

#[test]
fn one_run_writes_several_reports() {
    let project = Project::new();
    project.write("a.yaml", BAD);
    let ran = project.run(&[
        "--also-write",
        "junit=out.xml",
        "--also-write",
        "markdown=out.md",
    ]);
    for text in [ran.stdout, project.read("out.xml"), project.read("out.md")] {
        assert!(text.contains("Bogus"), "{text}");
    }
    project
        .run(&["--also-write", "out.xml"])
        .refused(&["FORMAT=FILE"]);
}

#[cfg(unix)]
#[test]
fn names_and_values_stay_text_in_every_format() {
    let project = Project::new();
    let key = r#""a\n::error::b \e[2J \x9b ##[error] <img src=x> [c](http://d) | `e` \u202e""#;
    project.write(
        "::stop-commands::f\n::add-mask::g.yaml",
        format!("{GOOD}  {key}: 1\n"),
    );
    for format in [
        "human", "concise", "json", "sarif", "github", "junit", "markdown",
    ] {
        let ran = project.run(&["--format", format]);
        let text = &ran.stdout;
        assert_eq!(ran.status, 1);
        assert!(
            !text.contains(['\x1b', '\u{9b}', '\u{202e}']) && !text.contains("##["),
            "{text}"
        );
        let commands = text
            .lines()
            .filter(|line| line.trim_start().starts_with("::"));
        let foreign = commands.filter(|line| !line.starts_with("::notice title=Not checked"));
        assert_eq!(foreign.count(), usize::from(format == "github"), "{text}");
        match format {
            "json" => assert!(
                ran.findings()[0]["subject"]
                    .as_str()
                    .unwrap()
                    .contains("\u{9b} ##[")
            ),
            "junit" => assert!(!text.contains("<img"), "{text}"),
            "markdown" => assert!(
                ["<img", "](", "://", "`e`"]
                    .iter()
                    .all(|it| !text.contains(it)),
                "{text}"
            ),
            _ => {}
        }
    }
}

#[test]
fn completions_know_the_options_and_the_rules() {
    for shell in ["bash", "zsh", "fish"] {
        let script = Project::new().run(&["completions", shell]).stdout;
        assert!(
            script.contains("write-baseline") && script.contains("yaml/syntax"),
            "{shell}"
        );
    }
}
