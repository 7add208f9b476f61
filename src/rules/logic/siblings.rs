//! Files of one set that must agree, or must not overlap.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::finding::{Report, declare_rule, list, plural};
use crate::model::dialect::Dialect;
use crate::model::layout;
use crate::model::logic::{Logic, Summary};
use crate::settings::Selection;

declare_rule! {
    /// ## What it does
    /// Checks that files of one name, schedule, architecture and variant list the same devices.
    /// Such files lie under `Equality`, `GridBased` and so on. For dialects older than version 5, the
    /// rule runs only if it is selected by its id.
    ///
    /// ## Why it matters
    /// The build tells the files' tables apart by device, and drops one of them without a word.
    ///
    /// ## How to fix
    /// Give all of them the same list.
    SIBLING_DEVICES = "logic/sibling-devices", Error
}

declare_rule! {
    /// ## What it does
    /// Checks that two files which are merged into one table do not hold the same size. Files
    /// merge if they agree on architecture, CU count, metric, problem type and library type.
    ///
    /// ## Why it matters
    /// Only one of the tunings is used. Often one file has lost the `CUCount` that set it apart.
    ///
    /// ## How to fix
    /// Restore what told the files apart, or keep each size in one of them.
    TABLE_COLLISION = "logic/table-collision", Warning
}

pub(crate) fn check_devices(set: &[&Summary], selection: &Selection, report: &mut Report) {
    let mut families: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for &file in set
        .iter()
        .filter(|file| file.dialect == Dialect::Lite || selection.names(&SIBLING_DEVICES))
    {
        let header = &file.header;
        let variant = layout::folders(&file.path)
            .find(|name| name.contains('_') && layout::isa(name).is_some());
        let mut devices: Vec<_> = header
            .devices
            .value
            .iter()
            .map(|name| name.value.as_str())
            .collect();
        devices.sort_unstable();
        families
            .entry((
                file.name(),
                &header.schedule.value,
                &header.architecture.value,
                header.cu_count,
                variant,
            ))
            .or_default()
            .push((file, devices));
    }
    for family in families.values() {
        // Each list of devices, with how many files have it and the last of those.
        let mut lists = FxHashMap::default();
        for (position, (_, devices)) in family.iter().enumerate() {
            let (count, last) = lists.entry(devices).or_insert((0, 0));
            (*count, *last) = (*count + 1, position);
        }
        let share = |devices: &Vec<&str>| lists[devices].0;
        let most_usual = |except: Option<usize>| {
            let others = lists.values().filter(|it| Some(it.1) != except);
            others.max().map(|it| it.1)
        };
        let first = most_usual(None);
        let rivals = [first, most_usual(first)].into_iter().flatten();
        for (file, devices) in family {
            // Where no list is the most usual, each of the files is told.
            let rival =
                (rivals.clone().map(|it| &family[it])).find(|(_, others)| others != devices);
            if let Some((other, others)) =
                rival.filter(|(_, others)| share(others) >= share(devices))
            {
                let folder = other.path.parent().map_or("", layout::file_name);
                let message = format!(
                    "the devices are [{}], but the file of this name under `{folder}` has [{}]",
                    devices.join(", "),
                    others.join(", ")
                );
                let usual = format!(
                    "{} of the {} files of this name list [{}]",
                    share(others),
                    family.len(),
                    others.join(", ")
                );
                let occurrence = SIBLING_DEVICES
                    .at(&file.path, file.header.devices.span, message)
                    .help("give all of them the same list");
                report.add(occurrence.related(&other.path, other.header.devices.span, usual));
            }
        }
    }
}

/// The files whose rows are merged with another's.
pub(crate) fn shared_tables<'a>(set: &[&'a Summary]) -> impl Iterator<Item = Vec<&'a Summary>> {
    let mut tables: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for &file in set {
        tables.entry(file.table_identity()).or_default().push(file);
    }
    tables.into_values().filter(|files| files.len() > 1)
}

/// Which files of one table hold each size. Identical twins do not collide with each other, so the
/// files come in groups of those.
pub(crate) struct Holders<'a> {
    groups: Vec<Vec<&'a Summary>>,
    /// By the hash of a size: the first two groups that hold it, and the files in all that do.
    by_size: FxHashMap<u64, ([Option<u32>; 2], u32)>,
}

impl<'a> Holders<'a> {
    pub(crate) fn new(groups: Vec<Vec<&'a Summary>>) -> Self {
        let mut by_size = FxHashMap::<_, ([Option<u32>; 2], u32)>::default();
        for (number, group) in (0..).zip(&groups) {
            for repeats in group[0].key_hashes.chunk_by(u64::eq) {
                let (first, files) = by_size.entry(repeats[0]).or_default();
                if let Some(free) = first.iter_mut().find(|it| it.is_none()) {
                    *free = Some(number);
                }
                *files += group.len() as u32;
            }
        }
        by_size.retain(|_, (first, _)| first[1].is_some());
        by_size.shrink_to_fit();
        Self { groups, by_size }
    }

    /// The files that share a size with another, each with the number of its group.
    pub(crate) fn colliding(&self) -> Vec<(&'a Summary, usize)> {
        let mut found = Vec::new();
        for (number, group) in self.groups.iter().enumerate() {
            if (group[0].key_hashes.iter()).any(|it| self.by_size.contains_key(it)) {
                found.extend(group.iter().map(|&file| (file, number)));
            }
        }
        found
    }
}

/// Each row names only the first other file that holds its size. `logic` is `file`, read again: a
/// summary keeps no sizes.
pub(crate) fn report_collisions(
    (file, group): (&Summary, usize),
    logic: &Logic<'_>,
    holders: &Holders<'_>,
    report: &mut Report,
) {
    let mut by_rival = FxHashMap::<_, Vec<_>>::default();
    for row in logic.table.rows().iter() {
        if let Some(&(first, files)) = holders.by_size.get(&logic.table.key_hash(row))
            && let Some(rival) = first.into_iter().flatten().find(|&it| it as usize != group)
        {
            let others = (files as usize).saturating_sub(holders.groups[group].len());
            let shared = by_rival.entry(rival as usize).or_default();
            shared.push((row.span, row.numbers.to_string(), others));
        }
    }
    for (rival, shared) in by_rival {
        let other = holders.groups[rival][0];
        let place = other
            .path
            .strip_prefix(layout::set_of(&other.path))
            .unwrap_or(&other.path)
            .to_string_lossy()
            .replace('\\', "/");
        let mut message = format!(
            "this file and {place} are merged into one table, and both hold {}: {}",
            plural(shared.len(), "size"),
            list(shared.iter().map(|(_, size, _)| size), 3)
        );
        if let Some(most @ 2..) = shared.iter().map(|it| it.2).max() {
            message += &format!("; a size is in up to {} files", most + 1);
        }
        for (span, size, others) in shared {
            let help = "restore what told the files apart, such as `CUCount`, \
                        or keep each size in one of them";
            let occurrence = TABLE_COLLISION
                .at(&file.path, span, &message)
                .subject(size)
                .cause(&place)
                .times(others)
                .help(help);
            report.add(occurrence.related(
                &other.path,
                other.header.architecture.span,
                "the other file",
            ));
        }
    }
}
