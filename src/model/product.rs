//! The libraries that are built with Tensile.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::dialect::Dialect;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Product {
    HipBlasLt,
    HipSparseLt,
    RocBlas,
}

impl Product {
    pub(crate) const ALL: [Self; 3] = [Self::HipBlasLt, Self::HipSparseLt, Self::RocBlas];

    /// The name as folders and file names spell it.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::HipBlasLt => "hipblaslt",
            Self::HipSparseLt => "hipsparselt",
            Self::RocBlas => "rocblas",
        }
    }

    /// The name as people spell it.
    pub(crate) fn title(self) -> &'static str {
        match self {
            Self::HipBlasLt => "hipBLASLt",
            Self::HipSparseLt => "hipSPARSELt",
            Self::RocBlas => "rocBLAS",
        }
    }

    pub(crate) fn oldest_dialect(self) -> Dialect {
        if self == Self::RocBlas {
            Dialect::Classic
        } else {
            Dialect::Lite2024
        }
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::ALL
            .into_iter()
            .find(|product| product.name().eq_ignore_ascii_case(name))
    }

    /// The product that the nearest folder above `path` is named after.
    pub(crate) fn of_path(path: &Path) -> Option<Self> {
        path.iter().rev().find_map(|part| match part.to_str()? {
            "rocblaslt" => Some(Self::HipBlasLt),
            "rocsparselt" => Some(Self::HipSparseLt),
            "blas3" => Some(Self::RocBlas),
            name => Self::named(name),
        })
    }
}
