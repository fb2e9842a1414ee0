use rand_distr::Beta;

use super::{
    borderline_smote::{RowType, row_types},
    prelude::*,
};
use crate::classifiers::support_vectors;

crate::method! {
    name: "svm_smote", cite: "Nguyen, Cooper and Kamei 2011",
    /// SMOTE seeded by an SVM's minority support vectors: inwards from those in danger, outwards from the safe ones.
    pub(crate) struct SvmSmote {
        /// Neighbours that a row can be paired with.
        k: usize = 5 => at_least(1);
        /// Neighbours that decide whether a support vector is safe, in danger or noise.
        m: usize = 10 => at_least(1);
        /// How far a row can go outwards, as a share of the distance to its partner.
        out_step: f64 = 0.5 => above(0);
    }
}

impl OverSampler for SvmSmote {
    fn fit(&self, train: &Training, class: usize, context: &mut Context) -> Result<Box<dyn Generator>> {
        let support = support_vectors(train, context)?;
        let row_types = row_types(train, class, self.m, context)?;
        let support_of_type = |wanted: RowType| -> Vec<usize> {
            let supports = |&seed: &usize| support.binary_search(&train.members(class)[seed]).is_ok();
            (0..row_types.len()).filter(|&seed| row_types[seed] == wanted).filter(supports).collect()
        };
        let danger = support_of_type(RowType::Danger);
        let safe = support_of_type(RowType::Safe);
        let inwards = match (danger.is_empty(), safe.is_empty()) {
            (true, true) => return Err(Error::degenerate("every minority support vector is noise")),
            (true, false) => 0.0,
            (false, true) => 1.0,
            (false, false) => context.rng.sample(Beta::new(10.0, 10.0).map_err(Error::failed)?),
        };
        let minority = Group::of_class(train, class, self.k, context)?;
        let out_step = self.out_step;
        Ok(by_quota(train, vec![inwards, 1.0 - inwards], move |quota, batch, train, rng| {
            let (seeds, reach) = if quota.source == 0 { (&danger, 1.0) } else { (&safe, -out_step) };
            for _ in 0..quota.count {
                let seed = pick(seeds, rng);
                let partner = minority.partner(seed, rng);
                let step = reach * rng.r#gen::<f64>();
                push_between(batch, train, minority.rows[seed], partner, step);
            }
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::{super::testing::*, *};

    #[test]
    fn support_vectors_seed_and_go_outwards_by_at_most_out_step() {
        let train = Training::blobs(&[200, 60], 2, 2.0, 0);
        let support = support_vectors(&train, &mut Context::new(crate::numeric::Seed(0))).unwrap();
        let made = make(&SvmSmote::default(), &train, 500);
        assert!(support.len() < 130 && made.iter().all(|made| support.contains(&made.parent)));
        let step = |m: &Made| (m.row[0] - train.row(m.parent)[0]) / (train.row(m.partner)[0] - train.row(m.parent)[0]);
        assert!((-0.5..-0.45).contains(&made.iter().map(step).fold(0.0, f64::min)));
        assert!((0.9..1.0).contains(&made.iter().map(step).fold(0.0, f64::max)));
    }
}
