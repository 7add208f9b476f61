//! The parent's handle on a worker process.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Seek, SeekFrom};
use std::process::{self, ChildStdin, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use super::Error;
use super::protocol::{self, Blobs, Reply, Request};

/// The hidden subcommand that makes this program a worker.
pub(crate) const WORKER_COMMAND: &str = "__gpu-worker";

/// How long a worker gets to end. One that is stuck inside a driver may never do so.
pub(super) const GRACE: Duration = Duration::from_secs(5);
/// How much of the end of a dead worker's standard error is searched for the cause.
const LAST_WORDS_BYTES: u64 = 1024;

pub(super) struct Child {
    process: process::Child,
    /// Closing this tells the worker to end.
    requests: Option<BufWriter<ChildStdin>>,
    replies: Receiver<(Result<Reply, Error>, Blobs)>,
    stderr: File,
}

impl Child {
    pub(super) fn start() -> Result<Self, Error> {
        Self::spawn()
            .map_err(|error| Error::Unavailable(format!("cannot start the GPU worker: {error}")))
    }

    fn spawn() -> io::Result<Self> {
        let stderr = tempfile::tempfile()?;
        let (stdout, stdout_writer) = io::pipe()?;
        let (sender, replies) = mpsc::channel();
        thread::Builder::new().spawn(move || {
            let mut stdout = BufReader::new(stdout);
            while protocol::read(&mut stdout).is_ok_and(|reply| sender.send(reply).is_ok()) {}
        })?;
        let shows_output = std::env::var_os("TL_LINT_DRIVER_OUTPUT").is_some_and(|v| !v.is_empty());
        let mut process = Command::new(std::env::current_exe()?)
            .arg(WORKER_COMMAND)
            .stdin(Stdio::piped())
            .stdout(stdout_writer)
            .stderr(if shows_output {
                Stdio::inherit()
            } else {
                stderr.try_clone()?.into()
            })
            .spawn()?;
        let requests = process.stdin.take().map(BufWriter::new);
        Ok(Self {
            process,
            requests,
            replies,
            stderr,
        })
    }

    /// Sends a request, and waits up to `limit` for the reply.
    pub(super) fn ask(
        &mut self,
        request: &Request,
        blobs: &[&[u8]],
        limit: Duration,
    ) -> Result<(Reply, Blobs), Error> {
        let sent = self
            .requests
            .as_mut()
            .map(|pipe| protocol::write(pipe, request, blobs));
        if !matches!(sent, Some(Ok(()))) {
            return Err(self.cause_of_death());
        }
        match self.replies.recv_timeout(limit) {
            Ok((reply, blobs)) => Ok((reply?, blobs)),
            Err(RecvTimeoutError::Disconnected) => Err(self.cause_of_death()),
            Err(RecvTimeoutError::Timeout) => {
                self.kill();
                Err(Error::TimedOut(limit.as_secs()))
            }
        }
    }

    fn cause_of_death(&mut self) -> Error {
        let status = self
            .stop()
            .map_or("no longer answering".into(), |status| status.to_string());
        Error::Died(match self.last_words() {
            Some(words) => format!("{status}: {words}"),
            None => status,
        })
    }

    /// The last line of standard error, where AMD's runtime describes a fault before it aborts.
    fn last_words(&mut self) -> Option<String> {
        let length = self.stderr.metadata().ok()?.len();
        self.stderr
            .seek(SeekFrom::Start(length.saturating_sub(LAST_WORDS_BYTES)))
            .ok()?;
        let mut tail = Vec::new();
        self.stderr.read_to_end(&mut tail).ok()?;
        let tail = String::from_utf8_lossy(&tail);
        let lines = || tail.lines().map(str::trim).rev();
        // Notes about a core dump may follow the line that matters.
        let fault = lines().find(|line| line.contains("fault") || line.contains("HSA_STATUS"));
        fault
            .or_else(|| lines().find(|line| !line.is_empty()))
            .map(String::from)
    }

    /// Lets the worker end by itself, so that tools attached to it can report, or else ends it.
    fn stop(&mut self) -> Option<ExitStatus> {
        self.requests = None;
        let status = self.wait();
        if status.is_none() {
            self.kill();
        }
        status
    }

    fn kill(&mut self) {
        // This only fails if the process has ended already.
        let _ = self.process.kill();
        self.wait();
    }

    fn wait(&mut self) -> Option<ExitStatus> {
        let start = Instant::now();
        loop {
            match self.process.try_wait() {
                Ok(None) if start.elapsed() < GRACE => thread::sleep(Duration::from_millis(1)),
                outcome => return outcome.ok().flatten(),
            }
        }
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.stop();
    }
}
