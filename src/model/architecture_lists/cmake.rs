//! The lists in a product's CMake.

use std::collections::BTreeMap;
use std::path::Path;

use super::{FeatureTable, List, Lists, Role};
use crate::formats::cmake::{Argument, Command, commands};
use crate::formats::span::Span;
use crate::model::target::Isa;

/// The file that holds today's lists, and the table of features.
pub(crate) const ARCHITECTURES_FILE: &str = "cmake/tensilelite_supported_architectures.cmake";

pub(crate) fn read(path: &Path, source: &str, into: &mut Lists) {
    let commands: Vec<Command<'_>> = match commands(source).collect() {
        Ok(commands) => commands,
        Err(error) => {
            return into.unread.push((
                path.to_owned(),
                "the build targets",
                format!("the file is not valid CMake: {error}"),
            ));
        }
    };
    let assignments: Vec<_> = commands.iter().filter_map(assignment).collect();
    let newest = assignments
        .iter()
        .filter_map(|(variable, _)| rocm_version(variable.text))
        .max();

    // A variable may be set in both arms of an `if`; either may be built.
    let mut variables: BTreeMap<&str, (Role, &Argument<'_>, Vec<Argument<'_>>)> = BTreeMap::new();
    let mut features = BTreeMap::new();
    for &(variable, values) in &assignments {
        let items = values.iter().flat_map(Argument::items);
        let role = match variable.text {
            "SUPPORTED_ARCHITECTURES" | "TARGETS" => Role::BuildTargets,
            "BASE_ARCHITECTURES" => Role::DefaultTargets,
            "TENSILE_GPU_ARCHS" => Role::ClientTargets,
            name if newest.is_some() && rocm_version(name) == newest => Role::BuildTargets,
            name => {
                if let Some(gfx) = name
                    .strip_prefix("TARGET_ID_FEATURES_")
                    .filter(|gfx| Isa::of(gfx).is_some())
                {
                    let named = items
                        .flat_map(|item| item.text.split(':'))
                        .filter(|feature| feature.ends_with(['+', '-']));
                    features.insert(
                        gfx.to_owned(),
                        (named.map(str::to_owned).collect(), Some(span(variable))),
                    );
                }
                continue;
            }
        };
        variables
            .entry(variable.text)
            .or_insert((role, variable, Vec::new()))
            .2
            .extend(items);
    }

    for (name, (role, variable, items)) in variables {
        let with_sramecc = items
            .iter()
            .filter(|item| role != Role::ClientTargets && item.text.contains(":sramecc"));
        into.targets_with_sramecc
            .extend(with_sramecc.map(|item| (item.text.to_owned(), path.to_owned(), span(item))));
        let list = List::new(
            role,
            name,
            path,
            variable.span.clone(),
            items.iter().flat_map(|item| item.text.split_whitespace()),
        );
        if !list.members.is_empty() {
            into.lists.push(list);
        }
    }
    if path.ends_with(ARCHITECTURES_FILE) || !features.is_empty() {
        let span = features.values().find_map(|(_, span)| *span);
        into.features = Some(FeatureTable {
            path: path.to_owned(),
            span,
            features,
        });
    }
}

/// The variable that a command sets or adds to, and the values.
fn assignment<'c, 'a>(command: &'c Command<'a>) -> Option<(&'c Argument<'a>, &'c [Argument<'a>])> {
    let arguments = &command.arguments[..];
    let start = match arguments.first()?.text {
        _ if command.is("set") => 0,
        "APPEND" if command.is("list") => 1,
        _ if command.is("rocm_check_target_ids") => arguments
            .iter()
            .position(|argument| argument.text == "TARGETS")?,
        _ => return None,
    };
    arguments[start..].split_first()
}

/// The numbers in `TARGET_LIST_ROCM_6.3`.
fn rocm_version(variable: &str) -> Option<Vec<u32>> {
    variable
        .strip_prefix("TARGET_LIST_ROCM_")?
        .split(['.', '_'])
        .map(|number| number.parse().ok())
        .collect()
}

fn span(argument: &Argument<'_>) -> Span {
    Span::new(argument.span.start, argument.span.end)
}
