//! Tensile's things. Nothing here reports.

pub(crate) mod arch;
pub(crate) mod catalog;
pub(crate) mod cmake_package;
pub(crate) mod code_object;
pub(crate) mod config;
pub(crate) mod custom_kernel;
pub(crate) mod data_type;
pub(crate) mod dialect;
pub(crate) mod difference;
pub(crate) mod execution_policy;
pub(crate) mod export_list;
pub(crate) mod host_library;
pub(crate) mod install;
pub(crate) mod kind;
pub(crate) mod layout;
pub(crate) mod library;
pub(crate) mod logic;
pub(crate) mod manifest;
pub(crate) mod ninja;
pub(crate) mod product;
pub(crate) mod rebuild;
pub(crate) mod release;
pub(crate) mod service;
pub(crate) mod tables;
pub(crate) mod target;
