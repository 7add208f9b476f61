//! Adds problems for as long as they reach new blocks of the kernel.

use std::collections::VecDeque;

use super::{Failure, Trial};
use crate::exec::execution::BackEnd;
use crate::exec::plan::Launch;
use crate::exec::solution::Grid;

/// How many times the instructions of the first problems the further ones may take.
const EFFORT: u64 = 6;

const NO_HELPERS: &str =
    "a split that the application chooses, where the helper kernels cannot be loaded";

impl Trial<'_> {
    /// Takes a case from each series in turn, and drops a series when two in a row reach nothing
    /// new. One alone may only repeat what another problem had.
    pub(super) fn explore(&mut self, grid: Grid, first_cost: u64) -> Result<(), Failure> {
        let last = self.executor.instructions() + EFFORT * first_cost;
        let has_helpers = self.setup.site.images.len() > Launch::HELPER_CODE;
        if self.solution.may_be_given_split() && !has_helpers {
            self.result.unexercised.push(NO_HELPERS);
        }
        let series = self.solution.series(self.setup.seed, has_helpers)?;
        let mut series = VecDeque::from_iter(series.into_iter().map(|it| (it.into_iter(), true)));
        while let Some((mut cases, was_new)) = series.pop_front() {
            if !self.result.is_right() || self.executor.instructions() > last {
                break;
            }
            let Some(case) = cases.next() else {
                continue;
            };
            let before = self.executor.reached();
            let execution = self.judge(&case, grid, BackEnd::Interpreter);
            if case.overrides_split {
                self.result.add_with_other_split(execution);
            } else {
                self.result.add(execution);
            }
            let is_new = self.executor.reached() != before;
            if is_new || was_new {
                series.push_back((cases, is_new));
            }
        }
        Ok(())
    }
}
