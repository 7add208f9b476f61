//! The few functions of Python and its standard library that tables are built with.

use super::Type;
use super::calls::Arguments;
use super::heap::Value;
use super::interpreter::Interpreter;

pub(super) fn builtin_type(name: &str) -> Option<Type> {
    Some(match name {
        "bool" => Type::Bool,
        "int" => Type::Int,
        "float" => Type::Float,
        "str" => Type::Str,
        "list" => Type::List,
        "tuple" => Type::Tuple,
        "set" | "frozenset" => Type::Set,
        "dict" => Type::Dict,
        _ => return None,
    })
}

impl Interpreter<'_> {
    /// A call to a type, such as `list(x)`.
    pub(super) fn convert(&mut self, kind: Type, arguments: &Arguments) -> Option<Value> {
        let argument = arguments.positional.first().copied();
        Some(match (kind, argument) {
            (Type::List | Type::Tuple | Type::Set, _) => {
                let items = argument.map(|source| self.heap.spread(source));
                self.heap.sequence(kind, items.unwrap_or_default())
            }
            (Type::Dict, _) => {
                let dict = self.heap.new_dict();
                for source in argument
                    .into_iter()
                    .chain([Value::Dict(arguments.keywords)])
                {
                    self.heap.update(dict, source);
                }
                Value::Dict(dict)
            }
            (Type::Int, Some(same @ Value::Int(_))) | (Type::Str, Some(same @ Value::Str(_))) => {
                same
            }
            (Type::Int, Some(Value::Float(number))) => Value::Int(number as i64),
            (Type::Float, Some(Value::Int(number))) => Value::Float(number as f64),
            (Type::Str, Some(Value::Int(number))) => self.heap.string(&number.to_string()),
            _ => Value::Unknown(Some(kind)),
        })
    }

    pub(super) fn builtin(&mut self, path: &str, arguments: &Arguments) -> Option<Value> {
        let name = path.rsplit('.').next()?;
        match (name, &arguments.positional[..]) {
            ("range", bounds) => self.range(bounds),
            ("OrderedDict", _) => self.convert(Type::Dict, arguments),
            ("MappingProxyType", &[dict]) => Some(dict),
            ("copy" | "deepcopy", &[value]) => self.copy(value),
            ("type", &[value]) => self.heap.type_of(value).map(Value::Type),
            ("len", &[value]) if self.heap.type_of(value) != Some(Type::Set) => {
                i64::try_from(self.heap.items(value)?.len())
                    .ok()
                    .map(Value::Int)
            }
            ("sorted", &[values]) => {
                let mut items = self.heap.spread(values);
                // Other items keep their order, which a list of valid values does not depend on.
                items.sort_by_key(|item| match item {
                    Value::Int(number) => Some(*number),
                    _ => None,
                });
                Some(self.heap.sequence(Type::List, items))
            }
            ("min", &[Value::Int(left), Value::Int(right)]) => Some(Value::Int(left.min(right))),
            ("max", &[Value::Int(left), Value::Int(right)]) => Some(Value::Int(left.max(right))),
            ("log", &[number, base]) => Some(Value::Float(
                number.as_float()?.ln() / base.as_float()?.ln(),
            )),
            ("log2", &[number]) => Some(Value::Float(number.as_float()?.log2())),
            ("print", _) => Some(Value::None),
            ("getcwd" | "join" | "dirname" | "realpath" | "abspath", _)
                if path.starts_with("os.") =>
            {
                Some(Value::Unknown(Some(Type::Str)))
            }
            _ => None,
        }
    }

    pub(super) fn copy(&mut self, value: Value) -> Option<Value> {
        Some(match value {
            Value::Sequence(id) => {
                let items = self.heap.spread(value);
                self.heap.sequence(self.heap.sequences[id].kind, items)
            }
            Value::Dict(id) => {
                let copy = self.heap.new_dict();
                self.heap.dicts[copy] = self.heap.entries(id)?;
                Value::Dict(copy)
            }
            _ => value,
        })
    }

    fn range(&mut self, bounds: &[Value]) -> Option<Value> {
        let (start, stop, step) = match *bounds {
            [Value::Int(stop)] => (0, stop, 1),
            [Value::Int(start), Value::Int(stop)] => (start, stop, 1),
            [Value::Int(start), Value::Int(stop), Value::Int(step)] => (start, stop, step),
            _ => return None,
        };
        let distance = stop.checked_sub(start)?.checked_add(step - step.signum())?;
        let count = distance.checked_div(step)?.max(0);
        // Too long a range must not use up the fuel of the table that it stands in.
        let length = usize::try_from(count)
            .ok()
            .filter(|&length| length < self.heap.fuel / 8)?;
        self.heap.spend(length)?;
        let items = (0..count)
            .map(|index| Value::Int(start + index * step))
            .collect();
        Some(self.heap.sequence(Type::List, items))
    }
}
