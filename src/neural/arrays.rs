//! What goes into training and what comes back, in plain arrays.

use ndarray::{Array1, Array2, ArrayView2};
use serde::{Deserialize, Serialize};

use super::parameters::Activation;
use crate::numeric::Seed;

/// The slope of every hidden unit below zero.
pub(super) const LEAK: f32 = 0.2;

/// One model's training data.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct TrainingSet {
    /// Scaled rows, by class. Batches draw equally from each class that has rows.
    pub classes: Vec<Array2<f32>>,
    pub seed: Seed,
}

#[cfg(feature = "neural")]
impl TrainingSet {
    pub(crate) fn width(&self) -> usize {
        self.classes[0].ncols()
    }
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

/// The network that turns noise into rows.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Decoder {
    pub(super) hidden: DenseLayer,
    pub(super) output: DenseLayer,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct DenseLayer {
    /// `[inputs, outputs]`
    pub weights: Array2<f32>,
    /// One row.
    pub bias: Array2<f32>,
}

impl DenseLayer {
    fn apply(&self, inputs: ArrayView2<f32>) -> Array2<f32> {
        inputs.dot(&self.weights) + &self.bias
    }
}

impl Decoder {
    pub(crate) fn inputs(&self) -> usize {
        self.hidden.weights.nrows()
    }

    pub(crate) fn decode(&self, noise: ArrayView2<f32>) -> Array2<f32> {
        let hidden = self.hidden.apply(noise).mapv_into(|unit| unit.max(LEAK * unit));
        self.output.apply(hidden.view())
    }

    /// Every weight and bias.
    pub(super) fn parameters(&self) -> impl Iterator<Item = &f32> {
        [&self.hidden, &self.output].into_iter().flat_map(|layer| layer.weights.iter().chain(&layer.bias))
    }
}

/// The fixed, random hidden layer of an extreme learning machine.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct ElmEncoder {
    pub weights: Array2<f64>,
    /// One row.
    pub bias: Array2<f64>,
    pub activation: Activation,
}
