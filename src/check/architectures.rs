//! Holds the architecture lists of each checkout against each other.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Context;
use super::tables::name_tables;
use crate::finding::Report;
use crate::input::architecture_lists::{is_package_file, product_of, products_of};
use crate::input::tables::Checkout;
use crate::model::architecture_lists::Lists;
use crate::model::product::Product;
use crate::rules::arch::{self, Sources};

/// A package and the roots of the products that are built with it. A product whose package is
/// not at hand stands alone.
type Family = (Option<Arc<Checkout>>, BTreeSet<PathBuf>);

pub(super) fn check(context: &Context<'_>) -> Report {
    let mut report = Report::default();
    for (anchor, (checkout, products)) in families(context) {
        let package = checkout
            .as_ref()
            .map(|checkout| context.workspace.package_lists(checkout));
        let products: Vec<_> = products
            .iter()
            .map(|root| {
                (
                    anchor.starts_with(root),
                    context.workspace.product_lists(root),
                )
            })
            .collect();
        let all: Vec<&Lists> = package
            .iter()
            .chain(products.iter().map(|(_, lists)| lists))
            .collect();
        let files: BTreeSet<_> = all
            .iter()
            .flat_map(|lists| &lists.lists)
            .map(|list| &list.path)
            .collect();
        if files.is_empty() {
            continue;
        }
        report.files_checked += files.iter().filter(|path| context.owns(path)).count() as u64;
        for (path, list, why) in all.iter().flat_map(|lists| &lists.unread) {
            context.skip_in_checkout(&mut report, "arch/", path, list, why);
        }
        match checkout {
            Some(checkout) => name_tables(&checkout, &mut report),
            None => context.skip_in_checkout(
                &mut report,
                "arch/",
                &anchor,
                "agreement with the generator's lists",
                "its package is not in the checkout; name it with --tensile",
            ),
        }
        let is_asked_for = |path: &Path| context.scope.is_direct(&context.workspace.roots, path);
        arch::check(
            &Sources {
                package: &package.unwrap_or_default(),
                products: &products,
                is_asked_for: &is_asked_for,
            },
            &mut report,
        );
    }
    report
}

/// The families that have a list among the files of this run, by package or lone product.
fn families(context: &Context<'_>) -> BTreeMap<PathBuf, Family> {
    let mut families = BTreeMap::<PathBuf, Family>::new();
    for entry in &context.inventory.entries {
        let product = product_of(&entry.path);
        let checkout = match product {
            Some(root) => context
                .workspace
                .checkout_for(context.settings, root)
                .filter(|checkout| serves(checkout, root)),
            None if is_package_file(&entry.path) => context.workspace.checkout_around(&entry.path),
            None => continue,
        };
        let Some(anchor) = checkout
            .as_ref()
            .map(|checkout| checkout.package.as_path())
            .or(product)
        else {
            continue;
        };
        let family = families.entry(anchor.to_owned()).or_insert_with(|| {
            let products = checkout
                .as_ref()
                .map(|checkout| products_of(&checkout.package));
            (checkout.clone(), products.unwrap_or_default())
        });
        family.1.extend(product.map(Path::to_owned));
    }
    families
}

/// One `--tensile` may be given for a tree that holds products of both families.
fn serves(checkout: &Checkout, root: &Path) -> bool {
    Product::of_path(root)
        .is_none_or(|product| (product != Product::RocBlas) == checkout.tables.dialect.is_lite())
}
