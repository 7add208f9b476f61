//! `tl-lint [PATH]...`: check whatever the paths hold.

mod plan;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::Status;
use crate::check::fix::{Fixes, withhold_unsafe};
use crate::check::waive::{self, baseline};
use crate::check::{self, Context};
use crate::commands::options::{Common, LintOptions};
use crate::commands::progress::Bar;
use crate::failure::Failure;
use crate::finding::{Fix, Outcome, Report, Share, list, plural};
use crate::input::git::diff::Base;
use crate::input::rewrite;
use crate::report::{patch, printable::printable};
use crate::settings::baseline::Baseline;
use plan::Plan;

/// One fix can make room for another, where their edits overlap.
const MOST_FIX_PASSES: usize = 8;

pub(crate) fn run(options: &LintOptions, common: &Common) -> Result<Status, Failure> {
    let mut fixes = if options.diff {
        Fixes::drafting()
    } else {
        Fixes::default()
    };
    let is_fixing = options.fix || options.diff;
    let mut passes = 0;
    let (plan, mut report, recorded, idle) = loop {
        let began = SystemTime::now();
        let mut plan = Plan::new(options, common)?;
        fixes.show_to(&mut plan.workspace);
        let (mut report, recorded, idle) = check(&plan, options)?;
        if !options.unsafe_fixes {
            let withheld = withhold_unsafe(&mut report.occurrences);
            if is_fixing && withheld > 0 {
                let more = plural(withheld, "more occurrence");
                report.note(format!("`--unsafe-fixes` would mend {more}"));
            }
        }
        // A shard may rightly be empty.
        if let (Some(reason), None) = (&idle, common.shard) {
            return Err(Failure::new(reason));
        }
        passes += 1;
        let may_fix = is_fixing && passes <= MOST_FIX_PASSES;
        let has_fixed = may_fix && fixes.apply(&plan.workspace, &report.occurrences, began);
        // The index still holds the faults, and it is what gets committed.
        if !has_fixed || matches!(plan.base, Some(Base::Index)) {
            break (plan, report, recorded, idle);
        }
    };
    if options.diff {
        return show_edits(&plan, &fixes, &report, common);
    }
    if !fixes.files.is_empty() {
        note_fixes(&plan, &fixes, &mut report);
    }
    if let Some((path, recorded)) = options.write_baseline.as_ref().zip(recorded) {
        write_baseline(path, &recorded, &mut report)?;
    }
    let failure = late_failure(&plan, &fixes);
    let mut outcome = check::present(&plan.workspace, report);
    let settings = plan.parts.iter().map(|(settings, _)| settings);
    let share = common.share(&plan.workspace, &plan.inventory, settings, options.fix);
    outcome.share = share.map(|share| Share {
        failure: failure.as_ref().map(Failure::to_string),
        idle,
        ..share
    });
    let status = common.deliver(&outcome)?;
    failure.map_or(Ok(status), Err)
}

/// A run that has taken its findings into a baseline, which is not yet written.
pub(super) struct Recorded {
    pub(super) baseline: Baseline,
    pub(super) outcome: Outcome,
    /// The config files that applied.
    pub(super) configs: Vec<PathBuf>,
}

/// A baseline as a run found it, and with that run's findings.
pub(super) struct Update {
    pub(super) before: Baseline,
    pub(super) after: Baseline,
}

/// Checks as `--write-baseline` does, under the config files alone. There may be nothing to check.
pub(super) fn record(options: &LintOptions) -> Result<Recorded, Failure> {
    let plan = Plan::new(options, &Common::default())?;
    let (report, update, _) = check(&plan, options)?;
    let configs = plan
        .parts
        .iter()
        .filter_map(|(it, _)| it.config_file.clone());
    Ok(Recorded {
        baseline: update.map(|it| it.after).unwrap_or_default(),
        configs: configs.collect(),
        outcome: check::present(&plan.workspace, report),
    })
}

/// The diff alone goes to the output, so that it can be applied. It fails if there is one.
fn show_edits(
    plan: &Plan,
    fixes: &Fixes,
    report: &Report,
    common: &Common,
) -> Result<Status, Failure> {
    common.emit(|out| {
        (fixes.drafted()).try_for_each(|(path, [old, new])| {
            patch::write(out, &plan.workspace.roots.show(path), old, new)
        })
    })?;
    let notes = report
        .notes
        .iter()
        .map(|note| format!("Note: {}\n", printable(note)));
    let notes = String::from_iter(notes);
    let mended = plural(fixes.occurrences, "occurrence");
    let files = plural(fixes.files.len(), "file");
    let _ = writeln!(std::io::stderr(), "{notes}Would fix {mended} in {files}.");
    late_failure(plan, fixes).map_or(Ok(Status::failed_if(!fixes.files.is_empty())), Err)
}

/// What ends the run with status 2 once the report is written.
fn late_failure(plan: &Plan, fixes: &Fixes) -> Option<Failure> {
    let roots = &plan.workspace.roots;
    let failed = fixes.failed.iter();
    let failed =
        Vec::from_iter(failed.map(|(path, why)| format!("cannot fix {}: {why}", roots.show(path))));
    let unfixed = (!failed.is_empty()).then(|| Failure::new(failed.join("\n")));
    roots.require_opened().err().or(unfixed)
}

/// The occurrences that count, under `--write-baseline` the baseline that has taken them, and a
/// complaint if there was nothing to check.
fn check(
    plan: &Plan,
    options: &LintOptions,
) -> Result<(Report, Option<Update>, Option<String>), Failure> {
    let Plan {
        workspace,
        inventory,
        ..
    } = plan;
    let mut recording = match &options.write_baseline {
        Some(path) => {
            let before = Baseline::read_for_update(path)?;
            let names = baseline::stable_names(&before, workspace, inventory);
            let after = before.clone();
            Some((names, Update { before, after }))
        }
        None => None,
    };
    let bar = Bar::new();
    let mut whole = Report::default();
    let mut found_any = false;
    for (settings, scope) in &plan.parts {
        let context = Context {
            settings,
            workspace,
            inventory,
            scope,
            progress: &bar,
        };
        let mut report = check::everything(&context);
        if let Some(failure) = report.failures.drain(..).next() {
            return Err(failure);
        }
        found_any |= report.files_checked > 0 || !report.occurrences.is_empty();
        found_any |= scope.is_narrowed(&workspace.roots);
        if let Some((names, update)) = &mut recording {
            baseline::forget_judged(&context, &report, names, &mut update.after);
        }
        whole.merge(waive::sift(&context, report, true));
    }
    // A package that cannot be opened is the better reason, and is given after the report.
    let idle = (!found_any && workspace.roots.require_opened().is_ok()).then(|| {
        let paths = list(options.paths.iter().map(|path| path.display()), 3);
        format!("nothing to check in {paths}: no logic files, configs, custom kernels or built libraries")
    });
    whole.notes.extend(plan.notes.iter().cloned());
    let recorded = recording.map(|(names, mut recorded)| {
        baseline::record(&mut whole, &names, &mut recorded.after);
        recorded
    });
    Ok((whole, recorded, idle))
}

fn note_fixes(plan: &Plan, fixes: &Fixes, report: &mut Report) {
    let names = fixes
        .files
        .iter()
        .map(|path| plan.workspace.roots.show(path));
    let done = format!(
        "fixed {} in {}",
        plural(fixes.occurrences, "occurrence"),
        list(names, 3)
    );
    if matches!(plan.base, Some(Base::Index)) {
        report.note(done + "; this report is on the index, so `git add` them and commit again");
        report
            .occurrences
            .iter_mut()
            .for_each(|it| it.fix = Fix::default());
    } else {
        report.note(done);
    }
}

/// Other runs may have written the file meanwhile, so it is read again under a lock.
pub(super) fn write_baseline(
    path: &Path,
    update: &Update,
    report: &mut Report,
) -> Result<(), Failure> {
    let shown = path.display();
    let failed = |error| Failure::new(format!("cannot write the baseline {shown}: {error}"));
    let _lock = rewrite::lock(path).map_err(failed)?;
    let mut baseline = Baseline::read_for_update(path)?;
    baseline.apply(&update.before, &update.after);
    rewrite::replace(path, &baseline.to_text()).map_err(failed)?;
    let entries = plural(baseline.entries.len(), "entry");
    report.note(format!("wrote {entries} to the baseline {shown}"));
    Ok(())
}
