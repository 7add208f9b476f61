//! YAML to MessagePack, so that one reader serves a document that may come in either.

use std::ops::Range;

use rmp::encode::{self, ByteBuf};

use super::sink::{Anchors, Collection, Extent, Sink};
use super::{Error, Remarks, Scalar, Typing, general, reader};
use crate::formats::span::Span;

/// Aliases of long strings stay under the limit on nodes, and could still fill the memory.
const MAX_ALIASED_BYTES: usize = 256 << 20;

/// Keys become strings, whatever they look like.
pub(crate) fn to_msgpack(text: &[u8]) -> Result<Vec<u8>, Error> {
    let mut writer = Writer::default();
    if reader::parse(text, &mut writer).is_err() {
        writer = Writer::default();
        general::parse(text, &mut writer)?;
    }
    Ok(writer.out.into_vec())
}

#[derive(Default)]
struct Writer {
    out: ByteBuf,
    open: Vec<Frame>,
    anchors: Anchors<Range<usize>>,
    aliased_bytes: usize,
    remarks: Remarks,
}

struct Frame {
    collection: Collection,
    start: usize,
    children: u32,
    anchor: Option<String>,
    extent: Extent,
}

impl Writer {
    /// Counts the node that was written from `start` on.
    fn complete(&mut self, start: usize, extent: Extent, anchor: Option<String>) {
        if let Some(name) = anchor {
            self.anchors
                .define(name, start..self.out.as_vec().len(), extent);
        }
        if let Some(parent) = self.open.last_mut() {
            parent.children += 1;
            parent.extent.include(extent);
        }
    }
}

impl Sink for Writer {
    fn anchor(&mut self, name: &str, span: Span) -> Result<(), Error> {
        self.anchors.announce(name, span)
    }

    fn alias(&mut self, name: &str, span: Span) -> Result<(), Error> {
        let (bytes, extent) = self.anchors.expand(name, span, self.open.len())?;
        self.aliased_bytes += bytes.len();
        if self.aliased_bytes > MAX_ALIASED_BYTES {
            let message = format!(
                "aliases expand past the limit of {} MiB",
                MAX_ALIASED_BYTES >> 20
            );
            return Err(Error::limit(span, message));
        }
        let start = self.out.as_vec().len();
        self.out.as_mut_vec().extend_from_within(bytes);
        self.complete(start, extent, None);
        Ok(())
    }

    fn scalar(&mut self, text: &str, quoted: bool, _span: Span) -> Result<(), Error> {
        let is_key = (self.open.last()).is_some_and(|frame| {
            frame.collection == Collection::Mapping && frame.children % 2 == 0
        });
        let (start, anchor) = (self.out.as_vec().len(), self.anchors.claim());
        let out = &mut self.out;
        // Writing to memory cannot fail.
        match Typing::StrictBooleans.resolve(text, quoted || is_key) {
            Scalar::Null => drop(encode::write_nil(out)),
            Scalar::Bool(value) => drop(encode::write_bool(out, value)),
            Scalar::Int(value) => drop(encode::write_sint(out, value)),
            Scalar::Float(value) => drop(encode::write_f64(out, value)),
            Scalar::Str => drop(encode::write_str(out, text)),
        }
        self.complete(start, Extent::LEAF, anchor);
        Ok(())
    }

    fn open(&mut self, collection: Collection, _start: usize) -> Result<(), Error> {
        let (start, anchor) = (self.out.as_vec().len(), self.anchors.claim());
        // The widest marker, so that the count can be filled in when it is known.
        let marker = if collection == Collection::Mapping {
            rmp::Marker::Map32
        } else {
            rmp::Marker::Array32
        };
        self.out.as_mut_vec().extend([marker.to_u8(), 0, 0, 0, 0]);
        self.open.push(Frame {
            collection,
            start,
            children: 0,
            anchor,
            extent: Extent::EMPTY_COLLECTION,
        });
        Ok(())
    }

    fn close(&mut self, _end: usize) -> Result<(), Error> {
        if let Some(frame) = self.open.pop() {
            let count = if frame.collection == Collection::Mapping {
                frame.children / 2
            } else {
                frame.children
            };
            self.out.as_mut_vec()[frame.start + 1..][..4].copy_from_slice(&count.to_be_bytes());
            self.complete(frame.start, frame.extent, frame.anchor);
        }
        Ok(())
    }

    fn remarks(&mut self) -> &mut Remarks {
        &mut self.remarks
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn types_keys_and_aliases_carry_over() {
        let bytes = to_msgpack(b"0: &a [1, -2.5, true, None, '', ~]\nb: {c: *a}\n").unwrap();
        let list = json!([1, -2.5, true, "None", "", null]);
        assert_eq!(
            rmp_serde::from_slice::<Value>(&bytes).unwrap(),
            json!({"0": list, "b": {"c": list}})
        );
    }
}
