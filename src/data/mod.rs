//! From files to the rows that methods see: readers, the typed table, splits and preprocessing.

mod batch;
mod classes;
mod column;
mod dataset;
mod encoder;
mod fold;
mod fuzzing;
mod infer;
mod layout;
mod limits;
mod load;
mod neighbour_cache;
mod openml;
mod options;
mod origin;
mod read;
mod roles;
mod rows;
mod shipped;
mod source;
mod split;
mod split_record;
mod stratify;
mod summary;
#[cfg(test)]
mod tests;
mod warnings;
mod write;

pub use batch::Batch;
pub use dataset::Dataset;
pub use encoder::{Encoder, Scale};
pub use fold::Fold;
pub use fuzzing::fuzz_reader;
pub use layout::Layout;
pub(crate) use limits::{available_memory, check_memory};
pub use options::{DatasetOptions, Source};
pub use origin::Origin;
pub use rows::{Training, Validation};
pub use shipped::shipped;
pub use source::expand;
pub use split::{Protocol, Split};
pub(crate) use split_record::SplitRecord;
pub use summary::Summary;
pub(crate) use write::{parquet_file, put_parquet_column};
