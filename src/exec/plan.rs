//! Kernel launches as plain data, which the interpreter, a GPU and a child process all accept.
//!
//! A plan holds no addresses. Each back end places the buffers where it likes and then asks for
//! the bytes with [`Data::resolve`].

mod scatter;

use serde::{Deserialize, Serialize};

pub(crate) use self::scatter::{Lines, Placement, Scatter};
use super::problem::Layout;

/// The position of a buffer in [`Plan::buffers`].
pub(crate) type BufferId = usize;

/// The position of a code object among those that come with a plan.
pub(crate) type CodeId = usize;

/// A place inside one of a plan's buffers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Pointer {
    pub(crate) buffer: BufferId,
    pub(crate) offset: u64,
}

impl Pointer {
    /// The first byte of `buffer`.
    pub(crate) fn to(buffer: BufferId) -> Self {
        Self { buffer, offset: 0 }
    }
}

/// Bytes, some of which stand for 64-bit pointers. A null pointer is just eight zero bytes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Data {
    pub(crate) bytes: Vec<u8>,
    /// Where in `bytes` each pointer goes, and what it points to.
    pub(crate) pointers: Vec<(usize, Pointer)>,
}

impl Data {
    /// The bytes with their pointers filled in, given the address of each buffer. `None` if a
    /// pointer names no buffer or does not fit in the bytes.
    pub(crate) fn resolve(&self, addresses: &[u64]) -> Option<Vec<u8>> {
        let mut bytes = self.bytes.clone();
        for &(at, pointer) in &self.pointers {
            let address = addresses.get(pointer.buffer)?.wrapping_add(pointer.offset);
            *bytes.get_mut(at..)?.first_chunk_mut()? = address.to_le_bytes();
        }
        Some(bytes)
    }

    /// What follows the first `length` bytes.
    pub(crate) fn after(&self, length: usize) -> Self {
        let moved = |&(at, to): &(usize, Pointer)| Some((at.checked_sub(length)?, to));
        Self {
            bytes: self.bytes.get(length..).unwrap_or_default().to_vec(),
            pointers: self.pointers.iter().filter_map(moved).collect(),
        }
    }

    /// Adds `more` at the end.
    pub(crate) fn append(&mut self, more: Self) {
        let start = self.bytes.len();
        let moved = more.pointers.into_iter().map(|(at, to)| (start + at, to));
        self.pointers.extend(moved);
        self.bytes.extend(more.bytes);
    }
}

impl From<Vec<u8>> for Data {
    fn from(bytes: Vec<u8>) -> Self {
        Self {
            bytes,
            pointers: Vec::new(),
        }
    }
}

/// One allocation of device memory, exactly as long as its contents unless it is scattered.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Buffer {
    /// What findings call it, such as `A` or `workspace`.
    pub(crate) name: String,
    pub(crate) contents: Data,
    /// Whether the kernel may write to it. Only these buffers need to be read back.
    pub(crate) writable: bool,
    /// Only the interpreter takes a buffer that has one.
    #[serde(skip)]
    pub(crate) scatter: Option<Scatter>,
}

/// One kernel on one grid.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Launch {
    pub(crate) code: CodeId,
    /// The kernel's name, without `.kd`.
    pub(crate) kernel: String,
    /// The number of workgroups (not threads) along x, y and z.
    pub(crate) grid: [u32; 3],
    /// The threads of one workgroup along x, y and z.
    pub(crate) workgroup: [u32; 3],
    /// The LDS that a workgroup gets on top of what the kernel declares.
    pub(crate) dynamic_lds_bytes: u32,
    /// Whether the interpreter lets the last wave of a workgroup go first. A GPU picks its own order.
    pub(crate) reverses_waves: bool,
    /// What the caller passes. The back end adds the hidden arguments.
    pub(crate) arguments: Data,
}

impl Launch {
    /// The code object of the kernel that is being tried.
    pub(crate) const OWN_CODE: CodeId = 0;
    /// That of the kernels which run before and after it.
    pub(crate) const HELPER_CODE: CodeId = 1;
}

/// Launches that run one after another on the same buffers. Their code is given separately.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Plan {
    pub(crate) buffers: Vec<Buffer>,
    pub(crate) launches: Vec<Launch>,
    /// For each launch, the only workgroups to run. Empty if all do, as they must on a GPU.
    #[serde(skip)]
    pub(crate) chosen: Vec<Vec<[u32; 3]>>,
    /// The buffers of flags and counters, which workgroups share. The runtime clears them only once,
    /// so the launches must leave them as zeros.
    pub(crate) synchronizers: Vec<BufferId>,
    /// The parts of a split sum that a helper kernel adds up, if the plan holds all of them.
    #[serde(skip)]
    pub(crate) partial_sums: Option<(BufferId, Layout)>,
}

impl Plan {
    pub(crate) fn add_buffer(&mut self, name: String, contents: Data, writable: bool) -> BufferId {
        self.buffers.push(Buffer {
            name,
            contents,
            writable,
            scatter: None,
        });
        self.buffers.len() - 1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn data(at: usize, buffer: BufferId) -> Data {
        Data {
            bytes: vec![7; 12],
            pointers: vec![(at, Pointer { buffer, offset: 2 })],
        }
    }

    #[test]
    fn pointers_need_no_alignment() {
        let bytes = data(4, 1).resolve(&[0, 0x1_0000_0100]);
        assert_eq!(bytes, Some(vec![7, 7, 7, 7, 2, 1, 0, 0, 1, 0, 0, 0]));
    }

    #[test]
    fn a_pointer_must_fit_and_name_a_buffer() {
        assert_eq!(data(5, 0).resolve(&[0]), None);
        assert_eq!(data(0, 1).resolve(&[0]), None);
    }
}
