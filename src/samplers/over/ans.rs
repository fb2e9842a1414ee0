use super::prelude::*;
use crate::numeric::squared_distance;

const DEEPEST_RANK: usize = 29;
const USUAL_CUTOFF: usize = 5;

crate::method! {
    name: "ans", cite: "Siriseriwan and Sinapiromsaran 2017",
    /// Adaptive neighbour SMOTE: leaves out minority rows that lie deep in other classes, and pairs the rest within a
    /// radius that it finds itself.
    pub(crate) struct Ans {}
}

impl OverSampler for Ans {
    fn fit(&self, train: &Training, class: usize, context: &mut Context) -> Result<Box<dyn Generator>> {
        let members = train.members(class);
        let table = train.neighbours_of_class(class, DEEPEST_RANK, context.deadline())?;
        let first_of_its_own = |query| table.of(query).iter().position(|&row| train.labels()[row as usize] == class);
        let rank = |query| first_of_its_own(query).unwrap_or(DEEPEST_RANK) + 1;
        let ranks: Vec<usize> = (0..members.len()).map(rank).collect();
        let cutoff = outcast_cutoff(&ranks);

        let mut usable = Vec::new();
        for (&row, rank) in members.iter().zip(ranks) {
            if rank < cutoff {
                usable.push(row);
            }
        }
        if usable.len() < 2 {
            return Err(Error::degenerate("nearly every minority row is an outcast"));
        }
        let group = Group::of_rows(train, usable, 1, context.deadline())?;
        let to_nearest =
            |seed| squared_distance(train.row(group.rows[seed]), train.row(group.partners(seed)[0] as usize));
        let radius = (0..group.rows.len()).map(to_nearest).fold(0.0, f64::max);

        Ok(by_quota(train, vec![1.0; group.rows.len()], move |Quota { source, count }, batch, train, rng| {
            let seed = group.rows[source];
            let is_partner = |&row: &usize| row != seed && squared_distance(train.row(seed), train.row(row)) <= radius;
            // Most rows are usually in reach, so trying at random saves listing them.
            let tries = std::iter::repeat_with(|| pick(&group.rows, rng)).take(group.rows.len());
            let mut partners: Vec<usize> = tries.filter(is_partner).take(count).collect();
            if partners.len() < count {
                let all: Vec<usize> = group.rows.iter().copied().filter(is_partner).collect();
                partners.resize_with(count, || pick(&all, rng));
            }
            for partner in partners {
                push_between(batch, train, seed, partner, rng.r#gen());
            }
        }))
    }
}

/// The first rank from 2 on that under one row in a hundred has.
fn outcast_cutoff(ranks: &[usize]) -> usize {
    let deepest = ranks.iter().copied().max().unwrap_or(1).min(DEEPEST_RANK);
    let is_rare = |&cutoff: &usize| 100 * ranks.iter().filter(|&&rank| rank == cutoff).count() < ranks.len();
    (2..=deepest).find(is_rare).unwrap_or(USUAL_CUTOFF)
}

#[cfg(test)]
mod tests {
    use super::{super::testing::*, *};

    #[test]
    fn outcasts_are_no_parents_and_partners_are_within_the_radius() {
        let train = on_a_line(&[0.0, 1.0, 2.0, 5.0, 100.0], &[97.0, 98.0, 99.0, 101.0, 102.0, 103.0]);
        let made = make(&Ans {}, &train, 400);
        assert_eq!(seeded(&made, 5), [100, 100, 100, 100, 0]);
        // The radius is 3, the distance from 5 to 2.
        let gaps = made.iter().map(|made| distance(train.row(made.parent), train.row(made.partner)));
        assert_eq!(gaps.fold(0.0, f64::max), 3.0);
    }
}
