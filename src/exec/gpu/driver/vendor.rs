//! All that differs between HIP and CUDA apart from the names of functions: libraries, a few
//! constants, and how a device is described and chosen.

use std::ffi::{CStr, OsString, c_int, c_void};
use std::path::PathBuf;
use std::{env, fmt, ptr};

use serde::{Deserialize, Serialize};

use super::calls::{CudaCalls, HipCalls, Status};
use super::library::{Call, Library};
use super::{Driver, Error, text_before_nul};

/// The versions of `hipDeviceProp_t`, newest first: the function that fills it, and the offset
/// of its `gcnArchName`. Later releases keep the function of each earlier layout.
pub(super) const HIP_PROPERTIES: [(&str, usize); 2] = [
    ("hipGetDevicePropertiesR0600", 1160),
    ("hipGetDeviceProperties", 396),
];
/// Room for any version of `hipDeviceProp_t`.
pub(super) const HIP_PROPERTIES_BYTES: usize = 4096;
/// The attributes that hold the major and minor compute capability.
pub(super) const CUDA_CAPABILITY: [c_int; 2] = [75, 76];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Vendor {
    Hip,
    Cuda,
}

impl Vendor {
    pub(crate) const ALL: [Self; 2] = [Self::Hip, Self::Cuda];

    /// The tag that ends the list of a launch's arguments.
    pub(super) fn arguments_end(self) -> usize {
        match self {
            Self::Hip => 3,
            Self::Cuda => 0,
        }
    }

    /// Stops the compiler from fusing the epilogue's arithmetic, which the CPU does not do.
    pub(super) fn compiler_options(self) -> &'static [&'static str] {
        match self {
            Self::Hip => &["-O3", "-ffp-contract=off"],
            Self::Cuda => &["--fmad=false"],
        }
    }

    pub(super) fn driver_library(self) -> Result<Library, Error> {
        match self {
            Self::Hip => Library::open(
                "the HIP runtime",
                "TL_LINT_HIP_LIBRARY",
                &self.places(HIP_RUNTIMES),
            ),
            Self::Cuda => Library::open(
                "the CUDA driver",
                "TL_LINT_CUDA_LIBRARY",
                &self.places(CUDA_DRIVERS),
            ),
        }
    }

    pub(super) fn compiler_library(self) -> Result<Library, Error> {
        match self {
            Self::Hip => {
                // Before HIP 5.3 the compiler is part of the runtime.
                let places = self.places(&[HIP_COMPILERS, HIP_RUNTIMES].concat());
                Library::open("the hipRTC library", "TL_LINT_HIPRTC_LIBRARY", &places)
            }
            Self::Cuda => Library::open(
                "the NVRTC library",
                "TL_LINT_NVRTC_LIBRARY",
                &self.places(CUDA_COMPILERS),
            ),
        }
    }

    /// Each name for the system's loader to find, and then each in the vendor's installation.
    fn places(self, names: &[&str]) -> Vec<OsString> {
        let (variable, default, folder) = match self {
            Self::Hip => ("ROCM_PATH", "/opt/rocm", "lib"),
            Self::Cuda => ("CUDA_PATH", "/usr/local/cuda", "lib64"),
        };
        let root = env::var_os(variable).filter(|root| !root.is_empty());
        let root = PathBuf::from(root.unwrap_or_else(|| default.into()));
        let folder = root.join(if cfg!(windows) { "bin" } else { folder });
        let installed = names.iter().map(|name| folder.join(name).into());
        names.iter().map(OsString::from).chain(installed).collect()
    }
}

const HIP_RUNTIMES: &[&str] = if cfg!(windows) {
    &["amdhip64_7.dll", "amdhip64_6.dll", "amdhip64.dll"]
} else {
    &[
        "libamdhip64.so",
        "libamdhip64.so.7",
        "libamdhip64.so.6",
        "libamdhip64.so.5",
    ]
};
const HIP_COMPILERS: &[&str] = &[
    "libhiprtc.so",
    "libhiprtc.so.7",
    "libhiprtc.so.6",
    "libhiprtc.so.5",
];
const CUDA_DRIVERS: &[&str] = if cfg!(windows) {
    &["nvcuda.dll"]
} else {
    &["libcuda.so.1"]
};
const CUDA_COMPILERS: &[&str] = if cfg!(windows) {
    &["nvrtc64_130_0.dll", "nvrtc64_120_0.dll"]
} else {
    &["libnvrtc.so", "libnvrtc.so.13", "libnvrtc.so.12"]
};

impl fmt::Display for Vendor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Hip => "HIP",
            Self::Cuda => "CUDA",
        })
    }
}

type GetProperties = unsafe extern "C" fn(*mut c_void, c_int) -> Status;

/// The calls that only one vendor has.
pub(super) enum Setup {
    Hip {
        calls: HipCalls,
        properties: Call<GetProperties>,
        architecture_at: usize,
    },
    Cuda(CudaCalls),
}

impl Setup {
    pub(super) fn find(library: &Library, vendor: Vendor) -> Result<Self, Error> {
        if vendor == Vendor::Cuda {
            return Ok(Self::Cuda(CudaCalls::find(library, vendor)?));
        }
        // SAFETY: both versions take a structure to fill and a device.
        let [new, old] = HIP_PROPERTIES.map(|(name, at)| Ok((unsafe { library.find(name) }?, at)));
        let (properties, architecture_at) = new.or(old)?;
        Ok(Self::Hip {
            calls: HipCalls::find(library, vendor)?,
            properties,
            architecture_at,
        })
    }

    pub(super) fn status_name(&self, status: Status) -> Option<&CStr> {
        let mut name = ptr::null();
        // SAFETY: both give a static string, or null for a status that they do not know.
        unsafe {
            match self {
                Self::Hip { calls, .. } => name = (calls.status_name.function)(status),
                Self::Cuda(calls) => _ = (calls.status_name.function)(status, &raw mut name),
            }
            (!name.is_null()).then(|| CStr::from_ptr(name))
        }
    }

    /// What the compiler calls the device's architecture.
    pub(super) fn architecture(&self, driver: &Driver, device: c_int) -> Result<String, Error> {
        match self {
            Self::Hip {
                properties,
                architecture_at,
                ..
            } => {
                #[repr(align(16))]
                struct Properties([u8; HIP_PROPERTIES_BYTES]);
                let mut filled = Properties([0; _]);
                // SAFETY: the buffer is larger than the structure, and aligned for it.
                let status = unsafe { (properties.function)((&raw mut filled).cast(), device) };
                driver.check(properties.name, status)?;
                Ok(text_before_nul(&filled.0[*architecture_at..]))
            }
            Self::Cuda(CudaCalls { attribute, .. }) => {
                let [major, minor] = CUDA_CAPABILITY.map(|which| {
                    let mut value = 0;
                    // SAFETY: `value` outlives the call.
                    let status = unsafe { (attribute.function)(&raw mut value, which, device) };
                    driver.check(attribute.name, status).map(|()| value)
                });
                Ok(format!("sm_{}{}", major?, minor?))
            }
        }
    }

    pub(super) fn make_current(&self, driver: &Driver, device: c_int) -> Result<(), Error> {
        // SAFETY: the device is the driver's own handle, and `context` outlives the calls.
        unsafe {
            match self {
                Self::Hip {
                    calls: HipCalls { set_device, .. },
                    ..
                } => driver.check(set_device.name, (set_device.function)(device)),
                Self::Cuda(CudaCalls {
                    retain_context: retain,
                    set_context,
                    ..
                }) => {
                    let mut context = ptr::null_mut();
                    driver.check(retain.name, (retain.function)(&raw mut context, device))?;
                    driver.check(set_context.name, (set_context.function)(context))
                }
            }
        }
    }
}
