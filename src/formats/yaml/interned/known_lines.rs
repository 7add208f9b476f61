//! Mapping entries that were parsed before, recognised by their bytes.
//!
//! Most lines of a record equal the same line of the record before. So for each key we remember
//! the entry that followed it last time, and such a line costs one comparison. Any other line
//! that was ever seen costs a hash. Only a new line is parsed.

use std::hash::BuildHasher;
use std::ops::Range;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use super::{Entry, KeyId, PairId};
use crate::formats::span::Span;
use crate::formats::yaml::sink::Taken;

/// Longer lines are names, which seldom come again.
const LONGEST_FIRST_LINE: usize = 100;
const LONGEST_ENTRY: usize = 8192;
/// Nearly all entries fit in this many bytes.
const WINDOW: usize = 48;

#[derive(Clone, Copy)]
struct Known {
    /// Where its lines are in `KnownLines::text`.
    start: u32,
    length: u16,
    indent: u16,
    /// From the start of its first line.
    value: [u16; 2],
    key: KeyId,
    pair: PairId,
}

#[derive(Default)]
pub(super) struct KnownLines {
    text: Vec<u8>,
    /// With the hash of its first line. Of entries that begin alike, such as nested mappings, the
    /// latest is kept.
    by_first_line: HashTable<(u64, Known)>,
    /// By key id, the entry that followed that key last.
    successors: Vec<Option<Known>>,
}

impl KnownLines {
    pub(super) fn bytes(&self) -> usize {
        self.text.len() + 48 * self.by_first_line.len()
    }

    pub(super) fn learn(
        &mut self,
        text: &[u8],
        lines: Range<usize>,
        indent: usize,
        key: KeyId,
        entry: Entry,
    ) {
        let bytes = &text[lines.clone()];
        let Some(hash) = first_line_hash(bytes)
            .filter(|_| bytes.len() <= LONGEST_ENTRY && bytes.ends_with(b"\n"))
        else {
            return;
        };
        let known = Known {
            start: self.text.len() as u32,
            length: bytes.len() as u16,
            indent: indent as u16,
            value: [entry.value_span.start, entry.value_span.end]
                .map(|at| (at as usize - lines.start) as u16),
            key,
            pair: entry.pair,
        };
        self.text.extend_from_slice(bytes);
        self.by_first_line
            .entry(hash, |&(known, _)| known == hash, |&(known, _)| known)
            .insert((hash, known));
    }

    /// Appends the known entries that follow one another from `line` on.
    pub(super) fn take(
        &mut self,
        text: &[u8],
        line: usize,
        indent: usize,
        previous: Option<KeyId>,
        out: &mut Vec<Entry>,
    ) -> Option<Taken> {
        let (mut at, mut last_line, first_taken) = (line, line, out.len());
        let mut slot = previous.map_or(0, |key| key.0 as usize + 1);
        loop {
            let rest = &text[at..];
            let known = match self.successors.get(slot) {
                Some(Some(guess)) if self.begins(rest, guess, indent) => *guess,
                _ => match self.look_up(rest, indent, slot) {
                    Some(known) => known,
                    None => break,
                },
            };
            let [value_start, value_end] = known.value.map(|offset| at as u32 + u32::from(offset));
            out.push(Entry {
                pair: known.pair,
                key_start: (at + indent) as u32,
                value_span: Span {
                    start: value_start,
                    end: value_end,
                },
            });
            slot = known.key.0 as usize + 1;
            last_line = at;
            at += usize::from(known.length);
        }
        if out.len() > first_taken && may_continue(&text[at..], indent) {
            out.pop();
            at = last_line;
        }
        out[first_taken..].last().map(|last| Taken {
            next_line: at,
            last_node_end: last.value_span.end as usize,
        })
    }

    #[inline(always)]
    fn begins(&self, rest: &[u8], known: &Known, indent: usize) -> bool {
        let (lines, length) = (
            &self.text[known.start as usize..],
            usize::from(known.length),
        );
        let is_equal = match (rest.first_chunk(), lines.first_chunk()) {
            (Some(left), Some(right)) if length <= WINDOW => equal_up_to(left, right, length),
            _ => rest.starts_with(&lines[..length]),
        };
        is_equal && usize::from(known.indent) == indent
    }

    fn look_up(&mut self, rest: &[u8], indent: usize, slot: usize) -> Option<Known> {
        let hash = first_line_hash(rest)?;
        let &(_, known) = self.by_first_line.find(hash, |&(known, _)| known == hash)?;
        if !self.begins(rest, &known, indent) {
            return None;
        }
        if self.successors.len() <= slot {
            self.successors.resize(slot + 1, None);
        }
        self.successors[slot] = Some(known);
        Some(known)
    }
}

/// Lines differ in length, so `memcmp` mispredicts a branch on nearly each. This has none.
#[inline]
fn equal_up_to(left: &[u8; WINDOW], right: &[u8; WINDOW], length: usize) -> bool {
    const ONES_THEN_ZEROS: [[u8; WINDOW]; 2] = [[0xff; WINDOW], [0; WINDOW]];
    let mask = &ONES_THEN_ZEROS.as_flattened()[WINDOW - length..][..WINDOW];
    let word = |bytes: &[u8], at: usize| {
        bytes[at..]
            .first_chunk()
            .map_or(0, |&word| u64::from_ne_bytes(word))
    };
    (0..WINDOW).step_by(8).fold(0, |differing, at| {
        differing | (word(left, at) ^ word(right, at)) & word(mask, at)
    }) == 0
}

fn first_line_hash(text: &[u8]) -> Option<u64> {
    let length = memchr::memchr(b'\n', &text[..text.len().min(LONGEST_FIRST_LINE)])?;
    Some(FxBuildHasher.hash_one(&text[..length]))
}

/// Whether the line at the start of `rest` could still belong to a node before it that is indented
/// by `indent`. If so, equal bytes so far do not prove an equal node.
pub(super) fn may_continue(rest: &[u8], indent: usize) -> bool {
    let spaces = rest.iter().take_while(|&&byte| byte == b' ').count();
    match rest.get(spaces) {
        None => false,
        Some(b'-') => spaces >= indent,
        Some(&first) => spaces > indent || first == b'#' || !first.is_ascii_graphic(),
    }
}
