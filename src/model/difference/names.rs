//! Shortens kernels' names, which run to hundreds of characters and differ in a few.

use crate::model::kernel_name::gives;
use rustc_hash::{FxHashMap, FxHashSet};

/// A name of up to this many bytes is shown whole.
const SHORT: usize = 48;
const GAP: &str = "\u{2026}";

/// The words that all names of a group have.
pub(crate) struct Alike<'a>(FxHashSet<&'a str>);

impl<'a> Alike<'a> {
    pub(crate) fn among(names: &[&'a str]) -> Self {
        let names = FxHashSet::from_iter(names.iter().copied());
        let mut counts: FxHashMap<&str, usize> = FxHashMap::default();
        for name in &names {
            for word in FxHashSet::from_iter(words(name)) {
                *counts.entry(word).or_default() += 1;
            }
        }
        let in_all = counts.into_iter().filter(|&(_, it)| it == names.len());
        Self(in_all.map(|(word, _)| word).collect())
    }

    /// One of the names, with only its tile and the words that tell it from the others.
    pub(crate) fn shorten(&self, name: &str) -> String {
        let is_kept = |word: &str| !self.0.contains(word) || gives("MT", word);
        if name.len() <= SHORT || !words(name).any(is_kept) {
            return name.to_owned();
        }
        let mut short = String::new();
        for word in words(name) {
            match (is_kept(word), short.ends_with(GAP)) {
                (true, false) if !short.is_empty() => short.extend(["_", word]),
                (true, _) => short.push_str(word),
                (false, false) => short.push_str(GAP),
                (false, true) => {}
            }
        }
        short
    }
}

/// A parameter with its value each. A list, as in `WG32_8_1`, is one word.
fn words(name: &str) -> impl Iterator<Item = &str> {
    let ends_word = |&at: &usize| !name[at + 1..].starts_with(|it: char| it.is_ascii_digit());
    let ends = name.match_indices('_').map(|(at, _)| at).filter(ends_word);
    let mut start = 0;
    (ends.chain([name.len()])).map(move |end| &name[std::mem::replace(&mut start, end + 1)..end])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_tile_and_what_differs_are_left() {
        let stem = "Cijk_Ailk_Bljk_HHS_BH_MT32x32x32_MI16x16x1_SN_GSU1";
        let names =
            ["SU8_SUM0_WG32_8_1", "SU32_SUM0_WG32_4_1_WGM8"].map(|it| format!("{stem}_{it}"));
        let alike = Alike::among(&[&names[0], &names[1]]);
        assert_eq!(
            names.each_ref().map(|name| alike.shorten(name)),
            ["…MT32x32x32…SU8…WG32_8_1", "…MT32x32x32…SU32…WG32_4_1_WGM8"]
        );
        assert_eq!(Alike::among(&[stem]).shorten(stem), "…MT32x32x32…");
    }
}
