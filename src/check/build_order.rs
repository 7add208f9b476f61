//! Runs the `ninja/` rules on each build graph.

use std::path::Path;

use super::Context;
use crate::failure::Failure;
use crate::finding::Report;
use crate::formats::ninja::Graph;
use crate::input::kind::Kind;
use crate::model::build_graph::BuildGraph;
use crate::model::layout;
use crate::paths::absolute;
use crate::rules::ninja::order::Unmatched;
use crate::rules::ninja::{graph, order};

pub(super) fn check(context: &Context<'_>) -> Report {
    let mut report = Report::default();
    let settings = &context.settings.ninja;
    // A pair has its match in some graph, which may be another shard's.
    let is_needed = |path| !settings.ordered_after.is_empty() || context.owns(path);
    let graphs = context.inventory.of_kind(Kind::NinjaGraph);
    let graphs: Vec<_> = graphs.filter(|entry| is_needed(&entry.path)).collect();
    let results = context.each("build graphs", &graphs, &mut report, |entry, report| {
        report.files_checked += 1;
        report.counts.build_graphs += u64::from(context.owns(&entry.path));
        Some(order::check(
            &read(context, &entry.path, report)?,
            &settings.ordered_after,
            report,
        ))
    });

    // A graph that could not be read has its finding, and may hold what a pair names.
    let Some(results) = results
        .into_iter()
        .map(Option::flatten)
        .collect::<Option<Vec<_>>>()
    else {
        return report;
    };
    for (index, pair) in settings.ordered_after.iter().enumerate() {
        let (glob, file) = (pair.outputs.as_str(), &pair.file);
        let misses: Option<Vec<Unmatched>> =
            results.iter().map(|matched| matched[index].err()).collect();
        let why = match misses.map(|misses| misses.into_iter().max()) {
            Some(Some(Unmatched::File)) => format!("no step of the graph builds `{file}`"),
            Some(Some(Unmatched::Outputs)) => {
                format!("`{glob}` matches no output, other than what `{file}` is built from")
            }
            Some(None) if settings.graph_required => {
                "there is no build.ninja under the given paths".to_owned()
            }
            Some(None) | None => continue,
        };
        report.failures.push(Failure::new(format!(
            "cannot check the order '{glob}={file}': {why}"
        )));
    }
    report
}

fn read(context: &Context<'_>, top: &Path, report: &mut Report) -> Option<BuildGraph> {
    let folder = top.parent()?;
    let temporary_root = context
        .workspace
        .roots
        .containing(top)
        .filter(|root| root.is_temporary);
    let mut load = |name: &str| {
        let path = absolute(folder, Path::new(name));
        if temporary_root.is_some_and(|root| !path.starts_with(&root.path)) {
            return Err("it lies outside the package".to_owned());
        }
        context
            .workspace
            .read_source(&path)
            .map(|source| source.text)
            .map_err(|error| error.to_string())
    };
    match Graph::parse(layout::file_name(top), &mut load) {
        Ok(graph) => Some(BuildGraph::new(top, graph)),
        Err(error) => {
            report.add(graph::invalid(
                top,
                &absolute(folder, Path::new(&error.manifest)),
                &error,
            ));
            None
        }
    }
}
