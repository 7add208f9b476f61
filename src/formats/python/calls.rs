//! Calls to the package's own functions and classes, and to the methods of lists and dicts.

use ruff_python_ast::helpers::map_callable;
use ruff_python_ast::{Expr, ExprCall, StmtFunctionDef};

use super::Type;
use super::heap::{Object, UNKNOWN, Value};
use super::interpreter::{Interpreter, Runs};
use super::statements::Flow;

pub(super) struct Arguments {
    pub(super) positional: Vec<Value>,
    /// The number of a dict.
    pub(super) keywords: usize,
}

impl<'a> Interpreter<'a> {
    pub(super) fn call(&mut self, call: &'a ExprCall) -> Option<Value> {
        let arguments = self.arguments(call);
        self.dispatch(&call.func, &arguments)
    }

    /// A call whose result is dropped is made to change something. If it cannot be followed, that
    /// may be any list or dict that it was given.
    pub(super) fn call_for_effect(&mut self, call: &'a ExprCall) {
        let arguments = self.arguments(call);
        if self.dispatch(&call.func, &arguments).is_none() {
            let by_name = self.heap.dicts[arguments.keywords].entries.clone();
            let by_name = by_name.into_iter().map(|(_, value)| value);
            for argument in arguments.positional.into_iter().chain(by_name) {
                self.heap.leave_open(argument);
            }
        }
    }

    fn arguments(&mut self, call: &'a ExprCall) -> Arguments {
        let positional = self.values(&call.arguments.args);
        let keywords = self.heap.new_dict();
        for keyword in &call.arguments.keywords {
            let value = self.value(&keyword.value);
            match &keyword.arg {
                Some(name) => {
                    let key = self.heap.string(name);
                    self.heap.insert(keywords, key, value);
                }
                None => self.heap.update(keywords, value),
            }
        }
        Arguments {
            positional,
            keywords,
        }
    }

    fn dispatch(&mut self, callee: &'a Expr, arguments: &Arguments) -> Option<Value> {
        let (name, function) = match callee {
            Expr::Name(name) => (name.id.as_str(), self.value(callee)),
            Expr::Attribute(member) => match self.value(&member.value) {
                Value::Sequence(id) => {
                    return self.sequence_method(id, &member.attr, &arguments.positional);
                }
                Value::Dict(id) => return self.dict_method(id, &member.attr, arguments),
                Value::Str(id) => {
                    return self.string_method(id, &member.attr, &arguments.positional);
                }
                owner => (member.attr.as_str(), self.attribute(owner, &member.attr)?),
            },
            _ => return None,
        };
        let known = match function {
            Value::Type(kind) => return self.convert(kind, arguments),
            Value::Symbol(path) => self.builtin(&self.heap.text(path), arguments),
            Value::Object(id) => match self.heap.objects[id] {
                Object::Function {
                    cached: Some(result),
                    ..
                } => return Some(result),
                Object::Function {
                    definition, scope, ..
                } => {
                    let result = self.call_function(definition, scope, arguments)?;
                    if is_cached_constant(definition) && self.runs == Runs::Once {
                        self.heap.objects[id] = Object::Function {
                            definition,
                            scope,
                            cached: Some(result),
                        };
                    }
                    return Some(result);
                }
                _ => None,
            },
            _ => None,
        };
        known.or_else(|| self.instantiate(name, arguments))
    }

    /// A class is told by its capital letter, since its module may be out of reach.
    fn instantiate(&mut self, name: &str, arguments: &Arguments) -> Option<Value> {
        name.trim_start_matches('_')
            .starts_with(char::is_uppercase)
            .then(|| {
                let positional = self
                    .heap
                    .new_sequence(Type::Tuple, arguments.positional.clone());
                self.heap.object(Object::Instance {
                    positional,
                    keywords: arguments.keywords,
                })
            })
    }

    fn call_function(
        &mut self,
        definition: &'a StmtFunctionDef,
        scope: usize,
        arguments: &Arguments,
    ) -> Option<Value> {
        self.heap.spend(definition.parameters.len())?;
        let has_unknown_positions = arguments.positional.contains(&Value::Gap);
        let has_unknown_keywords = self.heap.dicts[arguments.keywords].open;
        self.in_new_scope(scope, |this| {
            let parameters = &definition.parameters;
            for rest in parameters.vararg.iter().chain(&parameters.kwarg) {
                this.bind(rest.name.as_str(), UNKNOWN);
            }
            for (index, parameter) in parameters.iter_non_variadic_params().enumerate() {
                let name = parameter.name().as_str();
                let key = this.heap.string(name);
                let value = this
                    .heap
                    .get(arguments.keywords, key)
                    .or(has_unknown_positions.then_some(UNKNOWN))
                    .or(arguments.positional.get(index).copied())
                    .or(has_unknown_keywords.then_some(UNKNOWN))
                    .or_else(|| parameter.default().map(|default| this.value(default)));
                this.bind(name, value.unwrap_or(UNKNOWN));
            }
            Some(match this.block(&definition.body) {
                _ if this.scopes[this.scope].may_have_returned => UNKNOWN,
                Flow::Return(result) => result,
                _ => Value::None,
            })
        })
    }

    fn sequence_method(&mut self, id: usize, method: &str, arguments: &[Value]) -> Option<Value> {
        match (method, arguments) {
            ("append" | "add", &[item]) => self.extend(id, [item]),
            ("insert", &[Value::Int(0), item]) if self.runs == Runs::Once => {
                self.heap.spend(self.heap.sequences[id].items.len());
                self.heap.sequences[id].items.insert(0, item);
            }
            ("insert", &[_, item]) => self.extend(id, [item]),
            ("pop" | "clear", _) => {
                self.heap.leave_open(Value::Sequence(id));
                return Some(UNKNOWN);
            }
            ("extend" | "update", &[items]) => {
                let items = self.heap.spread(items);
                self.extend(id, items);
            }
            ("remove" | "discard", &[unwanted]) if self.runs == Runs::Once => {
                let items = self.heap.spread(Value::Sequence(id));
                let index = items
                    .into_iter()
                    .position(|item| self.heap.equal(item, unwanted) == Some(true));
                if let Some(index) = index {
                    self.heap.sequences[id].items.remove(index);
                }
            }
            ("copy", []) => return self.copy(Value::Sequence(id)),
            _ => return Some(UNKNOWN),
        }
        Some(Value::None)
    }

    fn dict_method(&mut self, id: usize, method: &str, arguments: &Arguments) -> Option<Value> {
        match (method, &arguments.positional[..]) {
            ("update", sources) => {
                for &source in sources.iter().chain(&[Value::Dict(arguments.keywords)]) {
                    self.update(id, source);
                }
                Some(Value::None)
            }
            ("get" | "setdefault", &[key, ref default @ ..]) => {
                if let Some(value) = self.heap.get(id, key) {
                    return Some(value);
                }
                let default = default.first().copied().unwrap_or(Value::None);
                if method == "setdefault" {
                    self.heap.insert(id, key, default);
                }
                (key.is_known() && !self.heap.dicts[id].open).then_some(default)
            }
            ("pop", &[key, ..]) => self.remove_key(id, key),
            ("keys" | "values" | "items", []) => {
                let dict = self.heap.entries(id)?;
                let items = dict.entries.iter().map(|&(key, value)| match method {
                    "keys" => key,
                    "values" => value,
                    _ => self.heap.sequence(Type::Tuple, vec![key, value]),
                });
                let items = items.chain(dict.open.then_some(Value::Gap)).collect();
                Some(self.heap.sequence(Type::List, items))
            }
            ("copy", []) => self.copy(Value::Dict(id)),
            _ => None,
        }
    }

    fn string_method(&mut self, id: usize, method: &str, arguments: &[Value]) -> Option<Value> {
        match (method, arguments) {
            ("startswith", &[Value::Str(prefix)]) => Some(Value::Bool(
                self.heap.text(id).starts_with(&*self.heap.text(prefix)),
            )),
            ("format" | "join" | "lower" | "upper" | "strip" | "replace", _) => {
                Some(Value::Unknown(Some(Type::Str)))
            }
            _ => None,
        }
    }
}

/// Whether every call gives the same object: no parameters, and `@lru_cache` or `@cache`.
fn is_cached_constant(definition: &StmtFunctionDef) -> bool {
    let caches = |decorator: &Expr| match map_callable(decorator) {
        Expr::Name(name) => name.id.ends_with("cache"),
        Expr::Attribute(member) => member.attr.ends_with("cache"),
        _ => false,
    };
    definition.parameters.is_empty()
        && definition
            .decorator_list
            .iter()
            .any(|decorator| caches(&decorator.expression))
}
