//! A `rocblas-bench` line, as rocBLAS logs it and as the program takes it.

use super::options::{LAST, Options, Program};
use super::{Factor, LineError, Problem, ProblemKind};
use crate::model::product::Product;

#[rustfmt::skip]
pub(super) static PROGRAM: Program = Program {
    name: "rocblas-bench",
    product: Product::RocBlas,
    functions: &[
        "gemm", "gemm_batched", "gemm_strided_batched",
        "gemm_ex", "gemm_batched_ex", "gemm_strided_batched_ex",
    ],
    with_value: &[
        "sizem", "sizen", "sizek", "lda", "ldb", "ldc", "ldd", "stride_c", "stride_d", "batch_count",
        "alpha", "alphai", "beta", "betai", "transposeA", "transposeB", "function", "precision",
        "a_type", "b_type", "c_type", "d_type", "compute_type", "flags", "math_mode", "workspace",
        "algo", "solution_index",
        // These do not bear on the choice.
        "stride_a", "stride_b", "api", "iters", "cold_iters", "initialization", "init", "device",
        "parallel_devices", "use_hipblaslt", "flush_batch_count", "flush_memory_size",
        "function_filter", "name_filter", "kl", "ku", "incx", "incy", "stride_x", "stride_y", "side",
        "uplo", "diag", "geam_ex_op",
    ],
    switches: &[
        "atomics_allowed", "atomics_not_allowed", "outofplace", "c_noalias_d",
        // Nor do these.
        "any_stride", "verify", "test", "HMM", "fortran", "log_function_name", "log_datatype",
    ],
    types: &[
        ("f16_r", "Half"), ("bf16_r", "BFloat16"), ("f32_r", "Float"), ("f64_r", "Double"),
        ("f32_c", "ComplexFloat"), ("f64_c", "ComplexDouble"), ("i8_r", "Int8"), ("i32_r", "Int32"),
        ("f8_r", "Float8"), ("bf8_r", "BFloat8"),
        // This is how rocBLAS 7.2 logs it.
        ("i_r32", "Int32"),
        ("h", "Half"), ("s", "Float"), ("d", "Double"), ("c", "ComplexFloat"), ("z", "ComplexDouble"),
    ],
    read,
};

/// The program's leading dimension for a matrix that is given none and fits in it.
const USUAL_LEADING: u64 = 128;

/// The bits of `--flags`.
const PACKED_INT8: u32 = 0x1;
const FEW_COMPUTE_UNITS: u32 = 0x2;
const ALTERNATIVE_F16: u32 = 0x4;
const ALTERNATIVE_ROUNDING: u32 = 0x10;

fn read(options: &Options<'_>) -> Result<Problem, LineError> {
    let Some(function) = options.text("function") else {
        let why = "it has no `-f`, such as `-f gemm` or `-f gemm_ex`";
        return Err(LineError::Invalid(why.into()));
    };
    let kind = kind(function, options)?;
    let alpha = options.factor(["alpha", "alphai"], 1.0)?;
    let is_apart = options.is_on("outofplace")? || options.is_on("c_noalias_d")?;
    let mut shape = options.shape(kind.layout, LAST, USUAL_LEADING)?;
    if !kind.is_extended {
        (shape.leading[3], shape.has_equal_strides) = (shape.leading[2], true);
    }
    if !function.contains("batched") {
        shape.sizes[2] = 1;
    }
    let is_in_place = !(kind.is_extended && is_apart) && shape.has_equal_strides;
    let [m, n, _, k] = shape.sizes;
    // Here a conjugate counts for real numbers too.
    let [a, b] = options.layout(["transposeA", "transposeB"], true)?;
    let is_vector = (m == 1 || n == 1) && k != 0 && b != 'C' && !(m == 1 && a == 'C');
    // With no product to add, the sum is taken to be empty.
    if alpha == Factor::Zero {
        shape.sizes[3] = 0;
    }
    let is_by_index = options.text("algo") == Some("1");
    Ok(Problem {
        shapes: vec![shape],
        alpha,
        beta: options.factor(["beta", "betai"], 0.0)?,
        is_in_place,
        suits_gemv: kind.is_extended && is_in_place && is_vector,
        workspace: options.number("workspace")?.filter(|&bytes| bytes > 0),
        named_solution: (options.number("solution_index")?).filter(|&it| is_by_index && it != 0),
        kind,
    })
}

fn kind(function: &str, options: &Options<'_>) -> Result<ProblemKind, LineError> {
    let precision = options.data_type("precision")?.unwrap_or("Float");
    let types = options.matrix_types(precision)?;
    let compute = options.data_type("compute_type")?.unwrap_or(precision);
    let layout = options.layout(
        ["transposeA", "transposeB"],
        types[0].starts_with("Complex"),
    )?;
    let is_extended = function.ends_with("_ex");
    let flags: u32 = options
        .number("flags")?
        .filter(|_| is_extended)
        .unwrap_or(0);
    if flags & PACKED_INT8 != 0 && types[0] == "Int8" {
        let why = "`--flags` asks for packed i8, which rocBLAS dropped in ROCm 6";
        return Err(LineError::Invalid(why.into()));
    }
    let has_xf32_math = options.choice("math_mode", &[("0", false), ("1", true)])? == Some(true);
    Ok(ProblemKind {
        refusal: (!is_supported(types, compute)).then_some(
            "f16, f32, f64, f32_c and f64_c with that compute type; f16, bf16, f16->f32 and bf16->f32 with f32 compute; and i8->i32 with i32 compute",
        ),
        has_xf32_math: has_xf32_math && types[0] == "Float",
        uses_pointer_arrays: function.starts_with("gemm_batched"),
        allows_atomics: match options.is_on("atomics_not_allowed")? {
            true => Some(false),
            false => options.is_on("atomics_allowed")?.then_some(true),
        },
        prefers_few_compute_units: flags & FEW_COMPUTE_UNITS != 0,
        alternative_f16: [ALTERNATIVE_F16, ALTERNATIVE_ROUNDING].map(|bit| flags & bit != 0),
        is_extended,
        ..ProblemKind::plain(Product::RocBlas, types, compute, layout)
    })
}

fn is_supported([a, b, c, d]: [&str; 4], compute: &str) -> bool {
    let is_mix = matches!(
        (a, d, compute),
        ("Half", "Half" | "Float", "Float")
            | ("BFloat16", "BFloat16" | "Float", "Float")
            | ("Int8", "Int32", "Int32")
    );
    let is_uniform = matches!(
        a,
        "Half" | "Float" | "Double" | "ComplexFloat" | "ComplexDouble"
    );
    a == b && c == d && (is_mix || is_uniform && a == d && a == compute)
}
