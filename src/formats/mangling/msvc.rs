//! MSVC's names, which start with `?`.

pub(super) fn demangle(symbol: &str) -> Option<String> {
    let flags = msvc_demangler::DemangleFlags::llvm();
    is_safe_for_demangler(symbol).then(|| msvc_demangler::demangle(symbol, flags).ok())?
}

pub(super) fn scope(symbol: &str) -> Option<&str> {
    let names = scopes(symbol)?;
    (names.len() > 1).then(|| names[0])
}

/// The parts of the qualified name, outermost first. MSVC lists them the other way round, with
/// template arguments and back references in between, so finding the last needs a full parse.
pub(super) fn scopes(symbol: &str) -> Option<Vec<&str>> {
    use msvc_demangler::Name;

    fn identifier<'a>(name: &Name<'a>) -> &'a str {
        match name {
            Name::NonTemplate(bytes) => std::str::from_utf8(bytes).unwrap_or_default(),
            Name::Template(template, _) => identifier(template),
            _ => "",
        }
    }

    let plain = plain_scopes(symbol);
    if plain.is_some() || !is_safe_for_demangler(symbol) {
        return plain;
    }
    let parsed = msvc_demangler::parse(symbol).ok()?;
    let mut qualified = &parsed.symbol;
    // A static local lies in its function's scope.
    while let Some(Name::ParsedName(function)) = qualified.scope.names.last() {
        qualified = &function.symbol;
    }
    Some(
        qualified
            .scope
            .names
            .iter()
            .rev()
            .chain([&qualified.name])
            .map(identifier)
            .collect(),
    )
}

/// The parts of a qualified name that has no template, back reference or enclosing function.
fn plain_scopes(symbol: &str) -> Option<Vec<&str>> {
    let (qualified, _) = symbol.strip_prefix('?')?.split_once("@@")?;
    let is_identifier =
        |part: &str| part.starts_with(|first: char| first.is_alphabetic() || first == '_');
    let parts: Vec<_> = qualified.rsplit('@').collect();
    parts.iter().copied().all(is_identifier).then_some(parts)
}

/// The MSVC demangler has no limits of its own: it recurses for each level of a type, and copies
/// what each back reference (a digit) names, which multiplies with each template or function type.
fn is_safe_for_demangler(symbol: &str) -> bool {
    const MOST_LEVELS: usize = 96;
    const MOST_COPIES: f64 = 1e5;
    let count = |wanted: fn(&[u8]) -> bool| {
        symbol
            .as_bytes()
            .windows(2)
            .filter(|pair| wanted(pair))
            .count()
    };
    let levels = count(|pair| matches!(pair[0], b'?' | b'$' | b'A' | b'B' | b'P'..=b'S' | b'Y'));
    let groups =
        count(|pair| matches!(pair, [b'?', b'$'] | [b'A'..=b'Z', b'6' | b'8'])).max(1) as f64;
    let references = count(|pair| pair[1].is_ascii_digit()) as f64;
    levels <= MOST_LEVELS && (1.0 + references / groups).powf(groups) <= MOST_COPIES
}
