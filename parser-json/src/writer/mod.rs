//! Writing JSON. The types allow only well-formed output, so nothing here can fail.

mod values;

pub use values::{Raw, ToJson};

/// How written JSON is laid out.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub enum Style {
    /// No white space.
    #[default]
    Compact,
    /// One member a line, indented by two spaces. Arrays of numbers stay on one line.
    Pretty,
}

/// Returns the JSON text of the object that `members` fills.
///
/// ```
/// use rigwork_json::{Raw, Style, write_object};
///
/// let text = write_object(Style::Compact, |root| {
///     root.member("scale", [1.0, 0.1_f32]).member("parent", None::<u32>).optional("name", None::<&str>);
///     root.object("asset", |asset| asset.member("extras", Raw("[true]")).end());
///     root.objects("nodes", ["Hips"], |node, name| node.member("name", name).end());
/// });
/// assert_eq!(text, r#"{"scale":[1,0.1],"parent":null,"asset":{"extras":[true]},"nodes":[{"name":"Hips"}]}"#);
/// ```
pub fn write_object(style: Style, members: impl FnOnce(&mut ObjectWriter<'_>)) -> String {
    let mut output = Output::new(style);
    output.object(members);
    output.text
}

/// Returns the JSON text of `value`.
pub fn write_value(style: Style, value: impl ToJson) -> String {
    let mut output = Output::new(style);
    output.value(value);
    output.text
}

#[derive(Debug)]
struct Output {
    text: String,
    pretty: bool,
    depth: usize,
}

impl Output {
    fn new(style: Style) -> Self {
        Self { text: String::new(), pretty: style == Style::Pretty, depth: 0 }
    }

    fn new_line(&mut self) {
        if self.pretty {
            self.text.push('\n');
            self.text.extend(std::iter::repeat_n("  ", self.depth));
        }
    }

    fn value(&mut self, value: impl ToJson) {
        let start = self.text.len();
        value.write_json(ValueWriter { output: self });
        if self.text.len() == start {
            self.text.push_str("null");
        }
    }

    fn object<R>(&mut self, members: impl FnOnce(&mut ObjectWriter<'_>) -> R) -> R {
        self.open('{');
        let mut object = ObjectWriter { output: self, empty: true };
        let result = members(&mut object);
        let on_new_line = !object.empty;
        self.close('}', on_new_line);
        result
    }

    fn array<R>(&mut self, items: impl FnOnce(&mut ArrayWriter<'_>) -> R) -> R {
        self.open('[');
        let mut array = ArrayWriter { output: self, empty: true, broken: false };
        let result = items(&mut array);
        let on_new_line = array.broken;
        self.close(']', on_new_line);
        result
    }

    fn open(&mut self, bracket: char) {
        self.text.push(bracket);
        self.depth += 1;
    }

    fn close(&mut self, bracket: char, on_new_line: bool) {
        self.depth -= 1;
        if on_new_line {
            self.new_line();
        }
        self.text.push(bracket);
    }
}

/// The place for one value, handed to [`ToJson::write_json`]. If it is left unused, `null` is written.
#[derive(Debug)]
pub struct ValueWriter<'w> {
    output: &'w mut Output,
}

impl ValueWriter<'_> {
    /// Writes the object that `members` fills.
    pub fn object(self, members: impl FnOnce(&mut ObjectWriter<'_>)) {
        self.output.object(members);
    }

    /// Writes the array that `items` fills.
    pub fn array(self, items: impl FnOnce(&mut ArrayWriter<'_>)) {
        self.output.array(items);
    }
}

/// Adds members to an object. Keys are not checked for repeats.
#[derive(Debug)]
pub struct ObjectWriter<'w> {
    output: &'w mut Output,
    empty: bool,
}

impl ObjectWriter<'_> {
    fn key(&mut self, key: &str) -> &mut Output {
        if !std::mem::take(&mut self.empty) {
            self.output.text.push(',');
        }
        self.output.new_line();
        self.output.value(key);
        self.output.text.push_str(if self.output.pretty { ": " } else { ":" });
        self.output
    }

    /// Adds a member. `None` is written as `null`.
    pub fn member(&mut self, key: &str, value: impl ToJson) -> &mut Self {
        self.key(key).value(value);
        self
    }

    /// Adds a member if there is a value.
    pub fn optional(&mut self, key: &str, value: Option<impl ToJson>) -> &mut Self {
        if let Some(value) = value { self.member(key, value) } else { self }
    }

    /// Adds the object that `members` fills, and returns what `members` returns.
    pub fn object<R>(&mut self, key: &str, members: impl FnOnce(&mut ObjectWriter<'_>) -> R) -> R {
        self.key(key).object(members)
    }

    /// Adds the array that `items` fills, and returns what `items` returns.
    pub fn array<R>(&mut self, key: &str, items: impl FnOnce(&mut ArrayWriter<'_>) -> R) -> R {
        self.key(key).array(items)
    }

    /// Adds an array of the given values.
    pub fn values(&mut self, key: &str, values: impl IntoIterator<Item: ToJson>) -> &mut Self {
        self.array(key, |array| {
            for value in values {
                array.item(value);
            }
        });
        self
    }

    /// Adds an array with one object for each of `sources`, which `members` fills.
    pub fn objects<T>(
        &mut self,
        key: &str,
        sources: impl IntoIterator<Item = T>,
        mut members: impl FnMut(&mut ObjectWriter<'_>, T),
    ) -> &mut Self {
        self.array(key, |array| {
            for source in sources {
                array.object(|object| members(object, source));
            }
        });
        self
    }

    /// Does nothing. It ends a chain of calls, so that a closure can be one expression.
    pub fn end(&mut self) {}
}

/// Adds items to an array.
#[derive(Debug)]
pub struct ArrayWriter<'w> {
    output: &'w mut Output,
    empty: bool,
    /// Whether an item has been put on a line of its own.
    broken: bool,
}

impl ArrayWriter<'_> {
    fn next_item(&mut self, is_number: bool) -> &mut Output {
        let first = std::mem::take(&mut self.empty);
        if !first {
            self.output.text.push(',');
        }
        self.broken |= !is_number;
        if self.broken {
            self.output.new_line();
        } else if self.output.pretty && !first {
            self.output.text.push(' ');
        }
        self.output
    }

    /// Adds a value.
    pub fn item(&mut self, value: impl ToJson) {
        self.next_item(value.is_number()).value(value);
    }

    /// Adds the object that `members` fills, and returns what `members` returns.
    pub fn object<R>(&mut self, members: impl FnOnce(&mut ObjectWriter<'_>) -> R) -> R {
        self.next_item(false).object(members)
    }

    /// Adds the array that `items` fills, and returns what `items` returns.
    pub fn array<R>(&mut self, items: impl FnOnce(&mut ArrayWriter<'_>) -> R) -> R {
        self.next_item(false).array(items)
    }
}
