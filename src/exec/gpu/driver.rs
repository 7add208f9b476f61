//! Loads a driver and lists its devices. Only `calls` and `vendor` know whose driver it is.
#![allow(unsafe_code)]

mod calls;
mod compiler;
mod handles;
#[cfg(test)]
mod header_tests;
mod library;
mod vendor;

use std::ffi::{CStr, CString};

use super::{Device, Error};
use calls::{DriverCalls, Status};
pub(super) use compiler::Compiler;
pub(super) use handles::{Context, Memory, Module};
pub(crate) use vendor::Vendor;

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
