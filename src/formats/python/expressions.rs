//! Evaluates expressions. Within this module `None` means that a value cannot be known.

use ruff_python_ast::{BoolOp, Comprehension, Expr, ExprBoolOp, ExprDict, ExprIf, Number, UnaryOp};

use super::Type;
use super::builtins::builtin_type;
use super::heap::{Object, UNKNOWN, Value};
use super::interpreter::Interpreter;

impl<'a> Interpreter<'a> {
    pub(super) fn value(&mut self, expression: &'a Expr) -> Value {
        self.heap.spend(1);
        match expression {
            Expr::Name(name) => {
                self.look_up(&name.id)
                    .unwrap_or_else(|| match builtin_type(&name.id) {
                        Some(kind) => Value::Type(kind),
                        None => Value::Symbol(self.heap.intern(&name.id)),
                    })
            }
            Expr::NumberLiteral(number) => match &number.value {
                Number::Int(number) => number
                    .as_i64()
                    .map_or(Value::Unknown(Some(Type::Int)), Value::Int),
                Number::Float(number) => Value::Float(*number),
                Number::Complex { .. } => UNKNOWN,
            },
            Expr::StringLiteral(text) => self.heap.string(text.value.to_str()),
            Expr::BooleanLiteral(flag) => Value::Bool(flag.value),
            Expr::NoneLiteral(_) => Value::None,
            Expr::FString(_) => Value::Unknown(Some(Type::Str)),
            _ => self
                .nested(|this| this.compound(expression))
                .unwrap_or(UNKNOWN),
        }
    }

    pub(super) fn truth(&mut self, expression: &'a Expr) -> Option<bool> {
        let value = self.value(expression);
        self.heap.truth(value)
    }

    fn compound(&mut self, expression: &'a Expr) -> Option<Value> {
        match expression {
            Expr::BinOp(operation) => {
                let (left, right) = (self.value(&operation.left), self.value(&operation.right));
                self.binary(left, operation.op, right)
            }
            Expr::UnaryOp(operation) => match (operation.op, self.value(&operation.operand)) {
                (UnaryOp::Not, operand) => Some(Value::Bool(!self.heap.truth(operand)?)),
                (UnaryOp::USub, Value::Int(number)) => number.checked_neg().map(Value::Int),
                (UnaryOp::USub, Value::Float(number)) => Some(Value::Float(-number)),
                (UnaryOp::UAdd, number @ (Value::Int(_) | Value::Float(_))) => Some(number),
                _ => None,
            },
            Expr::Compare(chain) => {
                let mut left = self.value(&chain.left);
                for (&operator, right) in chain.ops.iter().zip(&chain.comparators) {
                    let right = self.value(right);
                    match self.compare(left, operator, right) {
                        Some(true) => left = right,
                        Some(false) => return Some(Value::Bool(false)),
                        None => return Some(Value::Unknown(Some(Type::Bool))),
                    }
                }
                Some(Value::Bool(true))
            }
            Expr::BoolOp(chain) => self.short_circuit(chain),
            Expr::If(choice) => Some(self.conditional(choice)),
            Expr::List(list) => Some(self.display(Type::List, &list.elts)),
            Expr::Tuple(tuple) => Some(self.display(Type::Tuple, &tuple.elts)),
            Expr::Set(set) => Some(self.display(Type::Set, &set.elts)),
            Expr::Dict(dict) => Some(self.dict_display(dict)),
            Expr::ListComp(list) => Some(self.collect(Type::List, &list.elt, &list.generators)),
            Expr::Generator(list) => Some(self.collect(Type::List, &list.elt, &list.generators)),
            Expr::SetComp(set) => Some(self.collect(Type::Set, &set.elt, &set.generators)),
            Expr::DictComp(source) => {
                let (key, dict) = (source.key.as_deref()?, self.heap.new_dict());
                let complete = self.comprehend(&source.generators, &mut |this| {
                    let (key, value) = (this.value(key), this.value(&source.value));
                    this.heap.insert(dict, key, value);
                });
                self.heap.dicts[dict].open |= !complete;
                Some(Value::Dict(dict))
            }
            Expr::Subscript(subscript) => {
                let (container, key) = (self.value(&subscript.value), self.value(&subscript.slice));
                self.subscript(container, key)
            }
            Expr::Attribute(attribute) => {
                let owner = self.value(&attribute.value);
                self.attribute(owner, &attribute.attr)
            }
            Expr::Call(call) => self.call(call),
            _ => None,
        }
    }

    fn short_circuit(&mut self, chain: &'a ExprBoolOp) -> Option<Value> {
        let (last, others) = chain.values.split_last()?;
        for operand in others {
            let value = self.value(operand);
            if self.heap.truth(value)? == (chain.op == BoolOp::Or) {
                return Some(value);
            }
        }
        Some(self.value(last))
    }

    fn conditional(&mut self, choice: &'a ExprIf) -> Value {
        match self.truth(&choice.test) {
            Some(true) => self.value(&choice.body),
            Some(false) => self.value(&choice.orelse),
            None => {
                let (one, other) = (self.value(&choice.body), self.value(&choice.orelse));
                self.heap.either(one, other)
            }
        }
    }

    /// The values of expressions, with each `*rest` among them spread out.
    pub(super) fn values(&mut self, expressions: &'a [Expr]) -> Vec<Value> {
        let mut items = Vec::with_capacity(expressions.len());
        for expression in expressions {
            if let Expr::Starred(rest) = expression {
                let rest = self.value(&rest.value);
                items.extend(self.heap.spread(rest));
            } else {
                items.push(self.value(expression));
            }
        }
        items
    }

    fn display(&mut self, kind: Type, expressions: &'a [Expr]) -> Value {
        let items = self.values(expressions);
        self.heap.sequence(kind, items)
    }

    fn dict_display(&mut self, source: &'a ExprDict) -> Value {
        let dict = self.heap.new_dict();
        for item in &source.items {
            let key = item.key.as_ref().map(|key| self.value(key));
            let value = self.value(&item.value);
            match key {
                Some(key) => self.heap.insert(dict, key, value),
                None => self.heap.update(dict, value),
            }
        }
        Value::Dict(dict)
    }

    fn collect(&mut self, kind: Type, item: &'a Expr, clauses: &'a [Comprehension]) -> Value {
        let mut items = Vec::new();
        if !self.comprehend(clauses, &mut |this| items.push(this.value(item))) {
            items.push(Value::Gap);
        }
        self.heap.sequence(kind, items)
    }

    /// Calls `emit` for each round of a comprehension, also where its condition is not known, and
    /// says whether those were exactly the rounds that Python makes.
    fn comprehend(
        &mut self,
        clauses: &'a [Comprehension],
        emit: &mut dyn FnMut(&mut Self),
    ) -> bool {
        self.in_new_scope(self.scope, |this| this.rounds(clauses, emit) == Some(true))
    }

    fn rounds(
        &mut self,
        clauses: &'a [Comprehension],
        emit: &mut dyn FnMut(&mut Self),
    ) -> Option<bool> {
        let Some((clause, inner)) = clauses.split_first() else {
            emit(self);
            return Some(true);
        };
        let source = self.value(&clause.iter);
        let mut is_exact = true;
        'items: for item in self.heap.items(source)? {
            self.heap.spend(1)?;
            self.assign(&clause.target, item);
            for test in &clause.ifs {
                match self.truth(test) {
                    Some(true) => {}
                    Some(false) => continue 'items,
                    None => is_exact = false,
                }
            }
            is_exact &= self.nested(|this| this.rounds(inner, emit))?;
        }
        Some(is_exact)
    }

    fn subscript(&mut self, container: Value, key: Value) -> Option<Value> {
        match (container, key) {
            (Value::Dict(dict), _) => self.heap.get(dict, key),
            (_, Value::Int(index)) => {
                let items = self.heap.items(container)?;
                let index = if index < 0 {
                    index + i64::try_from(items.len()).ok()?
                } else {
                    index
                };
                items.get(usize::try_from(index).ok()?).copied()
            }
            _ => None,
        }
    }

    pub(super) fn attribute(&mut self, owner: Value, name: &str) -> Option<Value> {
        match owner {
            Value::Symbol(path) => {
                self.heap.spend(1)?;
                let path = format!("{}.{name}", self.heap.text(path));
                Some(Value::Symbol(self.heap.intern(&path)))
            }
            Value::Object(id) => match self.heap.objects[id] {
                Object::Class { scope } => self.scopes[scope].names.get(name).copied(),
                Object::Instance { keywords, .. } => {
                    let key = self.heap.string(name);
                    self.heap.get(keywords, key)
                }
                _ => None,
            },
            _ => None,
        }
    }
}
