//! AC-GAN (Odena et al. 2017) and MFC-GAN (Ali-Gombe and Elyan 2019).
//!
//! The discriminator's first output is the real/fake logit s; the rest feed a softmax q over the classes. MFC-GAN
//! doubles those: slot c is "real c" and slot K + c is "fake c".

use tch::Tensor;

use super::{
    draws::Draws,
    gan::{Adversarial, Rivals},
    network::Pass,
    sigmoid,
    stack::{Loss, Setting},
    total,
};
use crate::neural::Adversaries;

pub(super) struct Conditional {
    rivals: Rivals,
    width: i64,
    classes: i64,
    /// K for MFC-GAN, 0 for AC-GAN.
    fake_slots: i64,
    class_weight: f64,
}

impl Conditional {
    pub(super) fn new(sizes: &Adversaries, fake_classes: bool, class_weight: f64, setting: &Setting) -> Self {
        let fake_slots = if fake_classes { setting.classes } else { 0 };
        Self {
            rivals: Rivals::new(sizes, setting.classes, 1 + setting.classes + fake_slots, setting),
            width: setting.width as i64,
            classes: setting.classes as i64,
            fake_slots: fake_slots as i64,
            class_weight,
        }
    }

    /// A balanced batch of real rows, and their one-hot classes.
    fn real(&self, draws: &mut Draws) -> (Tensor, Tensor) {
        let joined = draws.real();
        (joined.narrow(1, 0, self.width), joined.narrow(1, self.width, self.classes))
    }

    /// The generator's pass and rows for the one-hot `classes`.
    fn fake(&self, classes: &Tensor, draws: &mut Draws) -> (Pass, Tensor) {
        let made = self.rivals.generator.forward(Tensor::cat(&[&draws.noise(self.rivals.noise_dim), classes], 1));
        let rows = made.output.tanh();
        (made, rows)
    }

    /// The gradient at the discriminator's outputs of both cross-entropies, the class one times `weight`, and
    /// their sum.
    fn cross_entropy(
        &self,
        judged: &Pass,
        is_real: Tensor,
        slots: Tensor,
        weight: f64,
        shares: &Tensor,
    ) -> (Tensor, Loss) {
        let (s, q) = (judged.output.narrow(1, 0, 1), judged.output.narrow(1, 1, self.classes + self.fake_slots));
        let unnormalised = (&q - q.amax(1, true)).exp();
        let softmax = &unnormalised / unnormalised.sum_dim_intlist(1, true, None);
        let error = Tensor::cat(&[sigmoid(&s) - &is_real, (softmax - &slots) * weight], 1) * shares;
        let shares = shares.shallow_clone();
        let loss = move || {
            total(&((s.softplus() - s * is_real) * &shares))
                - total(&(q.log_softmax(1, None) * slots * shares)) * weight
        };
        (error, Box::new(loss))
    }
}

impl Adversarial for Conditional {
    fn rivals(&mut self) -> &mut Rivals {
        &mut self.rivals
    }

    /// sp(−s(x)) + sp(s(x̃)) − ln q_y(x) − ln q_c(x̃), with q_{K+c} in the last term for MFC-GAN
    fn discriminator_gradient(&self, draws: &mut Draws) -> Loss {
        let Rivals { discriminator, is_real, both_shares, .. } = &self.rivals;
        let (real, classes) = self.real(draws);
        let (_, fake) = self.fake(&classes, draws);
        let judged = discriminator.forward(Tensor::cat(&[real, fake], 2));
        let slots =
            [[0, 0, 0, self.fake_slots], [0, 0, self.fake_slots, 0]].map(|padding| classes.constant_pad_nd(padding));
        let (error, loss) =
            self.cross_entropy(&judged, is_real.shallow_clone(), Tensor::cat(&slots, 2), 1.0, both_shares);
        let _ = discriminator.backward(&judged, &error);
        loss
    }

    /// sp(−s(x̃)) − w ln q_c(x̃)
    fn generator_gradient(&self, draws: &mut Draws) -> Loss {
        let Rivals { generator, discriminator, shares, .. } = &self.rivals;
        let (_, classes) = self.real(draws);
        let (made, fake) = self.fake(&classes, draws);
        let judged = discriminator.forward(fake.shallow_clone());
        let real_slots = classes.constant_pad_nd([0, 0, 0, self.fake_slots]);
        let (error, loss) = self.cross_entropy(&judged, shares.sign(), real_slots, self.class_weight, shares);
        let row_error = discriminator.input_error(&discriminator.hidden_error(&judged, &error));
        let _ = generator.backward(&made, &(&row_error - &row_error * fake.square()));
        loss
    }
}
