//! Rows with equal features: finding them, and telling copies from repeats that arise by chance.

use rand::seq::SliceRandom;
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{Dataset, column::Column, options::Duplicates};
use crate::numeric::Seed;

/// A data set's repeated rows.
#[derive(Debug, Clone)]
pub(crate) struct Repeats {
    /// How many rows equal an earlier one.
    pub count: usize,
    /// For each row, the first that equals it. It is `None` where equal rows need not be kept together.
    pub first_copy: Option<Vec<u32>>,
}

impl Repeats {
    pub(crate) fn find(dataset: &Dataset) -> Self {
        let features: Vec<&Column> = dataset.features().collect();
        let digests = digests(&features, dataset.len());
        let mut sorted: Vec<(u64, u32)> = digests.iter().copied().zip(0..).collect();
        sorted.par_sort_unstable();

        let mut first_copy = vec![0; dataset.len()];
        let mut count = 0;
        for copies in sorted.chunk_by(|a, b| a.0 == b.0) {
            count += copies.len() - 1;
            for &(_, row) in copies {
                first_copy[row as usize] = copies[0].1;
            }
        }
        let stay_together = count > 0
            && match dataset.options.safeguards.duplicates {
                Duplicates::Auto => !arise_by_chance(dataset, &features, &digests),
                Duplicates::Together => true,
                Duplicates::Split => false,
            };
        Self { count, first_copy: stay_together.then_some(first_copy) }
    }

    /// Which rule applied, if any row is repeated.
    pub(crate) fn describe(&self, rule: Duplicates) -> Option<String> {
        let applied = match (&self.first_copy, rule) {
            _ if self.count == 0 => return None,
            (Some(_), _) => "copies stay on one side of every split",
            (None, Duplicates::Split) => "split like any others, as `duplicates` asks",
            (None, _) => "natural for columns with so few values, so split like any others",
        };
        let plural = if self.count == 1 { "" } else { "s" };
        Some(format!("{} duplicate row{plural}: {applied}", self.count))
    }
}

fn digests(features: &[&Column], rows: usize) -> Vec<u64> {
    const ROWS_AT_ONCE: usize = 4096;
    let mut digests = vec![0; rows];
    digests.par_chunks_mut(ROWS_AT_ONCE).enumerate().for_each(|(part, digests)| {
        for column in features {
            absorb(digests, &column.values[part * ROWS_AT_ONCE..]);
        }
    });
    digests
}

fn absorb(digests: &mut [u64], values: &[f64]) {
    for (digest, value) in digests.iter_mut().zip(values) {
        // Adding zero makes -0 and 0 one value.
        *digest = xxh3_64_with_seed(&(value + 0.0).to_le_bytes(), *digest);
    }
}

fn distinct(mut digests: Vec<u64>) -> usize {
    digests.par_sort_unstable();
    digests.dedup();
    digests.len()
}

/// Shuffling each column on its own breaks copies up, and leaves the repeats that few values bring about.
fn arise_by_chance(dataset: &Dataset, features: &[&Column], digests: &[u64]) -> bool {
    let count = |rows: &[usize]| DistinctRows {
        rows: rows.len() as f64,
        found: distinct(rows.iter().map(|&row| digests[row]).collect()) as f64,
        when_shuffled: distinct_when_shuffled(features, rows) as f64,
    };
    let whole = count(&Vec::from_iter(0..dataset.len()));
    if whole.when_shuffled <= whole.rows / 4.0 {
        return true;
    }
    // Random over-sampling copies one class, which the others can hide.
    let class_holds_copies = |class: usize| {
        let members: Vec<usize> = (0..dataset.len()).filter(|&row| dataset.labels()[row] == class).collect();
        count(&members).are_far_too_few()
    };
    let chance_explains_half = whole.rows - whole.when_shuffled >= (whole.rows - whole.found) / 2.0;
    chance_explains_half && !whole.are_far_too_few() && !(0..dataset.classes().len()).any(class_holds_copies)
}

struct DistinctRows {
    rows: f64,
    found: f64,
    when_shuffled: f64,
}

impl DistinctRows {
    /// The root allows for the noise of a small count.
    fn are_far_too_few(&self) -> bool {
        self.found + self.when_shuffled.sqrt() < 0.7 * self.when_shuffled
    }
}

fn distinct_when_shuffled(features: &[&Column], rows: &[usize]) -> usize {
    let mut rng = Seed(0).rng();
    let mut digests = vec![0; rows.len()];
    for (done, column) in (1usize..).zip(features) {
        let mut values: Vec<f64> = rows.iter().map(|&row| column.values[row]).collect();
        values.shuffle(&mut rng);
        absorb(&mut digests, &values);
        // Rows that differ stay different, and most tables get there within a few columns.
        if done.is_power_of_two() && distinct(digests.clone()) == rows.len() {
            break;
        }
    }
    distinct(digests)
}
