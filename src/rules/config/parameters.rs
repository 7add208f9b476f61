//! Solution parameters: `BenchmarkCommonParameters`, `ForkParameters` and `Groups`.

use rustc_hash::FxHashMap;

use super::judge::{Judge, brief};
use super::spelling::{near_name_or, respelling};
use super::values::{self, INVALID_VALUE};
use super::{sections, types};
use crate::finding::{Severity, declare_rule};
use crate::formats::yaml::{Node, Scalar, Typing};
use crate::model::config::search::expanded_in_group;
use crate::model::config::{Group, Setting};
use crate::model::dialect::Dialect;
use crate::model::tables::{Parameter, Tables, Value};

declare_rule! {
    /// ## What it does
    /// Checks that every name under `BenchmarkCommonParameters`, `ForkParameters` and `Groups` is
    /// a solution parameter, and in TensileLite 5 that every `InternalSupportParams` key
    /// exists.
    ///
    /// ## Why it matters
    /// The generator stops at an unknown name.
    ///
    /// ## How to fix
    /// Correct the name, move it to the section that it belongs in, or delete it.
    UNKNOWN_PARAMETER = "config/unknown-parameter", Error
}

declare_rule! {
    /// ## What it does
    /// Reports a parameter that one list names twice with different values.
    ///
    /// ## Why it matters
    /// The later entry replaces the earlier one without a word, so the earlier values are never
    /// benchmarked.
    ///
    /// ## How to fix
    /// Put all the values in one entry, or delete the one that is not meant.
    REPEATED_PARAMETER = "config/repeated-parameter", Warning
}

declare_rule! {
    /// ## What it does
    /// Reports a parameter that is in both `BenchmarkCommonParameters` and `ForkParameters`.
    ///
    /// ## Why it matters
    /// Only the forked values count. Working configs often do this on purpose.
    ///
    /// ## How to fix
    /// Delete it from `BenchmarkCommonParameters`.
    OVERRIDDEN_PARAMETER = "config/overridden-parameter", Warning, off
}

pub(super) fn check(judge: &mut Judge<'_>) {
    for group in judge.config.groups() {
        let (common, fork) = (
            last_of_each(judge, &group.common),
            last_of_each(judge, &group.fork),
        );
        for &setting in common.values() {
            let forked = fork.get(setting.name);
            if let Some(forked) = forked {
                let message = format!(
                    "`{}` is forked on too, so these values are not used",
                    setting.name
                );
                let occurrence = judge
                    .at(&OVERRIDDEN_PARAMETER, setting.key, setting.name, message)
                    .help("delete this entry");
                judge.add(occurrence.related(judge.file.path, forked.key, "forked on here"));
            }
            // Older versions merge the two lists before they look at the values.
            if forked.is_none() || judge.tables.dialect == Dialect::Lite {
                check_listed(judge, setting);
            }
        }
        fork.values()
            .for_each(|&setting| check_listed(judge, setting));
        group
            .grouped
            .iter()
            .for_each(|&setting| check_grouped(judge, setting));
        check_internal_support(judge, group);
    }
}

/// The entries that count.
fn last_of_each<'a>(
    judge: &mut Judge<'_>,
    listed: &[Setting<'a>],
) -> FxHashMap<&'a str, Setting<'a>> {
    let mut last = FxHashMap::default();
    for &setting in listed {
        if let Some(earlier) = last.insert(setting.name, setting)
            && !judge
                .value(earlier.value)
                .equals(&judge.value(setting.value))
        {
            let (name, now, before) = (setting.name, brief(setting.value), brief(earlier.value));
            let message = format!("`{name}` is listed twice, and {now} replaces {before}");
            let occurrence = judge
                .at(&REPEATED_PARAMETER, setting.key, name, message)
                .help("give all its values in one entry");
            judge.add(occurrence.related(judge.file.path, earlier.key, "these values are lost"));
        }
    }
    last
}

fn check_listed(judge: &mut Judge<'_>, setting: Setting<'_>) {
    if setting.name == "InternalSupportParams" && judge.tables.dialect == Dialect::Lite2024 {
        return;
    }
    let Some(parameter) = look_up(judge, setting) else {
        return;
    };
    match setting.value.items() {
        Some(values) => values
            .iter()
            .for_each(|value| check_value(judge, setting.name, parameter, value)),
        None => sections::misshapen(
            judge,
            setting.value,
            &format!("`{}`", setting.name),
            "a list of values, such as `[1]`",
        ),
    }
}

fn check_grouped(judge: &mut Judge<'_>, setting: Setting<'_>) {
    let Some(parameter) = look_up(judge, setting) else {
        return;
    };
    match expanded_in_group(setting, judge.tables) {
        Some([]) => sections::misshapen(
            judge,
            setting.value,
            &format!("`{}`", setting.name),
            "a value, or a list of at least one",
        ),
        Some(items) => items
            .iter()
            .for_each(|value| check_value(judge, setting.name, parameter, value)),
        None => check_value(judge, setting.name, parameter, setting.value),
    }
}

fn look_up<'a>(judge: &mut Judge<'a>, setting: Setting<'_>) -> Option<&'a Parameter> {
    let (tables, name) = (judge.tables, setting.name);
    if name != "ProblemSizes" && judge.is_unknown(&UNKNOWN_PARAMETER, &tables.solution, setting) {
        let message = format!("`{name}` is not a solution parameter");
        judge.flag(
            &UNKNOWN_PARAMETER,
            setting.key,
            name,
            message,
            advise(judge, name),
        );
    }
    let wider = tables
        .solution_on_gfx1250
        .get(name)
        .filter(|_| may_run_on_gfx1250(judge));
    wider.or(tables.solution.get(name))
}

fn advise(judge: &Judge<'_>, name: &str) -> String {
    let table = &judge.tables.solution;
    let elsewhere = || {
        let dialect = Dialect::ALL
            .into_iter()
            .rev()
            .find(|&dialect| Tables::bundled(dialect).solution.has(name))?;
        let advice = format!(
            "delete it: {dialect} {} has it, and this version does not",
            Tables::bundled(dialect).version
        );
        Some(near_name_or(name, table.names(), &advice))
    };
    if table.has(&format!("{name}A")) && table.has(&format!("{name}B")) {
        return format!("it is set for each operand: write `{name}A` and `{name}B`");
    }
    let advice = judge
        .proper_place(name)
        .or_else(elsewhere)
        .or_else(|| respelling(name, table.names()));
    advice.unwrap_or_else(|| "delete it, or add it to `validParameters` if it is new".to_owned())
}

/// Whether the config may be run on gfx1250 or a stepping of it. One that names no architecture
/// is run on whatever GPU is there.
fn may_run_on_gfx1250(judge: &Judge<'_>) -> bool {
    match judge
        .config
        .global("Architecture")
        .and_then(|setting| setting.value.text())
    {
        Some(names) if names.contains("gfx") => names.contains("gfx1250"),
        _ => {
            let marks = &judge.config.marks;
            let is_skipped = |name| {
                (marks.iter())
                    .any(|it| it.text().and_then(|it| it.strip_prefix("skip-")) == Some(name))
            };
            let steppings =
                (judge.tables.architectures.names()).filter(|it| it.starts_with("gfx1250"));
            !steppings.chain(["gfx1250"]).all(is_skipped)
        }
    }
}

fn check_value(judge: &mut Judge<'_>, name: &str, parameter: &Parameter, node: &Node) {
    if parameter.unread {
        let why = "its valid values cannot be evaluated without running the checkout";
        return judge.skip(&INVALID_VALUE, format!("the values of `{name}`"), why);
    }
    let value = judge.value(node);
    match parameter.judge(&value, false) {
        Ok(()) if takes_only_numbers(judge, name, parameter) && holds_text(&value) => {
            values::reject(
                judge,
                name,
                node,
                Severity::Error,
                "write numbers only".to_owned(),
            );
        }
        Ok(()) => {
            types::check(judge, name, parameter, node);
        }
        // `yes` is better explained by its type than by a list of values.
        Err(_)
            if matches!(value, Value::Str(_))
                && judge.tables.strict_types
                && !parameter.types.allows(value.type_of())
                && is_flag(node) =>
        {
            types::check(judge, name, parameter, node);
        }
        Err(rejection) => {
            let help = values::with_near_name(node, parameter.names(), &rejection.to_string());
            values::reject(judge, name, node, Severity::Error, help);
        }
    }
}

/// Whether a parameter for which upstream lists no values is made of numbers, as its default is.
fn takes_only_numbers(judge: &Judge<'_>, name: &str, parameter: &Parameter) -> bool {
    let default = judge.tables.solution_defaults.get(name);
    parameter.allows_anything()
        && (name == "MatrixInstruction" || matches!(default, Some(Value::Int(_) | Value::Float(_))))
}

fn holds_text(value: &Value) -> bool {
    match value {
        Value::List(items) => items.iter().any(holds_text),
        other => matches!(other, Value::Str(_)),
    }
}

/// Whether an older loader would have read a boolean.
fn is_flag(node: &Node) -> bool {
    matches!(node.scalar(Typing::Yaml11), Some(Scalar::Bool(_)))
}

fn check_internal_support(judge: &mut Judge<'_>, group: &Group<'_>) {
    let table = &judge.tables.internal_support;
    if !judge.tables.dialect.is_lite() {
        return;
    }
    for &setting in &group.internal_support {
        if let Some(parameter) = table.get(setting.name) {
            types::check(judge, setting.name, parameter, setting.value);
        } else if judge.tables.strict_types && judge.is_unknown(&UNKNOWN_PARAMETER, table, setting)
        {
            let message = format!("`{}` is not a key of InternalSupportParams", setting.name);
            let help =
                respelling(setting.name, table.names()).unwrap_or_else(|| "delete it".to_owned());
            judge.flag(&UNKNOWN_PARAMETER, setting.key, setting.name, message, help);
        }
    }
}
