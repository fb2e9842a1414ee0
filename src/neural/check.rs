//! Small trials that show whether a device computes what it should.

use ndarray::Array2;
use rand::Rng as _;
use rand_distr::StandardNormal;

use super::{
    Activation, Adversaries, ElmEncoder, GanLoss, Optimiser, Recipe, Schedule, Trained, Trainee, solve_elm, train_stack,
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

fn train(recipe: &Recipe, schedule: &Schedule, classes: Vec<Array2<f32>>, device: Device) -> Result<Trained> {
    train_stack(recipe, schedule, &[&Trainee { classes, seed: Seed(0) }], device, &Deadline::default()).remove(0)
}

/// Trains a GAN on rows around 1, and returns how far the mean of its rows is from that. Untrained, it is near 1.
pub(crate) fn training_error(device: Device) -> Result<f64> {
    let (sizes, schedule) = (Adversaries::default(), Schedule { steps: 600, ..Schedule::default() });
    let noise = gaussian(1000, sizes.noise_dim, 1);
    let trained =
        train(&Recipe::Gan(sizes, GanLoss::NonSaturating), &schedule, vec![gaussian(500, WIDTH, 2) + 1.0], device)?;
    Ok(f64::from((trained.decoder.decode(noise.view()).mean().unwrap_or(0.0) - 1.0).abs()))
}

/// The largest difference between the CPU and `device`: in an ELM's solution, and in any kind of network's weights
/// after one step.
pub(crate) fn disagreement(device: Device) -> Result<[f64; 2]> {
    let [rows, weights, bias] =
        [(200, WIDTH), (WIDTH, 16), (1, 16)].map(|(r, c)| gaussian(r, c, r as u64).mapv(f64::from));
    let encoder = ElmEncoder { weights, bias, activation: Activation::Sigmoid };
    let solve = |device| solve_elm(&encoder, rows.view(), 1000.0, device, &Deadline::default());
    let elm = (solve(Device::Cpu)? - solve(device)?).fold(0.0, |most: f64, difference| most.max(difference.abs()));

    // Adam's first step has the same size whatever the gradient, so it would hide an error.
    let schedule = Schedule { steps: 1, optimizer: Optimiser::Sgd, learning_rate: 0.5, ..Schedule::default() };
    let mut step = 0.0f32;
    for (recipe, classes) in [
        (Recipe::Gan(Adversaries::default(), GanLoss::NonSaturating), 1),
        (Recipe::Conditional { sizes: Adversaries::default(), fake_classes: true, class_weight: 0.3 }, 2),
        (Recipe::Wasserstein { sizes: Adversaries::default(), penalty: 10.0 }, 1),
        (Recipe::Vae { latent: 3, hidden: 16 }, 1),
    ] {
        let weights =
            |device| train(&recipe, &schedule, (0..classes).map(|c| gaussian(50, WIDTH, c)).collect(), device);
        let (here, there) = (weights(Device::Cpu)?.decoder.0, weights(device)?.decoder.0);
        step = here.iter().flatten().zip(there.iter().flatten()).fold(step, |most, (a, b)| most.max((a - b).abs()));
    }
    Ok([elm, f64::from(step)])
}
