//! Combined cleaning and resampling. Distances are L1.

use std::collections::BTreeMap;

use ndarray::{Array1, Axis, aview1};
use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::{geometry::ball_axes, prelude::*};
use crate::{
    numeric::{Neighbour, first_largest},
    samplers::Edited,
};

crate::method! {
    name: "ccr", cite: "Koziarski and Woźniak 2017",
    /// Grows a ball round each minority row, pushes the majority rows out of it, and fills it, the smaller balls most.
    pub(crate) struct Ccr {
        /// What a ball can spend: 1 per unit of radius, and 1 more for each row of another class inside.
        energy: f64 = 0.25 => above(0), at_most(1e100);
        /// The budget is the energy times the number of features to this power.
        scaling: f64 = 0.0 => at_least(-10), at_most(10);
    }
}

/// The balls round a class's rows. Distances are measured in units of `axes`.
struct Balls {
    axes: Array1<f64>,
    each: Vec<Ball>,
}

/// A minority row's radius, and the rows of other classes inside it.
struct Ball {
    radius: f64,
    inside: Vec<usize>,
}

impl OverSampler for Ccr {
    fn fit(&self, train: &Training, class: usize, context: &mut Context) -> Result<Box<dyn Generator>> {
        Ok(fill(train, class, &self.balls(train, class, context)?))
    }

    fn fit_and_edit(&self, train: &Training, classes: &[usize], context: &mut Context) -> Option<Result<Edited>> {
        Some(self.clean(train, classes, context))
    }
}

impl Ccr {
    /// Classes that grow are not moved, since their own balls would move with them.
    fn clean(&self, train: &Training, classes: &[usize], context: &mut Context) -> Result<Edited> {
        let mut balls_by_class = Vec::new();
        for &class in classes {
            balls_by_class.push(self.balls(train, class, context)?);
        }
        let mut moved: BTreeMap<usize, Vec<f64>> = BTreeMap::new();
        for (&class, balls) in classes.iter().zip(&balls_by_class) {
            for (&centre, ball) in train.members(class).iter().zip(&balls.each) {
                for &row in &ball.inside {
                    if classes.contains(&train.labels()[row]) {
                        continue;
                    }
                    let position = moved.entry(row).or_insert_with(|| train.row(row).to_vec());
                    push_out(position, train.row(row), train.row(centre), ball.radius, &balls.axes, &mut context.rng);
                }
            }
        }

        let kept: Vec<usize> = (0..train.len()).filter(|row| !moved.contains_key(row)).collect();
        let mut batches: Vec<_> = (0..train.class_count()).map(|_| Batch::with_capacity(train.width(), 0)).collect();
        for (row, position) in moved {
            batches[train.labels()[row]].push(position, Some(row), None);
        }
        let batches: Vec<_> = batches.into_iter().enumerate().collect();
        let edited = train.rebuilt(&kept, batches)?;
        let mut generators = Vec::new();
        for (&class, balls) in classes.iter().zip(&balls_by_class) {
            generators.push(fill(&edited, class, balls));
        }
        Ok((edited, generators))
    }

    fn balls(&self, train: &Training, class: usize, context: &Context) -> Result<Balls> {
        let axes = ball_axes(train, class);
        let budget = self.energy * (train.width() as f64).powf(self.scaling);
        // Only rows within the budget matter, so only a slab along the widest feature is searched.
        let axis = first_largest(train.x().var_axis(Axis(0), 0.0));
        let mut others = outside(train, class);
        others.sort_by(|&a, &b| train.row(a)[axis].total_cmp(&train.row(b)[axis]));
        let sorted = train.gather(&others) / &axes;
        let keys = sorted.column(axis).to_vec();
        let sorted = sorted.as_slice().expect("gathered rows are in row-major order");

        let ball = |&centre: &usize| {
            context.deadline().check()?;
            let centre = (&aview1(train.row(centre)) / &axes).to_vec();
            let first = keys.partition_point(|&key| key < centre[axis] - budget);
            let end = keys.partition_point(|&key| key <= centre[axis] + budget);
            let mut near = Vec::new();
            for index in first..end {
                let other = &sorted[index * centre.len()..][..centre.len()];
                if let Some(distance) = distance_under(budget, other, &centre) {
                    near.push(Neighbour { distance, row: others[index] });
                }
            }
            Ok(Ball::grown(budget, near))
        };
        let each = train.members(class).par_iter().map(ball).collect::<Result<_>>()?;
        Ok(Balls { axes, each })
    }
}

impl Ball {
    /// r = min over j of (E + the j smallest distances) / (j + 1)
    fn grown(budget: f64, mut near: Vec<Neighbour>) -> Self {
        near.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        let mut spent = budget;
        let mut radius = budget;
        for (index, neighbour) in near.iter().enumerate() {
            spent += neighbour.distance;
            radius = radius.min(spent / (index + 2) as f64);
        }
        let inside = near.iter().take_while(|neighbour| neighbour.distance < radius);
        Self { radius, inside: inside.map(|neighbour| neighbour.row).collect() }
    }
}

/// The L1 distance, if it is under `limit`.
fn distance_under(limit: f64, a: &[f64], b: &[f64]) -> Option<f64> {
    let mut distance = 0.0;
    for (a, b) in a.chunks(4).zip(b.chunks(4)) {
        distance += a.iter().zip(b).map(|(a, b)| (a - b).abs()).sum::<f64>();
        if distance >= limit {
            return None;
        }
    }
    Some(distance)
}

/// Adds to `position` the push that takes `row` to the surface of the ball round `centre`.
fn push_out(position: &mut [f64], row: &[f64], centre: &[f64], radius: f64, axes: &Array1<f64>, rng: &mut Rng) {
    let mut away: Vec<f64> = (0..row.len()).map(|column| (row[column] - centre[column]) / axes[column]).collect();
    if away.iter().all(|&offset| offset == 0.0) {
        away.fill_with(|| rng.gen_range(1e-6..2e-6) * pick(&[-1.0, 1.0], rng));
    }
    let distance: f64 = away.iter().map(|offset| offset.abs()).sum();
    for (column, value) in position.iter_mut().enumerate() {
        *value += axes[column] * away[column] * (radius - distance) / distance;
    }
}

fn fill(train: &Training, class: usize, balls: &Balls) -> Box<dyn Generator> {
    let axes = balls.axes.clone();
    let radii: Vec<f64> = balls.each.iter().map(|ball| ball.radius).collect();
    let weights = radii.iter().map(|radius| radius.recip()).collect();
    by_quota(train, weights, move |Quota { source: seed, count }, batch, train, rng| {
        let centre = train.members(class)[seed];
        let mut offsets = vec![0.0; train.width()];
        for _ in 0..count {
            let mut left = radii[seed];
            for offset in &mut offsets {
                *offset = left * rng.gen_range(-1.0..1.0);
                left -= f64::abs(*offset);
            }
            offsets.shuffle(rng);
            let row = train.row(centre).iter().zip(&offsets).zip(&axes).map(|((x, offset), axis)| x + offset * axis);
            batch.push(row, Some(centre), None);
        }
    })
}

#[cfg(test)]
mod tests {
    use super::{super::testing::*, *};

    #[test]
    fn majority_rows_end_on_the_surface_and_small_balls_get_more_rows() {
        // The first ball meets a row at 0.2, so its radius is (1 + 0.2) / 2. The second meets none.
        let train = on_a_line(&[0.0, 10.0], &[0.2, 0.9, 5.0]);
        let mut context = Context::new(crate::numeric::Seed(0));
        let (edited, generators) =
            Ccr { energy: 1.0, scaling: 0.0 }.fit_and_edit(&train, &[1], &mut context).unwrap().unwrap();
        let expected = [0.0, 10.0, 0.9, 5.0, 0.6];
        assert!(edited.len() == 5 && edited.x().iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-12));

        let made = unpack(&generators[0].generate(800, &mut context.rng).unwrap());
        assert_eq!(seeded(&made, 2), [500, 300]);
        assert!(made.iter().all(|made| distance(&made.row, edited.row(made.parent)) <= [0.6, 1.0][made.parent]));
    }

    #[test]
    fn new_rows_stay_in_the_l1_ball() {
        let train = Training::blobs(&[50, 10], 6, 1.0, 0);
        for made in make(&Ccr::default(), &train, 200) {
            assert!(
                made.row.iter().zip(train.row(made.parent)).map(|(a, b)| (a - b).abs()).sum::<f64>() <= 0.25 + 1e-12
            );
        }
    }
}
