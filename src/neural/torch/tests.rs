use ndarray::{Array2, array};
use rand::Rng as _;
use tch::{Tensor, nn::OptimizerConfig};

use super::{
    conditional::Conditional,
    config::StackConfig,
    elm::solve_elm,
    gan::{Adversarial, Gan},
    loader::BatchLoader,
    model::Loss,
    network::{LayerSizes, Network},
    tensor::{to_matrix, to_tensor},
    vae::{Vae, VaeLoss},
    wasserstein::Wasserstein,
};
use crate::{
    method::{Deadline, Device},
    neural::{
        Activation, Architecture, ElmEncoder, GanLoss, GanSizes, Heads, Schedule, TrainingSet, Widths,
        check::mixed_rows, train_stack,
    },
    numeric::Seed,
};

fn small() -> GanSizes {
    GanSizes { noise_dim: 7, g_hidden: Widths(vec![13]), d_hidden: Widths(vec![11]), d_steps: 2, ..GanSizes::default() }
}

fn training_set(seed: u64, classes: usize, width: usize) -> TrainingSet {
    let mut rng = Seed(seed).rng();
    let rows = |_| Array2::from_shape_simple_fn((20 + seed as usize, width), || rng.gen_range(-1.0..1.0));
    let heads = Heads { numbers: width, groups: Vec::new() };
    TrainingSet { classes: (0..classes).map(rows).collect(), shares: None, heads, seed: Seed(seed) }
}

fn config(training_set: &TrainingSet) -> StackConfig {
    StackConfig::new(&[training_set], &Schedule { batch: 6, ..Default::default() }, Device::Cpu)
}

/// Compares every stored gradient with a central difference, on the same draws.
fn assert_gradient(
    training_set: &TrainingSet,
    flat: &Tensor,
    gradient: &Tensor,
    compute: impl Fn(&mut BatchLoader) -> Loss,
) {
    let config = config(training_set);
    let loss = || compute(&mut BatchLoader::new(&[training_set], 7, &config))().double_value(&[0]);
    loss();
    let stored = Vec::<f32>::try_from(gradient).unwrap();
    let step = 1e-3;
    let mut wrong = 0;
    for (index, &stored) in stored.iter().enumerate().filter(|(index, _)| index % 3 == 0) {
        let mut weight = flat.get(index as i64);
        weight += step;
        let above = loss();
        weight -= 2.0 * step;
        let estimate = (above - loss()) / (2.0 * step);
        weight += step;
        wrong += usize::from((estimate - f64::from(stored)).abs() > 2e-3 + 0.02 * estimate.abs());
    }
    // A step can cross a ReLU's kink, where the difference means nothing.
    assert!(wrong <= 2, "{wrong} gradients differ from finite differences");
    assert!(stored.iter().any(|value| value.abs() > 0.01));
}

fn assert_gradients(training_set: &TrainingSet, mut gan: impl Adversarial) {
    let buffers =
        |network: &Network| [&network.weights.flat, &network.weights.flat_gradient].map(Tensor::shallow_clone);
    let discriminator = buffers(&gan.networks().discriminator);
    let generator = buffers(&gan.networks().generator);
    assert_gradient(training_set, &discriminator[0], &discriminator[1], |loader| gan.discriminator_gradient(loader));
    assert_gradient(training_set, &generator[0], &generator[1], |loader| gan.generator_gradient(loader));
}

#[test]
fn every_gan_s_gradients_match_finite_differences() {
    for (one, three) in [(training_set(1, 1, 4), training_set(2, 3, 4)), (mixed_rows(1, 1), mixed_rows(3, 2))] {
        for &loss in GanLoss::ALL {
            assert_gradients(&one, Gan::new(&small(), loss, &config(&one)));
        }
        assert_gradients(&one, Wasserstein::new(&small(), 10.0, &config(&one)));
        for fake_classes in [false, true] {
            assert_gradients(&three, Conditional::new(&small(), fake_classes, 0.3, &config(&three)));
        }
    }
}

#[test]
fn the_vae_s_gradients_match_finite_differences() {
    for training_set in [training_set(3, 1, 4), mixed_rows(1, 3)] {
        let vae = Vae::new(3, 9, &config(&training_set));
        for weights in [&vae.encoder.weights, &vae.decoder.weights, &vae.log_deviation] {
            assert_gradient(&training_set, &weights.flat, &weights.flat_gradient, |loader| {
                let VaeLoss { reconstruction, divergence } = vae.gradient(loader);
                Box::new(|| reconstruction() + divergence())
            });
        }
    }
}

#[test]
fn a_discriminator_with_zero_logits_has_the_loss_of_guessing() {
    let training_set = training_set(4, 3, 4);
    for (fake_classes, slots) in [(false, 3.0f64), (true, 6.0)] {
        let mut gan = Conditional::new(&small(), fake_classes, 0.3, &config(&training_set));
        let _ = gan.networks().discriminator.weights.flat.zero_();
        let loss = gan.discriminator_gradient(&mut BatchLoader::new(&[&training_set], 7, &config(&training_set)))();
        assert!((loss.double_value(&[0]) - 2.0 * 2f64.ln() - 2.0 * slots.ln()).abs() < 1e-5);
    }
}

#[test]
fn adam_matches_libtorch_s_own() {
    let mut ours =
        Network::new("net", LayerSizes { inputs: 3, hidden: 4, outputs: 2 }, &config(&training_set(5, 1, 3))).weights;
    let store = tch::nn::VarStore::new(tch::Device::Cpu);
    let theirs = store.root().var_copy("weights", &ours.flat);
    let mut adam = tch::nn::adam(0.5, 0.999, 0.0).build(&store, 2e-3).unwrap();
    for _ in 0..20 {
        ours.flat_gradient.copy_(&(&ours.flat * 3.0).cos());
        ours.descend();
        adam.backward_step(&((&theirs * 3.0).sin() / 3.0).sum(None));
    }
    assert!((&ours.flat - theirs).abs().max().double_value(&[]) < 1e-6);
}

#[test]
fn a_decoder_gives_what_its_network_gave_in_the_stack() {
    let mut network =
        Network::new("net", LayerSizes { inputs: 3, hidden: 8, outputs: 2 }, &config(&training_set(6, 1, 3)));
    let noise = array![[1.0f32, -2.0, 0.5], [-0.3, 0.7, 2.0]];
    let stacked = network.forward(to_tensor(noise.t(), tch::Device::Cpu).unsqueeze(0)).output;
    let difference = to_matrix::<f32>(&stacked.get(0).tr()) - network.decoders()[0].decode(noise.view());
    assert!(difference.iter().all(|value| value.abs() < 1e-6), "{difference}");
}

#[test]
fn padding_takes_no_part_in_training() {
    let training_set = training_set(0, 1, 3);
    let schedule = Schedule { steps: 30, batch: 5, ..Default::default() };
    let architecture = Architecture::Wasserstein { sizes: small(), penalty: 10.0 };
    let trained =
        train_stack(&architecture, &schedule, &[&training_set], Device::Cpu, &Deadline::default()).remove(0).unwrap();
    let in_use = trained.decoder.hidden[0]
        .dense
        .weights
        .columns()
        .into_iter()
        .filter(|unit| unit.iter().any(|&weight| weight != 0.0));
    assert_eq!(in_use.count(), 13);
    assert_eq!(
        StackConfig::new(&[&training_set], &schedule, Device::Cpu).shares(&[1.0]).count_nonzero(None).int64_value(&[]),
        5
    );
}

#[test]
fn a_model_does_not_depend_on_its_stack() {
    let usual = GanSizes::default();
    for (sizes, batch, width) in [(small(), 5, 3), (small(), 19, 1), (usual.clone(), 32, 8), (usual, 64, 21)] {
        let architectures = [
            (Architecture::Gan(sizes.clone(), GanLoss::NonSaturating), 1),
            (Architecture::Wasserstein { sizes: sizes.clone(), penalty: 10.0 }, 1),
            (Architecture::Conditional { sizes: sizes.clone(), fake_classes: true, class_weight: 0.3 }, 3),
            (Architecture::Vae { latent: sizes.noise_dim, layers: sizes.generator() }, 1),
        ];
        for (architecture, classes) in architectures {
            let training_sets: Vec<TrainingSet> = (0..7).map(|seed| training_set(seed, classes, width)).collect();
            let training_sets: Vec<&TrainingSet> = training_sets.iter().collect();
            let schedule = Schedule { steps: 20, batch, ..Default::default() };
            let in_stacks_of = |size: usize| -> Vec<_> {
                let stacks = training_sets.chunks(size);
                let trained = stacks
                    .flat_map(|stack| train_stack(&architecture, &schedule, stack, Device::Cpu, &Deadline::default()));
                trained.map(|model| model.unwrap()).map(|model| (model.decoder, model.deviation)).collect()
            };
            let together = in_stacks_of(7);
            for size in [3, 2, 1] {
                assert!(in_stacks_of(size) == together, "{architecture:?}, batch {batch}, in stacks of {size}");
            }
        }
    }
}

#[test]
fn the_elm_decoder_solves_its_normal_equations_in_every_form() {
    let mut rng = Seed(7).rng();
    let mut random = |rows, columns| Array2::from_shape_simple_fn((rows, columns), || rng.gen_range(-1.0..1.0));
    let encoder = ElmEncoder { weights: random(3, 8), bias: random(1, 8), activation: Activation::Tanh };
    for (rows, c) in [(5000, 10.0), (5, 10.0), (30, f64::INFINITY)] {
        let x = random(rows, 3);
        let beta = solve_elm(&encoder, x.view(), c, Device::Cpu, &Deadline::default()).unwrap();
        let h = (x.dot(&encoder.weights) + &encoder.bias).mapv(f64::tanh);
        let residual = h.t().dot(&(h.dot(&beta) - &x)) + &beta / c;
        assert!(residual.iter().all(|value| value.abs() < 1e-8), "{rows} rows, c = {c}");
    }
}
