//! The version and the required extensions, which decide whether the rest can be understood.

use std::borrow::Cow;

use rigwork_json::{Reader, ValueKind};

use crate::error::Warnings;
use crate::{Error, ErrorKind, Options, Tables, WarningKind};

#[derive(Default)]
pub(super) struct Header<'a> {
    version: Option<Cow<'a, str>>,
    min_version: Option<Cow<'a, str>>,
    required: Vec<Cow<'a, str>>,
    /// Set if the text stops short.
    pub(super) truncation: Option<rigwork_json::Error>,
}

impl<'a> Header<'a> {
    pub(super) fn of(tables: &Tables<'a>) -> Self {
        Self {
            version: Some(tables.asset.version.clone()),
            min_version: tables.asset.min_version.clone(),
            required: tables.extensions_required.clone(),
            truncation: None,
        }
    }

    /// Gathers what it can from a file that did not parse.
    pub(super) fn scan(mut reader: Reader<'a>) -> Self {
        let mut header = Self::default();
        let mut keyed_tables = false;
        // What was found before a syntax error still counts.
        let scanned = reader.object(|reader, key| match (key, reader.peek()?) {
            ("asset", ValueKind::Object) => reader.object(|reader, key| header.scan_asset(reader, key)),
            ("extensionsRequired", ValueKind::Array) => {
                reader.array(|reader| reader.string().map(|name| header.required.push(name)))
            }
            ("accessors" | "bufferViews" | "meshes", ValueKind::Object) => {
                keyed_tables = true;
                Ok(())
            }
            _ => Ok(()),
        });
        header.truncation = scanned.err().filter(|error| error.kind() == rigwork_json::ErrorKind::Truncated);
        // Version 1.0 had tables keyed by name, and did not have to state its version.
        header.version = header.version.or(keyed_tables.then_some("1.0".into()));
        header
    }

    fn scan_asset(&mut self, reader: &mut Reader<'a>, key: &str) -> Result<(), rigwork_json::Error> {
        match (key, reader.peek()?) {
            ("version", ValueKind::String) => self.version = Some(reader.string()?),
            ("version", ValueKind::Number) => self.version = Some(reader.raw()?.into()),
            ("minVersion", ValueKind::String) => self.min_version = Some(reader.string()?),
            _ => {}
        }
        Ok(())
    }

    pub(super) fn check(&self, options: &Options, warnings: &mut Warnings) -> Result<(), Error> {
        if let Some(version) = self.version.as_deref().filter(|version| version.split('.').next() != Some("2")) {
            let cause = format_args!("glTF version {version} is not supported; convert the file to glTF 2.0");
            return Err(Error::new(ErrorKind::Version, "/asset/version", cause));
        }
        let after_2_0 = |version: &&str| {
            let mut numbers = version.split('.').map(|number| number.parse().unwrap_or(0_u32));
            (numbers.next().unwrap_or(0), numbers.next().unwrap_or(0)) > (2, 0)
        };
        if let Some(version) = self.min_version.as_deref().filter(after_2_0) {
            let cause = format_args!("the file needs glTF version {version}, and only 2.0 is supported");
            return Err(Error::new(ErrorKind::Version, "/asset/minVersion", cause));
        }
        for (index, name) in self.required.iter().enumerate().filter(|(_, name)| !options.accepts(name)) {
            let pointer = format_args!("/extensionsRequired/{index}");
            let cause = format_args!("the required extension {name} is not supported");
            if !options.best_effort {
                let advice = "export the file again without it, or turn on the best-effort option";
                return Err(Error::new(ErrorKind::UnsupportedExtension, pointer, format_args!("{cause}; {advice}")));
            }
            warnings.add(WarningKind::UnsupportedExtension, pointer, format_args!("{cause}, so data may be wrong"));
        }
        Ok(())
    }
}
