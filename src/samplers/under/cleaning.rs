//! What under-samplers and cleaners share: which classes lose rows, votes, and the rows that are left.

use serde_json::{Value, json};

use crate::{
    Error, Result,
    error::unknown,
    method::{Context, Parameter, ParameterValue},
    numeric::{first_largest, smallest_class},
    preprocess::Training,
};

crate::choice! {
    /// Classes, by their sizes.
    pub(crate) enum BySize { NotMinority = "not_minority", Majority = "majority", NotMajority = "not_majority", All = "all" }
}

/// The classes that a cleaner may take rows from.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Clean {
    BySize(BySize),
    Only(Vec<String>),
}

impl ParameterValue for Clean {
    fn expected() -> String {
        format!("{}, or {{only: [CLASS, …]}}", BySize::expected())
    }
    fn schema() -> Value {
        let only = json!({"type": "object", "properties": {"only": {"type": "array"}}, "additionalProperties": false});
        json!({"anyOf": [BySize::schema(), only]})
    }
    fn parse(value: &Value) -> Option<Self> {
        match value.as_object().filter(|map| map.len() == 1) {
            Some(map) => Some(Self::Only(map.get("only")?.as_array()?.iter().map(Parameter::show).collect())),
            None => BySize::parse(value).map(Self::BySize),
        }
    }
    fn to_value(&self) -> Value {
        match self {
            Self::BySize(choice) => choice.to_value(),
            Self::Only(classes) => json!({"only": classes}),
        }
    }
}

crate::parameters! {
    /// What every cleaner takes.
    pub(crate) struct CleaningTargets {
        /// The classes that may lose rows.
        clean: Clean = Clean::BySize(BySize::NotMinority);
    }
}

impl CleaningTargets {
    /// Whether each class may lose rows. Among classes of one size, the lowest label is the minority or the majority.
    pub(crate) fn targets(&self, train: &Training, sizes: &[usize]) -> Result<Vec<bool>> {
        let classes = &train.layout().classes;
        let by_size = match &self.clean {
            Clean::BySize(by_size) => by_size,
            Clean::Only(named) => {
                if let Some(name) = named.iter().find(|name| !classes.contains(name)) {
                    return Err(Error::input(format!("in `clean`: {}", unknown("class", name, classes))));
                }
                return Ok(classes.iter().map(|class| named.contains(class)).collect());
            }
        };
        let largest = first_largest(sizes.iter().map(|&size| size as f64));
        let is_target = |class| match by_size {
            BySize::NotMinority => class != smallest_class(sizes),
            BySize::Majority => class == largest,
            BySize::NotMajority => class != largest,
            BySize::All => true,
        };
        Ok((0..sizes.len()).map(is_target).collect())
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
