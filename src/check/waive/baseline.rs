//! Holds occurrences against a baseline, and records them in one.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use super::Sifted;
use super::coverage::Coverage;
use crate::check::Context;
use crate::finding::{Occurrence, Report, list, plural};
use crate::input::files::Files;
use crate::input::inventory::Inventory;
use crate::input::moves::Moves;
use crate::input::stable_names::StableNames;
use crate::paths::absolute;
use crate::rules::file::unreadable::INTERNAL_ERROR;
use crate::rules::waiver;
use crate::settings::baseline::{Baseline, Key};

pub(crate) fn stable_names<'a>(
    baseline: &Baseline,
    files: &'a Files,
    inventory: &Inventory,
) -> StableNames<'a> {
    let stored = baseline.entries.keys().map(|key| key.path.as_str());
    StableNames::fitted(files, inventory, stored)
}

pub(super) fn waive(
    context: &Context<'_>,
    occurrences: &mut Vec<Occurrence>,
    coverage: Option<&Coverage<'_>>,
) -> Sifted {
    let mut sifted = Sifted::default();
    let Some(baseline) = &context.settings.baseline else {
        return sifted;
    };
    let names = stable_names(baseline, context.workspace, context.inventory);
    let tops = Vec::from_iter(names.bases(context.inventory));
    let by_key = by_key(&names, std::mem::take(occurrences));
    let renamed = renamed_files(context, baseline, &names, &tops, &by_key);
    let key_now = |key: &Key| {
        let path = renamed.get(&*key.path)?.clone();
        Some(Key {
            path,
            ..key.clone()
        })
    };
    let moved = (baseline.entries.iter()).filter_map(|(key, it)| Some((key_now(key)?, it)));
    let moved = BTreeMap::from_iter(moved);
    let mut found = BTreeMap::new();
    for (key, mut alike) in by_key {
        if let Some(allowance) = baseline.entries.get(&key).or(moved.get(&key).copied()) {
            found.insert(key, alike.iter().map(|it| it.count).sum::<u64>());
            sifted.waived.extend(take(&mut alike, allowance.count));
        }
        occurrences.append(&mut alike);
    }
    if let Some(coverage) = coverage {
        for (key, &allowance) in &baseline.entries {
            let now = key_now(key);
            let now = now.as_ref().unwrap_or(key);
            let found = found.get(now).copied().unwrap_or_default();
            if found < allowance.count && was_judged(coverage, &tops, now) {
                let stale = waiver::stale_entry(&baseline.path, key, allowance, found);
                sifted.stale.push(stale);
            }
        }
    }
    sifted.notes.extend((!renamed.is_empty()).then(|| {
        format!(
            "the baseline has old names for {}; write it again, since a shallow clone cannot follow a rename",
            list(renamed.values(), 1)
        )
    }));
    // With no count, so that the shards of a run all say the same.
    for (is_unsafe, options) in [(false, "--fix"), (true, "--fix --unsafe-fixes")] {
        let mut fixes = sifted.waived.iter().map(|it| &it.fix);
        if fixes.any(|fix| !fix.is_empty() && fix.is_unsafe == is_unsafe) {
            let note =
                format!("the baseline hides findings that `{options} --no-baseline` would mend");
            sifted.notes.push(note);
        }
    }
    sifted
}

/// The files of a baseline that git has seen renamed: by the stored name, the present one.
fn renamed_files<'b>(
    context: &Context<'_>,
    baseline: &'b Baseline,
    names: &StableNames<'_>,
    tops: &[PathBuf],
    found: &BTreeMap<Key, Vec<Occurrence>>,
) -> BTreeMap<&'b str, String> {
    let (workspace, scope) = (context.workspace, context.scope);
    let unlisted = found
        .keys()
        .filter(|key| !baseline.entries.contains_key(key));
    let unlisted = BTreeSet::from_iter(unlisted.map(|key| (&key.rule, &key.subject)));
    // By stored name, whether one of its entries would accept something if it were for another file.
    let mut stored = BTreeMap::new();
    for key in baseline
        .entries
        .keys()
        .filter(|key| !found.contains_key(key))
    {
        *stored.entry(&*key.path).or_insert(false) |= unlisted.contains(&(&key.rule, &key.subject));
    }
    let mut moves = Moves::new(workspace, scope.compared.as_deref());
    let mut renamed = BTreeMap::new();
    for top in tops.iter().filter(|top| workspace.git.is_top(top)) {
        for (&name, &may_accept) in &stored {
            let path = absolute(top, name.as_ref());
            // Git is asked only if the answer decides a finding, or whether an entry is stale.
            if may_accept || scope.shard.is_some() || context.owns(&path) {
                renamed.extend(moves.follow(&path).map(|now| (name, names.name(&now))));
            }
        }
    }
    renamed
}

/// Removes and returns the first `allowed` occurrences. Those that remain get a note on why they
/// were not waived.
fn take(alike: &mut Vec<Occurrence>, allowed: u64) -> Vec<Occurrence> {
    alike.sort_by(|a, b| (&a.path, a.span, &a.message).cmp(&(&b.path, b.span, &b.message)));
    let mut left = allowed;
    let covered = |occurrence: &mut Occurrence| {
        let is_covered = occurrence.count <= left;
        if is_covered {
            left -= occurrence.count;
        } else {
            occurrence.count -= std::mem::take(&mut left);
            let advice = occurrence.help.take().map(|help| help + "; ");
            occurrence.help = Some(format!(
                "{}the baseline accepts {} of this, so the new one may be at another place in the file",
                advice.unwrap_or_default(),
                plural(allowed, "occurrence")
            ));
        }
        is_covered
    };
    alike.extract_if(.., covered).collect()
}

fn by_key(names: &StableNames<'_>, occurrences: Vec<Occurrence>) -> BTreeMap<Key, Vec<Occurrence>> {
    let mut by_path: rustc_hash::FxHashMap<PathBuf, String> = rustc_hash::FxHashMap::default();
    let mut alike: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for occurrence in occurrences {
        let name = by_path.entry(occurrence.path.clone());
        let key = Key {
            path: name.or_insert_with_key(|path| names.name(path)).clone(),
            rule: occurrence.rule.id.to_owned(),
            subject: occurrence.subject.clone(),
        };
        alike.entry(key).or_default().push(occurrence);
    }
    alike
}

/// Whether the rule of a baseline entry ran on its file, whose name may count from any of `tops`.
fn was_judged(coverage: &Coverage<'_>, tops: &[PathBuf], key: &Key) -> bool {
    let places = tops.iter().map(|top| absolute(top, key.path.as_ref()));
    let (gone, present): (Vec<_>, Vec<_>) =
        places.partition(|place| tops.len() > 1 && coverage.is_gone(place));
    let ran = |place: &PathBuf| coverage.ran(&key.rule, place);
    if present.is_empty() {
        gone.iter().any(ran)
    } else {
        present.iter().all(ran)
    }
}

/// Drops the entries that this run has judged anew. The others stay, so that a run on a few files
/// or rules loses nothing.
pub(crate) fn forget_judged(
    context: &Context<'_>,
    report: &Report,
    names: &StableNames<'_>,
    baseline: &mut Baseline,
) {
    let coverage = Coverage::new(context, report);
    let tops = Vec::from_iter(names.bases(context.inventory));
    (baseline.entries).retain(|key, _| !was_judged(&coverage, &tops, key));
}

/// Moves the report's occurrences into the baseline. A failure of tl-lint itself is never accepted.
pub(crate) fn record(report: &mut Report, names: &StableNames<'_>, baseline: &mut Baseline) {
    let is_accepted =
        |it: &mut Occurrence| it.rule.id != INTERNAL_ERROR.id && !waiver::FAMILY.has(it.rule);
    let accepted = report.occurrences.extract_if(.., is_accepted).collect();
    let mut waived = Vec::new();
    for (key, alike) in by_key(names, accepted) {
        baseline.entries.entry(key).or_default().count = alike.iter().map(|it| it.count).sum();
        waived.extend(alike);
    }
    report.waived.extend(super::group(waived));
}
