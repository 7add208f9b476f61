//! The tables of data types, instructions, architectures and capabilities.

use std::collections::{BTreeMap, BTreeSet};

use super::{CODENAMES, FEATURES, Reader, SUPPORTED_ISAS, words_between};
use crate::formats::python::Literal;
use crate::model::data_type::{DataType, DataTypes, operands};
use crate::model::tables::{Architectures, MatrixInstructions, Value};
use crate::model::target::Isa;

const ARCHITECTURES: &str = "Common.Architectures";

impl Reader<'_, '_> {
    pub(super) fn data_types(&mut self) -> Option<DataTypes> {
        let by_name = self
            .package
            .evaluate("Utilities.DataTypes", "TYPE_PROPERTIES");
        if let Literal::Dict { complete: true, .. } = by_name {
            return by_name
                .entries()
                .map(|(name, row)| data_type(row, Some(name)))
                .collect::<Option<_>>()
                .map(DataTypes);
        }
        [
            "Common.DataType",
            "TensileInstructions.DataType",
            "DataType",
        ]
        .into_iter()
        .find_map(|module| {
            let rows = self.package.evaluate(module, "DataType.properties");
            rows.items()?
                .iter()
                .map(|row| data_type(row, None))
                .collect::<Option<_>>()
                .map(DataTypes)
        })
    }

    pub(super) fn gemm_types(&mut self) -> Option<BTreeSet<[String; 4]>> {
        let rows = self.find(
            "SolutionStructs.Problem",
            &["_validGEMMTypes", "validGEMMTypes"],
        )?;
        let letters = |row: &Literal| {
            let letters = match row
                .items()?
                .iter()
                .map(Literal::as_str)
                .collect::<Option<Vec<_>>>()?[..]
            {
                [input, output, compute] => {
                    [operands(input)[0], operands(input)[1], output, compute]
                }
                [a, b, output, compute] => [a, b, output, compute],
                _ => return None,
            };
            Some(letters.map(str::to_owned))
        };
        rows.items()?.iter().map(letters).collect()
    }

    pub(super) fn matrix_instructions(&mut self) -> Option<MatrixInstructions> {
        let mut find = |kind: &str| {
            self.find(
                "Common.ValidParameters",
                &[&format!("makeValid{kind}()"), &format!("valid{kind}")],
            )
        };
        let by_type = |dict: Literal| {
            let typed = dict.entries().filter(|(key, _)| !key.starts_with('_'));
            typed
                .map(|(key, list)| Some((key.to_owned(), instructions(list)?)))
                .collect::<Option<BTreeMap<_, _>>>()
        };
        let plain = |list: Literal| instructions(&list);
        Some(MatrixInstructions {
            mfma: by_type(find("MFMA")?)?,
            smfma: find("SMFMA").map_or(Some(BTreeMap::new()), by_type)?,
            wmma: find("WMMA").map_or(Some(Vec::new()), plain)?,
            swmmac: find("SWMMAC").map_or(Some(Vec::new()), plain)?,
        })
    }

    pub(super) fn architectures(&mut self) -> Architectures {
        let supported = self.find(
            ARCHITECTURES,
            &["SUPPORTED_ISA", "globalParameters['SupportedISA']"],
        );
        let supported = supported.and_then(|list| list.items()?.iter().map(gfx_name).collect());
        let codenames = self
            .find(ARCHITECTURES, &[CODENAMES])
            .filter(|map| matches!(map, Literal::Dict { complete: true, .. }));
        let codenames = codenames.map(|map| {
            map.entries()
                .map(|(target, name)| {
                    (
                        target.to_owned(),
                        name.as_str().unwrap_or(target).to_owned(),
                    )
                })
                .collect()
        });
        let features = self.features();
        Architectures {
            supported: self.or_bundled(SUPPORTED_ISAS, supported, |tables| {
                &tables.architectures.supported
            }),
            codenames: self.or_bundled(CODENAMES, codenames, |tables| {
                &tables.architectures.codenames
            }),
            chip_ids: self.lists("GFX_CHIP_IDS", chip_id),
            chip_id_fallbacks: self.lists("SUPPORTED_CHIP_ID_FALLBACKS", chip_id),
            cu_counts: self.lists("GFX_CU_COUNTS", |count| {
                count.as_int().or_else(|| count.as_str()?.parse().ok())
            }),
            features: self.or_bundled(FEATURES, features, |tables| &tables.architectures.features),
        }
    }

    /// `None` if there is such a table and it cannot be read.
    fn features(&mut self) -> Option<BTreeMap<String, Vec<String>>> {
        if !self.package.defines(ARCHITECTURES, FEATURES) {
            return Some(BTreeMap::new());
        }
        let read = |(name, features): (&str, &Literal)| {
            let written = features.items().unwrap_or(std::slice::from_ref(features));
            let written: Vec<_> = written.iter().map(Literal::as_str).collect::<Option<_>>()?;
            let features = written
                .iter()
                .flat_map(|text| text.split(':'))
                .filter(|feature| !feature.is_empty());
            Some((name.to_owned(), features.map(str::to_owned).collect()))
        };
        match self.package.evaluate(ARCHITECTURES, FEATURES) {
            table @ Literal::Dict { complete: true, .. } => table.entries().map(read).collect(),
            _ => None,
        }
    }

    /// A dict of lists, without the entries that cannot be read in full.
    fn lists<T>(
        &mut self,
        name: &str,
        item: fn(&Literal) -> Option<T>,
    ) -> BTreeMap<String, Vec<T>> {
        let read = |(key, list): (&str, &Literal)| {
            Some((
                key.trim_start_matches("id=").to_owned(),
                list.items()?.iter().map(item).collect::<Option<_>>()?,
            ))
        };
        self.find(ARCHITECTURES, &[name])
            .iter()
            .flat_map(Literal::entries)
            .filter_map(read)
            .collect()
    }

    pub(super) fn capabilities(&mut self) -> Option<BTreeSet<String>> {
        let mut names = BTreeSet::new();
        for module in [self.common, "TensileInstructions.Base"] {
            let assignments = self.package.key_assignments(module).iter();
            let in_probes = assignments.filter(|found| {
                found.function.ends_with("Caps") && found.target != "globalParameters"
            });
            names.extend(in_probes.map(|found| found.key.clone()));
        }
        let header = (self.files)("../rocisa/rocisa/include/hardware_caps.hpp").unwrap_or_default();
        names.extend(words_between(&header, "rv[\"", "\"]").map(str::to_owned));
        (!names.is_empty()).then_some(names)
    }
}

fn data_type(row: &Literal, name: Option<&str>) -> Option<DataType> {
    let spelt = ["name", "enum", "libEnum"]
        .into_iter()
        .filter_map(|key| match row.get(key)? {
            Literal::Symbol(member) => member.rsplit('.').next(),
            other => other.as_str(),
        });
    let mut names: Vec<String> = name.into_iter().chain(spelt).map(str::to_owned).collect();
    names.dedup_by(|later, earlier| later.eq_ignore_ascii_case(earlier));
    let registers = Value::from_literal(row.get("reg")?)?.number()?;
    Some(DataType {
        letter: row.get("char")?.as_str()?.to_owned(),
        names,
        bits: (registers * 32.0) as u32,
    })
}

fn numbers(list: &Literal) -> Option<Vec<i64>> {
    list.items()?.iter().map(Literal::as_int).collect()
}

fn instructions(list: &Literal) -> Option<Vec<[i64; 4]>> {
    list.items()?
        .iter()
        .map(|instruction| numbers(instruction)?.try_into().ok())
        .collect()
}

pub(crate) fn gfx_name(isa: &Literal) -> Option<String> {
    Some(Isa::from_numbers(&numbers(isa)?)?.to_string())
}

fn chip_id(id: &Literal) -> Option<String> {
    Some(id.as_str()?.trim_start_matches("id=").to_ascii_lowercase())
}
