//! Device memory: separate allocations, with nothing between them.

use std::sync::atomic::AtomicU8;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::fault::Cause;
use crate::sparse::Sparse;
use crate::wave::POISON;
use crate::window::Window;

/// How far from an allocation a stray address is still described by it.
const NEARBY: u64 = 1 << 33;
/// How far from an allocation a read may stray without ending the launch. A GPU maps memory in
/// pieces larger than this, so such a read seldom faults there.
const OVER_READ: u64 = 1 << 20;

/// A GPU's memory, which launches on several threads may share.
#[derive(Default)]
pub struct Memory<'a> {
    /// Sorted by address.
    allocations: Vec<Allocation<'a>>,
    atomics: Mutex<()>,
}

struct Allocation<'a> {
    name: String,
    address: u64,
    contents: Contents<'a>,
}

enum Contents<'a> {
    Writable(Vec<AtomicU8>),
    ReadOnly(Vec<u8>),
    Borrowed(&'a [u8]),
    Shared(&'a [AtomicU8]),
    /// Only its length is left, for faults to name it.
    Freed(u64),
    Sparse {
        bytes: Sparse,
        writable: bool,
    },
}

impl Allocation<'_> {
    #[inline(always)]
    fn window(&self) -> Window<'_> {
        match &self.contents {
            Contents::Writable(bytes) => Window::shared(bytes),
            Contents::ReadOnly(bytes) => Window::reading(bytes),
            Contents::Borrowed(bytes) => Window::reading(bytes),
            Contents::Shared(bytes) => Window::shared(bytes),
            Contents::Sparse { .. } | Contents::Freed(_) => Window::EMPTY,
        }
    }

    fn len(&self) -> u64 {
        match &self.contents {
            Contents::Sparse { bytes, .. } => bytes.length(),
            Contents::Freed(length) => *length,
            _ => self.window().len(),
        }
    }

    #[inline]
    fn read(&self, offset: u64, into: &mut [u8]) -> bool {
        match &self.contents {
            Contents::Sparse { bytes, .. } => bytes.read(offset, into),
            _ => self.window().read(offset, into),
        }
    }

    #[inline]
    fn write(&self, offset: u64, from: &[u8]) -> bool {
        match &self.contents {
            Contents::Sparse { bytes, writable } => *writable && bytes.write(offset, from),
            _ => self.window().write(offset, from),
        }
    }

    fn distance(&self, address: u64) -> u64 {
        let end = self.address.saturating_add(self.len());
        address.abs_diff(address.clamp(self.address, end))
    }
}

impl<'a> Memory<'a> {
    /// Adds an allocation, which must not overlap another. Faults call it by `name`.
    pub fn map(&mut self, name: &str, address: u64, bytes: Vec<u8>, writable: bool) {
        let contents = match writable {
            true => Contents::Writable(bytes.into_iter().map(AtomicU8::new).collect()),
            false => Contents::ReadOnly(bytes),
        };
        self.insert(name, address, contents);
    }

    /// Adds a read-only allocation without copying it.
    pub fn map_borrowed(&mut self, name: &str, address: u64, bytes: &'a [u8]) {
        self.insert(name, address, Contents::Borrowed(bytes));
    }

    /// Adds an allocation that others may also reach.
    pub fn map_shared(&mut self, name: &str, address: u64, bytes: &'a [AtomicU8]) {
        self.insert(name, address, Contents::Shared(bytes));
    }

    /// Marks where an allocation was, so that a fault there says so.
    pub fn map_freed(&mut self, name: &str, address: u64, length: u64) {
        self.insert(name, address, Contents::Freed(length));
    }

    /// Adds an allocation that may be far larger than the host's memory.
    pub fn map_sparse(&mut self, name: &str, address: u64, bytes: Sparse, writable: bool) {
        self.insert(name, address, Contents::Sparse { bytes, writable });
    }

    /// The sparse allocation that starts at `address`.
    pub fn sparse(&self, address: u64) -> Option<&Sparse> {
        let (start, bytes) = self.sparse_near(address)?;
        (start == address).then_some(bytes)
    }

    /// The address and bytes of the allocation that `address` may lie in, if that is sparse.
    pub(crate) fn sparse_near(&self, address: u64) -> Option<(u64, &Sparse)> {
        let allocation = self.before(address)?;
        match &allocation.contents {
            Contents::Sparse { bytes, .. } => Some((allocation.address, bytes)),
            _ => None,
        }
    }

    /// Takes out the allocation that starts at `address`, and gives its bytes if it holds them whole.
    pub fn unmap(&mut self, address: u64) -> Option<Vec<u8>> {
        let index = self.allocations.iter().position(|a| a.address == address)?;
        Some(match self.allocations.remove(index).contents {
            Contents::Writable(bytes) => bytes.into_iter().map(AtomicU8::into_inner).collect(),
            Contents::ReadOnly(bytes) => bytes,
            Contents::Borrowed(bytes) => bytes.to_vec(),
            Contents::Sparse { .. } | Contents::Shared(_) | Contents::Freed(_) => return None,
        })
    }

    fn insert(&mut self, name: &str, address: u64, contents: Contents<'a>) {
        let allocation = Allocation {
            name: name.to_owned(),
            address,
            contents,
        };
        let index = self.allocations.partition_point(|a| a.address < address);
        self.allocations.insert(index, allocation);
    }

    /// The last allocation that starts at or before `address`.
    #[inline(always)]
    fn before(&self, address: u64) -> Option<&Allocation<'a>> {
        let after = self.allocations.partition_point(|a| a.address <= address);
        self.allocations.get(after.wrapping_sub(1))
    }

    /// The address and bytes of the allocation that `address` may lie in, for many lanes to use
    /// at once. It is empty for stores that are not allowed, and for a sparse allocation.
    #[inline(always)]
    pub(crate) fn window(&self, address: u64, stores: bool) -> (u64, Window<'_>) {
        let allowed = |it: &&Allocation<'_>| match it.contents {
            Contents::Writable(_) | Contents::Shared(_) => true,
            Contents::ReadOnly(_) | Contents::Borrowed(_) => !stores,
            Contents::Sparse { .. } | Contents::Freed(_) => false,
        };
        (self.before(address).filter(allowed))
            .map_or((address, Window::EMPTY), |it| (it.address, it.window()))
    }

    /// `false` unless all the bytes lie in one allocation.
    #[inline]
    pub(crate) fn read(&self, address: u64, bytes: &mut [u8]) -> bool {
        (self.before(address)).is_some_and(|it| it.read(address - it.address, bytes))
    }

    /// Reads what there is, with poison for the rest. `false` if no allocation is close.
    #[cold]
    pub(crate) fn read_past(&self, address: u64, bytes: &mut [u8]) -> bool {
        for (index, byte) in bytes.iter_mut().enumerate() {
            let address = address.wrapping_add(index as u64);
            *byte = POISON.to_le_bytes()[address as usize % 4];
            self.read(address, std::slice::from_mut(byte));
        }
        (self.nearest(address)).is_some_and(|it| it.distance(address) < OVER_READ)
    }

    /// `false` unless all the bytes lie in one allocation that may be written.
    #[inline]
    pub(crate) fn write(&self, address: u64, bytes: &[u8]) -> bool {
        (self.before(address)).is_some_and(|it| it.write(address - it.address, bytes))
    }

    /// Keeps the atomic instructions of other threads out.
    pub(crate) fn lock_atomics(&self) -> MutexGuard<'_, ()> {
        self.atomics.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn nearest(&self, address: u64) -> Option<&Allocation<'a>> {
        let after = self.allocations.partition_point(|a| a.address <= address);
        let neighbours = self.allocations[after.saturating_sub(1)..].iter().take(2);
        neighbours.min_by_key(|it| it.distance(address))
    }

    /// A byte of an allocation, in words.
    pub(crate) fn describe(&self, address: u64) -> String {
        let within =
            |it: &Allocation<'_>| format!("offset {} of {}", address - it.address, it.name);
        self.before(address).map(within).unwrap_or_default()
    }

    /// Describes an access that failed.
    #[cold]
    pub(crate) fn stray(&self, verb: &'static str, address: u64, bytes: usize) -> Cause {
        let nearest = (self.nearest(address)).filter(|it| it.distance(address) < NEARBY);
        let whereabouts = match nearest {
            None => "far from every allocation".to_owned(),
            Some(it) if address < it.address => {
                let (gap, name) = (it.address - address, &it.name);
                format!("{gap} bytes before the start of {name}")
            }
            Some(it) => {
                let (offset, name, length) = (address - it.address, &it.name, it.len());
                match offset + bytes as u64 <= length {
                    _ if matches!(it.contents, Contents::Freed(_)) => {
                        format!("offset {offset} of {name}, which has been freed")
                    }
                    true => format!("offset {offset} of {name}, which is read-only"),
                    false => format!("offset {offset} of {name}, which has {length} bytes"),
                }
            }
        };
        Cause::StrayAccess {
            verb,
            bytes,
            address,
            whereabouts,
        }
    }
}
