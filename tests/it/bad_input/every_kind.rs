//! The same forms and the same damage, on every kind of input.

use std::fs;
use std::path::Path;

use super::{CONFLICT, IN_TREE, LFS_POINTER, faulty, messages};
use crate::support::archive::{Item, deb, gzip, tar, zip};
use crate::support::git::{BAD, UNKNOWN_GLOBAL};
use crate::support::library::Library;
use crate::support::logic::LogicFile;
use crate::support::{Project, Ran, as_utf16};

const CONFIG: &str = "Tensile/Tests/common/gemm.yaml";
const KERNEL: &str = "CustomKernels/Plain.s";
const MANIFEST: &str = "library/TensileManifest.txt";
const GRAPH: &str = "build/build.ninja";
const CMAKE: &str = "usr/lib/cmake/hipblaslt/hipblaslt-config.cmake";
const CATALOG: &str = "library/TensileLibrary_Type_HH_gfx942.dat";
const CODE_OBJECT: &str = "library/TensileLibrary_Type_HH_gfx942.co";
const HOST_LIBRARY: &str = "usr/lib/libhipblaslt.so.1";
const PACKAGES: [&str; 3] = ["p.tar.gz", "p.zip", "p.deb"];
/// These steer a run, which ends with exit status 2 if one of them is damaged.
const SETTINGS: [&str; 4] = [
    ".tl-lint.yaml",
    "baseline.yaml",
    "known_bugs.yaml",
    "exports.map",
];
const TEXTS: [&str; 6] = [IN_TREE, CONFIG, KERNEL, MANIFEST, GRAPH, CMAKE];
const BINARIES: [&str; 3] = [CATALOG, CODE_OBJECT, HOST_LIBRARY];

/// A project that holds `path`. A text file has a fault, so that reading it shows.
fn project_with(path: &str) -> Project {
    let project = Project::new();
    let packed = [Item::File("usr/include/hipblaslt/hipblaslt.h", b"")];
    project.write("neighbour.yaml", BAD);
    if path.starts_with("library/") {
        Library::lite(&["gfx942"]).write_to(&project, "library");
    }
    match path {
        IN_TREE => project.write(path, faulty(LogicFile::version_5())),
        CONFIG => project.write(path, BAD.replace("Bogus", "Other")),
        KERNEL => project.write(
            path,
            ".globl Other\n.amdgpu_metadata\n---\ncustom.config:\n  DepthU: 8\n...\n.end_amdgpu_metadata\n",
        ),
        MANIFEST => project.write(path, "/build/library/extop_gfx942.co\n/build/library/gone.co\n"),
        GRAPH => project.write(
            path,
            "rule cc\n  command = clang -fpass-plugin=p.so\nrule ld\n  command = ld\nbuild p.so: ld\nbuild a.o: cc\n",
        ),
        CMAKE => project.write(path, "include(${CMAKE_CURRENT_LIST_DIR}/gone.cmake)\n"),
        CATALOG | CODE_OBJECT => &project,
        HOST_LIBRARY => project.write(path, "its content is always replaced"),
        "p.tar.gz" => project.write(path, gzip(&tar(&packed))),
        "p.zip" => project.write(path, zip(&packed)),
        "p.deb" => project.write(path, deb(&packed)),
        _ => write_settings(&project),
    };
    project
}

fn write_settings(project: &Project) -> &Project {
    let entry = format!("{{path: gone.yaml, rule: {UNKNOWN_GLOBAL}, subject: A, count: 1}}");
    project
        .write(
            SETTINGS[0],
            "baseline: baseline.yaml\nknown-bugs: known_bugs.yaml\n\
             symbols:\n  version-scripts: [{library: '*', script: exports.map}]\n",
        )
        .write(SETTINGS[1], format!("version: 1\nfindings:\n- {entry}\n"))
        .write(
            SETTINGS[2],
            "skips:\n- {path: gone.yaml, solution_name: A}\n",
        )
        .write(SETTINGS[3], "{\n  global: *;\n};\n")
}

/// A run for each way in which `path` is reached: found in a folder, and named.
fn lint_each_way(project: &Project, path: &str) -> Vec<Ran> {
    let is_found = !PACKAGES.contains(&path);
    let is_named = path != CMAKE && !SETTINGS.contains(&path);
    let gate = (path == MANIFEST).then_some("--manifest");
    let ways = [is_found.then_some("."), is_named.then_some(path)];
    let lint = |way| {
        project.lint(&Vec::from_iter(
            [way, "neighbour.yaml"].into_iter().chain(gate),
        ))
    };
    ways.into_iter().flatten().map(lint).collect()
}

/// Asserts that after `spoil` each of `paths` fails the run, with its name and with `cause`.
#[track_caller]
fn assert_told(paths: &[&str], spoil: impl Fn(&Path), cause: &str) {
    for &path in paths {
        let project = project_with(path);
        spoil(&project.path(path));
        for ran in lint_each_way(&project, path) {
            if SETTINGS.contains(&path) {
                ran.refused(&[path, cause]);
                continue;
            }
            let tells = |finding: &serde_json::Value| {
                let says_it = finding["message"].as_str().unwrap().contains(cause);
                finding["path"] == path && finding["severity"] == "error" && says_it
            };
            assert!(
                ran.findings().iter().any(tells),
                "{path}: no `{cause}` in {}",
                ran.stdout
            );
            ran.fires(UNKNOWN_GLOBAL, &["neighbour.yaml"]);
        }
    }
}

/// Asserts that each of `paths` gives the same findings after `respell`.
#[track_caller]
fn assert_same(paths: &[&str], respell: impl Fn(&str) -> Vec<u8>) {
    for &path in paths {
        let project = project_with(path);
        let findings = || Vec::from_iter(lint_each_way(&project, path).iter().map(messages));
        let expected = findings();
        assert!(
            expected.iter().all(|it| it.len() > 1),
            "{path} has no fault"
        );
        project.write(path, respell(&project.read(path)));
        assert_eq!(findings(), expected, "{path}");
    }
}

fn editing(edit: impl Fn(&str) -> Vec<u8>) -> impl Fn(&Path) {
    move |path| fs::write(path, edit(&fs::read_to_string(path).unwrap())).unwrap()
}

fn with_mark(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").into()
}

fn every_kind() -> Vec<&'static str> {
    [&TEXTS[..], &BINARIES, &PACKAGES, &SETTINGS].concat()
}

fn except(paths: &[&'static str], left_out: &[&str]) -> Vec<&'static str> {
    Vec::from_iter(
        paths
            .iter()
            .copied()
            .filter(|path| !left_out.contains(path)),
    )
}

#[test]
fn line_ends_and_trailing_spaces_change_no_finding() {
    let texts = [&TEXTS[..], &SETTINGS].concat();
    assert_same(&texts, |text| text.replace('\n', "\r\n").into());
    assert_same(&except(&texts, &[GRAPH]), |text| text.trim_end().into());
    let spaced = |text: &str| text.replace('\n', "  \n").into();
    assert_same(&except(&texts, &[KERNEL]), spaced);
    // Upstream looks for lines that are exactly `---` and `...`.
    assert_told(&[KERNEL], editing(spaced), "space");
}

#[test]
fn another_encoding_is_an_error_only_where_the_build_stops_on_it() {
    assert_same(
        &[&[CONFIG, MANIFEST, CMAKE][..], &SETTINGS].concat(),
        with_mark,
    );
    assert_told(
        &[IN_TREE, KERNEL, GRAPH],
        editing(with_mark),
        "byte-order mark",
    );
    assert_same(&[&[MANIFEST][..], &SETTINGS].concat(), as_utf16);
    assert_told(&except(&TEXTS, &[MANIFEST]), editing(as_utf16), "UTF-16");
}

#[test]
fn a_config_in_another_style_gives_the_same_findings() {
    let value = |text: &str| serde_yaml::from_str::<serde_yaml::Value>(text).unwrap();
    let paths = [CONFIG, SETTINGS[0], SETTINGS[1], SETTINGS[2]];
    assert_same(&paths, |text| serde_json::to_vec(&value(text)).unwrap());
    assert_same(&paths, |text| {
        format!("# caf\u{e9}\n   {}", text.replace('\n', " # why\n\n   ")).into()
    });
}

#[test]
fn conflict_markers_are_named() {
    let conflicted = editing(|text| format!("{text}{CONFLICT}").into());
    assert_told(
        &[&TEXTS[..], &SETTINGS].concat(),
        conflicted,
        "merge-conflict",
    );
}

#[test]
fn an_lfs_pointer_is_named() {
    assert_told(
        &every_kind(),
        |path| fs::write(path, LFS_POINTER).unwrap(),
        "LFS pointer",
    );
}

#[test]
fn an_empty_file_is_named() {
    let emptied = |path: &Path| fs::write(path, "").unwrap();
    // An empty config file or list of known bugs sets nothing, and is valid.
    let paths = except(&every_kind(), &[MANIFEST, SETTINGS[0], SETTINGS[2]]);
    assert_told(&paths, emptied, "is empty");
    assert_told(&[MANIFEST], emptied, "lists no file");
}

#[cfg(unix)]
#[test]
fn a_fifo_is_named_and_never_opened() {
    let piped = |path: &Path| {
        fs::remove_file(path).unwrap();
        super::make_fifo(path);
    };
    assert_told(&every_kind(), piped, "not a regular file");
}

#[cfg(unix)]
#[test]
fn a_link_that_leads_nowhere_is_named() {
    let relink = |path: &Path, target: &Path| {
        fs::remove_file(path).unwrap();
        std::os::unix::fs::symlink(target, path).unwrap();
    };
    let looped = |path: &Path| relink(path, path.file_name().unwrap().as_ref());
    assert_told(&every_kind(), looped, "links");
    let paths = [&except(&TEXTS, &[CMAKE])[..], &PACKAGES].concat();
    assert_told(
        &paths,
        |path| relink(path, "gone".as_ref()),
        "link to nothing",
    );
}
