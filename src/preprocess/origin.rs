//! Tracing a training row back to the data set.

/// Where a row came from. Numbers count the rows of the data set from 0.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// A row of the data set, unchanged.
    Original(u32),
    /// A row that a sampler made or moved.
    Synthetic {
        /// The row it started from, if any.
        parent: Option<u32>,
        /// The row it moved towards, if any.
        partner: Option<u32>,
    },
}

impl Origin {
    /// The source row, or the first parent.
    pub fn row(self) -> Option<u32> {
        match self {
            Self::Original(row) => Some(row),
            Self::Synthetic { parent, .. } => parent,
        }
    }
}
