//! YAML with positions.
//!
//! Two parsers feed the same [`sink::Sink`]: our own reader for what machines write, and libyaml
//! for whatever that one declines. Small files become a [`Node`] tree, and large
//! ones an [`interned::Document`].

mod agreement;
pub(crate) mod aliases;
mod general;
pub(crate) mod interned;
pub(crate) mod layout;
mod reader;
mod remarks;
mod scalar;
mod sink;
pub(crate) mod three_way;
mod transcode;
mod tree;

pub(crate) use agreement::agrees;
pub(crate) use remarks::{DuplicateKey, Error, ErrorKind, Remarks};
pub(crate) use scalar::{Scalar, Typing};
pub(crate) use transcode::to_msgpack;
pub(crate) use tree::{Content, Node, Tree};
