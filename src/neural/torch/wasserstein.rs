//! The Wasserstein GAN with a gradient penalty (Gulrajani et al. 2017).

use tch::Tensor;

use super::{
    draws::Draws,
    gan::{Adversarial, Rivals},
    stack::{Loss, Setting},
    total,
};
use crate::neural::Adversaries;

pub(super) struct Wasserstein {
    rivals: Rivals,
    penalty: f64,
    /// The gradient of D(fake) − D(real) at the critic's outputs, which never changes.
    error: Tensor,
}

impl Wasserstein {
    pub(super) fn new(sizes: &Adversaries, penalty: f64, setting: &Setting) -> Self {
        let error = setting.shares(&[-1.0, 1.0]).repeat([setting.models(), 1, 1]);
        Self { rivals: Rivals::new(sizes, 0, 1, setting), penalty, error }
    }

    /// Adds the gradient of λ(‖∇D(x̂)‖ − 1)², and returns ‖∇D(x̂)‖ − 1. With one piecewise linear hidden layer,
    /// ∇D = W₁(slope ⊙ w₂), and the slopes are locally constant.
    fn penalise(&self, between: Tensor) -> Tensor {
        let Rivals { discriminator: critic, shares, .. } = &self.rivals;
        let ([w1, ..], [dw1, _, dw2, _]) = (&critic.weights.values[..], &critic.weights.gradients[..]) else {
            unreachable!("two layers")
        };
        let judged = critic.forward(between);
        let ones = judged.output.ones_like();
        let sloped = critic.hidden_error(&judged, &ones);
        let gradient = critic.input_error(&sloped);
        let norm = (gradient.square().sum_dim_intlist(1, true, None) + 1e-12).sqrt();
        let excess = &norm - 1.0;

        let error = gradient * (&excess / norm * shares * (2.0 * self.penalty));
        let _ = dw1.shallow_clone().baddbmm_(&error, &sloped.transpose(1, 2));
        let _ =
            dw2.shallow_clone().baddbmm_(&ones, &judged.times_slope(w1.transpose(1, 2).bmm(&error)).transpose(1, 2));
        excess
    }
}

impl Adversarial for Wasserstein {
    fn rivals(&mut self) -> &mut Rivals {
        &mut self.rivals
    }

    /// D(fake) − D(real) + λ(‖∇D(x̂)‖ − 1)², with x̂ uniform between a real and a fake row
    fn discriminator_gradient(&self, draws: &mut Draws) -> Loss {
        let Rivals { generator, discriminator: critic, noise_dim, shares, .. } = &self.rivals;
        let (real, fake) = (draws.real(), generator.forward(draws.noise(*noise_dim)).output);
        let judged = critic.forward(Tensor::cat(&[&real, &fake], 2));
        let _ = critic.backward(&judged, &self.error);
        let excess = self.penalise((fake - &real) * draws.uniform() + real);

        let ([scores, signs, shares], penalty) =
            ([&judged.output, &self.error, shares].map(Tensor::shallow_clone), self.penalty);
        Box::new(move || total(&(scores * signs)) + total(&(excess.square() * shares)) * penalty)
    }

    /// −D(fake)
    fn generator_gradient(&self, draws: &mut Draws) -> Loss {
        let Rivals { generator, discriminator: critic, noise_dim, shares, .. } = &self.rivals;
        let made = generator.forward(draws.noise(*noise_dim));
        let judged = critic.forward(made.output.shallow_clone());
        let error = self.error.narrow(2, 0, shares.size()[2]);
        let _ = generator.backward(&made, &critic.input_error(&critic.hidden_error(&judged, &error)));

        let scores = judged.output;
        Box::new(move || total(&(scores * error)))
    }
}
