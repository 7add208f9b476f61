//! The rejections, one to a row: when, the key to point at, and why.
//!
//! A parameter that is not written, or is left to the generator, is -1. No row holds for that.

use amdgpu::MatrixUnit;

use super::Rejection;
use crate::model::logic::Key::*;
use crate::model::logic::{Kernel, Operand, ProblemType as Problem};
use crate::model::tables::Value;

macro_rules! reject {
    ($($when:expr => $key:expr, $why:literal;)+) => {
        $(if $when {
            return Err(($key, format!($why)));
        })+
    };
}

/// Whether both numbers are known, and the first is no multiple of the second.
fn leaves_rest(number: i64, divisor: i64) -> bool {
    number > 0 && divisor > 0 && number % divisor != 0
}

/// The first rejection that holds.
pub(super) fn judge(kernel: &Kernel<'_>, problem: &Problem) -> Result<(), Rejection> {
    switches(kernel)?;
    epilogue(kernel, problem)?;
    let Some([_, _, k, _]) = kernel.instruction else {
        return without_instruction(kernel);
    };
    with_instruction(kernel)?;
    // The subtile generator sets widths and layouts of its own.
    if kernel.is_on(UseSubtileImpl) {
        return Ok(());
    }
    for side in &kernel.sides {
        direct_to_vgpr(kernel, side)?;
        global_reads(kernel, side)?;
        local_reads(kernel, side, k)?;
    }
    stores(kernel)
}

#[rustfmt::skip]
fn switches(kernel: &Kernel<'_>) -> Result<(), Rejection> {
    let (prefetch, schedule) = (kernel.get(PrefetchGlobalRead), kernel.get(ScheduleIterAlg));
    let (threads, lanes, depth, split) = (kernel.threads, kernel.lanes, kernel.depth, kernel.local_split);
    let one_buffer = kernel.is_on(OneLdsBuffer) && prefetch < 3;
    let is_converted = kernel.file.sides.iter().any(|it| it.stored_bits != it.math_bits);
    reject! {
        leaves_rest(threads, lanes) => WorkGroup, "{threads} threads are no whole number of waves of {lanes}";
        kernel.is_on(ActivationAlt) => ActivationAlt, "`ActivationAlt` is not supported";
        kernel.is_on(ConvertAfterDS) && !is_converted => ConvertAfterDS, "`ConvertAfterDS` is on, and no input is converted";
        one_buffer && prefetch == 0 => OneLdsBuffer, "`1LDSBuffer` needs `PrefetchGlobalRead`";
        one_buffer && matches!(schedule, 0 | 1) && kernel.is_on(ScheduleLocalWrite)
            => OneLdsBuffer, "`1LDSBuffer` with `ScheduleLocalWrite` needs `ScheduleIterAlg` 2 or 3, not {schedule}";
        prefetch >= 2 && kernel.get(BufferLoad) == 0 => BufferLoad, "`PrefetchGlobalRead: {prefetch}` needs `BufferLoad`";
        prefetch >= 2 && kernel.get(GlobalReadPerMfma) > 1 => GlobalReadPerMfma, "`PrefetchGlobalRead: {prefetch}` needs a `GlobalReadPerMfma` of 1 at most";
        matches!(prefetch, 0 | 1) && kernel.is_on(UnrollLoopSwapGlobalReadOrder)
            => UnrollLoopSwapGlobalReadOrder, "`UnrollLoopSwapGlobalReadOrder` needs `PrefetchGlobalRead: 2`, not {prefetch}";
        kernel.instruction.is_some() && leaves_rest(depth, split) => DepthU, "`DepthU: {depth}` cannot be split {split} ways, as `WorkGroup` asks";
    }
    Ok(())
}

#[rustfmt::skip]
fn epilogue(kernel: &Kernel<'_>, problem: &Problem) -> Result<(), Rejection> {
    let (file, split) = (kernel.file, kernel.get(GlobalSplitU));
    reject! {
        file.has_bias && kernel.get(BufferLoad) == 0 => BufferLoad, "a bias needs `BufferLoad`";
    }
    if kernel.is_persistent() {
        reject! {
            problem.flag("GroupedGemm") => StreamK, "Stream-K does not serve grouped GEMMs";
            problem.get("StridedBatched") == Some(&Value::Int(0)) => StreamK, "Stream-K needs `StridedBatched`";
            kernel.is_on(StreamKAtomic) && file.sides[0].letter != "S" => StreamKAtomic, "`StreamKAtomic` needs single precision";
        }
    }
    let algorithm = kernel.name(GlobalSplitUAlgorithm).filter(|_| !kernel.is_persistent());
    if algorithm == Some("MultipleBufferSingleKernel") && kernel.instruction.is_some() {
        reject! {
            file.writes_e || problem.flag("UseScaleCD") || matches!(problem.letter("BiasSrc"), Some("A" | "B")) || file.sides[0].letter == "D"
                => GlobalSplitUAlgorithm, "`MultipleBufferSingleKernel` does not serve doubles, `UseE`, `UseScaleCD` or a bias from A or B";
        }
    }
    if file.writes_e || file.reduces_bias {
        let feature = if file.writes_e { "`UseE`" } else { "a bias gradient" };
        reject! {
            kernel.get(BufferStore) == 0 => BufferStore, "{feature} needs `BufferStore`";
            kernel.is_on(GroupLoadStore) => GroupLoadStore, "{feature} rules out `GroupLoadStore`";
            split == 1 && kernel.is_on(StoreRemapVectorWidth) => StoreRemapVectorWidth, "{feature} with `GlobalSplitU: 1` rules out `StoreRemapVectorWidth`";
            split > 1 && algorithm == Some("SingleBuffer") && problem.get("ComputeDataType") != problem.get("DestDataType")
                => GlobalSplitUAlgorithm, "{feature} with `GlobalSplitU: {split}` needs `MultipleBuffer`";
        }
    }
    Ok(())
}

#[rustfmt::skip]
fn without_instruction(kernel: &Kernel<'_>) -> Result<(), Rejection> {
    if kernel.get(EnableMatrixInstruction) != 0 || kernel.has_items(MatrixInstruction) {
        return Ok(());
    }
    let schedule = kernel.get(ScheduleIterAlg);
    for key in [DirectToVgprA, DirectToVgprB, MIArchVgpr, StoreRemapVectorWidth, LdsBlockSizePerPadA, LdsBlockSizePerPadB] {
        reject! { kernel.is_on(key) => key, "`{key}` needs a matrix instruction"; }
    }
    reject! {
        matches!(schedule, 2 | 3) => ScheduleIterAlg, "`ScheduleIterAlg: {schedule}` needs a matrix instruction";
        kernel.file.is_sparse => MatrixInstruction, "a sparse problem needs a matrix instruction";
        kernel.name(GlobalSplitUAlgorithm) == Some("MultipleBufferSingleKernel") && !kernel.has_items(MIWaveTile) && !kernel.is_persistent()
            => GlobalSplitUAlgorithm, "`MultipleBufferSingleKernel` needs a matrix instruction";
    }
    Ok(())
}

#[rustfmt::skip]
fn with_instruction(kernel: &Kernel<'_>) -> Result<(), Rejection> {
    let file = kernel.file;
    let is_narrow = file.sides.iter().all(|it| (1..32).contains(&it.math_bits) && it.stored_bits <= it.math_bits);
    reject! {
        file.family.matrix_unit == MatrixUnit::Mfma && is_narrow && !file.accumulates_wider
            => MatrixInstruction, "a matrix instruction for narrow inputs needs `HighPrecisionAccumulate`";
        kernel.is_on(InterleaveAlpha) => InterleaveAlpha, "a matrix instruction rules out `InterleaveAlpha`";
        kernel.get(TransposeLDS) == 1 && file.sides.iter().all(|it| !it.is_along_k)
            => TransposeLDS, "`TransposeLDS: 1` needs an operand in which K is contiguous";
    }
    Ok(())
}

#[rustfmt::skip]
fn direct_to_vgpr(kernel: &Kernel<'_>, side: &Operand<'_>) -> Result<(), Rejection> {
    if !side.skips_lds {
        return Ok(());
    }
    let key = [DirectToVgprA, DirectToVgprB][side.index];
    let separate = [WaveSeparateGlobalReadA, WaveSeparateGlobalReadB][side.index];
    let (x, of, load, width) = (side.of.name, side.of, side.load_width, side.vector_width);
    // Later WMMA GPUs have loads that transpose, and lift some of the limits.
    let can_transpose = kernel.file.family.matrix_unit == MatrixUnit::Wmma;
    let is_both = kernel.sides.iter().all(|it| it.skips_lds);
    for other in [separate, UnrollLoopSwapGlobalReadOrder] {
        reject! { kernel.is_on(other) => key, "`{key}` rules out `{other}`"; }
    }
    reject! {
        is_both && !can_transpose => key, "`DirectToVgprA` rules out `DirectToVgprB`";
        kernel.file.is_sparse => key, "`{key}` does not serve sparse problems";
        matches!(kernel.get(ScheduleIterAlg), 0..=2) => key, "`{key}` needs `ScheduleIterAlg: 3`";
        kernel.get(InnerUnroll) > 1 => key, "`{key}` needs `InnerUnroll: 1`";
        (1..32).contains(&(load * of.stored_bits)) => key, "`{key}` needs loads of 4 bytes, and `GlobalReadVectorWidth{x}` is {load}";
        of.is_along_k && !of.is_swizzled && kernel.local_split > 1 => key, "`{key}` along K rules out a split in `WorkGroup`";
        of.is_along_k && !is_both && kernel.get(PrefetchLocalRead) == 0 => key, "`{key}` along K needs `PrefetchLocalRead`";
        !of.is_along_k && !can_transpose && load > 0 && width > 0 && load != width
            => key, "`{key}` needs `GlobalReadVectorWidth{x}` ({load}) to be `VectorWidth{x}` ({width})";
    }
    Ok(())
}

#[rustfmt::skip]
fn global_reads(kernel: &Kernel<'_>, side: &Operand<'_>) -> Result<(), Rejection> {
    let key = [GlobalReadVectorWidthA, GlobalReadVectorWidthB][side.index];
    let Operand { of, tile, depth, load_width: load, .. } = *side;
    let (x, threads) = (of.name, kernel.threads);
    // Neither the data mover nor a direct load shares a tile out among all threads.
    if load < 1 || kernel.is_on(TDMInst) || side.skips_lds {
        return Ok(());
    }
    reject! {
        load & (load - 1) != 0 || load > 32 => key, "`{key}: {load}` is not a power of two up to 32";
        load * of.stored_bits > 24 * 8 => key, "`{key}: {load}` is more than one load can take";
    }
    if tile < 1 || depth < 1 || threads < 1 {
        return Ok(());
    }
    let (vectors, waves) = (tile * depth / load, if kernel.lanes > 0 { threads / kernel.lanes } else { -1 });
    let separate = [WaveSeparateGlobalReadA, WaveSeparateGlobalReadB][side.index];
    let across = if of.is_along_k { tile } else { depth };
    let coalesced = [NumLoadsCoalescedA, NumLoadsCoalescedB][side.index];
    let (loads, group) = (vectors / threads, kernel.get(coalesced));
    reject! {
        of.is_along_k && depth < load => key, "`{key}: {load}` is more than {x}'s depth of {depth}";
        leaves_rest(vectors, threads) => key, "{x}'s {tile}x{depth} tile is {vectors} loads of {load}, which {threads} threads cannot share evenly";
        kernel.is_on(separate) && leaves_rest(across, waves) => separate, "`{separate}` cannot share {across} rows among {waves} waves";
        // Along M or N, the generator may narrow the loads and so make more of them.
        of.is_along_k && group > 1 && leaves_rest(loads, group) => coalesced, "`{coalesced}: {group}` does not divide a thread's number of loads, {loads}";
    }
    Ok(())
}

#[rustfmt::skip]
fn local_reads(kernel: &Kernel<'_>, side: &Operand<'_>, k: i64) -> Result<(), Rejection> {
    let Operand { of, wave_tile, vector_width: width, .. } = *side;
    let width_key = [VectorWidthA, VectorWidthB][side.index];
    let pad_key = [LdsBlockSizePerPadA, LdsBlockSizePerPadB][side.index];
    let (layout, pad_block) = (kernel.get(TransposeLDS), kernel.get(pad_key));
    let has_k_rows = (layout == 2 || layout == 1 && of.is_along_k) && !side.skips_lds && !kernel.is_on(DirectToLds);
    // For B, the 2024 generator leaves the element's size out.
    let row = [side.depth * of.stored_bits.min(of.math_bits) / 8, side.depth.min(side.depth * of.math_bits / 8)][side.index];
    // Reads that transpose have a width of their own.
    let is_transposed = kernel.is_on(LDSTrInst);
    reject! {
        !is_transposed && leaves_rest(wave_tile, width) => width_key, "`{width_key}: {width}` does not divide its side of `MIWaveTile`, {wave_tile}";
        !is_transposed && width * of.math_bits > 16 * 8 => width_key, "`{width_key}: {width}` is more than 16 bytes";
        has_k_rows && leaves_rest(pad_block, row) => pad_key, "`{pad_key}: {pad_block}` is no whole number of the rows that `DepthU` gives";
    }

    // Schedule 2 sets the unrolling and the prefetch itself.
    let (depth, unroll) = (kernel.depth, kernel.get(InnerUnroll).max(1));
    if depth < 1 || kernel.get(ScheduleIterAlg) == 2 {
        return Ok(());
    }
    let iterations = depth / kernel.local_split.max(1) / unroll / k;
    reject! { iterations < 1 => DepthU, "`DepthU: {depth}`, once split and unrolled, is less than the instruction's K of {k}"; }

    let own_key = [LocalReadVectorWidthA, LocalReadVectorWidthB][side.index];
    let key = if kernel.is_on(own_key) { own_key } else { LocalReadVectorWidth };
    let (read, inputs) = (kernel.get(key), kernel.get(MIInputPerThread));
    if read < 1 || inputs < 1 || kernel.file.is_sparse {
        return Ok(());
    }
    // A prefetch of the whole loop turns clustering and prefetching off, unless version 5 splits a
    // loop of one iteration.
    let (cluster, prefetch) = match (kernel.get(ClusterLocalRead), kernel.get(PrefetchLocalRead)) {
        (1.., prefetch) if prefetch >= iterations && iterations > 1 => (0, 0),
        (cluster, prefetch) if cluster != 0 && prefetch >= iterations => (-1, -1),
        written => written,
    };
    let span = read / inputs;
    let is_plain = kernel.file.family.matrix_unit == MatrixUnit::Mfma && of.math_bits >= 16 && !kernel.file.has_xf32_math;
    reject! {
        read < inputs && is_plain && !is_transposed => key, "`{key}: {read}` is less than the {inputs} inputs that the instruction takes from a thread";
        read > inputs && layout == 0 => key, "`{key}: {read}` reads ahead, which needs `TransposeLDS`";
        prefetch > 0 && leaves_rest(iterations, span) => key, "`{key}: {read}` covers {span} iterations, and the loop has {iterations}";
        prefetch > 0 && prefetch * span > iterations => PrefetchLocalRead, "`PrefetchLocalRead: {prefetch}` with `{key}: {read}` reaches past the loop's {iterations} iterations";
        span > unroll && cluster == 0 && (0..iterations).contains(&prefetch) && !kernel.sides.iter().any(|it| it.skips_lds)
            => key, "`{key}: {read}` reads ahead, which needs `ClusterLocalRead` or an `InnerUnroll` of {span}";
    }
    Ok(())
}

#[rustfmt::skip]
fn stores(kernel: &Kernel<'_>) -> Result<(), Rejection> {
    let (store, remap, swap) = (kernel.get(StoreVectorWidth), kernel.get(StoreRemapVectorWidth), kernel.get(SourceSwap));
    let (width, tile, split) = (kernel.sides[0].vector_width, kernel.sides[0].tile, kernel.get(GlobalSplitU));
    // For a sparse problem, version 5 sets `SourceSwap` itself: on, if B is the sparse one.
    if swap >= 0 && (!kernel.file.is_sparse || (swap > 0) == kernel.sides[1].of.is_compressed) {
        let adjacent = if swap > 0 { width } else { width * kernel.file.results_per_lane };
        reject! {
            leaves_rest(adjacent, store) => StoreVectorWidth, "`StoreVectorWidth: {store}` does not divide a thread's number of adjacent results, {adjacent}";
            kernel.local_split > 1 && swap == 0 && width > 0 && store > width
                => StoreVectorWidth, "with a split in `WorkGroup`, `StoreVectorWidth: {store}` may not be more than `VectorWidthA: {width}`";
        }
    }
    if remap > 0 {
        let key = StoreRemapVectorWidth;
        let algorithm = kernel.name(GlobalSplitUAlgorithm).filter(|_| !kernel.is_persistent());
        reject! {
            swap > 0 => key, "`{key}` rules out `SourceSwap`";
            kernel.local_split > 1 => key, "`{key}` rules out a split in `WorkGroup`";
            kernel.sides.iter().any(|it| it.vector_width > 1) => key, "`{key}` needs `VectorWidthA` and `VectorWidthB` to be 1";
            tile > 0 && tile & (tile - 1) != 0 => key, "`{key}` needs a `MacroTile0` that is a power of two, not {tile}";
            kernel.lanes > 0 && remap * kernel.lanes < tile => key, "`{key}: {remap}` is too narrow for one wave to store a column of {tile}";
            split > 1 && algorithm.is_some_and(|name| name != "MultipleBuffer") => key, "`{key}` with `GlobalSplitU: {split}` needs `MultipleBuffer`";
        }
    }
    Ok(())
}
