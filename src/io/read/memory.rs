//! A table that is already in memory. It goes the way of a file from here, so that every key means the same.

use super::raw_table::{DeclaredType, RawTable, ReadRequest};
use crate::{
    Error, Result,
    data::{Format, Table, roles::Declared},
};

pub(crate) fn from_table(table: &Table, request: &ReadRequest) -> Result<RawTable> {
    if table.is_empty() {
        return Err(Error::input("there are no rows of data"));
    }
    let mut fields = Vec::new();
    for column in &table.columns {
        fields.push((
            column.name.clone(),
            if column.levels.is_some() { DeclaredType::Categories } else { DeclaredType::Numeric },
        ));
    }
    let mut raw = RawTable::new(Format::Memory, fields, &Declared::default(), request)?;
    raw.reserve(table.len())?;
    let notation = request.notation();
    for (raw, column) in raw.columns.iter_mut().zip(&table.columns) {
        for &value in &column.values {
            match &column.levels {
                Some(levels) if !value.is_nan() => raw.cells.push_word(levels[value as usize].trim()),
                _ => raw.cells.push_number(value, &notation),
            }
        }
    }
    raw.lines = (1..=table.len() as u32).collect();
    Ok(raw)
}
