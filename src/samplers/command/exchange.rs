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
    let (mut csv, mut number) = (csv::Writer::from_path(path)?, zmij::Buffer::new());
    csv.write_record(header(train))?;
    for (row, label) in train.labels().iter().enumerate() {
        train.row(row).iter().try_for_each(|&value| csv.write_field(number.format(value)))?;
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
    let expected: Vec<String> = header(train).chain(has_weights.then(|| "_weight".to_owned())).collect();
    if csv.headers().map_err(Error::failed)?.iter().ne(&expected) {
        let (width, end) = (train.width(), expected[train.width()..].join(","));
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

    let (mut kept, mut weights) = (Vec::new(), vec![Vec::new(); 1 + train.class_count()]);
    let mut batches: Vec<_> =
        (0..train.class_count()).map(|class| (class, Batch::with_capacity(train.width(), 0))).collect();
    for (index, record) in csv.records().enumerate() {
        let wrong = |what: String| Error::failed(format!("line {}: {what}", index + 2));
        let number = |text: &str| {
            text.parse()
                .ok()
                .filter(|v: &f64| v.is_finite())
                .ok_or_else(|| wrong(format!("`{text}` is not a finite number")))
        };
        let values = record.map_err(Error::failed)?.iter().map(number).collect::<Result<Vec<f64>>>()?;
        let (row, label) = (&values[..train.width()], values[train.width()]);
        let class = (0..train.class_count())
            .find(|&class| class as f64 == label)
            .ok_or_else(|| wrong(format!("no class has the label {label}")))?;
        let mut original = None;
        match equal_rows.get(&key(row, class)) {
            Some(rows) => {
                original = rows.get(times_seen[rows[0]]).copied();
                times_seen[rows[0]] += 1;
                match original {
                    Some(original) => kept.push(original),
                    None => batches[class].1.push(train.row(rows[0]).iter().copied(), Some(rows[0]), None),
                }
            }
            None => batches[class].1.push(row.iter().copied(), None, None),
        }
        weights[original.map_or(1 + class, |_| 0)].extend(values.get(train.width() + 1));
    }
    let rows = train.rebuilt(&kept, batches)?;
    if rows.is_empty() {
        return Err(Error::failed("it has no rows"));
    }
    if has_weights { rows.reweighted(weights.concat()) } else { Ok(rows) }
}
