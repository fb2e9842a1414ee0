use rand::seq::SliceRandom;

use super::prelude::*;
use crate::{
    Error,
    numeric::{Neighbour, nearest, squared_distance},
};

crate::parameters! {
    /// What condensing takes.
    pub(crate) struct Condensing with cleaning: CleaningTargets {
        /// Stored rows that vote on a row.
        k: usize = 1 => at_least(1), at_most(1000);
        /// Random rows of a class that its store starts with, beside the minority.
        seeds: usize = 1 => at_least(1);
    }
}

crate::method! {
    name: "cnn", cite: "Hart 1968",
    /// Condensed nearest neighbour: keeps just enough rows of each larger class for its other rows to be classified
    /// rightly.
    pub(crate) struct Cnn with condensing: Condensing {}
}

impl Resampler for Cnn {
    fn resample(&self, train: &Training, context: &mut Context) -> Result<Training> {
        self.condensing.condense(train, true, context)
    }
}

impl Condensing {
    /// Rows that are judged one by one before the rest are searched against those that joined the store.
    const BATCH: usize = 128;

    /// Keeps the minority, and of each other class the seeds and the rows that its store gets wrong. If `learns`,
    /// those join the store at once.
    pub(super) fn condense(&self, train: &Training, learns: bool, context: &mut Context) -> Result<Training> {
        let minority = smallest_class(&train.class_sizes());
        let targets = self.cleaning.targets(train, &train.class_sizes())?;
        if targets[minority] {
            return Err(Error::input("other classes are condensed against the minority, so `clean` must leave it out"));
        }
        let mut kept = Vec::new();
        for (class, &is_target) in targets.iter().enumerate() {
            let members = train.members(class);
            if !is_target || members.is_empty() {
                kept.extend(members);
                continue;
            }
            let seeds: Vec<usize> = members.choose_multiple(&mut context.rng, self.seeds).copied().collect();
            let mut stored = [train.members(minority), &seeds].concat();
            stored.sort_unstable();
            let others = members.iter().filter(|row| stored.binary_search(row).is_err());
            let mut waiting: Vec<Waiting> = others.map(|&row| Waiting { row, nearest: Vec::new() }).collect();
            self.drop_the_right(train, &stored, &mut waiting, context)?;
            kept.extend(seeds);
            kept.extend(if learns { self.learn(train, waiting, context)? } else { rows_of(&waiting) });
        }
        Ok(train.select(&kept))
    }

    /// Hart's pass, which gives the rows that join the store. A store gains rows of one class only, so a row that it
    /// gets right stays right: it need not wait for its turn, and a second pass would add nothing.
    fn learn(&self, train: &Training, mut waiting: Vec<Waiting>, context: &Context) -> Result<Vec<usize>> {
        let mut added = Vec::new();
        while !waiting.is_empty() {
            let start = added.len();
            for mut candidate in waiting.drain(..waiting.len().min(Self::BATCH)) {
                for &row in &added[start..] {
                    candidate.meet(row, squared_distance(train.row(row), train.row(candidate.row)).sqrt(), self.k);
                }
                if candidate.is_wrong(train) {
                    added.push(candidate.row);
                }
            }
            self.drop_the_right(train, &added[start..], &mut waiting, context)?;
        }
        Ok(added)
    }

    /// Shows newly `stored` rows, in ascending order, to the waiting rows, and leaves those still classified wrongly.
    fn drop_the_right(
        &self,
        train: &Training,
        stored: &[usize],
        waiting: &mut Vec<Waiting>,
        context: &Context,
    ) -> Result<()> {
        let queries = train.gather(&rows_of(waiting));
        let table = nearest(train.gather(stored).view(), queries.view(), self.k, context.deadline())?;
        for (query, candidate) in waiting.iter_mut().enumerate() {
            for (&place, &distance) in table.of(query).iter().zip(table.distances(query)) {
                candidate.meet(stored[place as usize], distance, self.k);
            }
        }
        waiting.retain(|candidate| candidate.is_wrong(train));
        Ok(())
    }
}

/// A row that is not in the store.
struct Waiting {
    row: usize,
    /// Its nearest stored rows, in order.
    nearest: Vec<Neighbour>,
}

impl Waiting {
    fn meet(&mut self, stored: usize, distance: f64, k: usize) {
        let met = Neighbour { distance, row: stored };
        let place = self.nearest.partition_point(|&near| near < met);
        if place < k {
            self.nearest.truncate(k - 1);
            self.nearest.insert(place, met);
        }
    }

    fn is_wrong(&self, train: &Training) -> bool {
        vote(self.nearest.iter().map(|near| train.labels()[near.row])) != Some(train.labels()[self.row])
    }
}

fn rows_of(waiting: &[Waiting]) -> Vec<usize> {
    waiting.iter().map(|candidate| candidate.row).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rows_that_are_kept_classify_the_whole_majority() {
        let train = Training::blobs(&[400, 40], 2, 1.5, 0);
        let mut context = Context::new(crate::numeric::Seed(0));
        let kept = Cnn::default().resample(&train, &mut context).unwrap();
        let table = nearest(kept.x(), train.gather(train.members(0)).view(), 1, context.deadline()).unwrap();
        assert!((0..400).all(|row| kept.labels()[table.of(row)[0] as usize] == 0));
        assert!(kept.class_sizes()[0] < 120 && kept.class_sizes()[1] == 40);
    }

    /// Hart's pass over class 0, with a full search of the store for each row.
    fn row_by_row(train: &Training, seed: usize, k: usize) -> Vec<usize> {
        let mut kept = vec![seed];
        for &row in train.members(0).iter().filter(|&&row| row != seed) {
            let store = kept.iter().chain(train.members(1));
            let mut near: Vec<_> = store.map(|&i| (squared_distance(train.row(i), train.row(row)), i)).collect();
            near.sort_by(|a, b| a.partial_cmp(b).unwrap());
            if 2 * near[..k].iter().filter(|near| train.labels()[near.1] == 1).count() > k {
                kept.push(row);
            }
        }
        [&kept, train.members(1)].concat()
    }

    #[test]
    fn tied_distances_go_to_the_earlier_row_as_in_a_plain_pass() {
        for (seed, k) in [(0, 1), (1, 1), (2, 2), (3, 5)] {
            let mut context = Context::new(crate::numeric::Seed(seed));
            let mut labels: Vec<usize> = (0..900).map(|row| usize::from(row < 250)).collect();
            labels.shuffle(&mut context.rng);
            let train = Training::for_test(Training::blobs(&[900], 5, 0.0, seed).x().mapv(f64::round), &labels);
            let kept =
                Cnn { condensing: Condensing { k, ..Condensing::default() } }.resample(&train, &mut context).unwrap();
            let rows: Vec<usize> = kept.origins().iter().map(|origin| origin.row().unwrap() as usize).collect();
            assert!(rows.len() > 250 + Condensing::BATCH);
            assert_eq!(rows, row_by_row(&train, rows[0], k));
        }
    }
}
