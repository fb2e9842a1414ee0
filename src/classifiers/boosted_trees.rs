//! Gradient-boosted trees, grown by forust. The boosting loop is here because forust's own handles only two classes
//! and cannot be interrupted.

use forust_ml::{
    Matrix,
    binning::{TiledBins, bin_matrix},
    constraints::ConstraintMap,
    gradientbooster::GrowPolicy,
    sampler::SampleMethod,
    splitter::MissingImputerSplitter,
    tree::Tree,
};
use ndarray::{Array2, ArrayView2};
use rayon::prelude::*;

use super::{
    Classifier, MAX_MEMBERS, Model, class_shares, output_classes, present_classes, row_weights, score_blocks,
    score_rows, softmax, softmax_rows, spread_logits,
};
use crate::{
    Error, Result,
    method::{Context, above, at_least, at_most},
    preprocess::{Training, Validation},
};

/// LightGBM's least sum of second derivatives in a leaf, for rows that weigh 1 on average.
const LEAST_HESSIAN: f64 = 1e-3;
/// A gain below this share of the summed gradients is single precision's rounding, and would order rows at random.
const ROUNDING: f64 = 1e-6;
/// LightGBM's leaf size.
const USUAL_LEAF: usize = 20;
/// Below this many rows, sharing a tree between threads costs more than it saves.
const PARALLEL_ROWS: usize = 20_000;

crate::method! {
    name: "boosted_trees", cite: "Friedman 2001; Ke et al. 2017",
    /// Gradient boosting on the log loss, with histogram trees grown level by level. The depth is XGBoost's
    /// default, and the rest are LightGBM's, but for smaller leaves where a class is small.
    pub(crate) struct BoostedTrees {
        /// The number of rounds. With more than two classes, each grows a tree per class.
        n_estimators: usize = 100 => at_least(1), at_most(MAX_MEMBERS);
        /// The factor on each tree's output.
        learning_rate: f64 = 0.1 => above(0), at_most(2);
        /// The most splits from the root to a leaf.
        max_depth: usize = 6 => at_least(1), at_most(16);
        /// A leaf holds at least the second derivative of this many average rows. auto is 20, or half the rows of
        /// a tree's class, or of the other classes, if that is less.
        min_samples_leaf: Option<usize> = None => at_least(1);
        /// The L2 penalty on leaf values.
        l2_regularization: f64 = 0.0 => at_least(0), at_most(1e12);
        /// The most bins that a feature is cut into.
        max_bins: usize = 255 => at_least(2), at_most(4096);
    }
}

struct Booster {
    first_logits: Vec<f64>,
    /// Round after round, a tree per output.
    trees: Vec<Tree>,
    present: Vec<usize>,
    class_count: usize,
}

impl Classifier for BoostedTrees {
    fn fit(&self, train: &Training, _: Option<&Validation>, context: &mut Context) -> Result<Box<dyn Model>> {
        let rows = train.len();
        let width = train.width();
        let weights = row_weights(train);
        let mean_weight = weights.iter().sum::<f64>() / rows as f64;
        let parallel = rows >= PARALLEL_ROWS;
        let (by_column, _) = train.x().reversed_axes().as_standard_layout().into_owned().into_raw_vec_and_offset();
        let values = Matrix::new(&by_column, rows, width);
        let binned = bin_matrix(&values, &weights, self.max_bins as u16, f64::NAN, parallel)
            .map_err(|cause| Error::failed(format!("boosted_trees cannot bin the features: {cause}")))?;
        let tops = bin_tops(&by_column, &binned.binned_data, rows);
        drop(by_column);
        let bins = Matrix::new(&binned.binned_data, rows, width);
        let tiles = TiledBins::new(&bins, &binned.cuts, parallel);
        let features = (0..width).collect::<Vec<_>>();

        let present = present_classes(train);
        let priors = class_shares(train);
        let outputs = output_classes(&present);
        let first_logits: Vec<f64> = outputs.iter().map(|&class| (priors[class] / priors[present[0]]).ln()).collect();
        let mut logits = first_logits.repeat(rows);
        let mut probabilities = logits.clone();
        let mut derivatives = Derivatives { gradients: vec![0.0; rows], hessians: vec![0.0; rows] };
        let mut trees = Vec::new();
        // A softmax has one logit too many, which LightGBM makes up for in the same way.
        let damping = if outputs.len() == 1 { 1.0 } else { outputs.len() as f64 / (outputs.len() - 1) as f64 };
        for _ in 0..self.n_estimators {
            to_probabilities(&logits, outputs.len(), &mut probabilities);
            for (output, &class) in outputs.iter().enumerate() {
                context.deadline().check()?;
                let probability = |row: usize| probabilities[row * outputs.len() + output];
                let mean_hessian = derivatives.update(train, class, &weights, damping, probability);
                let leaf_rows = self.leaf_size(train, class) as f64 - 0.5;
                let least_hessian = (leaf_rows * mean_hessian).max(LEAST_HESSIAN * mean_weight);
                let least_gain = ROUNDING * derivatives.absolute_gradient();
                let mut tree = Tree::new();
                let leaves = tree.fit_with_tiles(
                    &bins,
                    bins.index.clone(),
                    &features,
                    &binned.cuts,
                    &derivatives.gradients,
                    &derivatives.hessians,
                    &self.splitter(least_hessian, least_gain),
                    1 << self.max_depth,
                    self.max_depth,
                    parallel,
                    &SampleMethod::None,
                    // forust's leaf-wise growth orders leaves by their own gain, not their best split's,
                    // and scores worse.
                    &GrowPolicy::DepthWise,
                    Some(&tiles),
                );
                let mut add = |row: usize, value: f64| logits[row * outputs.len() + output] += value;
                if let Some(leaves) = leaves {
                    for (members, value) in leaves.leaves(&tree) {
                        for &row in members {
                            add(row, value);
                        }
                    }
                } else {
                    for row in 0..rows {
                        add(row, tree.predict_row_from_row_slice(train.row(row), &f64::NAN));
                    }
                }
                centre_thresholds(&mut tree, &tops);
                trees.push(tree);
            }
        }
        Ok(Box::new(Booster { first_logits, trees, present, class_count: train.class_count() }))
    }

    fn uses_weights(&self) -> bool {
        true
    }

    fn seconds(&self, rows: usize, width: usize) -> f64 {
        (self.n_estimators * (rows + 2000) * width) as f64 * 4e-9
    }

    fn gives_probabilities(&self) -> bool {
        true
    }
}

/// Each row's first and second derivative of the log loss by one class's logit.
struct Derivatives {
    gradients: Vec<f32>,
    hessians: Vec<f32>,
}

impl Derivatives {
    /// Recomputes them from each row's `probability` of `class`, and gives the mean second derivative.
    fn update(
        &mut self,
        train: &Training,
        class: usize,
        weights: &[f64],
        damping: f64,
        probability: impl Fn(usize) -> f64,
    ) -> f64 {
        let mut total = 0.0;
        for (row, (&label, weight)) in train.labels().iter().zip(weights).enumerate() {
            let p = probability(row);
            let hessian = weight * damping * (p * (1.0 - p)).max(1e-16);
            self.gradients[row] = (weight * (p - f64::from(label == class))) as f32;
            self.hessians[row] = hessian as f32;
            total += hessian;
        }
        total / train.len() as f64
    }

    fn absolute_gradient(&self) -> f64 {
        self.gradients.iter().map(|gradient| f64::from(gradient.abs())).sum()
    }
}

impl BoostedTrees {
    /// A leaf larger than a class cannot set it apart, and one of over half the rows allows no split at all.
    fn leaf_size(&self, train: &Training, class: usize) -> usize {
        let own = train.members(class).len();
        self.min_samples_leaf.unwrap_or((own.min(train.len() - own) / 2).clamp(1, USUAL_LEAF))
    }

    fn splitter(&self, least_hessian: f64, least_gain: f64) -> MissingImputerSplitter {
        MissingImputerSplitter {
            l1: 0.0,
            l2: self.l2_regularization as f32,
            max_delta_step: 0.0,
            gamma: least_gain as f32,
            min_leaf_weight: least_hessian as f32,
            learning_rate: self.learning_rate as f32,
            allow_missing_splits: false,
            constraints_map: ConstraintMap::new(),
        }
    }
}

/// For each feature, the largest value in each of its bins, in order.
fn bin_tops(by_column: &[f64], bins: &[u16], rows: usize) -> Vec<Vec<f64>> {
    let tops = |(values, bins): (&[f64], &[u16])| {
        let mut tops = vec![f64::NEG_INFINITY; bins.iter().max().map_or(0, |&last| usize::from(last) + 1)];
        for (value, &bin) in values.iter().zip(bins) {
            tops[usize::from(bin)] = value.max(tops[usize::from(bin)]);
        }
        tops.retain(|top| top.is_finite());
        tops
    };
    by_column.chunks(rows).zip(bins.chunks(rows)).map(tops).collect()
}

/// forust cuts at the first value on the right, which gives the whole gap to the left. This cuts halfway.
fn centre_thresholds(tree: &mut Tree, tops: &[Vec<f64>]) {
    for node in tree.nodes.iter_mut().filter(|node| !node.is_leaf) {
        let tops = &tops[node.split_feature];
        if let Some(below) = tops[..tops.partition_point(|&top| top < node.split_value)].last() {
            node.split_value = below.midpoint(node.split_value).max(below.next_up());
        }
    }
}

fn to_probabilities(logits: &[f64], outputs: usize, probabilities: &mut [f64]) {
    let size = PARALLEL_ROWS * outputs;
    probabilities.par_chunks_mut(size).zip(logits.par_chunks(size)).for_each(|(probabilities, logits)| {
        if outputs == 1 {
            for (p, logit) in probabilities.iter_mut().zip(logits) {
                *p = 1.0 / (1.0 + (-logit).exp());
            }
        } else {
            probabilities.copy_from_slice(logits);
            for row in probabilities.chunks_mut(outputs) {
                softmax(row);
            }
        }
    });
}

impl Model for Booster {
    fn scores(&self, x: ArrayView2<f64>) -> Result<Array2<f64>> {
        Ok(softmax_rows(self.class_logits(x).view()))
    }

    fn logits(&self, x: ArrayView2<f64>) -> Result<Option<Array2<f64>>> {
        Ok(Some(self.class_logits(x)))
    }
}

impl Booster {
    fn class_logits(&self, x: ArrayView2<f64>) -> Array2<f64> {
        let outputs = self.first_logits.len();
        let sums = score_blocks(x, outputs, |rows, sums| {
            for (tree, output) in self.trees.iter().zip((0..outputs).cycle()) {
                for (row, sums) in rows.chunks(x.ncols()).zip(sums.chunks_mut(outputs)) {
                    sums[output] += tree.predict_row_from_row_slice(row, &f64::NAN);
                }
            }
        });
        score_rows(sums.view(), self.class_count, |sums, scores| {
            spread_logits(sums.iter().zip(&self.first_logits).map(|(sum, first)| sum + first), &self.present, scores);
        })
    }
}
