//! Neighbour tables that every method working on the same rows shares.
//!
//! A thread that wants a table which another is computing joins in that work, so these are safe to call from any task.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, OnceLock, PoisonError},
};

use super::Training;
use crate::{
    Result,
    numeric::{Deadline, Index, Neighbours, Search},
};

/// Tables have at least this many neighbours. It costs little, and lets Tomek links and ENN share one.
const LEAST_K: usize = 3;

#[derive(Debug, Default)]
pub(super) struct NeighbourCache {
    index: OnceLock<Arc<Index>>,
    /// The largest table of each queries, with its `k`.
    tables: Mutex<HashMap<Queries, (usize, CachedTable)>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Queries {
    All,
    OfClass(usize),
    WithinClass(usize),
}

#[derive(Debug, Clone)]
enum CachedTable {
    Started(Arc<OnceLock<(Arc<Index>, Search)>>),
    Done(Neighbours),
}

impl Training {
    /// Each row's `k` nearest other rows.
    pub fn neighbours(&self, k: usize, deadline: &Deadline) -> Result<Neighbours> {
        self.table(Queries::All, k, deadline)
    }

    /// The `k` nearest other rows, of any class, of each row of `class`. Query `i` is `members(class)[i]`.
    pub fn neighbours_of_class(&self, class: usize, k: usize, deadline: &Deadline) -> Result<Neighbours> {
        self.table(Queries::OfClass(class), k, deadline)
    }

    /// The `k` nearest other rows of the same class, as positions among all the rows. Query `i` is
    /// `members(class)[i]`.
    pub fn neighbours_within_class(&self, class: usize, k: usize, deadline: &Deadline) -> Result<Neighbours> {
        self.table(Queries::WithinClass(class), k, deadline)
    }

    /// The `k` nearest other rows of just the rows at `positions`. Only the index is shared.
    pub(crate) fn neighbours_of_rows(&self, positions: &[usize], k: usize, deadline: &Deadline) -> Result<Neighbours> {
        let (index, query) = (self.index(), |i: usize| self.row(positions[i]));
        Search::new(&index, positions.len(), query, k, Some(positions.to_vec())).run(&index, query, deadline)
    }

    /// The search index of all the rows.
    pub(crate) fn index(&self) -> Arc<Index> {
        self.neighbour_cache().index.get_or_init(|| Arc::new(Index::new(self.x()))).clone()
    }

    fn table(&self, queries: Queries, k: usize, deadline: &Deadline) -> Result<Neighbours> {
        let tables = || self.neighbour_cache().tables.lock().unwrap_or_else(PoisonError::into_inner);
        let fresh = || (k.max(LEAST_K), CachedTable::Started(Arc::default()));
        let enlarge = |entry: &mut (usize, CachedTable)| {
            if entry.0 < k {
                *entry = fresh();
            }
        };
        let entry = tables().entry(queries).and_modify(enlarge).or_insert_with(fresh).clone();
        let (stored_k, started) = match entry {
            (_, CachedTable::Done(table)) => return Ok(table.limited(k)),
            (stored_k, CachedTable::Started(started)) => (stored_k, started),
        };
        let positions = match queries {
            Queries::All => (0..self.len()).collect(),
            Queries::OfClass(class) | Queries::WithinClass(class) => self.members(class).to_vec(),
        };
        let within = matches!(queries, Queries::WithinClass(_));
        let query = |i: usize| self.row(positions[i]);
        let (index, search) = started.get_or_init(|| {
            let (index, own_rows) = match within {
                true => (Arc::new(Index::new(self.gather(&positions).view())), (0..positions.len()).collect()),
                false => (self.index(), positions.clone()),
            };
            let search = Search::new(&index, positions.len(), query, stored_k, Some(own_rows));
            (index, search)
        });
        let table = search.run(index, query, deadline)?;
        let table = if within { table.renamed(&positions) } else { table };
        if let Some(entry) = tables().get_mut(&queries).filter(|entry| entry.0 == stored_k) {
            entry.1 = CachedTable::Done(table.clone());
        }
        Ok(table.limited(k))
    }
}

#[cfg(test)]
mod tests {
    use ndarray::array;
    use rayon::prelude::*;

    use super::*;
    use crate::numeric::nearest_others;

    #[test]
    fn each_table_gives_positions_among_all_rows() {
        let train = Training::for_test(array![[0.0], [1.0], [3.0], [7.0], [8.0]], &[0, 1, 0, 1, 0]);
        let deadline = Deadline::default();
        assert_eq!(train.neighbours(2, &deadline).unwrap().of(2), [1, 0]);
        assert_eq!(train.neighbours_of_class(1, 2, &deadline).unwrap().of(1), [4, 2]);
        assert_eq!(train.neighbours_within_class(1, 5, &deadline).unwrap().of(1), [1]);
    }

    #[test]
    fn parallel_tasks_get_the_same_answers_whatever_k_came_first() {
        let (train, deadline) = (Training::blobs(&[900, 100], 4, 1.0, 1), Deadline::default());
        let expected = nearest_others(train.x(), &(0..1000).collect::<Vec<_>>(), 9, &deadline).unwrap();
        (0..64).into_par_iter().for_each(|task| {
            let k = 1 + task * 5 % 9;
            let table = train.neighbours(k, &deadline).unwrap();
            (0..1000).for_each(|row| assert_eq!(table.of(row), &expected.of(row)[..k]));
        });
    }
}
