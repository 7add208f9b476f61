//! A host library among Tensile's products: whose it is, and what its symbols belong to.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::formats::host::{Format, HostLibrary, Symbol};
use crate::formats::mangling::{self, Scope};
use crate::model::product::Product;

#[derive(Debug)]
pub(crate) struct SharedLibrary {
    pub(crate) path: PathBuf,
    pub(crate) name: LibraryName,
    pub(crate) tables: HostLibrary,
}

impl SharedLibrary {
    pub(crate) fn new(path: &Path, tables: HostLibrary) -> Self {
        let file_name = path.file_name().unwrap_or_default().to_string_lossy();
        let name = (tables.soname.as_deref().and_then(LibraryName::of_shared))
            .or_else(|| LibraryName::of_shared(&file_name))
            .unwrap_or_else(|| LibraryName::new(&file_name));
        Self {
            path: path.to_owned(),
            name,
            tables,
        }
    }

    pub(crate) fn file_name(&self) -> std::borrow::Cow<'_, str> {
        self.path.file_name().unwrap_or_default().to_string_lossy()
    }

    pub(crate) fn is_elf(&self) -> bool {
        self.tables.format == Format::Elf
    }

    /// The exports that come from the library's source, not from the toolchain.
    pub(crate) fn exports(&self) -> impl Iterator<Item = &Symbol> {
        self.tables
            .exports
            .iter()
            .filter(|symbol| !is_from_toolchain(&symbol.name))
    }

    pub(crate) fn needs_library_of(&self, part: &str) -> bool {
        self.tables
            .needed
            .iter()
            .filter_map(|name| LibraryName::of_shared(name))
            .any(|name| name.owns(part))
    }

    /// Whether the library holds or calls Tensile's host code, whatever it is called.
    pub(crate) fn uses_tensile(&self) -> bool {
        let mut symbols = self.exports().chain(&self.tables.imports);
        symbols.any(|symbol| matches!(namespace(&symbol.name), Some("Tensile" | "TensileLite")))
    }
}

/// The libraries that one needs, directly or through others.
#[derive(Debug, Default)]
pub(crate) struct Closure {
    pub(crate) found: Vec<Arc<SharedLibrary>>,
    /// The `DT_NEEDED` names that are not at hand.
    pub(crate) absent: Vec<String>,
}

/// What stays of a library's file name across versions, platforms and repackaging:
/// `rocblas` for `librocblas.so.4.4`, `rocblas.dll` and a wheel's `librocblas-1a2b3c4d.so`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct LibraryName(String);

impl LibraryName {
    fn new(file_name: &str) -> Self {
        let lower = file_name.to_ascii_lowercase();
        let stem = lower.split('.').next().unwrap_or_default();
        let stem = stem.strip_prefix("lib").unwrap_or(stem);
        let is_tag = |tag: &str| {
            tag == "d" || (tag.len() == 8 && tag.bytes().all(|byte| byte.is_ascii_hexdigit()))
        };
        Self(
            stem.rsplit_once('-')
                .filter(|(_, tag)| is_tag(tag))
                .map_or(stem, |(name, _)| name)
                .to_owned(),
        )
    }

    /// `None` unless the name is `*.so`, `*.so.<version>` or `*.dll`.
    pub(crate) fn of_shared(file_name: &str) -> Option<Self> {
        let is_version = |part: &&str| part.starts_with(|first: char| first.is_ascii_digit());
        let extension = file_name.rsplit('.').find(|part| !is_version(part))?;
        let is_shared = extension == "so" || extension.eq_ignore_ascii_case("dll");
        (is_shared && extension.len() < file_name.len()).then(|| Self::new(file_name))
    }

    /// `None` unless the name is that of a static library.
    pub(crate) fn of_archive(file_name: &str) -> Option<Self> {
        (file_name.ends_with(".a") || file_name.ends_with(".lib")).then(|| Self::new(file_name))
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.0
    }

    pub(crate) fn product(&self) -> Option<Product> {
        Product::named(&self.0)
    }

    /// Whether this is the part's own library, as `libtensilelite-host.so` is `TensileLite`'s.
    pub(crate) fn owns(&self, part: &str) -> bool {
        const OF_LLVM: [&str; 5] = ["clang", "lto", "remarks", "lld", "mlir"];
        self.0.contains(&part.to_ascii_lowercase())
            || (part == "llvm" && OF_LLVM.iter().any(|name| self.0.starts_with(name)))
    }

    /// Whether a tree with this library is a whole ROCm, toolchain or system.
    pub(crate) fn is_platform(&self) -> bool {
        ["amdhip64", "hsa-runtime", "amd_comgr", "llvm-", "clang"]
            .iter()
            .any(|name| self.0.starts_with(name))
            || matches!(self.0.as_str(), "c" | "llvm" | "stdc++")
    }
}

/// The outermost scope of a C++ symbol, and `llvm` for LLVM's C interface.
pub(crate) fn namespace(symbol: &str) -> Option<&str> {
    match mangling::outermost_scope(symbol) {
        Scope::Named(scope) => Some(scope),
        Scope::Unmangled if symbol.starts_with("LLVM") => Some("llvm"),
        Scope::Unmangled | Scope::Global => None,
    }
}

/// Whether the symbol is part of LLVM's option parser or of one of its registries.
pub(crate) fn is_llvm_global_state(symbol: &str) -> bool {
    namespace(symbol) == Some("llvm")
        && (symbol.starts_with("LLVMInitialize")
            || matches!(
                symbol,
                "LLVMParseCommandLineOptions" | "LLVMGetFirstTarget" | "LLVMGetGlobalPassRegistry"
            )
            || mangling::second_scope(symbol).is_some_and(|inner| {
                matches!(inner, "cl" | "TargetRegistry" | "PassRegistry" | "Registry")
                    || (inner.starts_with("getThe") && inner.ends_with("Target"))
            }))
}

/// Whether the symbol is a virtual table, or a static variable of a function.
pub(crate) fn is_vtable_or_static(symbol: &str) -> bool {
    ["_ZTV", "_ZZ", "_ZGV"]
        .iter()
        .any(|prefix| symbol.starts_with(prefix))
}

/// Whether the symbol is in a product's own code, under its public or its internal name.
pub(crate) fn is_of_product(symbol: &str, product: Product) -> bool {
    let internal = match product {
        Product::HipBlasLt => "rocblaslt",
        Product::HipSparseLt => "rocsparselt",
        Product::RocBlas => "rocblas",
    };
    let name = mangling::outermost_name(symbol)
        .trim_start_matches('_')
        .to_ascii_lowercase();
    name.starts_with(product.name()) || name.starts_with(internal)
}

/// Whether the linker, the HIP compiler or an instrumented build makes or supplies the symbol.
pub(crate) fn is_from_toolchain(symbol: &str) -> bool {
    const PREFIXES: [&str; 13] = [
        "__hip_cuid_",
        "__hip_fatbin",
        "__hip_gpubin_handle",
        "__bss_",
        "__start_",
        "__stop_",
        "__asan_",
        "__odr_asan",
        "__ubsan_",
        "__tsan_",
        "__sanitizer_",
        "__gcov",
        "__llvm_prof",
    ];
    matches!(
        symbol,
        "_init" | "_fini" | "_end" | "_edata" | "_etext" | "__end__" | "_bss_end__"
    ) || PREFIXES.iter().any(|prefix| symbol.starts_with(prefix))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_library_keeps_its_name_across_versions_and_packagings() {
        for file in [
            "librocblas.so",
            "librocblas.so.4.4.60404",
            "rocblas.DLL",
            "librocblas-1a2b3c4d.so.4",
            "librocblas-d.so",
        ] {
            assert_eq!(
                LibraryName::of_shared(file).unwrap().product(),
                Some(Product::RocBlas),
                "{file}"
            );
        }
        for file in [
            "Kernels.so-000-gfx942.hsaco",
            "librocblas.so.4.debug",
            "librocblas.a",
            "so",
        ] {
            assert_eq!(LibraryName::of_shared(file), None, "{file}");
        }
    }

    #[test]
    fn product_symbols_are_told_by_their_outermost_name() {
        for symbol in [
            "hipblasLtMatmul",
            "_ZN13hipblaslt_ext4Gemm3runEv",
            "_Z16rocblaslt_matmulv",
        ] {
            assert!(is_of_product(symbol, Product::HipBlasLt), "{symbol}");
        }
        for symbol in [
            "hipblasCreate",
            "rocblas_sgemm",
            "_ZNSt6vectorIN13hipblaslt_ext1XEED1Ev",
        ] {
            assert!(!is_of_product(symbol, Product::HipBlasLt), "{symbol}");
        }
    }
}
