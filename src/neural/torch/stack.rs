//! The one training loop that every stacked model runs in.

use ndarray::Array1;
use tch::Tensor;

use super::{LANES, conditional::Conditional, draws::Draws, gan::Gan, to_matrix, vae::Vae, wasserstein::Wasserstein};
use crate::{
    Error, Result,
    method::Deadline,
    neural::{Device, LossCurve, Recipe, Schedule, Trained, Trainee, recipe::Decoder},
    numeric::Seed,
};

const CURVE_POINTS: usize = 100;

/// What the models of a stack have in common, and their seeds.
pub(super) struct Setting {
    pub seeds: Vec<Seed>,
    pub width: usize,
    pub classes: usize,
    pub schedule: Schedule,
    pub device: tch::Device,
}

impl Setting {
    pub(super) fn new(stack: &[&Trainee], schedule: &Schedule, device: Device) -> Self {
        Self {
            seeds: stack.iter().map(|trainee| trainee.seed).collect(),
            width: stack[0].width(),
            classes: stack[0].classes.len(),
            schedule: schedule.clone(),
            device: super::enter(device),
        }
    }

    pub(super) fn models(&self) -> i64 {
        self.seeds.len() as i64
    }

    /// The rows of a batch, with its padding.
    pub(super) fn batch(&self) -> i64 {
        self.schedule.batch.next_multiple_of(LANES) as i64
    }

    /// `[1, 1, rows]` for one batch per factor: that factor times each row's share of its batch's mean. Padding has
    /// no share.
    pub(super) fn shares(&self, factors: &[f32]) -> Tensor {
        let rows = self.schedule.batch;
        let shares = |&factor: &f32| {
            (0..self.batch() as usize).map(move |row| if row < rows { factor / rows as f32 } else { 0.0 })
        };
        Tensor::from_slice(&factors.iter().flat_map(shares).collect::<Vec<_>>()).view([1, 1, -1]).to(self.device)
    }
}

/// A loss per model, computed only at the few steps that record it.
pub(super) type Loss = Box<dyn FnOnce() -> Tensor>;

pub(super) trait Stack {
    fn loss_names(&self) -> [&'static str; 2] {
        ["discriminator", "generator"]
    }

    /// Updates every model once.
    fn step(&mut self, draws: &mut Draws) -> [Loss; 2];

    /// Each model's decoder, and the deviation of the noise on its output if it has any.
    fn finish(&mut self) -> Vec<(Decoder, Option<Array1<f32>>)>;
}

/// Trains a model per trainee. They must agree in width and number of classes.
pub(crate) fn train_stack(
    recipe: &Recipe,
    schedule: &Schedule,
    stack: &[&Trainee],
    device: Device,
    deadline: &Deadline,
) -> Result<Vec<Result<Trained>>> {
    if let (&[only], Device::Cpu) = (stack, device) {
        // A stack of one would take another route through libtorch, which rounds differently.
        return Ok(train_stack(recipe, schedule, &[only, only], device, deadline)?.split_off(1));
    }
    let setting = Setting::new(stack, schedule, device);
    let mut draws = Draws::new(stack, recipe.noise_dim(), &setting);
    let mut models: Box<dyn Stack> = match recipe {
        Recipe::Gan(sizes, loss) => Box::new(Gan::new(sizes, *loss, &setting)),
        Recipe::Conditional { sizes, fake_classes, class_weight } => {
            Box::new(Conditional::new(sizes, *fake_classes, *class_weight, &setting))
        }
        Recipe::Wasserstein { sizes, penalty } => Box::new(Wasserstein::new(sizes, *penalty, &setting)),
        Recipe::Vae { latent, hidden } => Box::new(Vae::new(*latent, *hidden, &setting)),
    };

    let (mut recorded_steps, mut recorded) = (Vec::new(), [Vec::new(), Vec::new()]);
    for step in 1..=schedule.steps {
        deadline.check()?;
        let losses = models.step(&mut draws);
        if step == 1 || step == schedule.steps || step % schedule.steps.div_ceil(CURVE_POINTS) == 0 {
            recorded_steps.push(step);
            recorded.iter_mut().zip(losses).for_each(|(curve, loss)| curve.push(loss()));
        }
    }

    let curves = recorded.map(|curve| to_matrix::<f32>(&Tensor::stack(&curve, 1)));
    let names = models.loss_names();
    let unstack = |(model, (decoder, deviation)): (usize, (Decoder, _))| {
        if !curves.iter().flat_map(|curve| curve.row(model)).chain(decoder.0.iter().flatten()).all(|v| v.is_finite()) {
            return Err(Error::failed("training diverged to a loss that is not finite; lower `learning_rate`"));
        }
        let losses = names.iter().zip(&curves).map(|(name, curve)| LossCurve {
            name: (*name).to_owned(),
            steps: recorded_steps.clone(),
            values: curve.row(model).to_vec(),
        });
        Ok(Trained { decoder, deviation, losses: losses.collect() })
    };
    Ok(models.finish().into_iter().enumerate().map(unstack).collect())
}
