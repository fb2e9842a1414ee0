use super::prelude::*;

crate::method! {
    name: "tomek", cite: "Tomek 1976",
    /// Removes rows that are each other's nearest neighbour across classes.
    pub(crate) struct Tomek with cleaning: CleaningTargets {}
}

impl Resampler for Tomek {
    fn resample(&self, train: &Training, context: &mut Context) -> Result<Training> {
        without_links(train, &self.cleaning.targets(train, &train.class_sizes())?, context)
    }
}

/// Removes the ends of Tomek links that are in the classes marked in `targets`.
pub(super) fn without_links(train: &Training, targets: &[bool], context: &mut Context) -> Result<Training> {
    let labels = train.labels();
    let mut stays = vec![true; train.len()];
    // Every link has an end outside the largest class, so only those rows and their nearest need a search.
    let largest = crate::numeric::first_largest(train.class_sizes().iter().map(|&size| size as f64));
    let rows: Vec<usize> = (0..train.len()).filter(|&row| labels[row] != largest).collect();
    let forward = train.neighbours_of_rows(&rows, 1, context.deadline())?;
    let mut starts = Vec::new();
    let mut partners = Vec::new();
    for (query, &row) in rows.iter().enumerate() {
        if let Some(&partner) = forward.of(query).first()
            && labels[row] != labels[partner as usize]
        {
            starts.push(row);
            partners.push(partner as usize);
        }
    }
    let back = train.neighbours_of_rows(&partners, 1, context.deadline())?;
    for (query, (row, partner)) in starts.into_iter().zip(partners).enumerate() {
        if back.of(query)[0] as usize == row {
            stays[row] = !targets[labels[row]];
            stays[partner] = !targets[labels[partner]];
        }
    }
    keep(train, (0..train.len()).filter(|&row| stays[row]).collect(), context)
}
