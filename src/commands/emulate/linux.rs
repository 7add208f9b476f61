//! Starts the program, waits for it, and reports.

use std::collections::BTreeSet;
use std::io;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Child, Command};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use signal_hook::consts::{SIGHUP, SIGINT, SIGKILL, SIGTERM};
use signal_hook::low_level::signal_name;

use super::Options;
use crate::check::progress::Silent;
use crate::check::waive::{self, baseline};
use crate::check::{self, Context};
use crate::commands::Status;
use crate::commands::lint::{Update, write_baseline};
use crate::commands::options::Common;
use crate::commands::output::{Stream, verdict};
use crate::exec::emulator::{Device, Record, Server};
use crate::failure::Failure;
use crate::finding::{Emulation, Outcome, Report, plural};
use crate::input::inventory::Inventory;
use crate::input::roots::{Root, Roots};
use crate::input::scope::{ConfigScope, Scope};
use crate::input::workspace::Workspace;
use crate::paths::from_here;
use crate::settings::Settings;
use crate::settings::baseline::Baseline;

const POLLING_PERIOD: Duration = Duration::from_millis(10);

pub(crate) fn run(options: &Options, common: &Common) -> Result<Status, Failure> {
    let settings = common.settings()?;
    if common.shard.is_some() {
        return Err(Failure::new(
            "`emulate` cannot share out a program; use the program's own way, such as GTEST_TOTAL_SHARDS",
        ));
    }
    let Some([target]) = settings.targets.requested(None) else {
        return Err(Failure::new(
            "`emulate` needs exactly one GPU, as in --gpu-targets gfx942",
        ));
    };
    let device = Device::new(target, options.compute_units.map(Into::into))
        .ok_or_else(|| Failure::new(format!("the interpreter cannot run code for {target}")))?;
    let earlier = options
        .write_baseline
        .as_deref()
        .map(Baseline::read_for_update)
        .transpose()?;

    let record = Record::default();
    let server = Server::start(device.clone(), record.clone()).map_err(|error| {
        Failure::new(format!(
            "cannot set up the emulated GPU in the temporary folder: {error}"
        ))
    })?;
    let mut command = Command::new(&options.command[0]);
    server.equip(command.args(&options.command[1..]));
    let program = Path::new(&options.command[0]);
    let (status, ending) = supervise(&mut command, options)
        .map_err(|error| Failure::new(format!("cannot run {}: {error}", program.display())))?;
    // A kernel may still be running, and goes on until this process ends.
    let events = std::mem::take(&mut *record.events());

    let mut report = Report::default();
    let target = &device.target.processor;
    check::emulate::check(&events, target, &from_here(program)?, &mut report);
    let units = plural(device.card.compute_units, "compute unit");
    report.note(format!("the GPU was {} with {units}", device.target));
    report.notes.extend(ending);
    let mut outcome = conclude(
        report,
        &settings,
        options.write_baseline.as_deref().zip(earlier),
    )?;
    outcome.summary.emulation = Some(Emulation {
        target: target.clone(),
        launches: events.launches,
        instructions: events.instructions,
        program_status: status,
    });
    common.write_reports(Stream::Error, common.gate(), &outcome)?;
    match status {
        0 => verdict(common.gate(), &outcome),
        _ => Ok(Status::Program(status)),
    }
}

/// Runs the program to its end, or ends it. Gives its status as a shell would, and what went wrong.
fn supervise(command: &mut Command, options: &Options) -> io::Result<(u8, Option<String>)> {
    let received = Arc::new(AtomicUsize::new(0));
    for signal in [SIGHUP, SIGINT, SIGTERM] {
        signal_hook::flag::register_usize(signal, Arc::clone(&received), signal as usize)?;
    }
    let (mut child, start) = (command.spawn()?, Instant::now());
    let by_signal = |signal: i32, what: String| Ok((128 + signal as u8, Some(what)));
    let name = |signal| signal_name(signal).unwrap_or("a signal");
    let end = |child: &mut Child| child.kill().and_then(|()| child.wait());
    loop {
        if let Some(status) = child.try_wait()? {
            return match (status.code(), status.signal().unwrap_or(SIGKILL)) {
                (Some(0), _) => Ok((0, None)),
                (Some(code), _) => Ok((
                    code as u8,
                    Some(format!("the program exited with status {code}")),
                )),
                (None, signal) => {
                    by_signal(signal, format!("the program died of {}", name(signal)))
                }
            };
        } else if let signal @ 1.. = received.load(Ordering::Relaxed) as i32 {
            end(&mut child)?;
            return by_signal(
                signal,
                format!("the program was ended, since tl-lint got {}", name(signal)),
            );
        } else if let Some(limit) = options
            .timeout
            .filter(|it| start.elapsed().as_secs() >= it.get().into())
        {
            end(&mut child)?;
            return by_signal(
                SIGKILL,
                format!(
                    "the program was ended after {}",
                    plural(limit.get(), "second")
                ),
            );
        }
        std::thread::sleep(POLLING_PERIOD);
    }
}

/// Waives and groups. `recording` is a baseline to add the findings to, after its path.
fn conclude(
    report: Report,
    settings: &Settings,
    recording: Option<(&Path, Baseline)>,
) -> Result<Outcome, Failure> {
    let found = report.occurrences.iter().map(|it| &*it.path);
    let skipped = report.not_checked.iter().flat_map(|it| it.path.as_deref());
    let (mut roots, here) = (Roots::named(&[])?, from_here(Path::new("."))?);
    // Not all of them exist: the program may be on the PATH, or have deleted a code object.
    for file in found.chain(skipped).collect::<BTreeSet<_>>() {
        roots.insert(Root {
            shown: file.strip_prefix(&here).unwrap_or(file).to_owned(),
            is_folder: false,
            ..Root::folder(file)
        });
    }
    let workspace = Workspace::new(roots);
    let inventory = Inventory::take(&workspace, true);
    let context = Context {
        settings,
        workspace: &workspace,
        inventory: &inventory,
        scope: &Scope {
            config_scope: ConfigScope::waiving(settings),
            ..Scope::default()
        },
        progress: &Silent,
    };
    let mut report = waive::sift(&context, report, false);
    // A program launches only some of a file's kernels, so no entry can be told to be stale.
    if let Some((path, before)) = recording {
        let names = baseline::stable_names(&before, &workspace, &inventory);
        let mut after = before.clone();
        baseline::record(&mut report, &names, &mut after);
        write_baseline(path, &Update { before, after }, &mut report)?;
    }
    Ok(check::present(&workspace, report))
}
