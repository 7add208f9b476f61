//! The three versions of a merge, and text that holds two alternatives where they disagree.
//!
//! Until it is written, a conflict stands in the text between control characters, which YAML
//! cannot hold. So merged parts can be indented and joined like any others.

/// Indices of the three versions.
pub(crate) const BASE: usize = 0;
pub(crate) const OURS: usize = 1;
pub(crate) const THEIRS: usize = 2;
pub(crate) const NAMES: [&str; 3] = ["base", "ours", "theirs"];

const AROUND: char = '\u{1}';
const BETWEEN: char = '\u{2}';

/// Something that both sides changed, each in its own way.
#[derive(Debug)]
pub(crate) struct Conflict {
    pub(crate) subject: String,
    /// What each version has.
    pub(crate) versions: [String; 3],
    /// How ours and theirs differ, where that takes more words.
    pub(crate) detail: Option<String>,
}

impl Conflict {
    /// Adds it to `all`, and gives its number.
    pub(crate) fn record(self, all: &mut Vec<Self>) -> usize {
        all.push(self);
        all.len() - 1
    }
}

/// The side that is not `side`.
pub(crate) fn other(side: usize) -> usize {
    OURS + THEIRS - side
}

/// The side whose version counts: the one that changed, or ours. `None` if both changed differently.
pub(crate) fn winner<T: PartialEq>([base, ours, theirs]: &[T; 3]) -> Option<usize> {
    match theirs == base || theirs == ours {
        true => Some(OURS),
        false => (ours == base).then_some(THEIRS),
    }
}

/// What stands in a text for the conflict `number`.
pub(crate) fn either(number: usize, [ours, theirs]: [&str; 2]) -> String {
    format!("{AROUND}{number}{BETWEEN}{ours}{BETWEEN}{theirs}{AROUND}")
}

/// The text up to each conflict, with that conflict's number and alternatives.
fn pieces(text: &str) -> impl Iterator<Item = (&str, Option<(usize, [&str; 2])>)> {
    let mut parts = text.split(AROUND);
    std::iter::from_fn(move || {
        let plain = parts.next()?;
        let conflict = parts.next().and_then(|conflict| {
            let mut fields = conflict.split(BETWEEN);
            Some((
                fields.next()?.parse().ok()?,
                [fields.next()?, fields.next()?],
            ))
        });
        Some((plain, conflict))
    })
}

/// `text` with every conflict settled for `side`.
pub(crate) fn settled(text: &str, side: usize) -> String {
    let chosen = |(plain, conflict): (_, Option<(_, [_; 2])>)| {
        [plain, conflict.map_or("", |(_, both)| both[side - OURS])]
    };
    pieces(text).flat_map(chosen).collect()
}

/// `text` with git's markers around the lines of each conflict. `label` gets a conflict's number
/// and a side.
pub(crate) fn marked(text: &str, label: &dyn Fn(usize, usize) -> String) -> String {
    // Here a line starts with its line break, as an item of a block does.
    let text = format!("\n{text}");
    let mut done = String::with_capacity(text.len());
    let mut open: Option<(usize, [String; 2])> = None;
    let close = |done: &mut String, (number, [ours, theirs]): (usize, [String; 2])| {
        let [first, last] = [OURS, THEIRS].map(|side| label(number, side));
        *done += &format!("\n<<<<<<< {first}{ours}\n======={theirs}\n>>>>>>> {last}");
    };
    for (plain, conflict) in pieces(&text) {
        let (line, rest) = plain.split_at(plain.find('\n').unwrap_or(plain.len()));
        match &mut open {
            Some((_, both)) => both.iter_mut().for_each(|it| it.push_str(line)),
            None => done += line,
        }
        let is_whole_lines = conflict.is_none_or(|(_, both)| {
            both.iter().all(|it| it.is_empty() || it.starts_with('\n')) && both != ["", ""]
        });
        if let Some(hunk) = open.take_if(|_| !rest.is_empty() || is_whole_lines) {
            close(&mut done, hunk);
        }
        done += rest;
        if let Some((number, alternatives)) = conflict {
            let (_, both) = open.get_or_insert_with(|| {
                let start = done.rfind('\n').filter(|_| !is_whole_lines);
                let line = done.split_off(start.unwrap_or(done.len()));
                (number, [line.clone(), line])
            });
            both.iter_mut()
                .zip(alternatives)
                .for_each(|(it, more)| it.push_str(more));
        }
    }
    done.split_off(done.len().min(1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markers_take_whole_lines_and_each_item_has_its_own() {
        let text = format!(
            "a: {} # c\nb:{}{}\nd",
            either(0, ["1", "2"]),
            either(1, ["\n- x", ""]),
            either(2, ["\n- y", "\n- z"])
        );
        assert_eq!(settled(&text, THEIRS), "a: 2 # c\nb:\n- z\nd");
        assert_eq!(
            marked(&text, &|number, _| number.to_string()),
            "<<<<<<< 0\na: 1 # c\n=======\na: 2 # c\n>>>>>>> 0\nb:\n<<<<<<< 1\n- x\n=======\n>>>>>>> 1\n\
             <<<<<<< 2\n- y\n=======\n- z\n>>>>>>> 2\nd"
        );
    }
}
