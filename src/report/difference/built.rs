//! The chapters on built releases. What changed alike on several GPUs is told once.

use std::collections::BTreeMap;

use super::{Chapter, counted};
use crate::finding::plural;
use crate::formats::mangling::demangle;
use crate::model::difference::{Alike, Fate};
use crate::model::release::{
    BinaryChange, KernelChanges, LibraryChange, Loss, ReleaseChange, TargetChange, across_layouts,
};
use crate::report::outline::size;

/// Kernels come and go by the thousand, and their names are long.
const KERNELS_NAMED: usize = 3;
const NAME_CHARACTERS: usize = 160;

pub(super) fn chapters(change: &ReleaseChange) -> Vec<Chapter> {
    let mut chapters = Vec::from_iter(change.libraries.iter().map(library));
    for targets in change.targets.chunk_by(|a, b| a.library == b.library) {
        chapters.extend(of_targets(targets));
    }
    chapters.extend(change.binaries.iter().flat_map(binary));
    if !change.not_compared.is_empty() {
        let mut chapter = bare("not compared", "more may differ".to_owned());
        let lines = change.not_compared.iter().cloned().map(Into::into);
        chapter.lists.push(("left out".to_owned(), lines.collect()));
        chapters.push(chapter);
    }
    chapters
}

fn bare(name: &str, gist: String) -> Chapter {
    Chapter {
        name: name.to_owned(),
        gist,
        lists: Vec::new(),
    }
}

fn on_disk(status: Fate, old: u64, new: u64) -> String {
    let [before, after] = [old, new].map(|bytes| size(bytes as f64));
    match status {
        Fate::Added => format!("added, {after} on disk"),
        Fate::Removed => format!("removed, {before} on disk"),
        Fate::Changed if old == new => format!("{after} on disk"),
        Fate::Changed if before == after => {
            format!(
                "{after} on disk ({:+} B)",
                i128::from(new) - i128::from(old)
            )
        }
        Fate::Changed => format!("{before} -> {after} on disk"),
    }
}

fn library(change: &LibraryChange) -> Chapter {
    bare(
        change.name,
        on_disk(change.status, change.old_bytes, change.new_bytes),
    )
}

/// The chapters on the GPUs of one library. Each is about a set of GPUs, given by their positions.
fn of_targets(targets: &[TargetChange]) -> Vec<Chapter> {
    let mut alike = BTreeMap::<_, Vec<_>>::new();
    let mut losses = BTreeMap::<_, Vec<_>>::new();
    for (position, target) in targets.iter().enumerate() {
        let kernels = target.kernels.as_ref().map(KernelLists::of);
        let more = (target.status == Fate::Changed)
            .then(|| target.new_solutions as i64 - target.old_solutions as i64);
        (alike
            .entry((target.status as u8, more, kernels))
            .or_default())
        .push(position);
        if target.status == Fate::Changed {
            for (side, list) in [&target.lost, &target.gained].into_iter().enumerate() {
                for loss in list {
                    losses.entry((side, loss)).or_default().push(position);
                }
            }
        }
    }
    let mut losses_of = BTreeMap::<_, [Vec<Loss>; 2]>::new();
    for ((side, loss), positions) in losses {
        losses_of.entry(positions).or_default()[side].push(loss.clone());
    }
    let chapter = |positions: &[usize], gist, losses: Option<[Vec<Loss>; 2]>| {
        let first = &targets[positions[0]];
        let others = positions[1..].iter().map(|&it| &*targets[it].processor);
        let names = Vec::from_iter([&*first.target].into_iter().chain(others));
        let mut chapter = bare(&names.join(", "), gist);
        for (losses, verb) in losses.iter().flatten().zip(["lost", "gained"]) {
            let lines = across_layouts(losses)
                .into_iter()
                .map(|(it, _)| it.to_string().into());
            (chapter.lists).push((verb.to_owned(), lines.collect()));
        }
        chapter
    };
    let mut chapters = BTreeMap::new();
    for ((.., kernels), positions) in alike {
        let gist = gist(&Vec::from_iter(positions.iter().map(|&it| &targets[it])));
        let mut own = chapter(&positions, gist, losses_of.remove(&positions));
        kernels.unwrap_or_default().add_to(&mut own);
        chapters.insert(positions, own);
    }
    // What is served comes before the counts, as it matters more.
    let served = losses_of.into_iter().map(|(positions, losses)| {
        chapter(
            &positions,
            "other problems are served".to_owned(),
            Some(losses),
        )
    });
    served.chain(chapters.into_values()).collect()
}

/// The counts of some GPUs that have the same fate, and as many solutions more as each other.
fn gist(targets: &[&TargetChange]) -> String {
    let first = targets[0];
    let total = |of: fn(&TargetChange) -> u64| targets.iter().map(|it| of(it)).sum::<u64>();
    let (old_bytes, new_bytes) = (total(|it| it.old_bytes), total(|it| it.new_bytes));
    let in_all = if targets.len() > 1 { " in all" } else { "" };
    let whole = |verb: &str, solutions: u64, bytes: u64| {
        let noun = if targets.len() > 1 {
            "targets"
        } else {
            "target"
        };
        let (solutions, bytes) = (plural(solutions, "solution"), size(bytes as f64));
        format!("{noun} {verb}, with {solutions} and {bytes} on disk{in_all}")
    };
    let (old, new) = (first.old_solutions, first.new_solutions);
    let solutions = match first.status {
        Fate::Added => return whole("gained", total(|it| it.new_solutions as u64), new_bytes),
        Fate::Removed => return whole("lost", total(|it| it.old_solutions as u64), old_bytes),
        Fate::Changed if old == new => "as many solutions as before".to_owned(),
        Fate::Changed if targets.iter().all(|it| it.old_solutions == old) => {
            format!("{old} -> {}", plural(new, "solution"))
        }
        Fate::Changed => {
            let way = if new > old { "more" } else { "fewer" };
            format!("{} {way} on each", plural(old.abs_diff(new), "solution"))
        }
    };
    format!(
        "{solutions}; {}{in_all}",
        on_disk(Fate::Changed, old_bytes, new_bytes)
    )
}

fn binary(change: &BinaryChange) -> Vec<Chapter> {
    let mut gist = on_disk(change.status, change.old_bytes, change.new_bytes);
    if change.status == Fate::Changed {
        let [old, new] =
            [&change.old_soname, &change.new_soname].map(|it| it.as_deref().unwrap_or("(none)"));
        if old != new {
            gist += &format!("; soname {old} -> {new}");
        } else if change.new_soname.is_some() {
            gist += &format!("; the soname stays {new}");
        }
    }
    let mut own = bare(&change.name, gist);
    own.lists = vec![
        counted("export", "removed", &change.exports_removed, |it| brief(it)),
        counted("export", "added", &change.exports_added, |it| brief(it)),
    ];
    let mut alike = BTreeMap::<_, Vec<_>>::new();
    for (processor, kernels) in &change.kernels {
        (alike.entry(KernelLists::of(kernels)).or_default()).push(processor.as_str());
    }
    let by_processors = BTreeMap::from_iter(alike.into_iter().map(|(lists, of)| (of, lists)));
    let kernels = by_processors.into_iter().map(|(processors, lists)| {
        let name = format!("{} on {}", change.name, processors.join(", "));
        let mut chapter = bare(&name, "other kernels".to_owned());
        lists.add_to(&mut chapter);
        chapter
    });
    [own].into_iter().chain(kernels).collect()
}

/// The names of the kernels that were changed, removed, added and renamed, apart from their GPU.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
struct KernelLists([Vec<String>; 4]);

impl KernelLists {
    fn of(kernels: &KernelChanges) -> Self {
        let each = |names: &[Box<str>]| Vec::from_iter(names.iter().map(|it| without_isa(it)));
        Self([
            each(&kernels.changed),
            each(&kernels.removed),
            each(&kernels.added),
            Vec::from_iter(kernels.renamed.iter().map(|[_, new]| without_isa(new))),
        ])
    }

    fn add_to(self, chapter: &mut Chapter) {
        let verbs = [
            "changed in machine code",
            "removed",
            "added",
            "only renamed, to",
        ];
        for (names, verb) in self.0.into_iter().zip(verbs) {
            let shown = examples(&names).into_iter();
            let more = names.len().saturating_sub(KERNELS_NAMED);
            let more = (more > 0).then(|| format!("and {more} more; --format json lists all"));
            let lines = Vec::from_iter(shown.chain(more).map(Into::into));
            (chapter.lists).push((format!("{} {verb}", plural(names.len(), "kernel")), lines));
        }
    }
}

/// A few names whole; or of many, the first few, without the parameters that those share.
fn examples(names: &[String]) -> Vec<String> {
    if names.len() <= KERNELS_NAMED {
        return names.iter().map(|name| demangle(name)).collect();
    }
    let parts = names[..KERNELS_NAMED]
        .iter()
        .map(|name| match name.find("_MT") {
            Some(tile) if name.starts_with("Cijk_") => name.split_at(tile + 1),
            _ => (name.as_str(), ""),
        });
    let alike = Alike::among(&Vec::from_iter(
        parts.clone().map(|(_, parameters)| parameters),
    ));
    let short = parts.map(|(start, parameters)| demangle(start) + &alike.shorten(parameters));
    short.map(|name| brief(&name)).collect()
}

/// The name with `ISA*` for `ISA1100`, in which alone one kernel's names differ from GPU to GPU.
fn without_isa(name: &str) -> String {
    let is_isa = |word: &str| {
        (word.strip_prefix("ISA"))
            .is_some_and(|rest| rest.starts_with(|it: char| it.is_ascii_digit()))
    };
    Vec::from_iter(
        name.split('_')
            .map(|word| if is_isa(word) { "ISA*" } else { word }),
    )
    .join("_")
}

fn brief(name: &str) -> String {
    match name.chars().count() > NAME_CHARACTERS {
        true => format!("{name:.NAME_CHARACTERS$}\u{2026}"),
        false => name.to_owned(),
    }
}

/// A count for the summary: its key in JSON, itself, and its noun and verb in the sentence.
type Total = (&'static str, usize, &'static str, &'static str);

#[derive(Default)]
pub(super) struct Totals(Vec<Total>);

impl Totals {
    pub(super) fn of(change: &ReleaseChange) -> Self {
        Self(totals(change))
    }

    pub(super) fn parts(&self) -> impl Iterator<Item = (usize, &'static str, &'static str)> {
        self.0
            .iter()
            .map(|&(_, count, noun, verb)| (count, noun, verb))
    }
}

impl serde::Serialize for Totals {
    fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_map(self.0.iter().map(|&(key, count, ..)| (key, count)))
    }
}

#[rustfmt::skip]
fn totals(change: &ReleaseChange) -> Vec<Total> {
    let targets = |status| change.targets.iter().filter(move |it| it.status == status);
    let changed = |count: fn(&TargetChange) -> usize| targets(Fate::Changed).map(count).sum();
    let kernels = |count: fn(&KernelChanges) -> usize| {
        let of_binaries = change.binaries.iter().flat_map(|it| it.kernels.values());
        let all = change.targets.iter().flat_map(|it| &it.kernels).chain(of_binaries);
        all.map(count).sum()
    };
    let binaries = |count: fn(&BinaryChange) -> usize| change.binaries.iter().map(count).sum();
    let catalogs = change.libraries.iter().map(|it| it.catalogs_changed.len()).sum();
    let is_new_soname =
        |it: &BinaryChange| usize::from(it.status == Fate::Changed && it.old_soname != it.new_soname);
    vec![
        ("targets_gained", targets(Fate::Added).count(), "target", "gained"),
        ("targets_lost", targets(Fate::Removed).count(), "target", "lost"),
        ("targets_changed", targets(Fate::Changed).count(), "target", "changed"),
        ("problem_types_gained", changed(|it| it.problem_types_gained.len()), "problem type", "gained or widened"),
        ("problem_types_lost", changed(|it| it.problem_types_lost.len()), "problem type", "lost or narrowed"),
        ("kernels_changed", kernels(|it| it.changed.len()), "kernel", "changed"),
        ("kernels_removed", kernels(|it| it.removed.len()), "kernel", "removed"),
        ("kernels_added", kernels(|it| it.added.len()), "kernel", "added"),
        ("kernels_renamed", kernels(|it| it.renamed.len()), "kernel", "renamed"),
        ("catalogs_changed", catalogs, "catalog", "changed"),
        ("libraries_changed", change.libraries.len(), "device library", "changed"),
        ("binaries_changed", change.binaries.len(), "binary", "changed"),
        ("sonames_changed", binaries(is_new_soname), "soname", "changed"),
        ("exports_removed", binaries(|it| it.exports_removed.len()), "export", "removed"),
        ("exports_added", binaries(|it| it.exports_added.len()), "export", "added"),
    ]
}
