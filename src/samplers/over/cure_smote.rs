use std::{cmp::Reverse, collections::BinaryHeap};

use ndarray::{ArrayView2, Axis};

use super::{geometry::unit_scaled, prelude::*};
use crate::numeric::{Neighbours, nearest_others, squared_distance};

/// Enough that most links are found without a scan of all the rows.
const LISTED_NEIGHBOURS: usize = 16;

crate::method! {
    name: "cure_smote", cite: "Ma and Fan 2017",
    /// Clusters the minority by single linkage, dropping stragglers on the way, and puts rows between a cluster's
    /// centroid and its members.
    pub(crate) struct CureSmote {
        /// Merging stops at this many clusters. A smallest one is dropped before every so-manieth merge.
        clusters: usize = 5 => at_least(1);
        /// Clusters that end with fewer rows than this are noise.
        min_size: usize = 2 => at_least(1);
    }
}

impl OverSampler for CureSmote {
    fn fit(&self, train: &Training, class: usize, context: &mut Context) -> Result<Box<dyn Generator>> {
        let members = train.members(class);
        let scaled = unit_scaled(train.x()).select(Axis(0), members);
        let mut clusters = single_linkage(scaled.view(), self.clusters, context)?;
        clusters.retain(|cluster| cluster.len() >= self.min_size);
        if clusters.is_empty() {
            return Err(Error::degenerate("every cluster of the minority is small enough to be noise"));
        }
        for row in clusters.iter_mut().flatten() {
            *row = members[*row];
        }
        let centroids: Vec<_> =
            clusters.iter().map(|rows| train.gather(rows).sum_axis(Axis(0)) / rows.len() as f64).collect();
        Ok(row_by_row(train, move |batch, train, rng| {
            let cluster = rng.gen_range(0..clusters.len());
            let member = pick(&clusters[cluster], rng);
            let step = rng.r#gen::<f64>();
            let point = centroids[cluster].iter().zip(train.row(member)).map(|(c, x)| c + step * (x - c));
            batch.push(point, Some(member), None);
        }))
    }
}

/// Each row's cluster; `None` once it has been dropped.
type Homes = [Option<usize>];

/// A pair of rows in different clusters. Links sort by length.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Link {
    /// Of the squared distance; the bits of non-negative floats sort as the floats do.
    length_bits: u64,
    row: usize,
    other: usize,
}

fn single_linkage(x: ArrayView2<f64>, wanted: usize, context: &mut Context) -> Result<Vec<Vec<usize>>> {
    let rows: Vec<Vec<f64>> = x.rows().into_iter().map(|row| row.to_vec()).collect();
    let mut live: Vec<usize> = (0..rows.len()).collect();
    let listed = nearest_others(x, &live, LISTED_NEIGHBOURS, context.deadline())?;
    let mut homes: Vec<Option<usize>> = live.iter().copied().map(Some).collect();
    let mut clusters: Vec<Vec<usize>> = live.iter().map(|&row| vec![row]).collect();
    // Each row's shortest link out of its cluster. An entry that has gone stale is renewed when it comes up.
    let mut links: BinaryHeap<_> =
        (0..rows.len()).filter_map(|row| shortest_link(row, &rows, &listed, &homes)).collect();

    for merge in 1.. {
        context.deadline().check()?;
        if live.len() > wanted && merge % wanted == 0 {
            let least = live.iter().map(|&cluster| clusters[cluster].len()).min().unwrap_or(0);
            let smallest: Vec<usize> =
                live.iter().copied().filter(|&cluster| clusters[cluster].len() == least).collect();
            let dropped = pick(&smallest, &mut context.rng);
            for row in std::mem::take(&mut clusters[dropped]) {
                homes[row] = None;
            }
            live.retain(|&cluster| !clusters[cluster].is_empty());
        }
        if live.len() <= wanted {
            break;
        }
        while let Some(Reverse(Link { row, other, .. })) = links.pop() {
            let joined = homes[row].zip(homes[other]).filter(|(a, b)| a != b);
            if let Some((a, b)) = joined {
                let (small, large) = if clusters[a].len() < clusters[b].len() { (a, b) } else { (b, a) };
                let moved = std::mem::take(&mut clusters[small]);
                for &row in &moved {
                    homes[row] = Some(large);
                }
                clusters[large].extend(moved);
                live.retain(|&cluster| cluster != small);
            }
            links.extend(shortest_link(row, &rows, &listed, &homes));
            if joined.is_some() {
                break;
            }
        }
    }
    Ok(live.into_iter().map(|cluster| std::mem::take(&mut clusters[cluster])).collect())
}

/// From `row` to another cluster, reversed for a heap that gives the shortest first.
fn shortest_link(row: usize, rows: &[Vec<f64>], listed: &Neighbours, homes: &Homes) -> Option<Reverse<Link>> {
    let home = homes[row]?;
    let is_elsewhere = |&other: &usize| homes[other].is_some_and(|theirs| theirs != home);
    let link = |other: usize| Link { length_bits: squared_distance(&rows[row], &rows[other]).to_bits(), row, other };
    let nearby = listed.of(row).iter().map(|&other| other as usize).find(is_elsewhere);
    let shortest = match nearby {
        Some(other) => link(other),
        None => (0..rows.len()).filter(is_elsewhere).map(link).min()?,
    };
    Some(Reverse(shortest))
}

#[cfg(test)]
mod tests {
    use super::{super::testing::*, *};

    #[test]
    fn rows_stay_within_one_cluster_and_a_straggler_seeds_none() {
        let minority: Vec<f64> = (0..60).map(|i| f64::from(i / 20 * 1000 + i % 20)).chain([5000.0]).collect();
        let made = make(&CureSmote { clusters: 3, min_size: 2 }, &on_a_line(&minority, &[500.0]), 600);
        assert!(made.iter().all(|made| made.row[0] < 3000.0 && made.row[0] % 1000.0 <= 19.0));
        assert!(seeded(&made, 60).chunks(20).all(|seeds| seeds.iter().sum::<usize>() > 100));
    }
}
