//! The problems that a logic file or a built solution serves, in terms that the two have in common.
//!
//! [`Service`] spells them as Tensile does, and baselines store that spelling. [`Capability`] spells
//! them as the libraries' users do.

mod capability;
mod holes;
pub(crate) mod words;

pub(crate) use self::capability::{Capability, Feature};
pub(crate) use self::holes::{Hole, holes};
pub(crate) use self::words::Gemm;
use super::tables::Value;
use super::{catalog, logic};

/// ProblemType switches that a problem must match exactly, each with the words for it.
const MODES: [(&str, &str); 7] = [
    ("Gradient", "gradient"),
    ("UseE", "with an auxiliary tensor"),
    ("GroupedGemm", "grouped"),
    ("OutputAmaxD", "with amax"),
    ("SwizzleTensorA", "A swizzled"),
    ("SwizzleTensorB", "B swizzled"),
    ("StochasticRounding", "rounded stochastically"),
];

const POINTER_ARRAYS: &str = "with pointer arrays";

/// ProblemType switches for what a problem may leave unused, each with the words for it.
const OPTIONS: [(&str, &str); 3] = [
    ("Activation", "an activation"),
    ("UseScaleCD", "scales for C and D"),
    ("UseScaleAlphaVec", "an alpha vector"),
];

/// A set of problems. Two services that differ in `types`, `modes` or `layout` have none in common.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Service {
    /// The data types, such as `HHS`.
    pub(crate) types: String,
    /// What else a problem must match, such as `grouped`.
    pub(crate) modes: Vec<String>,
    /// `N`, `T` or `C` for each of A and B.
    pub(crate) layout: [char; 2],
    pub(crate) bias_types: Vec<String>,
    /// What a problem may use besides a bias, such as `an activation`.
    pub(crate) options: Vec<String>,
}

impl Service {
    pub(crate) fn of_logic(problem: &logic::ProblemType) -> Self {
        let letter = |key| problem.letter(key).unwrap_or("?");
        let mut inputs = vec![letter("DataTypeA"), letter("DataTypeB")];
        inputs.dedup();
        let mut multiplied = vec![letter("MacDataTypeA"), letter("MacDataTypeB")];
        multiplied.dedup();
        let switched_on = |switches: &[(&str, &str)]| {
            let on = switches.iter().filter(|(key, _)| problem.flag(key));
            Vec::from_iter(on.map(|&(_, words)| words.to_owned()))
        };
        let set = |key| {
            let value = problem.get(key).filter(|value| value.is_truthy())?;
            Some(format!(
                "{key} {}",
                problem.letter(key).map_or(value.to_string(), str::to_owned)
            ))
        };
        let mut modes = switched_on(&MODES);
        modes.extend(
            ["Sparse", "MXBlockA", "MXBlockB"]
                .into_iter()
                .filter_map(set),
        );
        if multiplied.concat() != inputs.concat() {
            modes.push(format!("multiplied as {}", multiplied.concat()));
        }
        if letter("F32XdlMathOp") == "X" {
            modes.push("with XF32 math".to_owned());
        }
        if (problem.get("StridedBatched")).is_some_and(|strided| !strided.is_truthy()) {
            modes.push(POINTER_ARRAYS.to_owned());
        }
        let mut options = switched_on(&OPTIONS);
        options.extend(match problem.letter("UseScaleAB") {
            _ if !problem.flag("UseScaleAB") => None,
            Some("Vector") => Some("vector scales for A and B".to_owned()),
            // It was a boolean before there were vector scales.
            _ => Some("scales for A and B".to_owned()),
        });
        let side = |transpose, conjugate| match (problem.flag(transpose), problem.flag(conjugate)) {
            (_, true) => 'C',
            (true, false) => 'T',
            (false, false) => 'N',
        };
        Self {
            types: inputs.concat() + letter("DestDataType") + letter("ComputeDataType"),
            modes,
            layout: [
                side("TransposeA", "ComplexConjugateA"),
                side("TransposeB", "ComplexConjugateB"),
            ],
            bias_types: bias_types(problem),
            options,
        }
    }

    /// `None` if the operation is no GEMM. The options are left out, as no rule compares them.
    pub(crate) fn of_catalog(problem: &catalog::ProblemType) -> Option<Self> {
        let modes = [
            (problem.is_gradient, "gradient"),
            (problem.writes_e, "with an auxiliary tensor"),
            (problem.is_grouped, "grouped"),
            (problem.writes_amax, "with amax"),
            (problem.is_swizzled(), "swizzled"),
            (problem.is_sparse, "sparse"),
            (problem.is_block_scaled(), "with block scales"),
            (problem.uses_pointer_arrays, POINTER_ARRAYS),
        ];
        let modes = modes.into_iter().filter(|&(is_on, _)| is_on);
        let mut types = problem.types.to_vec();
        if types.iter().all(|name| *name == types[0]) {
            types.truncate(1);
        }
        Some(Self {
            types: types.join("/"),
            modes: modes.map(|(_, words)| words.to_owned()).collect(),
            layout: layout_in(&problem.operation)?,
            bias_types: match problem.bias.is_present() {
                true => problem.bias_types.clone(),
                false => Vec::new(),
            },
            options: Vec::new(),
        })
    }

    /// Whether the two serve the same problems, apart from a bias and the options.
    pub(crate) fn has_same_gemm(&self, other: &Self) -> bool {
        self.layout == other.layout && self.types == other.types && self.modes == other.modes
    }

    pub(crate) fn has_pointer_arrays(&self) -> bool {
        self.modes.iter().any(|mode| mode == POINTER_ARRAYS)
    }

    /// Each thing that a problem may use, in words.
    pub(crate) fn extras(&self) -> impl Iterator<Item = String> {
        let biases = (self.bias_types.iter()).map(|name| format!("a bias of type {name}"));
        biases.chain(self.options.iter().cloned())
    }

    /// Its data types and modes with some layout, as in "HHS NT (grouped)".
    pub(crate) fn describe(&self, [a, b]: [char; 2]) -> String {
        match &self.modes[..] {
            [] => format!("{} {a}{b}", self.types),
            modes => format!("{} {a}{b} ({})", self.types, modes.join(", ")),
        }
    }
}

/// The types of bias that the generator writes code for.
fn bias_types(problem: &logic::ProblemType) -> Vec<String> {
    let mut letters: Vec<_> = match problem.get("BiasDataTypeList") {
        _ if !problem.flag("UseBias") => Vec::new(),
        Some(Value::List(items)) => (items.iter())
            .filter_map(|item| match item {
                Value::Str(letter) => Some(&**letter),
                _ => None,
            })
            .collect(),
        // With no list it takes those of the GEMM's own types that are wider than a byte.
        _ => ["DataType", "ComputeDataType", "DestDataType"]
            .into_iter()
            .filter_map(|key| problem.letter(key))
            .filter(|letter| !letter.contains(['4', '6', '8']))
            .collect(),
    };
    letters.sort_unstable();
    letters.dedup();
    letters.into_iter().map(str::to_owned).collect()
}

/// The layout that a file name or an operation spells, as `TN` in `Cijk_Alik_Bljk_HHS.yaml`.
pub(crate) fn layout_in(name: &str) -> Option<[char; 2]> {
    let side = |plain: &str, transposed: &str| {
        name.split(['_', '.']).find_map(|word| match word {
            _ if word == plain => Some('N'),
            _ if word == transposed => Some('T'),
            _ => (word.strip_suffix('C') == Some(transposed)).then_some('C'),
        })
    };
    Some([side("Ailk", "Alik")?, side("Bljk", "Bjlk")?])
}
