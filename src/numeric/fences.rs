//! Telling a column's outliers from its other values.

use ndarray::{Array1, Array2, ArrayView2, Axis};

use super::least_and_range;

/// For each column, the least and the largest value that is no outlier.
pub(crate) struct Fences {
    low: Array1<f64>,
    high: Array1<f64>,
}

impl Fences {
    /// A column's core spans the rows `inside` and the middle eight tenths of all rows. An outlier lies further from
    /// the core than that is wide.
    pub(crate) fn new(x: ArrayView2<f64>, inside: &[usize]) -> Self {
        let (mut low, range) = least_and_range(x.select(Axis(0), inside).view());
        let mut high = &low + &range;
        let tail = x.nrows().div_ceil(10).min((x.nrows() - 1) / 2);
        for (column, values) in x.columns().into_iter().enumerate() {
            let mut values = values.to_vec();
            let (_, &mut first_decile, _) = values.select_nth_unstable_by(tail, f64::total_cmp);
            let (_, &mut last_decile, _) = values.select_nth_unstable_by(x.nrows() - 1 - tail, f64::total_cmp);
            let least = low[column].min(first_decile);
            let most = high[column].max(last_decile);
            let width = most - least;
            values.retain(|value| (least - width..=most + width).contains(value));
            low[column] = values.iter().copied().fold(least, f64::min);
            high[column] = values.iter().copied().fold(most, f64::max);
        }
        Self { low, high }
    }

    /// `rows`, with each outlier moved to its fence.
    pub(crate) fn pull_in(&self, mut rows: Array2<f64>) -> Array2<f64> {
        for mut row in rows.rows_mut() {
            for (column, value) in row.iter_mut().enumerate() {
                *value = value.max(self.low[column]).min(self.high[column]);
            }
        }
        rows
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_far_values_of_other_rows_are_pulled_in() {
        let x = Array2::from_shape_fn((20, 1), |(row, _)| if row == 19 { 1e6 } else { row as f64 });
        let pulled_in = Fences::new(x.view(), &[3, 4]).pull_in(x.clone());
        assert_eq!(pulled_in, x.mapv(|value| value.min(18.0)));
        assert_eq!(Fences::new(x.view(), &[3, 19]).pull_in(x.clone()), x);
    }
}
