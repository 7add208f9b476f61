//! The selection tree, flattened to what each of its branches leads to.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{Hardware, Predicate, ProblemClass, problem_type};
use crate::formats::msgpack::{Error, Kind, Reader};

#[derive(Debug, Default)]
pub(crate) struct Tree {
    pub(crate) routes: Vec<Route>,
    /// Node types that are newer than this reader. What lies below them is not in `routes`.
    pub(crate) unknown_nodes: BTreeSet<String>,
}

/// A branch of the tree, with what can be selected at its end.
#[derive(Debug)]
pub(crate) struct Route {
    /// The predicates of the `Hardware` rows on the way, all of which must hold.
    pub(crate) hardware: Vec<Arc<Hardware>>,
    /// The problems that the way asks for, in their users' words. Empty if it asks for none.
    pub(crate) problem: String,
    /// Their operation and data types, as the catalog spells them.
    pub(crate) identifier: String,
    /// What the `Problem` rows and the operation on the way ask for, all of which must hold.
    pub(crate) classes: Vec<Arc<ProblemClass>>,
    /// The shards that its placeholders name, without an extension.
    pub(crate) shards: Vec<String>,
    /// The solution indices that its tables name, sorted and each once.
    pub(crate) indices: Vec<i64>,
}

impl Route {
    /// Whether some GPU gets here whose processor `is_named` accepts.
    pub(crate) fn admits(&self, is_named: &dyn Fn(&str) -> bool) -> bool {
        self.hardware
            .iter()
            .all(|hardware| hardware.admits(is_named))
    }
}

impl Tree {
    /// The processors that its hardware rows ask for by name.
    pub(crate) fn processors(&self) -> BTreeSet<&str> {
        let rows = self.routes.iter().flat_map(|route| &route.hardware);
        rows.flat_map(|hardware| hardware.processors()).collect()
    }

    pub(super) fn read(reader: &mut Reader<'_>) -> Result<Self, Error> {
        let mut tree = Self::default();
        tree.branch(reader, Conditions::default(), 0)?;
        Ok(tree)
    }

    fn branch<'a>(
        &mut self,
        reader: &mut Reader<'a>,
        conditions: Conditions<'a>,
        depth: usize,
    ) -> Result<(), Error> {
        let mut branch = Branch {
            conditions,
            ..Branch::default()
        };
        self.node(reader, &mut branch, depth)?;
        let conditions = branch.conditions;
        if !branch.shards.is_empty() || !branch.indices.is_empty() {
            reader.may_keep(self.routes.len())?;
            let mut indices = Vec::from_iter(branch.indices);
            indices.sort_unstable();
            let types = conditions
                .classes
                .iter()
                .rev()
                .find_map(|class| class.types());
            let identifier =
                problem_type::identifier(conditions.operation, types.unwrap_or_default());
            self.routes.push(Route {
                hardware: conditions.hardware,
                problem: match identifier.is_empty() {
                    true => String::new(),
                    false => ProblemClass::asked_by(&conditions.classes).describe(),
                },
                identifier,
                classes: conditions.classes,
                shards: branch.shards,
                indices,
            });
        }
        Ok(())
    }

    fn node<'a>(
        &mut self,
        reader: &mut Reader<'a>,
        branch: &mut Branch<'a>,
        depth: usize,
    ) -> Result<(), Error> {
        let depth = reader.deeper(depth)?;
        let kind = type_of(reader)?;
        let Some(required) = required_field(kind) else {
            self.unknown_nodes.insert(kind.into());
            return reader.skip();
        };
        let mut complete = Err(reader.invalid("a node of the tree that lacks its contents"));
        for _ in 0..reader.map()? {
            let key = reader.key()?;
            if key == required.as_bytes() {
                complete = Ok(());
            }
            match (kind, key) {
                ("Hardware" | "Problem", b"rows") => {
                    for _ in 0..reader.array()? {
                        self.row(reader, kind == "Hardware", &branch.conditions, depth)?;
                    }
                }
                ("ProblemMap", b"map") => {
                    for _ in 0..reader.map()? {
                        let mut conditions = branch.conditions.clone();
                        conditions.operation = reader.string()?;
                        let class = ProblemClass::of_operation(conditions.operation);
                        conditions.classes.push(Arc::new(class));
                        self.branch(reader, conditions, depth)?;
                    }
                }
                ("Placeholder", b"value") => {
                    reader.may_keep(branch.shards.len())?;
                    branch.shards.push(reader.string()?.into());
                }
                ("Single", b"index") | ("DecisionTree", b"nullValue") => {
                    self.choice(reader, branch, depth)?
                }
                (_, b"table" | b"trees" | b"indices" | b"exact") => {
                    for _ in 0..reader.array()? {
                        self.table_row(reader, branch, depth)?;
                    }
                }
                ("Matching", b"table_bin") => {
                    self.unknown_nodes.insert("Matching (packed)".into());
                    complete = reader.skip();
                }
                _ => reader.skip()?,
            }
        }
        complete
    }

    /// A predicate, and the node that it guards.
    fn row<'a>(
        &mut self,
        reader: &mut Reader<'a>,
        is_hardware: bool,
        conditions: &Conditions<'a>,
        depth: usize,
    ) -> Result<(), Error> {
        let incomplete = reader.invalid("a row without `predicate` or `library`");
        let mut predicate = reader.field("predicate")?.ok_or(incomplete)?;
        let mut conditions = conditions.clone();
        if is_hardware {
            conditions
                .hardware
                .push(Arc::new(Hardware::read(&mut predicate, depth)?));
        } else if let Ok(parts) = Predicate::read_parts(predicate) {
            conditions.classes.push(Arc::new(ProblemClass::of(parts)));
        }
        let mut complete = Err(incomplete);
        for _ in 0..reader.map()? {
            match reader.key()? {
                b"library" => complete = Ok(self.branch(reader, conditions.clone(), depth)?),
                _ => reader.skip()?,
            }
        }
        complete
    }

    /// A bare index, or a map that holds a choice as its `index` or `value`.
    fn table_row<'a>(
        &mut self,
        reader: &mut Reader<'a>,
        branch: &mut Branch<'a>,
        depth: usize,
    ) -> Result<(), Error> {
        if reader.peek()? != Kind::Map {
            return self.choice(reader, branch, depth);
        }
        for _ in 0..reader.map()? {
            match reader.key()? {
                b"index" | b"value" => self.choice(reader, branch, depth)?,
                _ => reader.skip()?,
            }
        }
        Ok(())
    }

    /// An index, a node, or nothing.
    #[inline]
    fn choice<'a>(
        &mut self,
        reader: &mut Reader<'a>,
        branch: &mut Branch<'a>,
        depth: usize,
    ) -> Result<(), Error> {
        match reader.peek()? {
            Kind::Map => self.node(reader, branch, depth),
            Kind::Nil => reader.skip(),
            _ => {
                branch.indices.insert(reader.integer()?);
                Ok(())
            }
        }
    }
}

/// What the rows on the way to a node ask for.
#[derive(Clone, Default)]
struct Conditions<'a> {
    hardware: Vec<Arc<Hardware>>,
    operation: &'a str,
    classes: Vec<Arc<ProblemClass>>,
}

/// A route while it is being read.
#[derive(Default)]
struct Branch<'a> {
    conditions: Conditions<'a>,
    shards: Vec<String>,
    indices: FxHashSet<i64>,
}

/// The field that a node of a known type cannot do without.
fn required_field(kind: &str) -> Option<&'static str> {
    Some(match kind {
        "Hardware" | "Problem" => "rows",
        "ProblemMap" => "map",
        "Placeholder" => "value",
        "Single" => "index",
        "DecisionTree" => "trees",
        "GranularitySelection" => "indices",
        "Matching" | "FreeSize" | "Prediction" | "MLPClassification" => "table",
        _ => return None,
    })
}

/// The `type` of the node or predicate that starts here.
pub(super) fn type_of<'a>(reader: &Reader<'a>) -> Result<&'a str, Error> {
    (reader
        .field("type")?
        .ok_or(reader.invalid("a node or predicate without a `type`"))?)
    .string()
}
