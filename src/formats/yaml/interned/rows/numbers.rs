//! Integers at four bytes each. At eight, a table would take more memory than its text.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Range;

/// A negative number below this is a place in `wide`, counted from `i32::MIN`. A text has too few
/// bytes for that many wide numbers.
const LOWEST_NARROW: i32 = i32::MIN / 2;

#[derive(Debug, Default)]
pub(super) struct Packed {
    narrow: Vec<i32>,
    wide: Vec<i64>,
}

impl Packed {
    pub(super) fn len(&self) -> usize {
        self.narrow.len()
    }

    #[inline]
    pub(super) fn push(&mut self, number: i64) {
        let narrow = i32::try_from(number).ok().filter(|&it| it >= LOWEST_NARROW);
        self.narrow.push(narrow.unwrap_or_else(|| {
            self.wide.push(number);
            i32::MIN + (self.wide.len() - 1) as i32
        }));
    }

    pub(super) fn truncate(&mut self, length: usize) {
        self.narrow.truncate(length);
    }

    #[inline]
    pub(super) fn slice(&self, range: Range<usize>) -> Numbers<'_> {
        Numbers {
            narrow: &self.narrow[range],
            wide: &self.wide,
        }
    }
}

impl PartialEq for Packed {
    fn eq(&self, other: &Self) -> bool {
        self.slice(0..self.len()) == other.slice(0..other.len())
    }
}

/// A row's list of integers. It compares, hashes and prints as a slice of them would.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Numbers<'a> {
    narrow: &'a [i32],
    wide: &'a [i64],
}

impl Numbers<'_> {
    pub(crate) fn len(self) -> usize {
        self.narrow.len()
    }

    #[inline]
    pub(crate) fn at(self, position: usize) -> i64 {
        self.widen(self.narrow[position])
    }

    #[inline]
    pub(crate) fn iter(self) -> impl Iterator<Item = i64> {
        self.narrow.iter().map(move |&number| self.widen(number))
    }

    #[inline]
    fn widen(self, number: i32) -> i64 {
        if number >= LOWEST_NARROW {
            number.into()
        } else {
            self.wide[number.abs_diff(i32::MIN) as usize]
        }
    }
}

impl PartialEq for Numbers<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

impl Eq for Numbers<'_> {}

impl PartialOrd for Numbers<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Numbers<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.iter().cmp(other.iter())
    }
}

impl Hash for Numbers<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.iter().for_each(|number| number.hash(state));
    }
}

impl fmt::Display for Numbers<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_list().entries(self.iter()).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_integer_comes_back_whole() {
        let lowest = i64::from(LOWEST_NARROW);
        let given = [
            0,
            -1,
            1 << 31,
            (1 << 31) - 1,
            lowest,
            lowest - 1,
            i32::MIN.into(),
            i64::MIN,
            i64::MAX,
        ];
        let mut packed = Packed::default();
        given.into_iter().for_each(|number| packed.push(number));
        assert_eq!(
            packed.slice(0..given.len()).to_string(),
            format!("{given:?}")
        );
    }
}
