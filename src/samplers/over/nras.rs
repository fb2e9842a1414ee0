use ndarray::{Axis, aview1, concatenate};

use super::{geometry::unit_scaled, oups::propensities, prelude::*, segments::push_between_as};
use crate::{
    numeric::{Neighbours, nearest_others},
    samplers::Edited,
};

crate::method! {
    name: "nras", cite: "Rivera 2017",
    /// Deletes minority rows with few minority neighbours, a logistic regression's probability counting as a
    /// feature, and pairs the rest with their neighbours of any class.
    pub(crate) struct Nras {
        /// Neighbours that are counted, and that a row can be paired with.
        k: usize = 5 => at_least(1);
        /// A row is noise if fewer than t × (k + 1) of its neighbours are minority rows.
        t: f64 = 0.5 => at_least(0), at_most(1);
    }
}

/// The neighbours of a class's rows, and which of those rows survive.
struct NoiseCheck {
    class: usize,
    neighbours: Neighbours,
    survives: Vec<bool>,
}

impl OverSampler for Nras {
    fn fit(&self, train: &Training, class: usize, context: &mut Context) -> Result<Box<dyn Generator>> {
        Ok(self.check_noise(train, class, context)?.generator(train, (0..train.len()).collect()))
    }

    fn fit_and_edit(&self, train: &Training, classes: &[usize], context: &mut Context) -> Option<Result<Edited>> {
        Some(self.clean(train, classes, context))
    }
}

impl Nras {
    fn clean(&self, train: &Training, classes: &[usize], context: &mut Context) -> Result<Edited> {
        let mut stays = vec![true; train.len()];
        let mut checks = Vec::new();
        for &class in classes {
            let check = self.check_noise(train, class, context)?;
            for (&row, &survives) in train.members(class).iter().zip(&check.survives) {
                stays[row] = survives;
            }
            checks.push(check);
        }
        let kept: Vec<usize> = (0..train.len()).filter(|&row| stays[row]).collect();
        let generators = checks.into_iter().map(|check| check.generator(train, kept.clone())).collect();
        Ok((train.select(&kept), generators))
    }

    fn check_noise(&self, train: &Training, class: usize, context: &mut Context) -> Result<NoiseCheck> {
        let scaled = train.with_features(unit_scaled(train.x()));
        let propensities = propensities(&scaled, class, context)?;
        let space = concatenate![Axis(1), scaled.x(), aview1(&propensities).insert_axis(Axis(1))];
        let neighbours = nearest_others(space.view(), train.members(class), self.k, context.deadline())?;
        let own = |query| neighbours.of(query).iter().filter(|&&row| train.labels()[row as usize] == class).count();
        let needed = self.t * (neighbours.k() + 1) as f64;
        let survives: Vec<bool> = (0..train.members(class).len()).map(|query| own(query) as f64 >= needed).collect();
        if survives.iter().filter(|&&survives| survives).count() < 2 {
            return Err(Error::degenerate("nearly every minority row counts as noise"));
        }
        Ok(NoiseCheck { class, neighbours, survives })
    }
}

impl NoiseCheck {
    /// Parents are numbered by their place in `kept`. A deleted row can still be a partner, but has no number.
    fn generator(self, train: &Training, kept: Vec<usize>) -> Box<dyn Generator> {
        let seeds: Vec<usize> = (0..self.survives.len()).filter(|&seed| self.survives[seed]).collect();
        row_by_row(train, move |batch, train, rng| {
            let seed = pick(&seeds, rng);
            let from = train.members(self.class)[seed];
            let to = pick(self.neighbours.of(seed), rng) as usize;
            push_between_as(batch, train, from, to, rng.r#gen(), |row| kept.binary_search(&row).ok());
        })
    }
}

#[cfg(test)]
mod tests {
    use super::{super::testing::*, *};

    #[test]
    fn a_minority_row_among_the_majority_is_deleted_unless_t_is_0() {
        let train = on_a_line(&[0.0, 1.0, 2.0, 3.0, 4.0, 53.5], &[50.0, 51.0, 52.0, 53.0, 54.0, 55.0, 56.0]);
        for (t, sizes) in [(0.5, [7, 5]), (0.0, [7, 6])] {
            let mut context = Context::new(crate::numeric::Seed(0));
            let (edited, generators) = Nras { k: 5, t }.fit_and_edit(&train, &[1], &mut context).unwrap().unwrap();
            assert_eq!(edited.class_sizes(), sizes);
            let made = unpack(&generators[0].generate(100, &mut context.rng).unwrap());
            assert_eq!(made.iter().any(|made| edited.row(made.parent) == [53.5]), t == 0.0);
        }
    }
}
