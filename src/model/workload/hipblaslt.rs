//! A `hipblaslt-bench` line, as hipBLASLt 6.0 to 7.2 log it and as the program takes it.

use super::options::{Options, Program};
use super::{Bias, Factor, LineError, Problem, ProblemKind, element_bytes};
use crate::model::product::Product;

/// The most members of a grouped GEMM that are read.
const LARGEST_GROUP: usize = 1024;

#[rustfmt::skip]
pub(super) static PROGRAM: Program = Program {
    name: "hipblaslt-bench",
    product: Product::HipBlasLt,
    functions: &["matmul"],
    with_value: &[
        "sizem", "sizen", "sizek", "lda", "ldb", "ldc", "ldd", "stride_c", "stride_d", "batch_count",
        "alpha", "beta", "transA", "transB", "function", "precision", "a_type", "b_type", "c_type",
        "d_type", "compute_type", "compute_input_typeA", "compute_input_typeB", "activation_type",
        "bias_type", "bias_source", "aux_type", "workspace", "api_method", "solution_index",
        // These do not bear on the choice.
        "lde", "stride_a", "stride_b", "stride_e", "scale_type", "algo_method", "iters", "cold_iters",
        "rotating", "initialization", "requested_solution", "activation_arg1", "activation_arg2",
        "splitk", "wgm", "device", "function_filter", "skip_slow_solution_ratio",
        "scaleABlockRowSize", "scaleABlockColSize", "scaleBBlockRowSize", "scaleBBlockColSize",
    ],
    switches: &[
        "scaleA", "scaleB", "scaleC", "scaleD", "scaleAlpha_vector", "bias_vector", "use_e",
        "gradient", "grouped_gemm", "swizzleA", "swizzleB", "amaxD", "c_equal_d",
        // Nor do these.
        "any_stride", "flush", "verify", "HMM", "amaxScaleA", "amaxScaleB", "use_user_args",
        "log_function_name", "print_kernel_info", "use_gpu_timer", "dump_matrix",
    ],
    types: &[
        ("f16_r", "Half"), ("bf16_r", "BFloat16"), ("f32_r", "Float"), ("f64_r", "Double"),
        ("i8_r", "Int8"), ("i32_r", "Int32"), ("f8_r", "Float8"), ("bf8_r", "BFloat8"),
        ("f8_fnuz_r", "Float8_fnuz"), ("bf8_fnuz_r", "BFloat8_fnuz"),
        ("f4_r", "Float4"), ("f6_r", "Float6"), ("bf6_r", "BFloat6"),
        ("f32_c", "ComplexFloat"), ("f64_c", "ComplexDouble"),
        ("h", "Half"), ("s", "Float"), ("d", "Double"), ("i8", "Int8"), ("i", "Int32"),
    ],
    read,
};

/// Each `--compute_type`: that of the sums, and what the inputs are converted to.
const COMPUTE_TYPES: [(&str, (&str, Option<&str>)); 10] = [
    ("f32_r", ("Float", None)),
    ("f64_r", ("Double", None)),
    ("i32_r", ("Int32", None)),
    ("xf32_r", ("XFloat32", None)),
    ("f32_f16_r", ("Float", Some("Half"))),
    ("f32_bf16_r", ("Float", Some("BFloat16"))),
    ("s", ("Float", None)),
    ("d", ("Double", None)),
    ("i", ("Int32", None)),
    ("x", ("XFloat32", None)),
];

const ACTIVATIONS: [(&str, Option<&str>); 6] = [
    ("none", None),
    ("relu", Some("Relu")),
    ("gelu", Some("Gelu")),
    ("swish", Some("Silu")),
    ("clamp", Some("Clamp")),
    ("sigmoid", Some("Sigmoid")),
];

const BLOCK: &str = "Block";
const BLOCK_LENGTH: i64 = 32;
const SCALES: [(&str, Option<&str>); 6] = [
    ("0", None),
    ("1", Some("Scalar")),
    ("2", Some("Vector")),
    ("3", Some(BLOCK)),
    ("s", Some("Scalar")),
    ("v", Some("Vector")),
];

fn read(options: &Options<'_>) -> Result<Problem, LineError> {
    let mut kind = gemm(options)?;
    add_epilogue(&mut kind, options)?;
    add_scales(&mut kind, options)?;
    let counts = ["sizem", "sizen", "sizek"].map(|name| options.count(name));
    let members = match counts.into_iter().max() {
        Some(most) if most > LARGEST_GROUP => {
            let why = format!("it has more GEMMs than the limit of {LARGEST_GROUP}");
            return Err(LineError::Invalid(why));
        }
        Some(most) if kind.is_grouped => most.max(1),
        _ => 1,
    };
    let shapes = (0..members).map(|member| options.shape(kind.layout, member, 0));
    let mut problem = Problem {
        shapes: shapes.collect::<Result<_, _>>()?,
        alpha: options.factor(["alpha", "alphai"], 1.0)?,
        beta: options.factor(["beta", "betai"], 0.0)?,
        is_in_place: options.is_on("c_equal_d")?,
        suits_gemv: false,
        workspace: options.number("workspace")?,
        named_solution: options.number("solution_index")?.filter(|&it| it >= 0),
        kind,
    };
    // The C interface chooses before it is told the factors and the buffers.
    if matches!(options.text("api_method"), None | Some("c" | "0")) && !problem.kind.is_grouped {
        (problem.alpha, problem.beta, problem.is_in_place) = (Factor::One, Factor::One, true);
    }
    Ok(problem)
}

fn gemm(options: &Options<'_>) -> Result<ProblemKind, LineError> {
    let types @ [a, b, c, d] = options.matrix_types("Half")?;
    let layout = options.layout(["transA", "transB"], a.starts_with("Complex"))?;
    let (compute, converted) =
        (options.choice("compute_type", &COMPUTE_TYPES)?).unwrap_or(("Float", None));
    let mut kind = ProblemKind::plain(Product::HipBlasLt, types, compute, layout);
    let asked = (options.data_type("compute_input_typeA")?)
        .zip(options.data_type("compute_input_typeB")?)
        .filter(|&(a, _)| compute == "Float" && element_bytes(a) <= 2);
    kind.multiplied = match (converted, asked) {
        (Some(converted), _) => [converted; 2],
        (None, Some((a, b))) if a == b || is_8_bit_float(a) && is_8_bit_float(b) => [a, b],
        _ if is_8_bit_float(a) && is_8_bit_float(b) => [a, b],
        _ if element_bytes(a) <= element_bytes(b) => [a; 2],
        _ => [b; 2],
    };
    if compute == "XFloat32" {
        (kind.compute, kind.has_xf32_math) = ("Float", true);
        kind.refusal = (types != ["Float"; 4]).then_some("xf32 math only for f32 matrices");
    }
    if compute == "Int32" && !([a, b] == ["Int8"; 2] && c == d && matches!(d, "Int8" | "Int32")) {
        kind.refusal = Some("i32 compute only for i8 and i8->i32");
    }
    kind.is_grouped = options.is_on("grouped_gemm")?;
    kind.swizzled = [options.is_on("swizzleA")?, options.is_on("swizzleB")?];
    Ok(kind)
}

fn add_epilogue(kind: &mut ProblemKind, options: &Options<'_>) -> Result<(), LineError> {
    let own_type = |name| match options.text(name) {
        Some("default") => Ok(None),
        _ => options.data_type(name),
    };
    kind.activation = options.choice("activation_type", &ACTIVATIONS)?.flatten();
    if options.is_on("use_e")? {
        if kind.activation.is_none() {
            let why = "`--use_e` needs an `--activation_type`";
            return Err(LineError::Invalid(why.into()));
        }
        kind.aux = Some(own_type("aux_type")?.unwrap_or(kind.types[3]));
    }
    if options.is_on("bias_vector")? {
        kind.bias = Some(Bias {
            data_type: own_type("bias_type")?.unwrap_or_else(|| usual_bias_type(kind)),
            source: 'D',
        });
    }
    if options.is_on("gradient")? {
        let source = options.choice("bias_source", &[("a", 'A'), ("b", 'B'), ("d", 'D')])?;
        kind.is_gradient = true;
        match (kind.activation, &mut kind.bias, source) {
            (Some("Gelu"), ..) => kind.activation = Some("Dgelu"),
            // Only releases after 7.2 have this one.
            (Some("Relu"), ..) if kind.aux.is_some() => kind.activation = Some("Drelu"),
            (None, Some(bias), Some(source @ ('A' | 'B'))) => bias.source = source,
            // No epilogue has such a gradient, and the program runs the plain one.
            _ => kind.is_gradient = false,
        }
    }
    kind.writes_amax = options.is_on("amaxD")?;
    Ok(())
}

fn add_scales(kind: &mut ProblemKind, options: &Options<'_>) -> Result<(), LineError> {
    let [a, b] = ["scaleA", "scaleB"].map(|name| options.choice(name, &SCALES));
    let [a, b] = [a?.flatten(), b?.flatten()];
    if (a == Some("Vector")) != (b == Some("Vector")) {
        kind.refusal = Some("vector scales only for both A and B");
    }
    kind.scale_blocks = [a, b].map(|it| if it == Some(BLOCK) { BLOCK_LENGTH } else { 0 });
    kind.input_scales = [a, b].into_iter().flatten().find(|&it| it != BLOCK);
    kind.scales_cd = options.is_on("scaleC")? || options.is_on("scaleD")?;
    kind.has_alpha_vector = options.is_on("scaleAlpha_vector")?;
    Ok(())
}

fn usual_bias_type(kind: &ProblemKind) -> &'static str {
    let [a, b, _, d] = kind.types;
    match d {
        _ if kind.compute == "Int32" => "Int32",
        _ if !(is_8_bit_float(a) && is_8_bit_float(b)) => d,
        "Float" | "BFloat16" => "BFloat16",
        _ => "Half",
    }
}

fn is_8_bit_float(data_type: &str) -> bool {
    data_type.contains("Float8")
}
