//! Flags that several commands share.

use std::{
    num::NonZeroUsize,
    path::{Path, PathBuf},
};

use clap::Args;
use serde_json::{Value, json};

use super::{progress, terminal::for_shell};
use crate::{
    DeviceChoice, Error, OtherBuilds, Registry, Result, RunOptions, Spec,
    data::{Dataset, DatasetOptions, Source, shipped},
    numeric::Seed,
    spec::{classes_argument, labels_argument, meaning},
};

/// A spec and its run folder.
#[derive(Args)]
pub(super) struct SpecFlags {
    /// The YAML spec
    spec: PathBuf,
    /// The run folder [default: runs/NAME]
    #[arg(short, long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Change the spec, as in protocol.repeats=5 or samplers.smote.k=3; may be repeated
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
}

impl SpecFlags {
    pub fn read(&self, registry: &Registry) -> Result<(Spec, PathBuf)> {
        let extension = self.spec.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        if ["csv", "tsv", "dat", "arff", "parquet", "xlsx", "gz"].contains(&extension.as_str()) {
            let file = for_shell(&self.spec);
            return Err(Error::input(format!("{file} is a data file, not a spec; try `evenkeel compare {file}`")));
        }
        let spec = Spec::from_file(&self.spec, &self.set, registry)?;
        let folder = self.out.clone().unwrap_or_else(|| Path::new("runs").join(spec.name()));
        Ok((spec, folder))
    }
}

#[derive(Args)]
pub(super) struct BuildFlags {
    /// Use the stored cells that another build of evenkeel computed
    #[arg(long, conflicts_with = "recompute_other_builds")]
    keep_other_builds: bool,
    /// Compute those cells again
    #[arg(long)]
    recompute_other_builds: bool,
}

impl BuildFlags {
    pub fn choice(&self) -> OtherBuilds {
        match (self.keep_other_builds, self.recompute_other_builds) {
            (true, _) => OtherBuilds::Keep,
            (_, true) => OtherBuilds::Recompute,
            _ => OtherBuilds::Ask,
        }
    }
}

#[derive(Args)]
pub(super) struct MachineFlags {
    /// The most threads to use [default: one per core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Where networks are trained: auto, cpu, cuda, or cards such as cuda:0,1
    #[arg(long, default_value = "auto")]
    pub device: DeviceChoice,
}

impl MachineFlags {
    pub fn threads(&self) -> Option<usize> {
        self.jobs.map(NonZeroUsize::get)
    }

    /// Options for a sweep that shows its progress and stops on a signal.
    pub fn run_options(&self, builds: &BuildFlags) -> Result<RunOptions> {
        Ok(RunOptions {
            threads: self.threads(),
            device: self.device.clone(),
            shard: None,
            recompute: Vec::new(),
            other_builds: builds.choice(),
            stop: progress::stop_on_signal()?,
            on_progress: Some(progress::reporter()),
        })
    }
}

/// A data file, and the keys that a spec would give it.
#[derive(Args)]
pub(super) struct DataFlags {
    /// A data file, or the name of a data set that ships
    pub file: PathBuf,
    #[arg(long, value_name = "COLUMN", help_heading = "Data", help = meaning("target"))]
    target: Option<String>,
    #[arg(long, value_name = "CLASS", help_heading = "Data", allow_hyphen_values = true, help = meaning("positive"))]
    positive: Option<String>,
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',', help_heading = "Data", help = meaning("drop"))]
    drop: Vec<String>,
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',', help_heading = "Data", help = meaning("nominal"))]
    nominal: Vec<String>,
    #[arg(long, value_name = "WORDS", value_delimiter = ',', help_heading = "Data", allow_hyphen_values = true, help = meaning("missing"))]
    missing: Vec<String>,
    #[arg(long, value_name = "COLUMN", help_heading = "Data", help = meaning("group"))]
    group: Option<String>,
    #[arg(long, value_name = "COLUMN", help_heading = "Data", help = meaning("fold"))]
    fold: Option<String>,
    #[arg(long, value_name = "FILE", help_heading = "Data", help = meaning("test"))]
    test: Option<PathBuf>,
    #[arg(long, value_name = "true|false", num_args = 0..=1, default_missing_value = "true", help_heading = "Data", help = meaning("header"))]
    header: Option<bool>,
    #[arg(long, value_name = "NAME", help_heading = "Data", help = meaning("sheet"))]
    sheet: Option<String>,
    #[arg(long, value_name = "MAP", help_heading = "Data", help = meaning("labels"))]
    labels: Option<String>,
    #[arg(long, value_name = "MAP", help_heading = "Data", help = meaning("classes"))]
    classes: Option<String>,
    #[arg(long, help_heading = "Data", help = meaning("name"))]
    name: Option<String>,
}

impl DataFlags {
    pub fn source(&self) -> Source {
        let is_shipped = |name: &&str| !self.file.exists() && shipped().iter().any(|set| set.name == *name);
        self.file
            .to_str()
            .filter(is_shipped)
            .map_or_else(|| Source::Path(self.file.clone()), |name| Source::Shipped(name.into()))
    }

    pub fn options(&self) -> Result<DatasetOptions> {
        if self.file.extension().is_some_and(|extension| extension == "yaml" || extension == "yml") {
            let file = for_shell(&self.file);
            return Err(Error::input(format!("{file} is a spec, not a data file; try `evenkeel run {file}`")));
        }
        Ok(DatasetOptions {
            name: self.name.clone(),
            test: self.test.clone(),
            target: self.target.clone(),
            positive: self.positive.clone(),
            drop: self.drop.clone(),
            nominal: self.nominal.clone(),
            missing: self.missing.clone(),
            group: self.group.clone(),
            fold: self.fold.clone(),
            header: self.header,
            sheet: self.sheet.clone(),
            labels: self.labels.as_deref().map(labels_argument).transpose()?.unwrap_or_default(),
            keep: self.classes.as_deref().map(classes_argument).transpose()?.unwrap_or_default(),
        })
    }

    /// The same file and keys, as an item of a spec's `datasets`.
    pub fn spec_entry(&self) -> Result<Value> {
        let DatasetOptions {
            name,
            test,
            target,
            positive,
            drop,
            nominal,
            missing,
            group,
            fold,
            header,
            sheet,
            labels,
            keep,
        } = self.options()?;
        let source = if matches!(self.source(), Source::Shipped(_)) { "shipped" } else { "path" };
        let mut entry = json!({
            source: self.file.to_string_lossy(), "name": name,
            "test": test.map(|test| test.to_string_lossy().into_owned()),
            "target": target, "positive": positive, "drop": drop, "nominal": nominal, "missing": missing,
            "group": group, "fold": fold, "header": header, "sheet": sheet, "labels": labels,
            "classes": (!keep.is_empty()).then(|| json!({"keep": keep})),
        });
        let unset = [Value::Null, json!([]), json!({})];
        entry.as_object_mut().into_iter().for_each(|keys| keys.retain(|_, value| !unset.contains(value)));
        Ok(entry)
    }

    pub fn has_groups(&self) -> bool {
        self.group.is_some()
    }

    pub fn has_its_own_split(&self) -> bool {
        self.test.is_some() || self.fold.is_some()
    }

    pub fn load(&self, seed: u64) -> Result<Dataset> {
        Dataset::load(&self.source(), &self.options()?, Seed(seed).child("keep"))
    }

    /// The file's own rows, with no test rows joined to them.
    pub fn load_for_sampling(&self, seed: u64) -> Result<Dataset> {
        if self.test.is_some() {
            return Err(Error::input("test rows must not be resampled; remove --test"));
        }
        Dataset::load_alone(&self.source(), &self.options()?, Seed(seed).child("keep"))
    }
}
