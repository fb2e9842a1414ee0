//! Nguyen et al. 2008: train on each class's k-means centroids, weighted by the share of the class they stand for.

use std::collections::HashMap;

use super::{cluster_centroids::centroids, prelude::*};

const MAX_AUTO_CLUSTERS: usize = 1000;

crate::method! {
    name: "cluster_weights", cite: "Nguyen, Bouzerdoum and Phung 2008",
    /// Replaces each class by the same number of k-means centroids, each weighted by its share of the class, so
    /// that every class weighs the same.
    pub(crate) struct ClusterWeights {
        /// Clusters per class; auto is the smallest class's number of distinct rows, at most 1,000.
        clusters: Option<usize> = None => at_least(1);
    }
}

impl Resampler for ClusterWeights {
    fn resample(&self, train: &Training, context: &mut Context) -> Result<Training> {
        let classes: Vec<usize> = (0..train.class_count()).filter(|&class| !train.members(class).is_empty()).collect();
        let limit = self.clusters.unwrap_or(MAX_AUTO_CLUSTERS);
        let distinct: Vec<_> = classes.iter().map(|&class| distinct_rows(train, class, limit)).collect();
        let clusters = self.clusters.unwrap_or(distinct.iter().map(Vec::len).fold(limit, usize::min));

        // Equation 3 makes each class sum to 1; an SVM's C needs the total to stay the number of rows.
        let totals = train.class_weights();
        let per_class = totals.iter().sum::<f64>() / classes.len() as f64;
        let mut kept = vec![];
        let mut kept_weights = vec![];
        let mut batches = vec![];
        let mut centroid_weights = vec![];
        for (&class, distinct) in classes.iter().zip(distinct) {
            let scale = per_class / totals[class];
            if distinct.len() <= clusters {
                kept.extend(distinct.iter().map(|distinct| distinct.row));
                kept_weights.extend(distinct.iter().map(|distinct| distinct.weight * scale));
            } else {
                let centroids = centroids(train, class, clusters, context)?;
                batches.push((class, centroids.rows));
                for rows in centroids.clusters {
                    let weight: f64 = rows.iter().map(|&row| train.weight(row)).sum();
                    centroid_weights.push(scale * weight);
                }
            }
        }
        train.rebuilt(&kept, batches)?.reweighted([kept_weights, centroid_weights].concat())
    }

    fn gives_weights(&self) -> bool {
        true
    }
}

/// The first of a set of equal rows, and the set's weight.
struct DistinctRow {
    row: usize,
    weight: f64,
}

/// Gives up once there are over `limit`.
fn distinct_rows(train: &Training, class: usize, limit: usize) -> Vec<DistinctRow> {
    let mut distinct = Vec::new();
    let mut seen = HashMap::new();
    for &row in train.members(class) {
        let bits: Vec<u64> = train.row(row).iter().map(|value| (value + 0.0).to_bits()).collect();
        let index = *seen.entry(bits).or_insert_with(|| {
            distinct.push(DistinctRow { row, weight: 0.0 });
            distinct.len() - 1
        });
        distinct[index].weight += train.weight(row);
        if distinct.len() > limit {
            break;
        }
    }
    distinct
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;
    use crate::numeric::Seed;

    #[test]
    fn centroids_weigh_their_share_and_repeated_rows_their_multiplicity() {
        let x = array![[0.0], [1.0], [2.0], [100.0], [102.0], [50.0], [50.0], [60.0]];
        let train = Training::for_test(x, &[0, 0, 0, 0, 0, 1, 1, 1]);
        let result = ClusterWeights::default().resample(&train, &mut Context::new(Seed(0))).unwrap();
        let mut rows: Vec<_> =
            (0..result.len()).map(|i| (result.row(i)[0], result.labels()[i], result.weight(i))).collect();
        rows.sort_by(|a, b| a.0.total_cmp(&b.0));
        let expected = [(1.0, 0, 3.0 / 5.0), (50.0, 1, 2.0 / 3.0), (60.0, 1, 1.0 / 3.0), (101.0, 0, 2.0 / 5.0)];
        assert_eq!(rows.len(), expected.len());
        for (row, (value, class, share)) in rows.into_iter().zip(expected) {
            assert!(row.0 == value && row.1 == class && (row.2 - share * 4.0).abs() < 1e-12, "{row:?}");
        }
    }
}
