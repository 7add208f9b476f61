//! The built libraries in `corpus-fixtures/`. `UPDATE_FIXTURES=1` writes them again.

use std::fs;
use std::path::Path;

use crate::support::device::{bundle_for, elf};
use crate::support::library::{LITE_HELPERS, Library};
use crate::support::{Project, fixture};

fn good() -> Library {
    let library = Library::lite(&["gfx942", "gfx1100", "gfx1101"]);
    let lines = (library
        .0
        .keys()
        .filter(|name| name.starts_with("TensileLibrary") || name.starts_with("Kernels")))
    .map(|name| format!("/build/Tensile/library/{name}\n"));
    let manifest = lines.collect::<String>().into_bytes();
    library.with("TensileManifest.txt", manifest)
}

/// One fault of each kind that has been seen in a release.
fn bad() -> Library {
    let mut library = good().without("TensileLibrary_Type_HH_gfx942.dat");
    library
        .0
        .get_mut("TensileLibrary_Type_HH_gfx1100.co")
        .unwrap()
        .truncate(200);
    library
        .with(
            "Kernels.so-000-gfx1101.hsaco",
            elf("gfx1100", &LITE_HELPERS),
        )
        .with(
            "hipblasltTransform.hsaco",
            bundle_for(&["gfx942"], &["Transform_S"]),
        )
}

#[test]
fn the_committed_libraries_are_current() {
    for (folder, library) in [("built/good", good()), ("built/bad", bad())] {
        let folder = fixture(folder);
        if std::env::var_os("UPDATE_FIXTURES").is_some() {
            let _ = fs::remove_dir_all(&folder);
            fs::create_dir_all(&folder).unwrap();
            library
                .0
                .iter()
                .for_each(|(name, bytes)| fs::write(Path::new(&folder).join(name), bytes).unwrap());
        }
        let files = fs::read_dir(&folder).unwrap().map(Result::unwrap);
        let committed = files.map(|file| {
            (
                file.file_name().into_string().unwrap(),
                fs::read(file.path()).unwrap(),
            )
        });
        assert!(
            library.0 == committed.collect(),
            "{folder} is stale; run this test with UPDATE_FIXTURES=1"
        );
    }
}

#[test]
fn the_good_library_passes_the_gate_and_the_bad_one_shows_its_faults() {
    Project::new()
        .lint(&["--manifest", "--require-complete", &fixture("built/good")])
        .clean();
    let ran = bad()
        .project()
        .run(&["--manifest", "library", "--format=concise"]);
    insta::assert_snapshot!(ran.stdout);
}
