//! AdaBoost for any number of classes (SAMME; Zhu, Zou, Rosset and Hastie 2009).

use ndarray::{Array2, ArrayView2};

use crate::{
    Result,
    classifiers::{
        Model, normalise, present_classes, row_weights, score_rows, softmax,
        tree::{FittedTree, Growth},
    },
    method::{Context, above, at_most},
    preprocess::Training,
};

/// How often a first tree that is no better than chance is grown again, before it is kept as the only one.
const MAX_REDRAWS: usize = 10;

crate::parameters! {
    /// How trees are boosted.
    pub(crate) struct Boosting with growth: Growth [max_depth = Some(1)] {
        /// The factor on each tree's say.
        learning_rate: f64 = 1.0 => above(0), at_most(10);
    }
}

/// Trees, each with its say in the vote.
pub(super) struct Committee(pub Vec<(FittedTree, f64)>);

impl Boosting {
    /// Boosts for at most `rounds`. `grow` makes a tree given each row's weight. It stops at a tree that is no better
    /// than chance, once `patience` such trees in a row have been thrown away.
    pub(super) fn boost(
        &self,
        train: &Training,
        rounds: usize,
        patience: usize,
        context: &mut Context,
        grow: impl Fn(&[f64], &mut Context) -> Result<FittedTree>,
    ) -> Result<Committee> {
        let classes = present_classes(train).len() as f64;
        let mut weights = row_weights(train);
        normalise(&mut weights);
        let mut trees = Vec::new();
        let mut redraws = 0..MAX_REDRAWS;
        let mut thrown_away = 0;
        while trees.len() < rounds {
            let tree = grow(&weights, context)?;
            let wrong: Vec<bool> =
                (0..train.len()).map(|row| tree.predict(train.row(row)) != train.labels()[row]).collect();
            let error: f64 = weights.iter().zip(&wrong).map(|(weight, &wrong)| weight * f64::from(wrong)).sum();
            if error == 0.0 {
                trees.push((tree, 1.0));
                break;
            }
            if error >= 1.0 - 1.0 / classes {
                if trees.is_empty() {
                    let again = redraws.next().is_some();
                    let instead = if again { "a redrawn first tree" } else { "one tree" };
                    context.fall_back(instead, "boosting's first tree is no better than chance")?;
                    if again {
                        continue;
                    }
                    trees.push((tree, 1.0));
                } else if thrown_away < patience {
                    thrown_away += 1;
                    continue;
                }
                break;
            }
            thrown_away = 0;
            let say = self.learning_rate * ((1.0 - error) / error * (classes - 1.0)).ln();
            reweigh(&mut weights, &wrong, say);
            trees.push((tree, say));
        }
        Ok(Committee(trees))
    }
}

/// Makes the wrong rows e^`say` times heavier beside the others. No weight reaches 0, as in scikit-learn.
fn reweigh(weights: &mut [f64], wrong: &[bool], say: f64) {
    let factors = [(-say).exp(), 1.0];
    weights.iter_mut().zip(wrong).for_each(|(weight, &wrong)| *weight *= factors[usize::from(wrong)]);
    normalise(weights);
    weights.iter_mut().for_each(|weight| *weight = weight.max(f64::EPSILON));
}

/// The mean of some committees' probabilities.
pub(super) struct Committees {
    committees: Vec<Committee>,
    present: Vec<usize>,
    class_count: usize,
}

impl Committees {
    pub(super) fn new(committees: Vec<Committee>, train: &Training) -> Self {
        Self { committees, present: present_classes(train), class_count: train.class_count() }
    }
}

impl Model for Committees {
    fn scores(&self, x: ArrayView2<f64>) -> Result<Array2<f64>> {
        // scikit-learn's scale: a vote counts 1 for and 1/(K − 1) against, and the sum is divided by K − 1.
        let scale = self.present.len() as f64 / (self.present.len() as f64 - 1.0).powi(2);
        let totals: Vec<f64> = self.committees.iter().map(|c| c.0.iter().map(|(_, say)| say).sum()).collect();
        Ok(score_rows(x, self.class_count, |row, scores| {
            let mut votes = vec![f64::NEG_INFINITY; scores.len()];
            for (Committee(trees), total) in self.committees.iter().zip(&totals) {
                votes.fill(f64::NEG_INFINITY);
                self.present.iter().for_each(|&class| votes[class] = 0.0);
                trees.iter().for_each(|(tree, say)| votes[tree.predict(row)] += say);
                votes.iter_mut().for_each(|vote| *vote *= scale / total);
                softmax(&mut votes);
                scores.iter_mut().zip(&votes).for_each(|(score, vote)| *score += vote);
            }
            normalise(scores);
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::reweigh;

    #[test]
    fn wrong_rows_hold_half_the_weight_after_an_update() {
        let mut weights = [0.1, 0.2, 0.3, 0.4];
        reweigh(&mut weights, &[true, true, false, false], (0.7f64 / 0.3).ln());
        assert!((weights[0] + weights[1] - 0.5).abs() < 1e-12);
    }
}
