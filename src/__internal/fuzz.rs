//! One entry point for each reader. None may panic, hang or exhaust memory on any input.

pub fn yaml(bytes: &[u8]) {
    let _ = crate::formats::yaml::Tree::parse(bytes);
}

/// The bytes stand for every Python file of a checkout.
pub fn python_tables(bytes: &[u8]) {
    let text = format!(
        "globalParameters = {{}}\n{}",
        String::from_utf8_lossy(bytes)
    );
    let files = |path: &str| (!path.ends_with("/__init__.py")).then(|| text.clone());
    if let Some(reading) = crate::model::tables::read_package(&files) {
        reading.tables.to_schema();
    }
}
