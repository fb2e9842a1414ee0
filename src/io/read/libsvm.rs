//! LIBSVM's sparse text: a label, then `index:value` for each value that is not 0.

use super::raw_table::{DeclaredType, RawTable, ReadRequest};
use crate::{
    Error, Result,
    data::{
        Format,
        column::{finite_number, quoted},
        limits,
        roles::Declared,
    },
};

/// The lines that hold more than a comment, numbered from 1, as a label and its entries.
fn rows(text: &str) -> impl Iterator<Item = (usize, &str, impl Iterator<Item = &str>)> {
    (1..).zip(text.lines()).filter_map(|(number, line)| {
        let mut words = line.split('#').next()?.split_whitespace();
        Some((number, words.next()?, words.filter(|word| !word.starts_with("qid:"))))
    })
}

fn entry(word: &str) -> Option<(usize, &str)> {
    let (index, value) = word.split_once(':')?;
    Some((index.parse().ok()?, value))
}

pub(super) fn recognises(text: &str) -> bool {
    let is_entry = |word| entry(word).is_some_and(|(_, value)| finite_number(value).is_some());
    let starts = rows(text).take(100).filter_map(|(_, label, mut entries)| Some((label, entries.next()?)));
    let (mut count, mut fitting) = (0, 0);
    for (label, first) in starts {
        count += 1;
        fitting += usize::from(is_entry(first) && !label.contains([';', '/', ':']) && label.len() < 10);
    }
    fitting * 2 > count
}

pub(super) fn read(text: &str, request: &ReadRequest) -> Result<RawTable> {
    let (mut count, mut lowest, mut highest) = (0, 1, 0);
    for (line, label, entries) in rows(text) {
        let refuse = |problem: String| Error::input(format!("line {line}: {problem}"));
        if label.contains([':', ',']) {
            return Err(refuse(format!("the row starts with {}; it must start with one label", quoted(label))));
        }
        for word in entries {
            let (index, _) = entry(word).ok_or_else(|| refuse(format!("{} must read `index:value`", quoted(word))))?;
            (lowest, highest) = (lowest.min(index), highest.max(index));
        }
        count += 1;
    }
    limits::check_columns(highest)?;
    // A test file need not use the training file's first and last index.
    let known = request.first.iter().filter(|first| first.format == Format::Libsvm).flat_map(|first| &first.columns);
    for index in known.filter_map(|column| column.name.strip_prefix('x')?.parse().ok()) {
        (lowest, highest) = (lowest.min(index), highest.max(index));
    }
    let features = (lowest..=highest).map(|index| (format!("x{index}"), DeclaredType::Numeric));
    let fields = features.chain([("class".to_owned(), DeclaredType::Unknown)]).collect();
    let mut table = RawTable::new(Format::Libsvm, fields, &Declared::default(), request)?;
    table.reserve(count)?;

    let notation = request.notation();
    let mut cells = vec![None; table.columns.len()];
    for (line, label, entries) in rows(text) {
        cells[table.columns.len() - 1] = Some(label);
        for (index, value) in entries.filter_map(entry) {
            if cells[index - lowest].replace(value).is_some() {
                return Err(Error::input(format!("line {line}: index {index} is repeated; keep one of its values")));
            }
        }
        for (column, cell) in table.columns.iter_mut().zip(&mut cells) {
            match cell.take() {
                Some(value) => column.cells.push(value, &notation),
                None => column.cells.push_number(0.0, &notation),
            }
        }
        table.lines.push(line as u32);
    }
    Ok(table)
}
