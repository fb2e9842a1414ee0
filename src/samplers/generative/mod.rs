//! Over-samplers that learn a generative model. Their training loops are in `neural`.

mod ac_gan;
pub(crate) mod elm_ae;
pub(crate) mod gan;
mod mfc_gan;
mod scaling;
mod stacked;
pub(crate) mod vae;
mod wgan_gp;

pub(crate) use stacked::{Learned, Request, Stacked};

use super::kind::{SamplerKind, over, stacked};
use crate::method::Method;

/// In the order that `list` shows them.
pub(super) fn all() -> Vec<Method<SamplerKind>> {
    vec![
        over::<elm_ae::ElmAe>(),
        stacked::<gan::Gan>(),
        stacked::<ac_gan::AcGan>(),
        stacked::<mfc_gan::MfcGan>(),
        stacked::<wgan_gp::WganGp>(),
        stacked::<vae::Vae>(),
    ]
}
