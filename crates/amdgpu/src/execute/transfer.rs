//! Moves `N` bytes for each lane between registers and memory or LDS.
//!
//! A store's data is the second source. `flag` has the bits below, for data narrower than a word.
//! An access to LDS has its address and its limit as the other sources, and its offset in `control`.
//! Past the end of LDS, loads give zero and stores are dropped; correct kernels do both.

use super::{Executed, Lane, Shared};
use crate::simd::Simd;
use crate::step::Step;
use crate::wave::{EXEC, Lanes, ROW, Wave, join, set_lanes};
use crate::window::{Window, Words};

pub(crate) const IS_SIGNED: u8 = 1;
/// The data is the register's low half or its high half, rather than all of it.
pub(crate) const LOW_HALF: u8 = 2;
pub(crate) const HIGH_HALF: u8 = 4;
pub(crate) const KEEPS_OTHER_HALF: u8 = 8;
/// An atomic gives back what it found.
pub(crate) const RETURNS: u8 = 16;
/// An access to LDS is the second of its instruction, or stores what a load from memory gave.
pub(crate) const CONTINUES: u8 = 32;
pub(crate) const FROM_MEMORY: u8 = 64;

#[inline(always)]
pub(crate) fn load<const N: usize>(
    simd: Simd,
    wave: &mut Wave,
    step: &Step,
    shared: &mut Shared<'_>,
) -> Executed {
    for row in 0..wave.rows {
        let words = (shared.reach.window).gather::<N>(simd, &shared.reach.offsets[row % 2]);
        to_registers::<N>(simd, wave, step, row, words);
    }
    match shared.reach.apart {
        0 => Ok(()),
        _ => load_apart(wave, step, shared),
    }
}

#[inline(always)]
pub(crate) fn store<const N: usize>(
    simd: Simd,
    wave: &mut Wave,
    step: &Step,
    shared: &mut Shared<'_>,
) -> Executed {
    for row in 0..wave.rows {
        let (window, offsets) = (shared.reach.window, &shared.reach.offsets[row % 2]);
        let place = (shared.reach.start, window.len());
        let taken = shared
            .owners
            .claim::<N>(simd, place, offsets, wave.exec(row));
        if taken != 0 {
            claim_taken(wave, step, row, taken, shared);
        }
        let offsets = &shared.reach.offsets[row % 2];
        from_registers::<N>(simd, wave, step, row, window, offsets);
    }
    match shared.reach.apart {
        0 => Ok(()),
        _ => store_apart(wave, step, shared),
    }
}

#[inline(always)]
pub(crate) fn load_lds<const N: usize>(
    simd: Simd,
    wave: &mut Wave,
    step: &Step,
    shared: &mut Shared<'_>,
) -> Executed {
    if let Some(log) = &mut shared.log {
        log.record(wave, shared.place.wave, step, false);
    }
    let window = Window::reading(&shared.lds).part(0..wave.uniform(step.source(2), 0).into());
    for row in 0..wave.rows {
        let words = window.gather::<N>(simd, &lds_offsets(simd, wave, step, row));
        to_registers::<N>(simd, wave, step, row, words);
    }
    Ok(())
}

#[inline(always)]
pub(crate) fn store_lds<const N: usize>(
    simd: Simd,
    wave: &mut Wave,
    step: &Step,
    shared: &mut Shared<'_>,
) -> Executed {
    if let Some(log) = &mut shared.log {
        log.record(wave, shared.place.wave, step, true);
    }
    let limit = wave.uniform(step.source(2), 0);
    let window = Window::exclusive(&mut shared.lds).part(0..limit.into());
    for row in 0..wave.rows {
        from_registers::<N>(
            simd,
            wave,
            step,
            row,
            window,
            &lds_offsets(simd, wave, step, row),
        );
    }
    Ok(())
}

#[inline(always)]
fn lds_offsets(simd: Simd, wave: &Wave, step: &Step, row: usize) -> Lanes {
    let own = wave.row(step.source(0).row(), 0, row);
    simd.lanes(|lane| own[lane].wrapping_add(step.control))
}

/// Where in its register a datum narrower than a word goes.
#[derive(Clone, Copy)]
struct Placing {
    /// The bits above the datum that its sign fills.
    extended: u32,
    shift: u32,
    written: u32,
    kept: u32,
}

impl Placing {
    #[inline(always)]
    fn of(step: &Step) -> Self {
        let has = |bit: u8| u32::from(step.flag & bit != 0);
        let shift = 16 * has(HIGH_HALF);
        let written = u32::MAX >> (16 * has(LOW_HALF)) << shift;
        Self {
            extended: (32 - 8 * u32::from(step.size.min(4))) % 32 * has(IS_SIGNED),
            shift,
            written,
            kept: !written * has(KEEPS_OTHER_HALF),
        }
    }

    #[inline(always)]
    fn place(self, datum: u32, old: u32) -> u32 {
        let datum = ((datum << self.extended) as i32 >> self.extended) as u32;
        datum << self.shift & self.written | old & self.kept
    }
}

#[inline(always)]
fn to_registers<const N: usize>(
    simd: Simd,
    wave: &mut Wave,
    step: &Step,
    row: usize,
    words: Words,
) {
    if N < 4 {
        let (placing, old) = (Placing::of(step), wave.row(step.result, 0, row));
        let new = Lanes::from_fn(|lane| placing.place(words[0][lane], old[lane]));
        wave.write(simd, step.result, 0, row, new);
    }
    for (word, lanes) in words.iter().enumerate().take(N / 4) {
        wave.write(simd, step.result, word, row, *lanes);
    }
}

#[inline(always)]
fn from_registers<const N: usize>(
    simd: Simd,
    wave: &Wave,
    step: &Step,
    row: usize,
    window: Window<'_>,
    offsets: &Lanes,
) {
    let word = |word: usize| match 4 * word < N {
        true => wave.row(step.source(1).row(), word, row),
        false => &Lanes::ZERO,
    };
    let mut words = [word(0), word(1), word(2), word(3)];
    let shifted;
    if N < 4 && step.flag & HIGH_HALF != 0 {
        shifted = Lanes::from_fn(|lane| words[0][lane] >> 16);
        words[0] = &shifted;
    }
    window.scatter::<N>(simd, offsets, wave.exec(row), words);
}

/// For each word of the lanes that go alone: the lane, the word, and its bytes.
fn words_apart(
    step: &Step,
    shared: &Shared<'_>,
) -> impl Iterator<Item = (usize, usize, usize)> + use<> {
    let size = usize::from(step.size);
    set_lanes(shared.reach.apart)
        .flat_map(move |lane| (0..size.div_ceil(4)).map(move |word| (lane, word, size.min(4))))
}

#[inline(never)]
fn load_apart(wave: &mut Wave, step: &Step, shared: &mut Shared<'_>) -> Executed {
    load_sparse(wave, step, shared);
    let placing = Placing::of(step);
    for (number, word, length) in words_apart(step, shared) {
        let mut bytes = [0; 4];
        if let Some(address) = shared.reach.addresses[number][word] {
            shared.load(
                &mut Lane { wave, number, step },
                address,
                &mut bytes[..length],
            )?;
        }
        let register = wave.lane_mut(step.result, word, number);
        *register = placing.place(u32::from_le_bytes(bytes), *register);
    }
    Ok(())
}

/// Loads the lanes that lie in the first one's allocation, if that is sparse, with one search and one
/// lock for all. Whatever is unusual about a lane leaves it to go alone.
fn load_sparse(wave: &mut Wave, step: &Step, shared: &mut Shared<'_>) -> Option<()> {
    let (reach, size) = (&mut shared.reach, usize::from(step.size));
    let first = set_lanes(reach.apart).find_map(|lane| reach.addresses[lane][0])?;
    let (start, sparse) = shared.memory.sparse_near(first)?;
    let (mut reader, placing) = (sparse.reader(), Placing::of(step));
    for lane in set_lanes(reach.apart) {
        let addresses = &reach.addresses[lane][..size.div_ceil(4)];
        let mut read = |address: &Option<u64>| {
            let bytes = reader.get(address.as_ref()?.checked_sub(start)?, size.min(4))?;
            Some((bytes.iter().rev()).fold(0, |word, &byte| word << 8 | u32::from(byte)))
        };
        let mut words = [0; 4];
        let mut places = words.iter_mut().zip(addresses);
        if places.all(|(word, address)| read(address).map(|it| *word = it).is_some()) {
            for (index, &word) in words[..addresses.len()].iter().enumerate() {
                let register = wave.lane_mut(step.result, index, lane);
                *register = placing.place(word, *register);
            }
            reach.apart &= !(1 << lane);
        }
    }
    Some(())
}

/// The `word`th word that a lane stores.
fn stored(wave: &Wave, step: &Step, lane: usize, word: usize) -> [u8; 4] {
    (wave.lane(step.source(1), word, lane) >> Placing::of(step).shift).to_le_bytes()
}

/// Looks at the lanes of a row that store to bytes which already have an owner.
#[inline(never)]
fn claim_taken(wave: &Wave, step: &Step, row: usize, taken: u32, shared: &mut Shared<'_>) {
    let size = usize::from(step.size);
    for lane in set_lanes(taken.into()) {
        let address = shared.reach.start + u64::from(shared.reach.offsets[row][lane]);
        for word in 0..size.div_ceil(4) {
            let bytes = stored(wave, step, row * ROW + lane, word);
            shared.claim(step, address + 4 * word as u64, &bytes[..size.min(4)]);
        }
    }
}

#[inline(never)]
fn store_apart(wave: &mut Wave, step: &Step, shared: &mut Shared<'_>) -> Executed {
    for (number, word, length) in words_apart(step, shared) {
        if let Some(address) = shared.reach.addresses[number][word] {
            let bytes = stored(wave, step, number, word);
            shared.claim(step, address, &bytes[..length]);
            shared.store(&mut Lane { wave, number, step }, address, &bytes[..length])?;
        }
    }
    Ok(())
}

/// Applies the step's function to what each lane finds, its data, and the third source.
pub(crate) fn atomic(wave: &mut Wave, step: &Step, shared: &mut Shared<'_>) -> Executed {
    let _alone = shared.memory.lock_atomics();
    for number in set_lanes(wave.mask(EXEC)) {
        let pair = |it| join(wave.lane(it, 0, number), wave.lane(it, 1, number));
        let operands = [pair(step.source(1)), pair(step.source(2))];
        let (window, offset) = (
            shared.reach.window,
            shared.reach.offsets[number / ROW][number % ROW],
        );
        let found = match (
            shared.reach.apart >> number & 1,
            shared.reach.addresses[number][0],
        ) {
            (0, _) if step.size == 4 => update_in::<4>(window, offset.into(), step, operands),
            (0, _) => update_in::<8>(window, offset.into(), step, operands),
            (_, Some(address)) => {
                shared.update(&mut Lane { wave, number, step }, address, operands)?
            }
            (_, None) => 0,
        };
        if step.flag & RETURNS != 0 {
            for word in 0..usize::from(step.size / 4) {
                *wave.lane_mut(step.result, word, number) = (found >> (32 * word)) as u32;
            }
        }
    }
    Ok(())
}

/// Like [`Shared::update`], within a window. Outside it, it finds zero.
#[inline]
fn update_in<const N: usize>(
    window: Window<'_>,
    offset: u64,
    step: &Step,
    operands: [u64; 2],
) -> u64 {
    let mut bytes = [0; 8];
    window.read(offset, &mut bytes[..N]);
    if let Some(new) = changed(step, bytes, operands) {
        window.write(offset, &new[..N]);
    }
    u64::from_le_bytes(bytes)
}

/// What an atomic makes of the bytes that it finds, unless that is the same. Writing those back could
/// undo another thread's plain store, which takes no lock.
#[inline]
pub(super) fn changed(step: &Step, found: [u8; 8], [data, compared]: [u64; 2]) -> Option<[u8; 8]> {
    let new = (step.function)([u64::from_le_bytes(found), data, compared])
        .0
        .to_le_bytes();
    (new != found).then_some(new)
}

/// What a cache instruction means for workgroups on other threads.
pub(crate) fn fence(_: &mut Wave, _: &Step, _: &mut Shared<'_>) -> Executed {
    std::sync::atomic::fence(std::sync::atomic::Ordering::SeqCst);
    Ok(())
}
