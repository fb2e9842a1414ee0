use std::sync::Arc;

use ndarray::s;

use super::{
    columns::Columns,
    drawing::{finite, gaussian, in_blocks, softmax_groups},
    modes::Modes,
    stacked::{FitRequest, PlannedModel, Recipe},
};
use crate::{
    method::{Deadline, at_least, at_most},
    neural::{Architecture, LayerStyle, Layers, Nonlinearity, Schedule, TrainingSet, Widths},
};

crate::method! {
    name: "tvae", cite: "Xu et al. 2019",
    /// Draws rows from a variational autoencoder of the minority, with each number encoded by its column's modes. A
    /// nominal feature takes its likeliest category, so rare ones can be lost.
    pub(crate) struct Tvae
    with style: LayerStyle [activation = Nonlinearity::Relu], schedule: Schedule [batch = 500, learning_rate = 1e-3, beta1 = 0.9, ema = 0.0] {
        /// Dimensions of the code.
        latent: usize = 128 => at_least(1), at_most(4096);
        /// Hidden units of the encoder, layer by layer. The decoder has them in reverse.
        hidden: Widths = Widths(vec![128; 2]);
    }
}

impl Recipe for Tvae {
    fn architecture(&self) -> Architecture {
        let layers = Layers { widths: self.hidden.clone(), style: self.style.clone() };
        Architecture::Tvae { latent: self.latent, layers }
    }

    fn schedule(&self) -> &Schedule {
        &self.schedule
    }

    fn plan(&self, request: &FitRequest, deadline: &Deadline) -> Vec<PlannedModel> {
        let for_class = |&class: &usize| {
            let (train, seed) = (request.train, request.seed.child(class));
            let rows = train.gather(train.members(class));
            let (modes, codes) = Modes::encode(Columns::of(train), rows.view(), &mut seed.child("modes").rng());
            let training_set = TrainingSet { classes: vec![codes], shares: None, heads: modes.heads.clone(), seed };
            let (modes, deadline, width) = (Arc::new(modes), deadline.clone(), train.width());
            PlannedModel::new(training_set, vec![class], move |trained, _| {
                let modes = modes.clone();
                in_blocks(width, &deadline, move |count, rng| {
                    let offsets = modes.heads.numbers;
                    let mut codes = trained.decoder.decode(gaussian(count, trained.decoder.inputs(), rng).view());
                    let deviation = trained.deviation.as_ref().expect("a VAE learns its deviations");
                    let noise = gaussian(count, offsets, rng) * deviation.slice(s![..offsets]);
                    codes.slice_mut(s![.., ..offsets]).zip_mut_with(&noise, |code, noise| *code = code.tanh() + noise);
                    softmax_groups(&mut codes, &modes.heads);
                    Ok(modes.decode(finite(codes)?.view()))
                })
            })
        };
        request.classes.iter().map(for_class).collect()
    }
}
