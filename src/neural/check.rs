//! Small trials that show whether a device computes what it should.

use ndarray::Array2;
use rand::Rng as _;
use rand_distr::StandardNormal;

use super::{
    arrays::{ElmEncoder, Heads, TrainedModel, TrainingSet},
    dispatch::{solve_elm, train_stack},
    layers::{LayerStyle, Layers, Nonlinearity, Normalisation, Widths},
    parameters::{Activation, Architecture, GanLoss, GanSizes, Optimiser, Schedule},
};
use crate::{
    Result,
    method::{Deadline, Device},
    numeric::{Seed, first_largest},
};

const WIDTH: usize = 4;

fn gaussian(rows: usize, columns: usize, seed: u64) -> Array2<f32> {
    let mut rng = Seed(seed).rng();
    Array2::from_shape_simple_fn((rows, columns), || rng.sample(StandardNormal))
}

fn train(architecture: &Architecture, schedule: &Schedule, set: &TrainingSet, device: Device) -> Result<TrainedModel> {
    train_stack(architecture, schedule, &[set], device, &Deadline::default()).remove(0)
}

/// Two numbers, and groups of 2, 2 and 3.
pub(super) fn mixed_rows(classes: usize, seed: u64) -> TrainingSet {
    let heads = Heads { numbers: 2, groups: vec![2, 2, 3] };
    let class = |class: usize| {
        let mut rows = gaussian(40 + seed as usize, heads.width(), 10 * seed + class as u64) * 0.4;
        for mut row in rows.rows_mut() {
            for group in heads.ranges() {
                let category = group.start + first_largest(group.clone().map(|column| f64::from(row[column])));
                group.for_each(|column| row[column] = f32::from(column == category));
            }
        }
        rows
    };
    TrainingSet { classes: (0..classes).map(class).collect(), shares: None, heads, seed: Seed(seed) }
}

/// A small model of every kind, shallow and deep, and the number of classes that it learns.
pub(super) fn every_architecture() -> Vec<(Architecture, usize)> {
    let deep = |normalisation| LayerStyle { activation: Nonlinearity::Silu, normalisation, dropout: 0.1 };
    let shallow = Layers { widths: Widths(vec![16]), style: LayerStyle::default() };
    let [by_layer, by_batch] = [Normalisation::Layer, Normalisation::Batch]
        .map(|normalisation| Layers { widths: Widths(vec![12, 8]), style: deep(normalisation) });
    let sizes = |layers: &Layers| GanSizes {
        noise_dim: 7,
        g_hidden: layers.widths.clone(),
        style: layers.style.clone(),
        ..GanSizes::default()
    };
    let mut all = vec![
        (Architecture::Flow(by_layer.clone()), 2),
        (Architecture::Diffusion { layers: by_layer.clone(), levels: 10 }, 2),
        (Architecture::Ctgan { sizes: sizes(&by_batch), pack: 4, penalty: 10.0 }, 1),
        (Architecture::Tvae { latent: 3, layers: by_batch }, 1),
    ];
    for layers in [shallow, by_layer] {
        all.extend([
            (Architecture::Gan(sizes(&layers), GanLoss::NonSaturating), 1),
            (Architecture::Conditional { sizes: sizes(&layers), fake_classes: true, class_weight: 0.3 }, 2),
            (Architecture::Wasserstein { sizes: sizes(&layers), penalty: 10.0 }, 1),
            (Architecture::Vae { latent: 3, layers }, 1),
        ]);
    }
    all
}

/// Trains a GAN on rows around 1, and returns how far the mean of its rows is from that. Untrained, it is near 1.
pub(crate) fn training_error(device: Device) -> Result<f64> {
    let sizes = GanSizes::default();
    let schedule = Schedule { steps: 600, ..Schedule::default() };
    let noise = gaussian(1000, sizes.noise_dim, 1);
    let heads = Heads { numbers: WIDTH, groups: Vec::new() };
    let set = TrainingSet { classes: vec![gaussian(500, WIDTH, 2) + 1.0], shares: None, heads, seed: Seed(0) };
    let trained = train(&Architecture::Gan(sizes, GanLoss::NonSaturating), &schedule, &set, device)?;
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
    let schedule = Schedule { steps: 1, optimizer: Optimiser::Sgd, learning_rate: 0.1, ..Schedule::default() };
    let mut step = 0.0f32;
    for (architecture, classes) in every_architecture() {
        let weights = |device| train(&architecture, &schedule, &mixed_rows(classes, 0), device);
        let here = weights(Device::Cpu)?.decoder;
        let there = weights(device)?.decoder;
        for (a, b) in here.parameters().zip(there.parameters()) {
            step = step.max((a - b).abs());
        }
    }
    Ok(Disagreement { elm, step: f64::from(step) })
}
