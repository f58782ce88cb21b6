//! A VM whose whole world is what a test file declares. No method has bytecode, and no constant object has contents.

use cortado_ir::{ClassId, Constant, Element, FieldId, MethodFlags, MethodId, ObjectId, Symbols};
use cortado_optimizer::{Body, Vm};

pub struct DeclaredVm;

fn classes_below(symbols: &Symbols, class: ClassId) -> Vec<ClassId> {
    symbols.classes.keys().filter(|&below| !symbols[below].is_interface && symbols.is_subtype(below, class)).collect()
}

fn only<T: Copy + PartialEq>(items: &[T]) -> Option<T> {
    items.first().copied().filter(|first| items.iter().all(|item| item == first))
}

impl Vm for DeclaredVm {
    fn stop_inlining(&self, symbols: &mut Symbols, class: ClassId) {
        symbols[class].group_size = 0;
    }

    fn body(&self, _: &mut Symbols, _: MethodId) -> Option<Body> {
        None
    }

    fn select(&self, symbols: &mut Symbols, class: ClassId, method: MethodId) -> Option<MethodId> {
        let symbols = &*symbols;
        let declared_by = |holder| {
            symbols.methods.iter().find(|(_, other)| other.holder == holder && other.name == symbols[method].name)
        };
        let (target, info) = symbols.ancestors(class).find_map(declared_by)?;
        (!info.flags.contains(MethodFlags::ABSTRACT)).then_some(target)
    }

    fn unique_target(&self, symbols: &mut Symbols, class: ClassId, method: MethodId) -> Option<MethodId> {
        let classes = classes_below(symbols, class);
        only(&classes.into_iter().filter_map(|class| self.select(symbols, class, method)).collect::<Vec<_>>())
    }

    fn unique_class(&self, symbols: &mut Symbols, class: ClassId) -> Option<ClassId> {
        only(&classes_below(symbols, class))
    }

    fn instance_fields(&self, symbols: &mut Symbols, class: ClassId) -> Vec<FieldId> {
        let is_own = |&field: &FieldId| !symbols[field].is_static && symbols.is_subtype(class, symbols[field].holder);
        let mut fields: Vec<_> = symbols.fields.keys().filter(is_own).collect();
        fields.sort_by_key(|&field| symbols[field].offset);
        fields
    }

    fn read_field(&self, _: &mut Symbols, _: ObjectId, _: FieldId) -> Option<Constant> {
        None
    }

    fn read_element(&self, _: &mut Symbols, _: ObjectId, _: u32) -> Option<Constant> {
        None
    }

    fn mirror(&self, symbols: &mut Symbols, class: ClassId) -> Option<ObjectId> {
        symbols.objects.keys().find(|&object| symbols[object].mirror_of == Some(class))
    }

    fn array_class(&self, symbols: &mut Symbols, element: Element, class: Option<ClassId>) -> Option<ClassId> {
        symbols
            .classes
            .keys()
            .find(|&array| symbols[array].element == Some(element) && symbols[array].element_class == class)
    }

    fn library_class(&self, symbols: &mut Symbols, name: &str) -> Option<ClassId> {
        symbols.classes.keys().find(|&class| *symbols[class].name == *name)
    }

    fn array_base(&self, _: Element) -> u32 {
        16
    }

    fn assign_selectors(&self, symbols: &mut Symbols, methods: &[MethodId]) {
        (0..).zip(methods).for_each(|(selector, &method)| symbols[method].selector = Some(selector));
    }
}
