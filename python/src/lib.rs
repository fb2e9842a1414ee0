//! `evenkeel._core`: the library's types and calls, for the Python package to wrap.

#[cfg(target_os = "linux")]
mod allocator;
mod arrays;
mod error;
mod model;
mod strategy;
mod sweep;
mod table;
mod work;

use std::{ffi::OsString, path::PathBuf, sync::LazyLock};

use evenkeel::Registry;
use pyo3::prelude::*;

static REGISTRY: LazyLock<Registry> = LazyLock::new(Registry::default);

#[pymodule]
mod _core {
    #[pymodule_export]
    use super::{
        arrays::{copy_rows, resample},
        catalogue, command_line,
        error::{Error, InputError},
        model::{Model, gives_probabilities},
        strategy::class_targets,
        sweep::{Run, compare, run},
        table::Dataset,
        use_libtorch, use_python,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}

/// Every method's description, as JSON.
#[pyfunction]
fn catalogue() -> String {
    serde_json::Value::from(REGISTRY.describe()).to_string()
}

#[pyfunction]
fn command_line(py: Python, arguments: Vec<OsString>) -> u8 {
    py.detach(|| evenkeel::command_line_of_script(arguments, &REGISTRY))
}

#[pyfunction]
fn use_python(program: PathBuf, import_path: Vec<PathBuf>) {
    evenkeel::use_python(program, import_path);
}

#[pyfunction]
fn use_libtorch(worker: Option<PathBuf>, library_path: OsString, setup_command: String) {
    evenkeel::libtorch_comes_from(setup_command);
    if let Some(worker) = worker {
        evenkeel::train_networks_in_with_env(worker, vec![("LD_LIBRARY_PATH".into(), library_path)]);
    }
}
