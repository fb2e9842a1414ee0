//! A trained network in plain arrays, which makes rows without libtorch.

use ndarray::{Array2, ArrayView2, Axis, concatenate};
use serde::{Deserialize, Serialize};

use super::layers::Nonlinearity;

/// The slope of a leaky ReLU below zero.
pub(super) const LEAK: f32 = 0.2;
/// Added to a variance before normalising by it.
pub(super) const LEAST_VARIANCE: f32 = 1e-5;

/// The network that turns noise into rows.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Decoder {
    pub(super) hidden: Vec<HiddenLayer>,
    pub(super) activation: Nonlinearity,
    /// Whether each hidden layer passes its input on after its output.
    pub(super) keeps_inputs: bool,
    pub(super) output: DenseLayer,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct HiddenLayer {
    /// A batch normalisation is folded into it.
    pub dense: DenseLayer,
    /// A layer normalisation's gain and shift, one row each.
    pub layer_norm: Option<[Array2<f32>; 2]>,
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
        self.hidden[0].dense.weights.nrows()
    }

    pub(crate) fn decode(&self, input: ArrayView2<f32>) -> Array2<f32> {
        let mut input = input.to_owned();
        for layer in &self.hidden {
            let mut units = layer.dense.apply(input.view());
            if let Some([gain, shift]) = &layer.layer_norm {
                for mut row in units.rows_mut() {
                    let (mean, deviation) = (row.sum() / row.len() as f32, (row.var(0.0) + LEAST_VARIANCE).sqrt());
                    row.mapv_inplace(|unit| (unit - mean) / deviation);
                }
                units = units * gain + shift;
            }
            match self.activation {
                Nonlinearity::LeakyRelu => units.mapv_inplace(|unit| unit.max(LEAK * unit)),
                Nonlinearity::Relu => units.mapv_inplace(|unit| unit.max(0.0)),
                Nonlinearity::Silu => units.mapv_inplace(|unit| unit / (1.0 + (-unit).exp())),
                Nonlinearity::Tanh => units.mapv_inplace(f32::tanh),
            }
            input = if self.keeps_inputs { concatenate![Axis(1), units, input] } else { units };
        }
        self.output.apply(input.view())
    }

    /// Every weight and bias.
    pub(super) fn parameters(&self) -> impl Iterator<Item = &f32> {
        let dense = self.hidden.iter().map(|layer| &layer.dense).chain([&self.output]);
        let norms = self.hidden.iter().flat_map(|layer| layer.layer_norm.iter().flatten().flatten());
        dense.flat_map(|layer| layer.weights.iter().chain(&layer.bias)).chain(norms)
    }
}
