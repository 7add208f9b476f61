//! A collection as it is written, so that items can be taken out, added and moved between files
//! while every other byte stays.

use std::borrow::Cow;

use super::{Content, Node, Tree};
use crate::formats::span::Span;

/// An item of a sequence, or an entry of a mapping.
#[derive(Clone, Debug, Default)]
pub(crate) struct Item<'a> {
    /// The comments and blank lines above it. Each starts with its line break.
    pub(crate) above: Cow<'a, str>,
    /// What leads to it from the item before: a line break, the indentation and a dash, or a comma.
    pub(crate) marker: Cow<'a, str>,
    /// In a block, with the rest of its last line.
    pub(crate) text: Cow<'a, str>,
    pub(crate) column: usize,
}

#[derive(Clone, Debug)]
pub(crate) struct Layout<'a> {
    /// What stands before the first item and after the last one in brackets. `None` for a block.
    brackets: Option<[&'a str; 2]>,
    column: usize,
    /// The marker of an item that brings none.
    marker: Cow<'a, str>,
    is_mapping: bool,
}

impl<'a> Layout<'a> {
    /// A sequence in the usual style.
    pub(crate) fn plain(is_block: bool, column: usize) -> Self {
        Self {
            brackets: (!is_block).then_some(["[", "]"]),
            column,
            marker: match is_block {
                true => format!("\n{}- ", " ".repeat(column)).into(),
                false => ", ".into(),
            },
            is_mapping: false,
        }
    }

    /// A block mapping at the start of its lines.
    pub(crate) fn plain_mapping() -> Self {
        Self {
            marker: "\n".into(),
            is_mapping: true,
            ..Self::plain(true, 0)
        }
    }

    /// Takes the collection at `whole` apart. `None` if `spans` are not its items as they are
    /// written, as with an anchor or an alias.
    pub(crate) fn of(
        text: &'a str,
        whole: Span,
        spans: &[Span],
        is_mapping: bool,
    ) -> Option<(Self, Vec<Item<'a>>)> {
        let (start, column) = (whole.range().start, column_at(text, whole.range().start));
        let (Some(first), Some(last)) = (spans.first(), spans.last()) else {
            let brackets = Some(if is_mapping { ["{", "}"] } else { ["[", "]"] });
            let empty = Self {
                brackets,
                is_mapping,
                ..Self::plain(false, column)
            };
            return Some((empty, Vec::new()));
        };
        let open = text.get(start..first.range().start)?;
        let close = text.get(last.range().end..whole.range().end)?;
        let is_block = match open.chars().next() {
            Some('[' | '{') => false,
            Some('-') | None => true,
            Some(_) => return None,
        };
        let mut items: Vec<Item<'_>> = Vec::with_capacity(spans.len());
        let mut end = start;
        for span in spans {
            let gap = text.get(end..span.range().start)?;
            end = span.range().end;
            let mut item = Item {
                marker: gap.into(),
                column,
                ..Item::default()
            };
            if is_block {
                end = line_end(text, end);
                item.column = column_at(text, span.range().start);
                (item.above, item.marker) = match items.is_empty() {
                    true => ("".into(), format!("\n{}{open}", " ".repeat(column)).into()),
                    false => split_gap(gap).map(Cow::from).into(),
                };
            }
            item.text = text.get(span.range().start..end)?.into();
            items.push(item);
        }
        let layout = match is_block {
            true if is_mapping => Self {
                marker: items[0].marker.clone(),
                ..Self::plain(true, column)
            },
            true => Self::plain(true, column),
            false => {
                let second = items.get(1).map(|item| item.marker.clone());
                items[0].marker = second.filter(|it| !it.contains('#')).unwrap_or(", ".into());
                Self {
                    brackets: Some([open, close]),
                    marker: items[0].marker.clone(),
                    ..Self::plain(false, column)
                }
            }
        };
        Some((
            Self {
                is_mapping,
                ..layout
            },
            items,
        ))
    }

    pub(crate) fn is_block(&self) -> bool {
        self.brackets.is_none()
    }

    pub(super) fn is_placed_like(&self, other: &Self) -> bool {
        (self.is_block(), self.column) == (other.is_block(), other.column)
    }

    /// What the collection at `whole` takes up: in a block, the rest of its last line too.
    pub(crate) fn extent(&self, text: &str, whole: Span) -> Span {
        match self.is_block() {
            true => Span::new(whole.range().start, line_end(text, whole.range().end)),
            false => whole,
        }
    }

    /// A new item, whose further lines are indented from column 0.
    pub(crate) fn item(&self, text: &str) -> Item<'a> {
        let column = self.item_column();
        Item {
            above: "".into(),
            marker: self.marker.clone(),
            text: shifted(text.into(), 0, column).into_owned().into(),
            column,
        }
    }

    fn item_column(&self) -> usize {
        self.column
            + if self.is_block() && !self.is_mapping {
                2
            } else {
                0
            }
    }

    /// An item of a collection with the layout `from`, written as it must be in this one.
    pub(crate) fn adopt(&self, item: Item<'a>, from: &Self) -> Item<'a> {
        let shift = |text| shifted(text, from.column, self.column);
        match (from.is_block(), self.is_block()) {
            (true, false) => self.item(&item.in_flow(self.is_mapping).unwrap_or(item.text.into())),
            (false, true) => Item {
                marker: self.marker.clone(),
                ..item.moved_to(self.item_column())
            },
            _ => Item {
                above: shift(item.above),
                marker: shift(item.marker),
                text: shift(item.text),
                column: item.column - from.column + self.column,
            },
        }
    }

    /// The collection with these items. Its first line has no indentation.
    pub(crate) fn join(&self, items: &[Item<'_>]) -> String {
        let mut text = String::new();
        for item in items {
            text += &self.written(item, text.is_empty());
        }
        self.enclose(text)
    }

    pub(super) fn written(&self, item: &Item<'_>, is_first: bool) -> String {
        let lead = format!("{}{}", item.above, item.marker);
        let lead = match (is_first, self.is_block()) {
            (false, _) => &lead,
            (true, true) => lead.trim_start(),
            (true, false) => "",
        };
        format!("{lead}{}", item.text)
    }

    /// What leads from an item to one that is written as if it were the first.
    pub(super) fn separator(&self) -> &str {
        self.marker.strip_suffix("- ").unwrap_or(&self.marker)
    }

    pub(super) fn enclose(&self, items: String) -> String {
        match self.brackets {
            Some([open, close]) => format!("{open}{items}{close}"),
            None if !items.is_empty() => items,
            None if self.is_mapping => "{}".to_owned(),
            // A block may start at the column of its key, and brackets may not.
            None if self.column == 0 => "  []".to_owned(),
            None => "[]".to_owned(),
        }
    }
}

impl Item<'_> {
    /// The item with its further lines shifted, for a start at `column`.
    pub(crate) fn moved_to(self, column: usize) -> Self {
        Self {
            text: shifted(self.text, self.column, column),
            column,
            ..self
        }
    }

    fn in_flow(&self, is_entry: bool) -> Option<String> {
        let text = flow(&Fragment::parse(self)?.root);
        Some(match is_entry {
            true => text.strip_prefix('{')?.strip_suffix('}')?.to_owned(),
            false => text,
        })
    }
}

/// An item, read by itself. An entry is a mapping of one key.
pub(crate) struct Fragment {
    /// The item after as many spaces as its column.
    pub(crate) text: String,
    pub(crate) root: Node,
    column: usize,
}

/// A fragment's value, taken apart.
pub(crate) struct Opened<'a> {
    pub(crate) layout: Layout<'a>,
    pub(crate) items: Vec<Item<'a>>,
    /// The text of the fragment before and after the collection.
    pub(crate) around: [&'a str; 2],
}

impl Fragment {
    pub(crate) fn parse(item: &Item<'_>) -> Option<Self> {
        let text = " ".repeat(item.column) + &item.text;
        let root = Tree::parse(text.as_bytes()).ok()?.root?;
        let column = item.column;
        Some(Self { text, root, column })
    }

    pub(crate) fn open(&self, node: &Node) -> Option<Opened<'_>> {
        let spans: Vec<_> = match &node.content {
            Content::Sequence(items) => items.iter().map(|item| item.span).collect(),
            Content::Mapping(entries) => (entries.iter())
                .map(|(key, value)| key.span.through(value.span))
                .collect(),
            Content::Scalar { .. } => return None,
        };
        let (layout, items) = Layout::of(&self.text, node.span, &spans, node.entries().is_some())?;
        let around = self.around(layout.extent(&self.text, node.span))?;
        Some(Opened {
            layout,
            items,
            around,
        })
    }

    pub(super) fn around(&self, span: Span) -> Option<[&str; 2]> {
        let before = self.text.get(self.column..span.range().start)?;
        Some([before, self.text.get(span.range().end..)?])
    }
}

impl Opened<'_> {
    /// The text of the fragment, with the items as they are now.
    pub(crate) fn close(&self) -> String {
        [
            self.around[0],
            &self.layout.join(&self.items),
            self.around[1],
        ]
        .concat()
    }
}

/// A node on one line, with no anchor and no alias.
pub(super) fn flow(node: &Node) -> String {
    let all = |parts: Vec<String>| parts.join(", ");
    match &node.content {
        Content::Sequence(items) => format!("[{}]", all(items.iter().map(flow).collect())),
        Content::Mapping(entries) => {
            let entry = |(key, value): &(Node, Node)| format!("{}: {}", flow(key), flow(value));
            format!("{{{}}}", all(entries.iter().map(entry).collect()))
        }
        Content::Scalar { text, quoted } => match &**text {
            text if text.contains(char::is_control) => serde_json::Value::from(text).to_string(),
            text if *quoted || text.contains([',', '[', ']', '{', '}']) => {
                format!("'{}'", text.replace('\'', "''"))
            }
            "" => "null".to_owned(),
            text => text.to_owned(),
        },
    }
}

pub(crate) fn column_at(text: &str, at: usize) -> usize {
    at - memchr::memrchr(b'\n', &text.as_bytes()[..at]).map_or(0, |found| found + 1)
}

/// The end of the line that `at` is in. A block scalar ends after its line break.
pub(super) fn line_end(text: &str, at: usize) -> usize {
    let (before, rest) = text.as_bytes().split_at(at);
    match before.ends_with(b"\n") {
        true => at - 1,
        false => at + memchr::memchr(b'\n', rest).unwrap_or(rest.len()),
    }
}

/// What stands between two items of a block, as the lines of comments and the marker.
pub(super) fn split_gap(gap: &str) -> [&str; 2] {
    let mut breaks = gap.match_indices('\n').map(|(at, _)| at).peekable();
    let mut start = breaks.next().unwrap_or(0);
    let is_comment = |line: &str| matches!(line.trim_start().chars().next(), None | Some('#'));
    while let Some(next) = breaks.next_if(|&next| is_comment(&gap[start..next])) {
        start = next;
    }
    gap.split_at(start).into()
}

/// `text` with all lines but the first indented for a move from one column to another.
fn shifted(text: Cow<'_, str>, from: usize, to: usize) -> Cow<'_, str> {
    if from == to || !text.contains('\n') {
        return text;
    }
    let mut lines = text.split('\n').peekable();
    let mut moved = lines.next().unwrap_or_default().to_owned();
    while let Some(line) = lines.next() {
        let content = line.trim_start_matches(' ');
        // A last line with no content is the indentation of what follows.
        let indent = match content.is_empty() && lines.peek().is_some() {
            true => 0,
            false => (line.len() - content.len() + to).saturating_sub(from),
        };
        moved.extend(["\n", &" ".repeat(indent), content]);
    }
    moved.into()
}
