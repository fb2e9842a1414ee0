//! The files that an outside sampler reads and writes.

use std::path::Path;

use ndarray::{Array2, aview1, s};

use crate::{Error, Result, preprocess::Training};

fn header(train: &Training) -> impl Iterator<Item = String> {
    (0..train.width()).map(|column| format!("x{column}")).chain(["label".to_owned()])
}

pub(super) fn write(train: &Training, path: &Path) -> csv::Result<()> {
    let mut csv = csv::Writer::from_path(path)?;
    let mut number = zmij::Buffer::new();
    csv.write_record(header(train))?;
    for (row, label) in train.labels().iter().enumerate() {
        for &value in train.row(row) {
            csv.write_field(number.format(value))?;
        }
        csv.write_record([label.to_string()])?;
    }
    Ok(csv.flush()?)
}

/// Reads and checks the rows.
pub(super) fn read(path: &Path, train: &Training, has_weights: bool) -> Result<Training> {
    let mut csv = csv::ReaderBuilder::new()
        .trim(csv::Trim::All)
        .from_path(path)
        .map_err(|_| Error::failed("it wrote no OUTPUT.csv"))?;
    let mut expected: Vec<String> = header(train).collect();
    if has_weights {
        expected.push("_weight".to_owned());
    }
    if csv.headers().map_err(Error::failed)?.iter().ne(&expected) {
        let width = train.width();
        let end = expected[train.width()..].join(",");
        return Err(Error::failed(format!(
            "the header must be x0,…,x{},{end}, with no index column; `weights: true` adds _weight",
            width - 1
        )));
    }

    let mut lines = Array2::zeros((0, expected.len()));
    for (index, record) in csv.records().enumerate() {
        let record = record.map_err(Error::failed)?;
        let values = parse_line(&record, train).map_err(|error| error.at(format!("line {}", index + 2)))?;
        lines.push_row(aview1(&values)).map_err(Error::failed)?;
    }
    let labels = lines.column(train.width()).to_vec();
    let weights = has_weights.then(|| lines.column(train.width() + 1).to_vec());
    train.replaced_by(lines.slice(s![.., ..train.width()]), &labels, weights.as_deref())
}

/// The features, the label and perhaps a weight.
fn parse_line(record: &csv::StringRecord, train: &Training) -> Result<Vec<f64>> {
    let mut values = Vec::with_capacity(record.len());
    for text in record {
        match text.parse::<f64>() {
            Ok(value) if value.is_finite() => values.push(value),
            _ => return Err(Error::failed(format!("`{text}` is not a finite number"))),
        }
    }
    train.class_labelled(values[train.width()])?;
    Ok(values)
}
