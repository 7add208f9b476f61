//! The folders into which a run unpacks packages.

use std::path::PathBuf;
use std::sync::Arc;
use std::{fs, io};

use super::temporary::Temporary;

/// They share one temporary folder. It is made on first use, since most runs need none.
#[derive(Clone, Debug, Default)]
pub(super) struct Scratch {
    top: Option<Arc<Temporary>>,
    folders: usize,
}

impl Scratch {
    pub(super) fn new_folder(&mut self) -> io::Result<PathBuf> {
        let top = match &self.top {
            Some(top) => top,
            None => self.top.insert(Arc::new(Temporary::folder()?)),
        };
        self.folders += 1;
        let folder = top.path().join(self.folders.to_string());
        fs::create_dir(&folder).map(|()| folder)
    }
}
