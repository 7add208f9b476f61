//! Bytes of which only those that were written take room.

use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

/// Small, since the columns of a thin matrix with a large stride each need one.
const PAGE: usize = 128;

type Pages = FxHashMap<u64, [u8; PAGE]>;

/// An allocation of any length, which reads as one byte wherever nothing was written.
pub struct Sparse {
    length: u64,
    fill: u8,
    pages: Mutex<Pages>,
}

impl Sparse {
    /// `length` bytes of `fill`.
    pub fn new(length: u64, fill: u8) -> Self {
        Self {
            length,
            fill,
            pages: Mutex::default(),
        }
    }

    pub(crate) fn length(&self) -> u64 {
        self.length
    }

    /// Fills `bytes` from `offset` on. `false` if they do not all lie inside.
    pub fn read(&self, offset: u64, bytes: &mut [u8]) -> bool {
        self.by_page(
            offset,
            bytes.len(),
            |pages, page, within, part| match pages.get(&page) {
                Some(page) => bytes[part].copy_from_slice(&page[within]),
                None => bytes[part].fill(self.fill),
            },
        )
    }

    /// `false`, with nothing written, if the bytes do not all lie inside.
    pub fn write(&self, offset: u64, bytes: &[u8]) -> bool {
        self.by_page(offset, bytes.len(), |pages, page, within, part| {
            let page = pages.entry(page).or_insert_with(|| [self.fill; PAGE]);
            page[within].copy_from_slice(&bytes[part]);
        })
    }

    /// For many small reads in a row. Nothing else can use the bytes until it is dropped.
    pub(crate) fn reader(&self) -> Reader<'_> {
        Reader {
            sparse: self,
            pages: self.pages(),
            last: (u64::MAX, [0; PAGE]),
        }
    }

    /// The offset of the first byte that differs from the fill.
    pub fn first_change(&self) -> Option<u64> {
        let change = |(page, bytes): (&u64, &[u8; PAGE])| {
            let within = (*bytes != [self.fill; PAGE])
                .then(|| bytes.iter().position(|&it| it != self.fill))??;
            Some(page * PAGE as u64 + within as u64)
        };
        self.pages().iter().filter_map(change).min()
    }

    fn pages(&self) -> MutexGuard<'_, Pages> {
        self.pages.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Visits each page of an access, with the bytes of the page and those of the access that meet.
    fn by_page(
        &self,
        offset: u64,
        length: usize,
        mut visit: impl FnMut(&mut Pages, u64, Range<usize>, Range<usize>),
    ) -> bool {
        if offset.saturating_add(length as u64) > self.length {
            return false;
        }
        let (mut pages, mut done) = (self.pages(), 0);
        while done < length {
            let at = offset + done as u64;
            let (page, within) = (at / PAGE as u64, at as usize % PAGE);
            let count = (PAGE - within).min(length - done);
            visit(&mut pages, page, within..within + count, done..done + count);
            done += count;
        }
        true
    }
}

pub(crate) struct Reader<'a> {
    sparse: &'a Sparse,
    pages: MutexGuard<'a, Pages>,
    /// The number and the bytes of the last page that was read. Neighbouring lanes share it.
    last: (u64, [u8; PAGE]),
}

impl Reader<'_> {
    /// `None` unless the bytes lie inside, and in one page.
    #[inline]
    pub(crate) fn get(&mut self, offset: u64, length: usize) -> Option<&[u8]> {
        if offset.saturating_add(length as u64) > self.sparse.length {
            return None;
        }
        let page = offset / PAGE as u64;
        if page != self.last.0 {
            let bytes = self.pages.get(&page).copied();
            self.last = (page, bytes.unwrap_or([self.sparse.fill; PAGE]));
        }
        self.last.1[offset as usize % PAGE..].get(..length)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_write_across_pages_reads_back_amid_the_fill() {
        let (sparse, mut bytes) = (Sparse::new(1 << 40, 9), [0; 5]);
        assert_eq!(sparse.first_change(), None);
        assert!(sparse.write((1 << 39) - 2, &[9, 2, 3]));
        assert!(sparse.read((1 << 39) - 3, &mut bytes));
        assert_eq!(bytes, [9, 9, 2, 3, 9]);
        assert_eq!(sparse.first_change(), Some((1 << 39) - 1));
        assert!(!sparse.write((1 << 40) - 1, &[1, 2]));
        assert!(!sparse.read(u64::MAX, &mut bytes));
        let mut reader = sparse.reader();
        assert_eq!(reader.get(1 << 39, 2), Some(&[3, 9][..]));
        assert_eq!(reader.get(0, 1), Some(&[9][..]));
        assert_eq!(reader.get((1 << 39) - 1, 2), None);
        assert_eq!(reader.get(1 << 40, 1), None);
    }
}
