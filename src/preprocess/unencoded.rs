//! Training rows straight from a matrix that encoding would leave as it is.

use std::sync::Arc;

use ndarray::{Array2, ArrayView2, Axis, Zip};
use rayon::prelude::*;

use super::{Feature, Layout, Origin, Training};
use crate::data::{LabelledMatrix, limits::LARGEST_VALUE};

/// Less work than this is not worth handing to another thread.
const BLOCK_CELLS: usize = 1 << 16;

/// The least and the greatest value in each column.
struct Ranges {
    least: Vec<f64>,
    greatest: Vec<f64>,
}

impl Training {
    /// All the rows of `matrix`, unscaled. `None` if they need an encoder, for categories, dummies or missing cells.
    pub(crate) fn unencoded(matrix: LabelledMatrix) -> Option<Self> {
        if !matrix.nominal.is_empty() || (matrix.join_dummies && may_hold_dummies(matrix.x)) {
            return None;
        }
        let (rows, width) = matrix.x.dim();
        let block_rows = BLOCK_CELLS.div_ceil(width);
        let mut x = Array2::zeros((rows, width));
        let blocks: Vec<_> =
            x.axis_chunks_iter_mut(Axis(0), block_rows).zip(matrix.x.axis_chunks_iter(Axis(0), block_rows)).collect();
        let copy = |(mut copy, block): (ndarray::ArrayViewMut2<f64>, ArrayView2<f64>)| {
            Zip::from(&mut copy).and(&block).for_each(|copy, &value| *copy = value);
            Ranges::of(copy.as_slice().expect("whole rows of a new array are contiguous"), width)
        };
        let Ranges { least, greatest } = blocks.into_par_iter().map(copy).try_reduce_with(Ranges::joined)??;

        let feature = |column: usize| Feature {
            name: format!("x{}", column + 1),
            categories: None,
            columns: column..column + 1,
            indicator: None,
        };
        let layout = Layout {
            classes: matrix.classes.to_vec(),
            width,
            nominal: Vec::new(),
            features: (0..width).map(feature).collect(),
            indicators: Vec::new(),
            least,
            greatest,
        };
        let origins = (0..rows as u32).map(Origin::Original).collect();
        Some(Self::new(x, matrix.labels.to_vec(), origins, Arc::new(layout)))
    }
}

fn may_hold_dummies(x: ArrayView2<f64>) -> bool {
    let columns = x.columns().into_iter();
    columns.filter(|column| column.iter().all(|&value| value == 0.0 || value == 1.0)).nth(1).is_some()
}

impl Ranges {
    /// `None` if a value is missing or too large.
    fn of(values: &[f64], width: usize) -> Option<Self> {
        // Without short-circuiting, so that it vectorises.
        if !values.iter().fold(true, |usable, value| usable & (value.abs() <= LARGEST_VALUE)) {
            return None;
        }
        let mut ranges = Self { least: values[..width].to_vec(), greatest: values[..width].to_vec() };
        for row in values.chunks_exact(width) {
            ranges.widen(row);
        }
        Some(ranges)
    }

    fn widen(&mut self, row: &[f64]) {
        for ((least, greatest), &value) in self.least.iter_mut().zip(&mut self.greatest).zip(row) {
            *least = if value < *least { value } else { *least };
            *greatest = if value > *greatest { value } else { *greatest };
        }
    }

    fn joined(mut self, other: Self) -> Option<Self> {
        self.widen(&other.least);
        self.widen(&other.greatest);
        Some(self)
    }
}
