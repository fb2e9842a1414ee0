use rayon::prelude::*;

use super::prelude::*;
use crate::{method::Shape, numeric::first_largest};

crate::method! {
    name: "smote_n", cite: "Chawla, Bowyer, Hall and Kegelmeyer 2002",
    /// SMOTE for nominal columns alone: each category is the commonest among a seed and its neighbours by the value
    /// difference metric.
    pub(crate) struct SmoteN {
        /// Neighbours that vote beside the seed.
        k: usize = 5 => at_least(1);
    }
}

impl OverSampler for SmoteN {
    fn fit(&self, train: &Training, class: usize, context: &mut Context) -> Result<Box<dyn Generator>> {
        let members = train.members(class);
        let blocks = &train.layout().nominal;
        let k = capped(self.k, train, class, context);
        let categories = |row: &[f64]| {
            blocks.iter().map(|b| b.start + first_largest(row[b.clone()].iter().copied())).collect::<Vec<_>>()
        };
        // Per category, the share of its rows in each class.
        let mut shares = vec![vec![0.0; train.class_count()]; train.width()];
        for (row, &label) in train.labels().iter().enumerate() {
            for column in categories(train.row(row)) {
                shares[column][label] += 1.0;
            }
        }
        for counts in &mut shares {
            let rows = counts.iter().sum::<f64>().max(1.0);
            for count in counts.iter_mut() {
                *count /= rows;
            }
        }

        let minority: Vec<Vec<usize>> = members.iter().map(|&row| categories(train.row(row))).collect();
        let offspring = |seed: usize| {
            context.deadline().check()?;
            let mut differences = vec![0.0; train.width()];
            for (block, &own) in blocks.iter().zip(&minority[seed]) {
                for column in block.clone() {
                    let gaps = shares[column].iter().zip(&shares[own]).map(|(a, b)| f64::abs(a - b));
                    differences[column] = gaps.sum::<f64>().powi(2);
                }
            }
            let distance =
                |other: usize| minority[other].iter().map(|&column| differences[column]).sum::<f64>().to_bits();
            let mut others: Vec<(u64, usize)> =
                (0..members.len()).filter(|&other| other != seed).map(|o| (distance(o), o)).collect();
            others.select_nth_unstable(k - 1);
            // The votes; the strongest category is kept afterwards.
            let mut votes = vec![0.0; train.width()];
            let neighbours = others[..k].iter().map(|&(_, other)| other);
            for voter in neighbours.chain([seed]) {
                for &column in &minority[voter] {
                    votes[column] += 1.0;
                }
            }
            Ok(votes)
        };
        let offspring = (0..members.len()).into_par_iter().map(offspring).collect::<Result<Vec<_>>>()?;
        Ok(row_by_row(train, move |batch, train, rng| {
            let seed = rng.gen_range(0..offspring.len());
            batch.push(offspring[seed].iter().copied(), Some(train.members(class)[seed]), None);
        }))
    }

    fn unsuited_to(&self, shape: Shape) -> Option<String> {
        let instead = if shape.nominal == 0 { "smote" } else { "smote_nc" };
        (shape.numeric > 0).then(|| format!("it needs every column to be nominal; use {instead}"))
    }
}

#[cfg(test)]
mod tests {
    use super::{super::testing::*, *};

    #[test]
    fn neighbours_are_the_rows_whose_categories_predict_the_class_alike() {
        // Categories 0 and 1 occur in the minority only; category 2 mostly in the majority.
        let categories = [0, 1, 1, 2, 2, 2, 2, 2, 2, 2];
        let labels = [1, 1, 1, 1, 1, 1, 0, 0, 0, 0];
        let x = ndarray::Array2::from_shape_fn((10, 3), |(row, column)| f64::from(categories[row] == column));
        for made in make(&SmoteN { k: 2 }, &Training::mixed_for_test(x, &labels, std::iter::once(0..3).collect()), 60) {
            assert_eq!(first_largest(made.row), if made.parent < 3 { 1 } else { 2 });
        }
    }
}
