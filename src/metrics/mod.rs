//! Scores for predictions. With two classes they describe the positive one; with more they are macro averages.

mod confusion;
mod ranking;

pub(crate) use confusion::Confusion;
use ndarray::Array2;
pub(crate) use ranking::{Cut, cuts, log_odds};

crate::choice! {
    /// A measure of a classifier's predictions.
    pub enum Metric {
        Accuracy = "accuracy",
        BalancedAccuracy = "balanced_accuracy",
        Precision = "precision",
        Recall = "recall",
        Specificity = "specificity",
        F1 = "f1",
        GMean = "g_mean",
        Mcc = "mcc",
        Kappa = "kappa",
        RocAuc = "roc_auc",
        AveragePrecision = "average_precision",
        Brier = "brier",
        LogLoss = "log_loss",
    }
}

impl Metric {
    /// Whether larger values are better.
    pub fn higher_is_better(self) -> bool {
        !self.needs_probabilities()
    }

    pub(crate) fn needs_probabilities(self) -> bool {
        matches!(self, Self::Brier | Self::LogLoss)
    }

    /// Whether it is computed from predicted classes, so that a threshold moves it.
    pub(crate) fn uses_classes(self) -> bool {
        !matches!(self, Self::RocAuc | Self::AveragePrecision | Self::Brier | Self::LogLoss)
    }

    /// Why nothing should be chosen by it, if a useless classifier wins it whatever the data.
    pub(crate) fn objection_as_aim(self) -> Option<String> {
        let (trick, better) = match self {
            Self::Recall => ("calling every row positive", "f1, g_mean or balanced_accuracy"),
            Self::Specificity => ("calling no row positive", "balanced_accuracy, g_mean or mcc"),
            Self::Precision => ("calling only the surest row positive", "f1, average_precision or mcc"),
            _ => return None,
        };
        Some(format!("{} cannot be the aim, since {trick} wins it; aim for {better}", self.name()))
    }
}

impl serde::Serialize for Metric {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl<'de> serde::Deserialize<'de> for Metric {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

impl std::str::FromStr for Metric {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let known = Self::ALL.iter().copied().find(|metric| metric.name() == name);
        known.ok_or_else(|| crate::error::unknown("metric", name, Self::ALL.iter().map(|metric| metric.name())))
    }
}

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
        let (confusion, classes) = (self.confusion(labels), self.scores.ncols());
        let judged = || if classes == 2 { 1..2 } else { 0..classes };
        let sorted = std::cell::LazyCell::new(|| {
            let ranking = self.log_odds.as_ref().unwrap_or(&self.scores);
            let of_class = |class| cuts(ranking.column(class).iter().zip(labels).map(|(&s, &l)| (s, l == class)));
            judged().map(of_class).collect::<Vec<_>>()
        });
        let rows = || self.scores.rows().into_iter().zip(labels);
        let measure = |&metric: &Metric| match metric {
            _ if metric.needs_probabilities() && !self.are_probabilities => None,
            Metric::RocAuc => mean(sorted.iter().filter_map(|cuts| ranking::roc_auc(cuts))),
            Metric::AveragePrecision => mean(sorted.iter().filter_map(|cuts| ranking::average_precision(cuts))),
            Metric::Brier => {
                mean(rows().flat_map(|(p, &label)| judged().map(move |c| (p[c] - f64::from(label == c)).powi(2))))
            }
            Metric::LogLoss => mean(rows().map(|(p, &label)| -p[label].clamp(f64::EPSILON, 1.0 - f64::EPSILON).ln())),
            _ => confusion.measure(metric),
        };
        metrics.iter().map(measure).collect()
    }
}

/// `None` for no values.
pub(crate) fn mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.into_iter().fold((0.0, 0), |(sum, count), value| (sum + value, count + 1));
    (count > 0).then(|| sum / f64::from(count))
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
            for (metric, ours) in Metric::ALL.iter().zip(predictions.measure(&list("labels"), Metric::ALL)) {
                let theirs = case["metrics"][metric.name()].as_f64().unwrap();
                assert!((ours.unwrap() - theirs).abs() < 1e-9, "{metric:?} of {}: {ours:?}, {theirs}", case["name"]);
            }
        }
    }

    #[test]
    fn recalls_of_one_and_a_third_give_a_g_mean_of_0_577() {
        let confusion = Confusion::new(&[0, 0, 0, 1, 1, 1], &[0, 0, 0, 1, 0, 0], 2);
        assert!((confusion.measure(Metric::GMean).unwrap() - 0.577).abs() < 1e-3);
    }

    #[test]
    fn margins_have_no_brier_score_and_one_class_has_no_auc() {
        let scores = ndarray::array![[1.0, -1.0], [-2.0, 2.0]];
        let predictions = Prediction { predicted: vec![0, 1], scores, log_odds: None, are_probabilities: false };
        let metrics = [Metric::Brier, Metric::LogLoss, Metric::RocAuc, Metric::GMean, Metric::Accuracy];
        assert_eq!(predictions.measure(&[0, 0], &metrics), [None, None, None, None, Some(0.5)]);
    }
}
