//! The pipeline to use on a run's one data set, and how well choosing it can be expected to do.

use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::{
    board::{Board, Standing, loss},
    finding::visible_interval,
    splits::Splits,
    statistics::wilson_interval,
    table::legend_for,
    view::{Design, View},
};
use crate::{Leak, Metric, Result, Run, metrics::mean, spec::from_yaml};

/// The pipeline to use on a run's one data set. It serialises as `recommendation.json`.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Recommendation {
    /// The columns that may give the class away. The estimate holds only if they do not.
    #[serde(serialize_with = "with_messages")]
    pub suspected_leaks: Vec<Leak>,
    /// What the pipeline was chosen by.
    pub metric: Metric,
    /// The score to expect on new rows. It is nested, so it gains nothing from hindsight.
    pub estimate: f64,
    /// The ends of the estimate's 95% interval, given two or more distinct splits.
    pub interval: Option<(f64, f64)>,
    /// The sampler, as a spec entry.
    pub sampler: Value,
    /// The filter, as a spec entry.
    pub filter: Value,
    /// The classifier, as a spec entry.
    pub classifier: Value,
    /// What the marks on the pipeline's name mean, such as that some cells took a fallback.
    pub marks: Vec<String>,
    /// The median of the folds' tuned thresholds.
    pub threshold: Option<f64>,
    /// The pipeline's mean precision on the test rows.
    pub precision: Option<f64>,
    /// Its mean recall on them.
    pub recall: Option<f64>,
    /// The pipelines that no test tells apart from the best.
    pub indistinguishable: Vec<String>,
    /// A command that writes the rows that the pipeline trains on, unless those are the file's own.
    pub resample: Option<String>,
    /// The recommendation in words.
    #[serde(skip)]
    pub sentences: Vec<String>,
}

fn with_messages<S: Serializer>(leaks: &[Leak], serializer: S) -> Result<S::Ok, S::Error> {
    #[derive(Serialize)]
    struct WithMessage<'a> {
        #[serde(flatten)]
        leak: &'a Leak,
        message: String,
    }
    serializer.collect_seq(leaks.iter().map(|leak| WithMessage { leak, message: leak.to_string() }))
}

/// The pipeline that did best within a split's training rows, and its score on the test rows.
#[derive(Clone, Copy)]
struct InnerWinner {
    pipeline: usize,
    score: f64,
}

impl Recommendation {
    /// There is one if the run has one data set, and every pipeline was scored on inner folds by the first metric,
    /// as [`compare`](crate::compare()) and `tune: {pipelines: true}` do.
    pub fn of(run: &Run) -> Result<Option<Self>> {
        let board = Board::new(run);
        Self::from_view(&View::new(&board, board.overall(), 0)?)
    }

    pub(super) fn from_view(view: &View) -> Result<Option<Self>> {
        let (board, best, metric) = (view.board, view.order[0], view.metric);
        let is_searched = |standing: &Standing| {
            standing.done().next().is_none() || standing.done().any(|outcome| outcome.inner_score.is_some())
        };
        let (Design::Splits(splits), Some(info)) = (&view.design, view.scope.dataset) else { return Ok(None) };
        if view.score(best).complete().is_none()
            || board.run.manifest.tuning_metric != Some(metric)
            || board.datasets.len() > 1
            || !view.scope.standings.iter().all(is_searched)
        {
            return Ok(None);
        }
        let winners: Vec<_> =
            (0..view.scope.standings[best].outcomes.len()).map(|split| inner_winner(view, split)).collect();
        let nested = splits.observations(winners.iter().map(|winner| winner.map(|winner| winner.score)));
        let Some(estimate) = mean(nested.iter().copied()) else { return Ok(None) };
        let interval = interval(&nested, splits, metric);

        // The only test rows must not also make the choice.
        let (best, how) = match winners.iter().flatten().next() {
            Some(winner) if splits.count() == 1 => (winner.pipeline, ", the best within the training rows"),
            _ => (best, ""),
        };
        let mut thresholds: Vec<f64> = view.scope.standings[best].done().filter_map(|cell| cell.threshold).collect();
        thresholds.sort_by(f64::total_cmp);
        let threshold = thresholds.get(thresholds.len() / 2);
        let [precision, recall] = [Metric::Precision, Metric::Recall].map(|rate| board.mean_of(view.scope, best, rate));
        let marks = legend_for(&view.scope.standings[best].marks.symbols());

        let mut sentences = vec![format!("Recommended: {}{how}.", view.name(best))];
        if let Some(cut) = threshold {
            sentences.push(format!("Call a row positive above a score of {cut:.3}, the folds' median threshold."));
        }
        if let (Some(precision), Some(recall)) = (precision, recall) {
            sentences.push(format!("On the test rows it had precision {precision:.3} and recall {recall:.3}."));
        }
        let range = interval.map(visible_interval).map(|(low, high)| format!(" (95% interval {low:.3} to {high:.3})"));
        sentences.push(format!(
            "{} {} near {estimate:.3} on new rows{}. This nested estimate repeats the choice within each fold's \
             training rows, so it gains nothing from hindsight.",
            if info.summary.leaks.is_empty() { "Expect" } else { "If the suspected leak is harmless, expect" },
            metric.name(),
            range.unwrap_or_default()
        ));

        let [sampler, filter, classifier] = board.methods(best).map(|method| &method.entry);
        let command = resample_command(&from_yaml(&board.run.manifest.spec)?, sampler, filter);
        Ok(Some(Self {
            suspected_leaks: info.summary.leaks.clone(),
            metric,
            estimate,
            interval,
            sampler: sampler.clone(),
            filter: filter.clone(),
            classifier: classifier.clone(),
            marks: marks.iter().map(ToString::to_string).collect(),
            threshold: threshold.copied(),
            precision,
            recall,
            indistinguishable: view.peers().into_iter().map(|peer| view.name(peer)).collect(),
            resample: command,
            sentences,
        }))
    }
}

fn inner_winner(view: &View, split: usize) -> Option<InnerWinner> {
    let entrants = view.scope.standings.iter().enumerate().filter_map(|(pipeline, standing)| {
        let outcome = (*standing.outcomes.get(split)?)?;
        Some((loss(view.metric, outcome.inner_score?), pipeline, outcome))
    });
    let (_, pipeline, outcome) = entrants.min_by(|a, b| a.0.total_cmp(&b.0))?;
    Some(InnerWinner { pipeline, score: outcome.metrics.get(view.metric)? })
}

/// The 95% interval of the mean of `scores`, one for each distinct split, within the metric's range.
fn interval(scores: &[f64], splits: &Splits, metric: Metric) -> Option<(f64, f64)> {
    let estimate = splits.mean(scores)?;
    let (mut low, mut high) = estimate.interval();
    // All splits share the same few rare rows, so they can agree closely and be wrong together. No score that rests
    // on those rows is taken as surer than a share of them would be.
    if metric.higher_is_better() && metric != Metric::Accuracy {
        let share = wilson_interval(estimate.mean.clamp(0.0, 1.0), splits.fewest_rows);
        low = low.min(share.0);
        high = high.max(share.1);
    }
    let (least, most) = match metric {
        Metric::Mcc | Metric::Kappa => (-1.0, 1.0),
        Metric::LogLoss => (0.0, f64::INFINITY),
        _ => (0.0, 1.0),
    };
    Some((low.max(least), high.min(most)))
}

/// Whether a spec entry stands for one setting of its methods: it has no grid, and `overrides` change none of them.
fn is_definite(entry: &Value, overrides: &Value) -> bool {
    match entry {
        Value::Array(_) => false,
        Value::String(name) => overrides.get(name).is_none(),
        Value::Object(map) => {
            map.iter().all(|(key, value)| overrides.get(key).is_none() && is_definite(value, overrides))
        }
        _ => true,
    }
}

fn resample_command(spec: &Value, sampler: &Value, filter: &Value) -> Option<String> {
    // JSON is also YAML.
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let dataset = spec["datasets"][0].as_object().filter(|_| sampler != "none" || filter != "none")?;
    if ![sampler, filter].iter().all(|entry| is_definite(entry, &spec["datasets"][0]["overrides"])) {
        return None;
    }
    let file = ["path", "shipped", "name"].iter().find_map(|&key| dataset.get(key));
    let mut words = vec!["evenkeel".into(), "resample".into(), text(file.filter(|_| !dataset.contains_key("openml"))?)];
    let settings = [
        ("sampler", sampler, Value::Null),
        ("filter", filter, json!("none")),
        ("seed", &spec["seed"], json!(0)),
        ("scale", &spec["scale"], json!("standard")),
    ];
    let changed = settings.iter().filter(|(_, value, default)| *value != default).map(|&(key, value, _)| (key, value));
    let data_flags = dataset.iter().map(|(key, value)| (key.as_str(), value));
    for (key, value) in
        changed.chain(data_flags.filter(|(key, _)| !["path", "shipped", "name", "test", "overrides"].contains(key)))
    {
        let key = key.replace('_', "-");
        for value in value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice) {
            match text(value) {
                value if value.starts_with('-') => words.push(format!("--{key}={value}")),
                value => words.extend([format!("--{key}"), value]),
            }
        }
    }
    shlex::try_join(words.iter().map(String::as_str).chain(["-o", "resampled.csv"])).ok()
}
