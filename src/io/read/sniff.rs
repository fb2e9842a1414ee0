//! Working out how delimited text is laid out from its first rows: separator, titles, header and decimal mark.

use std::collections::{BTreeMap, HashSet};

use super::{
    Notation, Request,
    raw_table::wrong_width,
    records::{Separator, Start, bare, each_record},
};
use crate::{
    Error, Result,
    data::{column::listed, limits, options::MissingWords},
};

const SAMPLE_ROWS: usize = 1000;
const SAMPLE_BYTES: usize = 1 << 20;
/// Room for the most columns, with names or values of some length.
const LONGEST_ROW: usize = 16 << 20;

pub(super) struct Dialect {
    pub separator: Separator,
    /// Empty where the file gives none.
    pub names: Vec<String>,
    /// Where the rows of data begin.
    pub start: Start,
    pub decimal_comma: bool,
    pub notes: Vec<String>,
}

struct Row {
    start: Start,
    cells: Vec<String>,
}

impl Row {
    fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).count()
    }

    /// The width without empty cells at the end.
    fn used_width(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }
}

pub(super) fn detect(text: &str, separator: Option<Separator>, request: &Request) -> Result<Dialect> {
    if text.split('\n').take(SAMPLE_ROWS).any(|line| line.len() > LONGEST_ROW) {
        let (size, columns) = (LONGEST_ROW >> 20, limits::MAX_COLUMNS);
        return Err(Error::input(format!(
            "a line is over the limit of {size} MB and {columns} columns; use fewer columns"
        )));
    }
    let (separator, rows) = match separator {
        Some(separator) => (separator, sample(text, separator)?),
        None => choose_separator(text)?,
    };
    let usual = usual_width(&rows).0;
    let used = rows.iter().filter(|row| row.cells.len() == usual).map(Row::used_width).max().unwrap_or(0);
    if used < 2 {
        return Err(Error::input(if rows.is_empty() {
            "the file is empty"
        } else {
            "there is only one column; separate the features and the class by commas, semicolons, tabs or spaces"
        }));
    }
    let fullest = rows.iter().filter(|row| row.cells.len() == usual).map(Row::filled).max().unwrap_or(0);
    let fits = |row: &Row| {
        let is_comment = row.cells[0].starts_with('#')
            && (row.cells.len() != usual || (separator == Separator::Spaces && row.cells[0] == "#"));
        (row.cells.len() == usual || row.used_width() == used) && row.filled() * 2 > fullest && !is_comment
    };
    let top = rows.iter().position(fits).unwrap_or(0);
    let has_header = match request.options.header {
        Some(given) => given,
        None => is_header(&rows[top], &rows[top + 1..], &text[rows[top].start.byte..], &request.notation())?,
    };
    // Names that are too few or too many must not pass for a title, with the first row of data for a header.
    if let Some(above) = rows[..top].last().filter(|row| has_header && row.filled() * 2 > fullest)
        && rows[top].cells.iter().filter(|cell| is_number(cell)).count() * 2 >= used
    {
        return Err(wrong_width(above.start.line + 1, above.cells.len(), used));
    }
    // Above a header anything is a title. Without one, a row that may be data or names must not vanish.
    let is_title = |row: &&Row| {
        let has_numbers = row.cells.iter().any(|cell| is_number(cell));
        row.cells[0].starts_with(['#', '%']) || (row.filled() * 2 <= fullest && !has_numbers)
    };
    let titles = if has_header { top } else { rows[..top].iter().take_while(is_title).count() };
    let mut notes = Vec::new();
    if titles > 0 {
        notes.push(format!("the text above line {} was skipped as a title", rows[titles].start.line + 1));
    }
    let data = &rows[titles + usize::from(has_header)..];
    let start = data.first().ok_or_else(|| Error::input("there is a header but no rows of data"))?.start;
    let mut names = if has_header { rows[top].cells.clone() } else { Vec::new() };
    names.resize(used.max(if has_header { rows[top].used_width() } else { 0 }), String::new());
    let decimal_comma = has_decimal_commas(data, separator, &mut notes);
    Ok(Dialect { separator, names, start, decimal_comma, notes })
}

fn sample(text: &str, separator: Separator) -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    // Only a file's start is searched for quotes.
    let end = (SAMPLE_BYTES + 3 * LONGEST_ROW..text.len()).find(|&end| text.is_char_boundary(end));
    each_record(&text[..end.unwrap_or(text.len())], separator, |start, record: &[&str]| {
        limits::check_columns(record.len())?;
        rows.push(Row { start, cells: record.iter().map(|field| bare(field).to_owned()).collect() });
        Ok(rows.len() < SAMPLE_ROWS && (start.byte < SAMPLE_BYTES || rows.len() < 3))
    })?;
    Ok(rows)
}

/// The most common number of fields above 1, and how many rows have it.
fn usual_width(rows: &[Row]) -> (usize, usize) {
    let mut counts = BTreeMap::new();
    rows.iter().filter(|row| row.cells.len() > 1).for_each(|row| *counts.entry(row.cells.len()).or_insert(0) += 1);
    counts.into_iter().max_by_key(|&(_, count)| count).unwrap_or((1, 0))
}

/// The separator that gives rows of equal width, and the most numbers.
fn choose_separator(text: &str) -> Result<(Separator, Vec<Row>)> {
    let mut best = (f64::NEG_INFINITY, Separator::Spaces, Vec::new());
    let start = &text.as_bytes()[..text.len().min(SAMPLE_BYTES)];
    let present = [b'\t', b';', b',', b'|'].into_iter().filter(|byte| start.contains(byte));
    for separator in present.map(Separator::Byte).chain([Separator::Spaces]) {
        let rows = sample(text, separator)?;
        let cells = || rows.iter().flat_map(|row| &row.cells).filter(|cell| !cell.is_empty());
        let numbers = cells().filter(|cell| is_number(cell)).count() as f64 / cells().count().max(1) as f64;
        let score = match usual_width(&rows).1 as f64 / rows.len().max(1) as f64 {
            0.0 => -1.0,
            // Spaces also occur inside values and round other separators, so they must do clearly better.
            even => even + numbers / 2.0 - if separator == Separator::Spaces { 0.25 } else { 0.0 },
        };
        if score > best.0 {
            best = (score, separator, rows);
        }
    }
    Ok((best.1, best.2))
}

fn is_number(cell: &str) -> bool {
    let missing = MissingWords::default();
    [false, true].into_iter().any(|decimal_comma| Notation { decimal_comma, missing: &missing }.number(cell).is_some())
}

/// Whether `top` holds names. `text` is the file from that row on.
fn is_header(top: &Row, below: &[Row], text: &str, notation: &Notation) -> Result<bool> {
    let (mut words_over_numbers, mut numbers, mut recurring, mut unique) = (0, Vec::new(), 0, Vec::new());
    for (column, cell) in top.cells.iter().enumerate().filter(|(_, cell)| !notation.missing.contains(cell)) {
        let cells =
            below.iter().filter_map(|row| row.cells.get(column)).filter(|cell| !notation.missing.contains(cell));
        let (count, numeric) = (cells.clone().count(), cells.clone().filter(|cell| is_number(cell)).count());
        let distinct: HashSet<&String> = cells.collect();
        if is_number(cell) {
            numbers.push(cell.parse::<i64>().ok());
        } else if distinct.contains(cell) && numeric * 2 <= count {
            recurring += 1;
        } else if numeric * 2 > count {
            words_over_numbers += 1;
        } else if distinct.len() * 2 <= count {
            unique.push(cell);
        }
    }
    let steps_up = |pair: &[Option<i64>]| matches!(pair, [Some(a), Some(b)] if a.checked_add(1) == Some(*b));
    let counts_up = numbers.len() >= 2 && numbers.windows(2).all(steps_up);
    let verdict = if words_over_numbers > 0 {
        (words_over_numbers >= numbers.len() || counts_up).then_some(true)
    } else if numbers.is_empty() {
        (recurring == 0 || recurring >= unique.len()).then_some(recurring == 0)
    } else {
        let appears_again = |cell: &&String| {
            let is_edge = |c: Option<char>| c.is_none_or(|c| !c.is_alphanumeric());
            let is_whole_word = |&(at, word): &(usize, &str)| {
                is_edge(text[..at].chars().next_back()) && is_edge(text[at + word.len()..].chars().next())
            };
            text.match_indices(cell.as_str()).filter(is_whole_word).nth(1).is_some()
        };
        let is_numbering = counts_up && numbers.len() >= 3 && matches!(numbers[0], Some(0 | 1));
        (recurring > 0 || (!is_numbering && unique.iter().all(appears_again))).then_some(false)
    };
    verdict.ok_or_else(|| {
        Error::input(format!(
            "line {} ({}) could be column names or data; set `header` (--header) to true or false",
            top.start.line + 1,
            listed(&top.cells)
        ))
    })
}

fn has_decimal_commas(rows: &[Row], separator: Separator, notes: &mut Vec<String>) -> bool {
    let with = |mark| rows.iter().flat_map(|row| &row.cells).filter(move |c| c.contains(mark) && is_number(c));
    if with(',').count() <= with('.').count() {
        return false;
    }
    let may_be_thousands = |cell: &String| {
        let (whole, fraction) = cell.trim_start_matches('-').split_once(',').unwrap_or_default();
        fraction.len() == 3 && (1..=3).contains(&whole.len()) && !whole.starts_with('0')
    };
    if !with(',').all(may_be_thousands) {
        return true;
    }
    // Spreadsheets separate by semicolons where the comma is the decimal mark.
    let is_decimal = separator == Separator::Byte(b';');
    if is_decimal {
        notes.push(format!("the comma in {} was read as a decimal mark, not as thousands", listed(with(',').take(1))));
    }
    is_decimal
}
