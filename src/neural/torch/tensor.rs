//! Moving matrices to and from libtorch, and the operations that every model needs.

use ndarray::{Array2, ArrayView2};
use tch::{Tensor, kind::Element};

use crate::method::Device;

/// Matrix products round differently at different addresses. Hidden layers and batches are padded to a multiple of
/// this many floats, so that every model's matrices are aligned alike, wherever it stands in its stack.
pub(super) const LANES: usize = 16;

/// Readies this thread for libtorch. It gets no threads of its own: the sweep runs stacks side by side instead.
pub(super) fn enter(device: Device) -> tch::Device {
    tch::set_num_threads(1);
    match device {
        Device::Cpu => tch::Device::Cpu,
        Device::Cuda(gpu) => tch::Device::Cuda(gpu),
    }
}

pub(super) fn to_tensor<T: Element>(matrix: ArrayView2<T>, device: tch::Device) -> Tensor {
    let values = matrix.as_standard_layout();
    let flat = Tensor::from_slice(values.as_slice().expect("standard layout is contiguous"));
    flat.view([matrix.nrows() as i64, matrix.ncols() as i64]).to(device)
}

pub(super) fn to_matrix<T: Element + Copy>(tensor: &Tensor) -> Array2<T> {
    let (rows, columns) = tensor.size2().expect("a matrix");
    let mut values = vec![T::ZERO; (rows * columns) as usize];
    tensor.to(tch::Device::Cpu).contiguous().copy_data(&mut values, (rows * columns) as usize);
    Array2::from_shape_vec((rows as usize, columns as usize), values).expect("the tensor's own shape")
}

/// By way of tanh, since libtorch's own sigmoid rounds the last few elements of a tensor differently, which would
/// make a model's result depend on its place in the stack.
pub(super) fn sigmoid(logits: &Tensor) -> Tensor {
    let mut half = logits * 0.5;
    let _ = half.tanh_().g_add_scalar_(1.0).g_mul_scalar_(0.5);
    half
}

/// Standard Gumbel noise from uniform noise. Added to logits, it makes the largest a draw from their softmax.
pub(super) fn gumbel(uniform: &Tensor) -> Tensor {
    -(-uniform.clamp(1e-7, 1.0 - 1e-7).log()).log()
}

/// Per model, the sum over units and rows.
pub(super) fn total(values: &Tensor) -> Tensor {
    values.sum_dim_intlist([1, 2].as_slice(), false, None)
}
