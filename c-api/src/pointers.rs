//! The pointers that C passes. This is the only place where they are followed.
//!
//! Rust cannot make these types, so each value came from a caller that is bound by the header: a pointer is null, or is
//! valid during the call for the count given beside it, and no output overlaps another argument. The header shows them
//! as the plain pointers that they are. Each method takes the argument's name, for its error.

use std::ffi::{CStr, c_char};
use std::path::Path;

use bytemuck::Zeroable;

use crate::failure::{Failure, Result, RigworkResult};

/// `const T *`.
#[derive(Clone, Copy, Zeroable)]
#[zeroable(bound = "")]
#[repr(transparent)]
pub struct In<T>(*const T);

/// `T *`, only ever written.
#[repr(transparent)]
pub struct Out<T>(*mut T);

/// `const char *`, ending in a zero.
#[derive(Clone, Copy, Zeroable)]
#[repr(transparent)]
pub struct Text(*const c_char);

/// A struct that later versions may lengthen. Zeros are the default of every field. A new field must start at or past the
/// old size, since an older caller leaves anything in its padding.
///
/// # Safety
/// It must be `repr(C)`, and start with a `usize` in which the caller puts its size.
pub(crate) unsafe trait Growable: Copy + Zeroable {}

/// Checks the layout that [`Growable`] asks for, and implements it.
macro_rules! growable {
    ($($name:ty),+) => {$(
        const _: fn($name) -> usize = |value| value.size;
        const _: () = assert!(std::mem::offset_of!($name, size) == 0);
        // SAFETY: The two constants above prove the field's type and place.
        unsafe impl $crate::pointers::Growable for $name {}
    )+};
}
pub(crate) use growable;

/// No struct will grow to this. A larger size was never set.
const LARGEST_STRUCT: usize = 4096;

fn check<T>(pointer: *const T, count: usize, name: &str) -> Result {
    if pointer.is_null() {
        Err(Failure::invalid(format_args!("`{name}` is null")))
    } else if !pointer.is_aligned() {
        Err(Failure::invalid(format_args!("`{name}` is not aligned")))
    } else if count > isize::MAX as usize / size_of::<T>() {
        Err(Failure::invalid(format_args!("`{name}` cannot have {count} elements")))
    } else {
        Ok(())
    }
}

/// The size that the caller has put at the start of a struct.
fn stated_size<T: Growable>(pointer: *const T, name: &str) -> Result<usize> {
    check(pointer, 1, name)?;
    // SAFETY: It is not null, so it is valid, and every version of the struct starts with its size.
    let size = unsafe { pointer.cast::<usize>().read() };
    if !(size_of::<usize>()..=LARGEST_STRUCT).contains(&size) {
        return Err(Failure::invalid(format_args!("`{name}->size` is {size}; set it to the sizeof the struct")));
    }
    Ok(size)
}

impl<T> In<T> {
    pub(crate) fn slice(&self, count: usize, name: &str) -> Result<&[T]> {
        if count == 0 {
            return Ok(&[]);
        }
        check(self.0, count, name)?;
        // SAFETY: It is not null, so it is valid for `count` elements until the call returns, which `self` cannot outlive.
        Ok(unsafe { std::slice::from_raw_parts(self.0, count) })
    }

    /// `None` for null.
    pub(crate) fn optional(&self, count: usize, name: &str) -> Result<Option<&[T]>> {
        (!self.0.is_null()).then(|| self.slice(count, name)).transpose()
    }

    /// A struct of any version. Fields that the caller's lacks are zero, and null gives all zeros.
    pub(crate) fn options(&self, name: &str) -> Result<T>
    where
        T: Growable,
    {
        let mut options = T::zeroed();
        if self.0.is_null() {
            return Ok(options);
        }
        let size = stated_size(self.0, name)?;
        if size > size_of::<T>() {
            let message = format_args!("`{name}` is from a newer header than this library's");
            return Err(Failure::new(RigworkResult::ErrorUnsupported, message));
        }
        // SAFETY: The caller's struct has `size` bytes, which fit in ours and are a prefix of its fields.
        unsafe { self.0.cast::<u8>().copy_to_nonoverlapping((&raw mut options).cast(), size) };
        Ok(options)
    }
}

impl<T> Out<T> {
    /// Makes the value only if there is a place for it, so that a bad pointer creates and changes nothing.
    pub(crate) fn put(&self, name: &str, make: impl FnOnce() -> Result<T>) -> Result {
        check(self.0, 1, name)?;
        let value = make()?;
        // SAFETY: It is not null, so it is valid for a write.
        unsafe { self.0.write(value) };
        Ok(())
    }

    /// Fills as much of a struct as the caller's version has, and leaves its size as it is.
    pub(crate) fn describe(&self, name: &str, value: &T) -> Result
    where
        T: Growable,
    {
        let start = size_of::<usize>();
        let end = stated_size(self.0, name)?.min(size_of::<T>());
        // SAFETY: Both structs have `end` bytes at least, and `start` is not above `end`.
        unsafe {
            self.0
                .cast::<u8>()
                .add(start)
                .copy_from_nonoverlapping(std::ptr::from_ref(value).cast::<u8>().add(start), end - start)
        };
        Ok(())
    }

    /// The elements may hold anything, so they must only be written.
    pub(crate) fn slice(&mut self, count: usize, name: &str) -> Result<&mut [T]>
    where
        T: Zeroable,
    {
        if count == 0 {
            return Ok(&mut []);
        }
        check(self.0, count, name)?;
        // SAFETY: It is not null, so it is valid for `count` elements that nothing else refers to during the call.
        Ok(unsafe { std::slice::from_raw_parts_mut(self.0, count) })
    }

    /// Writes what fits of `items`, and their whole number to `count`.
    pub(crate) fn list(
        &mut self,
        capacity: usize,
        name: &str,
        count: &Out<usize>,
        items: impl Iterator<Item = T>,
    ) -> Result
    where
        T: Zeroable,
    {
        let places = self.slice(capacity, name)?;
        let mut total = 0;
        for item in items {
            if let Some(place) = places.get_mut(total) {
                *place = item;
            }
            total += 1;
        }
        count.put("count", || Ok(total))?;
        if total > capacity {
            let message = format_args!("`{name}` has room for {capacity}, and needs it for {total}");
            return Err(Failure::new(RigworkResult::ErrorNoRoom, message));
        }
        Ok(())
    }
}

impl Text {
    /// `None` for null.
    pub(crate) fn optional(&self, name: &str) -> Result<Option<&str>> {
        if self.0.is_null() {
            return Ok(None);
        }
        // SAFETY: It is not null, so it is a string that ends in a zero and lasts for the call.
        let text = unsafe { CStr::from_ptr(self.0) };
        text.to_str().map(Some).map_err(|error| Failure::invalid(format_args!("`{name}` is not UTF-8: {error}")))
    }

    pub(crate) fn get(&self, name: &str) -> Result<&str> {
        self.optional(name)?.ok_or_else(|| Failure::invalid(format_args!("`{name}` is null")))
    }

    pub(crate) fn path(&self, name: &str) -> Result<&Path> {
        self.get(name).map(Path::new)
    }
}
