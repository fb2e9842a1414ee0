//! `manifest.json`: what a run folder is meant to hold, so that it can be read without the spec or the data.

use std::{fmt, fs, path::Path};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::key::Key;
use crate::{
    Error, Result,
    data::Summary,
    files::{TEMPORARY_PREFIX, write_atomically},
    metrics::Metric,
    split::SplitRecord,
};

/// The version, and a hash of the sources.
pub(crate) const BUILD: &str = concat!(env!("CARGO_PKG_VERSION"), "+", env!("EVENKEEL_SOURCE_HASH"));
pub(super) const FORMAT_VERSION: u32 = 1;
pub(super) const PROGRAM: &str = "evenkeel";
const FILE: &str = "manifest.json";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Manifest {
    pub program: String,
    pub format_version: u32,
    pub build: String,
    /// Whether cells from other builds count.
    pub keeps_other_builds: bool,
    pub libtorch: Option<String>,
    pub devices: Vec<String>,
    pub name: String,
    pub seed: u64,
    /// In the order to show them; the first ranks.
    pub metrics: Vec<Metric>,
    /// The metric of `inner_score`, under `tune`.
    pub tuning_metric: Option<Metric>,
    /// The label of the sampler that others are tested against.
    pub baseline: String,
    pub repeats: usize,
    pub samplers: Vec<MethodLabel>,
    pub filters: Vec<MethodLabel>,
    pub classifiers: Vec<MethodLabel>,
    pub datasets: Vec<DatasetInfo>,
    /// The resolved spec.
    pub spec: String,
}

/// A method's label, and the spec entry that gives it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct MethodLabel {
    pub label: String,
    pub entry: Value,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct DatasetInfo {
    pub name: String,
    pub hash: String,
    /// One line: the size, the target and the positive class.
    pub description: String,
    pub summary: Summary,
    /// By label. Of two, the second is positive.
    pub classes: Vec<String>,
    pub folds: usize,
    /// `None` in folders from builds that did not record it.
    #[serde(default)]
    pub split: Option<SplitRecord>,
    pub pipelines: Vec<PlannedPipeline>,
    /// The pairings that cannot run, with the reasons.
    pub left_out: Vec<String>,
}

/// A sampler, a filter and a classifier, by their positions in the manifest's lists, on one data set.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct PlannedPipeline {
    pub sampler: usize,
    pub filter: usize,
    pub classifier: usize,
    pub key: Key,
}

impl Manifest {
    /// The manifest of the run in `folder`, or `None` if the folder is absent or empty. Any other folder is an error.
    pub(super) fn read(folder: &Path) -> Result<Option<Self>> {
        if !folder.exists() {
            return Ok(None);
        } else if folder.is_file() {
            let file = folder.display();
            return Err(Error::input(format!("{file} is a file; name a run's folder, such as runs/NAME")));
        }
        // Listed first: a run that starts meanwhile writes its manifest before anything else.
        let mut entries = fs::read_dir(folder).map_err(|cause| Error::reading(folder, cause))?.flatten();
        let is_empty = entries.all(|entry| entry.file_name().to_string_lossy().starts_with(TEMPORARY_PREFIX));
        let not_a_run = |why: &dyn fmt::Display| {
            Error::input(format!(
                "{} is not a run folder ({why}); name a run's folder, or for a new run an empty one",
                folder.display()
            ))
        };
        let text = match fs::read_to_string(folder.join(FILE)) {
            Err(_) if is_empty => return Ok(None),
            Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => {
                return Err(not_a_run(&"it holds other files"));
            }
            text => text.map_err(|cause| Error::reading(&folder.join(FILE), cause))?,
        };

        #[derive(Deserialize)]
        struct Stamp {
            program: String,
            format_version: u32,
        }
        match serde_json::from_str(&text) {
            Ok(Stamp { program, format_version: FORMAT_VERSION }) if program == PROGRAM => {
                serde_json::from_str(&text).map(Some).map_err(|cause| Error::reading(&folder.join(FILE), cause))
            }
            Ok(Stamp { program, format_version }) if program == PROGRAM => Err(Error::input(format!(
                "{} has format version {format_version}, from a newer evenkeel; upgrade to read it",
                folder.display()
            ))),
            _ => Err(not_a_run(&"its manifest.json is not evenkeel's")),
        }
    }

    pub(super) fn write(&self, folder: &Path) -> Result<()> {
        write_atomically(&folder.join(FILE), |out| Ok(serde_json::to_writer_pretty(out, self)?))
    }
}
