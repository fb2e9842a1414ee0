//! The table that `resample` writes, worked out a cell at a time so that it is never held in memory.

use rayon::prelude::*;

use crate::{
    Result,
    data::{
        Dataset, Encoder, Fold, Origin, Training,
        column::Column,
        read::Format,
        resampled::marks,
        roles::{ADDED_COLUMNS, Role},
    },
    numeric::{Watch, nearest},
};

pub enum Value<'a> {
    Missing,
    Number(f64),
    /// A category, or a number or a missing cell as the input spelled it.
    Text(&'a str),
}

/// The values that a field can hold.
pub enum Domain<'a> {
    Real,
    Integer,
    Levels(Vec<&'a str>),
}

pub struct Field<'a> {
    pub name: &'a str,
    pub role: Role,
    pub domain: Domain<'a>,
    /// The input's column, unless the field is added.
    pub column: Option<&'a Column>,
    content: Content<'a>,
}

enum Content<'a> {
    Feature {
        column: &'a Column,
        position: usize,
        is_binary: bool,
    },
    /// The target, the group, the fold or a dropped column. Left empty in new rows, it would tell their class.
    Inherited(&'a Column),
    Origin,
    Row,
    Partner,
    Weight,
}

pub struct Output<'a> {
    pub dataset: &'a Dataset,
    pub fields: Vec<Field<'a>>,
    rows: &'a Training,
    encoder: &'a Encoder,
    /// For each of `rows`, the row of the data set that it takes all but its features from.
    sources: Vec<u32>,
    /// The last rows, in the order that marks the file as resampled.
    tail: Vec<usize>,
    spells_missing_cells: bool,
}

impl<'a> Output<'a> {
    /// `rows` were resampled from the training rows of `fold`.
    pub fn new(
        dataset: &'a Dataset,
        fold: &'a Fold,
        rows: &'a Training,
        format: Format,
        provenance: bool,
    ) -> Result<Self> {
        // Inherited from a parent, the input's own `_origin` would call a new row original.
        let provenance = provenance || dataset.has_provenance();
        let mut output = Self {
            dataset,
            fields: fields(dataset, provenance, rows.weights().is_some()),
            rows,
            encoder: &fold.encoder,
            sources: sources(dataset, &fold.training, rows)?,
            tail: Vec::new(),
            spells_missing_cells: format.is_untyped() && dataset.format.is_untyped(),
        };
        if !provenance {
            let originals = rows.origins().iter().filter(|origin| matches!(origin, Origin::Original(_))).count();
            // Where every original row is kept, they come first and stay in order.
            let movable = if originals == dataset.len() { originals..rows.len() } else { 0..rows.len() };
            let key_of = |row| marks::row_key(output.fields.iter().map(|field| output.value(row, field)));
            output.tail = marks::marking_order(movable, key_of);
        }
        Ok(output)
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// `line` counts the rows as they are written, from 0.
    pub fn value(&self, line: usize, field: &Field<'a>) -> Value<'a> {
        let row = line.checked_sub(self.len() - self.tail.len()).map_or(line, |place| self.tail[place]);
        let (origin, source) = (self.rows.origins()[row], self.sources[row]);
        let file_row = |row: Option<u32>| {
            row.map_or(Value::Missing, |row| Value::Number(self.dataset.file_row(row as usize) as f64))
        };
        match (&field.content, origin) {
            (Content::Feature { column, .. }, Origin::Original(_)) | (Content::Inherited(column), _) => {
                self.cell(column, source)
            }
            (&Content::Feature { column, position, is_binary }, Origin::Synthetic { .. }) => {
                let value = feature_value(column, position, self.rows, row, self.encoder);
                let value = match field.domain {
                    _ if is_binary => value.round().clamp(0.0, 1.0),
                    Domain::Integer => value.round(),
                    Domain::Real | Domain::Levels(_) => value,
                };
                let inherited = column.values[source as usize];
                match field.domain {
                    _ if value == inherited || (value.is_nan() && inherited.is_nan()) => self.cell(column, source),
                    _ if value.is_nan() && self.spells_missing_cells => Value::Text(&column.missing.usual),
                    Domain::Real if self.encoder.is_well_within_range(position, value) => {
                        Value::Number(marks::marked(value))
                    }
                    _ => plain(column, value),
                }
            }
            (Content::Origin, Origin::Original(_)) => Value::Text("original"),
            (Content::Origin, Origin::Synthetic { .. }) => Value::Text("synthetic"),
            (Content::Row, _) => file_row(origin.row()),
            (Content::Partner, Origin::Synthetic { partner, .. }) => file_row(partner),
            (Content::Partner, Origin::Original(_)) => Value::Missing,
            (Content::Weight, _) => Value::Number(self.rows.weight(row)),
        }
    }

    fn cell(&self, column: &'a Column, row: u32) -> Value<'a> {
        let is_missing = column.values[row as usize].is_nan();
        if is_missing && !self.spells_missing_cells { Value::Missing } else { input_cell(column, row) }
    }
}

fn fields(dataset: &Dataset, provenance: bool, has_weights: bool) -> Vec<Field<'_>> {
    let [origin, row, partner, weight] = ADDED_COLUMNS;
    let field = |name, domain, content| Field { name, role: Role::Dropped, domain, column: None, content };
    let mut added = Vec::new();
    if provenance {
        added.push(field(origin, Domain::Levels(vec!["original", "synthetic"]), Content::Origin));
        added.push(field(row, Domain::Integer, Content::Row));
        added.push(field(partner, Domain::Integer, Content::Partner));
    }
    if has_weights {
        added.push(field(weight, Domain::Real, Content::Weight));
    }

    let is_integer: Vec<bool> = dataset.columns.par_iter().map(Column::is_integer).collect();
    let (mut fields, mut position) = (Vec::new(), 0);
    for ((column, &role), is_integer) in dataset.columns.iter().zip(&dataset.roles).zip(is_integer) {
        let mut content = Content::Inherited(column);
        if role.is_feature() {
            let is_binary = is_integer && column.present().all(|value| value == 0.0 || value == 1.0);
            content = Content::Feature { column, position, is_binary };
            position += 1;
        }
        let domain = match &column.levels {
            Some(levels) => Domain::Levels(levels.iter().map(String::as_str).collect()),
            None if is_integer => Domain::Integer,
            None => Domain::Real,
        };
        if added.iter().all(|field| field.name != column.name) {
            fields.push(Field { name: &column.name, role, domain, column: Some(column), content });
        }
    }
    fields.extend(added);
    fields
}

/// For each resampled row: itself, its parent, or failing that the nearest of the `real` rows of its class.
fn sources(dataset: &Dataset, real: &Training, rows: &Training) -> Result<Vec<u32>> {
    // One plain label for each class is all that is inherited, so any row of the class will do.
    let any_will_do = dataset.target().levels().len() == dataset.classes().len()
        && dataset.roles.iter().all(|role| role.is_feature() || *role == Role::Target);
    let mut sources = vec![0; rows.len()];
    for class in 0..rows.class_count() {
        let members = real.members(class);
        let source_of = |member: usize| real.origins()[members[member]].row().unwrap_or_default();
        let mut orphans = Vec::new();
        for &row in rows.members(class) {
            match rows.origins()[row].row().filter(|&source| dataset.labels()[source as usize] == class) {
                Some(source) => sources[row] = source,
                None if any_will_do => sources[row] = source_of(0),
                None => orphans.push(row),
            }
        }
        if !orphans.is_empty() {
            let nearest = nearest(real.gather(members).view(), rows.gather(&orphans).view(), 1, &Watch::default())?;
            for (query, &row) in orphans.iter().enumerate() {
                sources[row] = source_of(nearest.of(query)[0] as usize);
            }
        }
    }
    Ok(sources)
}

/// A feature of a resampled row, as its column stores values.
pub fn feature_value(column: &Column, position: usize, rows: &Training, row: usize, encoder: &Encoder) -> f64 {
    match rows.origins()[row] {
        Origin::Original(source) => column.values[source as usize],
        Origin::Synthetic { parent, .. } => {
            encoder.decode(position, rows.row(row), parent.map_or(f64::NAN, |parent| column.values[parent as usize]))
        }
    }
}

/// A cell of the data set, as its file spelled it.
pub fn input_cell(column: &Column, row: u32) -> Value<'_> {
    match (column.values[row as usize], column.spelling(row)) {
        (value, _) if value.is_nan() => Value::Text(column.missing.of(row)),
        (_, Some(spelling)) => Value::Text(spelling),
        (value, None) => plain(column, value),
    }
}

fn plain(column: &Column, value: f64) -> Value<'_> {
    match &column.levels {
        _ if value.is_nan() => Value::Missing,
        Some(levels) => Value::Text(&levels[value as usize]),
        None => Value::Number(value),
    }
}
