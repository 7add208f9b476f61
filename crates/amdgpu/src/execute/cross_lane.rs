//! Steps that move values between lanes.

use super::{Executed, Shared};
use crate::step::{Source, Step};
use crate::wave::{EXEC, ROW, SAVED, Slot, Wave, set_lanes};

/// In `flag`: disabled lanes can be read. Otherwise they give zero.
pub(crate) const READS_DISABLED: u8 = 1;

/// One word of a source in every lane.
fn all_lanes(wave: &Wave, source: Source, word: usize) -> [u32; 64] {
    std::array::from_fn(|lane| wave.lane(source, word, lane % wave.lanes()))
}

pub(crate) fn read_first(wave: &mut Wave, step: &Step, _: &mut Shared<'_>) -> Executed {
    // With no lane enabled, it is the first.
    let lane = wave.mask(EXEC).trailing_zeros() as usize % 64;
    wave.set_word(step.result as Slot, 0, wave.lane(step.source(0), 0, lane));
    Ok(())
}

pub(crate) fn read(wave: &mut Wave, step: &Step, _: &mut Shared<'_>) -> Executed {
    let lane = wave.uniform(step.source(1), 0) as usize % wave.lanes();
    wave.set_word(step.result as Slot, 0, wave.lane(step.source(0), 0, lane));
    Ok(())
}

pub(crate) fn write(wave: &mut Wave, step: &Step, _: &mut Shared<'_>) -> Executed {
    let lane = wave.uniform(step.source(1), 0) as usize % wave.lanes();
    *wave.lane_mut(step.result, 0, lane) = wave.uniform(step.source(0), 0);
    Ok(())
}

/// The lane that the step's function names for `lane`, from its number and the other two sources.
fn named(wave: &Wave, step: &Step, lane: usize) -> usize {
    let [b, c] = [1, 2].map(|it| wave.lane(step.source(it), 0, lane).into());
    (step.function)([lane as u64, b, c]).0 as usize % wave.lanes()
}

/// Each lane takes the first source from the lane that it names.
pub(crate) fn pull(wave: &mut Wave, step: &Step, _: &mut Shared<'_>) -> Executed {
    let (values, exec) = (all_lanes(wave, step.source(0), 0), wave.mask(EXEC));
    for lane in set_lanes(exec) {
        let from = named(wave, step, lane);
        let is_readable = exec >> from & 1 == 1 || step.flag & READS_DISABLED != 0;
        *wave.lane_mut(step.result, 0, lane) = if is_readable { values[from] } else { 0 };
    }
    Ok(())
}

/// Each lane gives the first source to the lane that it names. The highest giver wins.
pub(crate) fn push(wave: &mut Wave, step: &Step, _: &mut Shared<'_>) -> Executed {
    let mut values = [0; 64];
    for lane in set_lanes(wave.mask(EXEC)) {
        values[named(wave, step, lane)] = wave.lane(step.source(0), 0, lane);
    }
    for lane in set_lanes(wave.mask(EXEC)) {
        *wave.lane_mut(step.result, 0, lane) = values[lane];
    }
    Ok(())
}

/// Exchanges the odd runs of `size` lanes of the result with the even runs of the first source.
pub(crate) fn swap_runs(wave: &mut Wave, step: &Step, _: &mut Shared<'_>) -> Executed {
    let (run, other) = (usize::from(step.size), step.source(0));
    let ours = all_lanes(wave, Source::vector(step.result), 0);
    let theirs = all_lanes(wave, other, 0);
    for lane in set_lanes(wave.mask(EXEC)) {
        match lane & run {
            0 => *wave.lane_mut(other.row(), 0, lane) = ours[lane + run],
            _ => *wave.lane_mut(step.result, 0, lane) = theirs[lane - run],
        }
    }
    Ok(())
}

/// Moves `size` words as the DPP word in `control` says. It saves EXEC, and disables the lanes that
/// the instruction must not write.
pub(crate) fn dpp(wave: &mut Wave, step: &Step, _: &mut Shared<'_>) -> Executed {
    let (exec, word) = (wave.mask(EXEC), step.control as usize);
    let is_set = |bit: usize| word >> bit & 1 == 1;
    let (reads_disabled, gives_zero) = (is_set(18), is_set(19));
    let mut written = 0;
    for lane in set_lanes(exec) {
        let from = dpp_source(word >> 8 & 0x1ff, lane)
            .filter(|&from| from < wave.lanes() && (reads_disabled || exec >> from & 1 == 1));
        for index in 0..step.size.into() {
            let value = from.map_or(0, |from| wave.lane(step.source(0), index, from));
            *wave.lane_mut(step.result, index, lane) = value;
        }
        let is_chosen = is_set(28 + lane / 16) && is_set(24 + lane / 4 % 4);
        written |= u64::from(is_chosen && (from.is_some() || gives_zero)) << lane;
    }
    wave.set_mask(SAVED, exec);
    wave.set_mask(EXEC, written);
    Ok(())
}

/// The lane that `dpp_ctrl` makes `lane` read. A row has 16 lanes here.
fn dpp_source(control: usize, lane: usize) -> Option<usize> {
    let (row, column, count) = (lane & !15, lane % 16, control % 16);
    match control {
        ..=0xff => Some(lane & !3 | control >> (2 * (lane % 4)) & 3),
        0x101..=0x10f => (column + count < 16).then_some(lane + count),
        0x111..=0x11f => Some(row + column.checked_sub(count)?),
        0x121..=0x12f => Some(row + (column + 16 - count) % 16),
        0x130 => Some(lane + 1),
        0x134 => Some((lane + 1) % 64),
        0x138 => lane.checked_sub(1),
        0x13c => Some((lane + 63) % 64),
        0x140 => Some(lane ^ 15),
        0x141 => Some(lane ^ 7),
        0x142 => row.checked_sub(1),
        0x143 => (lane >= 32).then_some(31),
        0x150..=0x15f => Some(row + count),
        0x160..=0x16f => Some(lane ^ count),
        _ => None,
    }
}

/// Deals out anew the elements of `BITS` bits in the `WORDS` registers from the result on.
/// `from` gives the lane and the element that an element of a lane comes from.
#[inline(always)]
pub(crate) fn transpose<const BITS: usize, const WORDS: usize>(
    wave: &mut Wave,
    step: &Step,
    from: impl Fn(usize, usize) -> (usize, usize),
) -> Executed {
    let per_word = 32 / BITS;
    for row in 0..wave.rows {
        let read: [_; WORDS] = std::array::from_fn(|word| *wave.row(step.result, word, row));
        for lane in set_lanes(wave.exec(row).into()) {
            for word in 0..WORDS {
                let mut value = 0;
                for index in 0..per_word {
                    let (lane, element) = from(lane, word * per_word + index);
                    let bits = read[element / per_word][lane % ROW] >> (element % per_word * BITS);
                    value |= (bits & !(u32::MAX << BITS)) << (index * BITS);
                }
                *wave.lane_mut(step.result, word, row * ROW + lane) = value;
            }
        }
    }
    Ok(())
}
