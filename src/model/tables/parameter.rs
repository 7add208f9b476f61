//! One parameter, a table of them, and the verdict on a value.

use std::collections::BTreeMap;
use std::ops::Not;

use serde::{Deserialize, Serialize};

use super::allowed::Allowed;
use super::{Types, Value};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Table {
    /// Its source could not be followed to the end, so it may have further names.
    #[serde(skip_serializing_if = "Not::not")]
    pub(crate) open: bool,
    pub(super) parameters: BTreeMap<String, Parameter>,
}

impl Table {
    pub(crate) fn get(&self, name: &str) -> Option<&Parameter> {
        self.parameters.get(name)
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.parameters.contains_key(name)
    }

    /// Whether the name is certainly not in the table.
    pub(crate) fn lacks(&self, name: &str) -> bool {
        !self.open && !self.has(name)
    }

    pub(crate) fn default_of(&self, name: &str) -> Option<&Value> {
        self.get(name)?.default.as_ref()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&str, &Parameter)> {
        self.parameters
            .iter()
            .map(|(name, parameter)| (name.as_str(), parameter))
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.parameters.keys().map(String::as_str)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Parameter {
    #[serde(skip_serializing_if = "Types::is_unchecked")]
    pub(crate) types: Types,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) default: Option<Value>,
    /// `None` allows any value.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) values: Option<Allowed>,
    /// Upstream only documents `values`, and does not stop at others.
    #[serde(skip_serializing_if = "Not::not")]
    pub(crate) advisory: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) shape: Option<Shape>,
    /// Upstream restricts its values, by an expression that we cannot evaluate.
    #[serde(skip_serializing_if = "Not::not")]
    pub(crate) unread: bool,
}

/// Why a value is not valid. It is shown as advice: what would be.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Rejection<'a> {
    #[error("{0}")]
    Value(String),
    #[error("it must be {0}")]
    Type(&'a Types),
}

impl Parameter {
    /// The strings among the valid values, in upstream's order.
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        let others = self.values.iter().flat_map(|allowed| &allowed.others);
        others.filter_map(|value| match value {
            Value::Str(name) => Some(name.as_str()),
            _ => None,
        })
    }

    /// Whether upstream tests the value in no way.
    pub(crate) fn allows_anything(&self) -> bool {
        self.values.is_none() && self.shape.is_none() && !self.unread
    }

    /// What it may be, in lines for a reader.
    pub(crate) fn choices(&self) -> Vec<String> {
        let mut lines = self.values.as_ref().map(Allowed::lines).unwrap_or_default();
        lines.extend(self.shape.map(|shape| shape.describe().to_owned()));
        let remark = match () {
            () if self.unread => {
                Some("the generator limits them in a way that tl-lint cannot follow")
            }
            () if self.advisory => {
                Some("these are the documented ones; the generator takes others too")
            }
            () => (self.allows_anything() && self.types.is_unchecked()).then_some("any"),
        };
        lines.extend(remark.map(String::from));
        lines
    }

    pub(crate) fn judge(&self, value: &Value, strict_types: bool) -> Result<(), Rejection<'_>> {
        match (&self.values, self.shape) {
            (Some(allowed), _) if !allowed.contains(value) => {
                Err(Rejection::Value(allowed.describe(value)))
            }
            (_, Some(shape)) if !shape.fits(value) => {
                Err(Rejection::Value(format!("it must be {}", shape.describe())))
            }
            _ if strict_types && !self.types.allows(value.type_of()) => {
                Err(Rejection::Type(&self.types))
            }
            _ => Ok(()),
        }
    }
}

/// Values that upstream tests with a function instead of a list.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Shape {
    IndexMap,
    CurveOrders,
    CurveGrids,
    RegisterAllocation,
}

impl Shape {
    fn fits(self, value: &Value) -> bool {
        let up_to = |most, item: &Value| {
            item.integer()
                .is_some_and(|number| (0..=most).contains(&number))
        };
        let is_grid = |item: &Value| match item {
            Value::List(sides) => sides.len() == 2 && sides.iter().all(|side| up_to(255, side)),
            _ => false,
        };
        match (self, value) {
            (Self::IndexMap, Value::Map { entries }) => entries
                .iter()
                .all(|entry| matches!(entry, (Value::Int(0..), Value::Int(_)))),
            (Self::CurveOrders, Value::List(items)) => {
                items.len() <= 3 && items.iter().all(|item| up_to(5, item))
            }
            (Self::CurveGrids, Value::List(items)) => items.len() <= 2 && items.iter().all(is_grid),
            (Self::RegisterAllocation, Value::Int(0..=3) | Value::Str(_)) => true,
            _ => false,
        }
    }

    pub(super) fn describe(self) -> &'static str {
        match self {
            Self::IndexMap => "a mapping from an index to an integer, such as {0: 128}",
            Self::CurveOrders => "a list of at most 3 numbers in 0..5",
            Self::CurveGrids => "a list of at most 2 pairs of numbers in 0..255",
            Self::RegisterAllocation => "a mode in 0..3, or a string",
        }
    }
}
