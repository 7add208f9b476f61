//! What a problem gets on one GPU.

use std::path::PathBuf;
use std::sync::Arc;

use crate::formats::binary::BinaryError;
use crate::model::library::{Folder, LibraryFile};

/// Stands in for the kind of table, where none yields a solution.
pub(super) const LAST_RESORT: &str = "last resort";

#[derive(Clone, Debug)]
pub(crate) struct Answer {
    pub(crate) outcome: Outcome,
    /// False where the runtime's choice cannot be known from the files.
    pub(crate) is_certain: bool,
    /// Whether that doubt includes that there is no solution at all.
    pub(crate) may_have_none: bool,
    /// The solution; or the candidates, the likeliest first.
    pub(crate) choices: Arc<[Choice]>,
    /// Why it is this solution, or why none.
    pub(crate) reason: String,
    /// What keeps a catalog on the way from being opened.
    pub(crate) loss: Option<Loss>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    /// A row has this very size.
    Exact,
    /// The row of another size, or of a range of sizes.
    Neighbour,
    /// A model or a decision tree chooses, or there is only one solution.
    Predicted,
    /// A kernel that is tuned for no GPU, or hipBLASLt's last resort.
    Fallback,
    /// The host library has nothing to compute, or takes a kernel of its own.
    Host,
    /// There is no solution, or a file that it needs is missing or damaged.
    None,
}

impl Outcome {
    pub(crate) const ALL: [Self; 6] = [
        Self::Exact,
        Self::Neighbour,
        Self::Predicted,
        Self::Fallback,
        Self::Host,
        Self::None,
    ];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Exact => "exact",
            Self::Neighbour => "neighbour",
            Self::Predicted => "predicted",
            Self::Fallback => "fallback",
            Self::Host => "host",
            Self::None => "none",
        }
    }
}

/// A solution, and the way to it.
#[derive(Clone, Debug)]
pub(crate) struct Choice {
    pub(crate) solution: Arc<Chosen>,
    /// The kind of table or node, such as `GridBased`.
    pub(crate) table: String,
    /// The M, N, batch and K of its row, as far as the table's keys have them.
    pub(crate) row: Option<[Option<u64>; 4]>,
}

impl Choice {
    /// How well it suits M, N, batch and K, and that in words.
    pub(super) fn judge(&self, sizes: [u64; 4]) -> (Outcome, String) {
        let (outcome, reason) = match (self.row, self.table.as_str()) {
            (Some(row), _) => match self.gaps(row, sizes) {
                None => (Outcome::Exact, "a row has this size".into()),
                Some(gaps) => (Outcome::Neighbour, gaps),
            },
            (None, "Range") => (Outcome::Neighbour, "a row's range has this size".into()),
            (None, "DecisionTree") => (Outcome::Predicted, "a decision tree chooses it".into()),
            (None, LAST_RESORT) => (
                Outcome::Fallback,
                "no table yields a solution, and hipBLASLt's last resort finds only this one"
                    .into(),
            ),
            (None, _) => (
                Outcome::Predicted,
                "no other solution of its table passes".into(),
            ),
        };
        match self.solution.is_fallback {
            true => (
                Outcome::Fallback,
                format!("it is a fallback kernel, tuned for no GPU; {reason}"),
            ),
            false => (outcome, reason),
        }
    }

    /// How far off a row is, unless it has these very sizes.
    fn gaps(&self, row: [Option<u64>; 4], mut sizes: [u64; 4]) -> Option<String> {
        const NAMES: [&str; 4] = ["M", "N", "batch", "K"];
        let mut start = String::new();
        if matches!(&*self.table, "GridBased" | "MeshBased") && row[2] == Some(1) && sizes[2] > 1 {
            let larger = usize::from(sizes[0] <= sizes[1]);
            sizes[larger] = sizes[larger].saturating_mul(std::mem::replace(&mut sizes[2], 1));
            start = format!("with the batch multiplied into {}, ", NAMES[larger]);
        }
        let gap = |at: usize| {
            let (own, asked) = (row[at].filter(|&own| own != sizes[at])?, sizes[at]);
            let ratio = own as f64 / asked as f64;
            let rounded = |ratio: f64| (ratio * 10.0).round() / 10.0;
            let how_far = match ratio {
                _ if own == 0 || asked == 0 || (ratio - 1.0).abs() < 0.01 => String::new(),
                2.0.. => format!(" ({} times as large)", rounded(ratio)),
                ..=0.5 => format!(" ({} times smaller)", rounded(ratio.recip())),
                _ => format!(" ({:+.0}%)", (ratio - 1.0) * 100.0),
            };
            Some(format!("{} {own} for {asked}{how_far}", NAMES[at]))
        };
        let gaps = Vec::from_iter([0, 1, 3, 2].into_iter().filter_map(gap));
        match gaps.is_empty() {
            true => (!start.is_empty()).then(|| start + "a row has this size"),
            false => Some(format!("{start}its row has {}", gaps.join(", "))),
        }
    }
}

#[derive(Debug)]
pub(crate) struct Chosen {
    pub(crate) index: i64,
    pub(crate) kernel: String,
    pub(crate) catalog: PathBuf,
    /// The code object that holds the kernel or should, in each `xnack` variant that is there.
    pub(crate) code: Vec<PathBuf>,
    pub(crate) is_fallback: bool,
    /// What keeps it from being launched.
    pub(crate) loss: Option<Loss>,
}

/// A file that is needed and cannot be used.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Loss {
    pub(crate) file: String,
    /// The rest of a sentence that starts with its name.
    pub(crate) fault: String,
    /// Whether it may well be sound: it is in another package, or newer than this reader.
    pub(crate) is_doubtful: bool,
}

impl Loss {
    pub(super) fn missing(folder: &Folder, name: &str) -> Self {
        let is_doubtful = folder.leaves_to_sibling(name);
        let fault = match is_doubtful {
            true => "is in another package; give both, with --overlay",
            false => "is missing",
        };
        Self {
            file: format!("{name:.300}"),
            fault: fault.into(),
            is_doubtful,
        }
    }

    pub(crate) fn unreadable(file: &LibraryFile, error: &BinaryError) -> Self {
        Self {
            file: file.name.clone(),
            fault: error.to_string(),
            is_doubtful: matches!(error, BinaryError::Unknown(_)),
        }
    }
}

impl std::fmt::Display for Loss {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "`{}` {}", self.file, self.fault)
    }
}

impl Answer {
    pub(super) fn none(reason: String) -> Self {
        Self {
            outcome: Outcome::None,
            is_certain: true,
            may_have_none: false,
            choices: Arc::default(),
            reason,
            loss: None,
        }
    }

    /// The runtime does not go on past a catalog that it cannot open: 7.2.4 crashes.
    pub(super) fn lost(loss: Loss) -> Self {
        let reason = format!("the search needs a catalog that cannot be opened: {loss}");
        Self {
            is_certain: !loss.is_doubtful,
            may_have_none: loss.is_doubtful,
            loss: Some(loss),
            ..Self::none(reason)
        }
    }
}
