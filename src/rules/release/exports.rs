//! Exports that the earlier release had under the same soname.

use std::path::Path;

use super::IF_MEANT;
use crate::finding::{Occurrence, Report, Severity, declare_rule, list, plural};
use crate::formats::host_library::Symbol;
use crate::formats::mangling::{self, Scope, demangle};
use crate::model::host_library::symbols::{is_of_product, is_public_api};
use crate::model::host_library::{Closure, HostLibrary};
use crate::model::release::exports_only_in;

declare_rule! {
    /// ## What it does
    /// Under `--previous`, reports an export that a host library has lost while its soname stays, and
    /// a product's host library that is gone. A symbol that has moved to a library which this one
    /// needs is not lost, and one with another symbol version is.
    ///
    /// A C function or a part of the public C++ interface is an error. Other C++ symbols of the
    /// library's own are a warning, since no public header declares them. Weak copies of other
    /// code, such as the standard library's templates, are passed over.
    ///
    /// ## Why it matters
    /// The soname promises that programs which were linked against the earlier release still start.
    /// One that uses the symbol stops with "undefined symbol".
    ///
    /// ## How to fix
    /// Keep the function, if only as a wrapper, or raise the library's `SOVERSION`.
    LOST_EXPORT = "release/lost-export", Error
}

/// `needed` is what `new` needs, where the loader also looks.
pub(crate) fn check(old: &HostLibrary, new: &HostLibrary, needed: &Closure, report: &mut Report) {
    let others = needed.found.iter().map(|library| &**library);
    let lost = exports_only_in(old, &Vec::from_iter([new].into_iter().chain(others)));
    let soname = new
        .tables
        .soname
        .clone()
        .unwrap_or_else(|| new.file_name().into());
    for severity in [Severity::Error, Severity::Warning] {
        let symbols = Vec::from_iter(lost.iter().filter(|it| weigh(old, it) == Some(severity)));
        let names = symbols.iter().map(|symbol| brief(symbol));
        let noun = match severity {
            Severity::Error => "export",
            Severity::Warning => "internal export",
        };
        let message = format!(
            "it has lost {} of the earlier release, and its soname is still {soname}: {}",
            plural(symbols.len(), noun),
            list(names, if severity == Severity::Error { 8 } else { 3 })
        );
        for symbol in &symbols {
            let occurrence = LOST_EXPORT.in_file(&new.path, &message).severity(severity);
            let help = "keep the symbols, or raise the library's SOVERSION";
            report.add(occurrence.subject(&symbol.name).cause(noun).help(help));
        }
    }
}

/// The symbol as source spells it, without a long list of parameters.
fn brief(symbol: &Symbol) -> String {
    const LONGEST: usize = 100;
    let name = demangle(&symbol.name);
    let name = match name.split_once('(') {
        Some((function, _)) if name.len() > LONGEST => format!("{function:.LONGEST$}(\u{2026})"),
        _ => format!("{name:.LONGEST$}"),
    };
    match &symbol.version {
        Some(version) => format!("`{name}@{version}`"),
        None => format!("`{name}`"),
    }
}

/// How bad it is to lose `symbol`. `None` for a copy that each of its users has too.
fn weigh(library: &HostLibrary, symbol: &Symbol) -> Option<Severity> {
    let (name, product) = (&symbol.name, library.name.product());
    let is_c = mangling::outermost_scope(name) == Scope::Unmangled;
    let is_public = product.map_or(symbol.is_strong, |product| is_public_api(name, product));
    // An inline function of the interface is weak, and is compiled into its callers.
    if is_c || is_public && symbol.is_strong {
        return Some(Severity::Error);
    }
    let is_own = symbol.is_strong || product.is_some_and(|product| is_of_product(name, product));
    is_own.then_some(Severity::Warning)
}

/// The occurrence for a product's host library that the release at `root` lacks.
pub(crate) fn library_gone(old: &HostLibrary, root: &Path) -> Occurrence {
    let soname = old
        .tables
        .soname
        .clone()
        .unwrap_or_else(|| old.file_name().into());
    let message = format!("{soname} of the earlier release is gone, with all its exports");
    let help = format!("name all of the release's packages or folders; {IF_MEANT}");
    LOST_EXPORT
        .in_file(root, message)
        .subject(soname)
        .help(help)
}
