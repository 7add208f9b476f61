//! What a kernel tells of itself: its arguments, its tile, its threads and its waves.

use super::launch::{integers, product};
use super::{CustomKernel, Directive};
use crate::formats::span::Span;
use crate::formats::yaml::Node;
use crate::model::kernel_name::tile_in;

/// An argument in the metadata that the host must pass.
pub(crate) struct Taken<'a> {
    pub(crate) span: Span,
    pub(crate) name: Option<&'a str>,
    pub(crate) start: i64,
    pub(crate) end: i64,
    pub(crate) is_pointer: bool,
}

impl CustomKernel {
    /// A key of its entry in `amdhsa.kernels`. `None` too if it is unclear which entry that is.
    pub(crate) fn described(&self, key: &str) -> Option<&Node> {
        let description = self.description()?;
        let is_named = description.get(".name").and_then(Node::text) == Some(self.name());
        description
            .get(key)
            .filter(|_| is_named || self.descriptions().len() == 1)
    }

    /// A number in its entry in `amdhsa.kernels`, and where it stands.
    pub(crate) fn described_number(&self, key: &str) -> Option<(i64, Span)> {
        let node = self.described(key)?;
        Some((node.integer()?, node.span))
    }

    /// Its arguments, less those that the runtime adds. `None` if the metadata does not place them.
    pub(crate) fn taken(&self) -> Option<Vec<Taken<'_>>> {
        let mut taken = Vec::new();
        for argument in self.described(".args")?.items()? {
            let text = |key| argument.get(key).and_then(Node::text);
            let kind = text(".value_kind").unwrap_or_default();
            if !kind.starts_with("hidden_") {
                let start = argument.get(".offset")?.integer()?;
                taken.push(Taken {
                    span: argument.span,
                    name: text(".name"),
                    start,
                    end: start.checked_add(argument.get(".size")?.integer()?)?,
                    is_pointer: kind == "global_buffer",
                });
            }
        }
        Some(taken)
    }

    /// The `MT<rows>x<columns>x<depth>` in its name.
    pub(crate) fn named_tile(&self) -> Option<[i64; 3]> {
        tile_in(self.name())
    }

    /// The rows and columns of the tile that its `custom.config` gives, and where it does.
    pub(crate) fn stated_tile(&self) -> Option<([i64; 2], Span)> {
        if let Some(block) = self.launch_block() {
            let tile = block.get("macrotile")?;
            let [rows, columns, _] = integers(tile)?;
            return (rows > 0 && columns > 0).then_some(([rows, columns], tile.span));
        }
        let config = self.config()?;
        let instruction = config.get("MatrixInstruction")?;
        let ([m, n, _, blocks], tile, group) = match integers(instruction) {
            Some([m, n, k, blocks, _, t0, t1, g0, g1]) => ([m, n, k, blocks], [t0, t1], [g0, g1]),
            None => (
                integers(instruction)?,
                integers(config.get("MIWaveTile")?)?,
                integers(config.get("MIWaveGroup")?)?,
            ),
        };
        // An oblong instruction, or one of several blocks, may lie in the tile in several ways.
        let sides = [0, 1].map(|side| product(&[m, tile[side], group[side]]));
        (m == n && blocks == 1).then_some((sides, instruction.span))
    }

    /// The lanes in each of its waves, and where it says so. The GPU goes by the directive.
    pub(crate) fn wave_size(&self) -> Option<(i64, Span)> {
        match self.directive(Directive::Wave32) {
            Some((0, span)) => Some((64, span)),
            Some((_, span)) => Some((32, span)),
            None => self.described_number(".wavefront_size"),
        }
    }
}
