//! A set of integers, kept as runs and written as `-1, 2..1024`.

use std::fmt;
use std::num::ParseIntError;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub(super) struct Integers(Vec<(i64, i64)>);

impl Integers {
    fn from_runs(mut runs: Vec<(i64, i64)>) -> Self {
        runs.sort_unstable();
        runs.dedup_by(|next, kept| {
            let touches = next.0 <= kept.1.saturating_add(1);
            if touches {
                kept.1 = kept.1.max(next.1);
            }
            touches
        });
        Self(runs)
    }

    /// Each with its first and last number, in rising order.
    pub(super) fn runs(&self) -> &[(i64, i64)] {
        &self.0
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn contains(&self, number: i64) -> bool {
        self.0
            .iter()
            .any(|&(first, last)| (first..=last).contains(&number))
    }

    pub(super) fn union<'a>(sets: impl IntoIterator<Item = &'a Self>) -> Self {
        Self::from_runs(
            sets.into_iter()
                .flat_map(|set| set.0.iter().copied())
                .collect(),
        )
    }
}

impl FromIterator<i64> for Integers {
    fn from_iter<I: IntoIterator<Item = i64>>(numbers: I) -> Self {
        Self::from_runs(numbers.into_iter().map(|number| (number, number)).collect())
    }
}

impl fmt::Display for Integers {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let runs = self
            .0
            .iter()
            .map(|&(first, last)| match last.abs_diff(first) {
                0 => first.to_string(),
                1 => format!("{first}, {last}"),
                _ => format!("{first}..{last}"),
            });
        out.write_str(&runs.collect::<Vec<_>>().join(", "))
    }
}

impl From<Integers> for String {
    fn from(integers: Integers) -> Self {
        integers.to_string()
    }
}

impl TryFrom<String> for Integers {
    type Error = ParseIntError;

    fn try_from(text: String) -> Result<Self, ParseIntError> {
        let runs = text.split(", ").map(|run| {
            let (first, last) = run.split_once("..").unwrap_or((run, run));
            Ok((first.parse()?, last.parse()?))
        });
        runs.collect::<Result<_, _>>().map(Self::from_runs)
    }
}
