//! What the results call an entry that has a `name`, or that is a Python class.

use serde_json::Value;

use super::entry::MethodEntry;
use crate::method::{Keywords, Method, Parameter};

/// A parameter or a keyword argument, and its value as text.
type Setting = (String, String);

/// The labels of one entry's grid.
pub(super) struct Labels {
    stem: String,
    /// Whether the stem is the user's own, so that it need not be followed by what the points have in common.
    is_named: bool,
    points: Vec<Vec<Setting>>,
    /// Each setting's name, with the different values that it takes.
    axes: Vec<(String, Vec<String>)>,
}

impl Labels {
    /// `None` for an entry that goes by its method's name and parameters.
    pub(super) fn of<T>(entry: &MethodEntry, points: &[MethodEntry], methods: &[Method<T>]) -> Option<Self> {
        let mut points: Vec<Vec<Setting>> = points.iter().map(|point| settings(point, methods)).collect();
        let class = points[0].iter().find(|(name, _)| name == "class" && methods[entry.method].name() == "python");
        let class = class.filter(|&class| points.iter().all(|point| point.contains(class))).cloned();
        let stem = entry.name.clone().or_else(|| Some(class.as_ref()?.1.rsplit('.').next()?.to_owned()))?;

        let mut axes: Vec<(String, Vec<String>)> = Vec::new();
        for point in &mut points {
            point.retain(|setting| Some(setting) != class.as_ref());
            for (name, value) in point.iter() {
                match axes.iter_mut().find(|axis| axis.0 == *name) {
                    Some(axis) if axis.1.contains(value) => {}
                    Some(axis) => axis.1.push(value.clone()),
                    None => axes.push((name.clone(), vec![value.clone()])),
                }
            }
        }
        Some(Self { stem, is_named: entry.name.is_some(), points, axes })
    }

    /// Such as `Mine(alpha=0.1)`.
    pub(super) fn of_point(&self, position: usize) -> String {
        let varies = |name: &String| self.axes.iter().any(|axis| axis.0 == *name && axis.1.len() > 1);
        let shown = self.points[position].iter().filter(|(name, _)| !self.is_named || varies(name));
        self.followed_by(shown.map(|(name, value)| format!("{name}={value}")).collect())
    }

    /// For the whole grid, when it is searched.
    pub(super) fn of_grid(&self) -> String {
        let shown = self.axes.iter().filter(|_| !self.is_named);
        self.followed_by(shown.map(|(name, values)| format!("{name}={}", values.join("|"))).collect())
    }

    fn followed_by(&self, settings: Vec<String>) -> String {
        if settings.is_empty() { self.stem.clone() } else { format!("{}({})", self.stem, settings.join(", ")) }
    }
}

/// Whether `entry` is the sampler or filter `none`, under any name.
pub(crate) fn does_nothing(entry: &Value) -> bool {
    entry == "none" || entry.get("none").is_some_and(|settings| settings["then"].is_null())
}

fn settings<T>(point: &MethodEntry, methods: &[Method<T>]) -> Vec<Setting> {
    let mut settings = Vec::new();
    for (index, values) in &point.axes {
        match (methods[point.method].parameters()[*index].name.as_str(), &values[0]) {
            (Keywords::PARAMETER, Value::Object(keywords)) => {
                for (keyword, value) in keywords {
                    let shown =
                        if value.is_null() { "None".into() } else { Parameter::show(value.get(0).unwrap_or(value)) };
                    settings.push((keyword.clone(), shown));
                }
            }
            (name, value) => settings.push((name.to_owned(), Parameter::show(value))),
        }
    }
    for next in &point.then {
        settings.push(("then".to_owned(), next.label(methods, &[])));
    }
    settings
}
