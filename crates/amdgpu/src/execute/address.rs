//! The first step of a vector access to memory, which finds where each lane goes.
//!
//! Nearly all lanes lie in one allocation, and go together. The others go one by one.
//!
//! The sources are the lanes' own address or offset, the scalar base or descriptor, and a scalar
//! offset. `control` is the constant offset, `size` each lane's bytes, and `flag` has the bits below.

use super::{Executed, Shared};
use crate::buffer::Buffer;
use crate::family::Generation;
use crate::simd::Simd;
use crate::step::{Source, Step};
use crate::wave::{EXEC, Lanes, ROW, Wave, join, set_lanes};
use crate::window::Window;

pub(crate) const STORES: u8 = 1;
pub(crate) const IS_ATOMIC: u8 = 2;
/// The lanes' own part has 64 bits.
pub(crate) const IS_WIDE: u8 = 4;
/// `result` is a register of indices into a buffer.
pub(crate) const HAS_INDEX: u8 = 8;

/// How far past a descriptor's base its allocation is looked for. Kernels set the base a little
/// before their data, to keep offsets positive. A wrong guess at the allocation only costs time.
const PREPAD: u64 = 128;

/// Where the lanes of an access go.
pub(super) struct Reach<'a> {
    pub(super) window: Window<'a>,
    /// The window's address.
    pub(super) start: u64,
    /// For each row. A lane that the window does not hold loads zeros and stores nothing.
    pub(super) offsets: [Lanes; 2],
    /// The lanes that go one by one instead.
    pub(super) apart: u64,
    /// The flat address of each word of those, unless it is out of its buffer's range.
    pub(super) addresses: [[Option<u64>; 4]; 64],
    /// For each descriptor's registers, the allocation of their last load and of their last store.
    recent: [(u64, Window<'a>); 64],
}

impl Default for Reach<'_> {
    fn default() -> Self {
        Self {
            window: Window::EMPTY,
            start: 0,
            offsets: [Lanes::ZERO; 2],
            apart: 0,
            addresses: [[None; 4]; 64],
            recent: [(0, Window::EMPTY); 64],
        }
    }
}

impl Reach<'_> {
    fn set_apart(&mut self, lanes: u64, address: &dyn Fn(usize) -> u64) {
        self.apart = lanes;
        for lane in set_lanes(lanes) {
            let first = address(lane);
            self.addresses[lane] = [0, 4, 8, 12].map(|offset| Some(first.wrapping_add(offset)));
        }
    }
}

/// The bytes that a buffer's range is tested for at a time.
#[inline(always)]
fn unit(step: &Step) -> u32 {
    match step.flag & IS_ATOMIC {
        0 => step.size.min(4).into(),
        _ => step.size.into(),
    }
}

/// An access through a buffer descriptor.
#[inline(always)]
pub(crate) fn buffer(
    generation: Generation,
    simd: Simd,
    wave: &Wave,
    step: &Step,
    shared: &mut Shared<'_>,
) -> Executed {
    let buffer = Buffer::read(wave, step.source(1).slot(), generation);
    let mut apart = wave.mask(EXEC);
    shared.reach.window = Window::EMPTY;
    if let Some(limit) = (buffer.plain_limit()).filter(|_| step.flag & HAS_INDEX == 0) {
        let (base, end) = (buffer.base(), buffer.base() + u64::from(limit));
        let (start, window) = shared.window_near(base + PREPAD, step);
        let window = window.part(base.saturating_sub(start)..end.saturating_sub(start));
        let before = start.saturating_sub(base) as u32;
        let common = wave.uniform(step.source(2), 0).saturating_add(step.control);
        let in_range = limit.saturating_sub(unit(step) - 1);
        let inside = window.last_offset(step.size.into()).map_or(0, |it| it + 1);
        let mut missed = 0;
        for row in 0..wave.rows {
            let own = wave.row(step.source(0).row(), 0, row);
            let offsets = simd.lanes(|lane| own[lane].min(!common) + common);
            let moved = simd.lanes(|lane| offsets[lane].wrapping_sub(before));
            let mask = simd.below(&offsets, in_range) & !simd.below(&moved, inside);
            missed |= u64::from(mask) << (ROW * row % 64);
            shared.reach.offsets[row % 2] = moved;
        }
        (shared.reach.window, shared.reach.start) = (window, start.max(base));
        apart &= missed;
    }
    shared.reach.apart = apart;
    if apart != 0 {
        buffer_lanes(buffer, wave, step, &mut shared.reach);
    }
    Ok(())
}

impl<'a> Shared<'a> {
    /// Like [`Self::window`]. A descriptor's registers keep to one allocation, so it is remembered.
    #[inline(always)]
    fn window_near(&mut self, address: u64, step: &Step) -> (u64, Window<'a>) {
        let stores = step.flag & STORES != 0;
        let index = usize::from(step.source(1).slot() / 4 % 32) * 2 + usize::from(stores);
        let (start, window) = self.reach.recent[index];
        if address.wrapping_sub(start) >= window.len() + PREPAD {
            self.reach.recent[index] = self.window(address, stores);
        }
        self.reach.recent[index]
    }
}

#[inline(never)]
fn buffer_lanes(buffer: Buffer, wave: &Wave, step: &Step, reach: &mut Reach<'_>) {
    let scalar_offset = wave.uniform(step.source(2), 0);
    for lane in set_lanes(reach.apart) {
        let index =
            (step.flag & HAS_INDEX != 0).then(|| wave.lane(Source::vector(step.result), 0, lane));
        let offset = u64::from(wave.lane(step.source(0), 0, lane)) + u64::from(step.control);
        let words = usize::from(step.size).div_ceil(4);
        for (word, address) in reach.addresses[lane].iter_mut().enumerate().take(words) {
            let element = crate::buffer::Element {
                index,
                offset: offset + 4 * word as u64,
                scalar_offset,
                bytes: unit(step),
            };
            *address = buffer.address(element, lane, wave.lanes());
        }
    }
}

/// An access at 64-bit addresses, which may also lie in LDS or private memory.
#[inline(always)]
pub(crate) fn flat(simd: Simd, wave: &mut Wave, step: &Step, shared: &mut Shared<'_>) -> Executed {
    let base =
        (wave.uniform_pair(step.source(1))).wrapping_add_signed((step.control as i32).into());
    let low = step.source(0).row();
    let high = if step.flag & IS_WIDE == 0 { 0 } else { low };
    let address = |lane: usize| {
        let word = |register, word| wave.row(register, word, lane / ROW)[lane % ROW];
        base.wrapping_add(join(word(low, 0), word(high, 1)))
    };
    let mut apart = wave.mask(EXEC);
    shared.reach.window = Window::EMPTY;
    if apart != 0 {
        let first = address(apart.trailing_zeros() as usize);
        let (start, window) = shared.window(first, step.flag & STORES != 0);
        let skipped = (first - start).saturating_sub(1 << 31);
        let window = window.part(skipped..u64::MAX);
        let base = base.wrapping_sub(start + skipped);
        let (base_low, base_high) = (base as u32, (base >> 32) as u32);
        for row in 0..wave.rows {
            let (low, high) = (wave.row(low, 0, row), wave.row(high, 1, row));
            let offsets = Lanes::from_fn(|lane| {
                let offset = low[lane].wrapping_add(base_low);
                let above =
                    (high[lane].wrapping_add(base_high)).wrapping_add((offset < base_low).into());
                if above == 0 { offset } else { u32::MAX }
            });
            apart &=
                !(u64::from(window.holds(simd, &offsets, step.size.into())) << (ROW * row % 64));
            shared.reach.offsets[row % 2] = offsets;
        }
        (shared.reach.window, shared.reach.start) = (window, start + skipped);
    }
    shared.reach.set_apart(apart, &address);
    Ok(())
}

/// An access at 32-bit offsets into LDS or private memory, whose flat address is the base.
pub(crate) fn aperture(wave: &mut Wave, step: &Step, shared: &mut Shared<'_>) -> Executed {
    let base = wave.uniform_pair(step.source(1));
    let common = wave.uniform(step.source(2), 0).wrapping_add(step.control);
    let offset = |lane| wave.lane(step.source(0), 0, lane).wrapping_add(common);
    shared.reach.window = Window::EMPTY;
    (shared.reach).set_apart(wave.mask(EXEC), &|lane| base + u64::from(offset(lane)));
    Ok(())
}
