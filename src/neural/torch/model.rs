//! What the training loop asks of a kind of model.

use ndarray::Array1;
use tch::Tensor;

use super::loader::BatchLoader;
use crate::neural::arrays::Decoder;

/// A loss per model, computed only at the few steps that record it.
pub(super) type Loss = Box<dyn FnOnce() -> Tensor>;

/// A stack of models of one kind.
pub(super) trait StackedModel {
    fn loss_names(&self) -> &'static [&'static str];

    /// Updates every model once, and gives a loss for each name.
    fn step(&mut self, loader: &mut BatchLoader) -> Vec<Loss>;

    /// Takes the models out of the stack.
    fn finish(&mut self) -> Vec<FinalWeights>;
}

/// What one model needs to make rows.
pub(super) struct FinalWeights {
    pub decoder: Decoder,
    /// Of the noise on its output, if it has any.
    pub deviation: Option<Array1<f32>>,
}
