//! smartcore's SVM solver, which is LASVM (Bordes et al. 2005).

use std::{
    cell::Cell,
    panic::{AssertUnwindSafe, catch_unwind, resume_unwind},
};

use rand::Rng;
use serde::{Deserialize, Serialize};
use smartcore::{
    error::Failed,
    linalg::basic::matrix::DenseMatrix,
    svm::svc::{SVC, SVCParameters},
};

use super::{Solution, kernel::Kernel};
use crate::{
    Error, Result,
    method::Context,
    numeric::{Deadline, Points},
};

/// smartcore's kernel cache has no bound, and would exhaust memory on many more rows.
const MAX_ROWS: usize = 20_000;
const CALLS_PER_CHECK: u32 = 1 << 14;

/// A kernel of row numbers. smartcore cuts rows short when there are fewer rows than features, so it is shown one.
#[derive(Debug, Serialize, Deserialize)]
struct ByRowNumber {
    #[serde(skip)]
    lookup: Option<Lookup>,
    calls: Cell<u32>,
}

#[derive(Debug)]
struct Lookup {
    kernel: Kernel,
    rows: Vec<Vec<f32>>,
    deadline: Deadline,
}

#[typetag::serde]
impl smartcore::svm::Kernel for ByRowNumber {
    fn apply(&self, a: &Vec<f64>, b: &Vec<f64>) -> Result<f64, Failed> {
        let Lookup { kernel, rows, deadline } =
            self.lookup.as_ref().ok_or_else(|| Failed::fit("the kernel has no rows"))?;
        if self.calls.replace((self.calls.get() + 1) % CALLS_PER_CHECK) == 0
            && let Err(error) = deadline.check()
        {
            // smartcore unwraps a kernel's error. Unwinding directly leaves it without a panic message.
            resume_unwind(Box::new(error));
        }
        Ok(kernel.between(&rows[a[0] as usize], &rows[b[0] as usize]))
    }
}

/// The fields of a fitted `SVC`, which only serialising it reveals.
#[derive(Deserialize)]
struct SvcFields {
    instances: Vec<[f64; 1]>,
    w: Vec<f64>,
    b: f64,
}

/// Solves the dual problem. `bounds` holds each row's sign times the one C.
pub(super) fn solve(
    kernel: Kernel,
    points: &Points,
    bounds: &[f64],
    tolerance: f64,
    context: &mut Context,
) -> Result<Solution> {
    let count = points.len();
    if count > MAX_ROWS {
        return Err(Error::failed(format!(
            "solver smartcore takes {MAX_ROWS} rows at most, not {count}; use solver smo"
        )));
    }
    let failed =
        |cause: &dyn std::fmt::Display| Error::failed(format!("smartcore's SVM failed: {cause}; try solver smo"));
    let x = DenseMatrix::new(count, 1, (0..count).map(|row| row as f64).collect(), true).map_err(|e| failed(&e))?;
    let y: Vec<i32> = bounds.iter().map(|bound| bound.signum() as i32).collect();
    let rows = (0..count).map(|row| points.row(row)).collect();
    let lookup = Some(Lookup { kernel, rows, deadline: context.deadline().clone() });
    let parameters = SVCParameters::default()
        .with_c(bounds[0].abs())
        .with_tol(tolerance)
        .with_seed(Some(context.rng.r#gen()))
        .with_kernel(ByRowNumber { lookup, calls: Cell::new(0) });
    let machine = match catch_unwind(AssertUnwindSafe(|| SVC::fit(&x, &y, &parameters))) {
        Ok(fitted) => fitted.map_err(|e| failed(&e))?,
        Err(payload) => return Err(*payload.downcast::<Error>().unwrap_or_else(|other| resume_unwind(other))),
    };
    let fitted: SvcFields = serde_json::to_value(&machine).and_then(serde_json::from_value).map_err(|e| failed(&e))?;
    let mut coefficients = vec![0.0; count];
    for ([row], coefficient) in fitted.instances.iter().zip(fitted.w) {
        coefficients[*row as usize] = coefficient;
    }
    Ok(Solution { coefficients, bias: fitted.b })
}
