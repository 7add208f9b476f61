//! The rules: a folder per family. A rule is a function from a model to occurrences; it opens no
//! file and prints nothing.

pub(crate) mod arch;
pub(crate) mod change;
pub(crate) mod code;
pub(crate) mod config;
pub(crate) mod custom_kernel;
pub(crate) mod file;
pub(crate) mod header;
mod holes;
pub(crate) mod host_library;
pub(crate) mod install;
pub(crate) mod library;
pub(crate) mod logic;
pub(crate) mod manifest;
pub(crate) mod ninja;
pub(crate) mod object;
pub(crate) mod rebuild;
pub(crate) mod release;
pub(crate) mod run;
pub(crate) mod waiver;
pub(crate) mod workload;
pub(crate) mod yaml;

use crate::finding::{Family, Rule};

pub(crate) static FAMILIES: &[&Family] = &[
    &arch::FAMILY,
    &change::FAMILY,
    &code::FAMILY,
    &config::FAMILY,
    &custom_kernel::FAMILY,
    &file::FAMILY,
    &header::FAMILY,
    &host_library::FAMILY,
    &install::FAMILY,
    &library::FAMILY,
    &logic::FAMILY,
    &manifest::FAMILY,
    &ninja::FAMILY,
    &object::FAMILY,
    &rebuild::FAMILY,
    &release::FAMILY,
    &run::FAMILY,
    &waiver::FAMILY,
    &workload::FAMILY,
    &yaml::FAMILY,
];

/// Every rule, sorted by id.
pub(crate) fn all() -> Vec<&'static Rule> {
    let mut rules = Vec::from_iter(FAMILIES.iter().flat_map(|family| family.rules).copied());
    rules.sort_by_key(|rule| rule.id);
    rules
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_rule_is_listed_by_the_family_that_its_id_names() {
        for family in FAMILIES {
            let strays = family.rules.iter().filter(|rule| !family.has(rule));
            assert_eq!(Vec::from_iter(strays.map(|rule| rule.id)), [""; 0]);
        }
    }
}
