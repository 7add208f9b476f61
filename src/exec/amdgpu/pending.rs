//! Finds registers that are used while a load into them may still be in flight.
//!
//! Loads finish at once in an interpreter, so a missing wait changes no result. Instead each load
//! takes a ticket from its counter and leaves it on its registers, and a wait marks all but the
//! last few tickets as done.

use super::descriptor::Resources;
use super::instruction::{
    BOTH_HALVES, Destination, FIRST_VECTOR, HIGH_HALF, Halves, Instruction, LOW_HALF, Register,
    ZERO,
};
use super::isa::Generation;
use super::op::Wait;
use super::stop::Cause;

/// A kind of operation that completes in order.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Counter {
    Memory,
    Lds,
}

/// For the low and the high half of a register: a memory ticket each, then an LDS ticket each.
type Tickets = [i32; 4];

/// A power of two above every register, so that a mask replaces the bounds check.
const REGISTERS: usize = 1024;

pub(super) struct Pending {
    tickets: Box<[Tickets; REGISTERS]>,
    done: Tickets,
    issued: [i32; 2],
    /// A counter has few bits, and the hardware stalls rather than let it overflow.
    capacity: [i32; 2],
    /// Scalar loads finish in any order, so only a wait for all of them helps.
    scalars: u128,
}

impl Pending {
    pub(super) fn new() -> Self {
        Self {
            tickets: Box::new([[0; 4]; REGISTERS]),
            done: [0; 4],
            issued: [0; 2],
            capacity: [0; 2],
            scalars: 0,
        }
    }

    /// Forgets all loads. Tickets keep rising from wave to wave, so the old ones need no clearing.
    pub(super) fn restart(&mut self, generation: Generation) {
        if self
            .issued
            .iter()
            .any(|issued| !(0..1 << 24).contains(issued))
        {
            *self = Self::new();
        }
        self.capacity = [
            63,
            if generation == Generation::Gfx9 {
                15
            } else {
                63
            },
        ];
        self.leave(Counter::Memory, 0);
        self.leave(Counter::Lds, 0);
        self.scalars = 0;
    }

    #[inline(always)]
    fn leave(&mut self, counter: Counter, in_flight: i32) {
        let done = self.issued[counter as usize].saturating_sub(in_flight);
        for half in 0..2 {
            let slot = &mut self.done[2 * counter as usize + half];
            *slot = done.max(*slot);
        }
    }

    #[inline]
    pub(super) fn wait(&mut self, wait: Wait) {
        self.leave(Counter::Memory, wait.memory.into());
        self.leave(Counter::Lds, wait.lds.into());
        if wait.scalar == 0 {
            self.scalars = 0;
        }
    }

    /// Counts an operation, which loads `destination` if it has one.
    #[inline(always)]
    pub(super) fn issue(&mut self, counter: Counter, destination: Destination) {
        let ticket = self.issued[counter as usize].wrapping_add(1);
        self.issued[counter as usize] = ticket;
        self.leave(counter, self.capacity[counter as usize]);
        let halves = destination.halves();
        let slots = slots(halves, 1 << counter as u8);
        for register in destination.registers() {
            let tickets = &mut self.tickets[usize::from(register) % REGISTERS];
            *tickets = std::array::from_fn(|i| if slots[i] { ticket } else { tickets[i] });
        }
    }

    pub(super) fn issue_scalar(&mut self, destination: Destination) {
        self.scalars |= ((1 << destination.count) - 1) << destination.register;
    }

    #[inline(always)]
    pub(super) fn has_scalar_loads(&self) -> bool {
        self.scalars != 0
    }

    /// A quick test that never misses a conflict, for an instruction on single registers.
    #[inline(always)]
    pub(super) fn may_delay(&self, instruction: &Instruction) -> bool {
        let [a, b, c, ..] = instruction.sources;
        let registers = [
            a.register,
            b.register,
            c.register,
            instruction.destination.register,
        ];
        let newest = registers
            .into_iter()
            .fold([0; 4], |newest, r| self.newer(newest, r));
        self.any_due(newest, [true; 4]) | self.has_scalar_loads()
    }

    #[inline(always)]
    fn newer(&self, newest: Tickets, register: Register) -> Tickets {
        let tickets = &self.tickets[usize::from(register) % REGISTERS];
        std::array::from_fn(|i| newest[i].max(tickets[i]))
    }

    #[inline(always)]
    fn any_due(&self, tickets: Tickets, slots: [bool; 4]) -> bool {
        (0..4).fold(false, |any, i| any | slots[i] & (tickets[i] > self.done[i]))
    }

    /// A quick test that never misses a conflict, for any instruction. A load on `counter` may
    /// overwrite an earlier one there, since they arrive in order.
    #[inline(always)]
    pub(super) fn may_delay_wide(
        &self,
        instruction: &Instruction,
        counter: Option<Counter>,
    ) -> bool {
        let mut read = [0; 4];
        for source in &instruction.sources {
            if source.register >= FIRST_VECTOR {
                read = source
                    .registers()
                    .fold(read, |newest, r| self.newer(newest, r));
            }
        }
        let written = (instruction.destination.registers()).fold([0; 4], |n, r| self.newer(n, r));
        self.any_due(read, [true; 4])
            | self.any_due(written, slots(BOTH_HALVES, other_counters(counter)))
            | self.has_scalar_loads()
    }

    /// The exact test.
    #[inline(never)]
    pub(super) fn check(
        &self,
        instruction: &Instruction,
        counter: Option<Counter>,
        resources: &Resources,
    ) -> Result<(), Box<Cause>> {
        let check = |register: Register, halves, counters| {
            let scalar = register < ZERO && self.scalars >> register & 1 == 1;
            let tickets = self.tickets[usize::from(register) % REGISTERS];
            if scalar || self.any_due(tickets, slots(halves, counters)) {
                return Err(self.missing_wait(register, halves, resources));
            }
            Ok(())
        };
        for source in instruction.sources {
            for register in source.registers() {
                check(register, source.halves(), other_counters(None))?;
            }
        }
        for written in [instruction.destination, instruction.mask] {
            for register in written.registers() {
                check(register, written.halves(), other_counters(counter))?;
            }
        }
        Ok(())
    }

    #[cold]
    fn missing_wait(
        &self,
        register: Register,
        halves: Halves,
        resources: &Resources,
    ) -> Box<Cause> {
        let tickets = self.tickets[usize::from(register) % REGISTERS];
        let from_lds = self.any_due(tickets, slots(halves, 1 << Counter::Lds as u8));
        let (register, load) = match register.checked_sub(FIRST_VECTOR) {
            None => (format!("s{register}"), "scalar load"),
            Some(index) if from_lds => (resources.name(index), "LDS load"),
            Some(index) => (resources.name(index), "memory load"),
        };
        Box::new(Cause::MissingWait { register, load })
    }
}

/// A bit for each counter but this one.
#[inline(always)]
fn other_counters(counter: Option<Counter>) -> u8 {
    !counter.map_or(0, |counter| 1 << counter as u8)
}

/// Which of a register's tickets belong to these halves and counters.
#[inline(always)]
fn slots(halves: Halves, counters: u8) -> [bool; 4] {
    std::array::from_fn(|i| {
        (halves & [LOW_HALF, HIGH_HALF][i % 2] != 0) & (counters >> (i / 2) & 1 == 1)
    })
}
