use super::File;
use crate::finding::{Report, declare_rule};
use crate::model::logic::{Key, Solution};
use crate::model::tables::MatrixInstructions;
use crate::model::target::Isa;

declare_rule! {
    /// ## What it does
    /// Checks a solution's matrix instruction, and the values that follow from it. In TensileLite
    /// the instruction must also exist for the data type and the GPU, and `MIBlock` and
    /// `MIInputPerThread` must be what it gives. With `SourceSwap`, `MatrixInstM` and
    /// `MatrixInstN` are stored swapped.
    ///
    /// ## Why it matters
    /// The build rejects the solution, or generates a kernel from numbers that do not fit together.
    ///
    /// ## How to fix
    /// Generate the solution again. These values cannot be edited one at a time.
    MATRIX_INSTRUCTION = "logic/matrix-instruction", Error
}

/// The key at fault, and what is wrong with it.
type Fault = (Key, String);

pub(super) fn check(file: &File<'_>, solution: &Solution<'_>, report: &mut Report) {
    // A kernel that cannot be looked up may override any of these, and nine numbers are derived anew.
    let is_unsettled = solution.custom_kernel_name().is_some()
        && (solution.custom_kernel.is_none()
            || solution.integers::<9>(Key::MatrixInstruction).is_some());
    if !is_unsettled && let Err((key, what)) = judge(file, solution) {
        report.add(
            file.about(&MATRIX_INSTRUCTION, solution, key, what)
                .help("generate the solution again"),
        );
    }
}

fn judge(file: &File<'_>, solution: &Solution<'_>) -> Result<(), Fault> {
    let standard = file.logic.standard;
    let is_enabled = solution.flag(Key::EnableMatrixInstruction) == Some(true);
    let Some(instruction @ [m, n, k, blocks]) = solution.integers(Key::MatrixInstruction) else {
        let shown = || solution.shown(Key::MatrixInstruction);
        return match solution.flag(Key::MatrixInstruction) {
            // Older generators expand the nine-number form themselves.
            Some(true)
                if !standard.is_today()
                    && solution.integers::<9>(Key::MatrixInstruction).is_some() =>
            {
                Ok(())
            }
            Some(true) if standard.is_today() || is_enabled => Err((
                Key::MatrixInstruction,
                format!(
                    "`MatrixInstruction` is {}, and must be four numbers or none",
                    shown()
                ),
            )),
            Some(false) if is_enabled => Err((
                Key::EnableMatrixInstruction,
                "`EnableMatrixInstruction` is on, but `MatrixInstruction` is empty".to_owned(),
            )),
            _ => Ok(()),
        };
    };
    let expect = |key: Key, due: i64| match solution.integer(key) {
        Some(found) if found != due => Err((
            key,
            format!("`{key}` is {found}, but the instruction {instruction:?} makes it {due}"),
        )),
        _ => Ok(()),
    };
    let is_swapped = solution.flag(Key::SourceSwap) == Some(true)
        && (standard.is_today() || solution.integer(Key::MatrixInstM) == Some(n));
    let (stored_m, stored_n) = if is_swapped { (n, m) } else { (m, n) };
    for (key, due) in [
        (Key::MatrixInstM, stored_m),
        (Key::MatrixInstN, stored_n),
        (Key::MatrixInstK, k),
        (Key::MatrixInstB, blocks),
    ] {
        expect(key, due)?;
    }
    if !standard.dialect.is_lite() {
        return Ok(());
    }
    if !standard
        .vocabularies()
        .any(|tables| exists(&tables.matrix_instructions, instruction))
    {
        return Err((
            Key::MatrixInstruction,
            format!("there is no matrix instruction {instruction:?}"),
        ));
    }
    let (block_m, wave_group) = (
        solution.integer(Key::MatrixInstBM),
        solution.integers::<2>(Key::MIWaveGroup),
    );
    if standard.is_today() {
        let present = [
            (Key::MatrixInstBM, block_m.is_some(), "a number"),
            (
                Key::MIWaveTile,
                solution.integers::<2>(Key::MIWaveTile).is_some(),
                "two numbers",
            ),
            (Key::MIWaveGroup, wave_group.is_some(), "two numbers"),
        ];
        if let Some((key, _, due)) = present.into_iter().find(|&(_, is_present, _)| !is_present) {
            return Err((
                key,
                format!("`{key}` is {}, and must be {due}", solution.shown(key)),
            ));
        }
    }
    let Some(isa) = file.logic.header.isa().filter(|_| is_enabled) else {
        return Ok(());
    };
    if let Err(fault) = check_data_type(file, solution, instruction, isa) {
        return if solution.flag(Key::NoReject) == Some(true) {
            Ok(())
        } else {
            Err(fault)
        };
    }
    if let (Some(block_m), Some(wave_group)) = (block_m, wave_group) {
        check_block(solution, instruction, block_m, wave_group)?;
    }
    let Some(lanes) = solution
        .integer(Key::WavefrontSize)
        .filter(|&lanes| lanes > 0)
    else {
        return Ok(());
    };
    let inputs = if (Isa(10, 0, 0)..=Isa(11, 5, 3)).contains(&isa) {
        k
    } else {
        m * k * blocks / lanes
    };
    expect(Key::MIInputPerThread, inputs)?;
    if !file.logic.problem_type.flag("Sparse") {
        expect(Key::MIInputPerThreadMetadata, inputs)
    } else if inputs < 8 {
        Err((
            Key::MatrixInstruction,
            format!(
                "the instruction {instruction:?} gives a thread {inputs} inputs, and a sparse one needs 8"
            ),
        ))
    } else {
        Ok(())
    }
}

fn exists(known: &MatrixInstructions, instruction: [i64; 4]) -> bool {
    known
        .mfma
        .values()
        .chain(known.smfma.values())
        .chain([&known.wmma, &known.swmmac])
        .any(|list| list.contains(&instruction))
}

fn check_data_type(
    file: &File<'_>,
    solution: &Solution<'_>,
    instruction: [i64; 4],
    isa: Isa,
) -> Result<(), Fault> {
    let problem_type = &file.logic.problem_type;
    let keys = if solution.flag(Key::EnableF32XdlMathOp) == Some(true) {
        ["F32XdlMathOp"; 2]
    } else {
        ["MacDataTypeA", "MacDataTypeB"]
    };
    let [Some(a), Some(b)] = keys.map(|key| problem_type.letter(key)) else {
        return Ok(());
    };
    let is_sparse = problem_type.flag("Sparse");
    let serves = |known: &MatrixInstructions| {
        if isa.0 >= 10 {
            return if is_sparse {
                &known.swmmac
            } else {
                &known.wmma
            }
            .contains(&instruction);
        }
        let by_type = if is_sparse { &known.smfma } else { &known.mfma };
        let listed = match by_type.get(a).filter(|_| a == b) {
            Some(listed) => Some(listed),
            None => by_type
                .get(&format!("{a}{b}"))
                .or_else(|| by_type.get(&format!("{b}{a}"))),
        };
        let is_long_bfloat = || {
            a == "B"
                && solution.flag(Key::MFMA_BF16_1K) == Some(true)
                && by_type
                    .get("B1k")
                    .is_some_and(|long| long.contains(&instruction))
        };
        // A bundled table may lack a type that the user's generator has.
        listed.map_or(!file.logic.standard.is_checkout, |listed| {
            listed.contains(&instruction)
        }) || is_long_bfloat()
    };
    if file
        .logic
        .standard
        .vocabularies()
        .any(|tables| serves(&tables.matrix_instructions))
    {
        return Ok(());
    }
    let inputs = if a == b {
        a.to_owned()
    } else {
        format!("{a} and {b}")
    };
    Err((
        Key::MatrixInstruction,
        format!(
            "{isa} has no {} instruction {instruction:?} for {inputs} inputs",
            if is_sparse { "sparse" } else { "dense" }
        ),
    ))
}

fn check_block(
    solution: &Solution<'_>,
    [m, n, k, blocks]: [i64; 4],
    block_m: i64,
    [waves_m, waves_n]: [i64; 2],
) -> Result<(), Fault> {
    let wide = block_m.saturating_mul(waves_m);
    let across = wide.min(blocks).max(1);
    let due = [m, n, k, blocks, across, blocks / across];
    if solution.flag(Key::MIBlock).is_some() && solution.integers(Key::MIBlock) != Some(due) {
        return Err((
            Key::MIBlock,
            format!(
                "`MIBlock` is {}, but the instruction and `MatrixInstBM` make it {due:?}",
                solution.shown(Key::MIBlock)
            ),
        ));
    }
    let due = (wide / across).min(waves_m.saturating_mul(waves_n));
    if waves_m != due {
        return Err((
            Key::MIWaveGroup,
            format!(
                "`MIWaveGroup` starts with {waves_m}, but the instruction and `MatrixInstBM` make that {due}"
            ),
        ));
    }
    Ok(())
}
