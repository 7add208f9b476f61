//! What the generator's tables say of one parameter.

use std::io::{self, Write};
use std::sync::Arc;

use serde_json::{Value, json};

use crate::model::data_type::holds_data_type;
use crate::model::tables::{Parameter, Table, Tables};
use crate::report::printable::printable;

const FORKED: &str = "ForkParameters or BenchmarkCommonParameters, as a list of values to try";
const STORED: &str = "none; it is only found in logic, where some generator derived or stored it";

/// `WorkGroup` has hundreds of forms.
const MOST_LINES: usize = 16;

/// A parameter in one section, as some generators have it.
pub(super) struct Entry {
    name: String,
    /// Each as `tensilelite 5.0.0`.
    generators: Vec<String>,
    facts: Facts,
}

#[derive(Default, PartialEq)]
struct Facts {
    section: &'static str,
    types: Option<String>,
    values: Vec<String>,
    values_on_gfx1250: Vec<String>,
    default: Option<String>,
}

fn sections(tables: &Tables) -> [(&Table, &'static str); 6] {
    [
        (&tables.solution, FORKED),
        (
            &tables.problem_type,
            "the problem type, which is the first item of each of BenchmarkProblems",
        ),
        (&tables.globals, "GlobalParameters"),
        (&tables.library_logic, "LibraryLogic"),
        (&tables.internal_support, "InternalSupportParams"),
        (
            &tables.custom_kernel,
            "the custom.config of a custom kernel",
        ),
    ]
}

pub(super) fn names(tables: &Tables) -> impl Iterator<Item = &str> {
    let settable = sections(tables)
        .into_iter()
        .flat_map(|(table, _)| table.names());
    settable
        .chain(tables.solution_keys())
        .chain(tables.problem_type_keys())
}

/// The parameters that are called `asked`, in any case, with the newest generator's first.
pub(super) fn find(asked: &str, candidates: &[Arc<Tables>]) -> Vec<Entry> {
    let mut entries: Vec<Entry> = Vec::new();
    for tables in candidates.iter().rev() {
        let mut found = Vec::new();
        for (table, section) in sections(tables) {
            // A custom kernel may set every solution parameter, so that is no news.
            let is_repeat = std::ptr::eq(table, &tables.custom_kernel) && !found.is_empty();
            let own = table
                .iter()
                .filter(|(name, _)| name.eq_ignore_ascii_case(asked) && !is_repeat);
            found.extend(own.map(|(name, it)| (name, facts(tables, section, name, it))));
        }
        for (name, facts) in found {
            let generator = format!("{} {}", tables.dialect, tables.version);
            match entries
                .iter_mut()
                .find(|it| it.name == name && it.facts == facts)
            {
                Some(same) => same.generators.push(generator),
                None => entries.push(Entry {
                    name: name.to_owned(),
                    generators: vec![generator],
                    facts,
                }),
            }
        }
    }
    entries
}

/// The key of logic that is called `asked`, for a name that no config can set.
pub(super) fn stored(asked: &str, candidates: &[Arc<Tables>]) -> Option<Entry> {
    let mut names = candidates.iter().flat_map(|tables| names(tables));
    Some(Entry {
        name: names
            .find(|name| name.eq_ignore_ascii_case(asked))?
            .to_owned(),
        generators: Vec::new(),
        facts: Facts {
            section: STORED,
            ..Facts::default()
        },
    })
}

fn facts(tables: &Tables, section: &'static str, name: &str, parameter: &Parameter) -> Facts {
    let is_forked = section == FORKED;
    let mut default = (tables.solution_defaults.get(name).filter(|_| is_forked))
        .or(parameter.default.as_ref())
        .map(ToString::to_string);
    let mut values = parameter.choices();
    if holds_data_type(name) && tables.problem_type.has(name) {
        let numbered = tables.data_types.0.iter().enumerate();
        let each = numbered.map(|(number, it)| format!("{} ({number})", it.letter));
        let list = if name.ends_with("List") {
            "a list of "
        } else {
            ""
        };
        values = vec![format!(
            "{list}data types, by letter or number: {}",
            Vec::from_iter(each).join(", ")
        )];
        // The table's own is a placeholder, where the real one follows from the other types.
        default = None;
    } else if name == "MatrixInstruction" && parameter.allows_anything() {
        values = vec![
            "[], or [M, N, K, B] of an instruction that the GPU has for the data type, perhaps followed \
             by MIBlockM, WaveTileM, WaveTileN, WaveM and WaveN"
                .to_owned(),
        ];
    }
    let wider = tables.solution_on_gfx1250.get(name).filter(|_| is_forked);
    Facts {
        section,
        types: (!parameter.types.is_unchecked()).then(|| parameter.types.to_string()),
        values,
        values_on_gfx1250: wider.map(Parameter::choices).unwrap_or_default(),
        default,
    }
}

impl Entry {
    pub(super) fn as_json(&self) -> Value {
        json!({
            "name": self.name,
            "generators": self.generators,
            "section": self.facts.section,
            "type": self.facts.types,
            "values": self.facts.values,
            "values_on_gfx1250": self.facts.values_on_gfx1250,
            "default": self.facts.default,
        })
    }

    pub(super) fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let Self {
            name,
            generators,
            facts,
        } = self;
        let title = match generators.is_empty() {
            true => name.clone(),
            false => format!("{name} ({})", generators.join(", ")),
        };
        writeln!(out, "# {}\n", printable(&title))?;
        let lines = [
            ("Section:", &[facts.section.to_owned()][..]),
            ("Type:", facts.types.as_slice()),
            ("Values:", &facts.values),
            ("On gfx1250:", &facts.values_on_gfx1250),
            ("Default:", facts.default.as_slice()),
        ];
        for (label, values) in lines {
            let more = values.len().saturating_sub(MOST_LINES);
            let more = (more > 0).then(|| format!("and {more} more; --format json lists all"));
            for (position, value) in values.iter().take(MOST_LINES).chain(&more).enumerate() {
                let label = if position == 0 { label } else { "" };
                writeln!(out, "{label:12}{}", printable(value))?;
            }
        }
        writeln!(out)
    }
}
