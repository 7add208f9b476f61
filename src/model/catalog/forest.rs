//! A `DecisionTree` node: for each of its solutions, a tree that says whether it suits a size.

use serde_json::Value;

use crate::formats::binary::BinaryError;
use crate::formats::msgpack::{self, Error, Kind, Reader};

/// Where a walk ends if the tree's solution suits the size.
const SUITS: i64 = -2;

#[derive(Debug, Default)]
pub(crate) struct Forest {
    /// What the steps ask about, each with its `type`.
    features: Vec<Value>,
    /// Each solution, with the steps of its tree.
    trees: Vec<(i64, Vec<Step>)>,
    /// The solution for a size that no tree takes.
    otherwise: Option<i64>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Step {
    feature: usize,
    threshold: f32,
    /// The next step for a value up to the threshold, and for one above it.
    next: [i64; 2],
}

impl Forest {
    pub(super) fn read(reader: &mut Reader<'_>) -> Result<Self, BinaryError> {
        let mut forest = Self::default();
        for _ in 0..reader.map()? {
            match reader.key()? {
                b"features" => {
                    if let Value::Array(features) = msgpack::deserialize(reader.raw()?)? {
                        forest.features = features;
                    }
                }
                b"trees" => forest.trees = reader.list(tree)?,
                b"nullValue" if reader.peek()? != Kind::Nil => {
                    forest.otherwise = Some(super::size_table::index(reader)?)
                }
                _ => reader.skip()?,
            }
        }
        Ok(forest)
    }

    pub(super) fn indices(&self) -> impl Iterator<Item = i64> {
        (self.trees.iter().map(|&(index, _)| index)).chain(self.otherwise)
    }

    /// The solutions for M, N, batch and K, the best first. `None` if a feature is not known.
    pub(crate) fn choices(&self, sizes: [u64; 4]) -> Option<Vec<i64>> {
        let values = self.features.iter().map(|it| feature(it, sizes));
        let values: Vec<f32> = values.collect::<Option<_>>()?;
        let suited = self.trees.iter().filter(|(_, steps)| suits(steps, &values));
        Some((suited.map(|&(index, _)| index).chain(self.otherwise)).collect())
    }
}

fn suits(steps: &[Step], values: &[f32]) -> bool {
    let mut at = 0;
    // A walk that is longer than the tree goes in a circle.
    for _ in steps {
        let step = usize::try_from(at).ok().and_then(|at| steps.get(at));
        let Some((step, value)) = step.and_then(|it| Some((it, values.get(it.feature)?))) else {
            break;
        };
        at = step.next[usize::from(*value > step.threshold || value.is_nan())];
    }
    at == SUITS
}

/// A feature's value, in the single precision in which the runtime works it out.
fn feature(feature: &Value, sizes: [u64; 4]) -> Option<f32> {
    let [m, n, batch, k] = sizes.map(|size| size as f32);
    let value = &feature["value"];
    let number = |value: &Value| Some(value.as_f64()? as f32);
    let filled = |count: f32| count / count.ceil();
    let tiles_per_unit = || {
        let tiles = (m * number(&value["mt0"])?).ceil() * (n * number(&value["mt1"])?).ceil();
        Some(tiles * number(&value["cus"])?)
    };
    Some(match feature["type"].as_str()? {
        "FreeSizeA" => m,
        "FreeSizeB" => n,
        "BatchSize" => batch,
        "BoundSize" => k,
        "Tile0Granularity" => filled(m * number(value)?),
        "Tile1Granularity" => filled(n * number(value)?),
        "CUGranularity" => filled(tiles_per_unit()?),
        "WavesPerSIMD" => tiles_per_unit()?.ceil() * number(&value["ws"])?,
        // Upstream takes N twice, and M not at all.
        "ProblemScaleMeasure" => n * n * batch,
        _ => return None,
    })
}

fn tree(reader: &mut Reader<'_>) -> Result<(i64, Vec<Step>), Error> {
    let mut index = Err(reader.invalid("a decision tree that leads to no solution"));
    let mut steps = Vec::new();
    for _ in 0..reader.map()? {
        match reader.key()? {
            b"value" => index = Ok(super::size_table::index(reader)?),
            b"tree" => steps = reader.list(step)?,
            _ => reader.skip()?,
        }
    }
    Ok((index?, steps))
}

fn step(reader: &mut Reader<'_>) -> Result<Step, Error> {
    let mut step = Step::default();
    for _ in 0..reader.map()? {
        match reader.key()? {
            // One that is out of range ends the walk.
            b"featureIdx" => step.feature = reader.integer::<i64>()? as usize,
            b"threshold" => step.threshold = super::scalar::real(reader)?.unwrap_or(0.0) as f32,
            b"nextIdxLTE" => step.next[0] = reader.integer()?,
            b"nextIdxGT" => step.next[1] = reader.integer()?,
            _ => reader.skip()?,
        }
    }
    Ok(step)
}
