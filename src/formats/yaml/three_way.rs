//! Merges three versions of a YAML value: mappings key by key, and all else as a whole. What one
//! side alone changed is taken as that side wrote it.

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};

use super::layout::{Fragment, Item, Layout, Opened, column_at, line_end, split_gap};
use super::{Node, Tree};
use crate::formats::conflict::{BASE, Conflict, OURS, THEIRS, either, winner};

/// A place in a merged collection.
pub(crate) enum Slot<'a> {
    Agreed(Item<'a>),
    /// A conflict's number, with what ours and theirs have there.
    Disputed(usize, [Option<Item<'a>>; 2]),
}

/// What an item is, for the merge of its versions.
#[derive(Clone, Copy)]
pub(crate) enum Role<'n> {
    Value,
    Entry,
    /// A value that, if it is a sequence, has a fixed meaning at each position. These name them.
    Fixed(&'n [&'n str]),
}

/// Merges whole documents. `None` if one is no YAML.
pub(crate) fn documents(
    texts: [Option<&str>; 3],
    role: Role<'_>,
    conflicts: &mut Vec<Conflict>,
) -> Option<String> {
    let (mut roots, mut tails) = ([None, None, None], [""; 3]);
    for (side, text) in texts.into_iter().enumerate() {
        let Some(text) = text else { continue };
        let span = Tree::parse(text.as_bytes()).ok()?.root?.span.range();
        let (head, end) = (
            format!("\n{}", &text[..span.start]),
            line_end(text, span.end),
        );
        let [above, marker] = split_gap(&head).map(|it| Cow::from(it.to_owned()));
        tails[side] = &text[end..];
        roots[side] = Some(Item {
            above,
            marker,
            text: text[span.start..end].into(),
            column: column_at(text, span.start),
        });
    }
    let [base, ours, theirs] = &roots;
    let merged = item(
        base.as_ref(),
        [ours.as_ref()?, theirs.as_ref()?],
        role,
        "",
        conflicts,
    );
    let text = [
        merged.above,
        merged.marker,
        merged.text,
        comments(tails).into(),
    ]
    .concat();
    Some(text[1..].to_owned())
}

/// Merges the versions of an item of one collection. `name` says what it is, for a conflict.
pub(crate) fn item<'a>(
    base: Option<&Item<'a>>,
    [ours, theirs]: [&Item<'a>; 2],
    role: Role<'_>,
    name: &str,
    conflicts: &mut Vec<Conflict>,
) -> Item<'a> {
    let aligned = |item: &Item<'a>| item.clone().moved_to(ours.column);
    let items = [base.map(aligned), Some(ours.clone()), Some(aligned(theirs))];
    let texts = items
        .each_ref()
        .map(|item| item.as_ref().map(|it| &it.text));
    let text = match winner(&texts).and_then(|side| texts[side]) {
        Some(text) => text.clone(),
        None => changed_twice(&items, role, name, conflicts).into(),
    };
    Item {
        text,
        ..with_comments(ours.clone(), [base, Some(ours), Some(theirs)])
    }
}

/// `item`, under the merged comments of its versions.
pub(crate) fn with_comments<'a>(mut item: Item<'a>, versions: [Option<&Item<'_>>; 3]) -> Item<'a> {
    let above = versions.map(|version| version.map_or("", |it| &it.above));
    if above.iter().any(|it| *it != item.above) {
        item.above = comments(above).into();
    }
    item
}

/// Comments never conflict: where both sides changed them, both are kept.
pub(crate) fn comments(versions: [&str; 3]) -> String {
    let [base, ours, theirs] = versions;
    if let Some(side) = winner(&versions) {
        return versions[side].to_owned();
    }
    let known = FxHashSet::from_iter(base.lines().chain(ours.lines()).map(str::trim));
    let mut merged = ours.to_owned();
    for (number, line) in theirs.split('\n').enumerate() {
        if line.contains('#') && !known.contains(line.trim()) {
            merged.extend([if number > 0 { "\n" } else { "" }, line]);
        }
    }
    merged
}

fn changed_twice(
    items: &[Option<Item<'_>>; 3],
    role: Role<'_>,
    name: &str,
    conflicts: &mut Vec<Conflict>,
) -> String {
    let fragments = items.each_ref().map(|item| Fragment::parse(item.as_ref()?));
    let values = fragments.each_ref().map(|fragment| {
        let fragment = fragment.as_ref()?;
        match role {
            Role::Entry => Some((fragment, &fragment.root.entries()?.first()?.1)),
            _ => Some((fragment, &fragment.root)),
        }
    });
    if let Some(text) = collection(values, role, name, conflicts) {
        return text;
    }
    let nodes = values.map(|value| value.map(|(_, node)| node));
    let text = |side: usize| items[side].as_ref().map_or("", |it| &it.text);
    let is_same = |a: usize, b: usize| nodes[a].zip(nodes[b]).is_some_and(|(a, b)| is_same(a, b));
    let side = match is_same(THEIRS, BASE) || is_same(THEIRS, OURS) {
        true => OURS,
        false if is_same(OURS, BASE) => THEIRS,
        false => return either(dispute(name, nodes, conflicts), [text(OURS), text(THEIRS)]),
    };
    let after = values.map(|value| {
        value
            .and_then(|(it, node)| it.around(node.span))
            .map_or("", |it| it[1])
    });
    text(side)[..text(side).len() - after[side].len()].to_owned() + &comments(after)
}

/// Whether two values say the same, in whatever order a mapping has its keys.
fn is_same(a: &Node, b: &Node) -> bool {
    let Some((own, others)) = a.entries().zip(b.entries()) else {
        return a.same_value(b);
    };
    let others = FxHashMap::from_iter(others.iter().map(|(key, value)| (key.text(), value)));
    let has =
        |(key, value): &(Node, Node)| others.get(&key.text()).is_some_and(|it| is_same(value, it));
    own.len() == others.len() && own.iter().all(has)
}

fn dispute(name: &str, nodes: [Option<&Node>; 3], conflicts: &mut Vec<Conflict>) -> usize {
    let conflict = Conflict {
        subject: name.to_owned(),
        versions: nodes.map(|node| node.map_or("(absent)".to_owned(), Node::to_string)),
        detail: None,
    };
    conflict.record(conflicts)
}

/// The parts of a value that are merged one by one, each with its name.
fn parts<'n>(node: &'n Node, role: Role<'n>) -> Option<Vec<(Cow<'n, str>, &'n Node)>> {
    if let (Role::Fixed(names), Some(items)) = (role, node.items()) {
        let name = |at: usize| {
            names
                .get(at)
                .map_or_else(|| format!("item {}", at + 1).into(), |&it| it.into())
        };
        return Some((0..).map(name).zip(items).collect());
    }
    let entry = |(key, value): &'n (Node, Node)| Some((key.text()?.into(), value));
    node.entries()?.iter().map(entry).collect()
}

/// A part's position and value in each version that has it.
type Places<'n> = [Option<(usize, &'n Node)>; 3];

/// `None` unless the versions are all mappings, or all fixed sequences.
fn collection(
    values: [Option<(&Fragment, &Node)>; 3],
    role: Role<'_>,
    name: &str,
    conflicts: &mut Vec<Conflict>,
) -> Option<String> {
    let is_mapping = values[OURS]?.1.entries().is_some();
    let mut ids = FxHashMap::default();
    let mut lists: [Vec<usize>; 3] = Default::default();
    let mut found: Vec<(Cow<'_, str>, Places<'_>)> = Vec::new();
    let mut opened = [None, None, None];
    for (side, value) in values.into_iter().enumerate() {
        let Some((fragment, node)) = value else {
            continue;
        };
        let parts = parts(node, role).filter(|_| node.entries().is_some() == is_mapping)?;
        opened[side] = Some(fragment.open(node)?);
        for (at, (key, node)) in parts.into_iter().enumerate() {
            let id = *ids.entry(key.clone()).or_insert(found.len());
            if id == found.len() {
                found.push((key, [None; 3]));
            }
            found[id].1[side] = Some((at, node));
            lists[side].push(id);
        }
    }
    let Opened { layout, around, .. } = opened[OURS].as_ref()?;
    opened[THEIRS].as_ref()?;
    let mut slots = Vec::new();
    for id in order(&lists, found.len()) {
        let (key, places) = &found[id];
        let items = [BASE, OURS, THEIRS].map(|side| {
            let from: &Opened<'_> = opened[side].as_ref()?;
            Some(layout.adopt(from.items[places[side]?.0].clone(), &from.layout))
        });
        let nodes = places.map(|place| place.map(|(_, node)| node));
        let name = if name.is_empty() {
            key.to_string()
        } else {
            format!("{key} in {name}")
        };
        slots.extend(match items {
            [base, Some(ours), Some(theirs)] => {
                let role = if is_mapping { Role::Entry } else { Role::Value };
                Some(Slot::Agreed(item(
                    base.as_ref(),
                    [&ours, &theirs],
                    role,
                    &name,
                    conflicts,
                )))
            }
            [None, ours, theirs] => ours.or(theirs).map(Slot::Agreed),
            [Some(_), ours, theirs] => {
                let kept = nodes[BASE].zip(nodes[OURS].or(nodes[THEIRS]));
                let is_changed = kept.is_some_and(|(base, kept)| !is_same(base, kept));
                is_changed.then(|| Slot::Disputed(dispute(&name, nodes, conflicts), [ours, theirs]))
            }
        });
    }
    let [before, after] = [0, 1].map(|end| {
        opened
            .each_ref()
            .map(|it| it.as_ref().map_or("", |it: &Opened<'_>| it.around[end]))
    });
    // Between a key and a block there may be a comment too.
    let is_alike = |side: usize| {
        opened[side]
            .as_ref()
            .is_some_and(|it| it.layout.is_placed_like(layout))
    };
    let before = winner(&before)
        .filter(|&side| is_alike(side))
        .map_or(around[0], |it| before[it]);
    Some([before, &join(layout, &slots), &comments(after)].concat())
}

/// The order of the things that either side lists, by their ids below `count`. It is ours, unless
/// only theirs reordered them. What only the other side has follows what it follows there.
pub(crate) fn order(lists: &[Vec<usize>; 3], count: usize) -> Vec<usize> {
    let places = lists.each_ref().map(|list| {
        let mut places = vec![None; count];
        list.iter()
            .enumerate()
            .for_each(|(at, &id)| places[id] = Some(at));
        places
    });
    let keeps_order = |side: usize| {
        lists[side]
            .iter()
            .filter_map(|&id| places[BASE][id])
            .is_sorted()
    };
    let [main, other] = match keeps_order(OURS) && !keeps_order(THEIRS) {
        true => [THEIRS, OURS],
        false => [OURS, THEIRS],
    };
    let only_in_other = |from: usize| {
        let rest = lists[other][from..].iter();
        rest.take_while(|&&id| places[main][id].is_none())
    };
    // What the other side appended stays last, wherever the item before it went.
    let shared_end = lists[other]
        .iter()
        .rposition(|&id| places[main][id].is_some());
    let last = shared_end.map_or(0, |at| at + 1);
    let (mut order, mut pending) = (Vec::with_capacity(count), 0);
    for &id in &lists[main] {
        if let Some(at) = places[other][id] {
            order.extend(only_in_other(pending).filter(|_| pending != last));
            pending = at + 1;
        }
        order.push(id);
    }
    order.extend(only_in_other(pending).filter(|_| pending != last));
    order.extend(only_in_other(last));
    order
}

/// A merged collection. Whichever way each conflict is settled, it is YAML.
pub(crate) fn join(layout: &Layout<'_>, slots: &[Slot<'_>]) -> String {
    let (mut text, mut is_first) = (String::new(), true);
    for (at, slot) in slots.iter().enumerate() {
        match slot {
            Slot::Agreed(item) => text += &layout.written(item, std::mem::take(&mut is_first)),
            Slot::Disputed(number, items) => {
                // While an item may be missing at the start, each one leads to the next.
                let leads = is_first && items.iter().any(Option::is_none) && at + 1 < slots.len();
                let end = if leads { layout.separator() } else { "" };
                let written = |item| layout.written(item, is_first) + end;
                let [ours, theirs] = items
                    .each_ref()
                    .map(|it| it.as_ref().map(written).unwrap_or_default());
                text += &either(*number, [&ours, &theirs]);
                is_first = leads;
            }
        }
    }
    layout.enclose(text)
}
