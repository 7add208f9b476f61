//! A layout, or a type of bias, that only one of a GPU's layouts lacks.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::finding::{Report, declare_rule};
use crate::model::layout;
use crate::model::logic::Heading;
use crate::model::service::{Hole, holes};
use crate::rules;

declare_rule! {
    /// ## What it does
    /// Reports a GEMM that an architecture serves in every layout but one: three of NN, NT, TN and
    /// TT, or eight of nine for complex types. Classic fallback logic counts. A GEMM with fewer
    /// layouts is taken to be meant so. The finding is on the first file of the other layouts.
    ///
    /// ## Why it matters
    /// Frameworks choose the layout from the strides of their tensors, so sooner or later a model
    /// gets "not supported".
    ///
    /// ## How to fix
    /// Add a logic file for the missing layout.
    MISSING_LAYOUT = "logic/missing-layout", Warning
}

declare_rule! {
    /// ## What it does
    /// Reports a type of bias that an architecture serves in every layout of a GEMM but one.
    ///
    /// ## Why it matters
    /// The kernels have code only for the types in `BiasDataTypeList`. With any other, that one
    /// layout finds no solution.
    ///
    /// ## How to fix
    /// Add the type to `BiasDataTypeList`, in the file's problem type and in any that its solutions
    /// repeat.
    MISSING_BIAS_TYPE = "logic/missing-bias-type", Warning
}

/// Checks the files of one set, which are sorted by path. `unread` are those that cannot be had.
pub(crate) fn check(set: &[(&Path, &Heading)], unread: &[PathBuf], report: &mut Report) {
    let architectures = BTreeSet::from_iter(set.iter().map(|(_, file)| &file.architecture));
    for architecture in architectures {
        let own = (set.iter()).filter(|(_, file)| file.architecture == *architecture);
        let fallback = (set.iter()).filter(|(_, file)| file.is_fallback);
        for hole in holes(own.chain(fallback).map(|it| (&it.1.service, it))) {
            // A hole in the fallback logic is that logic's, and not each GPU's.
            if hole.place.1.architecture == *architecture {
                report_hole(&hole, unread, report);
            }
        }
    }
}

fn report_hole(hole: &Hole<'_, &(&Path, &Heading)>, unread: &[PathBuf], report: &mut Report) {
    let (&(path, file), &(example, _)) = (hole.place, hole.example);
    let rules = [&MISSING_LAYOUT, &MISSING_BIAS_TYPE];
    let mut occurrence = rules::holes::occurrence(hole, &file.architecture, rules, path, None);
    if (unread.iter()).any(|other| layout::may_serve_like(other, path, hole.layout)) {
        let why = "a logic file that may fill the hole cannot be read, or is not checked out";
        return report.skip(occurrence.rule, path, "a hole in coverage", why);
    }
    occurrence.span = Some(file.span);
    report.add(match hole.bias_type {
        None => occurrence.help("add a logic file like this one for that layout"),
        Some(name) => occurrence
            .cause("BiasDataTypeList")
            .help(format!(
                "set `UseBias` and add {name} to `BiasDataTypeList`, wherever the file gives its problem type"
            ))
            .related(example, hole.example.1.span, "a layout that has it"),
    });
}
