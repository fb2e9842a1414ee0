//! A sheet of a workbook. It is laid out as freely as CSV, so it is read as CSV.

use std::io::Cursor;

use calamine::{DataRef, Reader, SheetVisible, Xlsx};

use super::{RawTable, Request, delimited, records::Separator};
use crate::{
    Error, Result,
    data::{
        Format,
        column::{push_number, quoted},
        limits,
    },
    error::unknown,
    memory::check_memory,
};

const MAX_ROWS: u32 = 1 << 20;

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::input(format!(
        "this is not a readable xlsx workbook ({cause}); unpack it if it is an archive, or save it as CSV"
    ))
}

pub(super) fn read(bytes: &[u8], request: &Request) -> Result<RawTable> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    let sizes = (0..archive.len()).filter_map(|entry| Some(archive.by_index_raw(entry).ok()?.size() as usize));
    check_memory(sizes.fold(0, usize::saturating_add), "the decompressed workbook")?;

    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(damaged)?;
    let visible = workbook.sheets_metadata().iter().filter(|sheet| sheet.visible == SheetVisible::Visible);
    let names: Vec<String> = match &request.options.sheet {
        Some(name) if workbook.sheet_names().contains(name) => vec![name.clone()],
        Some(name) => return Err(Error::input(unknown("sheet", name, workbook.sheet_names()))),
        None => visible.map(|sheet| sheet.name.clone()).collect(),
    };
    for name in &names {
        let cells = filled_cells(&mut workbook, name)?;
        if cells.is_empty() {
            continue;
        }
        let in_sheet = |error: Error| error.at(format!("sheet {}", quoted(name)));
        let text = as_csv(cells).map_err(in_sheet)?;
        let mut table = delimited::read(&text, Some(Separator::Byte(b',')), request).map_err(in_sheet)?;
        table.format = Format::Xlsx;
        if names.len() > 1 {
            table.notes.push(format!("sheet {} was read; choose another with `sheet` (--sheet)", quoted(name)));
        }
        return Ok(table);
    }
    Err(Error::input("the workbook is empty"))
}

/// The row, column and CSV text of each cell that holds something.
fn filled_cells(workbook: &mut Xlsx<Cursor<&[u8]>>, sheet: &str) -> Result<Vec<((u32, u32), String)>> {
    let mut reader = workbook.worksheet_cells_reader(sheet).map_err(damaged)?;
    let mut cells = Vec::new();
    while let Some(cell) = reader.next_cell().map_err(damaged)? {
        let in_quotes = |text: &str| format!("\"{}\"", text.replace('"', "\"\"").replace(['\r', '\n'], " "));
        let mut text = String::new();
        match cell.get_value() {
            DataRef::Empty => continue,
            DataRef::Int(value) => text = value.to_string(),
            DataRef::Float(value) => push_number(&mut text, *value),
            DataRef::Bool(value) => text = value.to_string().to_uppercase(),
            DataRef::Error(error) => text = error.to_string(),
            DataRef::SharedString(value) => text = in_quotes(value),
            DataRef::String(value) | DataRef::DateTimeIso(value) | DataRef::DurationIso(value) => {
                text = in_quotes(value)
            }
            DataRef::DateTime(value) => {
                let (year, month, day, hour, minute, second, _) = value.to_ymd_hms_milli();
                text = format!("{year:04}-{month:02}-{day:02}");
                if (hour, minute, second) != (0, 0, 0) {
                    text += &format!(" {hour:02}:{minute:02}:{second:02}");
                }
            }
        }
        cells.push((cell.get_position(), text));
    }
    Ok(cells)
}

/// A line per row of the sheet, so that messages give its row numbers.
fn as_csv(mut cells: Vec<((u32, u32), String)>) -> Result<String> {
    cells.sort_by_key(|(position, _)| *position);
    cells.dedup_by_key(|(position, _)| *position);
    let columns = || cells.iter().map(|((_, column), _)| *column as usize);
    let (left, right) = (columns().min().unwrap_or(0), columns().max().unwrap_or(0));
    let rows = || cells.chunk_by(|a, b| a.0.0 == b.0.0);
    limits::check_columns(right - left + 1)?;
    limits::check_dense(rows().count(), right - left + 1)?;
    let (mut text, mut line) = (String::new(), 0);
    for row in rows() {
        if row[0].0.0 >= MAX_ROWS {
            return Err(damaged("a cell lies beyond the last row"));
        }
        text.extend(std::iter::repeat_n('\n', (row[0].0.0 - line) as usize));
        line = row[0].0.0;
        let mut column = left;
        for ((_, next), value) in row {
            text.extend(std::iter::repeat_n(',', *next as usize - column));
            text.push_str(value);
            column = *next as usize;
        }
        text.extend(std::iter::repeat_n(',', right - column));
    }
    Ok(text)
}
