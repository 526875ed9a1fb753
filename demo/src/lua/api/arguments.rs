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
}

impl FromLua for Choice {
    fn from_lua(value: Value, lua: &Lua) -> Result<Self> {
        match &value {
            Value::String(name) => Ok(Self::Name(name.to_string_lossy())),
            Value::Integer(_) | Value::Number(_) => {
                let number = f64::from_lua(value, lua)?;
                // Any other number finds nothing, and should read as itself in the error.
                let is_index = number.fract() == 0.0 && (0.0..=f64::from(u32::MAX)).contains(&number);
                Ok(if is_index { Self::Index(number as usize) } else { Self::Name(number.to_string()) })
            }
            _ => {
                let clip = object::<Animation>(&value).map(|animation| animation.clip.index());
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
