//! What rocBLAS settles by itself, before it asks its catalogs.

use super::{Answer, Outcome};
use crate::model::workload::{Factor, Problem};

/// The workspace of a handle that is given none.
pub(super) fn usual_workspace(processor: &str) -> u64 {
    match processor {
        "gfx940" | "gfx941" | "gfx942" | "gfx950" => 128 << 20,
        _ => 32 << 20,
    }
}

/// The answer for a problem that needs no solution.
pub(super) fn own_answer(problem: &Problem, processor: &str, is_before_7: bool) -> Option<Answer> {
    let [m, n, batch, k] = problem.shapes[0].sizes;
    let changes_nothing = k == 0 && problem.beta == Factor::One && !problem.kind.is_extended;
    let reason = if m == 0 || n == 0 || batch == 0 || changes_nothing {
        "there is nothing to compute, so rocBLAS launches no kernel"
    } else if !is_before_7 && takes_gemv(problem, processor) {
        "rocBLAS takes a gemv kernel of its own for it, which is in no catalog"
    } else {
        return None;
    };
    Some(Answer {
        outcome: Outcome::Host,
        ..Answer::none(reason.into())
    })
}

/// Whether rocBLAS 7 expects a matrix times a vector to be faster.
fn takes_gemv(problem: &Problem, processor: &str) -> bool {
    let kind = &problem.kind;
    let ([m, n, ..], [lda, ldb, ldc, _]) = (problem.shapes[0].sizes, problem.shapes[0].leading);
    let is_instinct = matches!(processor, "gfx908" | "gfx90a");
    let is_tuned_gpu = is_instinct
        || processor == "gfx906"
        || processor.starts_with("gfx10")
        || processor.starts_with("gfx11");
    let (is_row, is_column) = (m == 1, n == 1);
    let layout = kind.layout.map(|side| if side == 'N' { 'N' } else { 'T' });
    let [nn, nt, tt] = [['N', 'N'], ['N', 'T'], ['T', 'T']].map(|it| layout == it);
    let has_plain_b = layout[1] == 'N';
    // Whether a GEMM is faster for a single column of D, and for a single row.
    let (column_is_slow, row_is_slow) = match (kind.types[0], kind.compute) {
        ("Float", _) => (
            nt || ldb > 8 || ldb > 1 && (nn || tt && processor == "gfx906"),
            nt || lda > 1 || ldc > 1,
        ),
        ("Double", _) => (tt && ldb > 8, tt || nn && lda.max(ldc) > 8),
        ("ComplexFloat" | "ComplexDouble", _) => (tt && ldb > 8, nn && lda.max(ldc) > 8),
        ("Half", "Float") => (has_plain_b || tt && ldb > 8, has_plain_b),
        ("BFloat16", _) => (has_plain_b || nt && is_instinct || ldb > 8, has_plain_b),
        _ => return false,
    };
    is_tuned_gpu && problem.suits_gemv && !(is_column && column_is_slow || is_row && row_is_slow)
}
