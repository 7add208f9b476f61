//! The interpreter's AVX2 and portable paths side by side, on one thread.
//!
//! `cargo bench --bench interpreter -- CATALOG...`, where each is a `.dat` file with its `.co`
//! beside it. Without any, it runs the small kernels of `corpus-fixtures/runnable`.
#![allow(clippy::print_stdout)]

use std::error::Error;
use std::path::PathBuf;
use std::time::Instant;

use tl_lint::__internal::interpreter::Workload;

const SOLUTIONS: usize = 24;
const SHORTEST_MEASUREMENT: f64 = 1.0;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments = std::env::args()
        .skip(1)
        .filter(|argument| !argument.starts_with("--"));
    let mut catalogs: Vec<_> = arguments.map(PathBuf::from).collect();
    if catalogs.is_empty() {
        let path =
            |gpu| format!("corpus-fixtures/runnable/library/TensileLibrary_{gpu}.yaml").into();
        catalogs.extend(["gfx942", "gfx1100"].map(path));
    }
    let best = if Workload::has_avx2() {
        "AVX2"
    } else {
        "no AVX2"
    };
    println!("Millions of wave instructions a second, decoding included");
    println!(
        "{best:>8} {:>9} {:>6} {:>13}  catalog",
        "portable", "ratio", "instructions"
    );
    for catalog in catalogs {
        let name = catalog.file_name().unwrap_or_default().display();
        let workload =
            Workload::new(&catalog, SOLUTIONS).map_err(|error| format!("{name}: {error}"))?;
        let (instructions, buffers) = workload.run(false)?;
        if workload.run(true)? != (instructions, buffers) {
            return Err(format!("{name}: the two paths give different results").into());
        }
        let (fast, portable) = (rate(&workload, false)?, rate(&workload, true)?);
        let ratio = fast / portable;
        println!("{fast:>8.1} {portable:>9.1} {ratio:>6.1} {instructions:>13}  {name}");
    }
    println!("Both paths left the same bytes in every buffer.");
    Ok(())
}

fn rate(workload: &Workload, portable: bool) -> Result<f64, String> {
    let (wall, start) = (Instant::now(), processor_seconds());
    let mut instructions = 0;
    loop {
        instructions += workload.run(portable)?.0;
        let spent = processor_seconds()
            .zip(start)
            .map(|(now, start)| now - start);
        let seconds = spent.unwrap_or(wall.elapsed().as_secs_f64());
        if seconds >= SHORTEST_MEASUREMENT {
            return Ok(instructions as f64 / seconds / 1e6);
        }
    }
}

/// Linux tells how long this thread has run, which other load disturbs less than the clock.
fn processor_seconds() -> Option<f64> {
    let statistics = std::fs::read_to_string("/proc/thread-self/schedstat").ok()?;
    Some(statistics.split(' ').next()?.parse::<f64>().ok()? / 1e9)
}
