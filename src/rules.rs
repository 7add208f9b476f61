//! The rules: a folder per family. A rule is a function from a model to occurrences; it opens no
//! file and prints nothing.

pub(crate) mod arch;
pub(crate) mod config;
pub(crate) mod file;
pub(crate) mod header;
pub(crate) mod install;
pub(crate) mod kernel;
pub(crate) mod library;
pub(crate) mod logic;
pub(crate) mod manifest;
pub(crate) mod ninja;
pub(crate) mod object;
pub(crate) mod run;
pub(crate) mod symbol;
pub(crate) mod waiver;
pub(crate) mod yaml;

use crate::finding::Rule;

/// Every rule, sorted by id. Each family lists its own.
pub(crate) fn all() -> Vec<&'static Rule> {
    #[rustfmt::skip]
    let families = [
        arch::RULES,
        config::RULES,
        file::RULES,
        header::RULES,
        install::RULES,
        kernel::RULES,
        library::RULES,
        logic::RULES,
        manifest::RULES,
        ninja::RULES,
        object::RULES,
        run::RULES,
        symbol::RULES,
        waiver::RULES,
        yaml::RULES,
    ];
    let mut rules = families.concat();
    rules.sort_by_key(|rule| rule.id);
    rules
}

/// Whether a finding of this rule means that the other rules could not judge the file.
pub(crate) fn stops_the_others(rule: &Rule) -> bool {
    const IDS: [&str; 11] = [
        "config/malformed",
        "file/empty",
        "file/internal-error",
        "file/lfs-pointer",
        "file/merge-conflict",
        "file/over-limit",
        "file/unreadable",
        "logic/shape",
        "ninja/invalid-graph",
        "yaml/syntax",
        "yaml/unloadable",
    ];
    IDS.contains(&rule.id) || rule.id.contains("/damaged")
}
