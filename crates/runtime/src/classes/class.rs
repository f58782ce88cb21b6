//! A class, an interface, an array class or a primitive type.

use std::cell::{Cell, OnceCell, Ref as Borrow, RefCell};
use std::fmt;
use std::sync::Arc;

use cortado_classfile::{ClassFile, ClassFlags, Kind, Primitive};
use cortado_heap::{Hub, InstanceLayout, Ref};
use rustc_hash::FxHashMap;

use super::constant_pool::Resolved;
use super::initialise::Initialisation;
use super::{FieldRef, LinkError, LoaderRef, MethodRef};
use crate::Obj;
use crate::perm::Perm;

pub type ClassRef = Perm<Class>;

pub struct Class {
    pub hub: &'static Hub,
    /// As a class file has it: `java/lang/String`, `[I`. A primitive's is its keyword, and a hidden class's ends in `+`
    /// and a number. `Display` gives what `Class.getName` does.
    pub name: &'static str,
    /// The defining loader.
    pub loader: LoaderRef,
    pub flags: ClassFlags,
    /// For an interface or an array, `Object`.
    pub superclass: Option<ClassRef>,
    pub direct_interfaces: &'static [ClassRef],
    /// Every interface that it implements or extends, directly or not.
    pub interfaces: &'static [ClassRef],
    /// For an array, the type of its elements.
    pub component: Option<ClassRef>,
    /// `None` for `void` too.
    pub primitive: Option<Primitive>,
    pub file: Option<Arc<ClassFile>>,
    /// No name finds it, and stack traces leave its frames out.
    pub is_hidden: bool,
    pub(super) trusted: bool,
    pub(super) verified: Cell<bool>,
    /// The number of its superclasses.
    pub(super) depth: usize,
    pub(super) layout: InstanceLayout,
    pub(super) fields: Cell<&'static [FieldRef]>,
    /// In the file's order. Most are never used, so each is made on demand.
    pub(super) methods: &'static [Cell<Option<MethodRef>>],
    pub(super) resolved: RefCell<FxHashMap<u16, Resolved>>,
    pub(super) selected: RefCell<FxHashMap<MethodRef, MethodRef>>,
    pub(super) initialisation: Initialisation,
    pub(super) subtypes: RefCell<Vec<ClassRef>>,
    pub(super) array: Cell<Option<ClassRef>>,
    pub(super) inlining: super::groups::Inlining,
    pub(super) nest_host: OnceCell<ClassRef>,
    pub(super) reassigns_finals: OnceCell<bool>,
}

impl ClassRef {
    /// The class of an object that is not null.
    #[inline(always)]
    pub fn of(object: Ref) -> Self {
        Self::of_hub(object.hub())
    }

    #[inline(always)]
    pub fn of_hub(hub: &Hub) -> Self {
        // SAFETY: a hub gets its class's address before anything else sees it.
        unsafe { Self::from_address(hub.class.get()) }
    }

    /// # Safety
    /// As for [`Hub::at`].
    #[inline(always)]
    pub unsafe fn of_hub_address(address: u32) -> Self {
        // SAFETY: the caller's promise.
        Self::of_hub(unsafe { Hub::at(address) })
    }

    /// The class, then its superclasses.
    pub fn ancestors(self) -> impl Iterator<Item = ClassRef> {
        std::iter::successors(Some(self), |class| class.superclass)
    }

    /// For an array, what is left with all dimensions taken off. Otherwise the class itself.
    pub fn innermost(self) -> ClassRef {
        self.component.map_or(self, Self::innermost)
    }

    pub fn check_instantiable(self) -> Result<(), LinkError> {
        match () {
            () if !self.is_concrete() || self.is_array() => Err(LinkError::Abstract(self)),
            () if self.name == "java/lang/Class" => Err(LinkError::MadeOnlyByVm(self)),
            () => Ok(()),
        }
    }

    /// Every instance field, inherited and hidden ones too, in order of offset.
    pub fn instance_fields(self) -> Vec<FieldRef> {
        let all = self.ancestors().flat_map(|class| class.fields().iter().copied());
        let mut fields: Vec<_> = all.filter(|field| !field.is_static()).collect();
        fields.sort_by_key(|field| field.offset);
        fields
    }

    /// The class file.
    ///
    /// # Panics
    /// For an array or a primitive.
    pub fn class_file(self) -> &'static ClassFile {
        self.get().file.as_deref().expect("a class with a class file")
    }
}

impl Obj {
    #[inline]
    pub fn class(&self) -> ClassRef {
        ClassRef::of(self.raw())
    }

    pub fn is_instance_of(&self, class: ClassRef) -> bool {
        self.class().is_subtype_of(class)
    }
}

impl Class {
    /// The fields that it declares, in the file's order, then its hidden ones.
    pub fn fields(&self) -> &'static [FieldRef] {
        self.fields.get()
    }

    pub fn is_interface(&self) -> bool {
        self.flags.contains(ClassFlags::INTERFACE)
    }

    #[inline]
    pub fn is_array(&self) -> bool {
        self.component.is_some()
    }

    /// True for `void` too.
    pub fn is_primitive(&self) -> bool {
        self.file.is_none() && !self.is_array()
    }

    pub fn is_final(&self) -> bool {
        self.flags.contains(ClassFlags::FINAL)
    }

    /// Whether it can be the class of an object.
    pub fn is_concrete(&self) -> bool {
        self.is_array() || !self.flags.intersects(ClassFlags::ABSTRACT | ClassFlags::INTERFACE)
    }

    /// Whether the collector clears its instances' referents.
    pub fn is_reference(&self) -> bool {
        use cortado_heap::Kind::{Phantom, Soft, Weak};
        matches!(self.hub.shape.kind(), Soft { .. } | Weak { .. } | Phantom { .. })
    }

    /// Whether it comes from the class library or the VM, so that its code and its accesses go unchecked.
    pub fn is_trusted(&self) -> bool {
        self.trusted
    }

    /// Whether its code is known to be well typed.
    pub(crate) fn is_verified(&self) -> bool {
        self.trusted || self.verified.get()
    }

    /// The kind of a value of this type, or `None` for `void`.
    pub fn kind(&self) -> Option<Kind> {
        if self.is_primitive() { self.primitive.map(Primitive::kind) } else { Some(Kind::Reference) }
    }

    /// `I`, `[I`, `Ljava/lang/String;`
    pub fn descriptor(&self) -> String {
        match self.primitive {
            Some(primitive) => primitive.descriptor().to_owned(),
            None if self.is_primitive() => "V".to_owned(),
            None if self.is_array() => self.name.to_owned(),
            None => format!("L{};", self.name),
        }
    }

    /// Like `java/lang`, and empty for the unnamed package. An array is in its elements' package.
    pub fn package(&self) -> &'static str {
        let name = self.component.map_or(self.name, |component| component.innermost().name);
        name.rsplit_once('/').map_or("", |(package, _)| package)
    }

    /// The classes and interfaces that name it as their superclass or as a direct superinterface. Arrays are left out.
    pub fn direct_subtypes(&self) -> Borrow<'_, Vec<ClassRef>> {
        self.subtypes.borrow()
    }

    /// The class of arrays of this type, if that has been made.
    pub fn existing_array_class(&self) -> Option<ClassRef> {
        self.array.get()
    }
}

impl fmt::Display for Class {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut name = self.name.replace('/', ".");
        if self.component.map_or(self.is_hidden, |component| component.innermost().is_hidden)
            && let Some(suffix) = name.rfind('+')
        {
            name.replace_range(suffix..=suffix, "/");
        }
        f.pad(&name)
    }
}
