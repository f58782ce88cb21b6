//! What is known statically about a value.

use super::ids::{ClassId, ObjectId};
use super::named::named_enum;

named_enum! {
    /// How a field, an array element or a vector lane is stored.
    Element {
        Boolean = "boolean",
        Byte = "byte",
        Char = "char",
        Short = "short",
        Int = "int",
        Long = "long",
        Float = "float",
        Double = "double",
        Ref = "ref",
    }
}

impl Element {
    /// The element of the type whose descriptor starts with this letter.
    pub const fn from_descriptor(letter: u8) -> Element {
        match letter {
            b'Z' => Element::Boolean,
            b'B' => Element::Byte,
            b'C' => Element::Char,
            b'S' => Element::Short,
            b'I' => Element::Int,
            b'J' => Element::Long,
            b'F' => Element::Float,
            b'D' => Element::Double,
            _ => Element::Ref,
        }
    }

    /// The size in bytes.
    pub const fn size(self) -> u32 {
        match self {
            Element::Boolean | Element::Byte => 1,
            Element::Char | Element::Short => 2,
            Element::Int | Element::Float | Element::Ref => 4,
            Element::Long | Element::Double => 8,
        }
    }

    /// The kind of a loaded value.
    pub const fn kind(self) -> Kind {
        match self {
            Element::Long => Kind::Long,
            Element::Float => Kind::Float,
            Element::Double => Kind::Double,
            Element::Ref => Kind::Ref,
            _ => Kind::Int,
        }
    }

    /// The value of the first box in the library's cache of this type's boxes.
    pub const fn first_cached(self) -> i32 {
        if matches!(self, Element::Char) { 0 } else { -128 }
    }

    /// How many fit in a vector.
    pub const fn lanes(self) -> u32 {
        16 / self.size()
    }
}

/// The machine-level sort of a value. Conditions are `Int`s that are 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Void,
    Int,
    Long,
    Float,
    Double,
    /// A heap reference, which the collector must be told about.
    Ref,
    /// The address of a class's hub, which never moves.
    Hub,
    /// 128 bits.
    Vector(Element),
}

impl Kind {
    pub const fn is_integer(self) -> bool {
        matches!(self, Kind::Int | Kind::Long)
    }

    pub const fn is_float(self) -> bool {
        matches!(self, Kind::Float | Kind::Double)
    }

    /// How many JVM locals or operand stack words a value takes.
    pub const fn words(self) -> usize {
        match self {
            Kind::Void => 0,
            Kind::Long | Kind::Double => 2,
            _ => 1,
        }
    }
}

/// A kind and, for a reference, what is proven about the object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type {
    pub kind: Kind,
    /// The object, if there is one, is an instance of this. An interface appears here only once it has been tested for,
    /// because the verifier lets any object pass as any interface.
    pub class: Option<ClassId>,
    /// The object's class is `class` itself.
    pub exact: bool,
    pub non_null: bool,
}

impl Type {
    pub const VOID: Type = Type::of(Kind::Void);
    pub const INT: Type = Type::of(Kind::Int);
    pub const LONG: Type = Type::of(Kind::Long);
    pub const REF: Type = Type::of(Kind::Ref);
    pub const HUB: Type = Type::of(Kind::Hub);

    pub const fn of(kind: Kind) -> Type {
        Type { kind, class: None, exact: false, non_null: false }
    }

    /// Null, or an instance of `class` or of a subclass.
    pub const fn instance_of(class: ClassId) -> Type {
        Type { class: Some(class), ..Type::REF }
    }

    /// An object of exactly this class, never null.
    pub const fn exactly(class: ClassId) -> Type {
        Type { kind: Kind::Ref, class: Some(class), exact: true, non_null: true }
    }

    pub const fn not_null(self) -> Type {
        Type { non_null: true, ..self }
    }

    pub const fn nullable(self) -> Type {
        Type { non_null: false, ..self }
    }

    pub fn exact_class(self) -> Option<ClassId> {
        self.class.filter(|_| self.exact)
    }
}

impl From<Kind> for Type {
    fn from(kind: Kind) -> Type {
        Type::of(kind)
    }
}

/// A value known at compile time. Floats are kept as bits, so that constants compare and hash by identity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    Int(i32),
    Long(i64),
    Float(u32),
    Double(u64),
    Null,
    Object(ObjectId),
    Hub(ClassId),
}

impl Constant {
    pub fn float(value: f32) -> Constant {
        Constant::Float(value.to_bits())
    }

    pub fn double(value: f64) -> Constant {
        Constant::Double(value.to_bits())
    }

    /// What a fresh field of this sort holds.
    pub const fn zero(element: Element) -> Constant {
        match element {
            Element::Long => Constant::Long(0),
            Element::Float => Constant::Float(0),
            Element::Double => Constant::Double(0),
            Element::Ref => Constant::Null,
            _ => Constant::Int(0),
        }
    }

    /// Whether all its bits are clear.
    pub const fn is_zero(self) -> bool {
        matches!(self, Constant::Int(0) | Constant::Long(0) | Constant::Float(0) | Constant::Double(0) | Constant::Null)
    }

    pub const fn kind(self) -> Kind {
        match self {
            Constant::Int(_) => Kind::Int,
            Constant::Long(_) => Kind::Long,
            Constant::Float(_) => Kind::Float,
            Constant::Double(_) => Kind::Double,
            Constant::Null | Constant::Object(_) => Kind::Ref,
            Constant::Hub(_) => Kind::Hub,
        }
    }
}
