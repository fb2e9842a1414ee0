//! The self-paced ensemble. Unlike the authors' code it draws without replacement, and exactly as many rows as the
//! smallest class has.

use std::f64::consts::FRAC_PI_2;

use rayon::prelude::*;

use super::{draw, rows_by_class};
use crate::{
    Result,
    classifiers::{Classifier, MAX_MEMBERS, Model, forest::MeanOfTrees, tree::TreeParams},
    method::{Context, at_least, at_most},
    numeric::{Rng, share_out, smallest_class},
    preprocess::{Training, Validation},
};

crate::method! {
    name: "self_paced", cite: "Liu et al. 2020",
    /// Each tree is grown on an under-sample that is spread over bins of rows by how hard the trees so far find them.
    pub(crate) struct SelfPaced with growth: TreeParams {
        /// The number of trees.
        n_estimators: usize = 50 => at_least(1), at_most(MAX_MEMBERS);
        /// The number of hardness bins.
        k_bins: usize = 5 => at_least(1), at_most(1000);
    }
}

impl Classifier for SelfPaced {
    fn fit(&self, train: &Training, _: Option<&Validation>, context: &mut Context) -> Result<Box<dyn Model>> {
        let classes = rows_by_class(train);
        let size = classes[smallest_class(&train.class_sizes())].len();
        // For each row, the probability that the trees so far give to other classes than its own, summed.
        let mut doubts = vec![0.0; train.len()];
        let mut trees = Vec::new();
        for member in 0..self.n_estimators {
            let pace = (FRAC_PI_2 * member as f64 / (self.n_estimators - 1).max(1) as f64).tan();
            let hardness = |row: usize| doubts[row] / member.max(1) as f64;
            let mut sample = Vec::new();
            for rows in classes.iter().filter(|rows| !rows.is_empty()) {
                sample.extend(self.draw_by_hardness(rows, hardness, pace, size, &mut context.rng));
            }
            let tree = self.growth.fit(train, &sample, context)?;
            doubts.par_iter_mut().enumerate().with_min_len(4096).for_each(|(row, doubt)| {
                *doubt += 1.0 - tree.probabilities(train.row(row))[train.labels()[row]];
            });
            trees.push(tree);
        }
        Ok(Box::new(MeanOfTrees { trees, class_count: train.class_count() }))
    }

    fn uses_weights(&self) -> bool {
        true
    }

    fn balances_classes(&self) -> bool {
        true
    }

    fn gives_probabilities(&self) -> bool {
        true
    }
}

impl SelfPaced {
    fn draw_by_hardness(
        &self,
        rows: &[usize],
        hardness: impl Fn(usize) -> f64,
        pace: f64,
        size: usize,
        rng: &mut Rng,
    ) -> Vec<usize> {
        let mut least = 1.0f64;
        let mut most = 0.0f64;
        for &row in rows {
            least = least.min(hardness(row));
            most = most.max(hardness(row));
        }
        if most <= least {
            return draw(rows, size, false, rng);
        }
        let mut bins = vec![Vec::new(); self.k_bins];
        let mut sums = vec![0.0; self.k_bins];
        for &row in rows {
            let relative = (hardness(row) - least) / (most - least);
            let bin = ((relative * self.k_bins as f64) as usize).min(self.k_bins - 1);
            bins[bin].push(row);
            sums[bin] += hardness(row);
        }
        let sizes: Vec<usize> = bins.iter().map(Vec::len).collect();
        let counts = share_among_bins(&sizes, &sums, pace, size);
        bins.iter().zip(counts).flat_map(|(bin, count)| draw(bin, count, false, rng)).collect()
    }
}

/// Shares `total` by 1 / (a bin's mean hardness + `pace`). What a bin cannot supply passes to the others.
fn share_among_bins(sizes: &[usize], hardness_sums: &[f64], pace: f64, total: usize) -> Vec<usize> {
    let mut counts = vec![0; sizes.len()];
    while let left @ 1.. = total - counts.iter().sum::<usize>() {
        let weight = |bin: usize| {
            if counts[bin] < sizes[bin] { 1.0 / (hardness_sums[bin] / sizes[bin] as f64 + pace) } else { 0.0 }
        };
        let shares = share_out(&(0..sizes.len()).map(weight).collect::<Vec<_>>(), left);
        for bin in 0..sizes.len() {
            counts[bin] = sizes[bin].min(counts[bin] + shares[bin]);
        }
    }
    counts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn empty_bins_get_nothing_and_shares_flatten_with_the_pace() {
        let shares = |pace| share_among_bins(&[100, 0, 100], &[10.0, 0.0, 90.0], pace, 60);
        assert_eq!([shares(0.1), shares(1.0), shares(FRAC_PI_2.tan())], [[50, 0, 10], [38, 0, 22], [30, 0, 30]]);
    }

    #[test]
    fn a_small_bin_passes_on_its_shortfall() {
        assert_eq!(share_among_bins(&[100, 3], &[10.0, 2.7], FRAC_PI_2.tan(), 60), [57, 3]);
    }
}
