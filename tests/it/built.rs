//! Built libraries: their folders, code objects, host libraries and manifests.

mod agreement;
mod commands;
mod fixtures;
mod holes;
mod host_library;
mod hostile;
mod layouts;
mod manifests;
mod objects;
mod pairing;
mod products;
mod rebuild;
mod references;
mod releases;
mod runnable;
mod schema;
mod shipped;
mod targets;
