//! One metric on one data set or on all: the order of the pipelines, and which differences are significant.

use std::cmp::Ordering;

use super::{
    benchmark::{Aggregate, BenchmarkResult, MeanScore, PipelineResult},
    rank_tests::RankTests,
    splits::Splits,
    statistics::{ALPHA, CorrectedMean, holm, round_off, wilcoxon},
};
use crate::{Metric, metrics::mean, text::counted};

/// With fewer data sets, Wilcoxon's p is above 0.05 even if one pipeline wins on all.
pub(super) const MIN_DATASETS: usize = 6;

pub(super) struct Comparison<'a> {
    pub benchmark: &'a BenchmarkResult<'a>,
    pub aggregate: &'a Aggregate<'a>,
    pub metric: Metric,
    /// The metric's position in the spec.
    pub metric_position: usize,
    /// The pipelines, best mean first; those with gaps come after those without.
    pub order: Vec<usize>,
    pub observations: Observations,
    /// Per pipeline, the adjusted p-value of its difference from the best.
    pub against_best: Vec<Option<f64>>,
    pub rank_tests: Option<RankTests>,
    /// Largest first.
    pub gains: Vec<Gain>,
}

/// What the tests are made on.
pub(super) enum Observations {
    /// The means on this many data sets.
    Datasets(usize),
    /// The scores on the distinct splits of one data set.
    Splits(Splits),
}

/// How much better a pipeline does than its baseline.
pub(super) struct Gain {
    pub pipeline: usize,
    pub baseline: usize,
    pub mean: f64,
    pub estimate: Option<CorrectedMean>,
    pub wins: usize,
    pub ties: usize,
    pub losses: usize,
    /// The p-value after Holm's correction.
    pub adjusted: Option<f64>,
}

impl Observations {
    pub(super) fn count(&self) -> usize {
        match self {
            Self::Datasets(count) => *count,
            Self::Splits(splits) => splits.count(),
        }
    }
}

impl Gain {
    pub(super) fn is_significant(&self) -> bool {
        self.adjusted.is_some_and(|p| p < ALPHA)
    }
}

impl<'a> Comparison<'a> {
    /// By the first metric, over the whole run.
    pub(super) fn overall(benchmark: &'a BenchmarkResult<'a>) -> Self {
        Self::new(benchmark, benchmark.overall(), 0)
    }

    pub(super) fn new(
        benchmark: &'a BenchmarkResult<'a>,
        aggregate: &'a Aggregate<'a>,
        metric_position: usize,
    ) -> Self {
        let metric = benchmark.metrics()[metric_position];
        let observations = match aggregate.dataset {
            Some(info) => Observations::Splits(Splits::new(info, benchmark.run.manifest.repeats, metric)),
            None => {
                let is_scored = |dataset: &&Aggregate| dataset.pipelines[0].scores[metric_position].rank.is_some();
                Observations::Datasets(benchmark.datasets.iter().filter(is_scored).count())
            }
        };
        let mut comparison = Self {
            benchmark,
            aggregate,
            metric,
            metric_position,
            order: order_of_merit(aggregate, metric, metric_position),
            observations,
            against_best: Vec::new(),
            rank_tests: None,
            gains: Vec::new(),
        };
        comparison.rank_tests = comparison.rank_tests_among(&comparison.order);
        comparison.against_best = comparison.test_against_best();
        comparison.gains = comparison.test_gains();
        comparison
    }

    pub(super) fn best(&self) -> usize {
        self.order[0]
    }

    pub(super) fn result(&self, pipeline: usize) -> &'a PipelineResult<'a> {
        &self.aggregate.pipelines[pipeline]
    }

    pub(super) fn score(&self, pipeline: usize) -> MeanScore {
        self.result(pipeline).scores[self.metric_position]
    }

    /// The pipeline's name with its marks, for a sentence.
    pub(super) fn name(&self, pipeline: usize) -> String {
        let mut marks = self.result(pipeline).marks;
        // Its name says so already.
        marks.constant &= self.benchmark.classifier(pipeline).label != "majority";
        self.benchmark.name(pipeline) + &marks.symbols()
    }

    /// "on yeast4", "over 5 data sets".
    pub(super) fn place(&self) -> String {
        match self.aggregate.dataset {
            Some(info) => format!("on {}", info.name),
            None => format!("over {}", counted(self.observations.count(), "data set")),
        }
    }

    /// "no resampling", or the baseline's label.
    pub(super) fn baseline_name(&self) -> &str {
        match self.benchmark.run.manifest.baseline.as_str() {
            "none" => "no resampling",
            label => label,
        }
    }

    /// The pipelines that were tested against the best and do not differ from it, in order.
    pub(super) fn indistinguishable(&self) -> Vec<usize> {
        let is_level = |&pipeline: &usize| self.against_best[pipeline].is_some_and(|p| p >= ALPHA);
        self.order.iter().copied().filter(is_level).collect()
    }

    /// Whether there are observations enough for a test to find anything.
    pub(super) fn can_test(&self) -> bool {
        match &self.observations {
            Observations::Datasets(count) => *count >= MIN_DATASETS,
            Observations::Splits(splits) => splits.count() > 1,
        }
    }

    /// Of those among `pipelines`, which are in order of merit, that have no gaps. It takes two data sets.
    pub(super) fn rank_tests_among(&self, pipelines: &[usize]) -> Option<RankTests> {
        let is_complete = |&pipeline: &usize| self.score(pipeline).complete().is_some();
        let complete: Vec<usize> = pipelines.iter().copied().filter(is_complete).collect();
        if !matches!(self.observations, Observations::Datasets(2..)) || complete.len() < 2 {
            return None;
        }
        let losses_on = |dataset| complete.iter().map(|&pipeline| self.loss_on(dataset, pipeline)).collect();
        let losses: Vec<Vec<f64>> = self.benchmark.datasets.iter().filter_map(losses_on).collect();
        Some(RankTests::new(&complete, &losses))
    }

    fn loss_on(&self, dataset: &Aggregate, pipeline: usize) -> Option<f64> {
        let mean = dataset.pipelines[pipeline].scores[self.metric_position].complete()?;
        Some(self.metric.as_loss(mean))
    }

    /// How much better `pipeline` is than `other`, on each observation where neither has a gap.
    fn advantages(&self, pipeline: usize, other: usize) -> Vec<f64> {
        let Observations::Splits(splits) = &self.observations else {
            let on = |dataset| Some(round_off(self.loss_on(dataset, other)? - self.loss_on(dataset, pipeline)?));
            return self.benchmark.datasets.iter().filter_map(on).collect();
        };
        if self.score(pipeline).complete().is_none() || self.score(other).complete().is_none() {
            return Vec::new();
        }
        let pairs = self.result(pipeline).values(self.metric).zip(self.result(other).values(self.metric));
        let by_split = pairs.map(|(ours, theirs)| Some(self.metric.as_loss(theirs? - ours?)));
        splits.observations(by_split).into_iter().map(round_off).collect()
    }

    fn estimate(&self, advantages: &[f64]) -> Option<CorrectedMean> {
        match &self.observations {
            Observations::Datasets(_) => CorrectedMean::of(advantages, 0.0),
            Observations::Splits(splits) => splits.mean(advantages),
        }
    }

    fn p_value(&self, advantages: &[f64]) -> Option<f64> {
        match self.observations {
            Observations::Datasets(_) => (advantages.len() >= MIN_DATASETS).then(|| wilcoxon(advantages).p),
            Observations::Splits(_) => Some(self.estimate(advantages)?.test().p),
        }
    }

    fn test_against_best(&self) -> Vec<Option<f64>> {
        let best = self.best();
        let mut p_values = vec![None; self.order.len()];
        if let Observations::Splits(_) = self.observations {
            for &other in &self.order[1..] {
                p_values[other] = self.p_value(&self.advantages(best, other));
            }
            adjust_by_holm(p_values.iter_mut().flatten().collect());
        } else if let Some(RankTests { ranked, pairs, .. }) = &self.rank_tests
            && self.can_test()
        {
            for pair in pairs {
                let (better, worse) = (ranked[pair.better].pipeline, ranked[pair.worse].pipeline);
                if better == best {
                    p_values[worse] = Some(pair.adjusted);
                } else if worse == best {
                    p_values[better] = Some(pair.adjusted);
                }
            }
        }
        p_values
    }

    fn test_gains(&self) -> Vec<Gain> {
        let mut gains = Vec::new();
        for (pipeline, baseline) in self.benchmark.baselines().into_iter().enumerate() {
            let Some(baseline) = baseline.filter(|&baseline| baseline != pipeline) else { continue };
            let advantages = self.advantages(pipeline, baseline);
            let Some(mean) = mean(advantages.iter().copied()) else { continue };
            gains.push(Gain {
                pipeline,
                baseline,
                mean: round_off(mean),
                estimate: self.estimate(&advantages),
                wins: advantages.iter().filter(|&&by| by > 0.0).count(),
                ties: advantages.iter().filter(|&&by| by == 0.0).count(),
                losses: advantages.iter().filter(|&&by| by < 0.0).count(),
                adjusted: self.p_value(&advantages),
            });
        }
        adjust_by_holm(gains.iter_mut().filter_map(|gain| gain.adjusted.as_mut()).collect());
        gains.sort_by(|a, b| b.mean.total_cmp(&a.mean));
        gains
    }
}

fn order_of_merit(aggregate: &Aggregate, metric: Metric, metric_position: usize) -> Vec<usize> {
    let sort_key = |result: &PipelineResult| {
        let MeanScore { mean, gaps, .. } = result.scores[metric_position];
        (mean.is_none(), gaps, metric.as_loss(mean.unwrap_or(0.0)))
    };
    let keys: Vec<_> = aggregate.pipelines.iter().map(sort_key).collect();
    let mut order: Vec<usize> = (0..keys.len()).collect();
    order.sort_by(|&a, &b| keys[a].partial_cmp(&keys[b]).unwrap_or(Ordering::Equal));
    order
}

fn adjust_by_holm(family: Vec<&mut f64>) {
    let adjusted = holm(&family.iter().map(|p| **p).collect::<Vec<_>>());
    for (p, adjusted) in family.into_iter().zip(adjusted) {
        *p = adjusted;
    }
}
