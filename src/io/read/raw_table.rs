//! What every reader fills: named columns of cells, and the place of each row in its file.

use std::collections::{HashMap, HashSet};

use super::{Notation, RawCells};
use crate::{
    Error, Result,
    data::{
        DatasetOptions, Format,
        column::{listed, quoted},
        limits,
        roles::{self, Declared, Role},
    },
};

/// What a reader is told.
#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    pub options: &'a DatasetOptions,
    /// What is known about the columns from outside the file.
    pub declared: Option<&'a Declared>,
    /// Columns that an earlier pass found to mix words and numbers, to be kept as they are spelled.
    pub as_text: &'a [usize],
    /// The table that this one will be appended to.
    pub first: Option<&'a RawTable>,
}

impl<'a> Request<'a> {
    pub(crate) fn notation(&self) -> Notation<'a> {
        Notation { decimal_comma: false, missing: &self.options.missing }
    }
}

/// The type that a file declares for a column.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Kind {
    Unknown,
    Numeric,
    Text,
    /// Text in a format that has nulls, so that no word stands for one.
    NullableText,
    /// Categories, whatever they look like.
    Categories,
    Date,
    Levels(Vec<String>),
}

#[derive(Debug)]
pub(crate) struct RawColumn {
    pub name: String,
    /// Whether the file gave the name.
    pub is_named: bool,
    pub kind: Kind,
    pub role: Role,
    pub cells: RawCells,
}

impl RawColumn {
    pub(crate) fn empty_cells(&self) -> RawCells {
        RawCells::new(self.cells.as_text, if let Kind::Levels(levels) = &self.kind { levels } else { &[] })
    }
}

#[derive(Debug)]
pub(crate) struct RawTable {
    pub format: Format,
    pub columns: Vec<RawColumn>,
    /// Each row's line in its file, from 1.
    pub lines: Vec<u32>,
    /// What was passed over or assumed.
    pub notes: Vec<String>,
}

impl RawTable {
    /// A table without rows. Columns with an empty name are numbered.
    pub(crate) fn new(
        format: Format,
        fields: Vec<(String, Kind)>,
        declared: &Declared,
        request: &Request,
    ) -> Result<Self> {
        limits::check_columns(fields.len())?;
        let is_unnamed = fields.iter().all(|(name, _)| name.is_empty());
        let model = request.first.filter(|first| is_unnamed && first.columns.len() == fields.len());
        let names: Vec<String> = (fields.iter().enumerate())
            .map(|(column, (name, _))| match (name.trim(), model) {
                (_, Some(model)) => model.columns[column].name.clone(),
                ("", None) => format!("column_{}", column + 1),
                (name, None) => name.to_owned(),
            })
            .collect();
        let names: Vec<&str> = names.iter().map(String::as_str).collect();
        check_distinct(&names)?;
        let uses = match request.first {
            Some(first) => first.uses_of(&names, format)?,
            None => (roles::assign(&names, request.declared.unwrap_or(declared), request.options)?.into_iter())
                .zip(&fields)
                .enumerate()
                .map(|(column, (role, (_, kind)))| {
                    let may_be_numeric = matches!(kind, Kind::Unknown | Kind::Numeric);
                    let is_free = matches!(role, Role::Feature | Role::Dropped) && !request.as_text.contains(&column);
                    (role, !(may_be_numeric && is_free))
                })
                .collect(),
        };
        let columns = fields.into_iter().zip(names).zip(uses).map(|(((given, kind), name), (role, as_text))| {
            let cells = RawCells::new(as_text, &[]);
            let column = RawColumn { name: name.to_owned(), is_named: !given.is_empty(), kind, role, cells };
            RawColumn { cells: column.empty_cells(), ..column }
        });
        Ok(Self { format, columns: columns.collect(), lines: Vec::new(), notes: Vec::new() })
    }

    /// Makes room for `rows`, if there is memory for them.
    pub(crate) fn reserve(&mut self, rows: usize) -> Result<()> {
        limits::check_dense(rows, self.columns.len())?;
        self.columns.iter_mut().for_each(|column| column.cells.stored.reserve_exact(rows));
        Ok(())
    }

    /// Adds the rows of a table that was read with this one as [`Request::first`].
    pub(crate) fn append(&mut self, other: Self) {
        let theirs: HashMap<&str, &RawCells> = other.columns.iter().map(|c| (c.name.as_str(), &c.cells)).collect();
        self.columns.iter_mut().for_each(|column| column.cells.append(theirs[column.name.as_str()]));
        self.lines.extend(&other.lines);
        self.notes.extend(other.notes);
    }

    /// The same rows with the columns of `wider`, of which the new ones hold 0.
    pub(crate) fn widened_to(mut self, wider: &Self) -> Result<Self> {
        limits::check_dense(self.lines.len(), wider.columns.len())?;
        let mut ours: HashMap<String, RawColumn> = self.columns.into_iter().map(|c| (c.name.clone(), c)).collect();
        let zeros = |like: &RawColumn| {
            let mut cells = like.empty_cells();
            cells.stored.resize(self.lines.len(), 0.0);
            RawColumn { name: like.name.clone(), kind: like.kind.clone(), cells, ..*like }
        };
        self.columns = wider.columns.iter().map(|c| ours.remove(&c.name).unwrap_or_else(|| zeros(c))).collect();
        Ok(self)
    }

    /// The role of each of another file's columns, and whether it is kept as text.
    fn uses_of(&self, names: &[&str], format: Format) -> Result<Vec<(Role, bool)>> {
        let ours: HashMap<&str, &RawColumn> = self.columns.iter().map(|c| (c.name.as_str(), c)).collect();
        let theirs: HashSet<&str> = names.iter().copied().collect();
        let lacking: Vec<_> = self.columns.iter().map(|c| c.name.as_str()).filter(|n| !theirs.contains(n)).collect();
        let extra: Vec<_> = names.iter().filter(|name| !ours.contains_key(*name)).collect();
        let may_add = format == Format::Libsvm && self.format == Format::Libsvm;
        let use_of = |name| ours.get(name).map_or((Role::Feature, false), |column| (column.role, column.cells.as_text));
        let difference = match (lacking.is_empty(), extra.is_empty() || may_add) {
            (true, true) => return Ok(names.iter().map(use_of).collect()),
            (false, true) => format!("lacks {}", listed(lacking)),
            (true, false) => format!("adds {}", listed(extra)),
            (false, false) => format!("lacks {} and adds {}", listed(lacking), listed(extra)),
        };
        Err(Error::input(format!("its columns are not the training file's: it {difference}; give both the same")))
    }
}

fn check_distinct(names: &[&str]) -> Result<()> {
    let mut seen = HashMap::new();
    for (column, name) in names.iter().enumerate() {
        if let Some(earlier) = seen.insert(name, column) {
            return Err(Error::input(format!(
                "the column name {} is repeated, in columns {} and {}; rename one",
                quoted(name),
                earlier + 1,
                column + 1
            )));
        }
    }
    Ok(())
}

pub(super) fn wrong_width(line: usize, found: usize, expected: usize) -> Error {
    let remedy = if found < expected {
        "complete the row, with `?` for a missing cell, or delete it"
    } else {
        "put quotes round any value that holds the separator, or delete the extra cells"
    };
    Error::input(format!("line {line} has {found} fields where {expected} columns are expected; {remedy}"))
}
