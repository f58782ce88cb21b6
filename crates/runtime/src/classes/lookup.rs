//! Finds a member by name, in the order that resolution searches (JVMS 5.4.3.2 to 5.4.3.4). Nothing here moves an object
//! unless it throws.

use std::cell::Cell;
use std::hash::BuildHasher;

use cortado_classfile::MethodFlags;

use super::{ClassRef, FieldRef, LinkError, MethodRef};
use crate::{JavaResult, Vm};

/// The latest answers of [`Vm::field`]. Natives ask it for the same few fields over and over.
pub(super) struct RecentFields([Cell<Option<(ClassRef, FieldRef)>>; 256]);

impl RecentFields {
    pub fn new() -> Self {
        Self([const { Cell::new(None) }; _])
    }

    /// The name is nearly always a literal, so its address stands in for it.
    fn place_for(&self, class: ClassRef, name: &str) -> &Cell<Option<(ClassRef, FieldRef)>> {
        &self.0[rustc_hash::FxBuildHasher.hash_one((class, name.as_ptr())) as usize % self.0.len()]
    }
}

impl ClassRef {
    pub fn find_field(self, name: &str, descriptor: &str) -> Option<FieldRef> {
        let with_supertypes =
            |direct: &'static ClassRef| std::iter::once(direct).chain(direct.get().interfaces).copied();
        let with_interfaces =
            |class: ClassRef| std::iter::once(class).chain(class.direct_interfaces.iter().flat_map(with_supertypes));
        let mut fields = self.ancestors().flat_map(with_interfaces).flat_map(|class| class.fields());
        fields.find(|field| field.name == name && field.descriptor == descriptor).copied()
    }

    /// The field with this name in the most senior class that declares one.
    pub fn find_field_named(self, name: &str) -> Option<FieldRef> {
        let inherited = self.superclass.and_then(|superclass| superclass.find_field_named(name));
        let own = || self.fields().iter().copied().find(|field| field.name == name);
        // A static field is asked for by its own class, so there the nearest wins.
        inherited.filter(|field| !field.is_static()).or_else(own).or(inherited)
    }
}

impl Vm {
    /// [`ClassRef::find_field_named`], or `NoSuchFieldError`.
    pub fn field(&self, class: ClassRef, name: &str) -> JavaResult<FieldRef> {
        let recent = self.classes.recent_fields.place_for(class, name);
        if let Some((_, field)) = recent.get().filter(|&(asked, field)| asked == class && field.name == name) {
            return Ok(field);
        }
        let missing = || self.throw("java/lang/NoSuchFieldError", format!("{class}.{name}"));
        class.find_field_named(name).ok_or_else(missing).inspect(|&field| recent.set(Some((class, field))))
    }

    /// [`Vm::find_method`], or `NoSuchMethodError`.
    pub fn method(&self, class: ClassRef, name: &str, descriptor: &str) -> JavaResult<MethodRef> {
        self.find_method(class, name, descriptor).ok_or_else(|| {
            self.raise(LinkError::NoSuchMethod { class, name: name.into(), descriptor: descriptor.into() })
        })
    }

    pub fn find_declared_method(&self, class: ClassRef, name: &str, descriptor: &str) -> Option<MethodRef> {
        Some(self.method_at(class, class.file.as_ref()?.find_method(name, descriptor)?.index()))
    }

    /// A method that the class or interface declares or inherits.
    pub fn find_method(&self, class: ClassRef, name: &str, descriptor: &str) -> Option<MethodRef> {
        if name.starts_with('<') {
            return self.find_declared_method(class, name, descriptor);
        }
        // An interface gets only the public methods of `Object`.
        let visible = |method: &MethodRef| {
            !class.is_interface() || method.class == class || method.flags.contains(MethodFlags::PUBLIC)
        };
        let declared = |ancestor| self.find_declared_method(ancestor, name, descriptor);
        class.ancestors().find_map(declared).filter(visible).or_else(|| {
            let candidates = self.most_specific_interface_methods(class, name, descriptor);
            candidates.iter().find(|method| !method.is_abstract()).or(candidates.first()).copied()
        })
    }

    /// The methods of the class's interfaces that no subinterface among those declares again.
    pub(super) fn most_specific_interface_methods(
        &self,
        class: ClassRef,
        name: &str,
        descriptor: &str,
    ) -> Vec<MethodRef> {
        let declared =
            class.interfaces.iter().filter_map(|&interface| self.find_declared_method(interface, name, descriptor));
        let all: Vec<_> = declared.filter(|method| !method.is_private() && !method.is_static()).collect();
        let redeclared = |method: &MethodRef| all.iter().any(|other| other.class.interfaces.contains(&method.class));
        all.iter().copied().filter(|method| !redeclared(method)).collect()
    }

    /// A method such as `MethodHandle.invokeExact`, which a call of any type resolves to (JVMS 2.9.3).
    pub fn find_polymorphic_method(&self, class: ClassRef, name: &str) -> Option<MethodRef> {
        if !matches!(class.name, "java/lang/invoke/MethodHandle" | "java/lang/invoke/VarHandle") {
            return None;
        }
        let flags = MethodFlags::NATIVE | MethodFlags::VARARGS;
        let declared =
            class.class_file().methods().find(|method| method.name() == name && method.flags().contains(flags))?;
        Some(self.method_at(class, declared.index()))
    }
}
