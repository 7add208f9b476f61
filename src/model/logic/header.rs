//! What a logic file says about itself: its GPU, and the kind of its table.

use amdgpu::Family;

use super::parts::{Form, Part, Parts, ShapeError};
use crate::formats::span::Span;
use crate::formats::yaml::interned::{Body, Value};
use crate::formats::yaml::{Scalar, Tree};
use crate::model::dialect::Dialect;
use crate::model::tables::Version;
use crate::model::target::{Isa, TargetId, is_overlay, is_stepping};

/// The steppings that classic Tensile builds from the logic of their plain architecture.
const CLASSIC_STEPPINGS: [&str; 1] = ["gfx1250-strict"];

#[derive(Clone, Debug, Default)]
pub(crate) struct Located<T> {
    pub(crate) value: T,
    pub(crate) span: Span,
}

impl Located<String> {
    pub(super) fn text(value: Value<'_>, span: Span) -> Option<Self> {
        Some(Self {
            value: value.text().filter(|_| !value.is_null())?.to_owned(),
            span,
        })
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Header {
    pub(crate) version: Located<String>,
    pub(crate) schedule: Located<String>,
    /// A gfx name, or in classic logic `fallback`.
    pub(crate) architecture: Located<String>,
    /// The text of an architecture that is a mapping in quotes. The other fields are as without them.
    pub(crate) quoted_architecture: Option<String>,
    isa: Option<Isa>,
    is_classic: bool,
    /// What is known of the architecture's hardware.
    pub(crate) family: &'static Family,
    pub(crate) cu_count: Option<i64>,
    pub(crate) is_apu: Option<i64>,
    /// The LDS that a workgroup may use on this architecture, if that is known.
    pub(crate) lds_bytes: Option<i64>,
    pub(crate) devices: Located<Vec<Located<String>>>,
    pub(crate) metric: String,
    /// `Equality`, `GridBased` and so on. For a table that matches sizes, its distance.
    pub(crate) library_type: Located<String>,
    /// Classic's `Fp16AltImpl` and `Fp16AltImplRound`, which give a file a table of its own.
    pub(crate) fp16_variant: [bool; 2],
}

impl Header {
    pub(super) fn new(parts: &Parts<'_>, flaws: &mut Vec<ShapeError>) -> Result<Self, ShapeError> {
        let misshapen = |part: Part, should: &str| match parts.require(part) {
            Ok(section) => ShapeError::at(
                section.span,
                parts.name(part),
                format!("`{}` belongs here, {should}", parts.name(part)),
            ),
            Err(missing) => missing,
        };
        let version = parts
            .version()
            .ok_or_else(|| misshapen(Part::Version, "as in `{MinimumRequiredVersion: 4.33.0}`"))?;
        if Version::parse(&version.value).is_none() {
            flaws.push(ShapeError::at(
                version.span,
                "MinimumRequiredVersion",
                format!(
                    "the version `{}` is not three numbers, as in 4.33.0",
                    version.value
                ),
            ));
        }
        let nameless = || misshapen(Part::Schedule, "a name such as `aldebaran`");
        let schedule = match (parts.text(Part::Schedule), parts.get(Part::Schedule)) {
            (Some(name), _) => name,
            // The 2024 build only hands it on.
            (None, Some(section)) if parts.dialect == Dialect::Lite2024 => {
                flaws.push(nameless().unread_if(true));
                Located {
                    value: String::new(),
                    span: section.span,
                }
            }
            (None, _) => return Err(nameless()),
        };

        let qualified = parts
            .mapping(Part::Architecture)
            .ok()
            .filter(|_| parts.form == Form::List);
        let architecture = match qualified {
            Some(fields) => fields
                .get("Architecture")
                .and_then(|field| Located::text(field.value, field.value_span)),
            None => parts.text(Part::Architecture),
        };
        let mut architecture = architecture.ok_or_else(|| {
            misshapen(
                Part::Architecture,
                "as in `gfx942` or `{Architecture: gfx942, CUCount: 80}`",
            )
        })?;
        if let Some(fields) =
            qualified.filter(|fields| parts.dialect.is_lite() && fields.get("CUCount").is_none())
        {
            flaws.push(ShapeError::at(
                fields.span,
                "CUCount",
                "an architecture that is written as a mapping needs `CUCount` too",
            ));
        }
        let mut qualifier = |part: Part| {
            let (value, span) = match qualified {
                Some(fields) => fields
                    .get(parts.name(part))
                    .map(|field| (field.value, field.value_span))?,
                None => parts
                    .get(part)
                    .and_then(|section| Some((parts.scalar(section)?, section.span)))?,
            };
            if !value.is_null() && value.integer().is_none() {
                flaws.push(ShapeError::at(
                    span,
                    parts.name(part),
                    format!("`{}` is `{value}`, not a number", parts.name(part)),
                ));
            }
            value.integer()
        };
        let (mut cu_count, is_apu) = (qualifier(Part::CuCount), qualifier(Part::IsApu));
        let quoted_architecture = mapping_in_quotes(&architecture.value).map(|(name, count)| {
            cu_count = cu_count.or(count);
            std::mem::replace(&mut architecture.value, name)
        });

        let is_set = |part| {
            parts
                .get(part)
                .and_then(|section| parts.scalar(section))
                .is_some_and(|value| {
                    value.scalar() == Some(Scalar::Bool(true))
                        || value.text() == Some(parts.name(part))
                })
        };
        let family = Family::of(&architecture.value);
        Ok(Self {
            version,
            schedule,
            isa: Isa::of(&architecture.value),
            is_classic: parts.dialect == Dialect::Classic,
            family,
            lds_bytes: family.limits.map(|limits| limits.lds_bytes.into()),
            architecture,
            quoted_architecture,
            cu_count,
            is_apu,
            devices: devices(parts),
            metric: parts
                .text(Part::Metric)
                .map_or_else(|| "DeviceEfficiency".to_owned(), |metric| metric.value),
            library_type: library_type(parts, flaws),
            fp16_variant: [Part::Fp16AltImpl, Part::Fp16AltImplRound].map(is_set),
        })
    }

    pub(crate) fn isa(&self) -> Option<Isa> {
        self.isa
    }

    /// Whether classic Tensile merges this file into every architecture.
    pub(crate) fn is_fallback(&self) -> bool {
        matches!(self.architecture.value.as_str(), "fallback" | "gfx000")
    }

    /// Whether a build for these targets takes the file; none stands for all. A file whose
    /// architecture makes no sense is taken, so that it is reported.
    pub(crate) fn serves(&self, targets: &[TargetId]) -> bool {
        let own = &self.architecture.value;
        // TensileLite compares names, so plain logic and a stepping's never serve each other.
        let takes = |target: &str| {
            target == own
                || (Isa::of(target) == self.isa
                    && !is_stepping(own)
                    && (self.is_classic || !is_stepping(target)))
        };
        targets.is_empty()
            || self.is_fallback()
            || self.isa.is_none()
            || targets.iter().any(|target| takes(&target.processor))
    }

    /// The names of the targets that have logic because of this file.
    pub(crate) fn served_names(&self) -> Vec<String> {
        let overlay = Some(self.schedule.value.as_str()).filter(|name| is_overlay(name));
        let steppings = CLASSIC_STEPPINGS.into_iter();
        let steppings = steppings.filter(|name| self.is_classic && Isa::of(name) == self.isa);
        std::iter::once(self.architecture.value.as_str())
            .chain(overlay)
            .chain(steppings)
            .map(str::to_owned)
            .collect()
    }

    /// The PCI ids among the device names, in lower case.
    pub(crate) fn device_ids(&self) -> impl Iterator<Item = Located<String>> {
        self.devices.value.iter().filter_map(|name| {
            let id = name.value.strip_prefix("Device ")?.trim();
            Some(Located {
                value: id.to_ascii_lowercase(),
                span: name.span,
            })
        })
    }
}

/// The architecture and the `CUCount` in a string such as `{Architecture: gfx942, CUCount: 80}`.
fn mapping_in_quotes(text: &str) -> Option<(String, Option<i64>)> {
    let text = Some(text).filter(|text| text.starts_with('{'))?;
    let mapping = Tree::parse(text.as_bytes()).ok()?.root?;
    let count = mapping.get("CUCount").and_then(|count| count.integer());
    Some((mapping.get("Architecture")?.text()?.to_owned(), count))
}

fn devices(parts: &Parts<'_>) -> Located<Vec<Located<String>>> {
    let Some(section) = parts.get(Part::Devices) else {
        return Located::default();
    };
    let names = match &section.body {
        Body::List(list) => list.others.as_slice(),
        _ => &[],
    };
    let names = names.iter().filter_map(|&(name, span)| {
        Located::text(parts.parsed.store.value(name, parts.typing), span)
    });
    Located {
        value: names.collect(),
        span: section.span,
    }
}

fn library_type(parts: &Parts<'_>, flaws: &mut Vec<ShapeError>) -> Located<String> {
    let written = parts.text(Part::LibraryType);
    let distance = || {
        let field = parts.mapping(Part::Library).ok()?.get("distance")?;
        Located::text(field.value, field.value_span)
    };
    let end = parts.last_span().unwrap_or_default();
    match written {
        Some(written) if written.value == "Matching" => distance().unwrap_or(written),
        Some(written) => written,
        None if parts.dialect == Dialect::Classic && parts.form == Form::List => Located {
            value: "Euclidean".to_owned(),
            span: end,
        },
        None => {
            let place = if parts.form == Form::List {
                "the twelfth item"
            } else {
                "`LibraryType`"
            };
            let message = format!(
                "the file has no library type: {place} must be `Equality`, `GridBased` or the like"
            );
            flaws.push(ShapeError::at(end, "LibraryType", message));
            Located {
                value: String::new(),
                span: end,
            }
        }
    }
}
