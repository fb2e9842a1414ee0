//! What the report shows of a sampler's work on the first fold: its rows in two dimensions, and its training losses.

use ndarray::{Array1, Array2, Axis, aview1};
use rand::{Rng as _, seq::SliceRandom};
use serde::{Deserialize, Serialize};

use super::ColumnShares;
use crate::{
    neural::LossCurve,
    numeric::Seed,
    pipeline::Resampled,
    preprocess::{Origin, Training},
};

/// Of all classes together: this many real rows, and as many synthetic ones.
const MAX_POINTS: usize = 400;
const PROJECTED_FROM: usize = 1000;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Diagnostics {
    pub clouds: Vec<PointCloud>,
    pub losses: Vec<LossCurve>,
    /// Empty unless the spec has `quality: true`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub columns: Vec<ColumnShares>,
}

/// A seeded draw of one class's real or synthetic rows.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct PointCloud {
    pub class: usize,
    pub synthetic: bool,
    /// How many there are in all.
    pub rows: usize,
    pub points: Vec<[f32; 2]>,
}

/// The first two principal components of a fold's real training rows, or the features if there are only two.
pub(super) struct Projection {
    centre: Array1<f64>,
    axes: Array2<f64>,
}

impl Projection {
    pub(super) fn new(real: &Training) -> Self {
        let width = real.width();
        if width <= 2 {
            return Self {
                centre: Array1::zeros(width),
                axes: Array2::from_shape_fn((2, width), |(i, j)| f64::from(i == j)),
            };
        }
        let mut rng = Seed(0).rng();
        let mut rows =
            real.gather(&rand::seq::index::sample(&mut rng, real.len(), real.len().min(PROJECTED_FROM)).into_vec());
        let centre = rows.sum_axis(Axis(0)) / rows.nrows() as f64;
        rows -= &centre;

        // Power iteration: a picture needs neither more components nor a width × width matrix.
        let mut axes = Array2::zeros((2, width));
        for component in 0..2 {
            let mut axis = Array1::from_shape_simple_fn(width, || rng.gen_range(-1.0..1.0));
            for _ in 0..30 {
                axis = rows.t().dot(&rows.dot(&axis));
                axis -= &axes.t().dot(&axes.dot(&axis));
                axis /= axis.dot(&axis).sqrt().max(f64::MIN_POSITIVE);
            }
            axes.row_mut(component).assign(&axis);
        }
        Self { centre, axes }
    }

    pub(super) fn diagnose(&self, Resampled { rows, losses, .. }: &Resampled) -> Diagnostics {
        let place = |&row: &usize| {
            let point = self.axes.dot(&(&aview1(rows.row(row)) - &self.centre));
            [point[0], point[1]].map(|value| value.clamp(-1e30, 1e30) as f32)
        };
        let mut clouds = Vec::new();
        for class in 0..rows.class_count() {
            let is_real = |&row: &usize| matches!(rows.origins()[row], Origin::Original(_));
            let (real, made): (Vec<usize>, Vec<usize>) = rows.members(class).iter().copied().partition(is_real);
            for (members, synthetic) in [(real, false), (made, true)] {
                if !members.is_empty() {
                    let shown = members.choose_multiple(&mut Seed(0).rng(), MAX_POINTS.div_ceil(rows.class_count()));
                    let points = shown.map(place).collect();
                    clouds.push(PointCloud { class, synthetic, rows: members.len(), points });
                }
            }
        }
        Diagnostics { clouds, losses: losses.clone(), columns: Vec::new() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_axis_runs_between_two_distant_blobs() {
        let axes = Projection::new(&Training::blobs(&[100, 100], 4, 10.0, 0)).axes;
        assert!(axes.row(0).iter().all(|loading| (loading.abs() - 0.5).abs() < 0.03));
        assert!(axes.row(0).dot(&axes.row(1)).abs() < 1e-9);
    }
}
