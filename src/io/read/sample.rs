//! The first rows of a file or a sheet, from which its layout is worked out.

use std::collections::BTreeMap;

use super::{
    cells::Notation,
    records::{Separator, bare, each_record},
};
use crate::{
    Error, Result,
    data::{limits, options::MissingWords},
};

const SAMPLE_ROWS: usize = 1000;
const SAMPLE_BYTES: usize = 1 << 20;
/// Room for the most columns, with names or values of some length.
const LONGEST_ROW: usize = 16 << 20;

/// A row that is not blank.
pub(super) struct SampleRow {
    /// Counted from 1.
    pub line: usize,
    pub cells: Vec<String>,
}

impl SampleRow {
    pub(super) fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).count()
    }

    pub(super) fn numbers(&self) -> usize {
        self.cells.iter().filter(|cell| is_number(cell)).count()
    }

    /// The width without empty cells at the end.
    pub(super) fn used_width(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }
}

/// With either decimal mark.
pub(super) fn is_number(cell: &str) -> bool {
    let missing = MissingWords::default();
    [false, true].into_iter().any(|decimal_comma| Notation { decimal_comma, missing: &missing }.number(cell).is_some())
}

/// Whether a sample of `rows` rows, the last of which has `bytes` before it, needs no more.
pub(super) fn is_enough(rows: usize, bytes: usize) -> bool {
    rows >= SAMPLE_ROWS || (bytes >= SAMPLE_BYTES && rows >= 3)
}

/// The most common number of fields above 1.
pub(super) fn usual_width(rows: &[SampleRow]) -> Option<usize> {
    let mut counts = BTreeMap::new();
    for row in rows.iter().filter(|row| row.cells.len() > 1) {
        *counts.entry(row.cells.len()).or_insert(0) += 1;
    }
    counts.into_iter().max_by_key(|&(_, count)| count).map(|(width, _)| width)
}

/// The first rows of delimited text.
pub(super) struct TextSample {
    pub separator: Separator,
    pub rows: Vec<SampleRow>,
    /// The byte at which each row starts.
    pub offsets: Vec<usize>,
}

impl TextSample {
    /// Cut at the separator that suits the text best.
    pub(super) fn of(text: &str) -> Result<Self> {
        if text.split('\n').take(SAMPLE_ROWS).any(|line| line.len() > LONGEST_ROW) {
            let (size, columns) = (LONGEST_ROW >> 20, limits::MAX_COLUMNS);
            return Err(Error::input(format!(
                "a line is over the limit of {size} MB and {columns} columns; use fewer columns"
            )));
        }
        let start = &text.as_bytes()[..text.len().min(SAMPLE_BYTES)];
        let present = [b'\t', b';', b',', b'|'].into_iter().filter(|byte| start.contains(byte));
        let mut best = Self { separator: Separator::Spaces, rows: Vec::new(), offsets: Vec::new() };
        let mut best_score = f64::NEG_INFINITY;
        for separator in present.map(Separator::Byte).chain([Separator::Spaces]) {
            let sample = Self::cut_at(separator, text)?;
            let score = sample.score();
            if score > best_score {
                (best, best_score) = (sample, score);
            }
        }
        Ok(best)
    }

    fn cut_at(separator: Separator, text: &str) -> Result<Self> {
        let (mut rows, mut offsets) = (Vec::new(), Vec::new());
        // Only a file's start is searched for quotes.
        let end = (SAMPLE_BYTES + 3 * LONGEST_ROW..text.len()).find(|&end| text.is_char_boundary(end));
        each_record(&text[..end.unwrap_or(text.len())], separator, |start, record: &[&str]| {
            limits::check_columns(record.len())?;
            let cells = record.iter().map(|field| bare(field).to_owned()).collect();
            rows.push(SampleRow { line: start.line + 1, cells });
            offsets.push(start.byte);
            Ok(!is_enough(rows.len(), start.byte))
        })?;
        Ok(Self { separator, rows, offsets })
    }

    /// The right separator gives rows of equal width, and the most numbers.
    fn score(&self) -> f64 {
        let Some(width) = usual_width(&self.rows) else { return -1.0 };
        let even_rows = self.rows.iter().filter(|row| row.cells.len() == width).count();
        let numbers: usize = self.rows.iter().map(SampleRow::numbers).sum();
        let filled: usize = self.rows.iter().map(SampleRow::filled).sum();
        // Spaces also occur inside values and round other separators, so they must do clearly better.
        let handicap = if self.separator == Separator::Spaces { 0.25 } else { 0.0 };
        even_rows as f64 / self.rows.len() as f64 + numbers as f64 / filled.max(1) as f64 / 2.0 - handicap
    }
}
