//! A kernel launch as plain data, which the interpreter, a GPU and a child process all accept.
//!
//! A plan holds no addresses. Each back end places the buffers where it likes and then asks for
//! the bytes with [`Data::resolve`].

use serde::{Deserialize, Serialize};

/// The position of a buffer in [`Plan::buffers`].
pub(crate) type BufferId = usize;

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
}

impl From<Vec<u8>> for Data {
    fn from(bytes: Vec<u8>) -> Self {
        Self {
            bytes,
            pointers: Vec::new(),
        }
    }
}

/// One allocation of device memory, exactly as long as its contents.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Buffer {
    /// What findings call it, such as `A` or `workspace`.
    pub(crate) name: String,
    pub(crate) contents: Data,
    /// Whether the kernel may write to it. Only these buffers need to be read back.
    pub(crate) writable: bool,
}

/// Everything needed to launch one kernel of a code object that is given separately.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Plan {
    /// The kernel's name, without `.kd`.
    pub(crate) kernel: String,
    /// The number of workgroups (not threads) along x, y and z.
    pub(crate) grid: [u32; 3],
    /// The threads of one workgroup, which is one-dimensional.
    pub(crate) workgroup_size: u32,
    pub(crate) arguments: Data,
    pub(crate) buffers: Vec<Buffer>,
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
