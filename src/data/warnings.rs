//! What would spoil a comparison: leaks, identifiers, and names that are spelled twice.

use std::{collections::HashMap, fmt};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{
    Dataset, Given,
    column::{Column, listed, quoted},
    roles::Role,
};

/// With fewer rows, the patterns below arise by chance.
const MIN_ROWS: usize = 20;

/// A way in which test rows may tell their class, so that every score is too high.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Leak {
    /// Each of these features alone tells every row's class.
    ColumnsTellClass {
        /// Their names.
        columns: Vec<String>,
    },
    /// The split that came with the data trains and tests on this group, and perhaps on others.
    GroupOnBothSides {
        /// The first such group.
        group: String,
    },
}

impl fmt::Display for Leak {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::ColumnsTellClass { columns } => f.write_str(&advice_to_drop(
                columns,
                "gives the label away; unless it is known before the class is,",
                "each give the label away; unless they are known before the class is,",
            )),
            Self::GroupOnBothSides { group } => {
                write!(f, "group {} is on both sides of the given split", quoted(group))
            }
        }
    }
}

pub(crate) fn leaks(dataset: &Dataset) -> Vec<Leak> {
    let (mut leaks, sizes) = (Vec::new(), dataset.class_sizes());
    if dataset.len() >= MIN_ROWS {
        let columns = features_where(dataset, |column| gives_label_away(column, dataset.labels(), &sizes));
        if !columns.is_empty() {
            leaks.push(Leak::ColumnsTellClass { columns });
        }
    }
    leaks.extend(split_groups(dataset));
    leaks
}

/// The warnings other than leaks.
pub(crate) fn find(dataset: &Dataset) -> Vec<String> {
    let mut warnings = Vec::new();
    let empty = features_where(dataset, |column| column.present().next().is_none());
    if !empty.is_empty() {
        warnings.push(advice_to_drop(&empty, "is empty;", "are empty;"));
    }
    let identifiers = features_where(dataset, |column| dataset.len() >= MIN_ROWS && is_identifier(column));
    if !identifiers.is_empty() {
        warnings.push(advice_to_drop(&identifiers, "looks like an identifier;", "look like identifiers;"));
    }
    warnings.extend(spelled_twice(dataset));
    warnings
}

fn features_where(dataset: &Dataset, test: impl Fn(&Column) -> bool + Sync) -> Vec<String> {
    let features: Vec<&Column> = dataset.features().collect();
    features.par_iter().filter(|column| test(column)).map(|column| column.name.clone()).collect()
}

/// `one` and `several` say what is wrong with one of `columns`, and with more.
fn advice_to_drop(columns: &[String], one: &str, several: &str) -> String {
    match columns {
        [_] => format!("column {} {one} leave it out with `drop` (--drop)", listed(columns)),
        _ => format!("columns {} {several} leave them out with `drop` (--drop)", listed(columns)),
    }
}

fn is_identifier(column: &Column) -> bool {
    let rows = column.values.len();
    if let Some(levels) = &column.levels {
        return levels.len() * 10 >= rows * 9;
    }
    if !column.is_integer() {
        return false;
    }
    let mut values: Vec<f64> = column.present().collect();
    let only_rises = values.is_sorted();
    values.sort_unstable_by(f64::total_cmp);
    values.dedup();
    let name = column.name.to_lowercase();
    let is_called_id = name.split(['_', ' ', '.', '-']).any(|word| word == "id") || column.name.ends_with("Id");
    match values.as_slice() {
        _ if values.len() * 10 < rows * 9 => false,
        // Serial numbers lie close together, or are long and all of about one length; measurements are neither.
        [low, .., high] => {
            is_called_id || only_rises || high - low < 2.0 * rows as f64 || (*low >= 5e4 && column.name == "column_1")
        }
        _ => false,
    }
}

/// Whether a column's categories, ranges or missing cells alone tell every row's class.
fn gives_label_away(column: &Column, labels: &[usize], sizes: &[usize]) -> bool {
    let cells = || column.values.iter().copied().zip(labels.iter().copied());
    let mut missing = vec![0; sizes.len()];
    cells().filter(|(value, _)| value.is_nan()).for_each(|(_, label)| missing[label] += 1);
    if sizes.len() == 2 && (missing == [sizes[0], 0] || missing == [0, sizes[1]]) {
        return true;
    }
    if missing.iter().zip(sizes).any(|(missing, size)| missing * 2 > *size) {
        return false;
    }
    let cells = || cells().filter(|(value, _)| !value.is_nan());
    let mut ranges = vec![(f64::INFINITY, f64::NEG_INFINITY); sizes.len()];
    let are_apart = |ranges: &[(f64, f64)]| {
        let mut seen: Vec<_> = ranges.iter().filter(|range| range.0 <= range.1).collect();
        seen.sort_by(|a, b| a.0.total_cmp(&b.0));
        seen.windows(2).all(|pair| pair[0].1 < pair[1].0)
    };
    // Ranges that overlap stay so, and nearly every column's do within its first rows.
    let stays_apart = |(row, (value, label)): (usize, (f64, usize))| {
        ranges[label] = (ranges[label].0.min(value), ranges[label].1.max(value));
        !row.is_power_of_two() || are_apart(&ranges)
    };
    if column.levels.is_none() && cells().enumerate().all(stays_apart) && are_apart(&ranges) {
        return true;
    }
    // Rare values are pure by chance, so there must be few values for the rarer rows.
    let most_values = (labels.len() - sizes.iter().max().unwrap_or(&0)).max(2 * sizes.len()).min(labels.len() / 5);
    let mut class_of = HashMap::new();
    cells().all(|(value, label)| {
        *class_of.entry(value.to_bits()).or_insert(label) == label && class_of.len() <= most_values
    })
}

fn split_groups(dataset: &Dataset) -> Option<Leak> {
    let groups = dataset.column_with(Role::Group)?;
    let mut sides = vec![None; groups.levels().len()];
    for (row, &group) in groups.values.iter().enumerate() {
        let side = match &dataset.given {
            Given::TestFrom(first) => usize::from(row >= *first),
            Given::Folds(_, folds) => folds[row] as usize,
            Given::Nothing => return None,
        };
        if *sides[group as usize].get_or_insert(side) != side {
            return Some(Leak::GroupOnBothSides { group: groups.levels()[group as usize].clone() });
        }
    }
    None
}

/// Two names that differ only in letter case, spacing or a final full stop. Single letters are taken as codes.
fn near_twins(names: &[String]) -> Option<String> {
    let key = |name: &str| name.trim_end_matches('.').to_lowercase().split_whitespace().collect::<String>();
    let mut seen = HashMap::new();
    names.iter().filter(|name| name.len() > 1).find_map(|name| Some(listed([seen.insert(key(name), name)?, name])))
}

fn spelled_twice(dataset: &Dataset) -> impl Iterator<Item = String> {
    // A second spelling of the positive class would vanish among the rest.
    let is_positive = |name: &&String| dataset.classes().len() == 2 && name.eq_ignore_ascii_case(&dataset.classes()[1]);
    let levels = dataset.target().levels();
    let in_rest = |name: &&String| {
        let level = levels.iter().position(|level| level == *name).unwrap_or(0) as f64;
        dataset.target().values.iter().position(|&value| value == level).is_some_and(|row| dataset.labels()[row] == 0)
    };
    let hidden = levels.iter().filter(is_positive).filter(in_rest);
    let names: Vec<String> = dataset.classes().iter().chain(hidden).cloned().collect();
    let classes = near_twins(&names).map(|pair| {
        format!("classes {pair} may be one class spelled twice; if so, merge them with `labels` (--labels)")
    });
    let categories = dataset.features().filter_map(|column| {
        let (pair, name) = (near_twins(column.levels())?, quoted(&column.name));
        Some(format!("{pair} in column {name} may be one category spelled twice, but were read as two"))
    });
    classes.into_iter().chain(categories.take(5))
}
