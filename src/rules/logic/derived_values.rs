//! Stored values that follow from others, and so give away an edit by hand.

use super::File;
use crate::finding::{Report, Severity, declare_rule};
use crate::model::kernel_name::tile_in;
use crate::model::logic::{Key, Solution};

declare_rule! {
    /// ## What it does
    /// Checks that `MacroTile0`, `MacroTile1` and `NumThreads` are what the work group, thread tile
    /// and matrix instruction give. Custom kernels are exempt. It is a warning where only
    /// the stored value was edited, which the build puts right.
    ///
    /// ## Why it matters
    /// One side was edited by hand. The build derives the values again, so the kernel that ships is
    /// not the one that was tuned, or not the one that the edit asked for.
    ///
    /// ## How to fix
    /// Undo the edit, or generate the solution again.
    DERIVED_VALUE = "logic/derived-value", Error
}

declare_rule! {
    /// ## What it does
    /// Checks that the `MT<a>x<b>x<c>` in a solution's name is its macro tile and `DepthU`.
    ///
    /// ## Why it matters
    /// The solution was edited by hand, and profiles and waivers will call it by a wrong name.
    ///
    /// ## How to fix
    /// Generate the solution again, or correct the name.
    NAME_MISMATCH = "logic/name-mismatch", Warning
}

const SIDES: [(Key, Key, Key); 2] = [
    (Key::MacroTile0, Key::SubGroup0, Key::ThreadTile0),
    (Key::MacroTile1, Key::SubGroup1, Key::ThreadTile1),
];
const FROM_SUB_GROUP: &str = "`SubGroup` times `ThreadTile`";

/// Returns whether the stored macro tile is the kernel's.
pub(super) fn check(file: &File<'_>, solution: &Solution<'_>, report: &mut Report) -> bool {
    if solution.custom_kernel_name().is_some() {
        return true;
    }
    let contradiction = contradiction(file, solution);
    if let Some((key, found, formula, due)) = contradiction {
        let is_bookkeeping = formula == FROM_SUB_GROUP
            || key == Key::NumThreads && has_untouched_work_group(solution)
            || stored_side(solution, key) == Some(due);
        let what = format_args!("`{key}` is {found}, but {formula} is {due}");
        report.add(
            file.about(&DERIVED_VALUE, solution, key, what)
                .severity(Severity::error_unless(is_bookkeeping))
                .help("undo the edit, or generate the solution again"),
        );
    }
    if let (Some(named), [Some(m), Some(n), Some(depth)]) = (
        solution.name().and_then(tile_in),
        [Key::MacroTile0, Key::MacroTile1, Key::DepthU].map(|key| solution.integer(key)),
    ) && named != [m, n, if depth > 0 { depth } else { named[2] }]
    {
        let what = format_args!(
            "the name says MT{}x{}x{}, but the macro tile and `DepthU` are {m}x{n}x{depth}",
            named[0], named[1], named[2]
        );
        report.add(
            file.about(&NAME_MISMATCH, solution, Key::SolutionNameMin, what)
                .help("generate the solution again, or correct the name"),
        );
    }
    contradiction
        .is_none_or(|(key, _, formula, _)| key == Key::NumThreads || formula == FROM_SUB_GROUP)
}

/// The first stored value that is not the product of its factors. Only what is written counts:
/// a default is not an edit.
fn contradiction(
    file: &File<'_>,
    solution: &Solution<'_>,
) -> Option<(Key, i64, &'static str, i64)> {
    let number = |key| solution.value(key)?.integer();
    let pair = |key| solution.value(key)?.integers::<2>();
    let work_group = solution
        .value(Key::WorkGroup)
        .and_then(|value| value.integers::<3>());
    // Only version 5 reads the switch. Older generators set it from the instruction.
    let switch = solution.flag(Key::EnableMatrixInstruction);
    let uses_matrix_instruction = switch
        .filter(|_| file.logic.dialect.is_version_5())
        .or_else(|| {
            solution
                .value(Key::MatrixInstruction)
                .map(|it| it.is_truthy())
        })
        .or(switch)
        == Some(true);
    let (wave_tile, wave_group) = (pair(Key::MIWaveTile), pair(Key::MIWaveGroup));
    let block = solution
        .value(Key::MIBlock)
        .and_then(|value| value.integers::<6>());
    // With `SourceSwap` a non-square instruction may lie either way round in the tile.
    let is_oblong = block.is_some_and(|block| block[0] != block[1]);
    let is_either_way = is_oblong && solution.flag(Key::SourceSwap) == Some(true);
    let differs = |key, formula, factors: &[Option<i64>]| {
        let due = factors.iter().try_fold(1_i64, |product, factor| {
            Some(product.saturating_mul((*factor)?))
        })?;
        number(key)
            .filter(|&found| found != due)
            .map(|found| (key, found, formula, due))
    };

    let tile = SIDES
        .into_iter()
        .enumerate()
        .find_map(|(side, (tile, sub_group, thread_tile))| {
            let from_inputs = if uses_matrix_instruction && is_either_way {
                None
            } else if uses_matrix_instruction {
                let factors = [
                    block.map(|block| block[side]),
                    block.map(|block| block[4 + side]),
                    wave_tile.map(|tile| tile[side]),
                    wave_group.map(|group| group[side]),
                ];
                differs(
                    tile,
                    "the product of `MIBlock`, `MIWaveTile` and `MIWaveGroup`",
                    &factors,
                )
            } else {
                differs(
                    tile,
                    "`WorkGroup` times `ThreadTile`",
                    &[
                        work_group.map(|group| group[side]),
                        pair(Key::ThreadTile).map(|tile| tile[side]),
                    ],
                )
            };
            from_inputs.or_else(|| {
                differs(
                    tile,
                    FROM_SUB_GROUP,
                    &[number(sub_group), number(thread_tile)],
                )
            })
        });
    tile.or_else(|| {
        differs(
            Key::NumThreads,
            "the product of `WorkGroup`",
            &work_group?.map(Some),
        )
    })
    .or_else(|| {
        let waves = wave_group.filter(|_| uses_matrix_instruction)?;
        differs(
            Key::NumThreads,
            "the number of lanes in the waves of `MIWaveGroup`",
            &[
                Some(waves[0]),
                Some(waves[1]),
                number(Key::WavefrontSize),
                work_group.map(|group| group[2]),
            ],
        )
    })
}

/// A side of the macro tile, by the other values that were stored with it.
fn stored_side(solution: &Solution<'_>, tile: Key) -> Option<i64> {
    let &(_, sub_group, thread_tile) = SIDES.iter().find(|side| side.0 == tile)?;
    let number = |key| solution.value(key)?.integer();
    number(sub_group)?.checked_mul(number(thread_tile)?)
}

/// Whether `WorkGroup` still has the threads that were derived from it.
fn has_untouched_work_group(solution: &Solution<'_>) -> bool {
    let product = |numbers: [i64; 3]| numbers.into_iter().fold(1, i64::saturating_mul);
    let stored = [Key::SubGroup0, Key::SubGroup1, Key::LocalSplitU]
        .map(|key| solution.integer(key).unwrap_or(0));
    solution
        .integers(Key::WorkGroup)
        .is_some_and(|group| product(group) > 0 && product(group) == product(stored))
}
