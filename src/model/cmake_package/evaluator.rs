//! Follows a package's commands from its config file on.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::variables::{HOME, Variables, place};
use super::{CmakePackage, Files, Link, Mention, NeededPath, Place};
use crate::formats::cmake::{self, Argument, Command};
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

/// Whether a command runs when a consumer first finds the package.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Certainty {
    Runs,
    MayRun,
    /// In the body of a macro or function, or in a branch that changes nothing for us.
    Skipped,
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
            span: Span::new(argument.span.start, argument.span.end),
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
        let Some(text) = self.files.text(&file) else {
            return;
        };

        // The certainty in each open block, after that of the file itself.
        let mut blocks = vec![certainty];
        for command in cmake::commands(&text) {
            let command = match command {
                Ok(command) => command,
                Err(error) => {
                    let span = Span::new(error.offset, error.offset);
                    return self.package.syntax_errors.push(Mention {
                        name: error.to_string(),
                        file,
                        span,
                    });
                }
            };
            let certainty = blocks.last().copied().unwrap_or(certainty);
            let name = command.name.to_ascii_lowercase();
            match name.as_str() {
                "if" | "while" => blocks.push(certainty.max(condition(&command))),
                "foreach" => blocks.push(certainty),
                "macro" | "function" => blocks.push(Certainty::Skipped),
                "else" | "elseif" => {
                    blocks.pop();
                    let outer = blocks.last().copied().unwrap_or(certainty);
                    blocks.push(outer.max(Certainty::MayRun));
                }
                "endif" | "endwhile" | "endforeach" | "endmacro" | "endfunction" => {
                    _ = blocks.pop()
                }
                _ => {}
            }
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
                        file: &file,
                        certainty,
                        depth,
                    },
                );
            }
        }
    }

    fn run(&mut self, name: &str, arguments: &[Argument<'_>], context: Context<'_>) {
        let has = |word| arguments.iter().any(|argument| argument.text == word);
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
                self.variables.set(
                    variable.text,
                    self.variables.expand(&format!("${{{}}}", list.text)),
                );
            }
            ("foreach", [variable, list]) => self.variables.set(variable.text, self.expand(list)),
            ("unset" | "foreach", [variable, ..]) | ("list", [_, variable, ..]) => {
                self.variables.set(variable.text, None)
            }
            ("include", [path, ..]) => {
                let certainty = if has("OPTIONAL") {
                    Certainty::MayRun
                } else {
                    context.certainty
                };
                self.need(
                    "`include`",
                    path,
                    Context {
                        certainty,
                        ..context
                    },
                );
                for value in self.expand(path).unwrap_or_default().split(';') {
                    self.include(value, certainty, context.depth + 1);
                }
            }
            ("find_dependency" | "find_package", [package, ..]) => {
                let mentions = self.named(package, context);
                self.package.dependencies.extend(mentions);
            }
            ("add_library" | "add_executable", [target, ..]) => {
                let mentions = self.named(target, context);
                if context.certainty == Certainty::Runs
                    && has("IMPORTED")
                    && (has("SHARED") || has("STATIC"))
                {
                    self.package.libraries_without_file.extend(mentions.clone());
                }
                self.package.targets.extend(mentions);
            }
            ("set_target_properties", [target, keyword, pairs @ ..])
                if keyword.text == "PROPERTIES" =>
            {
                for pair in pairs.chunks_exact(2) {
                    self.property(target.text, pair[0].text, &pair[1..], context);
                }
            }
            ("set_property", [scope, target, rest @ ..]) if scope.text == "TARGET" => {
                let mut after_keyword = rest.split(|argument| argument.text == "PROPERTY").skip(1);
                if let Some([property, values @ ..]) = after_keyword.next() {
                    self.property(target.text, property.text, values, context);
                }
            }
            ("target_sources", [target, rest @ ..]) => {
                // Its keywords and set names are no paths, and so are passed over.
                self.property(target.text, "INTERFACE_SOURCES", rest, context);
            }
            ("target_link_libraries", [target, values @ ..]) => {
                self.property(target.text, "INTERFACE_LINK_LIBRARIES", values, context)
            }
            _ => {}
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

    fn property(
        &mut self,
        target: &str,
        property: &str,
        values: &[Argument<'_>],
        context: Context<'_>,
    ) {
        let is_path = [
            "IMPORTED_LOCATION",
            "IMPORTED_IMPLIB",
            "INTERFACE_SOURCES",
            "INTERFACE_INCLUDE_DIRECTORIES",
        ]
        .iter()
        .any(|name| property.starts_with(name));
        if property.starts_with("IMPORTED_LOCATION") || property.starts_with("IMPORTED_IMPLIB") {
            let target = self.variables.expand(target);
            let is_other = |library: &Mention| {
                target
                    .as_ref()
                    .is_some_and(|target| *target != library.name)
            };
            self.package.libraries_without_file.retain(is_other);
        }
        let is_link = property == "INTERFACE_LINK_LIBRARIES";
        for item in values.iter().flat_map(Argument::items) {
            if is_link && item.text.contains("::") {
                self.link(target, &item, context);
            } else if is_path || (is_link && item.text.contains('/')) {
                self.need(&format!("{property} of `{target}`"), &item, context);
            }
        }
    }

    fn link(&mut self, from: &str, item: &Argument<'_>, context: Context<'_>) {
        let value = item.value();
        let link_only = value.strip_prefix("$<LINK_ONLY:");
        let is_conditional =
            context.certainty != Certainty::Runs || link_only.unwrap_or(&value).contains('$');
        let words = value
            .split(['<', '>', ','])
            .filter(|word| word.contains("::"));
        for word in words {
            // What precedes a single colon is the name of the generator expression.
            let namespace_end = word.find("::").unwrap_or(0);
            let name = &word[word[..namespace_end]
                .rfind(':')
                .map_or(0, |colon| colon + 1)..];
            let to = context.mention(name, item);
            self.package.links.push(Link {
                from: from.to_owned(),
                to,
                is_link_only: link_only.is_some(),
                is_conditional,
            });
        }
    }

    fn need(&mut self, named_by: &str, argument: &Argument<'_>, context: Context<'_>) {
        if context.certainty != Certainty::Runs {
            return;
        }
        let written = context.mention(argument.text, argument);
        let Some(value) = self.expand(argument).filter(|value| !value.contains("$<")) else {
            return self.package.unresolved.push(written);
        };
        for place in value
            .split(';')
            .filter_map(|value| place(value, &self.home))
        {
            self.package.paths.push(NeededPath {
                named_by: named_by.to_owned(),
                written: written.clone(),
                place,
            });
        }
    }
}

/// Whether a condition holds when a current CMake first finds the package.
fn condition(command: &Command<'_>) -> Certainty {
    let words: Vec<_> = command
        .arguments
        .iter()
        .map(|argument| argument.text)
        .collect();
    match words[..] {
        ["NOT", "TARGET", _] | ["NOT", "CMAKE_VERSION", "VERSION_LESS", _] => Certainty::Runs,
        // Generated files respell the prefix under these, but it stays the same folder.
        ["_realCurr", "STREQUAL", "_realOrig"] | ["_IMPORT_PREFIX", "STREQUAL", "/"] => {
            Certainty::Skipped
        }
        _ => Certainty::MayRun,
    }
}
