//! Steps that can start before a file that they need is built.

use std::collections::BTreeMap;

use crate::finding::{Occurrence, Report, Rule, declare_rule, list, plural};
use crate::formats::ninja::{EdgeId, NodeId};
use crate::model::ninja::NinjaBuild;
use crate::settings::policy::OrderedAfter;

declare_rule! {
    /// ## What it does
    /// For each `--ordered-after 'GLOB=FILE'`, checks that every output that matches GLOB waits for
    /// FILE, through inputs of any kind. What FILE is itself built from is exempt.
    ///
    /// ## Why it matters
    /// A parallel build can run the step while FILE is absent, stale or half written. It fails now
    /// and then, on the machines with the most cores.
    ///
    /// ## How to fix
    /// In CMake, `add_dependencies(x library)` makes only the link of `x` wait. Put an
    /// `add_custom_target` that depends on the library in between, or set `OBJECT_DEPENDS`.
    MISSING_ORDER = "ninja/missing-order", Error
}

declare_rule! {
    /// ## What it does
    /// Checks that a command which loads a compiler plugin waits for it, if the same graph builds
    /// it. A plugin is loaded by `-fplugin`, `-fpass-plugin`, `-load`, `--load-pass-plugin` or
    /// `--hipspv-pass-plugin`, or as `libLLVMHipSpvPasses.so` under the command's `--hip-path`.
    ///
    /// ## Why it matters
    /// The compiler can load the plugin while it is being linked, and crash; or miss it, and
    /// quietly leave its passes out.
    ///
    /// ## How to fix
    /// In CMake, `add_dependencies(x plugin)` makes only the link of `x` wait. Put an
    /// `add_custom_target` that depends on the plugin in between, or set `OBJECT_DEPENDS`.
    UNORDERED_PLUGIN = "ninja/unordered-plugin", Error
}

/// Each plugin may cost a walk through all steps. A real build has one or two.
const MOST_WALKS: usize = 100;

/// Which side of a pair a graph has nothing for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Unmatched {
    File,
    Outputs,
}

/// Gives, for each pair, whether the graph has both of its sides.
pub(crate) fn check(
    build: &NinjaBuild,
    pairs: &[OrderedAfter],
    report: &mut Report,
) -> Vec<Result<(), Unmatched>> {
    let mut declared: BTreeMap<(EdgeId, NodeId), Vec<EdgeId>> = BTreeMap::new();
    let mut declare = |pair: &OrderedAfter| {
        let file = build.named_output(&pair.file).ok_or(Unmatched::File)?;
        let mut steps = build.steps_with_output(|path| pair.outputs.matches(path));
        let own_inputs = build.graph.before(file.0);
        steps.retain(|&step| step != file.0 && !own_inputs.contains(&step));
        if steps.is_empty() {
            return Err(Unmatched::Outputs);
        }
        declared.entry(file).or_default().extend(steps);
        Ok(())
    };
    let matched = pairs.iter().map(&mut declare).collect();

    let plugins = build.plugin_uses();
    for (&file, steps) in &mut declared {
        steps.sort_unstable();
        steps.dedup();
        let found = unordered(
            &MISSING_ORDER,
            build,
            file,
            steps,
            "is declared to be needed",
            &mut 0,
        );
        report.occurrences.extend(found);
    }
    let (mut visits, most_visits) = (0, MOST_WALKS * build.graph.edges.len());
    let mut unwalked = 0;
    for (file, mut steps) in plugins.by_plugin {
        if visits > most_visits {
            unwalked += 1;
            continue;
        }
        // The pair that was declared has already said it.
        steps.retain(|step| {
            declared
                .get(&file)
                .is_none_or(|said| said.binary_search(step).is_err())
        });
        let why = "the compiler loads as a plugin";
        let found = unordered(&UNORDERED_PLUGIN, build, file, &steps, why, &mut visits);
        report.occurrences.extend(found);
    }
    if unwalked > 0 {
        let why =
            format!("the others took the limit of {MOST_WALKS} walks through the whole graph");
        report.skip(
            &UNORDERED_PLUGIN,
            &build.path,
            plural(unwalked, "plugin"),
            why,
        );
    }
    if plugins.unexpanded > 0 {
        report.skip(
            &UNORDERED_PLUGIN,
            &build.path,
            plural(plugins.unexpanded, "command"),
            "its variables refer to themselves, or expand past the limit",
        );
    }
    matched
}

/// Adds the steps that it had to look at to `visits`.
fn unordered(
    rule: &'static Rule,
    build: &NinjaBuild,
    (producer, file): (EdgeId, NodeId),
    steps: &[EdgeId],
    why: &str,
    visits: &mut usize,
) -> Option<Occurrence> {
    let graph = &build.graph;
    let (waits, own_inputs) = (graph.after(producer), graph.before(producer));
    *visits += waits.len() + own_inputs.len();
    let mut early = steps.to_vec();
    early.retain(|step| !waits.contains(step) && !own_inputs.contains(step) && *step != producer);
    let (manifest, span) = build.place(*early.first()?);

    let outputs = list(
        early
            .iter()
            .map(|&step| format!("`{}`", graph.path(graph.edges[step].outputs[0]))),
        2,
    );
    let message = format!(
        "{outputs} can be built before `{}`, which {why}",
        graph.path(file)
    );
    // The top manifest owns the finding, since it may be the only file that was named.
    let occurrence = if manifest == build.path {
        rule.at(&build.path, span, message)
    } else {
        rule.in_file(&build.path, message).related(
            &manifest,
            span,
            "the first step that does not wait",
        )
    };
    let (manifest, span) = build.place(producer);
    let help = "in CMake, depend on an `add_custom_target` that depends on the file: \
                `add_dependencies` on a library delays only the link";
    Some(
        occurrence
            .subject(graph.path(file))
            .times(early.len())
            .related(&manifest, span, "it is built here")
            .help(help),
    )
}
