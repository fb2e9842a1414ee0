use super::{prelude::*, segments::GroupMember};
use crate::numeric::{first_largest, nearest, squared_distance};

const DENSEST: f64 = 100.0;

crate::method! {
    name: "rsmote", cite: "Chen, Xia, Chen, Wang and Wang 2021",
    /// Sets noise aside, splits the minority into safe and borderline rows by relative density, and runs SMOTE within
    /// each part, most from the rows with the fewest neighbours in other classes.
    pub(crate) struct Rsmote {
        /// Neighbours that are counted, and that a row can be paired with.
        k: usize = 5 => at_least(1);
    }
}

impl OverSampler for Rsmote {
    fn fit(&self, train: &Training, class: usize, context: &mut Context) -> Result<Box<dyn Generator>> {
        let deadline = context.deadline().clone();
        let members = train.members(class);
        let ForeignNeighbours { counts, k } = foreign_neighbours(train, class, self.k, &deadline)?;
        let mut rows = Vec::new();
        let mut own_neighbours = Vec::new();
        for (&row, foreign) in members.iter().zip(counts) {
            if foreign < k {
                rows.push(row);
                own_neighbours.push(k - foreign);
            }
        }
        if rows.len() < 2 {
            return Err(Error::degenerate("nearly every minority row counts as noise"));
        }
        let usable = Group::of_rows(train, rows, capped(self.k, train, class, context), &deadline)?;
        let other_rows = train.gather(&outside(train, class));
        let others = nearest(other_rows.view(), train.gather(&usable.rows).view(), self.k, &deadline)?;
        let density = |seed: usize| {
            let distance_to =
                |&row: &u32| squared_distance(train.row(usable.rows[seed]), train.row(row as usize)).sqrt();
            let to_others: f64 = others.distances(seed).iter().sum();
            let to_own: f64 = usable.partners(seed).iter().map(distance_to).sum();
            // 0/0 is NaN, which `min` also turns into the cap.
            (to_others / to_own).min(DENSEST)
        };
        let densities: Vec<f64> = (0..usable.rows.len()).map(density).collect();

        let mut groups = Vec::new();
        let mut seeds = Vec::new();
        let mut weights = Vec::new();
        for part in two_means(&densities) {
            let total: usize = part.iter().map(|&seed| own_neighbours[seed]).sum();
            for (position, &seed) in part.iter().enumerate() {
                weights.push((part.len() * own_neighbours[seed]) as f64 / total as f64);
                seeds.push(GroupMember { group: groups.len(), position });
            }
            let rows = part.iter().map(|&seed| usable.rows[seed]).collect();
            groups.push(Group::of_rows(train, rows, self.k, &deadline)?);
        }
        Ok(by_quota(train, weights, move |quota, batch, train, rng| {
            let seed = seeds[quota.source];
            for _ in 0..quota.count {
                groups[seed.group].push_from(seed.position, batch, train, rng);
            }
        }))
    }
}

/// The positions of the low and of the high `values`, by the best cut; all together if a part would have under two.
fn two_means(values: &[f64]) -> Vec<Vec<usize>> {
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
    let total = values.iter().sum::<f64>();
    let mut below = 0.0;
    let cut = 1 + first_largest((1..order.len()).map(|cut| {
        below += values[order[cut - 1]];
        below * below / cut as f64 + (total - below).powi(2) / (order.len() - cut) as f64
    }));
    let is_split = cut >= 2 && order.len() - cut >= 2 && values[order[cut - 1]] < values[order[cut]];
    if is_split { vec![order[..cut].to_vec(), order[cut..].to_vec()] } else { vec![order] }
}

#[cfg(test)]
mod tests {
    use super::{super::testing::*, *};

    #[test]
    fn parents_share_a_part_noise_seeds_nothing_and_foreign_neighbours_lower_a_share() {
        // Three safe rows; three on the border, with 0, 0 and 1 foreign neighbours of 2; one noisy row.
        let train = on_a_line(&[0.0, 1.0, 2.0, 97.0, 98.0, 99.2, 200.0], &[100.0, 199.0, 201.0]);
        let made = make(&Rsmote { k: 2 }, &train, 300);
        assert!(made.iter().all(|made| made.parent / 3 == made.partner / 3));
        assert_eq!(seeded(&made, 7), [50, 50, 50, 60, 60, 30, 0]);
    }
}
