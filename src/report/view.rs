//! One metric on one data set or on all: the order of the pipelines, and which differences are significant.

use super::{
    board::{Board, Scope, Score, loss},
    splits::Splits,
    statistics::{ALPHA, CorrectedMean, Friedman, Test, friedman, holm, settled, wilcoxon},
};
use crate::{Metric, Result, metrics::mean};

/// All pairs are tested among this many pipelines at most.
pub(super) const MAX_PAIRED: usize = 50;
/// With fewer data sets, Wilcoxon's p is above 0.05 even if one pipeline wins on all.
pub(super) const MIN_DATASETS: usize = 6;

pub(super) struct View<'a> {
    pub board: &'a Board<'a>,
    pub scope: &'a Scope<'a>,
    pub metric: Metric,
    /// The metric's position in the spec.
    pub column: usize,
    /// The pipelines, best mean first; those with gaps come after those without.
    pub order: Vec<usize>,
    pub design: Design,
    /// Per pipeline, the adjusted p-value of its difference from the first of `order`.
    pub against_best: Vec<Option<f64>>,
    pub tournament: Option<Tournament>,
    /// Largest first.
    pub gains: Vec<Gain>,
}

/// What the tests take as their observations.
pub(super) enum Design {
    /// The means on this many data sets.
    Datasets(usize),
    /// The scores on the distinct splits of one data set.
    Splits(Splits),
}

/// Pipelines without gaps, compared across data sets.
pub(super) struct Tournament {
    /// Of all of them.
    pub friedman: Friedman,
    /// Those that were tested in pairs, with their mean ranks, the best first.
    pub paired: Vec<(usize, f64)>,
    pub pairs: Vec<Pair>,
}

pub(super) struct Pair {
    /// In `paired`, the earlier first.
    pub positions: [usize; 2],
    pub test: Test,
    /// Holm's p-value, or Friedman's if that is larger, since pairs count only once Friedman's test rejects.
    pub adjusted: f64,
}

/// How much better a pipeline does than its baseline.
pub(super) struct Gain {
    pub pipeline: usize,
    pub baseline: usize,
    pub mean: f64,
    pub estimate: Option<CorrectedMean>,
    /// Wins, ties and losses.
    pub record: [usize; 3],
    pub adjusted: Option<f64>,
}

impl<'a> View<'a> {
    pub(super) fn new(board: &'a Board<'a>, scope: &'a Scope<'a>, column: usize) -> Result<Self> {
        let (metric, pipelines) = (board.metrics()[column], board.pipelines.len());
        let key = |pipeline: usize| {
            let Score { mean, gaps, .. } = scope.standings[pipeline].scores[column];
            (mean.is_none(), gaps, loss(metric, mean.unwrap_or(0.0)))
        };
        let mut keyed: Vec<_> = (0..pipelines).map(|pipeline| (key(pipeline), pipeline)).collect();
        keyed.sort_by(|a, b| a.partial_cmp(b).unwrap_or(std::cmp::Ordering::Equal));
        let order: Vec<usize> = keyed.into_iter().map(|(_, pipeline)| pipeline).collect();
        let design = Design::of(board, scope, column, order[0])?;
        let against_best = vec![None; pipelines];
        let mut view =
            Self { board, scope, metric, column, order, design, against_best, tournament: None, gains: Vec::new() };
        view.tournament = view.tournament(&view.order);
        for (pipeline, p) in view.test_against_best() {
            view.against_best[pipeline] = Some(p);
        }
        view.gains = view.gains();
        Ok(view)
    }

    pub(super) fn score(&self, pipeline: usize) -> Score {
        self.scope.standings[pipeline].scores[self.column]
    }

    /// The pipeline's name with its marks, for a sentence.
    pub(super) fn name(&self, pipeline: usize) -> String {
        let mut marks = self.scope.standings[pipeline].marks;
        // Its name says so already.
        marks.constant &= self.board.methods(pipeline)[2].label != "majority";
        self.board.name(pipeline) + &marks.symbols()
    }

    /// The pipelines that were tested against the best and do not differ from it, in order.
    pub(super) fn peers(&self) -> Vec<usize> {
        self.order.iter().copied().filter(|&pipeline| self.against_best[pipeline].is_some_and(|p| p >= ALPHA)).collect()
    }

    /// Whether there are observations enough for a test to find anything.
    pub(super) fn can_test(&self) -> bool {
        match &self.design {
            Design::Datasets(count) => *count >= MIN_DATASETS,
            Design::Splits(splits) => splits.count() > 1,
        }
    }

    /// Friedman's and Wilcoxon's tests among `entrants`, which are in order of merit.
    pub(super) fn tournament(&self, entrants: &[usize]) -> Option<Tournament> {
        let entrants: Vec<usize> = entrants.iter().copied().filter(|&p| self.score(p).complete().is_some()).collect();
        if !matches!(self.design, Design::Datasets(2..)) || entrants.len() < 2 {
            return None;
        }
        let block = |scope: &Scope| entrants.iter().map(|&pipeline| self.loss_on(scope, pipeline)).collect();
        let blocks: Vec<Vec<f64>> = self.board.datasets.iter().filter_map(block).collect();
        let friedman = friedman(&blocks);
        let mut paired: Vec<usize> = (0..entrants.len().min(MAX_PAIRED)).collect();
        paired.sort_by(|&a, &b| friedman.mean_ranks[a].total_cmp(&friedman.mean_ranks[b]));

        let positions: Vec<_> = (0..paired.len()).flat_map(|a| (a + 1..paired.len()).map(move |b| [a, b])).collect();
        let test = |&[a, b]: &[usize; 2]| {
            wilcoxon(&blocks.iter().map(|block| settled(block[paired[a]] - block[paired[b]])).collect::<Vec<_>>())
        };
        let tests: Vec<Test> = positions.iter().map(test).collect();
        let gate = if entrants.len() > 2 { friedman.p } else { 0.0 };
        let adjusted = holm(&tests.iter().map(|test| test.p).collect::<Vec<_>>());
        let pair = |((positions, test), p): (_, f64)| Pair { positions, test, adjusted: p.max(gate) };
        Some(Tournament {
            pairs: positions.into_iter().zip(tests).zip(adjusted).map(pair).collect(),
            paired: paired.iter().map(|&index| (entrants[index], friedman.mean_ranks[index])).collect(),
            friedman,
        })
    }

    fn loss_on(&self, dataset: &Scope, pipeline: usize) -> Option<f64> {
        Some(loss(self.metric, dataset.standings[pipeline].scores[self.column].complete()?))
    }

    /// How much better `pipeline` is than `rival`, on each observation where neither has a gap.
    fn advantages(&self, pipeline: usize, rival: usize) -> Vec<f64> {
        let Design::Splits(splits) = &self.design else {
            let on = |set: &Scope| Some(settled(self.loss_on(set, rival)? - self.loss_on(set, pipeline)?));
            return self.board.datasets.iter().filter_map(on).collect();
        };
        if self.score(pipeline).complete().and(self.score(rival).complete()).is_none() {
            return Vec::new();
        }
        let values = |pipeline: usize| self.scope.standings[pipeline].values(self.metric);
        let each = values(pipeline).zip(values(rival)).map(|(a, b)| Some(loss(self.metric, b? - a?)));
        splits.observations(each).into_iter().map(settled).collect()
    }

    fn estimate(&self, advantages: &[f64]) -> Option<CorrectedMean> {
        match &self.design {
            Design::Datasets(_) => CorrectedMean::of(advantages, 0.0),
            Design::Splits(splits) => splits.mean(advantages),
        }
    }

    fn p_value(&self, advantages: &[f64]) -> Option<f64> {
        match self.design {
            Design::Datasets(_) => (advantages.len() >= MIN_DATASETS).then(|| wilcoxon(advantages).p),
            Design::Splits(_) => Some(self.estimate(advantages)?.test().p),
        }
    }

    fn test_against_best(&self) -> Vec<(usize, f64)> {
        let best = self.order[0];
        match (&self.design, &self.tournament) {
            (Design::Splits(_), _) => {
                let test = |&rival: &usize| Some((rival, self.p_value(&self.advantages(best, rival))?));
                let (rivals, p_values): (Vec<_>, Vec<_>) = self.order[1..].iter().filter_map(test).unzip();
                rivals.into_iter().zip(holm(&p_values)).collect()
            }
            (_, Some(Tournament { paired, pairs, .. })) if self.can_test() => {
                let with_best = |pair: &Pair| match pair.positions.map(|position| paired[position].0) {
                    [one, rival] | [rival, one] if one == best => Some((rival, pair.adjusted)),
                    _ => None,
                };
                pairs.iter().filter_map(with_best).collect()
            }
            _ => Vec::new(),
        }
    }

    fn gains(&self) -> Vec<Gain> {
        let gain = |(pipeline, baseline): (usize, Option<usize>)| {
            let baseline = baseline.filter(|&baseline| baseline != pipeline)?;
            let advantages = self.advantages(pipeline, baseline);
            let count = |holds: fn(f64) -> bool| advantages.iter().filter(|&&advantage| holds(advantage)).count();
            Some(Gain {
                pipeline,
                baseline,
                mean: settled(mean(advantages.iter().copied())?),
                estimate: self.estimate(&advantages),
                record: [count(|by| by > 0.0), count(|by| by == 0.0), count(|by| by < 0.0)],
                adjusted: self.p_value(&advantages),
            })
        };
        let mut gains: Vec<Gain> = self.board.baselines().into_iter().enumerate().filter_map(gain).collect();
        let adjusted = holm(&gains.iter().filter_map(|gain| gain.adjusted).collect::<Vec<_>>());
        gains.iter_mut().filter_map(|gain| gain.adjusted.as_mut()).zip(adjusted).for_each(|(p, holm)| *p = holm);
        gains.sort_by(|a, b| b.mean.total_cmp(&a.mean));
        gains
    }
}

impl Design {
    pub(super) fn observations(&self) -> usize {
        match self {
            Self::Datasets(count) => *count,
            Self::Splits(splits) => splits.count(),
        }
    }

    fn of<'a>(board: &Board<'a>, scope: &Scope<'a>, column: usize, pipeline: usize) -> Result<Self> {
        let Some(info) = scope.dataset else {
            let is_scored = |set: &&Scope| set.standings[0].scores[column].rank.is_some();
            return Ok(Self::Datasets(board.datasets.iter().filter(is_scored).count()));
        };
        Splits::of(board, scope, info, pipeline).map(Self::Splits)
    }
}

impl Tournament {
    /// The longest runs of `paired`, as first and last position, within which no pair differs.
    pub(super) fn cliques(&self) -> Vec<(usize, usize)> {
        let mut ends = vec![self.paired.len() - 1; self.paired.len()];
        for &Pair { positions: [a, b], .. } in self.pairs.iter().filter(|pair| pair.adjusted < ALPHA) {
            ends[..=a].iter_mut().for_each(|end| *end = (*end).min(b - 1));
        }
        let is_longest = |&(start, end): &(usize, usize)| end > start && (start == 0 || ends[start - 1] < end);
        ends.iter().copied().enumerate().filter(is_longest).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_clique_never_spans_a_pair_that_differs() {
        let differ = |positions| Pair { positions, test: Test { statistic: 0.0, p: 0.0 }, adjusted: 0.0 };
        let friedman = friedman(&[vec![0.0; 5], vec![0.0; 5]]);
        let pairs = [[0, 2], [1, 4], [3, 4]].map(differ).into();
        assert_eq!(Tournament { friedman, paired: vec![(0, 0.0); 5], pairs }.cliques(), [(0, 1), (1, 3)]);
    }
}
