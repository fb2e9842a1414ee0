//! What a view shows, in plain words.

use super::{
    statistics::{ALPHA, datasets_needed},
    table::legend_for,
    view::{Design, Gain, MAX_PAIRED, MIN_DATASETS, View},
};
use crate::{Counts, Run};

const NAMES_LISTED: usize = 5;

/// "1 fold", "2 folds".
pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub(super) fn p_text(p: f64) -> String {
    match p {
        // Smaller ones underflow.
        ..1e-300 => "<1e-300".to_owned(),
        ..0.001 => format!("{p:.1e}"),
        _ => format!("{p:.3}"),
    }
}

/// An interval to print with three decimals. One that could print as a point is rounded outwards.
pub(super) fn visible_interval((low, high): (f64, f64)) -> (f64, f64) {
    if high - low > 1e-3 {
        return (low, high);
    }
    ((low * 1e3).floor() / 1e3 + 0.0, (high * 1e3).ceil() / 1e3 + 0.0)
}

/// What a reader must know before trusting any number.
pub(super) fn caveats(run: &Run) -> Vec<String> {
    let Counts { done, failed, pending } = run.counts();
    let (all, foreign) = (counted(done + failed + pending, "cell"), run.foreign_cells());
    let caveats = [
        (pending > 0).then(|| format!("The run is unfinished: {pending} of {all} pending.")),
        (failed > 0).then(|| format!("{failed} of {all} failed.")),
        (foreign > 0).then(|| format!("{foreign} of {all} came from another build of evenkeel.")),
    ];
    caveats.into_iter().flatten().collect()
}

impl View<'_> {
    /// What may make every score in the view too high. It comes before all else.
    pub(super) fn leaks(&self) -> Vec<String> {
        let datasets = self.scope.dataset.map_or(&self.board.run.manifest.datasets[..], std::slice::from_ref);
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
        let (best, metric) = (self.order[0], self.metric.name());
        let Some(mean) = self.score(best).mean else { return format!("No cell has a value of {metric}.") };
        let (name, place) = (self.name(best), self.place());
        let ties = self.order[1..].iter().filter(|&&other| self.score(other).complete() == Some(mean)).count();
        match (self.score(best).gaps, self.order.len(), ties) {
            (1.., ..) => format!("No pipeline has every score {place}; so far {name} leads with {metric} {mean:.3}."),
            (_, 1, _) => format!("{name} has a mean {metric} of {mean:.3} {place}."),
            (.., 0) => format!("{name} has the best mean {metric} {place}: {mean:.3}."),
            _ => format!("{name} ties with {} for the best mean {metric} {place}: {mean:.3}.", counted(ties, "other")),
        }
    }

    /// By how much, whether that is real, and whether resampling helped.
    pub(super) fn findings(&self) -> Vec<String> {
        let mut findings = Vec::new();
        if self.score(self.order[0]).complete().is_some() && self.order.len() > 1 {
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

    /// "on yeast4", "over 5 data sets".
    pub(super) fn place(&self) -> String {
        let over_all = || format!("over {}", counted(self.design.observations(), "data set"));
        self.scope.dataset.map_or_else(over_all, |info| format!("on {}", info.name))
    }

    fn margin(&self) -> Option<String> {
        let (best, second) = (self.order[0], self.order[1]);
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
        let friedman = &self.tournament.as_ref().filter(|all| self.can_test() && all.paired.len() > 2)?.friedman;
        let verdict = if friedman.p < ALPHA { "differences" } else { "no difference" };
        Some(format!("Friedman's test finds {verdict} among the pipelines (p = {}).", p_text(friedman.p)))
    }

    /// The data sets that it takes for one of `tests` to be significant, if there are fewer.
    fn shortfall(&self, tests: usize) -> Option<usize> {
        Some(datasets_needed(tests)).filter(|&needed| matches!(self.design, Design::Datasets(count) if count < needed))
    }

    /// Why no pair could have differed, if none could.
    fn lack_of_power(&self) -> Option<String> {
        let pairs = self.tournament.as_ref().filter(|_| self.can_test())?.pairs.len();
        let (needed, count) = (self.shortfall(pairs)?, self.design.observations());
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
        let (tested, peers) = (self.against_best.iter().flatten().count(), self.peers());
        let mut names: Vec<String> = peers.iter().take(NAMES_LISTED).map(|&peer| self.name(peer)).collect();
        names.extend((peers.len() > NAMES_LISTED).then(|| format!("and {} more", peers.len() - NAMES_LISTED)));
        let others = counted(tested, "other pipeline");
        Some(match self.design {
            Design::Datasets(count) if !self.can_test() => format!(
                "Too few data sets for a test across them: it takes {MIN_DATASETS}, and there {} {count}. \
                 The report tests each data set on its own.",
                if count == 1 { "is" } else { "are" }
            ),
            _ if tested == 0 && self.score(self.order[1]).complete().is_none() => return None,
            _ if tested == 0 => "A single split has no variance to test a difference against.".to_owned(),
            _ if peers.is_empty() => format!("The winner is significantly better than the {others} tested."),
            _ if peers.len() == tested && tested > NAMES_LISTED => {
                format!("The winner cannot be told apart from any of the {others} tested.")
            }
            _ if peers.len() == tested => format!("The winner cannot be told apart from {}.", names.join(", ")),
            _ => format!(
                "The winner is significantly better than {} of the {others} tested, and cannot be told apart from {}.",
                tested - peers.len(),
                names.join(", ")
            ),
        })
    }

    /// "no resampling", or the baseline's label.
    pub(super) fn baseline_name(&self) -> &str {
        Some(self.board.run.manifest.baseline.as_str()).filter(|&label| label != "none").unwrap_or("no resampling")
    }

    fn effect_of_resampling(&self) -> Option<String> {
        let (largest, baseline) = (self.gains.first()?, self.baseline_name());
        let (helped, hurt): (Vec<&Gain>, Vec<&Gain>) =
            self.gains.iter().filter(|gain| gain.mean != 0.0).partition(|gain| gain.mean > 0.0);
        let tests = self.gains.iter().filter(|gain| gain.adjusted.is_some()).count();
        let shortfall = self.shortfall(tests).filter(|_| self.can_test());
        let significant = |gains: &[&Gain]| match gains.iter().filter(|g| g.adjusted.is_some_and(|p| p < ALPHA)).count()
        {
            _ if tests == 0 || shortfall.is_some() || gains.is_empty() => String::new(),
            0 => " (none significantly)".to_owned(),
            count => format!(" ({count} significantly)"),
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
        text.extend(
            shortfall.map(|needed| format!(". It takes {needed} data sets for any of these to be significant")),
        );
        Some(text + ".")
    }

    /// Whether resampling helped at all.
    fn best_baseline(&self) -> Option<String> {
        let (baselines, baseline) = (self.board.baselines(), self.gains.first().map(|_| self.baseline_name())?);
        let plain = self.order.iter().copied().find(|&pipeline| baselines[pipeline] == Some(pipeline))?;
        let mean = self.score(plain).complete()?;
        let verdict = match self.against_best[plain] {
            _ if self.score(self.order[0]).mean == Some(mean) => {
                return Some(format!("Nothing beats the best pipeline with {baseline}."));
            }
            Some(p) if p < ALPHA => ", significantly worse than the winner",
            Some(_) if self.lack_of_power().is_none() => ", which cannot be told apart from the winner",
            _ => "",
        };
        Some(format!("The best with {baseline}, {}, scores {mean:.3}{verdict}.", self.name(plain)))
    }

    /// The tests behind the findings.
    pub(super) fn methods_note(&self) -> String {
        let Some(tournament) = &self.tournament else {
            return match &self.design {
                Design::Splits(splits) if self.can_test() => format!(
                    "Nadeau and Bengio's corrected t-test over {} distinct splits, with test rows / training rows = \
                     {:.3}; Holm's correction; two-sided, at the {ALPHA} level.",
                    splits.count(),
                    splits.overlap()
                ),
                _ => String::new(),
            };
        };
        let (friedman, all) = (&tournament.friedman, self.order.len());
        let entrants = friedman.mean_ranks.len();
        let mut text = format!(
            "Friedman's test of {entrants} pipelines {}: χ² = {:.2} (p = {}); Iman-Davenport F = {:.2} (p = {}). \
             Pairs: Wilcoxon's signed-rank test with Holm's correction; two-sided, at the {ALPHA} level.",
            self.place(),
            friedman.chi_squared,
            p_text(friedman.chi_squared_p),
            friedman.f,
            p_text(friedman.p),
        );
        if entrants < all {
            text += &format!(" Not tested, for lack of scores: {}.", counted(all - entrants, "pipeline"));
        }
        if entrants > MAX_PAIRED {
            text += &format!(" Only the {MAX_PAIRED} with the best means are tested in pairs.");
        }
        let pairs = tournament.pairs.len();
        if self.shortfall(pairs).is_some() {
            text += &format!(" These data sets are too few for any of {} to be significant.", counted(pairs, "pair"));
        }
        text
    }
}
