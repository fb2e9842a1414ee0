//! Flow matching (Lipman et al. 2023) on straight paths, with categories learned as in Eijkelboom et al. 2024.

use tch::Tensor;

use super::{
    super::{
        config::StackConfig,
        model::{FinalWeights, Loss, StackedModel},
        weights::Descent,
    },
    Draws,
    columns::Columns,
    mlp::{Mlp, Shape, descend},
    recorded, row_mean,
};
use crate::neural::{layers::Layers, time::FREQUENCIES};

/// A network that is told a noisy row, its time and its class, and has an output for each column.
pub(super) struct Denoiser {
    pub network: Mlp,
    frequencies: Tensor,
}

impl Denoiser {
    pub(super) fn new(layers: &Layers, config: &StackConfig) -> Self {
        let shape = Shape::plain(config.width + 2 * FREQUENCIES.len() + config.classes, layers, config.width);
        Self {
            network: Mlp::new("denoiser", shape, Descent { anneals: true, ..Descent::PLAIN }, config),
            frequencies: Tensor::from_slice(&FREQUENCIES).to(config.device),
        }
    }

    pub(super) fn forward(&self, noisy: &Tensor, time: &Tensor, classes: &Tensor, draws: &mut Draws) -> Tensor {
        let angles = time * &self.frequencies;
        self.network.forward(&Tensor::cat(&[noisy, &angles.sin(), &angles.cos(), classes], 2), draws)
    }
}

pub(super) struct Flow {
    denoiser: Denoiser,
    columns: Columns,
}

impl Flow {
    pub(super) fn new(layers: &Layers, config: &StackConfig) -> Self {
        Self { denoiser: Denoiser::new(layers, config), columns: Columns::new(&config.heads) }
    }
}

impl StackedModel<Draws> for Flow {
    fn loss_names(&self) -> &'static [&'static str] {
        &["velocity", "categories"]
    }

    fn step(&mut self, draws: &mut Draws) -> Vec<Loss> {
        let (x1, classes) = draws.real();
        let x0 = draws.normal_like(&x1);
        let t = draws.uniform(x1.size()[1], 1);
        let path = &x1 - &x0;
        let xt = x0 + &t * &path;
        let output = self.denoiser.forward(&xt, &t, &classes, draws);

        // Numbers learn the path's velocity, and each group the category at its end.
        let (velocity, logits) = self.columns.split(&output);
        // The network adds to what would be exact if the columns were independent, and so has only their ties to learn.
        let (numbers, categories) = self.columns.split(&xt);
        let noise_variance = (-&t + 1.0).square();
        let velocity = velocity + numbers * ((&t * 2.0 - 1.0) / (t.square() + &noise_variance));
        let logits = logits + categories * (&t / noise_variance);
        let features = (self.columns.numbers as usize + self.columns.groups.len()) as f64;
        let velocity_loss = row_mean(&(velocity - self.columns.split(&path).0).square()) / features;
        let category_loss = self.columns.cross_entropy(&logits, &self.columns.split(&x1).1) / features;
        descend(&(&velocity_loss + &category_loss), &mut [&mut self.denoiser.network.parameters]);
        recorded([velocity_loss, category_loss])
    }

    fn finish(&mut self) -> Vec<FinalWeights> {
        self.denoiser.network.finish()
    }
}
