//! A classifier, and the way from its scores to decisions.

use std::time::Instant;

use ndarray::{Array2, ArrayView1, ArrayView2};
use serde_json::{Value, json};

use super::calibration::{Calibration, Curve, Input, normalise_rows, sigmoid};
use crate::{
    Error, Result,
    classifiers::{Classifier, Model, softmax_rows},
    data::{Fold, Training},
    error::contain_panic,
    method::{Context, ParameterValue, Shape, above, below},
    metrics::{Confusion, Metric, Predictions, cuts, log_odds},
    numeric::first_largest,
};

crate::choice! {
    /// How probabilities are repaired.
    pub(crate) enum Calibrate { None = "none", Prior = "prior", Platt = "platt", Isotonic = "isotonic" }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Threshold {
    Tuned,
    Fixed(f64),
}

impl ParameterValue for Threshold {
    fn expected() -> String {
        "tuned or a probability".into()
    }
    fn schema() -> Value {
        json!({"anyOf": [{"type": "number"}, {"const": "tuned"}]})
    }
    fn parse(value: &Value) -> Option<Self> {
        if value == "tuned" { Some(Self::Tuned) } else { value.as_f64().map(Self::Fixed) }
    }
    fn to_value(&self) -> Value {
        match self {
            Self::Tuned => json!("tuned"),
            Self::Fixed(probability) => json!(probability),
        }
    }
}

crate::parameters! {
    /// What every classifier takes. These act on its scores, so entries that differ only here share one fit.
    pub(crate) struct DecisionRule {
        /// A row is positive above this score. auto takes the likeliest class; tuned maximises the lead metric on
        /// out-of-fold scores within the training rows.
        threshold: Option<Threshold> = None => above(0), below(1);
        /// Repairs probabilities: prior undoes the change in class shares; platt and isotonic fit a curve to
        /// out-of-fold scores within the training rows.
        calibrate: Calibrate = Calibrate::None;
    }
}

pub(crate) struct Learner {
    pub classifier: Box<dyn Classifier>,
    rule: DecisionRule,
}

/// A model's answers, with a column per class. Logits stay logits until the end, so that they never saturate.
#[derive(Clone)]
enum Outputs {
    Logits(Array2<f64>),
    /// Probabilities or margins.
    Scores(Array2<f64>),
}

impl Outputs {
    fn of(model: &dyn Model, x: ArrayView2<f64>, classes: usize) -> Result<Self> {
        let outputs = match model.logits(x)? {
            Some(logits) => Self::Logits(logits),
            None => Self::Scores(model.scores(x)?),
        };
        let (Self::Logits(values) | Self::Scores(values)) = &outputs;
        let is_allowed =
            |&value: &f64| value.is_finite() || value == f64::NEG_INFINITY && matches!(outputs, Self::Logits(_));
        let is_sound = |row: ArrayView1<f64>| row.iter().all(is_allowed) && row.iter().any(|value| value.is_finite());
        if values.dim() != (x.nrows(), classes) || !values.rows().into_iter().all(is_sound) {
            return Err(Error::failed("the classifier did not give a finite score for each row and class"));
        }
        Ok(outputs)
    }

    /// What orders the rows: log odds, or else the scores themselves.
    fn ranking(&self) -> Array2<f64> {
        match self {
            Self::Logits(logits) => log_odds(logits.view()),
            Self::Scores(scores) => scores.clone(),
        }
    }

    fn are_all_alike(&self) -> bool {
        let scores = self.ranking();
        scores.nrows() > 1 && scores.rows().into_iter().all(|row| row == scores.row(0))
    }
}

/// A fitted classifier's scores for a fold's test rows.
pub(crate) struct Scored {
    outputs: Outputs,
    labels: Vec<usize>,
    /// Per class, its share of the real training rows over its share of what the classifier saw, up to a factor.
    prior_ratios: Vec<f64>,
    pub notes: Vec<String>,
    pub fit_seconds: f64,
    pub predict_seconds: f64,
}

/// What was learned from out-of-fold scores.
#[derive(Debug, Clone, Default)]
pub(crate) struct Decision {
    calibration: Option<Calibration>,
    /// A probability, or a margin if the classifier gives those.
    pub threshold: Option<f64>,
    /// A tuned threshold on the scale of [`Outputs::ranking`], where it is exact.
    tuned_cut: Option<f64>,
}

impl Learner {
    pub(super) fn new(classifier: Box<dyn Classifier>, rule: DecisionRule) -> Result<Self> {
        let learner = Self { classifier, rule };
        let problem = match learner.rule {
            DecisionRule { calibrate: Calibrate::Prior, .. } => "`calibrate: prior`",
            DecisionRule { threshold: Some(Threshold::Fixed(_)), .. } => "a numeric `threshold`",
            _ => return Ok(learner),
        };
        if learner.gives_probabilities() {
            return Ok(learner);
        }
        Err(Error::input(format!(
            "{problem} needs probabilities, and this classifier gives margins; use `calibrate: platt` or `threshold: tuned`"
        )))
    }

    pub fn gives_probabilities(&self) -> bool {
        self.classifier.gives_probabilities() || self.curve().is_some()
    }

    pub fn tunes_threshold(&self) -> bool {
        self.rule.threshold == Some(Threshold::Tuned)
    }

    pub fn needs_out_of_fold_scores(&self) -> bool {
        self.tunes_threshold() || self.curve().is_some()
    }

    pub fn unsuited_to(&self, shape: Shape) -> Option<&'static str> {
        (shape.classes > 2 && self.rule.threshold.is_some()).then_some("a threshold needs two classes; set `positive`")
    }

    fn curve(&self) -> Option<Curve> {
        match self.rule.calibrate {
            Calibrate::Platt => Some(Curve::Platt),
            Calibrate::Isotonic => Some(Curve::Isotonic),
            Calibrate::None | Calibrate::Prior => None,
        }
    }

    /// Fits on `rows`, which were resampled from the fold's training rows, and scores the fold's test rows.
    pub fn score(&self, rows: &Training, fold: &Fold, mut context: Context) -> Result<Scored> {
        let seen = rows.class_weights();
        if seen.iter().filter(|&&weight| weight > 0.0).count() < 2 {
            return Err(Error::failed("only one class is left to train on"));
        } else if rows.weights().is_some() && !self.classifier.uses_weights() {
            return Err(Error::failed("the rows have weights, which this classifier cannot use"));
        }
        let started = Instant::now();
        context.watch().check()?;
        let model = contain_panic(|| self.classifier.fit(rows, fold.validation.as_ref(), &mut context))?;
        let fit_seconds = started.elapsed().as_secs_f64();
        let outputs = contain_panic(|| Outputs::of(&*model, fold.test.x(), seen.len()))?;
        if outputs.are_all_alike() {
            context.note("the model gave every row the same score");
        }
        let ratio = |(real, seen): (usize, f64)| match seen {
            0.0 => 0.0,
            _ if self.classifier.balances_classes() => real as f64,
            _ => real as f64 / seen,
        };
        Ok(Scored {
            outputs,
            labels: fold.test.labels().to_vec(),
            prior_ratios: fold.training.class_sizes().into_iter().zip(seen).map(ratio).collect(),
            notes: context.notes().to_vec(),
            fit_seconds,
            predict_seconds: started.elapsed().as_secs_f64() - fit_seconds,
        })
    }

    /// Learns the calibration and the threshold from the inner folds' scores, of which there need be none otherwise.
    pub fn decide(&self, out_of_fold: &[&Scored], lead: Metric) -> Decision {
        let mut decision = Decision::default();
        if let Some(Threshold::Fixed(probability)) = self.rule.threshold {
            decision.threshold = Some(probability);
        }
        let Some(first) = out_of_fold.first() else { return decision };
        let has_logits = matches!(first.outputs, Outputs::Logits(_));
        let pooled = |decision: &Decision| {
            let parts: Vec<_> = out_of_fold.iter().map(|scored| self.calibrated(scored, decision).ranking()).collect();
            let parts: Vec<_> = parts.iter().map(Array2::view).collect();
            ndarray::concatenate(ndarray::Axis(0), &parts).expect("every fold scores every class")
        };
        let labels: Vec<usize> = out_of_fold.iter().flat_map(|scored| scored.labels.iter().copied()).collect();
        if let Some(curve) = self.curve() {
            let input = if has_logits {
                Input::LogOdds
            } else if self.classifier.gives_probabilities() {
                Input::Probabilities
            } else {
                Input::Margins
            };
            decision.calibration = Some(Calibration::fit(curve, input, pooled(&decision).view(), &labels));
        }
        if self.tunes_threshold() {
            let cut = best_threshold(pooled(&decision).view(), &labels, lead);
            decision.tuned_cut = Some(cut);
            decision.threshold = Some(if has_logits || decision.calibration.is_some() { sigmoid(cut) } else { cut });
        }
        decision
    }

    fn calibrated(&self, scored: &Scored, decision: &Decision) -> Outputs {
        if let Some(calibration) = &decision.calibration {
            return Outputs::Logits(calibration.apply(scored.outputs.ranking().view()));
        }
        if self.rule.calibrate != Calibrate::Prior {
            return scored.outputs.clone();
        }
        let ratios = ndarray::aview1(&scored.prior_ratios);
        match &scored.outputs {
            Outputs::Logits(logits) => Outputs::Logits(logits + &ratios.mapv(f64::ln)),
            Outputs::Scores(scores) => Outputs::Scores(normalise_rows(scores * &ratios)),
        }
    }

    pub fn predict(&self, scored: &Scored, decision: &Decision) -> Predictions {
        let (scores, log_odds) = match self.calibrated(scored, decision) {
            Outputs::Logits(logits) => (softmax_rows(logits.view()), Some(log_odds(logits.view()))),
            Outputs::Scores(scores) => (scores, None),
        };
        let ranking = log_odds.as_ref().unwrap_or(&scores);
        let class_of = |row: usize| match (decision.tuned_cut, decision.threshold) {
            (Some(cut), _) => usize::from(ranking[[row, 1]] > cut),
            (None, Some(threshold)) => usize::from(scores[[row, 1]] > threshold),
            (None, None) => first_largest(scores.row(row).iter().copied()),
        };
        let predicted = (0..scores.nrows()).map(class_of).collect();
        let are_probabilities = self.gives_probabilities();
        Predictions { labels: scored.labels.clone(), predicted, scores, log_odds, are_probabilities }
    }
}

/// Halfway between two scores, where `metric` is highest; of several such places, the middle one.
fn best_threshold(scores: ArrayView2<f64>, labels: &[usize], metric: Metric) -> f64 {
    let cuts = cuts(scores.column(1).iter().zip(labels).map(|(&score, &label)| (score, label == 1)));
    let all = cuts[cuts.len() - 1];
    let value_at = |index: usize| {
        let confusion =
            Confusion::binary([all.negatives, all.positives], [cuts[index].negatives, cuts[index].positives]);
        confusion.measure(metric).unwrap_or(0.0)
    };
    let values: Vec<f64> = (0..cuts.len()).map(value_at).collect();
    let highest = values.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let best: Vec<usize> = (0..cuts.len()).filter(|&index| values[index] == highest).collect();
    let index = best[best.len() / 2];
    cuts.get(index + 1).map_or(all.score.next_down(), |below| below.score.midpoint(cuts[index].score))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_threshold_lies_where_the_metric_is_highest() {
        let positive = [0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1];
        let scores = Array2::from_shape_fn((9, 2), |(row, class)| if class == 1 { positive[row] } else { 0.0 });
        let labels = [1, 0, 0, 0, 1, 0, 0, 0, 0];
        // F1 is 2/3 after one row and 4/7 after five; G-mean is √(1/2) and √(4/7).
        assert!((best_threshold(scores.view(), &labels, Metric::F1) - 0.85).abs() < 1e-12);
        assert!((best_threshold(scores.view(), &labels, Metric::GMean) - 0.45).abs() < 1e-12);
    }

    #[test]
    fn the_prior_correction_restores_the_real_odds() {
        let registry = crate::Registry::default();
        let tree = registry.classifiers.iter().find(|method| method.name == "tree").unwrap();
        let mut learner = (tree.build)(&crate::method::Arguments::defaults(&tree.parameters)).unwrap();
        learner.rule.calibrate = Calibrate::Prior;
        // Trained on 90 against 90 where the truth is 90 against 10.
        let probabilities = ndarray::array![[0.5, 0.5], [0.1, 0.9]];
        for outputs in [Outputs::Logits(probabilities.mapv(f64::ln)), Outputs::Scores(probabilities)] {
            let scored = Scored {
                outputs,
                labels: vec![0, 1],
                prior_ratios: vec![1.0, 10.0 / 90.0],
                notes: Vec::new(),
                fit_seconds: 0.0,
                predict_seconds: 0.0,
            };
            let scores = learner.predict(&scored, &Decision::default()).scores;
            assert!((scores[[0, 1]] - 0.1).abs() < 1e-12 && (scores[[1, 1]] - 0.5).abs() < 1e-12);
        }
    }
}
