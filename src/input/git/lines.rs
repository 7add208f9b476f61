//! Git's ordinary merge of three files.

use std::path::Path;
use std::process::{Command, Stdio};

use crate::failure::Failure;

/// The merged text, and whether it is free of conflicts; or why git merges no such files.
pub(crate) fn merge_lines(
    [base, ours, theirs]: [&Path; 3],
) -> Result<Result<(Vec<u8>, bool), String>, Failure> {
    let output = Command::new("git")
        .args([
            "merge-file",
            "--stdout",
            "-L",
            "ours",
            "-L",
            "base",
            "-L",
            "theirs",
            "--",
        ])
        .args([ours, base, theirs])
        .stdin(Stdio::null())
        .output()
        .map_err(|error| Failure::new(format!("cannot run git: {error}")))?;
    // Up to 127, the status counts the conflicts.
    Ok(match output.status.code() {
        Some(conflicts @ 0..=127) => Ok((output.stdout, conflicts == 0)),
        _ => Err(String::from_utf8_lossy(&output.stderr).trim().to_owned()),
    })
}
