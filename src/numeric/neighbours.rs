//! The exact neighbour search that samplers, cleaners and `knn` share.

use std::sync::{Arc, Mutex, PoisonError};

use ndarray::ArrayView2;
use rayon::prelude::*;

use super::{Deadline, Index, index::Found, simd::LANES};
use crate::Result;

/// A row and its distance from a query. Neighbours compare by distance, and then by row.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
pub(crate) struct Neighbour {
    pub distance: f64,
    pub row: usize,
}

/// The nearest rows of each query, ordered by distance and then by row. Cloning is cheap.
#[derive(Debug, Clone)]
pub struct Neighbours {
    rows: Arc<Vec<u32>>,
    distances: Arc<Vec<f64>>,
    stride: usize,
    k: usize,
}

impl Neighbours {
    /// The number of neighbours of each query: as many as were asked for, or as exist.
    pub fn k(&self) -> usize {
        self.k
    }

    /// The neighbours of one query, nearest first.
    pub fn of(&self, query: usize) -> &[u32] {
        &self.rows[query * self.stride..][..self.k]
    }

    /// Their Euclidean distances.
    pub fn distances(&self, query: usize) -> &[f64] {
        &self.distances[query * self.stride..][..self.k]
    }

    /// The same table with at most `k` neighbours each.
    pub(crate) fn limited(&self, k: usize) -> Self {
        Self { k: k.min(self.k), ..self.clone() }
    }

    /// The same table with `names[row]` for each row.
    pub(crate) fn renamed(self, names: &[usize]) -> Self {
        Self { rows: Arc::new(self.rows.iter().map(|&row| names[row as usize] as u32).collect()), ..self }
    }
}

/// The `k` rows of `points` nearest each query.
pub(crate) fn nearest(
    points: ArrayView2<f64>,
    queries: ArrayView2<f64>,
    k: usize,
    deadline: &Deadline,
) -> Result<Neighbours> {
    Index::new(points).nearest(queries, k, deadline)
}

/// The `k` other rows of `points` nearest each of the rows at `queries`.
pub(crate) fn nearest_others(
    points: ArrayView2<f64>,
    queries: &[usize],
    k: usize,
    deadline: &Deadline,
) -> Result<Neighbours> {
    let index = Index::new(points);
    let points = points.as_standard_layout();
    let query = |i: usize| row_of(points.view(), queries[i]);
    Search::new(&index, queries.len(), query, k, Some(queries.to_vec())).run(&index, query, deadline)
}

impl Index {
    /// The `k` rows nearest each query.
    pub(crate) fn nearest(&self, queries: ArrayView2<f64>, k: usize, deadline: &Deadline) -> Result<Neighbours> {
        let queries = queries.as_standard_layout();
        let query = |i: usize| row_of(queries.view(), i);
        Search::new(self, queries.nrows(), query, k, None).run(self, query, deadline)
    }
}

fn row_of(x: ArrayView2<'_, f64>, row: usize) -> &[f64] {
    &x.to_slice().expect("the layout is standard")[row * x.ncols()..][..x.ncols()]
}

/// A search cut into packets, which any number of threads can work through together.
#[derive(Debug)]
pub(crate) struct Search {
    k: usize,
    /// The row that each query is, and must not find.
    own_rows: Option<Vec<usize>>,
    /// The queries in leaf order, so that a packet's are close together.
    order: Vec<usize>,
    /// What each packet found; empty until it is done.
    packets: Vec<Mutex<Vec<Found>>>,
}

impl Search {
    pub(crate) fn new<'a>(
        index: &Index,
        count: usize,
        query: impl Fn(usize) -> &'a [f64],
        k: usize,
        own_rows: Option<Vec<usize>>,
    ) -> Self {
        let k = k.min(index.len().saturating_sub(own_rows.is_some().into()));
        let mut order: Vec<usize> = (0..if k == 0 { 0 } else { count }).collect();
        order.sort_by_cached_key(|&i| index.home(query(i)) as u32);
        let packets = order.chunks(LANES).map(|_| Mutex::default()).collect();
        Self { k, own_rows, order, packets }
    }

    /// Does the packets that nobody has done, and gives the table. `index` and `query` are those given to `new`.
    ///
    /// A lock is held only over one packet's sequential work, so no thread waits long, and none can deadlock.
    pub(crate) fn run<'a>(
        &self,
        index: &Index,
        query: impl Fn(usize) -> &'a [f64] + Sync,
        deadline: &Deadline,
    ) -> Result<Neighbours> {
        let k = self.k;
        let fetched = self.k + usize::from(self.own_rows.is_some());
        let complete = |found: &mut Vec<Found>, members: &[usize]| -> Result<()> {
            if found.is_empty() {
                deadline.check()?;
                let queries: Vec<&[f64]> = members.iter().map(|&i| query(i)).collect();
                *found = index.nearest_to_packet(&queries, fetched);
            }
            Ok(())
        };
        self.packets.par_iter().zip(self.order.par_chunks(LANES)).try_for_each(|(packet, members)| {
            packet.try_lock().map_or(Ok(()), |mut found| complete(&mut found, members))
        })?;

        let mut rows = vec![0; self.order.len() * k];
        let mut distances = vec![0.0; self.order.len() * k];
        for (packet, members) in self.packets.iter().zip(self.order.chunks(LANES)) {
            let mut found = packet.lock().unwrap_or_else(PoisonError::into_inner);
            complete(&mut found, members)?;
            for (&i, found) in members.iter().zip(found.chunks(fetched)) {
                let own = self.own_rows.as_ref().map(|own| own[i] as u32);
                let others = found.iter().filter(|found| Some(found.row) != own);
                for (place, found) in (i * k..(i + 1) * k).zip(others) {
                    rows[place] = found.row;
                    distances[place] = found.squared_distance.sqrt();
                }
            }
        }
        Ok(Neighbours { rows: rows.into(), distances: distances.into(), stride: k, k })
    }
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;
    use rand::Rng;

    use super::*;
    use crate::numeric::{Seed, squared_distance};

    fn assert_is_brute_force(table: &Neighbours, x: &Array2<f64>, queries: &Array2<f64>, k: usize, others: bool) {
        for q in 0..queries.nrows() {
            let distance = |i| squared_distance(row_of(x.view(), i), row_of(queries.view(), q));
            let mut all: Vec<_> =
                (0..x.nrows()).filter(|&i| !others || i != q).map(|i| (distance(i), i as u32)).collect();
            all.sort_by(|a, b| a.partial_cmp(b).unwrap());
            let (distances, rows): (Vec<f64>, Vec<u32>) = all.iter().take(k).map(|&(d, i)| (d.sqrt(), i)).unzip();
            assert_eq!((table.of(q), table.distances(q)), (&rows[..], &distances[..]));
        }
    }

    #[test]
    fn agrees_with_brute_force_on_ties_duplicates_and_extreme_scales() {
        crate::numeric::simd::on_every_instruction_set(|| {
            let mut rng = Seed(1).rng();
            for case in 0..210 {
                let rows = [1, 2, 65, 300, 500][case % 5];
                let width = [1, 2, 5, 21, 40][rng.gen_range(0..5)];
                let k = [1, 3, 10, 70][rng.gen_range(0..4)];
                let mut value = |_| match case % 7 {
                    0 => rng.gen_range(0.0..1.0),
                    1 => f64::from(rng.gen_range(0..2)),
                    2 => f64::from(rng.gen_range(0..5)) * 0.1,
                    3 => f64::from(rng.gen_range(0..2)) * 1e6 + rng.gen_range(0.0..0.1),
                    4 => rng.gen_range(-1e60..1e60),
                    5 => rng.gen_range(0.0..1e-22),
                    _ => rng.gen_range(-12.0..12.0f64).exp(),
                };
                let x = Array2::from_shape_fn((rows, width), &mut value);
                let queries = Array2::from_shape_fn((70, width), &mut value);
                let table = nearest(x.view(), queries.view(), k, &Deadline::default()).unwrap();
                assert_is_brute_force(&table, &x, &queries, k, false);
                let table = nearest_others(x.view(), &(0..rows).collect::<Vec<_>>(), k, &Deadline::default()).unwrap();
                assert_is_brute_force(&table, &x, &x, k, true);
            }
        });
    }

    #[test]
    fn no_rows_give_no_neighbours() {
        let table =
            nearest(Array2::zeros((0, 2)).view(), Array2::zeros((3, 2)).view(), 5, &Deadline::default()).unwrap();
        assert!(table.of(2).is_empty());
    }
}
