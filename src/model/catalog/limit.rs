//! The predicates that only a large problem can break.

use serde_json::Value;

/// The runtime's bound on a grid.
const MOST_WORKGROUPS: u64 = 1 << 24;

/// A bound that only a large problem can break.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Limit {
    /// Offsets into A and into B fit in 32 bits.
    InputOffsets([Reach; 2]),
    /// Offsets into C fit in 32 bits, unless beta is 0.
    OffsetsInC(Reach),
    OffsetsInD(Reach),
    /// The grid for this tile and split is not too large.
    Workgroups {
        tile: [u64; 2],
        split: u64,
    },
    /// The counters of a fused split fit in the synchronizer.
    Counters {
        tile: [u64; 2],
        per_tile: u64,
        /// Whether each batch has counters of its own, in a synchronizer ten times as large.
        counts_batches: bool,
    },
}

/// How far into a matrix one workgroup reads or writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Reach {
    pub(crate) columns: u64,
    /// Elements beyond those columns.
    pub(crate) shift: u64,
}

/// What a [`Limit`] asks about a problem.
pub(crate) struct Extents {
    /// M, N and the batch.
    pub(crate) sizes: [u64; 3],
    /// The leading dimension of each of A, B, C and D, and the bytes of one of its elements.
    pub(crate) matrices: [(u64, u64); 4],
}

impl Limit {
    /// The runtime's bound on the counters of a fused split.
    pub(crate) const SYNCHRONIZER_COUNTERS: u64 = 40960;

    pub(crate) fn admits(self, extents: &Extents) -> bool {
        let ([m, n, batch], [a, b, c, d]) = (extents.sizes, extents.matrices);
        let fits = |(leading, bytes), Reach { columns, shift }| {
            let elements = product(&[leading, columns]).saturating_add(shift);
            product(&[elements, bytes]) < 1 << 32
        };
        let tiles = |[rows, columns]: [u64; 2]| {
            product(&[m.div_ceil(rows.max(1)), n.div_ceil(columns.max(1))])
        };
        match self {
            Self::InputOffsets([in_a, in_b]) => fits(a, in_a) && fits(b, in_b),
            Self::OffsetsInC(reach) => fits(c, reach),
            Self::OffsetsInD(reach) => fits(d, reach),
            Self::Workgroups { tile, split } => {
                product(&[tiles(tile), split, batch]) <= MOST_WORKGROUPS
            }
            Self::Counters {
                tile,
                per_tile,
                counts_batches,
            } => {
                let (batch, room) = if counts_batches { (batch, 10) } else { (1, 1) };
                product(&[tiles(tile), per_tile, batch]) <= room * Self::SYNCHRONIZER_COUNTERS
            }
        }
    }
}

/// The product, or the largest number if that is less.
pub(crate) fn product(factors: &[u64]) -> u64 {
    (factors.iter()).fold(1, |all, &one| all.saturating_mul(one))
}

pub(super) fn limit(name: &str, value: &Value) -> Option<Limit> {
    let reach = |columns: &Value, shift| {
        let columns = columns.as_u64()?;
        Some(Reach { columns, shift })
    };
    let number = |position: usize| value[position].as_u64();
    Some(match name {
        "BufferLoadOffsetLimitCheck" => Limit::InputOffsets([
            reach(&value["DUorMT0"], value["ShiftPtrElemA"].as_u64()?)?,
            reach(&value["DUorMT1"], value["ShiftPtrElemB"].as_u64()?)?,
        ]),
        "BufferLoadOffsetLimitCheck_Beta" => Limit::OffsetsInC(reach(value, 0)?),
        "BufferStoreOffsetLimitCheck" => Limit::OffsetsInD(reach(value, 0)?),
        "WorkgroupNumberCheck" => Limit::Workgroups {
            tile: [number(0)?, number(1)?],
            split: value[2].as_i64()?.max(1).unsigned_abs(),
        },
        // Later releases count waves in place of threads, and add the split.
        "SynchronizerSizeCheck" if !value[5].is_null() => Limit::Counters {
            tile: [number(0)?, number(1)?],
            per_tile: match value[5].as_i64()? {
                -1 | 1 => 0,
                _ => product(&[number(2)?, number(3)?, number(4)?]),
            },
            counts_batches: true,
        },
        "SynchronizerSizeCheck" => Limit::Counters {
            tile: [number(0)?, number(1)?],
            // The last number counts threads, of which 64 share a counter.
            per_tile: product(&[number(2)?, number(3)?, number(4)? / 64]),
            counts_batches: false,
        },
        _ => return None,
    })
}
