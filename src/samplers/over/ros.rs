use ndarray::Axis;
use rand_distr::StandardNormal;

use super::prelude::*;

crate::method! {
    name: "ros", cite: "Menardi and Torelli 2014, for the noise",
    /// Copies random minority rows.
    pub(crate) struct Ros {
        /// Adds Gaussian noise to the copies, this many times the bandwidth of a kernel density estimate.
        shrinkage: f64 = 0.0 => at_least(0);
    }
}

impl OverSampler for Ros {
    fn fit(&self, train: &Training, class: usize, _context: &mut Context) -> Result<Box<dyn Generator>> {
        let rows = train.len() as f64;
        let width = train.width() as f64;
        let bandwidth = self.shrinkage * (4.0 / ((width + 2.0) * rows)).powf(1.0 / (width + 4.0));
        let noise = (bandwidth > 0.0).then(|| train.gather(train.members(class)).std_axis(Axis(0), 0.0) * bandwidth);
        Ok(row_by_row(train, move |batch, train, rng| {
            let source = pick(train.members(class), rng);
            let row = train.row(source).iter();
            match &noise {
                None => batch.push(row.copied(), Some(source), None),
                Some(noise) => {
                    let jittered = row.zip(noise).map(|(x, scale)| x + scale * rng.sample::<f64, _>(StandardNormal));
                    batch.push(jittered, Some(source), None);
                }
            }
        }))
    }
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;
    use crate::numeric::Seed;

    #[test]
    fn rows_are_copies_unless_shrinkage_jitters_the_features_that_vary() {
        let train = Training::for_test(array![[1.0, 7.0], [3.0, 7.0], [0.0, 0.0]], &[1, 1, 0]);
        for shrinkage in [0.0, 1.0] {
            let mut context = Context::new(Seed(0));
            let generator = Ros { shrinkage }.fit(&train, 1, &mut context).unwrap();
            for row in generator.generate(20, &mut context.rng).unwrap().x().rows() {
                assert_eq!(([1.0, 3.0].contains(&row[0]), row[1]), (shrinkage == 0.0, 7.0));
            }
        }
    }
}
