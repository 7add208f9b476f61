//! What rules produce: occurrences, which `check` later waives and groups into findings.

mod coverage;
mod fix;
mod grouped;
mod occurrence;
mod report;
mod rule;
mod runs;
mod share;
mod wording;

pub(crate) use coverage::{Assignment, Coverage, Covered, Extent, Holding};
pub(crate) use fix::{Edit, Fix, Rearrangement};
pub(crate) use grouped::{Excerpt, Finding, Judged, Location, Outcome, Summary};
pub(crate) use occurrence::Occurrence;
pub(crate) use report::{Counts, JudgedLibrary, NotChecked, Report};
pub(crate) use rule::{Applies, Family, Rule, RuleOrFamily, Severity, declare_rule};
pub(crate) use runs::{Backend, Emulation, Run, RunCounts, Tried, Verdict};
pub(crate) use share::{Gate, Share, Uncounted};
pub(crate) use wording::{list, nearest, plural, shell_word};
