//! A custom kernel's source against itself.

use crate::finding::{Occurrence, Report, Severity, declare_rule};
use crate::formats::assembly::Assembly;
use crate::formats::yaml::Node;
use crate::model::custom_kernel::CustomKernel;
use crate::model::target::Isa;

declare_rule! {
    /// ## What it does
    /// Checks that a custom kernel has one name. The file, `.globl`, `.amdhsa_kernel`, the entry
    /// label and the metadata must agree, and a gfx suffix must be its target. For a kernel
    /// from another project, which may keep that project's names, it is a warning.
    ///
    /// ## Why it matters
    /// The runtime looks the kernel up by its file's name. The build succeeds, and the call fails.
    ///
    /// ## How to fix
    /// After copying or renaming a kernel, replace the old name throughout.
    NAME_MISMATCH = "kernel/name-mismatch", Error
}

declare_rule! {
    /// ## What it does
    /// Checks that each argument of a custom kernel lies within its `.kernarg_segment_size`.
    ///
    /// ## Why it matters
    /// The runtime copies only that many bytes, so the kernel reads garbage for the rest.
    ///
    /// ## How to fix
    /// Raise the segment size, or correct the argument's offset.
    ARGUMENT_OVERRUN = "kernel/argument-overrun", Error
}

declare_rule! {
    /// ## What it does
    /// Reports a custom kernel whose metadata gives another LDS size than its directive. Most
    /// working kernels do.
    ///
    /// ## Why it matters
    /// The GPU goes by the directive, and occupancy queries and profilers by the metadata.
    ///
    /// ## How to fix
    /// Copy the directive's value into the metadata.
    LDS_MISMATCH = "kernel/lds-mismatch", Warning, off
}

pub(crate) fn check(kernel: &CustomKernel, text: &[u8], report: &mut Report) {
    let assembly = Assembly::new(text);
    if let Some(occurrence) = name_fault(kernel, &assembly) {
        let occurrence = occurrence.severity(if kernel.is_external() {
            Severity::Warning
        } else {
            Severity::Error
        });
        report.add(
            occurrence.help("use the file's name throughout, and let a gfx suffix be the target"),
        );
    }
    let Some(description) = kernel.description() else {
        return;
    };

    if let Some(segment) = description
        .get(".kernarg_segment_size")
        .and_then(Node::integer)
    {
        for argument in kernel.arguments() {
            let [offset, size] = [".offset", ".size"]
                .map(|key| argument.get(key).and_then(Node::integer).unwrap_or(0));
            let end = offset.saturating_add(size);
            if end > segment {
                let name = argument
                    .get(".name")
                    .and_then(Node::text)
                    .unwrap_or("unnamed");
                let message = format!(
                    "the argument `{name}` ends at byte {end}, past the {segment} bytes of `.kernarg_segment_size`"
                );
                report.add(
                    ARGUMENT_OVERRUN
                        .at(&kernel.path, argument.span, message)
                        .subject(name)
                        .cause("segment")
                        .help("raise the segment size, or correct the offset"),
                );
            }
        }
    }

    if let Some((directed, span)) = assembly.operands(".amdhsa_group_segment_fixed_size").next()
        && let Some(described) = description.get(".group_segment_fixed_size")
        && directed
            .parse()
            .is_ok_and(|directed: i64| Some(directed) != described.integer())
    {
        let occurrence = LDS_MISMATCH.at(
            &kernel.path,
            described.span,
            format!("the metadata gives {described} bytes of LDS, and the directive {directed}"),
        );
        report.add(occurrence.help(format!("write {directed}")).related(
            &kernel.path,
            span,
            "the directive",
        ));
    }
}

fn name_fault(kernel: &CustomKernel, assembly: &Assembly<'_>) -> Option<Occurrence> {
    let (path, name) = (&kernel.path, kernel.name());
    let differs = |place: &str, found: &str, span| {
        NAME_MISMATCH
            .at(
                path,
                span,
                format!("{place} says `{found}`, but the file is `{name}`"),
            )
            .subject(place)
    };
    let exports: Vec<_> = assembly
        .operands(".globl")
        .chain(assembly.operands(".global"))
        .collect();
    let descriptors: Vec<_> = assembly.operands(".amdhsa_kernel").collect();
    for (directive, operands) in [("`.amdhsa_kernel`", descriptors), ("`.globl`", exports)] {
        // A name that a macro fills in cannot be told from here.
        if operands
            .iter()
            .all(|&(found, _)| found != name && !found.contains('\\'))
        {
            return Some(match operands.first() {
                Some(&(found, span)) => differs(directive, found, span),
                None => NAME_MISMATCH
                    .in_file(
                        path,
                        format!(
                            "there is no {directive} for `{name}`; the file may have been cut short"
                        ),
                    )
                    .subject(directive),
            });
        }
    }
    for (key, due) in [
        (".name", name.to_owned()),
        (".symbol", format!("{name}.kd")),
    ] {
        if let Some(found) = kernel
            .description()
            .and_then(|description| description.get(key))
            .filter(|found| found.text() != Some(&due))
        {
            return Some(differs(
                &format!("the metadata's `{key}`"),
                &found.to_string(),
                found.span,
            ));
        }
    }
    if !kernel.is_external() && !assembly.has_label(name) {
        return Some(
            NAME_MISMATCH
                .in_file(path, format!("there is no entry label `{name}:`"))
                .subject("label"),
        );
    }
    let ((target, span), suffix) = (kernel.target.as_ref()?, Isa::of(name.rsplit('_').next()?)?);
    (Isa::of(target)? != suffix).then(|| {
        NAME_MISMATCH
            .at(
                path,
                *span,
                format!("the kernel is for {target}, but its name ends in `{suffix}`"),
            )
            .subject("suffix")
    })
}
