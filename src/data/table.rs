//! Named, typed columns in memory.

use super::{
    column::{Column, quoted},
    limits,
};
use crate::{Error, Result};

/// Named columns of equal length, each of numbers or of categories.
#[derive(Debug, Clone, Default)]
pub struct Table {
    pub(crate) columns: Vec<Column>,
}

/// The cells of one column of a [`Table`].
#[derive(Debug, Clone, PartialEq)]
pub enum Values<'a> {
    /// NaN is a missing cell.
    Numeric(&'a [f64]),
    /// `None` is a missing cell.
    Nominal(Vec<Option<&'a str>>),
}

impl Table {
    /// A table with no columns yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a column of numbers, in which NaN is a missing cell.
    pub fn numeric(self, name: &str, values: impl IntoIterator<Item = f64>) -> Result<Self> {
        // One kind of NaN, so that equal rows have equal bits.
        let values = values.into_iter().map(|value| if value.is_nan() { f64::NAN } else { value });
        self.with(Column::numeric(name.to_owned(), values.collect()))
    }

    /// Adds a column of categories.
    pub fn nominal<S: AsRef<str>>(self, name: &str, values: impl IntoIterator<Item = S>) -> Result<Self> {
        self.nominal_with_missing(name, values.into_iter().map(Some))
    }

    /// Adds a column of categories, in which `None` is a missing cell.
    pub fn nominal_with_missing<S: AsRef<str>>(
        self,
        name: &str,
        values: impl IntoIterator<Item = Option<S>>,
    ) -> Result<Self> {
        self.with(Column::nominal(name.to_owned(), values))
    }

    fn with(mut self, column: Column) -> Result<Self> {
        limits::check_columns(self.columns.len() + 1)?;
        let name = quoted(&column.name);
        if !self.columns.is_empty() && column.values.len() != self.len() {
            let (found, expected) = (column.values.len(), self.len());
            return Err(Error::input(format!("column {name} has {found} values, where the others have {expected}")));
        }
        self.columns.push(column);
        Ok(self)
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.columns.first().map_or(0, |column| column.values.len())
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The columns' names and cells, in order.
    pub fn columns(&self) -> impl Iterator<Item = (&str, Values<'_>)> {
        self.columns.iter().map(|column| (column.name.as_str(), Values::of(column)))
    }

    /// The cells of the column called `name`.
    pub fn column(&self, name: &str) -> Option<Values<'_>> {
        self.columns.iter().find(|column| column.name == name).map(Values::of)
    }
}

impl<'a> Values<'a> {
    fn of(column: &'a Column) -> Self {
        let Some(levels) = &column.levels else { return Self::Numeric(&column.values) };
        let category = |level: &f64| (!level.is_nan()).then(|| levels[*level as usize].as_str());
        Self::Nominal(column.values.iter().map(category).collect())
    }
}
