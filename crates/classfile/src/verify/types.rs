//! The types that the verifier tells apart.

use std::fmt;

use crate::Bci;
use crate::descriptor::{FieldType, Kind, Primitive};
use crate::read::VerificationType;

/// The type of one word of a frame. A long or double is followed by a `Top`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Type<'a> {
    /// Nothing that can be used.
    Top,
    /// Never of the kind `Reference`.
    Number(Kind),
    Null,
    /// What the `new` at this bci made, or for `None` a constructor's receiver, before a constructor has run on it.
    Uninitialized(Option<Bci>),
    /// A class or interface, in this many dimensions of arrays.
    Objects(&'a str, u8),
    /// An array of primitives, with at least one dimension.
    Primitives(Primitive, u8),
}

impl<'a> Type<'a> {
    pub const INT: Self = Self::Number(Kind::Int);
    pub const OBJECT: Self = Self::Objects("java/lang/Object", 0);
    pub const THROWABLE: Self = Self::Objects("java/lang/Throwable", 0);

    pub fn of(field_type: FieldType<'a>) -> Self {
        let (element, dimensions) = (field_type.element(), field_type.dimensions() as u8);
        match element.primitive() {
            Some(primitive) if dimensions == 0 => Self::Number(primitive.kind()),
            Some(primitive) => Self::Primitives(primitive, dimensions),
            None => Self::Objects(element.class_name().unwrap_or_default(), dimensions),
        }
    }

    /// The type that a class constant names.
    pub fn named(name: &'a str) -> Self {
        if name.starts_with('[') { FieldType::parse(name).map_or(Self::Top, Self::of) } else { Self::Objects(name, 0) }
    }

    pub fn declared(declared: VerificationType<'a>) -> Self {
        match declared {
            VerificationType::Top => Self::Top,
            VerificationType::Int => Self::INT,
            VerificationType::Float => Self::Number(Kind::Float),
            VerificationType::Double => Self::Number(Kind::Double),
            VerificationType::Long => Self::Number(Kind::Long),
            VerificationType::Null => Self::Null,
            VerificationType::UninitializedThis => Self::Uninitialized(None),
            VerificationType::Object(name) => Self::named(name),
            VerificationType::Uninitialized(bci) => Self::Uninitialized(Some(bci)),
        }
    }

    pub fn kind(self) -> Option<Kind> {
        match self {
            Self::Top => None,
            Self::Number(kind) => Some(kind),
            _ => Some(Kind::Reference),
        }
    }

    pub fn words(self) -> usize {
        self.kind().map_or(1, Kind::words).into()
    }

    pub fn dimensions(self) -> u8 {
        match self {
            Self::Objects(_, dimensions) | Self::Primitives(_, dimensions) => dimensions,
            _ => 0,
        }
    }

    /// For an array of references, the type of its elements.
    pub fn component(self) -> Option<Self> {
        match self {
            Self::Objects(name, dimensions @ 1..) => Some(Self::Objects(name, dimensions - 1)),
            Self::Primitives(primitive, dimensions @ 2..) => Some(Self::Primitives(primitive, dimensions - 1)),
            _ => None,
        }
    }

    /// An array of this reference type, unless that has too many dimensions.
    pub fn array(self) -> Option<Self> {
        match self {
            Self::Objects(name, dimensions) => Some(Self::Objects(name, dimensions.checked_add(1)?)),
            Self::Primitives(primitive, dimensions) => Some(Self::Primitives(primitive, dimensions.checked_add(1)?)),
            _ => None,
        }
    }
}

impl fmt::Display for Type<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Top => f.write_str("no usable value"),
            Self::Number(kind) => f.write_str(kind.name()),
            Self::Null => f.write_str("null"),
            Self::Uninitialized(None) => f.write_str("`this` before it has called another constructor"),
            Self::Uninitialized(Some(bci)) => {
                write!(f, "the object from bytecode {bci} before its constructor has run")
            }
            Self::Objects(name, _) => f.write_str(&name.replace('/', ".")),
            Self::Primitives(primitive, _) => f.write_str(primitive.name()),
        }?;
        f.write_str(&"[]".repeat(self.dimensions().into()))
    }
}
