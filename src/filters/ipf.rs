//! The iterative partitioning filter of SMOTE-IPF. As in its first author's code in KEEL, each tree learns from all
//! parts but one and is pruned. Unpruned, it would remember those rows and find none of them wrong.

use rayon::prelude::*;

use crate::{
    Result,
    classifiers::{Columns, Pruning, Tree, TreeParams},
    method::{Context, above, at_least, at_most},
    preprocess::Training,
    samplers::Resampler,
};

crate::choice! {
    /// How many trees must get a row wrong for it to go.
    pub(crate) enum VotingScheme { Majority = "majority", Consensus = "consensus" }
}

crate::choice! {
    /// The rows that the tree of a part learns from.
    pub(crate) enum LearnFrom { OtherParts = "other_parts", OnePart = "one_part" }
}

crate::method! {
    name: "ipf", cite: "Sáez, Luengo, Stefanowski and Herrera 2015",
    /// Fits a pruned tree for each of several parts of the rows, removes the rows that they get wrong, and repeats.
    pub(crate) struct Ipf with tree: Tree [
        pruning = Pruning::Pessimistic, growth = TreeParams { min_samples_leaf: 2, ..TreeParams::default() }
    ] {
        /// Parts, and so trees, in a round; at most the smallest class's size.
        parts: usize = 9 => at_least(1), at_most(1000);
        /// Whether a tree learns from all parts but its own, or from that alone, which removes more rows.
        learn_from: LearnFrom = LearnFrom::OtherParts;
        /// Quiet rounds in a row after which it stops.
        patience: usize = 3 => at_least(1);
        /// A round is quiet if it removes under this share of the starting rows.
        p: f64 = 0.01 => above(0), at_most(1);
        /// A row goes if more than half of the trees get it wrong, or only if all do.
        voting: VotingScheme = VotingScheme::Majority;
    }
}

impl Resampler for Ipf {
    fn resample(&self, train: &Training, context: &mut Context) -> Result<Training> {
        let mut rows = train.clone();
        let mut quiet_rounds = 0;
        let classes = |rows: &Training| rows.class_sizes().into_iter().filter(|&size| size > 0);
        for round in 0.. {
            let parts = classes(&rows).fold(self.parts, usize::min);
            let survivors = self.survivors(&rows, parts, &context.child(round))?;
            let next = rows.select(&survivors);
            if classes(&next).count() < classes(&rows).count() {
                context.note("filtering stopped early, since a class would have vanished");
                break;
            }
            let removed = rows.len() - next.len();
            let is_quiet = (removed as f64) < self.p * train.len() as f64;
            quiet_rounds = if is_quiet { quiet_rounds + 1 } else { 0 };
            rows = next;
            if quiet_rounds == self.patience {
                break;
            }
        }
        Ok(rows)
    }
}

impl Ipf {
    fn survivors(&self, rows: &Training, parts: usize, context: &Context) -> Result<Vec<usize>> {
        let columns = Columns::whole(rows, &self.tree.growth);
        let learns_own_part = self.learn_from == LearnFrom::OnePart || parts == 1;
        let mistakes = |(index, part): (usize, &Vec<usize>)| {
            let mut learns = vec![!learns_own_part; rows.len()];
            for &row in part {
                learns[row] = learns_own_part;
            }
            let weights: Vec<f64> =
                (0..rows.len()).map(|row| if learns[row] { rows.weight(row) } else { 0.0 }).collect();
            let tree = self.tree.grow(&columns, &weights, &mut context.child(index))?;
            Ok((0..rows.len()).map(|row| tree.predict(rows.row(row)) != rows.labels()[row]).collect())
        };
        let partition = rows.stratified_parts(parts, context.seed());
        let mistakes: Vec<Vec<bool>> = partition.par_iter().enumerate().map(mistakes).collect::<Result<_>>()?;
        let fatal = if self.voting == VotingScheme::Consensus { parts } else { parts / 2 + 1 };
        let votes_against = |row: usize| mistakes.iter().filter(|wrong| wrong[row]).count();
        Ok((0..rows.len()).filter(|&row| votes_against(row) < fatal).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::Seed;

    #[test]
    fn flipped_labels_go_and_clean_rows_stay() {
        let clean = Training::blobs(&[150, 150], 2, 10.0, 0);
        let labels: Vec<usize> =
            clean.labels().iter().enumerate().map(|(row, &label)| if row < 6 { 1 - label } else { label }).collect();
        let noisy = Training::for_test(clean.x().to_owned(), &labels);
        for &learn_from in LearnFrom::ALL {
            let result = Ipf { learn_from, ..Default::default() }.resample(&noisy, &mut Context::new(Seed(0))).unwrap();
            assert_eq!(result.origins(), &clean.origins()[6..], "{learn_from:?}");
        }
    }

    #[test]
    fn consensus_removes_a_subset_of_what_the_majority_does() {
        let rows = Training::blobs(&[150, 150], 2, 1.0, 0);
        let [majority, consensus] = [VotingScheme::Majority, VotingScheme::Consensus]
            .map(|voting| Ipf { voting, ..Default::default() }.survivors(&rows, 9, &Context::new(Seed(0))).unwrap());
        assert!(majority.len() < consensus.len() && majority.iter().all(|row| consensus.contains(row)));
    }
}
