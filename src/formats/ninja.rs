//! A Ninja build graph, with its `include` and `subninja` files.

mod lexer;
mod parser;

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use self::lexer::{Piece, Template};

/// The most that one variable or command may expand to. Linux refuses a far shorter command.
pub(crate) const MAX_VALUE_BYTES: usize = 16 << 20;
const MAX_NESTING: usize = 32;
/// The most variables that one command may look up. Empty ones add nothing to its length.
const MAX_LOOKUPS: u32 = 10_000;

/// A file that the graph names.
pub(crate) type NodeId = usize;
pub(crate) type EdgeId = usize;

#[derive(Debug, Default)]
pub(crate) struct Graph {
    /// The manifests that were read, as the graph names them. The first is the top one.
    pub(crate) manifests: Vec<String>,
    pub(crate) edges: Vec<Edge>,
    /// The size of the manifests together.
    pub(crate) source_bytes: usize,
    nodes: Vec<Node>,
    ids: FxHashMap<String, NodeId>,
    rules: Vec<Rule>,
    scopes: Vec<Scope>,
}

/// One `build` statement.
#[derive(Debug)]
pub(crate) struct Edge {
    /// An index into [`Graph::manifests`].
    pub(crate) manifest: usize,
    /// The first output, in that manifest.
    pub(crate) span: Range<usize>,
    /// Explicit, then implicit.
    pub(crate) outputs: Vec<NodeId>,
    /// Explicit, then implicit, then order-only. Validations order nothing and are left out.
    inputs: Vec<NodeId>,
    explicit_outputs: usize,
    explicit_inputs: usize,
    /// `None` is `phony`.
    rule: Option<usize>,
    scope: usize,
    bindings: Vec<(String, String)>,
}

impl Edge {
    pub(crate) fn is_phony(&self) -> bool {
        self.rule.is_none()
    }

    pub(crate) fn explicit_inputs(&self) -> &[NodeId] {
        &self.inputs[..self.explicit_inputs]
    }
}

#[derive(Debug)]
struct Node {
    path: String,
    producer: Option<EdgeId>,
    consumers: Vec<EdgeId>,
}

type Rule = Vec<(String, Template)>;

#[derive(Debug, Default)]
struct Scope {
    parent: Option<usize>,
    variables: FxHashMap<String, String>,
    rules: FxHashMap<String, usize>,
}

/// What Ninja would refuse to load.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub(crate) struct Error {
    pub(crate) manifest: String,
    pub(crate) offset: usize,
    pub(crate) message: String,
}

/// Gives the bytes of a manifest, or the reason why it cannot.
pub(crate) type Loader<'a> = dyn FnMut(&str) -> Result<Vec<u8>, String> + 'a;

impl Graph {
    /// Reads the manifest `top` and all that it includes.
    pub(crate) fn parse(top: &str, load: &mut Loader<'_>) -> Result<Self, Error> {
        parser::parse(top, load)
    }

    pub(crate) fn path(&self, node: NodeId) -> &str {
        &self.nodes[node].path
    }

    /// The edge that builds `path`, and the node for it.
    pub(crate) fn output(&self, path: &str) -> Option<(EdgeId, NodeId)> {
        let node = *self.ids.get(&canonical(path))?;
        Some((self.nodes[node].producer?, node))
    }

    /// A variable of the top manifest.
    pub(crate) fn variable(&self, name: &str) -> Option<&str> {
        self.variable_in(0, name)
    }

    /// The edges that run only after `edge`.
    pub(crate) fn after(&self, edge: EdgeId) -> FxHashSet<EdgeId> {
        self.reach(edge, |edge| {
            edge.outputs
                .iter()
                .flat_map(|&node| self.nodes[node].consumers.iter().copied())
        })
    }

    /// The edges that `edge` runs only after.
    pub(crate) fn before(&self, edge: EdgeId) -> FxHashSet<EdgeId> {
        self.reach(edge, |edge| {
            edge.inputs
                .iter()
                .filter_map(|&node| self.nodes[node].producer)
        })
    }

    fn reach<'a, I: Iterator<Item = EdgeId>>(
        &'a self,
        start: EdgeId,
        next: impl Fn(&'a Edge) -> I,
    ) -> FxHashSet<EdgeId> {
        let mut reached = FxHashSet::default();
        let mut pending = vec![start];
        while let Some(edge) = pending.pop() {
            pending.extend(next(&self.edges[edge]).filter(|&other| reached.insert(other)));
        }
        reached
    }

    /// An edge's `command`, `rspfile_content` or other variable, expanded as Ninja expands it.
    /// `None` if it refers to itself or grows past the limit.
    pub(crate) fn expand(&self, edge: &Edge, name: &str) -> Option<String> {
        let mut value = String::new();
        let mut lookups_left = MAX_LOOKUPS;
        self.expand_into(&mut value, edge, name, 0, &mut lookups_left)?;
        Some(value)
    }

    fn expand_into(
        &self,
        value: &mut String,
        edge: &Edge,
        name: &str,
        depth: usize,
        lookups_left: &mut u32,
    ) -> Option<()> {
        *lookups_left = lookups_left
            .checked_sub(1)
            .filter(|_| depth < MAX_NESTING)?;
        let files = match name {
            "in" | "in_newline" => Some(edge.explicit_inputs()),
            "out" => Some(&edge.outputs[..edge.explicit_outputs]),
            _ => None,
        };
        if let Some(files) = files {
            for (position, &node) in files.iter().enumerate() {
                let path = self.path(node);
                let quote = if path.contains(' ') { "'" } else { "" };
                value.extend([if position > 0 { " " } else { "" }, quote, path, quote]);
            }
        } else if let Some(bound) = last_named(&edge.bindings, name) {
            value.push_str(bound);
        } else if let Some(template) = edge
            .rule
            .and_then(|rule| last_named(&self.rules[rule], name))
        {
            for piece in template {
                match piece {
                    Piece::Text(text) => value.push_str(text),
                    Piece::Variable(inner) => {
                        self.expand_into(value, edge, inner, depth + 1, lookups_left)?
                    }
                }
            }
        } else {
            value.push_str(self.variable_in(edge.scope, name).unwrap_or_default());
        }
        (value.len() <= MAX_VALUE_BYTES).then_some(())
    }

    fn scopes_from(&self, scope: usize) -> impl Iterator<Item = &Scope> {
        std::iter::successors(self.scopes.get(scope), |scope| {
            self.scopes.get(scope.parent?)
        })
    }

    fn variable_in(&self, scope: usize, name: &str) -> Option<&str> {
        self.scopes_from(scope)
            .find_map(|scope| scope.variables.get(name))
            .map(String::as_str)
    }
}

fn last_named<'a, T>(bindings: &'a [(String, T)], name: &str) -> Option<&'a T> {
    bindings
        .iter()
        .rfind(|(key, _)| key == name)
        .map(|(_, value)| value)
}

/// The one spelling by which the graph knows a path: forward slashes, and no `.` or inner `..`.
pub(crate) fn canonical(path: &str) -> String {
    let mut parts = Vec::new();
    for part in path.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    let root = if path.starts_with(['/', '\\']) {
        "/"
    } else {
        ""
    };
    format!("{root}{}", parts.join("/"))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn parse(files: &[(&str, &str)]) -> Result<Graph, Error> {
        Graph::parse(files[0].0, &mut |name| {
            let file = files
                .iter()
                .find(|file| file.0 == name)
                .ok_or("no such file")?;
            Ok(file.1.as_bytes().to_vec())
        })
    }

    fn command(graph: &Graph, output: &str) -> Option<String> {
        graph.expand(&graph.edges[graph.output(output).unwrap().0], "command")
    }

    #[test]
    fn expands_commands_in_their_scopes() {
        let top = "flags = -O1\r\ninclude rules\nsubninja sub\nbuild a$ b.o | a.d: cc ./x/../a.c $\n   b$:.c | h\n  # note\n  flags = $flags -g\nbuild c.o: cc c.c\n";
        let rules = "rule cc\n  command = cc ${flags} $in -o $out $$HOME\npool one\n  depth = 1\n";
        let graph = parse(&[
            ("top", top),
            ("rules", rules),
            ("sub", "flags = -O3\nbuild s.o: cc s.c\ndefault s.o"),
        ])
        .unwrap();
        assert_eq!(
            command(&graph, "a b.o").unwrap(),
            "cc -O1 -g a.c b:.c -o 'a b.o' $HOME"
        );
        assert_eq!(command(&graph, "s.o").unwrap(), "cc -O3 s.c -o s.o $HOME");
        assert_eq!(command(&graph, "c.o").unwrap(), "cc -O1 c.c -o c.o $HOME");
    }

    #[test]
    fn every_kind_of_input_orders_but_a_validation_does_not() {
        let top = "build a: phony\nbuild b: phony a\nbuild c: phony | b\nbuild d: phony || c\nbuild e: phony |@ d\n";
        let graph = parse(&[("top", top)]).unwrap();
        assert_eq!(graph.after(0), FxHashSet::from_iter([1, 2, 3]));
        assert_eq!(graph.before(3), FxHashSet::from_iter([0, 1, 2]));
    }

    #[test]
    fn refuses_what_ninja_refuses() {
        let doubling = format!("a = x\n{}", "a = $a$a\n".repeat(40));
        for (top, message) in [
            ("build a: cc b\n", "no rule `cc`"),
            ("build a\n", "expected `:`"),
            ("a = $!\n", "`$`"),
            ("include gone\n", "cannot read `gone`"),
            ("include top\n", "nested"),
            (&doubling, "limit"),
        ] {
            let error = parse(&[("top", top)]).unwrap_err();
            assert!(error.message.contains(message), "{top}: {error}");
        }
    }

    #[test]
    fn includes_cannot_multiply_a_manifest_without_end() {
        let (top, middle) = ("include middle\n".repeat(100), "include end\n".repeat(100));
        let end = format!("#{}\n", "x".repeat(1 << 20));
        let error = parse(&[("top", &top), ("middle", &middle), ("end", &end)]).unwrap_err();
        assert!(error.message.contains("too often"), "{error}");
    }

    #[test]
    fn a_command_that_refers_to_itself_has_no_value() {
        let graph = parse(&[("top", "rule r\n command = $command\nbuild a: r\n")]).unwrap();
        assert_eq!(command(&graph, "a"), None);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]
        #[test]
        fn errors_lie_in_the_text(top in r"(build |rule |a|é|phony|include top|[ :|@=$#{}\n\r]){0,24}") {
            if let Err(error) = parse(&[("top", &top)]) {
                prop_assert!(error.offset <= top.len());
            }
        }
    }
}
