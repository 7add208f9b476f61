//! Seeded damage to a sound file.

use std::ops::Range;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

/// Asserts that `read` does not panic on `whole` with a few bytes among `places` changed.
#[track_caller]
pub(crate) fn assert_survives_damage(
    read: fn(&[u8]),
    whole: &[u8],
    places: Range<usize>,
    cases: u32,
) {
    let edits = prop::collection::vec((places, prop_oneof![Just(0xff), any::<u8>()]), 1..10);
    let config = Config {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::with_cases(cases)
    };
    let outcome = TestRunner::new(config).run(&edits, |edits| {
        let mut bytes = whole.to_vec();
        for (at, byte) in edits {
            bytes[at] = byte;
        }
        read(&bytes);
        Ok(())
    });
    assert_eq!(outcome, Ok(()));
}
