//! The words for a hole in coverage, which `logic/` and `library/` share.

use std::path::Path;

use crate::finding::{Occurrence, Rule, list};
use crate::model::service::Hole;

/// The occurrence of a hole on one GPU. `rules` are those for a layout and for a bias type.
/// The message has `words` for what is lacking, if they are given.
pub(super) fn occurrence<P>(
    hole: &Hole<'_, P>,
    gpu: &str,
    [for_layout, for_bias]: [&'static Rule; 2],
    path: &Path,
    words: Option<&str>,
) -> Occurrence {
    let (problem, others) = (&hole.problem, list(&hole.others, 8));
    let (rule, lack) = match hole.bias_type {
        None => (for_layout, problem.clone()),
        Some(name) => (for_bias, format!("{problem} with a bias of type {name}")),
    };
    let words = words.unwrap_or(&lack);
    let message = format!("{gpu} has no solution for {words}, though it has for {others}");
    rule.in_file(path, message).subject(format!("{gpu} {lack}"))
}
