//! Bringing an older build's manifest up to date as its run is opened, so that no reader meets a missing field.
//! The folder is left as it is.

use std::{
    collections::{BTreeMap, HashMap},
    path::Path,
};

use serde_json::{Value, json};

use super::{
    manifest::{DataFile, DatasetInfo, Manifest, overridden_methods, unreadable},
    outcome::CellId,
    store::Records,
};
use crate::{
    Result,
    spec::from_yaml,
    split::{SplitKind, SplitRecord},
};

/// What a resolved spec gives as the path of a data set that had none.
const IN_MEMORY: &str = "(a table in memory)";

/// The manifest that `folder` has as `stored`, and its cells.
pub(super) fn load(folder: &Path, mut stored: Value) -> Result<(Manifest, Records)> {
    let unrecorded_splits = add_fields_from_spec(&mut stored)?;
    let mut manifest: Manifest = serde_json::from_value(stored).map_err(|cause| unreadable(folder, cause))?;
    let records = Records::read(folder, &manifest)?;
    for dataset in unrecorded_splits {
        complete_split(&mut manifest.datasets[dataset], manifest.repeats, &records)?;
    }
    Ok((manifest, records))
}

/// Fills in what the manifest lacks from its resolved spec. Returns the data sets that had no record of their split.
fn add_fields_from_spec(manifest: &mut Value) -> Result<Vec<usize>> {
    let lacks = |value: &Value, field: &str| value.is_object() && value.get(field).is_none();
    let is_older = |info: &Value| lacks(info, "split") || lacks(info, "file");
    let count = manifest["datasets"].as_array().map_or(0, Vec::len);
    let older: Vec<usize> = (0..count).filter(|&dataset| is_older(&manifest["datasets"][dataset])).collect();
    if older.is_empty() {
        return Ok(Vec::new());
    }

    let spec = from_yaml(manifest["spec"].as_str().unwrap_or_default())?;
    manifest["scale"] = spec["scale"].clone();
    let mut unrecorded_splits = Vec::new();
    for dataset in older {
        let (info, entry) = (&mut manifest["datasets"][dataset], &spec["datasets"][dataset]);
        let is_a_file = entry.get("openml").is_none() && entry["path"] != IN_MEMORY;
        info["file"] = json!(DataFile::of_entry(entry).filter(|_| is_a_file));
        info["overridden_methods"] = json!(overridden_methods(entry));
        if lacks(info, "split") {
            let kind = split_kind(entry, &spec["protocol"]);
            info["split"] = json!(SplitRecord { kind, test_share: 0.0, fewest_groups: 0, repeated: BTreeMap::new() });
            unrecorded_splits.push(dataset);
        }
    }
    Ok(unrecorded_splits)
}

fn split_kind(entry: &Value, protocol: &Value) -> SplitKind {
    if entry.get("test").is_some() {
        SplitKind::GivenTest
    } else if entry.get("fold").is_some() {
        SplitKind::GivenFolds
    } else if protocol.get("holdout").is_some() {
        SplitKind::Holdout
    } else {
        SplitKind::Folds
    }
}

/// Works out the rest of a split's record from the test rows that were stored. Groups were not, so each row is one.
fn complete_split(info: &mut DatasetInfo, repeats: usize, records: &Records) -> Result<()> {
    info.split.fewest_groups = info.fewest_rows();
    info.split.test_share = 1.0 / info.folds.max(2) as f64;
    let mut first_with_rows = HashMap::new();
    for split in 0..repeats * info.folds {
        let Some(rows) = test_rows(info, split, records)? else { continue };
        if info.folds == 1 {
            info.split.test_share = rows.len() as f64 / info.summary.rows as f64;
        }
        let first = *first_with_rows.entry(rows).or_insert(split);
        if first != split {
            info.split.repeated.insert(split, first);
        }
    }
    Ok(())
}

/// From the first pipeline that has predictions for `split`.
fn test_rows(info: &DatasetInfo, split: usize, records: &Records) -> Result<Option<Vec<usize>>> {
    for pipeline in &info.pipelines {
        let id = CellId { key: pipeline.key, repeat: split / info.folds, fold: split % info.folds };
        if let Some(stored) = records.cells.get(&id)
            && let Some(predictions) = records.predictions(stored, info.classes.len())?
        {
            return Ok(Some(predictions.rows));
        }
    }
    Ok(None)
}
