use super::prelude::*;

crate::method! {
    name: "adasyn", cite: "He, Bai, Garcia and Li 2008",
    /// SMOTE in which a row seeds in proportion to how many of its neighbours belong to other classes.
    pub(crate) struct Adasyn {
        /// Neighbours that are counted, and that a row can be paired with.
        k: usize = 5 => at_least(1);
    }
}

impl OverSampler for Adasyn {
    fn fit(&self, train: &Training, class: usize, context: &mut Context) -> Result<Box<dyn Generator>> {
        let mut foreign = foreign_neighbours(train, class, self.k, context.deadline())?.counts;
        if foreign.iter().all(|&count| count == 0) {
            context.fall_back("equal shares", "no minority row has a neighbour of another class")?;
            foreign.fill(1);
        }
        let minority = Group::of_class(train, class, self.k, context)?;
        let weights = foreign.iter().map(|&count| count as f64).collect();
        Ok(by_quota(train, weights, move |quota, batch, train, rng| {
            for _ in 0..quota.count {
                minority.push_from(quota.source, batch, train, rng);
            }
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::{super::testing::*, *};

    #[test]
    fn shares_rise_with_foreign_neighbours_and_partners_are_minority_rows() {
        let train = with_0_to_5_foreign_neighbours();
        // The six rows have 15 foreign neighbours in all, and the others 4 × 1 + 3 × 2 + 2 × 3 + 1 × 4.
        let made = make(&Adasyn::default(), &train, 350);
        assert_eq!(seeded(&made, 6), [0, 10, 20, 30, 40, 50]);
        assert!(made.iter().all(|made| train.labels()[made.partner] == 1));
    }
}
