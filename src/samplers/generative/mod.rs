//! Over-samplers that learn a generative model. Their training loops are in `neural`.

pub(super) mod ac_gan;
pub(crate) mod elm_ae;
pub(crate) mod gan;
pub(super) mod mfc_gan;
mod scaling;
mod stacked;
pub(crate) mod vae;
pub(super) mod wgan_gp;

pub(crate) use stacked::{FitRequest, Learned, Stacked};
