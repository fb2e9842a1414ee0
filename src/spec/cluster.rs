//! The file that says what to ask Slurm for.

use std::path::Path;

use super::{
    document::Document,
    node::{Node, Parsed},
};
use crate::Result;

/// Keys that go to `sbatch` as they are, and the option that each becomes.
const PASSED_ON: [(&str, &str); 5] =
    [("partition", "--partition"), ("account", "--account"), ("qos", "--qos"), ("time", "--time"), ("memory", "--mem")];

#[derive(Debug)]
pub(crate) struct Cluster {
    /// Tasks of the job array.
    pub shards: usize,
    /// The most tasks that run at once.
    pub at_once: Option<usize>,
    pub cpus: usize,
    pub gpus: usize,
    /// For `sbatch`.
    pub options: Vec<String>,
    /// Shell lines to run first, such as `module load cuda`.
    pub setup: Vec<String>,
}

impl Cluster {
    pub(crate) fn from_file(path: &Path) -> Result<Self> {
        Document::read(path)?.interpret(|root| Self::parse(&root))
    }

    fn parse(root: &Node) -> Parsed<Self> {
        let keys =
            [&PASSED_ON.map(|pair| pair.0)[..], &["shards", "at_once", "cpus", "gpus", "options", "setup"]].concat();
        let fields = root.fields("partition: short", &keys)?;
        let positive = |key: &str| match (fields.get(key), fields.parse::<usize>(key)?) {
            (Some(node), Some(0)) => Err(node.fault(format!("`{key}` must be at least 1"))),
            (_, count) => Ok(count),
        };
        let mut options = Vec::new();
        for (key, option) in PASSED_ON {
            options.extend(fields.text(key)?.map(|value| format!("{option}={value}")));
        }
        options.extend(fields.texts("options")?);
        Ok(Self {
            shards: positive("shards")?.unwrap_or(10),
            at_once: positive("at_once")?,
            cpus: positive("cpus")?.unwrap_or(1),
            gpus: fields.parse("gpus")?.unwrap_or(0),
            options,
            setup: fields.texts("setup")?,
        })
    }
}
