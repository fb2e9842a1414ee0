//! The tables of a comparison.

use std::collections::BTreeSet;

use super::{
    benchmark::{Aggregate, MeanScore, MethodPositions},
    comparison::{Comparison, Gain, Observations},
    marks::GAPS,
    rank_tests::RankTests,
    report_table::{ReportTable, TableCell},
    statistics::p_text,
};
use crate::Metric;

pub(super) const MAX_ROWS: usize = 100;
const MAX_COLUMNS: usize = 24;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum RowOrder {
    ByMerit,
    AsInSpec,
}

/// The best few of some things, in the spec's order.
pub(super) struct Selection<T> {
    pub shown: Vec<T>,
    /// How many there are in all.
    pub total: usize,
}

/// The ends of a table's scale of colour.
#[derive(Clone, Copy)]
struct Extremes {
    best: f64,
    worst: f64,
}

impl Extremes {
    /// Among the complete `scores`.
    fn of(metric: Metric, scores: impl Iterator<Item = MeanScore>) -> Option<Self> {
        let losses: Vec<f64> = scores.filter_map(MeanScore::complete).map(|mean| metric.as_loss(mean)).collect();
        let least = losses.iter().copied().reduce(f64::min)?;
        let most = losses.iter().copied().reduce(f64::max)?;
        Some(Self { best: metric.as_loss(least), worst: metric.as_loss(most) })
    }

    fn heat(self, mean: f64) -> f64 {
        if self.best == self.worst { 1.0 } else { (mean - self.worst) / (self.best - self.worst) }
    }
}

impl Comparison<'_> {
    fn metric_title(&self) -> String {
        format!("{}{}", self.metric, if self.metric.higher_is_better() { "" } else { " (lower is better)" })
    }

    /// Every metric of the `most` best pipelines.
    pub(super) fn ranking_table(&self, most: usize, row_order: RowOrder) -> ReportTable {
        let benchmark = self.benchmark;
        let mut shown = self.order[..self.order.len().min(most)].to_vec();
        if row_order == RowOrder::AsInSpec {
            shown.sort_unstable();
        }
        let (rank_heading, rank_digits, units) = match self.aggregate.dataset {
            Some(_) => ("rank", 1, "folds"),
            None => ("mean rank", 2, "data sets"),
        };
        let caption = format!(
            "Scores {}: mean ± standard deviation between {units}. Ranked by {}.",
            self.place(),
            self.metric_title()
        );
        let mut table = ReportTable::new(caption, &[]);
        table.note_omission(shown.len(), self.order.len(), "pipelines");

        table.add_column("sampler", &shown, |pipeline| {
            TableCell::text(&benchmark.sampler(pipeline).label).marked(self.result(pipeline).marks)
        });
        if benchmark.has_filters() {
            table.add_column("filter", &shown, |pipeline| TableCell::text(&benchmark.filter(pipeline).label));
        }
        table.add_column("classifier", &shown, |pipeline| TableCell::text(&benchmark.classifier(pipeline).label));
        table.name_columns = table.header.len();

        for (position, &metric) in benchmark.metrics().iter().enumerate() {
            let all_scores = self.aggregate.pipelines.iter().map(|result| result.scores[position]);
            let best = Extremes::of(metric, all_scores).map(|extremes| extremes.best);
            table.add_column(&metric.name(), &shown, |pipeline| {
                let score = self.result(pipeline).scores[position];
                TableCell { spread: score.spread, ..TableCell::score(score, best) }
            });
        }
        table.add_column(rank_heading, &shown, |pipeline| {
            TableCell::number(self.score(pipeline).rank, |rank| format!("{rank:.rank_digits$}"))
        });
        if self.against_best.iter().any(Option::is_some) {
            table.add_column("p vs best", &shown, |pipeline| TableCell::number(self.against_best[pipeline], p_text));
        }
        // A threshold trades these two against each other, which no single score shows.
        for metric in [Metric::Precision, Metric::Recall] {
            if benchmark.has_thresholds() && !benchmark.metrics().contains(&metric) {
                table.add_column(&metric.name(), &shown, |pipeline| {
                    TableCell::number(benchmark.mean_of(self.aggregate, pipeline, metric), |mean| format!("{mean:.3}"))
                });
            }
        }
        table
    }

    /// The first `most` distinct keys among the pipelines in order of merit.
    pub(super) fn leading<K: Ord + Copy>(&self, most: usize, key_of: impl Fn(MethodPositions) -> K) -> Selection<K> {
        let (mut seen, mut shown) = (BTreeSet::new(), Vec::new());
        for &pipeline in &self.order {
            let key = key_of(self.benchmark.pipelines[pipeline]);
            if seen.insert(key) && shown.len() < most {
                shown.push(key);
            }
        }
        shown.sort();
        Selection { shown, total: seen.len() }
    }

    /// A pipeline's score on `aggregate`, shaded between the `extremes`.
    fn shaded(&self, aggregate: &Aggregate, pipeline: usize, extremes: Option<Extremes>) -> TableCell {
        let result = &aggregate.pipelines[pipeline];
        let score = result.scores[self.metric_position];
        let mut cell = TableCell::score(score, extremes.map(|extremes| extremes.best)).marked(result.marks);
        if let (Some(mean), Some(extremes)) = (score.complete(), extremes) {
            cell.heat = Some(extremes.heat(mean));
        }
        cell
    }

    /// Samplers, with their filters, down the side and classifiers along the top.
    pub(super) fn heat_map(&self) -> ReportTable {
        let benchmark = self.benchmark;
        let samplings = self.leading(MAX_ROWS / 2, MethodPositions::sampling);
        let classifiers = self.leading(MAX_COLUMNS / 2, |methods| methods.classifier);
        let extremes = Extremes::of(self.metric, self.order.iter().map(|&pipeline| self.score(pipeline)));

        let caption = format!("Mean {} {}. Darker is better.", self.metric_title(), self.place());
        let mut table = ReportTable::new(caption, &[]);
        table.add_column("sampler", &samplings.shown, |sampling| {
            let first_pipeline = benchmark.pipelines.partition_point(|&methods| methods < sampling);
            TableCell::text(benchmark.sampling_name(first_pipeline))
        });
        for &classifier in &classifiers.shown {
            let label = &benchmark.run.manifest.classifiers[classifier].label;
            table.add_column(label, &samplings.shown, |sampling| {
                match benchmark.find(MethodPositions { classifier, ..sampling }) {
                    Some(pipeline) => self.shaded(self.aggregate, pipeline, extremes),
                    None => TableCell::text("–"),
                }
            });
        }
        table.note_omission(samplings.shown.len(), samplings.total, "samplers");
        table.note_omission(classifiers.shown.len(), classifiers.total, "classifiers");
        table
    }

    /// One classifier's pipelines, in order of merit.
    pub(super) fn with_classifier(&self, classifier: usize) -> Vec<usize> {
        let has_it = |&pipeline: &usize| self.benchmark.pipelines[pipeline].classifier == classifier;
        self.order.iter().copied().filter(has_it).collect()
    }

    /// Data sets down the side, and one classifier's samplers along the top.
    pub(super) fn dataset_table(&self, classifier: usize) -> ReportTable {
        let benchmark = self.benchmark;
        let pipelines = self.with_classifier(classifier);
        let mut shown = pipelines[..pipelines.len().min(MAX_COLUMNS)].to_vec();
        shown.sort_unstable();
        let datasets = &benchmark.datasets[..benchmark.datasets.len().min(MAX_ROWS)];

        let caption = format!(
            "Mean {} of {} after each sampler; the best of each row in bold.",
            self.metric_title(),
            benchmark.run.manifest.classifiers[classifier].label
        );
        let mut table = ReportTable::new(caption, &["data set"]);
        table.header.extend(shown.iter().map(|&pipeline| benchmark.sampling_name(pipeline)));
        for aggregate in datasets.iter().chain([self.aggregate]) {
            let scores = pipelines.iter().map(|&pipeline| aggregate.pipelines[pipeline].scores[self.metric_position]);
            let extremes = Extremes::of(self.metric, scores);
            let mut row = vec![TableCell::text(aggregate.dataset.map_or("mean", |info| &info.name))];
            row.extend(shown.iter().map(|&pipeline| self.shaded(aggregate, pipeline, extremes)));
            table.rows.push(row);
        }
        table.note_omission(datasets.len(), benchmark.datasets.len(), "data sets");
        table.note_omission(shown.len(), pipelines.len(), "samplers");
        table
    }

    pub(super) fn gain_table(&self) -> ReportTable {
        let (units, test) = match self.observations {
            Observations::Datasets(_) => ("data sets", "Wilcoxon's test"),
            Observations::Splits(_) => ("splits", "the corrected t-test"),
        };
        let caption = format!(
            "Gain in {} over {} with the same classifier, {}; positive is better. Wins, ties and losses count \
             {units}; p is from {test} with Holm's correction.",
            self.metric,
            self.baseline_name(),
            self.place()
        );
        let mut table = ReportTable::new(caption, &["pipeline", "gain", "95% interval", "win / tie / loss", "p"]);
        table.rows = self.gains.iter().take(MAX_ROWS).map(|gain| self.gain_row(gain)).collect();
        table.note_omission(MAX_ROWS, self.gains.len(), "pipelines");
        table
    }

    fn gain_row(&self, gain: &Gain) -> Vec<TableCell> {
        let &Gain { pipeline, baseline, wins, ties, losses, .. } = gain;
        let marks = self.result(pipeline).marks.or(self.result(baseline).marks);
        let mut mean = TableCell::number(Some(gain.mean), |mean| format!("{mean:+.3}"));
        mean.is_best = gain.mean == self.gains[0].mean;
        if self.score(pipeline).gaps + self.score(baseline).gaps > 0 {
            mean.marks += GAPS;
        }
        let interval = match gain.estimate.map(|estimate| estimate.interval().visible()) {
            Some(ends) => TableCell::sorted_by(ends.low, format!("{:+.3} to {:+.3}", ends.low, ends.high)),
            None => TableCell::text("–"),
        };
        vec![
            TableCell::text(self.benchmark.name(pipeline)).marked(marks),
            mean,
            interval,
            TableCell::sorted_by(wins as f64 - losses as f64, format!("{wins} / {ties} / {losses}")),
            TableCell::number(gain.adjusted, p_text),
        ]
    }

    /// The first `most` pairs, by the ranks of their members.
    pub(super) fn pair_table(&self, RankTests { ranked, pairs, .. }: &RankTests, most: usize) -> ReportTable {
        let name = |position: usize| {
            let pipeline = ranked[position].pipeline;
            TableCell::text(self.benchmark.name(pipeline)).marked(self.result(pipeline).marks)
        };
        let caption = format!("Wilcoxon's signed-rank test of {} {}, for each pair.", self.metric, self.place());
        let mut table = ReportTable::new(caption, &["better ranked", "worse ranked", "W", "p", "adjusted p"]);
        table.name_columns = 2;
        for pair in pairs.iter().take(most) {
            table.rows.push(vec![
                name(pair.better),
                name(pair.worse),
                TableCell::sorted_by(pair.test.statistic, pair.test.statistic.to_string()),
                TableCell::number(Some(pair.test.p), p_text),
                TableCell::number(Some(pair.adjusted), p_text),
            ]);
        }
        if most < pairs.len() {
            table.omitted.push(format!("{most} of {} pairs are shown; tables/ has all.", pairs.len()));
        }
        table
    }
}
