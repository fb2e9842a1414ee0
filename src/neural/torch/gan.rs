//! The GAN of Goodfellow et al. 2014, as Zhai et al. 2022 give it in Algorithm 3.

use ndarray::Array1;
use tch::Tensor;

use super::{
    draws::Draws,
    network::Network,
    sigmoid,
    stack::{Loss, Setting, Stack},
    total,
};
use crate::neural::{Adversaries, GanLoss, recipe::Decoder};

/// A generator and a discriminator, which every kind of GAN updates in turn.
pub(super) struct Rivals {
    pub generator: Network,
    pub discriminator: Network,
    pub noise_dim: i64,
    /// The rows' shares in a batch's mean, and in the means of a real batch followed by a fake one.
    pub shares: Tensor,
    pub both_shares: Tensor,
    /// 1 for each row of the real batch, 0 for the fake one.
    pub is_real: Tensor,
    d_steps: usize,
}

impl Rivals {
    /// `conditions` more inputs go to the generator, and the discriminator has `verdicts` outputs.
    pub(super) fn new(sizes: &Adversaries, conditions: usize, verdicts: usize, setting: &Setting) -> Self {
        Self {
            generator: Network::new(
                "generator",
                [sizes.noise_dim + conditions, sizes.g_hidden, setting.width],
                setting,
            ),
            discriminator: Network::new("discriminator", [setting.width, sizes.d_hidden, verdicts], setting),
            noise_dim: sizes.noise_dim as i64,
            shares: setting.shares(&[1.0]),
            both_shares: setting.shares(&[1.0, 1.0]),
            is_real: setting.shares(&[1.0, 0.0]).sign(),
            d_steps: sizes.d_steps,
        }
    }
}

/// A kind of GAN is its two losses. Each method stores the gradient of one in the network that it trains.
pub(super) trait Adversarial {
    fn rivals(&mut self) -> &mut Rivals;
    fn discriminator_gradient(&self, draws: &mut Draws) -> Loss;
    fn generator_gradient(&self, draws: &mut Draws) -> Loss;
}

impl<T: Adversarial> Stack for T {
    fn step(&mut self, draws: &mut Draws) -> [Loss; 2] {
        // Lines 2 to 6: k updates of the discriminator.
        let mut discriminator_loss = None;
        for _ in 0..self.rivals().d_steps {
            discriminator_loss = Some(self.discriminator_gradient(draws));
            self.rivals().discriminator.weights.descend();
        }
        // Lines 7 and 8: one update of the generator, on fresh noise.
        let generator_loss = self.generator_gradient(draws);
        self.rivals().generator.weights.descend();
        self.rivals().generator.weights.track_average();
        [discriminator_loss.expect("d_steps is at least 1"), generator_loss]
    }

    fn finish(&mut self) -> Vec<(Decoder, Option<Array1<f32>>)> {
        self.rivals().generator.decoders().into_iter().map(|decoder| (decoder, None)).collect()
    }
}

pub(super) struct Gan {
    rivals: Rivals,
    loss: GanLoss,
}

impl Gan {
    pub(super) fn new(sizes: &Adversaries, loss: GanLoss, setting: &Setting) -> Self {
        Self { rivals: Rivals::new(sizes, 0, 1, setting), loss }
    }
}

impl Adversarial for Gan {
    fn rivals(&mut self) -> &mut Rivals {
        &mut self.rivals
    }

    /// −log D(x) − log(1 − D(G(z)))
    fn discriminator_gradient(&self, draws: &mut Draws) -> Loss {
        let Rivals { generator, discriminator, noise_dim, both_shares, is_real, .. } = &self.rivals;
        let fake = generator.forward(draws.noise(*noise_dim)).output;
        let judged = discriminator.forward(Tensor::cat(&[draws.real(), fake], 2));
        let _ = discriminator.backward(&judged, &((sigmoid(&judged.output) - is_real) * both_shares));

        let [logit, is_real, shares] = [&judged.output, is_real, both_shares].map(Tensor::shallow_clone);
        Box::new(move || total(&((logit.softplus() - logit * is_real) * shares)))
    }

    /// −log D(G(z)), or the paper's log(1 − D(G(z)))
    fn generator_gradient(&self, draws: &mut Draws) -> Loss {
        let Rivals { generator, discriminator, noise_dim, shares, .. } = &self.rivals;
        let made = generator.forward(draws.noise(*noise_dim));
        let judged = discriminator.forward(made.output.shallow_clone());
        let error = match self.loss {
            GanLoss::NonSaturating => sigmoid(&judged.output) * shares - shares,
            GanLoss::Minimax => -sigmoid(&judged.output) * shares,
        };
        let _ = generator.backward(&made, &discriminator.input_error(&discriminator.hidden_error(&judged, &error)));

        let (logit, shares) = (judged.output, shares.shallow_clone());
        match self.loss {
            GanLoss::NonSaturating => Box::new(move || total(&((-logit).softplus() * shares))),
            GanLoss::Minimax => Box::new(move || -total(&(logit.softplus() * shares))),
        }
    }
}
