//! Builds the library that `tl-lint emulate` gives a program. The binary embeds it, so that it comes
//! with every way of installing.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

const SHIM: &str = "src/exec/emulator/shim";

#[allow(clippy::print_stdout)]
fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={SHIM}");
    // The main thread reads files too, and Windows would give it only 1 MiB of stack.
    if env::var("CARGO_CFG_TARGET_ENV")? == "msvc" {
        println!("cargo::rustc-link-arg-bins=/STACK:{}", 8 << 20);
    }
    if env::var("CARGO_CFG_TARGET_OS")? != "linux" {
        return Ok(());
    }
    let (shim, out) = (Path::new(SHIM), env::var("OUT_DIR")?);
    let out = Path::new(&out);
    let calls = fs::read_to_string(shim.join("calls.txt"))?;
    let calls = calls
        .split_whitespace()
        .map(|name| format!("CALL({name})\n"));
    fs::write(out.join("calls.h"), String::from_iter(calls))?;

    // A program asks for symbols by version. The loader accepts a symbol that has none, but warns
    // unless the library lists the version.
    let hip = (4..=9).flat_map(|major| (0..=9).map(move |minor| format!("hip_{major}.{minor}")));
    let versions = hip.chain(["ROCTX_4.1".to_owned()]).map(|it| it + " {};\n");
    fs::write(out.join("versions"), String::from_iter(versions))?;

    let mut compiler = cc::Build::new()
        .opt_level(0)
        .debug(false)
        .pic(true)
        .static_crt(false)
        .try_get_compiler()?
        .to_command();
    compiler.args(["-shared", "-s", "-pthread", "-I"]).arg(out);
    compiler
        .args(["-Xlinker", "--version-script", "-Xlinker"])
        .arg(out.join("versions"));
    compiler
        .arg(shim.join("shim.c"))
        .arg("-o")
        .arg(out.join("shim.so"));
    match compiler.status()?.success() {
        true => Ok(()),
        false => Err(format!("{compiler:?} failed").into()),
    }
}
