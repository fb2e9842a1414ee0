//! From a spec to its cells: loading the data, checking it against the methods, and leaving out what cannot run.

use std::{
    cell::LazyCell,
    collections::{BTreeSet, HashSet},
    sync::{Arc, atomic::AtomicBool},
};

use rayon::prelude::*;
use serde_json::Value;
use xxhash_rust::xxh3::xxh3_128;

use super::{
    BUILD, DatasetInfo, Manifest, Pipeline,
    folds::repeat_seed,
    manifest::{FORMAT_VERSION, Key, Named, PROGRAM},
};
use crate::{
    Error, Metric, Result,
    data::{Dataset, Protocol, check_memory},
    filters::Filter,
    method::{Device, Shape},
    pipeline::{Conditions, Learner, Sampler},
    spec::{Candidate, Choice, Choices, MOST_CELLS, Spec},
};

/// Where one class has this share of the rows, little can beat the accuracy of always naming it.
const OVERWHELMING_SHARE: f64 = 0.9;

pub(crate) struct Plan<'a> {
    pub spec: &'a Spec,
    pub datasets: Vec<Dataset>,
    /// Lists the cells. The run fills in its devices.
    pub manifest: Manifest,
}

/// The methods of one pipeline.
#[derive(Clone, Copy)]
pub(super) struct Methods<'a> {
    pub sampler: &'a Choice<Sampler>,
    pub filter: &'a Choice<Filter>,
    pub classifier: &'a Choice<Learner>,
}

impl<'a> Plan<'a> {
    pub fn new(spec: &'a Spec) -> Result<Self> {
        let load =
            |entry: &crate::spec::DatasetEntry| Dataset::load(&entry.source, &entry.options, spec.seed.child("keep"));
        let datasets = spec.datasets.iter().map(load).collect::<Result<Vec<_>>>()?;
        let mut names = HashSet::new();
        if let Some(twice) = datasets.iter().map(Dataset::name).find(|&name| !names.insert(name)) {
            return Err(Error::input(format!("two data sets are called `{twice}`; give one of them a `name`")));
        }
        let describe = |(index, dataset): (usize, &Dataset)| describe(spec, spec.choices(index), dataset);
        let infos = datasets
            .par_iter()
            .enumerate()
            .map(describe)
            .collect::<Vec<_>>()
            .into_iter()
            .collect::<Result<Vec<_>>>()?;

        fn named<T>(choices: &[Choice<T>]) -> Vec<Named> {
            choices.iter().map(|choice| Named { label: choice.label.clone(), entry: choice.entry.clone() }).collect()
        }
        let Choices { samplers, filters, classifiers } = spec.choices(0);
        let manifest = Manifest {
            program: PROGRAM.into(),
            format_version: FORMAT_VERSION,
            build: BUILD.into(),
            keeps_other_builds: false,
            libtorch: crate::neural::libtorch().ok().map(|libtorch| libtorch.version.into()),
            devices: Vec::new(),
            name: spec.name.clone(),
            seed: spec.seed.0,
            metrics: spec.metrics.clone(),
            tuning_metric: spec.tune.as_ref().map(|_| spec.tuning_metric()),
            baseline: spec.baseline.clone(),
            repeats: spec.protocol.repeats,
            samplers: named(samplers),
            filters: named(filters),
            classifiers: named(classifiers),
            datasets: infos,
            spec: spec.resolved.clone(),
        };
        let plan = Self { spec, datasets, manifest };
        match plan.cell_count() {
            0 => Err(Error::input(format!("nothing can run: {}", plan.manifest.datasets[0].left_out.join("; ")))),
            cells if cells as f64 > MOST_CELLS => {
                Err(Error::input(format!("the plan has {cells} cells, over the limit of 10 million")))
            }
            _ => Ok(plan),
        }
    }

    pub fn cell_count(&self) -> usize {
        self.manifest.datasets.iter().map(|set| set.pipelines.len() * set.folds).sum::<usize>() * self.manifest.repeats
    }

    /// The keys of the pipelines that have one of `methods`, by name or by label.
    pub(super) fn keys_with(&self, methods: &BTreeSet<String>) -> HashSet<Key> {
        let mut keys = HashSet::new();
        for (dataset, info) in self.manifest.datasets.iter().enumerate() {
            for pipeline in &info.pipelines {
                if self.methods(dataset, pipeline).names().iter().any(|name| methods.contains(name)) {
                    keys.insert(pipeline.key);
                }
            }
        }
        keys
    }

    /// What the spec imposes on each method, on the CPU.
    pub(super) fn conditions(&self, stop: Arc<AtomicBool>) -> Conditions {
        let (time_limit, fail_on_degenerate) = (self.spec.time_limit, self.spec.fail_on_degenerate);
        Conditions { stop, time_limit, fail_on_degenerate, device: Device::Cpu }
    }

    pub(super) fn needs_libtorch(&self) -> bool {
        let mut samplers = (0..self.datasets.len()).flat_map(|dataset| &self.spec.choices(dataset).samplers);
        samplers.any(|choice| choice.methods().any(Sampler::needs_libtorch))
    }

    pub(super) fn methods(&self, dataset: usize, pipeline: &Pipeline) -> Methods<'a> {
        Methods::of(self.spec.choices(dataset), pipeline.sampler, pipeline.filter, pipeline.classifier)
    }
}

impl<'a> Methods<'a> {
    fn of(choices: &'a Choices, sampler: usize, filter: usize, classifier: usize) -> Self {
        Self {
            sampler: &choices.samplers[sampler],
            filter: &choices.filters[filter],
            classifier: &choices.classifiers[classifier],
        }
    }

    /// What its methods can be called: each one's label, and the name of each step.
    pub fn names(self) -> Vec<String> {
        let mut names = BTreeSet::from([self.sampler.label.clone(), self.classifier.label.clone()]);
        add_step_names(&self.sampler.entry, &mut names);
        add_step_names(&self.classifier.entry, &mut names);
        if self.filter.label != "none" {
            names.insert(self.filter.label.clone());
            add_step_names(&self.filter.entry, &mut names);
        }
        names.into_iter().collect()
    }

    pub fn candidate_count(self) -> usize {
        self.sampler.candidates.len() * self.filter.candidates.len() * self.classifier.candidates.len()
    }

    /// Whether its cells are scored on inner folds, to choose among candidates or among pipelines.
    pub fn is_searched(self, spec: &Spec) -> bool {
        self.candidate_count() > 1 || spec.tune.as_ref().is_some_and(|tune| tune.pipelines)
    }

    pub fn needs_inner_folds(self, spec: &Spec) -> bool {
        self.is_searched(spec) || self.classifier.methods().any(Learner::needs_out_of_fold_scores)
    }

    /// Why the pipeline cannot run on such a data set, if it cannot.
    fn obstacle(self, shape: Shape) -> Option<String> {
        let Self { sampler, filter, classifier } = self;
        let mut pairs = sampler.methods().flat_map(|sampler| filter.methods().map(move |filter| (sampler, filter)));
        let ignores_weights = classifier.methods().any(|learner| !learner.classifier.uses_weights());
        if let Some(reason) = sampler.methods().find_map(|sampler| sampler.unsuited_to(shape)) {
            Some(format!("{}: {reason}", sampler.label))
        } else if let Some(reason) = classifier.methods().find_map(|learner| learner.unsuited_to(shape)) {
            Some(format!("{}: {reason}", classifier.label))
        } else if let Some(reason) = pairs.find_map(|(sampler, filter)| sampler.unsuited_to_filter(filter)) {
            Some(format!("{} with filter {}: {reason}", sampler.label, filter.label))
        } else if ignores_weights && sampler.methods().any(Sampler::gives_weights) {
            Some(format!("{} with {}: the classifier cannot use row weights", sampler.label, classifier.label))
        } else {
            None
        }
    }

    /// Hashes all that decides the pipeline's results. Repeats do not. The time limit does in a search, where the
    /// cell succeeds without the candidates that ran out of time.
    fn key(self, spec: &Spec, dataset: &str, digests: [u128; 3]) -> Key {
        let inner_folds = self.needs_inner_folds(spec).then(|| spec.inner_folds());
        let searched_by = self.is_searched(spec).then(|| spec.tuning_metric().name());
        let threshold_by =
            self.classifier.methods().any(Learner::tunes_threshold).then(|| spec.threshold_metric().name());
        let mut text = format!("{dataset} {digests:?} {inner_folds:?} {searched_by:?} {threshold_by:?}");
        text.extend(spec.time_limit.filter(|_| self.candidate_count() > 1).map(|limit| format!(" {limit:?}")));
        Key(xxh3_128(text.as_bytes()))
    }
}

fn add_step_names(entry: &Value, names: &mut BTreeSet<String>) {
    match entry {
        Value::String(name) => {
            names.insert(name.clone());
        }
        Value::Array(entries) => entries.iter().for_each(|entry| add_step_names(entry, names)),
        Value::Object(map) => {
            for (name, parameters) in map {
                names.insert(name.clone());
                add_step_names(&parameters["then"], names);
            }
        }
        _ => {}
    }
}

fn digests<T>(choices: &[Choice<T>], outside: impl Fn(&T) -> String) -> Vec<u128> {
    let describe = |c: &Candidate<T>| format!("{:?}", (&c.label, &c.identity, outside(&c.method)));
    let digest =
        |choice: &Choice<T>| choice.label.clone() + &choice.candidates.iter().map(describe).collect::<String>();
    choices.iter().map(|choice| xxh3_128(digest(choice).as_bytes())).collect()
}

fn describe(spec: &Spec, choices: &Choices, dataset: &Dataset) -> Result<DatasetInfo> {
    dataset.check_not_resampled()?;
    let folds = dataset.fold_count(&spec.protocol)?;
    check_accuracy_as_aim(spec, dataset)?;
    for candidate in choices.samplers.iter().flat_map(|choice| &choice.candidates) {
        check_sampler(candidate, dataset)?;
    }
    let (hash, Protocol { folds: asked, holdout, validation, repeats: _ }) = (dataset.hash(), &spec.protocol);
    let setting =
        (dataset.name(), &hash, spec.seed.0, asked, holdout, validation, spec.scale.name(), spec.fail_on_degenerate);
    let setting = format!("{setting:?}");
    let samplers = digests(&choices.samplers, |sampler| {
        sampler.resamplers().filter_map(|r| r.outside_program()).map(|p| p.digest).collect()
    });
    let (filters, classifiers) =
        (digests(&choices.filters, |_| String::new()), digests(&choices.classifiers, |_| String::new()));

    let inner_folds = LazyCell::new(|| dataset.check_inner_splits(&spec.protocol));
    let lacks_inner_folds = |methods: Methods| {
        let error = methods.needs_inner_folds(spec).then(|| inner_folds.as_ref().err())??;
        Some(format!("tuning, and platt or isotonic calibration: {error}"))
    };

    let (mut pipelines, mut left_out) = (Vec::new(), BTreeSet::new());
    for (sampler, &sampler_digest) in samplers.iter().enumerate() {
        for (filter, &filter_digest) in filters.iter().enumerate() {
            for (classifier, &classifier_digest) in classifiers.iter().enumerate() {
                let methods = Methods::of(choices, sampler, filter, classifier);
                match methods.obstacle(shape_of(dataset)).or_else(|| lacks_inner_folds(methods)) {
                    Some(reason) => left_out.extend([reason]),
                    None => {
                        let key = methods.key(spec, &setting, [sampler_digest, filter_digest, classifier_digest]);
                        pipelines.push(Pipeline { sampler, filter, classifier, key });
                    }
                }
            }
        }
    }
    Ok(DatasetInfo {
        name: dataset.name().to_owned(),
        hash,
        description: dataset.describe(),
        summary: dataset.summary(),
        classes: dataset.classes().to_vec(),
        folds,
        split: Some(dataset.split_record(&spec.protocol, |repeat| repeat_seed(spec, dataset, repeat))?),
        pipelines,
        left_out: left_out.into_iter().collect(),
    })
}

/// Whether a constant wins at accuracy depends on the data. The spec refuses the metrics at which one always does.
fn check_accuracy_as_aim(spec: &Spec, dataset: &Dataset) -> Result<()> {
    if !spec.aims().contains(&Metric::Accuracy) {
        return Ok(());
    }
    for (class, rows) in dataset.classes().iter().zip(dataset.class_sizes()) {
        let share = rows as f64 / dataset.len() as f64;
        if share >= OVERWHELMING_SHARE {
            return Err(Error::input(format!(
                "{}: accuracy cannot be the aim, since calling every row `{class}` scores {share:.3}; \
                 aim for balanced_accuracy, mcc or f1",
                dataset.name()
            )));
        }
    }
    Ok(())
}

pub(super) fn shape_of(dataset: &Dataset) -> Shape {
    Shape { classes: dataset.classes().len(), numeric: dataset.numeric_count(), nominal: dataset.nominal_count() }
}

/// Refuses a sampler that this build lacks, whose `counts` name no class, or whose rows would not fit in memory.
pub(super) fn check_sampler(sampler: &Candidate<Sampler>, dataset: &Dataset) -> Result<()> {
    let check = || {
        if sampler.method.needs_libtorch() {
            crate::neural::libtorch()?;
        }
        let (most, _) = sampler.method.foresee_rows(dataset.classes(), &dataset.class_sizes())?;
        check_memory(super::cost::bytes_of(most, dataset) as usize, &format!("a result of {most} rows"))
    };
    check().map_err(|error| error.at(format!("{} on {}", sampler.label, dataset.name())))
}
