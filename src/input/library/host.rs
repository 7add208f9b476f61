//! What a host library has on the device side: its own code, and the folder that it loads.

use std::path::{Path, PathBuf};

use crate::formats::binary::BinaryError;
use crate::formats::bundle::Hashes;
use crate::formats::elf::Elf;
use crate::formats::kpack::{self, Reference};
use crate::input::workspace::Workspace;
use crate::model::code_object::{HostSections, ObjectFile};
use crate::model::layout::file_name;
use crate::model::product::Product;
use crate::model::shared_library::LibraryName;
use crate::model::target::TargetId;
use crate::paths::absolute;

/// The product whose own shared library `path` is.
pub(crate) fn host_product(path: &Path) -> Option<Product> {
    LibraryName::of_shared(file_name(path))?.product()
}

impl Workspace {
    /// The outer error is about the host library, and the inner one about its device code.
    pub(crate) fn read_host_code(
        &self,
        path: &Path,
        hashes: Hashes,
    ) -> Result<Result<Option<ObjectFile>, BinaryError>, BinaryError> {
        self.with_bytes(path, |region| {
            Ok(ObjectFile::parse_host(HostSections::find(region)?, hashes))
        })
    }

    /// The folder that `product`'s host library at `host` takes its catalogs from.
    pub(crate) fn device_library_of(&self, host: &Path, product: Product) -> Option<PathBuf> {
        let (folder, name) = (host.parent()?, product.name());
        // Debian puts a version between the product and `library`.
        let versions = self.names_in(&folder.join(name)).unwrap_or_default();
        let installed = [name.to_owned(), format!("../{name}")].into_iter();
        let versioned = versions
            .iter()
            .filter(|version| version.starts_with(|first: char| first.is_ascii_digit()));
        let built = [".", "Tensile", "../Tensile", "../../Tensile"].map(String::from);
        (installed
            .chain(versioned.map(|version| format!("{name}/{version}")))
            .chain(built))
        .map(|place| absolute(folder, &Path::new(&place).join("library")))
        .find(|place| {
            self.list_library(place)
                .is_ok_and(|library| library.files().next().is_some())
        })
    }

    /// Whether a host library's strings show that it opens Tensile's catalogs.
    pub(crate) fn opens_catalogs(&self, host: &Path) -> bool {
        let search = self.with_bytes(host, |region| {
            let elf = Elf::parse(region)?;
            let strings = elf
                .section_named(".rodata")
                .map(|section| elf.contents(section)?.head(64 << 20))
                .transpose()?;
            Ok(strings
                .is_some_and(|strings| memchr::memmem::find(&strings, b"TensileLibrary").is_some()))
        });
        search.unwrap_or(false)
    }

    /// The targets that the archives of a split host library hold its code for.
    pub(crate) fn kpack_targets(&self, host: &Path, reference: &Reference) -> Vec<String> {
        let folder = host.parent().unwrap_or(host);
        let archives = reference
            .kpack_search_paths
            .iter()
            .flat_map(|pattern| self.expand_gpu(&absolute(folder, Path::new(pattern))));
        // An archive that cannot be read serves no target, and is reported as a file of its own.
        let targets_in = |archive: PathBuf| {
            self.with_bytes(&archive, |region| {
                kpack::targets_of(region, &reference.kernel_name)
            })
        };
        archives.flat_map(targets_in).flatten().collect()
    }

    /// The files that `pattern` names, with any GPU in place of `@GFXARCH@`.
    fn expand_gpu(&self, pattern: &Path) -> Vec<PathBuf> {
        let (Some(folder), Some((before, after))) =
            (pattern.parent(), file_name(pattern).split_once("@GFXARCH@"))
        else {
            return vec![pattern.to_owned()];
        };
        let names_a_gpu = |name: &String| {
            let gpu = name
                .strip_prefix(before)
                .and_then(|rest| rest.strip_suffix(after));
            gpu.is_some_and(|gpu| gpu.parse::<TargetId>().is_ok())
        };
        let names = self.names_in(folder).unwrap_or_default();
        names
            .into_iter()
            .filter(names_a_gpu)
            .map(|name| folder.join(name))
            .collect()
    }
}
