//! The whole spec.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use serde_json::{Map, Value, json};

use super::{
    DatasetEntry, datasets,
    document::{Document, to_yaml},
    entry::Entry,
    grid::{Choices, Expansion, only_step},
    keys::{self, MOST_CELLS, Splitting, Tune},
    node::{Fields, Node, Parsed},
    set,
};
use crate::{
    Error, Registry, Result,
    data::{Protocol, Scale},
    method::{Method, Parameter, Parameters},
    metrics::Metric,
    numeric::Seed,
    pipeline::{Learner, Sampler},
    samplers::OnDegenerate,
};

/// A checked experiment: data sets × samplers × filters × classifiers, and how to split and score them.
pub struct Spec {
    pub(crate) name: String,
    pub(crate) seed: Seed,
    pub(crate) datasets: Vec<DatasetEntry>,
    pub(crate) protocol: Protocol,
    pub(crate) scale: Scale,
    pub(crate) metrics: Vec<Metric>,
    pub(crate) tune: Option<Tune>,
    pub(crate) baseline: String,
    pub(crate) time_limit: Option<Duration>,
    pub(crate) fail_on_degenerate: bool,
    /// The spec as YAML, with defaults and `--set` applied and patterns expanded.
    pub(crate) resolved: String,
    pub(crate) file: Option<PathBuf>,
    /// The methods of the data sets without overrides.
    choices: Choices,
    overridden: Vec<Option<Choices>>,
}

impl Spec {
    /// Reads a spec file, and applies each `KEY=VALUE` of `changes`, as `--set` does.
    pub fn from_file(path: &Path, changes: &[String], registry: &Registry) -> Result<Self> {
        let document = Document::read(path)?;
        let mut root = document.root(None)?;
        changes.iter().try_for_each(|change| set::apply(&mut root, change, &document))?;
        let folder = path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let folder = folder.canonicalize().map_err(|cause| Error::reading(folder, cause))?;
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        let spec = Self::parse(&root, &name, &folder, registry).map_err(|fault| document.explain(fault))?;
        Ok(Self { file: Some(path.to_owned()), ..spec })
    }

    /// Reads a spec from text. Its paths are relative to the working folder.
    pub fn from_yaml(text: &str, registry: &Registry) -> Result<Self> {
        let folder = std::env::current_dir().map_err(|cause| Error::reading(Path::new("."), cause))?;
        Document::new("the spec", text)?.interpret(|root| Self::parse(&root, "sweep", &folder, registry))
    }

    /// The spec's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn choices(&self, dataset: usize) -> &Choices {
        self.overridden[dataset].as_ref().unwrap_or(&self.choices)
    }

    /// What an inner search maximises.
    pub(crate) fn tuning_metric(&self) -> Metric {
        self.tune.as_ref().and_then(|tune| tune.metric).unwrap_or(self.metrics[0])
    }

    /// What a tuned threshold maximises: the tuning metric, else the lead metric, or F1 if no threshold moves those.
    pub(crate) fn threshold_metric(&self) -> Metric {
        [self.tuning_metric(), self.metrics[0]].into_iter().find(|metric| metric.uses_classes()).unwrap_or(Metric::F1)
    }

    /// The metrics that something is chosen by, as opposed to those that are only shown.
    pub(crate) fn aims(&self) -> Vec<Metric> {
        let all_choices = || self.overridden.iter().flatten().chain([&self.choices]);
        let mut aims = Vec::new();
        if self.tune.as_ref().is_some_and(|tune| tune.metric.is_some() || tune.pipelines)
            || all_choices().any(has_search)
        {
            aims.push(self.tuning_metric());
        }
        let mut learners = all_choices().flat_map(|choices| &choices.classifiers).flat_map(|choice| choice.methods());
        if learners.any(Learner::tunes_threshold) {
            aims.push(self.threshold_metric());
        }
        aims
    }

    pub(crate) fn inner_folds(&self) -> usize {
        self.tune.clone().unwrap_or_default().folds
    }

    fn parse(root: &Node, default_name: &str, folder: &Path, registry: &Registry) -> Parsed<Self> {
        let fields = keys::fields(root)?;
        let required = |key: &str, example: &str| {
            let items = fields.get(key).map(Node::items).filter(|items| !items.is_empty());
            items.ok_or_else(|| root.fault(format!("the spec needs `{key}`, such as `{key}: [{example}]`")))
        };
        let no_filter = [Node::scalar("none", root.place.clone())];
        let dataset_items = required("datasets", "yeast4")?;
        let entries = [
            entries(required("samplers", "none, smote")?, "sampler", &registry.samplers, registry)?,
            entries(required("filters", "").unwrap_or(&no_filter), "filter", &registry.filters, registry)?,
            entries(required("classifiers", "svm, tree")?, "classifier", &registry.classifiers, registry)?,
        ];
        let base = fields.text("base")?.map_or(folder.to_owned(), |base| datasets::resolve(&base, folder));
        let used = entries.each_ref().map(|entries| entries.iter().flat_map(Entry::with_followers).collect());
        let datasets = dataset_items.iter().map(|item| datasets::parse(item, &base, registry, &used));
        let datasets = datasets.collect::<Parsed<Vec<_>>>()?.concat();

        let splitting = keys::splitting(&fields)?;
        let Splitting { folds, repeats, holdout, validation } = splitting;
        let splits_of = |set: &DatasetEntry| {
            let has_its_own = holdout.is_some() || set.options.test.is_some() || set.options.fold.is_some();
            repeats as f64 * if has_its_own { 1.0 } else { folds as f64 }
        };
        let pipelines: f64 = entries.iter().map(|entries| entries.iter().map(Entry::size).sum::<f64>()).product();
        let cells = pipelines * datasets.iter().map(splits_of).sum::<f64>();
        if cells > MOST_CELLS {
            return Err(root.fault(format!(
                "the spec expands to {cells:.0} cells, over the limit of 10 million; shrink its grids or repeats"
            )));
        }

        let tune = keys::tune(root, &fields)?;
        let expand = |overrides: &datasets::Overrides| expand(&entries, overrides, tune.is_some(), &base, registry);
        let choices = expand(&Default::default())?;
        let overridden = datasets
            .iter()
            .map(|set| set.overrides.iter().any(|list| !list.is_empty()).then(|| expand(&set.overrides)));
        let mut spec = Self {
            name: keys::name(&fields, default_name)?,
            seed: Seed(keys::seed(&fields)?),
            protocol: Protocol { folds, repeats, holdout, validation },
            scale: match fields.get("scale") {
                Some(node) => Scale::ALL[node.one_of("scale", Scale::ALL.iter().map(|scale| scale.name()))?],
                None => Scale::Standard,
            },
            metrics: keys::metrics(&fields)?,
            baseline: keys::baseline(&fields, &choices)?,
            time_limit: keys::time_limit(&fields)?,
            fail_on_degenerate: fields.parse("on_degenerate")? == Some(OnDegenerate::Fail),
            resolved: String::new(),
            file: None,
            overridden: overridden.map(Option::transpose).collect::<Parsed<_>>()?,
            tune,
            choices,
            datasets,
        };
        spec.check_that_the_search_can_score(fields.get("tune").unwrap_or(root))?;
        if let Some(objection) = spec.aims().into_iter().find_map(Metric::objection_as_aim) {
            let node = fields.get("tune").or(fields.get("metrics")).unwrap_or(root);
            return Err(node.fault(format!("{objection}. Put that first in `metrics`, or set `tune: {{metric: f1}}`")));
        }
        spec.resolved = spec.resolve(&fields, &splitting, &entries, &base, registry);
        Ok(spec)
    }

    fn check_that_the_search_can_score(&self, node: &Node) -> Parsed<()> {
        let mut candidates = self.choices.classifiers.iter().flat_map(|choice| &choice.candidates);
        match candidates.find(|candidate| !candidate.method.gives_probabilities()) {
            Some(margin) if self.tune.is_some() && self.tuning_metric().needs_probabilities() => Err(node.fault(format!(
                "tuning by {} needs probabilities, and `{}` gives margins; add `calibrate: platt` or tune by another metric",
                self.tuning_metric().name(),
                margin.label
            ))),
            _ => Ok(()),
        }
    }

    fn resolve(
        &self,
        fields: &Fields,
        splitting: &Splitting,
        entries: &[Vec<Entry>; 3],
        base: &Path,
        registry: &Registry,
    ) -> String {
        fn listed<T>(entries: &[Entry], methods: &[Method<T>]) -> Value {
            entries.iter().map(|entry| entry.to_value(methods)).collect()
        }
        fn settings(described: Vec<Parameter>) -> Map<String, Value> {
            described.into_iter().filter(|p| p.default != "auto").map(|p| (p.name.to_owned(), p.default)).collect()
        }
        let mut protocol = settings(splitting.describe());
        protocol.retain(|key, _| key != "folds" || splitting.holdout.is_none());
        let mut resolved = json!({
            "name": self.name,
            "seed": self.seed.0,
            "base": base.to_string_lossy(),
            "datasets": self.datasets.iter().map(|set| &set.resolved).collect::<Vec<_>>(),
            "protocol": protocol,
            "scale": self.scale.name(),
            "samplers": listed(&entries[0], &registry.samplers),
            "filters": listed(&entries[1], &registry.filters),
            "classifiers": listed(&entries[2], &registry.classifiers),
            "metrics": self.metrics.iter().map(|metric| metric.name()).collect::<Vec<_>>(),
        });
        if let Some(tune) = &self.tune {
            resolved["tune"] = settings(tune.describe()).into();
        }
        for key in ["baseline", "time_limit", "on_degenerate"] {
            fields.get(key).into_iter().for_each(|node| resolved[key] = node.to_value());
        }
        to_yaml(&resolved)
    }
}

impl Metric {
    /// Why nothing should be chosen by it, if a useless classifier wins it whatever the data.
    pub(crate) fn objection_as_aim(self) -> Option<String> {
        let (trick, better) = match self {
            Self::Recall => ("calling every row positive", "f1, g_mean or balanced_accuracy"),
            Self::Specificity => ("calling no row positive", "balanced_accuracy, g_mean or mcc"),
            Self::Precision => ("calling only the surest row positive", "f1, average_precision or mcc"),
            _ => return None,
        };
        Some(format!("{} cannot be the aim, since {trick} wins it; aim for {better}", self.name()))
    }
}

fn has_search(Choices { samplers, filters, classifiers }: &Choices) -> bool {
    samplers.iter().any(|choice| choice.candidates.len() > 1)
        || filters.iter().any(|choice| choice.candidates.len() > 1)
        || classifiers.iter().any(|choice| choice.candidates.len() > 1)
}

fn entries<T>(items: &[Node], kind: &str, methods: &[Method<T>], registry: &Registry) -> Parsed<Vec<Entry>> {
    items.iter().map(|item| Entry::parse(item, kind, methods, registry)).collect()
}

fn expand(
    entries: &[Vec<Entry>; 3],
    overrides: &datasets::Overrides,
    tune: bool,
    base: &Path,
    registry: &Registry,
) -> Parsed<Choices> {
    let Registry { samplers, filters, classifiers, .. } = registry;
    Ok(Choices {
        samplers: Expansion { methods: samplers, overrides: &overrides[0], registry, base }.choices(
            &entries[0],
            tune,
            |steps| Sampler { steps },
        )?,
        filters: Expansion { methods: filters, overrides: &overrides[1], registry, base }.choices(
            &entries[1],
            tune,
            only_step,
        )?,
        classifiers: Expansion { methods: classifiers, overrides: &overrides[2], registry, base }.choices(
            &entries[2],
            tune,
            only_step,
        )?,
    })
}
