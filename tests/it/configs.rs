//! `config/`, with the bundled tables.

use crate::support::config::Config;
use crate::support::{Project, Ran, fixture};

const TODAY: Config = Config::TODAY;
const OLDER: Config = Config::OLDER;

fn lint_text(name: &str, text: &str, flags: &[&str]) -> Ran {
    Project::new().write(name, text).lint(flags)
}

fn lint(config: Config) -> Ran {
    lint_with(config, &[])
}

fn lint_with(config: Config, flags: &[&str]) -> Ran {
    lint_text("a.yaml", &config.text(), flags)
}

#[test]
fn the_good_fixtures_are_clean_and_the_bad_ones_are_not() {
    let good = Project::new().lint(&[&fixture("configs/good")]);
    assert_eq!(good.clean().json["summary"]["config_files"], 3);
    let bad = Project::new().lint(&[&fixture("configs/bad")]);
    assert_eq!(
        (bad.status, bad.json["summary"]["errors"].as_u64()),
        (1, Some(8))
    );
}

#[test]
fn each_unknown_global_gets_its_own_advice() {
    let ran = lint(Config {
        globals: &[
            "MergeFiles: false",
            "DeviceLDS: 1",
            "MaxLDS: 1",
            "NumWarmup: 1",
            "DataTypeInitBeta: 1",
        ],
        ..TODAY
    });
    assert_eq!((ran.status, ran.findings().len()), (1, 5));
    let first = ran.fires(
        "config/unknown-global-parameter",
        &["MergeFiles", "removed"],
    );
    assert_eq!(
        (first["line"].as_u64(), first["column"].as_u64()),
        (Some(6), Some(3))
    );
    ran.fires(
        "config/unknown-global-parameter",
        &["DeviceLDS", "hardware capability"],
    );
    ran.fires(
        "config/unknown-global-parameter",
        &["MaxLDS", "solution parameter", "ForkParameters"],
    );
    ran.fires(
        "config/unknown-global-parameter",
        &["did you mean `NumWarmups`"],
    );
    ran.fires(
        "config/unknown-global-parameter",
        &["did you mean `DataInitTypeBeta`"],
    );
    let exempt = &["PrintLevel: any", "ROCmPath: /opt", "StreamKHybridMode: 1"];
    lint(Config {
        globals: exempt,
        ..TODAY
    })
    .quiet("config/unknown-global-parameter")
    .clean();
    lint(Config {
        globals: &["MergeFiles: false", "DeviceLDS: 1", "MaxLDS: 1"],
        ..OLDER
    })
    .clean();
}

#[test]
fn where_several_dialects_fit_only_what_all_reject_is_an_error() {
    let unversioned = Config {
        version: None,
        globals: &["MergeFiles: false", "KernelTime: 1", "NumWarmup: 1"],
        ..TODAY
    };
    let ran = lint_text("a.yaml", &unversioned.text(), &[]);
    assert_eq!(ran.findings().len(), 2, "{}", ran.stdout);
    ran.fires("config/unknown-global-parameter", &["NumWarmup"]);
    assert_eq!(
        ran.fires(
            "config/depends-on-dialect",
            &["MergeFiles", "KernelTime", "--dialect"]
        )["severity"],
        "warning"
    );

    let todays = lint_text("a.yaml", &unversioned.text(), &["--dialect", "tensilelite"]);
    assert_eq!(
        todays.quiet("config/depends-on-dialect").json["summary"]["errors"],
        3
    );
    assert_eq!(
        lint_with(unversioned, &["--dialect", "tensile"])
            .findings()
            .len(),
        1
    );
}

#[test]
fn a_parameter_that_one_family_has_tells_the_family() {
    let globals = &["NewClient: 2"];
    lint(Config { globals, ..OLDER }).clean();
    lint(Config {
        globals,
        fork: &["EdgeType: [ShiftPtr]"],
        ..OLDER
    })
    .fires("config/unknown-global-parameter", &["NewClient"]);
}

#[test]
fn versions() {
    lint_with(OLDER, &["--dialect", "tensilelite"])
        .fires("config/incompatible-version", &["4.14.0", "5.0.0"]);
    lint_with(TODAY, &["--dialect", "tensile"]).fires("config/incompatible-version", &["5.0.0"]);
    lint(Config {
        version: Some("5.0"),
        ..TODAY
    })
    .fires("config/incompatible-version", &["three numbers"]);
    let newer = lint(Config {
        version: Some("5.1.0"),
        ..TODAY
    });
    newer
        .quiet("config/incompatible-version")
        .not_checked("config/incompatible-version");
}

#[test]
fn types_are_exact_only_today() {
    let loose = Config {
        globals: &["BoundsCheck: False", "CodeObjectVersion: 4"],
        problem_type: &["DataType: s", "TransposeA: yes"],
        fork: &["SourceSwap: [1, 0]"],
        ..TODAY
    };
    let ran = lint_text("a.yaml", &loose.text(), &[]);
    ran.fires(
        "config/wrong-type",
        &["BoundsCheck", "an integer is due", "write `0`"],
    );
    ran.fires("config/wrong-type", &["CodeObjectVersion", "quotes"]);
    ran.fires("config/wrong-type", &["TransposeA", "a string"]);
    assert_eq!(
        ran.fires("config/wrong-type", &["SourceSwap", "`True`"])["count"],
        2
    );

    let older = Config {
        version: OLDER.version,
        ..loose
    }
    .text();
    lint_text("a.yaml", &older, &[])
        .quiet("config/wrong-type")
        .clean();
    let on = ["--extend-select", "config/loose-type"];
    lint_text("a.yaml", &older, &on).fires("config/loose-type", &["SourceSwap"]);
    lint_with(OLDER, &on).quiet("config/loose-type");
}

#[test]
fn a_value_out_of_range_is_named_with_the_valid_ones() {
    let fork = &[
        "ScheduleIterAlg: [3, 11]",
        "WorkGroup: [[16, 5, 1]]",
        "SpaceFillingAlgo: [[0, 9]]",
        "AssertSizeEqual: [{-1: 4}]",
    ];
    let ran = lint(Config {
        fork,
        globals: &["RuntimeLanguage: OCL"],
        problem_type: &["DataType: q", "OperationType: Dot"],
        ..TODAY
    });
    for words in [
        ["11", "0..4"],
        ["[16, 5, 1]", "item 3"],
        ["[0, 9]", "0..5"],
        ["-1", "index"],
        ["OCL", "HIP"],
        ["q", "F8"],
        ["Dot", "GEMM"],
    ] {
        ran.fires("config/invalid-value", &words);
    }
    let fork = &[
        "ScheduleIterAlg: [4]",
        "SpaceFillingAlgo: [[], [0, 5]]",
        "AssertSizeEqual: [{1: 4}]",
        "GlobalReadPerMfma: [0.07]",
    ];
    lint(Config {
        fork,
        problem_type: &["DataType: FLOAT", "MXBlockA: [1, 32]"],
        ..TODAY
    })
    .quiet("config/invalid-value")
    .clean();
}

#[test]
fn wider_padding_is_for_gfx1250_only() {
    let fork = &["LdsPadA: [40]"];
    lint(Config {
        fork,
        globals: &["Architecture: gfx1250"],
        ..TODAY
    })
    .clean();
    lint(Config {
        fork,
        globals: &["Architecture: gfx950"],
        ..TODAY
    })
    .fires("config/invalid-value", &["40"]);
    lint(Config {
        fork,
        marks: "skip-gfx1250",
        ..TODAY
    })
    .fires("config/invalid-value", &["40"]);
}

#[test]
fn only_today_expands_a_list_in_a_group() {
    let fork = &["Groups: [[{DepthU: [16, 32], WorkGroup: [16, 16, 1]}]]"];
    lint(Config { fork, ..TODAY }).clean();
    lint(Config { fork, ..OLDER }).fires("config/invalid-value", &["[16, 32]"]);
    lint(Config {
        fork: &["Groups: [[{DepthU: [16, 1]}]]"],
        ..TODAY
    })
    .fires("config/invalid-value", &["1 is not"]);
}

#[test]
fn an_unknown_parameter_is_told_where_it_belongs() {
    let ran = lint(Config {
        fork: &[
            "DephtU: [8]",
            "UseBeta: [true]",
            "LdsPad: [0]",
            "MaxVgprNumber: [1]",
            "Groups: [[{Nope: 1}]]",
        ],
        ..TODAY
    });
    for words in [
        ["DephtU", "`DepthU`"],
        ["UseBeta", "ProblemType"],
        ["LdsPad`", "LdsPadA"],
        ["MaxVgprNumber", "2024"],
        ["Nope", "delete"],
    ] {
        ran.fires("config/unknown-parameter", &words);
    }
    lint(Config {
        fork: &["ProblemSizes: []"],
        ..TODAY
    })
    .quiet("config/unknown-parameter")
    .clean();
}

#[test]
fn internal_support_parameters_need_custom_kernels_and_known_keys() {
    let ran = lint(Config {
        group: &["InternalSupportParams: {KernArgVersion: 1, UseSFC: 1}"],
        ..TODAY
    });
    ran.fires("config/malformed", &["only allowed beside"]);
    ran.fires("config/unknown-parameter", &["`KernArgsVersion`"]);
    ran.fires("config/wrong-type", &["UseSFC"]);
    let listed = lint(Config {
        group: &[
            "InternalSupportParams: {KernArgsVersion: 1}",
            "CustomKernels: [k]",
        ],
        ..TODAY
    });
    listed.clean().not_checked("config/missing-custom-kernel");
}

#[test]
fn a_parameter_that_is_listed_twice() {
    lint(Config {
        fork: &["DepthU: [1]", "DepthU: [16]"],
        ..TODAY
    })
    .quiet("config/invalid-value")
    .fires("config/repeated-parameter", &["[16] replaces [1]"]);
    lint(Config {
        fork: &["DepthU: [16]", "DepthU: [16]"],
        ..TODAY
    })
    .quiet("config/repeated-parameter");

    let (group, on) = (
        &["BenchmarkCommonParameters: [{DepthU: [8]}]"],
        ["--extend-select", "config/overridden-parameter"],
    );
    lint(Config { group, ..TODAY }).clean();
    lint_with(Config { group, ..TODAY }, &on).fires("config/overridden-parameter", &["DepthU"]);
    lint_with(
        Config {
            group,
            fork: &[],
            ..TODAY
        },
        &on,
    )
    .quiet("config/overridden-parameter");
}

#[test]
fn problem_types() {
    let problem_type = &["DataType: s", "UseBeat: true", "ActivationFused: true"];
    let ran = lint(Config {
        problem_type,
        ..TODAY
    });
    ran.fires("config/unknown-problem-type-key", &["UseBeat", "`UseBeta`"]);
    ran.fires(
        "config/unknown-problem-type-key",
        &["ActivationFused", "ForkParameters"],
    );
    assert_eq!(ran.status, 0);
    lint(Config {
        problem_type: &["DataType: s", "ActivationType: all"],
        ..TODAY
    })
    .quiet("config/unknown-problem-type-key");

    lint(Config {
        problem_type: &["DataType: b"],
        ..TODAY
    })
    .fires("config/unsupported-types", &["B in", "computes in B"]);
    lint(Config {
        problem_type: &["DataType: b", "HighPrecisionAccumulate: true"],
        ..TODAY
    })
    .quiet("config/unsupported-types");
    lint(Config {
        problem_type: &["DataType: F4", "DataTypeB: F8", "DestDataType: s"],
        ..TODAY
    })
    .clean();
}

#[test]
fn a_name_that_promises_another_layout() {
    let text = Config {
        problem_type: &["DataType: s", "TransposeA: true", "TransposeB: false"],
        ..TODAY
    }
    .text();
    lint_text("sgemm_nt.yaml", &text, &[]).fires("config/misleading-name", &["NT", "only TN"]);
    for name in ["sgemm_tn.yaml", "int8.yaml", "nn_and_nt.yaml"] {
        lint_text(name, &text, &[]).quiet("config/misleading-name");
    }
}

#[test]
fn sections() {
    let text = Config {
        group: &["ForkParamters: []", "JoinParameters: [MacroTile]"],
        ..TODAY
    }
    .text();
    let ran = lint_text(
        "a.yaml",
        &format!("{text}        - BiasArgs: [s]\nLibraryLogik:\nLibraryLogic: {{Schedule: a}}\n"),
        &[],
    );
    for words in [
        ["ForkParamters", "`ForkParameters`"],
        ["BiasArgs", "BiasTypeArgs"],
        ["LibraryLogik", "`LibraryLogic`"],
        ["`Schedule`", "ScheduleName"],
    ] {
        ran.fires("config/unknown-section", &words);
    }
    ran.fires("config/retired-step", &["JoinParameters"]);

    let text = Config {
        group: &["JoinParameters:"],
        fork: &["DepthU: *depths"],
        ..TODAY
    }
    .text();
    lint_text(
        "a.yaml",
        &format!("shared: &depths [8]\n{text}LibraryClient:\n"),
        &[],
    )
    .quiet("config/unknown-section")
    .quiet("config/retired-step")
    .clean();
}

#[test]
fn parts_of_the_wrong_form() {
    for (text, words) in [
        (
            Config {
                fork: &["DepthU: 32"],
                ..TODAY
            }
            .text(),
            ["`DepthU` must be a list", "is 32"],
        ),
        (
            Config {
                fork: &["DepthU"],
                ..TODAY
            }
            .text(),
            ["each item of `ForkParameters`", "a mapping"],
        ),
        (
            Config {
                problem_type: &[],
                ..TODAY
            }
            .text(),
            ["problem type", "DataType"],
        ),
        (
            TODAY.text().replace("ProblemSizes", "Sizes"),
            ["BenchmarkFinalParameters", "starts with"],
        ),
        (
            TODAY.text() + "        - ICacheFlush: [true]\n        - ICacheFlush: [true]\n",
            ["ICacheFlush", "twice"],
        ),
        (
            "GlobalParameters:\n".to_owned(),
            ["GlobalParameters", "empty"],
        ),
        (
            "BenchmarkProblems: [{DataType: s}]\n".to_owned(),
            ["BenchmarkProblems", "a list of a problem type"],
        ),
    ] {
        lint_text("a.yaml", &text, &[]).fires("config/malformed", &words);
    }
    lint_text("a.yaml", "GlobalParameters: {}\nBenchmarkProblems:\n", &[])
        .quiet("config/malformed")
        .clean();
}

#[test]
fn the_alternate_format_is_checked_too() {
    let text = "GlobalParameters: {NumWarmups: 1}\nProblemType: {DataType: s}\nForkParameters: [{DepthU: [8, 1]}]\n";
    let ran = lint_text("a.yaml", text, &[]);
    ran.quiet("config/unknown-section")
        .fires("config/invalid-value", &["DepthU"]);
}

#[test]
fn sizes() {
    let sizes = &[
        "Exact: [1, 2, 3]",
        "Exact: [1, -1, 1, 1]",
        "Exact: {count: 1}",
        "Range: [64, [64]]",
        "Range: [[0, 64]]",
        "Range: [[]]",
        "MinStride: [1]",
        "Exakt: [1]",
    ];
    let ran = lint(Config { sizes, ..TODAY });
    for advice in [
        "[M, N, batch, K]",
        "may be -1",
        "`sizes`",
        "write [64]",
        "never reaches",
        "[first, last]",
        "4 indices",
        "Exact, Range",
    ] {
        ran.fires("config/invalid-size", &[advice]);
    }
    let sizes = &[
        "Exact: [1, 2, 1, 4, -1, 8, 8, 8]",
        "Exact: {sizes: [1, 2, 1, 4]}",
        "Range: [[1, 0, 2, 64], 0]",
        "MinStride: [0, 0, 0, 0]",
    ];
    lint(Config { sizes, ..TODAY }).quiet("config/invalid-size");
}

#[test]
fn malformed_marks() {
    let ran = lint(Config {
        marks: "skip_gfx942, skip-gfx908 skip-gfx90a, skip-950, Skip-GFX906, skp-gfx900, skip-gfx943, 'skip-gfx942:xnack-'",
        ..TODAY
    });
    assert_eq!(ran.of_rule("config/bad-mark").len(), 7, "{}", ran.stdout);
    ran.fires("config/bad-mark", &["skip_gfx942", "`skip-gfx942`"]);
    ran.fires("config/bad-mark", &["skip-gfx943", "no known architecture"]);
    lint(Config { marks: "skip, xfail, gfx11, skip-gfx940, xfail-gfx90a, skip-gfx1250v0, skip-gfx1250-strict, slow", ..TODAY }).quiet("config/bad-mark");
}

#[test]
fn a_family_that_is_partly_skipped() {
    let on = ["--extend-select", "config/partly-skipped-family"];
    lint_with(
        Config {
            marks: "skip-gfx1200",
            ..TODAY
        },
        &on,
    )
    .fires("config/partly-skipped-family", &["add skip-gfx1201"]);
    lint_with(
        Config {
            marks: "skip-gfx1200, skip-gfx1201, skip-gfx908",
            ..TODAY
        },
        &on,
    )
    .quiet("config/partly-skipped-family");
}

#[test]
fn a_config_is_held_to_the_yaml_rules() {
    lint(Config {
        globals: &["NumWarmups: 2"],
        ..TODAY
    })
    .fires("yaml/duplicate-key", &["NumWarmups"]);
    lint(Config {
        globals: &["KernelTime: ["],
        ..TODAY
    })
    .fires("yaml/syntax", &["a.yaml"]);
}

#[test]
fn aliases_of_a_long_scalar_count_towards_the_limit() {
    let mut text = format!("GlobalParameters:\n  a0: &a0 {}\n", "x".repeat(1 << 16));
    for level in 1..6 {
        text += &format!(
            "  a{level}: &a{level} [{}]\n",
            format!("*a{}, ", level - 1).repeat(10)
        );
    }
    lint_text("a.yaml", &format!("{text}  NumWarmups: *a5\n"), &[])
        .fires("file/over-limit", &["alias"]);
}

/// The text after `--fix`, which a second run must leave as it is.
fn fixed(text: &str, flags: &[&str]) -> String {
    let project = Project::new();
    let flags = [flags, &["--fix"]].concat();
    project.write("a.yaml", text).run(&flags);
    let once = project.read("a.yaml");
    project.run(&flags);
    assert_eq!(project.read("a.yaml"), once);
    once
}

#[test]
fn fix_deletes_dead_globals_and_mends_types_and_nothing_else() {
    let globals = &[
        "MergeFiles: true",
        "DeviceLDS: 1 # why",
        "MergeFiles: false",
        "MaxLDS: 1",
        "NumWarmup: 1",
        "KernelTime: 1 # on",
        "BoundsCheck: false",
    ];
    let before = Config {
        globals,
        fork: &["SourceSwap: [0,  1]", "GlobalReadPerMfma: [1]"],
        ..TODAY
    };
    let globals = &[
        "# why",
        "MaxLDS: 1",
        "NumWarmup: 1",
        "KernelTime: true # on",
        "BoundsCheck: 0",
    ];
    let after = Config {
        globals,
        fork: &["SourceSwap: [false,  true]", "GlobalReadPerMfma: [1.0]"],
        ..TODAY
    };
    for line_end in ["\n", "\r\n"] {
        assert_eq!(
            fixed(&before.text().replace('\n', line_end), &[]),
            after.text().replace('\n', line_end)
        );
    }
}

#[test]
fn fix_leaves_what_is_not_safe() {
    let unversioned = Config {
        version: None,
        globals: &["MergeFiles: true", "KernelTime: 1"],
        ..TODAY
    };
    let anchored = Config {
        globals: &["KernelTime: &one 1", "NumBenchmarks: *one"],
        ..TODAY
    };
    let anchored_list = Config {
        fork: &[
            "SourceSwap: &both\n          - 0\n          - 1",
            "ScheduleIterAlg: *both",
        ],
        ..TODAY
    };
    for config in [unversioned, anchored, anchored_list] {
        assert_eq!(fixed(&config.text(), &[]), config.text());
    }
    let last_key = "GlobalParameters:\n  MergeFiles: true\n";
    assert_eq!(fixed(last_key, &["--dialect", "tensilelite"]), last_key);
}
