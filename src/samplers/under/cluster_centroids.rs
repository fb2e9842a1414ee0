use super::prelude::*;
use crate::{
    numeric::{first_largest, kmeans, nearest, squared_distance},
    preprocess::Batch,
};

crate::choice! {
    /// What stands for a cluster.
    pub(crate) enum Voting { Soft = "soft", Hard = "hard" }
}

crate::method! {
    name: "cluster_centroids", cite: "",
    /// Replaces each larger class by k-means centroids.
    pub(crate) struct ClusterCentroids {
        /// soft gives the centroids; hard gives the class's row nearest each.
        voting: Voting = Voting::Soft;
    }
}

impl UnderSampler for ClusterCentroids {
    fn shrink(&self, train: &Training, sizes: &[usize], context: &mut Context) -> Result<Training> {
        let mut kept = Vec::new();
        let mut batches = Vec::new();
        for (class, &size) in sizes.iter().enumerate() {
            let members = train.members(class);
            if size == members.len() {
                kept.extend(members);
                continue;
            }
            let centroids = centroids(train, class, size, context)?.rows;
            if centroids.len() < size {
                context.note(format!(
                    "class `{}` has only {} distinct rows",
                    train.layout().classes[class],
                    centroids.len()
                ));
            }
            if self.voting == Voting::Hard {
                let table = nearest(train.gather(members).view(), centroids.x(), 1, context.deadline())?;
                kept.extend((0..centroids.len()).map(|centroid| members[table.of(centroid)[0] as usize]));
            } else {
                batches.push((class, centroids));
            }
        }
        train.rebuilt(&kept, batches)
    }
}

/// The k-means centroids of a class.
pub(super) struct Centroids {
    /// Each has its nearest member as parent.
    pub rows: Batch,
    /// The training rows that each stands for.
    pub clusters: Vec<Vec<usize>>,
}

pub(super) fn centroids(train: &Training, class: usize, clusters: usize, context: &mut Context) -> Result<Centroids> {
    let members = train.members(class);
    let deadline = context.deadline().clone();
    let clustering = kmeans(train.gather(members).view(), clusters, &mut context.rng, &deadline)?;
    let groups = clustering.groups(members);
    let mut batch = Batch::with_capacity(train.width(), groups.len());
    for (centre, group) in clustering.centres.rows().into_iter().zip(&groups) {
        let centre = centre.to_vec();
        let nearest = first_largest(group.iter().map(|&row| -squared_distance(&centre, train.row(row))));
        batch.push(centre, Some(group[nearest]), None);
    }
    Ok(Centroids { rows: batch, clusters: groups })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_centroid_is_the_class_mean_and_its_nearest_row_is_of_its_own_class() {
        let train = Training::for_test(ndarray::array![[0.0], [2.0], [7.0], [3.0]], &[0, 0, 0, 1]);
        for (voting, expected) in [(Voting::Soft, 3.0), (Voting::Hard, 2.0)] {
            let result = ClusterCentroids { voting }
                .shrink(&train, &[1, 1], &mut Context::new(crate::numeric::Seed(0)))
                .unwrap();
            assert_eq!(result.row(result.members(0)[0]), [expected]);
        }
    }
}
