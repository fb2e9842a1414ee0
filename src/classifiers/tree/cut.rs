//! The best cut of one feature in one node.

use smartcore::{
    linalg::basic::matrix::DenseMatrix,
    tree::decision_tree_regressor::{DecisionTreeRegressor, DecisionTreeRegressorParameters},
};

use super::columns::Entry;
use crate::{Error, Result};

/// A place in a sorted list, with the weight before it: of all rows, and of one class's.
#[derive(Debug, Clone, Copy, Default)]
struct Place {
    position: usize,
    weight: f64,
    class_weight: f64,
}

/// A cut before `position`. The higher its `purity`, the lower the Gini impurity of its sides.
#[derive(Debug, Clone, Copy)]
pub(super) struct Cut {
    pub position: usize,
    pub purity: f64,
}

pub(super) struct Cutter<'a> {
    labels: &'a [u32],
    weights: &'a [f64],
    /// Whether every weight is 1, which saves a cache miss per row on large data.
    unweighted: bool,
    min_leaf: usize,
    places: Vec<Place>,
    /// For each class, the runs of equal values that it has rows in, each with the class's weight up to the run's end.
    runs_of_class: Vec<Vec<(usize, f64)>>,
    left: Vec<f64>,
}

impl<'a> Cutter<'a> {
    pub(super) fn new(labels: &'a [u32], weights: &'a [f64], min_leaf: usize) -> Self {
        let unweighted = weights.iter().all(|&weight| weight == 1.0);
        Self {
            labels,
            weights,
            unweighted,
            min_leaf,
            places: vec![Place::default(); labels.len() + 2],
            runs_of_class: Vec::new(),
            left: Vec::new(),
        }
    }

    /// The best cut of sorted `entries`, whose classes weigh `totals`. With more than two classes, it is the purest of
    /// the cuts that best part one class from the rest.
    pub(super) fn best(&mut self, entries: &[Entry], totals: &[f64]) -> Result<Option<Cut>> {
        let mut classes = (0..totals.len()).filter(|&class| totals[class] > 0.0);
        if let (Some(class), Some(_), None) = (classes.next(), classes.next(), classes.next()) {
            return best_among(self.boundaries(entries, class as u32));
        }
        let mut positions = self.one_against_rest(entries, totals.len())?;
        positions.sort_unstable();
        positions.dedup();
        let (mut left, mut start, mut best) = (vec![0.0; totals.len()], 0, None::<Cut>);
        for position in positions {
            let purity =
                self.purity_with(&entries[std::mem::replace(&mut start, position)..position], &mut left, totals);
            if best.is_none_or(|best| purity > best.purity) {
                best = Some(Cut { position, purity });
            }
        }
        Ok(best)
    }

    /// A purity that no cut of sorted `entries` exceeds, in one pass however many classes there are.
    pub(super) fn ceiling(&mut self, entries: &[Entry], totals: &[f64]) -> f64 {
        self.left.clear();
        self.left.resize(totals.len(), 0.0);
        // Each side's weight, and the sum of its squared class weights.
        let (mut left, mut left_squares, mut ceiling) = (0.0, 0.0, 0.0f64);
        let (mut right, mut right_squares) = (totals.iter().sum::<f64>(), totals.iter().map(|w| w * w).sum::<f64>());
        for pair in entries.windows(2) {
            let (class, weight) = (self.labels[pair[0].row()] as usize, self.weights[pair[0].row()]);
            left_squares += weight * (2.0 * self.left[class] + weight);
            right_squares -= weight * (2.0 * (totals[class] - self.left[class]) - weight);
            (self.left[class], left, right) = (self.left[class] + weight, left + weight, right - weight);
            if pair[0].key() != pair[1].key() {
                ceiling = ceiling.max(left_squares / left + right_squares / right);
            }
        }
        ceiling
    }

    /// Adds `entries` to the class weights of one side, and gives the purity of that cut.
    pub(super) fn purity_with(&self, entries: &[Entry], side: &mut [f64], totals: &[f64]) -> f64 {
        entries.iter().for_each(|entry| side[self.labels[entry.row()] as usize] += self.weights[entry.row()]);
        purity(side.iter().copied()) + purity(totals.iter().zip(&*side).map(|(all, side)| all - side))
    }

    /// For each class, the position that best parts it from the rest. One pass over the rows serves all classes.
    fn one_against_rest(&mut self, entries: &[Entry], class_count: usize) -> Result<Vec<usize>> {
        self.runs_of_class.resize(class_count, Vec::new());
        self.runs_of_class.iter_mut().for_each(Vec::clear);
        let (mut place, mut run_count) = (Place::default(), 0);
        for run in entries.chunk_by(|a, b| a.key() == b.key()) {
            for entry in run {
                let (runs, weight) =
                    (&mut self.runs_of_class[self.labels[entry.row()] as usize], self.weights[entry.row()]);
                match runs.last_mut() {
                    Some((last, so_far)) if *last == run_count => *so_far += weight,
                    last => {
                        let so_far = last.map_or(0.0, |last| last.1);
                        runs.push((run_count, so_far + weight));
                    }
                }
                place.weight += weight;
            }
            (place.position, run_count) = (place.position + run.len(), run_count + 1);
            self.places[run_count] = place;
        }
        let edges = &self.places[..=run_count];
        let first = edges.partition_point(|edge| edge.position < self.min_leaf);
        let last = edges.partition_point(|edge| edge.position + self.min_leaf <= entries.len()) - 1;
        let (mut positions, mut own) = (Vec::new(), Vec::new());
        for runs in self.runs_of_class.iter().filter(|runs| !runs.is_empty() && first <= last) {
            // The cuts worth trying are the allowed ones at either edge of the class's runs, and the outermost allowed.
            let weight_before = |edge| runs[..runs.partition_point(|run| run.0 < edge)].last().map_or(0.0, |run| run.1);
            let place = |edge: usize, class_weight| Place { class_weight, ..edges[edge] };
            own.clear();
            own.extend([edges[0], place(first, weight_before(first))]);
            let mut before = 0.0;
            for &(run, after) in runs {
                let both = [(run, std::mem::replace(&mut before, after)), (run + 1, after)];
                own.extend(
                    both.into_iter()
                        .filter(|&(edge, _)| first < edge && edge < last)
                        .map(|(edge, weight)| place(edge, weight)),
                );
            }
            own.extend([place(last, weight_before(last)), place(run_count, before)]);
            own.dedup_by_key(|place| place.position);
            positions.extend(best_among(&own)?.map(|cut| cut.position));
        }
        Ok(positions)
    }

    /// Both ends, and the allowed cuts between that could be best. None inside a run of one class can be (Fayyad and
    /// Irani 1992), unless it is the first or last that `min_leaf` allows.
    fn boundaries(&mut self, entries: &[Entry], class: u32) -> &[Place] {
        let (first, last) = (self.min_leaf, entries.len().saturating_sub(self.min_leaf));
        let (mut place, mut count) = (Place::default(), 1);
        let (mut was_member, mut tied_before, mut tied) = (false, false, false);
        for (position, entry) in entries.iter().enumerate() {
            let is_member = self.labels[entry.row()] == class;
            let tied_after = entries.get(position + 1).is_some_and(|next| next.key() == entry.key());
            let at_limit = (first > 1) & ((position == first) | (position == last));
            let allowed = !tied & (position >= first) & (position <= last);
            // Written without branches, which would be unpredictable.
            self.places[count] = Place { position, ..place };
            count = count
                .wrapping_add(usize::from(allowed & ((is_member != was_member) | tied_before | tied_after | at_limit)));
            let weight = if self.unweighted { 1.0 } else { self.weights[entry.row()] };
            place.weight += weight;
            place.class_weight += f64::from_bits(weight.to_bits() & u64::from(is_member).wrapping_neg());
            (was_member, tied_before, tied) = (is_member, tied, tied_after);
        }
        self.places[count] = place;
        &self.places[..=count]
    }
}

/// The best cut of one class from the rest. `places` holds the two ends and the cuts to try between.
fn best_among(places: &[Place]) -> Result<Option<Cut>> {
    let cut = match places.len() {
        ..3 => return Ok(None),
        3 => places[1],
        _ => places[stump(places).map_err(|cause| Error::failed(format!("smartcore's tree failed: {cause}")))?],
    };
    let all = places[places.len() - 1];
    let side = |weight: f64, of_class: f64| purity([of_class, weight - of_class].into_iter());
    let purity =
        side(cut.weight, cut.class_weight) + side(all.weight - cut.weight, all.class_weight - cut.class_weight);
    Ok(Some(Cut { position: cut.position, purity }))
}

/// A side's weight times one minus its Gini impurity.
fn purity(class_weights: impl Iterator<Item = f64>) -> f64 {
    let (sum, squares) = class_weights.fold((0.0, 0.0), |(sum, squares), w| (sum + w, squares + w * w));
    if sum > 0.0 { squares / sum } else { 0.0 }
}

/// The place that smartcore cuts at, given each stretch between two places as one weighted row.
fn stump(places: &[Place]) -> Result<usize, smartcore::error::Failed> {
    let weights: Vec<f64> = places.windows(2).map(|pair| pair[1].weight - pair[0].weight).collect();
    let share = |(pair, weight): (&[Place], &f64)| {
        (pair[1].class_weight - pair[0].class_weight) / weight.max(f64::MIN_POSITIVE)
    };
    let shares: Vec<f64> = places.windows(2).zip(&weights).map(share).collect();
    let x = DenseMatrix::new(weights.len(), 1, (0..weights.len() as u32).collect(), true)?;
    // smartcore counts the root as a level.
    let parameters = DecisionTreeRegressorParameters {
        max_depth: Some(2),
        min_samples_leaf: 1,
        min_samples_split: 2,
        seed: Some(0),
    };
    let sides: Vec<f64> = DecisionTreeRegressor::fit_with_weights(&x, &shares, &weights, parameters)?.predict(&x)?;
    Ok(sides.iter().position(|&side| side != sides[0]).unwrap_or(1))
}

#[cfg(test)]
mod tests {
    use rand::Rng;

    use super::*;
    use crate::numeric::Seed;

    #[test]
    fn the_shortlists_never_miss_the_best_cut_of_two_classes() {
        let mut rng = Seed(1).rng();
        for _ in 0..500 {
            let (count, levels, min_leaf) = (rng.gen_range(8..40), rng.gen_range(2..60), rng.gen_range(1..5));
            let labels: Vec<u32> =
                (0..count).map(|row| u32::from(row == 0 || (row > 1 && rng.gen_bool(0.2)))).collect();
            let weights: Vec<f64> = (0..count).map(|_| rng.gen_range(0.1..3.0)).collect();
            let mut entries: Vec<Entry> =
                (0..count).map(|row| Entry::new(f64::from(rng.gen_range(-2..levels)), row)).collect();
            entries.sort();
            let (mut cutter, mut totals) = (Cutter::new(&labels, &weights, min_leaf), [0.0; 2]);
            labels.iter().zip(&weights).for_each(|(&label, weight)| totals[label as usize] += weight);
            let chosen = [
                cutter.best(&entries, &totals).unwrap().map(|cut| cut.position),
                cutter.one_against_rest(&entries, 2).unwrap().pop(),
            ];
            let ceiling = cutter.ceiling(&entries, &totals);
            let purity = |position: usize| cutter.purity_with(&entries[..position], &mut [0.0; 2], &totals);
            let allowed = (min_leaf..=count - min_leaf).filter(|&i| entries[i - 1].key() != entries[i].key());
            let best = allowed.map(purity).fold(0.0, f64::max);
            assert!(ceiling > best - 1e-9 && (min_leaf > 1 || ceiling < best + 1e-9));
            assert!(chosen.iter().all(|position| (position.map_or(0.0, purity) - best).abs() < 1e-9));
        }
    }
}
