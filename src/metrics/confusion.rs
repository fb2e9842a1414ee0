//! Metrics of predicted classes.

use super::{Metric, mean};

/// Per class: how many rows it has, how many were called it, and how many of those rightly.
#[derive(Debug, Clone)]
pub(crate) struct Confusion {
    actual: Vec<f64>,
    called: Vec<f64>,
    right: Vec<f64>,
}

impl Confusion {
    pub(crate) fn new(labels: &[usize], predicted: &[usize], classes: usize) -> Self {
        let mut counts = Self { actual: vec![0.0; classes], called: vec![0.0; classes], right: vec![0.0; classes] };
        for (&label, &called) in labels.iter().zip(predicted) {
            counts.actual[label] += 1.0;
            counts.called[called] += 1.0;
            counts.right[label] += f64::from(label == called);
        }
        counts
    }

    /// Two classes of the sizes `actual`, of whose rows `called_positive` were called positive.
    pub(crate) fn binary(actual: [f64; 2], called_positive: [f64; 2]) -> Self {
        let positive = called_positive[0] + called_positive[1];
        Self {
            actual: actual.to_vec(),
            called: vec![actual[0] + actual[1] - positive, positive],
            right: vec![actual[0] - called_positive[0], called_positive[1]],
        }
    }

    /// Each class's recall, if it has rows.
    pub(crate) fn recalls(&self) -> Vec<Option<f64>> {
        self.right.iter().zip(&self.actual).map(|(right, &actual)| (actual > 0.0).then(|| right / actual)).collect()
    }

    /// `None` for a metric of scores, and for one that needs a class with no rows.
    pub(crate) fn measure(&self, metric: Metric) -> Option<f64> {
        let Self { actual, called, right } = self;
        let (total, all_right) = (actual.iter().sum::<f64>(), right.iter().sum::<f64>());
        let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
        let ratio = |top: f64, bottom: f64| if bottom > 0.0 { top / bottom } else { 0.0 };
        let average = |of_class: &dyn Fn(usize) -> f64| match actual.len() {
            2 => Some(of_class(1)),
            classes => mean((0..classes).filter(|&class| actual[class] + called[class] > 0.0).map(of_class)),
        };
        let beyond_chance = all_right * total - dot(actual, called);
        match metric {
            Metric::Accuracy => Some(all_right / total),
            _ if actual.iter().filter(|&&rows| rows > 0.0).count() < 2 => None,
            Metric::BalancedAccuracy => mean(self.recalls().into_iter().flatten()),
            Metric::GMean => mean(self.recalls().into_iter().flatten().map(f64::ln)).map(f64::exp),
            Metric::Precision => average(&|c| ratio(right[c], called[c])),
            Metric::Recall => average(&|c| ratio(right[c], actual[c])),
            Metric::Specificity => average(&|c| 1.0 - (called[c] - right[c]) / (total - actual[c])),
            Metric::F1 => average(&|c| ratio(2.0 * right[c], actual[c] + called[c])),
            Metric::Mcc => {
                let spreads = (total * total - dot(actual, actual)) * (total * total - dot(called, called));
                Some(ratio(beyond_chance, spreads.sqrt()))
            }
            Metric::Kappa => Some(ratio(beyond_chance, total * total - dot(actual, called))),
            Metric::RocAuc | Metric::AveragePrecision | Metric::Brier | Metric::LogLoss => None,
        }
    }
}
