//! A grown tree.

use ndarray::{Array2, ArrayView2};

use super::columns::rounded;
use crate::{
    Result,
    classifiers::{Model, score_rows},
};

#[derive(Debug, Clone, Copy)]
enum Node {
    /// The right child follows the left.
    Split { feature: u32, threshold: f64, left: u32 },
    /// Where its class shares start, and the weight of its training rows.
    Leaf { start: usize, weight: f64 },
}

const UNFINISHED: Node = Node::Leaf { start: 0, weight: 0.0 };

/// A tree whose leaves hold class probabilities.
#[derive(Debug, Clone)]
pub(crate) struct FittedTree {
    nodes: Vec<Node>,
    shares: Vec<f64>,
    class_count: usize,
}

impl FittedTree {
    pub(super) fn new(class_count: usize) -> Self {
        Self { nodes: vec![UNFINISHED], shares: Vec::new(), class_count }
    }

    pub(super) fn make_leaf(&mut self, node: usize, class_weights: &[f64]) {
        let total: f64 = class_weights.iter().sum();
        self.nodes[node] = Node::Leaf { start: self.shares.len(), weight: total };
        self.shares.extend(class_weights.iter().map(|weight| weight / total));
    }

    /// Gives `node` two children, and returns the left one.
    pub(super) fn make_split(&mut self, node: usize, feature: usize, threshold: f64) -> usize {
        let left = self.nodes.len();
        self.nodes[node] = Node::Split { feature: feature as u32, threshold, left: left as u32 };
        self.nodes.extend([UNFINISHED; 2]);
        left
    }

    /// From the leaves up, turns each split into a leaf if that costs no more. `cost` takes a leaf's class weights.
    pub(super) fn prune(&mut self, cost: impl Fn(&[f64]) -> f64) {
        let mut subtrees: Vec<(Vec<f64>, f64)> = vec![(Vec::new(), 0.0); self.nodes.len()];
        // Children are numbered after their parent.
        for node in (0..self.nodes.len()).rev() {
            let (class_weights, split_cost): (Vec<f64>, _) = match self.nodes[node] {
                Node::Leaf { start, weight } => {
                    (self.shares[start..][..self.class_count].iter().map(|share| share * weight).collect(), None)
                }
                Node::Split { left, .. } => {
                    let [left, right] = [left, left + 1].map(|child| std::mem::take(&mut subtrees[child as usize]));
                    (left.0.iter().zip(right.0).map(|(a, b)| a + b).collect(), Some(left.1 + right.1))
                }
            };
            let leaf_cost = cost(&class_weights);
            if split_cost.is_some_and(|split_cost| leaf_cost <= split_cost) {
                self.make_leaf(node, &class_weights);
            }
            subtrees[node] = (class_weights, split_cost.map_or(leaf_cost, |split_cost| split_cost.min(leaf_cost)));
        }
    }

    /// The class probabilities of one row.
    pub(crate) fn probabilities(&self, row: &[f64]) -> &[f64] {
        let mut node = 0;
        loop {
            match self.nodes[node] {
                Node::Leaf { start, .. } => return &self.shares[start..][..self.class_count],
                Node::Split { feature, threshold, left } => {
                    node = left as usize + usize::from(f64::from(rounded(row[feature as usize])) > threshold);
                }
            }
        }
    }

    /// The likeliest class of one row.
    pub(crate) fn predict(&self, row: &[f64]) -> usize {
        crate::numeric::first_largest(self.probabilities(row).iter().copied())
    }
}

impl Model for FittedTree {
    fn scores(&self, x: ArrayView2<f64>) -> Result<Array2<f64>> {
        Ok(score_rows(x, self.class_count, |row, scores| scores.copy_from_slice(self.probabilities(row))))
    }
}
