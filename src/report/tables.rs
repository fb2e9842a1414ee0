//! The tables of a view.

use std::collections::BTreeSet;

use super::{
    board::{Scope, Score, loss},
    finding::{p_text, visible_interval},
    table::{Entry, Table},
    view::{Design, Gain, Pair, Tournament, View},
};
use crate::Metric;

pub(super) const MAX_ROWS: usize = 100;
const MAX_COLUMNS: usize = 24;

/// Says that only `shown` of `all` things are in a table, unless that is all of them.
pub(super) fn omission(shown: usize, all: usize, things: &str) -> Option<String> {
    (shown < all).then(|| format!("{shown} of {all} {things} are shown; results.csv has all."))
}

/// The best and the worst of the complete `scores`.
fn extremes(metric: Metric, scores: impl Iterator<Item = Score>) -> Option<(f64, f64)> {
    let losses = scores.filter_map(Score::complete).map(|mean| loss(metric, mean));
    let (least, most) = losses.map(|loss| (loss, loss)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))?;
    Some((loss(metric, least), loss(metric, most)))
}

/// A heat map's entry for a pipeline, shaded between the `extremes`.
fn shaded(scope: &Scope, pipeline: usize, column: usize, extremes: Option<(f64, f64)>) -> Entry {
    let (standing, shade) =
        (
            &scope.standings[pipeline],
            |(mean, (best, worst)): (f64, (f64, f64))| {
                if best == worst { 1.0 } else { (mean - worst) / (best - worst) }
            },
        );
    let score = standing.scores[column];
    let entry = Entry::score(score, extremes.map(|(best, _)| best)).marked(standing.marks);
    Entry { heat: score.complete().zip(extremes).map(shade), ..entry }
}

impl View<'_> {
    fn metric_title(&self) -> String {
        format!("{}{}", self.metric.name(), if self.metric.higher_is_better() { "" } else { " (lower is better)" })
    }

    /// Every metric of the `most` best pipelines, in order of merit or as the spec lists them.
    pub(super) fn ranking(&self, most: usize, as_listed: bool) -> Table {
        let (board, standings) = (self.board, &self.scope.standings);
        let mut shown = self.order[..self.order.len().min(most)].to_vec();
        if as_listed {
            shown.sort_unstable();
        }
        let parts: &[usize] = if board.has_filters() { &[0, 1, 2] } else { &[0, 2] };
        let best_of = |(column, &metric): (usize, &Metric)| {
            extremes(metric, standings.iter().map(|standing| standing.scores[column])).map(|(best, _)| best)
        };
        let bests: Vec<_> = board.metrics().iter().enumerate().map(best_of).collect();
        let is_tested = self.against_best.iter().any(Option::is_some);
        // A threshold trades these two against each other, which no single score shows.
        let mut beside = if board.has_thresholds() { vec![Metric::Precision, Metric::Recall] } else { Vec::new() };
        beside.retain(|metric| !board.metrics().contains(metric));
        let row = |&pipeline: &usize| {
            let standing = &standings[pipeline];
            let mut row: Vec<_> = parts.iter().map(|&part| Entry::text(&board.methods(pipeline)[part].label)).collect();
            row[0] = std::mem::take(&mut row[0]).marked(standing.marks);
            let scores = standing.scores.iter().zip(&bests);
            row.extend(scores.map(|(&score, &best)| Entry { spread: score.spread, ..Entry::score(score, best) }));
            let digits = if self.scope.dataset.is_some() { 1 } else { 2 };
            row.push(Entry::number(self.score(pipeline).rank, |rank| format!("{rank:.digits$}")));
            row.extend(is_tested.then(|| Entry::number(self.against_best[pipeline], p_text)));
            for &metric in &beside {
                row.push(Entry::number(board.mean_of(self.scope, pipeline, metric), |mean| format!("{mean:.3}")));
            }
            row
        };
        let (rank, units) = if self.scope.dataset.is_some() { ("rank", "folds") } else { ("mean rank", "data sets") };
        let names = parts.iter().map(|&part| ["sampler", "filter", "classifier"][part]);
        let header = names.chain(board.metrics().iter().map(|metric| metric.name())).chain([rank]);
        let header = header.chain(is_tested.then_some("p vs best"));
        Table {
            caption: format!(
                "Scores {}: mean ± standard deviation between {units}. Ranked by {}.",
                self.place(),
                self.metric_title()
            ),
            header: header.chain(beside.iter().map(|metric| metric.name())).map(String::from).collect(),
            names: parts.len(),
            rows: shown.iter().map(row).collect(),
            omitted: omission(shown.len(), self.order.len(), "pipelines").into_iter().collect(),
        }
    }

    /// The first `most` distinct keys among the pipelines in order of merit, sorted, and how many there are in all.
    pub(super) fn leading<K: Ord>(&self, most: usize, key: impl Fn([usize; 3]) -> K) -> (Vec<K>, usize) {
        let (mut seen, mut leading) = (BTreeSet::new(), Vec::new());
        for parts in self.order.iter().map(|&pipeline| self.board.pipelines[pipeline]) {
            if seen.insert(key(parts)) && leading.len() < most {
                leading.push(key(parts));
            }
        }
        leading.sort();
        (leading, seen.len())
    }

    /// Samplers, with their filters, down the side and classifiers along the top.
    pub(super) fn heat_map(&self) -> Table {
        let board = self.board;
        let (resamplings, all_rows) = self.leading(MAX_ROWS / 2, |[sampler, filter, _]| (sampler, filter));
        let (classifiers, all_columns) = self.leading(MAX_COLUMNS / 2, |parts| parts[2]);
        let extremes = extremes(self.metric, self.order.iter().map(|&pipeline| self.score(pipeline)));
        let row = |&(sampler, filter): &(usize, usize)| {
            let entry = |&classifier: &usize| match board.pipelines.binary_search(&[sampler, filter, classifier]) {
                Ok(pipeline) => shaded(self.scope, pipeline, self.column, extremes),
                Err(_) => Entry::text("–"),
            };
            let first = board.pipelines.partition_point(|parts| *parts < [sampler, filter, 0]);
            [Entry::text(board.resampling(first))].into_iter().chain(classifiers.iter().map(entry)).collect()
        };
        let labels = classifiers.iter().map(|&classifier| board.run.manifest.classifiers[classifier].label.clone());
        let omitted = [
            omission(resamplings.len(), all_rows, "samplers"),
            omission(classifiers.len(), all_columns, "classifiers"),
        ];
        Table {
            caption: format!("Mean {} {}. Darker is better.", self.metric_title(), self.place()),
            header: ["sampler".to_owned()].into_iter().chain(labels).collect(),
            names: 1,
            rows: resamplings.iter().map(row).collect(),
            omitted: omitted.into_iter().flatten().collect(),
        }
    }

    /// One classifier's pipelines, in order of merit.
    pub(super) fn with_classifier(&self, classifier: usize) -> Vec<usize> {
        self.order.iter().copied().filter(|&pipeline| self.board.pipelines[pipeline][2] == classifier).collect()
    }

    /// Data sets down the side, and one classifier's samplers along the top.
    pub(super) fn by_dataset(&self, classifier: usize) -> Table {
        let (board, all) = (self.board, self.with_classifier(classifier));
        let mut shown = all[..all.len().min(MAX_COLUMNS)].to_vec();
        shown.sort_unstable();
        let row = |scope: &Scope| {
            let extremes = extremes(self.metric, all.iter().map(|&p| scope.standings[p].scores[self.column]));
            let entries = shown.iter().map(|&pipeline| shaded(scope, pipeline, self.column, extremes));
            [Entry::text(scope.dataset.map_or("mean", |info| &info.name))].into_iter().chain(entries).collect()
        };
        let datasets = &board.datasets[..board.datasets.len().min(MAX_ROWS)];
        let omitted =
            [omission(datasets.len(), board.datasets.len(), "data sets"), omission(shown.len(), all.len(), "samplers")];
        let label = &board.run.manifest.classifiers[classifier].label;
        Table {
            caption: format!(
                "Mean {} of {label} after each sampler; the best of each row in bold.",
                self.metric_title()
            ),
            header: ["data set".to_owned()].into_iter().chain(shown.iter().map(|&p| board.resampling(p))).collect(),
            names: 1,
            rows: datasets.iter().chain([self.scope]).map(row).collect(),
            omitted: omitted.into_iter().flatten().collect(),
        }
    }

    pub(super) fn gain_table(&self) -> Table {
        let row = |gain: &Gain| {
            let marks = self.scope.standings[gain.pipeline].marks.or(self.scope.standings[gain.baseline].marks);
            let has_gaps = self.score(gain.pipeline).gaps + self.score(gain.baseline).gaps > 0;
            let ([wins, ties, losses], interval) =
                (gain.record, gain.estimate.map(|estimate| visible_interval(estimate.interval())));
            vec![
                Entry::text(self.board.name(gain.pipeline)).marked(marks),
                Entry {
                    marks: if has_gaps { "*" } else { "" }.into(),
                    is_best: gain.mean == self.gains[0].mean,
                    ..Entry::number(Some(gain.mean), |mean| format!("{mean:+.3}"))
                },
                Entry::number(interval.map(|(low, _)| low), |low| {
                    format!("{low:+.3} to {:+.3}", interval.map_or(low, |(_, high)| high))
                }),
                Entry::number(Some(wins as f64 - losses as f64), |_| format!("{wins} / {ties} / {losses}")),
                Entry::number(gain.adjusted, p_text),
            ]
        };
        let (units, test) = match self.design {
            Design::Datasets(_) => ("data sets", "Wilcoxon's test"),
            Design::Splits(_) => ("splits", "the corrected t-test"),
        };
        Table {
            caption: format!(
                "Gain in {} over {} with the same classifier, {}; positive is better. Wins, ties and losses count \
                 {units}; p is from {test} with Holm's correction.",
                self.metric.name(),
                self.baseline_name(),
                self.place()
            ),
            header: ["pipeline", "gain", "95% interval", "win / tie / loss", "p"].map(String::from).into(),
            names: 1,
            rows: self.gains.iter().take(MAX_ROWS).map(row).collect(),
            omitted: omission(MAX_ROWS, self.gains.len(), "pipelines").into_iter().collect(),
        }
    }

    /// The pipeline's name, with its marks.
    pub(super) fn marked_name(&self, pipeline: usize) -> Entry {
        Entry::text(self.board.name(pipeline)).marked(self.scope.standings[pipeline].marks)
    }

    /// The first `most` pairs, by the ranks of their members.
    pub(super) fn pair_table(&self, Tournament { paired, pairs, .. }: &Tournament, most: usize) -> Table {
        let row = |pair: &Pair| {
            let names = pair.positions.map(|position| self.marked_name(paired[position].0));
            let statistic = Entry::number(Some(pair.test.statistic), |statistic| statistic.to_string());
            let p_values = [pair.test.p, pair.adjusted].map(|p| Entry::number(Some(p), p_text));
            names.into_iter().chain([statistic]).chain(p_values).collect()
        };
        Table {
            caption: format!("Wilcoxon's signed-rank test of {} {}, for each pair.", self.metric.name(), self.place()),
            header: ["better ranked", "worse ranked", "W", "p", "adjusted p"].map(String::from).into(),
            names: 2,
            rows: pairs.iter().take(most).map(row).collect(),
            omitted: (most < pairs.len())
                .then(|| format!("{most} of {} pairs are shown; tables/ has all.", pairs.len()))
                .into_iter()
                .collect(),
        }
    }
}
