//! Follows a package's commands from its config file on.

mod blocks;
mod targets;

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use self::blocks::{Blocks, Certainty};
use super::variables::{HOME, Variables, place};
use super::{CmakePackage, Files, Mention, NeededPath, Place};
use crate::formats::cmake::{self, Argument};
use crate::formats::span::Span;

const MAX_INCLUDE_DEPTH: usize = 32;
/// Links to a folder give one file endless names, so the depth alone bounds nothing.
const MAX_FILES: usize = 256;

pub(super) fn evaluate(package: CmakePackage, files: &dyn Files) -> CmakePackage {
    let home = package.config.parent().unwrap_or(Path::new("")).to_owned();
    let config = format!(
        "{HOME}/{}",
        package
            .config
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
    );
    let mut evaluator = Evaluator {
        package,
        files,
        home,
        variables: Variables::default(),
        seen: FxHashSet::default(),
    };
    evaluator.include(&config, Certainty::Runs, 0);
    evaluator.package
}

struct Evaluator<'a> {
    package: CmakePackage,
    files: &'a dyn Files,
    home: PathBuf,
    variables: Variables,
    seen: FxHashSet<PathBuf>,
}

/// Where a command stands.
#[derive(Clone, Copy)]
struct Context<'a> {
    file: &'a Path,
    certainty: Certainty,
    depth: usize,
}

impl Context<'_> {
    fn mention(self, name: &str, argument: &Argument<'_>) -> Mention {
        Mention {
            name: name.to_owned(),
            file: self.file.to_owned(),
            span: span_of(argument),
        }
    }
}

impl Evaluator<'_> {
    /// Runs the file that `value` names, if the package holds it and it has not run yet.
    fn include(&mut self, value: &str, certainty: Certainty, depth: usize) {
        let Some(Place::Relocatable(file)) = place(value, &self.home) else {
            return;
        };
        if !self.seen.insert(file.clone()) {
            return;
        }
        if depth > MAX_INCLUDE_DEPTH || self.seen.len() > MAX_FILES {
            return self.package.unresolved.push(Mention {
                name: "include(...)".to_owned(),
                file: self.package.config.clone(),
                span: Span::default(),
            });
        }
        match self.files.text(&file) {
            Some(text) => self.run_file(
                &text,
                value,
                Context {
                    file: &file,
                    certainty,
                    depth,
                },
            ),
            None if self.is_listed(&file) => self.package.has_unread_file = true,
            None => return,
        }
        self.package.files.push(file);
    }

    fn is_listed(&self, file: &Path) -> bool {
        let names = self.files.names_in(file.parent().unwrap_or(file));
        names.iter().any(|name| file.ends_with(name))
    }

    /// `value` is the file's path, as a variable holds it.
    fn run_file(&mut self, text: &str, value: &str, context: Context<'_>) {
        let mut blocks = Blocks::new(context.certainty);
        for command in cmake::commands(text) {
            let command = match command {
                Ok(command) => command,
                Err(error) => {
                    return self.package.syntax_errors.push(Mention {
                        name: error.to_string(),
                        file: context.file.to_owned(),
                        span: Span::new(error.offset, error.offset),
                    });
                }
            };
            let name = command.name.to_ascii_lowercase();
            let certainty = blocks.pass(&name, &command.arguments);
            if certainty != Certainty::Skipped {
                // An included file has changed these.
                self.variables
                    .set("CMAKE_CURRENT_LIST_FILE", Some(value.to_owned()));
                self.variables
                    .set("CMAKE_CURRENT_LIST_DIR", Some(format!("{value}/..")));
                self.run(
                    &name,
                    &command.arguments,
                    Context {
                        certainty,
                        ..context
                    },
                );
            }
        }
    }

    fn run(&mut self, name: &str, arguments: &[Argument<'_>], context: Context<'_>) {
        match (name, arguments) {
            ("set", [variable, values @ ..]) => self.assign(variable, self.list(values), context),
            ("set_and_check", [variable, value]) => {
                self.need("`set_and_check`", value, context);
                self.assign(variable, self.expand(value), context);
            }
            ("get_filename_component", [variable, path, mode, ..]) => {
                let value = self.expand(path).and_then(|path| match mode.text {
                    "PATH" | "DIRECTORY" => Some(path + "/.."),
                    "ABSOLUTE" | "REALPATH" => Some(path),
                    _ => None,
                });
                self.assign(variable, value, context);
            }
            ("file", [mode, variable, pattern]) if mode.text == "GLOB" => {
                self.assign(variable, self.glob(pattern), context)
            }
            // The body runs once, with the whole list for the loop's variable.
            ("foreach", [variable, keyword, kind, list])
                if (keyword.text, kind.text) == ("IN", "LISTS") =>
            {
                let items = self.variables.expand(&format!("${{{}}}", list.text));
                self.variables.set(variable.text, items);
            }
            ("foreach", [variable, list]) => self.variables.set(variable.text, self.expand(list)),
            ("unset" | "foreach", [variable, ..]) | ("list", [_, variable, ..]) => {
                self.variables.set(variable.text, None)
            }
            ("include", [path, options @ ..]) => self.run_include(path, options, context),
            ("find_dependency" | "find_package", [package, ..]) => {
                let mentions = self.named(package, context);
                self.package.dependencies.extend(mentions);
            }
            (_, [first, rest @ ..]) => self.run_target_command(name, first, rest, context),
            (_, []) => {}
        }
    }

    fn run_include(
        &mut self,
        path: &Argument<'_>,
        options: &[Argument<'_>],
        mut context: Context<'_>,
    ) {
        if has_word(options, "OPTIONAL") {
            context.certainty = Certainty::MayRun;
        }
        self.need("`include`", path, context);
        for value in self.expand(path).unwrap_or_default().split(';') {
            self.include(value, context.certainty, context.depth + 1);
        }
    }

    fn expand(&self, argument: &Argument<'_>) -> Option<String> {
        self.variables.expand(&argument.value())
    }

    fn list(&self, values: &[Argument<'_>]) -> Option<String> {
        let values = values
            .iter()
            .take_while(|value| !matches!(value.text, "CACHE" | "PARENT_SCOPE"));
        self.variables
            .expand(&values.map(Argument::value).collect::<Vec<_>>().join(";"))
    }

    fn named(&self, argument: &Argument<'_>, context: Context<'_>) -> Vec<Mention> {
        let names = self.expand(argument).unwrap_or_default();
        names
            .split(';')
            .filter(|name| !name.is_empty())
            .map(|name| context.mention(name, argument))
            .collect()
    }

    fn assign(&mut self, variable: &Argument<'_>, value: Option<String>, context: Context<'_>) {
        // A path from the package's own folder is the same whenever its branch is taken.
        let is_known =
            |value: &String| context.certainty == Certainty::Runs || value.starts_with(HOME);
        self.variables.set(variable.text, value.filter(is_known));
    }

    /// The files that `folder/start*end` matches, as a list.
    fn glob(&self, pattern: &Argument<'_>) -> Option<String> {
        let pattern = self.expand(pattern)?;
        let (folder, name) = pattern.rsplit_once('/')?;
        let (start, end) = name.split_once('*')?;
        let Place::Relocatable(path) = place(folder, &self.home)? else {
            return None;
        };
        let mut names = self.files.names_in(&path);
        names.retain(|name| {
            name.strip_prefix(start)
                .is_some_and(|rest| rest.ends_with(end))
        });
        Some(
            names
                .iter()
                .map(|name| format!("{folder}/{name}"))
                .collect::<Vec<_>>()
                .join(";"),
        )
    }

    /// Records the paths that `argument` spells, if its command is sure to run.
    fn need(&mut self, named_by: &str, argument: &Argument<'_>, context: Context<'_>) {
        if context.certainty != Certainty::Runs {
            return;
        }
        let Some(value) = self.expand(argument).filter(|value| !value.contains("$<")) else {
            let written = context.mention(argument.text, argument);
            return self.package.unresolved.push(written);
        };
        let places = value
            .split(';')
            .filter_map(|value| place(value, &self.home));
        self.package.paths.extend(places.map(|place| NeededPath {
            named_by: named_by.to_owned(),
            file: context.file.to_owned(),
            span: span_of(argument),
            place,
        }));
    }
}

fn has_word(arguments: &[Argument<'_>], word: &str) -> bool {
    arguments.iter().any(|argument| argument.text == word)
}

fn span_of(argument: &Argument<'_>) -> Span {
    Span::new(argument.span.start, argument.span.end)
}
