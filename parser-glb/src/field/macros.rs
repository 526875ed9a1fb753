//! Declares a type and its JSON form together, so that the two cannot drift apart.

/// Declares a glTF object. Each field is `"key" => name: Type`, with `= default` where `Default` does not give it.
///
/// `"key" by function` reads the field with that function.
/// `requires` lists the keys that must be present. In `extensions`, `"NAME" / "key"` takes one member of an extension.
/// Every object also gets `extra`, for its extras and the other extensions.
macro_rules! json_object {
    (
        $(#[$meta:meta])*
        $name:ident $(requires [$($required:literal),+])? {
            $($(#[$field_meta:meta])* $key:literal $(by $read:ident)? => $field:ident: $type:ty $(= $default:expr)?,)*
        }
        $(extensions {
            $(
                $(#[$extension_meta:meta])*
                $($extension:literal)|+ $(/ $inner:literal)? => $extension_field:ident: $extension_type:ty
                $(= $extension_default:expr)?,
            )+
        })?
    ) => {
        $(#[$meta])*
        #[derive(Debug, Clone, PartialEq)]
        #[non_exhaustive]
        pub struct $name<'a> {
            $($(#[$field_meta])* pub $field: $type,)*
            $($($(#[$extension_meta])* pub $extension_field: $extension_type,)+)?
            /// The object's extras, and its extensions that have no field here.
            pub extra: $crate::Extra<'a>,
        }

        impl Default for $name<'_> {
            #[inline]
            fn default() -> Self {
                Self {
                    $($field: $crate::field::json_object!(@first $($default,)? Default::default()),)*
                    $($($extension_field:
                        $crate::field::json_object!(@first $($extension_default,)? Default::default()),)+)?
                    extra: $crate::Extra::default(),
                }
            }
        }

        impl<'a> $name<'a> {
            /// Keeps the members that few objects have out of the loop that reads the usual ones.
            #[inline(never)]
            #[allow(unused_variables)]
            fn read_other(
                &mut self,
                key: &str,
                reader: &mut rigwork_json::Reader<'a>,
                context: &mut $crate::field::Context<'_>,
            ) -> Result<(), $crate::Error> {
                match key {
                    _ if reader.take_null() => Ok(()),
                    "extras" => self.extra.read_extras(reader),
                    "extensions" if reader.peek()? != rigwork_json::ValueKind::Object => {
                        reader.skip()?;
                        context.ignore(reader, "is not an object, and is ignored");
                        Ok(())
                    }
                    "extensions" => reader.object(|reader, name| match name {
                        $($($($extension)|+ if !reader.take_null() => {
                            let inner = $crate::field::json_object!(@first $(Some($inner),)? None);
                            $crate::field::Field::read_within(&mut self.$extension_field, inner, reader, context)
                        }
                        $($extension)|+ => Ok(()),)+)?
                        _ => self.extra.read_extension(name, reader, context),
                    }),
                    _ => Ok(()),
                }
            }
        }

        impl<'a> $crate::field::Field<'a> for $name<'a> {
            #[inline]
            fn read(
                reader: &mut rigwork_json::Reader<'a>,
                context: &mut $crate::field::Context<'_>,
            ) -> Result<Self, $crate::Error> {
                let mut object = Self::default();
                object.read_in_place(reader, context).map(|()| object)
            }

            #[inline]
            fn read_over(
                &mut self,
                reader: &mut rigwork_json::Reader<'a>,
                context: &mut $crate::field::Context<'_>,
            ) -> Result<(), $crate::Error> {
                // Only a repeated key finds anything else here.
                if *self != Self::default() {
                    *self = Self::default();
                }
                self.read_in_place(reader, context)
            }

            #[inline]
            fn read_in_place(
                &mut self,
                reader: &mut rigwork_json::Reader<'a>,
                context: &mut $crate::field::Context<'_>,
            ) -> Result<(), $crate::Error> {
                const REQUIRED: &[&str] = &[$($($required),+)?];
                // A bit for each required key. Every other key sets the bit after those.
                let mut seen = 0_u32;
                const KEYS: [&str; [$($key),*].len()] = [$($key),*];
                // Without optimisation, each inlined copy would keep all its arms and their stack.
                reader.object_with_keys(&KEYS, #[cfg_attr(not(debug_assertions), inline(always))] |reader, key| match key {
                    rigwork_json::Key::Other(key) => self.read_other(key, reader, context),
                    _ if reader.take_null() => {
                        context.ignore(reader, "is null, and is treated as absent");
                        Ok(())
                    }
                    $(rigwork_json::Key::Known(index) if index == const { $crate::field::index_of($key, &KEYS) } => {
                        seen |= 1 << const { $crate::field::index_of($key, REQUIRED) };
                        $crate::field::json_object!(@read self.$field, reader, context $(, $read)?)
                    })*
                    _ => Ok(()),
                })?;
                // The lowest bit that is still clear.
                match REQUIRED.get(seen.trailing_ones() as usize) {
                    Some(key) => Err($crate::field::invalid_value(reader, format_args!("`{key}` is missing"))),
                    None => Ok(()),
                }
            }
        }
    };
    (@read $field:expr, $reader:ident, $context:ident) => {
        $crate::field::Field::read_over(&mut $field, $reader, $context)
    };
    (@read $field:expr, $reader:ident, $context:ident, $read:ident) => {
        $read($reader, $context).map(|value| $field = value)
    };
    // Picks a field's own setting where it has one, and else the fallback that follows it.
    (@first $first:expr $(, $rest:expr)*) => { $first };
}

/// Declares an enum that JSON gives as a number (`u64`) or a name (`str`). The first variant is the default.
///
/// With `or warn`, an unknown value becomes that default; with `or fail` it is an error.
macro_rules! json_enum {
    (
        $(#[$meta:meta])*
        $name:ident from $form:ident or $unknown:ident {
            $(#[$first_meta:meta])* $first_code:literal => $first:ident,
            $($(#[$variant_meta:meta])* $code:literal => $variant:ident,)*
        }
    ) => {
        $(#[$meta])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
        #[non_exhaustive]
        pub enum $name {
            $(#[$first_meta])*
            #[default]
            $first,
            $($(#[$variant_meta])* $variant,)*
        }

        impl std::fmt::Display for $name {
            /// Writes the value as a file has it.
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                match self {
                    Self::$first => $first_code.fmt(f),
                    $(Self::$variant => $code.fmt(f),)*
                }
            }
        }

        impl<'a> $crate::field::Field<'a> for $name {
            #[inline(always)]
            fn read(
                reader: &mut rigwork_json::Reader<'a>,
                context: &mut $crate::field::Context<'_>,
            ) -> Result<Self, $crate::Error> {
                Self::read_optional(reader, context).map(Option::unwrap_or_default)
            }

            #[inline(always)]
            fn read_optional(
                reader: &mut rigwork_json::Reader<'a>,
                _context: &mut $crate::field::Context<'_>,
            ) -> Result<Option<Self>, $crate::Error> {
                match $crate::field::json_enum!(@read $form, reader) {
                    $first_code => Ok(Some(Self::$first)),
                    $($code => Ok(Some(Self::$variant)),)*
                    _other => $crate::field::json_enum!(@$unknown reader, _context, _other),
                }
            }
        }
    };
    (@read u64, $reader:ident) => { $reader.i64()? };
    (@read str, $reader:ident) => { &*$reader.string()? };
    (@fail $reader:ident, $context:ident, $value:ident) => {
        Err($crate::field::invalid_value($reader, format_args!("{:?} is not a known value", $value)))
    };
    (@warn $reader:ident, $context:ident, $value:ident) => {{
        $context.ignore($reader, "is not a known value, and is ignored");
        Ok(None)
    }};
}

pub(crate) use {json_enum, json_object};

/// The index of `key` in `keys`, or their number.
pub(crate) const fn index_of(key: &str, keys: &[&str]) -> usize {
    let mut index = 0;
    while index < keys.len() && !key.eq_ignore_ascii_case(keys[index]) {
        index += 1;
    }
    index
}
