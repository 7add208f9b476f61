//! Runs the assembler that the user names, with the arguments that the build gives it.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use super::temporary::Temporary;
use crate::model::custom_kernel::{Assembled, LIBRARY_VERSION, SOURCE_NAME};

/// A `.rept` can keep an assembler busy for ever. The largest real kernels take seconds.
const TIME_LIMIT: Duration = Duration::from_secs(300);
const POLL: Duration = Duration::from_millis(5);

/// Assembles and links `source` in a temporary folder. An error is the program's, not the source's.
pub(crate) fn assemble(
    program: &Path,
    source: &[u8],
    target: &str,
    is_wave32: bool,
) -> io::Result<Assembled> {
    let temporary = Temporary::folder()?;
    let folder = temporary.path();
    let [input, output, log]: [PathBuf; 3] =
        [SOURCE_NAME, "kernel.co", "log"].map(|it| folder.join(it));
    fs::write(&input, source)?;
    let mut child = Command::new(program)
        .args(["-x", "assembler", "--target=amdgcn-amd-amdhsa"])
        .arg(format!("-mcode-object-version={LIBRARY_VERSION}"))
        .arg(format!("-mcpu={target}"))
        .arg(match is_wave32 {
            true => "-mno-wavefrontsize64",
            false => "-mwavefrontsize64",
        })
        .args([&input, Path::new("-o"), &output])
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(File::create(&log)?)
        .spawn()?;
    let deadline = Instant::now() + TIME_LIMIT;
    let status = loop {
        match child.try_wait()? {
            Some(status) => break status,
            None if Instant::now() < deadline => std::thread::sleep(POLL),
            None => {
                child.kill().and_then(|()| child.wait())?;
                let seconds = TIME_LIMIT.as_secs();
                return Ok(Err(format!("error: no result after {seconds} seconds")));
            }
        }
    };
    if status.success() {
        let lacking = |_| io::Error::other("it reports success, but writes no code object");
        return fs::read(&output).map(Ok).map_err(lacking);
    }
    let messages = String::from_utf8_lossy(&fs::read(&log)?).into_owned();
    // The folder's name differs from run to run.
    let messages = messages.replace(&*folder.join("").to_string_lossy(), "");
    Ok(Err(match messages.trim().is_empty() {
        true => format!("error: the assembler ended with {status}"),
        false => messages,
    }))
}
