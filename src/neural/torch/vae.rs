//! The variational autoencoder (Kingma and Welling 2014), with a learned output variance per feature.

use tch::Tensor;

use super::{
    config::StackConfig,
    heads::OutputHeads,
    loader::BatchLoader,
    model::{FinalWeights, Loss, StackedModel},
    network::{LayerSizes, Network},
    tensor::total,
    weights::{ParameterSpec, Weights},
};

/// Without a floor, the likelihood of a constant or discrete feature grows without bound.
pub(super) const LEAST_LOG_DEVIATION: f64 = -4.0;

pub(super) struct Vae {
    pub encoder: Network,
    pub decoder: Network,
    pub log_deviation: Weights,
    heads: OutputHeads,
    latent: i64,
    shares: Tensor,
}

/// The two terms of the negative evidence lower bound.
pub(super) struct VaeLoss {
    pub reconstruction: Loss,
    pub divergence: Loss,
}

impl Vae {
    pub(super) fn new(latent: usize, hidden: usize, config: &StackConfig) -> Self {
        let encoder = LayerSizes { inputs: config.width, hidden, outputs: 2 * latent };
        let decoder = LayerSizes { inputs: latent, hidden, outputs: config.width };
        let deviation = ParameterSpec { rows: config.width, columns: 1, padding: 0, bound: 0.0 };
        Self {
            encoder: Network::new("encoder", encoder, config),
            decoder: Network::new("decoder", decoder, config),
            log_deviation: Weights::new("deviation", &[deviation], config),
            heads: OutputHeads::new(config),
            latent: latent as i64,
            shares: config.shares(&[1.0]),
        }
    }

    /// Stores the gradient of the negative evidence lower bound (Equation 10), and returns its two terms.
    pub(super) fn gradient(&self, loader: &mut BatchLoader) -> VaeLoss {
        let shares = self.shares.shallow_clone();
        let real = loader.real();
        let encoded = self.encoder.forward(real.shallow_clone());
        let mean = encoded.output.narrow(1, 0, self.latent);
        let log_sigma = encoded.output.narrow(1, self.latent, self.latent);
        let sigma = log_sigma.contiguous().exp();
        let spread = &sigma * loader.noise(self.latent);
        let decoded = self.decoder.forward(&mean + &spread);

        let log_deviation = self.heads.numbers(&self.log_deviation.values[0]).copy();
        let residual = self.heads.numbers(&decoded.output) - self.heads.numbers(&real);
        let error = &residual * ((&log_deviation * -2.0).exp() * &shares);
        let misfit = residual * &error;
        let _ =
            (&shares - &misfit).sum_intlist_out(&self.heads.numbers(&self.log_deviation.gradients[0]), 2, true, None);
        let (error, cross_entropy) = self.heads.with_cross_entropy(error, &decoded.output, &real, &shares);

        let code_error = self.decoder.input_error(&self.decoder.backward(&decoded, &error));
        let mean_error = &code_error + &mean * &shares;
        let log_sigma_error = code_error * spread + (sigma.square() - 1.0) * &shares;
        let _ = self.encoder.backward(&encoded, &Tensor::cat(&[mean_error, log_sigma_error], 1));
        VaeLoss {
            reconstruction: Box::new(move || total(&misfit) * 0.5 + total(&log_deviation) + cross_entropy()),
            divergence: Box::new(move || total(&(((mean.square() + sigma.square() - 1.0) * 0.5 - log_sigma) * shares))),
        }
    }
}

impl StackedModel for Vae {
    fn loss_names(&self) -> &'static [&'static str] {
        &["reconstruction", "KL divergence"]
    }

    fn step(&mut self, loader: &mut BatchLoader) -> Vec<Loss> {
        let loss = self.gradient(loader);
        self.encoder.weights.descend();
        for weights in [&mut self.decoder.weights, &mut self.log_deviation] {
            weights.descend();
            weights.track_average();
        }
        let _ = self.log_deviation.flat.clamp_min_(LEAST_LOG_DEVIATION);
        vec![loss.reconstruction, loss.divergence]
    }

    fn finish(&mut self) -> Vec<FinalWeights> {
        let mut finished = Vec::new();
        for (decoder, log_deviation) in self.decoder.decoders().into_iter().zip(self.log_deviation.averaged()) {
            let deviation = log_deviation[0].column(0).mapv(f32::exp);
            finished.push(FinalWeights { decoder, deviation: Some(deviation) });
        }
        finished
    }
}
