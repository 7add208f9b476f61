//! What one offer serves and another does not. Taken the other way round, these are the gains.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use super::offer::{Offer, Served};
use crate::model::service::{Feature, Gemm, words::series};

/// Problems that had a solution, and have none. It is shown as `f16 TN with f16 bias`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Loss {
    pub(crate) kind: LossKind,
    /// Empty if the loss is of no GEMM in particular.
    pub(crate) gemm: Gemm,
    /// The words that follow the GEMM.
    detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum LossKind {
    /// Everything, on a GPU with one setting of `xnack`.
    Variant,
    ProblemType,
    /// xf32 math, where plain f32 is left to stand in.
    FastMath,
    /// The plain GEMM is still served.
    Feature,
    Extension,
}

impl fmt::Display for Loss {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(format!("{} {}", self.gemm, self.detail).trim())
    }
}

/// What `new` lacks of `old`, in order; and the identifiers of the problem types that this touches.
pub(crate) fn losses(old: &Offer, new: &Offer) -> (Vec<Loss>, Vec<String>) {
    let mut by_gemm = BTreeMap::<_, [Vec<&Served>; 2]>::new();
    for (side, offer) in [old, new].into_iter().enumerate() {
        for served in &offer.served {
            by_gemm.entry(&served.capability.gemm).or_default()[side].push(served);
        }
    }
    let (mut losses, mut identifiers) = (Vec::new(), BTreeSet::new());
    for (&gemm, [before, after]) in &by_gemm {
        let mut lack = Lack::default();
        for served in before {
            if lack.add(served, after) {
                identifiers.insert(served.identifier.clone());
            }
        }
        let plain = by_gemm.get(&gemm.without_xf32());
        let has_stand_in = after.is_empty() && plain.is_some_and(|[_, after]| !after.is_empty());
        losses.extend(lack.into_losses(gemm, has_stand_in));
    }
    let other = |kind, detail: &str| Loss {
        kind,
        gemm: Gemm::default(),
        detail: detail.to_owned(),
    };
    let extensions = old.extensions.difference(&new.extensions);
    losses.extend(extensions.map(|name| other(LossKind::Extension, name)));
    for (position, name) in ["xnack-", "xnack+"].into_iter().enumerate() {
        if old.xnack[position] && !new.xnack[position] && new.xnack.contains(&true) {
            losses.push(other(LossKind::Variant, name));
        }
    }
    losses.sort();
    (losses, identifiers.into_iter().collect())
}

/// Sorted `losses` with those together that differ only in their layout, as `f16 NN/NT`. Each
/// comes with those that it stands for.
pub(crate) fn across_layouts(losses: &[Loss]) -> Vec<(Loss, Vec<&Loss>)> {
    let in_layout = |loss: &Loss, layout: String| Loss {
        gemm: loss.gemm.in_layout(layout),
        ..loss.clone()
    };
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for loss in losses {
        groups
            .entry(in_layout(loss, String::new()))
            .or_default()
            .push(loss);
    }
    let joined = groups.into_iter().map(|(loss, parts)| {
        let layouts = Vec::from_iter(parts.iter().map(|part| part.gemm.layout.as_str()));
        (in_layout(&loss, layouts.join("/")), parts)
    });
    joined.collect()
}

/// What the solutions of one GEMM no longer do.
#[derive(Default)]
struct Lack<'a> {
    is_whole: bool,
    /// The cards that have lost it, where others still have it.
    cards: BTreeSet<String>,
    features: BTreeSet<&'a Feature>,
    /// Features that are still there, but not in one solution.
    pairs: BTreeSet<[&'a Feature; 2]>,
}

impl<'a> Lack<'a> {
    /// Adds what `served` did and none of `after` does, and returns whether there is any.
    fn add(&mut self, served: &'a Served, after: &[&Served]) -> bool {
        let reaches_as_far =
            |it: &&&Served| it.compute_units.is_none() || it.compute_units == served.compute_units;
        let heirs = Vec::from_iter(after.iter().filter(reaches_as_far).map(|it| &it.capability));
        if heirs.is_empty() {
            self.is_whole = after.is_empty();
            self.cards.insert(match served.compute_units {
                Some(count) => format!("with {count}"),
                None => {
                    let left = after.iter().filter_map(|it| it.compute_units);
                    let left = BTreeSet::from_iter(left.map(|count| count.to_string()));
                    format!("without {}", series(&Vec::from_iter(left), "or"))
                }
            });
            return true;
        }
        let features = &served.capability.features;
        if (heirs.iter()).any(|heir| features.iter().all(|it| heir.has(it))) {
            return false;
        }
        let is_left = |feature: &&Feature| heirs.iter().any(|heir| heir.has(feature));
        let (left, gone): (Vec<_>, Vec<_>) = features.iter().partition(is_left);
        let mut is_short = !gone.is_empty();
        self.features.extend(gone);
        for (position, &first) in left.iter().enumerate() {
            for &second in left[position..].iter().filter(|it| it.kind != first.kind) {
                if !heirs.iter().any(|heir| heir.has(first) && heir.has(second)) {
                    self.pairs.insert([first, second]);
                    is_short = true;
                }
            }
        }
        is_short
    }

    fn into_losses(self, gemm: &Gemm, has_stand_in: bool) -> Vec<Loss> {
        let loss = |kind, detail| Loss {
            kind,
            gemm: gemm.clone(),
            detail,
        };
        if self.is_whole {
            let kind = match has_stand_in {
                true => LossKind::FastMath,
                false => LossKind::ProblemType,
            };
            return vec![loss(kind, String::new())];
        }
        let on_cards = |which| format!("on cards {which} compute units");
        let cards = self.cards.iter().map(on_cards);
        let mut losses = Vec::from_iter(cards.map(|it| loss(LossKind::ProblemType, it)));
        let any_of = |features: BTreeSet<&Feature>| {
            let features = Vec::from_iter(features.into_iter().cloned());
            series(&Feature::phrases(&features), "or")
        };
        if !self.features.is_empty() {
            losses.push(loss(
                LossKind::Feature,
                format!("with {}", any_of(self.features)),
            ));
        }
        let mut by_kinds = BTreeMap::<_, [BTreeSet<_>; 2]>::new();
        for [first, second] in self.pairs {
            let [firsts, seconds] = by_kinds.entry((first.kind, second.kind)).or_default();
            firsts.insert(first);
            seconds.insert(second);
        }
        for [first, second] in by_kinds.into_values().map(|sets| sets.map(any_of)) {
            losses.push(loss(
                LossKind::Feature,
                format!("with both {first} and {second}"),
            ));
        }
        losses
    }
}
