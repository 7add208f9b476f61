//! How large a search is: the kernels that a group of a config generates, and its sizes.

use std::collections::{BTreeMap, BTreeSet};

use super::{Group, Setting, settings};
use crate::formats::yaml::Node;
use crate::model::dialect::Dialect;
use crate::model::tables::Tables;

/// The most ways in which `Groups` may override the forked parameters. Real configs have a few.
const MOST_OVERRIDES: usize = 4096;

/// One dimension of a `Range`. The step grows after each size.
pub(crate) struct Steps {
    first: i64,
    step: i64,
    growth: i64,
    pub(crate) last: i64,
}

impl Steps {
    /// `None` unless `dimension` is a list of one to four integers.
    pub(crate) fn of(dimension: &Node) -> Option<Self> {
        let numbers: Option<Vec<_>> = dimension.items()?.iter().map(Node::integer).collect();
        let (first, step, growth, last) = match numbers?[..] {
            [only] => (only, 1, 0, only),
            [first, last] => (first, first, 0, last),
            [first, step, last] => (first, step, 0, last),
            [first, step, growth, last] => (first, step, growth, last),
            _ => return None,
        };
        Some(Self {
            first,
            step,
            growth,
            last,
        })
    }

    pub(crate) fn never_grows(&self) -> bool {
        self.first <= self.last && self.step <= 0 && self.growth <= 0
    }

    /// The number of sizes, or `None` if they never pass the last. The first always counts.
    fn count(&self) -> Option<u64> {
        let [first, step, growth, last] =
            [self.first, self.step, self.growth, self.last].map(i128::from);
        let is_past = |steps: i128| {
            let grown = growth.saturating_mul(steps * (steps - 1) / 2);
            grown.saturating_add(first + steps * step) > last
        };
        // A step that shrinks gets no further once it is 0.
        let most = if growth < 0 {
            step.max(0) / -growth + 1
        } else {
            1 << 62
        };
        let (mut within, mut past) = (0, most.min(1 << 62));
        if first > last {
            return Some(1);
        } else if !is_past(past) {
            return None;
        }
        while past - within > 1 {
            let middle = within + (past - within) / 2;
            *(if is_past(middle) {
                &mut past
            } else {
                &mut within
            }) = middle;
        }
        u64::try_from(past).ok()
    }
}

/// The values that a parameter takes in an entry of `Groups`, if it is a list that stands for several.
pub(crate) fn expanded_in_group<'a>(setting: Setting<'a>, tables: &Tables) -> Option<&'a [Node]> {
    let items = setting
        .value
        .items()
        .filter(|_| tables.dialect == Dialect::Lite)?;
    let allowed = tables
        .solution
        .get(setting.name)
        .and_then(|it| it.values.as_ref());
    let takes_lists =
        setting.name == "MatrixInstruction" || allowed.is_some_and(|it| it.has_lists());
    let is_one_value =
        takes_lists && !items.is_empty() && items.iter().all(|it| it.items().is_none());
    (!is_one_value).then_some(items)
}

impl<'a> Group<'a> {
    /// The parameters that have several values, each with their number.
    pub(crate) fn forks(&self) -> BTreeMap<&'a str, u64> {
        let count = |setting: &Setting<'a>| {
            (
                setting.name,
                setting.value.items().map_or(1, <[_]>::len) as u64,
            )
        };
        let mut forks = BTreeMap::new();
        // A later list replaces an earlier one.
        forks.extend(self.common.iter().chain(&self.fork).map(count));
        forks.retain(|&name, count| *count > 1 && name != "ProblemSizes");
        forks
    }

    /// The combinations of parameters that the generator tries, before it drops the invalid and the
    /// repeated ones. `None` if they cannot be counted.
    pub(crate) fn combinations(&self, tables: &Tables) -> Option<u64> {
        let is_current = tables.dialect == Dialect::Lite;
        if is_current && self.fork.is_empty() && self.choices.is_empty() {
            return Some(0);
        }
        let forks = self.forks();
        // How many choices of entries there are so far, by the forks that they replace.
        let mut ways = BTreeMap::from([(BTreeSet::new(), 1_u64)]);
        for entries in &self.choices {
            let mut next = BTreeMap::<_, u64>::new();
            for entry in *entries {
                let expanded = settings(entry).filter_map(|it| expanded_in_group(it, tables));
                let weight = product(expanded.map(|values| values.len() as u64));
                // Older generators fork on a parameter even where a group then replaces it.
                let own = settings(entry)
                    .map(|it| it.name)
                    .filter(|it| is_current && forks.contains_key(it));
                let own = Vec::from_iter(own);
                for (replaced, count) in &ways {
                    let sum = next
                        .entry(replaced.iter().chain(&own).copied().collect())
                        .or_default();
                    *sum = sum.saturating_add(count.saturating_mul(weight));
                }
                if next.len() > MOST_OVERRIDES {
                    return None;
                }
            }
            ways = next;
        }
        let each = ways.iter().map(|(replaced, &count): (&BTreeSet<&str>, _)| {
            let left = forks.iter().filter(|(name, _)| !replaced.contains(*name));
            product(left.map(|(_, &values)| values).chain([count]))
        });
        Some(each.fold(0, u64::saturating_add))
    }

    /// The number of sizes. `None` if a range is not valid, or has no end.
    pub(crate) fn size_count(&self) -> Option<u64> {
        // A group without a last step gets one default size.
        if self
            .sections
            .iter()
            .all(|it| it.name != "BenchmarkFinalParameters")
        {
            return Some(1);
        }
        self.sizes.iter().try_fold(0_u64, |sum, size| {
            let count = match size.name {
                "MinStride" => 0,
                // A bare number repeats an earlier dimension.
                "Range" => (size
                    .value
                    .items()?
                    .iter()
                    .filter(|it| it.integer().is_none()))
                .try_fold(1_u64, |all, it| {
                    Some(all.saturating_mul(Steps::of(it)?.count()?))
                })?,
                _ => 1,
            };
            Some(sum.saturating_add(count))
        })
    }

    /// How often each size is timed: once for each type of bias, each activation and so on.
    pub(crate) fn variant_count(&self) -> u64 {
        let lists = self
            .final_arguments
            .iter()
            .filter_map(|it| it.value.items());
        product(lists.map(|values| values.len().max(1) as u64))
    }
}

fn product(factors: impl Iterator<Item = u64>) -> u64 {
    factors.fold(1, u64::saturating_mul)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_has_as_many_sizes_as_walking_it_gives() {
        for first in [1, 16, 200] {
            for (step, growth) in (-3..20).flat_map(|step| (-2..4).map(move |it| (step, it))) {
                let walk = std::iter::successors(Some((first, step)), |(size, step)| {
                    Some((size + step, step + growth))
                });
                let walked = walk.take(1000).position(|(size, _)| size > 128);
                let steps = Steps {
                    first,
                    step,
                    growth,
                    last: 128,
                };
                let due = walked.map(|count| count.max(1) as u64);
                assert_eq!(steps.count(), due, "{first} {step} {growth}");
            }
        }
    }
}
