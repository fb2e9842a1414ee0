use super::{ac_gan::Conditioned, stacked::Stacked};

crate::method! {
    name: "mfc_gan", cite: "Ali-Gombe and Elyan 2019",
    /// Like `ac_gan`, but the discriminator has a real and a fake label for each class.
    pub(crate) struct MfcGan with networks: Conditioned {}
}

impl From<MfcGan> for Stacked {
    fn from(method: MfcGan) -> Self {
        method.networks.stacked(true)
    }
}
