//! Rows in blocks, stored feature by feature, and vectorised arithmetic on them.
//!
//! The sums use SIMD explicitly: as plain loops they get vectorised across their callers' loops, with slow gathers.

use ndarray::ArrayView2;
use pulp::Simd;

/// The number of rows in a block.
pub(super) const ROWS: usize = 32;

/// One value for each row of a block.
pub(super) type BlockColumn = [f64; ROWS];

/// Rows with their targets and their shares of the cost. Padding has no share.
pub(super) struct Blocks {
    pub inputs: Vec<BlockColumn>,
    pub targets: Vec<BlockColumn>,
    pub shares: Vec<BlockColumn>,
}

impl Blocks {
    /// The target of an output is +1 for the rows of its class in `outputs`, and −1 for the others.
    pub(super) fn new(x: ArrayView2<f64>, labels: &[usize], outputs: &[usize], weights: &[f64]) -> Self {
        let total = weights.iter().sum::<f64>() * outputs.len() as f64;
        Self {
            inputs: columns(x.dim(), |row, feature| x[[row, feature]]),
            targets: columns((x.nrows(), outputs.len()), |row, o| if labels[row] == outputs[o] { 1.0 } else { -1.0 }),
            shares: columns((x.nrows(), 1), |row, _| weights[row] / total),
        }
    }
}

/// A table as blocks, one after another.
pub(super) fn columns((rows, width): (usize, usize), value: impl Fn(usize, usize) -> f64) -> Vec<BlockColumn> {
    let mut columns = vec![[0.0; ROWS]; rows.div_ceil(ROWS) * width];
    for row in 0..rows {
        for j in 0..width {
            columns[row / ROWS * width + j][row % ROWS] = value(row, j);
        }
    }
    columns
}

/// Adds `factor` × `values` to `sums`.
#[inline(always)]
pub(super) fn add_scaled<S: Simd>(simd: S, sums: &mut BlockColumn, factor: f64, values: &BlockColumn) {
    for (sum, &value) in S::as_mut_simd_f64s(sums).0.iter_mut().zip(S::as_simd_f64s(values).0) {
        *sum = simd.add_f64s(*sum, simd.mul_f64s(simd.splat_f64s(factor), value));
    }
}

/// Adds the products of two columns to eight running sums.
#[inline(always)]
pub(super) fn add_products<S: Simd>(simd: S, sums: &mut [f64; 8], a: &BlockColumn, b: &BlockColumn) {
    let mut own = *sums;
    let vectors = S::as_mut_simd_f64s(&mut own).0;
    let a = S::as_simd_f64s(a).0;
    let b = S::as_simd_f64s(b).0;
    for (i, (&a, &b)) in a.iter().zip(b).enumerate() {
        vectors[i % vectors.len()] = simd.add_f64s(vectors[i % vectors.len()], simd.mul_f64s(a, b));
    }
    *sums = own;
}

/// tanh, to within 1e-12, without the calls and branches that would stop a loop from being vectorised.
#[inline(always)]
pub(super) fn tanh(x: f64) -> f64 {
    // Adding this rounds to a whole number n, and leaves n + 1023 in the low bits.
    const ROUND: f64 = 6_755_399_441_055_744.0 + 1023.0;
    let doubled = 2.0 * x.clamp(-20.0, 20.0);
    let shifted = doubled * std::f64::consts::LOG2_E + ROUND;
    let r = doubled - (shifted - ROUND) * std::f64::consts::LN_2;
    // The Padé approximant of eʳ is (even + odd) / (even − odd).
    let s = r * r;
    let even = 30240.0 + s * (3360.0 + s * 30.0);
    let odd = r * (15120.0 + s * (420.0 + s));
    let grown = (even + odd) * f64::from_bits(shifted.to_bits() << 52);
    (grown - (even - odd)) / (grown + (even - odd))
}

#[cfg(test)]
mod tests {
    #[test]
    fn tanh_matches_the_standard_one() {
        for x in (-3000..3000).map(|i| f64::from(i) * 0.01).chain([1e300, -1e300]) {
            assert!((super::tanh(x) - x.tanh()).abs() < 1e-12, "at {x}");
        }
    }
}
