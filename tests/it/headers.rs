//! `header/`.

use crate::support::config::Config;
use crate::support::{Project, Ran};

const SHORT: &str = "# Copyright Advanced Micro Devices, Inc., or its affiliates.\n# SPDX-License-Identifier: MIT\n";
const LONG: &str = "########\n#\n# Copyright (C) 2024 Advanced Micro Devices, Inc. All rights reserved.\n#\n\
                    # Permission is hereby granted, and so on\n# until the end of THE\n# SOFTWARE.\n#\n########\n";

fn lint(name: &str, text: &str) -> Ran {
    Project::new()
        .write(name, text)
        .lint(&[name, "--select", "header/"])
}

#[test]
fn a_new_file_needs_the_short_header() {
    lint("a.py", "import os\n").fires(
        "header/missing-header",
        &["a.py", "# SPDX-License-Identifier: MIT"],
    );
    lint("a.hpp", SHORT).fires("header/missing-header", &["// Copyright"]);
    lint("a.py", &format!("import os\n{SHORT}")).fires("header/missing-header", &[]);
    lint("a.yaml", &Config::TODAY.text()).fires("header/missing-header", &[]);
    lint("a.py", &format!("{LONG}import os\n"))
        .quiet("header/missing-header")
        .fires("header/long-licence", &["long MIT"]);
    lint("a.py", &format!("{SHORT}{LONG}")).fires("header/long-licence", &[]);
}

#[test]
fn small_differences_are_accepted() {
    for (name, text) in [
        ("a.sh", format!("#!/bin/sh\n{SHORT}")),
        (
            "CMakeLists.txt",
            SHORT
                .replace("Copyright", "Copyright (c)")
                .replace(": ", ":  ")
                .replace('\n', "\r\n"),
        ),
        ("a.cpp", SHORT.replace('#', "//")),
        ("a.h", format!("/*\n{} */\n", SHORT.replace('#', " *"))),
        ("a.py", format!("\u{feff}{SHORT}")),
        ("__init__.py", String::new()),
    ] {
        lint(name, &text)
            .quiet("header/missing-header")
            .quiet("header/long-licence")
            .clean();
    }
}

#[test]
fn only_new_sources_are_checked_and_only_when_asked() {
    lint("logic.yaml", "- {MinimumRequiredVersion: 5.0.0}\n").clean();
    lint("ci.yaml", "jobs: {}\n").clean();
    lint("README.md", "text\n").clean();
    let project = Project::new();
    project
        .write("a.py", "import os\n")
        .write("a.yaml", Config::TODAY.text());
    project.lint(&["a.py"]).clean();
    project.lint(&["--extend-select", "header/"]).clean();
}
