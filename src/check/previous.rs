//! Holds a release against the earlier one that `--previous` names.

use std::path::Path;

use super::Context;
use crate::failure::Failure;
use crate::finding::{Report, list};
use crate::input::host_library::Loader;
use crate::input::inventory::Inventory;
use crate::input::library::Releases;
use crate::input::roots::Roots;
use crate::input::workspace::Workspace;
use crate::model::host_library::{HostLibrary, host_product};
use crate::model::kind::Kind;
use crate::model::layout::file_name;
use crate::model::product::Product;
use crate::model::release::LibraryPair;
use crate::rules::release::{FAMILY, exports, problems};

pub(super) fn check(context: &Context<'_>) -> Report {
    let mut report = Report::default();
    if !context.settings.previous.is_empty()
        && context.settings.selection.covers(FAMILY.id)
        && let Err(failure) = compare(context, &mut report)
    {
        report
            .failures
            .push(Failure::new(format!("--previous: {failure}")));
    }
    report
}

fn compare(context: &Context<'_>, report: &mut Report) -> Result<(), Failure> {
    let (paths, roots) = (&context.settings.previous, &context.workspace.roots);
    let earlier = Workspace::new(Roots::unpacked_whole(paths, roots.packages.is_overlay)?);
    for old in earlier.roots.list.iter().filter(|old| old.is_folder) {
        if let Some(new) = roots
            .containing(&old.path)
            .filter(|new| new.path != old.path)
        {
            let (old, new) = (earlier.roots.show(&old.path), roots.show(&new.path));
            return Err(Failure::new(format!(
                "{old} lies inside {new}, and would count as a part of the new release"
            )));
        }
    }
    let Some(root) = roots.list.first() else {
        return Ok(());
    };
    let inventory = Inventory::take(&earlier, true);
    let mut releases = Releases::new([
        (&earlier, &inventory),
        (context.workspace, context.inventory),
    ]);
    let (libraries, hosts) = (
        releases.libraries(&context.settings.targets),
        releases.hosts(),
    );
    let mut gate = Gate {
        context,
        root: &root.path,
        is_whole: is_whole_release(context, &libraries),
        compared: Vec::new(),
        report,
    };
    libraries.iter().for_each(|library| gate.library(library));
    let loader = Loader::new(context.workspace, context.inventory);
    for pair in &hosts {
        gate.host(pair, &libraries, &loader);
    }
    let compared = gate.compared;

    let [unreadable, damaged] = releases.unreadable;
    let shown = list(paths.iter().map(|path| path.display()), 3);
    let mut unreadable = unreadable.into_iter().chain(
        inventory
            .unreadable
            .iter()
            .map(|(path, why)| (path.clone(), format!("cannot be read: {why}"))),
    );
    // A release whose own files are damaged has findings that say more.
    if compared.is_empty() && roots.packages.faults.is_empty() && damaged.is_empty() {
        return Err(Failure::new(match unreadable.next() {
            Some((path, why)) => format!("{} {why}", earlier.roots.show(&path)),
            None => format!(
                "{shown} has no device library or host library in common with the paths being checked"
            ),
        }));
    }
    for (path, why) in unreadable {
        let what = format!("the earlier release's {}", earlier.roots.show(&path));
        report.skip(&FAMILY, &root.path, what, format!("it {why}"));
    }
    report.note(format!("compared {} with {shown}", list(compared, 6)));
    Ok(())
}

/// Whether the paths stand for a whole release. A library folder or a file that is named by itself
/// says nothing of what lies beside it.
fn is_whole_release(context: &Context<'_>, libraries: &[LibraryPair]) -> bool {
    let folders = Vec::from_iter(libraries.iter().flat_map(|library| &library.folders[1]));
    let roots = &context.workspace.roots;
    roots.packages.faults.is_empty()
        && (roots.list.iter()).any(|root| {
            // The folder `hipblaslt` holds nothing but its `library`.
            let is_products_own = Product::named(file_name(&root.path)).is_some()
                && context
                    .inventory
                    .of_kind(Kind::HostLibrary)
                    .next()
                    .is_none();
            root.is_folder && !is_products_own && !folders.contains(&&root.path)
        })
}

struct Gate<'a> {
    context: &'a Context<'a>,
    /// It owns the findings on what the release lacks altogether.
    root: &'a Path,
    is_whole: bool,
    /// The names of what both releases have, or what only the earlier one has and is reported.
    compared: Vec<String>,
    report: &'a mut Report,
}

impl Gate<'_> {
    fn library(&mut self, library: &LibraryPair) {
        let name = library.name();
        let owner = match (library.folders[0].first(), library.folders[1].first()) {
            (None, _) => return,
            (_, Some(folder)) => folder,
            _ if library.product.is_none() => {
                let why = "neither its files nor its folders tell its product";
                let what = "a device library of the earlier release";
                return self.report.skip(&FAMILY, self.root, what, why);
            }
            _ if self.is_whole => self.root,
            _ => {
                let note = format!("the earlier release also has {name}, which was not compared");
                return self.report.note(note);
            }
        };
        self.compared.push(name.to_owned());
        problems::check(library, owner, self.report);
        if !library.dropped_unasked.is_empty() {
            self.report.note(format!(
                "{name} has lost {}, which the list of GPU targets leaves out",
                list(&library.dropped_unasked, usize::MAX)
            ));
        }
    }

    fn host(
        &mut self,
        pair: &[Option<HostLibrary>; 2],
        libraries: &[LibraryPair],
        loader: &Loader<'_>,
    ) {
        match pair {
            [Some(old), Some(new)] => {
                self.compared.push(new.file_name().into_owned());
                match (&old.tables.soname, &new.tables.soname) {
                    (Some(before), Some(after)) if before != after => self.report.note(format!(
                        "the soname {before} became {after}, so its exports are free to change"
                    )),
                    _ => exports::check(old, new, &loader.closure(new), self.report),
                }
            }
            [Some(old), None] => {
                let product = host_product(&old.path);
                // If a namesake is there, it is a later version or has a finding as a damaged file.
                let mut hosts = self.context.inventory.of_kind(Kind::HostLibrary);
                let is_told = hosts.any(|it| host_product(&it.path) == product)
                    || (libraries.iter())
                        .any(|it| it.product == product && it.folders[1].is_empty());
                if product.is_some() && !is_told {
                    match self.is_whole {
                        true => {
                            self.compared.push(old.file_name().into_owned());
                            self.report.add(exports::library_gone(old, self.root));
                        }
                        false => self.report.note(format!(
                            "the earlier release also has {}, which was not compared",
                            old.file_name()
                        )),
                    }
                }
            }
            [None, _] => {}
        }
    }
}
