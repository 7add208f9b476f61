//! C++ symbol names, as the Itanium ABI and MSVC spell them.

mod itanium;
mod msvc;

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
        itanium::scope(encoding)
    } else if symbol.starts_with('?') {
        msvc::scope(symbol)
    } else {
        return Scope::Unmangled;
    };
    scope.map_or(Scope::Global, Scope::Named)
}

/// The outermost scope of an Itanium name, or its own name if it has no scope.
pub(crate) fn outermost_name(symbol: &str) -> &str {
    let encoding = symbol.strip_prefix("_Z");
    encoding.and_then(itanium::outermost_name).unwrap_or(symbol)
}

/// The scope or name that lies directly inside the outermost scope: `cl` in `llvm::cl::opt`.
pub(crate) fn second_scope(symbol: &str) -> Option<&str> {
    if symbol.starts_with('?') {
        return msvc::scopes(symbol)?.into_iter().nth(1);
    }
    itanium::second_scope(symbol.strip_prefix("_Z")?)
}

/// The name as it is written in source. One that is too deep or too long is cut to its scopes,
/// and one that is no C++ name stays as it is.
pub(crate) fn demangle(symbol: &str) -> String {
    let demangled = if let Some(encoding) = symbol.strip_prefix("_Z") {
        itanium::demangle(symbol).or_else(|| itanium::leading_scopes(encoding))
    } else if symbol.starts_with('?') {
        msvc::demangle(symbol)
    } else {
        None
    };
    demangled.unwrap_or_else(|| symbol.to_owned())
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
