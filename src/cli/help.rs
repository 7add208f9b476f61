//! Which of the shared options each command's help lists. Every command accepts them all, since
//! scripts pass one set of options to several commands.

use clap::{Arg, Command};

const CONFIG: &[&str] = &["config", "no_config"];
const TABLES: &[&str] = &["tensile", "dialect"];
const LIBRARY: &[&str] = &["gpu_targets", "overlay", "jobs"];
const RULES: &[&str] = &["select", "extend_select", "ignore"];
const BASELINE: &[&str] = &["baseline", "no_baseline"];
const GATE: &[&str] = &["strict", "require_complete"];
const OUTPUT: &[&str] = &["format", "output"];
const REPORT: &[&str] = &["format", "output", "also_write", "statistics"];

/// The shared options that have an effect on `command`, in groups, by their fields in `Common`.
fn options_of(command: &str) -> &'static [&'static [&'static str]] {
    match command {
        "run" => &[LIBRARY, CONFIG, RULES, BASELINE, GATE, REPORT, &["shard"]],
        "emulate" => &[
            &["gpu_targets", "jobs"],
            CONFIG,
            RULES,
            BASELINE,
            GATE,
            REPORT,
        ],
        "combine" => &[GATE, REPORT],
        "which" | "files" => &[LIBRARY, CONFIG, OUTPUT],
        "inspect" => &[LIBRARY, TABLES, CONFIG, OUTPUT],
        "diff" => &[&["gpu_targets", "jobs"], CONFIG, OUTPUT],
        "merge" => &[
            TABLES,
            CONFIG,
            RULES,
            BASELINE,
            &["gpu_targets", "known_bugs", "strict"],
        ],
        "init" => &[&["gpu_targets", "known_bugs", "jobs"], TABLES, RULES],
        "explain" => &[TABLES, CONFIG, OUTPUT],
        "schema" => &[TABLES, CONFIG, &["output"]],
        "selftest" => &[OUTPUT, &["jobs"]],
        "rules" => &[OUTPUT],
        "completions" => &[&["output"]],
        _ => &[],
    }
}

/// The help of `--format`, for a command that writes something other than a report of findings.
fn formats_of(command: &str) -> Option<&'static str> {
    match command {
        "run" | "emulate" | "combine" => None,
        "diff" => Some("The form of the output: human, markdown or json"),
        "which" => Some("The form of the output: human, concise or json"),
        "rules" => Some("The form of the output: human, concise, markdown or json"),
        _ => Some("The form of the output: human or json"),
    }
}

/// `program`, with the shared options hidden in the commands that make nothing of them.
pub(super) fn tailored(program: Command) -> Command {
    let shared = program.get_arguments().filter(|it| it.is_global_set());
    let shared: Vec<Arg> = shared.cloned().collect();
    program.mut_subcommands(|mut command| {
        let listed = options_of(command.get_name()).concat();
        let formats = formats_of(command.get_name());
        // clap hands a global option down only to the commands that have none of its id.
        for option in &shared {
            let id = option.get_id().as_str();
            if command.get_arguments().any(|own| own.get_id() == id) {
                continue;
            } else if !listed.contains(&id) {
                command = command.arg(option.clone().hide(true));
            } else if let ("format", Some(formats)) = (id, formats) {
                command = command.arg(option.clone().help(formats).hide_possible_values(true));
            }
        }
        command
    })
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    #[test]
    fn every_command_has_a_row_of_options_that_exist() {
        let program = crate::cli::Arguments::command();
        for command in program.get_subcommands().filter(|it| !it.is_hide_set()) {
            let listed = options_of(command.get_name()).concat();
            assert!(!listed.is_empty(), "{command} has no row");
            for id in listed {
                assert!(program.get_arguments().any(|it| it.get_id() == id), "{id}");
            }
        }
    }
}
