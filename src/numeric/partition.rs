//! The trees of a random forest whose leaves keep their rows, and which can predict several categories at once.
//!
//! They work on a plain matrix and give regions, not a model: the classifiers' trees are in `classifiers/tree`.

use std::ops::Range;

use ndarray::{Array2, ArrayView1, ArrayView2};
use rand::Rng as _;

use super::Rng;

/// What trees are grown on.
pub(crate) struct Examples<'a> {
    /// A missing cell is −∞, and a category is its number.
    pub x: ArrayView2<'a, f64>,
    /// For each row, a category of each output. No two outputs share a number.
    pub targets: Array2<usize>,
    /// The fewest drawn rows in a leaf.
    pub least_in_leaf: usize,
}

/// Sends a row right if its feature is above the threshold.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Cut {
    pub feature: usize,
    pub threshold: f64,
}

#[derive(Clone)]
enum Node {
    /// The right child follows the left.
    Split {
        cut: Cut,
        left: usize,
    },
    Leaf(Range<usize>),
}

/// A tree grown on a bootstrap draw, by Gini impurity summed over the outputs, trying √d features at each split.
pub(crate) struct Partition {
    nodes: Vec<Node>,
    /// The drawn rows, with each leaf's together.
    drawn: Vec<usize>,
}

/// Some rows, and the cuts that enclose them, each with whether they lie above it.
#[derive(Clone)]
pub(crate) struct Region {
    pub rows: Vec<usize>,
    pub cuts: Vec<(Cut, bool)>,
}

impl<'a> Examples<'a> {
    /// For telling the first `count` rows, which get category 0, from the rest.
    pub(crate) fn of_two_kinds(x: ArrayView2<'a, f64>, count: usize, least_in_leaf: usize) -> Self {
        Self { x, targets: Array2::from_shape_fn((x.nrows(), 1), |(row, _)| usize::from(row >= count)), least_in_leaf }
    }

    pub(crate) fn grow(&self, rng: &mut Rng) -> Partition {
        let count = self.x.nrows();
        let mut drawn: Vec<usize> = (0..count).map(|_| rng.gen_range(0..count)).collect();
        let categories = self.targets.fold(0, |most, &category| most.max(category + 1));
        let mut features: Vec<usize> = (0..self.x.ncols()).collect();
        let (mut nodes, mut open) = (vec![Node::Leaf(0..count)], vec![(0, 0..count)]);
        while let Some((node, span)) = open.pop() {
            let rows = &mut drawn[span.clone()];
            let Some(cut) = self.best_cut(rows, &mut features, categories, rng) else { continue };
            let is_above = |&row: &usize| self.x[[row, cut.feature]] > cut.threshold;
            rows.sort_by_key(is_above);
            let (left, middle) = (nodes.len(), span.start + rows.partition_point(|row| !is_above(row)));
            nodes[node] = Node::Split { cut, left };
            nodes.extend([Node::Leaf(span.start..middle), Node::Leaf(middle..span.end)]);
            open.extend([(left, span.start..middle), (left + 1, middle..span.end)]);
        }
        Partition { nodes, drawn }
    }

    /// It tries further features while none has allowed a cut.
    fn best_cut(&self, rows: &[usize], features: &mut [usize], categories: usize, rng: &mut Rng) -> Option<Cut> {
        let is_pure = || rows.iter().all(|&row| self.targets.row(row) == self.targets.row(rows[0]));
        if rows.len() / 2 < self.least_in_leaf || is_pure() {
            return None;
        }
        let mut whole = Tally { counts: vec![0.0; categories], squares: 0.0 };
        rows.iter().for_each(|&row| whole.add(self.targets.row(row), 1.0));
        let (mut best, mut best_merit, mut sorted) = (None, (0.0, 0), Vec::with_capacity(rows.len()));
        for tried in 0..features.len() {
            if tried >= features.len().isqrt() && best.is_some() {
                break;
            }
            features.swap(tried, rng.gen_range(tried..features.len()));
            let feature = features[tried];
            sorted.clear();
            sorted.extend(rows.iter().map(|&row| (self.x[[row, feature]], row)));
            sorted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
            let (mut left, mut right) = (Tally { counts: vec![0.0; categories], squares: 0.0 }, whole.clone());
            for (index, pair) in sorted.windows(2).enumerate() {
                let [(low, row), (high, _)] = [pair[0], pair[1]];
                left.add(self.targets.row(row), 1.0);
                right.add(self.targets.row(row), -1.0);
                let (below, above) = (index + 1, rows.len() - index - 1);
                if low < high && below.min(above) >= self.least_in_leaf {
                    // Of equally pure cuts the most even wins, which keeps the tree shallow.
                    let merit = (left.squares / below as f64 + right.squares / above as f64, below.min(above));
                    if merit > best_merit {
                        let threshold = low.midpoint(high).min(high.next_down());
                        (best, best_merit) = (Some(Cut { feature, threshold }), merit);
                    }
                }
            }
        }
        best
    }
}

/// How many rows have each category, and the sum of those counts' squares.
#[derive(Clone)]
struct Tally {
    counts: Vec<f64>,
    squares: f64,
}

impl Tally {
    fn add(&mut self, categories: ArrayView1<usize>, change: f64) {
        for &category in categories {
            self.squares += change * (2.0 * self.counts[category] + change);
            self.counts[category] += change;
        }
    }
}

impl Partition {
    /// The rows that it was grown on, with repeats.
    pub(crate) fn drawn(&self) -> &[usize] {
        &self.drawn
    }

    /// Those of them that share a leaf with `row`. There is at least one.
    pub(crate) fn leaf_of(&self, row: ArrayView1<f64>) -> &[usize] {
        let mut node = 0;
        loop {
            match &self.nodes[node] {
                Node::Leaf(span) => return &self.drawn[span.clone()],
                Node::Split { cut, left } => node = left + usize::from(row[cut.feature] > cut.threshold),
            }
        }
    }

    /// The share of the drawn rows in `row`'s leaf that are not among the first `count` examples.
    pub(crate) fn share_after(&self, count: usize, row: ArrayView1<f64>) -> f64 {
        let leaf = self.leaf_of(row);
        leaf.iter().filter(|&&row| row >= count).count() as f64 / leaf.len() as f64
    }

    /// The rows of `x` by leaf. A branch that would get fewer than `least` is removed, and its sibling takes over.
    pub(crate) fn regions(&self, x: ArrayView2<f64>, least: usize) -> Vec<Region> {
        let mut regions = Vec::new();
        let mut open = vec![(0, Region { rows: (0..x.nrows()).collect(), cuts: Vec::new() })];
        while let Some((node, region)) = open.pop() {
            let Node::Split { cut, left } = self.nodes[node] else {
                regions.push(region);
                continue;
            };
            let (above, below): (Vec<_>, Vec<_>) =
                region.rows.iter().partition(|&&row| x[[row, cut.feature]] > cut.threshold);
            if below.len().min(above.len()) < least {
                open.push((left + usize::from(above.len() > below.len()), region));
                continue;
            }
            for (rows, is_above) in [(above, true), (below, false)] {
                let cuts = [&region.cuts[..], &[(cut, is_above)]].concat();
                open.push((left + usize::from(is_above), Region { rows, cuts }));
            }
        }
        regions
    }
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;
    use crate::numeric::Seed;

    #[test]
    fn the_cut_is_the_best_for_all_outputs_together_and_leaves_enough_rows() {
        let x = array![[f64::NEG_INFINITY], [1.0], [2.0], [3.0], [4.0], [5.0]];
        let threshold = |targets, least_in_leaf| {
            let examples = Examples { x: x.view(), targets, least_in_leaf };
            examples.best_cut(&[0, 1, 2, 3, 4, 5], &mut [0], 4, &mut Seed(0).rng()).map(|cut| cut.threshold)
        };
        let first = array![[0], [1], [1], [1], [1], [1]];
        assert_eq!(threshold(first.clone(), 1), Some(f64::NEG_INFINITY));
        assert_eq!(threshold(first.clone(), 2), Some(1.5));
        assert_eq!(threshold(first, 4), None);
        // After one row the purity is 6 + 3.6, and after four it is 4.5 + 6.
        assert_eq!(threshold(array![[0, 2], [1, 2], [1, 2], [1, 2], [1, 3], [1, 3]], 1), Some(3.5));
    }

    #[test]
    fn a_branch_with_too_few_rows_leaves_its_region_to_its_sibling() {
        let [first, second] = [0.5, 2.5].map(|threshold| Cut { feature: 0, threshold });
        let mut nodes = vec![Node::Leaf(0..0); 5];
        (nodes[0], nodes[2]) = (Node::Split { cut: first, left: 1 }, Node::Split { cut: second, left: 3 });
        let regions = Partition { nodes, drawn: Vec::new() }.regions(array![[0.0], [1.0], [3.0], [4.0]].view(), 2);
        let found: Vec<_> = regions.into_iter().map(|region| (region.rows, region.cuts)).collect();
        assert_eq!(found, [(vec![0, 1], vec![(second, false)]), (vec![2, 3], vec![(second, true)])]);
    }
}
