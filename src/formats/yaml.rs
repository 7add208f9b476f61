//! YAML with positions.
//!
//! Two parsers feed the same [`sink::Sink`]: our own reader for what machines write, and libyaml
//! for whatever that one declines. Small files become a [`Node`] tree, and large
//! ones an [`interned::Document`].

mod agreement;
mod general;
pub(crate) mod interned;
mod reader;
mod remarks;
mod scalar;
mod sink;
mod transcode;
mod tree;

pub(crate) use agreement::agrees;
pub(crate) use remarks::{DuplicateKey, Error, ErrorKind, Remarks};
pub(crate) use scalar::{Scalar, Typing};
pub(crate) use transcode::to_msgpack;
pub(crate) use tree::{Content, Node, Tree};
