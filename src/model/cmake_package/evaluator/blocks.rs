//! Which commands of a file run, going by the blocks around them.

use crate::formats::cmake::Argument;

/// Whether a command runs when a consumer first finds the package.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Certainty {
    Runs,
    MayRun,
    /// In the body of a macro or function, or in a branch that changes nothing for us.
    Skipped,
}

pub(super) struct Blocks {
    of_file: Certainty,
    open: Vec<Certainty>,
}

impl Blocks {
    pub(super) fn new(of_file: Certainty) -> Self {
        Self {
            of_file,
            open: Vec::new(),
        }
    }

    /// Moves past a command, whose name is in lower case, and tells whether it runs.
    pub(super) fn pass(&mut self, name: &str, arguments: &[Argument<'_>]) -> Certainty {
        let certainty = self.current();
        match name {
            "if" | "while" => self.open(condition(arguments)),
            "foreach" => self.open(Certainty::Runs),
            "macro" | "function" => self.open(Certainty::Skipped),
            "else" | "elseif" => {
                self.open.pop();
                self.open(Certainty::MayRun);
            }
            "endif" | "endwhile" | "endforeach" | "endmacro" | "endfunction" => _ = self.open.pop(),
            _ => {}
        }
        certainty
    }

    fn current(&self) -> Certainty {
        self.open.last().copied().unwrap_or(self.of_file)
    }

    fn open(&mut self, certainty: Certainty) {
        self.open.push(self.current().max(certainty));
    }
}

/// Whether a condition holds when a current CMake first finds the package.
fn condition(arguments: &[Argument<'_>]) -> Certainty {
    let words: Vec<_> = arguments.iter().map(|argument| argument.text).collect();
    match words[..] {
        ["NOT", "TARGET", _] | ["NOT", "CMAKE_VERSION", "VERSION_LESS", _] => Certainty::Runs,
        // Generated files respell the prefix under these, but it stays the same folder.
        ["_realCurr", "STREQUAL", "_realOrig"] | ["_IMPORT_PREFIX", "STREQUAL", "/"] => {
            Certainty::Skipped
        }
        _ => Certainty::MayRun,
    }
}
