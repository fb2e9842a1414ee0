//! What the GANs and the VAE share: scaled numbers, and a row from one pass through a network.

use std::sync::Arc;

use ndarray::{Array2, Axis, concatenate, s};
use rand::Rng as _;
use rand_distr::StandardNormal;

use super::{
    columns::Columns,
    drawing::draw_groups,
    scaling::Scaling,
    stacked::{FitRequest, PlannedModel, Recipe},
};
use crate::{
    Result,
    method::Deadline,
    neural::{Architecture, Schedule, TrainedModel, TrainingSet},
    numeric::{Fences, Rng},
    preprocess::Batch,
    samplers::traits::Generator,
};

/// Rows decoded at a time, which bounds the memory of the hidden layers.
const BLOCK: usize = 1024;

crate::choice! {
    /// How a network makes a nominal feature.
    pub(crate) enum Categories { Heads = "heads", Numbers = "numbers" }
}

crate::parameters! {
    /// How the GANs and the VAE treat columns.
    pub(crate) struct Encoding {
        /// heads draws each nominal feature from a softmax of its own. numbers is the papers': its one-hot columns
        /// are numbers like any other, and the largest wins.
        categories: Categories = Categories::Heads;
    }
}

#[derive(Debug)]
pub(super) struct OnePass {
    pub architecture: Architecture,
    pub schedule: Schedule,
    pub encoding: Encoding,
}

impl Recipe for OnePass {
    fn architecture(&self) -> Architecture {
        self.architecture.clone()
    }

    fn schedule(&self) -> &Schedule {
        &self.schedule
    }

    fn plan(&self, request: &FitRequest, _: &Deadline) -> Vec<PlannedModel> {
        let train = request.train;
        let columns = Arc::new(match self.encoding.categories {
            Categories::Heads => Columns::of(train),
            Categories::Numbers => Columns::all_numbers(train.width()),
        });
        let rows_of = |class: usize| columns.split(train.gather(train.members(class)).view());
        let conditions =
            if matches!(self.architecture, Architecture::Conditional { .. }) { train.class_count() } else { 0 };
        let model = |classes: Vec<usize>, scaling: Scaling, rows: Vec<(Array2<f64>, Array2<f32>)>, seed| {
            let encode = |(numbers, categories): (_, Array2<f32>)| {
                concatenate![Axis(1), scaling.apply(numbers).mapv(|value| value as f32), categories]
            };
            let encoded = rows.into_iter().map(encode).collect();
            let training_set = TrainingSet { classes: encoded, shares: None, heads: columns.heads.clone(), seed };
            let columns = columns.clone();
            PlannedModel::new(training_set, classes, move |trained, class| {
                let noise_dim = trained.decoder.inputs() - conditions;
                let (columns, scaling, condition) =
                    (columns.clone(), scaling.clone(), (conditions > 0).then_some(class));
                Box::new(NetworkGenerator { trained, columns, scaling, noise_dim, condition })
            })
        };
        if conditions > 0 {
            // An outlier in another class would squeeze the growing ones into a sliver of the tanh's range.
            let growing: Vec<usize> = request.classes.iter().flat_map(|&class| train.members(class)).copied().collect();
            let (numbers, _) = columns.split(train.x());
            let fences = Fences::new(numbers.view(), &growing);
            let scaling = Scaling::to_unit_range(fences.pull_in(numbers).view());
            let all = (0..conditions).map(rows_of).map(|(numbers, categories)| (fences.pull_in(numbers), categories));
            return vec![model(request.classes.clone(), scaling, all.collect(), request.seed)];
        }
        let for_class = |&class: &usize| {
            let rows = rows_of(class);
            model(vec![class], Scaling::standard(rows.0.view()), vec![rows], request.seed.child(class))
        };
        request.classes.iter().map(for_class).collect()
    }
}

struct NetworkGenerator {
    trained: Arc<TrainedModel>,
    columns: Arc<Columns>,
    scaling: Scaling,
    noise_dim: usize,
    /// The class to ask a conditional generator for. Its numbers come through a tanh.
    condition: Option<usize>,
}

impl Generator for NetworkGenerator {
    fn generate(&self, count: usize, rng: &mut Rng) -> Result<Batch> {
        let heads = &self.columns.heads;
        let mut batch = Batch::with_capacity(heads.width(), count);
        while batch.len() < count {
            let mut input = Array2::zeros((BLOCK.min(count - batch.len()), self.trained.decoder.inputs()));
            input.slice_mut(s![.., ..self.noise_dim]).mapv_inplace(|_| rng.sample(StandardNormal));
            if let Some(class) = self.condition {
                input.column_mut(self.noise_dim + class).fill(1.0);
            }
            let mut output = self.trained.decoder.decode(input.view());
            draw_groups(&mut output, heads, rng);
            let (mut numbers, categories) = output.view_mut().split_at(Axis(1), heads.numbers);
            if self.condition.is_some() {
                numbers.mapv_inplace(f32::tanh);
            }
            if let Some(deviation) = &self.trained.deviation {
                numbers.zip_mut_with(&deviation.slice(s![..heads.numbers]), |value, deviation| {
                    *value += deviation * rng.sample::<f32, _>(StandardNormal)
                });
            }
            let numbers = self.scaling.undo(numbers.mapv(f64::from));
            for row in self.columns.join(numbers.view(), categories.view()).rows() {
                batch.push(row.iter().copied(), None, None);
            }
        }
        Ok(batch)
    }
}
