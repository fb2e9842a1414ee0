//! Which libtorch is in use.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// The libtorch that a process has loaded.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Libtorch {
    pub version: String,
    pub folder: Option<PathBuf>,
}
