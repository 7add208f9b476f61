//! From a GPU's catalogs to its code objects.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::{Need, Purpose, Reached, Resolution};
use crate::model::catalog::Solution;
use crate::model::library::LibraryFile;
use crate::model::library::name::{self, Format, Role};

const EXTENSION_OPERATIONS: &str = "softmax, layer norm and amax";
const GFX950_KERNELS: &str = "rr_custom_kernels_gfx950.co";

impl<'l> Resolution<'l> {
    pub(super) fn need_kernels(&mut self) {
        let key = &self.key;
        let mut helpers =
            self.code_need(Purpose::Helpers, &format!("Kernels.so-000-{key}"), ".hsaco");
        let mut needs = Vec::new();
        for Reached {
            file, solutions, ..
        } in &self.catalogs
        {
            let (stem, _) = file.stem_and_format();
            let (source, assembly): (Vec<&Solution>, Vec<_>) =
                solutions.iter().partition(|solution| solution.is_source);
            let files = if file.role == Role::Master {
                helpers.solutions.extend(source);
                vec![(format!("TensileLibrary_{key}"), ".co", assembly)]
            } else if stem.contains("fallback") && file.target.is_none() {
                vec![
                    (stem.into(), ".co", assembly),
                    (format!("{stem}_{key}"), ".hsaco", source),
                ]
            } else {
                vec![
                    (stem.into(), ".co", assembly),
                    (stem.into(), ".hsaco", source),
                ]
            };
            for (stem, extension, solutions) in files
                .into_iter()
                .filter(|(.., solutions)| !solutions.is_empty())
            {
                needs.push(Need {
                    referrer: Some(file),
                    serves: if file.role == Role::Master {
                        "all assembly solutions".into()
                    } else {
                        solutions[0].problem.describe()
                    },
                    solutions,
                    ..self.code_need(Purpose::Kernels, &stem, extension)
                });
            }
        }
        // Unmerged builds have a file for each kernel in place of the master's one.
        let unmerged = self.preloaded().find(|file| file.name.starts_with("Cijk"));
        if let Some(own) = needs.first_mut().filter(|own| own.found.is_empty()) {
            own.found.extend(unmerged);
        }
        helpers.serves = "whatever launches a helper or source kernel".into();
        self.needs.push(helpers);
        self.needs.extend(needs);
    }

    pub(super) fn need_companions(&mut self) {
        let named: FxHashSet<_> = self.files().map(|file| &file.name).collect();
        let is_companion = |file: &&LibraryFile| {
            matches!(file.role, Role::UidMapping | Role::OtherCode)
                && file.processor() == Some(&self.key)
        };
        let files = self
            .folder
            .files
            .values()
            .filter(is_companion)
            .chain(self.preloaded());
        let names: BTreeSet<_> = files
            .map(|file| &file.name)
            .filter(|name| !named.contains(name))
            .collect();
        let needs: Vec<_> = (names.into_iter())
            .map(|name| Need {
                serves: "whatever uses it".into(),
                ..Need::new(
                    Purpose::Companion,
                    name.clone(),
                    self.folder.files.get(name).into_iter().collect(),
                )
            })
            .collect();
        self.needs.extend(needs);
    }

    pub(super) fn need_extensions(&mut self) {
        let key = self.key.clone();
        let is_per_gpu = |role| {
            self.folder.target.is_some()
                || self
                    .folder
                    .files
                    .values()
                    .any(|file| file.role == role && file.target.is_some())
        };
        let own = self.code_need(
            Purpose::Transform,
            &format!("hipblasltTransform_{key}"),
            ".hsaco",
        );
        let shared = self.code_need(Purpose::Transform, "hipblasltTransform", ".hsaco");
        let takes_own =
            !own.found.is_empty() || shared.found.is_empty() && is_per_gpu(Role::Transform);
        let transform = Need {
            serves: "matrix transform".into(),
            ..if takes_own { own } else { shared }
        };
        let own = format!("hipblasltExtOpLibrary_{key}");
        let ext_ops = self.first_catalog_need(
            Purpose::ExtOps,
            &own,
            Some("hipblasltExtOpLibrary"),
            is_per_gpu(Role::ExtOps),
            Format::MessagePack,
        );
        let ext_ops = Need {
            serves: EXTENSION_OPERATIONS.into(),
            ..ext_ops
        };
        self.needs.extend([transform, ext_ops]);

        let catalog = self.ext_ops();
        let mut names: BTreeSet<_> = (catalog
            .iter()
            .flat_map(|(_, ext_ops)| ext_ops.kernels(&key)))
        .map(|(_, kernel)| kernel.file_name().to_owned())
        .collect();
        // Without a catalog, the usual file is still no orphan.
        names.extend(
            Some(format!("extop_{key}.co"))
                .filter(|usual| catalog.is_none() && self.folder.files.contains_key(usual)),
        );
        for name in names {
            let found = self.folder.files.get(&name).into_iter().collect();
            self.needs.push(Need {
                referrer: catalog.map(|(file, _)| file),
                serves: EXTENSION_OPERATIONS.into(),
                ..Need::new(Purpose::ExtOpKernels, name, found)
            });
        }
        // Releases that give each GPU a catalog of its own also load this for gfx950.
        let is_recent = catalog.is_some_and(|(file, _)| file.target.is_some());
        if key == "gfx950" && is_recent && !self.folder.files.contains_key(GFX950_KERNELS) {
            let need = Need::new(Purpose::Companion, GFX950_KERNELS.into(), Vec::new());
            self.needs.push(Need {
                serves: "rocRoller's custom kernels".into(),
                ..need
            });
        }
    }

    fn code_need(&self, purpose: Purpose, stem: &str, extension: &str) -> Need<'l> {
        let spelt = |xnack| format!("{stem}{}{extension}", name::xnack_suffix(xnack));
        let variants = [None, Some(false), Some(true)].into_iter();
        let (taken, others): (Vec<_>, Vec<_>) = (variants
            .filter_map(|xnack| Some((xnack, self.folder.files.get(&spelt(xnack))?))))
        .partition(|&(xnack, _)| self.gpu.takes(xnack));
        // Compiled code is named for its setting; assembled code only if its twin shows so.
        let is_named = extension == ".hsaco" || !others.is_empty();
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
