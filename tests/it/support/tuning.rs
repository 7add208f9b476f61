//! A logic file as a tuner thinks of it, written in several styles and read back by another parser.

use std::collections::BTreeMap;

use serde_json::{Value, json};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Kernel {
    pub(crate) name: String,
    pub(crate) stagger: u64,
    pub(crate) mapping: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Tuning {
    pub(crate) kernels: Vec<Kernel>,
    /// M, and the name of its kernel.
    pub(crate) rows: Vec<(u64, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Style {
    List,
    /// With each list indented under its own dash, and each row on one line.
    Indented,
    /// With the commonest `StaggerU` in `DefaultSolution`.
    Mapping,
    OlderMapping,
    Json,
}

pub(crate) const STYLES: [Style; 5] = [
    Style::List,
    Style::Indented,
    Style::Mapping,
    Style::OlderMapping,
    Style::Json,
];
const PROBLEM: &str = "{OperationType: GEMM, DataType: 0, Batched: true}";

impl Tuning {
    /// The kernels A, B and C, for M of 1, 2 and 3.
    pub(crate) fn base() -> Self {
        let (kernels, rows) = Default::default();
        Self { kernels, rows }
            .tune(1, "A")
            .tune(2, "B")
            .tune(3, "C")
    }

    /// Sends a size to a kernel, which is appended if it is new, and prunes as upstream's tools do.
    pub(crate) fn tune(mut self, m: u64, name: &str) -> Self {
        if self.kernels.iter().all(|kernel| kernel.name != name) {
            let mapping = name
                .bytes()
                .fold(0, |sum, byte| (sum * 31 + u64::from(byte)) % 1000);
            self.kernels.push(Kernel {
                name: name.to_owned(),
                stagger: 8,
                mapping,
            });
        }
        match self.rows.iter_mut().find(|row| row.0 == m) {
            Some(row) => name.clone_into(&mut row.1),
            None => self.rows.push((m, name.to_owned())),
        }
        self.pruned()
    }

    pub(crate) fn drop(mut self, m: u64) -> Self {
        self.rows.retain(|row| row.0 != m);
        self.pruned()
    }

    fn pruned(mut self) -> Self {
        (self.kernels).retain(|kernel| self.rows.iter().any(|row| row.1 == kernel.name));
        self
    }

    pub(crate) fn edit(mut self, name: &str, change: impl FnOnce(&mut Kernel)) -> Self {
        change(self.kernels.iter_mut().find(|it| it.name == name).unwrap());
        self
    }

    pub(crate) fn routes(&self) -> BTreeMap<u64, Kernel> {
        let kernel = |name| {
            self.kernels
                .iter()
                .find(|it| it.name == name)
                .unwrap()
                .clone()
        };
        self.rows
            .iter()
            .map(|(m, name)| (*m, kernel(name.as_str())))
            .collect()
    }

    pub(crate) fn list(&self) -> String {
        self.written(Style::List)
    }

    pub(crate) fn written(&self, style: Style) -> String {
        if style == Style::Json {
            let value: Value = serde_yaml::from_str(&self.list()).unwrap();
            return serde_json::to_string_pretty(&value).unwrap() + "\n";
        }
        let count = |stagger| {
            self.kernels
                .iter()
                .filter(|it| it.stagger == stagger)
                .count()
        };
        let usual = self
            .kernels
            .iter()
            .map(|it| it.stagger)
            .max_by_key(|&it| (count(it), it));
        let usual = usual.filter(|_| style == Style::Mapping);
        let solutions = self.kernels.iter().enumerate().map(|(index, kernel)| {
            let Kernel { name, stagger, mapping } = kernel;
            let own = (Some(*stagger) != usual).then(|| format!("  StaggerU: {stagger}\n"));
            format!(
                "- SolutionIndex: {index}\n  SolutionNameMin: {name}\n  CustomKernelName: ''\n  KernelLanguage: Assembly\n  \
                 ProblemType: {PROBLEM}\n{}  WorkGroupMapping: {mapping}\n",
                own.unwrap_or_default()
            )
        });
        let rows = self.rows.iter().map(|(m, name)| {
            let at = self.kernels.iter().position(|it| it.name == *name).unwrap();
            match style {
                Style::Indented => format!("- [[{m}, 8, 1, 8], [{at}, 0.0]]\n"),
                _ => format!("- - [{m}, 8, 1, 8]\n  - [{at}, 0.0]\n"),
            }
        });
        let (solutions, rows) = (String::from_iter(solutions), String::from_iter(rows));
        let indented =
            |text: &str, by: &str| String::from_iter(text.lines().map(|it| format!("{by}{it}\n")));
        let item = |text: &str| match style {
            Style::List => format!("- {}", &indented(text, "  ")[2..]),
            _ => format!("-\n{}", indented(text, "    ")),
        };
        let header = format!(
            "ScheduleName: aquavanjaram\nArchitectureName: gfx942\nDeviceNames: [Device 74a0]\nProblemType: {PROBLEM}\n"
        );
        match style {
            Style::Mapping => format!(
                "MinimumRequiredVersion: 5.0.0\n{header}DefaultSolution:\n  EnableMatrixInstruction: false\n  ISA: [9, 4, 2]\n  MatrixInstruction: []\n  StaggerU: {}\n\
                 Solutions:\n{solutions}IndexOrder: [2, 3, 0, 1]\nExactLogic:\n{rows}LibraryType: GridBased\n",
                usual.unwrap()
            ),
            Style::OlderMapping => format!(
                "MinimumRequiredVersion: 4.33.0\n{header}Solutions:\n{solutions}LibraryType: Matching\nLibrary:\n  \
                 indexOrder: [2, 3, 0, 1]\n  table:\n{}  distance: Euclidean\n",
                indented(&rows, "  ")
            ),
            _ => format!(
                "- {{MinimumRequiredVersion: 4.33.0}}\n- aquavanjaram\n- gfx942\n- [Device 74a0]\n- {PROBLEM}\n{}- [2, 3, 0, 1]\n{}\
                 - null\n- null\n- DeviceEfficiency\n- GridBased\n",
                item(&solutions),
                item(&rows)
            ),
        }
    }

    /// What a build would make of `text`, whose solutions must be numbered by position.
    #[track_caller]
    pub(crate) fn read(text: &str) -> Self {
        let root: Value =
            serde_yaml::from_str(text).unwrap_or_else(|error| panic!("{error}: {text}"));
        let first = |pointers: &[&str]| {
            pointers
                .iter()
                .find_map(|it| root.pointer(it)?.as_array())
                .unwrap()
        };
        let kernel = |(index, solution): (usize, &Value)| {
            assert_eq!(solution["SolutionIndex"], json!(index), "{text}");
            let number = |key| {
                solution[key]
                    .as_u64()
                    .or(root["DefaultSolution"][key].as_u64())
                    .unwrap()
            };
            Kernel {
                name: solution["SolutionNameMin"].as_str().unwrap().to_owned(),
                stagger: number("StaggerU"),
                mapping: number("WorkGroupMapping"),
            }
        };
        let kernels = Vec::from_iter(first(&["/5", "/Solutions"]).iter().enumerate().map(kernel));
        let row = |row: &Value| {
            let at = row[1][0].as_u64().unwrap() as usize;
            (row[0][0].as_u64().unwrap(), kernels[at].name.clone())
        };
        let rows = first(&["/7", "/ExactLogic", "/Library/table"])
            .iter()
            .map(row)
            .collect();
        Self { kernels, rows }
    }
}
