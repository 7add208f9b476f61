//! From a GPU's catalogs to its code objects.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::{Need, Purpose, Reached, Resolution};
use crate::model::catalog::Solution;
use crate::model::library::LibraryFile;
use crate::model::library::name::{self, Format, Role};

const ASSEMBLED: &str = ".co";
const COMPILED: &str = ".hsaco";
const EXTENSION_OPERATIONS: &str = "softmax, layer norm and amax";
const GFX950_KERNELS: &str = "rr_custom_kernels_gfx950.co";

impl<'l> Resolution<'l> {
    pub(super) fn need_kernels(&mut self) {
        let mut helpers = self.helper_file();
        let mut needs = Vec::new();
        for &Reached {
            file,
            ref solutions,
            ..
        } in &self.catalogs
        {
            let (source, assembly): (Vec<&Solution>, Vec<_>) = solutions
                .iter()
                .partition(|solution| solution.mapping.is_source);
            if file.role == Role::Master {
                helpers.solutions.extend(source);
                let own = self.kernels_need(file, assembly);
                needs.extend(own.map(|need| need.serving("all assembly solutions")));
                continue;
            }
            needs.extend(self.kernels_need(file, assembly));
            needs.extend(self.kernels_need(file, source));
        }
        self.needs.push(helpers);
        self.needs.extend(needs);
    }

    pub(crate) fn helper_file(&self) -> Need<'l> {
        let stem = format!("Kernels.so-000-{}", self.key);
        (self.code_need(Purpose::Helpers, &stem, COMPILED))
            .serving("whatever launches a helper or source kernel")
    }

    /// The file that holds the kernel of a solution in `catalog`.
    pub(crate) fn kernel_file(&self, catalog: &LibraryFile, solution: &Solution) -> Need<'l> {
        let ((stem, _), key) = (catalog.stem_and_format(), &self.key);
        let need = |stem: &str, extension| self.code_need(Purpose::Kernels, stem, extension);
        match (catalog.role, solution.mapping.is_source) {
            (Role::Master, true) => self.helper_file(),
            (Role::Master, false) => {
                let mut own = need(&format!("TensileLibrary_{key}"), ASSEMBLED);
                // Unmerged builds have a file for each kernel in place of the master's one.
                if own.found.is_empty() {
                    (own.found).extend(self.preloaded().find(|it| it.name.starts_with("Cijk")));
                }
                own
            }
            (_, true) if stem.contains("fallback") && catalog.target.is_none() => {
                need(&format!("{stem}_{key}"), COMPILED)
            }
            (_, true) => need(stem, COMPILED),
            (_, false) => need(stem, ASSEMBLED),
        }
    }

    /// The file that holds the kernels of `solutions`, if there are any. They are in one language.
    fn kernels_need(
        &self,
        catalog: &'l LibraryFile,
        solutions: Vec<&'l Solution>,
    ) -> Option<Need<'l>> {
        let first = *solutions.first()?;
        Some(Need {
            referrer: Some(catalog),
            serves: first.problem.describe(),
            solutions,
            ..self.kernel_file(catalog, first)
        })
    }

    pub(super) fn need_companions(&mut self) {
        let named: FxHashSet<_> = self.files().map(|file| &file.name).collect();
        let is_companion = |file: &&LibraryFile| {
            matches!(file.role, Role::UidMapping | Role::OtherCode)
                && file.processor() == Some(&self.key)
        };
        let companions = self.folder.files.values().filter(is_companion);
        let names: BTreeSet<_> = (companions.chain(self.preloaded()))
            .map(|file| &file.name)
            .filter(|name| !named.contains(name))
            .collect();
        for name in names {
            let need = self.file_need(Purpose::Companion, name);
            self.needs.push(need.serving("whatever uses it"));
        }
    }

    pub(super) fn need_extensions(&mut self) {
        self.need_transform();
        let ext_ops = self.first_catalog_need(
            Purpose::ExtOps,
            &format!("hipblasltExtOpLibrary_{}", self.key),
            Some("hipblasltExtOpLibrary"),
            self.folder.is_per_gpu(Role::ExtOps),
            Format::MessagePack,
        );
        self.needs.push(ext_ops.serving(EXTENSION_OPERATIONS));
        self.need_ext_op_kernels();

        // Releases that give each GPU a catalog of its own also load this for gfx950.
        let is_recent = self
            .ext_ops()
            .is_some_and(|(file, _)| file.target.is_some());
        if self.key == "gfx950" && is_recent && !self.folder.files.contains_key(GFX950_KERNELS) {
            let need = self.file_need(Purpose::Companion, GFX950_KERNELS);
            self.needs.push(need.serving("rocRoller's custom kernels"));
        }
    }

    /// hipSPARSELt ships the extension files and never opens them, so none is due and none is a stray.
    pub(super) fn keep_extensions(&mut self) {
        let is_kept = |file: &&LibraryFile| file.role.is_extension() && self.gpu.may_use(file);
        for file in Vec::from_iter(self.folder.files.values().filter(is_kept)) {
            let need = self.file_need(Purpose::Companion, &file.name);
            self.needs.push(need.serving("whatever uses it"));
        }
    }

    fn need_transform(&mut self) {
        const STEM: &str = "hipblasltTransform";
        let own = self.code_need(
            Purpose::Transform,
            &format!("{STEM}_{}", self.key),
            COMPILED,
        );
        let shared = self.code_need(Purpose::Transform, STEM, COMPILED);
        let takes_own = !own.found.is_empty()
            || shared.found.is_empty() && self.folder.is_per_gpu(Role::Transform);
        let need = if takes_own { own } else { shared };
        self.needs.push(need.serving("matrix transform"));
    }

    fn need_ext_op_kernels(&mut self) {
        let Some((catalog, ext_ops)) = self.ext_ops() else {
            // Without a catalog, the usual file is still no orphan.
            let usual = self.file_need(Purpose::ExtOpKernels, &format!("extop_{}.co", self.key));
            if !usual.found.is_empty() {
                self.needs.push(usual.serving(EXTENSION_OPERATIONS));
            }
            return;
        };
        let names: BTreeSet<_> = (ext_ops.kernels(&self.key))
            .map(|(_, kernel)| kernel.file_name().to_owned())
            .collect();
        for name in names {
            let need = self.file_need(Purpose::ExtOpKernels, &name);
            self.needs.push(Need {
                referrer: Some(catalog),
                ..need.serving(EXTENSION_OPERATIONS)
            });
        }
    }

    /// A file that is opened by exactly this name.
    fn file_need(&self, purpose: Purpose, name: &str) -> Need<'l> {
        let found = Vec::from_iter(self.folder.files.get(name));
        Need::new(purpose, name.to_owned(), found)
    }

    /// A code object, which is opened under the name of any `xnack` variant.
    fn code_need(&self, purpose: Purpose, stem: &str, extension: &str) -> Need<'l> {
        let spelt = |xnack| format!("{stem}{}{extension}", name::xnack_suffix(xnack));
        let variants = [None, Some(false), Some(true)].into_iter();
        let (taken, others): (Vec<_>, Vec<_>) = (variants
            .filter_map(|xnack| Some((xnack, self.folder.files.get(&spelt(xnack))?))))
        .partition(|&(xnack, _)| self.gpu.takes(xnack));
        // Compiled code is named for its setting; assembled code only if its twin shows so.
        let is_named = extension == COMPILED || !others.is_empty();
        let due = match self.gpu.xnack[..] {
            [setting] if is_named && !self.gpu.takes_any_xnack => Some(setting),
            _ => None,
        };
        Need::new(
            purpose,
            spelt(due),
            taken.into_iter().map(|(_, file)| file).collect(),
        )
    }
}
