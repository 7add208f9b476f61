//! One entry point for each reader. None may panic, hang or exhaust memory on any input.

pub fn baseline(bytes: &[u8]) {
    crate::settings::baseline::parse_bytes(bytes);
}

/// Reads YAML, and holds our reader to the general parser: twice, so that it meets lines that it
/// knows.
pub fn yaml(bytes: &[u8]) {
    use crate::formats::yaml::{agrees, interned::Store};

    let mut store = Store::default();
    if agrees(bytes, &mut store) {
        agrees(bytes, &mut store);
    } else {
        let _ = crate::formats::yaml::Tree::parse(bytes);
    }
}

/// A logic file, through every rule that needs no other file.
pub fn logic(bytes: &[u8]) {
    use crate::input::source::Source;
    use crate::model::logic::{Logic, LogicDialect, LogicReader};
    use crate::rules::logic::{File, check};

    let source = Source {
        text: bytes.to_vec().into(),
        ..Source::default()
    };
    let mut reader = LogicReader::default();
    let Ok(parsed) = reader.parse(bytes) else {
        return;
    };
    let dialect = LogicDialect::guess(&parsed, parsed.likely_dialect(None));
    let Ok(logic) = Logic::new(&parsed, &dialect) else {
        return;
    };
    let rules = crate::rules::all();
    let ids: Vec<_> = rules
        .iter()
        .map(|rule| rule.id.to_owned())
        .filter(|id| id.starts_with("logic/"))
        .collect();
    let Ok(selection) = crate::settings::Selection::new(&rules, &ids) else {
        return;
    };
    let path = "/asm_full/gfx950_id75a3/Equality/gfx950_Cijk_Ailk_Bljk_HHS_BH.yaml".as_ref();
    let hashes = logic.table.sorted_key_hashes();
    check(
        &File::new(path, &source, &logic, &hashes, &selection, true),
        &mut Default::default(),
    );
}

/// A log of bench lines, and the same text as one `--problem`.
pub fn bench_log(bytes: &[u8]) {
    use crate::model::product::Product;
    use crate::model::workload::{Log, Workload};

    let logs = [Some("log".to_owned()), None].map(|name| Log {
        name,
        text: String::from_utf8_lossy(bytes).into_owned(),
    });
    let workload = Workload::read(&logs, Some(Product::HipBlasLt));
    for (call, _) in workload.calls_by_problem() {
        workload.problems[call.problem].to_string();
    }
}

/// One catalog, as the master of gfx942 and as its shard `shard`, which are asked a few problems.
pub fn selection(bytes: &[u8]) {
    use crate::model::library::{Folder, Library, LibraryFile, name::Role};
    use crate::model::selection::{Card, Selector};
    use crate::model::target::TargetId;
    use crate::model::workload::{Log, Workload};

    const LINES: &str = "hipblaslt-bench --transA T -m 100 -n 64 -k 64
hipblaslt-bench --transA T -m 4000000000 -n 1 -k 0 --batch_count 7 --bias_vector
rocblas-bench -f gemm_strided_batched -r s --transposeA T -m 128 -n 64 -k 64 --batch_count 3";
    let files = [
        ("TensileLibrary_lazy_gfx942.dat", Role::Master),
        ("shard.dat", Role::Shard),
    ];
    let files = files.map(|(name, role)| (name.to_owned(), LibraryFile::new(name.into(), role, 1)));
    let library = Library {
        root: Folder {
            path: "library".into(),
            target: None,
            files: files.into(),
            has_generic_sibling: false,
        },
        subfolders: Vec::new(),
    };
    let log = Log {
        name: Some("log".to_owned()),
        text: LINES.to_owned(),
    };
    let problems = Workload::read(&[log], None).problems;
    for gpu in library.resolve(&[TargetId::bare("gfx942")]) {
        let read = |_: &LibraryFile| Ok(bytes.to_vec());
        let selector = Selector::new(&gpu, Card::best_known("gfx942"), false, &read);
        selector.other_cards();
        selector.answer_all(&problems, &|_| true);
    }
}

/// Three versions of a logic file, with a form feed between them. If they merge, the result is
/// YAML whichever side wins its conflicts.
pub fn merge(bytes: &[u8]) {
    use crate::formats::conflict::{OURS, THEIRS, marked, settled};

    let text = String::from_utf8_lossy(bytes);
    let [base, ours, theirs] = Vec::from_iter(text.splitn(3, '\x0c'))[..] else {
        return;
    };
    if let Ok(merged) = crate::model::merge::merge("a.yaml".as_ref(), [base, ours, theirs]) {
        marked(&merged.text, &|number, _| {
            merged.conflicts[number].subject.clone()
        });
        for side in [OURS, THEIRS] {
            let text = settled(&merged.text, side);
            assert!(crate::formats::yaml::Tree::parse(text.as_bytes()).is_ok());
        }
    }
}

/// A custom kernel's source, through its rules.
pub fn assembly(bytes: &[u8]) {
    use crate::model::custom_kernel::{CustomKernel, KernelSupport};
    use crate::model::{dialect::Dialect, tables::Tables};
    use crate::rules::custom_kernel::{config, interface, limits, source, target};

    static SUPPORT: std::sync::LazyLock<KernelSupport> =
        std::sync::LazyLock::new(|| KernelSupport::new(None, None, &[]));

    let (kernel, mut report) = (
        CustomKernel::parse("Plain_gfx950.s".as_ref(), bytes),
        Default::default(),
    );
    target::check(&kernel, &[], false, &mut report);
    source::check(&kernel, bytes, false, &mut report);
    limits::check(&kernel, &mut report);
    let version_5 = std::slice::from_ref(Tables::bundled(Dialect::Lite));
    interface::check(&kernel, version_5, &SUPPORT, &mut report);
    config::check(
        &kernel,
        bytes,
        &Dialect::ALL.map(Tables::bundled).map(Clone::clone),
        &mut report,
    );
}

/// The bytes are a checkout's `GlobalParameters.py`, and its other modules import all from that.
pub fn python_tables(bytes: &[u8]) {
    // With every table there, no bundled one is copied in and written out for each input.
    const EMPTY_TABLES: &str = "__version__ = '5.0.0'
globalParameters = {'SupportedISA': []}
validParameters = {}
defaultBenchmarkCommonParameters = []
defaultInternalSupportParams = {}
defaultProblemType = {}
defaultAnalysisParameters = {}
TYPE_PROPERTIES = {}
validGEMMTypes = []
validMFMA = {}
architectureMap = {}
";
    let text = format!("{EMPTY_TABLES}{}", String::from_utf8_lossy(bytes));
    let files = |path: &str| match path {
        // `run.py` and the header are searched, not parsed.
        "Common/GlobalParameters.py" | "run.py" => Some(text.clone()),
        _ if path.ends_with(".hpp") => Some(text.clone()),
        _ if path.ends_with("/__init__.py") => None,
        _ => Some("from Tensile.Common.GlobalParameters import *".to_owned()),
    };
    if let Some(reading) = crate::model::tables::read_package(&files)
        && reading.gaps.is_empty()
    {
        reading.tables.to_schema();
    }
}

/// The bytes are a package's config file, and every file that it includes.
pub fn cmake(bytes: &[u8]) {
    use std::path::Path;

    use crate::model::cmake_package::{CmakePackage, Files};

    struct Everywhere(String);
    impl Files for Everywhere {
        fn text(&self, _: &Path) -> Option<String> {
            Some(self.0.clone())
        }

        fn names_in(&self, _: &Path) -> Vec<String> {
            vec!["x-targets-release.cmake".to_owned()]
        }
    }
    let files = Everywhere(String::from_utf8_lossy(bytes).into_owned());
    CmakePackage::read("x", Path::new("/lib/cmake/x/x-config.cmake"), &files);
}

/// The bytes are a `build.ninja`, and every file that it includes.
pub fn ninja(bytes: &[u8]) {
    if let Ok(graph) =
        crate::formats::ninja::Graph::parse("build.ninja", &mut |_| Ok(bytes.to_vec()))
    {
        crate::model::ninja::NinjaBuild::new("/build/build.ninja".as_ref(), graph).plugin_uses();
    }
}

/// An ELF or a PE file.
pub fn host_library(bytes: &[u8]) {
    let _ = crate::formats::host_library::LinkTables::read(crate::formats::binary::Region::memory(
        bytes,
    ));
}

pub fn mangled_name(bytes: &[u8]) {
    use crate::formats::mangling;

    let symbol = String::from_utf8_lossy(bytes);
    mangling::outermost_scope(&symbol);
    mangling::outermost_name(&symbol);
    mangling::second_scope(&symbol);
    mangling::demangle(&symbol);
}

pub fn version_script(bytes: &[u8]) {
    let _ = crate::model::export_list::ExportList::parse(
        "exports.map".as_ref(),
        &String::from_utf8_lossy(bytes),
    );
}

/// A package file of any format. Nothing is written.
pub fn archive(bytes: &[u8]) {
    use crate::formats::archive::Format;
    read_archive(Format::from_content(bytes).unwrap_or(Format::Tar), bytes);
}

/// An RPM package, with the cpio archive in it.
pub fn rpm(bytes: &[u8]) {
    read_archive(crate::formats::archive::Format::Rpm, bytes);
}

pub fn conda(bytes: &[u8]) {
    read_archive(crate::formats::archive::Format::Conda, bytes);
}

fn read_archive(format: crate::formats::archive::Format, bytes: &[u8]) {
    let _ = crate::formats::archive::read(format, std::io::Cursor::new(bytes), &mut |_| Ok(()));
}

pub fn arch(bytes: &[u8]) {
    use crate::model::arch::{Lists, cmake, cpp};
    let (text, mut lists) = (String::from_utf8_lossy(bytes), Lists::default());
    cmake::read(cmake::ARCHITECTURES_FILE.as_ref(), &text, &mut lists);
    for header in cpp::HEADERS {
        cpp::read(header.as_ref(), &text, &mut lists);
    }
}

/// ELF images, their notes, plain and compressed bundles, and kpack archives.
pub fn code_object(bytes: &[u8]) {
    use crate::formats::{binary::Region, bundle::Hashes};
    use crate::model::code_object::{ObjectFile, load_image};
    let _ = ObjectFile::parse(Region::memory(bytes), Hashes::Verify(&Default::default()));
    if let Ok(Some((image, object))) = load_image(
        Region::memory(bytes),
        &crate::model::target::TargetId::bare("gfx942"),
    ) {
        for metadata in object
            .kernels()
            .iter()
            .filter_map(|kernel| kernel.metadata.as_ref())
        {
            let _ = metadata.arguments(Region::memory(&image));
        }
    }
}

/// The device code of an ELF or PE host library.
pub fn fat_binary(bytes: &[u8]) {
    use crate::formats::{binary::Region, bundle::Hashes};
    use crate::model::code_object::{HostSections, ObjectFile};
    if let Ok(sections) = HostSections::find(Region::memory(bytes)) {
        let _ = ObjectFile::parse_host(sections, Hashes::Verify(&Default::default()));
    }
}

/// Every kind of catalog, as MessagePack or YAML, and the helper names of its solutions.
pub fn catalog(bytes: &[u8]) {
    use crate::model::catalog::{Catalog, ExtOps, Mapping};
    let from_yaml = crate::formats::yaml::to_msgpack(bytes);
    for bytes in std::iter::once(bytes).chain(from_yaml.as_deref()) {
        let _ = (Mapping::parse(bytes), ExtOps::parse(bytes));
        for solution in Catalog::parse(bytes)
            .iter()
            .flat_map(|catalog| &catalog.solutions)
        {
            let _ = crate::model::library::helpers::of(solution);
        }
    }
}

pub fn manifest(bytes: &[u8]) {
    use crate::model::manifest::{Manifest, Syntax};
    for syntax in [Syntax::Paths, Syntax::Md5sums, Syntax::Record] {
        let manifest = Manifest::parse(bytes, syntax);
        let depth = manifest.common_depth();
        for line in &manifest.lines {
            let _ = (line.below(depth), line.in_library("library".as_ref()));
            let _ = line.checksum.as_ref().map(|it| it.spells(&[0; 16]));
        }
    }
}

/// The control file of a Debian package.
pub fn debian_control(bytes: &[u8]) {
    let control = crate::formats::debian::Control::new(bytes);
    let _ = control.replaces(&control);
}

pub use amdgpu::fuzz::interpreter;

/// One solution of a catalog, as MessagePack, the problems that it would be run on, and its launch.
pub fn runnable_solution(bytes: &[u8]) {
    use crate::exec::image::Signature;
    use crate::exec::solution::{Conventions, Kernels, Numbering, Solution};

    // Making larger operands would take all of the fuzzer's time.
    const LARGEST_EXTENT: usize = 160;
    let Ok(solution) = Solution::parse(bytes, "gfx942") else {
        return;
    };
    let arguments = [
        "Gemm info",
        "kernel info0",
        "kernel info1",
        "numWG",
        "SizesFree0",
        "alpha",
    ];
    let signature = Signature::packed(arguments.map(|name| (name, 4)));
    let kernels = Kernels {
        signature: &signature,
        helpers: None,
    };
    for case in solution.cases(None, 0).iter().flatten().take(1) {
        let size = case.first().size;
        if size.m.max(size.n).max(size.k) * size.batch <= LARGEST_EXTENT {
            let operands = case.inputs(0);
            for &grid in solution.grids() {
                let numbering = Numbering::Original;
                let _ = solution.plan(case, &operands, Conventions { grid, numbering }, &kernels);
            }
        }
    }
}
