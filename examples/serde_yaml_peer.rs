//! Loads each file into a `serde_yaml::Value`: the peer that `benches/logic.py` measures against.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    for path in std::env::args_os().skip(1) {
        std::hint::black_box(serde_yaml::from_slice::<serde_yaml::Value>(
            &std::fs::read(path)?,
        )?);
    }
    Ok(())
}
