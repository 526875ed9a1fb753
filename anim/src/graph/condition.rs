//! The parameters that a game sets, and the conditions on them.

use std::fmt;

use crate::Selector;

/// What a parameter holds. Its type never changes.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// A finite number.
    Float(f32),
    /// A whole number.
    Int(i32),
    /// A switch.
    Bool(bool),
    /// A switch that turns itself off when a transition that tests it is taken.
    Trigger(bool),
}

/// Picks one of a graph's parameters, by name or by index.
pub type ParameterSelector<'a> = Selector<'a, Value>;

impl Value {
    /// Every type fits a double exactly, so conditions compare those.
    pub(crate) fn number(self) -> f64 {
        match self {
            Self::Float(number) => number.into(),
            Self::Int(number) => number.into(),
            Self::Bool(is_on) | Self::Trigger(is_on) => u8::from(is_on).into(),
        }
    }

    /// The value of this type that `number` stands for.
    pub(crate) fn with_number(self, number: f64) -> Self {
        match self {
            Self::Float(_) => Self::Float(number as f32),
            Self::Int(_) => Self::Int(number as i32),
            Self::Bool(_) => Self::Bool(number != 0.0),
            Self::Trigger(_) => Self::Trigger(number != 0.0),
        }
    }

    /// The number of `other` as a value of this type, if it can be one. A whole number can be a float.
    #[inline]
    pub(crate) fn accept(self, other: Self) -> Option<f64> {
        let fits = match (self, other) {
            (Self::Float(_), Self::Float(number)) => number.is_finite(),
            (Self::Float(_) | Self::Int(_), Self::Int(_)) => true,
            (Self::Bool(_) | Self::Trigger(_), Self::Bool(_) | Self::Trigger(_)) => true,
            _ => false,
        };
        fits.then(|| self.with_number(other.number()).number())
    }

    pub(crate) fn type_name(self) -> &'static str {
        match self {
            Self::Float(_) => "float",
            Self::Int(_) => "int",
            Self::Bool(_) => "bool",
            Self::Trigger(_) => "trigger",
        }
    }
}

impl From<f32> for Value {
    fn from(number: f32) -> Self {
        Self::Float(number)
    }
}

impl From<f64> for Value {
    fn from(number: f64) -> Self {
        Self::Float(number as f32)
    }
}

impl From<i32> for Value {
    fn from(number: i32) -> Self {
        Self::Int(number)
    }
}

impl From<bool> for Value {
    fn from(is_on: bool) -> Self {
        Self::Bool(is_on)
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Float(number) => number.fmt(f),
            Self::Int(number) => number.fmt(f),
            Self::Bool(is_on) | Self::Trigger(is_on) => is_on.fmt(f),
        }
    }
}

/// Something that a game tells a graph.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Parameter {
    /// Unique in the graph.
    pub name: String,
    /// Its type, and what it holds at first.
    pub initial: Value,
}

impl Parameter {
    /// A float, an int or a bool, as `initial` is.
    pub fn new(name: impl Into<String>, initial: impl Into<Value>) -> Self {
        Self { name: name.into(), initial: initial.into() }
    }

    /// A trigger that is off.
    pub fn trigger(name: impl Into<String>) -> Self {
        Self::new(name, Value::Trigger(false))
    }
}

/// How a [`Condition`] compares. Floats take only the four orders, and switches only the two equalities.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Comparison {
    /// `==`
    Equal,
    /// `!=`
    NotEqual,
    /// `<`
    Below,
    /// `<=`
    AtMost,
    /// `>`
    Above,
    /// `>=`
    AtLeast,
}

impl Comparison {
    pub(super) fn symbol(self) -> &'static str {
        match self {
            Self::Equal => "==",
            Self::NotEqual => "!=",
            Self::Below => "<",
            Self::AtMost => "<=",
            Self::Above => ">",
            Self::AtLeast => ">=",
        }
    }

    /// Whether it holds for a parameter that is below, at and above the value.
    pub(super) fn outcomes(self) -> [bool; 3] {
        match self {
            Self::Equal => [false, true, false],
            Self::NotEqual => [true, false, true],
            Self::Below => [true, false, false],
            Self::AtMost => [true, true, false],
            Self::Above => [false, false, true],
            Self::AtLeast => [false, true, true],
        }
    }
}

/// A test of one parameter. It is displayed as `speed > 0.1`.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Condition {
    /// The parameter's name.
    pub parameter: String,
    /// How it is compared.
    pub comparison: Comparison,
    /// What it is compared with.
    pub value: Value,
}

impl Condition {
    /// Holds while `parameter` compares so with `value`.
    pub fn new(parameter: impl Into<String>, comparison: Comparison, value: impl Into<Value>) -> Self {
        Self { parameter: parameter.into(), comparison, value: value.into() }
    }

    /// Holds while a bool or a trigger is on.
    pub fn on(parameter: impl Into<String>) -> Self {
        Self::new(parameter, Comparison::Equal, true)
    }

    /// Holds while a bool or a trigger is off.
    pub fn off(parameter: impl Into<String>) -> Self {
        Self::new(parameter, Comparison::Equal, false)
    }

    /// Holds while a number is greater than `value`.
    pub fn above(parameter: impl Into<String>, value: impl Into<Value>) -> Self {
        Self::new(parameter, Comparison::Above, value)
    }

    /// Holds while a number is less than `value`.
    pub fn below(parameter: impl Into<String>, value: impl Into<Value>) -> Self {
        Self::new(parameter, Comparison::Below, value)
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} {}", self.parameter.escape_debug(), self.comparison.symbol(), self.value)
    }
}
