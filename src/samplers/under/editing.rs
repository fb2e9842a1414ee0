//! Wilson's editing, pass after pass: removing rows whose neighbours disagree with them.

use super::prelude::*;
use crate::{method::Deadline, numeric::nearest_others};

crate::choice! {
    /// What a row needs from its neighbours to stay.
    pub(crate) enum Agreement { All = "all", Mode = "mode" }
}

crate::parameters! {
    /// What the editing methods take.
    pub(crate) struct Editing with cleaning: CleaningTargets {
        /// Neighbours that judge a row.
        k: usize = 3 => at_least(1), at_most(1000);
        /// all keeps a row only if every neighbour has its class; mode, if its class wins their vote.
        agreement: Agreement = Agreement::All;
    }
}

/// The rows that are left, and their nearest neighbours among them.
pub(super) struct Survivors<'a> {
    train: &'a Training,
    editing: &'a Editing,
    pub rows: Vec<usize>,
    is_left: Vec<bool>,
    /// `stride` neighbours a row, nearest first. They can include rows that have gone.
    lists: Vec<u32>,
    stride: usize,
}

impl<'a> Survivors<'a> {
    /// Lists `spare` more neighbours than `k`, so that later passes seldom have to search again.
    pub(super) fn new(train: &'a Training, editing: &'a Editing, spare: usize, deadline: &Deadline) -> Result<Self> {
        let table = train.neighbours(editing.k + spare, deadline)?;
        let lists = (0..train.len()).flat_map(|row| table.of(row)).copied().collect();
        Ok(Self {
            train,
            editing,
            rows: (0..train.len()).collect(),
            is_left: vec![true; train.len()],
            lists,
            stride: table.k(),
        })
    }

    pub(super) fn sizes(&self) -> Vec<usize> {
        let mut sizes = vec![0; self.train.class_count()];
        for &row in &self.rows {
            sizes[self.train.labels()[row]] += 1;
        }
        sizes
    }

    /// Judges every target row at once by its `k` nearest. Returns whether any went.
    pub(super) fn edit(&mut self, k: usize, deadline: &Deadline) -> Result<bool> {
        let labels = self.train.labels();
        let targets = self.editing.cleaning.targets(self.train, &self.sizes())?;
        let k = k.min(self.rows.len().saturating_sub(1));
        let lacks_neighbours = |row: usize| targets[labels[row]] && self.neighbours(row).take(k).count() < k;
        let places: Vec<usize> = (0..self.rows.len()).filter(|&place| lacks_neighbours(self.rows[place])).collect();
        self.search_again(&places, deadline)?;

        let stays = |&row: &usize| {
            if !targets[labels[row]] {
                return true;
            }
            let mut judges = self.neighbours(row).take(k).map(|neighbour| labels[neighbour]);
            match self.editing.agreement {
                Agreement::All => judges.all(|label| label == labels[row]),
                Agreement::Mode => vote(judges) == Some(labels[row]),
            }
        };
        let (left, gone): (Vec<usize>, Vec<usize>) = self.rows.iter().copied().partition(stays);
        for &row in &gone {
            self.is_left[row] = false;
        }
        self.rows = left;
        Ok(!gone.is_empty())
    }

    /// Whether a class has vanished or, unless `may_shrink_below`, has become smaller than the first minority.
    pub(super) fn has_gone_too_far(&self, may_shrink_below: bool) -> bool {
        let first = self.train.class_sizes();
        let now = self.sizes();
        let minority = smallest_class(&first);
        let is_too_small =
            |class: usize| now[class] == 0 || !may_shrink_below && class != minority && now[class] < first[minority];
        (0..first.len()).any(|class| first[class] > 0 && is_too_small(class))
    }

    /// The rows that are left, class by class.
    pub(super) fn finish(mut self, context: &mut Context) -> Result<Training> {
        self.rows.sort_by_key(|&row| self.train.labels()[row]);
        keep(self.train, self.rows, context)
    }

    fn neighbours(&self, row: usize) -> impl Iterator<Item = usize> + Clone {
        let list = self.lists[row * self.stride..][..self.stride].iter().map(|&neighbour| neighbour as usize);
        list.filter(move |&neighbour| neighbour != row && self.is_left[neighbour])
    }

    fn search_again(&mut self, places: &[usize], deadline: &Deadline) -> Result<()> {
        if places.is_empty() {
            return Ok(());
        }
        let survivors = self.train.gather(&self.rows);
        let table = nearest_others(survivors.view(), places, self.stride, deadline)?.renamed(&self.rows);
        for (query, &place) in places.iter().enumerate() {
            let row = self.rows[place];
            let found = table.of(query);
            let list = &mut self.lists[row * self.stride..][..self.stride];
            // A list that comes up short is padded with the row itself, which `neighbours` skips.
            list.fill(row as u32);
            list[..found.len()].copy_from_slice(found);
        }
        Ok(())
    }
}
