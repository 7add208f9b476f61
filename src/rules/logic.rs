//! `logic/`: a logic file's header, table and solutions, and how it sits among its siblings.

mod architecture;
pub(crate) mod claims;
mod conventions;
mod copied;
pub(crate) mod coverage;
mod derived_values;
mod devices;
mod file_name;
pub(crate) mod folder;
mod hardware;
pub(crate) mod holes;
pub(crate) mod keys;
mod library_type;
mod limits;
mod matrix_instruction;
mod numbering;
mod problem_type;
mod problem_values;
mod raw_header;
mod rejections;
mod repeats;
mod rewritten;
mod rows;
pub(crate) mod shape;
pub(crate) mod siblings;
mod sizes;
mod spelling;
pub(crate) mod uid;
mod value_types;
mod values;

use std::cell::OnceCell;
use std::path::Path;

use crate::finding::{Applies, Family, Occurrence, Report, Rule, Severity, list, plural};
use crate::formats::span::Span;
use crate::input::source::Source;
use crate::model::kind::Kind;
use crate::model::layout;
use crate::model::logic::{Kernel, Key, Logic, Meaning, Operands, Solution};
use crate::settings::Selection;

pub(crate) static FAMILY: Family = Family {
    id: "logic/",
    kinds: &[Kind::Logic],
    applies: Applies::Always,
    rules: &[
        &architecture::ISA_MISMATCH,
        &architecture::SCHEDULE_NAME,
        &architecture::UNKNOWN_ARCHITECTURE,
        &architecture::UNSUPPORTED_ISA,
        &architecture::VERSION,
        &conventions::KEY_ORDER,
        &conventions::LIST_FORM,
        &conventions::RECORDED_SPEED,
        &coverage::MISSING_TARGET,
        &coverage::ONLY_EXACT_SIZES,
        &derived_values::DERIVED_VALUE,
        &derived_values::NAME_MISMATCH,
        &devices::DEVICE_ID,
        &file_name::FEATURE_NOT_IN_NAME,
        &file_name::FILE_NAME_ARCHITECTURE,
        &file_name::FILE_NAME_LAYOUT,
        &file_name::FILE_NAME_TYPE,
        &folder::FOLDER_ARCHITECTURE,
        &folder::FOLDER_CU_COUNT,
        &folder::FOLDER_TYPE,
        &folder::STEPPING,
        &holes::MISSING_BIAS_TYPE,
        &holes::MISSING_LAYOUT,
        &keys::MISSING_KEY,
        &keys::MISSPELT_KEY,
        &keys::UNKNOWN_KEY,
        &library_type::UNKNOWN_LIBRARY_TYPE,
        &limits::LDS_OVERFLOW,
        &limits::MARKED_INVALID,
        &limits::OLD_ARGUMENT_VERSION,
        &limits::STORE_REMAP,
        &limits::WORK_GROUP,
        &limits::XCC_MAPPING,
        &matrix_instruction::MATRIX_INSTRUCTION,
        &numbering::DUPLICATE_SOLUTION_INDEX,
        &numbering::INDEX_OUT_OF_STEP,
        &problem_type::INVALID_PROBLEM_TYPE,
        &problem_type::PROBLEM_TYPE_MISMATCH,
        &raw_header::HEADER_LAYOUT,
        &raw_header::WRAPPED_DEVICE_NAMES,
        &rejections::REJECTED_SOLUTION,
        &repeats::DUPLICATE_NAME,
        &repeats::IDENTICAL_SOLUTIONS,
        &rows::EMPTY_TABLE,
        &rows::ROW_OUT_OF_RANGE,
        &rows::UNMEASURED_SPEED,
        &rows::UNUSED_SOLUTION,
        &shape::SHAPE,
        &siblings::SIBLING_DEVICES,
        &siblings::TABLE_COLLISION,
        &sizes::DUPLICATE_SIZE,
        &sizes::ODD_SIZE,
        &sizes::REFUSED_NEAREST_SIZE,
        &sizes::REFUSED_SIZE,
        &sizes::SHADOWED_SIZE,
        &uid::DUPLICATE_UID,
        &uid::INVALID_UID,
        &uid::MISSING_UID,
        &value_types::MISLEADING_TYPE,
        &value_types::REJECTED_BY_VERSION_5,
        &value_types::WRONG_TYPE,
        &values::INVALID_VALUE,
        &values::UNUSABLE_VALUE,
    ],
};

/// How to take a solution out of a file, for a help. Rows name solutions by position.
pub(crate) const DELETE_SOLUTION: &str =
    "delete the solution and its rows, and lower the number of each later one, in its rows too";
/// How to take a row out of a file, for a help.
const DELETE_ROW: &str = "delete the row, with its solution if no other row uses that";

/// A logic file under judgement.
pub(crate) struct File<'a> {
    pub(crate) path: &'a Path,
    pub(crate) source: &'a Source,
    pub(crate) logic: &'a Logic<'a>,
    pub(crate) selection: &'a Selection,
    /// Added by the change being checked, or named.
    is_new: bool,
    key_hashes: &'a [u64],
    /// For each solution, how many rows lead to it.
    row_counts: Vec<usize>,
    /// For each solution, the first few rows that lead to it. Only findings need them.
    first_rows: OnceCell<Vec<Vec<usize>>>,
    /// What its rows mean, if that can be told. Only findings need it.
    meaning: OnceCell<Option<Meaning>>,
    /// The folders between the file and its set, nearest first.
    folders: Vec<&'a str>,
    cu_folder: Option<(&'a str, i64)>,
    wants_old_versions: bool,
    /// Whether its GPU may be newer than the bundled tables.
    has_unknown_gpu: bool,
}

/// The rules that need no other file.
pub(crate) fn check(file: &File<'_>, report: &mut Report) {
    let checks = [
        shape::check,
        raw_header::check,
        architecture::check,
        devices::check,
        folder::check,
        file_name::check,
        problem_type::check,
        keys::check,
        values::check,
        library_type::check,
        numbering::check,
        uid::check,
        rows::check,
        sizes::check,
        repeats::check,
        conventions::check,
    ];
    for check in checks {
        check(file, report);
    }
    limits::note_unknown(file, report);
    matrix_instruction::note_unknown(file, report);
    let operands = Operands::of(file.logic);
    let hardware = hardware::Hardware::of(file, &operands);
    for solution in &file.logic.solutions {
        let before = report.occurrences.len();
        matrix_instruction::check(file, solution, report);
        let has_true_tile = derived_values::check(file, solution, report);
        // Numbers that contradict each other would only give findings that follow from that.
        let is_coherent = has_true_tile
            && report.occurrences[before..]
                .iter()
                .all(|found| found.severity != Severity::Error);
        limits::check(file, solution, report);
        if is_coherent
            && keys::check_instruction_keys(file, solution, report)
            && solution.custom_kernel_name().is_none()
        {
            let kernel = Kernel::of(solution, &operands);
            if hardware.check(file, solution, &kernel, report) {
                rejections::check(file, solution, &kernel, report);
            }
        }
    }
}

impl<'a> File<'a> {
    pub(crate) fn new(
        path: &'a Path,
        source: &'a Source,
        logic: &'a Logic<'a>,
        key_hashes: &'a [u64],
        selection: &'a Selection,
        is_new: bool,
    ) -> Self {
        let mut row_counts = vec![0; logic.solutions.len()];
        for solution in logic
            .table
            .rows()
            .iter()
            .filter_map(|row| logic.solution(row.index))
        {
            row_counts[solution.position] += 1;
        }
        let folders: Vec<_> = layout::folders(path).collect();
        let cu_folder = folders
            .iter()
            .find_map(|&name| Some((name, layout::cu_count(name)?)));
        let wants_old_versions = selection.has(&limits::OLD_ARGUMENT_VERSION);
        Self {
            path,
            source,
            logic,
            selection,
            is_new,
            key_hashes,
            row_counts,
            first_rows: OnceCell::new(),
            meaning: OnceCell::new(),
            folders,
            cu_folder,
            wants_old_versions,
            has_unknown_gpu: logic.dialect.may_predate(&logic.header.architecture.value),
        }
    }

    /// Where the problem type gives `key`, or else where it starts.
    fn problem_span(&self, key: &str) -> Span {
        let fields = self.logic.problem_fields;
        fields.get(key).map_or(fields.span, |field| field.span)
    }

    /// An occurrence about the file as a whole, at the place that shows it.
    pub(crate) fn at(
        &self,
        rule: &'static Rule,
        span: Span,
        message: impl Into<String>,
    ) -> Occurrence {
        rule.at(self.path, span, message)
    }

    /// An occurrence about one solution. Those at the same key are shown as one.
    pub(crate) fn about(
        &self,
        rule: &'static Rule,
        solution: &Solution<'_>,
        key: Key,
        what: impl std::fmt::Display,
    ) -> Occurrence {
        let rows = match self.row_counts[solution.position] {
            0 => String::new(),
            count => format!(", used by {}", plural(count, "row")),
        };
        self.at(
            rule,
            solution.span_of(key),
            format!("{what}, in {solution}{rows}"),
        )
        .subject(solution.subject())
        .cause(key.name())
    }

    /// The sizes that lead to the solution at `position`, for a message.
    pub(crate) fn sizes_of(&self, position: usize) -> String {
        const SHOWN: usize = 4;
        let rows = self.logic.table.rows();
        let first_rows = self.first_rows.get_or_init(|| {
            let mut first_rows = vec![Vec::new(); self.row_counts.len()];
            for (number, row) in rows.iter().enumerate() {
                let known = self
                    .logic
                    .solution(row.index)
                    .map(|solution| &mut first_rows[solution.position]);
                if let Some(known) = known.filter(|known| known.len() < SHOWN) {
                    known.push(number);
                }
            }
            first_rows
        });
        let sizes = first_rows[position]
            .iter()
            .map(|&number| rows.at(number).numbers.to_string());
        let more = self.row_counts[position] - sizes.len();
        list(
            sizes.chain((more > 0).then(|| format!("{more} more"))),
            SHOWN + 1,
        )
    }

    /// Whether to run a rule that is on by default only where `by_default` holds.
    fn wants_where(&self, rule: &Rule, by_default: bool) -> bool {
        if by_default {
            self.selection.has(rule)
        } else {
            self.selection.names(rule)
        }
    }
}
