//! Holds our declarations and constants to the vendors' own headers.
//!
//! A C++ program prints the shape of each function, which is compared with that of our
//! declaration. The shape of a type is its size, and for a pointer to a scalar that scalar's too.

use std::ffi::c_void;
use std::fmt::Write;
use std::process::Command;

use super::calls::{CompilerCalls, CudaCalls, DriverCalls, HipCalls};
use super::handles::{ARGUMENTS_POINTER, ARGUMENTS_SIZE};
use super::vendor::{CUDA_CAPABILITY, HIP_PROPERTIES, HIP_PROPERTIES_BYTES};
use super::{NO_DEVICE, Vendor};
use crate::exec::gpu::error::OUT_OF_MEMORY;

pub(super) trait Shape: Sized {
    const IS_SCALAR: bool = true;

    fn shape() -> String {
        size_of::<Self>().to_string()
    }
}

impl Shape for i8 {}
impl Shape for u8 {}
impl Shape for i32 {}
impl Shape for u32 {}
impl Shape for usize {}

impl Shape for c_void {
    const IS_SCALAR: bool = false;
}

impl<T: Shape> Shape for *const T {
    fn shape() -> String {
        if T::IS_SCALAR {
            format!("*{}", T::shape())
        } else {
            usize::shape()
        }
    }
}

impl<T: Shape> Shape for *mut T {
    fn shape() -> String {
        <*const T>::shape()
    }
}

const PRELUDE: &str = r#"
#include <cstddef>
#include <iostream>
#include <string>
#include <type_traits>
template <class T> std::string shape() {
  using Target = std::remove_pointer_t<T>;
  if constexpr (std::is_pointer_v<T> && std::is_scalar_v<Target>) return "*" + shape<std::remove_cv_t<Target>>();
  else return std::to_string(sizeof(T));
}
template <class R, class... A> std::string shape_of(R (*)(A...)) { return (shape<R>() + ... + (" " + shape<A>())); }
template <class R, class... A> auto type_of(R (*)(A...)) -> R (*)(A...);
#define SHAPE(f) shape_of(decltype(type_of(::f)){})
"#;

/// What each C++ expression prints, with the headers in the folder that `variable` names.
fn evaluate(variable: &str, includes: &str, expressions: &[String]) -> Vec<String> {
    let headers = std::env::var_os(variable).unwrap_or_else(|| panic!("{variable} is not set"));
    let mut source = format!("{includes}{PRELUDE}int main() {{\n");
    for expression in expressions {
        writeln!(source, "std::cout << ({expression}) << '\\n';").unwrap();
    }
    let folder = tempfile::tempdir().unwrap();
    let (source_file, program) = (folder.path().join("main.cpp"), folder.path().join("main"));
    std::fs::write(&source_file, source + "}").unwrap();
    let mut compiler = Command::new("c++");
    compiler
        .args(["-std=c++17", "-I"])
        .arg(headers)
        .arg(source_file)
        .arg("-o")
        .arg(&program);
    assert!(compiler.status().unwrap().success());
    let output = String::from_utf8(Command::new(program).output().unwrap().stdout).unwrap();
    output.lines().map(String::from).collect()
}

fn assert_agreement(vendor: Vendor, variable: &str, includes: &str, constants: &[(&str, usize)]) {
    let tables = [
        DriverCalls::declarations(),
        CompilerCalls::declarations(),
        HipCalls::declarations(),
        CudaCalls::declarations(),
    ];
    let functions = tables
        .into_iter()
        .flatten()
        .filter(|(owner, ..)| *owner == vendor);
    let (expressions, ours): (Vec<_>, Vec<_>) = functions
        .map(|(_, name, shape)| (format!("SHAPE({name})"), shape))
        .chain(
            constants
                .iter()
                .map(|(name, value)| (format!("(size_t)({name})"), value.to_string())),
        )
        .unzip();
    let theirs = evaluate(variable, includes, &expressions);
    assert_eq!(theirs.len(), ours.len());
    for ((expression, ours), theirs) in expressions.iter().zip(ours).zip(theirs) {
        assert_eq!(ours, theirs, "{expression}");
    }
}

#[test]
#[ignore = "needs HIP's headers in TL_LINT_HIP_INCLUDE"]
fn declarations_agree_with_hip() {
    let [(_, new_offset), (_, old_offset)] = HIP_PROPERTIES;
    // HIP also overloads hipMalloc as a template, unless told not to.
    let includes = "#define __HIP_PLATFORM_AMD__\n#define __HIP_DISABLE_CPP_FUNCTIONS__\n\
                    #include <hip/hip_runtime_api.h>\n#include <hip/hiprtc.h>\n";
    let offset = format!(
        "offsetof(hipDeviceProp_t, gcnArchName) == (HIP_VERSION_MAJOR < 6 ? {old_offset} : {new_offset})"
    );
    let fits = format!("sizeof(hipDeviceProp_t) <= {HIP_PROPERTIES_BYTES}");
    let constants = [
        ("HIP_LAUNCH_PARAM_BUFFER_POINTER", ARGUMENTS_POINTER),
        ("HIP_LAUNCH_PARAM_BUFFER_SIZE", ARGUMENTS_SIZE),
        ("HIP_LAUNCH_PARAM_END", Vendor::Hip.arguments_end()),
        ("hipErrorOutOfMemory", OUT_OF_MEMORY as usize),
        ("hipErrorNoDevice", NO_DEVICE as usize),
        ("SHAPE(hipGetDeviceProperties) == \"4 8 4\"", 1),
        (&offset, 1),
        (&fits, 1),
    ];
    assert_agreement(Vendor::Hip, "TL_LINT_HIP_INCLUDE", includes, &constants);
}

#[test]
#[ignore = "needs CUDA's headers in TL_LINT_CUDA_INCLUDE"]
fn declarations_agree_with_cuda() {
    let constants = [
        ("CU_LAUNCH_PARAM_BUFFER_POINTER", ARGUMENTS_POINTER),
        ("CU_LAUNCH_PARAM_BUFFER_SIZE", ARGUMENTS_SIZE),
        ("CU_LAUNCH_PARAM_END", Vendor::Cuda.arguments_end()),
        ("CUDA_ERROR_OUT_OF_MEMORY", OUT_OF_MEMORY as usize),
        ("CUDA_ERROR_NO_DEVICE", NO_DEVICE as usize),
        (
            "CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR",
            CUDA_CAPABILITY[0] as usize,
        ),
        (
            "CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR",
            CUDA_CAPABILITY[1] as usize,
        ),
    ];
    let includes = "#include <cuda.h>\n#include <nvrtc.h>\n";
    assert_agreement(Vendor::Cuda, "TL_LINT_CUDA_INCLUDE", includes, &constants);
}
