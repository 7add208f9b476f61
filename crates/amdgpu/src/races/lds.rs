//! Races on LDS between the waves of a workgroup, byte by byte.
//!
//! The accesses between two barriers are logged, and judged together at the second. One that its
//! wave has not waited for by then also belongs to the next interval. Loops and workgroups repeat
//! the same intervals, so each is judged once and then known by its hash.

use std::hash::{Hash, Hasher};
use std::ops::Range;

use rustc_hash::{FxHashSet, FxHasher};

use crate::execute::transfer::{CONTINUES, FROM_MEMORY, HIGH_HALF};
use crate::step::Step;
use crate::wave::{EXEC, Lanes, ROW, Wave, set_lanes};

/// Bounds the log of a loop that has no barrier. Later accesses of that interval go unchecked.
const MOST_ROWS: usize = 1 << 16;
/// Bounds the hashes that are kept.
const MOST_KNOWN: usize = 1 << 16;

/// One wave's access.
#[derive(Clone, Copy)]
struct Access {
    /// The instruction's offset in the code.
    offset: u32,
    exec: u64,
    /// The first row of its addresses in the log, and what the instruction adds to them.
    addresses: u32,
    constant: u32,
    /// The first row of its data, if it stores.
    data: Option<u32>,
    wave: u8,
    size: u8,
    /// The step's flags.
    flags: u8,
}

/// The accesses of one workgroup since its last barrier.
#[derive(Default)]
pub(crate) struct Log {
    accesses: Vec<Access>,
    rows: Vec<Lanes>,
    rows_per_register: usize,
    /// The row and the hash of the last addresses. Most accesses differ only in their constant.
    last_addresses: Option<(u32, u64)>,
    hash: FxHasher,
    has_store: bool,
}

/// Two accesses to one byte.
pub(crate) struct Race {
    pub(crate) byte: u32,
    /// The wave and the instruction's offset, of the access that is reported and of a store.
    pub(crate) access: (usize, u32),
    pub(crate) store: (usize, u32),
    pub(crate) both_store: bool,
}

impl Log {
    pub(crate) fn clear(&mut self) {
        self.accesses.clear();
        self.rows.clear();
        (self.last_addresses, self.hash, self.has_store) = (None, FxHasher::default(), false);
    }

    /// Takes in a step that is about to access LDS.
    #[inline(always)]
    pub(crate) fn record(&mut self, wave: &Wave, number: usize, step: &Step, stores: bool) {
        if self.rows.len().max(self.accesses.len()) > MOST_ROWS {
            return;
        }
        self.rows_per_register = wave.rows;
        let registers =
            |first: u16, count: usize| &wave.vectors[first.into()..][..count * wave.rows];
        let data = stores.then(|| registers(step.source(1).row(), step.size.div_ceil(4).into()));
        let access = Access {
            offset: step.offset,
            exec: wave.mask(EXEC),
            addresses: 0,
            constant: step.control,
            data: None,
            wave: number as u8,
            size: step.size,
            flags: step.flag,
        };
        self.push(access, registers(step.source(0).row(), 1), data);
    }

    #[inline(always)]
    fn push(&mut self, mut access: Access, addresses: &[Lanes], data: Option<&[Lanes]>) {
        let (first, hash) = match self.last_addresses {
            Some((first, hash)) if starts_with(&self.rows[first as usize..], addresses) => {
                (first, hash)
            }
            _ => self.add_addresses(addresses),
        };
        access.addresses = first;
        if let Some(data) = data {
            (access.data, self.has_store) = (Some(self.rows.len() as u32), true);
            self.rows.extend_from_slice(data);
        }
        let kind = u32::from_le_bytes([access.wave, access.size, data.is_some().into(), 0]);
        (hash, access.exec, access.constant, kind).hash(&mut self.hash);
        self.accesses.push(access);
    }

    #[inline(never)]
    fn add_addresses(&mut self, addresses: &[Lanes]) -> (u32, u64) {
        let (first, mut hash) = (self.rows.len() as u32, FxHasher::default());
        addresses.iter().for_each(|row| row.0.hash(&mut hash));
        self.rows.extend_from_slice(addresses);
        *self.last_addresses.insert((first, hash.finish()))
    }

    /// Starts the next interval. `in_flight` says for each wave how many of its last instructions
    /// may not have finished: of those that load from memory into LDS, and of the others.
    /// `is_used` says whether a wave will use what it reads with the instruction at an offset.
    pub(crate) fn pass_barrier(
        &mut self,
        mut in_flight: [[u32; 2]; 32],
        mut is_used: impl FnMut(usize, u32) -> bool,
    ) {
        if in_flight == [[0; 2]; 32] {
            return self.clear();
        }
        let old = std::mem::take(self);
        self.rows_per_register = old.rows_per_register;
        let mut kept = Vec::new();
        for access in old.accesses.iter().rev() {
            let left = &mut in_flight[usize::from(access.wave)]
                [usize::from(access.flags & FROM_MEMORY == 0)];
            if *left > 0 {
                if access.data.is_some() || is_used(access.wave.into(), access.offset) {
                    kept.push(*access);
                }
                *left -= u32::from(access.flags & CONTINUES == 0);
            }
        }
        for access in kept.into_iter().rev() {
            let registers = |first: u32, count: u8| {
                &old.rows[first as usize..][..usize::from(count) * old.rows_per_register]
            };
            let data = access.data.map(|it| registers(it, access.size.div_ceil(4)));
            self.push(access, registers(access.addresses, 1), data);
        }
    }

    /// The bytes within `length` that each enabled lane accesses.
    fn lanes<'a>(
        &'a self,
        access: &'a Access,
        length: usize,
    ) -> impl Iterator<Item = (usize, Range<usize>)> + 'a {
        set_lanes(access.exec).filter_map(move |lane| {
            let own = self.rows[access.addresses as usize + lane / ROW][lane % ROW];
            let first = own.wrapping_add(access.constant) as usize;
            let bytes = first..first + usize::from(access.size);
            (bytes.end <= length).then_some((lane, bytes))
        })
    }

    /// The `index`th byte that a lane stores.
    fn datum(&self, access: &Access, lane: usize, index: usize) -> Option<u8> {
        let index = index + if access.flags & HIGH_HALF == 0 { 0 } else { 2 };
        let row = access.data? as usize + index / 4 * self.rows_per_register + lane / ROW;
        Some(self.rows[row][lane % ROW].to_le_bytes()[index % 4])
    }
}

/// Unlike the slice's own method, this becomes a few vector instructions.
#[inline(always)]
fn starts_with(rows: &[Lanes], start: &[Lanes]) -> bool {
    let mut difference = 0;
    for (old, new) in rows.iter().zip(start) {
        for lane in 0..ROW {
            difference |= old[lane] ^ new[lane];
        }
    }
    difference == 0
}

/// What judging needs besides a log. Nothing in it depends on the kernel.
#[derive(Default)]
pub(crate) struct Judge {
    /// The hashes of intervals in which no two waves share a byte that either stores.
    known: FxHashSet<u64>,
    /// For each byte, 0, or 1 more than the wave that stores to it.
    writers: Vec<u8>,
}

impl Judge {
    /// A race among the log's accesses to `length` bytes of LDS.
    pub(crate) fn race(&mut self, log: &Log, length: usize) -> Option<Race> {
        let mut hash = log.hash.clone();
        length.hash(&mut hash);
        if !log.has_store || self.known.contains(&hash.finish()) {
            return None;
        }
        if self.shares_a_byte(log, length) {
            return first_race(log, length);
        }
        if self.known.len() >= MOST_KNOWN {
            self.known.clear();
        }
        self.known.insert(hash.finish());
        None
    }

    /// Whether a wave accesses a byte that another stores to, whatever the values.
    fn shares_a_byte(&mut self, log: &Log, length: usize) -> bool {
        // Room to read sixteen bytes at any address.
        self.writers.resize(self.writers.len().max(length + 16), 0);
        let (mut written, mut is_shared) = (length..0, false);
        for stores in [true, false] {
            for access in log.accesses.iter().filter(|it| it.data.is_some() == stores) {
                let used = u128::MAX >> (128 - 8 * u32::from(access.size));
                let own = u128::from_ne_bytes([access.wave + 1; 16]) & used;
                for (_, bytes) in log.lanes(access, length) {
                    if !stores && (bytes.start >= written.end || bytes.end <= written.start) {
                        continue;
                    }
                    let Some(chunk) = self.writers[bytes.start..].first_chunk_mut() else {
                        continue;
                    };
                    let found = u128::from_le_bytes(*chunk);
                    if found & used != 0 && found & used != own {
                        let is_other = |&it: &u8| it != 0 && it != access.wave + 1;
                        is_shared |= chunk[..bytes.len()].iter().any(is_other);
                    }
                    if stores {
                        *chunk = (found & !used | own).to_le_bytes();
                        written = written.start.min(bytes.start)..written.end.max(bytes.end);
                    }
                }
            }
        }
        self.writers[written.start.min(written.end)..written.end].fill(0);
        is_shared
    }
}

/// The stores to one byte.
#[derive(Clone, Copy)]
struct Stored {
    /// The first that was stored.
    value: u8,
    /// The waves that store to it.
    waves: u32,
    /// Whether a wave stores another value to it.
    varies: bool,
}

/// Waves may store the same value to a byte, and each of those may read it after its own store.
#[cold]
fn first_race(log: &Log, length: usize) -> Option<Race> {
    let mut stored: Vec<Option<Stored>> = vec![None; length];
    let place = |access: &Access| (usize::from(access.wave), access.offset);
    let bytes_of = |access| {
        (log.lanes(access, length)).flat_map(|(lane, bytes)| {
            bytes
                .enumerate()
                .map(move |(index, byte)| (lane, index, byte))
        })
    };
    let store_of_another = |byte: usize, wave: u8| {
        let covers = |it: &&Access| {
            log.lanes(it, length)
                .any(|(_, bytes)| bytes.contains(&byte))
        };
        let stores = log
            .accesses
            .iter()
            .filter(|it| it.data.is_some() && it.wave != wave);
        stores.filter(covers).map(place).next()
    };
    // The waves that have stored to each byte so far, in the order of the log.
    let mut earlier = vec![0_u32; length];
    for judges_reads in [false, true] {
        for access in &log.accesses {
            let own = 1 << access.wave;
            for (lane, index, byte) in bytes_of(access) {
                let races = match (log.datum(access, lane, index), judges_reads) {
                    (Some(value), false) => {
                        let it = stored[byte].get_or_insert(Stored {
                            value,
                            waves: 0,
                            varies: false,
                        });
                        (it.waves, it.varies) = (it.waves | own, it.varies || it.value != value);
                        it.varies && it.waves != own
                    }
                    (Some(_), true) => {
                        earlier[byte] |= own;
                        false
                    }
                    (None, true) => {
                        stored[byte].is_some_and(|it| it.waves != own && earlier[byte] & own == 0)
                    }
                    (None, false) => false,
                };
                if races {
                    return Some(Race {
                        byte: byte as u32,
                        access: place(access),
                        store: store_of_another(byte, access.wave)?,
                        both_store: !judges_reads,
                    });
                }
            }
        }
    }
    None
}
