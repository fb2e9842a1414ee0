use ndarray::array;
use tch::Tensor;

use super::{
    super::{config::StackConfig, tensor::to_matrix, train::train_deep, weights::Descent},
    Draws,
    ctgan::Conditions,
    gan::critic_loss,
    mlp::{Mlp, Shape, descend},
};
use crate::{
    method::{Deadline, Device},
    neural::{
        Heads, LayerStyle, Layers, Nonlinearity, Normalisation, Schedule, TrainingSet, Widths,
        check::{every_architecture, mixed_rows},
        parameters::Optimiser,
        train_stack,
    },
    numeric::Seed,
};

fn network(activation: Nonlinearity, normalisation: Normalisation, keeps_inputs: bool) -> (Mlp, Draws) {
    let set = mixed_rows(1, 0);
    let config = StackConfig::new(&[&set], &Schedule { ema: 0.0, ..Schedule::default() }, Device::Cpu);
    let layers = Layers { widths: Widths(vec![6, 5]), style: LayerStyle { activation, normalisation, dropout: 0.0 } };
    let shape = Shape { keeps_inputs, ..Shape::plain(9, &layers, 1) };
    (Mlp::new("net", shape, Descent::PLAIN, &config), Draws::new(&[&set], &config))
}

#[test]
fn a_decoder_gives_what_its_network_gave_in_training() {
    for (&activation, keeps_inputs) in Nonlinearity::ALL.iter().zip([false, true, false, true]) {
        for &normalisation in Normalisation::ALL {
            let (mut network, mut draws) = network(activation, normalisation, keeps_inputs);
            let (rows, _) = draws.real();
            for _ in 0..20 {
                descend(&network.forward(&rows, &mut draws), &mut [&mut network.parameters]);
            }
            // Lets the running statistics reach this batch's.
            let output = (0..150).map(|_| network.forward(&rows, &mut draws)).fold(Tensor::new(), |_, last| last);
            let decoded = network.finish()[0].decoder.decode(to_matrix(&rows.get(0)).view());
            let difference = to_matrix::<f32>(&output.get(0)) - decoded;
            assert!(difference.iter().all(|value| value.abs() < 1e-4), "{activation:?}, {normalisation:?}");
        }
    }
}

#[test]
fn the_penalised_critic_s_gradient_matches_finite_differences() {
    for (activation, normalisation) in
        [(Nonlinearity::LeakyRelu, Normalisation::None), (Nonlinearity::Silu, Normalisation::Layer)]
    {
        let (mut critic, _) = network(activation, normalisation, false);
        let loss = |critic: &Mlp| {
            let (_, mut draws) = network(activation, normalisation, false);
            critic_loss(critic, &draws.real().0.narrow(1, 0, 4), &draws.normal(4, 9), 10.0, &mut draws)
        };
        let mut estimates = Vec::new();
        for index in 0..20 {
            let mut weight = critic.parameters.weights.flat.get(index);
            let [above, below, _] = [1e-3, -2e-3, 1e-3].map(|step| {
                weight += step;
                loss(&critic).double_value(&[0])
            });
            estimates.push((above - below) / 2e-3);
        }
        descend(&loss(&critic), &mut [&mut critic.parameters]);
        let stored = Vec::<f32>::try_from(&critic.parameters.weights.flat_gradient).unwrap();
        let wrong = estimates.iter().zip(stored).filter(|(a, b)| (*a - f64::from(*b)).abs() > 5e-3 + 0.03 * a.abs());
        // A step can cross a ReLU's kink, where the difference means nothing.
        assert!(wrong.count() <= 2 && estimates.iter().any(|estimate| estimate.abs() > 0.05), "{estimates:?}");
    }
}

#[test]
fn a_model_is_the_same_alone_and_in_a_stack() {
    let schedule = Schedule { steps: 3, batch: 10, optimizer: Optimiser::Sgd, ..Schedule::default() };
    let deadline = Deadline::default();
    for (architecture, classes) in every_architecture() {
        let sets = [0, 1, 2].map(|seed| mixed_rows(classes, seed));
        let last = |stack: &[&TrainingSet]| train_stack(&architecture, &schedule, stack, Device::Cpu, &deadline).pop();
        assert!(last(&sets.each_ref()).unwrap().unwrap() == last(&[&sets[2]]).unwrap().unwrap(), "{architecture:?}");

        // The route that a GPU takes, which may round differently.
        let [alone, stacked] = [&[&sets[2]][..], &sets.each_ref()].map(|stack| {
            train_deep(&architecture, &schedule, stack, Device::Cpu, &deadline).unwrap().pop().unwrap().unwrap().decoder
        });
        assert!(alone.parameters().zip(stacked.parameters()).all(|(a, b)| (a - b).abs() < 1e-5), "{architecture:?}");
    }
}

#[test]
fn a_loss_that_is_not_finite_fails_its_own_model_only() {
    let schedule = Schedule { steps: 2, ..Schedule::default() };
    for (architecture, classes) in every_architecture() {
        let [mut broken, sound] = [0, 1].map(|seed| mixed_rows(classes, seed));
        broken.classes[0].column_mut(0).fill(f32::NAN);
        let trained = train_deep(&architecture, &schedule, &[&broken, &sound], Device::Cpu, &Deadline::default());
        let trained = trained.unwrap();
        assert!(trained[0].as_ref().is_err_and(|error| error.to_string().contains("diverged")), "{architecture:?}");
        assert_eq!(trained[1].as_ref().unwrap().losses[1].steps, [1, 2]);
    }
}

#[test]
fn ctgan_asks_for_categories_by_the_logarithm_of_their_counts() {
    // ln(1 + 1) : ln(1 + 7) is 1 : 3.
    let rows = array![[1.0f32, 0.0], [0.0, 1.0]].select(ndarray::Axis(0), &[0, 1, 1, 1, 1, 1, 1, 1]);
    let heads = Heads { numbers: 0, groups: vec![2] };
    let mut conditions = Conditions::new(&TrainingSet { classes: vec![rows], shares: None, heads, seed: Seed(0) }, 0);
    assert!(((0..10_000).map(|_| conditions.slot()).sum::<i64>() - 7500).abs() < 150);
}
