use rand_distr::StandardNormal;

use super::{
    geometry::{FLAT_AXIS, ball_axes},
    prelude::*,
};
use crate::numeric::{Neighbour, dot, nearest};

crate::choice! {
    /// Where the ball's surface point comes from.
    pub(crate) enum Surface { Minority = "minority", Majority = "majority", Combined = "combined" }
}

crate::method! {
    name: "geometric_smote", cite: "Douzas and Bacao 2019",
    /// Draws rows from a truncated, flattened ball round a minority row, which reaches to one of its neighbours.
    pub(crate) struct GeometricSmote {
        /// Minority neighbours that can set the radius.
        k: usize = 5 => at_least(1), crate::method::only_with("strategy", &["minority", "combined"]);
        /// 1 keeps the half of the ball towards the neighbour, −1 the other half, 0 all of it.
        truncation: f64 = 1.0 => at_least(-1), at_most(1);
        /// 1 flattens the ball to a line.
        deformation: f64 = 0.0 => at_least(0), at_most(1);
        /// The neighbour: a random one of the k, the nearest row of another class, or the nearer of those two.
        strategy: Surface = Surface::Combined;
    }
}

impl OverSampler for GeometricSmote {
    fn fit(&self, train: &Training, class: usize, context: &mut Context) -> Result<Box<dyn Generator>> {
        let own = match self.strategy {
            Surface::Majority => None,
            _ => Some(Group::of_class(train, class, self.k, context)?),
        };
        let axes = ball_axes(train, class);
        // A flat column has no spread to measure distances in.
        let units = axes.mapv(|axis| if axis > FLAT_AXIS { axis } else { 1.0 });
        let foreign = if self.strategy == Surface::Minority {
            None
        } else {
            let others = outside(train, class);
            let centres = train.gather(train.members(class)) / &units;
            let candidates = train.gather(&others) / &units;
            Some(nearest(candidates.view(), centres.view(), 1, context.deadline())?.renamed(&others))
        };
        let Self { truncation, deformation, .. } = *self;

        Ok(row_by_row(train, move |batch, train, rng| {
            let seed = rng.gen_range(0..train.members(class).len());
            let parent = train.members(class)[seed];
            let width = train.width();
            let centre = train.row(parent);
            let own_neighbour = own.as_ref().map(|group| group.partner(seed, rng));
            let foreign_neighbour = foreign.as_ref().map(|table| table.of(seed)[0] as usize);
            let units = &units;
            let towards = |row: usize| (0..width).map(move |j| (train.row(row)[j] - centre[j]) / units[j]);
            let length = |row: usize| towards(row).map(|gap| gap * gap).sum::<f64>().sqrt();
            let surfaces = own_neighbour.into_iter().chain(foreign_neighbour);
            let Neighbour { row: surface, distance: radius } = surfaces
                .map(|row| Neighbour { distance: length(row), row })
                .min_by(|a, b| a.distance.total_cmp(&b.distance))
                .expect("every strategy has a surface");
            if radius == 0.0 {
                return batch.push(centre.iter().copied(), Some(parent), Some(surface));
            }

            // A uniform point of the unit ball, split into `along` × the direction to the surface, and the rest.
            let point: Vec<f64> = (0..width).map(|_| rng.sample(StandardNormal)).collect();
            let size = rng.r#gen::<f64>().powf(1.0 / width as f64) / dot(&point, &point).sqrt();
            let direction = || towards(surface).map(|gap| gap / radius);
            let along = size * direction().zip(&point).map(|(e, p)| e * p).sum::<f64>();
            let is_cut = truncation > 0.0 && along < truncation - 1.0 || truncation < 0.0 && along > truncation + 1.0;
            let kept_along = if is_cut { -along } else { along };
            let offsets =
                direction().zip(&point).map(|(e, p)| kept_along * e + (1.0 - deformation) * (size * p - along * e));
            let row = centre.iter().zip(offsets).zip(&axes).map(|((c, offset), axis)| c + radius * offset * axis);
            batch.push(row, Some(parent), Some(surface));
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::{super::testing::*, *};

    #[test]
    fn rows_stay_in_the_half_ball_that_holds_no_majority_row() {
        let train = Training::blobs(&[100, 20], 3, 1.0, 0);
        for Made { row, parent, partner } in make(&GeometricSmote::default(), &train, 300) {
            let centre = train.row(parent);
            let surface = train.row(partner);
            assert!(
                train
                    .members(0)
                    .iter()
                    .chain([&partner])
                    .all(|&other| distance(&row, centre) <= distance(train.row(other), centre))
            );
            assert!((0..3).map(|j| (row[j] - centre[j]) * (surface[j] - centre[j])).sum::<f64>() >= 0.0);
        }
    }

    #[test]
    fn full_truncation_and_deformation_give_the_segment() {
        let train = Training::blobs(&[100, 20], 3, 1.0, 0);
        for Made { row, parent, partner } in
            make(&GeometricSmote { deformation: 1.0, ..Default::default() }, &train, 100)
        {
            let a = train.row(parent);
            let b = train.row(partner);
            assert!((distance(a, &row) + distance(&row, b) - distance(a, b)).abs() < 1e-9);
        }
    }
}
