//! Column shapes and pair trends, as SDMetrics defines them. Every pair counts, and both tables share their bins.

use std::collections::BTreeMap;

use ndarray::{ArrayView1, ArrayView2};

use crate::metrics::{Cut, cuts, mean};

const BINS: f64 = 10.0;
/// Pairs are made among at most this many columns, evenly spaced.
const MOST_PAIRED: usize = 60;
/// The bin, or the category, of a missing cell.
const MISSING: i64 = -1;

/// The mean over the columns that both tables have values in. 1 is best.
pub(super) fn column_shapes(real: ArrayView2<f64>, other: ArrayView2<f64>, is_nominal: &[bool]) -> Option<f64> {
    let shape = |column: usize| {
        let (real, other) = (real.column(column), other.column(column));
        if is_nominal[column] {
            let [real, other] = binned(real, other, true);
            return Some(overlap(real.into_iter(), other.into_iter()));
        }
        let values = real.iter().map(|&value| (value, true)).chain(other.iter().map(|&value| (value, false)));
        let cuts = cuts(values.filter(|(value, _)| !value.is_nan()));
        let all = cuts.last().filter(|all| all.positives > 0.0 && all.negatives > 0.0)?;
        let gap = |cut: &Cut| (cut.positives / all.positives - cut.negatives / all.negatives).abs();
        Some(1.0 - cuts.iter().map(gap).fold(0.0, f64::max))
    };
    mean((0..is_nominal.len()).filter_map(shape))
}

/// The mean over pairs of columns, but for numeric pairs whose real rows have no correlation to keep. 1 is best.
pub(super) fn pair_trends(real: ArrayView2<f64>, other: ArrayView2<f64>, is_nominal: &[bool]) -> Option<f64> {
    let columns: Vec<usize> = (0..is_nominal.len()).step_by(is_nominal.len().div_ceil(MOST_PAIRED).max(1)).collect();
    let bins: Vec<_> = columns.iter().map(|&c| binned(real.column(c), other.column(c), is_nominal[c])).collect();
    let trend = |(first, second): (usize, usize)| {
        let (a, b) = (columns[first], columns[second]);
        if is_nominal[a] || is_nominal[b] {
            let cells = |table: usize| bins[first][table].iter().zip(&bins[second][table]);
            return Some(overlap(cells(0), cells(1)));
        }
        let kept = correlation(other.column(a), other.column(b)).unwrap_or(0.0);
        Some(1.0 - (correlation(real.column(a), real.column(b))? - kept).abs() / 2.0)
    };
    mean((0..columns.len()).flat_map(|first| (0..first).map(move |second| (first, second))).filter_map(trend))
}

/// Each cell's category, or its bin among equal ones over the real range.
fn binned(real: ArrayView1<f64>, other: ArrayView1<f64>, is_nominal: bool) -> [Vec<i64>; 2] {
    let least = real.fold(f64::INFINITY, |a, &b| a.min(b));
    let range = real.fold(f64::NEG_INFINITY, |a, &b| a.max(b)) - least;
    let bin = |&value: &f64| match value {
        _ if value.is_nan() => MISSING,
        _ if is_nominal => value as i64,
        _ => ((value - least) / range * BINS).clamp(0.0, BINS - 1.0) as i64,
    };
    [real.iter().map(bin).collect(), other.iter().map(bin).collect()]
}

/// 1 − the total variation distance.
fn overlap<T: Ord>(a: impl ExactSizeIterator<Item = T>, b: impl ExactSizeIterator<Item = T>) -> f64 {
    let (mut gaps, [up, down]) = (BTreeMap::new(), [a.len(), b.len()].map(|count| 1.0 / count as f64));
    for (cell, change) in a.map(|cell| (cell, up)).chain(b.map(|cell| (cell, -down))) {
        *gaps.entry(cell).or_insert(0.0) += change;
    }
    1.0 - gaps.into_values().map(f64::abs).sum::<f64>() / 2.0
}

/// Pearson's, over the rows that have both values. A constant has none.
fn correlation(a: ArrayView1<f64>, b: ArrayView1<f64>) -> Option<f64> {
    let present = || a.iter().zip(&b).filter(|(x, y)| !x.is_nan() && !y.is_nan());
    // Measured from the first row, so that a constant's variance is exactly 0.
    let first = present().next()?;
    let pairs = || present().map(|(x, y)| (x - first.0, y - first.1));
    let centre = (mean(pairs().map(|pair| pair.0))?, mean(pairs().map(|pair| pair.1))?);
    let (mut xx, mut yy, mut xy) = (0.0, 0.0, 0.0);
    for (x, y) in pairs().map(|(x, y)| (x - centre.0, y - centre.1)) {
        (xx, yy, xy) = (xx + x * x, yy + y * y, xy + x * y);
    }
    (xx > 0.0 && yy > 0.0).then(|| xy / xx.sqrt() / yy.sqrt())
}
