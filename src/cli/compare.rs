use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use serde_json::{Value, json};

use super::flags::{BuildFlags, DataFlags, MachineFlags};
use crate::{
    Error, Metric, Registry, Result, Spec, data::Dataset, files::write_text, split::Protocol, split::Splitter,
    sweep::thread_pool,
};

/// Sizes of a file, in values once its classes are balanced, up to which the sweep keeps its costlier parts.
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

#[derive(clap::Args)]
pub(super) struct Args {
    /// The run folder [default: runs/compare-NAME]
    #[arg(short, long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// What the recommended pipeline should be best at
    #[arg(long, default_value = "f1")]
    metric: Metric,
    /// Every random choice follows from it
    #[arg(long, default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    machine: MachineFlags,
    #[command(flatten)]
    builds: BuildFlags,
    #[command(flatten)]
    data: DataFlags,
}

impl Args {
    pub(super) fn execute(self, registry: &Registry) -> Result<()> {
        if let Some(objection) = self.metric.objection_as_aim() {
            return Err(Error::input(format!("{objection}. Precision and recall are shown beside each threshold")));
        }
        let threads = self.machine.threads();
        let dataset = Arc::new(thread_pool(threads)?.install(|| self.data.load(self.seed))?);
        let spec = Spec::from_value(&self.spec(&dataset)?, vec![dataset], registry)?;
        let folder = self.out.clone().unwrap_or_else(|| Path::new("runs").join(spec.name()));
        keep_edited_spec(&folder, &spec)?;
        let run = crate::run(&spec, &folder, &self.machine.run_options(&self.builds)?)?;
        let [copy, out] = [folder.join("spec.yaml"), folder].map(|path| path.to_string_lossy().into_owned());
        let command = shlex::try_join(["evenkeel", "run", &copy, "--out", &out]).map_err(Error::failed)?;
        tracing::info!("to change the sweep, edit {copy}, then: {command}");
        super::report::finish(&run, threads)
    }

    /// A sweep that suits the data set, and takes minutes at most.
    fn spec(&self, dataset: &Dataset) -> Result<Value> {
        let sizes = dataset.class_sizes();
        if let Some((rows, class)) = sizes.iter().zip(dataset.classes()).find(|&(&rows, _)| rows < MIN_ROWS) {
            return Err(Error::input(format!(
                "{}: class `{class}` has {rows} row(s), and choosing a pipeline takes {MIN_ROWS}; \
                 merge it into another with --labels, or set one class against the rest with --positive",
                dataset.name()
            )));
        }
        let rows = sizes.len() * sizes.iter().max().unwrap_or(&0);
        // Boosting grows a tree per class, and costs about as much on a narrow table as on one of ten columns.
        let size = rows * dataset.encoded_width().max(10) * if sizes.len() > 2 { sizes.len() } else { 1 };
        let mut metrics = vec![self.metric];
        metrics.extend(
            [Metric::F1, Metric::GMean, Metric::RocAuc, Metric::AveragePrecision].iter().filter(|&&m| m != self.metric),
        );
        Ok(json!({
            "name": format!("compare-{}", dataset.name().replace(['/', '\\'], "-")),
            "seed": self.seed,
            "protocol": self.protocol(dataset, size)?,
            "samplers": samplers(dataset, size),
            "classifiers": self.classifiers(rows, size, sizes.len() == 2),
            "metrics": metrics,
            "tune": {"metric": self.metric, "folds": 3, "pipelines": true},
        }))
    }

    fn protocol(&self, dataset: &Dataset, size: usize) -> Result<Value> {
        if self.data.has_its_own_split() {
            return Ok(json!({}));
        }
        let fits = |&folds: &usize| Splitter(dataset).fold_count(&Protocol { folds, ..Protocol::default() }).is_ok();
        let minority = Splitter(dataset).fewest_groups();
        if self.data.has_groups() && minority < MIN_ROWS {
            return Err(Error::input(format!(
                "{}: a class is in {minority} group(s), and choosing a pipeline takes {MIN_ROWS}; \
                 give --group a column with more values",
                dataset.name()
            )));
        }
        if size > WITH_FOLDS && minority >= MIN_FOR_HOLDOUT {
            tracing::info!("the file is large, so a quarter of it is held out once");
            return Ok(json!({"holdout": 0.25}));
        }
        let most = if size > WITH_FOREST && minority >= MIN_FOR_THREE_FOLDS { 3 } else { 5 };
        let folds = (MIN_ROWS..=most).rev().find(fits).unwrap_or(MIN_ROWS);
        Ok(json!({"folds": folds, "repeats": if size <= REPEATED { 2 } else { 1 }}))
    }

    fn classifiers(&self, rows: usize, size: usize, is_binary: bool) -> Vec<Value> {
        let mut plain = vec![("logistic", json!({})), ("boosted_trees", json!({}))];
        if size <= WITH_FOREST {
            plain.push(("forest", if size <= REPEATED { json!({}) } else { json!({"n_estimators": 50}) }));
        } else {
            tracing::info!("left out forest: the file is large");
        }
        if rows > WITH_SVM || size > WITH_FOREST {
            tracing::info!("left out svm: the file is large");
        } else if !self.metric.needs_probabilities() {
            plain.push(("svm", json!({})));
        }
        let entries = |(name, settings): (&str, Value)| {
            let mut tuned = settings.clone();
            tuned["threshold"] = json!("tuned");
            let as_it_is = if settings == json!({}) { json!(name) } else { json!({name: settings}) };
            [as_it_is].into_iter().chain((is_binary && self.metric.uses_classes()).then(|| json!({name: tuned})))
        };
        plain.into_iter().flat_map(entries).collect()
    }
}

fn samplers(dataset: &Dataset, size: usize) -> Vec<&'static str> {
    let smote = match (dataset.numeric_count(), dataset.nominal_count()) {
        (_, 0) => "smote",
        (0, _) => "smote_n",
        _ => "smote_nc",
    };
    let mut samplers = vec!["none", "class_weights", "rus", smote, "cluster_weights"];
    match crate::neural::libtorch() {
        Err(reason) => tracing::warn!("left out bidc1 and bidc2: {reason}"),
        Ok(_) if size > WITH_FOLDS => tracing::info!("left out bidc1 and bidc2: the file is large"),
        Ok(_) => samplers.extend(["bidc1", "bidc2"]),
    }
    samplers
}

/// The run is about to replace the folder's `spec.yaml`, which the user was invited to edit.
fn keep_edited_spec(folder: &Path, spec: &Spec) -> Result<()> {
    let Ok(earlier) = fs::read_to_string(folder.join("spec.yaml")) else { return Ok(()) };
    if earlier != spec.resolved && crate::Run::open(folder).is_ok() {
        let is_free = |copy: &PathBuf| fs::read_to_string(copy).map_or(true, |kept| kept == earlier);
        let mut copies = (1..).map(|number| folder.join(format!("spec.previous-{number}.yaml")));
        let copy = copies.find(is_free).expect("the numbers do not run out");
        write_text(&copy, &earlier)?;
        tracing::warn!("the folder held another spec, which is now {}", copy.display());
    }
    Ok(())
}
