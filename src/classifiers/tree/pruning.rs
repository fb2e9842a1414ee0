//! C4.5's pruning (Quinlan 1993), without its raising of subtrees.

use statrs::distribution::{ContinuousCDF, Normal};

crate::choice! {
    /// What is done to a grown tree.
    pub(crate) enum Pruning { None = "none", Pessimistic = "pessimistic" }
}

/// The errors to expect of a leaf: its rows times the error rate at which as few errors as it makes would have the
/// probability `confidence`. A row of weight 2 counts as two.
pub(super) fn pessimistic_errors(class_weights: &[f64], confidence: f64) -> f64 {
    let rows: f64 = class_weights.iter().sum();
    let errors = rows - class_weights.iter().copied().fold(0.0, f64::max);
    // As in C4.5: exact for no errors, Wilson's bound with a continuity correction from one, and linear between.
    let z = -Normal::standard().inverse_cdf(confidence);
    let corrected = (errors.max(1.0) + 0.5).min(rows);
    let spread = z * (corrected * (1.0 - corrected / rows) + z * z / 4.0).sqrt();
    let wilson = (corrected + z * z / 2.0 + spread) / (rows + z * z);
    let with_no_errors = 1.0 - confidence.powf(rows.recip());
    rows * (with_no_errors + errors.min(1.0) * (wilson - with_no_errors))
}

#[cfg(test)]
mod tests {
    use ndarray::{Array2, array};
    use statrs::distribution::{Binomial, DiscreteCDF};

    use super::*;
    use crate::{
        classifiers::{Classifier, Tree},
        method::Context,
        numeric::Seed,
        preprocess::Training,
    };

    #[test]
    fn the_rate_makes_the_errors_seen_about_as_likely_as_the_confidence() {
        for (right, wrong, within) in [(1, 0, 1e-9), (6, 0, 1e-9), (15, 1, 0.02), (40, 33, 0.002), (5000, 70, 0.004)] {
            for confidence in [0.01, 0.25] {
                let rate = pessimistic_errors(&[wrong as f64, right as f64], confidence) / (right + wrong) as f64;
                let chance = Binomial::new(rate, right + wrong).unwrap().cdf(wrong);
                assert!((chance - confidence).abs() < within, "{right} and {wrong}: {chance}");
            }
        }
    }

    /// Pure leaves of 6, 1 and 9 rows expect 1.24 + 0.75 + 1.28 errors, and one leaf in their place 2.48. A pure leaf
    /// of 20 expects 1.34, so the root's split stays.
    #[test]
    fn a_lone_row_loses_its_leaf_and_a_real_boundary_stays() {
        let labels: Vec<usize> = (0..36).map(|row| usize::from(row == 6 || row >= 16)).collect();
        let train = Training::for_test(Array2::from_shape_fn((36, 1), |(row, _)| row as f64), &labels);
        let scores = |pruning| {
            let tree = Tree { pruning, ..Default::default() }.fit(&train, None, &mut Context::new(Seed(0))).unwrap();
            tree.scores(array![[0.0], [6.0], [16.0]].view()).unwrap().column(1).to_vec()
        };
        assert_eq!(scores(Pruning::None), [0.0, 1.0, 1.0]);
        assert_eq!(scores(Pruning::Pessimistic), [1.0 / 16.0, 1.0 / 16.0, 1.0]);
    }

    #[test]
    fn any_weights_give_between_no_errors_and_all() {
        for scale in [1e-12, 1e-4, 0.3, 1e4, 1e9] {
            for weights in [[1.0, 0.0, 0.0], [1.0, 1e-9, 0.0], [1.0, 1.0, 1.0], [5.0, 2.0, 0.0]] {
                let share = pessimistic_errors(&weights.map(|w| w * scale), 0.25) / scale / weights.iter().sum::<f64>();
                assert!(share > 0.0 && share < 1.0 + 1e-9, "{weights:?} × {scale}: {share}");
            }
        }
    }
}
