//! One fuzzer for every reader, since each would link the whole crate. `READER` chooses.
#![no_main]

use std::sync::LazyLock;

use tl_lint::__internal::fuzz;

macro_rules! readers {
    ($($name:ident)+) => { [$((stringify!($name), fuzz::$name as fn(&[u8]))),+] };
}

static READER: LazyLock<fn(&[u8])> = LazyLock::new(|| {
    let readers = readers! {
        yaml logic merge assembly python_tables arch cmake ninja catalog code_object
        fat_binary host_library mangled_name archive interpreter runnable_solution manifest
        version_script baseline rpm conda debian_control bench_log selection
    };
    let chosen = std::env::var("READER").unwrap_or_default();
    match readers.iter().find(|(name, _)| *name == chosen) {
        Some(&(_, reader)) => reader,
        None => panic!("set READER to one of {:?}", readers.map(|(name, _)| name)),
    }
});

libfuzzer_sys::fuzz_target!(
    // libFuzzer's own hook aborts on any panic, also on those of libyaml, which we catch.
    init: drop(std::panic::take_hook()),
    |bytes: &[u8]| READER(bytes)
);
