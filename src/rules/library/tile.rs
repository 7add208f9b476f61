//! The tile that a solution is launched for, against the one that its kernel computes.

use std::path::Path;

use crate::finding::{Report, Severity, declare_rule};
use crate::model::catalog::Catalog;
use crate::model::kernel_name::tile_in;

declare_rule! {
    /// ## What it does
    /// Checks a solution's `macroTile` and `depthU` against the `MT` part of its kernel's name,
    /// such as `MT128x64x32`. Custom kernels are named freely, and are left out. Another `depthU`
    /// alone is a warning, except in a Stream-K solution.
    ///
    /// ## Why it matters
    /// The host counts workgroups by the catalog's tile, and the kernel works by its own. Part of
    /// the result is then left unwritten, or workgroups start outside it. Stream-K divides its
    /// work by `depthU` in the same way.
    ///
    /// ## How to fix
    /// Build the catalog and the code object again, from the same logic.
    WRONG_TILE = "library/wrong-tile", Error
}

pub(super) fn check(path: &Path, catalog: &Catalog, report: &mut Report) {
    for solution in &catalog.solutions {
        let mapping = &solution.mapping;
        let stated = [
            mapping.macro_tile[0],
            mapping.macro_tile[1],
            mapping.depth_u,
        ];
        // An absent or zero extent is for the schema to report.
        if mapping.is_custom || solution.lists_its_launch || stated.contains(&0) {
            continue;
        }
        let stated = stated.map(i64::from);
        let named = tile_in(&solution.kernel).filter(|_| solution.kernel.starts_with("Cijk_"));
        let Some(built) = named.filter(|&built| built != stated) else {
            continue;
        };
        let (cause, severity) = match stated[..2] == built[..2] && !mapping.is_stream_k {
            true => ("depth", Severity::Warning),
            false => ("tile", Severity::Error),
        };
        let [stated, built] = [stated, built].map(|[m, n, k]| format!("{m}x{n}x{k}"));
        let message = format!(
            "solution {} ({}) is launched for tiles of {stated}, but its kernel computes {built}: `{}`",
            solution.index,
            solution.problem.describe(),
            solution.kernel
        );
        report.add(
            WRONG_TILE
                .in_file(path, message)
                .subject(&*solution.kernel)
                .cause(cause)
                .severity(severity)
                .help("build the catalog and the code object again, from the same logic"),
        );
    }
}
