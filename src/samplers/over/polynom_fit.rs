use std::collections::BTreeMap;

use ndarray::{Array1, Array2, Axis};

use super::prelude::*;
use crate::{
    method::only_with,
    numeric::{share_out, solve_positive_definite},
};

crate::choice! {
    /// The lines that new rows lie on.
    pub(crate) enum Topology { Star = "star", Bus = "bus", Mesh = "mesh", Poly = "poly" }
}

crate::method! {
    name: "polynom_fit", cite: "Gazzah and Ben Amara 2008",
    /// Spaces rows evenly along lines through the minority, or draws them from a polynomial fitted to it.
    pub(crate) struct PolynomFit {
        /// star joins each row to the mean, bus joins consecutive rows, mesh joins random pairs, poly fits a curve.
        topology: Topology = Topology::Star;
        /// The polynomial's degree.
        order: usize = 2 => at_least(1), at_most(8), only_with("topology", &["poly"]);
        /// Whether to make exactly the rows asked for. If not, every line gets the same number, as in the paper.
        exact: bool = true => only_with("topology", &["star", "bus"]);
    }
}

impl OverSampler for PolynomFit {
    fn fit(&self, train: &Training, class: usize, _context: &mut Context) -> Result<Box<dyn Generator>> {
        if self.topology == Topology::Poly {
            return curve(train, class, self.order);
        }
        let train = train.clone();
        let method = self.clone();
        let minority = train.gather(train.members(class));
        let mean = (minority.sum_axis(Axis(0)) / minority.nrows() as f64).to_vec();
        Ok(Box::new(move |count, rng: &mut Rng| {
            let mut batch = Batch::with_capacity(train.width(), count);
            for (Line { from, to }, points) in method.points_per_line(train.members(class), count, rng) {
                let end = to.map_or(&mean[..], |to| train.row(to));
                for step in (1..=points).map(|point| point as f64 / (points + 1) as f64) {
                    batch.push(train.row(from).iter().zip(end).map(|(a, b)| a + step * (b - a)), Some(from), to);
                }
            }
            batch
        }))
    }

    fn is_random(&self) -> bool {
        matches!(self.topology, Topology::Mesh | Topology::Poly)
    }
}

/// A line from a row to another, or to the mean.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Line {
    from: usize,
    to: Option<usize>,
}

impl PolynomFit {
    fn points_per_line(&self, members: &[usize], count: usize, rng: &mut Rng) -> BTreeMap<Line, usize> {
        let lines: Vec<Line> = match self.topology {
            Topology::Star => members.iter().map(|&from| Line { from, to: None }).collect(),
            Topology::Bus => members.windows(2).map(|pair| Line { from: pair[0], to: Some(pair[1]) }).collect(),
            _ => return random_pairs(members, count, rng),
        };
        let quotas = if self.exact {
            share_out(&vec![1.0; lines.len()], count)
        } else {
            let each = (count as f64 / members.len() as f64).round_ties_even() as usize;
            vec![each.max(1); lines.len()]
        };
        lines.into_iter().zip(quotas).collect()
    }
}

/// How often each pair of `members` comes up in `count` draws.
fn random_pairs(members: &[usize], count: usize, rng: &mut Rng) -> BTreeMap<Line, usize> {
    let mut lines = BTreeMap::new();
    for _ in 0..count {
        let pair = rand::seq::index::sample(rng, members.len(), 2);
        let a = members[pair.index(0)];
        let b = members[pair.index(1)];
        *lines.entry(Line { from: a.min(b), to: Some(a.max(b)) }).or_default() += 1;
    }
    lines
}

/// Fits each feature as a polynomial in the rank of a row's mean.
fn curve(train: &Training, class: usize, order: usize) -> Result<Box<dyn Generator>> {
    let mut rows = train.members(class).to_vec();
    let sums: Vec<f64> = (0..train.len()).map(|row| train.row(row).iter().sum()).collect();
    rows.sort_by(|&a, &b| sums[a].total_cmp(&sums[b]));
    let count = rows.len() as f64;
    let terms = (order + 1).min(rows.len());
    // Ranks are mapped to −1…1, which keeps the normal equations well conditioned.
    let power = move |rank: f64, term: usize| (2.0 * rank / (count - 1.0) - 1.0).powi(term as i32);
    let design = Array2::from_shape_fn((rows.len(), terms), |(rank, term)| power(rank as f64, term));
    let targets = train.gather(&rows);
    let coefficients = solve_positive_definite(design.t().dot(&design), design.t().dot(&targets))?;
    Ok(row_by_row(train, move |batch, _, rng| {
        let rank = rng.gen_range(0.0..count);
        batch.push(Array1::from_shape_fn(terms, |term| power(rank, term)).dot(&coefficients), None, None);
    }))
}

#[cfg(test)]
mod tests {
    use super::{super::testing::*, *};

    fn values(topology: Topology, exact: bool, count: usize) -> Vec<f64> {
        let made = make(&PolynomFit { topology, order: 2, exact }, &on_a_line(&[0.0, 3.0, 15.0], &[50.0]), count);
        made.iter().map(|made| (made.row[0] * 1e9).round() / 1e9).collect()
    }

    #[test]
    fn star_and_bus_divide_their_lines_evenly() {
        assert_eq!(values(Topology::Star, false, 7), [2.0, 4.0, 4.0, 5.0, 12.0, 9.0]);
        assert_eq!(values(Topology::Star, true, 4), [2.0, 4.0, 4.5, 10.5]);
        assert_eq!(values(Topology::Bus, true, 3), [1.0, 2.0, 9.0]);
        assert!(values(Topology::Mesh, true, 50).iter().all(|value| (0.0..15.0).contains(value)));
    }

    #[test]
    fn poly_rows_lie_on_the_fitted_curve() {
        let x = Array2::from_shape_fn((6, 2), |(row, column)| [row as f64, (row * row) as f64][column]);
        let poly = PolynomFit { topology: Topology::Poly, ..Default::default() };
        let made = make(&poly, &Training::for_test(x, &[1, 1, 1, 1, 1, 0]), 50);
        assert!(
            made.iter()
                .all(|made| (made.row[1] - made.row[0].powi(2)).abs() < 1e-9 && (0.0..5.0).contains(&made.row[0]))
        );
    }
}
