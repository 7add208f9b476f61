//! Our reader either declines a text or gives exactly what the general parser gives, spans included.

#[cfg(test)]
mod tests;

use super::Tree;
use super::interned::{Document, Store};

/// Whether our reader took the text. Panics if it read it differently.
pub(crate) fn agrees(text: &[u8], store: &mut Store) -> bool {
    let Some(ours) = Document::by_reader(text, store) else {
        return false;
    };
    let shown = || String::from_utf8_lossy(&text[..text.len().min(2000)]);
    assert!(
        Document::by_general_parser(text, store) == Ok(ours),
        "documents differ for:\n{}",
        shown()
    );
    assert!(
        Tree::by_reader(text) == Tree::by_general_parser(text).ok(),
        "trees differ for:\n{}",
        shown()
    );
    true
}
