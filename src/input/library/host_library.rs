//! What a host library has on the device side: its own code, the folder that it loads, and the
//! strings that show how it reads that.

use std::path::{Path, PathBuf};

use crate::formats::binary::{BinaryError, Region};
use crate::formats::bundle::Hashes;
use crate::formats::elf::Elf;
use crate::formats::host_library::LinkTables;
use crate::formats::kpack::{self, Held, Reference};
use crate::formats::pe::{self, Pe};
use crate::input::workspace::Workspace;
use crate::model::code_object::{HostSections, ObjectFile};
use crate::model::host_library::strings::HostStrings;
use crate::model::layout::file_name;
use crate::model::product::Product;
use crate::model::target::TargetId;
use crate::paths::absolute;

/// The most read-only data that is searched for strings. The products have about 1 MiB.
const MAX_SEARCHED_BYTES: u64 = 64 << 20;

impl Workspace {
    /// Reads the device code inside a host library. The outer error is about the host library, and
    /// the inner one about its device code.
    pub(crate) fn read_host_code(
        &self,
        path: &Path,
        hashes: Hashes<'_>,
    ) -> Result<Result<Option<ObjectFile>, BinaryError>, BinaryError> {
        self.with_bytes(path, |region| {
            Ok(ObjectFile::parse_host(HostSections::find(region)?, hashes))
        })
    }

    /// The folder that `product`'s host library at `host` takes its catalogs from.
    pub(crate) fn device_library_of(&self, host: &Path, product: Product) -> Option<PathBuf> {
        let (folder, name) = (host.parent()?, product.name());
        let installed = [name.to_owned(), format!("../{name}")];
        let versioned = self.version_folders(host, product);
        let built = [".", "Tensile", "../Tensile", "../../Tensile"].map(String::from);
        (installed.into_iter().chain(versioned).chain(built))
            .map(|place| absolute(folder, &Path::new(&place).join("library")))
            .find(|place| self.holds_library(place))
    }

    /// The folders `<product>/<version>` beside `host`, those of its own major version first.
    /// Debian has them so that several versions can be installed side by side.
    fn version_folders(&self, host: &Path, product: Product) -> Vec<String> {
        let product = product.name();
        let names = self.names_in(&host.with_file_name(product));
        let mut versions = Vec::from_iter(names.unwrap_or_default());
        versions.retain(|name| name.starts_with(|first: char| first.is_ascii_digit()));
        // `librocblas`, `so`, and then the version.
        let major = file_name(host).split('.').nth(2);
        versions.sort_by_key(|version| version.split('.').next() != major);
        (versions
            .iter()
            .map(|version| format!("{product}/{version}")))
        .collect()
    }

    /// The strings of a product's host library, with those of a Tensile library beside it that it
    /// links. What cannot be read adds none, and is reported as a host library.
    pub(crate) fn host_strings(&self, host: &Path) -> HostStrings {
        let mut strings = HostStrings::default();
        let mut add = |path: &Path| {
            self.with_bytes(path, |binary| {
                let tables = LinkTables::read(binary).unwrap_or_default();
                if let Some(data) = read_only_data(binary)?
                    && data.len() <= MAX_SEARCHED_BYTES
                {
                    strings.add(&data.read_all()?, &tables);
                }
                Ok(tables.needed)
            })
        };
        let needed = add(host).unwrap_or_default();
        if let Some(name) = needed.iter().find(|name| name.contains("tensile")) {
            _ = add(&host.with_file_name(file_name(Path::new(name))));
        }
        strings
    }

    /// Where a split host library says that its device code went.
    pub(crate) fn kpack_reference(&self, host: &Path) -> Option<Reference> {
        let reference = self.with_bytes(host, |region| HostSections::find(region)?.reference());
        reference.ok().flatten()
    }

    /// The archives on the search paths of a split host library.
    pub(crate) fn kpack_archives(&self, host: &Path, reference: &Reference) -> Vec<PathBuf> {
        let folder = host.parent().unwrap_or(host);
        (reference.kpack_search_paths.iter())
            .flat_map(|pattern| self.expand_gpu(&absolute(folder, Path::new(pattern))))
            .collect()
    }

    /// What an archive holds of one `binary`, or of any.
    pub(crate) fn held_in_kpack(
        &self,
        archive: &Path,
        binary: Option<&str>,
    ) -> Result<Vec<Held>, BinaryError> {
        self.with_bytes(archive, |region| kpack::held_of(region, binary))
    }

    /// What the archives of a split host library hold of its code.
    pub(crate) fn kpack_entries(&self, host: &Path, reference: &Reference) -> Vec<Held> {
        // An archive that cannot be read serves no target, and is reported as a file of its own.
        (self.kpack_archives(host, reference).iter())
            .flat_map(|archive| self.held_in_kpack(archive, Some(&reference.kernel_name)))
            .flatten()
            .collect()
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

fn read_only_data(binary: Region<'_>) -> Result<Option<Region<'_>>, BinaryError> {
    if binary.signature()?.starts_with(pe::MAGIC) {
        return Pe::parse(binary)?.map_or(Ok(None), |pe| pe.contents_of(b".rdata\0\0"));
    }
    let elf = Elf::parse(binary)?;
    (elf.section_named(".rodata").map(|it| elf.contents(it))).transpose()
}
