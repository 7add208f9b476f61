//! Reads constants out of Python source without running it.
//!
//! A small evaluator follows assignments, loops, comprehensions, imports within the package and
//! calls to its plain functions. It has no access to anything but the source text, and its steps,
//! sizes and depth are bounded. Whatever it cannot follow becomes [`Literal::Unknown`], and a
//! list or dict that may have lost items on the way says so.

mod builtins;
mod calls;
mod export;
mod expressions;
mod heap;
mod interpreter;
mod nesting;
mod operators;
mod product;
mod sieve;
mod source;
mod statements;
#[cfg(test)]
mod tests;

use interpreter::Interpreter;
pub(crate) use source::KeyAssignment;
use source::Trees;

/// A built-in Python type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Type {
    None,
    Bool,
    Int,
    Float,
    Str,
    List,
    Tuple,
    Set,
    Dict,
}

/// The value of an expression, as far as it can be known.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Literal {
    /// One value, or in a sequence any number of them, of which at most the type is known.
    Unknown(Option<Type>),
    None,
    Bool(bool),
    Int(i64),
    Float(f64),
    Str(String),
    Type(Type),
    /// A dotted name from outside the package, such as `Color.Red`.
    Symbol(String),
    /// A list, tuple or set.
    Sequence(Type, Vec<Literal>),
    /// Within a sequence: every list that takes one number from each column.
    Product(Vec<Vec<i64>>),
    Dict {
        entries: Vec<(Literal, Literal)>,
        /// False if it may have further keys.
        complete: bool,
    },
    /// The arguments of a call to a class: positional, then by keyword.
    Instance(Vec<Literal>, Vec<(Literal, Literal)>),
}

impl Literal {
    pub(crate) fn as_str(&self) -> Option<&str> {
        match self {
            Self::Str(text) => Some(text),
            _ => None,
        }
    }

    pub(crate) fn as_int(&self) -> Option<i64> {
        match self {
            Self::Int(number) => Some(*number),
            _ => None,
        }
    }

    /// The items of a sequence, or of a named tuple.
    pub(crate) fn items(&self) -> Option<&[Self]> {
        match self {
            Self::Sequence(_, items) => Some(items),
            Self::Instance(items, keywords) if keywords.is_empty() => Some(items),
            _ => None,
        }
    }

    /// The entries with string keys of a dict, or the keyword arguments of an instance.
    pub(crate) fn entries(&self) -> impl Iterator<Item = (&str, &Self)> {
        let entries: &[_] = match self {
            Self::Dict { entries, .. } | Self::Instance(_, entries) => entries,
            _ => &[],
        };
        entries
            .iter()
            .filter_map(|(key, value)| Some((key.as_str()?, value)))
    }

    pub(crate) fn get(&self, key: &str) -> Option<&Self> {
        self.entries()
            .find_map(|(name, value)| (name == key).then_some(value))
    }
}

/// Gives the text of a file, by its path below the package directory with `/` between the parts.
pub(crate) type ReadFile<'a> = &'a dyn Fn(&str) -> Option<String>;

/// A file that was needed and could not be parsed.
pub(crate) struct DamagedFile {
    module: String,
    pub(crate) path: String,
    pub(crate) why: String,
}

/// A Python package whose modules are evaluated when first needed.
pub(crate) struct Package<'a>(Interpreter<'a>);

/// Hands a package to `read`. `names` are what its own absolute imports may call it.
pub(crate) fn with_package<T>(
    names: &[&str],
    files: ReadFile<'_>,
    read: impl FnOnce(&mut Package<'_>) -> T,
) -> T {
    let trees = Trees::default();
    read(&mut Package(Interpreter::new(names, files, &trees)))
}

impl Package<'_> {
    /// The value that `expression` would have at the end of a module such as `Common.Types`.
    /// The empty name is the package's `__init__.py`.
    pub(crate) fn evaluate(&mut self, module: &str, expression: &str) -> Literal {
        self.0
            .evaluate(module, expression)
            .unwrap_or(Literal::Unknown(None))
    }

    /// Whether a module binds `name` at its top level, if only through `import *`.
    pub(crate) fn defines(&mut self, module: &str, name: &str) -> bool {
        self.0
            .load(module)
            .is_some_and(|module| self.0.defines(module, name))
    }

    /// Whether a module has a file that cannot be parsed, so that it may define anything.
    pub(crate) fn is_damaged(&mut self, module: &str) -> bool {
        self.0.load(module);
        self.0.damaged.iter().any(|file| file.module == module)
    }

    /// Every `name["key"] = ...` within the functions of a module.
    pub(crate) fn key_assignments(&mut self, module: &str) -> &[KeyAssignment] {
        match self.0.load(module) {
            Some(module) => &self.0.modules[module].key_assignments,
            None => &[],
        }
    }

    pub(crate) fn damaged_files(&self) -> &[DamagedFile] {
        &self.0.damaged
    }
}
