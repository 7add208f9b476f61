//! Tensile's things. Nothing here reports.

pub(crate) mod architecture_lists;
pub(crate) mod build_graph;
pub(crate) mod catalog;
pub(crate) mod cmake_package;
pub(crate) mod code_object;
pub(crate) mod config;
pub(crate) mod custom_kernel;
pub(crate) mod data_type;
pub(crate) mod dialect;
pub(crate) mod difference;
pub(crate) mod export_list;
pub(crate) mod layout;
pub(crate) mod library;
pub(crate) mod logic;
pub(crate) mod manifest;
pub(crate) mod prefix;
pub(crate) mod processor;
pub(crate) mod product;
pub(crate) mod shared_library;
pub(crate) mod tables;
pub(crate) mod target;
