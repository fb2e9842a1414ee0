//! Training rows by feature, prepared once for any number of trees.

use rayon::prelude::*;

use super::TreeParams;
use crate::preprocess::Training;

/// A row and its value of one feature, in single precision as in scikit-learn. Entries sort by value.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct RowValue(u64);

/// A value as trees see it. Adding 0 makes −0 equal to 0 bit for bit.
pub(super) fn rounded(value: f64) -> f32 {
    (value as f32).clamp(f32::MIN, f32::MAX) + 0.0
}

impl RowValue {
    const SIGN: u32 = 1 << 31;

    pub(super) fn new(value: f64, row: usize) -> Self {
        let bits = rounded(value).to_bits();
        Self(u64::from(if bits < Self::SIGN { bits | Self::SIGN } else { !bits }) << 32 | row as u64)
    }

    pub(super) fn row(self) -> usize {
        self.0 as u32 as usize
    }

    /// A number that orders as the value does.
    pub(super) fn key(self) -> u32 {
        (self.0 >> 32) as u32
    }

    pub(super) fn value(self) -> f32 {
        f32::from_bits(if self.key() < Self::SIGN { !self.key() } else { self.key() ^ Self::SIGN })
    }

    pub(super) fn halfway_to(self, other: Self) -> f64 {
        f64::from(self.value()).midpoint(f64::from(other.value()))
    }
}

/// One feature's values.
pub(super) enum FeatureColumn {
    /// In order of value. A tree keeps each node's rows in that order.
    Sorted(Vec<RowValue>),
    /// In order of row. A tree sorts a node's rows when it tries the feature.
    Unsorted(Vec<RowValue>),
    /// At most two values, as in a one-hot column, so there is one cut and nothing to sort.
    Binary { is_rare: Vec<bool>, rare_is_low: bool, threshold: f64 },
}

impl FeatureColumn {
    fn new(mut entries: Vec<RowValue>, sorted: bool, scratch: &mut Vec<RowValue>) -> Self {
        let first = entries[0];
        let other = entries.iter().copied().find(|entry| entry.key() != first.key()).unwrap_or(first);
        if entries.iter().all(|entry| (entry.key() == first.key()) | (entry.key() == other.key())) {
            let like_first = entries.iter().filter(|entry| entry.key() == first.key()).count();
            let (rare, common) = if 2 * like_first < entries.len() { (first, other) } else { (other, first) };
            return Self::Binary {
                is_rare: entries.iter().map(|entry| entry.key() != common.key()).collect(),
                rare_is_low: rare < common,
                threshold: rare.halfway_to(common),
            };
        }
        if !sorted {
            return Self::Unsorted(entries);
        }
        sort(&mut entries, scratch);
        Self::Sorted(entries)
    }
}

/// Some training rows, numbered from 0, by feature.
pub(crate) struct Columns {
    pub(super) features: Vec<FeatureColumn>,
    pub(super) labels: Vec<u32>,
    pub(super) class_count: usize,
}

impl Columns {
    /// Keeping every feature sorted costs less than sorting at each node while a split tries one in this many.
    const SORTING_COST: usize = 10;

    /// All the rows.
    pub(crate) fn whole(train: &Training, growth: &TreeParams) -> Self {
        Self::new(train, &(0..train.len()).collect::<Vec<_>>(), growth)
    }

    /// The rows at `positions`, of which there is at least one, for trees that grow as `growth` says.
    pub(crate) fn new(train: &Training, positions: &[usize], growth: &TreeParams) -> Self {
        let sorted = train.width() <= Self::SORTING_COST * growth.max_features.of(train.width());
        let mut lists: Vec<Vec<RowValue>> = (0..train.width()).map(|_| Vec::with_capacity(positions.len())).collect();
        for (row, &position) in positions.iter().enumerate() {
            for (list, &value) in lists.iter_mut().zip(train.row(position)) {
                list.push(RowValue::new(value, row));
            }
        }
        let features = lists
            .into_par_iter()
            .map_init(Vec::new, |scratch, list| FeatureColumn::new(list, sorted, scratch))
            .collect();
        let labels = positions.iter().map(|&position| train.labels()[position] as u32).collect();
        Self { features, labels, class_count: train.class_count() }
    }
}

/// Sorts entries that are in order of row: by radix if there are many, skipping bytes that all share.
pub(super) fn sort(entries: &mut Vec<RowValue>, scratch: &mut Vec<RowValue>) {
    if entries.len() < 128 {
        return entries.sort_unstable();
    }
    let mut counts = [[0u32; 256]; 4];
    for entry in entries.iter() {
        for (counts, byte) in counts.iter_mut().zip(entry.key().to_le_bytes()) {
            counts[usize::from(byte)] += 1;
        }
    }
    scratch.resize(entries.len(), RowValue::default());
    for (byte, places) in counts.iter_mut().enumerate() {
        let digit = |entry: RowValue| usize::from((entry.key() >> (8 * byte)) as u8);
        if places[digit(entries[0])] as usize == entries.len() {
            continue;
        }
        // Each digit's count becomes the place where its entries start.
        let mut start = 0;
        for place in places.iter_mut() {
            start += std::mem::replace(place, start);
        }
        for &entry in entries.iter() {
            scratch[places[digit(entry)] as usize] = entry;
            places[digit(entry)] += 1;
        }
        std::mem::swap(entries, scratch);
    }
}
