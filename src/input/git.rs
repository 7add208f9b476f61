//! What git knows about a tree: its top, its index, its commits and their differences.

pub(crate) mod diff;
pub(crate) mod index;
pub(crate) mod lines;
pub(crate) mod objects;
pub(crate) mod repository;
pub(crate) mod work_trees;
