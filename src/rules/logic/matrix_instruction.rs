//! A solution's matrix instruction, and the values that follow from it.

use amdgpu::MatrixUnit;

use super::File;
use crate::finding::{Report, Severity, declare_rule};
use crate::model::dialect::Dialect;
use crate::model::logic::{Key, LogicDialect, Solution};
use crate::model::tables::{MatrixInstructions, Tables};
use crate::model::target::Isa;

declare_rule! {
    /// ## What it does
    /// Checks a solution's matrix instruction, and the values that follow from it. The GPU must
    /// have the instruction for the data type. In TensileLite the generator must too, and `MIBlock`
    /// and `MIInputPerThread` must be what it gives. With `SourceSwap`, `MatrixInstM` and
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
    if is_unsettled {
        return;
    }
    let dialect = file.logic.dialect;
    let fault = judge(file, solution).err();
    let stale_copy = solution
        .integers(Key::MatrixInstruction)
        .and_then(|instruction| {
            let copies = check_copies(dialect, solution, instruction);
            match fault {
                None => copies
                    .and_then(|()| check_unread(file, solution, instruction))
                    .err(),
                Some(_) => copies.err(),
            }
        });
    let ((key, what), severity) = match (stale_copy, fault) {
        // Older generators write the copies again, so one that is wrong on its own does no harm.
        (Some(fault), None) if !dialect.is_version_5() && has_own_block(solution) => {
            (fault, Severity::Warning)
        }
        // The 2024 generator sets the switch from the instruction.
        (None, Some(fault @ (Key::EnableMatrixInstruction, _)))
            if dialect.name == Dialect::Lite2024 && solution.flag(Key::MIBlock) != Some(true) =>
        {
            (fault, Severity::Warning)
        }
        (None, Some(fault @ (Key::MIInputPerThread, _))) if keeps_reads(file, solution) => {
            (fault, Severity::Warning)
        }
        (Some(fault), _) | (None, Some(fault)) => (fault, Severity::Error),
        (None, None) => return,
    };
    report.add(
        file.about(&MATRIX_INSTRUCTION, solution, key, what)
            .severity(severity)
            .help("generate the solution again"),
    );
}

/// Whether `MIBlock` starts with the instruction.
fn has_own_block(solution: &Solution<'_>) -> bool {
    let block = solution.integers::<6>(Key::MIBlock);
    block.is_some_and(|[m, n, k, blocks, ..]| {
        solution.integers(Key::MatrixInstruction) == Some([m, n, k, blocks])
    })
}

/// Whether a wrong `MIInputPerThread` still gives the right kernel. The 2024 generator takes the
/// operands from `MIInputPerThreadA` and `B`, and from this only how many one read from LDS serves.
fn keeps_reads(file: &File<'_>, solution: &Solution<'_>) -> bool {
    let keys = [
        Key::MIInputPerThread,
        Key::MIInputPerThreadA,
        Key::LocalReadVectorWidth,
    ];
    let [Some(written @ 2..), Some(own @ 2..), Some(width)] = keys.map(|it| solution.integer(it))
    else {
        return false;
    };
    let skips_lds = |key| solution.flag(key) == Some(true);
    file.logic.dialect.name == Dialect::Lite2024
        && !file.logic.problem_type.flag("Sparse")
        && !skips_lds(Key::DirectToVgprA)
        && !skips_lds(Key::DirectToVgprB)
        && written != own
        && width >= own
        && width / written == width / own
}

pub(super) fn note_unknown(file: &File<'_>, report: &mut Report) {
    let header = &file.logic.header;
    if file.has_unknown_gpu && header.isa().is_some() && file.logic.dialect.name.is_lite() {
        let why = format!(
            "{} is not in the bundled tables; pass --tensile",
            header.architecture.value
        );
        report.skip(
            &MATRIX_INSTRUCTION,
            file.path,
            "which matrix instructions the GPU has",
            why,
        );
    }
}

fn judge(file: &File<'_>, solution: &Solution<'_>) -> Result<(), Fault> {
    let dialect = file.logic.dialect;
    let is_enabled = solution.flag(Key::EnableMatrixInstruction) == Some(true);
    let Some(instruction) = solution.integers(Key::MatrixInstruction) else {
        return check_other_form(dialect, solution, is_enabled);
    };
    if !dialect.name.is_lite() {
        return Ok(());
    }
    let is_known = |tables: &Tables| exists(&tables.matrix_instructions, instruction);
    if !dialect.vocabularies().any(is_known) {
        let what = format!("there is no matrix instruction {instruction:?}");
        return if file.has_unknown_gpu {
            Ok(())
        } else {
            Err((Key::MatrixInstruction, what))
        };
    }
    if dialect.is_version_5() {
        check_presence(solution)?;
    }
    let Some(isa) = file
        .logic
        .header
        .isa()
        .filter(|_| is_enabled && !file.has_unknown_gpu)
    else {
        return Ok(());
    };
    if let Err(fault) = check_data_type(file, solution, instruction, isa) {
        let is_excused = solution.flag(Key::NoReject) == Some(true);
        return if is_excused { Ok(()) } else { Err(fault) };
    }
    // Older generators take `MatrixInstBM` from the block.
    let own_block = solution
        .integers::<6>(Key::MIBlock)
        .filter(|_| !dialect.is_version_5());
    if let Some(stored) = solution.integer(Key::MatrixInstBM)
        && let block_m = own_block.map_or(stored, |block| block[4])
        && let Some(wave_group) = solution.integers(Key::MIWaveGroup)
    {
        check_block(solution, instruction, block_m, wave_group)?;
    }
    check_inputs(file, solution, instruction)
}

/// Checks a `MatrixInstruction` that is not four numbers.
fn check_other_form(
    dialect: &LogicDialect,
    solution: &Solution<'_>,
    is_enabled: bool,
) -> Result<(), Fault> {
    let key = Key::MatrixInstruction;
    match solution.flag(key) {
        // Older generators expand the nine-number form themselves.
        Some(true) if !dialect.is_version_5() && solution.integers::<9>(key).is_some() => Ok(()),
        Some(true) if dialect.is_version_5() || is_enabled => {
            let found = solution.shown(key);
            Err((
                key,
                format!("`{key}` is {found}, and must be four numbers or none"),
            ))
        }
        Some(false) if is_enabled => Err((
            Key::EnableMatrixInstruction,
            format!("`EnableMatrixInstruction` is on, but `{key}` is empty"),
        )),
        _ => Ok(()),
    }
}

fn expect(solution: &Solution<'_>, instruction: [i64; 4], key: Key, due: i64) -> Result<(), Fault> {
    match solution.integer(key) {
        Some(found) if found != due => Err((
            key,
            format!("`{key}` is {found}, but the instruction {instruction:?} makes it {due}"),
        )),
        _ => Ok(()),
    }
}

/// Each of the instruction's numbers is stored under a key of its own, too.
fn check_copies(
    dialect: &LogicDialect,
    solution: &Solution<'_>,
    instruction @ [m, n, k, blocks]: [i64; 4],
) -> Result<(), Fault> {
    let is_swapped = solution.flag(Key::SourceSwap) == Some(true)
        && (dialect.is_version_5() || solution.integer(Key::MatrixInstM) == Some(n));
    let (stored_m, stored_n) = if is_swapped { (n, m) } else { (m, n) };
    expect(solution, instruction, Key::MatrixInstM, stored_m)?;
    expect(solution, instruction, Key::MatrixInstN, stored_n)?;
    expect(solution, instruction, Key::MatrixInstK, k)?;
    expect(solution, instruction, Key::MatrixInstB, blocks)
}

/// The further copies that version 5 relies on, and the 2024 generator does not read.
fn check_unread(
    file: &File<'_>,
    solution: &Solution<'_>,
    instruction: [i64; 4],
) -> Result<(), Fault> {
    let is_2024 = file.logic.dialect.name == Dialect::Lite2024;
    let Some(block) = solution.integers::<6>(Key::MIBlock).filter(|_| is_2024) else {
        return Ok(());
    };
    expect(solution, instruction, Key::MatrixInstBM, block[4])?;
    let inputs = solution.integer(Key::MIInputPerThread);
    match inputs.filter(|_| !file.logic.problem_type.flag("Sparse")) {
        Some(due) => expect(solution, instruction, Key::MIInputPerThreadMetadata, due),
        None => Ok(()),
    }
}

fn check_presence(solution: &Solution<'_>) -> Result<(), Fault> {
    let (key, due) = if solution.integer(Key::MatrixInstBM).is_none() {
        (Key::MatrixInstBM, "a number")
    } else if let Some(key) = [Key::MIWaveTile, Key::MIWaveGroup]
        .into_iter()
        .find(|&key| solution.integers::<2>(key).is_none())
    {
        (key, "two numbers")
    } else {
        return Ok(());
    };
    Err((
        key,
        format!("`{key}` is {}, and must be {due}", solution.shown(key)),
    ))
}

/// How many elements of an operand each lane holds.
fn check_inputs(
    file: &File<'_>,
    solution: &Solution<'_>,
    instruction @ [m, _, k, blocks]: [i64; 4],
) -> Result<(), Fault> {
    const FEWEST_SPARSE_INPUTS: i64 = 8;
    let Some(lanes @ 1..) = solution.integer(Key::WavefrontSize) else {
        return Ok(());
    };
    let holds_whole_row = file.logic.header.family.matrix_unit == MatrixUnit::WmmaRepeated;
    let inputs = if holds_whole_row {
        k
    } else {
        m.saturating_mul(k).saturating_mul(blocks) / lanes
    };
    expect(solution, instruction, Key::MIInputPerThread, inputs)?;
    let is_sparse = file.logic.problem_type.flag("Sparse");
    if !is_sparse && file.logic.dialect.is_version_5() {
        expect(solution, instruction, Key::MIInputPerThreadMetadata, inputs)
    } else if is_sparse && inputs < FEWEST_SPARSE_INPUTS {
        let what = format!(
            "the instruction {instruction:?} gives a thread {inputs} inputs, \
             and a sparse one needs {FEWEST_SPARSE_INPUTS}"
        );
        Err((Key::MatrixInstruction, what))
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
    // Older generators set the switch from the problem type.
    let has_own_math = match file.logic.dialect.is_version_5() {
        true => solution.flag(Key::EnableF32XdlMathOp) == Some(true),
        false => {
            ["F32XdlMathOp", "DataType"].map(|it| problem_type.letter(it)) == [Some("X"), Some("S")]
        }
    };
    let keys = if has_own_math {
        ["F32XdlMathOp"; 2]
    } else {
        ["MacDataTypeA", "MacDataTypeB"]
    };
    let [Some(a), Some(b)] = keys.map(|key| problem_type.letter(key)) else {
        return Ok(());
    };
    let is_sparse = problem_type.flag("Sparse");
    let serves = |known: &MatrixInstructions| {
        if file.logic.header.family.matrix_unit != MatrixUnit::Mfma {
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
        listed.map_or(!file.logic.dialect.is_checkout, |listed| {
            listed.contains(&instruction)
        }) || is_long_bfloat()
    };
    if file
        .logic
        .dialect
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
