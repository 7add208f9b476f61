//! The values in solutions, each on its own. All are judged in one pass, with their types.

mod needs;

use super::copied::Mistyped;
use super::{File, rewritten, spelling, value_types};
use crate::finding::{Report, Rule, Severity, declare_rule, nearest};
use crate::model::dialect::Dialect;
use crate::model::logic::{Doubts, Field, Key, LogicDialect, Solution};
use crate::model::tables::{Parameter, Tables, Value};

declare_rule! {
    /// ## What it does
    /// Checks for values that the build cannot work with: a divisor of 0, a parameter with no
    /// value, a misspelt `KernelLanguage` or Stream-K switch, and an unknown key that starts with
    /// `Assert`. Where the build copies a value into the catalog, as it does `UseBeta` and
    /// `StaggerU`, `1` is not `true` and `8.0` is not `8`.
    ///
    /// ## Why it matters
    /// The build stops with a Python traceback that names neither the file nor the key. Or the value
    /// reaches the catalog, which the runtime then cannot use. It is a warning where the 2024
    /// TensileLite replaces the value, as it does `StaggerUStride` if `StaggerU` is 0.
    ///
    /// ## How to fix
    /// Restore the value that the solution was tuned with. Its name often spells it. `--fix`
    /// corrects a value that is wrong only in case.
    UNUSABLE_VALUE = "logic/unusable-value", Error
}

declare_rule! {
    /// ## What it does
    /// Checks that each parameter has one of the values that a config may give it. What the
    /// generator derives beyond those is allowed: LDS pads, stagger strides and wide vectors.
    ///
    /// ## Why it matters
    /// The build does not hold logic to these lists. It generates a kernel that nobody has tuned or
    /// tested, and often takes an unknown value for "off".
    ///
    /// ## How to fix
    /// Write a valid value. If the value is newer than the bundled tables, pass `--tensile`.
    /// `--fix` corrects a value that is wrong only in case.
    INVALID_VALUE = "logic/invalid-value", Warning
}

/// What is wrong with an entry.
struct Fault {
    rule: &'static Rule,
    what: String,
    help: String,
}

pub(super) fn check(file: &File<'_>, report: &mut Report) {
    let (logic, dialect) = (file.logic, file.logic.dialect);
    let suspects = logic
        .parsed
        .suspects(dialect, logic.solution_fields(), |field| {
            // Names are the only entries that never come again.
            if (field.is(Key::SolutionNameMin) || field.is(Key::KernelNameMin))
                && field.value.string().is_some()
            {
                return Doubts::NONE;
            }
            let (is_doubtful, is_wrong) = value_types::doubt(dialect, field);
            Doubts::new(is_doubtful, !is_wrong && judge(dialect, field).is_some())
        });
    let first_solution = usize::from(logic.default_solution.is_some());
    let solution_of = |record: usize| Some(&logic.solutions[record.checked_sub(first_solution)?]);
    let is_rewritten = |record, field: Field<'_>| {
        solution_of(record).is_some_and(|it| rewritten::in_solution(file, it, field))
    };
    let of_type = suspects.iter().filter(|(.., doubts)| doubts.of_type());
    let of_type = of_type.map(|&(record, field, _)| (field, is_rewritten(record, field)));
    value_types::check(file, of_type, report);

    for &(record, field, _) in suspects.iter().filter(|(.., doubts)| doubts.of_value()) {
        let solution = solution_of(record);
        if solution.is_some_and(|solution| is_overridden(dialect, solution, field)) {
            continue;
        }
        let Some(Fault { rule, what, help }) = judge(dialect, field) else {
            continue;
        };
        let occurrence = match solution {
            Some(solution) => file
                .at(rule, field.span, format!("{what}, in {solution}"))
                .subject(solution.subject()),
            None => file
                .at(rule, field.span, format!("{what}, in `DefaultSolution`"))
                .subject(field.key),
        };
        let is_harmless = rule.severity != Severity::Error || is_rewritten(record, field);
        let tables = dialect.vocabularies();
        let names = tables
            .filter_map(|it| it.solution.get(field.key))
            .flat_map(Parameter::names);
        report.add(
            occurrence
                .fix(spelling::recased(file, field.value_span, names))
                .severity(Severity::error_unless(is_harmless))
                .cause(format!("{}: {}", field.key, field.value))
                .help(help),
        );
    }
}

/// "`DepthU` is `0`", or "`DepthU` has no value".
pub(super) fn stated(Field { key, value, .. }: Field<'_>) -> String {
    if value.is_null() {
        format!("`{key}` has no value")
    } else {
        format!("`{key}` is `{value}`")
    }
}

/// Advice on a value that `parameter` refuses: the name that was probably meant, or what is valid.
pub(super) fn advice(parameter: &Parameter, value: &Value) -> Option<String> {
    let valid = parameter.judge(value, false).err()?;
    let meant = match value {
        Value::Str(word) => nearest(word, parameter.names()),
        _ => None,
    };
    Some(meant.map_or_else(|| valid.to_string(), |name| format!("write `{name}`")))
}

/// Whether the build may put another value in place of the solution's.
fn is_overridden(dialect: &LogicDialect, solution: &Solution<'_>, field: Field<'_>) -> bool {
    let key = field.key;
    if solution.custom_kernel_name().is_some() {
        // Version 5 derives nothing for a custom kernel.
        let kernel = solution
            .custom_kernel
            .as_ref()
            .filter(|_| !dialect.is_version_5());
        return kernel.is_none_or(|kernel| kernel.parameters.contains_key(key));
    }
    // Without a matrix instruction, the 2024 generator reads one element at a time.
    let is_unused = key.starts_with("GlobalReadVectorWidth")
        || field.is(Key::LocalReadVectorWidth) && field.value.integer() == Some(0);
    dialect.name == Dialect::Lite2024
        && is_unused
        && solution.flag(Key::MatrixInstruction) == Some(false)
}

fn judge(dialect: &LogicDialect, field: Field<'_>) -> Option<Fault> {
    let key = field.key;
    let mistyped = Mistyped::in_solution(dialect, field).map(|it| Fault {
        rule: &UNUSABLE_VALUE,
        what: match it.key == key {
            true => format!("{}, {}", stated(field), it.why()),
            false => format!("`{}` in `{key}` is `{}`, {}", it.key, it.value, it.why()),
        },
        help: it.help(),
    });
    if field.is(Key::ProblemType) {
        return mistyped;
    }
    let value = Value::from(field.value);
    let is_policy = dialect.is_version_5()
        && dialect.tables.has_execution_policy
        && needs::POLICY.contains(&key);
    // The policy's values are fixed in its module, whatever the checkout lets a config say.
    let own = if is_policy {
        Tables::bundled(Dialect::Lite)
    } else {
        &dialect.tables
    };
    let help = own
        .solution
        .get(key)
        .and_then(|parameter| advice(parameter, &value));
    let is_newer = |tables: &Tables| {
        let parameter = tables.solution.get(key);
        parameter.is_some_and(|parameter| parameter.judge(&value, false).is_ok())
    };
    let unusable = |why: &str, help: Option<String>| {
        Some(Fault {
            rule: &UNUSABLE_VALUE,
            what: format!("{}, {why}", stated(field)),
            help: help
                .unwrap_or_else(|| "restore the value that the solution was tuned with".to_owned()),
        })
    };

    if let Some(why) = needs::unmet(dialect, key, &value, help.is_some()) {
        return unusable(why, help.filter(|_| !needs::is_list(key)));
    }
    if needs::is_unknown_assertion(dialect, key, &value) {
        let meant = nearest(key, dialect.tables.solution.names());
        let help = meant.map_or_else(|| "delete it".to_owned(), |it| format!("write `{it}`"));
        return unusable(
            "and the build stops on an assertion that it does not know",
            Some(help),
        );
    }
    if mistyped.is_some() {
        return mistyped;
    }
    let help = help?;
    if is_policy || field.is(Key::KernelLanguage) {
        return unusable("which the build does not know", Some(help));
    }
    let is_accepted = needs::is_derived(key, &value) || dialect.vocabularies().any(is_newer);
    (!is_accepted).then(|| Fault {
        rule: &INVALID_VALUE,
        what: format!("{}, which is not among its valid values", stated(field)),
        help,
    })
}
