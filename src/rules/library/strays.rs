//! Files and folders of a library that the runtime never opens.

use rustc_hash::FxHashSet;

use super::Subject;
use crate::finding::{Report, declare_rule};
use crate::model::layout::file_name;
use crate::model::library::name::Role;
use crate::model::library::{Folder, LibraryFile};
use crate::model::target::runs_on;

declare_rule! {
    /// ## What it does
    /// Reports a catalog or code object that no master leads to. Files for GPUs outside
    /// `--gpu-targets` are passed over, and so are those of a GPU whose catalogs cannot all be read.
    ///
    /// ## Why it matters
    /// At best it is dead weight from an earlier build. At worst the master is the stale one, and
    /// these kernels are never chosen.
    ///
    /// ## How to fix
    /// Install into an empty folder, or delete the file.
    ORPHAN_FILE = "library/orphan-file", Warning
}

declare_rule! {
    /// ## What it does
    /// Reports a file in one GPU's subfolder that is named for another GPU, and a subfolder whose
    /// name carries features that the runtime does not look for. Only rocBLAS tries
    /// `gfx90a-xnack+` before `gfx90a`.
    ///
    /// ## Why it matters
    /// The runtime forms the names of both the folder and the files from the device's processor,
    /// so it never finds these.
    ///
    /// ## How to fix
    /// Move the files to the folder that bears their processor's bare name.
    MISPLACED_FILE = "library/misplaced-file", Error
}

pub(super) fn check(subject: &Subject<'_>, report: &mut Report) {
    let used: FxHashSet<_> = (subject
        .resolutions
        .iter()
        .flat_map(|resolution| resolution.files()))
    .map(|file| &file.path)
    .collect();
    for folder in subject.library.folders() {
        if folder.target.is_some() && !subject.library.searches(folder) {
            check_unsearched(subject, folder, report);
            continue;
        }
        let is_judged = |file: &&LibraryFile| file.is_read() && !used.contains(&file.path);
        for file in folder.files.values().filter(is_judged) {
            match folder.processor().zip(file.processor()) {
                Some((own, named)) if runs_on(named, own) != Some(true) => {
                    let message = format!(
                        "`{}` is named for {named}, \
                         but lies in the folder of {own}, where it is never opened",
                        file.name
                    );
                    report.add(
                        MISPLACED_FILE
                            .in_file(&file.path, message)
                            .help(format!("move it to `{named}/`")),
                    );
                }
                _ => check_orphan(subject, folder, file, report),
            }
        }
    }
}

fn check_unsearched(subject: &Subject<'_>, folder: &Folder, report: &mut Report) {
    let processor = folder.processor().unwrap_or_default();
    if !subject.is_requested
        || subject
            .resolutions
            .iter()
            .any(|resolution| resolution.gpu.processor == processor)
    {
        let message = format!(
            "the runtime never looks into `{}`: it takes the processor's name without features",
            file_name(&folder.path)
        );
        report.add(
            MISPLACED_FILE
                .in_file(&folder.path, message)
                .help(format!("move its files to `{processor}/`")),
        );
    }
}

fn check_orphan(subject: &Subject<'_>, folder: &Folder, file: &LibraryFile, report: &mut Report) {
    let mut users = subject
        .resolutions
        .iter()
        .filter(|resolution| resolution.gpu.may_use(file))
        .peekable();
    // What a missing or unreadable catalog would have led to cannot be told.
    if file.role == Role::OtherCode
        || users.peek().is_none()
        || !users.clone().all(|resolution| resolution.is_complete())
    {
        return;
    }
    let why = match users.all(|resolution| resolution.folder.path != folder.path) {
        true => "the runtime uses the GPU's own subfolder in place of this one",
        false => "no master leads to it",
    };
    report.add(
        ORPHAN_FILE.in_file(
            &file.path,
            format!("`{}` is never opened: {why}", file.name),
        )
        .help(
            "delete it if it is left from an earlier build; otherwise the master is the stale file",
        ),
    );
}
