//! A method in a registry: its description, what identifies its code, and how to build it.

use std::{
    path::Path,
    sync::{Arc, LazyLock},
};

use serde_json::Value;

use super::{Arguments, Described, Parameter, Parameters};
use crate::Result;

/// What users and the cache know of a method.
#[derive(Debug, Clone)]
pub struct Description {
    pub(crate) name: String,
    pub(crate) summary: String,
    pub(crate) citation: String,
    pub(crate) parameters: Vec<Parameter>,
    pub(crate) fingerprint: Fingerprint,
}

/// What stands for a method's code in the key of a stored cell.
#[derive(Debug, Clone)]
pub(crate) enum Fingerprint {
    /// Each cell records the build of this crate.
    BuiltIn,
    /// A type of another crate, which is compiled into the running program.
    ThisProgram,
    Given(String),
}

impl Fingerprint {
    pub(crate) fn to_value(&self) -> Value {
        static THIS_PROGRAM: LazyLock<u64> = LazyLock::new(|| {
            xxhash_rust::xxh3::xxh3_64(&std::env::current_exe().and_then(std::fs::read).unwrap_or_default())
        });
        match self {
            Self::BuiltIn => Value::Null,
            Self::ThisProgram => (*THIS_PROGRAM).into(),
            Self::Given(text) => text.as_str().into(),
        }
    }
}

impl Description {
    /// A method that a spec calls `name`. `fingerprint` is any text that changes when its code does, such as a hash
    /// of its source; stored cells are reused only under the same one.
    pub fn new(name: &str, fingerprint: &str) -> Self {
        Self {
            name: name.to_owned(),
            summary: String::new(),
            citation: String::new(),
            parameters: Vec::new(),
            fingerprint: Fingerprint::Given(fingerprint.to_owned()),
        }
    }

    /// Says what it does, in a sentence or two.
    pub fn summary(self, summary: &str) -> Self {
        Self { summary: summary.trim().to_owned(), ..self }
    }

    /// Says whom to cite.
    pub fn citation(self, citation: &str) -> Self {
        Self { citation: citation.to_owned(), ..self }
    }

    /// Adds a parameter that a spec can set.
    pub fn parameter(mut self, parameter: Parameter) -> Self {
        self.parameters.push(parameter);
        self
    }
}

type Build<T> = Arc<dyn Fn(&Arguments) -> Result<T> + Send + Sync>;

/// A registry entry: a method's description, and how to build it as a `T`.
pub(crate) struct Method<T> {
    pub description: Description,
    pub build: Build<T>,
}

impl<T: 'static> Method<T> {
    pub(crate) fn new(
        description: Description,
        build: impl Fn(&Arguments) -> Result<T> + Send + Sync + 'static,
    ) -> Self {
        Self { description, build: Arc::new(build) }
    }

    /// The entry for `M`, which `wrap` turns into a `T`.
    pub(crate) fn of<M: Described>(wrap: impl Fn(M) -> Result<T> + Send + Sync + 'static) -> Self {
        Self::in_folder(move |method, _| wrap(method))
    }

    /// As [`of`](Self::of), with the folder that the spec's relative paths start from.
    pub(crate) fn in_folder<M: Described>(wrap: impl Fn(M, &Path) -> Result<T> + Send + Sync + 'static) -> Self {
        let description = Description {
            name: M::NAME.to_owned(),
            summary: M::SUMMARY.trim().to_owned(),
            citation: M::CITATION.to_owned(),
            parameters: M::default().describe(),
            fingerprint: Fingerprint::BuiltIn,
        };
        Self::new(description, move |arguments| wrap(M::from_arguments(arguments)?, &arguments.base))
    }

    /// The entry for this method with the further parameters `P`, which `wrap` joins to it.
    pub(crate) fn with<P: Parameters, U: 'static>(
        self,
        wrap: impl Fn(T, P) -> Result<U> + Send + Sync + 'static,
    ) -> Method<U> {
        let Self { mut description, build } = self;
        description.parameters.extend(P::default().describe());
        Method::new(description, move |arguments| wrap(build(arguments)?, P::from_arguments(arguments)?))
    }

    /// The entry for this method once `wrap` has turned it into a `U`.
    pub(crate) fn map<U: 'static>(self, wrap: impl Fn(T) -> U + Send + Sync + 'static) -> Method<U> {
        self.with(move |method, ()| Ok(wrap(method)))
    }
}

impl<T> Method<T> {
    pub(crate) fn name(&self) -> &str {
        &self.description.name
    }

    pub(crate) fn parameters(&self) -> &[Parameter] {
        &self.description.parameters
    }
}
