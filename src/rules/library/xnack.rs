//! The `xnack` variants that a target's code objects come in.

use crate::finding::{Report, declare_rule};
use crate::model::library::{LibraryFile, Resolution, name};
use crate::model::target::TargetId;

declare_rule! {
    /// ## What it does
    /// Checks that all code objects of a target come in the same `xnack` variants, and in those
    /// that `--gpu-targets` names. A file with code for any `xnack` serves both.
    ///
    /// ## Why it matters
    /// A device runs with `xnack` on or off, and loads only code for that setting. With one file
    /// short, most problems work in that mode and one type fails.
    ///
    /// ## How to fix
    /// Ship the missing variant, or drop that setting for all files and from `--gpu-targets`.
    MISSING_XNACK_VARIANT = "library/missing-xnack-variant", Error
}

pub(super) fn check(resolution: &Resolution<'_>, report: &mut Report) {
    let gpu = &resolution.gpu;
    let is_due = |setting: &bool| {
        gpu.xnack.contains(setting)
            || resolution
                .files()
                .any(|file| file.xnack() == Some(*setting))
    };
    for setting in [false, true].into_iter().filter(is_due) {
        let target = TargetId {
            xnack: Some(setting),
            ..TargetId::bare(&gpu.processor)
        };
        for need in &resolution.needs {
            let Some(file) = need.found.first() else {
                continue;
            };
            // A file without a variant's name is held against a setting that was asked for already.
            let is_reported = file.xnack().is_none() && gpu.xnack.contains(&setting);
            if is_reported
                || need
                    .found
                    .iter()
                    .any(|file| serves(file, resolution, setting))
            {
                continue;
            }
            let what = match name::xnack_twin(&file.name) {
                Some(twin) => format!("`{twin}` is missing beside `{}`", file.name),
                None => format!(
                    "`{}` holds no code for this `xnack` setting, unlike the target's other files",
                    file.name
                ),
            };
            report.add(
                MISSING_XNACK_VARIANT
                    .in_file(
                        &file.path,
                        format!("{what}; {} will fail on {target}", need.serves),
                    )
                    .subject(target.to_string())
                    .help(format!(
                        "ship the variant for {target}, \
                     or drop that setting from all files and from --gpu-targets"
                    )),
            );
        }
    }
}

fn serves(file: &LibraryFile, resolution: &Resolution<'_>, setting: bool) -> bool {
    if let Some(named) = file.xnack() {
        return named == setting;
    }
    let mut built = (file
        .code()
        .into_iter()
        .flat_map(|code| code.images_for(resolution.processor())))
    .map(|image| image.target.as_ref().and_then(|target| target.xnack))
    .peekable();
    built.peek().is_none() || built.any(|built| built != Some(!setting))
}
