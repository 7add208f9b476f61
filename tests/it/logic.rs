//! The `logic/` rules.

mod forms;
mod hardware;
mod harmless;
mod header;
mod holes;
mod places;
mod rejections;
mod sets;
mod solutions;
mod table;
mod targets;
mod valid_values;
mod values;
