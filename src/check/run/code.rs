//! Loads the `xnack` variants of a batch's code objects, and pairs those that a GPU loads together.

use std::path::PathBuf;
use std::sync::Arc;

use amdgpu::InstructionSet;

use super::batch::{Batch, Code};
use crate::check::Context;
use crate::exec::execution::Site;
use crate::exec::hardware::{Hardware, Runner, Usage};
use crate::exec::image::Image;
use crate::exec::solution::Unsupported;
use crate::exec::trial::Failure;
use crate::finding::Report;
use crate::input::memo::Memo;
use crate::model::code_object::CodeObject;
use crate::model::library::LibraryFile;
use crate::model::target::TargetId;
use crate::rules;

type Loaded = Result<Arc<(Vec<u8>, CodeObject)>, Failure>;

/// The files of helper kernels that have been read. All catalogs of a GPU share one.
pub(crate) type LoadedHelpers = Memo<(PathBuf, TargetId), Loaded>;

/// A code object for one `xnack` setting, or for both.
pub(super) struct Variant<'l> {
    /// `None` if it is missing.
    pub(super) file: Option<&'l LibraryFile>,
    pub(super) xnack: Option<bool>,
    image: Loaded,
}

/// Each variant that is asked for, or else one that says that the code object is missing.
pub(super) fn load<'l>(
    context: &Context<'_>,
    batch: &Batch<'l>,
    code: Code<'l>,
    kept: Option<&LoadedHelpers>,
) -> Vec<Variant<'l>> {
    let mut variants = Vec::new();
    for &file in code.files {
        let load = |xnack| load_one(context, batch, file, xnack, kept);
        let first = load(file.xnack().or(batch.gpu.xnack.first().copied()));
        // A bundle that is named for neither setting may hold both.
        let other = first.xnack.map(|setting| !setting);
        let other = other.filter(|_| file.xnack().is_none() && batch.gpu.takes(other));
        let twin = other.map(|_| load(other)).filter(|it| it.xnack == other);
        variants.extend([first].into_iter().chain(twin));
    }
    if variants.is_empty() {
        variants.push(Variant {
            file: None,
            xnack: None,
            image: Err(Failure::missing(code.name)),
        });
    }
    variants
}

fn load_one<'l>(
    context: &Context<'_>,
    batch: &Batch<'_>,
    file: &'l LibraryFile,
    xnack: Option<bool>,
    kept: Option<&LoadedHelpers>,
) -> Variant<'l> {
    let processor = batch.processor();
    let mut target =
        (batch.runner).map_or_else(|| TargetId::bare(processor), |it| it.target.clone());
    target.xnack = xnack.or(target.xnack);
    let lacking = || Failure::cannot_launch(format!("`{}` has no code for {processor}", file.name));
    let read = || {
        (context.workspace.load_image(&file.path, &target))
            .map_err(|error| Failure::unreadable(&file.name, &error))
            .and_then(|image| image.map(Arc::new).ok_or_else(lacking))
    };
    let image = kept.map_or_else(read, |it| it.get((file.path.clone(), target.clone()), read));
    Variant {
        file: Some(file),
        xnack: file
            .xnack()
            .or_else(|| image.as_ref().ok()?.1.target()?.xnack),
        image,
    }
}

/// The code of a batch's own kernels, and the helper kernels that go with it.
pub(super) struct Pairing<'v, 'l> {
    pub(super) own: &'v Variant<'l>,
    pub(super) helpers: Option<&'v Variant<'l>>,
    /// Whether an earlier pairing differs from this one only in its helpers.
    pub(super) repeats_own: bool,
    /// The GPU, if the batch has one and the code suits it.
    pub(super) runner: Option<&'l Runner>,
}

/// The pairings to run, with those that the GPU can load first. There is at least one.
pub(super) fn pair<'v, 'l>(
    batch: &Batch<'l>,
    [own, helpers]: [&'v [Variant<'l>]; 2],
    hardware: &Hardware,
    report: &mut Report,
) -> Vec<Pairing<'v, 'l>> {
    let mut pairings = Vec::new();
    for own in own {
        let agrees = |it: &&Variant<'_>| own.xnack.zip(it.xnack).is_none_or(|(a, b)| a == b);
        let mut partners = Vec::from_iter(helpers.iter().filter(agrees).map(Some));
        if partners.is_empty() {
            partners.push(helpers.first());
        }
        let runner_for = |helpers: Option<&Variant<'_>>| {
            (batch.runner).filter(|&it| own.suits(it) && helpers.is_none_or(|code| code.suits(it)))
        };
        partners.sort_by_key(|&helpers| runner_for(helpers).is_none());
        pairings.extend((0..).zip(partners).map(|(index, helpers)| Pairing {
            own,
            helpers,
            repeats_own: index > 0,
            runner: runner_for(helpers),
        }));
    }
    pairings.sort_by_key(|it| it.runner.is_none());
    if hardware.for_kernels == Usage::Always && pairings[0].runner.is_some() {
        for unsuited in pairings.extract_if(.., |it| it.runner.is_none()) {
            let variant = unsuited.helpers.filter(|_| unsuited.repeats_own);
            let file = variant.unwrap_or(unsuited.own).file;
            report.skip(
                &rules::run::FAMILY,
                &file.unwrap_or(batch.catalog).path,
                "the other xnack variant of a code object",
                "the GPU cannot load it; --backend auto interprets it",
            );
        }
    }
    pairings
}

impl Variant<'_> {
    fn suits(&self, runner: &Runner) -> bool {
        let is_named_for_other = self
            .xnack
            .zip(runner.target.xnack)
            .is_some_and(|(a, b)| a != b);
        !is_named_for_other && self.image.iter().all(|it| runner.suits(&it.1))
    }
}

impl Pairing<'_, '_> {
    pub(super) fn missing_helpers(&self) -> Option<Failure> {
        self.helpers?.image.as_ref().err().cloned()
    }

    /// Calls `work` with the code in place on its back end.
    pub(super) fn with_site<T>(
        &self,
        batch: &Batch<'_>,
        hardware: &Hardware,
        work: impl FnOnce(Site<'_>) -> T,
    ) -> Result<T, Failure> {
        let own = self.own.image.as_ref().map_err(Failure::clone)?;
        if let (Some(runner), None, Usage::Always) =
            (batch.runner, self.runner, hardware.for_kernels)
        {
            return Err(Unsupported(format!("its code is not built for {}", runner.target)).into());
        }
        let loaded = [own]
            .into_iter()
            .chain(self.helpers.iter().flat_map(|it| &it.image));
        let images = Vec::from_iter(loaded.map(|it| Image::new(&it.0, &it.1)));
        let modules = (self.runner)
            .map(|runner| Vec::from_iter(images.iter().map(|it| runner.gpu.module(it.bytes))));
        Ok(work(Site {
            images: &Vec::from_iter(&images),
            modules: modules.as_deref(),
            isa: instruction_set(batch.processor()),
            hardware,
        }))
    }
}

pub(super) fn instruction_set(processor: &str) -> Result<&'static InstructionSet, Unsupported> {
    InstructionSet::of(processor)
        .ok_or_else(|| Unsupported(format!("the interpreter does not know {processor}")))
}
