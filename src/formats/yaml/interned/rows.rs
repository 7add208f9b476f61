//! Items of the shape `[[integers...], [integer, number]]`, kept in arrays.

mod numbers;

use super::known_lines::may_continue;
use super::{Store, Value, ValueId};
use crate::formats::span::Span;
use crate::formats::yaml::sink::Taken;
use crate::formats::yaml::{Scalar, Typing};
pub(crate) use numbers::Numbers;
use numbers::Packed;

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Rows {
    numbers: Packed,
    rows: Vec<Stored>,
}

#[derive(Debug, PartialEq)]
struct Stored {
    span: Span,
    /// Its numbers start where those of the row before end.
    numbers_end: u32,
    index: i32,
    score: f32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Row<'a> {
    pub(crate) span: Span,
    pub(crate) numbers: Numbers<'a>,
    /// Saturated.
    pub(crate) index: i32,
    pub(crate) score: f32,
}

impl Rows {
    pub(crate) fn len(&self) -> usize {
        self.rows.len()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    #[inline]
    pub(crate) fn at(&self, position: usize) -> Row<'_> {
        let start = position
            .checked_sub(1)
            .map_or(0, |before| self.rows[before].numbers_end);
        let Stored {
            span,
            numbers_end,
            index,
            score,
        } = self.rows[position];
        Row {
            span,
            numbers: self.numbers.slice(start as usize..numbers_end as usize),
            index,
            score,
        }
    }

    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = Row<'_>> {
        (0..self.len()).map(|position| self.at(position))
    }

    /// Adds `value` if it has the shape of a row.
    pub(crate) fn push_value(&mut self, store: &Store, value: ValueId, span: Span) -> bool {
        let integer = |item: Value<'_>| match item.scalar()? {
            Scalar::Int(number) => Some(number),
            _ => None,
        };
        let parts = || {
            let &[numbers, choice] = store.items(value)? else {
                return None;
            };
            let &[index, score, ..] = store.items(choice)? else {
                return None;
            };
            let numbers: Option<Vec<_>> = store
                .value(numbers, Typing::Python)
                .items()?
                .map(integer)
                .collect();
            let score = [Typing::Python, Typing::Yaml11]
                .into_iter()
                .find_map(|typing| match store.value(score, typing).scalar()? {
                    Scalar::Int(number) => Some(number as f64),
                    Scalar::Float(number) => Some(if number.is_nan() { 0.0 } else { number }),
                    _ => None,
                });
            Some((
                numbers?,
                integer(store.value(index, Typing::Python))?,
                score?,
            ))
        };
        let Some((numbers, index, score)) = parts() else {
            return false;
        };
        numbers
            .into_iter()
            .for_each(|number| self.numbers.push(number));
        self.end_row(span, index, score);
        true
    }

    /// Adds the rows from `line` on that are laid out as PyYAML writes them:
    ///
    /// ```text
    /// - - [128, 128, 1, 256]
    ///   - [3, 41.5]
    /// ```
    pub(super) fn take(&mut self, text: &[u8], line: usize, indent: usize) -> Option<Taken> {
        let mut taken = None;
        let mut cursor = Cursor { text, at: line };
        while self.take_row(&mut cursor, indent).is_some() {
            taken = self.rows.last().map(|row| Taken {
                next_line: cursor.at,
                last_node_end: row.span.end as usize,
            });
        }
        self.numbers
            .truncate(self.rows.last().map_or(0, |row| row.numbers_end as usize));
        taken
    }

    fn take_row(&mut self, cursor: &mut Cursor<'_>, indent: usize) -> Option<()> {
        let start = cursor.at + indent + 2;
        cursor.spaces(indent)?;
        cursor.expect(b"- - [")?;
        self.numbers.push(cursor.integer()?);
        while cursor.expect(b", ").is_some() {
            self.numbers.push(cursor.integer()?);
        }
        cursor.close_line()?;
        cursor.spaces(indent + 2)?;
        cursor.expect(b"- [")?;
        let index = cursor.integer()?;
        cursor.expect(b", ")?;
        let score = cursor.number()?;
        let end = cursor.at + 1;
        cursor.close_line()?;
        (!may_continue(&cursor.text[cursor.at..], indent + 1))
            .then(|| self.end_row(Span::new(start, end), index, score))
    }

    fn end_row(&mut self, span: Span, index: i64, score: f64) {
        let index = index.clamp(i32::MIN.into(), i32::MAX.into()) as i32;
        self.rows.push(Stored {
            span,
            numbers_end: self.numbers.len() as u32,
            index,
            score: score as f32,
        });
    }
}

struct Cursor<'a> {
    text: &'a [u8],
    at: usize,
}

impl Cursor<'_> {
    fn expect<const N: usize>(&mut self, bytes: &[u8; N]) -> Option<()> {
        (self.text[self.at..].first_chunk() == Some(bytes)).then(|| self.at += N)
    }

    fn spaces(&mut self, count: usize) -> Option<()> {
        self.text[self.at..]
            .get(..count)?
            .iter()
            .all(|&byte| byte == b' ')
            .then(|| self.at += count)
    }

    fn close_line(&mut self) -> Option<()> {
        self.expect(b"]\n").or_else(|| self.expect(b"]\r\n"))
    }

    fn integer(&mut self) -> Option<i64> {
        const MOST_DIGITS: usize = 18;
        let sign = if self.expect(b"-").is_some() { -1 } else { 1 };
        let start = self.at;
        let mut value = 0_i64;
        while let Some(digit @ b'0'..=b'9') = self.text.get(self.at) {
            value = value.wrapping_mul(10).wrapping_add((digit - b'0').into());
            self.at += 1;
        }
        (1..=MOST_DIGITS)
            .contains(&(self.at - start))
            .then(|| sign * value)
    }

    fn number(&mut self) -> Option<f64> {
        if self.text[self.at..].starts_with(b"0.0]") {
            self.at += 3;
            return Some(0.0);
        }
        let rest = &self.text[self.at..];
        let length = rest
            .iter()
            .take_while(|byte| matches!(byte, b'0'..=b'9' | b'.' | b'e' | b'+' | b'-'))
            .count();
        self.at += length;
        std::str::from_utf8(&rest[..length])
            .ok()
            .filter(|_| length <= 18)?
            .parse()
            .ok()
    }
}
