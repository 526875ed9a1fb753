//! Values as little-endian bytes, for saved animators. Reading checks every length, tag and float, so what a module has
//! left to check is whether its values fit together.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use glam::{Quat, Vec2, Vec3};
use rigwork_scene::NodeId;

use crate::AnimatorError;
use crate::animator_error::Result;

pub(crate) trait Saved: Sized {
    /// Writes one byte at least.
    fn put(&self, out: &mut Vec<u8>);
    fn take(input: &mut Input) -> Result<Self>;
}

/// The bytes that are yet to be read.
pub(crate) struct Input<'a>(pub &'a [u8]);

impl Input<'_> {
    pub fn take<T: Saved>(&mut self) -> Result<T> {
        T::take(self)
    }

    /// A count, and then that many items. Each takes a byte, so a false count runs out of input before it takes memory.
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        (0..self.take::<u32>()?).map(|_| item(self)).collect()
    }

    pub fn optional<T>(&mut self, item: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>> {
        self.take::<bool>()?.then(|| item(self)).transpose()
    }

    fn bytes<const N: usize>(&mut self) -> Result<[u8; N]> {
        let (bytes, rest) = self.0.split_first_chunk().ok_or_else(|| fault("it ends too soon"))?;
        self.0 = rest;
        Ok(*bytes)
    }
}

pub(crate) fn put_list<T>(out: &mut Vec<u8>, items: &[T], mut put: impl FnMut(&T, &mut Vec<u8>)) {
    items.len().put(out);
    for item in items {
        put(item, out);
    }
}

pub(crate) fn put_optional<T>(out: &mut Vec<u8>, item: Option<T>, put: impl FnOnce(T, &mut Vec<u8>)) {
    item.is_some().put(out);
    if let Some(item) = item {
        put(item, out);
    }
}

#[cold]
pub(crate) fn fault(cause: impl fmt::Display) -> AnimatorError {
    AnimatorError::invalid(cause)
}

/// Fails unless `what` is valid.
pub(crate) fn check(is_valid: bool, what: &str) -> Result<()> {
    if is_valid { Ok(()) } else { Err(fault(format_args!("{what} is out of range"))) }
}

/// FNV-1a, which notices any change to one byte.
pub(crate) fn digest(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0xcbf2_9ce4_8422_2325, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}

/// The digest of what `describe` writes, to tell whether two things are alike.
pub(crate) fn fingerprint(describe: impl FnOnce(&mut Vec<u8>)) -> u64 {
    let mut bytes = Vec::new();
    describe(&mut bytes);
    digest(&bytes)
}

pub(crate) fn put_text(out: &mut Vec<u8>, text: &str) {
    put_list(out, text.as_bytes(), u8::put);
}

/// Stores a struct field by field, in this order.
macro_rules! saved_struct {
    ($name:ident { $($field:ident),+ $(,)? }) => {
        impl $crate::saved::Saved for $name {
            fn put(&self, out: &mut Vec<u8>) {
                $($crate::saved::Saved::put(&self.$field, out);)+
            }

            fn take(input: &mut $crate::saved::Input) -> $crate::animator_error::Result<Self> {
                Ok(Self { $($field: input.take()?),+ })
            }
        }
    };
}

/// Stores a value as its index in this list, which must have every value and may only grow at its end.
macro_rules! saved_choice {
    ($name:ident, $values:expr) => {
        impl $crate::saved::Saved for $name {
            fn put(&self, out: &mut Vec<u8>) {
                out.push($values.iter().position(|value| value == self).expect("every value is listed") as u8);
            }

            fn take(input: &mut $crate::saved::Input) -> $crate::animator_error::Result<Self> {
                let chosen = $values.get(usize::from(input.take::<u8>()?)).copied();
                chosen.ok_or_else(|| $crate::saved::fault(concat!("it has an unknown ", stringify!($name))))
            }
        }
    };
}

pub(crate) use {saved_choice, saved_struct};

macro_rules! saved_numbers {
    ($($number:ty),+) => {$(
        impl Saved for $number {
            fn put(&self, out: &mut Vec<u8>) {
                out.extend(self.to_le_bytes());
            }

            fn take(input: &mut Input) -> Result<Self> {
                let number = Self::from_le_bytes(input.bytes()?);
                check((number as f64).is_finite(), "a number").map(|()| number)
            }
        }
    )+};
}

/// Stores a type as another that it converts to and from.
macro_rules! saved_as {
    ($($name:ty => $other:ty: $to:expr, $from:expr;)+) => {$(
        impl Saved for $name {
            fn put(&self, out: &mut Vec<u8>) {
                let to: fn(&Self) -> $other = $to;
                to(self).put(out);
            }

            fn take(input: &mut Input) -> Result<Self> {
                input.take::<$other>().map($from)
            }
        }
    )+};
}

saved_numbers!(u8, u16, u32, u64, f32, f64);
saved_choice!(bool, [false, true]);
saved_as! {
    usize => u32: |&index| index as u32, |index| index as usize;
    NodeId => usize: |id| id.index(), NodeId::new;
    Vec2 => [f32; 2]: Vec2::to_array, Vec2::from_array;
    Vec3 => [f32; 3]: Vec3::to_array, Vec3::from_array;
    Quat => [f32; 4]: |rotation| rotation.to_array(), Quat::from_array;
    Range<f32> => [f32; 2]: |range| [range.start, range.end], |[start, end]| start..end;
    Arc<str> => Box<str>: |text| Box::from(&**text), Arc::from;
}

impl Saved for Box<str> {
    fn put(&self, out: &mut Vec<u8>) {
        put_text(out, self);
    }

    fn take(input: &mut Input) -> Result<Self> {
        String::from_utf8(input.take()?).map(Into::into).map_err(|_| fault("a name is not UTF-8"))
    }
}

impl<T: Saved> Saved for Vec<T> {
    fn put(&self, out: &mut Vec<u8>) {
        put_list(out, self, T::put);
    }

    fn take(input: &mut Input) -> Result<Self> {
        input.list(Input::take)
    }
}

impl<T: Saved> Saved for Option<T> {
    fn put(&self, out: &mut Vec<u8>) {
        put_optional(out, self.as_ref(), T::put);
    }

    fn take(input: &mut Input) -> Result<Self> {
        input.optional(Input::take)
    }
}

impl<T: Saved + Copy + Default, const N: usize> Saved for [T; N] {
    fn put(&self, out: &mut Vec<u8>) {
        for item in self {
            item.put(out);
        }
    }

    fn take(input: &mut Input) -> Result<Self> {
        let mut items = [T::default(); N];
        for item in &mut items {
            *item = input.take()?;
        }
        Ok(items)
    }
}

impl<A: Saved, B: Saved> Saved for (A, B) {
    fn put(&self, out: &mut Vec<u8>) {
        self.0.put(out);
        self.1.put(out);
    }

    fn take(input: &mut Input) -> Result<Self> {
        Ok((input.take()?, input.take()?))
    }
}
