//! Copies a value out of the heap, as a [`Literal`].

use super::Literal;
use super::heap::{Heap, MAX_VALUE_DEPTH, Object, Value};

impl Heap<'_> {
    pub(super) fn export(&mut self, value: Value) -> Literal {
        self.export_within(value, MAX_VALUE_DEPTH)
            .unwrap_or(Literal::Unknown(None))
    }

    /// `None` when the fuel has run out.
    fn export_within(&mut self, value: Value, depth: usize) -> Option<Literal> {
        self.spend(2)?;
        Some(match value {
            _ if depth == 0 => Literal::Unknown(None),
            Value::Unknown(kind) => Literal::Unknown(kind),
            Value::Gap => Literal::Unknown(None),
            Value::None => Literal::None,
            Value::Bool(flag) => Literal::Bool(flag),
            Value::Int(number) => Literal::Int(number),
            Value::Float(number) => Literal::Float(number),
            Value::Type(kind) => Literal::Type(kind),
            Value::Str(id) => Literal::Str(self.export_text(id)?),
            Value::Symbol(id) => Literal::Symbol(self.export_text(id)?),
            Value::Product(id) => {
                self.spend(self.products[id].iter().map(Vec::len).sum())?;
                Literal::Product(self.products[id].clone())
            }
            Value::Sequence(id) => {
                Literal::Sequence(self.sequences[id].kind, self.export_items(id, depth)?)
            }
            Value::Dict(id) => Literal::Dict {
                entries: self.export_entries(id, depth)?,
                complete: !self.dicts[id].open,
            },
            Value::Object(id) => match self.objects[id] {
                Object::Instance {
                    positional,
                    keywords,
                } => Literal::Instance(
                    self.export_items(positional, depth)?,
                    self.export_entries(keywords, depth)?,
                ),
                _ => Literal::Unknown(None),
            },
        })
    }

    fn export_text(&mut self, id: usize) -> Option<String> {
        let text = self.text(id);
        self.spend_on_text(&text)?;
        Some(text.to_string())
    }

    fn export_items(&mut self, id: usize, depth: usize) -> Option<Vec<Literal>> {
        let items = self.spread(Value::Sequence(id));
        items
            .into_iter()
            .map(|item| self.export_within(item, depth - 1))
            .collect()
    }

    fn export_entries(&mut self, id: usize, depth: usize) -> Option<Vec<(Literal, Literal)>> {
        let entries = self.entries(id)?.entries.into_iter();
        entries
            .map(|(key, value)| {
                Some((
                    self.export_within(key, depth - 1)?,
                    self.export_within(value, depth - 1)?,
                ))
            })
            .collect()
    }
}
