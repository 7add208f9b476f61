//! Reads two releases side by side, for `diff` and for `--previous`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use amdgpu::Processor;

use super::reading::{read_files, read_reachable_catalogs};
use crate::formats::host_library::Error;
use crate::input::inventory::Inventory;
use crate::input::workspace::Workspace;
use crate::model::host_library::HostLibrary;
use crate::model::library::name::Role;
use crate::model::library::{Contents, Gpu, Library, LibraryFile};
use crate::model::product::Product;
use crate::model::release::{LibraryPair, Offer, pair_hosts};
use crate::model::target::{TargetId, is_generic};
use crate::settings::Targets;

/// Each array has the earlier release first.
pub(crate) struct Releases<'a> {
    sides: [(&'a Workspace, &'a Inventory); 2],
    /// The files that could not be read so far, each with a clause such as "is empty".
    pub(crate) unreadable: [Vec<(PathBuf, String)>; 2],
}

impl<'a> Releases<'a> {
    pub(crate) fn new(sides: [(&'a Workspace, &'a Inventory); 2]) -> Self {
        Self {
            sides,
            unreadable: Default::default(),
        }
    }

    /// The device libraries by product, for the `given` targets or else for all that either has.
    pub(crate) fn libraries(&mut self, given: &Targets) -> Vec<LibraryPair> {
        let products = self.list_by_product().into_iter();
        let read = products.map(|(product, libraries)| self.read(product, libraries, given));
        read.collect()
    }

    pub(crate) fn hosts(&mut self) -> Vec<[Option<HostLibrary>; 2]> {
        let [old, new] = [0, 1].map(|side| {
            let (workspace, inventory) = self.sides[side];
            let mut hosts = Vec::new();
            for entry in workspace.distinct_host_libraries(inventory) {
                match workspace.host_library(&entry.path) {
                    Ok(host) => hosts.push(host),
                    Err(Error::NotDynamic) if !entry.is_named => {}
                    Err(_) if !entry.is_named && workspace.is_linker_script(&entry.path) => {}
                    Err(why) => self.unreadable[side].push((entry.path.clone(), why.to_string())),
                }
            }
            hosts
        });
        let is_one_file = |(_, inventory): &(_, &Inventory)| matches!(&inventory.entries[..], [only] if only.is_named);
        match self.sides.iter().all(is_one_file) && !(old.is_empty() && new.is_empty()) {
            // Two files that are named go together, whatever they are called.
            true => vec![[old, new].map(|mut hosts| hosts.pop())],
            false => pair_hosts([old, new]),
        }
    }

    fn list_by_product(&mut self) -> Vec<(Option<Product>, [Vec<Library>; 2])> {
        let mut products: Vec<(_, [Vec<_>; 2])> = Vec::new();
        for (side, (workspace, inventory)) in self.sides.into_iter().enumerate() {
            for folder in workspace.find_libraries(inventory) {
                let library = match workspace.list_library(&folder) {
                    Ok(library) => library,
                    Err(why) => {
                        self.unreadable[side].push((folder, format!("cannot be read: {why}")));
                        continue;
                    }
                };
                let product = library.product();
                let position = products.iter().position(|(own, _)| *own == product);
                let position = position.unwrap_or_else(|| {
                    products.push((product, Default::default()));
                    products.len() - 1
                });
                products[position].1[side].push(library);
            }
        }
        // If one library is left over on each side, a bare folder may not have told its product.
        let lone = |side: usize| {
            let mut lone = (0..products.len()).filter(|&it| products[it].1[1 - side].is_empty());
            lone.next().filter(|_| lone.next().is_none())
        };
        if let (Some(old), Some(new)) = (lone(0), lone(1))
            && products[old].0.and(products[new].0).is_none()
        {
            products[new].0 = products[new].0.or(products[old].0);
            products[new].1[0] = std::mem::take(&mut products[old].1[0]);
            products.remove(old);
        }
        products
    }

    fn read(
        &mut self,
        product: Option<Product>,
        mut libraries: [Vec<Library>; 2],
        given: &Targets,
    ) -> LibraryPair {
        let own = [0, 1].map(|side| {
            let read = |files: &[&LibraryFile]| self.sides[side].0.read_in_parallel(files);
            let mut own = BTreeSet::new();
            for library in &mut libraries[side] {
                if library.named_processors().is_empty() {
                    read_files(library, |file| file.role == Role::Master, read);
                }
                own.extend(library.own_processors().into_iter().map(String::from));
            }
            own
        });
        let mut pair = LibraryPair {
            product,
            ..LibraryPair::default()
        };
        let targets = match given.requested(product) {
            Some(requested) => {
                let is_unasked = |name: &&String| requested.iter().all(|it| it.processor != **name);
                let dropped = own[0].difference(&own[1]).filter(is_unasked);
                pair.dropped_unasked.extend(dropped.cloned());
                requested.to_vec()
            }
            None => comparable_targets(&own),
        };
        let (is_for_all, gpus) = (given.requested(product).is_none(), Gpu::all_of(&targets));
        for (side, libraries) in libraries.into_iter().enumerate() {
            for mut library in libraries {
                let read = |files: &[&LibraryFile]| self.sides[side].0.read_in_parallel(files);
                read_reachable_catalogs(&mut library, &targets, read);
                add_offers(&library, &targets, side, &mut pair.gpus);
                for file in library.files() {
                    if is_for_all || gpus.iter().any(|gpu| gpu.may_use(file)) {
                        pair.bytes[side] += file.size;
                    }
                    if let Contents::Unreadable(why) = &file.contents {
                        self.unreadable[side].push((file.path.clone(), why.to_string()));
                    }
                }
                pair.folders[side].push(library.root.path);
            }
        }
        pair
    }

    /// Whether a file of this side could not be read.
    pub(crate) fn cannot_read(&self, side: usize, is_it: impl Fn(&Path) -> bool) -> bool {
        self.unreadable[side].iter().any(|(path, _)| is_it(path))
    }
}

/// The processors of both sides. A generic target that only one side has stands for its members,
/// which the other may serve one by one.
fn comparable_targets([old, new]: &[BTreeSet<String>; 2]) -> Vec<TargetId> {
    let mut targets = Vec::new();
    for name in old.union(new) {
        let members = Processor::all().filter(|member| member.generic == Some(name));
        let members = Vec::from_iter(members.map(|member| member.name));
        let other = if old.contains(name) { new } else { old };
        if is_generic(name) && !other.contains(name) && members.iter().any(|&it| other.contains(it))
        {
            targets.extend(members.into_iter().map(TargetId::bare));
        } else {
            targets.push(TargetId::bare(name));
        }
    }
    targets
}

fn add_offers(
    library: &Library,
    targets: &[TargetId],
    side: usize,
    gpus: &mut BTreeMap<String, [Option<Offer>; 2]>,
) {
    let own = library.own_processors();
    for resolution in library.resolve(targets) {
        // The fallback rows of a master for all GPUs admit those that have no code, too.
        let is_own = [&resolution.key, &resolution.gpu.processor].map(|it| own.contains(&**it));
        if resolution.master.is_some() && is_own.contains(&true) {
            let offers = gpus.entry(resolution.gpu.processor.clone()).or_default();
            offers[side]
                .get_or_insert_default()
                .add(library, &resolution);
        }
    }
}
