//! Folds, prepared when first needed, shared by all their samplers, and freed with the last of them.

use std::sync::{Arc, OnceLock};

use super::{exhibit::Projection, plan::Plan};
use crate::{
    Result,
    data::{Dataset, Fold, Split},
    error::contain_panic,
    filters::References,
    numeric::Seed,
    spec::Spec,
};

/// A fold's encoded rows, and the seed that its stages' seeds come from.
pub(super) struct Prepared {
    pub fold: Fold,
    pub references: References,
    pub seed: Seed,
}

/// One repeat's splits.
pub(super) type Splits = Arc<OnceLock<Result<Vec<Split>>>>;

pub(super) fn repeat_seed(spec: &Spec, dataset: &Dataset, repeat: usize) -> Seed {
    spec.seed.child(dataset.name()).child(repeat)
}

pub(super) struct LazyFold<'a> {
    spec: &'a Spec,
    pub dataset: &'a Dataset,
    pub repeat: usize,
    pub fold: usize,
    splits: Splits,
    outer: OnceLock<Result<Prepared>>,
    inner: OnceLock<Result<Vec<Prepared>>>,
    pub projection: OnceLock<Projection>,
}

impl<'a> LazyFold<'a> {
    pub fn new(plan: &'a Plan, dataset: usize, repeat: usize, fold: usize, splits: Splits) -> Self {
        let (outer, inner, projection) = Default::default();
        Self { spec: plan.spec, dataset: &plan.datasets[dataset], repeat, fold, splits, outer, inner, projection }
    }

    pub fn outer(&self) -> Result<&Prepared> {
        self.outer.get_or_init(|| self.prepare(self.split()?, self.seed())).as_ref().map_err(Clone::clone)
    }

    /// Folds within the training rows, each imputed, encoded and scaled afresh.
    pub fn inner(&self) -> Result<&[Prepared]> {
        let prepare = || {
            let seed = self.seed().child("inner folds");
            let splits = self.dataset.inner_splits(self.split()?, self.spec.inner_folds(), seed)?;
            splits.iter().enumerate().map(|(index, split)| self.prepare(split, seed.child(index))).collect()
        };
        self.inner.get_or_init(prepare).as_deref().map_err(Clone::clone)
    }

    fn repeat_seed(&self) -> Seed {
        repeat_seed(self.spec, self.dataset, self.repeat)
    }

    fn seed(&self) -> Seed {
        self.repeat_seed().child(self.fold)
    }

    fn split(&self) -> Result<&Split> {
        let splits =
            self.splits.get_or_init(|| contain_panic(|| self.dataset.splits(&self.spec.protocol, self.repeat_seed())));
        Ok(&splits.as_ref().map_err(Clone::clone)?[self.fold])
    }

    fn prepare(&self, split: &Split, seed: Seed) -> Result<Prepared> {
        let fold = contain_panic(|| self.dataset.prepare(split, self.spec.scale))?;
        Ok(Prepared { references: References::new(&fold.training), fold, seed })
    }
}
