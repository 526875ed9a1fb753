//! Reads what scripts pass, and says what was wrong with it.

use mlua::{Error, FromLua, Lua, Result, Table, Value};
use rigwork_anim::Selector;

use super::animation::Animation;
use super::bone::Bone;

pub fn expected(wanted: &str, given: &Value) -> Error {
    let kind = match given {
        Value::UserData(object) => object.type_name().map_or_else(|_| "userdata".into(), |name| name.to_string_lossy()),
        Value::Integer(_) => "number".to_owned(),
        other => other.type_name().to_owned(),
    };
    Error::runtime(format!("{wanted} expected, got {kind}"))
}

/// A copy of the object that `value` is, if it is a `T`.
pub fn object<T: Copy + 'static>(value: &Value) -> Option<T> {
    value.as_userdata()?.borrow::<T>().ok().map(|object| *object)
}

/// Lets an object be passed to functions by value.
macro_rules! pass_by_value {
    ($($name:ident)*) => {$(
        impl mlua::FromLua for $name {
            fn from_lua(value: mlua::Value, _: &mlua::Lua) -> mlua::Result<Self> {
                use super::arguments::{expected, object};
                object(&value).ok_or_else(|| expected(stringify!($name), &value))
            }
        }
    )*};
}
pub(super) use pass_by_value;

/// Makes `==` compare what two objects stand for.
pub fn add_equality<T: Copy + PartialEq + 'static>(methods: &mut impl mlua::UserDataMethods<T>) {
    methods.add_meta_function("__eq", |_, (a, b): (Value, Value)| Ok(object::<T>(&a) == object::<T>(&b)));
}

/// A clip, a bone or a morph target, by index, by name or as the object itself.
pub enum Choice {
    Index(usize),
    Name(String),
}

impl Choice {
    pub fn selector<Id>(&self) -> Selector<'_, Id> {
        match self {
            Self::Index(index) => (*index).into(),
            Self::Name(name) => name.into(),
        }
    }

    /// Its index among the `names` of some `kind` of thing. The error lists them.
    pub fn among<'a>(&self, kind: &str, names: impl Iterator<Item = &'a str>) -> crate::Result<usize> {
        let names: Vec<_> = names.collect();
        let (found, wanted) = match self {
            Self::Index(index) => (Some(*index).filter(|&index| index < names.len()), index.to_string()),
            Self::Name(name) => (names.iter().position(|known| known == name), format!("{name:?}")),
        };
        found.ok_or_else(|| {
            let listed: Vec<_> = names.iter().enumerate().map(|(index, name)| format!("{index} {name:?}")).collect();
            let listed = if listed.is_empty() { "none".to_owned() } else { listed.join(", ") };
            format!("there is no {kind} {wanted}; the model has {listed}").into()
        })
    }
}

impl FromLua for Choice {
    fn from_lua(value: Value, lua: &Lua) -> Result<Self> {
        match &value {
            Value::String(name) => Ok(Self::Name(name.to_string_lossy())),
            Value::Integer(_) | Value::Number(_) => {
                let number = f64::from_lua(value, lua)?;
                // Any other number finds nothing, and should read as itself in the error.
                Ok(as_index(number).map_or_else(|| Self::Name(number.to_string()), Self::Index))
            }
            _ => {
                let clip = object::<Animation>(&value).map(|animation| animation.index(lua)).transpose()?;
                let index = clip.or_else(|| object::<Bone>(&value).map(|bone| bone.node.index()));
                index.map(Self::Index).ok_or_else(|| expected("index or name", &value))
            }
        }
    }
}

/// `true` or `false`, where mlua would take any value by its truth.
pub struct Switch(pub bool);

impl FromLua for Switch {
    fn from_lua(value: Value, _: &Lua) -> Result<Self> {
        value.as_boolean().map(Self).ok_or_else(|| expected("boolean", &value))
    }
}

/// A number that is neither infinite nor NaN.
pub struct Finite(pub f32);

impl FromLua for Finite {
    fn from_lua(value: Value, lua: &Lua) -> Result<Self> {
        number_that(value, lua, "finite number", f32::is_finite).map(Self)
    }
}

pub struct NotNegative(pub f32);

impl FromLua for NotNegative {
    fn from_lua(value: Value, lua: &Lua) -> Result<Self> {
        number_that(value, lua, "finite number from 0", |number| number.is_finite() && number >= 0.0).map(Self)
    }
}

fn number_that(value: Value, lua: &Lua, wanted: &str, is_usable: impl Fn(f32) -> bool) -> Result<f32> {
    let number = f32::from_lua(value, lua)?;
    if is_usable(number) { Ok(number) } else { Err(Error::runtime(format!("{wanted} expected, got {number}"))) }
}

/// A count or an index that fits 32 bits, where mlua would cut off a fraction.
pub struct Whole(pub usize);

impl FromLua for Whole {
    fn from_lua(value: Value, lua: &Lua) -> Result<Self> {
        let number = f64::from_lua(value, lua)?;
        as_index(number).map(Self).ok_or_else(|| Error::runtime(format!("whole number from 0 expected, got {number}")))
    }
}

fn as_index(number: f64) -> Option<usize> {
    (number.fract() == 0.0 && (0.0..=f64::from(u32::MAX)).contains(&number)).then_some(number as usize)
}

/// What `name` stands for among the `known` ones of some `kind`. The error lists them.
pub fn one_of<T: Copy>(kind: &str, name: &str, known: &[(impl AsRef<str>, T)]) -> Result<T> {
    known.iter().find(|(candidate, _)| candidate.as_ref() == name).map(|&(_, value)| value).ok_or_else(|| {
        let names: Vec<_> = known.iter().map(|(name, _)| name.as_ref()).collect();
        Error::runtime(format!("there is no {kind} {name:?}; the {kind}s are {}", names.join(", ")))
    })
}

/// A table of named settings, which may be left out.
pub struct Options(Option<Table>);

impl Options {
    /// Refuses a misspelt name, which would otherwise do nothing.
    pub fn new(table: Option<Table>, known: &[&str]) -> Result<Self> {
        for pair in table.iter().flat_map(Table::pairs::<Value, Value>) {
            let name = pair?.0.to_string()?;
            if !known.contains(&name.as_str()) {
                return Err(Error::runtime(format!(
                    "there is no option {name:?}; the options are {}",
                    known.join(", ")
                )));
            }
        }
        Ok(Self(table))
    }

    pub fn get<T: FromLua>(&self, name: &str) -> Result<Option<T>> {
        let value = self.0.as_ref().map_or(Ok(None), |table| table.get(name));
        value.map_err(|error| Error::runtime(format!("option {name:?}: {}", crate::lua::errors::cause_of(&error))))
    }

    pub fn require<T: FromLua>(&self, name: &str) -> Result<T> {
        self.get(name)?.ok_or_else(|| Error::runtime(format!("the option {name:?} is missing")))
    }

    /// A builder, changed by `apply` if the option is there.
    pub fn apply<B, T: FromLua>(&self, name: &str, builder: B, apply: impl FnOnce(B, T) -> B) -> Result<B> {
        Ok(match self.get(name)? {
            Some(value) => apply(builder, value),
            None => builder,
        })
    }

    /// A builder, changed by `apply` if the option is true.
    pub fn switch<B>(&self, name: &str, builder: B, apply: impl FnOnce(B) -> B) -> Result<B> {
        self.apply(name, builder, |builder, Switch(on)| if on { apply(builder) } else { builder })
    }
}
