//! Every rule is documented and exercised, and the generated reference is current.

use std::fs;
use std::path::Path;

use crate::support::Project;

fn rules() -> Vec<(String, String)> {
    let listed = Project::new().lint(&["rules"]).json;
    let text = |value: &serde_json::Value| value.as_str().unwrap().to_owned();
    let rules = listed.as_array().unwrap().iter();
    rules
        .map(|rule| (text(&rule["id"]), text(&rule["docs"])))
        .collect()
}

/// All Rust source under `folder`, without its white space.
fn source_under(folder: &Path) -> String {
    let read = |entry: std::io::Result<fs::DirEntry>| match entry.unwrap().path() {
        path if path.is_dir() => source_under(&path),
        path => fs::read_to_string(path)
            .unwrap()
            .split_whitespace()
            .collect(),
    };
    fs::read_dir(folder).unwrap().map(read).collect()
}

#[test]
fn every_rule_has_its_three_sections() {
    for (id, docs) in rules() {
        let headings: Vec<_> = docs
            .lines()
            .filter(|line| line.starts_with("## "))
            .take(3)
            .collect();
        assert_eq!(
            headings,
            ["## What it does", "## Why it matters", "## How to fix"],
            "{id}"
        );
    }
}

#[test]
fn every_rule_has_a_test_where_it_fires_and_one_where_it_does_not() {
    let tests = source_under(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/it"));
    // No input is known to cause it; a unit test of `Context::each` does.
    let testable = rules()
        .into_iter()
        .filter(|(id, _)| id != "file/internal-error");
    let wanted =
        testable.flat_map(|(id, _)| ["fires", "quiet"].map(|it| format!(".{it}(\"{id}\"")));
    let lacking: Vec<_> = wanted.filter(|call| !tests.contains(call)).collect();
    assert!(
        lacking.is_empty(),
        "tests/it lacks:\n{}",
        lacking.join("\n")
    );
}

#[test]
fn the_rule_reference_is_current() {
    let page = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/rules.md");
    let current = Project::new()
        .run(&["rules", "--format", "markdown"])
        .stdout;
    if std::env::var_os("TL_LINT_REFRESH").is_some() {
        fs::write(&page, &current).unwrap();
    }
    let is_current = fs::read_to_string(page).unwrap().replace('\r', "") == current;
    assert!(
        is_current,
        "docs/rules.md is stale: run `TL_LINT_REFRESH=1 cargo test --test it reference`"
    );
}

#[test]
fn the_manual_names_every_option_of_a_lint_run() {
    let manual = include_str!("../../docs/configuration.md");
    let help = Project::new().run(&["-h"]).stdout;
    let options = help
        .split([' ', ',', '\n', ']'])
        .filter(|word| word.starts_with("--"));
    for option in options.filter(|option| !["--help", "--version"].contains(option)) {
        assert!(
            manual.contains(option),
            "docs/configuration.md lacks {option}"
        );
    }
}
