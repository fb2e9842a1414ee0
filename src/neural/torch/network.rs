//! A stack of networks with one leaky-ReLU hidden layer and a linear output.
//!
//! Activations are `[models, units, rows]`, and both weight matrices have the hidden units last. So the last axis of
//! every product is long and aligned, which halves the time of libtorch's matrix products at these sizes.

use tch::Tensor;

use super::{
    config::StackConfig,
    tensor::LANES,
    weights::{ParameterSpec, Weights},
};
use crate::neural::{
    decoder::{Decoder, DenseLayer, HiddenLayer, LEAK},
    layers::Nonlinearity,
};

/// The numbers of units in a network's layers.
pub(super) struct LayerSizes {
    pub inputs: usize,
    pub hidden: usize,
    pub outputs: usize,
}

/// One thing for each of a network's parameters.
pub(super) struct LayerParameters<T> {
    /// `[inputs, hidden]`
    pub w1: T,
    /// `[1, hidden]`
    pub b1: T,
    /// `[outputs, hidden]`
    pub w2: T,
    /// `[outputs, 1]`
    pub b2: T,
}

impl<T> LayerParameters<T> {
    /// From the order that they have in [`Weights`].
    fn new(parameters: impl IntoIterator<Item = T>) -> Self {
        let mut parameters = parameters.into_iter();
        let mut next = || parameters.next().expect("two layers have four parameters");
        Self { w1: next(), b1: next(), w2: next(), b2: next() }
    }
}

pub(super) struct Network {
    pub weights: Weights,
    /// Views of `weights`.
    pub values: LayerParameters<Tensor>,
    pub gradients: LayerParameters<Tensor>,
    transposed: LayerParameters<Tensor>,
    /// Multiplying by a row of ones sums over a batch faster than `sum` does.
    ones: Tensor,
}

/// What a forward pass saw.
pub(super) struct ForwardPass {
    input: Tensor,
    hidden: Tensor,
    pub output: Tensor,
}

impl ForwardPass {
    /// Multiplies `values`, one per hidden unit and row, by that unit's slope.
    pub(super) fn times_slope(&self, values: Tensor) -> Tensor {
        self.hidden.leaky_relu_backward_grad_input(&values, &values, LEAK as f64, true)
    }
}

impl Network {
    /// Starts as PyTorch's linear layers do: uniform within 1/√inputs. The hidden layer is padded with units whose
    /// weights are all zero; they get no gradient, and so stay out of the network.
    pub(super) fn new(name: &str, sizes: LayerSizes, config: &StackConfig) -> Self {
        let LayerSizes { inputs, hidden, outputs } = sizes;
        let first = (inputs as f32).sqrt().recip();
        let second = (hidden as f32).sqrt().recip();
        let to_hidden = |rows, bound| ParameterSpec {
            rows,
            columns: hidden,
            padding: hidden.next_multiple_of(LANES) - hidden,
            bound,
        };
        let blocks = [
            to_hidden(inputs, first),
            to_hidden(1, first),
            to_hidden(outputs, second),
            ParameterSpec { rows: outputs, columns: 1, padding: 0, bound: second },
        ];
        let weights = Weights::new(name, &blocks, config);
        let values = LayerParameters::new(weights.values.iter().map(Tensor::shallow_clone));
        let gradients = LayerParameters::new(weights.gradients.iter().map(Tensor::shallow_clone));
        let transposed = LayerParameters::new(weights.values.iter().map(|value| value.transpose(1, 2)));
        let ones = Tensor::ones([config.models(), 1, 2 * config.batch()], (tch::Kind::Float, config.device));
        Self { weights, values, gradients, transposed, ones }
    }

    pub(super) fn forward(&self, input: Tensor) -> ForwardPass {
        let hidden = self.transposed.b1.baddbmm(&self.transposed.w1, &input, 1, 1);
        // A leaky ReLU is its input times its slope; tch's own has the slope fixed at 0.01.
        let _ = hidden.leaky_relu_backward_grad_input(&hidden, &hidden, LEAK as f64, false);
        ForwardPass { output: self.values.b2.baddbmm(&self.values.w2, &hidden, 1, 1), input, hidden }
    }

    /// The loss's gradient at the hidden layer's inputs, given `error`, its gradient at the outputs.
    pub(super) fn hidden_error(&self, pass: &ForwardPass, error: &Tensor) -> Tensor {
        pass.times_slope(self.transposed.w2.bmm(error))
    }

    /// The loss's gradient at the inputs.
    pub(super) fn input_error(&self, hidden_error: &Tensor) -> Tensor {
        self.values.w1.bmm(hidden_error)
    }

    /// Stores the loss's gradient for every weight, and returns the [`hidden_error`](Self::hidden_error).
    pub(super) fn backward(&self, pass: &ForwardPass, error: &Tensor) -> Tensor {
        let LayerParameters { w1, b1, w2, b2 } = &self.gradients;
        let hidden_error = self.hidden_error(pass, error);
        let by_row = hidden_error.transpose(1, 2);
        let _ = pass.input.bmm_out(w1, &by_row);
        let _ = self.ones.narrow(2, 0, error.size()[2]).bmm_out(b1, &by_row);
        let _ = error.bmm_out(w2, &pass.hidden.transpose(1, 2));
        let _ = error.sum_intlist_out(b2, 2, true, None);
        hidden_error
    }

    pub(super) fn decoders(&mut self) -> Vec<Decoder> {
        let decoder = |blocks: Vec<_>| {
            let LayerParameters::<ndarray::Array2<f32>> { w1, b1, w2, b2 } = LayerParameters::new(blocks);
            Decoder {
                hidden: vec![HiddenLayer { dense: DenseLayer { weights: w1, bias: b1 }, layer_norm: None }],
                activation: Nonlinearity::LeakyRelu,
                keeps_inputs: false,
                output: DenseLayer { weights: w2.reversed_axes(), bias: b2.reversed_axes() },
            }
        };
        self.weights.averaged().into_iter().map(decoder).collect()
    }
}
