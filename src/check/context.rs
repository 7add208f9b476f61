//! What every check is given, and the parallel loop that they share.

use std::cmp::Reverse;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

use super::progress::Progress;
use crate::finding::{Report, Rule, Severity};
use crate::input::inventory::{Entry, Inventory};
use crate::input::scope::Scope;
use crate::input::workspace::Workspace;
use crate::model::kind::Kind;
use crate::rules::file::unreadable;
use crate::settings::Settings;

pub(crate) struct Context<'a> {
    pub(crate) settings: &'a Settings,
    pub(crate) workspace: &'a Workspace,
    pub(crate) inventory: &'a Inventory,
    pub(crate) scope: &'a Scope,
    pub(crate) progress: &'a dyn Progress,
}

/// A unit of parallel work.
pub(crate) trait Job: Sync {
    /// The file that an internal error is reported against.
    fn path(&self) -> &Path;
    /// Its rough cost, usually in bytes. The heaviest jobs start first.
    fn weight(&self) -> u64;
}

impl Job for &Entry {
    fn path(&self) -> &Path {
        &self.path
    }

    fn weight(&self) -> u64 {
        self.size
    }
}

impl Job for PathBuf {
    fn path(&self) -> &Path {
        self
    }

    fn weight(&self) -> u64 {
        1
    }
}

impl<'a> Context<'a> {
    /// Whether this run reports on `path`. Occurrences in other files are dropped at the end, so
    /// a check asks only to save work and to keep its counts right.
    pub(crate) fn owns(&self, path: &Path) -> bool {
        self.scope.owns(&self.workspace.roots, path)
    }

    /// Whether a file is added by the change being checked; or, with no change, named.
    pub(crate) fn is_new(&self, path: &Path) -> bool {
        self.scope.is_new(&self.workspace.roots, path)
    }

    /// The files of one kind that this run reports on, sorted by path.
    pub(crate) fn owned(&self, kind: Kind) -> Vec<&'a Entry> {
        self.inventory
            .of_kind(kind)
            .filter(|entry| self.owns(&entry.path))
            .collect()
    }

    /// Whether a rule is on. Occurrences of the others are dropped at the end, so a check asks
    /// only to save work.
    pub(crate) fn wants(&self, rule: &Rule) -> bool {
        self.settings.selection.has(rule)
    }

    /// The severity that the config gives an occurrence in `path`, or `None` if it is off there.
    pub(super) fn severity(&self, id: &str, usual: Severity, path: &Path) -> Option<Severity> {
        let relative = || {
            self.scope
                .config_scope
                .relative(&self.workspace.roots, path)
        };
        self.settings.levels.severity(id, usual, relative)
    }

    /// Runs `work` on every job in parallel, and gives its results in the order of `jobs`.
    /// A job that panics costs one finding, and gives `None`.
    pub(crate) fn each<J: Job, T: Send>(
        &self,
        stage: &str,
        jobs: &[J],
        report: &mut Report,
        work: impl Fn(&J, &mut Report) -> T + Sync,
    ) -> Vec<Option<T>> {
        self.each_with(stage, jobs, report, |(): &mut (), job, report| {
            work(job, report)
        })
    }

    /// As [`Self::each`], with state such as buffers that a thread keeps from job to job.
    pub(crate) fn each_with<J: Job, S: Default, T: Send>(
        &self,
        stage: &str,
        jobs: &[J],
        report: &mut Report,
        work: impl Fn(&mut S, &J, &mut Report) -> T + Sync,
    ) -> Vec<Option<T>> {
        let queue = Queue::new(jobs.iter().map(Job::weight).collect());
        self.progress.begin(stage, queue.weights.iter().sum());
        let done = Vec::from_iter(jobs.iter().map(|_| Mutex::new(None)));
        queue.drain_on_all_threads(&|| {
            let mut state = S::default();
            while let Some(index) = queue.next() {
                let (job, mut own) = (&jobs[index], Report::default());
                let result = guarded(job.path(), &mut own, |own| work(&mut state, job, own));
                if result.is_none() {
                    state = S::default();
                }
                self.progress.advance(job.weight());
                *done[index].lock().unwrap_or_else(PoisonError::into_inner) = Some((own, result));
            }
        });
        let results = done.into_iter().map(|slot| {
            let (own, result) = slot.into_inner().unwrap_or_else(PoisonError::into_inner)?;
            report.merge(own);
            result
        });
        results.collect()
    }
}

/// The most of one job. A library whose every solution breaks three rules stays below it.
const MOST_OCCURRENCES: usize = 400_000;

/// The positions of some jobs, heaviest first. Rayon would split the list in halves and lose that
/// order. Nothing here is generic, since a copy for each kind of job is slow to compile.
struct Queue {
    weights: Vec<u64>,
    order: Vec<usize>,
    taken: AtomicUsize,
}

impl Queue {
    fn new(weights: Vec<u64>) -> Self {
        let mut order = Vec::from_iter(0..weights.len());
        order.sort_by_key(|&index| Reverse(weights[index]));
        Self {
            weights,
            order,
            taken: AtomicUsize::new(0),
        }
    }

    fn next(&self) -> Option<usize> {
        let position = self.taken.fetch_add(1, Ordering::Relaxed);
        self.order.get(position).copied()
    }

    fn drain_on_all_threads(&self, worker: &(dyn Fn() + Sync)) {
        let workers = rayon::current_num_threads().min(self.order.len());
        (0..workers).into_par_iter().for_each(|_| worker());
    }
}

/// Turns a panic in `work`, or a flood of occurrences, into a finding against `path`.
pub(super) fn guarded<T>(
    path: &Path,
    report: &mut Report,
    work: impl FnOnce(&mut Report) -> T,
) -> Option<T> {
    let outer = report
        .limit
        .replace((report.occurrences.len() + MOST_OCCURRENCES, 0));
    let result = catch_unwind(AssertUnwindSafe(|| work(report)));
    if let Some((_, dropped @ 1..)) = std::mem::replace(&mut report.limit, outer) {
        report.add(unreadable::flood(path, MOST_OCCURRENCES, dropped));
    }
    let panic = match result {
        Ok(result) => return Some(result),
        Err(panic) => panic,
    };
    let what = panic
        .downcast_ref::<String>()
        .map(String::as_str)
        .or_else(|| panic.downcast_ref::<&str>().copied());
    report.add(unreadable::internal_error(
        path,
        what.unwrap_or("unknown error"),
    ));
    None
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::check::progress::Silent;
    use crate::report::{Format, Style};

    #[test]
    fn a_flood_of_occurrences_ends_in_one_that_counts_the_rest() {
        let (path, mut report) = (Path::new("a"), Report::default());
        guarded(path, &mut report, |report| {
            for _ in 0..MOST_OCCURRENCES + 3 {
                report.add(unreadable::UNREADABLE.in_file(path, ""));
            }
        });
        let [last] = &report.occurrences[MOST_OCCURRENCES..] else {
            panic!("{}", report.occurrences.len())
        };
        assert_eq!(last.rule.id, "file/over-limit");
        assert!(last.message.starts_with("3 occurrences past"));
    }

    #[test]
    fn a_panic_in_one_job_is_a_finding_and_the_others_still_run() {
        let context = Context {
            settings: &Settings::default(),
            workspace: &Workspace::default(),
            inventory: &Inventory::default(),
            scope: &Scope::default(),
            progress: &Silent,
        };
        let jobs = ["a", "b", "c"].map(PathBuf::from);
        let mut report = Report::default();
        let results = context.each("test", &jobs, &mut report, |job, _| {
            assert!(job != Path::new("b"), "a planted bug")
        });
        assert_eq!(results, [Some(()), None, Some(())]);
        let [occurrence] = &report.occurrences[..] else {
            panic!("{report:?}")
        };
        assert_eq!(
            (occurrence.rule.id, occurrence.path.as_path()),
            ("file/internal-error", Path::new("b"))
        );

        let outcome = crate::check::conclude(&context, report);
        let style = Style {
            colour: false,
            strict: false,
        };
        let mut drawn = Vec::new();
        crate::report::write(&mut drawn, &outcome, Format::Human, style).unwrap();
        let drawn = String::from_utf8(drawn).unwrap();
        let drawn = drawn.replace(env!("CARGO_PKG_VERSION"), "[version]");
        insta::with_settings!({
            snapshot_path => "../../tests/it/snapshots/file",
            prepend_module_to_snapshot => false,
            omit_expression => true,
        }, {
            insta::assert_snapshot!("internal-error", drawn);
        });
    }
}
