//! Workgroups that store different values to one byte of an output. Atomics may share bytes.

use crate::fault::Cause;
use crate::memory::Memory;
use crate::simd::Simd;
use crate::wave::Lanes;
use crate::window::Window;

/// For each byte of some allocations, a tag of the workgroup that has stored to it, or 0.
#[derive(Default)]
pub(crate) struct Owners {
    /// By the address of the allocation.
    tags: Vec<(u64, Vec<u8>)>,
    /// That of the running workgroup. Every 255th has the same, so those are not told apart.
    pub(crate) tag: u8,
}

impl Owners {
    pub(crate) fn new(outputs: &[u64], memory: &Memory<'_>) -> Self {
        let blank = |&address: &u64| {
            (
                address,
                vec![0; memory.window(address, true).1.len() as usize],
            )
        };
        Self {
            tags: outputs.iter().map(blank).collect(),
            tag: 0,
        }
    }

    pub(crate) fn tag_of(workgroup_number: usize) -> u8 {
        (workgroup_number % 255) as u8 + 1
    }

    /// The tags from `address` on, which are none outside the outputs.
    #[inline]
    fn from(&mut self, address: u64) -> &mut [u8] {
        let rest = (self.tags.iter_mut()).find_map(|(start, tags)| {
            tags.get_mut(usize::try_from(address.checked_sub(*start)?).ok()?..)
        });
        rest.unwrap_or_default()
    }

    /// Tags the bytes that a row of lanes is about to store to a window at `address`. It leaves out
    /// the lanes that meet another workgroup's bytes, and gives those.
    #[inline(always)]
    pub(crate) fn claim<const N: usize>(
        &mut self,
        simd: Simd,
        (address, length): (u64, u64),
        offsets: &Lanes,
        enabled: u32,
    ) -> u32 {
        let own = Lanes([u32::from_ne_bytes([self.tag; 4]); _]);
        let tags = Window::exclusive(self.from(address)).part(0..length);
        if tags.len() == 0 {
            return 0;
        }
        let found = tags.gather::<N>(simd, offsets);
        let any = Lanes::from_fn(|lane| {
            found[0][lane] | found[1][lane] | found[2][lane] | found[3][lane]
        });
        let taken = !simd.below(&any, 1) & enabled;
        tags.scatter::<N>(simd, offsets, enabled & !taken, [&own; 4]);
        taken
    }

    /// Tags the bytes that one lane is about to store, unless it changes another workgroup's.
    pub(crate) fn claim_bytes(
        &mut self,
        memory: &Memory<'_>,
        address: u64,
        new: &[u8],
    ) -> Result<(), Cause> {
        let own = self.tag;
        for (index, (tag, &new)) in self.from(address).iter_mut().zip(new).enumerate() {
            let (address, mut old) = (address + index as u64, [0]);
            if *tag == 0 {
                *tag = own;
            } else if *tag != own && memory.read(address, &mut old) && old != [new] {
                return Err(Cause::OutputRace(memory.describe(address)));
            }
        }
        Ok(())
    }
}
