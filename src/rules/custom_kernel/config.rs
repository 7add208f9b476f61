//! The `custom.config` in a kernel's metadata.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::finding::{Edit, Occurrence, Report, declare_rule, nearest};
use crate::formats::assembly::Assembly;
use crate::formats::span::Span;
use crate::formats::yaml::{Node, Typing};
use crate::model::config::{Setting, settings};
use crate::model::custom_kernel::CustomKernel;
use crate::model::dialect::Dialect;
use crate::model::tables::{Rejection, SUPPORT_SWITCHES, Tables, Type, Value};

/// A kernel may be written for a newer argument layout than its generator's default.
const NEWEST_ARGUMENT_VERSION: i64 = 3;
const EXTERNAL_KEYS: [&str; 4] = [
    "Version",
    "ProblemType",
    "MatrixInstruction",
    "CustomKernel",
];
/// What a `CustomKernel` block must hold.
const LAUNCH_KEYS: [&str; 4] = ["args", "macrotile", "threads", "grid"];

declare_rule! {
    /// ## What it does
    /// Checks that a custom kernel has a `custom.config`, and that the generator takes it. In
    /// TensileLite it must state `KernArgsVersion`, and its parameters must have valid values.
    /// An external kernel must also say where it is from and how it is launched.
    ///
    /// ## Why it matters
    /// The build stops as soon as a logic file or a config names the kernel. A switch of
    /// `InternalSupportParams` that is no boolean gives a catalog that does not load.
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
        return report.add(absent_config(kernel, text).subject("custom.config"));
    };
    let mut verdicts = candidates.iter().rev().map(|tables| {
        let mut judge = Judge {
            kernel,
            text,
            config,
            tables,
            report: Report::default(),
        };
        judge.check();
        judge.report
    });
    let mut newest = verdicts.next().unwrap_or_default();
    for older in verdicts {
        let subjects: BTreeSet<_> = older.occurrences.iter().map(|it| &it.subject).collect();
        newest
            .occurrences
            .retain(|it| subjects.contains(&it.subject));
    }
    report.merge(newest);
}

fn absent_config(kernel: &CustomKernel, text: &[u8]) -> Occurrence {
    let lacking = |message: &str| {
        INVALID_CONFIG
            .in_file(&kernel.path, message)
            .help("add `custom.config`, with the kernel's parameters, to `.amdgpu_metadata`")
    };
    if kernel.metadata.is_some() {
        return lacking("the kernel's metadata has no `custom.config` mapping");
    }
    let no_yaml = "the kernel has no YAML between a `---` line and a `...` line";
    match Assembly::new(text).padded_yaml_start() {
        Some(line) => INVALID_CONFIG
            .at(
                &kernel.path,
                line,
                format!("{no_yaml}: this `---` has spaces beside it"),
            )
            .help("remove the leading and trailing spaces from the `---` and `...` lines"),
        None => lacking(&format!("{no_yaml}, so it has no `custom.config`")),
    }
}

/// One `custom.config` held against one set of tables.
struct Judge<'a> {
    kernel: &'a CustomKernel,
    text: &'a [u8],
    config: &'a Node,
    tables: &'a Tables,
    report: Report,
}

impl Judge<'_> {
    fn check(&mut self) {
        self.check_data_types();
        // Classic Tensile's reader checks nothing else.
        if !self.tables.dialect.is_lite() {
            return;
        }
        self.check_argument_version();
        self.check_support_switches();
        for setting in settings(self.config) {
            if !matches!(setting.name, "ProblemType" | "InternalSupportParams") {
                self.check_parameter(setting);
            }
        }
        if self.tables.dialect == Dialect::Lite {
            self.check_required_keys();
        }
    }

    fn fault(&self, span: Span, subject: &str, message: impl Into<String>) -> Occurrence {
        INVALID_CONFIG
            .at(&self.kernel.path, span, message)
            .subject(subject)
    }

    fn nested(&self, section: &str, key: &str) -> Option<&Node> {
        self.config.get(section)?.get(key)
    }

    fn check_data_types(&mut self) {
        let problem_type = self.kernel.problem_type(self.tables);
        for (key, value) in problem_type.iter().flat_map(|it| it.unknown_data_types()) {
            let node = self.nested("ProblemType", key).unwrap_or(self.config);
            let message = format!("`{key}` holds {value}, which is no data type");
            let fault = self.fault(node.span, key, message);
            self.report
                .add(fault.help("use a letter such as `h` or `f8`"));
        }
    }

    fn check_argument_version(&mut self) {
        const KEY: &str = "KernArgsVersion";
        let default = self
            .tables
            .internal_support
            .default_of(KEY)
            .and_then(Value::integer);
        let newest = default.unwrap_or(0).max(NEWEST_ARGUMENT_VERSION);
        let fault = match self.nested("InternalSupportParams", KEY) {
            Some(version)
                if version
                    .integer()
                    .is_some_and(|it| (0..=newest).contains(&it)) =>
            {
                return;
            }
            Some(version) => {
                let message = format!("`{KEY}` is {version}, and must be 0 to {newest}");
                self.fault(version.span, KEY, message)
            }
            None => {
                let message =
                    format!("`custom.config` does not state `InternalSupportParams.{KEY}`");
                self.fault(self.config.span, KEY, message)
            }
        };
        self.report.add(fault.help(
            "state the version of the argument layout that the kernel was written for, \
             under `InternalSupportParams`",
        ));
    }

    fn check_support_switches(&mut self) {
        for name in SUPPORT_SWITCHES {
            if let Some(node) = self.nested("InternalSupportParams", name)
                && Value::from_yaml(node, Typing::Yaml11).type_of() != Type::Bool
            {
                let message = format!("`{name}` is {node}, with which the catalog does not load");
                let fault = self.fault(node.span, name, message);
                self.report.add(fault.help("write `true` or `false`"));
            }
        }
    }

    fn check_parameter(&mut self, setting: Setting<'_>) {
        let (tables, name, node) = (self.tables, setting.name, setting.value);
        let Some(parameter) = tables.custom_kernel.get(name).or(tables.solution.get(name)) else {
            return self.check_unknown(setting);
        };
        if parameter.unread {
            return self.skip(format!("the value of `{name}`"));
        }
        let value = Value::from_yaml(node, Typing::Yaml11);
        let Err(rejection) = parameter.judge(&value, tables.strict_types) else {
            return;
        };
        let is_bare = self.text.get(node.span.range()) == node.text().map(str::as_bytes);
        let mended = match rejection {
            Rejection::Type(types) if is_bare => types.convert(&value),
            _ => None,
        };
        let edit = mended.map(|mended| Edit::replace(node.span, mended.to_string()));
        let fault = self.fault(node.span, name, format!("`{name}` may not be {node}"));
        self.report.add(fault.help(rejection.to_string()).fix(edit));
    }

    fn check_unknown(&mut self, Setting { name, key, .. }: Setting<'_>) {
        let table = &self.tables.solution;
        if table.open {
            self.skip(format!("whether `{name}` is a parameter, and its value"));
        // Version 5's generator drops what it does not know.
        } else if self.tables.dialect != Dialect::Lite {
            let help = match nearest(name, table.names()) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None => "delete it".to_owned(),
            };
            let fault = self.fault(key, name, format!("`{name}` is not a solution parameter"));
            self.report.add(fault.help(help));
        }
    }

    fn skip(&mut self, what: String) {
        let why = "that part of the tables cannot be evaluated without running the checkout";
        self.report
            .skip(&INVALID_CONFIG, &self.kernel.path, what, why);
    }

    fn check_required_keys(&mut self) {
        let config = self.config;
        let mut absent = Vec::new();
        if self.kernel.is_external() {
            let plain = EXTERNAL_KEYS
                .into_iter()
                .filter(|key| config.get(key).is_none());
            absent.extend(plain.map(str::to_owned));
            if config.get("Features").and_then(Node::entries).is_none() {
                absent.push("Features".to_owned());
            }
            if self.nested("Source", "Origin").is_none() {
                absent.push("Source.Origin".to_owned());
            }
        }
        if let Some(launch) = config.get("CustomKernel") {
            let keys = LAUNCH_KEYS
                .into_iter()
                .filter(|key| launch.get(key).is_none());
            absent.extend(keys.map(|key| format!("CustomKernel.{key}")));
        }
        for path in absent {
            let fault = self.fault(
                config.span,
                &path,
                format!("`custom.config` lacks `{path}`"),
            );
            self.report.add(fault.help(
                "an external kernel must say where it is from, what it computes and how it is launched",
            ));
        }
    }
}
