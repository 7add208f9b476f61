//! Any YAML, through a port of the parser that upstream uses.

use std::panic::{AssertUnwindSafe, catch_unwind};

use libyaml_safer::{Encoding, Event, EventData, Mark, Parser, ScalarStyle};

use super::Error;
use super::remarks::MAX_DEPTH;
use super::sink::{Collection, Sink};
use crate::formats::span::Span;

pub(super) fn parse(text: &[u8], sink: &mut impl Sink) -> Result<(), Error> {
    check_characters(text)?;
    let mut input = text;
    let mut parser = Parser::new();
    parser.set_encoding(Encoding::Utf8);
    parser.set_input_string(&mut input);
    let mut relay = Relay {
        text,
        sink,
        depth: 0,
        last_end: 0,
        documents: 0,
    };
    loop {
        // The port panics on a few malformed inputs, such as a tag that touches a comma.
        let event = catch_unwind(AssertUnwindSafe(|| parser.parse()))
            .map_err(|_| {
                Error::syntax(
                    Span::new(relay.last_end, relay.last_end),
                    "what follows here is not valid YAML",
                )
            })?
            .map_err(|error| convert(&error))?;
        if !relay.pass_on(event)? {
            return Ok(());
        }
    }
}

/// libyaml refuses the same bytes, but does not say where they are.
fn check_characters(text: &[u8]) -> Result<(), Error> {
    let text = std::str::from_utf8(text).map_err(|error| {
        let at = error.valid_up_to();
        Error::syntax(
            Span::new(at, at + 1),
            format!("the byte 0x{:02x} is not valid UTF-8", text[at]),
        )
    })?;
    let forbidden = |character: char| match character {
        '\t' | '\n' | '\r' | '\u{85}' => false,
        '\u{fffe}' | '\u{ffff}' => true,
        _ => character.is_control(),
    };
    match text
        .char_indices()
        .find(|&(_, character)| forbidden(character))
    {
        Some((at, character)) => Err(Error::syntax(
            Span::new(at, at + character.len_utf8()),
            format!(
                "the control character U+{:04X} is not allowed in YAML",
                u32::from(character)
            ),
        )),
        None => Ok(()),
    }
}

fn convert(error: &libyaml_safer::Error) -> Error {
    let point = |mark: Mark| Span::new(mark.index as usize, mark.index as usize);
    Error {
        context: error
            .context()
            .zip(error.context_mark())
            .map(|(what, mark)| (what.to_owned(), point(mark))),
        ..Error::syntax(
            error.problem_mark().map(point).unwrap_or_default(),
            error.problem(),
        )
    }
}

struct Relay<'a, S> {
    text: &'a [u8],
    sink: &'a mut S,
    depth: usize,
    last_end: usize,
    documents: usize,
}

impl<S: Sink> Relay<'_, S> {
    /// Returns whether more events are wanted.
    fn pass_on(&mut self, event: Event) -> Result<bool, Error> {
        let (start, end) = (
            event.start_mark.index as usize,
            event.end_mark.index as usize,
        );
        let span = Span::new(start, end);
        match event.data {
            EventData::StreamStart { .. } | EventData::DocumentEnd { .. } => {}
            EventData::StreamEnd => return Ok(false),
            EventData::DocumentStart { .. } => {
                self.documents += 1;
                if self.documents > 1 {
                    self.sink.remarks().second_document = Some(span);
                    return Ok(false);
                }
            }
            EventData::Alias { anchor } => {
                self.last_end = end;
                self.sink.alias(&anchor, span)?;
            }
            EventData::Scalar {
                anchor,
                tag,
                value,
                style,
                ..
            } => {
                self.properties(anchor.as_deref(), tag.as_deref(), span)?;
                let quoted = match tag.as_deref().and_then(standard_tag) {
                    Some(name) => name == "str",
                    None => style != ScalarStyle::Plain,
                };
                self.last_end = end;
                self.sink.scalar(&value, quoted, span)?;
            }
            EventData::SequenceStart { anchor, tag, .. } => {
                self.properties(anchor.as_deref(), tag.as_deref(), span)?;
                self.open(Collection::Sequence, span)?;
            }
            EventData::MappingStart { anchor, tag, .. } => {
                self.properties(anchor.as_deref(), tag.as_deref(), span)?;
                self.open(Collection::Mapping, span)?;
            }
            EventData::SequenceEnd | EventData::MappingEnd => {
                // A block's end is marked at the next token, past any comments between.
                if end > start && matches!(self.text.get(start), Some(b']' | b'}')) {
                    self.last_end = end;
                }
                self.depth -= 1;
                self.sink.close(self.last_end)?;
            }
        }
        Ok(true)
    }

    fn open(&mut self, collection: Collection, span: Span) -> Result<(), Error> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(Error::too_deep(span));
        }
        self.sink.open(collection, span.start as usize)
    }

    fn properties(
        &mut self,
        anchor: Option<&str>,
        tag: Option<&str>,
        span: Span,
    ) -> Result<(), Error> {
        if let Some(tag) = tag.filter(|&tag| tag != "!" && standard_tag(tag).is_none()) {
            self.sink
                .remarks()
                .unknown_tag
                .get_or_insert_with(|| (tag.to_owned(), span));
        }
        anchor.map_or(Ok(()), |name| self.sink.anchor(name, span))
    }
}

fn standard_tag(tag: &str) -> Option<&str> {
    const SAFE: [&str; 12] = [
        "null",
        "bool",
        "int",
        "float",
        "str",
        "seq",
        "map",
        "binary",
        "timestamp",
        "omap",
        "pairs",
        "set",
    ];
    tag.strip_prefix("tag:yaml.org,2002:")
        .filter(|name| SAFE.contains(name))
}
