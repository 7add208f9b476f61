//! The values in a file's problem type, and the keys that the catalog is written from.

use super::copied::Mistyped;
use super::problem_type::INVALID_PROBLEM_TYPE;
use super::values::{INVALID_VALUE, advice, stated};
use super::{File, rewritten, spelling, value_types};
use crate::finding::{Occurrence, Report, Severity, nearest};
use crate::model::data_type::holds_data_type;
use crate::model::dialect::Dialect;
use crate::model::logic::Field;
use crate::model::tables::{Tables, Type, Value};

const CLASSIC_OPERATIONS: [&str; 5] = [
    "GEMM",
    "TensorContraction",
    "ConvolutionForward",
    "ConvolutionBackwardData",
    "ConvolutionBackwardWeights",
];

/// The catalog's writer reads these from the problem type as it is written, with no defaults.
const READ_AS_WRITTEN: [&str; 7] = [
    "Batched",
    "ComplexConjugateA",
    "ComplexConjugateB",
    "IndexAssignmentsA",
    "IndexAssignmentsB",
    "TransposeA",
    "TransposeB",
];

/// The 2024 build only asks whether these are true, so null does no harm.
const NULL_IS_OFF: [&str; 3] = [
    "ComplexConjugateA",
    "ComplexConjugateB",
    "StochasticRounding",
];

/// Returns whether it found no error.
pub(super) fn check(file: &File<'_>, report: &mut Report) -> bool {
    let before = report.occurrences.len();
    for field in file.logic.problem_fields.iter() {
        if let Some(fault) = judge(file, field)
            && !value_types::refuses_in_problem_type(file.logic.dialect, field)
        {
            let parameter = file.logic.dialect.tables.problem_type.get(field.key);
            let names = match field.key {
                "OperationType" => operations(file).to_vec(),
                _ => parameter.into_iter().flat_map(|it| it.names()).collect(),
            };
            let edits = spelling::recased_in_problem_types(file, field, &names);
            report.add(fault.subject(field.key).fix(edits));
        }
    }
    check_indices(file, report);
    let found = &report.occurrences[before..];
    found.iter().all(|it| it.severity != Severity::Error)
}

fn operations(file: &File<'_>) -> &'static [&'static str] {
    &CLASSIC_OPERATIONS[..if file.logic.dialect.name.is_lite() {
        1
    } else {
        5
    }]
}

fn judge(file: &File<'_>, field: Field<'_>) -> Option<Occurrence> {
    let dialect = file.logic.dialect;
    let parameter = dialect.tables.problem_type.get(field.key)?;
    let fault = |rule, why: &str, help: String| {
        Some(
            file.at(rule, field.span, format!("{}, {why}", stated(field)))
                .help(help),
        )
    };
    if field.key == "OperationType" {
        let known = operations(file);
        let name = field.value.text().unwrap_or_default();
        if !known.contains(&name) {
            let meant = nearest(name, known.iter().copied()).unwrap_or("GEMM");
            return fault(
                &INVALID_PROBLEM_TYPE,
                "which the build does not know",
                format!("write `{meant}`"),
            );
        }
    }
    let is_rewritten =
        rewritten::in_problem_type(dialect.name, field.key) && field.key != "Batched";
    let may_be_null =
        is_rewritten || dialect.name == Dialect::Lite2024 && NULL_IS_OFF.contains(&field.key);
    if field.value.is_null() && may_be_null {
        return fault(
            &INVALID_VALUE,
            "which the build takes for none",
            "restore the value".to_owned(),
        );
    }
    let default = parameter.default.as_ref().filter(|&it| *it != Value::Null);
    let is_list_due = default.is_some_and(|it| it.type_of() == Type::List)
        || field.key == "BiasDataTypeList" && file.logic.problem_type.flag("UseBias");
    // `logic/invalid-problem-type` compares the index assignments with the transposes as well.
    let is_compared = matches!(field.key, "IndexAssignmentsA" | "IndexAssignmentsB");
    if is_list_due && field.value.items().is_none() && !is_compared {
        return fault(
            &INVALID_PROBLEM_TYPE,
            "and must be a list",
            "restore the list".to_owned(),
        )
        .map(|it| it.severity(Severity::error_unless(is_rewritten)));
    }
    if field.value.is_null() && (default.is_some() || holds_data_type(field.key)) && !is_compared {
        return fault(
            &INVALID_PROBLEM_TYPE,
            "and the build needs one",
            "restore the value".to_owned(),
        );
    }
    if let Some(mistyped) = Mistyped::in_problem_type(dialect, field) {
        return fault(&INVALID_PROBLEM_TYPE, &mistyped.why(), mistyped.help());
    }

    parameter
        .values
        .as_ref()
        .filter(|_| !holds_data_type(field.key))?;
    let value = Value::from(field.value);
    let help = advice(parameter, &value)?;
    let is_newer = |tables: &Tables| {
        let parameter = tables.problem_type.get(field.key);
        parameter.is_some_and(|parameter| parameter.judge(&value, false).is_ok())
    };
    if dialect.vocabularies().any(is_newer) {
        return None;
    }
    // The 2024 build's kernels take any unknown name for none, and its catalog ignores the case.
    let is_none = field.key == "ActivationType"
        && dialect.name == Dialect::Lite2024
        && (field.value.text()).is_some_and(|it| it.eq_ignore_ascii_case("none"));
    let rule = if parameter.advisory || is_none {
        &INVALID_VALUE
    } else {
        &INVALID_PROBLEM_TYPE
    };
    fault(rule, "which is not among its valid values", help)
}

/// Checks the derived keys that describe a GEMM's indices.
fn check_indices(file: &File<'_>, report: &mut Report) {
    let (logic, fields) = (file.logic, file.logic.problem_fields);
    let Some(count) = logic.problem_type.index_count().map(|count| count as i64) else {
        return;
    };
    let list = |indices: std::ops::Range<i64>| Value::List(indices.map(Value::Int).collect());
    let derived = [
        ("TotalIndices", Value::Int(count)),
        ("NumIndicesC", Value::Int(count - 1)),
        ("IndicesFree", list(0..2)),
        ("IndicesBatch", list(2..count - 1)),
        ("IndicesSummation", list(count - 1..count)),
    ];
    // With next to none of them, it is a sketch by hand and not a problem type that lost a line.
    let written = derived.iter().filter(|(key, _)| fields.get(key).is_some());
    if written.count() < 2 {
        return;
    }
    let has_activation = logic.dialect.name.is_lite() && fields.get("ActivationType").is_some();
    let needed = (derived.iter().map(|&(key, _)| key))
        .chain(READ_AS_WRITTEN)
        .chain(has_activation.then_some("ActivationComputeDataType"));
    let missing: Vec<_> = needed
        .filter(|key| !logic.dialect.is_version_5() && fields.get(key).is_none())
        .collect();
    for key in &missing {
        let message =
            format!("the problem type has no `{key}`, which the build reads without a default");
        report.add(
            file.at(&INVALID_PROBLEM_TYPE, fields.span, message)
                .subject(*key)
                .help(format!("copy `{key}` from a solution's problem type")),
        );
    }
    let wrong = derived.iter().find_map(|(key, due)| {
        let field = fields.get(key)?;
        (Value::from(field.value) != *due).then_some((field, due))
    });
    if let Some((field, due)) = wrong.filter(|_| missing.is_empty()) {
        let message = format!("{}, but `Batched` makes it {due}", stated(field));
        report.add(
            file.at(&INVALID_PROBLEM_TYPE, field.span, message)
                .subject(field.key)
                .help(format!("write `{due}`, or correct `Batched`")),
        );
    }
}
