//! The host libraries of two releases, and their exports.

use rustc_hash::FxHashMap;

use crate::formats::host_library::Symbol;
use crate::model::host_library::HostLibrary;

/// Each library with its counterpart, the earlier release first. Where a release has several
/// versions of one library, those with one soname go together.
pub(crate) fn pair_hosts([old, mut new]: [Vec<HostLibrary>; 2]) -> Vec<[Option<HostLibrary>; 2]> {
    let mut pairs = Vec::from_iter(old.into_iter().map(|library| [Some(library), None]));
    for needs_soname in [true, false] {
        for pair in &mut pairs {
            if let [Some(before), after @ None] = pair {
                let position = new.iter().position(|it| {
                    it.name == before.name
                        && (!needs_soname || it.tables.soname == before.tables.soname)
                });
                *after = position.map(|position| new.remove(position));
            }
        }
    }
    pairs.extend(new.into_iter().map(|library| [None, Some(library)]));
    pairs
}

/// The exports of `own` that a program cannot bind to in any of `others`, sorted by name.
pub(crate) fn exports_only_in<'l>(
    own: &'l HostLibrary,
    others: &[&HostLibrary],
) -> Vec<&'l Symbol> {
    let mut versions = FxHashMap::<_, Vec<_>>::default();
    for symbol in others.iter().flat_map(|library| library.exports()) {
        versions
            .entry(&symbol.name)
            .or_default()
            .push(&symbol.version);
    }
    // The loader compares versions only where both ends have one.
    let is_elsewhere = |symbol: &Symbol| {
        let mut theirs = versions.get(&symbol.name).into_iter().flatten();
        theirs.any(|&it| it.is_none() || symbol.version.is_none() || *it == symbol.version)
    };
    let mut only = Vec::from_iter(own.exports().filter(|symbol| !is_elsewhere(symbol)));
    only.sort_by_key(|symbol| &symbol.name);
    only
}
