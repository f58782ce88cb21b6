//! Why a class cannot be linked or an instruction cannot run. These are plain values until [`Vm::raise`] or
//! [`Vm::throw_implicit`] makes a Java exception of one, worded as HotSpot words it.

use cortado_classfile::{FieldType, MethodType};

use super::access::{PRIVATE, PROTECTED};
use super::define::MOST_SUPERTYPES;
use super::{ClassRef, FieldRef, MethodRef};
use crate::{Thrown, Vm};

#[derive(Clone, Debug)]
pub enum LinkError {
    Duplicate(String),
    /// Another loader, which has to agree, already has this class by that name.
    LoadersDisagree(ClassRef),
    TooManySupertypes(String),
    BadSupertype {
        class: ClassRef,
        parent: ClassRef,
        as_interface: bool,
    },
    InaccessibleSupertype {
        class: ClassRef,
        parent: ClassRef,
    },
    OverridesFinal {
        class: ClassRef,
        method: MethodRef,
    },

    NoSuchField {
        class: ClassRef,
        name: Box<str>,
        descriptor: Box<str>,
    },
    NoSuchMethod {
        class: ClassRef,
        name: Box<str>,
        descriptor: Box<str>,
    },
    InaccessibleClass {
        from: ClassRef,
        class: ClassRef,
    },
    InaccessibleModule(String),
    InaccessibleField {
        from: ClassRef,
        field: FieldRef,
    },
    InaccessibleMethod {
        from: ClassRef,
        method: MethodRef,
    },
    /// An interface where a class was expected, or the reverse.
    WrongSortOfClass(ClassRef),
    /// A static field where an instance's was expected, or the reverse.
    WrongSortOfField(FieldRef),
    WrongSortOfMethod(MethodRef),
    WritesFinal {
        method: MethodRef,
        field: FieldRef,
    },
    Abstract(ClassRef),
    MadeOnlyByVm(ClassRef),

    NotImplemented {
        receiver: ClassRef,
        interface: ClassRef,
    },
    Unimplemented {
        receiver: ClassRef,
        resolved: MethodRef,
    },
    NonPublicImplementation(MethodRef),
    ConflictingDefaults(MethodRef, MethodRef),
    /// An abstract method, or a native one that the library does not implement.
    NoBody(MethodRef),
}

/// What an instruction throws when one of its checks fails.
#[derive(Clone, Copy, Debug)]
pub enum Implicit {
    NullPointer,
    DivisionByZero,
    IndexOutOfBounds { index: i32, length: i32 },
    ArrayStore(ClassRef),
    ClassCast { from: ClassRef, to: ClassRef },
}

impl LinkError {
    /// The holder and the flags of a member that was found, but may not be used.
    pub(super) fn refused_member(&self) -> Option<(ClassRef, u16)> {
        match self {
            Self::InaccessibleField { field, .. } => Some((field.class, field.flags.bits())),
            Self::InaccessibleMethod { method, .. } => Some((method.class, method.flags.bits())),
            _ => None,
        }
    }

    fn java_class(&self) -> &'static str {
        use LinkError::*;
        match self {
            Duplicate(_) | LoadersDisagree(_) | TooManySupertypes(_) => "java/lang/LinkageError",
            NoSuchField { .. } => "java/lang/NoSuchFieldError",
            NoSuchMethod { .. } => "java/lang/NoSuchMethodError",
            Abstract(_) => "java/lang/InstantiationError",
            NoBody(method) if !method.is_abstract() => "java/lang/UnsatisfiedLinkError",
            NoBody(_) | Unimplemented { .. } => "java/lang/AbstractMethodError",
            InaccessibleSupertype { .. }
            | InaccessibleClass { .. }
            | InaccessibleModule(_)
            | InaccessibleField { .. }
            | InaccessibleMethod { .. }
            | WritesFinal { .. }
            | MadeOnlyByVm(_)
            | NonPublicImplementation(_) => "java/lang/IllegalAccessError",
            BadSupertype { .. }
            | OverridesFinal { .. }
            | WrongSortOfClass(_)
            | WrongSortOfField(_)
            | WrongSortOfMethod(_)
            | NotImplemented { .. }
            | ConflictingDefaults(..) => "java/lang/IncompatibleClassChangeError",
        }
    }
}

impl Vm {
    #[cold]
    pub fn raise(&self, error: LinkError) -> Thrown {
        self.throw(error.java_class(), self.word(&error))
    }

    fn word(&self, error: &LinkError) -> String {
        use LinkError::*;

        let homes = |first: ClassRef, second: ClassRef| self.describe_homes(first, second);
        match *error {
            Duplicate(ref name) => format!("attempted duplicate class definition for {name}"),
            LoadersDisagree(class) => format!(
                "loader constraint violation: two loaders have different Class objects for the type {class} ({class} is in {})",
                self.library.describe_home(self, class)
            ),
            TooManySupertypes(ref name) => {
                format!("class {name} has more than {MOST_SUPERTYPES} superclasses and interfaces")
            }
            BadSupertype { class, parent, as_interface } => match (as_interface, parent.is_interface()) {
                (false, true) => format!("class {class} has interface {parent} as super class"),
                (true, false) => format!(
                    "class {class} can not implement {parent}, because it is not an interface ({parent} is in {})",
                    self.library.describe_home(self, parent)
                ),
                (true, true) => format!("class {class} cannot implement sealed interface {parent}"),
                _ if parent.is_final() => format!("class {class} cannot inherit from final class {parent}"),
                _ => format!("class {class} cannot inherit from sealed class {parent}"),
            },
            InaccessibleSupertype { class, parent } => {
                let role = if parent.is_interface() { "superinterface" } else { "superclass" };
                format!("class {class} cannot access its {role} {parent} ({})", homes(class, parent))
            }
            OverridesFinal { class, method } => {
                format!("class {class} overrides final method {method}{}", method.descriptor)
            }

            NoSuchField { class, ref name, ref descriptor } => match FieldType::parse(descriptor) {
                Ok(field_type) if self.library.java_release() >= 21 => {
                    format!("Class {class} does not have member field '{field_type} {name}'")
                }
                _ => name.to_string(),
            },
            NoSuchMethod { class, ref name, ref descriptor } => match MethodType::parse(descriptor) {
                Ok(method_type) => format!("'{}'", method_type.java_signature(class.name, name)),
                Err(_) => format!("{class}.{name}{descriptor}"),
            },
            InaccessibleClass { from, class } => {
                format!("failed to access class {class} from class {from} ({})", homes(class, from))
            }
            InaccessibleModule(ref reason) => reason.clone(),
            InaccessibleField { from, field } => {
                let access = access_word(field.flags.bits());
                format!("class {from} tried to access {access}field {field} ({})", homes(from, field.class))
            }
            InaccessibleMethod { from, method } => {
                let (access, signature) = (access_word(method.flags.bits()), method.signature());
                format!("class {from} tried to access {access}method '{signature}' ({})", homes(from, method.class))
            }
            WrongSortOfClass(class) if class.is_interface() => {
                format!("Found interface {class}, but class was expected")
            }
            WrongSortOfClass(class) => format!("Found class {class}, but interface was expected"),
            WrongSortOfField(field) => format!("Expected {} field {field}", static_word(!field.is_static())),
            WrongSortOfMethod(method) if method.is_static() => {
                format!("Expecting non-static method '{}'", method.signature())
            }
            WrongSortOfMethod(method) => format!("Expected static method '{}'", method.signature()),
            WritesFinal { method, field } => {
                let update = format!(
                    "Update to {} final field {field} attempted from a different",
                    static_word(field.is_static())
                );
                let initialiser = if field.is_static() { "<clinit>" } else { "<init>" };
                if method.class == field.class {
                    format!("{update} method ({}) than the initializer method {initialiser} ", method.name)
                } else {
                    format!("{update} class ({}) than the field's declaring class", method.class)
                }
            }
            Abstract(class) | MadeOnlyByVm(class) => class.to_string(),

            NotImplemented { receiver, interface } => {
                format!("Class {receiver} does not implement the requested interface {interface}")
            }
            Unimplemented { receiver, resolved } => {
                let signature = resolved.signature().replacen(&format!("{}.", resolved.class), "", 1);
                let modifier = if resolved.is_abstract() { "abstract " } else { "" };
                format!(
                    "Receiver class {receiver} does not define or inherit an implementation of the resolved method \
                     '{modifier}{signature}' of {} {}.",
                    sort_word(resolved.class),
                    resolved.class
                )
            }
            ConflictingDefaults(first, second) => {
                let name = |method: MethodRef| format!("{}.{}", method.class.name, method.name);
                format!("Conflicting default methods: {} {}", name(first), name(second))
            }
            NonPublicImplementation(method) | NoBody(method) => format!("'{}'", method.signature()),
        }
    }
}

fn access_word(flags: u16) -> &'static str {
    match flags & (PRIVATE | PROTECTED) {
        0 => "",
        PRIVATE => "private ",
        _ => "protected ",
    }
}

fn static_word(is_static: bool) -> &'static str {
    if is_static { "static" } else { "non-static" }
}

fn sort_word(class: ClassRef) -> &'static str {
    match (class.is_interface(), class.is_concrete()) {
        (true, _) => "interface",
        (false, true) => "class",
        (false, false) => "abstract class",
    }
}
