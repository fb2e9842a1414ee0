//! Agglomerative clustering by average linkage.

use ndarray::{Array2, ArrayView2};

use crate::{Result, method::Deadline, numeric::Points};

/// Each row's cluster, named by one of its rows, once no two clusters are within `reach` on average.
///
/// It follows chains of nearest neighbours, so time and memory are quadratic in the rows.
pub(super) fn average_linkage(x: ArrayView2<f64>, reach: f64, deadline: &Deadline) -> Result<Vec<usize>> {
    let (count, points) = (x.nrows(), Points::new(x));
    let mut distances = Array2::<f32>::zeros((count, count));
    for (row, mut out) in distances.rows_mut().into_iter().enumerate() {
        deadline.check()?;
        points.squared_distances(&x.row(row).to_vec(), out.as_slice_mut().expect("rows are contiguous"));
    }
    distances.mapv_inplace(f32::sqrt);

    let mut clusters: Vec<usize> = (0..count).collect();
    let (mut open, mut sizes, mut chain) = (clusters.clone(), vec![1.0; count], Vec::new());
    while let Some(&first) = open.first() {
        deadline.check()?;
        let last = chain.pop().unwrap_or(first);
        // The one before it in the chain wins a tie, so that the chain ends.
        let others = chain.last().into_iter().chain(&open).copied().filter(|&other| other != last);
        let nearest = others.min_by(|&a, &b| distances[[last, a]].total_cmp(&distances[[last, b]]));
        match nearest.filter(|&other| f64::from(distances[[last, other]]) <= reach) {
            Some(other) if !chain.contains(&other) => {
                chain.extend([last, other]);
                continue;
            }
            Some(other) => {
                chain.retain(|&link| link != other);
                let share = sizes[last] / (sizes[last] + sizes[other]);
                for &third in &open {
                    let mean = share * distances[[last, third]] + (1.0 - share) * distances[[other, third]];
                    (distances[[other, third]], distances[[third, other]]) = (mean, mean);
                }
                sizes[other] += sizes[last];
                clusters.iter_mut().filter(|cluster| **cluster == last).for_each(|cluster| *cluster = other);
            }
            // No merger can bring another cluster nearer, so this one is finished.
            None => {}
        }
        open.retain(|&cluster| cluster != last);
    }
    Ok(clusters)
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn clusters_join_at_their_mean_distance() {
        // {0, 1} is 2.5 from 3, and those three are 6⅔ from 8.
        let x = array![[8.0], [0.0], [3.0], [1.0]];
        for (reach, with_zero) in [(0.9, 1), (2.4, 2), (2.6, 3), (6.6, 3), (6.7, 4)] {
            let clusters = average_linkage(x.view(), reach, &Deadline::default()).unwrap();
            assert_eq!(clusters.iter().filter(|&&cluster| cluster == clusters[1]).count(), with_zero, "{reach}");
        }
    }
}
