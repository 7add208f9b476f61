//! Writes JSON with about one parameter a line, so that a refreshed schema has a readable diff.

use serde_json::Value as Json;

const WIDTH: usize = 200;

pub(super) fn format(document: &Json) -> String {
    let mut text = String::new();
    write(&mut text, document, 0);
    text + "\n"
}

fn write(text: &mut String, value: &Json, depth: usize) {
    let compact = value.to_string();
    let (brackets, children): (_, Vec<_>) = match value {
        Json::Object(entries) if compact.len() > WIDTH => (
            ['{', '}'],
            entries
                .iter()
                .map(|(key, child)| (format!("{}: ", Json::from(key.as_str())), child))
                .collect(),
        ),
        Json::Array(items) if compact.len() > WIDTH && !items.iter().all(Json::is_number) => (
            ['[', ']'],
            items.iter().map(|child| (String::new(), child)).collect(),
        ),
        _ => return text.push_str(&compact),
    };
    text.push(brackets[0]);
    for (index, (key, child)) in children.into_iter().enumerate() {
        text.push_str(if index == 0 { "\n" } else { ",\n" });
        text.push_str(&"  ".repeat(depth + 1));
        text.push_str(&key);
        write(text, child, depth + 1);
    }
    text.push('\n');
    text.push_str(&"  ".repeat(depth));
    text.push(brackets[1]);
}
