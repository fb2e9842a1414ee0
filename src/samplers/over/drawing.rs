//! The two ways in which a fitted over-sampler makes a given number of rows: one by one, or by quota.

use ndarray::ArrayView2;
use rand::{Rng as _, distributions::WeightedIndex};

use crate::{
    Error, Result,
    numeric::{Rng, share_out},
    preprocess::{Batch, Training},
    samplers::Generator,
};

/// One of `items`, which is not empty.
pub(super) fn pick<T: Copy>(items: &[T], rng: &mut Rng) -> T {
    items[rng.gen_range(0..items.len())]
}

/// A generator that calls `push` once for each row.
pub(super) fn row_by_row(
    train: &Training,
    push: impl Fn(&mut Batch, &Training, &mut Rng) + Send + Sync + 'static,
) -> Box<dyn Generator> {
    let train = train.clone();
    Box::new(move |count, rng: &mut Rng| {
        let mut batch = train.new_batch(count);
        for _ in 0..count {
            push(&mut batch, &train, rng);
        }
        batch
    })
}

/// How many rows one source, such as a seed or a cluster, is to give.
pub(super) struct Quota {
    pub source: usize,
    pub count: usize,
}

/// A generator that shares the rows out among sources by `weights`, and calls `push` with each quota that is not 0.
pub(super) fn by_quota(
    train: &Training,
    weights: Vec<f64>,
    push: impl Fn(Quota, &mut Batch, &Training, &mut Rng) + Send + Sync + 'static,
) -> Box<dyn Generator> {
    Box::new(Quotas { train: train.clone(), weights, push })
}

struct Quotas<F> {
    train: Training,
    weights: Vec<f64>,
    push: F,
}

impl<F: Fn(Quota, &mut Batch, &Training, &mut Rng)> Quotas<F> {
    fn fill(&self, quotas: Vec<usize>, rng: &mut Rng) -> Batch {
        let mut batch = self.train.new_batch(quotas.iter().sum());
        for (source, count) in quotas.into_iter().enumerate() {
            if count > 0 {
                (self.push)(Quota { source, count }, &mut batch, &self.train, rng);
            }
        }
        batch
    }
}

impl<F: Fn(Quota, &mut Batch, &Training, &mut Rng) + Send + Sync> Generator for Quotas<F> {
    fn generate(&self, count: usize, rng: &mut Rng) -> Result<Batch> {
        Ok(self.fill(share_out(&self.weights, count), rng))
    }

    /// Exact shares of a small count would favour the same few sources in every round, so these are drawn.
    fn propose(&self, count: usize, _kept: ArrayView2<f64>, rng: &mut Rng) -> Result<Batch> {
        let chances = WeightedIndex::new(&self.weights).map_err(Error::failed)?;
        let mut quotas = vec![0; self.weights.len()];
        for _ in 0..count {
            quotas[rng.sample(&chances)] += 1;
        }
        Ok(self.fill(quotas, rng))
    }
}
