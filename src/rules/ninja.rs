//! `ninja/`: the order of a build.

pub(crate) mod graph;
pub(crate) mod order;

use crate::finding::Rule;

pub(super) static RULES: &[&Rule] = &[
    &graph::INVALID_GRAPH,
    &order::MISSING_ORDER,
    &order::UNORDERED_PLUGIN,
];
