//! Seeded pairs of changes: each size in the result leads to the kernel that its side chose.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use super::{keeping, merge_with};
use crate::support::tuning::{Kernel, STYLES, Tuning};

const SIZES: u64 = 14;

#[derive(Clone, Debug)]
enum Step {
    /// Both sides draw new kernels from the same few.
    TuneAnew(u64, u8),
    Reuse(u64, Index),
    Drop(u64),
    Stagger(Index, u64),
    Mapping(Index, u64),
    ReverseSolutions,
    RotateRows(Index),
}

fn base() -> Tuning {
    let names = ["A", "B", "C", "D", "E", "F", "A", "B"];
    (1..)
        .zip(names)
        .fold(Tuning::base(), |tuning, (m, name)| tuning.tune(m, name))
}

fn side() -> impl Strategy<Value = Tuning> {
    let step = prop_oneof![
        4 => (1..=SIZES, 0..5_u8).prop_map(|(m, kernel)| Step::TuneAnew(m, kernel)),
        3 => (1..=SIZES, any::<Index>()).prop_map(|(m, kernel)| Step::Reuse(m, kernel)),
        2 => (1..=SIZES).prop_map(Step::Drop),
        1 => (any::<Index>(), select(vec![16, 32])).prop_map(|(at, it)| Step::Stagger(at, it)),
        1 => (any::<Index>(), 1..3_u64).prop_map(|(at, it)| Step::Mapping(at, it)),
        1 => Just(Step::ReverseSolutions),
        1 => any::<Index>().prop_map(Step::RotateRows),
    ];
    prop::collection::vec(step, 1..5).prop_map(|steps| steps.into_iter().fold(base(), take))
}

fn take(mut tuning: Tuning, step: Step) -> Tuning {
    let name = |at: Index| at.get(&tuning.kernels).name.clone();
    let old_name = |at: Index| {
        let old = Vec::from_iter(tuning.kernels.iter().filter(|it| it.name.len() == 1));
        at.get(&old).name.clone()
    };
    match step {
        Step::TuneAnew(m, kernel) => return tuning.tune(m, &format!("N{kernel}")),
        Step::Reuse(m, at) => return tuning.clone().tune(m, &name(at)),
        Step::Drop(m) => return tuning.drop(m),
        Step::Stagger(at, new) => return tuning.clone().edit(&old_name(at), |it| it.stagger = new),
        Step::Mapping(at, new) => {
            return tuning.clone().edit(&old_name(at), |it| {
                it.mapping = it.mapping % 100 + 100 * new
            });
        }
        Step::ReverseSolutions => tuning.kernels.reverse(),
        Step::RotateRows(at) => {
            let by = at.index(tuning.rows.len());
            tuning.rows.rotate_left(by);
        }
    }
    tuning
}

/// The three-way merge of one thing, or the preferred side's where both changed it.
fn pick<T: PartialEq>([base, ours, theirs]: [T; 3], is_ours: bool, is_disputed: &mut bool) -> T {
    *is_disputed |= base != ours && base != theirs && ours != theirs;
    if ours == base || (theirs != base && !is_ours) {
        theirs
    } else {
        ours
    }
}

/// Where each size must lead, and whether the sides disagree.
fn expected(versions: [&Tuning; 3], is_ours: bool) -> (BTreeMap<u64, Kernel>, bool) {
    let (mut routes, mut is_disputed) = (BTreeMap::new(), false);
    for m in 1..=SIZES {
        let names = versions.map(|it| it.rows.iter().find(|row| row.0 == m).map(|row| &row.1));
        let Some(name) = pick(names, is_ours, &mut is_disputed) else {
            continue;
        };
        let [base, ours, theirs] = versions.map(|it| it.kernels.iter().find(|it| it.name == *name));
        let base = base.or(ours).or(theirs).unwrap();
        let kernels = [base, ours.unwrap_or(base), theirs.unwrap_or(base)];
        let kernel = Kernel {
            name: name.clone(),
            stagger: pick(kernels.map(|it| it.stagger), is_ours, &mut is_disputed),
            mapping: pick(kernels.map(|it| it.mapping), is_ours, &mut is_disputed),
        };
        routes.insert(m, kernel);
    }
    (routes, is_disputed)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_shrink_iters: 100, ..ProptestConfig::with_cases(200) })]

    #[test]
    fn each_size_leads_to_the_kernel_that_its_side_chose(ours in side(), theirs in side(), style in select(&STYLES[..])) {
        let base = base();
        let versions = [&base, &ours, &theirs];
        let (ran, text) = merge_with(versions.map(|it| it.written(style)).each_ref().map(String::as_str), &[]);
        for is_ours in [true, false] {
            let (routes, is_disputed) = expected(versions, is_ours);
            let used = BTreeSet::from_iter(routes.values().map(|it| &it.name));
            let is_edited = |it: &&Kernel| it.name.len() == 1 && !base.kernels.contains(it);
            if ours.kernels.iter().chain(&theirs.kernels).filter(is_edited).any(|it| !used.contains(&it.name)) {
                // An edit whose sizes the other side took away has a test of its own.
                continue;
            }
            prop_assert_eq!(ran.status, i32::from(is_disputed), "{}{}", ran.stderr, text);
            let result = Tuning::read(&keeping(&text, is_ours));
            prop_assert_eq!(result.rows.len(), routes.len());
            prop_assert!(is_disputed || result.kernels.len() == used.len(), "{}", text);
            prop_assert_eq!(result.routes(), routes.clone(), "{}", text);
        }
    }
}
