//! Stacked networks of any depth, trained by autograd. Tensors are `[models, rows, columns]`, and a loss is `[models]`.

mod columns;
mod ctgan;
mod diffusion;
mod draws;
mod flow;
mod gan;
mod mlp;
#[cfg(test)]
mod tests;
mod vae;

pub(super) use draws::Draws;
use tch::Tensor;

use super::{
    config::StackConfig,
    model::{Loss, StackedModel},
    tensor::total,
};
use crate::neural::{arrays::TrainingSet, parameters::Architecture};

pub(super) fn models(
    architecture: &Architecture,
    stack: &[&TrainingSet],
    config: &StackConfig,
) -> Box<dyn StackedModel<Draws>> {
    use gan::{Game, Gan};
    use vae::{Paper, Vae};
    match *architecture {
        Architecture::Gan(ref sizes, loss) => Box::new(Gan::new(sizes, Game::Plain(loss), config)),
        Architecture::Conditional { ref sizes, fake_classes, class_weight } => {
            Box::new(Gan::new(sizes, Game::Conditional { fake_classes, class_weight }, config))
        }
        Architecture::Wasserstein { ref sizes, penalty } => {
            Box::new(Gan::new(sizes, Game::Wasserstein { penalty }, config))
        }
        Architecture::Vae { latent, ref layers } => Box::new(Vae::new(Paper::Vae, latent, layers, config)),
        Architecture::Tvae { latent, ref layers } => Box::new(Vae::new(Paper::Tvae, latent, layers, config)),
        Architecture::Flow(ref layers) => Box::new(flow::Flow::new(layers, config)),
        Architecture::Diffusion { ref layers, levels } => Box::new(diffusion::Diffusion::new(layers, levels, config)),
        Architecture::Ctgan { ref sizes, pack, penalty } => {
            Box::new(ctgan::Ctgan::new(sizes, pack, penalty, stack, config))
        }
    }
}

/// Per model, the mean over rows of the sum over columns.
fn row_mean(values: &Tensor) -> Tensor {
    total(values) / values.size()[1] as f64
}

fn recorded<const N: usize>(losses: [Tensor; N]) -> Vec<Loss> {
    losses.into_iter().map(|loss| Box::new(move || loss.detach()) as Loss).collect()
}
