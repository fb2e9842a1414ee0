use super::prelude::*;
use crate::numeric::kmeans;

crate::method! {
    name: "cluster_smote", cite: "Cieslak, Chawla and Striegel 2006",
    /// SMOTE within k-means clusters of the minority, each cluster as likely as another.
    pub(crate) struct ClusterSmote {
        /// Neighbours that a row can be paired with.
        k: usize = 2 => at_least(1);
        /// Clusters of the minority.
        clusters: usize = 3 => at_least(1);
        /// Clusters with fewer rows than this are skipped. One of a single row gives copies.
        min_size: usize = 1 => at_least(1);
    }
}

impl OverSampler for ClusterSmote {
    fn fit(&self, train: &Training, class: usize, context: &mut Context) -> Result<Box<dyn Generator>> {
        let members = train.members(class);
        let deadline = context.deadline().clone();
        let clustering = kmeans(train.gather(members).view(), self.clusters, &mut context.rng, &deadline)?;
        let k = capped(self.k, train, class, context);
        let mut groups = Vec::new();
        for rows in clustering.groups(members) {
            if rows.len() >= self.min_size {
                groups.push(Group::of_rows(train, rows, k, &deadline)?);
            }
        }
        if groups.is_empty() {
            return Err(Error::degenerate("every cluster of the minority is under `min_size`"));
        }
        Ok(row_by_row(train, move |batch, train, rng| {
            groups[rng.gen_range(0..groups.len())].push_any(batch, train, rng)
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::{super::testing::*, *};

    #[test]
    fn clusters_are_equally_likely_whatever_their_size_and_small_ones_are_skipped() {
        let train = on_a_line(&[0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 500.0, 501.0, 1000.0], &[250.0]);
        let made = make(&ClusterSmote { min_size: 2, ..Default::default() }, &train, 1000);
        let within =
            |range: std::ops::RangeInclusive<f64>| made.iter().filter(|made| range.contains(&made.row[0])).count();
        assert!((450..550).contains(&within(0.0..=5.0)) && within(0.0..=5.0) + within(500.0..=501.0) == 1000);
    }
}
