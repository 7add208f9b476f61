//! Evaluates statements.

use ruff_python_ast::{
    Expr, Operator, Stmt, StmtAugAssign, StmtClassDef, StmtFor, StmtIf, StmtTry,
};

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
            Stmt::While(repeat) => self.doubtful_block(Runs::Repeatedly, &repeat.body),
            Stmt::With(with) => return self.block(&with.body),
            Stmt::Try(attempt) => return self.attempt(attempt),
            Stmt::Match(choice) => {
                for case in &choice.cases {
                    self.doubtful_block(Runs::Perhaps, &case.body);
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
            Stmt::ClassDef(class) => self.define_class(class),
            Stmt::ImportFrom(import) => self.import_from(import),
            Stmt::Global(global) => {
                self.heap.spend(global.names.len());
                self.scopes[self.scope]
                    .globals
                    .extend(global.names.iter().map(|name| name.as_str()));
            }
            Stmt::Return(result) => {
                let result = result.value.as_ref().map(|value| self.value(value));
                return Flow::Return(result.unwrap_or(Value::None));
            }
            Stmt::Continue(_) => return Flow::Continue,
            Stmt::Break(_) => return Flow::Break,
            _ => {}
        }
        Flow::Next
    }

    /// Evaluates a block that may not run. What follows it is evaluated too, so that a table
    /// ends up with all that it can hold.
    fn doubtful_block(&mut self, runs: Runs, body: &'a [Stmt]) {
        let outer = self.runs;
        self.runs = runs.max(outer);
        let flow = self.block(body);
        let scope = &mut self.scopes[self.scope];
        scope.may_have_returned |= matches!(flow, Flow::Return(_));
        self.runs = match scope.may_have_returned {
            true => outer.max(Runs::Perhaps),
            false => outer,
        };
    }

    /// Nothing is taken to raise, so the handlers are left out.
    fn attempt(&mut self, attempt: &'a StmtTry) -> Flow {
        [&attempt.body, &attempt.orelse, &attempt.finalbody]
            .into_iter()
            .map(|body| self.block(body))
            .find(|flow| !matches!(flow, Flow::Next))
            .unwrap_or(Flow::Next)
    }

    fn define_class(&mut self, class: &'a StmtClassDef) {
        let scope = self.in_new_scope(self.scope, |this| {
            this.block(&class.body);
            this.scope
        });
        let value = self.heap.object(Object::Class { scope });
        self.bind(class.name.as_str(), value);
    }

    fn choose(&mut self, choice: &'a StmtIf) -> Flow {
        let others = choice
            .elif_else_clauses
            .iter()
            .map(|clause| (clause.test.as_ref(), &clause.body[..]));
        let mut is_in_doubt = false;
        for (test, body) in std::iter::once((Some(&*choice.test), &choice.body[..])).chain(others) {
            match test.map_or(Some(true), |test| self.truth(test)) {
                Some(false) => {}
                Some(true) if !is_in_doubt => return self.block(body),
                Some(true) => {
                    self.doubtful_block(Runs::Perhaps, body);
                    break;
                }
                None => {
                    is_in_doubt = true;
                    self.doubtful_block(Runs::Perhaps, body);
                }
            }
        }
        Flow::Next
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
            let is_exhausted = self.heap.spend(1).is_none();
            if is_exhausted || matches!(item, Value::Gap | Value::Product(_)) {
                // One round with an unknown item stands for all those that cannot be followed.
                self.assign(&repeat.target, UNKNOWN);
                self.doubtful_block(Runs::Repeatedly, &repeat.body);
                if is_exhausted {
                    return Flow::Next;
                }
                continue;
            }
            self.assign(&repeat.target, item);
            match self.block(&repeat.body) {
                Flow::Next | Flow::Continue => {}
                Flow::Break => return Flow::Next,
                flow @ Flow::Return(_) => return flow,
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
            && let Some(earlier) = self.heap.get(dict, key)
        {
            value = self.heap.either(earlier, value);
        }
        self.heap.insert(dict, key, value);
        // Later rounds may have other keys.
        self.heap.dicts[dict].open |= self.runs == Runs::Repeatedly;
    }

    /// `dict.update(source)`, where that may not run just once.
    pub(super) fn update(&mut self, dict: usize, source: Value) {
        let added = self.heap.new_dict();
        self.heap.update(added, source);
        let added = std::mem::take(&mut self.heap.dicts[added]);
        self.heap.dicts[dict].open |= added.open;
        for (key, value) in added.entries {
            self.store(Value::Dict(dict), key, value);
        }
    }

    fn augment(&mut self, assign: &'a StmtAugAssign) {
        let (left, right) = (self.value(&assign.target), self.value(&assign.value));
        match (left, assign.op) {
            (Value::Sequence(id), Operator::Add) if self.heap.sequences[id].kind == Type::List => {
                let items = self.heap.spread(right);
                self.extend(id, items);
            }
            (Value::Dict(dict), Operator::BitOr) => self.update(dict, right),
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
            .items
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
