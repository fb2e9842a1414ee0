//! Dividing rows into training, validation and test sides.

use super::{Dataset, column::quoted, dataset::Given, limits, roles::Role, stratify::Units};
use crate::{Error, Result, numeric::Seed};

const SPLIT_COPIES: &str = "; if equal rows are separate observations, set `duplicates: split` (--duplicates)";

/// How rows are split. A data set that brings its own test file or folds keeps them.
#[derive(Debug, Clone, PartialEq)]
pub struct Protocol {
    /// The number of stratified folds.
    pub folds: usize,
    /// How often the split is drawn anew.
    pub repeats: usize,
    /// The share of rows to test on, once, in place of folds.
    pub holdout: Option<f64>,
    /// The share of training rows to set aside before sampling.
    pub validation: Option<f64>,
}

impl Default for Protocol {
    fn default() -> Self {
        Self { folds: 5, repeats: 1, holdout: None, validation: None }
    }
}

/// Which rows of a data set train, validate and test, each in data set order.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Split {
    pub(super) training: Vec<u32>,
    pub(super) validation: Vec<u32>,
    pub(super) test: Vec<u32>,
}

impl Dataset {
    /// The number of splits in one repeat, or why the protocol cannot be used on these rows.
    pub fn fold_count(&self, protocol: &Protocol) -> Result<usize> {
        limits::check_dense(self.len(), self.encoded_width()).map_err(|error| error.at(&self.name))?;
        self.splits(protocol, Seed(0)).map(|splits| splits.len())
    }

    /// The splits of one repeat.
    pub fn splits(&self, protocol: &Protocol, seed: Seed) -> Result<Vec<Split>> {
        self.draw_splits(protocol, seed).map_err(|error| error.at(&self.name))
    }

    /// Folds within a split's training rows, which keep its validation rows. A small class makes them fewer.
    pub fn inner_splits(&self, split: &Split, folds: usize, seed: Seed) -> Result<Vec<Split>> {
        let units = self.units(&split.training);
        let folds = folds.min(units.scarcest().1).max(2);
        self.check_supply(&units, folds, "inner folds of the training rows")?;
        let parts = units.folds(folds, seed);
        let inner =
            |fold| Split { validation: split.validation.clone(), ..self.split_off(&split.training, &parts, fold) };
        Ok((0..folds).map(inner).collect())
    }

    /// Why some split's training rows have no inner folds, if so.
    pub(crate) fn check_inner_splits(&self, protocol: &Protocol) -> Result<()> {
        self.splits(protocol, Seed(0))?.iter().try_for_each(|split| self.inner_splits(split, 2, Seed(0)).map(drop))
    }

    /// The fewest groups that any class is in. Without a group column, each row is a group.
    pub(crate) fn fewest_groups(&self) -> usize {
        self.units(&self.whole().training).scarcest().1
    }

    /// The split in which every row trains.
    pub fn whole(&self) -> Split {
        Split { training: (0..self.len() as u32).collect(), validation: Vec::new(), test: Vec::new() }
    }

    fn draw_splits(&self, protocol: &Protocol, seed: Seed) -> Result<Vec<Split>> {
        let rows = self.whole().training;
        let mut splits = match (&self.given, protocol.holdout) {
            (Given::TestFrom(first), _) => {
                let parts: Vec<u32> = (0..rows.len()).map(|row| u32::from(row >= *first)).collect();
                vec![self.split_off(&rows, &parts, 1)]
            }
            (Given::Folds(count, folds), _) => {
                if !(2..=100).contains(count) {
                    return Err(Error::input(format!("the `fold` column gives {count} folds; it must give 2 to 100")));
                }
                (0..*count).map(|fold| self.split_off(&rows, folds, fold)).collect()
            }
            (Given::Nothing, Some(share)) => vec![self.set_aside(&rows, share, "holdout", seed)?],
            (Given::Nothing, None) => {
                if protocol.folds < 2 {
                    return Err(Error::input("`folds` must be at least 2; for a single split, set `holdout`"));
                }
                let units = self.units(&rows);
                self.check_supply(&units, protocol.folds, &format!("{} folds", protocol.folds))?;
                let parts = units.folds(protocol.folds, seed);
                (0..protocol.folds).map(|fold| self.split_off(&rows, &parts, fold)).collect()
            }
        };
        for (fold, split) in splits.iter_mut().enumerate() {
            self.check_sides(split, fold)?;
            if let Some(share) = protocol.validation {
                let aside =
                    self.set_aside(&split.training, share, "validation", seed.child("validation").child(fold))?;
                (split.training, split.validation) = (aside.training, aside.test);
            }
        }
        Ok(splits)
    }

    fn set_aside(&self, rows: &[u32], share: f64, key: &str, seed: Seed) -> Result<Split> {
        if !(share > 0.0 && share < 1.0) {
            return Err(Error::input(format!("`{key}` must be above 0 and below 1, not {share}")));
        }
        let units = self.units(rows);
        self.check_supply(&units, 2, &format!("both sides of the `{key}` split"))?;
        Ok(self.split_off(rows, &units.set_aside(share, seed), 1))
    }

    /// Tests on those of `rows` whose part is `tested`, and trains on the others. Groups and given splits can part
    /// copies, and then a test row's copies are not trained on.
    fn split_off(&self, rows: &[u32], parts: &[u32], tested: usize) -> Split {
        let mut split = Split { training: Vec::new(), validation: Vec::new(), test: Vec::new() };
        for (&row, &part) in rows.iter().zip(parts) {
            if part as usize == tested { split.test.push(row) } else { split.training.push(row) }
        }
        if let Some(first_copy) = &self.repeats().first_copy {
            let mut is_tested = vec![false; self.len()];
            for &row in &split.test {
                is_tested[first_copy[row as usize] as usize] = true;
            }
            split.training.retain(|&row| !is_tested[first_copy[row as usize] as usize]);
        }
        split
    }

    /// What is dealt whole: the user's groups, else sets of copies, else rows.
    fn units<'a>(&'a self, rows: &'a [u32]) -> Units<'a> {
        let units = Units::new(rows, self.labels(), self.classes().len());
        match (self.column_with(Role::Group), &self.repeats().first_copy) {
            (Some(groups), _) => units.grouped_by(|row| groups.values[row] as u32),
            (None, Some(first_copy)) => units.grouped_by(|row| first_copy[row]),
            (None, None) => units,
        }
    }

    fn check_supply(&self, units: &Units, parts: usize, purpose: &str) -> Result<()> {
        let (class, supply) = units.scarcest();
        if supply >= parts {
            return Ok(());
        }
        let plural = if supply == 1 { "" } else { "s" };
        let has = match self.column_with(Role::Group) {
            Some(_) => format!("is in {supply} group{plural}"),
            None if supply < units.size_of(class) => format!("has {supply} different row{plural}"),
            None => format!("has {supply} row{plural}"),
        };
        let mut remedy = match supply {
            0 | 1 => "merge it into another class with `labels` (--labels), or add rows".to_owned(),
            _ => format!("set `folds: {supply}` or fewer in `protocol`"),
        };
        if self.column_with(Role::Group).is_none() && units.size_of(class) >= parts {
            remedy += SPLIT_COPIES;
        }
        Err(Error::input(format!("class {} {has}, too few for {purpose}; {remedy}", quoted(&self.classes()[class]))))
    }

    /// A given split can leave a class out of training, and a model cannot learn what it never saw.
    fn check_sides(&self, split: &Split, fold: usize) -> Result<()> {
        let mut is_trained = vec![false; self.classes().len()];
        split.training.iter().for_each(|&row| is_trained[self.labels()[row as usize]] = true);
        match is_trained.iter().position(|trained| !trained) {
            Some(class) => Err(Error::input(format!(
                "fold {fold} has no training row of class {}; spread the class over more folds{}",
                quoted(&self.classes()[class]),
                if self.repeats().first_copy.is_some() { SPLIT_COPIES } else { "" }
            ))),
            None if split.test.is_empty() => Err(Error::input(format!("fold {fold} has no labelled test rows"))),
            None => Ok(()),
        }
    }
}
