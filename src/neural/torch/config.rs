//! The sizes, schedule and device of a stack of models.

use tch::Tensor;

use super::tensor::{LANES, enter};
use crate::{
    method::Device,
    neural::{
        arrays::{Heads, TrainingSet},
        parameters::Schedule,
    },
    numeric::Seed,
};

/// What the models of a stack have in common, and their seeds.
pub(super) struct StackConfig {
    pub seeds: Vec<Seed>,
    pub width: usize,
    pub heads: Heads,
    pub classes: usize,
    pub schedule: Schedule,
    pub device: tch::Device,
}

impl StackConfig {
    pub(super) fn new(stack: &[&TrainingSet], schedule: &Schedule, device: Device) -> Self {
        Self {
            seeds: stack.iter().map(|training_set| training_set.seed).collect(),
            width: stack[0].heads.width(),
            heads: stack[0].heads.clone(),
            classes: stack[0].classes.len(),
            schedule: schedule.clone(),
            device: enter(device),
        }
    }

    pub(super) fn models(&self) -> i64 {
        self.seeds.len() as i64
    }

    /// The rows of a batch, with its padding.
    pub(super) fn batch(&self) -> i64 {
        self.schedule.batch.next_multiple_of(LANES) as i64
    }

    /// `[1, 1, rows]` for one batch per factor: that factor times each row's share of its batch's mean. Padding has
    /// no share.
    pub(super) fn shares(&self, factors: &[f32]) -> Tensor {
        let rows = self.schedule.batch;
        let mut shares = Vec::new();
        for factor in factors {
            shares.extend(std::iter::repeat_n(factor / rows as f32, rows));
            shares.extend(std::iter::repeat_n(0.0, self.batch() as usize - rows));
        }
        Tensor::from_slice(&shares).view([1, 1, -1]).to(self.device)
    }
}
