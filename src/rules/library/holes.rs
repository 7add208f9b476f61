//! A layout, or a type of bias, that only one of a GPU's layouts lacks.

use std::sync::Arc;

use crate::finding::{Report, declare_rule};
use crate::model::library::Resolution;
use crate::model::service::{Capability, Service, holes, words};
use crate::rules;

declare_rule! {
    /// ## What it does
    /// Reports a GEMM for which a GPU has solutions in every layout but one: three of NN, NT, TN and
    /// TT, or eight of nine for complex types. Fallback catalogs count. A GEMM with fewer layouts is
    /// taken to be meant so. The finding is on a catalog of one of the other layouts.
    ///
    /// ## Why it matters
    /// Frameworks choose the layout from the strides of their tensors, so sooner or later a model
    /// gets "not supported".
    ///
    /// ## How to fix
    /// Add logic for the missing layout, and build the library again.
    MISSING_LAYOUT = "library/missing-layout", Warning
}

declare_rule! {
    /// ## What it does
    /// Reports a type of bias for which a GPU has solutions in every layout of a GEMM but one.
    ///
    /// ## Why it matters
    /// With that type of bias, the one layout finds no solution.
    ///
    /// ## How to fix
    /// Add the type to `BiasDataTypeList` in the logic of that layout, and build the library again.
    MISSING_BIAS_TYPE = "library/missing-bias-type", Warning
}

pub(super) fn check(resolution: &Resolution<'_>, report: &mut Report) {
    // A catalog that is missing or damaged has a finding of its own.
    if !resolution.is_complete() {
        return;
    }
    let mut services = Vec::new();
    for reached in &resolution.catalogs {
        let alike = (reached.solutions).chunk_by(|a, b| Arc::ptr_eq(&a.problem, &b.problem));
        for problem in alike.map(|run| &*run[0].problem) {
            services.extend(Service::of_catalog(problem).map(|it| (it, (reached.file, problem))));
        }
    }
    for hole in holes(services.iter().map(|(service, place)| (service, *place))) {
        let rules = [&MISSING_LAYOUT, &MISSING_BIAS_TYPE];
        let gpu = &resolution.gpu.processor;
        let help = match hole.bias_type {
            None => "add logic for that layout, and build the library again",
            Some(_) => {
                "add the type to `BiasDataTypeList` in its logic, and build the library again"
            }
        };
        let (file, problem) = hole.place;
        let gemm =
            (Capability::of_catalog(problem, &[]).gemm).in_layout(String::from_iter(hole.layout));
        let lack = match hole.bias_type {
            None => gemm.to_string(),
            Some(name) => format!("{gemm} with {} bias", words::data_type(name)),
        };
        // The GPUs that share a fallback catalog share its holes too.
        let occurrence = rules::holes::occurrence(&hole, gpu, rules, &file.path, Some(&lack));
        report.add(occurrence.cause(&hole.problem).help(help));
    }
}
