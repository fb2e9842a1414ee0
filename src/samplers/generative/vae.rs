use super::{
    one_pass::{Encoding, OnePass},
    stacked::Stacked,
};
use crate::{
    method::{at_least, at_most},
    neural::{Architecture, LayerStyle, Layers, Schedule, Widths},
};

crate::method! {
    name: "vae", cite: "Kingma and Welling 2014",
    /// Draws rows from a variational autoencoder trained on the minority rows, with the noise of its decoder.
    pub(crate) struct Vae with style: LayerStyle, schedule: Schedule [beta1 = 0.9], encoding: Encoding {
        /// Dimensions of the code.
        latent: usize = 8 => at_least(1), at_most(4096);
        /// Hidden units of the encoder, layer by layer, such as 128x64. The decoder has them in reverse.
        hidden: Widths = Widths(vec![64]);
    }
}

impl From<Vae> for Stacked {
    fn from(method: Vae) -> Self {
        let Vae { latent, hidden, style, schedule, encoding } = method;
        let architecture = Architecture::Vae { latent, layers: Layers { widths: hidden, style } };
        OnePass { architecture, schedule, encoding }.into()
    }
}
