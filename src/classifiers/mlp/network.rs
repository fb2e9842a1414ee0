//! A feed-forward tanh network: its outputs, its weighted squared error, and that error's derivatives.

use ndarray::{Array2, ArrayView2, linalg::general_mat_mul, s};
use pulp::Simd;
use rand::Rng as _;

use super::block::{BlockColumn, Blocks, ROWS, add_products, add_scaled, columns, tanh};
use crate::numeric::{Rng, simd::with_simd};

/// Blocks of the Jacobian that are held at once.
const JACOBIAN_BLOCKS: usize = 8;

/// A unit reads `fan_in` values from `inputs` on. Its bias is the weight at `weights`, and theirs follow.
#[derive(Debug, Clone, Copy)]
struct Unit {
    inputs: usize,
    fan_in: usize,
    weights: usize,
}

/// The wiring of a network, with room to work on one block. The weights are passed in.
#[derive(Debug, Clone)]
pub(super) struct Network {
    width: usize,
    outputs: usize,
    units: Vec<Unit>,
    /// The inputs, then each unit's output.
    values: Vec<BlockColumn>,
    /// In the same places, a derivative with respect to each unit's sum.
    deltas: Vec<BlockColumn>,
}

impl Network {
    /// `sizes` runs from the inputs to the outputs.
    pub(super) fn new(sizes: &[usize]) -> Self {
        let mut units = Vec::new();
        let mut inputs = 0;
        let mut weights = 0;
        for (&fan_in, &size) in sizes.iter().zip(&sizes[1..]) {
            for _ in 0..size {
                units.push(Unit { inputs, fan_in, weights });
                weights += fan_in + 1;
            }
            inputs += fan_in;
        }
        let values = vec![[0.0; ROWS]; sizes.iter().sum()];
        Self { width: sizes[0], outputs: sizes[sizes.len() - 1], units, deltas: values.clone(), values }
    }

    pub(super) fn weight_count(&self) -> usize {
        self.units.iter().map(|unit| unit.fan_in + 1).sum()
    }

    /// Each weight uniform within ±1/√fan-in.
    pub(super) fn random_weights(&self, rng: &mut Rng) -> Vec<f64> {
        let mut weights = Vec::with_capacity(self.weight_count());
        for unit in &self.units {
            let limit = (unit.fan_in as f64).sqrt().recip();
            for _ in 0..=unit.fan_in {
                weights.push(rng.gen_range(-limit..limit));
            }
        }
        weights
    }

    /// Each row's outputs before their tanh, which would round confident rows to exactly ±1 and lose their order.
    pub(super) fn margins(&mut self, weights: &[f64], x: ArrayView2<f64>) -> Array2<f64> {
        let mut margins = Array2::zeros((x.nrows(), self.outputs));
        for (block, inputs) in columns(x.dim(), |row, j| x[[row, j]]).chunks(self.width).enumerate() {
            with_simd!(|simd| self.forward(simd, weights, inputs));
            let mut rows = margins.slice_mut(s![block * ROWS..x.nrows().min((block + 1) * ROWS), ..]);
            for (unit, mut column) in self.units[self.units.len() - self.outputs..].iter().zip(rows.columns_mut()) {
                let sums = with_simd!(|simd| self.sums(simd, weights, unit));
                for (margin, sum) in column.iter_mut().zip(sums) {
                    *margin = sum;
                }
            }
        }
        margins
    }

    /// The cost: Σ share × (output − target)².
    pub(super) fn cost(&mut self, weights: &[f64], data: &Blocks) -> f64 {
        let mut cost = [0.0; 8];
        with_simd!(|simd| for block in 0..data.shares.len() {
            self.measure(simd, weights, data, block, &mut cost);
        });
        cost.iter().sum()
    }

    /// The cost and its gradient.
    pub(super) fn gradient(&mut self, weights: &[f64], data: &Blocks) -> (f64, Vec<f64>) {
        let mut cost = [0.0; 8];
        let mut sums = vec![[0.0; 8]; weights.len()];
        with_simd!(|simd| for block in 0..data.shares.len() {
            self.measure(simd, weights, data, block, &mut cost);
            self.backward(simd, weights);
            for (unit, delta) in self.units.iter().zip(&self.deltas[self.width..]) {
                add_products(simd, &mut sums[unit.weights], delta, &[1.0; ROWS]);
                let inputs = &self.values[unit.inputs..][..unit.fan_in];
                for (sum, input) in sums[unit.weights + 1..].iter_mut().zip(inputs) {
                    add_products(simd, sum, delta, input);
                }
            }
        });
        (cost.iter().sum(), sums.iter().map(|sum| 2.0 * sum.iter().sum::<f64>()).collect())
    }

    /// JᵀPJ, where J holds the derivatives of each output of each row, and P their shares.
    pub(super) fn curvature(&mut self, weights: &[f64], data: &Blocks) -> Array2<f64> {
        let count = weights.len();
        let passes = data.shares.len() * self.outputs;
        let mut curvature = Array2::zeros((count, count));
        let mut jacobian = vec![[0.0; ROWS]; count * JACOBIAN_BLOCKS.min(passes)];
        for first in (0..passes).step_by(JACOBIAN_BLOCKS) {
            let held = JACOBIAN_BLOCKS.min(passes - first);
            with_simd!(|simd| for pass in 0..held {
                let block = (first + pass) / self.outputs;
                let output = (first + pass) % self.outputs;
                if output == 0 {
                    self.forward(simd, weights, &data.inputs[block * self.width..][..self.width]);
                }
                self.jacobian(simd, weights, &data.shares[block], output, &mut jacobian[pass..], held);
            });
            let held = ArrayView2::from_shape((count, held * ROWS), jacobian[..count * held].as_flattened());
            let held = held.expect("the shape is that of the slice");
            general_mat_mul(1.0, &held, &held.t(), 1.0, &mut curvature);
        }
        curvature
    }

    /// Writes √share × one output's derivative by each weight to every `stride`-th column of `out`.
    #[inline(always)]
    fn jacobian<S: Simd>(
        &mut self,
        simd: S,
        weights: &[f64],
        shares: &BlockColumn,
        output: usize,
        out: &mut [BlockColumn],
        stride: usize,
    ) {
        let first = self.first_output();
        self.deltas[first..].fill([0.0; ROWS]);
        for (delta, share) in self.deltas[first + output].iter_mut().zip(shares) {
            *delta = share.sqrt();
        }
        self.backward(simd, weights);
        for (unit, &delta) in self.units.iter().zip(&self.deltas[self.width..]) {
            out[unit.weights * stride] = delta;
            for (i, input) in self.values[unit.inputs..][..unit.fan_in].iter().enumerate() {
                out[(unit.weights + 1 + i) * stride] = product(&delta, input);
            }
        }
    }

    #[inline(always)]
    fn first_output(&self) -> usize {
        self.values.len() - self.outputs
    }

    #[inline(always)]
    fn forward<S: Simd>(&mut self, simd: S, weights: &[f64], inputs: &[BlockColumn]) {
        self.values[..self.width].copy_from_slice(inputs);
        for (u, unit) in self.units.iter().enumerate() {
            let sums = self.sums(simd, weights, unit);
            for (value, sum) in self.values[self.width + u].iter_mut().zip(sums) {
                *value = tanh(sum);
            }
        }
    }

    #[inline(always)]
    fn sums<S: Simd>(&self, simd: S, weights: &[f64], unit: &Unit) -> BlockColumn {
        let mut sums = [weights[unit.weights]; ROWS];
        for (&weight, input) in weights[unit.weights + 1..].iter().zip(&self.values[unit.inputs..][..unit.fan_in]) {
            add_scaled(simd, &mut sums, weight, input);
        }
        sums
    }

    /// Runs one block, adds to the cost, and leaves share × error in the outputs' deltas.
    #[inline(always)]
    fn measure<S: Simd>(&mut self, simd: S, weights: &[f64], data: &Blocks, block: usize, cost: &mut [f64; 8]) {
        self.forward(simd, weights, &data.inputs[block * self.width..][..self.width]);
        let first = self.first_output();
        for output in 0..self.outputs {
            let mut errors = self.values[first + output];
            add_scaled(simd, &mut errors, -1.0, &data.targets[block * self.outputs + output]);
            self.deltas[first + output] = product(&errors, &data.shares[block]);
            add_products(simd, cost, &errors, &self.deltas[first + output]);
        }
    }

    /// Turns derivatives by the outputs, in their deltas, into derivatives by every unit's sum.
    #[inline(always)]
    fn backward<S: Simd>(&mut self, simd: S, weights: &[f64]) {
        let first = self.first_output();
        self.deltas[self.width..first].fill([0.0; ROWS]);
        for (u, unit) in self.units.iter().enumerate().rev() {
            let mut delta = self.deltas[self.width + u];
            for (delta, value) in delta.iter_mut().zip(&self.values[self.width + u]) {
                *delta *= 1.0 - value * value;
            }
            self.deltas[self.width + u] = delta;
            if unit.inputs > 0 {
                let deltas_below = &mut self.deltas[unit.inputs..][..unit.fan_in];
                for (below, &weight) in deltas_below.iter_mut().zip(&weights[unit.weights + 1..]) {
                    add_scaled(simd, below, weight, &delta);
                }
            }
        }
    }
}

#[inline(always)]
fn product(a: &BlockColumn, b: &BlockColumn) -> BlockColumn {
    let mut product = *a;
    for row in 0..ROWS {
        product[row] *= b[row];
    }
    product
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{numeric::Seed, preprocess::Training};

    #[test]
    fn rows_keep_their_order_where_the_output_saturates() {
        let margins = Network::new(&[1, 1, 1]).margins(&[0.0, 1.0, 3.0, 100.0], ndarray::array![[1.0], [2.0]].view());
        assert!((margins[[0, 0]] - 79.159_416).abs() < 1e-6 && (margins[[1, 0]] - 99.402_758).abs() < 1e-6);
    }

    #[test]
    fn the_gradient_and_the_jacobian_match_finite_differences_with_unequal_weights() {
        crate::numeric::simd::on_every_instruction_set(|| {
            let train = Training::blobs(&[60, 30, 20], 3, 0.5, 1);
            let row_weights: Vec<f64> = (0..110).map(|row| 0.2 + f64::from(row % 7)).collect();
            let data = Blocks::new(train.x(), train.labels(), &[0, 1, 2], &row_weights);
            let mut network = Network::new(&[3, 4, 2, 3]);
            let weights = network.random_weights(&mut Seed(1).rng());
            let gradient = network.gradient(&weights, &data).1;
            let curvature = network.curvature(&weights, &data);

            let mut jacobian = Vec::new();
            for i in 0..weights.len() {
                let [mut up, mut down] = [weights.clone(), weights.clone()];
                (up[i], down[i]) = (weights[i] + 1e-5, weights[i] - 1e-5);
                let slope = (network.cost(&up, &data) - network.cost(&down, &data)) / 2e-5;
                assert!((slope - gradient[i]).abs() < 1e-8, "weight {i}: {slope} is not {}", gradient[i]);
                let [up, down] = [up, down].map(|weights| network.margins(&weights, train.x()).mapv(f64::tanh));
                jacobian.push((up - down) / 2e-5);
            }
            let total = 3.0 * row_weights.iter().sum::<f64>();
            let shares = Array2::from_shape_fn((110, 3), |(row, _)| row_weights[row] / total);
            for ((a, b), value) in curvature.indexed_iter().filter(|((a, b), _)| a >= b) {
                assert!((value - (&jacobian[a] * &jacobian[b] * &shares).sum()).abs() < 1e-8, "at {a}, {b}");
            }
        });
    }
}
