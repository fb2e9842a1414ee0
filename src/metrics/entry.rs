//! A metric as an entry in a spec: a name, or a name with its parameters.

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::metric::{Metric, MetricParameter};
use crate::{
    error::unknown,
    method::{Parameter, ParameterValue},
};

impl Metric {
    /// The name of every metric in a spec.
    pub(crate) fn names() -> impl Iterator<Item = &'static str> + Clone {
        Self::ALL.iter().chain(Self::EXAMPLES).map(|metric| metric.definition().name)
    }

    /// Its entry as a person would type it, such as `f_beta: 2`.
    pub(crate) fn entry_text(self) -> String {
        let (name, entry) = (self.definition().name, json!(self));
        match entry.get(name) {
            Some(parameters) => format!("{name}: {}", Parameter::show(parameters)),
            None => name.to_owned(),
        }
    }

    /// Reads an entry, or says what is wrong with it.
    pub(crate) fn from_entry(entry: &Value) -> Result<Self, String> {
        let name = match entry {
            Value::String(name) => Some(name),
            Value::Object(map) if map.len() == 1 => map.keys().next(),
            _ => None,
        };
        let name = name.ok_or("a metric is a name, or one name with its parameters, as in `[f1, f_beta: 2]`")?;
        let example = Self::ALL.iter().chain(Self::EXAMPLES).find(|metric| metric.definition().name == name);
        let example = example.ok_or_else(|| unknown("metric", name, Self::names()))?;
        let Ok(metric) = Self::deserialize(entry) else {
            return Err(if example.has_parameters() {
                format!("`{name}` must be written as in `{}`", example.entry_text())
            } else {
                format!("`{name}` has no parameters")
            });
        };
        for parameter in metric.definition().parameters {
            parameter.described().check(&json!(parameter.value)).map_err(|problem| format!("{name}: {problem}"))?;
        }
        Ok(metric)
    }
}

impl MetricParameter {
    fn described(&self) -> Parameter {
        Parameter::new(self.name, "", &self.value, self.rules.clone())
    }
}

impl ParameterValue for Metric {
    fn expected() -> String {
        let entries: Vec<String> = Self::ALL.iter().chain(Self::EXAMPLES).map(|metric| show(*metric)).collect();
        format!("one of {}", entries.join(", "))
    }

    fn schema() -> Value {
        let mut with_parameters = Map::new();
        for example in Self::EXAMPLES {
            let definition = example.definition();
            with_parameters.insert(definition.name.into(), parameters_schema(&definition.parameters));
        }
        json!({"anyOf": [
            {"enum": Self::ALL},
            {"type": "object", "properties": with_parameters, "additionalProperties": false, "maxProperties": 1},
        ]})
    }

    fn parse(value: &Value) -> Option<Self> {
        Self::from_entry(value).ok()
    }

    fn to_value(&self) -> Value {
        json!(self)
    }
}

fn show(metric: Metric) -> String {
    Parameter::show(&json!(metric))
}

/// A single parameter is written without its name.
fn parameters_schema(parameters: &[MetricParameter]) -> Value {
    if let [only] = parameters {
        return only.described().schema();
    }
    let properties: Map<_, _> = parameters.iter().map(|each| (each.name.into(), each.described().schema())).collect();
    let required: Vec<&str> = parameters.iter().map(|each| each.name).collect();
    json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_metric_is_read_back_from_the_entry_that_it_gives() {
        for &metric in Metric::ALL.iter().chain(Metric::EXAMPLES) {
            assert_eq!(Metric::from_entry(&json!(metric)), Ok(metric));
            assert_eq!(metric.entry_text().parse(), Ok(metric));
            assert_eq!(metric.has_parameters(), !Metric::ALL.contains(&metric));
        }
    }

    #[test]
    fn a_wrong_entry_is_told_what_to_write() {
        for (entry, advice) in [
            (json!("cost"), "as in `cost: {fp: 1, fn: 20}`"),
            (json!({"cost": {"fp": 1}}), "as in `cost: {fp: 1, fn: 20}`"),
            (json!({"cost": {"fp": 1, "fn": 2, "tp": 3}}), "as in `cost: {fp: 1, fn: 20}`"),
            (json!({"cost": {"fp": 0, "fn": 2}}), "`fp` must be above 0"),
            (json!({"recall_at_precision": 90}), "`precision` must be at most 1"),
            (json!({"precision_at_k": 0}), "`k` must be at least 1"),
            (json!({"precision_at_k": 0.5}), "as in `precision_at_k: 100`"),
            (json!({"f1": 2}), "`f1` has no parameters"),
            (json!({"fbeta": 2}), "f_beta"),
        ] {
            let message = Metric::from_entry(&entry).unwrap_err();
            assert!(message.contains(advice), "{entry}: {message}");
        }
    }
}
