//! The header against the generator's tables, and the solutions against the header.

use std::collections::BTreeMap;

use amdgpu::Processor;

use super::claims::Claims;
use super::{File, spelling};
use crate::finding::{Edit, Report, Severity, declare_rule, nearest};
use crate::model::layout;
use crate::model::logic::{Form, Key, Solution, numbers_in};
use crate::model::tables::Version;
use crate::model::target::Isa;

declare_rule! {
    /// ## What it does
    /// Checks a logic file's `MinimumRequiredVersion` against the checkout's version. The major
    /// numbers must be equal, and the file's may not be the later.
    ///
    /// ## Why it matters
    /// Parameters change their types and meanings between versions. The build warns and goes on.
    ///
    /// ## How to fix
    /// Bring the file up to date with this generator, then give it the generator's version.
    VERSION = "logic/version", Warning
}

declare_rule! {
    /// ## What it does
    /// Checks that the header's architecture is in the generator's `architectureMap`. With bundled
    /// tables, which may be older than the file, a well-formed name is only a warning.
    ///
    /// ## Why it matters
    /// No build can ask for that architecture, so the file is left out without a word.
    ///
    /// ## How to fix
    /// Correct the name, or add the architecture to the tables. A mapping such as
    /// `{Architecture: gfx942, CUCount: 80}` must not be in quotes. `--fix` removes them, and corrects
    /// a name that is wrong only in case.
    UNKNOWN_ARCHITECTURE = "logic/unknown-architecture", Error
}

declare_rule! {
    /// ## What it does
    /// Checks that the schedule name is the architecture's own name or its code name. No build
    /// reads it.
    ///
    /// ## Why it matters
    /// Tools that merge or compare logic group files by schedule, and miss this one.
    ///
    /// ## How to fix
    /// Use the name from `architectureMap`, in the header and at the start of the file's name.
    SCHEDULE_NAME = "logic/schedule-name", Warning, off
}

declare_rule! {
    /// ## What it does
    /// Checks that the `ISA` stored in each assembly solution is the header's architecture. Working
    /// libraries have many solutions that were copied from a similar GPU.
    ///
    /// ## Why it matters
    /// The build overwrites the value, so a solution that was tuned for another GPU ships
    /// unnoticed. Upstream's checker trusts the value, and judges the solution for the wrong GPU.
    ///
    /// ## How to fix
    /// Tune the solution for this architecture, or correct `ISA` if it was copied on purpose. `--fix`
    /// corrects it, unless the file's folder puts the header in doubt.
    ISA_MISMATCH = "logic/isa-mismatch", Warning, off
}

declare_rule! {
    /// ## What it does
    /// Checks that the `ISA` stored in each solution is one that TensileLite 5 supports.
    ///
    /// ## Why it matters
    /// The check that the build runs first rejects the solution.
    ///
    /// ## How to fix
    /// Set `ISA` to the header's architecture. `--fix` does that, unless the file's folder puts the
    /// header in doubt.
    UNSUPPORTED_ISA = "logic/unsupported-isa", Error
}

pub(super) fn check(file: &File<'_>, report: &mut Report) {
    let (version, dialect) = (&file.logic.header.version, file.logic.dialect);
    if dialect.is_checkout
        && Version::parse(&version.value).is_some_and(|required| !dialect.tables.accepts(required))
    {
        let message = format!(
            "the file asks for version {}, and the generator is {}",
            version.value, dialect.tables.version
        );
        let own = &dialect.tables.version;
        let help = format!("update the file for this generator, then write `{own}`");
        report.add(file.at(&VERSION, version.span, message).help(help));
    }
    check_quotes(file, report);
    if !file.logic.header.is_fallback() {
        check_names(file, report);
        check_stored_isas(file, report);
    }
}

fn check_quotes(file: &File<'_>, report: &mut Report) {
    let header = &file.logic.header;
    let Some(written) = &header.quoted_architecture else {
        return;
    };
    let name = &header.architecture.value;
    let help = match (file.logic.form, header.cu_count) {
        (Form::List, Some(count)) => {
            format!("remove the quotes: `- {{Architecture: {name}, CUCount: {count}}}`")
        }
        (_, Some(count)) => format!(
            "remove the quotes and braces: write `{name}` here, and give the file `CUCount: {count}`"
        ),
        (_, None) => format!("remove the quotes and braces: write `{name}`"),
    };
    let message = format!(
        "the quotes make all of `{written}` the architecture's name, so no build takes this file"
    );
    let occurrence = file.at(&UNKNOWN_ARCHITECTURE, header.architecture.span, message);
    let edits = spelling::unquoted_architecture(file, written);
    report.add(occurrence.subject(written).help(help).fix(edits));
}

fn check_names(file: &File<'_>, report: &mut Report) {
    let (header, dialect) = (&file.logic.header, file.logic.dialect);
    let (architecture, schedule) = (&header.architecture, &header.schedule);
    let codenames = &dialect.tables.architectures.codenames;
    let Some(codename) = codenames.get(&architecture.value) else {
        if dialect.is_checkout || Processor::named(&architecture.value).is_none() {
            let is_certain = dialect.is_checkout || header.isa().is_none();
            let help = match codenames
                .iter()
                .find(|&(_, codename)| *codename == architecture.value)
                .map(|(name, _)| name.as_str())
                .or_else(|| nearest(&architecture.value, codenames.keys().map(String::as_str)))
            {
                Some(name) => format!(
                    "did you mean `{name}`? Else add the architecture to the tables, or delete the file"
                ),
                None => "add the architecture to the tables, or delete the file".to_owned(),
            };
            let message = format!(
                "the architecture `{}` is not in `architectureMap`, so no build takes this file",
                architecture.value
            );
            let severity = if is_certain {
                Severity::Error
            } else {
                Severity::Warning
            };
            report.add(
                file.at(&UNKNOWN_ARCHITECTURE, architecture.span, message)
                    .subject(&architecture.value)
                    .severity(severity)
                    .fix(spelling::recased(
                        file,
                        architecture.span,
                        codenames.keys().map(String::as_str),
                    ))
                    .help(help),
            );
        }
        return;
    };
    if schedule.value != *codename
        && (header.isa().is_none() || Isa::of(&schedule.value) != header.isa())
    {
        let message = format!(
            "the schedule is `{}`, but {} is called `{codename}`",
            schedule.value, architecture.value
        );
        let help = match Claims::of(layout::file_name(file.path)) {
            Some(claims) if claims.schedule == schedule.value => {
                format!("write `{codename}`, and start the file's name with it too")
            }
            _ => format!("write `{codename}`"),
        };
        report.add(
            file.at(&SCHEDULE_NAME, schedule.span, message)
                .help(help)
                .fix(spelling::recased(file, schedule.span, [codename.as_str()]))
                .related(file.path, architecture.span, "the architecture"),
        );
    }
}

fn check_stored_isas(file: &File<'_>, report: &mut Report) {
    let logic = file.logic;
    let Some(own) = logic.header.isa() else {
        return;
    };
    let mut by_isa: BTreeMap<Isa, Vec<&Solution<'_>>> = BTreeMap::new();
    for solution in logic.solutions.iter().filter(|it| !it.is_source()) {
        let stored = solution
            .value(Key::ISA)
            .and_then(|value| value.integers::<3>());
        if let Some(stored) = stored.and_then(|numbers| Isa::from_numbers(&numbers)) {
            by_isa.entry(stored).or_default().push(solution);
        }
    }
    let agreeing = by_isa.remove(&own).map_or(0, |solutions| solutions.len());
    for (stored, solutions) in by_isa {
        let is_unsupported = logic.dialect.is_version_5()
            && !file.has_unknown_gpu
            && !logic
                .dialect
                .tables
                .architectures
                .supported
                .contains(&stored.to_string());
        let (rule, verdict) = if is_unsupported {
            (&UNSUPPORTED_ISA, "which the generator does not support")
        } else {
            (&ISA_MISMATCH, "not the header's architecture")
        };
        for solution in solutions {
            let what = format_args!(
                "`ISA` is {} ({stored}), {verdict}",
                solution.shown(Key::ISA)
            );
            let neighbours = format!(
                "the header says {own}, and {agreeing} of the {} solutions agree",
                logic.solutions.len()
            );
            let help = format!(
                "tune it for {own}, or write `ISA: [{}, {}, {}]`",
                own.0, own.1, own.2
            );
            report.add(
                file.about(rule, solution, Key::ISA, what)
                    .help(help)
                    .fix(corrected_isa(file, solution, own).into_iter().flatten())
                    .related(file.path, logic.header.architecture.span, neighbours),
            );
        }
    }
}

/// The edits that make a solution's `ISA` the header's, in the style that it is written in.
fn corrected_isa(file: &File<'_>, solution: &Solution<'_>, own: Isa) -> Option<Vec<Edit>> {
    let of_folder = file.folders.iter().find_map(|name| layout::isa(name));
    let spans = Vec::from_iter(numbers_in(
        &file.source.text,
        solution.field(Key::ISA)?.value_span,
    ));
    (spans.len() == 3 && of_folder.is_none_or(|isa| isa == own)).then(|| {
        let numbers = spans.into_iter().zip([own.0, own.1, own.2]);
        numbers
            .map(|(span, number)| Edit::replace(span, number.to_string()))
            .collect()
    })
}
