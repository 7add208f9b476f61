//! Finds the parts of a config in its YAML tree.

use super::{Config, Group, Misshapen, Problem, Setting, settings};
use crate::formats::yaml::Node;

impl<'a> Config<'a> {
    pub(crate) fn read(root: &'a Node) -> Self {
        let mut reader = Reader::default();
        reader.mapping(Some(root), "a config");
        let alternate = root
            .get("ProblemType")
            .filter(|_| root.get("BenchmarkProblems").is_none());
        let problems = match alternate {
            Some(problem_type) => {
                let groups = vec![reader.parameters(root)];
                reader
                    .problem_type(problem_type)
                    .map(|problem_type| Problem {
                        problem_type,
                        groups,
                    })
                    .into_iter()
                    .collect()
            }
            None => {
                let listed = reader.list(given(root, "BenchmarkProblems"), "`BenchmarkProblems`");
                listed
                    .iter()
                    .filter_map(|problem| reader.problem(problem))
                    .collect()
            }
        };
        let tests = root.get("TestParameters");
        reader.mapping(tests, "`TestParameters`");
        Self {
            root,
            is_alternate: alternate.is_some(),
            globals: reader.mapping(root.get("GlobalParameters"), "`GlobalParameters`"),
            problems,
            library_logic: reader.mapping(given(root, "LibraryLogic"), "`LibraryLogic`"),
            marks: reader.names(tests.and_then(|tests| tests.get("marks")), "`marks`"),
            misshapen: reader.misshapen,
        }
    }
}

/// A section that may be left empty.
fn given<'a>(mapping: &'a Node, name: &str) -> Option<&'a Node> {
    mapping.get(name).filter(|value| !value.is_null())
}

#[derive(Default)]
struct Reader<'a> {
    misshapen: Vec<Misshapen<'a>>,
}

impl<'a> Reader<'a> {
    fn require<T>(
        &mut self,
        found: Option<T>,
        node: &'a Node,
        part: &str,
        expected: &'static str,
    ) -> Option<T> {
        // Through aliases one node can be met millions of times, and that many are never shown.
        const MOST: usize = 10_000;
        if found.is_none() && self.misshapen.len() < MOST {
            self.misshapen.push(Misshapen {
                node,
                part: part.to_owned(),
                expected,
            });
        }
        found
    }

    fn mapping(&mut self, node: Option<&'a Node>, part: &str) -> Vec<Setting<'a>> {
        let node = node.filter(|node| {
            self.require(node.entries(), node, part, "a mapping")
                .is_some()
        });
        node.into_iter().flat_map(settings).collect()
    }

    fn list(&mut self, node: Option<&'a Node>, part: &str) -> &'a [Node] {
        node.and_then(|node| self.require(node.items(), node, part, "a list"))
            .unwrap_or_default()
    }

    fn names(&mut self, node: Option<&'a Node>, part: &str) -> Vec<&'a Node> {
        let each = format!("each item of {part}");
        self.list(node, part)
            .iter()
            .filter(|item| self.require(item.text(), item, &each, "a name").is_some())
            .collect()
    }

    /// The settings of a list of mappings, in one row.
    fn flattened(&mut self, items: &'a [Node], part: &str) -> Vec<Setting<'a>> {
        let each = format!("each item of {part}");
        items
            .iter()
            .flat_map(|item| self.mapping(Some(item), &each))
            .collect()
    }

    fn section(&mut self, parent: &'a Node, name: &str) -> Vec<Setting<'a>> {
        let part = format!("`{name}`");
        let items = self.list(given(parent, name), &part);
        self.flattened(items, &part)
    }

    fn problem_type(&mut self, node: &'a Node) -> Option<&'a Node> {
        self.require(
            node.get("DataType"),
            node,
            "a problem type",
            "a mapping with a `DataType`",
        );
        node.entries().map(|_| node)
    }

    fn problem(&mut self, node: &'a Node) -> Option<Problem<'a>> {
        let parts = node.items().and_then(<[_]>::split_first);
        let expected = "a list of a problem type and its groups";
        let (problem_type, groups) =
            self.require(parts, node, "each item of `BenchmarkProblems`", expected)?;
        let groups = groups.iter().map(|group| self.group(group)).collect();
        Some(Problem {
            problem_type: self.problem_type(problem_type)?,
            groups,
        })
    }

    fn group(&mut self, node: &'a Node) -> Group<'a> {
        let mut group = Group {
            sections: self.mapping(Some(node), "each group after a problem type"),
            custom_kernels: self.names(given(node, "CustomKernels"), "`CustomKernels`"),
            internal_support: self.mapping(
                given(node, "InternalSupportParams"),
                "`InternalSupportParams`",
            ),
            ..self.parameters(node)
        };
        if let Some(last_step) = node.get("BenchmarkFinalParameters") {
            let part = "`BenchmarkFinalParameters`";
            let parts = last_step
                .items()
                .and_then(<[_]>::split_first)
                .filter(|(first, _)| first.get("ProblemSizes").is_some());
            if let Some((first, others)) = self.require(
                parts,
                last_step,
                part,
                "a list that starts with `ProblemSizes`",
            ) {
                group.sizes = self.section(first, "ProblemSizes");
                group.final_arguments = self.flattened(others, part);
            }
        }
        group
    }

    fn parameters(&mut self, node: &'a Node) -> Group<'a> {
        let (groups, fork): (Vec<_>, _) = self
            .section(node, "ForkParameters")
            .into_iter()
            .partition(|setting| setting.name == "Groups");
        let (mut grouped, mut choices) = (Vec::new(), Vec::new());
        for entries in self.list(groups.last().map(|setting| setting.value), "`Groups`") {
            let entries = self.list(Some(entries), "each item of `Groups`");
            grouped.extend(self.flattened(entries, "a group in `Groups`"));
            choices.push(entries);
        }
        Group {
            common: self.section(node, "BenchmarkCommonParameters"),
            fork,
            grouped,
            choices,
            ..Group::default()
        }
    }
}
