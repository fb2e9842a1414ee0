//! The library's errors as exceptions.

use pyo3::{
    PyErr, create_exception,
    exceptions::{PyKeyboardInterrupt, PyRuntimeError, PyValueError},
};

create_exception!(evenkeel, InputError, PyValueError, "The call, the spec or the data is wrong.");
create_exception!(evenkeel, Error, PyRuntimeError, "The input was fine, but the work could not finish.");

pub(crate) fn exception(error: evenkeel::Error) -> PyErr {
    match error {
        evenkeel::Error::Input(message) => InputError::new_err(message),
        evenkeel::Error::Failed(message) | evenkeel::Error::Degenerate(message) => Error::new_err(message),
        evenkeel::Error::Interrupted => PyKeyboardInterrupt::new_err(()),
    }
}

pub(crate) fn parse_json(text: &str) -> evenkeel::Result<serde_json::Value> {
    serde_json::from_str(text).map_err(evenkeel::Error::input)
}

pub(crate) fn parse_scale(name: &str) -> evenkeel::Result<evenkeel::Scale> {
    let choices = evenkeel::Scale::ALL;
    choices.into_iter().find(|scale| scale.name() == name).ok_or_else(|| {
        let names = choices.map(evenkeel::Scale::name).join(", ");
        evenkeel::Error::input(format!("`scale` must be one of {names}, not {name}"))
    })
}
