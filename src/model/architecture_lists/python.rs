//! The lists in a package's Python.

use std::ops::Range;
use std::path::Path;

use super::{FeatureTable, List, Lists, Role};
use crate::formats::python::{Literal, ReadFile, with_package};
use crate::formats::span::Span;
use crate::model::tables::{CODENAMES, FEATURES, Gap, SUPPORTED_ISAS, Tables, gfx_name};

/// The files that may define the lists, in the order in which the tables are looked for.
pub(crate) const FILES: [&str; 4] = [
    "Common/Architectures.py",
    "Common/GlobalParameters.py",
    "Common/Common.py",
    "Common.py",
];
pub(crate) const CAPABILITY_CACHE: &str = "AsmCaps.py";

const NOT_EVALUATED: &str = "it cannot be evaluated without running the checkout";

/// Takes the lists from tables that were read from `package`, and finds where they are written.
pub(crate) fn read(
    package: &Path,
    files: ReadFile<'_>,
    tables: &Tables,
    gaps: &[Gap],
    into: &mut Lists,
) {
    let sources: Vec<_> = FILES
        .iter()
        .filter_map(|file| Some((package.join(file), files(file)?)))
        .collect();
    let Some((first_file, _)) = sources.first() else {
        return;
    };
    let find = |names: &[&'static str]| {
        sources.iter().find_map(|(path, text)| {
            names
                .iter()
                .find_map(|&name| Some((path, name, definition(text, name)?)))
        })
    };
    let mut is_read = |table: &'static str| {
        let is_gap = gaps.contains(&Gap::Bundled(table));
        into.unread
            .extend(is_gap.then(|| (first_file.clone(), table, NOT_EVALUATED.to_owned())));
        !is_gap
    };
    let (has_codenames, has_isas, has_features) = (
        is_read(CODENAMES),
        is_read(SUPPORTED_ISAS),
        is_read(FEATURES),
    );

    let architectures = &tables.architectures;
    if has_codenames {
        let (path, name, place) = find(&[CODENAMES]).unwrap_or((first_file, CODENAMES, 0..0));
        into.lists.push(List::new(
            Role::Codenames,
            name,
            path,
            place,
            architectures.codenames.keys().map(String::as_str),
        ));
    }
    if has_isas {
        let found = find(&["SUPPORTED_ISA", "globalParameters[\"SupportedISA\"]"]);
        let (path, name, place) = found.unwrap_or((first_file, SUPPORTED_ISAS, 0..0));
        let name = if name.contains('[') {
            SUPPORTED_ISAS
        } else {
            name
        };
        into.lists.push(List::new(
            Role::SupportedIsas,
            name,
            path,
            place,
            architectures.supported.iter().map(String::as_str),
        ));
    }
    if has_features {
        let found = find(&[FEATURES]);
        let span = found
            .as_ref()
            .map(|(.., place)| Span::new(place.start, place.end));
        let features = architectures
            .features
            .iter()
            .map(|(name, features)| (name.clone(), (features.iter().cloned().collect(), span)));
        into.features = Some(FeatureTable {
            path: found.map_or(first_file, |(path, ..)| path).clone(),
            span,
            features: features.collect(),
        });
    }
    read_capability_cache(package, files, into);
}

fn read_capability_cache(package: &Path, files: ReadFile<'_>, into: &mut Lists) {
    let Some(source) = files(CAPABILITY_CACHE) else {
        return;
    };
    let path = package.join(CAPABILITY_CACHE);
    let forms = [
        ("getCapabilitiesCache", "getCapabilitiesCache(version)"),
        ("CACHED_ASM_CAPS", "CACHED_ASM_CAPS"),
    ];
    let cache = with_package(&[], files, |package| {
        forms.into_iter().find_map(|(name, expression)| {
            match package.evaluate("AsmCaps", expression) {
                Literal::Dict {
                    entries,
                    complete: true,
                } => Some((name, entries)),
                _ => None,
            }
        })
    });
    match cache {
        Some((name, entries)) => {
            let names: Vec<_> = entries
                .iter()
                .filter_map(|(isa, _)| gfx_name(isa))
                .collect();
            let place = source
                .find(name)
                .map_or(0..0, |start| start..start + name.len());
            into.lists.push(List::new(
                Role::Runtime,
                name,
                &path,
                place,
                names.iter().map(String::as_str),
            ));
        }
        None => into
            .unread
            .push((path, "the capability cache", NOT_EVALUATED.to_owned())),
    }
}

/// Where `name` first stands at the start of a line.
fn definition(source: &str, name: &str) -> Option<Range<usize>> {
    let mut places = source
        .match_indices(name)
        .map(|(start, _)| start..start + name.len());
    places.find(|place| {
        (place.start == 0 || source[..place.start].ends_with('\n'))
            && source[place.end..].starts_with([' ', '=', ':'])
    })
}
