//! The C functions that HIP and CUDA have in common: one declaration, and two names.

use std::ffi::{c_char, c_int, c_uint, c_void};

use super::library::{Call, Library};
use super::{Error, Vendor};

/// 0 is success.
pub(super) type Status = c_int;
/// A module, function, stream, context or program.
pub(super) type Handle = *mut c_void;
/// A pointer in HIP and an integer in CUDA; the host never follows it.
type DeviceAddress = usize;

/// Declares a table of functions. Each has a name for every vendor that the table serves.
macro_rules! calls {
    ($table:ident {
        $($field:ident: $($vendor:ident $name:literal)|+ => fn($($argument:ty),*) -> $result:ty;)*
    }) => {
        pub(super) struct $table {
            $(pub(super) $field: Call<unsafe extern "C" fn($($argument),*) -> $result>,)*
        }

        impl $table {
            pub(super) fn find(library: &Library, vendor: Vendor) -> Result<Self, Error> {
                Ok(Self {
                    $($field: {
                        let names = [$((Vendor::$vendor, $name)),+];
                        let own = names.iter().find(|(owner, _)| *owner == vendor);
                        // SAFETY: `header_tests` holds each declaration to the vendor's header.
                        unsafe { library.find(own.unwrap_or(&names[0]).1) }?
                    },)*
                })
            }

            /// The vendor, name and shape of each function.
            #[cfg(test)]
            pub(super) fn declarations() -> Vec<(Vendor, &'static str, String)> {
                use super::header_tests::Shape;
                let mut all = Vec::new();
                $(
                    let shape = [<$result>::shape(), $(<$argument>::shape()),*].join(" ");
                    $(all.push((Vendor::$vendor, $name, shape.clone()));)+
                )*
                all
            }
        }
    };
}

calls!(DriverCalls {
    init: Hip "hipInit" | Cuda "cuInit" => fn(c_uint) -> Status;
    device_count: Hip "hipGetDeviceCount" | Cuda "cuDeviceGetCount" => fn(*mut c_int) -> Status;
    device_get: Hip "hipDeviceGet" | Cuda "cuDeviceGet" => fn(*mut c_int, c_int) -> Status;
    device_name: Hip "hipDeviceGetName" | Cuda "cuDeviceGetName"
        => fn(*mut c_char, c_int, c_int) -> Status;
    module_load: Hip "hipModuleLoadData" | Cuda "cuModuleLoadData"
        => fn(*mut Handle, *const c_void) -> Status;
    module_function: Hip "hipModuleGetFunction" | Cuda "cuModuleGetFunction"
        => fn(*mut Handle, Handle, *const c_char) -> Status;
    module_unload: Hip "hipModuleUnload" | Cuda "cuModuleUnload" => fn(Handle) -> Status;
    allocate: Hip "hipMalloc" | Cuda "cuMemAlloc_v2" => fn(*mut DeviceAddress, usize) -> Status;
    free: Hip "hipFree" | Cuda "cuMemFree_v2" => fn(DeviceAddress) -> Status;
    copy_to_device: Hip "hipMemcpyHtoD" | Cuda "cuMemcpyHtoD_v2"
        => fn(DeviceAddress, *const c_void, usize) -> Status;
    copy_to_host: Hip "hipMemcpyDtoH" | Cuda "cuMemcpyDtoH_v2"
        => fn(*mut c_void, DeviceAddress, usize) -> Status;
    launch: Hip "hipModuleLaunchKernel" | Cuda "cuLaunchKernel"
        => fn(Handle, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, Handle, *mut Handle,
              *mut Handle) -> Status;
    synchronize: Hip "hipDeviceSynchronize" | Cuda "cuCtxSynchronize" => fn() -> Status;
});

calls!(CompilerCalls {
    create: Hip "hiprtcCreateProgram" | Cuda "nvrtcCreateProgram"
        => fn(*mut Handle, *const c_char, *const c_char, c_int, *const *const c_char,
              *const *const c_char) -> Status;
    compile: Hip "hiprtcCompileProgram" | Cuda "nvrtcCompileProgram"
        => fn(Handle, c_int, *const *const c_char) -> Status;
    log_size: Hip "hiprtcGetProgramLogSize" | Cuda "nvrtcGetProgramLogSize"
        => fn(Handle, *mut usize) -> Status;
    log: Hip "hiprtcGetProgramLog" | Cuda "nvrtcGetProgramLog" => fn(Handle, *mut c_char) -> Status;
    code_size: Hip "hiprtcGetCodeSize" | Cuda "nvrtcGetCUBINSize" => fn(Handle, *mut usize) -> Status;
    code: Hip "hiprtcGetCode" | Cuda "nvrtcGetCUBIN" => fn(Handle, *mut c_char) -> Status;
    destroy: Hip "hiprtcDestroyProgram" | Cuda "nvrtcDestroyProgram" => fn(*mut Handle) -> Status;
    status_name: Hip "hiprtcGetErrorString" | Cuda "nvrtcGetErrorString"
        => fn(Status) -> *const c_char;
});

calls!(HipCalls {
    set_device: Hip "hipSetDevice" => fn(c_int) -> Status;
    status_name: Hip "hipGetErrorName" => fn(Status) -> *const c_char;
});

calls!(CudaCalls {
    retain_context: Cuda "cuDevicePrimaryCtxRetain" => fn(*mut Handle, c_int) -> Status;
    set_context: Cuda "cuCtxSetCurrent" => fn(Handle) -> Status;
    attribute: Cuda "cuDeviceGetAttribute" => fn(*mut c_int, c_int, c_int) -> Status;
    status_name: Cuda "cuGetErrorName" => fn(Status, *mut *const c_char) -> Status;
});
