//! Reading YAML text into [`Node`]s, and finding a node's line again.
//!
//! serde_yaml tells a position only in an error, and a scalar's spelling only when asked for a string. So a first
//! pass learns the shape and the values, and a second, guided by that shape, reads the spellings or stops at a node.

use std::{cell::Cell, collections::HashSet, fmt, fs::File, io::Read, path::Path};

use serde::de::{self, Deserialize, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

use super::node::{Content, Fault, Node, Parsed, Place};
use crate::{Error, Result};

const MAX_BYTES: usize = 1_000_000;
/// More than a file of [`MAX_BYTES`] can hold without aliases.
const MAX_NODES: usize = 1_000_000;
/// The YAML scanner takes time quadratic in the depth of brackets.
const DEEPEST: usize = 100;

/// YAML text, and what to call it in a message.
pub(super) struct Document {
    origin: String,
    text: String,
}

impl Document {
    pub(super) fn new(origin: &str, text: &str) -> Result<Self> {
        if text.len() > MAX_BYTES {
            return Err(Error::input(format!("{origin} is over the limit of 1 MB for a spec; is it a data file?")));
        }
        let deeper = |depth: usize, byte: u8| match byte {
            b'[' | b'{' => Some(depth + 1).filter(|&depth| depth <= DEEPEST),
            b']' | b'}' => Some(depth.saturating_sub(1)),
            _ => Some(depth),
        };
        if text.bytes().try_fold(0, deeper).is_none() {
            return Err(Error::input(format!("{origin} nests brackets over {DEEPEST} deep; close them")));
        }
        Ok(Self { origin: origin.to_owned(), text: text.to_owned() })
    }

    pub(super) fn read(path: &Path) -> Result<Self> {
        let mut bytes = Vec::new();
        let read = File::open(path).and_then(|file| file.take(MAX_BYTES as u64 + 4).read_to_end(&mut bytes));
        read.map_err(|cause| Error::reading(path, cause))?;
        let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
        let document = Self::new(&path.display().to_string(), &text)?;
        if malformed {
            let line = text.lines().position(|line| line.contains(char::REPLACEMENT_CHARACTER)).unwrap_or(0) + 1;
            return Err(Error::input(format!(
                "{}:{line}: this is not UTF-8 text; save the file as UTF-8",
                path.display()
            )));
        }
        Ok(document)
    }

    /// Parses the text. The nodes of a command-line argument all get its `place`.
    pub(super) fn root(&self, place: Option<&Place>) -> Result<Node> {
        let read = || {
            let mut root = Shape(&Cell::new(0)).deserialize(serde_yaml::Deserializer::from_str(&self.text))?;
            if !root.is_empty() {
                Spelling { node: &mut root, stop_at: None, place }
                    .deserialize(serde_yaml::Deserializer::from_str(&self.text))?;
            }
            Ok(root)
        };
        read().map_err(|error: serde_yaml::Error| {
            let line = error.location().map(|location| location.line());
            let remedy = match line.and_then(|line| self.text.lines().nth(line - 1)).unwrap_or_default() {
                text if text.contains('\t') => "indent with spaces, not tabs",
                text if text.contains('\u{a0}') => "the line holds a no-break space; type a plain one",
                text if text.starts_with("```") => "remove the Markdown fence",
                text if text.contains(":{") || text.contains(":[") => "put a space after each colon",
                _ => "check the indentation, brackets and quotes",
            };
            self.error(line, &format!("this is not valid YAML ({error}); {remedy}"))
        })
    }

    /// Lets `read` interpret the parsed text, and words any fault that it finds.
    pub(super) fn interpret<T>(&self, read: impl FnOnce(Node) -> Parsed<T>) -> Result<T> {
        read(self.root(None)?).map_err(|fault| self.explain(fault))
    }

    pub(super) fn explain(&self, Fault { place, message }: Fault) -> Error {
        match place {
            Place::Argument(argument) => Error::input(format!("{argument}: {message}")),
            Place::File(ordinal) => self.error(self.line_of(ordinal), &message),
        }
    }

    fn line_of(&self, ordinal: usize) -> Option<usize> {
        let finder = Spelling { node: &mut self.root(None).ok()?, stop_at: Some(ordinal), place: None };
        Some(finder.deserialize(serde_yaml::Deserializer::from_str(&self.text)).err()?.location()?.line())
    }

    fn error(&self, line: Option<usize>, message: &str) -> Error {
        let origin = &self.origin;
        match line.and_then(|line| Some((line, self.text.lines().nth(line.checked_sub(1)?)?))) {
            Some((line, text)) => {
                let text: String = text.chars().take(120).collect();
                Error::input(format!("{origin}, line {line}: {message}\n  {line} | {text}"))
            }
            None => Error::input(format!("{origin}: {message}")),
        }
    }
}

/// `value` as YAML text.
pub(crate) fn to_yaml(value: &Value) -> String {
    serde_yaml::to_string(value).expect("any JSON value can be written as YAML")
}

/// Reads back what [`to_yaml`] wrote.
pub(crate) fn from_yaml(text: &str) -> Result<Value> {
    serde_yaml::from_str(text).map_err(|cause| Error::input(format!("the run's resolved spec is damaged: {cause}")))
}

/// The first pass. It counts the nodes so far.
#[derive(Clone, Copy)]
struct Shape<'a>(&'a Cell<usize>);

impl<'de> DeserializeSeed<'de> for Shape<'_> {
    type Value = Node;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Node, D::Error> {
        let ordinal = self.0.replace(self.0.get() + 1);
        if ordinal > MAX_NODES {
            return Err(de::Error::custom("its aliases expand to over a million values"));
        }
        Ok(Node { place: Place::File(ordinal), content: deserializer.deserialize_any(self)? })
    }
}

fn scalar<E>(value: impl Into<Value>) -> Result<Content, E> {
    Ok(Content::Scalar { text: String::new(), value: value.into() })
}

impl<'de> Visitor<'de> for Shape<'_> {
    type Value = Content;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a plain value, list or map")
    }
    fn visit_unit<E>(self) -> Result<Content, E> {
        scalar(())
    }
    fn visit_none<E>(self) -> Result<Content, E> {
        scalar(())
    }
    fn visit_bool<E>(self, value: bool) -> Result<Content, E> {
        scalar(value)
    }
    fn visit_i64<E>(self, value: i64) -> Result<Content, E> {
        scalar(value)
    }
    fn visit_u64<E>(self, value: u64) -> Result<Content, E> {
        scalar(value)
    }
    fn visit_f64<E>(self, value: f64) -> Result<Content, E> {
        if value.is_finite() { scalar(value) } else { scalar(value.to_string()) }
    }
    fn visit_str<E>(self, value: &str) -> Result<Content, E> {
        // Long text counts as many nodes, so that aliases to it cannot fill the memory.
        self.0.set(self.0.get() + value.len() / 64);
        scalar(value)
    }
    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Content, A::Error> {
        std::iter::from_fn(|| list.next_element_seed(self).transpose()).collect::<Result<_, _>>().map(Content::List)
    }
    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Content, A::Error> {
        std::iter::from_fn(|| map.next_entry_seed(self, self).transpose()).collect::<Result<_, _>>().map(Content::Map)
    }
}

/// The second pass.
struct Spelling<'a> {
    node: &'a mut Node,
    stop_at: Option<usize>,
    place: Option<&'a Place>,
}

impl<'de> DeserializeSeed<'de> for Spelling<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        if matches!(self.node.place, Place::File(ordinal) if Some(ordinal) == self.stop_at) {
            // A visitor that accepts nothing fails with this node's position.
            return deserializer.deserialize_any(Refusal);
        }
        if let Some(place) = self.place {
            self.node.place = place.clone();
        }
        match &mut self.node.content {
            Content::Scalar { text, .. } => String::deserialize(deserializer).map(|spelling| *text = spelling),
            _ => deserializer.deserialize_any(self),
        }
    }
}

impl<'de> Visitor<'de> for Spelling<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("what the first pass saw")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        let Self { node: Node { content: Content::List(items), .. }, stop_at, place } = self else { return Ok(()) };
        items.iter_mut().try_for_each(|node| list.next_element_seed(Spelling { node, stop_at, place }).map(drop))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let Self { node: Node { content: Content::Map(pairs), .. }, stop_at, place } = self else { return Ok(()) };
        let mut seen = HashSet::new();
        for (key, node) in pairs {
            map.next_entry_seed(Spelling { node: key, stop_at, place }, Spelling { node, stop_at, place })?;
            if let Some(repeated) = key.text().ok().filter(|&key| !seen.insert(key.to_owned())) {
                return Err(de::Error::custom(format!("the key `{repeated}` appears twice in the map that starts")));
            }
        }
        Ok(())
    }
}

struct Refusal;

impl Visitor<'_> for Refusal {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("nothing")
    }
}
