//! The problems on which the two references must agree.

use crate::exec::element::{Element, Value};
use crate::exec::problem::{
    Activation, Axis, Bias, Matrix, Operand, Operands, Problem, Scaling, Size, Transform,
};

/// M, N, K and batch: one element, thin in each direction, whole tiles, one over and one under,
/// and an empty sum.
const SIZES: [[usize; 4]; 8] = [
    [1, 1, 1, 1],
    [131, 3, 37, 2],
    [5, 257, 17, 1],
    [7, 9, 67, 3],
    [128, 128, 16, 1],
    [129, 130, 3, 2],
    [127, 31, 33, 1],
    [3, 4, 0, 2],
];

pub(super) fn of(element: Element) -> Vec<(Problem, Operands)> {
    let mut problems = products(element);
    if !element.is_complex() {
        problems.extend(epilogues(element));
    }
    let with_inputs = |(problem, seed)| {
        let inputs = Operands::seeded(&problem, seed);
        (problem, inputs)
    };
    let mut cases: Vec<_> = problems.into_iter().zip(0..).map(with_inputs).collect();
    if !element.is_complex() {
        cases.extend(conversions(element));
    }
    cases
}

fn size([m, n, k, batch]: [usize; 4]) -> Size {
    Size { m, n, k, batch }
}

/// The type in which libraries compute with such inputs.
fn compute_type(element: Element) -> Element {
    match element {
        Element::I8 | Element::I32 => Element::I32,
        Element::F64 | Element::ComplexF32 | Element::ComplexF64 => element,
        _ => Element::F32,
    }
}

/// Every size, and every pair of transposes twice, with a D that is wide enough to hide nothing.
fn products(element: Element) -> Vec<Problem> {
    let wide = compute_type(element);
    let product = |(index, extents): (usize, _)| {
        let bit = |n: usize| index >> n & 1 == 1;
        let transforms = [
            Transform {
                transpose: bit(0),
                conjugate: bit(1),
            },
            Transform {
                transpose: bit(1),
                conjugate: bit(2),
            },
        ];
        let mut problem = Problem::plain(
            size(extents),
            [element, element, wide, wide],
            wide,
            transforms,
        );
        let im = f64::from(u8::from(element.is_complex()));
        if index % 4 != 0 {
            (problem.alpha, problem.beta) = (Value { re: 2.0, im }, Value { re: 3.0, im: -im });
        }
        problem.with_padding([index % 3, index % 5, index % 2, index % 4])
    };
    SIZES.into_iter().enumerate().map(product).collect()
}

/// Each activation, under each shape of bias and scales, with B of another type than A.
fn epilogues(element: Element) -> Vec<Problem> {
    let (size, compute) = (size([13, 11, 9, 2]), compute_type(element));
    let other = if element.is_integer() {
        Element::I8
    } else {
        Element::BF8
    };
    let clamp = Activation::Clamp {
        low: -9.0,
        high: 20.0,
    };
    [
        (Activation::None, Axis::M, Scaling::Scalar, element),
        (Activation::Relu, Axis::N, Scaling::Vector, element),
        (clamp, Axis::M, Scaling::Vector, compute),
        (Activation::Gelu, Axis::N, Scaling::Scalar, Element::F32),
        (Activation::Silu, Axis::M, Scaling::Vector, Element::F32),
    ]
    .map(|(activation, along, scaling, output)| Problem {
        alpha: 2.0.into(),
        beta: 3.0.into(),
        e: Some(Matrix::padded(element, size.m, size.n, 3)),
        bias: Some(Bias {
            element,
            along,
            batch_stride: if along == Axis::M { 0 } else { 14 },
        }),
        scale_ab: Some(scaling),
        scale_cd: scaling == Scaling::Scalar,
        alpha_vector: Some(along),
        activation,
        ..Problem::plain(
            size,
            [element, other, element, output],
            compute,
            Default::default(),
        )
    })
    .into()
}

/// Copies C to D through the epilogue: every code of the type (or 4,096 spread over a wide one)
/// to f64, and to the type, values on and beside the midpoints between those codes.
fn conversions(element: Element) -> [(Problem, Operands); 2] {
    let count = match element.size() {
        1 => 1 << 8,
        2 => 1 << 16,
        _ => 1 << 12,
    };
    let code = |index: usize| match element.size() {
        1 | 2 => index as u64,
        _ => (index as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15),
    };
    let copy = |from, to, elements: usize| {
        let types = [Element::F32, Element::F32, from, to];
        let plain = Problem::plain(
            size([256, elements / 256, 0, 1]),
            types,
            Element::F64,
            Default::default(),
        );
        Problem {
            beta: 1.0.into(),
            ..plain
        }
    };

    let decode = copy(element, Element::F64, count);
    let mut codes = Operands::blank_outputs(&decode);
    codes[Operand::C] = (0..count)
        .flat_map(|i| code(i).to_le_bytes().into_iter().take(element.size()))
        .collect();

    let encode = copy(Element::F64, element, 2 * count);
    let midpoints = Operands::from_fn(&encode, |_, at| {
        let index = at.row + 256 * at.column;
        let [low, high] = [0, 1].map(|step| {
            element
                .decode(&code(index / 2).wrapping_add(step).to_le_bytes())
                .re
        });
        // Past the largest value there is no neighbour; go far enough to overflow.
        let midpoint = if high.is_finite() && high.abs() >= low.abs() {
            low.midpoint(high)
        } else {
            low * 1.25
        };
        let beside = if index / 2 % 3 == 0 {
            midpoint.next_down()
        } else {
            midpoint.next_up()
        };
        Value::from(if index % 2 == 0 { midpoint } else { beside })
    });
    [(decode, codes), (encode, midpoints)]
}
