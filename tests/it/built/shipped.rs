//! Debian's packages, which must be unpacked to `hipblaslt/`, `rocblas6/` and `rocblas5/` in the
//! folder that `TL_LINT_SHIPPED` names. Run with `cargo test --release -- --ignored shipped`.

use std::path::{Path, PathBuf};

use crate::support::{Project, Ran};

const HIPBLASLT: &str = "hipblaslt/usr/lib/x86_64-linux-gnu/hipblaslt/library";
const ROCBLAS_6: &str = "rocblas6/usr/lib/x86_64-linux-gnu/rocblas/4.4.1/library";
const ROCBLAS_5: &str = "rocblas5/usr/lib/x86_64-linux-gnu/rocblas/2.47.0/library";

fn shipped(library: &str) -> PathBuf {
    Path::new(&std::env::var_os("TL_LINT_SHIPPED").expect("TL_LINT_SHIPPED is not set"))
        .join(library)
}

/// Each finding's rule, and how many occurrences it stands for.
fn faults(ran: &Ran) -> Vec<(&str, u64)> {
    (ran.findings().iter())
        .map(|finding| {
            (
                finding["rule"].as_str().unwrap(),
                finding["count"].as_u64().unwrap(),
            )
        })
        .collect()
}

#[test]
#[ignore = "needs Debian's packages"]
fn the_counts_and_the_defects_are_the_known_ones() {
    const HELPER: &str = "library/missing-helper";
    for (library, counts, due) in [
        (
            HIPBLASLT,
            [738, 83_002, 87_426],
            &[("library/unserved-gpu", 9)][..],
        ),
        (
            ROCBLAS_6,
            [970, 82_118, 79_130],
            &[(HELPER, 8), (HELPER, 2)],
        ),
        (ROCBLAS_5, [20, 63_174, 56_980], &[(HELPER, 10)]),
    ] {
        let ran = Project::new().lint(&[
            "--manifest",
            "--require-complete",
            shipped(library).to_str().unwrap(),
        ]);
        assert_eq!(
            ["code_objects", "kernels", "solutions"].map(|count| &ran.json["summary"][count]),
            counts.each_ref()
        );
        assert_eq!((faults(&ran), ran.status), (due.to_vec(), 1));
    }
}

/// With `TL_LINT_STRIDE=N`, only every Nth file is taken out: each costs a run.
#[cfg(unix)]
#[test]
#[ignore = "needs Debian's packages"]
fn what_files_lists_is_enough_and_all_of_it_is_needed() {
    let stride = std::env::var("TL_LINT_STRIDE").map_or(1, |stride| stride.parse().unwrap());
    for folder in [HIPBLASLT, ROCBLAS_6].map(shipped) {
        let whole = folder.to_str().unwrap();
        for target in Project::new().lint(&["files", whole]).json["targets"]
            .as_array()
            .unwrap()
        {
            let (project, target) = (Project::new(), target.as_str().unwrap());
            let listed = project
                .run(&["files", whole, "--gpu-targets", target])
                .stdout;
            let link = |name: &str| {
                project.link_to(&format!("copy/{name}"), folder.join(name).to_str().unwrap())
            };
            listed.lines().for_each(|name| _ = link(name));
            let copy = project.lint(&["copy", "--gpu-targets", target]);
            assert_eq!(
                faults(&copy),
                faults(&project.lint(&[whole, "--gpu-targets", target])),
                "{target}"
            );
            for name in listed.lines().step_by(stride) {
                std::fs::remove_file(project.path(&format!("copy/{name}"))).unwrap();
                let ran = project.lint(&["copy", "--gpu-targets", target]);
                let is_new = |finding: &&serde_json::Value| {
                    finding["severity"] == "error" && !copy.findings().contains(finding)
                };
                assert!(
                    ran.findings()
                        .iter()
                        .filter(is_new)
                        .any(|finding| finding.to_string().contains(name)),
                    "{name}"
                );
                link(name);
            }
        }
    }
}
