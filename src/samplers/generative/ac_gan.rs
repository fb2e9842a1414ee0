use super::{
    one_pass::{Encoding, OnePass},
    stacked::Stacked,
};
use crate::{
    method::above,
    neural::{Architecture, GanSizes, Schedule, Widths},
};

crate::method! {
    name: "ac_gan", cite: "Odena, Olah and Shlens 2017",
    /// Draws rows from a GAN trained on all classes, whose discriminator also has to name the class.
    pub(crate) struct AcGan with networks: Conditioned {}
}

impl From<AcGan> for Stacked {
    fn from(method: AcGan) -> Self {
        method.networks.stacked(false)
    }
}

crate::parameters! {
    /// The class-conditional GANs' parameters. Their papers are about images, and give no defaults for tables.
    pub(crate) struct Conditioned
    with sizes: GanSizes [g_hidden = Widths(vec![96]), d_hidden = Widths(vec![96])],
    schedule: Schedule [batch = 64, learning_rate = 1e-3], encoding: Encoding {
        /// The weight of the class term in the generator's loss. The papers have 1, at which a minority with two
        /// modes loses one.
        class_weight: f64 = 0.05 => above(0);
    }
}

impl Conditioned {
    pub(super) fn stacked(self, fake_classes: bool) -> Stacked {
        let Self { sizes, schedule, encoding, class_weight } = self;
        OnePass { architecture: Architecture::Conditional { sizes, fake_classes, class_weight }, schedule, encoding }
            .into()
    }
}
