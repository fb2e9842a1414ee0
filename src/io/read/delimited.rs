//! CSV, TSV and space-separated text.

use rayon::prelude::*;

use super::{
    Kind, Notation, RawCells, RawColumn, RawTable, Request,
    raw_table::wrong_width,
    records::{Separator, bare, each_record, line_ends, pieces},
    sniff,
};
use crate::{
    Result,
    data::{Format, roles::Declared},
};

const PIECE_BYTES: usize = 1 << 20;
/// Pieces are parsed this many at a time, so that the table is never held twice.
const PIECES_AT_ONCE: usize = 32;

pub(super) fn read(text: &str, separator: Option<Separator>, request: &Request) -> Result<RawTable> {
    let dialect = sniff::detect(text, separator, request)?;
    let format = match dialect.separator {
        Separator::Byte(b'\t') => Format::Tsv,
        Separator::Byte(_) => Format::Csv,
        Separator::Spaces => Format::Spaces,
    };
    let fields = dialect.names.into_iter().map(|name| (name, Kind::Unknown)).collect();
    let mut table = RawTable::new(format, fields, &Declared::default(), request)?;
    table.notes = dialect.notes;
    let notation = Notation { decimal_comma: dialect.decimal_comma, ..request.notation() };
    let body = &text[dialect.start.byte..];
    let pieces = pieces(body, dialect.separator, PIECE_BYTES.max(64 * table.columns.len()), dialect.start.line)?;
    let lines = pieces.last().map_or(0, |(piece, before)| before + line_ends(piece));
    table.reserve(lines.min(body.len() / table.columns.len()) + 1)?;

    for some in pieces.chunks(PIECES_AT_ONCE) {
        let parse = |&(piece, before): &_| parse(piece, before, dialect.separator, &table.columns, &notation);
        let parsed: Vec<Result<_>> = some.par_iter().map(parse).collect();
        let parsed: Vec<_> = parsed.into_iter().collect::<Result<_>>()?;
        table.columns.par_iter_mut().enumerate().for_each(|(position, column)| {
            parsed.iter().for_each(|(cells, _)| column.cells.append(&cells[position]));
        });
        parsed.iter().for_each(|(_, lines)| table.lines.extend(lines));
    }
    Ok(table)
}

fn parse(
    piece: &str,
    lines_before: usize,
    separator: Separator,
    columns: &[RawColumn],
    notation: &Notation,
) -> Result<(Vec<RawCells>, Vec<u32>)> {
    let mut cells: Vec<RawCells> = columns.iter().map(RawColumn::empty_cells).collect();
    let rows = line_ends(piece).min(piece.len() / columns.len()) + 1;
    cells.iter_mut().for_each(|column| column.stored.reserve_exact(rows));
    let mut lines = Vec::with_capacity(rows);
    each_record(piece, separator, |start, record: &[&str]| {
        let line = lines_before + start.line + 1;
        let has_extra = || record.iter().skip(cells.len()).any(|field| !field.trim().is_empty());
        if record.len() < cells.len() || (record.len() > cells.len() && has_extra()) {
            return Err(wrong_width(line, record.len(), cells.len()));
        }
        cells.iter_mut().zip(record).for_each(|(column, field)| column.push(bare(field), notation));
        lines.push(line as u32);
        Ok(true)
    })?;
    Ok((cells, lines))
}
