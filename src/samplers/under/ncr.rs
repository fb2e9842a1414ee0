use super::prelude::*;

crate::method! {
    name: "ncr", cite: "Laurikkala 2001",
    /// The neighbourhood cleaning rule: removes rows that lose their neighbours' vote, and the neighbours of minority
    /// rows that lose theirs.
    pub(crate) struct Ncr with cleaning: CleaningTargets {
        /// Neighbours that vote.
        k: usize = 3 => at_least(1), at_most(1000);
        /// A minority row's neighbour is removed only if its class has over this many times the minority's rows.
        threshold_cleaning: f64 = 0.5 => at_least(0);
    }
}

impl Resampler for Ncr {
    fn resample(&self, train: &Training, context: &mut Context) -> Result<Training> {
        let labels = train.labels();
        let sizes = train.class_sizes();
        let table = train.neighbours(self.k, context.deadline())?;
        let targets = self.cleaning.targets(train, &sizes)?;
        let minority = smallest_class(&sizes);
        let is_large =
            |class: usize| class != minority && sizes[class] as f64 > self.threshold_cleaning * sizes[minority] as f64;
        let mut stays = vec![true; train.len()];
        for row in 0..train.len() {
            let neighbours = table.of(row).iter().map(|&neighbour| neighbour as usize);
            if vote(neighbours.clone().map(|neighbour| labels[neighbour])) == Some(labels[row]) {
                continue;
            }
            stays[row] = !targets[labels[row]];
            if labels[row] == minority {
                for neighbour in neighbours.filter(|&neighbour| is_large(labels[neighbour])) {
                    stays[neighbour] = !targets[labels[neighbour]];
                }
            }
        }
        keep(train, (0..train.len()).filter(|&row| stays[row]).collect(), context)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn outvoted_majority_rows_go_and_so_do_the_neighbours_of_an_outvoted_minority_row() {
        let values = [0.0, 1.0, 2.1, 1.4, 50.0, 51.0, 52.5, 48.2, 54.5, 56.0, 57.0];
        let x = ndarray::Array2::from_shape_fn((11, 1), |(row, _)| values[row]);
        let train = Training::for_test(x, &[1, 1, 1, 0, 1, 0, 0, 0, 0, 0, 0]);
        let result = Ncr::default().resample(&train, &mut Context::new(crate::numeric::Seed(0))).unwrap();
        assert_eq!(result.x().column(0).to_vec(), [0.0, 1.0, 2.1, 50.0, 54.5, 56.0, 57.0]);
    }
}
