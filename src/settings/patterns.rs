//! Path patterns, as a config file writes them.

use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobSet};
use serde::Deserialize;

/// Globs that work as in `.gitignore`: one without a slash matches at any depth, and one that
/// matches a folder matches all in it.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(try_from = "Vec<String>")]
pub(crate) struct Patterns {
    set: GlobSet,
    pub(crate) written: Vec<String>,
}

impl Patterns {
    /// `relative` counts from the config file's folder.
    pub(crate) fn matches(&self, relative: &Path) -> bool {
        !self.set.is_empty() && relative.ancestors().any(|part| self.set.is_match(part))
    }

    /// For each pattern, a folder or a name that is part of every path that it matches. It is empty
    /// if there is none.
    pub(crate) fn landmarks(&self) -> impl Iterator<Item = PathBuf> {
        (self.prefixes().zip(&self.written)).map(|(prefix, pattern)| {
            let name = pattern.trim_end_matches('/').rsplit('/').next();
            let is_literal = |name: &&str| {
                !name.contains(['*', '?']) && *name != "." && !pattern.contains(['[', '{', '\\'])
            };
            match name.filter(is_literal) {
                Some(name) if !prefix.ends_with(name) => name.into(),
                _ => prefix,
            }
        })
    }

    /// For each pattern, the deepest place that holds all of its matches.
    pub(crate) fn prefixes(&self) -> impl Iterator<Item = PathBuf> {
        self.written.iter().map(|pattern| {
            let glob = anchored(pattern);
            let parts = glob.split('/');
            let literal = parts.take_while(|part| !part.contains(['*', '?', '[', '{', '\\']));
            literal.collect()
        })
    }
}

fn anchored(pattern: &str) -> String {
    let pattern = pattern.trim_end_matches('/');
    match pattern.strip_prefix("./").or(pattern.strip_prefix('/')) {
        Some(rest) => rest.to_owned(),
        None if pattern.contains('/') => pattern.to_owned(),
        None if pattern == "." => "**".to_owned(),
        None => format!("**/{pattern}"),
    }
}

impl TryFrom<Vec<String>> for Patterns {
    type Error = String;

    fn try_from(written: Vec<String>) -> Result<Self, String> {
        let mut set = GlobSet::builder();
        for pattern in &written {
            if pattern.starts_with('!') {
                return Err(format!("`{pattern}`: a pattern cannot be negated"));
            }
            let glob = GlobBuilder::new(&anchored(pattern))
                .literal_separator(true)
                .backslash_escape(true)
                .build();
            set.add(glob.map_err(|error| format!("`{pattern}`: {}", error.kind()))?);
        }
        let set = set.build().map_err(|error| error.to_string())?;
        Ok(Self { set, written })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_work_as_in_gitignore() {
        for (pattern, path, expected) in [
            ("archive", "a/archive/x.yaml", true),
            ("archive/", "archive/x.yaml", true),
            ("/archive", "a/archive/x.yaml", false),
            ("*.yaml", "a/b/x.yaml", true),
            ("a/*.yaml", "a/b/x.yaml", false),
            ("./a/**/x.yaml", "a/b/c/x.yaml", true),
            ("b/x.yaml", "a/b/x.yaml", false),
        ] {
            let patterns = Patterns::try_from(vec![pattern.to_owned()]).unwrap();
            assert_eq!(patterns.matches(Path::new(path)), expected, "{pattern}");
            let landmark = patterns.landmarks().next().unwrap();
            let mut places = Path::new(path).ancestors();
            assert!(
                !expected || places.any(|it| it.ends_with(&landmark)),
                "{pattern}"
            );
        }
    }
}
