//! Safe handles over a driver's calls. Nothing here knows which vendor it talks to.
#![allow(unsafe_code)]

mod calls;
mod compiler;
#[cfg(test)]
mod header_tests;
mod vendor;

use std::ffi::{CStr, CString, c_void};
use std::ptr;
use std::rc::Rc;

use super::{Device, Error};
use calls::{DriverCalls, Handle, Status};
pub(super) use compiler::Compiler;
pub(crate) use vendor::Vendor;

/// Tags of the list that passes a kernel's arguments as one buffer.
const ARGUMENTS_POINTER: usize = 1;
const ARGUMENTS_SIZE: usize = 2;
/// What a driver answers where there is no device.
const NO_DEVICE: Status = 100;

/// Makes a call, and turns its status into a result that names it.
macro_rules! call {
    ($api:expr, $call:ident($($argument:expr),*)) => {{
        let call = &$api.calls.$call;
        $api.check(call.name, (call.function)($($argument),*))
    }};
}
use call;

struct Driver {
    vendor: Vendor,
    calls: DriverCalls,
    setup: vendor::Setup,
}

impl Driver {
    fn load(vendor: Vendor) -> Result<Self, Error> {
        let library = vendor.driver_library()?;
        let calls = DriverCalls::find(&library, vendor)?;
        Ok(Self {
            vendor,
            calls,
            setup: vendor::Setup::find(&library, vendor)?,
        })
    }

    fn check(&self, call: &str, status: Status) -> Result<(), Error> {
        if status == 0 {
            return Ok(());
        }
        Err(failed(call, status, self.setup.status_name(status)))
    }

    fn count_devices(&self) -> Result<i32, Error> {
        let mut count = 0;
        // SAFETY: 0 is the only valid flag, and `count` outlives the call.
        unsafe {
            let init = &self.calls.init;
            let status = (init.function)(0);
            // Without a device, HIP 5 fails here with a status that does not say so.
            if (self.calls.device_count.function)(&raw mut count) == NO_DEVICE {
                self.check(self.calls.device_count.name, NO_DEVICE)?;
            }
            self.check(init.name, status)?;
            call!(self, device_count(&raw mut count))?;
        }
        Ok(count)
    }

    fn device_handle(&self, ordinal: i32) -> Result<i32, Error> {
        let mut handle = 0;
        // SAFETY: `handle` outlives the call.
        unsafe { call!(self, device_get(&raw mut handle, ordinal)) }?;
        Ok(handle)
    }

    fn device(&self, ordinal: i32) -> Result<Device, Error> {
        let handle = self.device_handle(ordinal)?;
        let mut name = [0u8; 256];
        // SAFETY: the length is that of the buffer.
        unsafe {
            call!(
                self,
                device_name(name.as_mut_ptr().cast(), name.len() as i32, handle)
            )
        }?;
        let architecture = self.setup.architecture(self, handle)?;
        Ok(Device {
            vendor: self.vendor,
            ordinal,
            name: text_before_nul(&name),
            architecture,
        })
    }
}

pub(super) fn devices(vendor: Vendor) -> Result<Vec<Device>, Error> {
    let driver = Driver::load(vendor)?;
    let no_device = |why| Error::Unavailable(format!("the {vendor} runtime finds no device{why}"));
    match driver.count_devices() {
        Ok(0) => Err(no_device(String::new())),
        Ok(count) => (0..count).map(|ordinal| driver.device(ordinal)).collect(),
        Err(error) => Err(no_device(format!(": {error}"))),
    }
}

/// A device that the calling thread has made current.
pub(super) struct Context(Rc<Driver>);

impl Context {
    pub(super) fn open(device: &Device) -> Result<Self, Error> {
        let driver = Driver::load(device.vendor)?;
        driver.count_devices()?;
        driver
            .setup
            .make_current(&driver, driver.device_handle(device.ordinal)?)?;
        Ok(Self(Rc::new(driver)))
    }

    pub(super) fn load(&self, image: Vec<u8>) -> Result<Module, Error> {
        let mut handle = ptr::null_mut();
        // SAFETY: the driver reads as far as the image's headers say, and `Gpu::module` requires
        // that these have been checked against its length. The module keeps the image alive.
        unsafe { call!(self.0, module_load(&raw mut handle, image.as_ptr().cast())) }?;
        Ok(Module {
            driver: Rc::clone(&self.0),
            handle,
            _image: image,
        })
    }

    pub(super) fn allocate(&self, size: usize) -> Result<Memory, Error> {
        let mut address = 0;
        // SAFETY: `address` outlives the call. CUDA refuses a size of 0.
        unsafe { call!(self.0, allocate(&raw mut address, size.max(1))) }?;
        Ok(Memory {
            driver: Rc::clone(&self.0),
            address,
            size,
        })
    }

    /// Waits for all launches.
    pub(super) fn synchronize(&self) -> Result<(), Error> {
        // SAFETY: the call takes nothing.
        unsafe { call!(self.0, synchronize()) }
    }
}

pub(super) struct Module {
    driver: Rc<Driver>,
    handle: Handle,
    /// HIP may read the image again when a kernel is first used.
    _image: Vec<u8>,
}

impl Module {
    pub(super) fn function(&self, name: &str) -> Result<Function<'_>, Error> {
        let (name, mut handle) = (c_string(name)?, ptr::null_mut());
        // SAFETY: the module is loaded, and the name ends in NUL.
        unsafe {
            call!(
                self.driver,
                module_function(&raw mut handle, self.handle, name.as_ptr())
            )
        }?;
        Ok(Function {
            module: self,
            handle,
        })
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        // SAFETY: the module is loaded, and its functions have gone. A failure leaks it, at worst.
        let _ = unsafe { call!(self.driver, module_unload(self.handle)) };
    }
}

pub(super) struct Function<'a> {
    module: &'a Module,
    handle: Handle,
}

impl Function<'_> {
    /// Starts the kernel. `grid` counts workgroups.
    pub(super) fn launch(
        &self,
        [x, y, z]: [u32; 3],
        threads: u32,
        mut arguments: Vec<u8>,
    ) -> Result<(), Error> {
        let driver = &self.module.driver;
        let mut size = arguments.len();
        let mut extra: [*mut c_void; 5] = [
            ptr::without_provenance_mut(ARGUMENTS_POINTER),
            arguments.as_mut_ptr().cast(),
            ptr::without_provenance_mut(ARGUMENTS_SIZE),
            (&raw mut size).cast(),
            ptr::without_provenance_mut(driver.vendor.arguments_end()),
        ];
        let (stream, parameters) = (ptr::null_mut(), ptr::null_mut());
        // SAFETY: the driver copies the arguments before it returns. What the kernel does cannot
        // be vouched for, which is why this process is a worker that holds nothing else.
        unsafe {
            call!(
                driver,
                launch(
                    self.handle,
                    x,
                    y,
                    z,
                    threads,
                    1,
                    1,
                    0,
                    stream,
                    parameters,
                    extra.as_mut_ptr()
                )
            )
        }
    }
}

/// An allocation on the device.
pub(super) struct Memory {
    driver: Rc<Driver>,
    address: usize,
    size: usize,
}

impl Memory {
    pub(super) fn address(&self) -> u64 {
        self.address as u64
    }

    pub(super) fn write(&self, offset: usize, bytes: &[u8]) -> Result<(), Error> {
        let Some(to) = self.start_of(offset, bytes.len()) else {
            return Ok(());
        };
        // SAFETY: both ranges have that many bytes.
        unsafe {
            call!(
                self.driver,
                copy_to_device(to, bytes.as_ptr().cast(), bytes.len())
            )
        }
    }

    pub(super) fn read(&self, offset: usize, length: usize) -> Result<Vec<u8>, Error> {
        let mut bytes = vec![0; length];
        if let Some(from) = self.start_of(offset, length) {
            // SAFETY: both ranges have that many bytes.
            unsafe {
                call!(
                    self.driver,
                    copy_to_host(bytes.as_mut_ptr().cast(), from, length)
                )
            }?;
        }
        Ok(bytes)
    }

    /// The address of a range, unless it is empty.
    fn start_of(&self, offset: usize, length: usize) -> Option<usize> {
        assert!(
            offset <= self.size && length <= self.size - offset,
            "a copy leaves its allocation"
        );
        (length > 0).then_some(self.address + offset)
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        // SAFETY: the address came from `allocate`. A failure leaks it, at worst.
        let _ = unsafe { call!(self.driver, free(self.address)) };
    }
}

fn c_string(text: impl Into<Vec<u8>>) -> Result<CString, Error> {
    CString::new(text).map_err(|_| Error::Unavailable("a name for the driver holds a NUL".into()))
}

fn text_before_nul(bytes: &[u8]) -> String {
    let end = memchr::memchr(0, bytes).unwrap_or(bytes.len());
    String::from_utf8_lossy(&bytes[..end]).trim().into()
}

fn failed(call: &str, status: Status, name: Option<&CStr>) -> Error {
    let name = name.map_or("an unknown status".into(), |name| {
        name.to_string_lossy().into()
    });
    Error::Call {
        call: call.into(),
        name,
        status,
    }
}
