//! What the SMOTE family shares: neighbours within a class, and points on the line between two rows.

use rand::{Rng as _, seq::SliceRandom};

use crate::{
    Result,
    method::{Context, Deadline},
    numeric::{Neighbours, Rng, nearest_others},
    preprocess::{Batch, Training},
};

/// `k`, or with a note the number of other rows in `class` if that is less.
pub(super) fn capped(k: usize, train: &Training, class: usize, context: &mut Context) -> usize {
    let others = train.members(class).len() - 1;
    if others < k {
        context.note(format!("k is {others}, since class `{}` has {} rows", train.layout().classes[class], others + 1));
    }
    k.min(others)
}

/// Adds the point `step` of the way from row `from` to row `to`.
pub(super) fn push_between(batch: &mut Batch, train: &Training, from: usize, to: usize, step: f64) {
    push_between_as(batch, train, from, to, step, Some);
}

/// As [`push_between`], recording `number(row)` for each parent. Towards another class, categories stay those of
/// `from`: a category has no half way, so the new row could otherwise be a copy of that class's row under the wrong
/// label.
pub(super) fn push_between_as(
    batch: &mut Batch,
    train: &Training,
    from: usize,
    to: usize,
    step: f64,
    number: impl Fn(usize) -> Option<usize>,
) {
    let point = train.row(from).iter().zip(train.row(to)).map(|(a, b)| a + step * (b - a));
    if train.layout().nominal.is_empty() || train.labels()[from] == train.labels()[to] {
        return batch.push(point, number(from), number(to));
    }
    let mut point: Vec<f64> = point.collect();
    for block in &train.layout().nominal {
        point[block.clone()].copy_from_slice(&train.row(from)[block.clone()]);
    }
    batch.push(point, number(from), number(to));
}

/// For each row of a class, how many of its nearest rows belong to other classes.
pub(super) struct ForeignNeighbours {
    pub counts: Vec<usize>,
    /// The neighbours that were counted: as many as were asked for, or as exist.
    pub k: usize,
}

/// Counts among the `k` nearest rows of each row of `class`.
pub(super) fn foreign_neighbours(
    train: &Training,
    class: usize,
    k: usize,
    deadline: &Deadline,
) -> Result<ForeignNeighbours> {
    let table = train.neighbours_of_class(class, k, deadline)?;
    let foreign = |query| table.of(query).iter().filter(|&&row| train.labels()[row as usize] != class).count();
    let counts = (0..train.members(class).len()).map(foreign).collect();
    Ok(ForeignNeighbours { counts, k: table.k() })
}

/// The rows of every class but `class`.
pub(super) fn outside(train: &Training, class: usize) -> Vec<usize> {
    (0..train.len()).filter(|&row| train.labels()[row] != class).collect()
}

/// A row of one of several groups, by its position there.
#[derive(Clone, Copy)]
pub(super) struct GroupMember {
    pub group: usize,
    pub position: usize,
}

/// Some rows, and the neighbours that SMOTE may pair each with.
pub(super) struct Group {
    pub rows: Vec<usize>,
    partners: Neighbours,
}

impl Group {
    /// All the rows of `class`. If `k` is too large for it, a note says so.
    pub(super) fn of_class(train: &Training, class: usize, k: usize, context: &mut Context) -> Result<Self> {
        let partners = train.neighbours_within_class(class, capped(k, train, class, context), context.deadline())?;
        Ok(Self { rows: train.members(class).to_vec(), partners })
    }

    /// `rows`, each paired with the `k` nearest others among them, or as many as there are.
    pub(super) fn of_rows(train: &Training, rows: Vec<usize>, k: usize, deadline: &Deadline) -> Result<Self> {
        let partners = nearest_others(train.gather(&rows).view(), &Vec::from_iter(0..rows.len()), k, deadline)?;
        Ok(Self { partners: partners.renamed(&rows), rows })
    }

    /// The partners of `rows[seed]`.
    pub(super) fn partners(&self, seed: usize) -> &[u32] {
        self.partners.of(seed)
    }

    /// A random partner of `rows[seed]`; the row itself if it is alone.
    pub(super) fn partner(&self, seed: usize, rng: &mut Rng) -> usize {
        self.partners(seed).choose(rng).map_or(self.rows[seed], |&row| row as usize)
    }

    /// Adds a random point between `rows[seed]` and one of its partners.
    pub(super) fn push_from(&self, seed: usize, batch: &mut Batch, train: &Training, rng: &mut Rng) {
        let partner = self.partner(seed, rng);
        push_between(batch, train, self.rows[seed], partner, rng.r#gen());
    }

    /// As [`push_from`](Self::push_from), from a random seed.
    pub(super) fn push_any(&self, batch: &mut Batch, train: &Training, rng: &mut Rng) {
        self.push_from(rng.gen_range(0..self.rows.len()), batch, train, rng);
    }
}
