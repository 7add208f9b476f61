//! Reads logs of bench lines, and puts their problems to the libraries under the roots.

use std::io::{self, Read};
use std::path::Path;

use super::inventory::Inventory;
use super::workspace::Workspace;
use crate::failure::Failure;
use crate::formats::text;
use crate::model::library::name::Role;
use crate::model::library::{Library, LibraryFile, Resolution};
use crate::model::product::Product;
use crate::model::selection::{Card, Selector};
use crate::model::target::TargetId;
use crate::model::workload::{Log, Workload};
use crate::settings::Targets;

/// The first soname of rocBLAS in ROCm 7.
const ROCBLAS_7: u32 = 5;

/// Reads a log, or standard input for `-`. It may be a pipe, so it is not one of the run's files.
pub(crate) fn read_log(path: &Path) -> Result<Log, Failure> {
    let mut bytes = Vec::new();
    let (name, read) = match path == Path::new("-") {
        true => ("standard input".into(), io::stdin().read_to_end(&mut bytes)),
        false => (
            path.display().to_string(),
            std::fs::File::open(path).and_then(|mut file| file.read_to_end(&mut bytes)),
        ),
    };
    read.map_err(|error| Failure::new(format!("cannot read {name}: {error}")))?;
    Ok(Log {
        name: Some(name),
        text: String::from_utf8_lossy(&text::decode(&bytes).text).into_owned(),
    })
}

/// The problems in `logs`. It fails for a log without any bench line of a GEMM.
pub(crate) fn read_workload(logs: &[Log], seats: &[Seat<'_>]) -> Result<Workload, Failure> {
    let products = seats.iter().map(Seat::likely_product);
    let mut products = products.filter(|&it| it != Product::HipSparseLt);
    let usual = products
        .next()
        .filter(|&first| products.all(|it| it == first));
    let workload = Workload::read(logs, usual);
    let mut is_empty = vec![true; logs.len()];
    let places = workload.calls.iter().map(|call| call.place);
    for place in places.chain(workload.unread.iter().map(|&(place, _)| place)) {
        is_empty[place.log] = false;
    }
    match logs.iter().zip(is_empty).find(|&(_, is_empty)| is_empty) {
        None => Ok(workload),
        Some((log, _)) => Err(Failure::new(format!(
            "{} has no hipblaslt-bench or rocblas-bench line of a GEMM; an application logs them under HIPBLASLT_LOG_MASK=32 or ROCBLAS_LAYER=2",
            log.name.as_deref().unwrap_or_default()
        ))),
    }
}

/// One target of one library.
pub(crate) struct Seat<'l> {
    pub(crate) library: &'l Library,
    pub(crate) target: String,
    pub(crate) gpu: Resolution<'l>,
    product: Option<Product>,
    is_before_7: bool,
}

impl Seat<'_> {
    /// Whether the problems of `product` are put to it.
    pub(crate) fn serves(&self, product: Product) -> bool {
        self.product.is_none_or(|own| own == product)
    }

    /// The master, or the folder that lacks one.
    pub(crate) fn path(&self) -> &Path {
        (self.gpu.master).map_or(&self.library.root.path, |master| &master.path)
    }

    fn likely_product(&self) -> Product {
        let has_mapping = || self.library.files().any(|file| file.role == Role::Mapping);
        (self.product).unwrap_or_else(|| {
            if has_mapping() {
                Product::HipBlasLt
            } else {
                Product::RocBlas
            }
        })
    }
}

impl Workspace {
    /// The libraries under the roots, without a walk if the one root is itself a library.
    /// Other GPUs' files are then left out, since looking at them takes longer than an answer does.
    pub(crate) fn libraries_at_roots(&self, given: &Targets) -> Result<Vec<Library>, Failure> {
        let lists = Product::ALL.map(|product| given.requested(Some(product)));
        let targets = lists.iter().copied().flatten().flatten();
        // Files are named without a revision, as in `gfx1250v0`.
        let processors =
            Vec::from_iter(targets.filter_map(|it| it.processor.split(['v', '-']).next()));
        let is_wanted = |name: &str| {
            let Some(gpu) = name.rfind("gfx").map(|at| &name[at..]) else {
                return true;
            };
            lists.contains(&None)
                || gpu.contains("generic")
                || processors.iter().any(|own| gpu.starts_with(own))
        };
        if let [root] = &self.roots.list[..]
            && let Ok(library) = self.list_part_of_library(&root.path, &is_wanted)
            && library.files().any(|file| file.role == Role::Master)
        {
            return Ok(vec![library]);
        }
        self.libraries(&Inventory::take(self, true))
    }

    /// A seat for each library and each of its targets. A target that a library lacks has none if
    /// another library of the product has it, as in packages for one GPU each.
    pub(crate) fn seats<'l>(&self, libraries: &'l mut [Library], given: &Targets) -> Vec<Seat<'l>> {
        let mut seats: Vec<Seat<'l>> = Vec::new();
        for library in libraries {
            let targets = self.targets_of(library, given);
            let (library, product) = (&*library, library.product());
            let is_before_7 = self
                .rocblas_soname(library)
                .is_some_and(|it| it < ROCBLAS_7);
            for target in targets {
                let views = library.resolve(std::slice::from_ref(&target));
                let is_split = views.len() > 1;
                seats.extend(views.into_iter().map(|gpu| {
                    let xnack = gpu.gpu.xnack.first().copied().filter(|_| is_split);
                    let xnack = xnack.or(target.xnack);
                    Seat {
                        library,
                        target: TargetId {
                            xnack,
                            ..target.clone()
                        }
                        .to_string(),
                        gpu,
                        product,
                        is_before_7,
                    }
                }));
            }
        }
        let served = seats.iter().filter(|seat| seat.gpu.master.is_some());
        let mut taken = Vec::from_iter(served.map(|seat| (seat.product, seat.target.clone())));
        seats.retain(|seat| {
            let name = (seat.product, seat.target.clone());
            let is_first = !taken.contains(&name);
            taken.push(name);
            is_first || seat.gpu.master.is_some()
        });
        seats
    }

    /// Lets `work` ask one card of a seat. The catalogs that it opens are dropped afterwards.
    pub(crate) fn with_selector(
        &self,
        seat: &Seat<'_>,
        card: Card,
        work: &mut dyn FnMut(&Selector<'_>),
    ) {
        // A leased buffer that is kept would keep other threads waiting.
        let read = |file: &LibraryFile| Ok(std::mem::take(&mut *self.catalog_bytes(&file.path)?));
        work(&Selector::new(&seat.gpu, card, seat.is_before_7, &read));
    }

    /// The major number of the rocBLAS that `library` is for, by Debian's folder for each version or
    /// else by the host library beside it.
    fn rocblas_soname(&self, library: &Library) -> Option<u32> {
        let major = |version: &str| version.split('.').next()?.parse().ok();
        let parent = library.root.path.parent()?;
        match parent.file_name()?.to_str()? {
            "rocblas" => (self.names_in(parent.parent()?).ok()?.iter())
                .filter_map(|name| major(name.strip_prefix("librocblas.so.")?))
                .max(),
            version => {
                major(version).filter(|_| parent.parent().is_some_and(|it| it.ends_with("rocblas")))
            }
        }
    }
}
