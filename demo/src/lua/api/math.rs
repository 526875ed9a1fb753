//! `Vector3` and `Quaternion`, which hold Lua's own 64-bit numbers.

use glam::{DQuat, DVec3, Quat, Vec3};
use mlua::{Either, Error, Lua, Result, Table, UserData, UserDataFields, UserDataMethods, Value};

use super::arguments::{add_equality, expected, object, pass_by_value};

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Vector3(DVec3);

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Quaternion(DQuat);

pass_by_value!(Vector3 Quaternion);

/// The shortest decimal that stands for `number`, so that a script which sets 0.3 reads back 0.3.
pub fn as_written(number: f32) -> f64 {
    number.to_string().parse().unwrap_or(number.into())
}

impl Vector3 {
    /// At unit length.
    pub fn direction(self) -> Result<Vec3> {
        Vec3::from(self).try_normalize().ok_or_else(|| Error::runtime("a direction must be finite and not zero"))
    }
}

impl From<Vec3> for Vector3 {
    fn from(vector: Vec3) -> Self {
        Self(vector.to_array().map(as_written).into())
    }
}

impl From<Vector3> for Vec3 {
    fn from(vector: Vector3) -> Self {
        vector.0.as_vec3()
    }
}

impl From<Quat> for Quaternion {
    fn from(rotation: Quat) -> Self {
        Self(rotation.as_dquat())
    }
}

impl From<Quaternion> for Quat {
    fn from(rotation: Quaternion) -> Self {
        rotation.0.as_quat()
    }
}

pub fn install(lua: &Lua) -> Result<()> {
    let vector = |_: &Lua, (x, y, z): (Option<f64>, Option<f64>, Option<f64>)| match (x, y, z) {
        (None, None, None) => Ok(Vector3(DVec3::ZERO)),
        (Some(x), Some(y), Some(z)) => Ok(Vector3(DVec3::new(x, y, z))),
        _ => Err(Error::runtime("Vector3 takes three numbers")),
    };
    lua.globals().set("Vector3", lua.create_function(vector)?)?;

    let from_axis_angle = |_: &Lua, (Vector3(axis), radians): (Vector3, f64)| {
        let axis = axis.try_normalize().ok_or_else(|| Error::runtime("an axis must be finite and not zero"))?;
        Ok(Quaternion(DQuat::from_axis_angle(axis, radians)))
    };
    let class = lua.create_table_from([
        ("fromAxisAngle", lua.create_function(from_axis_angle)?),
        ("identity", lua.create_function(|_, ()| Ok(Quaternion(DQuat::IDENTITY)))?),
    ])?;
    let construct =
        lua.create_function(|_, (_, x, y, z, w): (Table, _, _, _, _)| Ok(Quaternion(DQuat::from_xyzw(x, y, z, w))))?;
    class.set_metatable(Some(lua.create_table_from([("__call", construct)])?))?;
    lua.globals().set("Quaternion", class)
}

/// Makes the number that `component` picks readable and writable as `name`.
fn add_component<T: Copy + 'static>(
    fields: &mut impl UserDataFields<T>,
    name: &str,
    component: fn(&mut T) -> &mut f64,
) {
    fields.add_field_method_get(name, move |_, this| Ok(*component(&mut { *this })));
    fields.add_field_method_set(name, move |_, this, value| {
        *component(this) = value;
        Ok(())
    });
}

/// A vector, or a number that stands for the same on every axis.
fn factor(value: &Value) -> Result<DVec3> {
    let number = value.as_number().or(value.as_integer().map(|integer| integer as f64));
    let vector = number.map(DVec3::splat).or_else(|| object(value).map(|Vector3(vector)| vector));
    vector.ok_or_else(|| expected("number or Vector3", value))
}

impl UserData for Vector3 {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        add_component(fields, "x", |this| &mut this.0.x);
        add_component(fields, "y", |this| &mut this.0.y);
        add_component(fields, "z", |this| &mut this.0.z);
    }

    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_method("length", |_, this, ()| Ok(this.0.length()));
        methods.add_method("normalized", |_, this, ()| Ok(Self(this.0.normalize_or_zero())));
        methods.add_method("dot", |_, this, other: Self| Ok(this.0.dot(other.0)));
        methods.add_method("cross", |_, this, other: Self| Ok(Self(this.0.cross(other.0))));
        methods.add_method("lerp", |_, this, (other, fraction): (Self, f64)| Ok(Self(this.0.lerp(other.0, fraction))));
        methods.add_meta_function("__add", |lua, (a, b): (Value, Value)| {
            Ok(Self(lua.unpack::<Self>(a)?.0 + lua.unpack::<Self>(b)?.0))
        });
        methods.add_meta_function("__sub", |lua, (a, b): (Value, Value)| {
            Ok(Self(lua.unpack::<Self>(a)?.0 - lua.unpack::<Self>(b)?.0))
        });
        methods.add_meta_function("__mul", |_, (a, b): (Value, Value)| Ok(Self(factor(&a)? * factor(&b)?)));
        methods.add_meta_function("__div", |_, (a, b): (Value, Value)| Ok(Self(factor(&a)? / factor(&b)?)));
        methods.add_meta_method("__unm", |_, this, ()| Ok(Self(-this.0)));
        methods
            .add_meta_method("__tostring", |_, Self(v), ()| Ok(format!("Vector3({:.4}, {:.4}, {:.4})", v.x, v.y, v.z)));
        add_equality(methods);
    }
}

impl UserData for Quaternion {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        add_component(fields, "x", |this| &mut this.0.x);
        add_component(fields, "y", |this| &mut this.0.y);
        add_component(fields, "z", |this| &mut this.0.z);
        add_component(fields, "w", |this| &mut this.0.w);
    }

    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_method("inverse", |_, this, ()| Ok(Self(this.0.conjugate())));
        methods
            .add_method("slerp", |_, this, (other, fraction): (Self, f64)| Ok(Self(this.0.slerp(other.0, fraction))));
        methods.add_meta_method("__mul", |_, this, other: Value| match (object(&other), object(&other)) {
            (Some(Self(rotation)), _) => Ok(Either::Left(Self(this.0 * rotation))),
            (_, Some(Vector3(vector))) => Ok(Either::Right(Vector3(this.0 * vector))),
            _ => Err(expected("Quaternion or Vector3", &other)),
        });
        methods.add_meta_method("__tostring", |_, Self(q), ()| {
            Ok(format!("Quaternion({:.4}, {:.4}, {:.4}, {:.4})", q.x, q.y, q.z, q.w))
        });
        add_equality(methods);
    }
}
