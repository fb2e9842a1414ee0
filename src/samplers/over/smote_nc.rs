use ndarray::Axis;

use super::prelude::*;
use crate::{method::Shape, numeric::nearest_others};

crate::method! {
    name: "smote_nc", cite: "Chawla, Bowyer, Hall and Kegelmeyer 2002",
    /// SMOTE for mixed columns: each category is the commonest among the seed's neighbours.
    pub(crate) struct SmoteNc {
        /// Neighbours that a row can be paired with, and that vote on its categories.
        k: usize = 5 => at_least(1);
    }
}

impl OverSampler for SmoteNc {
    fn fit(&self, train: &Training, class: usize, context: &mut Context) -> Result<Box<dyn Generator>> {
        let members = train.members(class);
        let k = capped(self.k, train, class, context);
        let mut space = train.gather(members);
        let mut deviations = space.std_axis(Axis(0), 0.0).select(Axis(0), &train.layout().numeric()).to_vec();
        deviations.sort_by(f64::total_cmp);
        let median = deviations[deviations.len() / 2].midpoint(deviations[(deviations.len() - 1) / 2]);
        // Two one-hot columns differ for each differing category, which should add the median's square.
        for column in train.layout().nominal.iter().flat_map(Clone::clone) {
            space.column_mut(column).mapv_inplace(|value| value * median * std::f64::consts::FRAC_1_SQRT_2);
        }
        let queries: Vec<usize> = (0..members.len()).collect();
        let partners = nearest_others(space.view(), &queries, k, context.deadline())?.renamed(members);

        Ok(row_by_row(train, move |batch, train, rng| {
            let seed = rng.gen_range(0..train.members(class).len());
            let from = train.members(class)[seed];
            let to = pick(partners.of(seed), rng) as usize;
            let step = rng.r#gen::<f64>();
            let mut row: Vec<f64> =
                train.row(from).iter().zip(train.row(to)).map(|(a, b)| a + step * (b - a)).collect();
            // Votes, and under half a vote of chance to break ties. The strongest category is kept afterwards.
            for column in train.layout().nominal.iter().flat_map(Clone::clone) {
                let votes: f64 = partners.of(seed).iter().map(|&voter| train.row(voter as usize)[column]).sum();
                row[column] = if votes > 0.0 { votes + rng.gen_range(0.0..0.5) } else { 0.0 };
            }
            batch.push(row, Some(from), Some(to));
        }))
    }

    fn unsuited_to(&self, shape: Shape) -> Option<String> {
        if shape.nominal > 0 && shape.numeric > 0 {
            return None;
        }
        let instead = if shape.nominal == 0 { "smote" } else { "smote_n" };
        Some(format!("it needs both numeric and nominal columns; use {instead}"))
    }
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn categories_come_from_the_neighbours_even_if_most_numeric_columns_are_constant() {
        let row = |x: f64, category: usize| {
            [x, 7.0, 7.0, f64::from(category == 0), f64::from(category == 1), f64::from(category == 2)]
        };
        let x = array![
            row(0.0, 0),
            row(1.0, 2),
            row(2.0, 2),
            row(3.0, 2),
            row(90.0, 1),
            row(91.0, 1),
            row(92.0, 1),
            row(93.0, 1),
            row(50.0, 0)
        ];
        let train = Training::mixed_for_test(x, &[1, 1, 1, 1, 1, 1, 1, 1, 0], std::iter::once(3..6).collect());
        let mut context = Context::new(crate::numeric::Seed(0));
        let mut batch = SmoteNc { k: 3 }.fit(&train, 1, &mut context).unwrap().generate(100, &mut context.rng).unwrap();
        train.conform(1, &mut batch).unwrap();
        for made in (0..100).map(|index| batch.row(index)) {
            assert_eq!(made, row(made[0], if made[0] < 50.0 { 2 } else { 1 }));
        }
    }
}
