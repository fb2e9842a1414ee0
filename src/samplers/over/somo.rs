//! Self-organising map over-sampling, with the authors' settings and a longer training.

use ndarray::{Array2, ArrayView2, Axis};
use rand::seq::SliceRandom;

use super::{
    geometry::{cluster_contents, mean_distance, unit_scaled},
    prelude::*,
};
use crate::numeric::{Points, nearest, simd::with_simd};

/// Units that a row pulls by less than this share of the rate are left where they are.
const LEAST_PULL: f64 = 1e-3;

crate::method! {
    name: "somo", cite: "Douzas and Bacao 2017",
    /// Makes rows within and between the cells of a self-organising map that the minority dominates, most where they
    /// are sparse.
    pub(crate) struct Somo {
        /// Neighbours that a row can be paired with inside a cell.
        k: usize = 5 => at_least(1);
        /// The side of the square map; auto is √(5√rows), rounded up.
        side: Option<usize> = None => at_least(1), at_most(200);
        /// The share of the new rows that is made inside cells.
        distribution_ratio: f64 = 0.8 => at_least(0), at_most(1);
        /// Training steps; auto is three passes over the rows, from 1,000 to 50,000 steps.
        iterations: Option<usize> = None => at_least(1);
        /// The starting width of a unit's neighbourhood on the map.
        sigma: f64 = 1.0 => above(0), at_most(200);
        /// The starting step size.
        learning_rate: f64 = 0.5 => above(0), at_most(1);
    }
}

impl OverSampler for Somo {
    fn fit(&self, train: &Training, class: usize, context: &mut Context) -> Result<Box<dyn Generator>> {
        let x = unit_scaled(train.x());
        let usual_side = (5.0 * (train.len() as f64).sqrt()).sqrt().ceil() as usize;
        let side = self.side.unwrap_or(usual_side);
        let units = self.train_map(x.view(), side, context.child("map"))?;
        let homes = nearest(units.view(), x.view(), 1, context.deadline())?;
        let assignments = (0..train.len()).map(|row| homes.of(row)[0] as usize);
        // The cells that the minority dominates: their places on the map, and their minority rows.
        let mut places = Vec::new();
        let mut cells = Vec::new();
        for (place, cell) in cluster_contents(train, class, assignments, side * side).into_iter().enumerate() {
            if !cell.members.is_empty() && 2 * cell.members.len() >= cell.size {
                places.push(place);
                cells.push(cell.members);
            }
        }
        if cells.is_empty() {
            return Err(Error::degenerate("the minority dominates no cell of the map"));
        }

        let density = |rows: &Vec<usize>| rows.len() as f64 / mean_distance(x.select(Axis(0), rows).view()).powi(2);
        let mut densities: Vec<f64> = cells.iter().map(density).collect();
        let densest = densities.iter().copied().filter(|density| density.is_finite()).reduce(f64::max).unwrap_or(1.0);
        for density in &mut densities {
            *density = density.min(densest);
        }
        let pairs = adjacent_pairs(&places, side);

        let inside = if pairs.is_empty() { 1.0 } else { self.distribution_ratio };
        let mut weights = summing_to(inside, densities.iter().map(|density| density.recip()).collect());
        let pair_weights = pairs.iter().map(|&(a, b)| (densities[a] + densities[b]).recip()).collect();
        weights.extend(summing_to(1.0 - inside, pair_weights));
        let mut groups = Vec::new();
        for rows in cells {
            groups.push(Group::of_rows(train, rows, self.k, context.deadline())?);
        }
        // The sources are the cells, and then the pairs.
        Ok(by_quota(train, weights, move |Quota { source, count }, batch, train, rng| {
            for _ in 0..count {
                if let Some(cell) = groups.get(source) {
                    cell.push_any(batch, train, rng);
                } else {
                    let (a, b) = pairs[source - groups.len()];
                    let from = pick(&groups[a].rows, rng);
                    let to = pick(&groups[b].rows, rng);
                    push_between(batch, train, from, to, rng.r#gen());
                }
            }
        }))
    }
}

/// The pairs of positions in the ascending `places` that are side by side on the map, or one above the other.
fn adjacent_pairs(places: &[usize], side: usize) -> Vec<(usize, usize)> {
    let mut pairs = Vec::new();
    for (position, &place) in places.iter().enumerate() {
        let is_at_right_edge = (place + 1) % side == 0;
        if !is_at_right_edge && let Ok(right) = places.binary_search(&(place + 1)) {
            pairs.push((position, right));
        }
        if let Ok(below) = places.binary_search(&(place + side)) {
            pairs.push((position, below));
        }
    }
    pairs
}

fn summing_to(total: f64, weights: Vec<f64>) -> Vec<f64> {
    let sum: f64 = weights.iter().sum();
    weights.into_iter().map(|weight| total * weight / sum).collect()
}

impl Somo {
    /// The units, row by row of the map.
    fn train_map(&self, x: ArrayView2<f64>, side: usize, mut context: Context) -> Result<Array2<f64>> {
        let count = side * side;
        let steps = self.iterations.unwrap_or((3 * x.nrows()).clamp(1000, 50_000));
        let mut order: Vec<usize> = (0..x.nrows()).collect();
        let starts: Vec<usize> = (0..count).map(|_| pick(&order, &mut context.rng)).collect();
        let mut units = Points::new(x.select(Axis(0), &starts).view());
        let mut distances = vec![0.0f32; count];

        for step in 0..steps {
            if step % order.len() == 0 {
                order.shuffle(&mut context.rng);
            }
            if step % 256 == 0 {
                context.deadline().check()?;
            }
            let row = x.row(order[step % order.len()]).to_vec();
            units.squared_distances(&row, &mut distances);
            // The bits of non-negative floats sort as the floats do, and their minimum vectorises.
            let least = with_simd!(|_simd| distances.iter().map(|distance| distance.to_bits()).min());
            let best = distances.iter().position(|distance| Some(distance.to_bits()) == least).unwrap_or(0);

            let decay = 1.0 / (1.0 + 2.0 * step as f64 / steps as f64);
            let sigma = self.sigma * decay;
            let rate = self.learning_rate * decay;
            let reach = (sigma * (-2.0 * LEAST_PULL.ln()).sqrt()) as usize;
            let around = |centre: usize| {
                (centre.saturating_sub(reach)..side.min(centre + reach + 1))
                    .map(move |at| (at, (-0.5 * (at.abs_diff(centre) as f64 / sigma).powi(2)).exp()))
            };
            let columns = around(best % side).collect::<Vec<_>>();
            let row = units.localise(&row);
            for (map_row, vertical) in around(best / side) {
                for (column, horizontal) in &columns {
                    if vertical * horizontal > LEAST_PULL {
                        units.pull(map_row * side + column, &row, (rate * vertical * horizontal) as f32);
                    }
                }
            }
        }
        Ok(units.to_array())
    }
}

#[cfg(test)]
mod tests {
    use super::{super::testing::*, *};

    #[test]
    fn parents_share_a_dominated_cell_or_lie_in_adjacent_ones() {
        let train = Training::blobs(&[300, 80], 2, 2.0, 0);
        let somo = Somo { side: Some(8), ..Default::default() };
        let x = unit_scaled(train.x());
        let context = Context::new(crate::numeric::Seed(0));
        let units = somo.train_map(x.view(), 8, context.child("map")).unwrap();
        let homes = nearest(units.view(), x.view(), 1, context.deadline()).unwrap();
        let cell = |row: usize| homes.of(row)[0];
        let rows_of = |class: usize, home| train.members(class).iter().filter(|&&row| cell(row) == home).count();

        let mut by_gap = [0usize; 2];
        for made in make(&somo, &train, 1000) {
            let a = cell(made.parent);
            let b = cell(made.partner);
            assert!(rows_of(1, a) >= rows_of(0, a) && rows_of(1, b) >= rows_of(0, b));
            by_gap[((a / 8).abs_diff(b / 8) + (a % 8).abs_diff(b % 8)) as usize] += 1;
        }
        assert!(by_gap[0].abs_diff(800) < 10, "{by_gap:?}");
        assert!(
            (0..train.len()).map(|row| homes.distances(row)[0]).sum::<f64>() / 380.0 < 0.06,
            "the map fits the rows"
        );
    }
}
