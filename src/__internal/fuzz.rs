//! One entry point for each reader. None may panic, hang or exhaust memory on any input.

pub fn yaml(bytes: &[u8]) {
    let _ = crate::formats::yaml::Tree::parse(bytes);
}
