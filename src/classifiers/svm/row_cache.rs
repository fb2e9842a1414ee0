//! A bounded cache of kernel rows.

use super::kernel::Kernel;
use crate::numeric::{
    Points,
    simd::{Lanes, with_simd},
};

/// With few features a row is computed about as fast as it is read from memory, so the cache grows with the width.
const BYTES_PER_FEATURE: usize = 1 << 19;
const MAX_BYTES: usize = 128 << 20;

/// The kernel matrix of some points, a row at a time.
pub(super) struct RowCache {
    kernel: Kernel,
    points: Points,
    capacity: usize,
    slot_of: Vec<Option<u32>>,
    slots: Vec<Slot>,
    hand: usize,
    values: Vec<Lanes>,
}

struct Slot {
    row: usize,
    /// Whether it was used since the clock hand last passed.
    is_recent: bool,
}

impl RowCache {
    /// An empty cache, which takes over the memory of `old`: fresh pages cost more than the rows written to them.
    pub(super) fn new(kernel: Kernel, points: Points, old: Option<Self>) -> Self {
        let bytes = (points.width() * BYTES_PER_FEATURE).min(MAX_BYTES);
        let capacity = (bytes / (points.block_count() * size_of::<Lanes>())).min(points.len()).max(2);
        let values = old.map_or_else(|| Vec::with_capacity(capacity * points.block_count()), |old| old.values);
        Self { kernel, capacity, slot_of: vec![None; points.len()], points, slots: Vec::new(), hand: 0, values }
    }

    /// The slot that holds `row`, computing it if need be. The slot `keep` is not reused for it.
    pub(super) fn fetch(&mut self, row: usize, keep: Option<usize>) -> usize {
        if let Some(slot) = self.slot_of[row] {
            self.slots[slot as usize].is_recent = true;
            return slot as usize;
        }
        let blocks = self.points.block_count();
        let slot = if self.slots.len() < self.capacity {
            self.slots.push(Slot { row, is_recent: false });
            self.values.resize(self.values.len().max(self.slots.len() * blocks), Lanes::ZERO);
            self.slots.len() - 1
        } else {
            self.hand = (self.hand + 1) % self.capacity;
            while std::mem::take(&mut self.slots[self.hand].is_recent) || Some(self.hand) == keep {
                self.hand = (self.hand + 1) % self.capacity;
            }
            let evicted = std::mem::replace(&mut self.slots[self.hand].row, row);
            self.slot_of[evicted] = None;
            self.hand
        };
        self.slot_of[row] = Some(slot as u32);
        let kernel = self.kernel;
        let points = &self.points;
        let query = self.points.row(row);
        let values = &mut self.values[slot * blocks..][..blocks];
        with_simd!(|simd| for (block, values) in values.iter_mut().enumerate() {
            *values = kernel.block(simd, points.block(block), &query);
        });
        slot
    }

    pub(super) fn row(&self, slot: usize) -> &[Lanes] {
        &self.values[slot * self.points.block_count()..][..self.points.block_count()]
    }
}
