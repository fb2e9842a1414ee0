//! imbalanced-learn's `sampling_strategy`.

use std::collections::BTreeMap;

use pyo3::prelude::*;

use crate::error::InputError;

/// Classes are given by position.
#[derive(FromPyObject)]
pub(crate) enum Strategy {
    Named(String),
    Ratio(f64),
    Counts(BTreeMap<usize, i64>),
    Classes(Vec<usize>),
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Over,
    Under,
    Clean,
}

/// The classes that `strategy` aims at, each with the size that it is to have. A cleaner ignores the sizes.
#[pyfunction]
pub(crate) fn class_targets(
    sampling_type: &str,
    strategy: Strategy,
    sizes: Vec<usize>,
    names: Vec<String>,
) -> PyResult<BTreeMap<usize, usize>> {
    let kind = match sampling_type {
        "over-sampling" => Kind::Over,
        "under-sampling" => Kind::Under,
        _ => Kind::Clean,
    };
    targets(kind, strategy, &sizes, &names).map_err(|why| InputError::new_err(format!("`sampling_strategy` {why}")))
}

fn targets(
    kind: Kind,
    strategy: Strategy,
    sizes: &[usize],
    names: &[String],
) -> Result<BTreeMap<usize, usize>, String> {
    let classes = 0..sizes.len();
    // Of classes that tie, the first.
    let minority = classes.clone().min_by_key(|&class| sizes[class]).ok_or("has no class to aim at")?;
    let majority = classes.clone().rev().max_by_key(|&class| sizes[class]).unwrap_or(minority);
    let even = if kind == Kind::Over { sizes[majority] } else { sizes[minority] };

    let wanted: Vec<(usize, i64)> = match (strategy, kind) {
        (Strategy::Named(name), _) => {
            let chosen: Vec<usize> = match (name.as_str(), kind) {
                ("all", _) => classes.collect(),
                ("not majority", _) | ("auto", Kind::Over) => classes.filter(|&class| class != majority).collect(),
                ("not minority" | "auto", _) => classes.filter(|&class| class != minority).collect(),
                ("minority", Kind::Over) => vec![minority],
                ("majority", Kind::Under | Kind::Clean) => vec![majority],
                _ => {
                    let one = if kind == Kind::Over { "minority" } else { "majority" };
                    return Err(format!(
                        "must be 'auto', '{one}', 'not minority', 'not majority' or 'all', not '{name}'"
                    ));
                }
            };
            chosen.into_iter().map(|class| (class, even as i64)).collect()
        }
        (Strategy::Classes(listed), Kind::Clean) => listed.into_iter().map(|class| (class, even as i64)).collect(),
        (_, Kind::Clean) => {
            return Err("of a cleaner must be a word or a list of classes: it cannot aim for a size".into());
        }
        (Strategy::Classes(_), _) => return Err("can be a list only for a cleaner; give a dict of sizes".into()),
        (Strategy::Ratio(_), _) if sizes.len() != 2 => {
            return Err("can be a number only for two classes; give a dict of sizes".into());
        }
        (Strategy::Ratio(ratio), _) if !(ratio > 0.0 && ratio <= 1.0) => {
            return Err(format!("must be above 0 and at most 1, not {ratio}"));
        }
        (Strategy::Ratio(ratio), Kind::Over) => vec![(1 - majority, (even as f64 * ratio) as i64)],
        (Strategy::Ratio(ratio), _) => vec![(1 - minority, (even as f64 / ratio) as i64)],
        (Strategy::Counts(counts), _) => counts.into_iter().collect(),
    };

    for &(class, size) in &wanted {
        let (name, present) = (&names[class], sizes[class] as i64);
        if kind == Kind::Over && size < present {
            return Err(format!(
                "asks for {size} rows of class {name}, which has {present}; an over-sampler removes none"
            ));
        }
        if kind == Kind::Under && !(1..=present).contains(&size) {
            return Err(format!(
                "asks for {size} rows of class {name}; an under-sampler keeps from 1 to its {present}"
            ));
        }
    }
    Ok(wanted.into_iter().map(|(class, size)| (class, size as usize)).collect())
}
