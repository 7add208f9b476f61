//! Copies files out of git's object store.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Component, Path, PathBuf};
use std::process::{Child, ChildStdin, ChildStdout, Stdio};

use super::repository::{Repository, fields, is_regular_file, pathspec, relative_path};
use crate::failure::Failure;
use crate::input::temporary::Temporary;

/// Why a blob of a partial clone cannot be read.
pub(crate) const ABSENT: &str =
    "a file's content is not in this clone, and tl-lint fetches nothing";

pub(crate) fn temporary_folder() -> Result<Temporary, Failure> {
    Temporary::folder()
        .map_err(|error| Failure::new(format!("cannot make a temporary folder: {error}")))
}

/// A regular file of a commit.
pub(crate) struct Blob {
    /// The file's path from the top of the repository.
    pub(crate) path: PathBuf,
    pub(crate) id: String,
}

impl Repository {
    /// The regular files of `commit` that are `path` or lie under it.
    pub(crate) fn blobs(&self, commit: &str, path: &Path) -> Result<Vec<Blob>, Failure> {
        let arguments = ["ls-tree", "-r", "-z", "--full-tree", commit, "--"].map(Path::new);
        let path = pathspec(path);
        let filter = Some(&*path).filter(|path| !path.as_os_str().is_empty());
        let listing = self.output(arguments.into_iter().chain(filter))?;
        let blobs = fields(&listing).filter_map(|record| {
            let (about, name) = record.split_at(memchr::memchr(b'\t', record)?);
            let (mode, id) = str::from_utf8(about).ok()?.split_once(" blob ")?;
            let path = relative_path(&name[1..]);
            let stays_inside = (path.components()).all(|part| matches!(part, Component::Normal(_)));
            (is_regular_file(mode) && stays_inside).then(|| Blob {
                path,
                id: id.to_owned(),
            })
        });
        Ok(blobs.collect())
    }

    /// Writes each blob to the path beside its id.
    pub(crate) fn write_blobs(&self, copies: &[(String, PathBuf)]) -> Result<(), Failure> {
        match self.write_present_blobs(copies)?[..] {
            [] => Ok(()),
            _ => Err(self.failure(ABSENT)),
        }
    }

    /// The same for the blobs that the clone has. Returns the paths of the others.
    pub(crate) fn write_present_blobs(
        &self,
        copies: &[(String, PathBuf)],
    ) -> Result<Vec<PathBuf>, Failure> {
        let write_all = || {
            let (mut blobs, mut absent) = (self.blob_reader()?, Vec::new());
            for (id, path) in copies {
                if let Some(folder) = path.parent() {
                    fs::create_dir_all(folder)?;
                }
                match blobs.read(id, |blob, _| io::copy(blob, &mut File::create(path)?)) {
                    Ok(written) => drop(written?),
                    Err(error) if error.kind() == io::ErrorKind::NotFound => {
                        absent.push(path.clone());
                        blobs = self.blob_reader()?;
                    }
                    Err(error) => return Err(error),
                }
            }
            Ok(absent)
        };
        write_all().map_err(|error: io::Error| self.failure(error))
    }

    pub(crate) fn blob_reader(&self) -> io::Result<BlobReader> {
        let mut command = self.command();
        command.args(["cat-file", "--batch"]);
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut git = command.stderr(Stdio::null()).spawn()?;
        let pipes = git.stdin.take().zip(git.stdout.take());
        let (requests, answers) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;
        Ok(BlobReader {
            git,
            requests,
            answers: BufReader::new(answers),
        })
    }
}

/// A git process that gives blobs as they are stored: no filter is applied.
pub(crate) struct BlobReader {
    git: Child,
    requests: ChildStdin,
    answers: BufReader<ChildStdout>,
}

impl BlobReader {
    /// Gives what `take` makes of a blob and its size. After an error, git may have ended.
    pub(crate) fn read<T>(
        &mut self,
        id: &str,
        take: impl FnOnce(&mut dyn Read, u64) -> T,
    ) -> io::Result<T> {
        self.requests.write_all(format!("{id}\n").as_bytes())?;
        let mut header = String::new();
        self.answers.read_line(&mut header)?;
        let size: u64 = (header.trim_end().split_once(" blob "))
            .and_then(|(_, size)| size.parse().ok())
            .ok_or_else(|| io::Error::new(io::ErrorKind::NotFound, ABSENT))?;
        let mut blob = (&mut self.answers).take(size);
        let taken = take(&mut blob, size);
        io::copy(&mut blob, &mut io::sink())?;
        self.answers.read_exact(&mut [0])?;
        Ok(taken)
    }
}

impl Drop for BlobReader {
    fn drop(&mut self) {
        // It only reads, and may be waiting to write an answer that nobody takes.
        let _ = self.git.kill();
        let _ = self.git.wait();
    }
}
