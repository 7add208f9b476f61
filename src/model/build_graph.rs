//! A Ninja graph in its build folder: what its paths mean, and which plugins its commands load.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::formats::ninja::{Edge, EdgeId, Graph, NodeId, canonical};
use crate::formats::span::Span;

/// The options whose value is a plugin, without their leading dashes.
const PLUGIN_OPTIONS: [&str; 5] = [
    "fplugin",
    "fpass-plugin",
    "load",
    "load-pass-plugin",
    "hipspv-pass-plugin",
];
/// Where clang looks under `--hip-path` for the plugin that lowers HIP to SPIR-V.
const HIP_PLUGINS: [&str; 2] = [
    "lib/libLLVMHipSpvPasses.so",
    "lib/llvm/libLLVMHipSpvPasses.so",
];

#[derive(Debug)]
pub(crate) struct BuildGraph {
    /// The top manifest.
    pub(crate) path: PathBuf,
    pub(crate) graph: Graph,
    /// The build folder where it is now, and where it was when the graph was generated.
    folders: Vec<String>,
}

#[derive(Debug, Default)]
pub(crate) struct PluginUses {
    /// The steps that load each plugin that the graph builds.
    pub(crate) by_plugin: BTreeMap<(EdgeId, NodeId), Vec<EdgeId>>,
    /// The number of commands that could not be read.
    pub(crate) unexpanded: usize,
}

impl BuildGraph {
    pub(crate) fn new(path: &Path, graph: Graph) -> Self {
        let now = path.parent().unwrap_or(path).to_string_lossy().into_owned();
        let stated = graph.variable("cmake_ninja_workdir").map(str::to_owned);
        // An older CMake states it only in the command that configures again.
        let in_command = graph
            .output("CMakeFiles/rebuild_cache.util")
            .and_then(|(step, _)| {
                let command = graph.expand(&graph.edges[step], "command")?;
                words(&command)
                    .iter()
                    .find_map(|word| word.strip_prefix("-B").map(str::to_owned))
            });
        let folders = [Some(now), stated, in_command]
            .iter()
            .flatten()
            .map(|folder| canonical(folder))
            .collect();
        Self {
            path: path.to_owned(),
            graph,
            folders,
        }
    }

    /// The manifest and the place of a step's `build` statement.
    pub(crate) fn place(&self, step: EdgeId) -> (PathBuf, Span) {
        let edge = &self.graph.edges[step];
        (
            self.path
                .with_file_name(&self.graph.manifests[edge.manifest]),
            Span::new(edge.span.start, edge.span.end),
        )
    }

    /// The step that builds `path`, which is absolute or starts from the build folder.
    fn output(&self, path: &str) -> Option<(EdgeId, NodeId)> {
        let path = canonical(path);
        let relative = self.folders.iter().filter_map(|folder| {
            path.strip_prefix(folder)?
                .strip_prefix('/')
                .map(str::to_owned)
        });
        let absolute = self
            .folders
            .iter()
            .filter(|_| !is_absolute(&path))
            .map(|folder| format!("{folder}/{path}"));
        std::iter::once(path.clone())
            .chain(relative)
            .chain(absolute)
            .find_map(|spelling| self.graph.output(&spelling))
    }

    /// The output that a user means by `name`: a path, or the end of just one output's path.
    /// CMake gives a library's bare name to a phony step, which stands for the library itself.
    pub(crate) fn named_output(&self, name: &str) -> Option<(EdgeId, NodeId)> {
        let graph = &self.graph;
        if let Some((step, node)) = self.output(name) {
            let aliased = match graph.edges[step].explicit_inputs() {
                &[file] if graph.edges[step].is_phony() => graph.output(graph.path(file)),
                _ => None,
            };
            return aliased.or(Some((step, node)));
        }
        let ending = format!("/{}", canonical(name));
        let &[step] = &self.steps_with_output(|path| path.ends_with(&ending))[..] else {
            return None;
        };
        let node = graph.edges[step]
            .outputs
            .iter()
            .find(|&&node| graph.path(node).ends_with(&ending))?;
        Some((step, *node))
    }

    /// The steps with such an output. A phony step runs nothing, so it counts only if no other does.
    pub(crate) fn steps_with_output(&self, wanted: impl Fn(&str) -> bool) -> Vec<EdgeId> {
        let edges = &self.graph.edges;
        let matching = (0..edges.len()).filter(|&step| {
            edges[step]
                .outputs
                .iter()
                .any(|&node| wanted(self.graph.path(node)))
        });
        let (phony, real): (Vec<_>, Vec<_>) = matching.partition(|&step| edges[step].is_phony());
        if real.is_empty() { phony } else { real }
    }

    pub(crate) fn plugin_uses(&self) -> PluginUses {
        let mut uses = PluginUses::default();
        for (step, edge) in self
            .graph
            .edges
            .iter()
            .enumerate()
            .filter(|(_, edge)| !edge.is_phony())
        {
            let [Some(command), Some(response_file)] =
                ["command", "rspfile_content"].map(|name| self.graph.expand(edge, name))
            else {
                uses.unexpanded += 1;
                continue;
            };
            let command = format!("{command} {response_file}");
            // Few commands have any of the options, and this is far quicker than splitting them.
            if !["plugin", "-load", "-hip-path"]
                .iter()
                .any(|mark| command.contains(mark))
            {
                continue;
            }
            for plugin in loaded_plugins(&command, self.only_links(edge, &command))
                .iter()
                .filter_map(|path| self.output(path))
            {
                let steps = uses.by_plugin.entry(plugin).or_default();
                steps.extend((steps.last() != Some(&step)).then_some(step));
            }
        }
        uses
    }

    /// Whether the step joins finished objects, and so runs no pass on device code.
    fn only_links(&self, edge: &Edge, command: &str) -> bool {
        let is_object = |&node: &NodeId| {
            [".o", ".obj", ".a"]
                .iter()
                .any(|ending| self.graph.path(node).ends_with(ending))
        };
        !edge.explicit_inputs().is_empty()
            && edge.explicit_inputs().iter().all(is_object)
            && !command.contains("-fgpu-rdc")
    }
}

fn is_absolute(path: &str) -> bool {
    path.starts_with('/') || path.get(1..2) == Some(":")
}

/// The paths at which a shell command may load a plugin.
fn loaded_plugins(command: &str, only_links: bool) -> Vec<String> {
    let words = words(command);
    // These only hand the next word on to another tool.
    let mut words = (words.iter())
        .flat_map(|word| {
            word.strip_prefix("-Wl,")
                .map_or_else(|| vec![word.as_str()], |list| list.split(',').collect())
        })
        .filter(|word| {
            !matches!(
                *word,
                "-Xclang" | "-Xlinker" | "-mllvm" | "-Xoffload-linker" | "-Xarch_device"
            )
        });
    let mut folder = ".".to_owned();
    let mut plugins = Vec::new();
    while let Some(word) = words.next() {
        let (option, attached) = word
            .split_once('=')
            .map_or((word, None), |(option, value)| (option, Some(value)));
        let name = option
            .strip_prefix('-')
            .map(|name| name.trim_start_matches('-'));
        let is_plugin = name.is_some_and(|name| PLUGIN_OPTIONS.contains(&name));
        if !(is_plugin || word == "cd" || (name == Some("hip-path") && !only_links)) {
            continue;
        }
        let Some(value) = attached.or_else(|| words.find(|word| *word != "/D")) else {
            break;
        };
        let path = if is_absolute(value) {
            value.to_owned()
        } else {
            format!("{folder}/{value}")
        };
        match name {
            None => folder = path,
            Some(_) if is_plugin => plugins.push(path),
            Some(_) => plugins.extend(HIP_PLUGINS.map(|plugin| format!("{path}/{plugin}"))),
        }
    }
    plugins
}

/// Splits a command as a shell does. A backslash escapes only a space or a quote, since it is also
/// the separator of Windows.
fn words(command: &str) -> Vec<String> {
    let mut words = vec![String::new()];
    let mut open_quote = None;
    let mut characters = command.chars().peekable();
    while let Some(character) = characters.next() {
        let literal = match (character, open_quote) {
            ('\\', _) => characters
                .next_if(|next| matches!(next, ' ' | '"'))
                .unwrap_or('\\'),
            ('"' | '\'', None) | ('"', Some('"')) | ('\'', Some('\'')) => {
                open_quote = open_quote.xor(Some(character));
                continue;
            }
            (' ' | '\t' | '\n' | ';' | '&' | '(' | ')', None) => {
                words.push(String::new());
                continue;
            }
            _ => character,
        };
        words
            .last_mut()
            .into_iter()
            .for_each(|word| word.push(literal));
    }
    words.retain(|word| !word.is_empty());
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_a_plugin_however_it_is_named() {
        for (command, plugin) in [
            ("cc -fplugin=/b/p.so -c a.c", "/b/p.so"),
            ("cc \"-fpass-plugin=/my b/p.so\"", "/my b/p.so"),
            ("cc -Xclang -load -Xclang lib/p.so", "lib/p.so"),
            ("cc -Wl,-O1,--load-pass-plugin=/b/p.so", "/b/p.so"),
            (
                "cd /b/sub && opt -load-pass-plugin ../p.so; true",
                "/b/p.so",
            ),
            (
                "clang --hip-path=/b -c a.hip",
                "/b/lib/libLLVMHipSpvPasses.so",
            ),
        ] {
            assert_eq!(
                canonical(&loaded_plugins(command, false)[0]),
                plugin,
                "{command}"
            );
        }
    }

    #[test]
    fn a_mere_mention_loads_nothing() {
        for command in [
            "cc -DPLUGIN=/b/p.so -fplugin-arg-p-x=1",
            "cp /b/p.so load /c",
            "cc --hip-path=/b a.o",
        ] {
            assert_eq!(loaded_plugins(command, true), [""; 0], "{command}");
        }
    }
}
