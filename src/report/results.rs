//! The table with a row per cell.

use std::path::Path;

use crate::{Cell, Metric, Result, Run, files::write_atomically, sweep::Outcome};

/// One value of the table.
#[derive(Clone, Copy)]
pub(super) enum Field<'a> {
    Text(&'a str),
    Whole(Option<i64>),
    Real(Option<f64>),
}

impl Field<'_> {
    pub(super) fn whole(&self) -> Option<i64> {
        if let Self::Whole(value) = self { *value } else { None }
    }

    pub(super) fn real(&self) -> Option<f64> {
        if let Self::Real(value) = self { *value } else { None }
    }
}

type Read = Box<dyn for<'a> Fn(&Cell<'a>, &'a Outcome) -> Field<'a>>;

/// Each column's name, and how to read it from a cell that has run.
pub(super) fn columns() -> Vec<(&'static str, Read)> {
    fn column(
        name: &'static str,
        read: impl for<'a> Fn(&Cell<'a>, &'a Outcome) -> Field<'a> + 'static,
    ) -> (&'static str, Read) {
        (name, Box::new(read))
    }
    let seconds = |name, read: fn(&Outcome) -> f64| {
        column(name, move |_, o| Field::Real((!o.failed).then(|| (read(o) * 1e6).round() / 1e6)))
    };
    let mut columns = vec![
        column("dataset", |cell, _| Field::Text(cell.dataset())),
        column("sampler", |cell, _| Field::Text(cell.sampler())),
        column("filter", |cell, _| Field::Text(cell.filter())),
        column("classifier", |cell, _| Field::Text(cell.classifier())),
        column("repeat", |cell, _| Field::Whole(Some(cell.repeat as i64))),
        column("fold", |cell, _| Field::Whole(Some(cell.fold as i64))),
        column("status", |_, outcome| Field::Text(if outcome.failed { "failed" } else { "ok" })),
        column("fallback", |_, outcome| Field::Text(&outcome.fallback)),
        column("note", |_, outcome| Field::Text(&outcome.note)),
    ];
    columns.extend(
        Metric::ALL.iter().map(|&metric| column(metric.name(), move |cell, _| Field::Real(cell.metric(metric)))),
    );
    columns.extend([
        column("rows_asked", |_, outcome| Field::Whole(outcome.rows_asked)),
        column("rows_made", |_, outcome| Field::Whole(outcome.rows_made)),
        column("train_rows", |_, outcome| Field::Whole(outcome.train_rows.map(|rows| rows as i64))),
        column("silhouette", |_, outcome| Field::Real(outcome.silhouette)),
        column("mmd", |_, outcome| Field::Real(outcome.mmd)),
        column("threshold", |_, outcome| Field::Real(outcome.threshold)),
        column("tuned", |_, outcome| Field::Text(&outcome.tuned)),
        column("inner_score", |_, outcome| Field::Real(outcome.inner_score)),
        seconds("sample_seconds", |outcome| outcome.sample_seconds),
        seconds("filter_seconds", |outcome| outcome.filter_seconds),
        seconds("fit_seconds", |outcome| outcome.fit_seconds),
        seconds("predict_seconds", |outcome| outcome.predict_seconds),
        seconds("tune_seconds", |outcome| outcome.tune_seconds),
        column("device", |_, outcome| Field::Text(&outcome.device)),
    ]);
    columns
}

pub(super) fn write_csv(run: &Run, path: &Path) -> Result<()> {
    write_atomically(path, |out| {
        let (mut csv, columns, mut number) = (csv::Writer::from_writer(out), columns(), zmij::Buffer::new());
        csv.write_record(columns.iter().map(|column| column.0))?;
        for (cell, outcome) in run.cells().filter_map(|cell| Some((cell, cell.outcome()?))) {
            for (_, read) in &columns {
                match read(&cell, outcome) {
                    // A spreadsheet would run it as a formula.
                    Field::Text(text) if text.starts_with(['=', '+', '-', '@', '\t', '\r']) => {
                        csv.write_field(format!("'{text}"))
                    }
                    Field::Text(text) => csv.write_field(text),
                    Field::Whole(value) => csv.write_field(value.map(|value| value.to_string()).unwrap_or_default()),
                    Field::Real(value) => csv.write_field(value.map_or("", |value| number.format(value))),
                }?;
            }
            csv.write_record(None::<&[u8]>)?;
        }
        csv.flush()
    })
}
