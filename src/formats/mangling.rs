//! C++ symbol names, as the Itanium ABI and MSVC spell them.

use std::fmt;

/// Where a symbol is declared. Template arguments and parameter types play no part:
/// `std::vector<TensileLite::X>` is in `std`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Scope<'a> {
    /// A C name.
    Unmangled,
    /// A C++ name outside any namespace or class, or one whose scope cannot be told.
    Global,
    /// The outermost namespace or class.
    Named(&'a str),
}

/// The outermost scope of a mangled name.
pub(crate) fn outermost_scope(symbol: &str) -> Scope<'_> {
    let scope = if let Some(encoding) = symbol.strip_prefix("_Z") {
        itanium_scope(encoding)
    } else if symbol.starts_with('?') {
        msvc_scope(symbol)
    } else {
        return Scope::Unmangled;
    };
    scope.map_or(Scope::Global, Scope::Named)
}

/// The outermost scope of an Itanium name, or its own name if it has no scope.
pub(crate) fn outermost_name(symbol: &str) -> &str {
    let name = symbol.strip_prefix("_Z").and_then(|encoding| {
        itanium_scope(encoding).or_else(|| Some(source_name(declared_name(encoding))?.0))
    });
    name.unwrap_or(symbol)
}

/// The scope or name that lies directly inside the outermost scope: `cl` in `llvm::cl::opt`.
pub(crate) fn second_scope(symbol: &str) -> Option<&str> {
    if symbol.starts_with('?') {
        return msvc_scopes(symbol)?.into_iter().nth(1);
    }
    let (_, rest) = source_name(nested_name(declared_name(symbol.strip_prefix("_Z")?))?)?;
    Some(source_name(rest)?.0)
}

/// The name as it is written in source. One that is too deep or too long is cut to its scopes,
/// and one that is no C++ name stays as it is.
pub(crate) fn demangle(symbol: &str) -> String {
    let demangled = if symbol.starts_with("_Z") {
        demangle_itanium(symbol).or_else(|| leading_scopes(symbol))
    } else if symbol.starts_with('?') && is_safe_for_msvc_demangler(symbol) {
        msvc_demangler::demangle(symbol, msvc_demangler::DemangleFlags::llvm()).ok()
    } else {
        None
    };
    demangled.unwrap_or_else(|| symbol.to_owned())
}

/// The parser backtracks, in time and memory that are exponential in its depth, and substitutions
/// can double the text again and again. One real name in a thousand is deeper than this.
fn demangle_itanium(symbol: &str) -> Option<String> {
    const MOST_LEVELS: u32 = 56;
    const LONGEST: usize = 64 << 10;

    struct Bounded(String);
    impl fmt::Write for Bounded {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            self.0.push_str(text);
            (self.0.len() <= LONGEST).then_some(()).ok_or(fmt::Error)
        }
    }

    let options = cpp_demangle::ParseOptions::default().recursion_limit(MOST_LEVELS);
    let parsed = cpp_demangle::Symbol::new_with_options(symbol, &options).ok()?;
    let mut name = Bounded(String::new());
    parsed
        .structured_demangle(&mut name, &Default::default())
        .ok()?;
    Some(name.0)
}

/// Enough for a pattern such as `origami::*`.
fn leading_scopes(symbol: &str) -> Option<String> {
    let outermost = itanium_scope(symbol.strip_prefix("_Z")?)?;
    Some(format!(
        "{outermost}::{}...",
        second_scope(symbol).unwrap_or_default()
    ))
}

/// Drops what precedes the name in a vtable, typeinfo, guard variable, thunk or local entity.
fn declared_name(encoding: &str) -> &str {
    const SPECIAL: [&str; 10] = ["TV", "TI", "TS", "TT", "TC", "TH", "TW", "GV", "GR", "GTt"];
    let name = if let Some(rest) = SPECIAL
        .iter()
        .find_map(|prefix| encoding.strip_prefix(prefix))
    {
        // The typeinfo of a pointer belongs to what it points at.
        rest.trim_start_matches(['P', 'K'])
    } else if let Some(offsets) = encoding.strip_prefix("Tc") {
        after_call_offset(offsets)
            .and_then(after_call_offset)
            .unwrap_or(encoding)
    } else {
        encoding
            .strip_prefix('T')
            .and_then(after_call_offset)
            .unwrap_or(encoding)
    };
    name.trim_start_matches('Z')
}

/// Passes a thunk's `h<n>_` or `v<n>_<n>_`.
fn after_call_offset(text: &str) -> Option<&str> {
    let numbers = match text.as_bytes().first()? {
        b'h' => 1,
        b'v' => 2,
        _ => return None,
    };
    text.splitn(numbers + 1, '_').nth(numbers)
}

fn nested_name(name: &str) -> Option<&str> {
    Some(
        name.strip_prefix('N')?
            .trim_start_matches(['r', 'V', 'K', 'R', 'O', 'H']),
    )
}

/// Splits `<length><identifier>` from what follows it.
fn source_name(text: &str) -> Option<(&str, &str)> {
    let rest = text.trim_start_matches(|character: char| character.is_ascii_digit());
    rest.split_at_checked(text[..text.len() - rest.len()].parse().ok()?)
}

fn itanium_scope(encoding: &str) -> Option<&str> {
    let name = declared_name(encoding);
    let nested = nested_name(name);
    if let [b'S', b't' | b'a' | b'b' | b's' | b'i' | b'o' | b'd', ..] =
        nested.unwrap_or(name).as_bytes()
    {
        return Some("std");
    }
    Some(source_name(nested?)?.0)
}

fn msvc_scope(symbol: &str) -> Option<&str> {
    let names = msvc_scopes(symbol)?;
    (names.len() > 1).then(|| names[0])
}

/// The parts of the qualified name, outermost first. MSVC lists them the other way round, with
/// template arguments and back references in between, so finding the last needs a full parse.
fn msvc_scopes(symbol: &str) -> Option<Vec<&str>> {
    use msvc_demangler::Name;

    fn identifier<'a>(name: &Name<'a>) -> &'a str {
        match name {
            Name::NonTemplate(bytes) => std::str::from_utf8(bytes).unwrap_or_default(),
            Name::Template(template, _) => identifier(template),
            _ => "",
        }
    }

    let plain = plain_msvc_scopes(symbol);
    if plain.is_some() || !is_safe_for_msvc_demangler(symbol) {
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
fn plain_msvc_scopes(symbol: &str) -> Option<Vec<&str>> {
    let (qualified, _) = symbol.strip_prefix('?')?.split_once("@@")?;
    let is_identifier =
        |part: &str| part.starts_with(|first: char| first.is_alphabetic() || first == '_');
    let parts: Vec<_> = qualified.rsplit('@').collect();
    parts.iter().copied().all(is_identifier).then_some(parts)
}

/// The MSVC demangler has no limits of its own: it recurses for each level of a type, and copies
/// what each back reference (a digit) names, which multiplies with each template or function type.
fn is_safe_for_msvc_demangler(symbol: &str) -> bool {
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

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn scope_is_the_outermost_of_the_declared_name() {
        for symbol in [
            "_ZN11TensileLite3runEv",
            "_ZNKR11TensileLite3Foo3getEv",
            "_ZTVN11TensileLite3FooE",
            "_ZTIPKN11TensileLite3FooE",
            "_ZGVZN11TensileLite3runEvE5state",
            "_ZThn16_N11TensileLite3FooD1Ev",
            "_ZTv0_n24_N11TensileLite3FooD1Ev",
            "_ZTch0_h8_N11TensileLite3Foo5cloneEv",
            "?h@TensileLite@@YAHXZ",
            "??0Foo@TensileLite@@QEAA@XZ",
            "??_7Foo@TensileLite@@6B@",
            "?get@?$Box@Vstring@std@@@TensileLite@@QEAAHXZ",
            "?state@?1??run@TensileLite@@YAHXZ@4HA",
        ] {
            assert_eq!(
                outermost_scope(symbol),
                Scope::Named("TensileLite"),
                "{symbol}"
            );
        }
    }

    #[test]
    fn a_namespace_in_an_argument_is_not_the_scope() {
        for (symbol, scope) in [
            (
                "_ZNSt6vectorIN11TensileLite1XESaIS1_EED1Ev",
                Scope::Named("std"),
            ),
            ("_ZSt4swapIN11TensileLite1XEEvRT_S3_", Scope::Named("std")),
            (
                "?size@?$vector@VX@TensileLite@@@std@@QEBA_KXZ",
                Scope::Named("std"),
            ),
            ("_Z3runRN11TensileLite1XE", Scope::Global),
            ("?run@@YAXAEAVX@TensileLite@@@Z", Scope::Global),
            ("TensileLite_run", Scope::Unmangled),
        ] {
            assert_eq!(outermost_scope(symbol), scope, "{symbol}");
        }
    }

    #[test]
    fn finds_the_second_scope() {
        assert_eq!(second_scope("_ZTVN4llvm2cl6OptionE"), Some("cl"));
        assert_eq!(second_scope("?reset@Option@cl@llvm@@QEAAXXZ"), Some("cl"));
        assert_eq!(second_scope("_Z2clv"), None);
    }

    #[test]
    fn demangles_both_schemes() {
        assert_eq!(demangle("_ZN7origami4pickEi"), "origami::pick(int)");
        assert_eq!(
            demangle("?h@TensileLite@@YAHXZ"),
            "int __cdecl TensileLite::h(void)"
        );
        assert_eq!(demangle("_Z!"), "_Z!");
    }

    #[test]
    fn deep_nesting_does_not_overflow_the_stack() {
        for symbol in [
            format!("?f@@YAX{}H@Z", "PA".repeat(45)),
            format!("?f@@YAX{}H@Z", "PA".repeat(2000)),
            format!("_Z1f{}i", "P".repeat(4000)),
        ] {
            assert_eq!(outermost_scope(&symbol), Scope::Global);
            assert!(!demangle(&symbol).is_empty());
        }
    }

    #[test]
    fn a_name_that_would_explode_is_cut_to_its_scopes() {
        let unclosed = format!(
            "_ZN7origami4pickI{}",
            "ttC2It1lC4IRt3AZt1SStC2I4R3ASt".repeat(12)
        );
        let doublings = (1..36).map(|level| {
            let earlier = char::from_digit(level, 36).unwrap().to_ascii_uppercase();
            format!("S0_IS{earlier}_S{earlier}_E")
        });
        let doubling = format!("_ZN7origami4pickE1aIiiE{}", String::from_iter(doublings));
        for symbol in [unclosed, doubling] {
            assert_eq!(demangle(&symbol), "origami::pick...");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]
        #[test]
        fn any_name_can_be_classified(symbol in "(_Z|\\?)[NTVSZEAYHXhvct0-9_?@$é]{0,20}") {
            if let Scope::Named(scope) = outermost_scope(&symbol) {
                prop_assert!(scope == "std" || symbol.contains(scope));
            }
            second_scope(&symbol);
            demangle(&symbol);
        }
    }
}
