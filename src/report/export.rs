//! Tidy tables and a notebook, for analysis elsewhere.

use std::{fs, io::Write, path::Path};

use parquet::{
    basic::Type as Physical,
    data_type::{ByteArray, ByteArrayType, DoubleType, Int64Type},
    errors::ParquetError,
    file::writer::SerializedFileWriter,
};

use super::results::{self, Field};
use crate::{
    Cell, Error, Result, Run,
    files::{write_atomically, write_text},
    io::{parquet_file, put_parquet_column},
    sweep::{Outcome, StoredPredictions},
};

const NOTEBOOK: &str = include_str!("../../notebooks-export/analysis.ipynb");
const README: &str = include_str!("../../notebooks-export/README.md");
/// Marks a folder as an export's.
const STAMP: &str = ".evenkeel-export";
/// About this many values are in memory at once.
const GROUP_VALUES: usize = 1 << 21;
/// The columns of `results.csv` that name a cell.
const CELL_COLUMNS: usize = 6;

/// Writes `run` into `folder`, which must be absent, empty or an earlier export.
pub(crate) fn export(run: &Run, folder: &Path) -> Result<()> {
    if run.counts().done + run.counts().failed == 0 {
        return Err(Error::input(format!("{} has no finished cell yet; run its spec first", run.folder().display())));
    }
    let is_free = !folder.exists() || fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_none());
    if !is_free && !folder.join(STAMP).exists() {
        let folder = folder.display();
        return Err(Error::input(format!("{folder} exists and is not an export; name a new folder with --to")));
    }
    write_text(&folder.join(STAMP), "")?;
    for (name, text) in [("analysis.ipynb", NOTEBOOK), ("README.md", README)] {
        match fs::read(folder.join(name)) {
            Ok(found) if found == text.as_bytes() => {}
            Ok(_) => tracing::warn!(
                "kept {}, which has been changed; delete it for a fresh one",
                folder.join(name).display()
            ),
            Err(_) => write_text(&folder.join(name), text)?,
        }
    }
    results::write_csv(run, &folder.join("results.csv"))?;
    write_atomically(&folder.join("results.parquet"), |out| Ok(write_results(run, out)?))?;
    write_atomically(&folder.join("predictions.parquet"), |out| Ok(write_predictions(run, out)?))
}

type Out<'a> = &'a mut (dyn Write + Send);

fn finished(run: &Run) -> impl Iterator<Item = (Cell<'_>, &Outcome)> {
    run.cells().filter_map(|cell| Some((cell, cell.outcome()?)))
}

fn physical(field: &Field) -> Physical {
    match field {
        Field::Text(_) => Physical::BYTE_ARRAY,
        Field::Whole(_) => Physical::INT64,
        Field::Real(_) => Physical::DOUBLE,
    }
}

/// The names and types of the columns of `results.csv`.
fn result_types(run: &Run) -> Vec<(&'static str, Physical)> {
    let (cell, blank) = (run.cells().next().expect("a plan has cells"), Outcome::default());
    results::columns().iter().map(|(name, read)| (*name, physical(&read(&cell, &blank)))).collect()
}

/// Writes a row group, in which `column` gives each column's values by its position.
fn write_group<'a>(
    file: &mut SerializedFileWriter<Out>,
    column: impl Fn(usize) -> Vec<Field<'a>>,
) -> Result<(), ParquetError> {
    let (mut group, mut position) = (file.next_row_group()?, 0);
    while let Some(mut writer) = group.next_column()? {
        let fields = column(position);
        match fields.first() {
            Some(Field::Text(_)) => {
                // Runs of one name are the rule, and share its bytes.
                let mut last = ("", ByteArray::from(""));
                let texts = fields.iter().map(|field| {
                    let &Field::Text(text) = field else { return None };
                    if text != last.0 {
                        last = (text, text.into());
                    }
                    Some(last.1.clone())
                });
                put_parquet_column::<ByteArrayType>(&mut writer, texts)
            }
            Some(Field::Whole(_)) => put_parquet_column::<Int64Type>(&mut writer, fields.iter().map(Field::whole)),
            _ => put_parquet_column::<DoubleType>(&mut writer, fields.iter().map(Field::real)),
        }?;
        writer.close()?;
        position += 1;
    }
    group.close().map(|_| ())
}

fn write_results(run: &Run, out: Out) -> Result<(), ParquetError> {
    let (columns, mut cells) = (results::columns(), finished(run).peekable());
    let mut file = parquet_file(out, &result_types(run))?;
    while cells.peek().is_some() {
        let group: Vec<_> = cells.by_ref().take(GROUP_VALUES / columns.len()).collect();
        write_group(&mut file, |column| {
            group.iter().map(|(cell, outcome)| columns[column].1(cell, outcome)).collect()
        })?;
    }
    file.close().map(|_| ())
}

fn write_predictions(run: &Run, out: Out) -> Result<(), ParquetError> {
    let mut scored: Vec<&String> =
        run.manifest.datasets.iter().filter(|set| set.classes.len() > 2).flat_map(|set| &set.classes).collect();
    scored.sort();
    scored.dedup();
    let score_names: Vec<String> = scored.iter().map(|class| format!("score_{class}")).collect();
    let (of_cell, mut types) = (results::columns(), result_types(run)[..CELL_COLUMNS].to_vec());
    types.extend([("row", Physical::INT64), ("label", Physical::BYTE_ARRAY), ("predicted", Physical::BYTE_ARRAY)]);
    types.extend(
        ["score"].into_iter().chain(score_names.iter().map(String::as_str)).map(|name| (name, Physical::DOUBLE)),
    );

    let (mut file, mut cells) = (parquet_file(out, &types)?, finished(run).filter(|(_, o)| !o.failed).peekable());
    while cells.peek().is_some() {
        let (mut group, mut values) = (Vec::<(Cell, &Outcome, StoredPredictions)>::new(), 0);
        while let Some((cell, outcome)) = cells.next_if(|_| values < GROUP_VALUES) {
            if let Some(stored) = cell.predictions().map_err(|error| ParquetError::General(error.to_string()))? {
                values += stored.rows.len() * types.len();
                group.push((cell, outcome, stored));
            }
        }
        write_group(&mut file, |column| {
            let mut fields = Vec::with_capacity(values / types.len());
            for (cell, outcome, stored) in &group {
                let (classes, rows) = (&cell.info.classes, 0..stored.rows.len());
                let scores =
                    |at: Option<usize>| rows.clone().map(move |row| Field::Real(at.map(|at| stored.scores[[row, at]])));
                match column.checked_sub(CELL_COLUMNS) {
                    None => fields.extend(std::iter::repeat_n(of_cell[column].1(cell, outcome), rows.len())),
                    Some(0) => fields.extend(stored.rows.iter().map(|&row| Field::Whole(Some(row as i64)))),
                    Some(1) => fields.extend(stored.labels.iter().map(|&class| Field::Text(&classes[class]))),
                    Some(2) => fields.extend(stored.predicted.iter().map(|&class| Field::Text(&classes[class]))),
                    Some(3) => fields.extend(scores((classes.len() == 2).then_some(0))),
                    Some(later) => {
                        let class = classes.iter().position(|class| class == scored[later - 4]);
                        fields.extend(scores(class.filter(|_| classes.len() > 2)));
                    }
                }
            }
            fields
        })?;
    }
    file.close().map(|_| ())
}
