use super::prelude::*;

crate::method! {
    name: "borderline_smote", cite: "Han, Wang and Mao 2005",
    /// SMOTE seeded only by rows in danger: those with at least half, but not all, of their neighbours in other
    /// classes.
    pub(crate) struct BorderlineSmote {
        /// Neighbours that a row can be paired with.
        k: usize = 5 => at_least(1);
        /// Neighbours that decide whether a row is in danger.
        m: usize = 10 => at_least(1);
        /// Kind 1 pairs with minority rows. Kind 2 pairs with any row, going at most half way to another class.
        kind: usize = 1 => at_least(1), at_most(2);
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum RowType {
    Safe,
    Danger,
    Noise,
}

/// The type of each row of `class`, by its `m` nearest.
pub(super) fn row_types(train: &Training, class: usize, m: usize, context: &Context) -> Result<Vec<RowType>> {
    let ForeignNeighbours { counts, k: m } = foreign_neighbours(train, class, m, context.deadline())?;
    let row_type = |foreign: usize| {
        if foreign == m {
            RowType::Noise
        } else if 2 * foreign >= m {
            RowType::Danger
        } else {
            RowType::Safe
        }
    };
    Ok(counts.into_iter().map(row_type).collect())
}

impl OverSampler for BorderlineSmote {
    fn fit(&self, train: &Training, class: usize, context: &mut Context) -> Result<Box<dyn Generator>> {
        let row_types = row_types(train, class, self.m, context)?;
        let mut seeds: Vec<usize> = (0..row_types.len()).filter(|&seed| row_types[seed] == RowType::Danger).collect();
        if seeds.is_empty() {
            context.fall_back("every row as a seed", "no minority row is on the borderline")?;
            seeds.extend(0..row_types.len());
        }
        if self.kind == 1 {
            let minority = Group::of_class(train, class, self.k, context)?;
            return Ok(row_by_row(train, move |batch, train, rng| {
                minority.push_from(pick(&seeds, rng), batch, train, rng)
            }));
        }
        let partners = train.neighbours_of_class(class, self.k, context.deadline())?;
        Ok(row_by_row(train, move |batch, train, rng| {
            let seed = pick(&seeds, rng);
            let partner = pick(partners.of(seed), rng) as usize;
            let reach = if train.labels()[partner] == class { 1.0 } else { 0.5 };
            push_between(batch, train, train.members(class)[seed], partner, reach * rng.r#gen::<f64>());
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::{super::testing::*, *};

    #[test]
    fn only_rows_with_3_or_4_foreign_neighbours_of_5_seed() {
        for kind in [1, 2] {
            let made = make(&BorderlineSmote { k: 5, m: 5, kind }, &with_0_to_5_foreign_neighbours(), 500);
            assert_eq!(
                seeded(&made, 6).iter().map(|&rows| rows > 0).collect::<Vec<_>>(),
                [false, false, false, true, true, false]
            );
        }
    }

    #[test]
    fn kind_2_goes_at_most_half_way_to_a_majority_row() {
        let train = Training::blobs(&[200, 40], 3, 1.0, 0);
        let made = make(&BorderlineSmote { kind: 2, ..Default::default() }, &train, 500);
        assert!(made.iter().all(|made| train.labels()[made.parent] == 1));
        let step =
            |m: &Made| distance(&m.row, train.row(m.parent)) / distance(train.row(m.partner), train.row(m.parent));
        let longest = made.iter().filter(|made| train.labels()[made.partner] == 0).map(step).fold(0.0, f64::max);
        assert!((0.45..0.5).contains(&longest));
    }
}
