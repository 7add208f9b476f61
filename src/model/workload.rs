//! The GEMMs that an application asks for, read from `hipblaslt-bench` and `rocblas-bench` lines.

mod hipblaslt;
mod options;
mod problem;
mod rocblas;

use rustc_hash::FxHashMap;

use self::options::{Options, Program};
pub(crate) use self::problem::{Bias, Factor, Problem, ProblemKind, Shape, element_bytes};
use super::product::Product;
use crate::formats::command_log;

static PROGRAMS: [&Program; 2] = [&hipblaslt::PROGRAM, &rocblas::PROGRAM];

/// Text that holds bench lines.
#[derive(Debug)]
pub(crate) struct Log {
    /// The file as it is shown. `None` for one line that was given by itself.
    pub(crate) name: Option<String>,
    pub(crate) text: String,
}

#[derive(Debug, Default)]
pub(crate) struct Workload {
    /// Each problem once, in the order of their first calls.
    pub(crate) problems: Vec<Problem>,
    pub(crate) calls: Vec<Call>,
    /// The bench lines that could not be read, each with why.
    pub(crate) unread: Vec<(Place, String)>,
    /// How many lines of the logs are no bench lines, or are for a function other than GEMM.
    pub(crate) passed_over: usize,
}

/// One bench line.
#[derive(Debug)]
pub(crate) struct Call {
    /// Its position in [`Workload::problems`].
    pub(crate) problem: usize,
    pub(crate) text: String,
    pub(crate) place: Place,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Place {
    /// The position of its log.
    pub(crate) log: usize,
    pub(crate) line: usize,
}

impl Place {
    /// `app.log:12`, or `--problem`.
    pub(crate) fn describe(self, logs: &[Log]) -> String {
        match &logs[self.log].name {
            Some(name) => format!("{name}:{}", self.line),
            None => "--problem".to_owned(),
        }
    }
}

/// Why a bench line gives no problem.
#[derive(Debug)]
enum LineError {
    /// It is for this function, which is no GEMM.
    OtherFunction(String),
    Invalid(String),
}

impl Workload {
    /// `usual` is the product that is meant by options which both programs have.
    pub(crate) fn read(logs: &[Log], usual: Option<Product>) -> Self {
        let mut reader = WorkloadReader {
            usual,
            ..WorkloadReader::default()
        };
        for (log, Log { name, text }) in logs.iter().enumerate() {
            if name.is_none() {
                reader.line(text.trim(), Place { log, line: 1 }, true);
                continue;
            }
            for (line, text) in command_log::lines(text) {
                reader.line(text.trim(), Place { log, line }, false);
            }
        }
        reader.workload
    }

    /// For each problem, its first call and the number of its calls.
    pub(crate) fn calls_by_problem(&self) -> Vec<(&Call, usize)> {
        let mut counted = Vec::new();
        for call in &self.calls {
            if call.problem == counted.len() {
                counted.push((call, 0));
            }
            counted[call.problem].1 += 1;
        }
        counted
    }
}

#[derive(Default)]
struct WorkloadReader {
    workload: Workload,
    positions: FxHashMap<Problem, usize>,
    usual: Option<Product>,
}

impl WorkloadReader {
    /// `is_alone` says that the line is meant as a problem, whatever it holds.
    fn line(&mut self, line: &str, place: Place, is_alone: bool) {
        let commands = command_log::commands(line, &PROGRAMS.map(|program| program.name));
        for command in &commands {
            let read = PROGRAMS[command.program].problem(command.arguments);
            let text = if is_alone { line } else { command.text };
            self.add(read, text, place, is_alone);
        }
        if !commands.is_empty() || line.is_empty() && !is_alone {
            return;
        }
        if is_alone || is_options(line) {
            let read = self.program_of(line).and_then(|it| it.problem(line));
            self.add(read, line, place, is_alone);
        } else {
            self.workload.passed_over += 1;
        }
    }

    fn add(&mut self, read: Result<Problem, LineError>, text: &str, place: Place, is_alone: bool) {
        let Workload {
            problems,
            calls,
            unread,
            passed_over,
        } = &mut self.workload;
        match read {
            Ok(problem) => calls.push(Call {
                problem: *(self.positions.entry(problem)).or_insert_with_key(|problem| {
                    problems.push(problem.clone());
                    problems.len() - 1
                }),
                text: text.to_owned(),
                place,
            }),
            Err(LineError::OtherFunction(_)) if !is_alone => *passed_over += 1,
            Err(LineError::OtherFunction(name)) => {
                unread.push((place, format!("`-f {name:.40}` is not a plain GEMM")))
            }
            Err(LineError::Invalid(why)) => unread.push((place, why)),
        }
    }

    /// The program that a line of options alone is for.
    fn program_of(&self, line: &str) -> Result<&'static Program, LineError> {
        if !line.trim_start_matches(['"', '\'', '`']).starts_with('-') {
            return Err(LineError::Invalid(
                "it is no hipblaslt-bench or rocblas-bench line with options".into(),
            ));
        }
        let [lite, classic] = PROGRAMS;
        let known = |program: &Program| {
            let words = command_log::words(line);
            words.filter(|word| program.recognises(word)).count()
        };
        let usual = PROGRAMS
            .into_iter()
            .find(|it| Some(it.product) == self.usual);
        match known(lite).cmp(&known(classic)) {
            std::cmp::Ordering::Greater => Ok(lite),
            std::cmp::Ordering::Less => Ok(classic),
            std::cmp::Ordering::Equal => usual.ok_or_else(|| {
                LineError::Invalid(format!(
                    "both programs have these options; put {} or {} before them",
                    lite.name, classic.name
                ))
            }),
        }
    }
}

/// Whether a line of a log is the options of a bench line, without the program.
fn is_options(line: &str) -> bool {
    let is_size = |word: &&str| {
        let name = word.split('=').next().unwrap_or(word);
        matches!(name, "-m" | "-n" | "-k" | "--sizem" | "--sizen" | "--sizek")
    };
    let name = line.strip_prefix("--").or(line.strip_prefix('-'));
    name.is_some_and(|name| name.starts_with(char::is_alphabetic))
        && command_log::words(line).filter(is_size).count() >= 2
}

impl Program {
    fn problem(&'static self, arguments: &str) -> Result<Problem, LineError> {
        (self.read)(&Options::parse(self, arguments)?)
    }
}
