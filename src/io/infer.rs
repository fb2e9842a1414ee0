//! Settling each column's type, and refusing cells that would otherwise be misread in silence.

use std::collections::HashSet;

use super::read::{DeclaredType, RawCell, RawCells, RawColumn};
use crate::{
    Error, Result,
    data::{
        column::{Column, finite_number, is_whole, natural_order, number_text, quoted},
        limits::{LARGEST_VALUE, MAX_LEVELS},
        roles::Role,
    },
};

const DATE: &str = "is a date or time, which is neither a number nor a category; leave the column out with \
    `drop` (--drop), turn it into numbers, or list it under `nominal` (--nominal)";
const FORMATTED: &str = "has a unit, a thousands separator, an unusual sign or another decimal mark than the rest; \
    save it as a plain number, or list the column under `nominal` (--nominal)";
const STRAY: &str = "is not a number, but the column is numeric; correct the cell, list the word under \
    `missing` (--missing), or list the column under `nominal` (--nominal) or `drop` (--drop)";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum ColumnType {
    Numeric,
    Nominal,
    /// Categories, of which some were read as numbers. Their spelling is lost, so the column must be read as text.
    Mixed,
}

/// `place` names the file and line of a row.
pub(super) fn column_type(raw: &RawColumn, place: &(dyn Fn(usize) -> String + Sync)) -> Result<ColumnType> {
    let counts = raw.cells.word_counts();
    let used = || (0..counts.len()).filter(|&word| counts[word] > 0);
    let refuse = |row: usize, text: &str, problem: &str| {
        Error::input(format!("{}, column {}: {} {problem}", place(row), quoted(&raw.name), quoted(text)))
    };
    let refuse_word = |word: usize, problem: &str| {
        let row = (0..raw.cells.stored.len()).find(|&row| raw.cells.word_at(row) == Some(word));
        refuse(row.unwrap_or(0), &raw.cells.words[word], problem)
    };
    let is_number = |word: &usize| finite_number(&raw.cells.words[*word]).is_some_and(|v| v.abs() <= LARGEST_VALUE);
    let is_numeric_text = raw.is_numeric_text();
    // Whole numbers such as 007 are stored as words for their spelling. `1.5` among decimal commas is a stray.
    let is_code = |word: &usize| !raw.cells.as_text && !raw.cells.words[*word].contains('.');
    let words: Vec<usize> = used().filter(|word| !((is_numeric_text || is_code(word)) && is_number(word))).collect();

    if raw.role == Role::Feature {
        let stray = words.first().filter(|_| is_numeric_text).map(|&word| (word, STRAY));
        if let Some((word, problem)) = stray.or_else(|| misread_word(raw, &words, &counts)) {
            return Err(refuse_word(word, problem));
        }
        if let Some(row) = raw.cells.stored.iter().position(|value| value.abs() > LARGEST_VALUE) {
            let problem =
                "is infinite or too large to compute with; correct it, or list it under `missing` (--missing)";
            return Err(refuse(row, &number_text(raw.cells.stored[row]), problem));
        }
    }
    if (is_numeric_text || !raw.cells.as_text) && words.is_empty() {
        return Ok(ColumnType::Numeric);
    }
    if raw.role.is_feature() && used().count() > MAX_LEVELS {
        return Err(Error::input(format!(
            "{}, column {}: {} different values are over the limit of {MAX_LEVELS} for a nominal column; \
             leave it out with `drop` (--drop), or merge its rare values",
            place(0),
            quoted(&raw.name),
            used().count()
        )));
    }
    let has_numbers = raw.cells.stored.iter().any(|value| !value.is_nan());
    Ok(if has_numbers { ColumnType::Mixed } else { ColumnType::Nominal })
}

/// A word that shows that the column does not hold categories, and what to do about it.
fn misread_word(raw: &RawColumn, words: &[usize], counts: &[usize]) -> Option<(usize, &'static str)> {
    let first = *words.first()?;
    let total: usize = words.iter().map(|&word| counts[word]).sum();
    let mostly = |test: fn(&str) -> bool| {
        let mut matching = words.iter().copied().filter(|&word| test(&raw.cells.words[word]));
        let share: usize = matching.clone().map(|word| counts[word]).sum();
        matching.next().filter(|_| share * 2 > total)
    };
    match raw.kind {
        DeclaredType::Levels(_) | DeclaredType::Categories => return None,
        DeclaredType::Date => return Some((first, DATE)),
        DeclaredType::Numeric if !raw.cells.as_text => return Some((first, STRAY)),
        _ => {}
    }
    if let Some(word) = mostly(looks_like_date) {
        return Some((word, DATE));
    }
    if raw.cells.as_text {
        return None;
    }
    if let Some(word) = mostly(looks_like_formatted_number).or_else(|| mostly(has_unit).filter(|_| words.len() > 20)) {
        return Some((word, FORMATTED));
    }
    are_strays(raw, words, counts).then_some((first, STRAY))
}

/// Whether `words` are slips among numbers. A few small whole numbers beside a common word are categories, as in
/// 2, 3, 4, more.
fn are_strays(raw: &RawColumn, words: &[usize], counts: &[usize]) -> bool {
    const FEW_VALUES: usize = 10;
    let numbers = || raw.cells.stored.iter().copied().filter(|value| !value.is_nan());
    // Numbers such as 007, which are stored as words.
    let distinct_codes = counts.iter().filter(|&&count| count > 0).count() - words.len();
    let mut distinct = HashSet::new();
    let is_varied = distinct_codes > FEW_VALUES
        || numbers().any(|value| {
            distinct.insert(value.to_bits());
            distinct.len() > FEW_VALUES || !is_whole(value)
        });
    let word_cells: usize = words.iter().map(|&word| counts[word]).sum();
    let number_cells = numbers().count() + counts.iter().sum::<usize>() - word_cells;
    let are_rare = number_cells >= 20 * word_cells || (word_cells == 1 && number_cells > 2);
    are_rare || (is_varied && (number_cells > word_cells || words.len() <= 3))
}

fn looks_like_date(text: &str) -> bool {
    const MONTHS: [&str; 12] = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
    let is_digits = |part: &&str| (1..=4).contains(&part.len()) && part.bytes().all(|byte| byte.is_ascii_digit());
    let day = text.split([' ', 'T']).next().unwrap_or(text);
    let split = |mark| day.split(mark).collect::<Vec<&str>>();
    let is_day = |parts: Vec<&str>| {
        let lengths: Vec<usize> = parts.iter().map(|part| part.len()).collect();
        parts.iter().all(is_digits) && matches!(lengths[..], [4, 1 | 2, 1 | 2] | [1 | 2, 1 | 2, 2 | 4])
    };
    let time = split(':');
    let is_time = time.len() >= 2 && time[..2].iter().all(is_digits) && time[0].len() <= 2 && time[1].len() == 2;
    let parts: Vec<&str> = text.split([' ', '-', '/', ',', '.']).filter(|part| !part.is_empty()).take(4).collect();
    let is_month = |part: &&str| part.get(..3).is_some_and(|start| MONTHS.contains(&&*start.to_lowercase()));
    let names_a_month = parts.iter().any(is_month) && parts.iter().copied().filter(is_digits).count() >= 2;
    ['-', '/', '.'].into_iter().map(split).any(is_day) || is_time || names_a_month
}

fn looks_like_formatted_number(text: &str) -> bool {
    let is_dress = |c: char| c.is_whitespace() || "$€£¥%,.'’()+-−".contains(c);
    let is_range = text.trim_start_matches(is_dress).trim_end_matches(is_dress).contains('-') || text.ends_with('+');
    text.chars().any(|c| c.is_ascii_digit()) && text.chars().all(|c| c.is_ascii_digit() || is_dress(c)) && !is_range
}

/// Such as `72.5 kg`. A few of these may well be categories, as `1st` and `2nd` are.
fn has_unit(text: &str) -> bool {
    let number = text.trim_end_matches(|c: char| c.is_alphabetic() || "°/".contains(c));
    text.len() - number.len() <= 6 && looks_like_formatted_number(number)
}

pub(super) fn numeric(raw: RawColumn) -> Column {
    let (mut column, words) = with_missing_cells(raw.name, raw.cells);
    if !words.is_empty() {
        for (row, value) in column.values.iter_mut().enumerate() {
            if let RawCell::Word(word) = RawCell::of(*value) {
                *value = finite_number(&words[word]).unwrap_or(f64::NAN);
                column.spellings.push((row as u32, words[word].clone()));
            }
        }
    }
    column
}

pub(super) fn nominal(raw: RawColumn) -> Column {
    let counts = raw.cells.word_counts();
    let (mut column, mut words) = with_missing_cells(raw.name, raw.cells);
    let used: Vec<usize> = (0..counts.len()).filter(|&word| counts[word] > 0).collect();
    let order = natural_order(&used.iter().map(|&word| &words[word]).collect::<Vec<_>>());
    let (mut codes, mut levels) = (vec![f64::NAN; counts.len()], Vec::new());
    for word in order.into_iter().map(|position| used[position]) {
        codes[word] = levels.len() as f64;
        levels.push(std::mem::take(&mut words[word]));
    }
    for value in &mut column.values {
        if let RawCell::Word(word) = RawCell::of(*value) {
            *value = codes[word];
        }
    }
    Column { levels: Some(levels), is_declared_text: raw.kind.is_text(), ..column }
}

/// A column whose missing cells are plain NaN, with their spellings noted, and the words that its other cells hold.
fn with_missing_cells(name: String, cells: RawCells) -> (Column, Vec<String>) {
    let mut column = Column { padding: cells.padding, ..Column::numeric(name, cells.stored) };
    let Some(first) = cells.is_missing_word.iter().position(|&is_missing| is_missing) else {
        return (column, cells.words);
    };
    column.missing.usual.clone_from(&cells.words[first]);
    for (row, value) in (0..).zip(&mut column.values) {
        let spelling = match RawCell::of(*value) {
            RawCell::Word(word) if cells.is_missing_word[word] => cells.words[word].as_str(),
            RawCell::Missing => "",
            RawCell::Word(_) | RawCell::Number => continue,
        };
        *value = f64::NAN;
        if spelling != column.missing.usual {
            column.missing.others.push((row, spelling.to_owned()));
        }
    }
    (column, cells.words)
}
