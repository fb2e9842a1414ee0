//! Declaring a method once: its name, summary, citation, and typed parameters with defaults and rules.

use super::{Arguments, Parameter};
use crate::Result;

/// A struct of parameters. [`parameters!`](crate::parameters) and [`method!`](crate::method!) implement it.
pub trait Parameters: Default {
    /// The description of each parameter, with its value in `self` as the default.
    fn describe(&self) -> Vec<Parameter>;
    /// Picks this struct's own values out of `arguments`.
    fn from_arguments(arguments: &Arguments) -> Result<Self>;
}

impl Parameters for () {
    fn describe(&self) -> Vec<Parameter> {
        Vec::new()
    }

    fn from_arguments(_: &Arguments) -> Result<Self> {
        Ok(())
    }
}

/// A method that a spec can name. [`method!`](crate::method!) implements it.
pub trait Described: Parameters + Send + Sync + 'static {
    /// Its name in a spec.
    const NAME: &'static str;
    /// What it does, in a sentence or two.
    const SUMMARY: &'static str;
    /// Whom to cite; may be empty.
    const CITATION: &'static str;
}

/// Declares a struct of parameters that several methods share. The body is that of [`method!`](crate::method!).
#[macro_export]
macro_rules! parameters {
    (
        $(#[$attribute:meta])*
        $visibility:vis struct $name:ident
        $(with $($group:ident: $group_type:ty $([$($changed:ident = $value:expr),+])?),+)? {
            $($(#[doc = $summary:literal])+ $field:ident: $type:ty = $default:expr $(=> $($rule:expr),+)?;)*
        }
    ) => {
        $(#[$attribute])*
        #[derive(Debug, Clone)]
        $visibility struct $name {
            $($(#[doc = $summary])+ pub $field: $type,)*
            $($(#[doc = "Shared parameters."] pub $group: $group_type,)+)?
        }

        impl Default for $name {
            fn default() -> Self {
                Self {
                    $($field: $default,)*
                    $($($group: {
                        #[allow(unused_mut)]
                        let mut shared = <$group_type>::default();
                        $($(shared.$changed = $value;)+)?
                        shared
                    },)+)?
                }
            }
        }

        impl $crate::extend::Parameters for $name {
            fn describe(&self) -> Vec<$crate::extend::Parameter> {
                let own = vec![$($crate::extend::Parameter::new::<$type>(
                    stringify!($field), concat!($($summary),+), &self.$field, vec![$($($rule),+)?],
                )),*];
                [own, $($($crate::extend::Parameters::describe(&self.$group)),+)?].concat()
            }

            fn from_arguments(_arguments: &$crate::extend::Arguments) -> $crate::Result<Self> {
                Ok(Self {
                    $($field: _arguments.get(stringify!($field))?,)*
                    $($($group: <$group_type as $crate::extend::Parameters>::from_arguments(_arguments)?,)+)?
                })
            }
        }
    };
}

/// Declares a method: a struct of its parameters, whose doc comments are also what users read.
///
/// ```
/// use evenkeel::extend::{above, at_most};
///
/// evenkeel::method! {
///     name: "jitter", cite: "Doe 2027",
///     /// Copies rows and adds Gaussian noise.
///     pub struct Jitter {
///         /// The noise's standard deviation.
///         noise: f64 = 0.1 => above(0), at_most(10);
///     }
/// }
/// assert_eq!(Jitter::default().noise, 0.1);
/// ```
///
/// `pub struct Name with field: Shared { … }` also takes the parameters of a [`parameters!`](crate::parameters)
/// struct, and `with field: Shared [steps = 10]` gives one of them another default.
#[macro_export]
macro_rules! method {
    (name: $key:literal, cite: $citation:literal, $(#[doc = $doc:literal])+ $visibility:vis struct $name:ident $($rest:tt)*) => {
        $crate::parameters! { $(#[doc = $doc])+ $visibility struct $name $($rest)* }

        impl $crate::extend::Described for $name {
            const NAME: &'static str = $key;
            const SUMMARY: &'static str = concat!($($doc),+);
            const CITATION: &'static str = $citation;
        }
    };
}

/// Declares an enum that a parameter can have as its type, with each variant's name in a spec.
///
/// ```
/// evenkeel::choice! { pub enum Noise { Gaussian = "gaussian", Uniform = "uniform" } }
/// assert_eq!(Noise::Uniform.name(), "uniform");
/// ```
#[macro_export]
macro_rules! choice {
    ($(#[$attribute:meta])* $visibility:vis enum $name:ident { $($variant:ident = $text:literal),+ $(,)? }) => {
        $(#[$attribute])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        $visibility enum $name {
            $(#[doc = concat!("`", $text, "`")] $variant),+
        }

        #[allow(unreachable_pub)]
        impl $name {
            /// Every choice, in the order declared.
            pub const ALL: &'static [Self] = &[$(Self::$variant),+];

            /// Its name in a spec.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $text),+
                }
            }
        }

        impl $crate::extend::ParameterValue for $name {
            fn expected() -> String {
                format!("one of {}", [$($text),+].join(", "))
            }
            fn schema() -> $crate::extend::Value {
                [("enum", vec![$($text),+])].into_iter().collect()
            }
            fn parse(value: &$crate::extend::Value) -> Option<Self> {
                Self::ALL.iter().copied().find(|choice| value == choice.name())
            }
            fn to_value(&self) -> $crate::extend::Value {
                self.name().into()
            }
        }
    };
}
