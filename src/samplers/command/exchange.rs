//! The files that an outside sampler reads and writes.

use std::{collections::HashMap, path::Path};

use crate::{
    Error, Result,
    preprocess::{Batch, Training},
};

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

/// Reads and checks the rows. One that equals a training row is that original the first time, and a copy of
/// it after that.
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

    // In f32, since many programs do not read a number back to its last bit.
    let key = |row: &[f64], label: usize| {
        (row.iter().map(|&value| (value as f32 + 0.0).to_bits()).collect::<Vec<_>>(), label)
    };
    let mut equal_rows: HashMap<_, Vec<usize>> = HashMap::new();
    for row in 0..train.len() {
        equal_rows.entry(key(train.row(row), train.labels()[row])).or_default().push(row);
    }
    // By the first of each set of equal rows.
    let mut times_seen = vec![0; train.len()];

    let mut kept = Vec::new();
    let mut kept_weights: Vec<f64> = Vec::new();
    let mut new_rows: Vec<Batch> = (0..train.class_count()).map(|_| Batch::with_capacity(train.width(), 0)).collect();
    let mut new_weights: Vec<Vec<f64>> = vec![Vec::new(); train.class_count()];
    for (index, record) in csv.records().enumerate() {
        let record = record.map_err(Error::failed)?;
        let line = parse_line(&record, train).map_err(|error| error.at(format!("line {}", index + 2)))?;
        if let Some(equals) = equal_rows.get(&key(&line.features, line.class)) {
            let first = equals[0];
            let unused = equals.get(times_seen[first]);
            times_seen[first] += 1;
            if let Some(&original) = unused {
                kept.push(original);
                kept_weights.extend(line.weight);
                continue;
            }
            new_rows[line.class].push(train.row(first).iter().copied(), Some(first), None);
        } else {
            new_rows[line.class].push(line.features, None, None);
        }
        new_weights[line.class].extend(line.weight);
    }
    let batches: Vec<_> = new_rows.into_iter().enumerate().collect();
    let rows = train.rebuilt(&kept, batches)?;
    if rows.is_empty() {
        return Err(Error::failed("it has no rows"));
    }
    if has_weights { rows.reweighted([kept_weights, new_weights.concat()].concat()) } else { Ok(rows) }
}

/// One row of the program's output.
struct OutputRow {
    features: Vec<f64>,
    class: usize,
    weight: Option<f64>,
}

fn parse_line(record: &csv::StringRecord, train: &Training) -> Result<OutputRow> {
    let mut values = Vec::with_capacity(record.len());
    for text in record {
        match text.parse::<f64>() {
            Ok(value) if value.is_finite() => values.push(value),
            _ => return Err(Error::failed(format!("`{text}` is not a finite number"))),
        }
    }
    let label = values[train.width()];
    let Some(class) = (0..train.class_count()).find(|&class| class as f64 == label) else {
        return Err(Error::failed(format!("no class has the label {label}")));
    };
    let weight = values.get(train.width() + 1).copied();
    values.truncate(train.width());
    Ok(OutputRow { features: values, class, weight })
}
