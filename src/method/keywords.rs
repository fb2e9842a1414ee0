//! A parameter that holds another library's keyword arguments.

use serde_json::{Map, Value, json};

use super::ParameterValue;

/// One value for each keyword, as a spec writes it: a list stands in a list of one, since a bare list is an axis.
#[derive(Debug, Clone, Default)]
pub(crate) struct Keywords(Map<String, Value>);

impl Keywords {
    /// The name of the parameters that have this type.
    pub(crate) const PARAMETER: &str = "params";

    /// A map for each combination of the values that `given` lists, or `None` if there are none or over `limit`.
    pub(crate) fn grid(given: &Map<String, Value>, limit: usize) -> Option<Vec<Value>> {
        let mut points = vec![Map::new()];
        for (keyword, values) in given {
            let values = values.as_array().map_or(std::slice::from_ref(values), Vec::as_slice);
            if values.is_empty() || points.len() * values.len() > limit {
                return None;
            }
            let mut extended = Vec::new();
            for point in &points {
                for value in values {
                    let mut point = point.clone();
                    point.insert(keyword.clone(), if value.is_array() { json!([value]) } else { value.clone() });
                    extended.push(point);
                }
            }
            points = extended;
        }
        Some(points.into_iter().map(Value::Object).collect())
    }

    /// The arguments as the library takes them.
    pub(crate) fn values(&self) -> Map<String, Value> {
        let unwrapped = |value: &Value| value.get(0).unwrap_or(value).clone();
        self.0.iter().map(|(keyword, value)| (keyword.clone(), unwrapped(value))).collect()
    }
}

impl ParameterValue for Keywords {
    fn expected() -> String {
        "a map of names to values".into()
    }
    fn schema() -> Value {
        json!({"type": "object"})
    }
    fn parse(value: &Value) -> Option<Self> {
        value.as_object().cloned().map(Self)
    }
    fn to_value(&self) -> Value {
        self.0.clone().into()
    }
}
