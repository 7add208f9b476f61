//! What the trial of one solution found.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use amdgpu::Reached;

use super::{Failure, FailureKind, SizeLimit};
use crate::exec::execution::Execution;
use crate::exec::plan::CodeId;
use crate::exec::solution::Grid;

const OTHER_SPLIT: &str =
    "a split that the application chooses, in kernels that need something unsupported for it";

/// How outputs compare with the reference, whatever else the kernel did.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Accuracy {
    Exact,
    Close,
    Wrong,
}

impl Accuracy {
    /// That of a plan whose outputs have been compared. `None` if a kernel did not finish.
    pub(crate) fn of(execution: &Execution) -> Option<Self> {
        execution.buffers.as_ref()?;
        let has = |kind| execution.failures.iter().any(|it| it.kind == kind);
        Some(match (has(FailureKind::Wrong), has(FailureKind::Close)) {
            (true, _) => Self::Wrong,
            (_, true) => Self::Close,
            _ => Self::Exact,
        })
    }
}

#[derive(Debug, Default)]
pub(crate) struct TrialResult {
    /// The first failure of each kind, the gravest kind first. Empty if all is well.
    pub(crate) failures: Vec<Failure>,
    /// Failures that need an extreme size. They count for nothing else here.
    pub(crate) size_limits: Vec<SizeLimit>,
    /// The gravest failure that needs the application to choose the split. Nor does this count.
    pub(crate) split_failure: Option<Failure>,
    /// The worst over all problems. `None` if a kernel did not finish, or none was started.
    pub(crate) result: Option<Accuracy>,
    /// Whether the kernel was started at all.
    pub(crate) launched: bool,
    /// The kernels that its problems call for, helpers included.
    pub(crate) kernels: BTreeSet<(CodeId, String)>,
    pub(crate) instructions: u64,
    /// How much of the solution's own kernel the interpreter has run.
    pub(crate) reached: Reached,
    /// The grid that the kernel turned out to want, if that was in doubt.
    pub(crate) settled_grid: Option<Grid>,
    /// What the solution can do besides what it was tried on.
    pub(crate) unexercised: Vec<&'static str>,
}

impl TrialResult {
    /// Takes in one more problem, whose outputs have been compared. Returns whether it is worth
    /// trying further ones.
    pub(crate) fn add(&mut self, execution: Execution) -> bool {
        self.launched |= execution.launched;
        self.result = Accuracy::of(&execution).map(|it| self.result.map_or(it, |old| old.max(it)));
        for failure in execution.failures {
            if self.failures.iter().all(|it| it.kind != failure.kind) {
                self.failures.push(failure);
            }
        }
        if self.result == Some(Accuracy::Wrong) {
            self.failures.retain(|it| it.kind != FailureKind::Close);
        }
        self.failures.sort_by_key(|it| Reverse(it.kind));
        self.is_right()
    }

    /// Takes in a problem whose sum is split as the application chose, not as the solution does.
    pub(crate) fn add_with_other_split(&mut self, execution: Execution) {
        for failure in execution.failures {
            let is_known = self.failures.iter().any(|it| it.kind == failure.kind);
            if failure.kind == FailureKind::Unsupported {
                self.unexercised.push(OTHER_SPLIT);
            } else if !is_known
                && self.split_failure.as_ref().map(|it| it.kind) < Some(failure.kind)
            {
                self.split_failure = Some(failure);
            }
        }
    }

    /// Whether every problem so far has finished, and none is wrong.
    pub(crate) fn is_right(&self) -> bool {
        self.result.is_some_and(|it| it < Accuracy::Wrong)
    }
}

impl From<Failure> for TrialResult {
    fn from(failure: Failure) -> Self {
        Self {
            failures: vec![failure],
            ..Self::default()
        }
    }
}
