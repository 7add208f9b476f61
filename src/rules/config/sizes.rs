//! `ProblemSizes`.

use super::judge::{Judge, brief};
use super::problem_type::is_gemm;
use crate::finding::declare_rule;
use crate::formats::yaml::Node;
use crate::model::config::Setting;
use crate::model::config::search::Steps;

declare_rule! {
    /// ## What it does
    /// Checks each entry of `ProblemSizes`. An `Exact` size has one integer for each index of the
    /// problem, perhaps followed by four leading dimensions. Each dimension of a `Range` is a list
    /// of one to four integers that comes to an end, or the number of an earlier such list.
    ///
    /// ## Why it matters
    /// The generator stops at such a size, or never returns from a range whose step is 0.
    ///
    /// ## How to fix
    /// Write `[M, N, batch, K]` for a problem type with `Batched: True`, and else `[M, N, K]`.
    INVALID_SIZE = "config/invalid-size", Error
}

const UNBATCHED_INDICES: usize = 3;
const LEADING_DIMENSIONS: usize = 4;

pub(super) fn check(judge: &mut Judge<'_>) {
    for problem in &judge.config.problems {
        let is_batched = judge.is_set(problem.problem_type, "Batched");
        // Other operations number their indices themselves.
        let indices =
            is_gemm(problem.problem_type).then_some(UNBATCHED_INDICES + usize::from(is_batched));
        for group in &problem.groups {
            let mut has_min_stride = false;
            for &Setting { name, key, value } in &group.sizes {
                let verdict = match name {
                    "Exact" => exact(value, indices),
                    "Range" => range(value, indices),
                    "MinStride" if std::mem::replace(&mut has_min_stride, true) => {
                        Err("give only one MinStride".to_owned())
                    }
                    "MinStride" => min_stride(value, indices),
                    "Conv" if !judge.tables.dialect.is_lite() => Ok(()),
                    _ => Err("write Exact, Range or MinStride".to_owned()),
                };
                if let Err(advice) = verdict {
                    let size = format!("{name}: {}", brief(value));
                    let occurrence = judge.at(
                        &INVALID_SIZE,
                        key.through(value.span),
                        &size,
                        format!("`{size}` is not a valid size"),
                    );
                    judge.add(occurrence.cause(&advice).help(advice));
                }
            }
        }
    }
}

fn integers(node: &Node) -> Option<Vec<i64>> {
    node.items()?.iter().map(Node::integer).collect()
}

fn exact(size: &Node, indices: Option<usize>) -> Result<(), String> {
    let is_mapping = size.entries().is_some();
    let numbers = integers(if is_mapping {
        size.get("sizes").ok_or("give the mapping a list `sizes`")?
    } else {
        size
    });
    let numbers = numbers.ok_or("write a list of integers")?;
    let Some(indices) = indices else {
        return Ok(());
    };
    match numbers.len().checked_sub(indices) {
        Some(_) if is_mapping => Ok(()),
        Some(0) if numbers.contains(&-1) => {
            Err("give every size; only a leading dimension may be -1".to_owned())
        }
        Some(0 | LEADING_DIMENSIONS) => Ok(()),
        _ => {
            let (names, which) = match indices {
                UNBATCHED_INDICES => ("M, N, K", "is not"),
                _ => ("M, N, batch, K", "is"),
            };
            Err(format!(
                "the problem type {which} Batched, so write [{names}], perhaps followed by ldd, ldc, lda, ldb"
            ))
        }
    }
}

fn min_stride(strides: &Node, indices: Option<usize>) -> Result<(), String> {
    let count = integers(strides).ok_or("write a list of integers")?.len();
    match indices {
        Some(indices) if count != indices => {
            Err(format!("give one stride for each of the {indices} indices"))
        }
        _ => Ok(()),
    }
}

fn range(dimensions: &Node, indices: Option<usize>) -> Result<(), String> {
    const FORMS: &str = "write each dimension as [size], [first, last], [first, step, last] \
                         or [first, step, growth, last]";
    // The generator does not look at further dimensions.
    let read = indices.map_or(usize::MAX, |indices| indices + LEADING_DIMENSIONS);
    let mut lists = 0;
    for dimension in dimensions
        .items()
        .ok_or("write a list with one item for each dimension")?
        .iter()
        .take(read)
    {
        if let Some(other) = dimension.integer() {
            if !(-lists..lists).contains(&other) {
                return Err(format!(
                    "a bare {other} stands for an earlier dimension, and there is no such one; for a size, write [{other}]"
                ));
            }
            continue;
        }
        let steps = Steps::of(dimension).ok_or(FORMS)?;
        if steps.never_grows() {
            let last = steps.last;
            return Err(format!(
                "give {} a positive step, or it never reaches {last}",
                brief(dimension)
            ));
        }
        lists += 1;
    }
    Ok(())
}
