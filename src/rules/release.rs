//! `release/`: a release against the earlier one that `--previous` names.

pub(crate) mod exports;
pub(crate) mod problems;

use crate::finding::{Applies, Family};
use crate::model::kind::Kind;

pub(crate) static FAMILY: Family = Family {
    id: "release/",
    kinds: &[Kind::Catalog, Kind::HostLibrary],
    applies: Applies::UnderPrevious,
    rules: &[
        &exports::LOST_EXPORT,
        &problems::LOST_FEATURE,
        &problems::LOST_GPU,
        &problems::LOST_PROBLEM_TYPE,
    ],
};

const IF_MEANT: &str = "if it is dropped on purpose, accept that with --write-baseline";
