//! What a graph knows about the classes, fields, methods and objects that it mentions.
//!
//! The VM adds an entry whenever an answer of its own mentions something new, and finds it again by its `key`.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use cranelift_entity::PrimaryMap;
use rustc_hash::FxHashMap;

use super::ids::{ClassId, FieldId, MethodId, ObjectId};
use super::types::{Element, Kind, Type};

#[derive(Clone, Debug, Default)]
pub struct ClassInfo {
    pub key: u64,
    /// As in a class file: `java/lang/String`, `[I`.
    pub name: Arc<str>,
    /// None for `Object`. For an array or an interface, `Object`.
    pub superclass: Option<ClassId>,
    /// Every interface that it implements or extends, directly or not.
    pub interfaces: Vec<ClassId>,
    /// For an array, how its elements are stored.
    pub element: Option<Element>,
    /// For an array of references, the class of its elements.
    pub element_class: Option<ClassId>,
    pub is_interface: bool,
    /// Whether it is declared final. Not used for arrays.
    pub is_final: bool,
    /// Whether the collector treats its instances specially, as it does a `Reference`, so that they must really exist.
    pub is_special: bool,
    pub hub: u32,
    /// Where in a subtype's hub this class's hub is found.
    pub check_offset: u32,
    /// The size of an instance in bytes, with header and padding. Not used for arrays.
    pub size: u32,
    /// If it has inlined children, the bytes that it takes with them, and otherwise zero. All those fields have entries.
    pub group_size: u32,
}

/// The object that an inlined field holds in every instance of its class.
#[derive(Clone, Copy, Debug)]
pub struct Child {
    pub class: ClassId,
    /// Zero unless it is an array.
    pub length: u32,
    /// From the start of its container.
    pub offset: u32,
}

#[derive(Clone, Debug)]
pub struct FieldInfo {
    pub key: u64,
    pub holder: ClassId,
    pub name: Arc<str>,
    pub element: Element,
    /// The declared class of a reference field, if it is loaded.
    pub class: Option<ClassId>,
    /// The offset in the object or, for a static field, its address.
    pub offset: u32,
    pub is_static: bool,
    pub is_final: bool,
    pub is_volatile: bool,
    /// Whether a value other than zero never changes: a `@Stable` field of the JDK, or a final field that reflection
    /// cannot set, as those of records and of lambda classes.
    pub is_stable: bool,
    /// Whether the same holds for the elements of the array that it refers to, as with `@Stable`.
    pub has_stable_elements: bool,
    /// Whether [`Assumption::Unchanged`](super::Assumption::Unchanged) is true of it now.
    pub is_written_once: bool,
    pub child: Option<Child>,
    /// Why it has no `child`, to follow "because", if the VM considered giving it one.
    pub inlining_refusal: Option<&'static str>,
}

#[derive(Clone, Debug)]
pub struct MethodInfo {
    pub key: u64,
    pub holder: ClassId,
    pub name: Arc<str>,
    pub descriptor: Arc<str>,
    pub flags: MethodFlags,
    /// The length of its bytecode, and zero if it has none.
    pub code_size: u32,
    /// Its index in dispatch tables. Set for every `Callee::Virtual` of a finished graph.
    pub selector: Option<u32>,
}

bitflags::bitflags! {
    /// The low 16 bits are the access flags of the class file.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct MethodFlags: u32 {
        const PRIVATE = 0x2;
        const STATIC = 0x8;
        const FINAL = 0x10;
        const SYNCHRONIZED = 0x20;
        const NATIVE = 0x100;
        const ABSTRACT = 0x400;
        /// The JDK's `@ForceInline`, or glue that the VM generated.
        const FORCE_INLINE = 1 << 16;
        /// The JDK's `@DontInline`, or a method that the user asked to keep out of line.
        const DONT_INLINE = 1 << 17;
        /// Its class comes from the class library, so its name says what it does.
        const LIBRARY = 1 << 18;
    }
}

impl MethodInfo {
    pub fn is_static(&self) -> bool {
        self.flags.contains(MethodFlags::STATIC)
    }

    /// The kind of its result.
    pub fn result(&self) -> Kind {
        match self.descriptor.rsplit(')').next().and_then(|result| result.bytes().next()) {
            Some(b'V') | None => Kind::Void,
            Some(b'J') => Kind::Long,
            Some(b'F') => Kind::Float,
            Some(b'D') => Kind::Double,
            Some(b'L' | b'[') => Kind::Ref,
            Some(_) => Kind::Int,
        }
    }
}

#[derive(Clone, Debug)]
pub struct ObjectInfo {
    /// Two entries are always two different objects.
    pub key: u64,
    pub class: ClassId,
    /// The address of the root slot that holds it.
    pub slot: u32,
    /// For an array, its length.
    pub length: Option<u32>,
    /// For a `java.lang.Class` that is not of a primitive type, the class that it stands for.
    pub mirror_of: Option<ClassId>,
    /// For a string, its text, or the start of it. Only dumps read it.
    pub text: Option<Arc<str>>,
}

macro_rules! symbols {
    ($($table:ident, $keys:ident: $id:ident => $info:ident, $find:ident, $add:ident;)*) => {
        #[derive(Clone, Debug, Default)]
        pub struct Symbols {
            $(pub $table: PrimaryMap<$id, $info>, $keys: FxHashMap<u64, $id>,)*
        }

        $(
            impl Symbols {
                pub fn $find(&self, key: u64) -> Option<$id> {
                    self.$keys.get(&key).copied()
                }

                /// Adds an entry, unless there is one with its key.
                pub fn $add(&mut self, info: $info) -> $id {
                    *self.$keys.entry(info.key).or_insert_with(|| self.$table.push(info))
                }
            }

            impl Index<$id> for Symbols {
                type Output = $info;

                fn index(&self, id: $id) -> &$info {
                    &self.$table[id]
                }
            }

            impl IndexMut<$id> for Symbols {
                fn index_mut(&mut self, id: $id) -> &mut $info {
                    &mut self.$table[id]
                }
            }
        )*
    };
}

symbols! {
    classes, class_keys: ClassId => ClassInfo, find_class, add_class;
    fields, field_keys: FieldId => FieldInfo, find_field, add_field;
    methods, method_keys: MethodId => MethodInfo, find_method, add_method;
    objects, object_keys: ObjectId => ObjectInfo, find_object, add_object;
}

impl Symbols {
    /// The class, then its superclasses.
    pub fn ancestors(&self, class: ClassId) -> impl Iterator<Item = ClassId> + '_ {
        std::iter::successors(Some(class), |&class| self[class].superclass)
    }

    pub fn is_subtype(&self, class: ClassId, of: ClassId) -> bool {
        match (self[class].element_class, self[of].element_class) {
            (Some(element), Some(of_element)) => self.is_subtype(element, of_element),
            _ => self.ancestors(class).any(|ancestor| ancestor == of) || self[class].interfaces.contains(&of),
        }
    }

    /// Whether the class can never have a subtype.
    pub fn is_leaf(&self, class: ClassId) -> bool {
        let info = &self[class];
        match info.element_class {
            Some(element) => self.is_leaf(element),
            None => info.is_final || info.element.is_some(),
        }
    }

    /// Whether an instance may be a container or an inlined child, which only `New` can be made into.
    pub fn may_be_in_group(&self, class: ClassId) -> bool {
        self[class].group_size != 0
            || self.fields.values().any(|field| field.child.is_some_and(|child| child.class == class))
    }

    /// Whether no object can be an instance of both.
    pub fn are_disjoint(&self, a: ClassId, b: ClassId) -> bool {
        if let (Some(a), Some(b)) = (self[a].element_class, self[b].element_class) {
            return self.are_disjoint(a, b);
        }
        let may_implement = |class: ClassId, other: ClassId| {
            self[other].is_interface && !self[class].is_final && self[class].element.is_none()
        };
        !(self.is_subtype(a, b) || self.is_subtype(b, a) || may_implement(a, b) || may_implement(b, a))
    }

    /// What the verifier guarantees of a reference that is declared to have this class.
    pub fn declared_type(&self, class: Option<ClassId>) -> Type {
        let Some(class) = class else { return Type::REF };
        let innermost = std::iter::successors(Some(class), |&class| self[class].element_class).last();
        if self[innermost.unwrap_or(class)].is_interface { Type::REF } else { self.tested_type(class) }
    }

    /// The type of a reference that has passed a cast to this class.
    pub fn tested_type(&self, class: ClassId) -> Type {
        Type { exact: self.is_leaf(class), ..Type::instance_of(class) }
    }

    /// The type of a value loaded from the field.
    pub fn field_type(&self, field: FieldId) -> Type {
        match self[field].element {
            Element::Ref => self.declared_type(self[field].class),
            element => element.kind().into(),
        }
    }

    /// The type of a value loaded from an array of the given type.
    pub fn element_type(&self, array: Type, element: Element) -> Type {
        match array.class.and_then(|class| self[class].element_class) {
            Some(class) if element == Element::Ref => self.tested_type(class),
            _ => element.kind().into(),
        }
    }

    /// A type that covers the values of both.
    pub fn union(&self, a: Type, b: Type) -> Type {
        let class = a.class.zip(b.class).and_then(|(a, b)| {
            if self.is_subtype(a, b) { Some(b) } else { self.ancestors(a).find(|&common| self.is_subtype(b, common)) }
        });
        let exact = a.exact && b.exact && a.class == b.class;
        Type { kind: a.kind, class, exact, non_null: a.non_null && b.non_null }
    }

    /// The type of a value that has both types. Where one class cannot say all of that, a class wins over an interface.
    pub fn intersection(&self, a: Type, b: Type) -> Type {
        let prefers_b = match (a.class, b.class) {
            (_, None) => false,
            (None, _) => true,
            _ if a.exact || b.exact => !a.exact,
            (Some(a), Some(b)) => {
                let is_root = self[a].superclass.is_none();
                !self.is_subtype(a, b) && (is_root || self.is_subtype(b, a) || self[a].is_interface)
            }
        };
        Type { non_null: a.non_null || b.non_null, ..if prefers_b { b } else { a } }
    }

    /// As Java prints it: `java.util.Map$Entry`, `[I`.
    pub fn class_name(&self, class: ClassId) -> String {
        self[class].name.replace('/', ".")
    }

    /// `Class.field`
    pub fn field_name(&self, field: FieldId) -> String {
        format!("{}.{}", self.class_name(self[field].holder), self[field].name)
    }

    /// `Class.method`
    pub fn method_name(&self, method: MethodId) -> String {
        format!("{}.{}", self.class_name(self[method].holder), self[method].name)
    }
}
