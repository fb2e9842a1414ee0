use super::prelude::*;
use crate::classifiers::{Classifier, Logistic};

crate::method! {
    name: "oups", cite: "Rivera and Xanthopoulos 2016",
    /// Sorts all rows by a logistic regression's minority probability, and pairs each minority row with those just
    /// below it, of either class.
    pub(crate) struct Oups {}
}

/// Each row's probability of `class`, by a logistic regression on the rows themselves.
pub(super) fn propensities(train: &Training, class: usize, context: &mut Context) -> Result<Vec<f64>> {
    let model = Logistic::default().fit(train, None, context)?;
    Ok(model.scores(train.x())?.column(class).to_vec())
}

impl OverSampler for Oups {
    fn fit(&self, train: &Training, class: usize, context: &mut Context) -> Result<Box<dyn Generator>> {
        let propensities = propensities(train, class, context)?;
        let mut order: Vec<usize> = (0..train.len()).collect();
        order.sort_by(|&a, &b| propensities[b].total_cmp(&propensities[a]));
        let places: Vec<usize> = (0..order.len()).filter(|&place| train.labels()[order[place]] == class).collect();
        let reach = (train.len() - places.len()) as f64 / places.len() as f64;
        Ok(row_by_row(train, move |batch, train, rng| {
            // Flooring gives the last partner its fractional weight; a pair that runs off the end is drawn again.
            loop {
                let place = pick(&places, rng);
                if let Some(&partner) = order.get(place + 1 + (reach * rng.r#gen::<f64>()) as usize) {
                    return push_between(batch, train, order[place], partner, rng.r#gen());
                }
            }
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::{super::testing::*, *};

    #[test]
    fn a_row_made_towards_another_class_keeps_its_seed_s_category() {
        let x = ndarray::array![[1.0, 0.0], [1.0, 0.0], [0.0, 1.0], [0.0, 1.0], [0.0, 1.0], [0.0, 1.0]];
        let train = Training::mixed_for_test(x, &[1, 1, 0, 0, 0, 0], std::iter::once(0..2).collect());
        assert!(make(&Oups {}, &train, 50).iter().all(|made| made.row == [1.0, 0.0]));
    }

    #[test]
    fn a_partner_ranks_1_to_p_places_below_its_seed() {
        // The rows are in order of falling propensity, and p is 2.5.
        let made = make(&Oups {}, &on_a_line(&[9.0, 8.0], &[4.0, 3.0, 2.0, 1.0, 0.0]), 5000);
        let shares = [1, 2, 3].map(|below| made.iter().filter(|made| made.partner == made.parent + below).count());
        assert_eq!(shares.iter().sum::<usize>(), 5000);
        assert!(
            shares.iter().zip([2000, 2000, 1000]).all(|(share, expected)| share.abs_diff(expected) < 120),
            "{shares:?}"
        );
    }
}
