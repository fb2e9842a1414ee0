use rand::seq::SliceRandom;

use super::prelude::*;
use crate::classifiers::{Classifier, Forest};

crate::method! {
    name: "instance_hardness", cite: "Smith, Martinez and Giraud-Carrier 2014",
    /// Keeps the rows to which a random forest, out of fold, gives the highest probability of their own class.
    pub(crate) struct InstanceHardness with forest: Forest {
        /// Folds for the out-of-fold probabilities.
        folds: usize = 5 => at_least(2), at_most(1000);
        /// Whether to keep every row that ties with the last one kept, which can be far more than were asked for.
        /// Otherwise a random draw among them gives the exact number.
        keep_ties: bool = false;
    }
}

impl UnderSampler for InstanceHardness {
    fn shrink(&self, train: &Training, sizes: &[usize], context: &mut Context) -> Result<Training> {
        let ease = self.ease(train, context)?;
        class_by_class(train, sizes, |class, size| {
            let mut rows = train.members(class).to_vec();
            rows.shuffle(&mut context.rng);
            rows.sort_by(|&a, &b| ease[b].total_cmp(&ease[a]));
            let with_ties = rows.partition_point(|&row| ease[row] >= ease[rows[size - 1]]);
            if self.keep_ties && with_ties > size {
                context.note(
                    "rows that tie at the cut are kept, so there are more than were asked for; \
                     `keep_ties: false` gives the exact number",
                );
            }
            rows.truncate(if self.keep_ties { with_ties } else { size });
            rows.sort_unstable();
            Ok(rows)
        })
    }
}

impl InstanceHardness {
    /// Each row's out-of-fold probability of its own class.
    fn ease(&self, train: &Training, context: &Context) -> Result<Vec<f64>> {
        let parts = train.stratified_parts(self.folds, context.seed().child("folds"));
        let mut ease = vec![0.0; train.len()];
        for (fold, held_out) in parts.iter().enumerate().filter(|(_, part)| !part.is_empty()) {
            let rest = [&parts[..fold], &parts[fold + 1..]].concat().concat();
            let model = self.forest.fit(&train.select(&rest), None, &mut context.child(fold))?;
            let scores = model.scores(train.gather(held_out).view())?;
            for (place, &row) in held_out.iter().enumerate() {
                ease[row] = scores[[place, train.labels()[row]]];
            }
        }
        Ok(ease)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_dropped_row_is_easier_than_a_kept_one() {
        let train = Training::blobs(&[120, 40], 2, 1.0, 0);
        let mut context = Context::new(crate::numeric::Seed(0));
        let method = InstanceHardness::default();
        let ease = method.ease(&train, &context).unwrap();
        let kept = method.shrink(&train, &[60, 40], &mut context).unwrap();
        let is_kept = |&&row: &&usize| kept.origins().contains(&train.origins()[row]);
        let (stayed, dropped): (Vec<usize>, Vec<usize>) = train.members(0).iter().partition(is_kept);
        assert!(stayed.len() == 60 && stayed.iter().all(|&a| dropped.iter().all(|&b| ease[a] >= ease[b])));
        assert!(dropped.iter().any(|&row| ease[row] < 0.5));
    }

    #[test]
    fn equally_easy_rows_all_stay_only_if_that_is_asked_for() {
        let train = Training::blobs(&[120, 40], 2, 50.0, 0);
        let mut context = Context::new(crate::numeric::Seed(0));
        let exact = InstanceHardness::default().shrink(&train, &[40, 40], &mut context).unwrap();
        assert!(exact.class_sizes() == [40, 40] && context.notes().is_empty());

        let method = InstanceHardness { keep_ties: true, ..Default::default() };
        let kept = method.shrink(&train, &[40, 40], &mut context).unwrap();
        assert_eq!(kept.class_sizes(), [120, 40]);
        assert!(context.notes()[0].contains("keep_ties: false"));
    }
}
