//! hipBLASLt's catalog of extension operations: softmax, layer norm and amax.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::Survey;
use crate::formats::binary::BinaryError;
use crate::formats::msgpack;
use crate::model::target::processor_of;

/// The extension kernels: by GPU, by operation, and by data type.
#[derive(Debug, Deserialize)]
pub(crate) struct ExtOps(BTreeMap<String, BTreeMap<String, BTreeMap<String, Vec<ExtOp>>>>);

#[derive(Debug, Deserialize)]
pub(crate) struct ExtOp {
    #[serde(rename = "func_name")]
    pub(crate) kernel: String,
    co_path: String,
    /// The keys that depend on the operation.
    #[serde(flatten)]
    fields: BTreeMap<String, Field>,
}

#[derive(Debug, Deserialize)]
#[serde(untagged)]
enum Field {
    Flag(bool),
    Number(u64),
    Text(String),
    Other(IgnoredAny),
}

/// A kernel in its place in the catalog.
#[derive(Clone, Copy)]
pub(crate) struct ListedExtOp<'a> {
    pub(crate) operation: &'a str,
    pub(crate) kernel: &'a ExtOp,
    /// All the kernels among which the host chooses for this operation and type.
    pub(crate) rivals: &'a [ExtOp],
}

impl ExtOps {
    pub(crate) fn parse(bytes: &[u8]) -> Result<Self, BinaryError> {
        let ext_ops = msgpack::deserialize(bytes)?;
        match Survey::of_ext_ops(bytes)?.first_fault() {
            Some(fault) => Err(BinaryError::Malformed(fault)),
            None => Ok(ext_ops),
        }
    }

    pub(crate) fn processors(&self) -> BTreeSet<&str> {
        self.0.keys().map(|gpu| processor_of(gpu)).collect()
    }

    /// Each kernel for `processor`, after the name of its operation.
    pub(crate) fn kernels<'s>(
        &'s self,
        processor: &str,
    ) -> impl Iterator<Item = (&'s str, &'s ExtOp)> {
        self.listed(processor).map(|it| (it.operation, it.kernel))
    }

    /// Each operation for `processor`, with each data type that has a kernel for it.
    pub(crate) fn offered<'s>(
        &'s self,
        processor: &str,
    ) -> impl Iterator<Item = (&'s str, &'s str)> {
        let gpus = (self.0.iter()).filter(move |(gpu, _)| processor_of(gpu) == processor);
        gpus.flat_map(|(_, operations)| operations)
            .flat_map(|(operation, types)| {
                let types = types.iter().filter(|(_, kernels)| !kernels.is_empty());
                types.map(move |(name, _)| (&**operation, &**name))
            })
    }

    pub(crate) fn listed<'s>(&'s self, processor: &str) -> impl Iterator<Item = ListedExtOp<'s>> {
        let gpus = (self.0.iter()).filter(move |(gpu, _)| processor_of(gpu) == processor);
        let lists = gpus.flat_map(|(_, operations)| operations);
        let lists = lists.flat_map(|(name, types)| types.values().map(move |list| (name, list)));
        lists.flat_map(|(operation, rivals)| {
            rivals.iter().map(move |kernel| ListedExtOp {
                operation,
                kernel,
                rivals,
            })
        })
    }
}

impl ExtOp {
    /// Its code object, which lies beside the catalog wherever it was built.
    pub(crate) fn file_name(&self) -> &str {
        self.co_path.rsplit(['/', '\\']).next().unwrap_or_default()
    }

    pub(crate) fn number(&self, key: &str) -> Option<u64> {
        match self.fields.get(key)? {
            Field::Number(number) => Some(*number),
            _ => None,
        }
    }

    pub(crate) fn text(&self, key: &str) -> Option<&str> {
        match self.fields.get(key)? {
            Field::Text(text) => Some(text),
            _ => None,
        }
    }

    pub(crate) fn is_set(&self, key: &str) -> bool {
        matches!(self.fields.get(key), Some(Field::Flag(true)))
    }
}
