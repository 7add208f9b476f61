//! The generator's version, and the versions that files ask for.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Version {
    pub(crate) major: u32,
    minor: u32,
    patch: u32,
}

impl Version {
    /// Exactly three numbers, as upstream demands.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let numbers: Vec<u32> = text
            .split('.')
            .map(|number| number.parse().ok())
            .collect::<Option<_>>()?;
        let [major, minor, patch] = numbers.try_into().ok()?;
        Some(Self {
            major,
            minor,
            patch,
        })
    }
}

impl super::Tables {
    /// Whether a file with this `MinimumRequiredVersion` is taken.
    pub(crate) fn accepts(&self, required: Version) -> bool {
        Version::parse(&self.version)
            .is_none_or(|own| own.major == required.major && own >= required)
    }
}
