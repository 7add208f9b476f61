//! Describes a folder of code objects that are no library.

use rayon::prelude::*;
use serde_json::{Value, json};

use super::{by_target, kernel_count, kernel_list};
use crate::commands::inspect::Look;
use crate::formats::bundle::Hashes;
use crate::input::inventory::Entry;
use crate::model::library::Contents;

pub(crate) fn code_objects(look: &Look<'_>, entries: &[&Entry]) -> Value {
    let read =
        |entry: &&Entry| (look.workspace).read_contents(&entry.as_built_file(), Hashes::Skip);
    let contents: Vec<_> = entries.par_iter().map(read).collect();
    let (mut files, mut unreadable, mut images, mut bytes) =
        (Vec::new(), Vec::new(), Vec::new(), 0);
    for (entry, contents) in entries.iter().zip(&contents) {
        let file = look.workspace.roots.show(&entry.path);
        match contents {
            Contents::Code(code) => {
                let own = look.images(code, None);
                if !own.is_empty() || code.images.is_empty() {
                    let mut targets = Vec::from_iter(own.iter().map(|it| it.describe_target()));
                    targets.sort();
                    targets.dedup();
                    files.push(json!({"targets": targets, "kernels": kernel_count(&own), "bytes": entry.size, "file": file}));
                    bytes += entry.size;
                    images.extend(own);
                }
            }
            Contents::Unreadable(why) => {
                unreadable.push(json!({"file": file, "why": why.to_string()}))
            }
            _ => {}
        }
    }
    json!({
        "kind": "code-objects",
        "files": files.len(),
        "bytes": bytes,
        "code_objects": images.len(),
        "kernels": kernel_count(&images),
        "targets": by_target(&images),
        "file_list": files,
        "kernel_list": look.details.then(|| kernel_list(&images)),
        "unreadable": unreadable,
    })
}
