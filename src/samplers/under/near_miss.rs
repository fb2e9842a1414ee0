use ndarray::ArrayView2;
use rayon::prelude::*;

use super::prelude::*;
use crate::{
    method::{Deadline, only_with},
    numeric::{Points, nearest, squared_distance},
};

crate::method! {
    name: "near_miss", cite: "Mani and Zhang 2003",
    /// Keeps rows by their distance to the minority.
    pub(crate) struct NearMiss {
        /// 1 keeps the rows closest to their nearest minority rows, 2 those closest to their farthest. 3 shortlists
        /// the rows nearest each minority row, and keeps the farthest of them.
        version: usize = 1 => at_least(1), at_most(3);
        /// Minority rows whose distances are summed.
        k: usize = 3 => at_least(1), at_most(1000);
        /// Rows that each minority row puts on the shortlist. auto is 3, doubled until the list holds as many rows as
        /// were asked for.
        shortlist: Option<usize> = None => at_least(1), only_with("version", &["3"]);
    }
}

impl UnderSampler for NearMiss {
    fn shrink(&self, train: &Training, sizes: &[usize], context: &mut Context) -> Result<Training> {
        let minority = train.gather(train.members(smallest_class(&train.class_sizes())));
        let deadline = context.deadline().clone();
        if minority.nrows() < self.k {
            context.note(format!("k is {0}, since the minority has {0} rows", minority.nrows()));
        }
        class_by_class(train, sizes, |class, size| {
            let mut rows = train.members(class).to_vec();
            if self.version == 3 {
                rows = self.shortlisted(train, &rows, minority.view(), size, &deadline)?;
                if rows.len() < size {
                    context.note(format!(
                        "the shortlist has {} rows where {size} were asked for; raise `shortlist`",
                        rows.len()
                    ));
                }
            }
            let scores = self.scores(train, &rows, minority.view(), &deadline)?;
            let mut order: Vec<usize> = (0..rows.len()).collect();
            order.sort_by(|&a, &b| scores[a].total_cmp(&scores[b]));
            Ok(order.into_iter().take(size).map(|place| rows[place]).collect())
        })
    }
}

impl NearMiss {
    /// A score for each of `rows`. The lowest are kept.
    fn scores(
        &self,
        train: &Training,
        rows: &[usize],
        minority: ArrayView2<f64>,
        deadline: &Deadline,
    ) -> Result<Vec<f64>> {
        if self.version == 2 {
            return summed_farthest(train, rows, minority, self.k.min(minority.nrows()), deadline);
        }
        let table = nearest(minority, train.gather(rows).view(), self.k, deadline)?;
        let sign = if self.version == 3 { -1.0 } else { 1.0 };
        Ok((0..rows.len()).map(|query| sign * table.distances(query).iter().sum::<f64>()).collect())
    }

    /// Those of `rows` that are among the nearest to some minority row, in order.
    fn shortlisted(
        &self,
        train: &Training,
        rows: &[usize],
        minority: ArrayView2<f64>,
        size: usize,
        deadline: &Deadline,
    ) -> Result<Vec<usize>> {
        let candidates = train.gather(rows);
        let mut each = self.shortlist.unwrap_or(3);
        loop {
            let table = nearest(candidates.view(), minority, each, deadline)?;
            let places = (0..minority.nrows()).flat_map(|query| table.of(query));
            let mut listed: Vec<usize> = places.map(|&place| rows[place as usize]).collect();
            listed.sort_unstable();
            listed.dedup();
            if self.shortlist.is_some() || listed.len() >= size.min(rows.len()) {
                return Ok(listed);
            }
            each *= 2;
        }
    }
}

/// Buffers that a thread reuses from row to row.
#[derive(Default)]
struct Scratch {
    /// The squared distance to each minority row, in single precision.
    rough: Vec<f32>,
    /// The bits of the largest of those in each block.
    peaks: Vec<u32>,
    /// The squared distances that could be among the largest, in full precision.
    exact: Vec<f64>,
}

/// For each of `rows`, the sum of its `k` largest distances to the `minority`.
fn summed_farthest(
    train: &Training,
    rows: &[usize],
    minority: ArrayView2<f64>,
    k: usize,
    deadline: &Deadline,
) -> Result<Vec<f64>> {
    const BLOCK: usize = 32;
    /// Far above the rounding of f32, so the exact check sees every row that could be among the farthest.
    const MARGIN: f32 = 0.999;
    let points = Points::new(minority);
    let flat = minority.as_slice().expect("gathered rows are in row-major order");
    let of_row = |Scratch { rough, peaks, exact }: &mut Scratch, &row: &usize| {
        deadline.check()?;
        let row = train.row(row);
        points.squared_distances(row, rough);
        // At least k rows reach the k-th largest of the blocks' peaks, so nothing below it matters.
        let peak = |block: &[f32]| block.iter().map(|distance| distance.to_bits() as i32).max().unwrap_or(0) as u32;
        peaks.clear();
        peaks.extend(rough.chunks(BLOCK).map(peak));
        let floor = match peaks.len().checked_sub(k) {
            Some(place) => MARGIN * f32::from_bits(*peaks.clone().select_nth_unstable(place).1),
            None => 0.0,
        };
        exact.clear();
        for (block, distances) in rough.chunks(BLOCK).enumerate() {
            if f32::from_bits(peaks[block]) < floor {
                continue;
            }
            for (other, &distance) in (block * BLOCK..).zip(distances) {
                if distance >= floor {
                    exact.push(squared_distance(row, &flat[other * row.len()..][..row.len()]));
                }
            }
        }
        exact.sort_unstable_by(f64::total_cmp);
        Ok(exact[exact.len() - k..].iter().map(|squared| squared.sqrt()).sum())
    };
    let scratch = || Scratch { rough: vec![0.0; points.len()], ..Scratch::default() };
    rows.par_iter().map_init(scratch, of_row).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shortlist_grows_until_it_holds_the_rows_asked_for() {
        // Far apart, every minority row has the same few nearest rows.
        let train = Training::blobs(&[200, 40], 2, 30.0, 0);
        let mut context = Context::new(crate::numeric::Seed(0));
        let mut kept = |shortlist| {
            NearMiss { version: 3, k: 3, shortlist }.shrink(&train, &[40, 40], &mut context).unwrap().class_sizes()[0]
        };
        assert_eq!(kept(None), 40);
        assert!(kept(Some(3)) < 20);
    }
}
