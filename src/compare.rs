//! A sweep that suits one data set, for those who have no spec.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use serde_json::{Value, json};

use crate::{
    Dataset, Error, Metric, Registry, Result, Run, RunOptions, Spec,
    data::{Given, roles::Role},
    files::write_text,
    split::{Protocol, Splitter},
};

/// Sizes of a data set, in values once its classes are balanced, up to which the sweep keeps its costlier parts.
const REPEATED: usize = 20_000;
const WITH_FOREST: usize = 400_000;
const WITH_FOLDS: usize = 2_000_000;
/// In balanced rows: the time of an SVM grows with their square.
const WITH_SVM: usize = 10_000;
/// Every inner fold must have a row of each class to test, and one to train on.
const MIN_ROWS: usize = 3;
/// In the smallest class's rows, or its groups: a quarter of fewer is too few to test on, however large the file.
const MIN_FOR_HOLDOUT: usize = 400;
/// With fewer, training cannot spare a third of them.
const MIN_FOR_THREE_FOLDS: usize = 100;

/// What [`compare`] looks for.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct CompareOptions {
    /// What the recommended pipeline should be best at. The default is F1.
    pub metric: Metric,
    /// Every random choice follows from it.
    pub seed: u64,
}

impl Default for CompareOptions {
    fn default() -> Self {
        Self { metric: Metric::F1, seed: 0 }
    }
}

impl CompareOptions {
    /// Refuses a metric at which a constant model wins.
    pub(crate) fn check(&self) -> Result<()> {
        match self.metric.objection_as_aim() {
            Some(objection) => {
                Err(Error::input(format!("{objection}. Precision and recall are shown beside each threshold")))
            }
            None => Ok(()),
        }
    }
}

/// Runs a sweep that suits `dataset`, and takes minutes at most, into `folder`.
///
/// [`Recommendation::of`](crate::Recommendation::of) then names the pipeline to use.
pub fn compare(
    dataset: Arc<Dataset>,
    folder: &Path,
    options: &CompareOptions,
    run_options: &RunOptions,
    registry: &Registry,
) -> Result<Run> {
    options.check()?;
    let spec = Spec::from_value(&spec_for(&dataset, options)?, vec![dataset], registry)?;
    keep_edited_spec(folder, &spec)?;
    crate::run(&spec, folder, run_options)
}

/// The name of the run that [`compare`] makes, which can also name its folder.
pub fn compare_name(dataset: &Dataset) -> String {
    format!("compare-{}", dataset.name().replace(['/', '\\'], "-"))
}

/// How large a data set is once its classes are balanced.
#[derive(Clone, Copy)]
struct Size {
    rows: usize,
    values: usize,
}

impl Size {
    fn of(dataset: &Dataset) -> Self {
        let classes = dataset.classes().len();
        let rows = classes * dataset.class_sizes().into_iter().max().unwrap_or(0);
        // Boosting grows a tree per class, and costs about as much on a narrow table as on one of ten columns.
        let trees = if classes > 2 { classes } else { 1 };
        Self { rows, values: rows * dataset.encoded_width().max(10) * trees }
    }
}

fn spec_for(dataset: &Dataset, options: &CompareOptions) -> Result<Value> {
    check_class_sizes(dataset)?;
    let size = Size::of(dataset);
    let mut metrics = vec![options.metric];
    for metric in [Metric::F1, Metric::GMean, Metric::RocAuc, Metric::AveragePrecision] {
        if metric != options.metric {
            metrics.push(metric);
        }
    }
    Ok(json!({
        "name": compare_name(dataset),
        "seed": options.seed,
        "protocol": protocol(dataset, size)?,
        "samplers": samplers(dataset, size),
        "classifiers": classifiers(dataset, size, options.metric),
        "metrics": metrics,
        "tune": {"metric": options.metric, "folds": 3, "pipelines": true},
    }))
}

fn check_class_sizes(dataset: &Dataset) -> Result<()> {
    for (class, rows) in dataset.classes().iter().zip(dataset.class_sizes()) {
        if rows < MIN_ROWS {
            return Err(Error::input(format!(
                "{}: class `{class}` has {rows} row(s), and choosing a pipeline takes {MIN_ROWS}; \
                 merge it into another with --labels, or set one class against the rest with --positive",
                dataset.name()
            )));
        }
    }
    Ok(())
}

fn protocol(dataset: &Dataset, size: Size) -> Result<Value> {
    if !matches!(dataset.given, Given::Nothing) {
        return Ok(json!({}));
    }
    let splitter = Splitter(dataset);
    let minority = splitter.fewest_groups();
    if dataset.column_with(Role::Group).is_some() && minority < MIN_ROWS {
        return Err(Error::input(format!(
            "{}: a class is in {minority} group(s), and choosing a pipeline takes {MIN_ROWS}; \
             give --group a column with more values",
            dataset.name()
        )));
    }
    if size.values > WITH_FOLDS && minority >= MIN_FOR_HOLDOUT {
        tracing::info!("the file is large, so a quarter of it is held out once");
        return Ok(json!({"holdout": 0.25}));
    }
    let most_folds = if size.values > WITH_FOREST && minority >= MIN_FOR_THREE_FOLDS { 3 } else { 5 };
    let can_split = |&folds: &usize| splitter.fold_count(&Protocol { folds, ..Protocol::default() }).is_ok();
    let folds = (MIN_ROWS..=most_folds).rev().find(can_split).unwrap_or(MIN_ROWS);
    let repeats = if size.values <= REPEATED { 2 } else { 1 };
    Ok(json!({"folds": folds, "repeats": repeats}))
}

fn samplers(dataset: &Dataset, size: Size) -> Vec<&'static str> {
    let smote = match (dataset.numeric_count(), dataset.nominal_count()) {
        (_, 0) => "smote",
        (0, _) => "smote_n",
        _ => "smote_nc",
    };
    let mut samplers = vec!["none", "class_weights", "rus", smote, "cluster_weights"];
    match crate::neural::libtorch() {
        Err(reason) => tracing::warn!("left out bidc1 and bidc2: {reason}"),
        Ok(_) if size.values > WITH_FOLDS => tracing::info!("left out bidc1 and bidc2: the file is large"),
        Ok(_) => samplers.extend(["bidc1", "bidc2"]),
    }
    samplers
}

/// Each classifier as it is and, where a threshold can move the metric, with a tuned one.
fn classifiers(dataset: &Dataset, size: Size, metric: Metric) -> Vec<Value> {
    let mut chosen = vec![("logistic", json!({})), ("boosted_trees", json!({}))];
    if size.values <= REPEATED {
        chosen.push(("forest", json!({})));
    } else if size.values <= WITH_FOREST {
        chosen.push(("forest", json!({"n_estimators": 50})));
    } else {
        tracing::info!("left out forest: the file is large");
    }
    if size.rows > WITH_SVM || size.values > WITH_FOREST {
        tracing::info!("left out svm: the file is large");
    } else if !metric.needs_probabilities() {
        chosen.push(("svm", json!({})));
    }

    let tunes_threshold = dataset.classes().len() == 2 && metric.uses_classes();
    let mut entries = Vec::new();
    for (name, mut parameters) in chosen {
        entries.push(if parameters == json!({}) { json!(name) } else { json!({name: parameters}) });
        if tunes_threshold {
            parameters["threshold"] = json!("tuned");
            entries.push(json!({name: parameters}));
        }
    }
    entries
}

/// The run is about to replace the folder's `spec.yaml`, which the user was invited to edit.
fn keep_edited_spec(folder: &Path, spec: &Spec) -> Result<()> {
    let Ok(earlier) = fs::read_to_string(folder.join("spec.yaml")) else { return Ok(()) };
    if earlier != spec.resolved && Run::open(folder).is_ok() {
        let is_free = |copy: &PathBuf| fs::read_to_string(copy).map_or(true, |kept| kept == earlier);
        let mut copies = (1..).map(|number| folder.join(format!("spec.previous-{number}.yaml")));
        let copy = copies.find(is_free).expect("the numbers do not run out");
        write_text(&copy, &earlier)?;
        tracing::warn!("the folder held another spec, which is now {}", copy.display());
    }
    Ok(())
}
