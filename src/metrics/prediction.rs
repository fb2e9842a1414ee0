//! A model's answers for some rows, and measuring them against the true classes.

use std::cell::LazyCell;

use ndarray::Array2;

use super::{
    confusion::Confusion,
    mean::mean,
    metric::{Formula, Metric},
    probability::judged_classes,
    ranking::{self, Cut, cuts},
};

/// A fitted pipeline's answers for some rows.
#[derive(Debug, Clone, PartialEq)]
pub struct Prediction {
    /// Each row's class, as a position among the classes.
    pub predicted: Vec<usize>,
    /// A row per sample and a column per class.
    pub scores: Array2<f64>,
    /// Whether the scores are probabilities rather than margins.
    pub are_probabilities: bool,
    /// The same scores as log odds, where they came from logits. Unlike probabilities, these do not tie at 0 and 1.
    pub(crate) log_odds: Option<Array2<f64>>,
}

impl Prediction {
    pub(crate) fn confusion(&self, labels: &[usize]) -> Confusion {
        Confusion::new(labels, &self.predicted, self.scores.ncols())
    }

    /// The scores, each moved by as few last digits as it takes for them to order the rows as the log odds do.
    pub(crate) fn untied_scores(&self) -> Array2<f64> {
        let mut scores = self.scores.clone();
        if let Some(log_odds) = &self.log_odds {
            for (probabilities, log_odds) in scores.columns_mut().into_iter().zip(log_odds.columns()) {
                ranking::untie(probabilities, log_odds);
            }
        }
        scores
    }

    /// The value of each of `metrics` against the true `labels`, or `None` where it is undefined.
    pub(crate) fn measure(&self, labels: &[usize], metrics: &[Metric]) -> Vec<Option<f64>> {
        let confusion = self.confusion(labels);
        let cuts_by_class = LazyCell::new(|| self.cuts_by_class(labels));
        let measure = |metric: &Metric| match metric.definition().formula {
            Formula::Classes(formula) => formula(&confusion),
            Formula::Ranking(formula) => mean(cuts_by_class.iter().filter_map(|cuts| formula(cuts))),
            Formula::Probabilities(formula) if self.are_probabilities => formula(self.scores.view(), labels),
            Formula::Probabilities(_) => None,
        };
        metrics.iter().map(measure).collect()
    }

    fn cuts_by_class(&self, labels: &[usize]) -> Vec<Vec<Cut>> {
        let ranking = self.log_odds.as_ref().unwrap_or(&self.scores);
        let against_the_rest = |class: usize| {
            let is_member = labels.iter().map(|&label| label == class);
            cuts(ranking.column(class).iter().copied().zip(is_member))
        };
        judged_classes(ranking.ncols()).map(against_the_rest).collect()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    #[test]
    fn every_metric_matches_scikit_learn() {
        let cases: Vec<Value> = serde_json::from_str(include_str!("../../tests/oracles/metrics.json")).unwrap();
        assert!(cases.len() >= 4);
        for case in cases {
            let list = |key: &str| serde_json::from_value::<Vec<usize>>(case[key].clone()).unwrap();
            let scores: Vec<Vec<f64>> = serde_json::from_value(case["scores"].clone()).unwrap();
            let scores = Array2::from_shape_vec((scores.len(), scores[0].len()), scores.concat()).unwrap();
            let predictions =
                Prediction { predicted: list("predicted"), scores, log_odds: None, are_probabilities: true };
            let with_parameters = ["f_beta: 2", "f_beta: 0.5", "recall_at_precision: 0.6", "precision_at_k: 10"];
            let mut metrics = Metric::ALL.to_vec();
            metrics.extend(with_parameters.map(|entry| entry.parse::<Metric>().unwrap()));
            if predictions.scores.ncols() == 2 {
                metrics.push("cost: {fp: 1, fn: 20}".parse().unwrap());
            }
            for (metric, ours) in metrics.iter().zip(predictions.measure(&list("labels"), &metrics)) {
                let theirs = case["metrics"][metric.name()].as_f64().unwrap();
                assert!((ours.unwrap() - theirs).abs() < 1e-9, "{metric} of {}: {ours:?}, {theirs}", case["name"]);
                assert!(metric.range().contains(&theirs));
            }
        }
    }

    #[test]
    fn recalls_of_one_and_a_third_give_a_g_mean_of_0_577() {
        let confusion = Confusion::new(&[0, 0, 0, 1, 1, 1], &[0, 0, 0, 1, 0, 0], 2);
        assert!((confusion.g_mean().unwrap() - 0.577).abs() < 1e-3);
    }

    #[test]
    fn two_false_alarms_and_a_miss_in_five_rows_cost_4_4_a_row_and_three_classes_have_no_cost() {
        assert_eq!(Confusion::new(&[0, 0, 0, 1, 1], &[1, 1, 0, 0, 1], 2).mean_cost(1.0, 20.0), Some(4.4));
        assert_eq!(Confusion::new(&[0, 1, 2], &[0, 1, 1], 3).mean_cost(1.0, 20.0), None);
    }

    #[test]
    fn margins_have_no_brier_score_and_one_class_has_no_auc() {
        let scores = ndarray::array![[1.0, -1.0], [-2.0, 2.0]];
        let predictions = Prediction { predicted: vec![0, 1], scores, log_odds: None, are_probabilities: false };
        let metrics = [Metric::Brier, Metric::LogLoss, Metric::RocAuc, Metric::GMean, Metric::Accuracy];
        assert_eq!(predictions.measure(&[0, 0], &metrics), [None, None, None, None, Some(0.5)]);
    }
}
