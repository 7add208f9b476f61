//! The statements of a Ninja manifest, gathered into a graph.

use rustc_hash::FxHashSet;

use super::lexer::{Fault, Lexer, Piece, Template};
use super::{
    Edge, Error, Graph, Loader, MAX_NESTING, MAX_VALUE_BYTES, Node, NodeId, Rule, Scope, canonical,
    last_named,
};

/// Variables may expand to this many times the manifests' own size, beyond [`FREE_BYTES`].
const MAX_EXPANSION: usize = 64;
const FREE_BYTES: usize = 4 * MAX_VALUE_BYTES;
const MAX_MANIFESTS: usize = 100_000;
/// The most that may be read of manifests that were read before, as a file of rules may be.
const MAX_REPEATED_BYTES: usize = 16 << 20;

pub(super) fn parse(top: &str, load: &mut Loader<'_>) -> Result<Graph, Error> {
    let source = load(top).map_err(|message| Error {
        manifest: top.to_owned(),
        offset: 0,
        message,
    })?;
    let mut parser = Parser {
        graph: Graph::default(),
        load,
        bytes_left: FREE_BYTES,
        included: FxHashSet::default(),
        repeated_bytes: 0,
    };
    parser.graph.scopes.push(Scope::default());
    parser.manifest(top, &source, 0, 0)?;
    Ok(parser.graph)
}

struct Parser<'a, 'b> {
    graph: Graph,
    load: &'a mut Loader<'b>,
    /// What expansion may still produce.
    bytes_left: usize,
    included: FxHashSet<String>,
    repeated_bytes: usize,
}

/// An `include` or `subninja` statement.
struct Inclusion {
    path: String,
    source: Vec<u8>,
    scope: usize,
}

impl Parser<'_, '_> {
    fn manifest(
        &mut self,
        name: &str,
        source: &[u8],
        scope: usize,
        depth: usize,
    ) -> Result<(), Error> {
        let index = self.graph.manifests.len();
        self.graph.manifests.push(name.to_owned());
        self.graph.source_bytes += source.len();
        self.bytes_left = self
            .bytes_left
            .saturating_add(source.len().saturating_mul(MAX_EXPANSION));
        let mut lexer = Lexer::new(source);
        while lexer.next_line_is_indented().is_some() {
            let inclusion = (self.statement(&mut lexer, index, scope, depth)).map_err(
                |(offset, message)| Error {
                    manifest: name.to_owned(),
                    offset,
                    message,
                },
            )?;
            if let Some(inner) = inclusion {
                self.manifest(&inner.path, &inner.source, inner.scope, depth + 1)?;
            }
        }
        Ok(())
    }

    fn statement(
        &mut self,
        lexer: &mut Lexer<'_>,
        manifest: usize,
        scope: usize,
        depth: usize,
    ) -> Result<Option<Inclusion>, Fault> {
        let start = lexer.at;
        let word = lexer.identifier()?;
        match word.as_str() {
            "build" => self.edge(lexer, manifest, scope)?,
            "rule" | "pool" => {
                let name = lexer.identifier()?;
                lexer.end_of_line()?;
                let bindings = bindings(lexer)?;
                if word == "rule" {
                    self.graph.scopes[scope]
                        .rules
                        .insert(name, self.graph.rules.len());
                    self.graph.rules.push(bindings);
                }
            }
            "default" => {
                lexer.paths(&mut Vec::new())?;
                lexer.end_of_line()?;
            }
            "include" | "subninja" => {
                let path = self.evaluate(&lexer.path()?.0, scope, &[], start)?;
                lexer.end_of_line()?;
                let source = (self.load_included(&path, depth)).map_err(|why| (start, why))?;
                let mut scope = scope;
                if word == "subninja" {
                    self.graph.scopes.push(Scope {
                        parent: Some(scope),
                        ..Scope::default()
                    });
                    scope = self.graph.scopes.len() - 1;
                }
                return Ok(Some(Inclusion {
                    path,
                    source,
                    scope,
                }));
            }
            _ => {
                let value = self.evaluate(&lexer.assigned_value()?, scope, &[], start)?;
                self.graph.scopes[scope].variables.insert(word, value);
            }
        }
        Ok(None)
    }

    fn load_included(&mut self, path: &str, depth: usize) -> Result<Vec<u8>, String> {
        let source = (self.load)(path).map_err(|why| format!("cannot read `{path}`: {why}"))?;
        if !self.included.insert(canonical(path)) {
            self.repeated_bytes += source.len();
        }
        if depth >= MAX_NESTING
            || self.graph.manifests.len() >= MAX_MANIFESTS
            || self.repeated_bytes > MAX_REPEATED_BYTES
        {
            return Err(format!(
                "`{path}` is nested too deeply or too often; does it include itself?"
            ));
        }
        Ok(source)
    }

    fn edge(&mut self, lexer: &mut Lexer<'_>, manifest: usize, scope: usize) -> Result<(), Fault> {
        let start = lexer.at;
        let (first, end) = lexer.path()?;
        let mut outputs = Vec::from_iter((!first.is_empty()).then_some(first));
        let explicit_outputs = explicit_and_implicit(lexer, &mut outputs)?;
        if outputs.is_empty() {
            return lexer.fail("expected an output");
        }
        lexer.expect(":")?;

        let rule_at = lexer.at;
        let rule_name = lexer.identifier()?;
        let rule = self
            .graph
            .scopes_from(scope)
            .find_map(|scope| scope.rules.get(&rule_name))
            .copied();
        if rule.is_none() && rule_name != "phony" {
            return Err((rule_at, format!("there is no rule `{rule_name}`")));
        }

        let mut inputs = Vec::new();
        let explicit_inputs = explicit_and_implicit(lexer, &mut inputs)?;
        if lexer.token("||") {
            lexer.paths(&mut inputs)?;
        }
        if lexer.token("|@") {
            lexer.paths(&mut Vec::new())?;
        }
        lexer.end_of_line()?;

        let bindings = (bindings(lexer)?.into_iter())
            .map(|(name, value)| Ok((name, self.evaluate(&value, scope, &[], start)?)))
            .collect::<Result<Vec<_>, Fault>>()?;
        let mut nodes = |paths: Vec<Template>| -> Result<Vec<NodeId>, Fault> {
            paths
                .iter()
                .map(|path| {
                    self.evaluate(path, scope, &bindings, start)
                        .map(|path| self.node(&path))
                })
                .collect()
        };
        let (outputs, inputs) = (nodes(outputs)?, nodes(inputs)?);

        self.add_edge(Edge {
            manifest,
            span: start..end,
            outputs,
            inputs,
            explicit_outputs,
            explicit_inputs,
            rule,
            scope,
            bindings,
        });
        Ok(())
    }

    fn add_edge(&mut self, edge: Edge) {
        let id = self.graph.edges.len();
        for &output in &edge.outputs {
            self.graph.nodes[output].producer.get_or_insert(id);
        }
        for &input in &edge.inputs {
            self.graph.nodes[input].consumers.push(id);
        }
        self.graph.edges.push(edge);
    }

    fn node(&mut self, path: &str) -> NodeId {
        let nodes = &mut self.graph.nodes;
        *self
            .graph
            .ids
            .entry(canonical(path))
            .or_insert_with_key(|path| {
                nodes.push(Node {
                    path: path.clone(),
                    producer: None,
                    consumers: Vec::new(),
                });
                nodes.len() - 1
            })
    }

    fn evaluate(
        &mut self,
        template: &Template,
        scope: usize,
        bindings: &[(String, String)],
        at: usize,
    ) -> Result<String, Fault> {
        let mut value = String::new();
        for piece in template {
            value.push_str(match piece {
                Piece::Text(text) => text,
                Piece::Variable(name) => (last_named(bindings, name).map(String::as_str))
                    .or_else(|| self.graph.variable_in(scope, name))
                    .unwrap_or_default(),
            });
            if value.len() > MAX_VALUE_BYTES.min(self.bytes_left) {
                return Err((at, "its variables expand past the limit".to_owned()));
            }
        }
        self.bytes_left -= value.len();
        Ok(value)
    }
}

/// Adds `a b | c` to `paths`, and gives the number before the `|`.
fn explicit_and_implicit(lexer: &mut Lexer<'_>, paths: &mut Vec<Template>) -> Result<usize, Fault> {
    lexer.paths(paths)?;
    let explicit = paths.len();
    if lexer.pipe() {
        lexer.paths(paths)?;
    }
    Ok(explicit)
}

/// The indented `name = value` lines under a statement.
fn bindings(lexer: &mut Lexer<'_>) -> Result<Rule, Fault> {
    let mut bindings = Vec::new();
    while lexer.next_line_is_indented() == Some(true) {
        bindings.push((lexer.identifier()?, lexer.assigned_value()?));
    }
    Ok(bindings)
}
