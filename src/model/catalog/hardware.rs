//! Which GPUs a predicate admits.

use crate::formats::msgpack::{Error, Reader};

/// A hardware predicate, as far as it is about the processor.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) enum Hardware {
    #[default]
    Any,
    Processor(String),
    All(Vec<Hardware>),
    OneOf(Vec<Hardware>),
    Not(Box<Hardware>),
    ComputeUnits(i64),
    /// Whether the GPU shares its memory with the host.
    IsApu(bool),
    /// True of some parts of any processor, as a PCI id is.
    Other,
}

impl Hardware {
    pub(super) fn read(reader: &mut Reader<'_>, depth: usize) -> Result<Self, Error> {
        let depth = reader.deeper(depth)?;
        let kind = super::tree::type_of(reader)?;
        let value = reader.field("value")?;
        reader.skip()?;
        let Some(mut value) = value else {
            return Ok(if kind == "TruePred" {
                Self::Any
            } else {
                Self::Other
            });
        };
        Ok(match kind {
            "AMDGPU" => Self::read(&mut value, depth)?,
            "Processor" => Self::Processor(value.string()?.into()),
            "CUCount" => value.integer().map_or(Self::Other, Self::ComputeUnits),
            "IsAPU" => (value.integer::<i64>()).map_or(Self::Other, |it| Self::IsApu(it != 0)),
            "And" => Self::All(value.list(|item| Self::read(item, depth))?),
            "Or" => Self::OneOf(value.list(|item| Self::read(item, depth))?),
            "Not" => Self::Not(Box::new(Self::read(&mut value, depth)?)),
            _ => Self::Other,
        })
    }

    /// Whether some GPU passes whose processor `is_named` accepts.
    pub(crate) fn admits(&self, is_named: &dyn Fn(&str) -> bool) -> bool {
        self.can_be(true, is_named)
    }

    fn can_be(&self, outcome: bool, is_named: &dyn Fn(&str) -> bool) -> bool {
        let can_be = |part: &Self| part.can_be(outcome, is_named);
        match (self, outcome) {
            (Self::Any, _) => outcome,
            (Self::ComputeUnits(_) | Self::IsApu(_) | Self::Other, _) => true,
            (Self::Processor(name), _) => is_named(name) == outcome,
            (Self::Not(inner), _) => inner.can_be(!outcome, is_named),
            (Self::All(parts), true) | (Self::OneOf(parts), false) => parts.iter().all(can_be),
            (Self::All(parts), false) | (Self::OneOf(parts), true) => parts.iter().any(can_be),
        }
    }

    /// The number of compute units that it insists on, if there is one.
    pub(crate) fn compute_units(&self) -> Option<i64> {
        match self {
            Self::ComputeUnits(count) => Some(*count),
            Self::All(parts) => parts.iter().find_map(Self::compute_units),
            _ => None,
        }
    }

    pub(crate) fn asks_about_apu(&self) -> bool {
        match self {
            Self::All(parts) => parts.iter().any(Self::asks_about_apu),
            other => matches!(other, Self::IsApu(_)),
        }
    }

    /// The processors that it asks for by name.
    pub(crate) fn processors(&self) -> Vec<&str> {
        match self {
            Self::Processor(name) => vec![name],
            Self::All(parts) | Self::OneOf(parts) => {
                parts.iter().flat_map(Self::processors).collect()
            }
            _ => Vec::new(),
        }
    }
}
