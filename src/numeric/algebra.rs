//! Small pieces of linear algebra in full precision.

use linfa_linalg::{
    cholesky::CholeskyInplace,
    triangular::{SolveTriangularInplace, UPLO},
};
use ndarray::{Array1, Array2, ArrayView2, Axis};

use crate::{Error, Result};

/// Each column's least value, and how far its greatest is above that.
pub(crate) fn least_and_range(x: ArrayView2<f64>) -> (Array1<f64>, Array1<f64>) {
    let least = x.fold_axis(Axis(0), f64::INFINITY, |a, &b| a.min(b));
    let range = x.fold_axis(Axis(0), f64::NEG_INFINITY, |a, &b| a.max(b)) - &least;
    (least, range)
}

/// Four running sums, which the compiler can keep in vectors.
#[inline(always)]
fn sum_over_pairs(a: &[f64], b: &[f64], term: impl Fn(f64, f64) -> f64) -> f64 {
    let (a_fours, a_rest) = a.as_chunks::<4>();
    let (b_fours, b_rest) = b.as_chunks::<4>();
    let mut sums = [0.0; 4];
    for (a, b) in a_fours.iter().zip(b_fours) {
        for lane in 0..4 {
            sums[lane] += term(a[lane], b[lane]);
        }
    }
    let mut sum = (sums[0] + sums[2]) + (sums[1] + sums[3]);
    for (&a, &b) in a_rest.iter().zip(b_rest) {
        sum += term(a, b);
    }
    sum
}

/// The squared Euclidean distance between two rows of one width.
#[inline(always)]
pub(crate) fn squared_distance(a: &[f64], b: &[f64]) -> f64 {
    sum_over_pairs(a, b, |a, b| (a - b) * (a - b))
}

/// The dot product of two rows of one width.
#[inline(always)]
pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    sum_over_pairs(a, b, |a, b| a * b)
}

/// Solves `a · x = b` by Cholesky's method, reading only the lower triangle of `a`.
pub(crate) fn solve_positive_definite(mut a: Array2<f64>, mut b: Array2<f64>) -> Result<Array2<f64>> {
    let unsolvable = |cause| Error::failed(format!("cannot solve a linear system: {cause}"));
    a.cholesky_inplace_dirty().map_err(unsolvable)?;
    a.solve_triangular_inplace(&mut b, UPLO::Lower).map_err(unsolvable)?;
    a.t().solve_triangular_inplace(&mut b, UPLO::Upper).map_err(unsolvable)?;
    if b.iter().all(|value| value.is_finite()) { Ok(b) } else { Err(Error::failed("a linear system overflowed")) }
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn solves_a_system_worked_by_hand_and_refuses_an_indefinite_one() {
        let x = solve_positive_definite(array![[4.0, 2.0], [2.0, 10.0]], array![[8.0], [22.0]]).unwrap();
        assert_eq!(x, array![[1.0], [2.0]]);
        assert!(solve_positive_definite(array![[1.0, 2.0], [2.0, 1.0]], array![[1.0], [1.0]]).is_err());
    }
}
