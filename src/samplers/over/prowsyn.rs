use super::{prelude::*, segments::GroupMember};
use crate::numeric::nearest;

crate::method! {
    name: "prowsyn", cite: "Barua, Islam and Murase 2013",
    /// Peels the minority into levels by nearness to the other classes, and pairs rows within a level, the nearest
    /// levels most.
    pub(crate) struct Prowsyn {
        /// Minority rows that each row of another class draws into a level.
        k: usize = 5 => at_least(1);
        /// The most levels.
        levels: usize = 5 => at_least(1);
        /// How fast a row's weight falls with its level.
        theta: f64 = 1.0 => at_least(0);
    }
}

impl OverSampler for Prowsyn {
    fn fit(&self, train: &Training, class: usize, context: &mut Context) -> Result<Box<dyn Generator>> {
        let others = train.gather(&outside(train, class));
        let mut left = train.members(class).to_vec();
        let mut levels = Vec::new();
        while !left.is_empty() {
            let mut is_drawn = vec![levels.len() + 1 == self.levels; left.len()];
            if levels.len() + 1 < self.levels {
                let table = nearest(train.gather(&left).view(), others.view(), self.k, context.deadline())?;
                for &row in (0..others.nrows()).flat_map(|query| table.of(query)) {
                    is_drawn[row as usize] = true;
                }
            }
            let mut is_drawn = is_drawn.into_iter();
            levels.push(left.extract_if(.., |_| is_drawn.next() == Some(true)).collect::<Vec<_>>());
        }

        let mut seeds = Vec::new();
        let mut weights = Vec::new();
        for (level, rows) in levels.iter().enumerate() {
            for position in 0..rows.len() {
                seeds.push(GroupMember { group: level, position });
                weights.push((-self.theta * level as f64).exp());
            }
        }
        Ok(by_quota(train, weights, move |quota, batch, train, rng| {
            let GroupMember { group: level, position: seed } = seeds[quota.source];
            let rows = &levels[level];
            for _ in 0..quota.count {
                let partner = (seed + rng.gen_range(1..rows.len().max(2))) % rows.len();
                push_between(batch, train, rows[seed], rows[partner], rng.r#gen());
            }
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::{super::testing::*, *};

    #[test]
    fn each_level_pairs_within_itself_and_weighs_less_than_the_last() {
        let train = on_a_line(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0], &[0.0]);
        let made = make(&Prowsyn { k: 2, levels: 3, theta: 2f64.ln() }, &train, 150);
        assert_eq!(seeded(&made, 7), [40, 40, 20, 20, 10, 10, 10]);
        assert!(
            made.iter()
                .all(|made| made.parent != made.partner && (made.parent / 2).min(2) == (made.partner / 2).min(2))
        );
    }
}
