//! The balanced random forest.

use super::{Balancing, rows_by_class};
use crate::{
    Result,
    classifiers::{
        Classifier, MAX_MEMBERS, Model,
        forest::MeanOfTrees,
        members,
        tree::{MaxFeatures, TreeParams},
    },
    method::{Context, at_least, at_most},
    preprocess::{Training, Validation},
};

crate::method! {
    name: "balanced_forest", cite: "Chen, Liaw and Breiman 2004",
    /// A random forest whose trees each draw equally many rows from every class.
    pub(crate) struct BalancedForest
    with balancing: Balancing [replacement = true], growth: TreeParams [max_features = MaxFeatures::Sqrt] {
        /// The number of trees.
        n_estimators: usize = 100 => at_least(1), at_most(MAX_MEMBERS);
    }
}

impl Classifier for BalancedForest {
    fn fit(&self, train: &Training, _: Option<&Validation>, context: &mut Context) -> Result<Box<dyn Model>> {
        let classes = rows_by_class(train);
        let trees = members(self.n_estimators, context, |_, context| {
            self.growth.fit(train, &self.balancing.sample(train, &classes, true, &mut context.rng)?, context)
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
