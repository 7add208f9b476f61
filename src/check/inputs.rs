//! Reports what the walk could not reach.

use super::Context;
use crate::finding::Report;
use crate::rules::file::unreadable;

pub(super) fn check(context: &Context<'_>) -> Report {
    let mut report = Report::default();
    for (path, why) in &context.inventory.unreadable {
        report.add(unreadable::cannot_read(path, why));
    }
    for link in &context.inventory.unentered {
        let why =
            "links to folders outside the given paths are not followed; name the link to check it";
        report.skip(unreadable::UNREADABLE.id, link, "the linked folder", why);
    }
    for path in &context.inventory.absent {
        let why = "the working tree lacks it; check it out";
        report.skip(unreadable::UNREADABLE.id, path, "a file of the change", why);
    }
    report
}
