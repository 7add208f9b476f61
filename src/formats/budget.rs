//! Large buffers, under one budget of bytes that all threads share.
//!
//! Peak memory then does not grow with the thread count. Buffers are used again, since faulting
//! in fresh pages costs about as much as decompressing into them.

use std::ops::{Deref, DerefMut};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{self, ThreadId};

use super::binary::BinaryError;

/// Leaves room under 512 MiB for what is kept of a library the size of hipBLASLt's.
pub(super) const LIMIT: usize = 320 << 20;
static SHARED: Budget = Budget::new(LIMIT);

/// An empty buffer with room for `size` bytes. Waits while other threads hold the budget.
pub(crate) fn lease(size: u64) -> Result<Buffer, BinaryError> {
    SHARED.lease(size)
}

/// Frees the buffers that are not in use.
pub(crate) fn release_idle() {
    SHARED.state().idle.clear();
}

struct Budget {
    limit: usize,
    state: Mutex<State>,
    returned: Condvar,
}

struct State {
    /// Who took each buffer that is in use, and its size.
    leases: Vec<(ThreadId, usize)>,
    idle: Vec<Vec<u8>>,
}

impl State {
    fn leased(&self) -> usize {
        self.leases.iter().map(|&(_, size)| size).sum()
    }

    /// The smallest idle buffer that holds `size` bytes, else the largest.
    fn take_idle(&mut self, size: usize) -> Vec<u8> {
        self.idle.sort_by_key(Vec::capacity);
        let fitting = self.idle.partition_point(|idle| idle.capacity() < size);
        if fitting < self.idle.len() {
            self.idle.remove(fitting)
        } else {
            self.idle.pop().unwrap_or_default()
        }
    }
}

impl Budget {
    const fn new(limit: usize) -> Self {
        Self {
            limit,
            state: Mutex::new(State {
                leases: Vec::new(),
                idle: Vec::new(),
            }),
            returned: Condvar::new(),
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn lease(&'static self, size: u64) -> Result<Buffer, BinaryError> {
        let wanted = isize::try_from(size).map_err(|_| BinaryError::out_of_memory(size))? as usize;
        let holder = thread::current().id();
        // A request above the whole budget runs alone. A thread that holds a buffer never waits,
        // for it might wait for itself.
        let must_wait = |state: &mut State| {
            !state.leases.is_empty()
                && state.leased().saturating_add(wanted) > self.limit
                && state.leases.iter().all(|&(other, _)| other != holder)
        };
        let mut state = (self.returned.wait_while(self.state(), must_wait))
            .unwrap_or_else(PoisonError::into_inner);
        let mut bytes = state.take_idle(wanted);
        // Spare room is kept for the next file unless it keeps other threads from working.
        let free = self.limit.saturating_sub(state.leased());
        bytes.shrink_to(wanted.max(free / 4));
        let room = free.saturating_sub(wanted.max(bytes.capacity()));
        while state.idle.iter().map(Vec::capacity).sum::<usize>() > room {
            state.idle.pop();
        }
        (bytes.try_reserve_exact(wanted)).map_err(|_| BinaryError::out_of_memory(size))?;
        let lease = (holder, bytes.capacity());
        state.leases.push(lease);
        Ok(Buffer {
            bytes,
            lease,
            budget: self,
        })
    }
}

/// Goes back to the budget when dropped. It must not be grown.
pub(crate) struct Buffer {
    bytes: Vec<u8>,
    lease: (ThreadId, usize),
    budget: &'static Budget,
}

impl Deref for Buffer {
    type Target = Vec<u8>;

    fn deref(&self) -> &Vec<u8> {
        &self.bytes
    }
}

impl DerefMut for Buffer {
    fn deref_mut(&mut self) -> &mut Vec<u8> {
        &mut self.bytes
    }
}

impl AsRef<[u8]> for Buffer {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        let mut bytes = std::mem::take(&mut self.bytes);
        bytes.clear();
        let mut state = self.budget.state();
        if let Some(position) = state.leases.iter().position(|&lease| lease == self.lease) {
            state.leases.swap_remove(position);
        }
        if bytes.capacity() <= self.budget.limit {
            state.idle.push(bytes);
        }
        self.budget.returned.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn threads_together_stay_within_the_budget() {
        static BUDGET: Budget = Budget::new(1000);
        thread::scope(|scope| {
            for size in [300, 450, 600, 900] {
                scope.spawn(move || {
                    for _ in 0..200 {
                        let buffer = BUDGET.lease(size).unwrap();
                        assert!(buffer.is_empty() && buffer.capacity() >= size as usize);
                        let state = BUDGET.state();
                        let idle: usize = state.idle.iter().map(Vec::capacity).sum();
                        assert!(state.leased() + idle <= 1000);
                    }
                });
            }
        });
    }

    #[test]
    fn neither_a_large_request_nor_a_second_one_waits_for_ever() {
        static BUDGET: Budget = Budget::new(1000);
        let large = BUDGET.lease(5000).unwrap();
        let second = BUDGET.lease(10).unwrap();
        assert!(large.capacity() >= 5000 && second.capacity() >= 10);
    }

    #[test]
    fn an_impossible_request_fails() {
        assert!(matches!(lease(u64::MAX), Err(BinaryError::OverLimit(_))));
    }
}
