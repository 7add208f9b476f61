//! Keys that a mapping gives twice, or takes from another with `<<`.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Body, Builder, Document, Entry, KeyId, Store, ValueId};
use crate::formats::span::Span;
use crate::formats::yaml::{DuplicateKey, scalar};

impl Builder<'_> {
    pub(super) fn note_root_key(&mut self, key: KeyId, later: Span, body: &Body) {
        let value = match body {
            Body::Scalar(value) => Some(*value),
            _ => None,
        };
        if let Some((earlier, before)) = self.root_entries.insert(key, (later, value)) {
            let same_value = before
                .zip(value)
                .is_some_and(|(before, value)| same_value(self.store, before, value));
            let key = self.store.key(key).to_owned();
            self.document.remarks.duplicate_keys.push(DuplicateKey {
                key,
                earlier,
                later,
                same_value,
            });
        }
    }

    /// Leaves the mapping's entries as a loader would see them.
    pub(super) fn settle_entries(&mut self, first: usize) {
        let store = &mut *self.store;
        store.mappings_closed += 1;
        let mut is_repeated = false;
        for entry in &self.document.entries[first..] {
            let seen_in = &mut store.key_seen_in[store.pairs[entry.pair.0 as usize].0.0 as usize];
            is_repeated |=
                std::mem::replace(seen_in, store.mappings_closed) == store.mappings_closed;
        }
        let merge_key = store
            .key_id("<<")
            .filter(|key| store.key_seen_in[key.0 as usize] == store.mappings_closed);
        if is_repeated || merge_key.is_some() {
            let written = self.document.entries.split_off(first);
            self.irregular_at = self
                .irregular_at
                .max(written.last().map(|last| last.key_start as usize));
            let (merges, own): (Vec<_>, Vec<_>) = written
                .into_iter()
                .partition(|entry| Some(self.store.pair(entry.pair).0) == merge_key);
            self.keep_last_of_each_key(&own);
            self.apply_merges(first, &merges);
        }
    }

    fn keep_last_of_each_key(&mut self, written: &[Entry]) {
        let Document {
            entries, remarks, ..
        } = &mut self.document;
        let mut positions = FxHashMap::default();
        for &entry in written {
            let (key, value) = self.store.pair(entry.pair);
            let position = *positions.entry(key).or_insert(entries.len());
            let Some(kept) = entries.get_mut(position) else {
                entries.push(entry);
                continue;
            };
            let same_value = same_value(self.store, self.store.pair(kept.pair).1, value);
            remarks.duplicate_keys.push(DuplicateKey {
                key: self.store.key(key).to_owned(),
                earlier: kept.span(),
                later: entry.span(),
                same_value,
            });
            *kept = entry;
        }
    }

    fn apply_merges(&mut self, first: usize, merges: &[Entry]) {
        let store = &*self.store;
        let mut present: FxHashSet<_> = self.document.entries[first..]
            .iter()
            .map(|entry| store.pair(entry.pair).0)
            .collect();
        for &merge in merges {
            let value = store.pair(merge.pair).1;
            let sources = store.items(value).unwrap_or(std::slice::from_ref(&value));
            let pairs = sources
                .iter()
                .filter_map(|&source| store.pairs_of(source))
                .flatten();
            self.document.entries.extend(
                pairs
                    .filter(|&&pair| present.insert(store.pair(pair).0))
                    .map(|&pair| Entry { pair, ..merge }),
            );
        }
    }
}

fn same_value(store: &Store, left: ValueId, right: ValueId) -> bool {
    left == right
        || store
            .spelling(left)
            .zip(store.spelling(right))
            .is_some_and(|(left, right)| scalar::same_meaning(left, right))
}
