//! Opens a vendor's shared library, and finds functions in it.

use std::ffi::OsString;

use super::Error;

/// A shared library. It is never unloaded, since drivers leave threads and exit handlers behind.
pub(super) struct Library {
    name: String,
    library: &'static libloading::Library,
}

pub(super) struct Call<F> {
    pub(super) name: &'static str,
    pub(super) function: F,
}

impl Library {
    /// Loads the file that `variable` names if that is set, and else the first of `candidates`.
    pub(super) fn open(what: &str, variable: &str, candidates: &[OsString]) -> Result<Self, Error> {
        let chosen = std::env::var_os(variable).filter(|name| !name.is_empty());
        let mut failures = Vec::new();
        for name in if chosen.is_some() {
            chosen.as_slice()
        } else {
            candidates
        } {
            // SAFETY: this runs the library's initialisers. It is the system's driver or the
            // user's own choice, never a file of the tree that is being checked.
            match unsafe { libloading::Library::new(name) } {
                Ok(library) => {
                    let name = name.to_string_lossy().into();
                    return Ok(Self {
                        name,
                        library: Box::leak(Box::new(library)),
                    });
                }
                Err(error) => failures.push((name.to_string_lossy(), cause(&error))),
            }
        }
        // A library that is there but does not load says more than those that are not there.
        let is_absent =
            |(name, cause): &(_, String)| cause.starts_with(&format!("{name}: cannot open"));
        let telling = failures
            .iter()
            .find(|failure| !is_absent(failure))
            .or(failures.first());
        let cause = telling.map_or("", |(_, cause)| cause);
        Err(Error::Unavailable(match chosen {
            Some(_) => format!("cannot load {what} that {variable} names: {cause}"),
            None => {
                format!("cannot load {what}: {cause} (install it, or set {variable} to its path)")
            }
        }))
    }

    /// # Safety
    ///
    /// `F` must be a pointer to a function of the type that the library defines under `name`.
    pub(super) unsafe fn find<F: Copy>(&self, name: &'static str) -> Result<Call<F>, Error> {
        // SAFETY: the caller vouches for the type, and the library is never unloaded.
        match unsafe { self.library.get::<F>(name) } {
            Ok(symbol) => Ok(Call {
                name,
                function: *symbol,
            }),
            Err(_) => Err(Error::Unavailable(format!(
                "{} has no function {name}",
                self.name
            ))),
        }
    }
}

fn cause(error: &libloading::Error) -> String {
    std::error::Error::source(error).map_or_else(|| error.to_string(), ToString::to_string)
}
