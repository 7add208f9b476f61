//! Applies the waivers of `.tl-lint.yaml`.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::Sifted;
use super::coverage::Coverage;
use crate::check::{self, Context};
use crate::finding::Occurrence;
use crate::input::scope::Scope;
use crate::rules::{self, waiver};
use crate::settings::config::Waiver;
use crate::settings::{Patterns, matching};

pub(super) fn waive(
    context: &Context<'_>,
    occurrences: &mut Vec<Occurrence>,
    coverage: Option<&Coverage<'_>>,
) -> Sifted {
    let waivers = &context.settings.waivers;
    let index = Index::of(waivers.iter());
    let is_waived = |it: &mut Occurrence| !index.covering(context, it).is_empty();
    let waived: Vec<_> = occurrences.extract_if(.., is_waived).collect();
    let idle = unused(context, waivers.iter().collect(), &waived);
    let stale = match (coverage, context.scope.shard) {
        (Some(coverage), None) => stale(context, coverage, idle),
        (Some(_), Some(shard)) if shard.is_first() && !idle.is_empty() => {
            stale_in_all(context, idle)
        }
        _ => Vec::new(),
    };
    Sifted {
        waived,
        stale,
        notes: Vec::new(),
    }
}

/// Waivers by their subject and by a landmark of their paths, so that an occurrence meets only the
/// few that may cover it.
struct Index<'w>(FxHashMap<PathBuf, BySubject<'w>>);

/// Each waiver comes with its position.
type BySubject<'w> = FxHashMap<Option<&'w str>, Vec<(usize, &'w Waiver)>>;

impl<'w> Index<'w> {
    fn of(waivers: impl Iterator<Item = &'w Waiver>) -> Self {
        let mut index = Self(FxHashMap::default());
        for (position, waiver) in waivers.enumerate() {
            for landmark in waiver.paths.landmarks() {
                let by_subject = index.0.entry(landmark).or_default();
                let alike = by_subject.entry(waiver.subject.as_deref()).or_default();
                alike.push((position, waiver));
            }
        }
        index
    }

    /// The positions of the waivers that cover an occurrence.
    fn covering(&self, context: &Context<'_>, occurrence: &Occurrence) -> Vec<usize> {
        let mut found = Vec::new();
        if self.0.is_empty() {
            return found;
        }
        let path = relative(context, occurrence);
        let landmarks = path.ancestors().chain(path.iter().map(Path::new));
        for by_subject in landmarks
            .chain([Path::new("")])
            .filter_map(|it| self.0.get(it))
        {
            let named = [Some(&*occurrence.subject), occurrence.cause.as_deref()];
            for (position, waiver) in (named.into_iter().flatten().map(Some).chain([None]))
                .filter_map(|subject| by_subject.get(&subject))
                .flatten()
            {
                if !found.contains(position) && covers(context, waiver, occurrence) {
                    found.push(*position);
                }
            }
        }
        found
    }
}

/// The occurrence's file, as the config's patterns name it.
fn relative<'o>(context: &Context<'_>, occurrence: &'o Occurrence) -> &'o Path {
    (context.scope.config_scope).relative(&context.workspace.roots, &occurrence.path)
}

pub(super) fn covers(context: &Context<'_>, waiver: &Waiver, occurrence: &Occurrence) -> bool {
    let Occurrence { rule, subject, .. } = occurrence;
    (waiver.rule == rule.id || waiver.rule.trim_end_matches('/') == rule.family())
        // A report shows the cause as the subject of a finding that stands for many.
        && (waiver.subject.as_ref())
            .is_none_or(|wanted| wanted == subject || Some(wanted) == occurrence.cause.as_ref())
        && waiver.paths.matches(relative(context, occurrence))
}

fn unused<'w>(
    context: &Context<'_>,
    waivers: Vec<&'w Waiver>,
    occurrences: &[Occurrence],
) -> Vec<&'w Waiver> {
    let index = Index::of(waivers.iter().copied());
    let mut idle = Vec::from_iter(waivers.into_iter().map(Some));
    for position in occurrences
        .iter()
        .flat_map(|it| index.covering(context, it))
    {
        idle[position] = None;
    }
    idle.into_iter().flatten().collect()
}

fn stale(context: &Context<'_>, coverage: &Coverage<'_>, idle: Vec<&Waiver>) -> Vec<Occurrence> {
    let Some(config) = &context.settings.config_file else {
        return Vec::new();
    };
    let base = config.parent().unwrap_or(config);
    let all_rules = rules::all();
    let was_judged = |waiver: &&Waiver| {
        let mut named = matching(&all_rules, &waiver.rule).unwrap_or_default();
        named.retain(|rule| rule.on_by_default || context.wants(rule));
        let ran_in = |id, prefix| match base.join(prefix) {
            folder if folder.is_dir() => coverage.ran_throughout(id, &folder, &waiver.paths),
            file => coverage.ran(id, &file),
        };
        let ran = |id| waiver.paths.prefixes().all(|prefix| ran_in(id, prefix));
        !named.is_empty() && named.iter().all(|rule| ran(rule.id))
    };
    let judged = idle.into_iter().filter(was_judged);
    judged.map(|it| waiver::stale_waiver(config, it)).collect()
}

/// Reports the `idle` waivers that match nothing in any shard. A waiver may match only in another
/// shard, so the first shard checks those files too.
fn stale_in_all(context: &Context<'_>, idle: Vec<&Waiver>) -> Vec<Occurrence> {
    let written = idle.iter().flat_map(|waiver| waiver.paths.written.clone());
    let unsharded = Scope {
        shard: None,
        ..context.scope.clone()
    };
    let mut waived_paths = unsharded.clone();
    waived_paths.config_scope.only = Patterns::try_from(written.collect::<Vec<_>>()).ok();
    let [whole, narrowed] = [&unsharded, &waived_paths].map(|scope| Context { scope, ..*context });
    let mut report = check::everything(&narrowed);
    let coverage = Coverage::new(&whole, &report);
    super::select(&narrowed, &mut report);
    stale(&whole, &coverage, unused(&whole, idle, &report.occurrences))
}
