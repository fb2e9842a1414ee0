//! Tables and data sets in memory: typed columns, their roles and classes, and what would spoil a comparison on them.

pub(crate) mod classes;
pub(crate) mod column;
mod dataset;
pub(crate) mod dummies;
mod duplicates;
mod format;
pub(crate) mod limits;
pub(crate) mod matrix;
pub(crate) mod options;
pub(crate) mod resampled;
pub(crate) mod roles;
mod schema;
mod summary;
mod table;
mod warnings;

pub use dataset::Dataset;
pub(crate) use dataset::{DatasetParts, Given};
pub(crate) use format::Format;
pub use matrix::LabelledMatrix;
pub use options::DatasetOptions;
pub(crate) use options::{DATA_KEYS, DataKey, KeyKind, Source};
pub(crate) use schema::Schema;
pub use summary::{ColumnSummary, Summary};
pub use table::{Table, Values};
pub use warnings::Leak;
