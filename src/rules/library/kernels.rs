//! Each kernel that a catalog names, in the code object that the runtime loads for it.

use crate::finding::{Occurrence, Report, declare_rule};
use crate::model::code_object::CodeObject;
use crate::model::library::{LibraryFile, Need, Purpose, Resolution};
use crate::rules::object::workgroup;

declare_rule! {
    /// ## What it does
    /// Checks that the kernel of each solution and extension operation is in the code object that
    /// the runtime loads for it, and in each `xnack` variant of that file.
    ///
    /// ## Why it matters
    /// The solution is selected, and the call fails. The runtime searches every file that it has
    /// loaded so far, so a kernel in the wrong file works or fails by the order of calls.
    ///
    /// ## How to fix
    /// Ship the catalog and the code object of one build. If they are, the generator names the
    /// kernel in two ways, or dropped one that failed to assemble.
    MISSING_KERNEL = "library/missing-kernel", Error
}

/// Looking for a near name costs a pass over all kernels, and helps only if few are missing.
const MAX_SUGGESTIONS: usize = 16;

pub(super) fn check(resolution: &Resolution<'_>, report: &mut Report) {
    for need in &resolution.needs {
        if let Some(catalog) = need
            .referrer
            .or(resolution.master)
            .filter(|_| !need.solutions.is_empty())
        {
            check_solutions(resolution, catalog, need, report);
        }
    }
    check_ext_ops(resolution, report);
}

fn check_solutions(
    resolution: &Resolution<'_>,
    catalog: &LibraryFile,
    need: &Need<'_>,
    report: &mut Report,
) {
    let processor = &resolution.gpu.processor;
    let objects: Vec<_> = resolution.objects(&need.found).collect();
    // Where everything is loaded up front, another file may hold the kernel.
    let others: Vec<_> = resolution
        .preloaded()
        .filter(|file| need.found.iter().all(|own| own.path != file.path))
        .collect();
    let preloaded: Vec<_> = resolution.objects(&others).collect();
    let mut misses = 0;
    for solution in &need.solutions {
        let mut kernels = objects
            .iter()
            .map(|&(file, object)| (file, object, object.kernel(&solution.kernel)));
        if let Some((.., Some(kernel))) = kernels.clone().next() {
            workgroup::check(&catalog.path, solution, kernel, processor, report);
        }
        let Some((file, object, _)) = kernels.find(|(.., kernel)| kernel.is_none()) else {
            continue;
        };
        if preloaded
            .iter()
            .any(|(_, other)| other.kernel(&solution.kernel).is_some())
        {
            continue;
        }
        misses += 1;
        let user = format!(
            "solution {} ({})",
            solution.index,
            solution.problem.describe()
        );
        let nearest = (misses <= MAX_SUGGESTIONS)
            .then(|| nearest(&solution.kernel, object))
            .flatten();
        report.add(missing(
            catalog,
            file,
            &solution.kernel,
            &user,
            processor,
            nearest,
        ));
    }
}

fn check_ext_ops(resolution: &Resolution<'_>, report: &mut Report) {
    let Some((catalog, ext_ops)) = resolution.ext_ops() else {
        return;
    };
    for need in resolution
        .needs
        .iter()
        .filter(|need| need.purpose == Purpose::ExtOpKernels)
    {
        for (file, object) in resolution.objects(&need.found) {
            for (operation, wanted) in ext_ops.kernels(&resolution.key) {
                if wanted.file_name() == need.name && object.kernel(&wanted.kernel).is_none() {
                    let nearest = nearest(&wanted.kernel, object);
                    report.add(missing(
                        catalog,
                        file,
                        &wanted.kernel,
                        operation,
                        &resolution.gpu.processor,
                        nearest,
                    ));
                }
            }
        }
    }
}

fn missing(
    catalog: &LibraryFile,
    code: &LibraryFile,
    kernel: &str,
    user: &str,
    processor: &str,
    nearest: Option<&str>,
) -> Occurrence {
    let message = format!(
        "{user} will fail on {processor}: `{}` lacks its kernel, `{kernel}`",
        code.name
    );
    let help = match nearest {
        Some(nearest) => format!(
            "ship the catalog and the code object of one build; \
             the nearest kernel in the file is `{nearest}`"
        ),
        None => "ship the catalog and the code object of one build".to_owned(),
    };
    MISSING_KERNEL
        .in_file(&catalog.path, message)
        .subject(kernel)
        .cause(&code.name)
        .related(&code.path, None, "this file was searched")
        .help(help)
}

/// The kernel whose name shares the most with `name` at its two ends. Names run to 600 bytes,
/// which is too long for an edit distance to thousands of them.
fn nearest<'a>(name: &str, object: &'a CodeObject) -> Option<&'a str> {
    let shared = |other: &str| {
        let front = name
            .bytes()
            .zip(other.bytes())
            .take_while(|(a, b)| a == b)
            .count();
        let back = name
            .bytes()
            .rev()
            .zip(other.bytes().rev())
            .take_while(|(a, b)| a == b)
            .count();
        (front + back).min(name.len().min(other.len()))
    };
    let names = object.kernels().iter().map(|kernel| &*kernel.name);
    names
        .max_by_key(|other| shared(other))
        .filter(|other| 2 * shared(other) >= name.len())
}
