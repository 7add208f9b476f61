//! Reads the small files that steer a run, and words what is wrong with them.

use std::fmt::Display;
use std::path::Path;
use std::{fs, io};

use jsonschema::ValidationError;
use jsonschema::error::ValidationErrorKind;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::stray_spaces;
use crate::failure::Failure;
use crate::finding::{list, nearest};
use crate::formats::span::Span;
use crate::formats::stand_in::StandIn;
use crate::formats::text;
use crate::formats::yaml::Tree;

const MAX_BYTES: u64 = 1 << 30;
const SHOWN_ERRORS: usize = 10;

pub(super) struct Document<'a> {
    path: &'a Path,
    pub(super) text: Vec<u8>,
}

impl<'a> Document<'a> {
    /// `what` names the kind of file in an error.
    pub(super) fn read(path: &'a Path, what: &str) -> Result<Self, Failure> {
        let bytes = fs::metadata(path).and_then(|about| match about.len() {
            _ if !about.is_file() => Err(io::Error::other("it is not a regular file")),
            ..MAX_BYTES => fs::read(path),
            _ => Err(io::Error::other("it is past the limit of 1 GiB")),
        });
        let text = bytes.and_then(|bytes| match text::decode(&bytes) {
            decoded if decoded.is_lossy => Err(io::Error::other(text::INVALID_UTF16)),
            decoded => Ok(decoded.text.into_owned()),
        });
        let text = text.map_err(|error| {
            Failure::new(format!("cannot read the {what} {}: {error}", shown(path)))
        })?;
        Ok(Self::new(path, text))
    }

    pub(super) fn new(path: &'a Path, text: Vec<u8>) -> Self {
        Self { path, text }
    }

    /// Holds the text against a JSON Schema, then converts it. The tree has the positions.
    pub(super) fn parse<T: DeserializeOwned>(&self, schema: &str) -> Result<(T, Tree), Failure> {
        self.convert(schema)
            .map_err(|failure| (self.stand_in().or_else(|| self.stray_spaces())).unwrap_or(failure))
    }

    /// Names the tabs and no-break spaces that break the file, or that silently change its values.
    pub(super) fn stray_spaces(&self) -> Option<Failure> {
        let strays = stray_spaces::find(&self.text)
            .into_iter()
            .take(SHOWN_ERRORS);
        let lines = strays.map(|(span, advice)| self.failure(Some(span), advice).to_string());
        let lines = Vec::from_iter(lines);
        (!lines.is_empty()).then(|| Failure::new(lines.join("\n")))
    }

    /// Says what the file holds in place of its content, which is clearer than a syntax error.
    pub(super) fn stand_in(&self) -> Option<Failure> {
        StandIn::of(&self.text).map(|it| self.failure(it.span(), it))
    }

    fn convert<T: DeserializeOwned>(&self, schema: &str) -> Result<(T, Tree), Failure> {
        // Our own parser goes first, since it bounds nesting and aliases.
        let tree =
            Tree::parse(&self.text).map_err(|error| self.failure(Some(error.span), &error))?;
        let value = match serde_yaml::from_slice(&self.text) {
            Ok(serde_yaml::Value::Null) => Ok(Value::Object(serde_json::Map::new())),
            Ok(value) => serde_json::to_value(value),
            Err(error) => return Err(self.failure(None, error)),
        };
        let value = value.map_err(|error| self.failure(None, error))?;
        self.validate(&value, &tree, schema)?;
        let converted = serde_json::from_value(value).map_err(|error| self.failure(None, error))?;
        Ok((converted, tree))
    }

    fn validate(&self, value: &Value, tree: &Tree, schema: &str) -> Result<(), Failure> {
        let schema: Value =
            serde_json::from_str(schema).map_err(|error| self.failure(None, error))?;
        let validator =
            jsonschema::validator_for(&schema).map_err(|error| self.failure(None, error))?;
        let mut errors: Vec<_> = (validator.iter_errors(value))
            .flat_map(|error| describe(&error, &schema))
            .take(SHOWN_ERRORS)
            .collect();
        if errors.is_empty() {
            return Ok(());
        }
        // The keys of a later version are no mistakes.
        if let Some(version) = errors.iter().position(|(at, _)| at == "/version") {
            errors = vec![errors.swap_remove(version)];
        }
        let lines = (errors.iter())
            .map(|(pointer, message)| self.failure(span_of(tree, pointer), message).to_string());
        Err(Failure::new(lines.collect::<Vec<_>>().join("\n")))
    }

    pub(super) fn failure(&self, span: Option<Span>, message: impl Display) -> Failure {
        let line = span.map_or(String::new(), |span| {
            let before = self.text.iter().take(span.start as usize);
            format!(":{}", before.filter(|&&byte| byte == b'\n').count() + 1)
        });
        Failure::new(format!("{}{line}: {message}", shown(self.path)))
    }
}

pub(super) fn shown(path: &Path) -> impl Display {
    let here = std::env::current_dir().unwrap_or_default();
    path.strip_prefix(here).unwrap_or(path).display()
}

/// The key or the item that a JSON pointer leads to.
pub(super) fn span_of(tree: &Tree, pointer: &str) -> Option<Span> {
    let mut node = tree.root.as_ref()?;
    let mut span = None;
    for step in pointer.split('/').skip(1) {
        let (marked, next) = match node.items() {
            Some(items) => items.get(step.parse::<usize>().ok()?).map(|it| (it, it))?,
            None => node.entry(&step.replace("~1", "/")).map(|(a, b)| (a, b))?,
        };
        (span, node) = (Some(marked.span), next);
    }
    span
}

/// Each problem, with a pointer to its place.
fn describe(error: &ValidationError<'_>, schema: &Value) -> Vec<(String, String)> {
    let pointer = error.instance_path().as_str();
    let name = pointer.replace('/', ".").replace("~1", "/");
    let message = match error.kind() {
        ValidationErrorKind::AdditionalProperties { unexpected } => {
            let keyword = error.schema_path().as_str();
            let known = schema.pointer(&keyword.replace("additionalProperties", "properties"));
            let known = known.and_then(Value::as_object).into_iter().flatten();
            let known: Vec<_> = known.map(|(key, _)| key.as_str()).collect();
            let unknown = |key: &String| {
                let advice = match nearest(key, known.iter().copied()) {
                    Some(near) => format!("did you mean `{near}`?"),
                    None => format!("the keys here are {}", list(&known, usize::MAX)),
                };
                let message = format!("unknown key `{key}`; {advice}");
                (format!("{pointer}/{}", key.replace('/', "~1")), message)
            };
            return unexpected.iter().map(unknown).collect();
        }
        _ if pointer == "/version" => format!(
            "this tl-lint reads version 1 of this file, not {}",
            error.instance()
        ),
        _ if pointer.is_empty() => error.masked_with("the file").to_string(),
        _ if error.instance().is_array() || error.instance().is_object() => {
            format!("`{}`: {}", &name[1..], error.masked_with("the value"))
        }
        _ => format!("`{}`: {error}", &name[1..]),
    };
    vec![(pointer.to_owned(), message)]
}
