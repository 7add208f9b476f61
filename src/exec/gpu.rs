//! Real GPUs, through HIP or CUDA.
//!
//! A driver is only ever loaded in a child process, because a kernel that faults can abort the
//! process that launched it, and one that hangs can only be stopped by ending it. [`Gpu`] is the
//! parent's side; it starts a new child whenever it has lost one.

mod child;
mod driver;
mod job;
mod protocol;
mod reference;
mod selftest;
mod worker;

use std::collections::HashSet;
use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::plan::Plan;
use child::Child;
pub(crate) use child::WORKER_COMMAND;
pub(crate) use driver::Vendor;
use job::Job;
use protocol::{Blobs, Reply, Request};
pub(crate) use reference::Reference;
pub(crate) use selftest::{Check, Speed, checks, speed};
pub(crate) use worker::serve;

/// How long a driver may take over anything but a shipped kernel.
const PATIENCE: Duration = Duration::from_secs(600);
/// A pessimistic rate for moving buffers to the device and back, which is not a kernel's time.
const BYTES_PER_SECOND: f64 = 50e6;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub(crate) enum Error {
    /// There is no library, no device, or no way to talk to one.
    #[error("{0}")]
    Unavailable(String),
    #[error("{call} failed with {status}")]
    Call { call: String, status: String },
    #[error("the kernel did not compile: {0}")]
    Compile(String),
    /// The driver refused a launch, or reported a failure when it ended.
    #[error("{0}")]
    Launch(String),
    #[error("the kernel wrote to {0}")]
    StrayWrite(String),
    #[error("the driver's process ended ({0})")]
    Died(String),
    #[error("the GPU did not finish within {0} s")]
    TimedOut(u64),
}

impl Error {
    /// Whether the code that the driver was given is to blame, rather than the machine.
    pub(crate) fn is_fault(&self) -> bool {
        matches!(
            self,
            Self::Launch(_) | Self::StrayWrite(_) | Self::Died(_) | Self::TimedOut(_)
        )
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Device {
    pub(crate) vendor: Vendor,
    pub(crate) ordinal: i32,
    pub(crate) name: String,
    /// A target id such as `gfx90a:sramecc+:xnack-`, or `sm_90`.
    pub(crate) architecture: String,
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            vendor,
            ordinal,
            name,
            architecture,
        } = self;
        write!(f, "{vendor} device {ordinal}, {name} ({architecture})")
    }
}

/// A vendor's devices. There is at least one: otherwise the error says why not.
pub(crate) fn devices(vendor: Vendor) -> Result<Vec<Device>, Error> {
    match Child::start()?.ask(&Request::Devices(vendor), &[], PATIENCE)? {
        (Reply::Devices(devices), _) => Ok(devices),
        _ => Err(protocol::unexpected_reply()),
    }
}

/// One device. Threads may share it; it does one thing at a time, so a fault has one cause.
pub(crate) struct Gpu {
    device: Device,
    session: Mutex<Option<Session>>,
    next_module: AtomicU64,
}

/// A child that has the device open, and the modules that it holds.
struct Session {
    child: Child,
    modules: HashSet<u64>,
}

/// A code object for a [`Gpu`]. It is loaded at its first use, and again after a fault.
pub(crate) struct Module<'a> {
    gpu: &'a Gpu,
    id: u64,
    image: &'a [u8],
}

impl Gpu {
    /// Nothing is started until the device is used.
    pub(crate) fn new(device: Device) -> Self {
        Self {
            device,
            session: Mutex::new(None),
            next_module: AtomicU64::new(0),
        }
    }

    pub(crate) fn device(&self) -> &Device {
        &self.device
    }

    /// Drivers take no length with an image, so `image` must have been read as a whole ELF.
    pub(crate) fn module<'a>(&'a self, image: &'a [u8]) -> Module<'a> {
        Module {
            gpu: self,
            id: self.new_module_id(),
            image,
        }
    }

    fn new_module_id(&self) -> u64 {
        self.next_module.fetch_add(1, Ordering::Relaxed)
    }

    /// Compiles HIP or CUDA source to a code object for this device.
    fn compile(&self, source: &str, options: Vec<String>) -> Result<Vec<u8>, Error> {
        let request = Request::Compile { options };
        let (_, mut blobs) =
            self.with_session(|s| s.child.ask(&request, &[source.as_bytes()], PATIENCE))?;
        blobs.pop().ok_or_else(protocol::unexpected_reply)
    }

    /// Sends a request that needs the module `id`, after loading that if the child lacks it.
    fn ask_with_module(
        &self,
        (id, image): (u64, &[u8]),
        request: &Request,
        blobs: &[&[u8]],
        limit: Duration,
    ) -> Result<(Reply, Blobs), Error> {
        self.with_session(|session| {
            if !session.modules.contains(&id) {
                session
                    .child
                    .ask(&Request::Load { module: id }, &[image], PATIENCE)?;
                session.modules.insert(id);
            }
            session.child.ask(request, blobs, limit)
        })
    }

    /// Runs a job, and returns the median time of its rounds and the contents of its buffers.
    fn run(
        &self,
        (module, image): (u64, &[u8]),
        job: Job,
        contents: &[&[u8]],
        limit: Duration,
    ) -> Result<(Duration, Blobs), Error> {
        let bytes: usize = contents.iter().map(|bytes| bytes.len()).sum();
        let limit = limit.saturating_add(Duration::from_secs_f64(bytes as f64 / BYTES_PER_SECOND));
        match self.ask_with_module(
            (module, image),
            &Request::Run { module, job },
            contents,
            limit,
        )? {
            (Reply::Ran(time), buffers) => Ok((time, buffers)),
            _ => Err(protocol::unexpected_reply()),
        }
    }

    fn with_session<T>(
        &self,
        work: impl FnOnce(&mut Session) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let mut slot = self.lock();
        let mut session = match slot.take() {
            Some(session) => session,
            None => self.open().map_err(|error| {
                Error::Unavailable(format!("cannot open {}: {error}", self.device))
            })?,
        };
        let result = work(&mut session);
        // After a fault the driver refuses every call, and other memory may be damaged.
        if !matches!(&result, Err(error) if error.is_fault()) {
            *slot = Some(session);
        }
        result
    }

    fn open(&self) -> Result<Session, Error> {
        let mut child = Child::start()?;
        child.ask(&Request::Open(self.device.clone()), &[], PATIENCE)?;
        Ok(Session {
            child,
            modules: HashSet::new(),
        })
    }

    fn lock(&self) -> MutexGuard<'_, Option<Session>> {
        // A session is out of its slot while in use, so a panic leaves nothing half done.
        self.session.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Module<'_> {
    /// Has the driver load the code object, and returns those of `kernels` that it cannot find.
    pub(crate) fn missing_kernels(
        &self,
        kernels: Vec<String>,
    ) -> Result<Vec<(String, Error)>, Error> {
        let request = Request::LookUp {
            module: self.id,
            kernels,
        };
        match self
            .gpu
            .ask_with_module((self.id, self.image), &request, &[], PATIENCE)?
        {
            (Reply::Missing(kernels), _) => Ok(kernels),
            _ => Err(protocol::unexpected_reply()),
        }
    }

    /// Launches a plan between guard bytes. Returns its buffers, of which only the writable ones
    /// are filled.
    pub(crate) fn execute(&self, plan: &Plan, limit: Duration) -> Result<Vec<Vec<u8>>, Error> {
        let contents: Vec<&[u8]> = plan.buffers.iter().map(|b| &b.contents.bytes[..]).collect();
        Ok(self
            .gpu
            .run((self.id, self.image), Job::from(plan), &contents, limit)?
            .1)
    }
}

impl Drop for Module<'_> {
    fn drop(&mut self) {
        let mut slot = self.gpu.lock();
        if let Some(session) = slot.as_mut()
            && session.modules.remove(&self.id)
            && session
                .child
                .ask(&Request::Unload { module: self.id }, &[], PATIENCE)
                .is_err()
        {
            *slot = None;
        }
    }
}
