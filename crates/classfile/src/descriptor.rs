//! The types of fields and methods, as in `[Ljava/lang/String;` and `(IJ)V`. Nothing here allocates but printing.

use std::fmt;

use crate::error::FormatError;

/// The type of a value on the operand stack, where `boolean`, `byte`, `char` and `short` are all `Int`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Int,
    Long,
    Float,
    Double,
    Reference,
}

impl Kind {
    /// How many words of a frame the value takes.
    #[inline]
    pub const fn words(self) -> u16 {
        match self {
            Self::Long | Self::Double => 2,
            _ => 1,
        }
    }

    pub const fn name(self) -> &'static str {
        match self {
            Self::Int => "int",
            Self::Long => "long",
            Self::Float => "float",
            Self::Double => "double",
            Self::Reference => "reference",
        }
    }
}

/// A primitive type. The discriminant is the operand of `newarray`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Primitive {
    Boolean = 4,
    Char,
    Float,
    Double,
    Byte,
    Short,
    Int,
    Long,
}

impl Primitive {
    pub const ALL: [Self; 8] =
        [Self::Boolean, Self::Char, Self::Float, Self::Double, Self::Byte, Self::Short, Self::Int, Self::Long];

    /// The keyword, the descriptor of its array, the kind and the size in bytes.
    #[inline]
    const fn row(self) -> (&'static str, &'static str, Kind, u32) {
        match self {
            Self::Boolean => ("boolean", "[Z", Kind::Int, 1),
            Self::Char => ("char", "[C", Kind::Int, 2),
            Self::Float => ("float", "[F", Kind::Float, 4),
            Self::Double => ("double", "[D", Kind::Double, 8),
            Self::Byte => ("byte", "[B", Kind::Int, 1),
            Self::Short => ("short", "[S", Kind::Int, 2),
            Self::Int => ("int", "[I", Kind::Int, 4),
            Self::Long => ("long", "[J", Kind::Long, 8),
        }
    }

    /// The Java keyword.
    pub const fn name(self) -> &'static str {
        self.row().0
    }

    pub fn descriptor(self) -> &'static str {
        &self.array_descriptor()[1..]
    }

    pub const fn array_descriptor(self) -> &'static str {
        self.row().1
    }

    #[inline]
    pub const fn kind(self) -> Kind {
        self.row().2
    }

    /// The size in bytes.
    pub const fn size(self) -> u32 {
        self.row().3
    }

    #[inline]
    pub fn from_letter(letter: u8) -> Option<Self> {
        static BY_LETTER: [Option<Primitive>; 256] = {
            let (mut table, mut index) = ([None; 256], 0);
            while index < Primitive::ALL.len() {
                table[Primitive::ALL[index].array_descriptor().as_bytes()[1] as usize] = Some(Primitive::ALL[index]);
                index += 1;
            }
            table
        };
        BY_LETTER[usize::from(letter)]
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|primitive| primitive.name() == name)
    }
}

/// A well-formed field descriptor. It displays as Java source spells it: `java.lang.String[]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FieldType<'a>(&'a str);

impl<'a> FieldType<'a> {
    pub const MAX_DIMENSIONS: usize = 255;

    pub fn parse(descriptor: &'a str) -> Result<Self, FormatError> {
        match Self::split_first(descriptor) {
            Some((field_type, "")) => Ok(field_type),
            _ => Err(FormatError::BadDescriptor(descriptor.into())),
        }
    }

    #[inline]
    fn split_first(text: &'a str) -> Option<(Self, &'a str)> {
        let dimensions = Self(text).dimensions();
        let element = &text.as_bytes()[dimensions..];
        let length = match *element.first()? {
            b'L' => element.iter().position(|&byte| byte == b';').filter(|&end| end > 1)? + 1,
            letter => Primitive::from_letter(letter).map(|_| 1)?,
        };
        let (first, rest) = text.split_at(dimensions + length);
        (dimensions <= Self::MAX_DIMENSIONS).then_some((Self(first), rest))
    }

    pub fn descriptor(self) -> &'a str {
        self.0
    }

    #[inline]
    pub fn primitive(self) -> Option<Primitive> {
        if let [letter] = *self.0.as_bytes() { Primitive::from_letter(letter) } else { None }
    }

    #[inline]
    pub fn kind(self) -> Kind {
        self.primitive().map_or(Kind::Reference, Primitive::kind)
    }

    #[inline]
    pub fn words(self) -> u16 {
        self.kind().words()
    }

    /// For a reference type, its name as a class constant has it: `java/lang/String`, or `[I` for an array.
    pub fn class_name(self) -> Option<&'a str> {
        match self.0.as_bytes()[0] {
            b'L' => Some(&self.0[1..self.0.len() - 1]),
            b'[' => Some(self.0),
            _ => None,
        }
    }

    /// For an array type, the type with one dimension less.
    pub fn component(self) -> Option<Self> {
        self.0.strip_prefix('[').map(Self)
    }

    /// The type without any of its dimensions.
    pub fn element(self) -> Self {
        Self(&self.0[self.dimensions()..])
    }

    #[inline]
    pub fn dimensions(self) -> usize {
        self.0.bytes().take_while(|&byte| byte == b'[').count()
    }
}

impl fmt::Display for FieldType<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let element = self.element();
        let name = element.class_name().or(element.primitive().map(Primitive::name)).unwrap_or_default();
        write!(f, "{}{}", name.replace('/', "."), "[]".repeat(self.dimensions()))
    }
}

/// A well-formed method descriptor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MethodType<'a> {
    parameters: &'a str,
    result: Option<FieldType<'a>>,
    parameter_words: u16,
}

impl<'a> MethodType<'a> {
    pub fn parse(descriptor: &'a str) -> Result<Self, FormatError> {
        Self::try_parse(descriptor).ok_or_else(|| FormatError::BadDescriptor(descriptor.into()))
    }

    fn try_parse(descriptor: &'a str) -> Option<Self> {
        let inside = descriptor.strip_prefix('(')?;
        let mut rest = inside;
        let mut parameter_words = 0u16;
        while !rest.starts_with(')') {
            let (parameter, after) = FieldType::split_first(rest)?;
            // One word stays free for a receiver, so that callers can add it without overflow.
            parameter_words = parameter_words.checked_add(parameter.words()).filter(|&words| words < u16::MAX)?;
            rest = after;
        }
        let result = if rest == ")V" { None } else { Some(FieldType::parse(&rest[1..]).ok()?) };
        Some(Self { parameters: &inside[..inside.len() - rest.len()], result, parameter_words })
    }

    pub fn parameters(self) -> impl Iterator<Item = FieldType<'a>> + Clone {
        let mut rest = self.parameters;
        std::iter::from_fn(move || {
            let (parameter, after) = FieldType::split_first(rest)?;
            rest = after;
            Some(parameter)
        })
    }

    /// The words that the parameters take, not counting a receiver.
    pub fn parameter_words(self) -> u16 {
        self.parameter_words
    }

    /// `None` for `void`.
    pub fn result(self) -> Option<FieldType<'a>> {
        self.result
    }

    pub fn result_words(self) -> u16 {
        self.result.map_or(0, FieldType::words)
    }

    /// A method of this type as the JVM's messages spell it: `void pkg.Main.run(int, long[])`.
    pub fn java_signature(self, class: &str, name: &str) -> String {
        let result = self.result.map_or_else(|| "void".to_owned(), |result| result.to_string());
        let parameters: Vec<_> = self.parameters().map(|parameter| parameter.to_string()).collect();
        format!("{result} {}.{name}({})", class.replace('/', "."), parameters.join(", "))
    }
}

/// The name of a class or array class as Java source spells it: `java.lang.String`, `int[]`.
pub fn java_name(internal_name: &str) -> String {
    match FieldType::parse(internal_name) {
        Ok(array) if array.dimensions() > 0 => array.to_string(),
        _ => internal_name.replace('/', "."),
    }
}
