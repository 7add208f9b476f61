//! A device library that is missing altogether.

use std::path::Path;

use crate::finding::{Occurrence, Severity, declare_rule};
use crate::model::layout::file_name;
use crate::model::product::Product;

declare_rule! {
    /// ## What it does
    /// Reports an installed rocBLAS, hipBLASLt or hipSPARSELt whose library folder is not where it
    /// looks, which is `<product>/library` beside the `.so` or DLL. Under `--manifest` it also
    /// reports paths that hold no device library at all. In a plain run it is a warning unless the
    /// host library's strings show that it was built with Tensile.
    ///
    /// ## Why it matters
    /// The host library links and loads, and then has no GEMM kernel for any GPU. On Windows the
    /// folder belongs under `bin`, not under `lib`.
    ///
    /// ## How to fix
    /// Install the library folder with the host library. If it comes in a package of its own, check
    /// the packages together with `--overlay`.
    MISSING_LIBRARY = "library/missing-library", Error
}

pub(crate) fn not_beside_host(host: &Path, product: Product, is_certain: bool) -> Occurrence {
    let folder = host.parent().map(file_name).unwrap_or_default();
    let message = format!(
        "`{}` has no device library: `{folder}/{}/library` is missing or empty, \
         so every GEMM will fail on every GPU",
        file_name(host),
        product.name()
    );
    MISSING_LIBRARY
        .in_file(host, message)
        .severity(if is_certain {
            Severity::Error
        } else {
            Severity::Warning
        })
        .help(
            "install the library folder there; \
             if it is in another package, name both with --overlay",
        )
}

pub(crate) fn none_at_all(path: &Path) -> Occurrence {
    MISSING_LIBRARY
        .in_file(
            path,
            "there is no device library here: \
         no folder holds `TensileLibrary*` catalogs",
        )
        .help(
            "give --manifest an install prefix, a library folder or its manifest; \
         if this is one, the build left the library out",
        )
}
