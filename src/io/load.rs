//! From a source and its options to a data set.

use std::path::{Path, PathBuf};

use bytes::Bytes;
use rayon::prelude::*;

use super::{
    infer::{Settled, settle},
    openml::{Fetched, OpenMl},
    read::{self, RawTable, Request},
    shipped,
    source::{Partitions, name_parts},
};
use crate::{
    Error, Result,
    data::{
        Dataset, DatasetOptions, DatasetParts, Format, Given, Source, Table,
        classes::{Classes, retain},
        column::{listed, quoted},
        roles::{Declared, Role},
    },
    error::contain_panic,
    numeric::Seed,
};

/// One file's worth of rows.
enum Part<'a> {
    File(PathBuf),
    Bytes { name: String, bytes: Bytes },
    Table { name: String, table: &'a Table },
}

impl Part<'_> {
    fn name(&self) -> String {
        match self {
            Self::File(path) => path.display().to_string(),
            Self::Bytes { name, .. } | Self::Table { name, .. } => name.clone(),
        }
    }

    fn read(&self, request: &Request) -> Result<RawTable> {
        let bytes = match self {
            Self::File(path) => read::file_bytes(path)?,
            Self::Bytes { bytes, .. } => bytes.clone(),
            Self::Table { name, table } => return read::from_table(table, request).map_err(|error| error.at(name)),
        };
        let table = contain_panic(|| read::read(bytes, request));
        table.map_err(|error| Error::input(error).at(self.name()))
    }
}

/// Everything that a data set is read from.
pub(super) struct Inputs<'a> {
    name: String,
    source: Source,
    parts: Vec<Part<'a>>,
    partitions: Option<Partitions>,
    declared: Option<Declared>,
}

impl Dataset {
    /// Reads a data file.
    pub fn read(path: impl AsRef<Path>, options: &DatasetOptions) -> Result<Self> {
        load(&Source::Path(path.as_ref().to_owned()), options, Seed(0))
    }

    /// Takes a table in memory as a data set. `options` say which column is the target, as they do for a file.
    pub fn from_table(name: &str, table: &Table, options: &DatasetOptions) -> Result<Self> {
        Inputs::of(name, Source::Memory, Part::Table { name: name.to_owned(), table }).load_with_test(options, Seed(0))
    }
}

/// Reads a data set. The seed is the run's, from which the rows of `classes: {keep: …}` are drawn.
pub(crate) fn load(source: &Source, options: &DatasetOptions, seed: Seed) -> Result<Dataset> {
    let with_family = options.test.is_none() && options.fold.is_none();
    Inputs::from_source(source, with_family)?.load_with_test(options, seed)
}

/// Like [`load`], but a KEEL partition is read by itself, without its family's test rows.
pub(crate) fn load_alone(source: &Source, options: &DatasetOptions, seed: Seed) -> Result<Dataset> {
    Inputs::from_source(source, false)?.load_with_test(options, seed)
}

impl<'a> Inputs<'a> {
    fn of(name: &str, source: Source, part: Part<'a>) -> Self {
        Self { name: name.to_owned(), source, parts: vec![part], partitions: None, declared: None }
    }

    fn from_source(source: &Source, with_family: bool) -> Result<Self> {
        let inputs = match source {
            Source::Shipped(name) => Self::in_memory(name, shipped::bytes(name)?),
            Source::Path(path) => Self::of_file(path, with_family),
            Source::OpenMl(id) => Self::fetched(OpenMl::from_environment()?.fetch(*id)?),
            Source::Memory => return Err(Error::input("a table in memory cannot be read again")),
        };
        Ok(Self { source: source.clone(), ..inputs })
    }

    pub(super) fn in_memory(name: &str, bytes: Bytes) -> Self {
        Self::of(name, Source::Memory, Part::Bytes { name: name.to_owned(), bytes })
    }

    pub(super) fn fetched(Fetched { name, file, declared }: Fetched) -> Self {
        Self { declared: Some(declared), ..Self::of(&name, Source::Path(file.clone()), Part::File(file)) }
    }

    fn of_file(path: &Path, with_family: bool) -> Self {
        let mut inputs = Self::of(&name_parts(path).0, Source::Path(path.to_owned()), Part::File(path.to_owned()));
        if let Some(family) = Partitions::of(path).filter(|_| with_family) {
            inputs.name.clone_from(&family.name);
            inputs.parts = (1..=family.folds).map(|fold| Part::File(family.file(fold, "tst"))).collect();
            inputs.partitions = Some(family);
        }
        inputs
    }

    fn load_with_test(mut self, options: &DatasetOptions, seed: Seed) -> Result<Dataset> {
        if options.test.is_some() && options.fold.is_some() {
            return Err(Error::input("`test` and `fold` each fix the split; keep one of them").at(self.name));
        }
        self.parts.extend(options.test.clone().map(Part::File));
        self.load(options, seed.child("keep"))
    }

    pub(super) fn load(&self, options: &DatasetOptions, seed: Seed) -> Result<Dataset> {
        let mut as_text = Vec::new();
        loop {
            let request = Request { options, declared: self.declared.as_ref(), as_text: &as_text, first: None };
            match self.attempt(&request, seed)? {
                Ok(dataset) => return Ok(dataset),
                Err(mixed) => as_text.extend(mixed),
            }
        }
    }

    /// All the parts as one table, and the row at which each ends.
    fn read(&self, request: &Request) -> Result<(RawTable, Vec<usize>)> {
        let mut table = self.parts[0].read(request)?;
        let mut ends = vec![table.lines.len()];
        for part in &self.parts[1..] {
            let more = part.read(&Request { first: Some(&table), ..*request })?;
            // A sparse test file can use indices that the training file does not.
            if table.format == Format::Libsvm && more.columns.len() > table.columns.len() {
                table = table.widened_to(&more)?;
            }
            table.append(more);
            ends.push(table.lines.len());
        }
        let Some(family) = &self.partitions else { return Ok((table, ends)) };
        for fold in 0..family.folds {
            let training = Part::File(family.file(fold + 1, "tra"));
            let found = training.read(&Request { first: Some(&table), ..*request })?.lines.len();
            let expected = table.lines.len() - (ends[fold] - fold.checked_sub(1).map_or(0, |before| ends[before]));
            if found != expected {
                return Err(Error::input(format!(
                    "{} has {found} rows, but the other folds' test files hold {expected}, so these are not \
                     partitions of one data set; give each pair as a file with its `test` (--test)",
                    training.name()
                )));
            }
        }
        Ok((table, ends))
    }

    /// The data set, or the columns that must be read again as text.
    fn attempt(&self, request: &Request, seed: Seed) -> Result<Result<Dataset, Vec<usize>>> {
        let options = request.options;
        let (mut table, ends) = self.read(request)?;
        for column in &mut table.columns {
            column.mark_missing_words(&options.missing);
        }
        let lines = std::mem::take(&mut table.lines);
        let part_of = |file_row: u32| ends.partition_point(|&end| end <= file_row as usize);
        let place =
            |row: u32| format!("{}, {} {}", self.parts[part_of(row)].name(), table.format.unit(), lines[row as usize]);
        let in_file = |error: Error| error.at(self.parts[0].name());

        let target = table.columns.iter().find(|column| column.role == Role::Target).expect("roles include a target");
        let (mut file_rows, unlabelled): (Vec<u32>, Vec<u32>) =
            (0..lines.len() as u32).partition(|&row| target.cells.word_at(row as usize).is_some());
        let words = file_rows.iter().filter_map(|&row| target.cells.word_at(row as usize)).collect();
        let mut classes = Classes::new(&target.cells.words, words, &options.labels).map_err(in_file)?;
        if let Some(objection) = classes.objection() {
            return Err(in_file(unfit_target(&table, &target.name, &objection)));
        }
        if options.test.is_some() {
            let first_test = file_rows.partition_point(|&row| part_of(row) == 0);
            classes.check_test_classes(first_test).map_err(|error| error.at(self.parts[1].name()))?;
        }
        let mut notes = std::mem::take(&mut table.notes);
        if let Some(&first) = unlabelled.first() {
            notes.push(format!("rows with no label were skipped: {}, the first at {}", unlabelled.len(), place(first)));
        }
        retain(&mut file_rows, &classes.thin(&options.keep, seed).map_err(in_file)?);
        classes.choose_positive(options.positive.as_deref()).map_err(in_file)?;

        if file_rows.len() < lines.len() {
            let mut stays = vec![false; lines.len()];
            file_rows.iter().for_each(|&row| stays[row as usize] = true);
            table.columns.par_iter_mut().for_each(|column| retain(&mut column.cells.stored, &stays));
        }
        let has_header = table.columns.iter().any(|column| column.is_named);
        let is_margin =
            |c: &read::RawColumn| !c.is_named && c.cells.words.is_empty() && c.cells.stored.iter().all(|v| v.is_nan());
        let roles: Vec<Role> = table
            .columns
            .iter()
            .map(|c| if c.role.is_feature() && is_margin(c) { Role::Dropped } else { c.role })
            .collect();
        let place = |row: usize| place(file_rows[row]);
        let settled: Vec<Result<Settled>> = table.columns.into_par_iter().map(|raw| settle(raw, &place)).collect();
        let (mut columns, mut mixed) = (Vec::new(), Vec::new());
        for (position, settled) in settled.into_iter().enumerate() {
            match settled? {
                Settled::Typed(column) => columns.push(column),
                Settled::Mixed => mixed.push(position),
            }
        }
        if !mixed.is_empty() {
            return Ok(Err(mixed));
        }
        for &position in request.as_text.iter().filter(|&&position| roles[position].is_feature()) {
            notes.push(format!(
                "column {} mixes numbers and words, and was read as categories",
                quoted(&columns[position].name)
            ));
        }

        let mut given = match &self.partitions {
            Some(family) => Given::Folds(family.folds, file_rows.iter().map(|&row| part_of(row) as u32).collect()),
            None if options.test.is_some() => Given::TestFrom(file_rows.partition_point(|&row| part_of(row) == 0)),
            None => Given::Nothing,
        };
        for (column, role) in columns.iter().zip(&roles).filter(|(_, role)| matches!(role, Role::Group | Role::Fold)) {
            if let Some(row) = column.values.iter().position(|value| value.is_nan()) {
                let (place, name, role) = (place(row), quoted(&column.name), role.name());
                return Err(Error::input(format!("{place}, column {name}: the row has no {role}; give every row one")));
            }
            if *role == Role::Fold {
                given = Given::Folds(column.levels().len(), column.values.iter().map(|&fold| fold as u32).collect());
            }
        }
        if !roles.iter().any(|role| role.is_feature()) {
            return Err(in_file(Error::input("no column is left to be a feature")));
        }
        let (name, format) = (options.name.clone().unwrap_or_else(|| self.name.clone()), table.format);
        Ok(Ok(Dataset::new(DatasetParts {
            name,
            source: self.source.clone(),
            options: options.clone(),
            format,
            has_header,
            columns,
            roles,
            classes,
            file_rows,
            given,
            notes,
            files: self.files(),
        })))
    }

    fn files(&self) -> Vec<PathBuf> {
        let read =
            self.parts.iter().filter_map(|part| if let Part::File(path) = part { Some(path.clone()) } else { None });
        let training =
            self.partitions.iter().flat_map(|family| (1..=family.folds).map(|fold| family.file(fold, "tra")));
        read.chain(training).collect()
    }
}

fn unfit_target(table: &RawTable, name: &str, objection: &str) -> Error {
    let has_few_values = |column: &&read::RawColumn| {
        let mut distinct = std::collections::HashSet::new();
        let all_fit = column.cells.stored.iter().all(|value| !distinct.insert(value.to_bits()) || distinct.len() <= 30);
        all_fit && distinct.len() >= 2 && column.role != Role::Target
    };
    let candidates = listed(table.columns.iter().filter(has_few_values).map(|column| &column.name));
    let hint = if candidates.is_empty() { String::new() } else { format!(" (few values are in {candidates})") };
    Error::input(format!(
        "the target column {} {objection}; set `target` (--target) to the column of classes{hint}",
        quoted(name)
    ))
}
