//! Makes each Rust block of the manual a doctest.
#![forbid(unsafe_code)]

macro_rules! pages {
    ($($page:ident)*) => {
        $(
            #[cfg(doctest)]
            #[doc = include_str!(concat!(stringify!($page), ".md"))]
            mod $page {}
        )*

        #[test]
        fn every_page_is_listed() {
            for entry in std::fs::read_dir(env!("CARGO_MANIFEST_DIR")).unwrap() {
                let name = entry.unwrap().file_name().into_string().unwrap();
                let listed = name.strip_suffix(".md").is_none_or(|page| [$(stringify!($page)),*].contains(&page));
                assert!(listed, "add {name} to docs/manual.rs");
            }
        }
    };
}

pages!(animation architecture c command embedding formats lights loading lua materials migrating performance platforms start toolbox viewer);

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
mod readme {}
