use super::Resampler;
use crate::{Result, method::Context, preprocess::Training};

crate::method! {
    name: "none", cite: "",
    /// Leaves the training rows as they are: the baseline.
    pub(crate) struct NoSampling {}
}

impl Resampler for NoSampling {
    fn resample(&self, train: &Training, _context: &mut Context) -> Result<Training> {
        Ok(train.clone())
    }
}
