//! Writes aliases out, so that each part of a document can be edited or moved by itself.

use rustc_hash::FxHashMap;

use super::layout::flow;
use super::{Node, Tree};
use crate::formats::span::Span;

/// `text` with each anchored node and each alias as a plain value. `None` if it is no YAML.
pub(crate) fn written_out(text: &str) -> Option<String> {
    let tree = Tree::parse(text.as_bytes()).ok()?;
    let mut anchored = FxHashMap::default();
    find_anchors(text, tree.root.as_ref()?, &mut anchored);
    let mut places = Vec::from_iter(
        anchored
            .values()
            .map(|node| node.span)
            .chain(tree.remarks.aliases),
    );
    places.sort_unstable();
    let (mut result, mut done) = (String::new(), 0);
    for place in places {
        // What lies inside an anchored node has been written with it.
        if let Some(before) = text.get(done..place.range().start) {
            result.extend([before, &flow(anchored.get(name_at(text, place))?)]);
            done = place.range().end;
        }
    }
    Some(result + &text[done..])
}

fn find_anchors<'t>(text: &'t str, node: &'t Node, anchored: &mut FxHashMap<&'t str, &'t Node>) {
    let is_anchored = !node.span.range().is_empty() && text[node.span.range()].starts_with('&');
    if is_anchored && anchored.insert(name_at(text, node.span), node).is_some() {
        return;
    }
    let values = node
        .entries()
        .unwrap_or_default()
        .iter()
        .map(|(_, value)| value);
    for child in values.chain(node.items().unwrap_or_default()) {
        find_anchors(text, child, anchored);
    }
}

/// The name after the `&` or `*` that `span` starts with.
fn name_at(text: &str, span: Span) -> &str {
    let is_after = |it: char| !it.is_ascii_alphanumeric() && !"_-".contains(it);
    text[span.range()][1..]
        .split(is_after)
        .next()
        .unwrap_or_default()
}
