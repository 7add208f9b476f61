//! Starts the threads that every command shares.

use std::num::NonZeroUsize;

use crate::failure::Failure;

/// glibc sets aside 64 MiB of address space for each thread that allocates. Under a cap on that
/// space, the threads may take a quarter of it, or none would be left for the files.
const ADDRESS_SPACE_PER_THREAD: usize = 4 * (64 << 20);

/// More threads than this for each core only wait for each other.
const MOST_THREADS_PER_CORE: usize = 16;

pub(super) fn start(asked: Option<NonZeroUsize>) -> Result<(), Failure> {
    let cores = || std::thread::available_parallelism().map_or(1, usize::from);
    let asked = asked.map(|it| it.get().min(MOST_THREADS_PER_CORE * cores()));
    // This thread works too, which spares a hand-over at every parallel step.
    let mut pool = rayon::ThreadPoolBuilder::new().use_current_thread();
    if let Some(cap) = address_space_cap() {
        let room = (cap / ADDRESS_SPACE_PER_THREAD).max(1);
        pool = pool.num_threads(asked.unwrap_or_else(cores).min(room));
    } else if let Some(asked) = asked {
        pool = pool.num_threads(asked);
    }
    pool.build_global()
        .map_err(|error| Failure::new(format!("cannot start threads: {error}")))
}

/// What `ulimit -v` has set, in bytes. Only Linux has this file.
fn address_space_cap() -> Option<usize> {
    let limits = std::fs::read_to_string("/proc/self/limits").ok()?;
    let mut lines = limits.lines();
    let limit = lines.find_map(|line| line.strip_prefix("Max address space"))?;
    limit.split_whitespace().next()?.parse().ok()
}
