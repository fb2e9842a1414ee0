//! From training rows to stacks of networks and back: scaling, grouping, and sampling from the result.

use std::{collections::BTreeMap, sync::Arc};

use ndarray::{Array2, s};
use rand::Rng as _;
use rand_distr::StandardNormal;

use super::scaling::Scaling;
use crate::{
    Result,
    method::{Deadline, Device},
    neural::{Architecture, LossCurve, Schedule, TrainedModel, TrainingSet, train_stack},
    numeric::{Fences, Rng, Seed},
    preprocess::{Batch, Training},
    samplers::traits::Generator,
};

/// Rows decoded at a time, which bounds the memory of the hidden layer.
const BLOCK: usize = 1024;

/// An over-sampler whose networks are trained many at a time.
#[derive(Debug)]
pub(crate) struct Stacked {
    pub architecture: Architecture,
    pub schedule: Schedule,
}

/// One fold's training rows, and the classes that are to grow.
pub(crate) struct FitRequest<'a> {
    pub train: &'a Training,
    pub classes: Vec<usize>,
    pub seed: Seed,
}

/// A generator per requested class, and the losses of the first model.
#[derive(Default)]
pub(crate) struct Learned {
    pub generators: Vec<Box<dyn Generator>>,
    pub losses: Vec<LossCurve>,
}

/// A model to train: for which request, which classes it will make, and its data.
struct PlannedModel {
    request: usize,
    classes: Vec<usize>,
    scaling: Scaling,
    training_set: TrainingSet,
}

impl Stacked {
    /// Trains every request's models, those of one width in one stack.
    pub(crate) fn fit_all(&self, requests: &[FitRequest], device: Device, deadline: &Deadline) -> Vec<Result<Learned>> {
        let mut stacks: BTreeMap<usize, Vec<PlannedModel>> = BTreeMap::new();
        for (index, request) in requests.iter().enumerate() {
            stacks.entry(request.train.width()).or_default().extend(self.models(index, request));
        }
        let mut results: Vec<Result<Learned>> = requests.iter().map(|_| Ok(Learned::default())).collect();
        for stack in stacks.values().filter(|stack| !stack.is_empty()) {
            let training_sets: Vec<&TrainingSet> = stack.iter().map(|model| &model.training_set).collect();
            let outcomes = train_stack(&self.architecture, &self.schedule, &training_sets, device, deadline);
            for (model, trained) in stack.iter().zip(outcomes) {
                match (&mut results[model.request], trained) {
                    (Ok(learned), Ok(trained)) => self.add(learned, model, trained),
                    (result, Err(error)) => *result = Err(error),
                    (Err(_), Ok(_)) => {}
                }
            }
        }
        results
    }

    /// About how many multiplications training one model takes.
    pub(crate) fn operations(&self, width: usize) -> f64 {
        let rows = self.schedule.steps * self.schedule.batch;
        rows as f64 * self.architecture.multiplications_per_row(width) as f64
    }

    fn is_conditional(&self) -> bool {
        matches!(self.architecture, Architecture::Conditional { .. })
    }

    fn models(&self, index: usize, request: &FitRequest) -> Vec<PlannedModel> {
        let rows_of = |class: usize| request.train.gather(request.train.members(class));
        let model = |classes: Vec<usize>, scaling: Scaling, rows: Vec<Array2<f64>>, seed| {
            let scaled = rows.into_iter().map(|rows| scaling.apply(rows).mapv(|value| value as f32));
            let training_set = TrainingSet { classes: scaled.collect(), seed };
            PlannedModel { request: index, classes, scaling, training_set }
        };
        if self.is_conditional() && !request.classes.is_empty() {
            // An outlier in another class would squeeze the growing ones into a sliver of the tanh's range.
            let mut growing = Vec::new();
            for &class in &request.classes {
                growing.extend_from_slice(request.train.members(class));
            }
            let fences = Fences::new(request.train.x(), &growing);
            let scaling = Scaling::to_unit_range(fences.pull_in(request.train.x().to_owned()).view());
            let all = (0..request.train.class_count()).map(|class| fences.pull_in(rows_of(class))).collect();
            return vec![model(request.classes.clone(), scaling, all, request.seed)];
        }
        let for_class = |&class: &usize| {
            let rows = rows_of(class);
            model(vec![class], Scaling::standard(rows.view()), vec![rows], request.seed.child(class))
        };
        request.classes.iter().map(for_class).collect()
    }

    fn add(&self, learned: &mut Learned, model: &PlannedModel, mut trained: TrainedModel) {
        if learned.generators.is_empty() {
            learned.losses = std::mem::take(&mut trained.losses);
        }
        let trained = Arc::new(trained);
        let noise_dim = self.architecture.noise_dim();
        for &class in &model.classes {
            let condition = self.is_conditional().then_some(class);
            let sampler =
                NetworkGenerator { trained: trained.clone(), scaling: model.scaling.clone(), noise_dim, condition };
            learned.generators.push(Box::new(sampler));
        }
    }
}

struct NetworkGenerator {
    trained: Arc<TrainedModel>,
    scaling: Scaling,
    noise_dim: usize,
    /// The class to ask a conditional generator for. Its output is a tanh.
    condition: Option<usize>,
}

impl Generator for NetworkGenerator {
    fn generate(&self, count: usize, rng: &mut Rng) -> Result<Batch> {
        let mut batch = Batch::with_capacity(self.scaling.width(), count);
        while batch.len() < count {
            let mut input = Array2::zeros((BLOCK.min(count - batch.len()), self.trained.decoder.inputs()));
            input.slice_mut(s![.., ..self.noise_dim]).mapv_inplace(|_| rng.sample(StandardNormal));
            if let Some(class) = self.condition {
                input.column_mut(self.noise_dim + class).fill(1.0);
            }
            let mut rows = self.trained.decoder.decode(input.view());
            if self.condition.is_some() {
                rows.mapv_inplace(f32::tanh);
            }
            if let Some(deviation) = &self.trained.deviation {
                rows.zip_mut_with(deviation, |value, deviation| {
                    *value += deviation * rng.sample::<f32, _>(StandardNormal)
                });
            }
            for row in self.scaling.undo(rows.mapv(f64::from)).rows() {
                batch.push(row.iter().copied(), None, None);
            }
        }
        Ok(batch)
    }
}

#[cfg(all(test, feature = "neural"))]
mod tests {
    use super::{super::*, *};

    fn every_model() -> [Stacked; 5] {
        [
            gan::Gan::default().into(),
            ac_gan::AcGan::default().into(),
            mfc_gan::MfcGan::default().into(),
            wgan_gp::WganGp::default().into(),
            vae::Vae::default().into(),
        ]
    }

    /// The share of each requested class's new rows that lie within 4 deviations of each centre.
    fn shares_near(model: &Stacked, train: &Training, classes: &[usize], centres: [f64; 2]) -> Vec<[f64; 2]> {
        let requests: Vec<_> =
            (0..8).map(|seed| FitRequest { train, classes: classes.to_vec(), seed: Seed(seed) }).collect();
        let learned = model.fit_all(&requests, Device::Cpu, &Deadline::default());
        let generators = learned.into_iter().flat_map(|learned| learned.unwrap().generators);
        let shares = |generator: Box<dyn Generator>| {
            let batch = generator.generate(1000, &mut Seed(0).rng()).unwrap();
            centres.map(|centre| {
                batch.x().rows().into_iter().filter(|row| row.iter().all(|v| (v - centre).abs() < 4.0)).count() as f64
                    / 1e3
            })
        };
        generators.map(shares).collect()
    }

    #[test]
    fn rows_land_on_the_requested_blob() {
        let train = Training::blobs(&[300, 60], 2, 20.0, 1);
        for model in every_model() {
            for (index, shares) in shares_near(&model, &train, &[0, 1], [0.0, 20.0]).into_iter().enumerate() {
                assert!(shares[index % 2] > 0.95, "{model:?}: {shares:?} for class {}", index % 2);
            }
        }
    }

    #[test]
    fn both_modes_of_a_minority_are_covered() {
        let blobs = Training::blobs(&[50, 400, 50], 2, 5.0, 2);
        let labels: Vec<usize> = blobs.labels().iter().map(|&blob| usize::from(blob != 1)).collect();
        let train = Training::for_test(blobs.x().to_owned(), &labels);
        for model in every_model() {
            for [low, high] in shares_near(&model, &train, &[1], [0.0, 10.0]) {
                assert!(low > 0.1 && high > 0.1 && low + high > 0.55, "{model:?}: {low} and {high}");
            }
        }
    }
}
