//! What to train and what comes back, in plain arrays.

use std::path::PathBuf;

use ndarray::{Array1, Array2, ArrayView2};
use serde::{Deserialize, Serialize};

use crate::{
    method::{above, at_least, at_most, below, only_with},
    numeric::Seed,
};

/// The slope of every hidden unit below zero.
pub(super) const LEAK: f32 = 0.2;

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
    pub(crate) struct Adversaries {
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
pub(crate) enum Recipe {
    Gan(Adversaries, GanLoss),
    /// AC-GAN, or with `fake_classes` MFC-GAN.
    Conditional {
        sizes: Adversaries,
        fake_classes: bool,
        /// Of the class term in the generator's loss.
        class_weight: f64,
    },
    Wasserstein {
        sizes: Adversaries,
        penalty: f64,
    },
    Vae {
        latent: usize,
        hidden: usize,
    },
}

impl Recipe {
    pub(crate) fn noise_dim(&self) -> usize {
        match self {
            Self::Gan(sizes, _) | Self::Conditional { sizes, .. } | Self::Wasserstein { sizes, .. } => sizes.noise_dim,
            Self::Vae { latent, .. } => *latent,
        }
    }

    /// Roughly the weights of one model for rows of `width` features, and the passes through them in a step.
    pub(crate) fn size(&self, width: usize) -> (usize, usize) {
        match self {
            Self::Gan(sizes, _) | Self::Conditional { sizes, .. } | Self::Wasserstein { sizes, .. } => {
                ((sizes.noise_dim + width) * sizes.g_hidden + width * sizes.d_hidden, 3 + sizes.d_steps)
            }
            Self::Vae { latent, hidden } => ((2 * width + 3 * latent) * hidden, 3),
        }
    }
}

/// One model's training data.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Trainee {
    /// Scaled rows, by class. Batches draw equally from each class that has rows.
    pub classes: Vec<Array2<f32>>,
    pub seed: Seed,
}

#[cfg(feature = "neural")]
impl Trainee {
    pub(crate) fn width(&self) -> usize {
        self.classes[0].ncols()
    }
}

/// A loss at some of the training steps.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct LossCurve {
    pub name: String,
    pub steps: Vec<usize>,
    pub values: Vec<f32>,
}

/// One trained model, taken out of its stack.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Trained {
    pub decoder: Decoder,
    /// A VAE's learned deviation per feature.
    pub deviation: Option<Array1<f32>>,
    pub losses: Vec<LossCurve>,
}

/// The network that turns noise into rows: the weights and bias of its hidden layer, then of its output.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Decoder(pub(super) [Array2<f32>; 4]);

impl Decoder {
    pub(crate) fn inputs(&self) -> usize {
        self.0[0].nrows()
    }

    pub(crate) fn decode(&self, noise: ArrayView2<f32>) -> Array2<f32> {
        let [w1, b1, w2, b2] = &self.0;
        (noise.dot(w1) + b1).mapv_into(|unit| unit.max(LEAK * unit)).dot(w2) + b2
    }
}

/// The fixed, random hidden layer of an extreme learning machine.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct ElmEncoder {
    pub weights: Array2<f64>,
    /// One row.
    pub bias: Array2<f64>,
    pub activation: Activation,
}

/// The libtorch that a process has loaded.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Libtorch {
    pub version: String,
    pub folder: Option<PathBuf>,
}
