//! Today's tools also read a header as raw lines, with no YAML parser.

use super::File;
use crate::finding::{Report, declare_rule};
use crate::formats::span::Span;
use crate::formats::text::Encoding;
use crate::model::logic::Form;
use crate::model::target::Isa;

declare_rule! {
    /// ## What it does
    /// Checks that the first four lines of a list-form file are laid out as today's TensileLite
    /// expects. They are the version, the schedule, the architecture and the device names, each
    /// on one line, with nothing above them.
    ///
    /// ## Why it matters
    /// Upstream reads them as raw text. A licence comment, a `---` or a byte-order mark on top is
    /// valid YAML, and still fails the check that the build runs first.
    ///
    /// ## How to fix
    /// Remove what stands above the header, and write each item on one line.
    HEADER_LAYOUT = "logic/header-layout", Error
}

declare_rule! {
    /// ## What it does
    /// Checks that the device names of a gfx950 file in list form fit on one line.
    ///
    /// ## Why it matters
    /// Upstream sees only the ids on the fourth line, so the file does not serve the other chips.
    ///
    /// ## How to fix
    /// Join the lines.
    WRAPPED_DEVICE_NAMES = "logic/wrapped-device-names", Warning
}

pub(super) fn check(file: &File<'_>, report: &mut Report) {
    let (logic, text) = (file.logic, &file.source.text);
    if logic.form != Form::List {
        return;
    }
    let devices = logic.header.devices.span;
    if logic.header.isa() == Some(Isa(9, 5, 0)) && text[devices.range()].contains(&b'\n') {
        let message = "the device names run over several lines, and upstream reads only the first";
        report.add(
            file.at(&WRAPPED_DEVICE_NAMES, devices, message)
                .help("put them on one line"),
        );
    }
    if let Some((span, message)) = first_fault(file).filter(|_| logic.standard.is_today()) {
        report.add(file.at(&HEADER_LAYOUT, span, message).help("start the file with the version, schedule, architecture and device names, one line each"));
    }
}

fn first_fault(file: &File<'_>) -> Option<(Span, String)> {
    if file.source.encoding == Encoding::Utf8WithMark {
        return Some((
            Span::default(),
            "the file starts with a byte-order mark, which upstream's header reader fails on"
                .to_owned(),
        ));
    }
    let expected: [&[&str]; 4] = [
        &["- {MinimumRequiredVersion", "- MinimumRequiredVersion:"],
        &[""],
        &["- gfx", "- {Architecture: gfx"],
        &["- [Device"],
    ];
    let mut start = 0;
    for (number, (line, beginnings)) in
        (1..).zip(file.source.text.split(|&byte| byte == b'\n').zip(expected))
    {
        let lacks_count = line.starts_with(b"- {Architecture")
            && memchr::memmem::find(line, b", CUCount: ").is_none();
        if lacks_count
            || !beginnings
                .iter()
                .any(|beginning| line.starts_with(beginning.as_bytes()))
        {
            let form = if number == 3 {
                "`- gfx942` or `- {Architecture: gfx942, CUCount: 80}`".to_owned()
            } else {
                format!("`{}`", beginnings[0])
            };
            return Some((
                Span::new(start, start + line.len()),
                format!("upstream's header reader needs line {number} to start like {form}"),
            ));
        }
        start += line.len() + 1;
    }
    None
}
