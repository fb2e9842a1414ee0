//! What under-samplers and cleaners share: which classes lose rows, votes, and the rows that are left.

use crate::{Result, method::Context, numeric::smallest_class, preprocess::Training};

crate::choice! {
    /// The classes that a cleaner may take rows from.
    pub(crate) enum Clean { NotMinority = "not_minority", Majority = "majority", All = "all" }
}

crate::parameters! {
    /// What every cleaner takes.
    pub(crate) struct CleaningTargets {
        /// The classes that may lose rows.
        clean: Clean = Clean::NotMinority;
    }
}

impl CleaningTargets {
    /// Whether each class may lose rows. Among classes of one size, the lowest label is the minority or the majority.
    pub(crate) fn targets(&self, sizes: &[usize]) -> Vec<bool> {
        let largest = crate::numeric::first_largest(sizes.iter().map(|&size| size as f64));
        let is_target = |class| match self.clean {
            Clean::NotMinority => class != smallest_class(sizes),
            Clean::Majority => class == largest,
            Clean::All => true,
        };
        (0..sizes.len()).map(is_target).collect()
    }
}

/// The commonest of `labels`, the lowest if several tie.
pub(super) fn vote(labels: impl Iterator<Item = usize> + Clone) -> Option<usize> {
    let votes_for = |label: usize| labels.clone().filter(|&other| other == label).count();
    labels.clone().min_by_key(|&label| (std::cmp::Reverse(votes_for(label)), label))
}

/// The rows at `kept`. A class that vanishes is noted; if no second class were left, the vanished ones stay whole.
pub(super) fn keep(train: &Training, mut kept: Vec<usize>, context: &mut Context) -> Result<Training> {
    let mut survives = vec![false; train.class_count()];
    for &row in &kept {
        survives[train.labels()[row]] = true;
    }
    for class in (0..survives.len()).filter(|&class| !survives[class] && !train.members(class).is_empty()) {
        let loss = format!("cleaning removes all of class `{}`", train.layout().classes[class]);
        if survives.iter().filter(|&&survives| survives).count() < 2 {
            context.fall_back("the class uncleaned", loss)?;
            kept.extend(train.members(class));
        } else {
            context.note(loss);
        }
    }
    Ok(train.select(&kept))
}

/// The rows that `choose(class, size)` picks of each class that has to shrink, and the other classes whole.
pub(super) fn class_by_class(
    train: &Training,
    sizes: &[usize],
    mut choose: impl FnMut(usize, usize) -> Result<Vec<usize>>,
) -> Result<Training> {
    let mut kept = Vec::new();
    for (class, &size) in sizes.iter().enumerate() {
        if size < train.members(class).len() {
            kept.extend(choose(class, size)?);
        } else {
            kept.extend(train.members(class));
        }
    }
    Ok(train.select(&kept))
}
