use super::File;
use crate::finding::{Report, Severity, declare_rule, list};
use crate::formats::span::Span;
use crate::model::logic::Located;

/// The one architecture whose logic the runtime chooses by PCI id.
const CHOSEN_BY_ID: &str = "gfx950";

declare_rule! {
    /// ## What it does
    /// Checks that the PCI ids among the device names belong to the header's architecture. On
    /// gfx950 there must be at least one, and under a `gfx950_id<hex>` folder they must be that
    /// chip and others with the same fallback. Elsewhere the ids are often placeholders, and only
    /// an id of another architecture is reported, as a warning.
    ///
    /// ## Why it matters
    /// On gfx950 the runtime chooses logic by chip id, so a wrong id gives "no solution found".
    ///
    /// ## How to fix
    /// List the ids from `GFX_CHIP_IDS`, and name a chip's folder `gfx950_id<hex>`.
    DEVICE_ID = "logic/device-id", Error
}

pub(super) fn check(file: &File<'_>, report: &mut Report) {
    let (header, architectures) = (
        &file.logic.header,
        &file.logic.standard.tables.architectures,
    );
    let architecture = &header.architecture.value;
    let ids: Vec<_> = header.device_ids().collect();
    let Some(own) = architectures
        .chip_ids
        .get(architecture)
        .filter(|_| architecture == CHOSEN_BY_ID)
    else {
        for id in &ids {
            if let Some((other, _)) = architectures
                .chip_ids
                .iter()
                .find(|&(other, chips)| other != architecture && chips.contains(&id.value))
            {
                let message = format!(
                    "device {} is a {other}, but the header says {architecture}",
                    id.value
                );
                report.add(
                    file.at(&DEVICE_ID, id.span, message)
                        .subject(&id.value)
                        .severity(Severity::Warning)
                        .help("correct the id or the architecture"),
                );
            }
        }
        return;
    };
    let mut faults = Vec::new();
    if ids.is_empty() {
        faults.push((
            header.devices.span,
            String::new(),
            format!("the file lists no device id, and {architecture} logic is chosen by id"),
        ));
    }
    for id in ids.iter().filter(|id| !own.contains(&id.value)) {
        faults.push((
            id.span,
            id.value.clone(),
            format!("device {} is not a {architecture} chip", id.value),
        ));
    }
    let mut help = format!("the ids of {architecture} are {}", list(own, 12));
    if faults.is_empty() {
        faults.extend(
            folder_fault(file, &ids).map(|(span, message)| (span, "folder".to_owned(), message)),
        );
        help = format!(
            "keep a chip's logic under `{architecture}_id<hex>`, with that id among its devices, and the default chip's under `{architecture}`"
        );
    }
    for (span, subject, message) in faults {
        report.add(
            file.at(&DEVICE_ID, span, message)
                .subject(subject)
                .help(&help),
        );
    }
}

fn folder_fault(file: &File<'_>, ids: &[Located<String>]) -> Option<(Span, String)> {
    let fallbacks = &file.logic.standard.tables.architectures.chip_id_fallbacks;
    let devices = file.logic.header.devices.span;
    let is_id =
        |text: &str| !text.is_empty() && text.bytes().all(|digit| digit.is_ascii_hexdigit());
    let suffix = file
        .folders
        .iter()
        .filter_map(|name| name.strip_prefix(CHOSEN_BY_ID))
        .find(|suffix| {
            suffix.is_empty()
                || suffix
                    .strip_prefix("_id")
                    .or_else(|| suffix.strip_prefix('_'))
                    .is_some_and(is_id)
        })?;
    let folder = format!("{CHOSEN_BY_ID}{suffix}");
    let Some(chip) = suffix.strip_prefix("_id").map(str::to_ascii_lowercase) else {
        return suffix.strip_prefix('_').map(|chip| {
            (
                devices,
                format!("the folder `{folder}` must be called `{CHOSEN_BY_ID}_id{chip}`"),
            )
        });
    };
    let Some(fallback) = fallbacks.get(&chip) else {
        return Some((
            devices,
            format!(
                "the folder `{folder}` is for chip {chip}, which has no fallback entry and so no folder of its own"
            ),
        ));
    };
    if !ids.iter().any(|id| id.value == chip) {
        return Some((
            devices,
            format!("the folder `{folder}` is for chip {chip}, which the file does not list"),
        ));
    }
    let stranger = ids
        .iter()
        .find(|id| fallbacks.get(&id.value) != Some(fallback))?;
    Some((
        stranger.span,
        format!(
            "device {} does not share the fallback of chip {chip}, so it may not be listed under `{folder}`",
            stranger.value
        ),
    ))
}
