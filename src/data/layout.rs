//! What the columns and labels of encoded rows mean.

use std::ops::Range;

/// What the columns and labels of encoded rows mean.
#[derive(Debug, Clone, PartialEq)]
pub struct Layout {
    /// Class names, indexed by label. Of two classes, the positive one is label 1.
    pub classes: Vec<String>,
    /// The number of columns after encoding.
    pub width: usize,
    /// The columns of each nominal feature: one per category, holding 0 or 1, unscaled.
    pub nominal: Vec<Range<usize>>,
    pub(crate) indicators: Vec<MissingIndicator>,
    /// The least and the greatest value that a new row may hold in each column.
    pub(crate) least: Vec<f64>,
    pub(crate) greatest: Vec<f64>,
}

/// A 0/1 column that is set where a feature is missing.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct MissingIndicator {
    pub column: usize,
    pub feature: IndicatedFeature,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum IndicatedFeature {
    /// Its own column holds `fill` where it is missing.
    Numeric { column: usize, fill: f64 },
    /// The indicator is the last of its columns.
    Nominal { columns: Range<usize> },
}

impl Layout {
    /// The columns that hold numbers, as opposed to categories and marks of missing cells.
    pub fn numeric(&self) -> Vec<usize> {
        let mut is_numeric = vec![true; self.width];
        for block in &self.nominal {
            is_numeric[block.clone()].fill(false);
        }
        for indicator in &self.indicators {
            is_numeric[indicator.column] = false;
        }
        (0..self.width).filter(|&column| is_numeric[column]).collect()
    }
}
