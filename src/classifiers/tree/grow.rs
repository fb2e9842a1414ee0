//! Growing a tree, depth first.

use std::ops::Range;

use rand::Rng;

use super::{
    Columns, FittedTree, TreeParams,
    columns::{FeatureColumn, RowValue, sort},
    cut::Cutter,
};
use crate::{Result, method::Context};

/// In a node with more rows, the deadline is checked for every feature.
const LARGE_NODE: usize = 10_000;

/// A node that is yet to become a split or a leaf.
struct OpenNode {
    node: usize,
    /// Its stretch of each list.
    span: Range<usize>,
    depth: usize,
    class_weights: Vec<f64>,
}

struct Split {
    feature: usize,
    threshold: f64,
    purity: f64,
}

impl Split {
    fn replace_if_purer(self, best: &mut Option<Self>) {
        if best.as_ref().is_none_or(|best| self.purity > best.purity) {
            *best = Some(self);
        }
    }
}

impl OpenNode {
    fn class_count(&self) -> usize {
        self.class_weights.iter().filter(|&&weight| weight > 0.0).count()
    }
}

/// What trying a feature gave.
enum Trial {
    Constant,
    NoCutAllowed,
    Split(Split),
}

struct Grower<'a> {
    growth: &'a TreeParams,
    columns: &'a Columns,
    weights: &'a [f64],
    /// The rows, with each node's together.
    rows: Vec<RowValue>,
    /// The same for each sorted feature, in order of value within a node. Other features' lists are empty.
    lists: Vec<Vec<RowValue>>,
    features: Vec<usize>,
    cutter: Cutter<'a>,
    goes_left: Vec<bool>,
    gathered: Vec<RowValue>,
    scratch: Vec<RowValue>,
}

impl TreeParams {
    /// A tree on `columns`, with a weight for each of their rows. Rows of weight 0 are left out.
    pub(crate) fn grow(&self, columns: &Columns, weights: &[f64], context: &mut Context) -> Result<FittedTree> {
        let mut grower = Grower::new(self, columns, weights);
        let mut class_weights = vec![0.0; columns.class_count];
        for (&label, weight) in columns.labels.iter().zip(weights) {
            class_weights[label as usize] += weight;
        }
        let mut stack = vec![OpenNode { node: 0, span: 0..grower.rows.len(), depth: 0, class_weights }];
        let mut tree = FittedTree::new(columns.class_count);
        while let Some(open) = stack.pop() {
            if self.may_split(&open)
                && let Some(split) = grower.best_split(&open, context)?
            {
                let left = tree.make_split(open.node, split.feature, split.threshold);
                stack.extend(grower.divide(open, &split, left));
            } else {
                tree.make_leaf(open.node, &open.class_weights);
            }
        }
        Ok(tree)
    }

    fn may_split(&self, node: &OpenNode) -> bool {
        self.max_depth.is_none_or(|most| node.depth < most)
            && node.span.len() >= self.min_samples_split.max(2 * self.min_samples_leaf)
            && node.class_count() > 1
    }
}

impl<'a> Grower<'a> {
    fn new(growth: &'a TreeParams, columns: &'a Columns, weights: &'a [f64]) -> Self {
        let weighing = |entries: &[RowValue]| {
            let mut kept = Vec::new();
            filter(entries, &mut kept, |row| weights[row] > 0.0);
            kept
        };
        let list = |column: &FeatureColumn| {
            if let FeatureColumn::Sorted(entries) = column { weighing(entries) } else { Vec::new() }
        };
        Self {
            growth,
            columns,
            weights,
            rows: weighing(&(0..weights.len()).map(|row| RowValue::new(0.0, row)).collect::<Vec<_>>()),
            lists: columns.features.iter().map(list).collect(),
            features: (0..columns.features.len()).collect(),
            cutter: Cutter::new(&columns.labels, weights, growth.min_samples_leaf),
            goes_left: vec![false; weights.len()],
            gathered: Vec::new(),
            scratch: Vec::new(),
        }
    }

    /// Tries `max_features` features in random order, and as in scikit-learn goes on while all so far were constant.
    fn best_split(&mut self, node: &OpenNode, context: &mut Context) -> Result<Option<Split>> {
        let tries = self.growth.max_features.of(self.features.len());
        let mut best = None::<Split>;
        let mut any_varied = false;
        for tried in 0..self.features.len() {
            if tried >= tries && any_varied {
                break;
            }
            if tried == 0 || node.span.len() > LARGE_NODE {
                context.deadline().check()?;
            }
            let drawn = context.rng.gen_range(tried..self.features.len());
            self.features.swap(tried, drawn);
            match self.try_feature(self.features[tried], node)? {
                Trial::Constant => continue,
                Trial::Split(split) => split.replace_if_purer(&mut best),
                Trial::NoCutAllowed => {}
            }
            any_varied = true;
        }
        Ok(best)
    }

    fn try_feature(&mut self, feature: usize, node: &OpenNode) -> Result<Trial> {
        let rows = &self.rows[node.span.clone()];
        let entries = match &self.columns.features[feature] {
            FeatureColumn::Sorted(_) => &self.lists[feature][node.span.clone()],
            FeatureColumn::Unsorted(entries) => {
                self.gathered.clear();
                self.gathered.extend(rows.iter().map(|entry| entries[entry.row()]));
                sort(&mut self.gathered, &mut self.scratch);
                &self.gathered
            }
            FeatureColumn::Binary { is_rare, threshold, .. } => {
                filter(rows, &mut self.gathered, |row| is_rare[row]);
                return Ok(match self.gathered.len().min(rows.len() - self.gathered.len()) {
                    0 => Trial::Constant,
                    size if size < self.growth.min_samples_leaf => Trial::NoCutAllowed,
                    _ => {
                        let side = &mut vec![0.0; node.class_weights.len()];
                        let purity = self.cutter.purity_with(&self.gathered, side, &node.class_weights);
                        Trial::Split(Split { feature, threshold: *threshold, purity })
                    }
                });
            }
        };
        if is_constant(entries) {
            return Ok(Trial::Constant);
        }
        let Some(cut) = self.cutter.best(entries, &node.class_weights)? else {
            return Ok(Trial::NoCutAllowed);
        };
        let threshold = entries[cut.position - 1].halfway_to(entries[cut.position]);
        Ok(Trial::Split(Split { feature, threshold, purity: cut.purity }))
    }

    /// The two children of a node, which the tree numbers from `left_node`.
    fn divide(&mut self, OpenNode { span, depth, .. }: OpenNode, split: &Split, left_node: usize) -> [OpenNode; 2] {
        let column = &self.columns.features[split.feature];
        let list = if let FeatureColumn::Sorted(_) = column { &self.lists[split.feature] } else { &self.rows };
        // Indexed by side, since a branch on it would be unpredictable.
        let mut sides = [vec![0.0; self.columns.class_count], vec![0.0; self.columns.class_count]];
        let mut middle = span.start;
        for &entry in &list[span.clone()] {
            let row = entry.row();
            let left = match column {
                FeatureColumn::Sorted(_) => f64::from(entry.value()) <= split.threshold,
                FeatureColumn::Unsorted(entries) => f64::from(entries[row].value()) <= split.threshold,
                FeatureColumn::Binary { is_rare, rare_is_low, .. } => is_rare[row] == *rare_is_low,
            };
            self.goes_left[row] = left;
            sides[usize::from(!left)][self.columns.labels[row] as usize] += self.weights[row];
            middle += usize::from(left);
        }
        let [left, right] = sides;
        let children = [
            OpenNode { node: left_node + 1, span: middle..span.end, depth: depth + 1, class_weights: right },
            OpenNode { node: left_node, span: span.start..middle, depth: depth + 1, class_weights: left },
        ];
        if children.iter().any(|child| self.growth.may_split(child)) {
            partition(&mut self.rows[span.clone()], &self.goes_left, &mut self.scratch);
            for (feature, list) in self.lists.iter_mut().enumerate() {
                // A constant feature stays constant below here, so its rows are never read again.
                if feature != split.feature && !list.is_empty() && !is_constant(&list[span.clone()]) {
                    partition(&mut list[span.clone()], &self.goes_left, &mut self.scratch);
                }
            }
        }
        children
    }
}

fn is_constant(sorted: &[RowValue]) -> bool {
    sorted[0].key() == sorted[sorted.len() - 1].key()
}

/// Makes `kept` the entries whose rows pass, without branching on them.
fn filter(entries: &[RowValue], kept: &mut Vec<RowValue>, passes: impl Fn(usize) -> bool) {
    kept.resize(entries.len(), RowValue::default());
    let places = &mut kept[..];
    let mut count = 0;
    for &entry in entries {
        places[count] = entry;
        count = count.wrapping_add(usize::from(passes(entry.row())));
    }
    kept.truncate(count);
}

/// Moves the rows that go left to the front, keeping each side's order.
fn partition(list: &mut [RowValue], goes_left: &[bool], scratch: &mut Vec<RowValue>) {
    scratch.resize(scratch.len().max(list.len()), RowValue::default());
    let scratch = &mut scratch[..list.len()];
    let mut left = 0;
    for i in 0..list.len() {
        let entry = list[i];
        list[left] = entry;
        scratch[i.wrapping_sub(left)] = entry;
        left = left.wrapping_add(usize::from(goes_left[entry.row()]));
    }
    let right = list.len() - left;
    list[left..].copy_from_slice(&scratch[..right]);
}

#[cfg(test)]
mod tests {
    use ndarray::{Array2, array};

    use super::*;
    use crate::{
        classifiers::{Model, tree::MaxFeatures},
        numeric::Seed,
        preprocess::Training,
    };

    fn fit(growth: &TreeParams, train: &Training) -> FittedTree {
        growth.fit(train, &(0..train.len()).collect::<Vec<_>>(), &mut Context::new(Seed(1))).unwrap()
    }

    #[test]
    fn a_two_valued_feature_is_cut_halfway_whichever_value_is_rare() {
        for (common, rare) in [(0.0, 4.0), (4.0, 0.0)] {
            let train = Training::for_test(array![[common], [common], [common], [common], [rare]], &[0, 0, 0, 1, 1]);
            let near = |value: f64| value * 0.01 + 1.98;
            let scores =
                fit(&TreeParams::default(), &train).scores(array![[near(common)], [near(rare)]].view()).unwrap();
            assert_eq!(scores, array![[0.75, 0.25], [0.0, 1.0]]);
        }
    }

    #[test]
    fn the_search_goes_past_constant_features_until_every_leaf_is_pure() {
        let blobs = Training::blobs(&[200, 100, 50], 2, 0.5, 1);
        let x = Array2::from_shape_fn((350, 30), |(row, j)| match j {
            0 => blobs.row(row)[0],
            1 => blobs.row(row)[1].signum(),
            _ => 7.0,
        });
        let train = Training::for_test(x, blobs.labels());
        for max_features in [MaxFeatures::Count(1), MaxFeatures::All] {
            let tree = fit(&TreeParams { max_features, ..TreeParams::default() }, &train);
            assert!((0..350).all(|row| tree.probabilities(train.row(row))[train.labels()[row]] == 1.0));
        }
    }
}
