//! Describes classes, fields, methods and objects in a compilation's symbol table.

use cortado_classfile::{FieldFlags, FieldType, Primitive};
use cortado_heap::RootSlot;
use cortado_ir::{
    ClassId, ClassInfo, Constant, Element, FieldId, FieldInfo, MethodFlags, MethodId, MethodInfo, ObjectId, ObjectInfo,
    Symbols,
};

use crate::jit::keys::{class_of, field_of, key_of, method_of};
use crate::jit::queue::is_among;
use crate::{ClassRef, FieldRef, MethodRef, Obj, Value, Vm};

const FORCE_INLINE: &str = "Ljdk/internal/vm/annotation/ForceInline;";
const DONT_INLINE: &str = "Ljdk/internal/vm/annotation/DontInline;";
/// How much of a constant string a dump shows.
const SHOWN_CHARS: usize = 40;

const ELEMENTS: [(Element, Primitive); 8] = [
    (Element::Boolean, Primitive::Boolean),
    (Element::Byte, Primitive::Byte),
    (Element::Char, Primitive::Char),
    (Element::Short, Primitive::Short),
    (Element::Int, Primitive::Int),
    (Element::Long, Primitive::Long),
    (Element::Float, Primitive::Float),
    (Element::Double, Primitive::Double),
];

pub(in crate::jit) fn primitive_of(element: Element) -> Option<Primitive> {
    ELEMENTS.iter().find(|row| row.0 == element).map(|row| row.1)
}

fn element_of(primitive: Option<Primitive>) -> Element {
    ELEMENTS.iter().find(|row| Some(row.1) == primitive).map_or(Element::Ref, |row| row.0)
}

/// Nothing here loads a class or moves an object.
pub(in crate::jit) struct Answers<'a> {
    pub(super) vm: &'a Vm,
    pub(super) symbols: &'a mut Symbols,
}

impl<'a> Answers<'a> {
    pub fn new(vm: &'a Vm, symbols: &'a mut Symbols) -> Self {
        Self { vm, symbols }
    }

    pub(super) fn class_ref(&self, class: ClassId) -> ClassRef {
        class_of(self.symbols[class].key)
    }

    pub(super) fn field_ref(&self, field: FieldId) -> FieldRef {
        field_of(self.symbols[field].key)
    }

    pub(super) fn method_ref(&self, method: MethodId) -> MethodRef {
        method_of(self.symbols[method].key)
    }

    pub(super) fn object_ref(&self, object: ObjectId) -> Option<Obj> {
        // SAFETY: `object` made the slot, and it lasts at least until the compilation is over.
        self.vm.handle(unsafe { RootSlot::at(self.symbols[object].slot) }.get())
    }

    pub(super) fn class(&mut self, class: ClassRef) -> ClassId {
        self.symbols.find_class(key_of(class)).unwrap_or_else(|| {
            let info = ClassInfo {
                key: key_of(class),
                name: class.name.into(),
                superclass: class.superclass.map(|superclass| self.class(superclass)),
                interfaces: class.interfaces.iter().map(|&interface| self.class(interface)).collect(),
                element: class.component.map(|component| element_of(component.primitive)),
                element_class: class.component.filter(|it| !it.is_primitive()).map(|component| self.class(component)),
                is_interface: class.is_interface(),
                is_final: class.is_final(),
                is_special: class.is_reference(),
                hub: class.hub.address(),
                check_offset: class.hub.check_offset.get(),
                size: class.hub.shape.base_size(),
                group_size: class.hub.group_size.get(),
            };
            let id = self.symbols.add_class(info);
            for child in class.group().map_or(&[][..], |group| group.children) {
                let (field, class) = (self.field(child.field), self.class(child.class));
                self.symbols[field].child =
                    Some(cortado_ir::Child { class, length: child.length, offset: child.offset });
            }
            id
        })
    }

    /// The class that a type in one of the descriptors of `user` names, if it is loaded.
    pub(super) fn declared_class(&mut self, user: ClassRef, declared: Option<FieldType<'_>>) -> Option<ClassId> {
        Some(self.class(self.vm.peek_class(user.loader, declared?.class_name()?)?))
    }

    pub(super) fn field(&mut self, field: FieldRef) -> FieldId {
        self.symbols.find_field(key_of(field)).unwrap_or_else(|| {
            let info = FieldInfo {
                key: key_of(field),
                holder: self.class(field.class),
                name: field.name.into(),
                element: element_of(field.primitive()),
                class: self.declared_class(field.class, FieldType::parse(field.descriptor).ok()),
                offset: field.offset,
                is_static: field.is_static(),
                is_final: field.is_final(),
                is_volatile: field.flags.contains(FieldFlags::VOLATILE),
                is_stable: field.is_stable(),
                has_stable_elements: field.is_marked_stable(),
                is_written_once: self.vm.is_written_once(field),
                child: None,
                inlining_refusal: field.inlining_refusal().filter(|_| field.primitive().is_none()),
            };
            self.symbols.add_field(info)
        })
    }

    pub fn method(&mut self, method: MethodRef) -> MethodId {
        self.symbols.find_method(key_of(method)).unwrap_or_else(|| {
            let is_glue = method.class.is_hidden && method.class.is_trusted();
            let stays_out_of_line = method.is_marked(DONT_INLINE) || is_among(&self.vm.options.dont_inline, method);
            let mut flags = MethodFlags::from_bits_retain(method.flags.bits().into());
            flags.set(MethodFlags::DONT_INLINE, stays_out_of_line);
            flags.set(MethodFlags::FORCE_INLINE, !stays_out_of_line && (is_glue || method.is_marked(FORCE_INLINE)));
            flags.set(MethodFlags::LIBRARY, method.class.is_trusted());
            flags.set(MethodFlags::NATIVE, !method.has_code() && !method.is_abstract());
            let info = MethodInfo {
                key: key_of(method),
                holder: self.class(method.class),
                name: method.name.into(),
                descriptor: method.descriptor.into(),
                flags,
                code_size: method.code().map_or(0, |code| code.bytes.len() as u32),
                selector: None,
            };
            self.symbols.add_method(info)
        })
    }

    /// None if the heap has no more root slots.
    fn object(&mut self, object: &Obj) -> Option<ObjectId> {
        let (vm, raw, class) = (self.vm, object.raw(), object.class());
        let mut constants = vm.jit.constants.borrow_mut();
        if let Some(known) = constants.iter().position(|root| root.get() == raw) {
            return self.symbols.find_object(known as u64);
        }
        let root = vm.heap.borrow_mut().new_root(raw).ok()?;
        constants.push(root);
        let is_shown = class == vm.core().string && !vm.options.inspect.methods.is_empty();
        let info = ObjectInfo {
            key: constants.len() as u64 - 1,
            class: self.class(class),
            slot: root.address(),
            length: class.is_array().then(|| raw.array_length()),
            mirror_of: vm.mirrored_class(object).filter(|it| !it.is_primitive()).map(|mirrored| self.class(mirrored)),
            text: is_shown.then(|| vm.string_text(object).chars().take(SHOWN_CHARS).collect::<String>().into()),
        };
        Some(self.symbols.add_object(info))
    }

    pub(super) fn mirror(&mut self, class: ClassRef) -> Option<ObjectId> {
        self.object(&self.vm.handle(class.mirror_slot()?.get())?)
    }

    pub(super) fn constant(&mut self, value: Value) -> Option<Constant> {
        Some(match value {
            Value::Void => return None,
            Value::Int(int) => Constant::Int(int),
            Value::Long(long) => Constant::Long(long),
            Value::Float(float) => Constant::float(float),
            Value::Double(double) => Constant::double(double),
            Value::Object(None) => Constant::Null,
            Value::Object(Some(object)) => Constant::Object(self.object(&object)?),
        })
    }
}

impl Vm {
    pub(in crate::jit) fn free_constants(&self, roots: impl IntoIterator<Item = RootSlot>) {
        roots.into_iter().for_each(|root| self.heap.borrow_mut().free_root(root));
    }
}
