//! Small trials that show whether a device computes what it should.

use ndarray::Array2;
use rand::Rng as _;
use rand_distr::StandardNormal;

use super::{
    arrays::{ElmEncoder, TrainedModel, TrainingSet},
    dispatch::{solve_elm, train_stack},
    parameters::{Activation, Architecture, GanLoss, GanSizes, Optimiser, Schedule},
};
use crate::{
    Result,
    method::{Deadline, Device},
    numeric::Seed,
};

const WIDTH: usize = 4;

fn gaussian(rows: usize, columns: usize, seed: u64) -> Array2<f32> {
    let mut rng = Seed(seed).rng();
    Array2::from_shape_simple_fn((rows, columns), || rng.sample(StandardNormal))
}

fn train(
    architecture: &Architecture,
    schedule: &Schedule,
    classes: Vec<Array2<f32>>,
    device: Device,
) -> Result<TrainedModel> {
    train_stack(architecture, schedule, &[&TrainingSet { classes, seed: Seed(0) }], device, &Deadline::default())
        .remove(0)
}

/// Trains a GAN on rows around 1, and returns how far the mean of its rows is from that. Untrained, it is near 1.
pub(crate) fn training_error(device: Device) -> Result<f64> {
    let sizes = GanSizes::default();
    let schedule = Schedule { steps: 600, ..Schedule::default() };
    let noise = gaussian(1000, sizes.noise_dim, 1);
    let rows = gaussian(500, WIDTH, 2) + 1.0;
    let trained = train(&Architecture::Gan(sizes, GanLoss::NonSaturating), &schedule, vec![rows], device)?;
    let mean = trained.decoder.decode(noise.view()).mean().unwrap_or(0.0);
    Ok(f64::from((mean - 1.0).abs()))
}

/// The largest differences between the CPU and another device.
pub(crate) struct Disagreement {
    /// In an ELM's solution.
    pub elm: f64,
    /// In any kind of network's weights after one step.
    pub step: f64,
}

pub(crate) fn disagreement(device: Device) -> Result<Disagreement> {
    let matrix = |rows, columns| gaussian(rows, columns, rows as u64).mapv(f64::from);
    let rows = matrix(200, WIDTH);
    let encoder = ElmEncoder { weights: matrix(WIDTH, 16), bias: matrix(1, 16), activation: Activation::Sigmoid };
    let solve = |device| solve_elm(&encoder, rows.view(), 1000.0, device, &Deadline::default());
    let elm = (solve(Device::Cpu)? - solve(device)?).fold(0.0, |most: f64, difference| most.max(difference.abs()));

    // Adam's first step has the same size whatever the gradient, so it would hide an error.
    let schedule = Schedule { steps: 1, optimizer: Optimiser::Sgd, learning_rate: 0.5, ..Schedule::default() };
    let mut step = 0.0f32;
    for (architecture, classes) in [
        (Architecture::Gan(GanSizes::default(), GanLoss::NonSaturating), 1),
        (Architecture::Conditional { sizes: GanSizes::default(), fake_classes: true, class_weight: 0.3 }, 2),
        (Architecture::Wasserstein { sizes: GanSizes::default(), penalty: 10.0 }, 1),
        (Architecture::Vae { latent: 3, hidden: 16 }, 1),
    ] {
        let weights =
            |device| train(&architecture, &schedule, (0..classes).map(|c| gaussian(50, WIDTH, c)).collect(), device);
        let here = weights(Device::Cpu)?.decoder;
        let there = weights(device)?.decoder;
        for (a, b) in here.parameters().zip(there.parameters()) {
            step = step.max((a - b).abs());
        }
    }
    Ok(Disagreement { elm, step: f64::from(step) })
}
