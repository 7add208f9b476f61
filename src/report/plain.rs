//! A finding as plain text, which several formats wrap in their own way.

use crate::finding::Finding;

/// A finding as plain lines: the place and the message, the advice, and the related places.
pub(super) fn details(finding: &Finding) -> impl Iterator<Item = String> {
    let first = format!("{}: {}", finding.location, counted_message(finding));
    let help = finding.help.iter().map(|help| format!("help: {help}"));
    let related = finding
        .related
        .iter()
        .map(|(location, message)| format!("{location}: {message}"));
    std::iter::once(first).chain(help).chain(related)
}

/// The message, and how many more occurrences it stands for.
pub(super) fn counted_message(finding: &Finding) -> String {
    match finding.count {
        0 | 1 => finding.message.clone(),
        // With no line to point at, the count is of files, symbols or the like.
        count if finding.location.excerpt.is_none() => {
            format!("{} ({count} in all)", finding.message)
        }
        count => format!("{} ({count} times in this file)", finding.message),
    }
}
