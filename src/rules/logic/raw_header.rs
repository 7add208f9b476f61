//! Version 5's tools also read a header as raw lines, with no YAML parser.

use super::devices::CHOSEN_BY_ID;
use super::{File, spelling};
use crate::finding::{Edit, Report, declare_rule};
use crate::formats::span::Span;
use crate::formats::text::Encoding;
use crate::input::source::Source;
use crate::model::logic::Form;

declare_rule! {
    /// ## What it does
    /// Checks that the first four lines of a list-form file are laid out as TensileLite 5
    /// expects. They are the version, the schedule, the architecture and the device names, each
    /// on one line, with nothing above them.
    ///
    /// ## Why it matters
    /// Upstream reads them as raw text. A licence comment, a `---` or a byte-order mark on top is
    /// valid YAML, and still fails the check that the build runs first.
    ///
    /// ## How to fix
    /// Remove what stands above the header, and write each item on one line, with no quotes.
    /// `--fix` removes the quotes.
    HEADER_LAYOUT = "logic/header-layout", Error
}

declare_rule! {
    /// ## What it does
    /// Checks that the device names of a gfx950 file fit on one line. The mapping form may also
    /// give them as a block, with one name a line.
    ///
    /// ## Why it matters
    /// Upstream sees only the ids on the first line, so the file does not serve the other chips.
    ///
    /// ## How to fix
    /// Join the lines.
    WRAPPED_DEVICE_NAMES = "logic/wrapped-device-names", Warning
}

pub(super) fn check(file: &File<'_>, report: &mut Report) {
    let logic = file.logic;
    let devices = logic.header.devices.span;
    let written = &file.source.text[devices.range()];
    if logic.header.architecture.value == CHOSEN_BY_ID
        && written.contains(&b'\n')
        && (logic.form == Form::List || written.starts_with(b"["))
    {
        let message = "the device names run over several lines, and upstream reads only the first";
        report.add(
            file.at(&WRAPPED_DEVICE_NAMES, devices, message)
                .help("put them on one line"),
        );
    }
    if logic.form == Form::List
        && logic.dialect.is_version_5()
        && let Some((span, message)) = first_fault(file.source)
        // Quotes around the architecture have a finding of their own.
        && !(logic.header.quoted_architecture.is_some()
            && span.range().contains(&logic.header.architecture.span.range().start))
    {
        let number =
            1 + memchr::memchr_iter(b'\n', &file.source.text[..span.range().start]).count();
        let unquoted = spelling::unquoted_line(&file.source.text[span.range()]);
        let unquoted = unquoted.filter(|line| unmet_form(number, line).is_none());
        let help = match file.source.text[span.range()].trim_ascii_start() {
            _ if unquoted.is_some() => "remove the quotes",
            [b'#', ..] => "move the comment below the device names",
            [b'-', b'-', b'-', ..] | [] if span != Span::default() => "delete this line",
            _ if file.source.encoding == Encoding::Utf8WithMark => {
                "save it as UTF-8 without the mark"
            }
            _ => {
                "start the file with the version, schedule, architecture and device names, one line each"
            }
        };
        let edit = unquoted.map(|line| Edit::replace(span, line));
        report.add(file.at(&HEADER_LAYOUT, span, message).help(help).fix(edit));
    }
}

fn first_fault(source: &Source) -> Option<(Span, String)> {
    if source.encoding == Encoding::Utf8WithMark {
        let message =
            "the file starts with a byte-order mark, which upstream's header reader fails on";
        return Some((Span::default(), message.to_owned()));
    }
    let mut start = 0;
    for (number, line) in (1..=4).zip(source.text.split(|&byte| byte == b'\n')) {
        if let Some(form) = unmet_form(number, &String::from_utf8_lossy(line)) {
            let message =
                format!("upstream's header reader needs line {number} to start like {form}");
            return Some((Span::new(start, start + line.len()), message));
        }
        start += line.len() + 1;
    }
    None
}

fn unmet_form(number: usize, line: &str) -> Option<&'static str> {
    let (is_met, form) = match number {
        1 => (
            line.starts_with("- {MinimumRequiredVersion")
                || line.starts_with("- MinimumRequiredVersion:"),
            "`- {MinimumRequiredVersion`",
        ),
        3 => (
            line.starts_with("- gfx") || cu_count(line).is_some(),
            "`- gfx942` or `- {Architecture: gfx942, CUCount: 80}`",
        ),
        4 => (line.starts_with("- [Device"), "`- [Device`"),
        _ => return None,
    };
    (!is_met).then_some(form)
}

fn cu_count(line: &str) -> Option<u32> {
    let (_, rest) = line
        .strip_prefix("- {Architecture: gfx")?
        .split_once(", CUCount: ")?;
    rest.split_once('}')?.0.parse().ok()
}
