use super::{cnn::Condensing, prelude::*, tomek::without_links};

crate::method! {
    name: "oss", cite: "Kubat and Matwin 1997",
    /// One-sided selection: keeps the rows that the minority and a few seeds misclassify, then removes Tomek links.
    pub(crate) struct Oss with condensing: Condensing {}
}

impl Resampler for Oss {
    fn resample(&self, train: &Training, context: &mut Context) -> Result<Training> {
        let condensed = self.condensing.condense(train, false, context)?;
        without_links(&condensed, &self.condensing.cleaning.targets(train, &train.class_sizes())?, context)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn far_rows_are_redundant_and_a_linked_row_goes() {
        let values = [0.0, 5.0, 5.5, 0.1, 7.0, 8.0, 101.0, 102.0, 103.0, 104.0, 105.0];
        let x = ndarray::Array2::from_shape_fn((11, 1), |(row, _)| values[row]);
        let train = Training::for_test(x, &[1, 1, 1, 0, 0, 0, 0, 0, 0, 0, 0]);
        let results =
            (0..20).map(|seed| Oss::default().resample(&train, &mut Context::new(crate::numeric::Seed(seed))).unwrap());
        let results: Vec<Vec<f64>> = results.map(|result| result.x().column(0).to_vec()).collect();
        assert!(results.iter().all(|rows| !rows.contains(&0.1) && rows.contains(&0.0) && rows.contains(&5.0)));
        assert!(
            results.iter().any(|rows| rows.iter().filter(|&&value| value >= 100.0).count() == 1 && rows.contains(&8.0))
        );
    }
}
