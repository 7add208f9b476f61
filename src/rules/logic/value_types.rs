//! Values of the wrong type: `1`, `true` and `1.0` are three types once they are in a catalog.

use std::collections::BTreeMap;

use super::copied::Mistyped;
use super::{File, rewritten};
use crate::finding::{Edit, Report, Severity, declare_rule, list};
use crate::formats::yaml::interned;
use crate::model::logic::{Field, LogicDialect};
use crate::model::tables::{Table, Tables, Type, Types, Value};

/// Derived keys that hold a name, or else something false. The generator does not derive them
/// again, and tests them now for truth and now against the names.
const STORED_NAMES: [&str; 1] = ["_GlobalAccumulation"];

declare_rule! {
    /// ## What it does
    /// Checks that in TensileLite 5 each parameter has exactly its type: `true` is not `1`,
    /// and `1` is not `1.0`.
    ///
    /// ## Why it matters
    /// The build stops. Where it does not, the type reaches the catalog, and loading that fails
    /// with `std::bad_cast`.
    ///
    /// ## How to fix
    /// Write the same value in the type that is due. `--fix` does that.
    WRONG_TYPE = "logic/wrong-type", Error
}

declare_rule! {
    /// ## What it does
    /// Checks, in every dialect, for a value whose type changes its meaning. Examples are `true`
    /// where a name is due, and a string where a boolean or a number is.
    ///
    /// ## Why it matters
    /// One part of the generator takes the value as set and another does not. With
    /// `_GlobalAccumulation: true`, the catalog calls for a helper kernel that was never built. It is
    /// a warning where the 2024 TensileLite replaces the value, as it does that one.
    ///
    /// ## How to fix
    /// Write the value that is meant. That takes knowing the solution, so there is no automatic fix.
    MISLEADING_TYPE = "logic/misleading-type", Error
}

declare_rule! {
    /// ## What it does
    /// Reports a logic file that could be for the 2024 TensileLite or for version 5, and has types
    /// that only version 5 rejects.
    ///
    /// ## Why it matters
    /// With no checkout and no `--dialect`, it cannot be told whether the build will stop.
    ///
    /// ## How to fix
    /// Pass `--dialect` or `--tensile`. With `--dialect tensilelite`, `--fix` mends the types.
    REJECTED_BY_VERSION_5 = "logic/rejected-today", Warning
}

enum Verdict<'t> {
    Misleading(String),
    Wrong(&'t Types),
    WrongInVersion5,
}

/// Whether the type of a solution's entry is in doubt, and whether it is surely wrong.
pub(super) fn doubt(dialect: &LogicDialect, field: Field<'_>) -> (bool, bool) {
    match judge(dialect, |tables| &tables.solution, field) {
        Some(verdict) => (true, !matches!(verdict, Verdict::WrongInVersion5)),
        None => (false, false),
    }
}

/// Whether this module reports an entry of the problem type already.
pub(super) fn refuses_in_problem_type(dialect: &LogicDialect, field: Field<'_>) -> bool {
    judge(dialect, |tables| &tables.problem_type, field)
        .is_some_and(|verdict| !matches!(verdict, Verdict::WrongInVersion5))
}

/// Judges the problem type's entries, and those of the solutions whose type is in doubt. Each of
/// those comes with whether the build replaces it.
pub(super) fn check<'a>(
    file: &File<'a>,
    in_solutions: impl Iterator<Item = (Field<'a>, bool)>,
    report: &mut Report,
) {
    let (logic, dialect) = (file.logic, file.logic.dialect);
    let solution: fn(&Tables) -> &Table = |tables| &tables.solution;
    let problem_type: fn(&Tables) -> &Table = |tables| &tables.problem_type;
    let in_problem_type = (logic.problem_fields.iter())
        .map(|field| (field, rewritten::in_problem_type(dialect.name, field.key)));
    let suspects =
        (in_solutions.map(|it| (it, solution))).chain(in_problem_type.map(|it| (it, problem_type)));

    let mut by_pair: BTreeMap<_, (Verdict<'_>, Vec<Field<'_>>)> = BTreeMap::new();
    for ((field, is_rewritten), table) in suspects {
        let group = (is_rewritten, field.pair);
        if let Some((_, fields)) = by_pair.get_mut(&group) {
            fields.push(field);
        } else if let Some(verdict) = judge(dialect, table, field) {
            by_pair.insert(group, (verdict, vec![field]));
        }
    }

    let mut only_in_version_5 = Vec::new();
    for (&(is_rewritten, _), (verdict, fields)) in &by_pair {
        let Field {
            key, value, span, ..
        } = fields[0];
        let found = format!("`{key}` is `{value}`, {}", type_of(value));
        let occurrence = match verdict {
            Verdict::Misleading(due) => {
                let harm = match is_rewritten {
                    true => "",
                    false => "; parts of the generator will read it differently",
                };
                let message = format!("{found}, where {due} is due{harm}");
                file.at(&MISLEADING_TYPE, span, message)
                    .severity(Severity::error_unless(is_rewritten))
                    .help(format!("write {due}"))
            }
            Verdict::Wrong(types) => {
                let occurrence =
                    file.at(&WRONG_TYPE, span, format!("{found}, where {types} is due"));
                match types.convert(&value.into()) {
                    Some(mended) => occurrence.help(format!("write `{mended}`")).fix(
                        fields
                            .iter()
                            .filter_map(|&field| rewrite(file, field, &mended)),
                    ),
                    None => occurrence.help(format!("write {types}")),
                }
            }
            Verdict::WrongInVersion5 => {
                // What no generator's catalog can hold is an error of another rule.
                let is_taken = Mistyped::in_solution(dialect, fields[0]).is_none();
                only_in_version_5.extend(is_taken.then_some((span, key)));
                continue;
            }
        };
        report.add(occurrence.subject(key).cause(key).times(fields.len()));
    }

    only_in_version_5.sort();
    if let Some(&(span, _)) = only_in_version_5.first() {
        let keys = list(
            only_in_version_5.iter().map(|(_, key)| format!("`{key}`")),
            3,
        );
        let message = format!("TensileLite 5 rejects the type of {keys}, which the 2024 one takes");
        report.add(file.at(&REJECTED_BY_VERSION_5, span, message).help(
            "say which the file is for: pass `--dialect tensilelite`, `--dialect tensilelite-2024` or `--tensile DIR`",
        ));
    }
}

fn judge<'t>(
    dialect: &'t LogicDialect,
    table: fn(&Tables) -> &Table,
    field: Field<'_>,
) -> Option<Verdict<'t>> {
    let kind = type_of(field.value);
    if STORED_NAMES.contains(&field.key) {
        return (kind != Type::Str && field.value.is_truthy())
            .then(|| Verdict::Misleading("null or a name such as `SingleBuffer`".to_owned()));
    }
    let refusing = |tables: &'t Tables| {
        table(tables)
            .get(field.key)
            .map(|parameter| &parameter.types)
            .filter(|types| !types.allows(kind))
    };
    let version_5 = dialect.also_version_5.as_deref().map(refusing);
    match refusing(&dialect.tables) {
        Some(types) if dialect.has_strict_types() => Some(Verdict::Wrong(types)),
        Some(types)
            if changes_meaning(field, types)
                && dialect
                    .vocabularies()
                    .all(|tables| !table(tables).has(field.key) || refusing(tables).is_some()) =>
        {
            Some(Verdict::Misleading(types.to_string()))
        }
        _ => version_5.flatten().map(|_| Verdict::WrongInVersion5),
    }
}

/// Python computes alike with booleans and numbers, and in a test takes all false values alike, and
/// any word for true.
fn changes_meaning(field: Field<'_>, due: &Types) -> bool {
    let numeric = [Type::Bool, Type::Int, Type::Float];
    let means_true = due.allows(Type::Bool)
        && field
            .value
            .text()
            .is_some_and(|text| text.to_ascii_lowercase().starts_with("true"));
    field.value.is_truthy()
        && !means_true
        && !(numeric.contains(&type_of(field.value))
            && numeric.into_iter().any(|kind| due.allows(kind)))
}

pub(super) fn type_of(value: interned::Value<'_>) -> Type {
    match value.scalar() {
        Some(scalar) => Type::of(scalar),
        None if value.items().is_some() => Type::List,
        None => Type::Map,
    }
}

/// The edit that writes `mended` in place of a bare word. An alias or an anchor has other users,
/// and gets none.
fn rewrite(file: &File<'_>, field: Field<'_>, mended: &Value) -> Option<Edit> {
    (Some(&file.source.text[field.value_span.range()]) == field.value.text().map(str::as_bytes))
        .then(|| Edit::replace(field.value_span, mended.to_string()))
}
