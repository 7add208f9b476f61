//! The `custom.config` in a kernel's metadata.

use std::sync::Arc;

use crate::finding::{Edit, Occurrence, Report, declare_rule, nearest};
use crate::formats::yaml::{Node, Typing};
use crate::model::custom_kernel::CustomKernel;
use crate::model::dialect::Dialect;
use crate::model::tables::{Rejection, Tables, Value};

const NEWEST_ARGUMENT_VERSION: i64 = 3;

declare_rule! {
    /// ## What it does
    /// Checks that a custom kernel has a `custom.config`, and that the generator takes it. In
    /// TensileLite it must state `KernArgsVersion`, and its parameters must have valid values.
    /// An external kernel must also say where it is from and how it is launched.
    ///
    /// ## Why it matters
    /// The build stops as soon as a logic file or a config names the kernel.
    ///
    /// ## How to fix
    /// Correct the YAML in `.amdgpu_metadata`. Its `---` and `...` must each be alone on a line.
    INVALID_CONFIG = "kernel/invalid-config", Error
}

/// A fault is reported if each of the `candidates` has it.
pub(crate) fn check(
    kernel: &CustomKernel,
    text: &[u8],
    candidates: &[Arc<Tables>],
    report: &mut Report,
) {
    let Some(config) = kernel.config().filter(|config| config.entries().is_some()) else {
        let message = match kernel.metadata {
            None => {
                "the kernel has no YAML between a `---` line and a `...` line, so it has no `custom.config`"
            }
            Some(_) => "the kernel's metadata has no `custom.config` mapping",
        };
        return report.add(
            INVALID_CONFIG
                .in_file(&kernel.path, message)
                .subject("custom.config")
                .help("add `custom.config`, with the kernel's parameters, to `.amdgpu_metadata`"),
        );
    };
    let Some((newest, older)) = candidates.split_last() else {
        return;
    };
    let older: Vec<_> = older
        .iter()
        .map(|tables| faults(kernel, text, config, tables))
        .collect();
    for fault in faults(kernel, text, config, newest) {
        if older
            .iter()
            .all(|faults| faults.iter().any(|other| other.subject == fault.subject))
        {
            report.add(fault);
        }
    }
}

fn faults(kernel: &CustomKernel, text: &[u8], config: &Node, tables: &Tables) -> Vec<Occurrence> {
    let mut faults = Vec::new();
    let fault = |node: &Node, subject: &str, message: String| {
        INVALID_CONFIG
            .at(&kernel.path, node.span, message)
            .subject(subject)
    };
    for (key, value) in kernel
        .problem_type(tables)
        .iter()
        .flat_map(|problem_type| problem_type.unknown_data_types())
    {
        let node = config
            .get("ProblemType")
            .and_then(|problem_type| problem_type.get(key))
            .unwrap_or(config);
        faults.push(
            fault(
                node,
                key,
                format!("`{key}` holds {value}, which is no data type"),
            )
            .help("use a letter such as `h` or `f8`"),
        );
    }
    if tables.dialect == Dialect::Classic {
        return faults;
    }

    let help = "state the version of the argument layout that the kernel was written for, under `InternalSupportParams`";
    match config
        .get("InternalSupportParams")
        .and_then(|support| support.get("KernArgsVersion"))
    {
        None => faults.push(
            fault(
                config,
                "KernArgsVersion",
                "`custom.config` does not state `InternalSupportParams.KernArgsVersion`".to_owned(),
            )
            .help(help),
        ),
        Some(version) => {
            let newest = tables
                .internal_support
                .default_of("KernArgsVersion")
                .and_then(Value::integer)
                .unwrap_or(0)
                .max(NEWEST_ARGUMENT_VERSION);
            if !version
                .integer()
                .is_some_and(|version| (0..=newest).contains(&version))
            {
                faults.push(
                    fault(
                        version,
                        "KernArgsVersion",
                        format!("`KernArgsVersion` is {version}, and must be 0 to {newest}"),
                    )
                    .help(help),
                );
            }
        }
    }

    for (key_node, node) in config.entries().unwrap_or_default() {
        let Some(key) = key_node
            .text()
            .filter(|key| !matches!(*key, "ProblemType" | "InternalSupportParams"))
        else {
            continue;
        };
        let value = Value::from_yaml(node, Typing::Yaml11);
        let verdict = match tables.custom_kernel.get(key) {
            Some(parameter) => parameter.judge(&value, tables.strict_types),
            None => tables.judge(key, &value),
        };
        match verdict {
            Ok(()) => {}
            // Today's generator drops what it does not know.
            Err(Rejection::UnknownName) if tables.dialect == Dialect::Lite => {}
            Err(Rejection::UnknownName) => {
                let help = nearest(key, tables.solution.names())
                    .map_or("delete it".to_owned(), |meant| {
                        format!("did you mean `{meant}`?")
                    });
                faults.push(
                    fault(
                        key_node,
                        key,
                        format!("`{key}` is not a solution parameter"),
                    )
                    .help(help),
                );
            }
            Err(rejection) => {
                let mended = match rejection {
                    Rejection::Type(types)
                        if Some(&text[node.span.range()]) == node.text().map(str::as_bytes) =>
                    {
                        types.convert(&value)
                    }
                    _ => None,
                };
                let edit = mended.map(|mended| Edit::replace(node.span, mended.to_string()));
                faults.push(
                    fault(node, key, format!("`{key}` may not be {node}"))
                        .help(rejection.to_string())
                        .fix(edit),
                );
            }
        }
    }

    if tables.dialect == Dialect::Lite {
        for path in absent_keys(kernel, config) {
            faults.push(fault(config, &path, format!("`custom.config` lacks `{path}`")).help("an external kernel must say where it is from, what it computes and how it is launched"));
        }
    }
    faults
}

fn absent_keys(kernel: &CustomKernel, config: &Node) -> Vec<String> {
    let mut absent = Vec::new();
    if kernel.is_external() {
        absent.extend(
            [
                "Version",
                "ProblemType",
                "MatrixInstruction",
                "CustomKernel",
            ]
            .into_iter()
            .filter(|key| config.get(key).is_none())
            .map(str::to_owned),
        );
        absent.extend(
            config
                .get("Features")
                .and_then(Node::entries)
                .is_none()
                .then(|| "Features".to_owned()),
        );
        absent.extend(
            config
                .get("Source")
                .and_then(|source| source.get("Origin"))
                .is_none()
                .then(|| "Source.Origin".to_owned()),
        );
    }
    if let Some(launch) = config.get("CustomKernel") {
        absent.extend(
            ["args", "macrotile", "threads", "grid"]
                .into_iter()
                .filter(|key| launch.get(key).is_none())
                .map(|key| format!("CustomKernel.{key}")),
        );
    }
    absent
}
