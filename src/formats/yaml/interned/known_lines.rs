//! Mapping entries that were parsed before, recognised by their bytes. Only a new one is parsed.
//!
//! Nearly every entry is one short line, and five in six are the line that came last time after the
//! key before them. Only the others are hashed.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use super::short_line::ShortLine;
use super::{Entry, KeyId, WrittenId};

/// Longer lines are names, which seldom come again.
const LONGEST_FIRST_LINE: usize = 160;
const LONGEST_ENTRY: usize = 8192;
/// Real files need far less than this. One whose lines all differ must not double in memory.
const MOST_BYTES: usize = 8 << 20;
/// More than a real solution has keys. Those beyond share guesses, which only makes them worse.
const GUESSES: usize = 512;

#[derive(Clone, Copy)]
struct Known {
    written: WrittenId,
    key: KeyId,
    indent: u32,
    /// The bytes of its lines.
    length: u32,
}

/// An entry of one short line. It fills one cache line, and must not lie across two.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Short {
    line: ShortLine,
    known: Known,
}

/// For each key, the short entry that last came after it.
struct Guesses(Box<[Short; GUESSES]>);

impl Default for Guesses {
    fn default() -> Self {
        let known = Known {
            written: WrittenId(0),
            key: KeyId(0),
            // No mapping has it, so the guess fits nothing.
            indent: u32::MAX,
            length: 0,
        };
        let line = ShortLine::default();
        Self(Box::new([Short { line, known }; GUESSES]))
    }
}

/// An entry of a long line, or of several lines.
struct Long {
    first_line_hash: u64,
    /// Where its text starts in `KnownLines::long_texts`.
    start: usize,
    known: Known,
}

#[derive(Default)]
pub(super) struct KnownLines {
    short: HashTable<Short>,
    guesses: Guesses,
    /// The entries that are too long for a short line. Of those that begin alike, such as nested
    /// mappings, the latest is kept.
    long: HashTable<Long>,
    long_texts: Vec<u8>,
}

impl KnownLines {
    pub(super) fn bytes(&self) -> usize {
        self.short.len() * size_of::<Short>()
            + self.long.len() * size_of::<Long>()
            + self.long_texts.len()
    }

    pub(super) fn clear(&mut self) {
        self.short.clear();
        self.guesses = Guesses::default();
        self.long.clear();
        self.long_texts.clear();
    }

    /// `lines` hold one whole entry, whose key is indented by `indent`.
    pub(super) fn learn(&mut self, lines: &[u8], indent: usize, key: KeyId, written: WrittenId) {
        if lines.len() > LONGEST_ENTRY || !lines.ends_with(b"\n") || self.bytes() > MOST_BYTES {
            return;
        }
        let known = Known {
            written,
            key,
            indent: indent as u32,
            length: lines.len() as u32,
        };
        if let Some(line) = ShortLine::exactly(lines) {
            self.short
                .entry(line.hash(), |it| it.line == line, |it| it.line.hash())
                .insert(Short { line, known });
        } else if let Some(hash) = first_line_hash(lines) {
            let start = self.long_texts.len();
            self.long_texts.extend_from_slice(lines);
            self.long
                .entry(
                    hash,
                    |it| it.first_line_hash == hash,
                    |it| it.first_line_hash,
                )
                .insert(Long {
                    first_line_hash: hash,
                    start,
                    known,
                });
        }
    }

    /// Appends the known entries that follow one another from `line` on, and gives the start of
    /// the line after them.
    pub(super) fn take(
        &mut self,
        text: &[u8],
        line: usize,
        indent: usize,
        out: &mut Vec<Entry>,
    ) -> usize {
        let (mut rest, mut last_key) = (&text[line..], KeyId(0));
        loop {
            let slot = last_key.0 as usize % GUESSES;
            let guess = &self.guesses.0[slot];
            let known = if guess.known.indent as usize == indent
                && guess.line.starts(rest, guess.known.length as usize)
            {
                guess.known
            } else if let Some(known) = self.look_up(rest, slot)
                && known.indent as usize == indent
            {
                known
            } else {
                break;
            };
            out.push(Entry {
                written: known.written,
                start: (text.len() - rest.len() + indent) as u32,
            });
            (rest, last_key) = (&rest[known.length as usize..], known.key);
        }
        let end = text.len() - rest.len();
        if end > line
            && may_continue(rest, indent)
            && let Some(last) = out.pop()
        {
            return last.start as usize - indent;
        }
        end
    }

    /// The entry that `rest` begins with. A short one becomes the guess in `slot`.
    #[inline(always)]
    fn look_up(&mut self, rest: &[u8], slot: usize) -> Option<Known> {
        if let Some((line, _)) = ShortLine::first_of(rest)
            && let Some(&short) = self.short.find(line.hash(), |it| it.line == line)
        {
            self.guesses.0[slot] = short;
            return Some(short.known);
        }
        self.long_entry_at(rest)
    }

    #[inline(never)]
    fn long_entry_at(&self, rest: &[u8]) -> Option<Known> {
        let hash = first_line_hash(rest)?;
        let long = self.long.find(hash, |it| it.first_line_hash == hash)?;
        rest.starts_with(&self.long_texts[long.start..][..long.known.length as usize])
            .then_some(long.known)
    }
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
