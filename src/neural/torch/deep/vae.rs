//! The variational autoencoder (Kingma and Welling 2014) with any layers, and TVAE (Xu et al. 2019).

use super::{
    super::{
        config::StackConfig,
        model::{FinalWeights, Loss, StackedModel},
        tensor::total,
        vae::LEAST_LOG_DEVIATION,
        weights::{Descent, ParameterSpec},
    },
    Draws,
    columns::Columns,
    mlp::{Mlp, Shape, Trainable, descend},
    recorded, row_mean,
};
use crate::neural::layers::{Layers, Widths};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Paper {
    /// The learned spread of a number is the logarithm of its deviation.
    Vae,
    /// It is the deviation itself. Numbers pass through a tanh, and reconstruction counts twice.
    Tvae,
}

pub(super) struct Vae {
    paper: Paper,
    encoder: Mlp,
    decoder: Mlp,
    spread: Trainable,
    columns: Columns,
    latent: i64,
}

impl Vae {
    /// `layers` are the encoder's, and the decoder has them in reverse.
    pub(super) fn new(paper: Paper, latent: usize, layers: &Layers, config: &StackConfig) -> Self {
        let descent = Descent { decay: if paper == Paper::Tvae { 1e-5 } else { 0.0 }, ..Descent::PLAIN };
        let reversed = Layers { widths: Widths(layers.widths.0.iter().rev().copied().collect()), ..layers.clone() };
        let block = ParameterSpec { rows: 1, columns: config.width, padding: 0, bound: 0.0 };
        let mut spread = Trainable::new("deviation", &[block], descent, config);
        if paper == Paper::Tvae {
            let _ = spread.weights.flat.fill_(0.1);
        }
        Self {
            paper,
            encoder: Mlp::new("encoder", Shape::plain(config.width, layers, 2 * latent), descent, config),
            decoder: Mlp::new("decoder", Shape::plain(latent, &reversed, config.width), descent, config),
            spread,
            columns: Columns::new(&config.heads),
            latent: latent as i64,
        }
    }
}

impl StackedModel<Draws> for Vae {
    fn loss_names(&self) -> &'static [&'static str] {
        &["reconstruction", "KL divergence"]
    }

    fn step(&mut self, draws: &mut Draws) -> Vec<Loss> {
        let (real, _) = draws.real();
        let encoded = self.encoder.forward(&real, draws);
        let (mean, log_variance) = (encoded.narrow(2, 0, self.latent), encoded.narrow(2, self.latent, self.latent));
        let sigma = (&log_variance * 0.5).exp();
        let decoded = self.decoder.forward(&(&mean + &sigma * draws.normal_like(&mean)), draws);

        let (numbers, categories) = self.columns.split(&real);
        let (output, logits) = self.columns.split(&decoded);
        let (spread, _) = self.columns.split(&self.spread.leaves[0]);
        let (centre, deviation, weight) = match self.paper {
            Paper::Vae => (output, spread.exp(), 1.0),
            Paper::Tvae => (output.tanh(), spread, 2.0),
        };
        let misfit = row_mean(&((numbers - centre) / &deviation).square()) * 0.5 + total(&deviation.log());
        let reconstruction = (misfit + self.columns.cross_entropy(&logits, &categories)) * weight;
        let divergence = row_mean(&(mean.square() + sigma.square() - log_variance - 1.0)) * 0.5;

        let parts = &mut [&mut self.encoder.parameters, &mut self.decoder.parameters, &mut self.spread];
        descend(&(&reconstruction + &divergence), parts);
        let _ = match self.paper {
            Paper::Vae => self.spread.weights.flat.clamp_min_(LEAST_LOG_DEVIATION),
            Paper::Tvae => self.spread.weights.flat.clamp_(0.01, 1.0),
        };
        recorded([reconstruction, divergence])
    }

    fn finish(&mut self) -> Vec<FinalWeights> {
        let deviation = |spread: f32| if self.paper == Paper::Vae { spread.exp() } else { spread.clamp(0.01, 1.0) };
        let mut finished = self.decoder.finish();
        for (model, spread) in finished.iter_mut().zip(self.spread.weights.averaged()) {
            model.deviation = Some(spread[0].row(0).mapv(deviation));
        }
        finished
    }
}
