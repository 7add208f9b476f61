//! What changed in one logic file.

use rustc_hash::FxHashMap;

use super::{Chapter, Item, counted};
use crate::finding::{list, plural};
use crate::model::difference::{
    Alike, ChangedValue, Fate, FileChange, LogicChanges, Named, Route, SizeChange, SizeChanges,
};

const PARAMETERS_IN_A_LINE: usize = 8;
const SIZES_IN_A_LINE: usize = 3;

/// `None` for a file that is added or removed, of which the overview says all.
pub(super) fn chapter(change: &FileChange) -> Option<Chapter> {
    (change.status == Fate::Changed).then(|| Chapter {
        name: change.path.clone(),
        gist: gist(change),
        lists: lists(&change.changes),
    })
}

fn gist(change: &FileChange) -> String {
    let sizes = &change.changes.sizes;
    let mut gist = vec![match &change.old_path {
        Some(old) => format!("moved from {old}"),
        None => "changed".to_owned(),
    }];
    for (count, noun, rest) in [
        (sizes.faster, "speed", "rose"),
        (sizes.speeds_set_or_cleared, "speed", "went from or to 0"),
        (
            sizes.leading_dimensions_changed,
            "row",
            "changed in the leading dimensions",
        ),
    ] {
        gist.extend((count > 0).then(|| format!("{} {rest}", plural(count, noun))));
    }
    let not_compared = change.changes.not_compared.iter();
    gist.extend(not_compared.map(|part| format!("{part} not compared")));
    gist.join("; ")
}

fn lists(changes: &LogicChanges) -> Vec<(String, Vec<Item>)> {
    let (solutions, sizes) = (&changes.solutions, &changes.sizes);
    let routes = (sizes.added.iter().chain(&sizes.dropped)).flat_map(routes);
    let named = (solutions.added.iter().chain(&solutions.removed))
        .chain(solutions.changed.iter().map(|it| &it.solution))
        .chain(routes.map(|route| &route.solution));
    let alike = Alike::among(&Vec::from_iter(named.filter_map(|it| it.name.as_deref())));
    let solution = |named: &Named| named.told(&alike);
    let size = |change: &SizeChange| format!("{:?}: {}", change.size, way(change, &alike));
    vec![
        counted(
            "header field",
            "changed",
            &changes.header,
            ChangedValue::to_string,
        ),
        counted("solution", "added", &solutions.added, solution),
        counted("solution", "removed", &solutions.removed, solution),
        counted("solution", "changed", &solutions.changed, |it| {
            format!(
                "{}: {}",
                solution(&it.solution),
                list(&it.parameters, PARAMETERS_IN_A_LINE)
            )
        }),
        counted("speed", "fell", &sizes.slower, speed),
        counted("size", "dropped", &sizes.dropped, size),
        rerouted(sizes),
        counted("size", "added", &sizes.added, size),
    ]
}

/// An item for each pair of kernels, with the sizes that go from one to the other.
fn rerouted(sizes: &SizeChanges) -> (String, Vec<Item>) {
    let mut groups: Vec<Vec<&SizeChange>> = Vec::new();
    let mut places = FxHashMap::default();
    for change in &sizes.rerouted {
        let place = *places.entry(change.indices()).or_insert(groups.len());
        groups.resize_with(groups.len().max(place + 1), Vec::new);
        groups[place].push(change);
    }
    let item = |group: &Vec<&SizeChange>| {
        let names = routes(group[0]).filter_map(|route| route.solution.name.as_deref());
        let alike = Alike::among(&Vec::from_iter(names));
        let sizes = group.iter().map(|change| format!("{:?}", change.size));
        Item::from(format!(
            "{}: {}",
            list(sizes, SIZES_IN_A_LINE),
            way(group[0], &alike)
        ))
    };
    let mut items = Vec::from_iter(groups.iter().map(item));
    for pair in &sizes.kernel_pairs {
        let place = places[&Some((pair.old_index, pair.new_index))];
        items[place].details = vec![list(&pair.parameters, PARAMETERS_IN_A_LINE)];
    }
    let count = plural(sizes.rerouted.len(), "size");
    (format!("{count} sent to another kernel"), items)
}

fn routes(change: &SizeChange) -> impl Iterator<Item = &Route> {
    change.old.iter().chain(&change.new)
}

/// "solution 2 (C) -> solution 0 (D)", or one of them.
fn way(change: &SizeChange, alike: &Alike<'_>) -> String {
    Vec::from_iter(routes(change).map(|route| route.solution.told(alike))).join(" -> ")
}

fn speed(change: &SizeChange) -> String {
    let [old, new] = [&change.old, &change.new].map(|it| it.as_ref().map_or(0.0, |it| it.speed));
    let percent = (change.ratio().unwrap_or(1.0) - 1.0) * 100.0;
    format!("{:?}: {old} -> {new} ({percent:.1}%)", change.size)
}
