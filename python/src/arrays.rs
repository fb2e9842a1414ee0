//! Resampling NumPy arrays.

use evenkeel::{
    LabelledMatrix, ResampledRows, Resampling,
    ndarray::{Array2, ArrayView2, ShapeBuilder},
};
use numpy::{
    IntoPyArray, PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2, PyReadwriteArray2,
    PyUntypedArrayMethods,
};
use pyo3::prelude::*;
use rayon::prelude::*;

use crate::{
    REGISTRY,
    error::{InputError, parse_scale},
    work::{interruptible, kept_pool},
};

// The numpy crate is on another version of ndarray than the library, so matrices cross over as slices and vectors.

pub(crate) fn view_of<'a>(array: &'a PyReadonlyArray2<f64>) -> PyResult<ArrayView2<'a, f64>> {
    let shape = array.as_array().dim().set_f(!array.is_c_contiguous());
    Ok(ArrayView2::from_shape(shape, array.as_slice()?).expect("the shape is the array's own"))
}

pub(crate) fn to_numpy(py: Python<'_>, array: Array2<f64>) -> PyResult<Bound<'_, PyArray2<f64>>> {
    let shape = [array.nrows(), array.ncols()];
    let array = if array.is_standard_layout() { array } else { array.as_standard_layout().into_owned() };
    let (mut values, start) = array.into_raw_vec_and_offset();
    values.drain(..start.unwrap_or(0));
    values.truncate(shape[0] * shape[1]);
    values.into_pyarray(py).reshape(shape)
}

/// The attributes of `_coding.Matrix`.
#[derive(FromPyObject)]
pub(crate) struct Matrix<'py> {
    x: PyReadonlyArray2<'py, f64>,
    nominal: Vec<usize>,
    labels: PyReadonlyArray1<'py, usize>,
    classes: Vec<String>,
    join_dummies: bool,
}

impl Matrix<'_> {
    pub(crate) fn view(&self) -> PyResult<LabelledMatrix<'_>> {
        Ok(LabelledMatrix {
            x: view_of(&self.x)?,
            nominal: &self.nominal,
            labels: self.labels.as_slice()?,
            classes: &self.classes,
            join_dummies: self.join_dummies,
        })
    }
}

#[pyclass(frozen, get_all)]
pub(crate) struct Resampled {
    x: Py<PyArray2<f64>>,
    labels: Py<PyArray1<isize>>,
    /// The row that each row is, or started from; −1 for none.
    sources: Py<PyArray1<isize>>,
    weights: Option<Py<PyArray1<f64>>>,
    notes: Vec<String>,
}

#[pyfunction]
#[expect(clippy::too_many_arguments, reason = "Python passes them by name")]
pub(crate) fn resample(
    py: Python,
    matrix: Matrix,
    sampler: &str,
    filter: &str,
    scale: &str,
    device: &str,
    seed: u64,
    threads: Option<usize>,
) -> PyResult<Resampled> {
    let matrix = matrix.view()?;
    let rows = interruptible(py, kept_pool(threads)?, |stop| {
        let mut resampling = Resampling::with_filter(sampler, filter, &REGISTRY)?;
        resampling.scale = parse_scale(scale)?;
        resampling.device = device.parse().map_err(|why| evenkeel::Error::input(format!("`device`: {why}")))?;
        resampling.seed = seed;
        resampling.stop = stop;
        resampling.apply_to_matrix(matrix)
    })?;
    let ResampledRows { x, labels, weights, origins, notes } = rows;
    let sources = origins.iter().map(|origin| origin.row().map_or(-1, |row| row as isize));
    Ok(Resampled {
        x: to_numpy(py, x)?.unbind(),
        labels: PyArray1::from_iter(py, labels.into_iter().map(|label| label as isize)).unbind(),
        sources: PyArray1::from_iter(py, sources).unbind(),
        weights: weights.map(|weights| weights.into_pyarray(py).unbind()),
        notes,
    })
}

/// Copies the `rows` of one C-ordered array into another, on several threads. Both are seen as bytes.
#[pyfunction]
pub(crate) fn copy_rows(
    py: Python,
    source: PyReadonlyArray2<u8>,
    rows: PyReadonlyArray1<usize>,
    mut target: PyReadwriteArray2<u8>,
    threads: Option<usize>,
) -> PyResult<()> {
    let (length, width) = source.as_array().dim();
    let (source, rows, target) = (source.as_slice()?, rows.as_slice()?, target.as_slice_mut()?);
    if width == 0 || target.len() != rows.len() * width || rows.iter().any(|&row| row >= length) {
        return Err(InputError::new_err("a row is out of range"));
    }
    let (pairs, pool) = (target.par_chunks_mut(width).zip(rows), kept_pool(threads)?);
    py.detach(|| pool.install(|| pairs.for_each(|(copy, &row)| copy.copy_from_slice(&source[row * width..][..width]))));
    Ok(())
}
