//! How each type of field is read.

use std::borrow::Cow;

use rigwork_json::{Reader, ValueKind};

use super::{Context, Field, invalid_value};
use crate::Error;

impl<'a> Field<'a> for bool {
    fn read(reader: &mut Reader<'a>, context: &mut Context<'_>) -> Result<Self, Error> {
        match reader.peek()? {
            // Exporters written in C confuse the two.
            ValueKind::Number => match u64::read(reader, context)? {
                flag @ (0 | 1) => Ok(flag == 1),
                _ => Err(invalid_value(reader, "expected `true` or `false`")),
            },
            _ => Ok(reader.bool()?),
        }
    }
}

impl<'a> Field<'a> for u64 {
    #[inline(always)]
    fn read(reader: &mut Reader<'a>, _: &mut Context<'_>) -> Result<Self, Error> {
        reader.i64()?.try_into().map_err(|_| invalid_value(reader, "must not be negative"))
    }
}

impl<'a> Field<'a> for u32 {
    #[inline(always)]
    fn read(reader: &mut Reader<'a>, context: &mut Context<'_>) -> Result<Self, Error> {
        u64::read(reader, context)?.try_into().map_err(|_| invalid_value(reader, "is past the limit of 32 bits"))
    }
}

#[inline(always)]
fn finite(reader: &mut Reader<'_>) -> Result<f32, Error> {
    let value = reader.f32()?;
    if value.is_finite() { Ok(value) } else { Err(invalid_value(reader, "expected a finite number")) }
}

impl<'a> Field<'a> for f32 {
    fn read(reader: &mut Reader<'a>, _: &mut Context<'_>) -> Result<Self, Error> {
        finite(reader)
    }

    /// Optional numbers are distances such as `zfar` and `range`, whose absence means infinity.
    fn read_optional(reader: &mut Reader<'a>, context: &mut Context<'_>) -> Result<Option<Self>, Error> {
        let value = reader.f32()?;
        if !value.is_finite() {
            context.ignore(reader, "is not a finite number, and is ignored");
        }
        Ok(value.is_finite().then_some(value))
    }
}

impl<'a, const N: usize> Field<'a> for [f32; N] {
    fn read(reader: &mut Reader<'a>, context: &mut Context<'_>) -> Result<Self, Error> {
        let mut values = [0.0; N];
        values.read_in_place(reader, context).map(|()| values)
    }

    fn read_in_place(&mut self, reader: &mut Reader<'a>, _: &mut Context<'_>) -> Result<(), Error> {
        match numbers(reader, self)? {
            count if count == N => Ok(()),
            count => Err(invalid_value(reader, format_args!("has {count} numbers, not {N}"))),
        }
    }
}

/// Reads RGB or RGBA, which exporters mix up. A missing alpha is one.
pub(crate) fn color<const N: usize>(reader: &mut Reader<'_>, context: &mut Context<'_>) -> Result<[f32; N], Error> {
    let mut values = [1.0; N];
    let count = numbers(reader, &mut values)?;
    match count {
        _ if count == N => {}
        3 => context.ignore(reader, "has no alpha, which is taken as 1"),
        4 => context.ignore(reader, "has an alpha, which is ignored"),
        _ => return Err(invalid_value(reader, format_args!("has {count} numbers, not {N}"))),
    }
    Ok(values)
}

/// Reads as many numbers of an array as fit in `values`, and returns how many it has.
#[inline(never)]
fn numbers(reader: &mut Reader<'_>, values: &mut [f32]) -> Result<usize, Error> {
    let mut count = 0;
    reader.array(|reader| {
        let value = finite(reader)?;
        if let Some(slot) = values.get_mut(count) {
            *slot = value;
        }
        count += 1;
        Ok::<(), Error>(())
    })?;
    Ok(count)
}

impl<'a> Field<'a> for Cow<'a, str> {
    #[inline]
    fn read(reader: &mut Reader<'a>, _: &mut Context<'_>) -> Result<Self, Error> {
        Ok(reader.string()?)
    }

    /// Optional strings are labels, so one of another type is not worth refusing a file for.
    #[inline]
    fn read_optional(reader: &mut Reader<'a>, context: &mut Context<'_>) -> Result<Option<Self>, Error> {
        if reader.peek()? == ValueKind::String {
            return Self::read(reader, context).map(Some);
        }
        reader.skip()?;
        context.ignore(reader, "is not a string, and is ignored");
        Ok(None)
    }
}

impl<'a, T: Field<'a>> Field<'a> for Option<T> {
    #[inline(always)]
    fn read(reader: &mut Reader<'a>, context: &mut Context<'_>) -> Result<Self, Error> {
        T::read_optional(reader, context)
    }
}

impl<'a, T: Field<'a>> Field<'a> for Box<T> {
    fn read(reader: &mut Reader<'a>, context: &mut Context<'_>) -> Result<Self, Error> {
        context.reserve(reader, 0, size_of::<T>())?;
        T::read(reader, context).map(Box::new)
    }
}

impl<'a, T: Field<'a> + Default> Field<'a> for Vec<T> {
    fn read(reader: &mut Reader<'a>, context: &mut Context<'_>) -> Result<Self, Error> {
        /// Only the file's main tables get this long.
        const LONG: usize = 1024;
        /// Items of up to this many bytes are cheap to copy, and are left to `Vec`'s own growth.
        const SMALL: usize = 32;
        let mut items = Vec::new();
        let start = reader.offset();
        reader.array(|reader| {
            context.reserve(reader, items.len(), size_of::<T>())?;
            if size_of::<T>() > SMALL && items.len() == items.capacity() {
                match items.len() {
                    // Most meshes have one primitive, where the usual first step of four would waste memory.
                    0 => items = Vec::with_capacity(1),
                    count @ LONG.. => items.reserve(context.forecast(reader, start, count, size_of::<T>())),
                    _ => {}
                }
            }
            let index = items.len();
            // `push` would build it on the stack, and wait for those stores as it copied it.
            items.resize_with(index + 1, T::default);
            items[index].read_in_place(reader, context)
        })?;
        Ok(items)
    }
}
