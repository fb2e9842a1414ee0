use std::sync::Arc;

use ndarray::{Array2, Axis, concatenate, s};

use super::{
    columns::Columns,
    drawing::{draw_groups, finite, gaussian, in_blocks, winner},
    modes::Modes,
    stacked::{FitRequest, PlannedModel, Recipe},
};
use crate::{
    Error, Result,
    method::{Deadline, above, at_least, at_most},
    neural::{
        Architecture, Decoder, GanSizes, Heads, LayerStyle, Nonlinearity, Normalisation, Schedule, TrainingSet, Widths,
    },
    numeric::Rng,
};

/// Drawing fails once it has tried this many rows for each that is wanted.
const MOST_TRIES: usize = 200;
const FEWEST_AT_ONCE: usize = 16;

crate::method! {
    name: "ctgan", cite: "Xu et al. 2019",
    /// Draws rows from a Wasserstein GAN of every class, with each number encoded by its column's modes. Training
    /// asks the generator for one category at a time, rare ones more often, and drawing asks it for the class.
    pub(crate) struct Ctgan
    with sizes: GanSizes [
        noise_dim = 128,
        g_hidden = Widths(vec![256; 2]),
        d_hidden = Widths(vec![256; 2]),
        d_dropout = 0.5,
        style = LayerStyle { activation: Nonlinearity::Relu, normalisation: Normalisation::Batch, dropout: 0.0 }
    ], schedule: Schedule [batch = 500, learning_rate = 2e-4, ema = 0.0] {
        /// Rows that the discriminator scores together. A batch is rounded up to whole packs.
        pack: usize = 10 => at_least(1), at_most(100);
        /// The weight of the gradient penalty.
        penalty: f64 = 10.0 => above(0);
    }
}

impl Recipe for Ctgan {
    fn architecture(&self) -> Architecture {
        Architecture::Ctgan { sizes: self.sizes.clone(), pack: self.pack, penalty: self.penalty }
    }

    fn schedule(&self) -> &Schedule {
        &self.schedule
    }

    fn plan(&self, request: &FitRequest, deadline: &Deadline) -> Vec<PlannedModel> {
        let FitRequest { train, seed, .. } = *request;
        let (modes, codes) = Modes::encode(Columns::of(train), train.x(), &mut seed.child("modes").rng());
        // The class is one more nominal feature, the last.
        let shape = (train.len(), train.class_count());
        let labels = Array2::from_shape_fn(shape, |(row, class)| f32::from(train.labels()[row] == class));
        let mut heads = modes.heads.clone();
        heads.groups.push(train.class_count());
        let classes = vec![concatenate![Axis(1), codes, labels]];
        let training_set = TrainingSet { classes, shares: None, heads: heads.clone(), seed };

        let (modes, deadline) = (Arc::new(modes), deadline.clone());
        let (width, noise_dim) = (train.width(), self.sizes.noise_dim);
        vec![PlannedModel::new(training_set, request.classes.clone(), move |trained, class| {
            let (modes, heads) = (modes.clone(), heads.clone());
            in_blocks(width, &deadline, move |count, rng| {
                Ok(modes.decode(ask_for(&trained.decoder, &heads, noise_dim, class, count, rng)?.view()))
            })
        })]
    }
}

/// Sets the class's slot of the condition, and drops the rows that come out with another class.
fn ask_for(
    generator: &Decoder,
    heads: &Heads,
    noise_dim: usize,
    class: usize,
    count: usize,
    rng: &mut Rng,
) -> Result<Array2<f32>> {
    let labels = heads.ranges().last().expect("the class is a group");
    let size = count.max(FEWEST_AT_ONCE);
    let mut kept = Array2::zeros((0, heads.width()));
    for _ in 0..MOST_TRIES {
        let mut input = Array2::zeros((size, generator.inputs()));
        input.slice_mut(s![.., ..noise_dim]).assign(&gaussian(size, noise_dim, rng));
        input.column_mut(generator.inputs() - labels.len() + class).fill(1.0);
        let mut codes = finite(generator.decode(input.view()))?;
        codes.slice_mut(s![.., ..heads.numbers]).mapv_inplace(f32::tanh);
        draw_groups(&mut codes, heads, rng);
        for row in codes.rows().into_iter().filter(|row| winner(row.slice(s![labels.clone()])) == class) {
            kept.push_row(row).expect("every row has the heads' width");
            if kept.nrows() == count {
                return Ok(kept);
            }
        }
    }
    Err(Error::failed(format!(
        "under 1 in {MOST_TRIES} of ctgan's rows have the class that it asks for; raise `steps`"
    )))
}
