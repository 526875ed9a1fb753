//! Cloning that reuses memory. A derived `Clone` allocates anew in `clone_from`, which a rollback does on every frame.

/// Implements `Clone` for a struct field by field. A field that is left out is a compile error.
macro_rules! clone_by_field {
    ($name:ident { $($field:ident),+ $(,)? }) => {
        impl Clone for $name {
            fn clone(&self) -> Self {
                Self { $($field: self.$field.clone()),+ }
            }

            fn clone_from(&mut self, source: &Self) {
                $(self.$field.clone_from(&source.$field);)+
            }
        }
    };
}

pub(crate) use clone_by_field;
