//! Assumptions: whether one holds, and which code must go when it stops holding.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::code::Code;
use crate::events::Invalidation;
use crate::{ClassRef, FieldRef, MethodRef, Vm};

/// A [`cortado_ir::Assumption`], in the runtime's terms.
#[derive(Clone, Copy)]
pub(super) enum Assumption {
    UniqueTarget { class: ClassRef, method: MethodRef, target: MethodRef },
    UniqueClass { class: ClassRef, concrete: ClassRef },
    Unchanged(FieldRef),
    Inlined(ClassRef),
}

type Dependents = Vec<(Assumption, Rc<Code>)>;

#[derive(Default)]
pub(super) struct Hierarchy {
    /// By the class that each assumption is about.
    dependents: RefCell<FxHashMap<ClassRef, Dependents>>,
}

impl Assumption {
    fn subject(self) -> ClassRef {
        match self {
            Self::UniqueTarget { class, .. } | Self::UniqueClass { class, .. } | Self::Inlined(class) => class,
            Self::Unchanged(field) => field.class,
        }
    }

    /// `subtype` is a concrete class at or below the subject.
    fn is_broken_by(self, vm: &Vm, subtype: ClassRef) -> bool {
        match self {
            Self::UniqueTarget { method, target, .. } => vm.select(subtype, method).ok() != Some(target),
            Self::UniqueClass { concrete, .. } => subtype != concrete,
            Self::Unchanged(_) | Self::Inlined(_) => false,
        }
    }
}

impl Hierarchy {
    pub fn depend(&self, code: &Rc<Code>, assumption: Assumption) {
        self.dependents.borrow_mut().entry(assumption.subject()).or_default().push((assumption, code.clone()));
    }

    pub fn forget(&self, is_dead: impl Fn(&Code) -> bool) {
        self.dependents.borrow_mut().retain(|_, list| {
            list.retain(|(_, code)| !is_dead(code));
            !list.is_empty()
        });
    }

    fn take_dependents(&self, subject: ClassRef, is_broken: impl Fn(Assumption) -> bool) -> Dependents {
        let mut dependents = self.dependents.borrow_mut();
        dependents
            .get_mut(&subject)
            .map_or(Vec::new(), |list| list.extract_if(.., |entry| is_broken(entry.0)).collect())
    }
}

/// The loaded classes at or below `class` that can have instances, arrays apart.
fn concrete_subtypes(class: ClassRef) -> impl Iterator<Item = ClassRef> {
    let (mut pending, mut seen) = (vec![class], FxHashSet::default());
    let next = move || {
        let next = pending.pop()?;
        pending.extend(next.direct_subtypes().iter().filter(|&&subtype| !class.is_interface() || seen.insert(subtype)));
        Some(next)
    };
    std::iter::from_fn(next).filter(|subtype| subtype.is_concrete())
}

pub(crate) fn class_defined(vm: &Vm, class: ClassRef) {
    vm.jit.dispatch.unlink(class);
    if !class.is_concrete() || vm.jit.hierarchy.dependents.borrow().is_empty() {
        return;
    }
    for supertype in class.ancestors().chain(class.interfaces.iter().copied()) {
        for (_, code) in vm.jit.hierarchy.take_dependents(supertype, |assumption| assumption.is_broken_by(vm, class)) {
            vm.invalidate(&code, Invalidation::ClassLoaded(class));
        }
    }
}

pub(crate) fn field_changed(vm: &Vm, field: FieldRef) {
    let is_about_field = |assumption| matches!(assumption, Assumption::Unchanged(other) if other == field);
    for (_, code) in vm.jit.hierarchy.take_dependents(field.class, is_about_field) {
        vm.invalidate(&code, Invalidation::FieldChanged(field));
    }
}

pub(crate) fn inlining_stopped(vm: &Vm, class: ClassRef) {
    for (_, code) in vm.jit.hierarchy.take_dependents(class, |assumption| matches!(assumption, Assumption::Inlined(_)))
    {
        vm.invalidate(&code, Invalidation::LayoutChanged(class));
    }
}

impl Vm {
    /// What makes the assumption untrue now, if anything does.
    pub(super) fn refute(&self, assumption: Assumption) -> Option<Invalidation> {
        match assumption {
            Assumption::Unchanged(field) => field.may_change.get().then_some(Invalidation::FieldChanged(field)),
            Assumption::Inlined(class) => class.group().is_none().then_some(Invalidation::LayoutChanged(class)),
            _ => {
                let mut subtypes = concrete_subtypes(assumption.subject());
                subtypes.find(|&subtype| assumption.is_broken_by(self, subtype)).map(Invalidation::ClassLoaded)
            }
        }
    }

    /// Nothing is assumed of a type that an array may have, since arrays are in no list of subtypes.
    fn first_concrete(&self, class: ClassRef) -> Option<ClassRef> {
        let some_array = self.primitive_array_class(cortado_classfile::Primitive::Int);
        concrete_subtypes(class).next().filter(|_| !class.is_array() && !some_array.is_subtype_of(class))
    }

    pub(super) fn unique_target(&self, class: ClassRef, method: MethodRef) -> Option<MethodRef> {
        let target = self.select(self.first_concrete(class)?, method).ok()?;
        self.refute(Assumption::UniqueTarget { class, method, target }).is_none().then_some(target)
    }

    pub(super) fn unique_class(&self, class: ClassRef) -> Option<ClassRef> {
        let concrete = self.first_concrete(class)?;
        self.refute(Assumption::UniqueClass { class, concrete }).is_none().then_some(concrete)
    }
}
