//! `tl-lint inspect`: what a file, a library or a tree of logic holds.
//!
//! Each kind of input is described once, as JSON. The form for people is a rendering of that.

mod built;
mod config;
mod coverage;
mod logic;
mod logic_tree;

use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::{Map, Value};

use super::Status;
use crate::commands::options::Common;
use crate::failure::Failure;
use crate::input::inventory::{Entry, Inventory};
use crate::input::roots::Roots;
use crate::input::workspace::Workspace;
use crate::model::code_object::{Image, ObjectFile};
use crate::model::kind::Kind;
use crate::model::product::Product;
use crate::report::{Format, outline};
use crate::settings::Settings;

#[derive(Debug, Args)]
pub(crate) struct InspectOptions {
    /// A library folder, prefix or package; a folder of logic or of code objects; or one file
    path: PathBuf,

    /// Also list every kernel or solution of a file
    #[arg(long)]
    details: bool,
}

/// What every description goes by.
struct Look<'a> {
    workspace: &'a Workspace,
    settings: &'a Settings,
    details: bool,
    /// JSON also has the problem types as catalogs spell them, and people get only their words.
    is_json: bool,
}

impl Look<'_> {
    /// The images of `code` that are for the targets, if any were given.
    fn images<'c>(&self, code: &'c ObjectFile, product: Option<Product>) -> Vec<&'c Image> {
        let targets = self.settings.targets.requested(product);
        let is_asked_for = |image: &&Image| {
            targets.is_none_or(|targets| {
                targets.iter().any(|target| {
                    image.may_run_on(&target.processor)
                        && (image.target.as_ref()).is_none_or(|own| own.shares_features(target))
                })
            })
        };
        code.images.iter().filter(is_asked_for).collect()
    }
}

pub(crate) fn run(options: &InspectOptions, common: &Common) -> Result<Status, Failure> {
    let settings = common.settings_for(&options.path)?;
    let workspace = Workspace::new(Roots::unpacked_whole(
        std::slice::from_ref(&options.path),
        common.overlay,
    )?);
    let inventory = Inventory::take(&workspace, true);
    if let Some((path, why)) = inventory
        .unreadable
        .iter()
        .find(|(path, _)| workspace.roots.list.iter().any(|root| root.path == *path))
    {
        return Err(cannot_inspect(
            &workspace,
            path,
            format_args!("cannot be read: {why}"),
        ));
    }
    workspace.require_tables(&settings)?;
    let look = Look {
        workspace: &workspace,
        settings: &settings,
        details: options.details,
        is_json: common.format == Format::Json,
    };
    let description = match &inventory.entries[..] {
        [entry] if entry.is_named => describe_file(&look, entry)?,
        _ => describe_folder(&look, &inventory, &options.path)?,
    };
    let mut document = Map::from_iter([
        ("version".into(), 1.into()),
        ("path".into(), options.path.to_string_lossy().into()),
    ]);
    document.extend(description.as_object().cloned().unwrap_or_default());
    common.emit(|out| match common.format {
        Format::Json => writeln!(out, "{:#}", Value::Object(document)),
        _ => {
            document.shift_remove("version");
            outline::write(out, &document)
        }
    })?;
    Ok(Status::Passed)
}

fn describe_file(look: &Look<'_>, entry: &Entry) -> Result<Value, Failure> {
    match entry.kind {
        Kind::Catalog | Kind::CodeObject => built::file(look, entry),
        Kind::Logic => logic::file(look.workspace, entry, look.details),
        Kind::Config => config::file(look, &entry.path),
        Kind::HostLibrary => built::host_library(look, entry),
        _ => Err(cannot_inspect(
            look.workspace,
            &entry.path,
            "is no logic file, benchmark config, catalog, code object or host library",
        )),
    }
}

fn describe_folder(look: &Look<'_>, inventory: &Inventory, typed: &Path) -> Result<Value, Failure> {
    let workspace = look.workspace;
    let logic = Vec::from_iter(inventory.of_kind(Kind::Logic));
    let mut code = Vec::from_iter(inventory.of_kind(Kind::CodeObject));
    code.retain(|entry| workspace.is_built_file(entry));
    // A checkout has catalogs in YAML among its sources, as samples with no code.
    if !workspace.find_libraries(inventory).is_empty() && (logic.is_empty() || !code.is_empty()) {
        built::libraries(look, inventory)
    } else if !logic.is_empty() {
        Ok(logic_tree::folder(look, logic))
    } else if !code.is_empty() {
        Ok(built::code_objects(look, &code))
    } else {
        Err(Failure::new(format!(
            "there is no built library in {}, and no logic file or code object",
            typed.display()
        )))
    }
}

fn cannot_inspect(workspace: &Workspace, path: &Path, why: impl std::fmt::Display) -> Failure {
    Failure::new(format!("{} {why}", workspace.roots.show(path)))
}
