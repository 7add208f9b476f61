//! The files by which others install tl-lint: its hooks, and the version that they ask for.

use std::io::Read;
use std::process::Command;

use serde_json::Value;

use crate::support::{Project, Ran};

const WHEEL: &str = concat!("tl-lint==", env!("CARGO_PKG_VERSION"));

#[test]
fn the_wheel_hook_builds_nothing_and_requires_this_version() {
    let hooks: Value = serde_yaml::from_str(include_str!("../../.pre-commit-hooks.yaml")).unwrap();
    let mut hooks = hooks.as_array().unwrap().iter();
    let hook = hooks.find(|hook| hook["id"] == "tl-lint-wheel").unwrap();
    let option = hook["additional_dependencies"][0].as_str().unwrap();
    let setting = option.strip_prefix("--config-settings=").unwrap();
    // What pip does with that option.
    let script = "import sys, build_backend as backend\n\
                  settings = dict([sys.argv[1].split('=')])\n\
                  assert backend.get_requires_for_build_wheel(settings) == []\n\
                  print(backend.build_wheel(sys.argv[2], settings))";
    let project = Project::new();
    let mut python = Command::new(if cfg!(windows) { "python" } else { "python3" });
    python
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .env("PYTHONPATH", "scripts");
    let ran = Ran::of(
        python
            .args(["-B", "-c", script, setting])
            .arg(project.path("")),
    );
    assert_eq!(ran.status, 0, "{}", ran.stderr);

    let wheel = std::fs::File::open(project.path(ran.stdout.trim())).unwrap();
    let mut wheel = zip::ZipArchive::new(wheel).unwrap();
    let mut metadata = String::new();
    wheel
        .by_index(0)
        .unwrap()
        .read_to_string(&mut metadata)
        .unwrap();
    assert!(
        metadata.contains(&format!("Requires-Dist: {WHEEL}\n")),
        "{metadata}"
    );
}

#[test]
fn the_hooks_for_the_monorepo_ask_for_this_version() {
    let text = include_str!("../../pre-commit-hooks/rocm-libraries.yaml");
    let config: Value = serde_yaml::from_str(text).unwrap();
    let hooks = config["repos"][0]["hooks"].as_array().unwrap();
    let wheels = Vec::from_iter(hooks.iter().map(|it| &it["additional_dependencies"][0]));
    assert_eq!(wheels, [WHEEL, WHEEL]);
}
