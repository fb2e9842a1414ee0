use super::prelude::*;

crate::method! {
    name: "tomek", cite: "Tomek 1976",
    /// Removes rows that are each other's nearest neighbour across classes.
    pub(crate) struct Tomek with scope: Scope {}
}

impl Resampler for Tomek {
    fn resample(&self, train: &Training, context: &mut Context) -> Result<Training> {
        without_links(train, &self.scope.targets(&train.class_sizes()), context)
    }
}

/// Removes the ends of Tomek links that are in the classes marked in `targets`.
pub(super) fn without_links(train: &Training, targets: &[bool], context: &mut Context) -> Result<Training> {
    let (labels, mut stays) = (train.labels(), vec![true; train.len()]);
    // Every link has an end outside the largest class, so only those rows and their nearest need a search.
    let largest = crate::numeric::first_largest(train.class_sizes().iter().map(|&size| size as f64));
    let rows: Vec<usize> = (0..train.len()).filter(|&row| labels[row] != largest).collect();
    let forward = train.neighbours_of_rows(&rows, 1, context.deadline())?;
    let pairs = rows.iter().enumerate().filter_map(|(query, &row)| Some((row, *forward.of(query).first()? as usize)));
    let (rows, partners): (Vec<usize>, Vec<usize>) =
        pairs.filter(|&(row, partner)| labels[row] != labels[partner]).unzip();
    let back = train.neighbours_of_rows(&partners, 1, context.deadline())?;
    for (query, (row, partner)) in rows.into_iter().zip(partners).enumerate() {
        if back.of(query)[0] as usize == row {
            [row, partner].into_iter().for_each(|end| stays[end] = !targets[labels[end]]);
        }
    }
    keep(train, (0..train.len()).filter(|&row| stays[row]).collect(), context)
}
