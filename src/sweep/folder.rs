//! A run folder, opened for reading.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use super::{Cell, DatasetInfo, Manifest, PlannedPipeline, outcome::CellId, store::Records};
use crate::{Error, Result};

/// A sweep's results, finished or not.
#[derive(Debug)]
pub struct Run {
    folder: PathBuf,
    pub(crate) manifest: Manifest,
    pub(super) records: Records,
    /// The cells that failed in the call that returned this, as opposed to in other shards.
    pub(crate) failed_just_now: usize,
}

/// How many of a run's cells are in each state.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Serialize)]
pub struct Counts {
    /// Cells with scores.
    pub done: usize,
    /// Cells that failed, with a reason.
    pub failed: usize,
    /// Cells that have not run.
    pub pending: usize,
}

impl Run {
    /// Opens the folder that a run wrote, gathering all its shards.
    pub fn open(folder: &Path) -> Result<Self> {
        let manifest = Manifest::read(folder)?.ok_or_else(|| {
            Error::input(format!("{} holds no run; make one with `evenkeel run SPEC`", folder.display()))
        })?;
        Self::gather(folder, manifest)
    }

    /// The cells of `manifest` that `folder` holds.
    pub(super) fn gather(folder: &Path, manifest: Manifest) -> Result<Self> {
        let folds: HashMap<_, _> =
            manifest.datasets.iter().flat_map(|set| set.pipelines.iter().map(|p| (p.key, set.folds))).collect();
        let is_wanted =
            |id: CellId| id.repeat < manifest.repeats && folds.get(&id.key).is_some_and(|&folds| id.fold < folds);
        let records = Records::read(folder, &manifest.build, manifest.keeps_other_builds, is_wanted)?;
        Ok(Self { folder: folder.to_owned(), manifest, records, failed_just_now: 0 })
    }

    /// Frees the cells.
    pub(super) fn into_manifest(self) -> Manifest {
        self.manifest
    }

    /// The run's folder.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Every planned cell, by data set, sampler, filter, classifier, repeat and fold.
    pub fn cells(&self) -> impl Iterator<Item = Cell<'_>> {
        let pipelines =
            self.manifest.datasets.iter().flat_map(|info| info.pipelines.iter().map(move |pipeline| (info, pipeline)));
        pipelines.flat_map(|(info, pipeline)| self.cells_of(info, pipeline))
    }

    /// One pipeline's cells on one data set, by repeat and fold.
    pub(crate) fn cells_of<'a>(
        &'a self,
        info: &'a DatasetInfo,
        pipeline: &'a PlannedPipeline,
    ) -> impl Iterator<Item = Cell<'a>> {
        (0..self.manifest.repeats * info.folds).map(move |split| {
            let (repeat, fold) = (split / info.folds, split % info.folds);
            let stored = self.records.cells.get(&CellId { key: pipeline.key, repeat, fold });
            Cell { manifest: &self.manifest, records: &self.records, stored, info, pipeline, repeat, fold }
        })
    }

    /// How many cells are done, failed and pending.
    pub fn counts(&self) -> Counts {
        let planned: usize =
            self.manifest.datasets.iter().map(|set| set.pipelines.len() * set.folds * self.manifest.repeats).sum();
        let (found, failed) =
            (self.records.cells.len(), self.records.cells.values().filter(|cell| cell.outcome.failed).count());
        Counts { done: found - failed, failed, pending: planned - found }
    }

    /// How many cells another build of the program made.
    pub(crate) fn foreign_cells(&self) -> usize {
        self.records.cells.values().filter(|cell| cell.is_foreign).count()
    }
}
