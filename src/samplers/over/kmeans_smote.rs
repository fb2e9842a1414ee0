use super::{
    geometry::{cluster_contents, mean_distance},
    prelude::*,
};
use crate::numeric::kmeans;

crate::method! {
    name: "kmeans_smote", cite: "Douzas, Bacao and Last 2018",
    /// SMOTE within the k-means clusters that are rich in minority rows, with more rows for the sparser ones.
    pub(crate) struct KmeansSmote {
        /// Neighbours that a row can be paired with. A cluster needs more minority rows than this.
        k: usize = 2 => at_least(1);
        /// Clusters of all the rows.
        clusters: usize = 8 => at_least(1);
        /// The minority's least share of a cluster; auto is 1/2 for two classes, less for more, and 0 for one cluster.
        balance_threshold: Option<f64> = None => at_least(0), at_most(1);
        /// The power of a cluster's mean distance in its weight. auto grows with its minority rows, as in
        /// imbalanced-learn; the paper has the number of features.
        density_exponent: Option<f64> = None => at_least(0), at_most(1e5);
    }
}

impl OverSampler for KmeansSmote {
    fn fit(&self, train: &Training, class: usize, context: &mut Context) -> Result<Box<dyn Generator>> {
        let clustering = kmeans(train.x(), self.clusters, &mut context.child("clusters").rng, context.deadline())?;
        let usual = if self.clusters == 1 { 0.0 } else { 0.5 / (train.class_count() - 1) as f64 };
        let mut kept = cluster_contents(train, class, clustering.assignments.into_iter(), clustering.centres.nrows());
        let least_share = self.balance_threshold.unwrap_or(usual);
        kept.retain(|cluster| {
            let minority = cluster.members.len();
            minority > self.k && minority as f64 >= least_share * cluster.size as f64
        });
        if kept.is_empty() {
            return Err(Error::degenerate("no cluster is rich enough in minority rows"));
        }

        // Dᵉ/m, through logarithms, since Dᵉ overflows.
        let log_weight = |rows: &[usize]| {
            let size = rows.len() as f64;
            let exponent = self.density_exponent.unwrap_or(0.16 * size.log(1.6).powf(1.8));
            exponent * mean_distance(train.gather(rows).view()).max(f64::MIN_POSITIVE).ln() - size.ln()
        };
        let logs: Vec<f64> = kept.iter().map(|cluster| log_weight(&cluster.members)).collect();
        let largest = logs.iter().copied().fold(f64::MIN, f64::max);
        let weights = logs.iter().map(|log| (log - largest).exp()).collect();
        let mut groups = Vec::new();
        for cluster in kept {
            groups.push(Group::of_rows(train, cluster.members, self.k, context.deadline())?);
        }
        Ok(by_quota(train, weights, move |quota, batch, train, rng| {
            for _ in 0..quota.count {
                groups[quota.source].push_any(batch, train, rng);
            }
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::{super::testing::*, *};

    #[test]
    fn rich_clusters_share_the_rows_by_sparsity() {
        let minority = [0.0, 1.0, 2.0, 1000.0, 1003.0, 1006.0, 2000.0, 2001.0, 2002.0];
        let train = on_a_line(&minority, &[2003.0, 2004.0, 2005.0, 2006.0]);
        let made = make(&KmeansSmote { clusters: 3, density_exponent: Some(1.0), ..Default::default() }, &train, 400);
        assert!(made.iter().all(|made| made.parent / 3 == made.partner / 3));
        let per_cluster: Vec<usize> = seeded(&made, 9).chunks(3).map(|seeds| seeds.iter().sum()).collect();
        assert_eq!(per_cluster, [100, 300, 0]);
    }
}
