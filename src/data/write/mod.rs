//! Giving resampled rows back in the input's columns, units and class names.

mod output;
mod parquet;
mod text;

use std::{fs, path::Path};

use flate2::{Compression, write::GzEncoder};
use ndarray::Array2;

use self::output::Output;
pub(super) use self::output::{Value, input_cell};
pub use self::parquet::{parquet_file, put_parquet_column};
use super::{Dataset, Encoder, Fold, Training, read::Format, source::name_parts};
use crate::{Error, Result, files::write_atomically};

impl Dataset {
    /// Refuses an output whose format is unknown, or that is a folder or one of the data set's own files.
    pub fn check_output(&self, path: &Path) -> Result<()> {
        let refuse = |problem: &str| Err(Error::input(format!("cannot write {}: {problem}", path.display())));
        let real = |path: &Path| fs::canonicalize(path).ok();
        // Folders that are not there yet are made, so `new/../input.csv` would be the input too.
        let mut resolved = std::path::PathBuf::new();
        for part in std::path::absolute(path).map_err(|cause| Error::writing(path, cause))?.components() {
            if part == std::path::Component::ParentDir {
                resolved.pop();
            } else {
                resolved.push(part);
                resolved = real(&resolved).unwrap_or(resolved);
            }
        }
        // Opening a pipe to compare it would block.
        let is_input = |input| {
            resolved.is_file() && Path::is_file(input) && same_file::is_same_file(input, &resolved).unwrap_or(false)
        };
        if self.files.iter().any(|input| is_input(input.as_path())) {
            return refuse("it is the input; choose another name");
        }
        if resolved.exists() && !resolved.is_file() {
            return refuse("it is a folder or a device; name a file");
        }
        if resolved.ancestors().skip(1).any(Path::is_file) {
            return refuse("one of its folders is a file; choose another place");
        }
        format_of(path).map(|_| ())
    }

    /// Writes `rows`, which were resampled from those of `fold`, in the format that the extension names.
    /// `provenance` adds `_origin`, `_row` and `_partner`; weighted rows add `_weight`.
    pub fn write_resampled(&self, fold: &Fold, rows: &Training, path: &Path, provenance: bool) -> Result<()> {
        self.check_output(path)?;
        let (format, is_gzip) = format_of(path)?;
        let output = Output::new(self, fold, rows, format, provenance)?;
        write_atomically(path, |out| match format {
            Format::Parquet => parquet::write(&output, out).map_err(std::io::Error::other),
            _ if is_gzip => {
                let mut packed = GzEncoder::new(out, Compression::fast());
                text::write(&output, format, &mut packed)?;
                packed.finish()?.flush()
            }
            _ => text::write(&output, format, out),
        })
    }

    /// The features of resampled rows in the data set's units, a column per feature. Original rows are exact, with
    /// NaN where they were missing. A nominal feature gives the position of its category in natural order.
    pub fn decode(&self, rows: &Training, encoder: &Encoder) -> Array2<f64> {
        let features: Vec<_> = self.features().collect();
        Array2::from_shape_fn((rows.len(), features.len()), |(row, feature)| {
            output::feature_value(features[feature], feature, rows, row, encoder)
        })
    }
}

/// The format, and whether it is to be compressed.
fn format_of(path: &Path) -> Result<(Format, bool)> {
    let (_, extension, is_gzip) = name_parts(path);
    let format = match extension.as_str() {
        "csv" => Format::Csv,
        "tsv" => Format::Tsv,
        "arff" => Format::Arff,
        "dat" => Format::Keel,
        "parquet" if !is_gzip => Format::Parquet,
        _ => {
            return Err(Error::input(format!(
                "cannot write {}: end its name in .csv, .tsv, .arff or .dat (KEEL), with or without .gz, or in .parquet",
                path.display()
            )));
        }
    };
    Ok((format, is_gzip))
}
