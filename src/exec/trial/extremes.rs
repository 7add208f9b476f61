//! Tries the largest problems that a solution admits, and narrows a failure to where it begins.

use super::{Failure, FailureKind, Trial};
use crate::exec::execution::{BackEnd, Execution};
use crate::exec::problem::Problem;
use crate::exec::solution::{Case, Grid, Growth, Ladder, Tiles, Unsupported, first_where};

/// A stride from which a failure may be put down to its size.
const ORDINARY_STRIDE: usize = 1 << 16;

const UNKNOWN_OWNERS: &str =
    "the largest sizes of kernels that order their tiles in an unknown way";
const PERSISTENT: &str = "the largest sizes of persistent kernels";
const UNFINISHED: &str = "the largest sizes of kernels that do not finish on small ones";
const UNSUPPORTED: &str = "the largest sizes of kernels that need something unsupported for them";

/// A size from which a solution fails, although its predicates admit it.
#[derive(Debug)]
pub(crate) struct SizeLimit {
    pub(crate) growth: Growth,
    /// The least problem on which it fails.
    pub(crate) least: Problem,
    /// The round limit that is passed just there, if there is one.
    pub(crate) landmark: Option<String>,
    /// What goes wrong at that size.
    pub(crate) reason: String,
    /// What would keep the runtime from choosing the solution for it.
    pub(crate) predicate: String,
}

impl SizeLimit {
    /// What limits with one cause have in common.
    pub(crate) fn cause(&self) -> &str {
        self.landmark.as_deref().unwrap_or(self.growth.name())
    }
}

impl Trial<'_> {
    /// Each problem keeps within the limits found before, so that one cause shows once.
    pub(super) fn try_extremes(&mut self, grid: Grid) {
        for growth in Growth::ALL {
            // Thin problems may be none that the solution takes.
            let Ok(Some(ladder)) = self.solution.ladder(growth, grid) else {
                continue;
            };
            if growth.tiles() != [Tiles::Every] && !self.solution.has_owners() {
                self.result.unexercised.push(PERSISTENT);
                continue;
            }
            if let Some(cases) = ladder.around_rounding(&|it| self.is_within_limits(it)) {
                self.try_rounding(&ladder, growth, cases, grid);
            }
            let top = ladder.top(&|it| self.is_within_limits(it));
            if top > ladder.foot() {
                self.climb(&ladder, growth, top, grid);
            }
        }
    }

    fn is_within_limits(&self, problem: &Problem) -> bool {
        (self.result.size_limits.iter()).all(|it| it.growth.is_less(problem, &it.least))
    }

    /// The two cases have the same owners, so the second shows that we know them.
    fn try_rounding(
        &mut self,
        ladder: &Ladder<'_>,
        growth: Growth,
        [edge, whole]: [Case; 2],
        grid: Grid,
    ) {
        if let Some(failure) = self.failure_of(&edge, grid)
            && self.failure_of(&whole, grid).is_none()
            && (self.result.is_right() || self.passes_small(&edge, grid))
        {
            self.result.size_limits.push(SizeLimit {
                growth,
                least: edge.first().clone(),
                landmark: Some("2^24, above which f32 rounds it".to_owned()),
                reason: failure.reason,
                predicate: ladder.predicate(edge.first()),
            });
        }
    }

    fn climb(&mut self, ladder: &Ladder<'_>, growth: Growth, top: usize, grid: Grid) {
        let was_right = self.result.is_right();
        let foot = ladder.case(ladder.foot(), Tiles::Every);
        if !was_right && self.failure_of(&foot, grid).is_some() {
            return;
        }
        let mut tried: Vec<Case> = Vec::new();
        for &tiles in growth.tiles() {
            let case = ladder.case(top, tiles);
            if tried.iter().any(|it| it.has_tiles_of(&case)) {
                continue;
            }
            let Some(failure) = self.failure_of(&case, grid) else {
                tried.push(case);
                continue;
            };
            let limit = self.narrow(ladder, growth, (top, tiles), failure, grid);
            // Where all tiles run, a smaller stride that passed has already cleared the shape.
            let is_cleared = tiles == Tiles::Every && growth.of(&limit.least) > ORDINARY_STRIDE;
            let Ok([part, whole]) = self.solution.control(&case) else {
                self.result.unexercised.push(UNSUPPORTED);
                break;
            };
            if !is_cleared && self.failure_of(&part, grid).is_some() {
                if !was_right {
                    return;
                }
                // The size is not to blame. Either the kernel is, or our idea of its owners.
                let execution = self.judge(&whole, grid, BackEnd::Interpreter);
                let is_sound = self.result.add(execution);
                (self.result.unexercised).extend(is_sound.then_some(UNKNOWN_OWNERS));
                return;
            }
            // What a wrong kernel does may depend on any size. Only a round one shows a limit.
            if was_right || limit.landmark.is_some() {
                self.result.size_limits.push(limit);
            }
            break;
        }
    }

    /// Bisects among the steps on both sides of each landmark first, and then between two of those.
    fn narrow(
        &mut self,
        ladder: &Ladder<'_>,
        growth: Growth,
        (top, tiles): (usize, Tiles),
        mut failure: Failure,
        grid: Grid,
    ) -> SizeLimit {
        let mut fails = |step| {
            let found = self.failure_of(&ladder.case(step, tiles), grid);
            found.map(|it| failure = it).is_some()
        };
        let landmarks = ladder.landmarks(top);
        let mut steps = vec![ladder.foot()];
        steps.extend(landmarks.iter().flat_map(|&(step, _)| [step - 1, step]));
        steps.push(top);
        steps.dedup();
        let above = first_where(0, steps.len() - 1, |index| fails(steps[index]));
        let step = first_where(steps[above - 1], steps[above], fails);
        let case = ladder.case(step, tiles);
        SizeLimit {
            growth,
            least: case.first().clone(),
            landmark: (landmarks.into_iter()).find_map(|(at, name)| (at == step).then_some(name)),
            reason: failure.reason,
            predicate: ladder.predicate(case.first()),
        }
    }

    fn passes_small(&mut self, case: &Case, grid: Grid) -> bool {
        (self.solution.control(case)).is_ok_and(|[part, _]| self.failure_of(&part, grid).is_none())
    }

    /// What goes wrong in a case, besides what does in the small problems too. A kernel that is wrong
    /// on those is held to its own results, so that the one fault does not hide the other.
    fn failure_of(&mut self, case: &Case, grid: Grid) -> Option<Failure> {
        use FailureKind::{DeviceFault, Runaway, StrayAccess, Wrong};
        let execution = match self.result.failures.is_empty() || self.result.is_right() {
            true => Some(self.judge(case, grid, BackEnd::Interpreter)),
            false => self.judge_against_itself(case, grid),
        };
        let Some(Execution {
            failures, buffers, ..
        }) = execution
        else {
            self.result.unexercised.push(UNFINISHED);
            return None;
        };
        if failures
            .iter()
            .any(|it| it.kind == FailureKind::Unsupported)
        {
            self.result.unexercised.push(UNSUPPORTED);
            return None;
        }
        let strays_anyway = self.result.failures.iter().any(|it| it.kind == StrayAccess);
        let is_new = |it: &Failure| {
            matches!(it.kind, Wrong | StrayAccess | Runaway | DeviceFault)
                && !(it.kind == StrayAccess && strays_anyway && buffers.is_some())
        };
        // The last is the one that stopped the kernel, or a wrong element.
        failures.into_iter().rfind(is_new)
    }

    /// Judges a case of which only some tiles run, where an error would be an error of the kernel.
    pub(super) fn judge_excerpt(&mut self, case: &Case, grid: Grid) -> Result<Execution, Failure> {
        let refusal = |why| Err(Unsupported(format!("above 1 GiB, `run` cannot try {why}")).into());
        if self.setup.site.back_end() == BackEnd::Gpu {
            return refusal("a problem on a GPU; `--backend cpu` executes some of its tiles");
        }
        if !self.solution.has_owners() {
            return refusal(PERSISTENT);
        }
        let [part, whole] = self.solution.control(case)?;
        if self.failure_of(&part, grid).is_some() && self.failure_of(&whole, grid).is_none() {
            return refusal(UNKNOWN_OWNERS);
        }
        self.result
            .unexercised
            .push("all but the first, last and boundary tiles of a problem above 1 GiB");
        Ok(self.judge(case, grid, BackEnd::Interpreter))
    }
}
