use super::stacked::Stacked;
use crate::{
    method::{at_least, at_most},
    neural::{Architecture, Schedule},
};

crate::method! {
    name: "vae", cite: "Kingma and Welling 2014",
    /// Draws rows from a variational autoencoder trained on the minority rows, with the noise of its decoder.
    pub(crate) struct Vae with schedule: Schedule [beta1 = 0.9] {
        /// Dimensions of the code.
        latent: usize = 8 => at_least(1), at_most(4096);
        /// Hidden units of the encoder and of the decoder.
        hidden: usize = 64 => at_least(1), at_most(4096);
    }
}

impl From<Vae> for Stacked {
    fn from(method: Vae) -> Self {
        Self {
            architecture: Architecture::Vae { latent: method.latent, hidden: method.hidden },
            schedule: method.schedule,
        }
    }
}
