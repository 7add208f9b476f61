//! Compiles a kernel at run time, with hipRTC or NVRTC.

use std::ffi::{CStr, CString, c_char};
use std::ptr;

use super::calls::{CompilerCalls, Handle, Status};
use super::{Error, Vendor, c_string, call, failed, text_before_nul};

pub(in crate::exec::gpu) struct Compiler {
    vendor: Vendor,
    calls: CompilerCalls,
}

impl Compiler {
    pub(in crate::exec::gpu) fn load(vendor: Vendor) -> Result<Self, Error> {
        Ok(Self {
            vendor,
            calls: CompilerCalls::find(&vendor.compiler_library()?, vendor)?,
        })
    }

    /// The code object for `architecture`.
    pub(in crate::exec::gpu) fn compile(
        &self,
        source: Vec<u8>,
        architecture: &str,
        mut options: Vec<String>,
    ) -> Result<Vec<u8>, Error> {
        options.push(format!("--gpu-architecture={architecture}"));
        options.extend(
            self.vendor
                .compiler_options()
                .iter()
                .map(|&option| option.into()),
        );
        let options: Vec<CString> = options
            .into_iter()
            .map(c_string)
            .collect::<Result<_, _>>()?;
        let options: Vec<*const c_char> = options.iter().map(|option| option.as_ptr()).collect();
        let (source, name) = (c_string(source)?, c"kernel.cu");

        let mut program = ptr::null_mut();
        // SAFETY: the strings end in NUL and outlive the program, which is destroyed last.
        unsafe {
            call!(
                self,
                create(
                    &raw mut program,
                    source.as_ptr(),
                    name.as_ptr(),
                    0,
                    ptr::null(),
                    ptr::null()
                )
            )?;
            let code = match call!(
                self,
                compile(program, options.len() as i32, options.as_ptr())
            ) {
                Ok(()) => self.code(program),
                Err(error) => {
                    let log = self.log(program).unwrap_or_default();
                    Err(Error::Compile(format!("{error}\n{log}").trim_end().into()))
                }
            };
            call!(self, destroy(&raw mut program))?;
            code
        }
    }

    /// # Safety
    ///
    /// `program` must be live.
    unsafe fn code(&self, program: Handle) -> Result<Vec<u8>, Error> {
        let mut size = 0;
        // SAFETY: the buffer has the size that the compiler asks for.
        unsafe {
            call!(self, code_size(program, &raw mut size))?;
            let mut code = vec![0u8; size];
            call!(self, code(program, code.as_mut_ptr().cast()))?;
            Ok(code)
        }
    }

    /// # Safety
    ///
    /// `program` must be live.
    unsafe fn log(&self, program: Handle) -> Result<String, Error> {
        let mut size = 0;
        // SAFETY: the buffer has the size that the compiler asks for, and room for a NUL.
        unsafe {
            call!(self, log_size(program, &raw mut size))?;
            let mut log = vec![0u8; size + 1];
            call!(self, log(program, log.as_mut_ptr().cast()))?;
            Ok(text_before_nul(&log))
        }
    }

    fn check(&self, call: &str, status: Status) -> Result<(), Error> {
        if status == 0 {
            return Ok(());
        }
        // SAFETY: the result is a static string, or null.
        let name = unsafe {
            let name = (self.calls.status_name.function)(status);
            (!name.is_null()).then(|| CStr::from_ptr(name))
        };
        Err(failed(call, status, name))
    }
}
