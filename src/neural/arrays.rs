//! What goes into training and what comes back, in plain arrays.

use std::ops::Range;

use ndarray::{Array1, Array2};
use serde::{Deserialize, Serialize};

use super::{decoder::Decoder, parameters::Activation};
use crate::numeric::Seed;

/// The columns of the rows that a network learns: numbers first, and then one-hot groups.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Heads {
    pub numbers: usize,
    /// The size of each group.
    pub groups: Vec<usize>,
}

impl Heads {
    pub(crate) fn width(&self) -> usize {
        self.numbers + self.groups.iter().sum::<usize>()
    }

    /// The columns of each group.
    pub(crate) fn ranges(&self) -> impl Iterator<Item = Range<usize>> {
        self.groups.iter().scan(self.numbers, |end, size| {
            *end += size;
            Some(*end - size..*end)
        })
    }
}

/// One model's training data.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct TrainingSet {
    /// Encoded rows, by class.
    pub classes: Vec<Array2<f32>>,
    /// In proportion to each class's share of the batches. `None` draws equally from each class that has rows, as
    /// the shallow networks always do.
    pub shares: Option<Vec<f64>>,
    pub heads: Heads,
    pub seed: Seed,
}

/// A loss at some of the training steps.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct LossCurve {
    pub name: String,
    pub steps: Vec<usize>,
    pub values: Vec<f32>,
}

/// One trained model, taken out of its stack.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct TrainedModel {
    pub decoder: Decoder,
    /// A VAE's learned deviation per feature.
    pub deviation: Option<Array1<f32>>,
    pub losses: Vec<LossCurve>,
}

/// The fixed, random hidden layer of an extreme learning machine.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct ElmEncoder {
    pub weights: Array2<f64>,
    /// One row.
    pub bias: Array2<f64>,
    pub activation: Activation,
}
