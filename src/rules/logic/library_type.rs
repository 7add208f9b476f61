//! The names that a logic file passes on to the runtime unchecked.

use super::{File, spelling};
use crate::finding::{Report, declare_rule, list, nearest};
use crate::model::logic::Form;

declare_rule! {
    /// ## What it does
    /// Checks that the runtime knows a file's library type, in exactly that spelling, and that its
    /// performance metric is not misspelt.
    ///
    /// ## Why it matters
    /// The build copies any word into the catalog. The runtime then fails to load that catalog, and
    /// every problem that it should have served fails.
    ///
    /// ## How to fix
    /// Correct the name. Case matters: `GridBased`, not `Gridbased`. `--fix` corrects the case.
    UNKNOWN_LIBRARY_TYPE = "logic/unknown-library-type", Error
}

const METRICS: [&str; 2] = ["DeviceEfficiency", "CUEfficiency"];

pub(super) fn check(file: &File<'_>, report: &mut Report) {
    let logic = file.logic;
    // With a part missing, some other word has moved into the place. Trees speak for themselves.
    if logic.flaws.iter().any(|it| !it.is_unread) || !logic.table.tree_choices.is_empty() {
        return;
    }
    let written = &logic.header.library_type;
    let name = match written.value.as_str() {
        // Classic Tensile takes anything false for its default.
        "" | "0" | "false" if !logic.dialect.name.is_lite() => "Euclidean",
        name => name,
    };
    // A list has no place for trees, so there the word is taken for a distance.
    let is_usable = |known: &&str| logic.form != Form::List || *known != "DecisionTree";
    let tables = logic.dialect.vocabularies();
    if !tables
        .flat_map(|it| &it.library_types)
        .map(String::as_str)
        .filter(is_usable)
        .any(|it| it == name)
    {
        let known = || {
            logic
                .dialect
                .tables
                .library_types
                .iter()
                .map(String::as_str)
                .filter(is_usable)
        };
        let meant = nearest(name, known());
        // A new name with no rows is probably a type that the tables have yet to learn.
        if meant.is_some() || !logic.table.is_unknown_type {
            let help = meant.map_or_else(
                || format!("the library types are {}", list(known(), 20)),
                |it| format!("write `{it}`"),
            );
            let message = format!("the runtime has no library type `{name}`");
            report.add(
                file.at(&UNKNOWN_LIBRARY_TYPE, written.span, message)
                    .subject(name)
                    .help(help)
                    .fix(spelling::recased(file, written.span, known())),
            );
        }
    }

    if let Some(metric) = &logic.table.metric
        && let Some(meant) = meant_metric(&metric.value)
    {
        let message = format!("the runtime has no performance metric `{}`", metric.value);
        report.add(
            file.at(&UNKNOWN_LIBRARY_TYPE, metric.span, message)
                .subject(&metric.value)
                .help(format!("write `{meant}`"))
                .fix(spelling::recased(file, metric.span, METRICS)),
        );
    }
}

/// Any predicate of the runtime can serve as a metric, so only a slip is certain, or what is no name.
fn meant_metric(written: &str) -> Option<&'static str> {
    // The build takes anything false for its default.
    let is_no_name = written.eq_ignore_ascii_case("true")
        || written.parse::<f64>().is_ok_and(|number| number != 0.0);
    match is_no_name {
        true => Some(METRICS[0]),
        false => nearest(written, METRICS).filter(|&it| it != written),
    }
}
