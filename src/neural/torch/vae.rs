//! The variational autoencoder (Kingma and Welling 2014), with a learned output variance per feature.

use ndarray::Array1;
use tch::Tensor;

use super::{
    draws::Draws,
    network::Network,
    stack::{Loss, Setting, Stack},
    total,
    weights::{Block, Weights},
};
use crate::neural::recipe::Decoder;

/// Without a floor, the likelihood of a constant or discrete feature grows without bound.
const LEAST_LOG_DEVIATION: f64 = -4.0;

pub(super) struct Vae {
    pub encoder: Network,
    pub decoder: Network,
    pub log_deviation: Weights,
    latent: i64,
    shares: Tensor,
}

impl Vae {
    pub(super) fn new(latent: usize, hidden: usize, setting: &Setting) -> Self {
        Self {
            encoder: Network::new("encoder", [setting.width, hidden, 2 * latent], setting),
            decoder: Network::new("decoder", [latent, hidden, setting.width], setting),
            log_deviation: Weights::new(
                "deviation",
                &[Block { rows: setting.width, columns: 1, padding: 0, bound: 0.0 }],
                setting,
            ),
            latent: latent as i64,
            shares: setting.shares(&[1.0]),
        }
    }

    /// Stores the gradient of the negative evidence lower bound (Equation 10), and returns its two terms.
    pub(super) fn gradient(&self, draws: &mut Draws) -> [Loss; 2] {
        let (shares, real) = (self.shares.shallow_clone(), draws.real());
        let encoded = self.encoder.forward(real.shallow_clone());
        let (mean, log_sigma) =
            (encoded.output.narrow(1, 0, self.latent), encoded.output.narrow(1, self.latent, self.latent));
        let sigma = log_sigma.contiguous().exp();
        let spread = &sigma * draws.noise(self.latent);
        let decoded = self.decoder.forward(&mean + &spread);

        let log_deviation = self.log_deviation.values[0].copy();
        let residual = &decoded.output - real;
        let error = &residual * ((&log_deviation * -2.0).exp() * &shares);
        let misfit = residual * &error;
        let _ = (&shares - &misfit).sum_intlist_out(&self.log_deviation.gradients[0], 2, true, None);

        let code_error = self.decoder.input_error(&self.decoder.backward(&decoded, &error));
        let errors = [&code_error + &mean * &shares, code_error * spread + (sigma.square() - 1.0) * &shares];
        let _ = self.encoder.backward(&encoded, &Tensor::cat(&errors, 1));
        [
            Box::new(move || total(&misfit) * 0.5 + total(&log_deviation)),
            Box::new(move || total(&(((mean.square() + sigma.square() - 1.0) * 0.5 - log_sigma) * shares))),
        ]
    }
}

impl Stack for Vae {
    fn loss_names(&self) -> [&'static str; 2] {
        ["reconstruction", "KL divergence"]
    }

    fn step(&mut self, draws: &mut Draws) -> [Loss; 2] {
        let losses = self.gradient(draws);
        self.encoder.weights.descend();
        for weights in [&mut self.decoder.weights, &mut self.log_deviation] {
            weights.descend();
            weights.track_average();
        }
        let _ = self.log_deviation.flat.clamp_min_(LEAST_LOG_DEVIATION);
        losses
    }

    fn finish(&mut self) -> Vec<(Decoder, Option<Array1<f32>>)> {
        let deviations =
            self.log_deviation.averaged().into_iter().map(|blocks| Some(blocks[0].column(0).mapv(f32::exp)));
        self.decoder.decoders().into_iter().zip(deviations).collect()
    }
}
