//! Evaluates statements.

use ruff_python_ast::{Expr, Operator, Stmt, StmtAugAssign, StmtFor, StmtIf};

use super::Type;
use super::heap::{Object, UNKNOWN, Value};
use super::interpreter::{Interpreter, Runs};
use super::sieve::Sieve;

/// Where control goes after a statement.
#[derive(Clone, Copy)]
pub(super) enum Flow {
    Next,
    Continue,
    Break,
    Return(Value),
}

impl<'a> Interpreter<'a> {
    pub(super) fn block(&mut self, body: &'a [Stmt]) -> Flow {
        let flow = self.nested(|this| {
            let mut flows = body.iter().map(|statement| this.statement(statement));
            Some(
                flows
                    .find(|flow| !matches!(flow, Flow::Next))
                    .unwrap_or(Flow::Next),
            )
        });
        flow.unwrap_or(Flow::Return(UNKNOWN))
    }

    pub(super) fn statement(&mut self, statement: &'a Stmt) -> Flow {
        self.heap.spend(1);
        match statement {
            Stmt::Assign(assign) => {
                let value = self.value(&assign.value);
                assign
                    .targets
                    .iter()
                    .for_each(|target| self.assign(target, value));
            }
            Stmt::AnnAssign(assign) => {
                if let Some(value) = &assign.value {
                    let value = self.value(value);
                    self.assign(&assign.target, value);
                }
            }
            Stmt::AugAssign(assign) => self.augment(assign),
            Stmt::Delete(delete) => delete.targets.iter().for_each(|target| self.delete(target)),
            Stmt::Expr(statement) => {
                if let Expr::Call(call) = &*statement.value {
                    self.call_for_effect(call);
                }
            }
            Stmt::If(choice) => return self.choose(choice),
            Stmt::For(repeat) => return self.repeat(repeat),
            Stmt::While(repeat) => return self.doubtful_block(Runs::Repeatedly, &repeat.body),
            Stmt::With(with) => return self.block(&with.body),
            Stmt::Try(attempt) => {
                for body in [&attempt.body, &attempt.orelse, &attempt.finalbody] {
                    let flow = self.block(body);
                    if !matches!(flow, Flow::Next) {
                        return flow;
                    }
                }
            }
            Stmt::Match(choice) => {
                for case in &choice.cases {
                    if let flow @ Flow::Return(_) = self.doubtful_block(Runs::Perhaps, &case.body) {
                        return flow;
                    }
                }
            }
            Stmt::FunctionDef(definition) => {
                let function = self.heap.object(Object::Function {
                    definition,
                    scope: self.scope,
                    cached: None,
                });
                self.bind(definition.name.as_str(), function);
            }
            Stmt::ClassDef(class) => {
                let scope = self.in_new_scope(self.scope, |this| {
                    this.block(&class.body);
                    this.scope
                });
                let value = self.heap.object(Object::Class { scope });
                self.bind(class.name.as_str(), value);
            }
            Stmt::ImportFrom(import) => {
                self.heap.spend(4 * import.names.len());
                self.import_from(import);
            }
            Stmt::Global(global) => {
                self.heap.spend(global.names.len());
                self.scopes[self.scope]
                    .globals
                    .extend(global.names.iter().map(|name| name.as_str()));
            }
            Stmt::Return(result) => {
                return Flow::Return(
                    result
                        .value
                        .as_ref()
                        .map_or(Value::None, |value| self.value(value)),
                );
            }
            Stmt::Continue(_) => return Flow::Continue,
            Stmt::Break(_) => return Flow::Break,
            _ => {}
        }
        Flow::Next
    }

    /// Evaluates a block that may not run. What follows it is evaluated too, so that a table
    /// ends up with all that it can hold.
    fn doubtful_block(&mut self, runs: Runs, body: &'a [Stmt]) -> Flow {
        match self.running(runs, |this| this.block(body)) {
            Flow::Return(_) => Flow::Return(UNKNOWN),
            _ => Flow::Next,
        }
    }

    fn choose(&mut self, choice: &'a StmtIf) -> Flow {
        let others = choice
            .elif_else_clauses
            .iter()
            .map(|clause| (clause.test.as_ref(), &clause.body[..]));
        let mut doubtful = None;
        for (test, body) in std::iter::once((Some(&*choice.test), &choice.body[..])).chain(others) {
            let truth = test.map_or(Some(true), |test| self.truth(test));
            match (truth, doubtful) {
                (Some(false), _) => continue,
                (Some(true), None) => return self.block(body),
                (_, earlier) => {
                    let flow = self.doubtful_block(Runs::Perhaps, body);
                    doubtful = earlier
                        .filter(|flow| matches!(flow, Flow::Return(_)))
                        .or(Some(flow));
                }
            }
            if truth == Some(true) {
                break;
            }
        }
        doubtful.unwrap_or(Flow::Next)
    }

    fn repeat(&mut self, repeat: &'a StmtFor) -> Flow {
        if self.append_product(repeat).is_some() {
            return Flow::Next;
        }
        let source = self.value(&repeat.iter);
        let items = self.heap.spread(source);
        let mut sieve = Sieve::of(repeat).filter(|_| self.runs == Runs::Once);
        let mut coming = &items[..];
        loop {
            let idle = sieve
                .as_mut()
                .map_or(0, |sieve| sieve.idle_rounds(self, coming));
            let Some((&item, rest)) = coming[idle..].split_first() else {
                break;
            };
            coming = rest;
            let exhausted = self.heap.spend(1).is_none();
            let flow = if exhausted || matches!(item, Value::Gap | Value::Product(_)) {
                self.assign(&repeat.target, UNKNOWN);
                self.doubtful_block(Runs::Repeatedly, &repeat.body)
            } else {
                self.assign(&repeat.target, item);
                self.block(&repeat.body)
            };
            match flow {
                Flow::Return(_) => return flow,
                Flow::Break if !exhausted => return Flow::Next,
                _ if exhausted => return Flow::Next,
                _ => {}
            }
        }
        self.block(&repeat.orelse)
    }

    pub(super) fn assign(&mut self, target: &'a Expr, value: Value) {
        self.heap.spend(1);
        let parts = match target {
            Expr::Name(name) => return self.bind(name.id.as_str(), value),
            Expr::Subscript(subscript) => {
                let (container, key) = (self.value(&subscript.value), self.value(&subscript.slice));
                return self.store(container, key, value);
            }
            Expr::Tuple(tuple) => &tuple.elts,
            Expr::List(list) => &list.elts,
            Expr::Starred(rest) => return self.assign(&rest.value, UNKNOWN),
            _ => return,
        };
        let items = self
            .heap
            .items(value)
            .filter(|items| items.len() == parts.len());
        for (index, part) in parts.iter().enumerate() {
            self.assign(part, items.as_ref().map_or(UNKNOWN, |items| items[index]));
        }
    }

    fn store(&mut self, container: Value, key: Value, mut value: Value) {
        let Value::Dict(dict) = container else {
            return self.heap.leave_open(container);
        };
        if self.runs != Runs::Once
            && let Some(index) = self.heap.position(dict, key)
        {
            value = self
                .heap
                .either(self.heap.dicts[dict].entries[index].1, value);
        }
        self.heap.insert(dict, key, value);
    }

    fn augment(&mut self, assign: &'a StmtAugAssign) {
        let (left, right) = (self.value(&assign.target), self.value(&assign.value));
        match (left, assign.op) {
            (Value::Sequence(id), Operator::Add) if self.heap.sequences[id].0 == Type::List => {
                let items = self.heap.spread(right);
                self.extend(id, items);
            }
            (Value::Dict(dict), Operator::BitOr) => self.heap.update(dict, right),
            _ => {
                let value = self
                    .binary(left, assign.op, right)
                    .filter(|_| self.runs != Runs::Repeatedly);
                self.assign(&assign.target, value.unwrap_or(UNKNOWN));
            }
        }
    }

    pub(super) fn extend(&mut self, sequence: usize, items: impl IntoIterator<Item = Value>) {
        let more = (self.runs == Runs::Repeatedly).then_some(Value::Gap);
        self.heap.sequences[sequence]
            .1
            .extend(items.into_iter().chain(more));
    }

    fn delete(&mut self, target: &'a Expr) {
        if let Expr::Subscript(subscript) = target
            && let Value::Dict(dict) = self.value(&subscript.value)
        {
            let key = self.value(&subscript.slice);
            self.remove_key(dict, key);
        }
    }

    /// A key that only may be removed is kept.
    pub(super) fn remove_key(&mut self, dict: usize, key: Value) -> Option<Value> {
        let index = self
            .heap
            .position(dict, key)
            .filter(|_| self.runs == Runs::Once)?;
        Some(self.heap.dicts[dict].entries.remove(index).1)
    }
}
