//! Matrix instructions, which work on all lanes whatever EXEC says.
//!
//! The inputs are unpacked once, in register order. That makes each a dense matrix with one line
//! for each step of the sum, in an order of steps that A and B share.

use std::ops::{Add, Mul};

use super::lane::join;
use crate::exec::amdgpu::instruction::{Instruction, Register};
use crate::exec::amdgpu::number::{from_bf16, from_f16, to_f16};
use crate::exec::amdgpu::op::{Input, Matrix, MatrixUnit, Output};
use crate::exec::amdgpu::wave::{Lanes, ROW, Wave};

/// The rows of 32 lanes that the largest input unpacks to: 32 elements in each of 64 lanes.
const MOST_ROWS: usize = 64;

/// Room for A and B.
#[repr(align(64))]
pub(super) struct Unpacked([[[f32; ROW]; MOST_ROWS]; 2]);

impl Default for Unpacked {
    fn default() -> Self {
        Self([[[0.0; ROW]; MOST_ROWS]; 2])
    }
}

#[inline(always)]
pub(super) fn execute(
    wave: &mut Wave,
    instruction: &Instruction,
    shape: Matrix,
    room: &mut Unpacked,
) {
    if shape.output == Output::F64 {
        return double(wave, instruction, shape);
    }
    for (index, rows) in room.0.iter_mut().enumerate() {
        let registers = instruction.sources[index].registers();
        match shape.inputs[index] {
            Input::F32 | Input::F64 => unpack(wave, registers, rows, 32, f32::from_bits),
            Input::Xf32 => unpack(wave, registers, rows, 32, |bits| {
                f32::from_bits(bits & !0x1fff)
            }),
            Input::F16 => unpack(wave, registers, rows, 16, from_f16),
            Input::Bf16 => unpack(wave, registers, rows, 16, from_bf16),
            Input::Fp8(format) => unpack(wave, registers, rows, 8, |bits| format.widen(bits)),
            // One instruction's sum of byte products stays below 2^24, so it is exact in f32.
            Input::I8 => unpack(wave, registers, rows, 8, |bits| (bits as i8).into()),
            Input::U8 => unpack(wave, registers, rows, 8, |bits| (bits as u8).into()),
        }
    }
    let inputs = [room.0[0].as_flattened(), room.0[1].as_flattened()];
    match shape.size {
        4 => accumulate::<4>(wave, instruction, shape, inputs),
        _ => accumulate::<16>(wave, instruction, shape, inputs),
    }
}

#[inline(always)]
fn unpack(
    wave: &Wave,
    registers: std::ops::Range<Register>,
    rows: &mut [[f32; ROW]; MOST_ROWS],
    bits: usize,
    widen: impl Fn(u32) -> f32,
) {
    let mut next = 0;
    for register in registers {
        for element in 0..32 / bits {
            for row in wave.rows() {
                let packed = *wave.vector(register, row);
                for (value, packed) in rows[next % MOST_ROWS].iter_mut().zip(packed.0) {
                    *value = widen(packed >> (element * bits));
                }
                next += 1;
            }
        }
    }
}

/// Where in a line of A and of B the factors of result `r` of `lane` are.
#[inline(always)]
fn factors(shape: Matrix, r: usize, lane: usize) -> (usize, usize) {
    let (group, column) = (lane / 16, lane % 16);
    match (shape.unit, shape.size, shape.output) {
        (MatrixUnit::WmmaRepeated, ..) => (16 * group + 2 * r + group, lane),
        (MatrixUnit::Wmma, ..) => (r + 8 * group, column),
        (_, 16, Output::F64) => (4 * r + group, column),
        (_, _, Output::F64) => (column / 4 * 4 + group, column),
        (_, 4, _) => (lane / 4 * 4 + r, lane),
        (_, 16, _) => (r / 4 * 16 + 4 * group + r % 4, r / 4 * 16 + column),
        _ => (r / 4 * 8 + lane / 32 * 4 + r % 4, r / 16 * 32 + lane % 32),
    }
}

/// Results `first..first + RESULTS` of the `LANES` lanes from `lane`, which share their rows of A.
#[inline(always)]
fn product<T, const LANES: usize, const RESULTS: usize>(
    shape: Matrix,
    [a, b]: [&[T]; 2],
    first: usize,
    lane: usize,
) -> [[T; LANES]; RESULTS]
where
    T: Copy + Default + Add<Output = T> + Mul<Output = T>,
{
    let line = if shape.unit == MatrixUnit::WmmaRepeated {
        ROW
    } else {
        shape.span()
    };
    let (row, column) = factors(shape, first, lane);
    let row_step = if RESULTS > 1 {
        factors(shape, first + 1, lane).0 - row
    } else {
        0
    };
    let mut sums = [[T::default(); LANES]; RESULTS];
    for step in 0..usize::from(shape.depth) {
        let a = &a[step * line + row..][..=row_step * (RESULTS - 1)];
        let b = &b[step * line + column..][..LANES];
        for (r, sums) in sums.iter_mut().enumerate() {
            let factor = a[r * row_step];
            for i in 0..LANES {
                sums[i] = sums[i] + factor * b[i];
            }
        }
    }
    sums
}

/// One word of C in the `LANES` lanes from `lane`.
#[inline(always)]
fn addend<const LANES: usize>(
    wave: &Wave,
    instruction: &Instruction,
    word: usize,
    lane: usize,
) -> [u32; LANES] {
    let source = instruction.sources[2];
    let lanes = match source.count {
        0 => &Lanes::ZERO,
        _ => wave.vector(source.register + word as Register, lane / ROW),
    };
    lanes.as_chunks().0[lane % ROW / LANES]
}

#[inline(always)]
fn result<'a, const LANES: usize>(
    wave: &'a mut Wave,
    instruction: &Instruction,
    word: usize,
    lane: usize,
) -> &'a mut [u32; LANES] {
    let register = instruction.destination.register + word as Register;
    &mut wave.vector_mut(register, lane / ROW).as_chunks_mut().0[lane % ROW / LANES]
}

#[inline(always)]
fn accumulate<const LANES: usize>(
    wave: &mut Wave,
    instruction: &Instruction,
    shape: Matrix,
    inputs: [&[f32]; 2],
) {
    let shift = instruction.destination.field.shift;
    for first in (0..usize::from(instruction.destination.count)).step_by(4) {
        for lane in (0..shape.lanes()).step_by(LANES) {
            let sums = product::<f32, LANES, 4>(shape, inputs, first, lane);
            // C may overlap D, so all four are read before one is written.
            let mut addends = [[0; LANES]; 4];
            for (r, addends) in addends.iter_mut().enumerate() {
                *addends = addend(wave, instruction, first + r, lane);
            }
            for r in 0..4 {
                let (d, c, sums) = (
                    result::<LANES>(wave, instruction, first + r, lane),
                    addends[r],
                    sums[r],
                );
                match shape.output {
                    Output::I32 => {
                        for i in 0..LANES {
                            d[i] = c[i].wrapping_add_signed(exact_integer(sums[i]));
                        }
                    }
                    Output::F16 => {
                        for i in 0..LANES {
                            let sum = to_f16(from_f16(c[i] >> shift) + sums[i]);
                            d[i] = d[i] & !(0xffff << shift) | sum << shift;
                        }
                    }
                    _ => {
                        for i in 0..LANES {
                            d[i] = (f32::from_bits(c[i]) + sums[i]).to_bits();
                        }
                    }
                }
            }
        }
    }
}

/// Converts a whole number below 2^22 in size. Unlike `as`, which saturates, it vectorises.
#[inline(always)]
fn exact_integer(value: f32) -> i32 {
    const ANCHOR: f32 = (3 << 22) as f32;
    (value + ANCHOR).to_bits().wrapping_sub(ANCHOR.to_bits()) as i32
}

#[inline(always)]
fn double(wave: &mut Wave, instruction: &Instruction, shape: Matrix) {
    let mut unpacked = [[[0.0; ROW]; 2]; 2];
    for (rows, source) in unpacked.iter_mut().zip(instruction.sources) {
        for (row, values) in rows.iter_mut().enumerate() {
            let (low, high) = (
                wave.vector(source.register, row),
                wave.vector(source.register + 1, row),
            );
            for (i, value) in values.iter_mut().enumerate() {
                *value = f64::from_bits(join(low[i], high[i]));
            }
        }
    }
    let inputs = [unpacked[0].as_flattened(), unpacked[1].as_flattened()];
    match shape.size {
        4 => accumulate_double::<4>(wave, instruction, shape, inputs),
        _ => accumulate_double::<16>(wave, instruction, shape, inputs),
    }
}

#[inline(always)]
fn accumulate_double<const LANES: usize>(
    wave: &mut Wave,
    instruction: &Instruction,
    shape: Matrix,
    inputs: [&[f64]; 2],
) {
    for r in 0..usize::from(instruction.destination.count / 2) {
        for lane in (0..shape.lanes()).step_by(LANES) {
            let [mut sums] = product::<f64, LANES, 1>(shape, inputs, r, lane);
            let low = addend::<LANES>(wave, instruction, 2 * r, lane);
            let high = addend::<LANES>(wave, instruction, 2 * r + 1, lane);
            for i in 0..LANES {
                sums[i] += f64::from_bits(join(low[i], high[i]));
            }
            for word in 0..2 {
                let d = result::<LANES>(wave, instruction, 2 * r + word, lane);
                for i in 0..LANES {
                    d[i] = (sums[i].to_bits() >> (32 * word)) as u32;
                }
            }
        }
    }
}
