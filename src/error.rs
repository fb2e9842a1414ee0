//! The one error type, sorted by what the caller should do next.

use std::{fmt, path::Path};

/// Why something could not be done. Each message names the cause and, where there is one, the remedy.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Error {
    /// The call, the spec or the data is wrong.
    Input(String),
    /// The input was fine, but the work could not finish.
    Failed(String),
    /// An over-sampler is undefined on these rows. Plain SMOTE takes over, unless `on_degenerate` is `fail`.
    Degenerate(String),
    /// The run was asked to stop.
    Interrupted,
}

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// An [`Error::Input`].
    pub fn input(message: impl fmt::Display) -> Self {
        Self::Input(message.to_string())
    }

    /// An [`Error::Failed`].
    pub fn failed(message: impl fmt::Display) -> Self {
        Self::Failed(message.to_string())
    }

    /// An [`Error::Degenerate`].
    pub fn degenerate(message: impl fmt::Display) -> Self {
        Self::Degenerate(message.to_string())
    }

    pub(crate) fn reading(path: &Path, cause: impl fmt::Display) -> Self {
        Self::Input(format!("cannot read {}: {cause}", path.display()))
    }

    pub(crate) fn writing(path: &Path, cause: impl fmt::Display) -> Self {
        Self::Failed(format!("cannot write {}: {cause}", path.display()))
    }

    /// The same error, with the place where it arose in front.
    pub(crate) fn at(self, place: impl fmt::Display) -> Self {
        match self {
            Self::Input(message) => Self::Input(format!("{place}: {message}")),
            Self::Failed(message) => Self::Failed(format!("{place}: {message}")),
            Self::Degenerate(message) => Self::Degenerate(format!("{place}: {message}")),
            Self::Interrupted => Self::Interrupted,
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Input(message) | Self::Failed(message) | Self::Degenerate(message) => f.write_str(message),
            Self::Interrupted => f.write_str("interrupted"),
        }
    }
}

impl std::error::Error for Error {}

/// "unknown KIND `NAME`", with the nearest valid name if one is near, else with the choices.
pub(crate) fn unknown<S: AsRef<str>>(kind: &str, name: &str, valid: impl IntoIterator<Item = S>) -> String {
    const SHOWN: usize = 60;
    let valid: Vec<String> = valid.into_iter().map(|choice| choice.as_ref().to_owned()).collect();
    let typed = name.to_lowercase();
    let likeness = |choice: &String| {
        let choice = choice.to_lowercase();
        // A whole name among the typed words beats a loose likeness: `random_forest` is `forest`.
        let by_words = match (typed.split(['_', '-']).any(|w| w == choice), choice.split('_').any(|w| w == typed)) {
            (true, _) if choice.len() > 1 => 0.7,
            (false, false) => 0.0,
            _ => 0.5,
        };
        strsim::normalized_damerau_levenshtein(&typed, &choice).max(by_words)
    };
    let nearest = valid.iter().rev().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    match nearest {
        None => format!("unknown {kind} `{name}`; there are none"),
        Some(near) if likeness(near) >= 0.5 => format!("unknown {kind} `{name}`; did you mean `{near}`?"),
        Some(_) => {
            let more = if valid.len() > SHOWN { ", …" } else { "" };
            format!("unknown {kind} `{name}`; choose from {}{more}", valid[..valid.len().min(SHOWN)].join(", "))
        }
    }
}

/// Runs `work`, turning a panic in it or in a dependency into an [`Error::Failed`].
pub(crate) fn contain_panic<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).unwrap_or_else(|payload| {
        let text = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
        Err(Error::failed(format!(
            "internal error: {}",
            text.and_then(|t| t.lines().next()).unwrap_or("unknown cause")
        )))
    })
}
