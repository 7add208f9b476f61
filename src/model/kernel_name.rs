//! What the name of a kernel or a solution says about its tile.

/// Whether `word` gives the parameter `abbreviation` a number, as `MT64x64x32` does for `MT`.
pub(crate) fn gives(abbreviation: &str, word: &str) -> bool {
    (word.strip_prefix(abbreviation))
        .is_some_and(|it| it.starts_with(|it: char| it.is_ascii_digit()))
}

/// The `MT<rows>x<columns>x<depth>` in a name.
pub(crate) fn tile_in(name: &str) -> Option<[i64; 3]> {
    // This is asked of every solution, and bytes are quicker to split than text.
    name.as_bytes().split(|&it| it == b'_').find_map(|word| {
        let mut sides = word.strip_prefix(b"MT")?.splitn(3, |&it| it == b'x');
        let mut side = || str::from_utf8(sides.next()?).ok()?.parse().ok();
        Some([side()?, side()?, side()?])
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tile_has_three_numbers() {
        assert_eq!(tile_in("Cijk_MTX1_MT64x32x8_MI16x16x1"), Some([64, 32, 8]));
        for name in ["Dijk_SS_MT256x1_VW1", "Cijk_MT1x2x3x4", "Cijk_SMT1x2x3"] {
            assert_eq!(tile_in(name), None, "{name}");
        }
    }
}
