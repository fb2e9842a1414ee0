//! Bagging with under-sampling.

use rand::{Rng as _, distributions::Uniform, seq::SliceRandom};

use super::Balancing;
use crate::{
    Result,
    classifiers::{Classifier, MAX_MEMBERS, Model, forest::MeanOfTrees, members, tree::TreeParams},
    method::{Context, at_least, at_most},
    numeric::Rng,
    preprocess::{Training, Validation},
};

/// With many tiny classes, no bootstrap may ever hold them all.
const MAX_REDRAWS: usize = 20;

crate::method! {
    name: "balanced_bagging", cite: "Breiman 1996; Wang and Yao 2009",
    /// Each tree is grown on a bootstrap of all rows that is then under-sampled.
    pub(crate) struct BalancedBagging with balancing: Balancing, growth: TreeParams {
        /// The number of trees.
        n_estimators: usize = 10 => at_least(1), at_most(MAX_MEMBERS);
    }
}

impl Classifier for BalancedBagging {
    fn fit(&self, train: &Training, _: Option<&Validation>, context: &mut Context) -> Result<Box<dyn Model>> {
        let trees = members(self.n_estimators, context, |_, context| {
            let drawn = bootstrap(train, &mut context.rng);
            let classes: Vec<&[usize]> = drawn.iter().map(Vec::as_slice).collect();
            self.growth.fit(train, &self.balancing.sample(train, &classes, false, &mut context.rng)?, context)
        })?;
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

/// A bootstrap, by class. It is redrawn while it misses a class; in the end a missed class is given one of its rows.
fn bootstrap(train: &Training, rng: &mut Rng) -> Vec<Vec<usize>> {
    let mut drawn = vec![Vec::new(); train.class_count()];
    for _ in 0..MAX_REDRAWS {
        for rows in &mut drawn {
            rows.clear();
        }
        for row in rng.sample_iter(Uniform::new(0, train.len())).take(train.len()) {
            drawn[train.labels()[row]].push(row);
        }
        if drawn.iter().enumerate().all(|(class, rows)| rows.is_empty() == train.members(class).is_empty()) {
            break;
        }
    }
    for (class, rows) in drawn.iter_mut().enumerate().filter(|(_, rows)| rows.is_empty()) {
        rows.extend(train.members(class).choose(rng));
    }
    drawn
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::Seed;

    #[test]
    fn a_bootstrap_never_misses_a_tiny_class() {
        for sizes in [vec![50, 1], vec![1; 40]] {
            let train = Training::blobs(&sizes, 1, 0.0, 1);
            assert!((0..30).flat_map(|seed| bootstrap(&train, &mut Seed(seed).rng())).all(|rows| !rows.is_empty()));
        }
    }
}
