//! What a comparison shows, in plain words.

use super::{
    comparison::{Comparison, Gain, MIN_DATASETS, Observations},
    marks::legend_for,
    rank_tests::MAX_PAIRED,
    statistics::{ALPHA, datasets_needed, p_text},
};
use crate::{Run, text::counted};

const NAMES_LISTED: usize = 5;

/// What a reader must know before trusting any number.
pub(super) fn caveats(run: &Run) -> Vec<String> {
    let (counts, foreign) = (run.counts(), run.foreign_cells());
    let all = counted(counts.total(), "cell");
    let mut caveats = Vec::new();
    if counts.pending > 0 {
        caveats.push(format!("The run is unfinished: {} of {all} pending.", counts.pending));
    }
    if counts.failed > 0 {
        caveats.push(format!("{} of {all} failed.", counts.failed));
    }
    if foreign > 0 {
        caveats.push(format!("{foreign} of {all} came from another build of evenkeel."));
    }
    caveats
}

impl Comparison<'_> {
    /// What may make every score in the comparison too high. It comes before all else.
    pub(super) fn leaks(&self) -> Vec<String> {
        let datasets = self.aggregate.dataset.map_or(&self.benchmark.run.manifest.datasets[..], std::slice::from_ref);
        let mut sentences = Vec::new();
        for info in datasets {
            for leak in &info.summary.leaks {
                sentences.push(format!("Suspected leak in {}, so its scores may be far too high: {leak}.", info.name));
            }
        }
        if sentences.len() > NAMES_LISTED {
            let more = sentences.split_off(NAMES_LISTED).len();
            sentences.push(format!("The report's list of the data has {}.", counted(more, "more suspected leak")));
        }
        sentences
    }

    /// Which pipeline wins.
    pub(super) fn headline(&self) -> String {
        let (best, metric) = (self.best(), self.metric.name());
        let Some(mean) = self.score(best).mean else { return format!("No cell has a value of {metric}.") };
        let (name, place) = (self.name(best), self.place());
        let ties = self.order[1..].iter().filter(|&&other| self.score(other).complete() == Some(mean)).count();
        if self.score(best).gaps > 0 {
            format!("No pipeline has every score {place}; so far {name} leads with {metric} {mean:.3}.")
        } else if self.order.len() == 1 {
            format!("{name} has a mean {metric} of {mean:.3} {place}.")
        } else if ties == 0 {
            format!("{name} has the best mean {metric} {place}: {mean:.3}.")
        } else {
            format!("{name} ties with {} for the best mean {metric} {place}: {mean:.3}.", counted(ties, "other"))
        }
    }

    /// By how much, whether that is real, and whether resampling helped.
    pub(super) fn findings(&self) -> Vec<String> {
        let mut findings = Vec::new();
        if self.score(self.best()).complete().is_some() && self.order.len() > 1 {
            findings.extend(self.margin());
            findings.extend(self.overall_test());
            findings.extend(self.significance());
            findings.extend(self.effect_of_resampling());
            findings.extend(self.best_baseline());
        }
        let legend = legend_for(&(self.headline() + &findings.concat()));
        if !legend.is_empty() {
            findings.push(format!("Marks: {}.", legend.join("; ")));
        }
        findings
    }

    fn margin(&self) -> Option<String> {
        let (best, second) = (self.best(), self.order[1]);
        let lead = (self.score(best).complete()? - self.score(second).complete()?).abs();
        let gap = if lead == 0.0 { "level with it".to_owned() } else { format!("{lead:.3} behind") };
        let mut text = format!("Next is {}, {gap}.", self.name(second));
        let rank = |pipeline: usize| self.score(pipeline).rank.unwrap_or(f64::INFINITY);
        let by_rank = self.order.iter().copied().min_by(|&a, &b| rank(a).total_cmp(&rank(b)))?;
        if by_rank != best {
            text += &format!(" By mean rank, {} leads with {:.2}.", self.name(by_rank), rank(by_rank));
        }
        Some(text)
    }

    fn overall_test(&self) -> Option<String> {
        let friedman = &self.rank_tests.as_ref().filter(|all| self.can_test() && all.ranked.len() > 2)?.friedman;
        let verdict = if friedman.p < ALPHA { "differences" } else { "no difference" };
        Some(format!("Friedman's test finds {verdict} among the pipelines (p = {}).", p_text(friedman.p)))
    }

    /// The data sets that it takes for one of `tests` to be significant, if there are fewer.
    fn shortfall(&self, tests: usize) -> Option<usize> {
        let Observations::Datasets(count) = self.observations else { return None };
        let needed = datasets_needed(tests);
        (count < needed).then_some(needed)
    }

    /// Why no pair could have differed, if none could.
    fn lack_of_power(&self) -> Option<String> {
        let pairs = self.rank_tests.as_ref().filter(|_| self.can_test())?.pairs.len();
        let (needed, count) = (self.shortfall(pairs)?, self.observations.count());
        let most = (2..).take_while(|&few| datasets_needed(few * (few - 1) / 2) <= count).last()?;
        Some(format!(
            "The tests of pairs have no power: with Holm's correction for {pairs} pairs, no result on {count} data \
             sets can be significant. Use at least {needed} data sets, or at most {most} pipelines."
        ))
    }

    fn significance(&self) -> Option<String> {
        if let Some(why) = self.lack_of_power() {
            return Some(why);
        }
        if let Observations::Datasets(count) = self.observations
            && !self.can_test()
        {
            return Some(format!(
                "Too few data sets for a test across them: it takes {MIN_DATASETS}, and there {} {count}. \
                 The report tests each data set on its own.",
                if count == 1 { "is" } else { "are" }
            ));
        }
        let tested = self.against_best.iter().flatten().count();
        if tested == 0 {
            let has_runner_up = self.score(self.order[1]).complete().is_some();
            return has_runner_up.then(|| "A single split has no variance to test a difference against.".to_owned());
        }
        let level = self.indistinguishable();
        let (others, names) = (counted(tested, "other pipeline"), self.first_names(&level));
        Some(if level.is_empty() {
            format!("The winner is significantly better than the {others} tested.")
        } else if level.len() < tested {
            let beaten = tested - level.len();
            format!(
                "The winner is significantly better than {beaten} of the {others} tested, \
                 and cannot be told apart from {names}."
            )
        } else if tested > NAMES_LISTED {
            format!("The winner cannot be told apart from any of the {others} tested.")
        } else {
            format!("The winner cannot be told apart from {names}.")
        })
    }

    fn first_names(&self, pipelines: &[usize]) -> String {
        let mut names: Vec<String> = pipelines.iter().take(NAMES_LISTED).map(|&each| self.name(each)).collect();
        if pipelines.len() > NAMES_LISTED {
            names.push(format!("and {} more", pipelines.len() - NAMES_LISTED));
        }
        names.join(", ")
    }

    fn effect_of_resampling(&self) -> Option<String> {
        let (largest, baseline) = (self.gains.first()?, self.baseline_name());
        let (helped, hurt): (Vec<&Gain>, Vec<&Gain>) =
            self.gains.iter().filter(|gain| gain.mean != 0.0).partition(|gain| gain.mean > 0.0);
        let tests = self.gains.iter().filter(|gain| gain.adjusted.is_some()).count();
        let shortfall = self.shortfall(tests).filter(|_| self.can_test());
        let significant = |gains: &[&Gain]| {
            if tests == 0 || shortfall.is_some() || gains.is_empty() {
                return String::new();
            }
            match gains.iter().filter(|gain| gain.is_significant()).count() {
                0 => " (none significantly)".to_owned(),
                count => format!(" ({count} significantly)"),
            }
        };
        let mut text = format!(
            "Against {baseline} with the same classifier, {} of {} did better{} and {} worse{}",
            helped.len(),
            counted(self.gains.len(), "pipeline"),
            significant(&helped),
            hurt.len(),
            significant(&hurt),
        );
        if largest.mean > 0.0 {
            text += &format!("; the largest gain is {:.3}, by {}", largest.mean, self.name(largest.pipeline));
        }
        if let Some(needed) = shortfall {
            text += &format!(". It takes {needed} data sets for any of these to be significant");
        }
        Some(text + ".")
    }

    /// Whether resampling helped at all.
    fn best_baseline(&self) -> Option<String> {
        if self.gains.is_empty() {
            return None;
        }
        let (baselines, baseline) = (self.benchmark.baselines(), self.baseline_name());
        let plain = self.order.iter().copied().find(|&pipeline| baselines[pipeline] == Some(pipeline))?;
        let mean = self.score(plain).complete()?;
        if self.score(self.best()).mean == Some(mean) {
            return Some(format!("Nothing beats the best pipeline with {baseline}."));
        }
        let verdict = match self.against_best[plain] {
            Some(p) if p < ALPHA => ", significantly worse than the winner",
            Some(_) if self.lack_of_power().is_none() => ", which cannot be told apart from the winner",
            _ => "",
        };
        Some(format!("The best with {baseline}, {}, scores {mean:.3}{verdict}.", self.name(plain)))
    }

    /// The tests behind the findings.
    pub(super) fn methods_note(&self) -> String {
        let Some(tests) = &self.rank_tests else {
            return match &self.observations {
                Observations::Splits(splits) if self.can_test() => format!(
                    "Nadeau and Bengio's corrected t-test over {} distinct splits, with test rows / training rows = \
                     {:.3}; Holm's correction; two-sided, at the {ALPHA} level.",
                    splits.count(),
                    splits.overlap()
                ),
                _ => String::new(),
            };
        };
        let (friedman, all) = (&tests.friedman, self.order.len());
        let tested = friedman.mean_ranks.len();
        let mut text = format!(
            "Friedman's test of {tested} pipelines {}: χ² = {:.2} (p = {}); Iman-Davenport F = {:.2} (p = {}). \
             Pairs: Wilcoxon's signed-rank test with Holm's correction; two-sided, at the {ALPHA} level.",
            self.place(),
            friedman.chi_squared,
            p_text(friedman.chi_squared_p),
            friedman.f,
            p_text(friedman.p),
        );
        if tested < all {
            text += &format!(" Not tested, for lack of scores: {}.", counted(all - tested, "pipeline"));
        }
        if tested > MAX_PAIRED {
            text += &format!(" Only the {MAX_PAIRED} with the best means are tested in pairs.");
        }
        let pairs = tests.pairs.len();
        if self.shortfall(pairs).is_some() {
            text += &format!(" These data sets are too few for any of {} to be significant.", counted(pairs, "pair"));
        }
        text
    }
}
