//! The extreme learning machine autoencoder (Zhai et al. 2022, Algorithms 1 and 2), in f64.

use ndarray::{Array2, ArrayView2, Axis};
use tch::{Kind, Tensor};

use super::tensor::{enter, to_matrix, to_tensor};
use crate::{
    Error, Result,
    method::{Deadline, Device},
    neural::{arrays::ElmEncoder, parameters::Activation},
};

/// Rows encoded at a time, so that H is never held whole.
const BLOCK: usize = 4096;

/// H = g(XW + b)
fn encode(encoder: &ElmEncoder, x: &Tensor) -> Tensor {
    let weights = to_tensor(encoder.weights.view(), x.device());
    let bias = to_tensor(encoder.bias.view(), x.device());
    let mut units = bias.addmm(x, &weights);
    match encoder.activation {
        Activation::Sigmoid => units.sigmoid_(),
        Activation::Tanh => units.tanh_(),
        Activation::Relu => units.relu_(),
    }
}

/// The decoder β = (I/C + HᵀH)⁻¹HᵀX, or H⁺X for an infinite `c`.
pub(crate) fn solve_elm(
    encoder: &ElmEncoder,
    rows: ArrayView2<f64>,
    c: f64,
    device: Device,
    deadline: &Deadline,
) -> Result<Array2<f64>> {
    // libtorch loads its CUDA solver at first use, which is not safe from two threads at once.
    static ON_A_GPU: std::sync::Mutex<()> = std::sync::Mutex::new(());
    let _turn = (device != Device::Cpu).then(|| ON_A_GPU.lock());
    let device = enter(device);
    let hidden = encoder.weights.ncols();
    let ridge = |size: usize| Tensor::eye(size as i64, (Kind::Double, device)) / c;
    let solve = |gram: Tensor, right: &Tensor| {
        let factor = gram.f_linalg_cholesky(false).map_err(|cause| match cause.to_string() {
            cause if cause.contains("positive-definite") => Error::failed("the ELM's system is singular; lower `c`"),
            cause => Error::failed(format!("the ELM's solver failed: {}", cause.lines().next().unwrap_or_default())),
        })?;
        Ok(right.cholesky_solve(&factor, false))
    };

    let beta = if c.is_infinite() || rows.nrows() < hidden {
        let x = to_tensor(rows, device);
        let h = encode(encoder, &x);
        if c.is_infinite() {
            h.pinverse(f64::EPSILON * rows.nrows().max(hidden) as f64).mm(&x)
        } else {
            // The dual form, Hᵀ(I/C + HHᵀ)⁻¹X, is the smaller system here.
            h.tr().mm(&solve(ridge(rows.nrows()) + h.mm(&h.tr()), &x)?)
        }
    } else {
        let mut gram = ridge(hidden);
        let mut projected = Tensor::zeros([hidden as i64, rows.ncols() as i64], (Kind::Double, device));
        for block in rows.axis_chunks_iter(Axis(0), BLOCK) {
            deadline.check()?;
            let x = to_tensor(block, device);
            let h = encode(encoder, &x);
            let _ = gram.addmm_(&h.tr(), &h);
            let _ = projected.addmm_(&h.tr(), &x);
        }
        solve(gram, &projected)?
    };
    Ok(to_matrix(&beta))
}

/// Encodes `rows` and decodes them, with `noise` in the codes, which has a decoder of its own.
pub(crate) fn decode_elm(
    encoder: &ElmEncoder,
    beta: &Array2<f64>,
    rows: ArrayView2<f64>,
    noise: ArrayView2<f64>,
    noise_decoder: &Array2<f64>,
) -> Result<Array2<f64>> {
    let cpu = enter(Device::Cpu);
    let decoded = encode(encoder, &to_tensor(rows, cpu)).mm(&to_tensor(beta.view(), cpu));
    Ok(to_matrix(&decoded.addmm(&to_tensor(noise, cpu), &to_tensor(noise_decoder.view(), cpu))))
}
