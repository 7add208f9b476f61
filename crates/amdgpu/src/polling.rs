//! Tells a wave that waits for memory to change from one that works in a loop.
//!
//! A wave polls if it comes back to a place with all its registers as they were. Comparing them
//! all is slow, so it is tried now and then, and on the scalar registers first.

use crate::wave::{Lanes, Scalars, Wave};

/// The backward branches to let pass before the next try.
const REST: u32 = 64;
/// The backward branches to other places, of inner loops, after which a try is given up.
const PATIENCE: u32 = 8;

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Resting,
    HasScalars,
    HasVectors,
    Polling,
}

/// What a loop has done since its last turn.
#[derive(PartialEq)]
pub(crate) enum Loop {
    Works,
    StartsPolling,
    StillPolls,
}

pub(crate) struct Watch {
    stage: Stage,
    countdown: u32,
    place: u32,
    scalars: Scalars,
    vectors: Vec<Lanes>,
}

impl Watch {
    pub(crate) fn new() -> Self {
        Self {
            stage: Stage::Resting,
            countdown: REST,
            place: 0,
            scalars: [0; _],
            vectors: Vec::new(),
        }
    }

    pub(crate) fn rest(&mut self) {
        (self.stage, self.countdown) = (Stage::Resting, REST);
    }

    /// Takes in a backward branch to `place`.
    #[inline]
    pub(crate) fn branch(&mut self, wave: &Wave, place: u32) -> Loop {
        if (self.stage == Stage::Resting || place != self.place) && self.countdown > 0 {
            self.countdown -= 1;
            return Loop::Works;
        }
        self.compare(wave, place)
    }

    #[inline(never)]
    fn compare(&mut self, wave: &Wave, place: u32) -> Loop {
        let repeats = place == self.place && self.scalars == wave.scalars;
        self.countdown = PATIENCE;
        match self.stage {
            Stage::Resting => {
                (self.stage, self.place, self.scalars) = (Stage::HasScalars, place, wave.scalars);
            }
            Stage::HasScalars if repeats => {
                self.stage = Stage::HasVectors;
                self.vectors.clone_from(&wave.vectors);
            }
            Stage::HasVectors | Stage::Polling if repeats && self.vectors == wave.vectors => {
                return match std::mem::replace(&mut self.stage, Stage::Polling) {
                    Stage::Polling => Loop::StillPolls,
                    _ => Loop::StartsPolling,
                };
            }
            _ => self.rest(),
        }
        Loop::Works
    }
}
