//! The file's problem type, and the copies of it in the solutions.

use super::{File, problem_values, rewritten};
use crate::finding::{Report, declare_rule, list};
use crate::model::dialect::Dialect;
use crate::model::logic::{Key, ProblemType};
use crate::model::tables::{Tables, Value};

declare_rule! {
    /// ## What it does
    /// Checks that a file's problem type is one that the generator takes. Its data types must
    /// exist, their combination must be supported, and its indices must follow from its transposes.
    /// Keys such as `ActivationType` and `BiasSrc` must have one of their values, and the keys that
    /// the catalog is written from must be there, in the type that the runtime reads.
    ///
    /// ## Why it matters
    /// The build stops on an unknown type or name. It overwrites the indices, so if the transposes are
    /// what is wrong, the kernels serve another layout than they were tuned for.
    ///
    /// ## How to fix
    /// Correct the key. Data type numbers differ between Tensile, older and newer TensileLite.
    /// `--fix` corrects a name that is wrong only in case, in the solutions' copies too.
    INVALID_PROBLEM_TYPE = "logic/invalid-problem-type", Error
}

declare_rule! {
    /// ## What it does
    /// Checks that each solution's `ProblemType` is the file's, once defaults are filled in and
    /// derived keys left out. TensileLite 5 overwrites it, and is not checked.
    ///
    /// ## Why it matters
    /// The build stops. The solution was most likely merged into the wrong file.
    ///
    /// ## How to fix
    /// Move the solution to the file for its problem type, or correct the keys named.
    PROBLEM_TYPE_MISMATCH = "logic/problem-type-mismatch", Error
}

pub(super) fn check(file: &File<'_>, report: &mut Report) {
    let mut faults = type_faults(file);
    if !faults.is_empty() && may_be_newer_than_tables(file) {
        let why =
            "they are not in the bundled tables, and may have been added since; pass --tensile";
        report.skip(
            &INVALID_PROBLEM_TYPE,
            file.path,
            "the problem type's data types",
            why,
        );
        faults.clear();
    }
    for (key, message) in faults.into_iter().chain(index_faults(file)) {
        let (dialect, problem_type) = (file.logic.dialect, &file.logic.problem_type);
        let mut help = format!("correct `{key}`; this file is read as {}", dialect.name);
        if problem_type.unknown_data_types().any(|it| it.0 == key) {
            let last = dialect.tables.data_types.0.len().saturating_sub(1);
            help += &format!(", whose data types are 0 to {last}");
        }
        report.add(
            file.at(&INVALID_PROBLEM_TYPE, file.problem_span(&key), message)
                .subject(key)
                .help(help),
        );
    }
    let is_valid = problem_values::check(file, report);
    let dialect = file.logic.dialect;
    if !dialect.is_version_5() {
        // Version 5 compares nothing, so logic that may be meant for it has drifted in details. And
        // a misspelt `ActivationType` has been reported, though it counts as none.
        let is_2024 = dialect.name == Dialect::Lite2024 && dialect.also_version_5.is_none();
        check_solutions(file, is_2024 && is_valid, report);
    }
}

/// Narrow types, and their combinations, are added with every GPU.
fn may_be_newer_than_tables(file: &File<'_>) -> bool {
    const SETTLED: [&str; 8] = ["S", "D", "C", "Z", "H", "B", "I", "I8"];
    const ROOM_FOR_NEW_TYPES: i64 = 16;
    let (problem_type, dialect) = (&file.logic.problem_type, file.logic.dialect);
    if dialect.is_checkout || dialect.tables.dialect == Dialect::Lite2024 {
        return false;
    }
    let next = dialect.tables.data_types.0.len() as i64;
    let is_next = |value: &Value| {
        value
            .integer()
            .is_some_and(|number| (next..next + ROOM_FOR_NEW_TYPES).contains(&number))
    };
    let is_settled = |key| {
        problem_type
            .letter(key)
            .is_none_or(|letter| SETTLED.contains(&letter))
    };
    match problem_type.unknown_data_types().next() {
        Some(_) => problem_type
            .unknown_data_types()
            .all(|(_, value)| is_next(value)),
        None => !["MacDataTypeA", "MacDataTypeB", "DestDataType"]
            .into_iter()
            .all(is_settled),
    }
}

fn type_faults(file: &File<'_>) -> Vec<(String, String)> {
    let (problem_type, dialect) = (&file.logic.problem_type, file.logic.dialect);
    if problem_type.get("DataType").is_none() {
        return vec![(
            "DataType".to_owned(),
            "the problem type has no `DataType`".to_owned(),
        )];
    }
    let mut faults: Vec<_> = problem_type
        .unknown_data_types()
        .map(|(key, value)| {
            (
                key.clone(),
                format!("`{key}` holds {value}, which is no data type"),
            )
        })
        .collect();
    if let [Some(a), Some(b), Some(output), Some(compute)] = [
        "MacDataTypeA",
        "MacDataTypeB",
        "DestDataType",
        "ComputeDataType",
    ]
    .map(|key| problem_type.letter(key))
    {
        let is_supported = |tables: &Tables| tables.supports_gemm([a, b], output, compute);
        if faults.is_empty() && problem_type.is_gemm() && !dialect.vocabularies().any(is_supported)
        {
            let inputs = if a == b {
                a.to_owned()
            } else {
                format!("{a} and {b}")
            };
            faults.push((
                "DataType".to_owned(),
                format!(
                    "the generator has no GEMM from {inputs} to {output} that computes in {compute}"
                ),
            ));
        }
    }
    faults
}

fn index_faults(file: &File<'_>) -> impl Iterator<Item = (String, String)> {
    let matrices = ["A", "B"].into_iter().zip(
        file.logic
            .problem_type
            .index_assignments()
            .into_iter()
            .flatten(),
    );
    matrices.filter_map(|(matrix, due)| {
        let key = format!("IndexAssignments{matrix}");
        let written = file.logic.problem_fields.get(&key)?.value;
        let due = Value::List(due.into_iter().map(Value::Int).collect());
        (!Value::from(written).equals(&due)).then(|| {
            (
                key.clone(),
                format!(
                    "`{key}` is {written}, but `Transpose{matrix}` and `Batched` make it {due}"
                ),
            )
        })
    })
}

fn check_solutions(file: &File<'_>, with_unused: bool, report: &mut Report) {
    let logic = file.logic;
    let mut last: Option<(_, Option<String>)> = None;
    // A custom kernel's own problem type replaces the solution's, and has a rule of its own.
    for solution in logic
        .solutions
        .iter()
        .filter(|solution| solution.custom_kernel_name().is_none())
    {
        let Some(value) = solution.value(Key::ProblemType) else {
            continue;
        };
        if last.as_ref().is_none_or(|(id, _)| *id != value.id) {
            let fault = match logic.parsed.nested_problem_type(value, logic.dialect) {
                Some(own) => {
                    differences(logic.dialect.name, &own, &logic.problem_type, with_unused)
                }
                None if logic.dialect.name == Dialect::Classic
                    && value.text() == Some("derive") =>
                {
                    None
                }
                None => Some(format!("`ProblemType` is `{value}`, not a mapping")),
            };
            last = Some((value.id, fault));
        }
        if let Some((_, Some(fault))) = &last {
            let occurrence = file
                .about(&PROBLEM_TYPE_MISMATCH, solution, Key::ProblemType, fault)
                .help("correct it, or move the solution and its rows to the file for its problem type and number both files again");
            report.add(occurrence.related(
                file.path,
                logic.problem_fields.span,
                "the file's problem type",
            ));
        }
    }
}

fn differences(
    dialect: Dialect,
    own: &ProblemType,
    files: &ProblemType,
    with_unused: bool,
) -> Option<String> {
    let used = (own.identity != files.identity).then(|| own.differences(files));
    let unused = with_unused.then(|| own.unused_differences(files));
    let keys: Vec<_> = used
        .into_iter()
        .flatten()
        .chain(unused.into_iter().flatten())
        .filter(|(key, ..)| files.flag(key) || !rewritten::is_switched_off(dialect, own, key))
        .map(|(key, own, files)| format!("`{key}` ({own}, not {files})"))
        .collect();
    (!keys.is_empty()).then(|| {
        format!(
            "the problem type differs from the file's in {}",
            list(keys, 4)
        )
    })
}
