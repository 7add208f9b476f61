//! How a solution's kernel is launched: its `sizeMapping` and its `internalArgsSupport`.

use super::scalar::{level, switch};
use crate::formats::msgpack::{Error, Reader};

/// How a problem is divided among workgroups. Releases differ in their keys, so each has a default.
#[derive(Clone, Debug)]
pub(crate) struct SizeMapping {
    /// Threads in a workgroup.
    pub(crate) workgroup_size: u64,
    /// The rows and columns of D that one workgroup computes.
    pub(crate) macro_tile: [u32; 2],
    /// How much of K one pass of the main loop takes.
    pub(crate) depth_u: u32,
    /// How many workgroups share one sum. At -1, the host chooses at run time.
    pub(crate) global_split: i32,
    /// The most partial sums that one conversion kernel is unrolled for.
    pub(crate) global_split_unroll: u32,
    pub(crate) is_split_coalesced: bool,
    pub(crate) is_split_round_robin: bool,
    pub(crate) accumulation: Accumulation,
    pub(crate) workspace_bytes_per_element: u32,
    pub(crate) stagger_u: u32,
    pub(crate) stagger_stride_shift: u32,
    pub(crate) stagger_u_mapping: u32,
    pub(crate) workgroup_mapping: i32,
    pub(crate) mapping_xcc: i32,
    pub(crate) mapping_xcc_group: i32,
    /// Whether its kernel is compiled from HIP and not assembled.
    pub(crate) is_source: bool,
    /// Whether it names a custom kernel.
    pub(crate) is_custom: bool,
    pub(crate) fuses_activation: bool,
    pub(crate) is_stream_k: bool,
    pub(crate) is_stream_k_atomic: bool,
    /// Whether Stream-K divides the passes of all tiles evenly, and gives no workgroup whole ones.
    pub(crate) shares_all_tiles: bool,
    /// Whether a fixed number of workgroups takes all tiles in turn.
    pub(crate) is_persistent: bool,
    /// Whether those workgroups take the tiles of all batches, and not of one.
    pub(crate) persists_over_batches: bool,
    pub(crate) packs_dimensions: bool,
}

/// `globalAccumulation`: where the parts of a split sum go.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Accumulation {
    /// They are added to D.
    IntoD,
    /// They are added to one slice of a workspace.
    SingleBuffer,
    /// Each has a slice of the workspace.
    MultipleBuffers,
    /// The last workgroup to arrive sums them. In classic Tensile this number belongs to Stream-K.
    Fused,
    /// Stream-K's partial tiles in TensileLite, and any later number.
    Other,
}

impl Accumulation {
    /// Whether all parts are added to one place, which must then be set first.
    pub(crate) fn adds_in_place(self) -> bool {
        matches!(self, Self::IntoD | Self::SingleBuffer)
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self, Error> {
        Ok(match level(reader)? {
            0 => Self::IntoD,
            1 => Self::SingleBuffer,
            2 => Self::MultipleBuffers,
            3 => Self::Fused,
            _ => Self::Other,
        })
    }
}

impl Default for SizeMapping {
    fn default() -> Self {
        Self {
            workgroup_size: 0,
            macro_tile: [0; 2],
            depth_u: 0,
            global_split: 1,
            global_split_unroll: 0,
            is_split_coalesced: false,
            is_split_round_robin: false,
            accumulation: Accumulation::IntoD,
            workspace_bytes_per_element: 0,
            stagger_u: 0,
            stagger_stride_shift: 0,
            stagger_u_mapping: 0,
            workgroup_mapping: 0,
            mapping_xcc: 0,
            mapping_xcc_group: 0,
            is_source: false,
            is_custom: false,
            fuses_activation: false,
            is_stream_k: false,
            is_stream_k_atomic: false,
            shares_all_tiles: false,
            is_persistent: false,
            persists_over_batches: false,
            packs_dimensions: false,
        }
    }
}

impl SizeMapping {
    pub(super) fn read(reader: &mut Reader<'_>) -> Result<Self, Error> {
        let mut mapping = Self::default();
        for _ in 0..reader.map()? {
            mapping.read_field(reader)?;
        }
        Ok(mapping)
    }

    fn read_field(&mut self, reader: &mut Reader<'_>) -> Result<(), Error> {
        match reader.key()? {
            b"workGroup" => {
                self.workgroup_size = 1;
                for _ in 0..reader.array()? {
                    self.workgroup_size = self.workgroup_size.saturating_mul(reader.integer()?);
                }
            }
            b"macroTile" => {
                for position in 0..reader.array()? {
                    match self.macro_tile.get_mut(position) {
                        Some(extent) => *extent = reader.integer()?,
                        None => reader.skip()?,
                    }
                }
            }
            b"depthU" => self.depth_u = reader.integer()?,
            b"globalSplitU" => self.global_split = reader.integer()?,
            b"globalSplitUPGR" => self.global_split_unroll = reader.integer()?,
            b"globalSplitUCoalesced" => self.is_split_coalesced = switch(reader)?,
            b"globalSplitUWorkGroupMappingRoundRobin" => {
                self.is_split_round_robin = switch(reader)?
            }
            b"globalAccumulation" => self.accumulation = Accumulation::read(reader)?,
            b"workspaceSizePerElemC" => self.workspace_bytes_per_element = reader.integer()?,
            b"staggerU" => self.stagger_u = reader.integer()?,
            b"staggerStrideShift" => self.stagger_stride_shift = reader.integer()?,
            b"staggerUMapping" => self.stagger_u_mapping = reader.integer()?,
            b"workGroupMapping" => self.workgroup_mapping = reader.integer()?,
            b"workGroupMappingXCC" => self.mapping_xcc = reader.integer()?,
            b"workGroupMappingXCCGroup" => self.mapping_xcc_group = reader.integer()?,
            b"sourceKernel" => self.is_source = level(reader)? != 0,
            b"CustomKernelName" => self.is_custom = switch(reader)?,
            b"activationFused" => self.fuses_activation = switch(reader)?,
            b"streamK" => {
                let kind = level(reader)?;
                self.is_stream_k |= kind != 0;
                self.shares_all_tiles = kind == 1;
            }
            b"streamKAtomic" => self.is_stream_k_atomic = level(reader)? != 0,
            // TensileLite 5 has this in place of `streamK`.
            b"tileProcessingStrategy" => match reader.key()? {
                b"None" => {}
                b"StreamK" => self.is_stream_k = true,
                _ => self.is_persistent = true,
            },
            b"persistentKernel" => self.is_persistent |= switch(reader)?,
            b"persistentKernelAlongBatch" => self.persists_over_batches = switch(reader)?,
            b"packBatchDims" | b"packSummationDims" => self.packs_dimensions |= switch(reader)?,
            _ => reader.skip()?,
        }
        Ok(())
    }
}

/// Which launch parameters a TensileLite kernel takes as arguments, and in which layout.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ArgumentSupport {
    pub(crate) version: u32,
    /// Whether the arguments start with a header that single and grouped launches share. `None`
    /// in releases that do not record it.
    pub(crate) is_universal: Option<bool>,
    pub(crate) takes_split: bool,
    pub(crate) takes_mapping: bool,
    pub(crate) takes_stagger: bool,
    pub(crate) uses_space_filling_curve: bool,
    /// Whether it has the key for that, as catalogs do from ROCm 7.2 on.
    pub(crate) is_of_7_2: bool,
}

impl ArgumentSupport {
    pub(super) fn read(reader: &mut Reader<'_>) -> Result<Self, Error> {
        let mut support = Self::default();
        for _ in 0..reader.map()? {
            match reader.key()? {
                b"version" => support.version = reader.integer()?,
                b"useUniversalArgs" => support.is_universal = Some(switch(reader)?),
                b"gsu" => support.takes_split = switch(reader)?,
                b"wgm" => support.takes_mapping = switch(reader)?,
                b"staggerU" => support.takes_stagger = switch(reader)?,
                b"useSFC" => {
                    support.uses_space_filling_curve = switch(reader)?;
                    support.is_of_7_2 = true;
                }
                _ => reader.skip()?,
            }
        }
        Ok(support)
    }
}
