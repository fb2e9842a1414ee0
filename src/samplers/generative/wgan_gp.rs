use super::{
    one_pass::{Encoding, OnePass},
    stacked::Stacked,
};
use crate::{
    method::above,
    neural::{Architecture, GanSizes, Schedule},
};

crate::method! {
    name: "wgan_gp", cite: "Gulrajani et al. 2017",
    /// Draws rows from a Wasserstein GAN with a gradient penalty, trained on the minority rows.
    pub(crate) struct WganGp with sizes: GanSizes [d_steps = 5], schedule: Schedule, encoding: Encoding {
        /// The weight of the gradient penalty.
        penalty: f64 = 10.0 => above(0);
    }
}

impl From<WganGp> for Stacked {
    fn from(method: WganGp) -> Self {
        let WganGp { sizes, penalty, schedule, encoding } = method;
        OnePass { architecture: Architecture::Wasserstein { sizes, penalty }, schedule, encoding }.into()
    }
}
