//! A split's rows as matrices. This is the only place where training rows are made from a data set.

use std::sync::Arc;

use ndarray::{Array2, ArrayView2};

use super::{Dataset, Encoder, Origin, Scale, Split, Training, Validation, limits};
use crate::Result;

/// The sides of a split, encoded and scaled by what its training rows alone show.
#[derive(Debug, Clone)]
pub struct Fold {
    /// The rows to sample from and fit on.
    pub training: Training,
    /// The rows set aside, if the protocol asks for any.
    pub validation: Option<Validation>,
    /// The rows to score.
    pub test: TestRows,
    /// The way back to the data set's units.
    pub encoder: Encoder,
}

/// Rows that can be scored, but that no sampler, filter or fit accepts.
#[derive(Debug, Clone)]
pub struct TestRows {
    x: Array2<f64>,
    labels: Vec<usize>,
    rows: Vec<u32>,
}

impl TestRows {
    /// The features, a row per sample.
    pub fn x(&self) -> ArrayView2<'_, f64> {
        self.x.view()
    }

    /// Each row's class.
    pub fn labels(&self) -> &[usize] {
        &self.labels
    }

    /// Each row's position in the data set.
    pub fn rows(&self) -> &[u32] {
        &self.rows
    }
}

impl Dataset {
    /// Fits imputation, encoding and scaling on the split's training rows, and applies them to every side.
    pub fn prepare(&self, split: &Split, scale: Scale) -> Result<Fold> {
        let columns: Vec<_> = self.features().collect();
        let encoder = Encoder::fit(&columns, &self.dummies, &split.training, scale, self.safeguards);
        let rows = split.training.len() + split.validation.len() + split.test.len();
        limits::check_dense(rows, encoder.width()).map_err(|error| error.at(&self.name))?;
        let x = |rows: &[u32]| encoder.encode(&columns, rows);
        let labels = |rows: &[u32]| rows.iter().map(|&row| self.labels()[row as usize]).collect();

        let layout = encoder.layout(self.classes().to_vec());
        let origins = split.training.iter().copied().map(Origin::Original).collect();
        let training = Training::new(x(&split.training), labels(&split.training), origins, Arc::new(layout));
        let validation = (!split.validation.is_empty())
            .then(|| Validation { x: x(&split.validation), labels: labels(&split.validation) });
        let test = TestRows { x: x(&split.test), labels: labels(&split.test), rows: split.test.clone() };
        Ok(Fold { training, validation, test, encoder })
    }
}
