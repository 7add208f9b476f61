//! Payloads that wait to be compared with their MD5, so that several are hashed at once.

use std::cell::RefCell;
use std::sync::{Arc, OnceLock};

use super::budget::{self, Buffer};
use super::md5_lanes::{self, LANES, Message};

/// Whether a payload has its hash. It is set when its queue is dropped, if not before.
pub(crate) type HashMatches = Arc<OnceLock<bool>>;

/// One thread's queue. It keeps to that thread's share of the budget, so that no other thread has
/// to wait for it.
pub(crate) struct HashQueue {
    waiting: RefCell<Vec<Waiting>>,
    most_bytes: u64,
}

struct Waiting {
    payload: Message<Buffer>,
    /// The start of the MD5 that it should have.
    expected: Vec<u8>,
    matches: HashMatches,
}

impl Default for HashQueue {
    fn default() -> Self {
        Self {
            waiting: RefCell::default(),
            // The rest is for buffers with spare room, and for catalogs.
            most_bytes: (budget::LIMIT / 8 * 7 / rayon::current_num_threads()) as u64,
        }
    }
}

impl HashQueue {
    /// Hashes until a payload of `size` bytes fits in, or nothing waits.
    pub(super) fn make_room(&self, size: u64) {
        let mut waiting = self.waiting.borrow_mut();
        let held = |all: &[Waiting]| -> u64 { all.iter().map(|it| it.payload.len() as u64).sum() };
        while waiting.len() == LANES
            || !waiting.is_empty() && held(&waiting).saturating_add(size) > self.most_bytes
        {
            md5_lanes::advance(&mut Vec::from_iter(
                waiting.iter_mut().map(|it| &mut it.payload),
            ));
            waiting.retain(|it| {
                let Some(digest) = it.payload.digest() else {
                    return true;
                };
                it.matches.get_or_init(|| digest.starts_with(&it.expected));
                false
            });
        }
    }

    pub(super) fn add(&self, payload: Buffer, expected: &[u8]) -> HashMatches {
        let matches = HashMatches::default();
        self.waiting.borrow_mut().push(Waiting {
            payload: Message::new(payload),
            expected: expected.to_vec(),
            matches: Arc::clone(&matches),
        });
        self.make_room(0);
        matches
    }
}

impl Drop for HashQueue {
    fn drop(&mut self) {
        self.make_room(u64::MAX);
    }
}

#[cfg(test)]
mod tests {
    use md5::{Digest, Md5};

    use super::*;

    #[test]
    fn each_payload_gets_its_own_answer_and_the_queue_keeps_to_its_share() {
        let queue = HashQueue {
            waiting: RefCell::default(),
            most_bytes: 20_000,
        };
        let answers = Vec::from_iter((0..60_usize).map(|number| {
            let size = number * 7919 % if number < 30 { 900 } else { 30_000 };
            let mut payload = budget::lease(size as u64).unwrap();
            payload.resize(size, number as u8);
            let mut hash = Md5::digest(&*payload);
            hash[7] ^= u8::from(number % 3 == 0);
            let answer = queue.add(payload, &hash[..8]);
            let waiting = queue.waiting.borrow();
            assert!(waiting.iter().map(|it| it.payload.len()).sum::<usize>() <= 20_000);
            answer
        }));
        drop(queue);
        for (number, answer) in answers.iter().enumerate() {
            assert_eq!(answer.get(), Some(&(number % 3 != 0)), "{number}");
        }
    }
}
