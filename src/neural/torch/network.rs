//! A stack of networks with one leaky-ReLU hidden layer and a linear output.
//!
//! Activations are `[models, units, rows]`, and both weight matrices have the hidden units last. So the last axis of
//! every product is long and aligned, which halves the time of libtorch's matrix products at these sizes.

use tch::Tensor;

use super::{
    LANES,
    stack::Setting,
    weights::{Block, Weights},
};
use crate::neural::{recipe::Decoder, recipe::LEAK};

pub(super) struct Network {
    /// W₁ `[inputs, hidden]`, b₁ `[1, hidden]`, W₂ `[outputs, hidden]` and b₂ `[outputs, 1]`.
    pub weights: Weights,
    /// The first three, transposed.
    transposed: [Tensor; 3],
    /// Multiplying by a row of ones sums over a batch faster than `sum` does.
    ones: Tensor,
}

/// What a forward pass saw.
pub(super) struct Pass {
    input: Tensor,
    hidden: Tensor,
    pub output: Tensor,
}

impl Pass {
    /// Multiplies `values`, one per hidden unit and row, by that unit's slope.
    pub(super) fn times_slope(&self, values: Tensor) -> Tensor {
        self.hidden.leaky_relu_backward_grad_input(&values, &values, LEAK as f64, true)
    }
}

impl Network {
    /// Starts as PyTorch's linear layers do: uniform within 1/√inputs. The hidden layer is padded with units whose
    /// weights are all zero; they get no gradient, and so stay out of the network.
    pub(super) fn new(name: &str, [inputs, hidden, outputs]: [usize; 3], setting: &Setting) -> Self {
        let [first, second] = [inputs, hidden].map(|inputs| (inputs as f32).sqrt().recip());
        let to_hidden =
            |rows, bound| Block { rows, columns: hidden, padding: hidden.next_multiple_of(LANES) - hidden, bound };
        let blocks = [
            to_hidden(inputs, first),
            to_hidden(1, first),
            to_hidden(outputs, second),
            Block { rows: outputs, columns: 1, padding: 0, bound: second },
        ];
        let weights = Weights::new(name, &blocks, setting);
        let transposed = [0, 1, 2].map(|block| weights.values[block].transpose(1, 2));
        let ones = Tensor::ones([setting.models(), 1, 2 * setting.batch()], (tch::Kind::Float, setting.device));
        Self { weights, transposed, ones }
    }

    pub(super) fn forward(&self, input: Tensor) -> Pass {
        let ([w1, b1, _], [_, _, w2, b2]) = (&self.transposed, &self.weights.values[..]) else {
            unreachable!("two layers")
        };
        let hidden = b1.baddbmm(w1, &input, 1, 1);
        // A leaky ReLU is its input times its slope; tch's own has the slope fixed at 0.01.
        let _ = hidden.leaky_relu_backward_grad_input(&hidden, &hidden, LEAK as f64, false);
        Pass { output: b2.baddbmm(w2, &hidden, 1, 1), input, hidden }
    }

    /// The loss's gradient at the hidden layer's inputs, given `error`, its gradient at the outputs.
    pub(super) fn hidden_error(&self, pass: &Pass, error: &Tensor) -> Tensor {
        pass.times_slope(self.transposed[2].bmm(error))
    }

    /// The loss's gradient at the inputs.
    pub(super) fn input_error(&self, hidden_error: &Tensor) -> Tensor {
        self.weights.values[0].bmm(hidden_error)
    }

    /// Stores the loss's gradient for every weight, and returns the [`hidden_error`](Self::hidden_error).
    pub(super) fn backward(&self, pass: &Pass, error: &Tensor) -> Tensor {
        let [w1, b1, w2, b2] = &self.weights.gradients[..] else { unreachable!("two layers") };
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
            let [w1, b1, w2, b2]: [ndarray::Array2<f32>; 4] = blocks.try_into().expect("two layers");
            Decoder([w1, b1, w2.reversed_axes(), b2.reversed_axes()])
        };
        self.weights.averaged().into_iter().map(decoder).collect()
    }
}
