//! The variables whose values are certain, and the paths that they spell.

use std::cell::Cell;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::Place;

/// Stands in a value for the folder of the config file, whose real name may hold `;` or `$`.
pub(super) const HOME: char = '\0';
const MAX_VALUE_BYTES: usize = 1 << 16;
/// The most that all of a package's variables may put in. One value can name thousands of paths,
/// and can be used any number of times.
const MAX_SUBSTITUTED_BYTES: usize = 1 << 20;

#[derive(Default)]
pub(super) struct Variables {
    values: FxHashMap<String, String>,
    substituted_bytes: Cell<usize>,
}

impl Variables {
    /// `None` makes the variable unknown.
    pub(super) fn set(&mut self, name: &str, value: Option<String>) {
        match value {
            Some(value) => self.values.insert(name.to_owned(), value),
            None => self.values.remove(name),
        };
    }

    /// `text` with each `${name}` replaced; `None` if one is unknown, or past a limit.
    pub(super) fn expand(&self, text: &str) -> Option<String> {
        let mut pieces = text.split("${");
        let mut value = pieces.next()?.to_owned();
        for piece in pieces {
            let (name, rest) = piece.split_once('}')?;
            let known = self.values.get(name)?;
            let substituted = self.substituted_bytes.get() + known.len();
            if substituted > MAX_SUBSTITUTED_BYTES || value.len() + known.len() > MAX_VALUE_BYTES {
                return None;
            }
            self.substituted_bytes.set(substituted);
            value.extend([known, rest]);
        }
        (!text.contains("$ENV{") && !text.contains("$CACHE{")).then_some(value)
    }
}

/// Where a value points, for a package whose config is in `home`. `None` for a relative path.
pub(super) fn place(value: &str, home: &Path) -> Option<Place> {
    let Some(relative) = value.strip_prefix(HOME) else {
        let has_drive = matches!(
            value.as_bytes(),
            [b'A'..=b'Z' | b'a'..=b'z', b':', b'/' | b'\\', ..]
        );
        return (value.starts_with('/') || has_drive).then(|| Place::Absolute(value.to_owned()));
    };
    let mut path = PathBuf::from(home);
    for part in relative.split('/') {
        match part {
            "" | "." => {}
            ".." => _ = path.pop(),
            _ => path.push(part),
        }
    }
    Some(Place::Relocatable(path))
}
