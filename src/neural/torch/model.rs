//! What the training loop asks of a kind of model.

use ndarray::Array1;
use tch::Tensor;

use super::loader::BatchLoader;
use crate::neural::decoder::Decoder;

/// A loss per model, computed only at the few steps that record it.
pub(super) type Loss = Box<dyn FnOnce() -> Tensor>;

/// A stack of models of one kind, which takes its random batches from a `Source`.
pub(super) trait StackedModel<Source = BatchLoader> {
    fn loss_names(&self) -> &'static [&'static str];

    /// Updates every model once, and gives a loss for each name.
    fn step(&mut self, loader: &mut Source) -> Vec<Loss>;

    /// Takes the models out of the stack.
    fn finish(&mut self) -> Vec<FinalWeights>;
}

/// What one model needs to make rows.
pub(super) struct FinalWeights {
    pub decoder: Decoder,
    /// Of the noise on its output, if it has any.
    pub deviation: Option<Array1<f32>>,
}
