//! How lifelike one class's synthetic rows are, beside how lifelike its held-out real rows are.
//!
//! Rows here have a column per feature: a category is its number, and a missing cell is NaN. They are plain matrices,
//! never `Training`, so nothing that a pipeline fits can take them.

mod bins;
mod closeness;
mod detection;
mod distributions;

use std::collections::BTreeMap;

use ndarray::{Array2, ArrayView2, Axis};
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

pub(crate) use self::bins::ColumnShares;
use self::{
    closeness::Gower,
    detection::detection_auc,
    distributions::{column_shapes, pair_trends},
};
use crate::{
    Result,
    data::Dataset,
    method::Deadline,
    metrics::mean,
    numeric::{Seed, smallest_class},
    preprocess::{Origin, TestRows, Training},
};

/// The most synthetic rows, and the most held-out rows, that are measured in a class.
const MOST_ROWS: usize = 1000;
/// With fewer, a fold of the detection test would lack two rows of each kind.
const FEWEST_ROWS: usize = 6;

/// The measures, by their names in `results.csv`.
pub(crate) const LIKENESS_MEASURES: [&str; 5] =
    ["detection_auc", "column_shapes", "pair_trends", "nearer_training", "closest_record"];

/// Scores a table against the real one, given which columns are nominal.
type TableScore = fn(ArrayView2<f64>, ArrayView2<f64>, &[bool]) -> Option<f64>;

/// Each measure, by name, as a mean over the classes that have enough rows.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Likeness(BTreeMap<String, Scored>);

/// A measure of the synthetic rows, and the same of held-out real rows.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Scored {
    pub synthetic: f64,
    pub real: f64,
}

impl Likeness {
    pub(crate) fn get(&self, measure: &str) -> Option<Scored> {
        self.0.get(measure).copied()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// A fold's real rows, and what a sampler made of them.
pub(super) struct Evidence<'a> {
    pub real: &'a Training,
    pub resampled: &'a Training,
    pub test: &'a TestRows,
}

/// One class's rows, in random order.
struct ClassRows {
    training: Array2<f64>,
    synthetic: Array2<f64>,
    held_out: Array2<f64>,
    is_nominal: Vec<bool>,
}

impl Evidence<'_> {
    /// Every sampler on a fold gets the same `seed`, and so the same real rows.
    pub(super) fn likeness(&self, seed: Seed, deadline: &Deadline) -> Result<Likeness> {
        let mut by_class = Vec::new();
        for class in (0..self.real.class_count()).filter(|&class| !self.synthetic(class).is_empty()) {
            by_class.extend(self.rows(class, seed).measure(seed.child(class), deadline)?);
        }
        let average = |(position, name): (usize, &&str)| {
            let scores = || by_class.iter().filter_map(|scores| scores[position]);
            let synthetic = mean(scores().map(|scored| scored.synthetic))?;
            let real = mean(scores().map(|scored| scored.real))?;
            // JSON cannot hold anything else.
            (synthetic + real).is_finite().then(|| (name.to_string(), Scored { synthetic, real }))
        };
        Ok(Likeness(LIKENESS_MEASURES.iter().enumerate().filter_map(average).collect()))
    }

    /// The columns of the rarest class, if it has synthetic rows.
    pub(super) fn columns(&self, dataset: &Dataset, seed: Seed) -> Vec<ColumnShares> {
        let class = smallest_class(&self.real.class_sizes());
        let synthetic = self.rows(class, seed).synthetic;
        if synthetic.is_empty() { Vec::new() } else { bins::column_shares(dataset, self.real, class, synthetic.view()) }
    }

    fn synthetic(&self, class: usize) -> Vec<usize> {
        let is_made = |&row: &usize| matches!(self.resampled.origins()[row], Origin::Synthetic { .. });
        self.resampled.members(class).iter().copied().filter(is_made).collect()
    }

    fn rows(&self, class: usize, seed: Seed) -> ClassRows {
        let (layout, mut rng) = (self.real.layout(), seed.rng());
        let mut draw = |x: ArrayView2<f64>, mut rows: Vec<usize>, most: usize| {
            rows.shuffle(&mut rng);
            layout.by_feature(x.select(Axis(0), &rows[..rows.len().min(most)]).view())
        };
        let held_out = (0..self.test.labels.len()).filter(|&row| self.test.labels[row] == class).collect();
        ClassRows {
            training: draw(self.real.x(), self.real.members(class).to_vec(), usize::MAX),
            held_out: draw(self.test.x.view(), held_out, MOST_ROWS),
            synthetic: draw(self.resampled.x(), self.synthetic(class), MOST_ROWS),
            is_nominal: layout.features.iter().map(|feature| feature.categories.is_some()).collect(),
        }
    }
}

impl ClassRows {
    /// In the order of [`LIKENESS_MEASURES`]. Sets that are compared have equal sizes, since the scores depend on size.
    fn measure(&self, seed: Seed, deadline: &Deadline) -> Result<Option<[Option<Scored>; 5]>> {
        let count = self.training.nrows().min(self.synthetic.nrows()).min(self.held_out.nrows());
        if count < FEWEST_ROWS {
            return Ok(None);
        }
        let [training, synthetic, held_out] =
            [&self.training, &self.synthetic, &self.held_out].map(|rows| rows.view().split_at(Axis(0), count).0);
        let (all_training, is_nominal) = (self.training.view(), &self.is_nominal[..]);
        let detect = |rows| detection_auc(rows, held_out, &mut seed.rng(), deadline);
        let against_training = |score: TableScore| {
            let synthetic = score(all_training, synthetic, is_nominal)?;
            Some(Scored { synthetic, real: score(all_training, held_out, is_nominal)? })
        };
        let gower = Gower::new(all_training, is_nominal, deadline);
        Ok(Some([
            Some(Scored { synthetic: detect(synthetic)?, real: detect(training)? }),
            against_training(column_shapes),
            against_training(pair_trends),
            Some(Scored {
                synthetic: gower.nearer_training(self.synthetic.view(), training, held_out)?,
                real: gower.held_out_nearer_training(training, held_out)?,
            }),
            Some(Scored {
                synthetic: gower.median_closest(self.synthetic.view(), all_training)?,
                real: gower.median_closest(self.held_out.view(), all_training)?,
            }),
        ]))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    #[test]
    fn the_measures_agree_with_scipy_pandas_and_scikit_learn() {
        let cases: Vec<Value> = serde_json::from_str(include_str!("../../../tests/oracles/likeness.json")).unwrap();
        for case in cases {
            let matrix = |name: &str| {
                let rows: Vec<Vec<Option<f64>>> = serde_json::from_value(case[name].clone()).unwrap();
                Array2::from_shape_fn((rows.len(), rows[0].len()), |(row, column)| {
                    rows[row][column].unwrap_or(f64::NAN)
                })
            };
            let rows = ClassRows {
                training: matrix("training"),
                synthetic: matrix("synthetic"),
                held_out: matrix("held_out"),
                is_nominal: serde_json::from_value(case["is_nominal"].clone()).unwrap(),
            };
            let scores = rows.measure(Seed(0), &Deadline::default()).unwrap().unwrap();
            for (name, scored) in LIKENESS_MEASURES.into_iter().zip(scores) {
                let [synthetic, real]: [f64; 2] = serde_json::from_value(case[name].clone()).unwrap();
                // The forests have other random numbers.
                let (scored, tolerance) = (scored.unwrap(), if name == "detection_auc" { 0.05 } else { 1e-9 });
                let gap = (scored.synthetic - synthetic).abs().max((scored.real - real).abs());
                assert!(gap < tolerance, "{name} of {}: {scored:?}, not {synthetic} and {real}", case["name"]);
            }
        }
    }
}
