//! The tables of data types, instructions, architectures and capabilities.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    CODENAMES, FEATURES, Reader, SUPPORTED_ISAS, VALID_PARAMETERS, all_entries, words_between,
};
use crate::formats::python::Literal;
use crate::model::data_type::{DataType, DataTypes, operands};
use crate::model::tables::{Architectures, MatrixInstructions, Tables, Value};
use crate::model::target::Isa;

const ARCHITECTURES: &str = "Common.Architectures";
const REGISTER_BITS: f64 = 32.0;

impl Reader<'_, '_> {
    pub(super) fn data_types(&mut self) -> Option<DataTypes> {
        let by_name = self
            .package
            .evaluate("Utilities.DataTypes", "TYPE_PROPERTIES");
        if let Some(rows) = all_entries(&by_name) {
            return rows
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
            let written: Option<Vec<_>> = row.items()?.iter().map(Literal::as_str).collect();
            let letters = match written?[..] {
                [input, output, compute] => {
                    let [a, b] = operands(input);
                    [a, b, output, compute]
                }
                [a, b, output, compute] => [a, b, output, compute],
                _ => return None,
            };
            Some(letters.map(str::to_owned))
        };
        rows.items()?.iter().map(letters).collect()
    }

    pub(super) fn matrix_instructions(&mut self) -> Option<MatrixInstructions> {
        const MODULE: &str = VALID_PARAMETERS;
        Some(MatrixInstructions {
            mfma: instructions_by_type(&self.find(MODULE, &["makeValidMFMA()", "validMFMA"])?)?,
            smfma: self.find_optional(
                MODULE,
                &["makeValidSMFMA()", "validSMFMA"],
                instructions_by_type,
            )?,
            wmma: self.find_optional(MODULE, &["makeValidWMMA()", "validWMMA"], instructions)?,
            swmmac: self.find_optional(
                MODULE,
                &["makeValidSWMMAC()", "validSWMMAC"],
                instructions,
            )?,
        })
    }

    pub(super) fn architectures(&mut self) -> Architectures {
        Architectures {
            supported: self.or_bundled(SUPPORTED_ISAS, Self::supported_isas, |it| {
                &it.architectures.supported
            }),
            codenames: self
                .or_bundled(CODENAMES, Self::codenames, |it| &it.architectures.codenames),
            chip_ids: self.lists("GFX_CHIP_IDS", chip_id, |it| &it.architectures.chip_ids),
            chip_id_fallbacks: self.lists("SUPPORTED_CHIP_ID_FALLBACKS", chip_id, |it| {
                &it.architectures.chip_id_fallbacks
            }),
            cu_counts: self.lists("GFX_CU_COUNTS", cu_count, |it| &it.architectures.cu_counts),
            features: self.or_bundled(FEATURES, Self::features, |it| &it.architectures.features),
        }
    }

    fn supported_isas(&mut self) -> Option<Vec<String>> {
        let list = self.find(
            ARCHITECTURES,
            &["SUPPORTED_ISA", "globalParameters['SupportedISA']"],
        )?;
        list.items()?.iter().map(gfx_name).collect()
    }

    fn codenames(&mut self) -> Option<BTreeMap<String, String>> {
        let map = self.find(ARCHITECTURES, &[CODENAMES])?;
        let read = |(target, name): (&str, &Literal)| {
            (
                target.to_owned(),
                name.as_str().unwrap_or(target).to_owned(),
            )
        };
        Some(all_entries(&map)?.map(read).collect())
    }

    fn features(&mut self) -> Option<BTreeMap<String, Vec<String>>> {
        let read = |(name, features): (&str, &Literal)| {
            let written = features.items().unwrap_or(std::slice::from_ref(features));
            let written: Vec<_> = written.iter().map(Literal::as_str).collect::<Option<_>>()?;
            let features = written
                .iter()
                .flat_map(|text| text.split(':'))
                .filter(|feature| !feature.is_empty());
            Some((name.to_owned(), features.map(str::to_owned).collect()))
        };
        self.find_optional(ARCHITECTURES, &[FEATURES], |dict| {
            all_entries(dict)?.map(read).collect()
        })
    }

    /// A dict of lists, for which that `part` of the bundled tables may stand in.
    fn lists<T: Clone>(
        &mut self,
        name: &'static str,
        item: fn(&Literal) -> Option<T>,
        part: fn(&Tables) -> &BTreeMap<String, Vec<T>>,
    ) -> BTreeMap<String, Vec<T>> {
        let entry = |(key, list): (&str, &Literal)| {
            Some((
                key.trim_start_matches("id=").to_owned(),
                list.items()?.iter().map(item).collect::<Option<_>>()?,
            ))
        };
        let read = |dict: &Literal| all_entries(dict)?.map(entry).collect();
        self.or_bundled(
            name,
            |this| this.find_optional(ARCHITECTURES, &[name], read),
            part,
        )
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
        bits: (registers * REGISTER_BITS) as u32,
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

/// A key such as `_format9` holds something else than a data type's instructions.
fn instructions_by_type(dict: &Literal) -> Option<BTreeMap<String, Vec<[i64; 4]>>> {
    all_entries(dict)?
        .filter(|(key, _)| !key.starts_with('_'))
        .map(|(key, list)| Some((key.to_owned(), instructions(list)?)))
        .collect()
}

pub(crate) fn gfx_name(isa: &Literal) -> Option<String> {
    Some(Isa::from_numbers(&numbers(isa)?)?.to_string())
}

fn chip_id(id: &Literal) -> Option<String> {
    Some(id.as_str()?.trim_start_matches("id=").to_ascii_lowercase())
}

fn cu_count(count: &Literal) -> Option<i64> {
    count.as_int().or_else(|| count.as_str()?.parse().ok())
}
