//! The kinds of network, their sizes, and how they are trained.

use serde::{Deserialize, Serialize};

use crate::method::{above, at_least, at_most, below, only_with};

crate::choice! {
    /// How gradients become updates.
    #[derive(Serialize, Deserialize)]
    pub(crate) enum Optimiser { Adam = "adam", Sgd = "sgd" }
}

crate::choice! {
    /// What a GAN's generator minimises.
    #[derive(Serialize, Deserialize)]
    pub(crate) enum GanLoss { NonSaturating = "non_saturating", Minimax = "minimax" }
}

crate::choice! {
    /// The function of an ELM's hidden units.
    #[derive(Serialize, Deserialize)]
    pub(crate) enum Activation { Sigmoid = "sigmoid", Tanh = "tanh", Relu = "relu" }
}

crate::parameters! {
    /// How a network is trained.
    #[derive(Serialize, Deserialize)]
    pub(crate) struct Schedule {
        /// Updates of the generator or decoder.
        steps: usize = 1500 => at_least(1), at_most(1e9);
        /// Rows in each training batch.
        batch: usize = 32 => at_least(1), at_most(4096);
        /// The update rule.
        optimizer: Optimiser = Optimiser::Adam;
        /// The optimiser's step size.
        learning_rate: f64 = 2e-3 => above(0);
        /// Adam's decay of the mean gradient.
        beta1: f64 = 0.5 => at_least(0), below(1), only_with("optimizer", &["adam"]);
        /// Rows come from a moving average of the generator's weights with this decay; 0 uses the last weights.
        ema: f64 = 0.99 => at_least(0), below(1);
    }
}

crate::parameters! {
    /// The sizes of a GAN's two networks.
    #[derive(Serialize, Deserialize)]
    pub(crate) struct GanSizes {
        /// Dimensions of the generator's noise.
        noise_dim: usize = 32 => at_least(1), at_most(4096);
        /// Hidden units of the generator.
        g_hidden: usize = 64 => at_least(1), at_most(4096);
        /// Hidden units of the discriminator.
        d_hidden: usize = 32 => at_least(1), at_most(4096);
        /// Discriminator updates for each update of the generator.
        d_steps: usize = 1 => at_least(1), at_most(1000);
    }
}

/// A kind of generative model, with its sizes.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) enum Architecture {
    Gan(GanSizes, GanLoss),
    /// AC-GAN, or with `fake_classes` MFC-GAN.
    Conditional {
        sizes: GanSizes,
        fake_classes: bool,
        /// Of the class term in the generator's loss.
        class_weight: f64,
    },
    Wasserstein {
        sizes: GanSizes,
        penalty: f64,
    },
    Vae {
        latent: usize,
        hidden: usize,
    },
}

impl Architecture {
    pub(crate) fn noise_dim(&self) -> usize {
        match self {
            Self::Gan(sizes, _) | Self::Conditional { sizes, .. } | Self::Wasserstein { sizes, .. } => sizes.noise_dim,
            Self::Vae { latent, .. } => *latent,
        }
    }

    /// Roughly the multiplications that a step spends on each of its rows, which have `width` features.
    pub(crate) fn multiplications_per_row(&self, width: usize) -> usize {
        match self {
            Self::Gan(sizes, _) | Self::Conditional { sizes, .. } | Self::Wasserstein { sizes, .. } => {
                let weights = (sizes.noise_dim + width) * sizes.g_hidden + width * sizes.d_hidden;
                let passes = 3 + sizes.d_steps;
                weights * passes
            }
            Self::Vae { latent, hidden } => {
                let weights = (2 * width + 3 * latent) * hidden;
                weights * 3
            }
        }
    }
}
