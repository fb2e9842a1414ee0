use super::prelude::*;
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
        let (deadline, members) = (context.deadline().clone(), train.members(class));
        let (foreign, k) = foreign_neighbours(train, class, self.k, &deadline)?;
        let (rows, own): (Vec<usize>, Vec<usize>) =
            members.iter().zip(foreign).filter(|(_, h)| *h < k).map(|(&row, h)| (row, k - h)).unzip();
        if rows.len() < 2 {
            return Err(Error::degenerate("nearly every minority row counts as noise"));
        }
        let usable = Group::of_rows(train, rows, capped(self.k, train, class, context), &deadline)?;
        let others =
            nearest(train.gather(&outside(train, class)).view(), train.gather(&usable.rows).view(), self.k, &deadline)?;
        let density = |seed: usize| {
            let distance_to =
                |&row: &u32| squared_distance(train.row(usable.rows[seed]), train.row(row as usize)).sqrt();
            // 0/0 is NaN, which `min` also turns into the cap.
            (others.distances(seed).iter().sum::<f64>() / usable.partners(seed).iter().map(distance_to).sum::<f64>())
                .min(DENSEST)
        };

        let (mut groups, mut seeds, mut weights) = (Vec::new(), Vec::new(), Vec::new());
        for part in two_means(&(0..usable.rows.len()).map(density).collect::<Vec<_>>()) {
            let total: usize = part.iter().map(|&seed| own[seed]).sum();
            weights.extend(part.iter().map(|&seed| (part.len() * own[seed]) as f64 / total as f64));
            seeds.extend((0..part.len()).map(|seed| (groups.len(), seed)));
            groups.push(Group::of_rows(
                train,
                part.iter().map(|&seed| usable.rows[seed]).collect(),
                self.k,
                &deadline,
            )?);
        }
        Ok(by_quota(train, weights, move |(index, quota), batch, train, rng| {
            let (part, seed) = seeds[index];
            (0..quota).for_each(|_| groups[part].push_from(seed, batch, train, rng));
        }))
    }
}

/// The positions of the low and of the high `values`, by the best cut; all together if a part would have under two.
fn two_means(values: &[f64]) -> Vec<Vec<usize>> {
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
    let (total, mut below) = (values.iter().sum::<f64>(), 0.0);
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
