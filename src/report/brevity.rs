//! Shortens the long names and paths of a report for people. The other formats keep them whole.

use crate::model::kernel_name::gives;
use std::collections::HashMap;

/// Past this many bytes, a path pushes the words after it out of sight.
const LONG_PATH: usize = 72;
const LONG_NAME: usize = 56;
/// The parts at the start of a name that give its layout and types: `Cijk_Alik_Bljk_HHS`.
const LEADING_PARTS: usize = 4;
/// A logic file's name means little without its GPU and library type, the two folders above it.
const TRAILING_PATH_PARTS: usize = 3;

pub(super) fn is_long(path: &str) -> bool {
    path.len() > LONG_PATH
}

/// A long `path` without the folders that it shares with `shown`, which the reader has just seen.
pub(super) fn path_beside(path: &str, shown: &str) -> String {
    let folders = path.split_inclusive('/').filter(|it| it.ends_with('/'));
    let shared = folders.zip(shown.split_inclusive('/'));
    let shared = shared.take_while(|(a, b)| a == b).map(|(it, _)| it.len());
    match shared.sum() {
        length @ 4.. if is_long(path) => format!("…/{}", &path[length..]),
        _ => path.to_owned(),
    }
}

/// `text` with only the end of each long path in it.
pub(super) fn with_short_paths(text: &str) -> String {
    let shorten = |word: &str| match word.rmatch_indices('/').nth(TRAILING_PATH_PARTS - 1) {
        Some((at @ 4.., _)) if is_long(word) => format!("…{}", &word[at..]),
        _ => word.to_owned(),
    };
    text.split_inclusive([' ', '(']).map(shorten).collect()
}

/// Cuts the long names of solutions and kernels in `texts` down to their types and tile. Names that
/// would then look alike stay whole, since the texts may be about how they differ.
pub(super) fn shorten_names(texts: &mut [String]) {
    let is_in_word = |it: char| it.is_alphanumeric() || "_…./".contains(it);
    let mut only_source: HashMap<String, Option<String>> = HashMap::new();
    for name in texts.iter().flat_map(|it| it.split(|it| !is_in_word(it))) {
        if let Some(short) = short_name(name) {
            let source = only_source.entry(short);
            let source = source.or_insert_with(|| Some(name.to_owned()));
            source.take_if(|earlier| earlier != name);
        }
    }
    for text in texts {
        let shorten = |piece: &str| {
            let name = piece.trim_end_matches(|it| !is_in_word(it));
            match short_name(name).filter(|short| only_source[short].is_some()) {
                Some(short) => short + &piece[name.len()..],
                None => piece.to_owned(),
            }
        };
        *text = (text.split_inclusive(|it| !is_in_word(it)).map(shorten)).collect();
    }
}

/// `Cijk_Alik_Bljk_HHS…MT64x64x32_MI16x16x1…`, or `None` if `word` is short, a file's name, or has
/// no tile.
fn short_name(word: &str) -> Option<String> {
    if word.len() <= LONG_NAME || word.contains(['.', '/']) {
        return None;
    }
    let parts = Vec::from_iter(word.trim_end_matches('…').split('_'));
    let tile = parts.iter().position(|part| gives("MT", part))?;
    let has_instruction = parts.get(tile + 1).is_some_and(|part| gives("MI", part));
    let end = tile + 1 + usize::from(has_instruction);
    let leading = parts.iter().position(|&it| it == "Cijk")? + LEADING_PARTS;
    let kept = match leading < tile {
        true => parts[..leading].join("_") + "…" + &parts[tile..end].join("_"),
        false => parts[..end].join("_"),
    };
    let is_cut = end < parts.len() || word.ends_with('…');
    Some(kept + if is_cut { "…" } else { "" })
}

#[cfg(test)]
mod tests {
    use super::*;

    const NAME: &str = "Cijk_Alik_Bljk_HHS_BH_Bias_SAV_MT64x64x32_MI16x16x1_SN_GRVWA8_GRVWB8_SU";

    fn shortened<const N: usize>(mut texts: [String; N]) -> [String; N] {
        shorten_names(&mut texts);
        texts
    }

    #[test]
    fn a_long_name_keeps_its_types_and_tile() {
        assert_eq!(
            shortened([format!("solution 3 ({NAME}8…), twice"), "`a`".to_owned()]),
            [
                "solution 3 (Cijk_Alik_Bljk_HHS…MT64x64x32_MI16x16x1…), twice",
                "`a`"
            ]
        );
    }

    #[test]
    fn names_that_differ_only_in_what_would_be_cut_and_names_of_files_stay_whole() {
        let texts = [format!("`{NAME}8` is not"), format!("`{NAME}32`")];
        assert_eq!(shortened(texts.clone()), texts);
        let file = [format!("there is no `{NAME}8.s`")];
        assert_eq!(shortened(file.clone()), file);
    }

    #[test]
    fn a_long_path_loses_its_start_and_a_short_one_nothing() {
        let set = "library/src/Tensile/Logic/asm_full/aquavanjaram";
        let long = format!("{set}/gfx942/Equality/aquavanjaram_Cijk_Alik_Bljk_HHS.yaml");
        let end = "…/gfx942/Equality/aquavanjaram_Cijk_Alik_Bljk_HHS.yaml";
        assert_eq!(path_beside(&long, &format!("{set}/gfx941/a.yaml")), end);
        assert_eq!(path_beside(&long, "other/a.yaml"), long);
        assert_eq!(path_beside("logic/a.yaml", "logic/b.yaml"), "logic/a.yaml");
        assert_eq!(
            with_short_paths(&format!("tables ({long} and a/b/c/d/e)")),
            format!("tables ({end} and a/b/c/d/e)")
        );
    }
}
