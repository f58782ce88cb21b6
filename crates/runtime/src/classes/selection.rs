//! Chooses the method that a virtual or interface call runs on a receiver (JVMS 5.4.6). Nothing here moves an object.

use cortado_classfile::MethodFlags;

use super::{ClassRef, LinkError, MethodRef};
use crate::Vm;

impl Vm {
    /// Like [`Vm::select`], for an instruction that names the class or interface `named`.
    #[inline]
    pub fn select_at(&self, receiver: ClassRef, named: ClassRef, resolved: MethodRef) -> Result<MethodRef, LinkError> {
        if named.is_interface() && !receiver.is_subtype_of(named) {
            return Err(LinkError::NotImplemented { receiver, interface: named });
        }
        self.select(receiver, resolved)
    }

    /// What a call of `resolved` runs on an instance of exactly `receiver`. The answer is never abstract.
    pub fn select(&self, receiver: ClassRef, resolved: MethodRef) -> Result<MethodRef, LinkError> {
        if let Some(&selected) = receiver.selected.borrow().get(&resolved) {
            return Ok(selected);
        }
        if let Some(&(named, real)) = resolved.stands_for.get() {
            return self.select_at(receiver, named, real);
        }
        if !receiver.is_subtype_of(resolved.class) {
            return Err(LinkError::NotImplemented { receiver, interface: resolved.class });
        }
        let selected = match self.overrider(receiver, resolved) {
            Some(method) => method,
            None => self.default_method(receiver, resolved)?,
        };
        if selected.is_abstract() {
            return Err(LinkError::Unimplemented { receiver, resolved });
        }
        if resolved.class.is_interface() && !selected.flags.intersects(MethodFlags::PUBLIC | MethodFlags::PRIVATE) {
            return Err(LinkError::NonPublicImplementation(selected));
        }
        self.constrain(resolved.class, selected.class, resolved.descriptor)?;
        receiver.selected.borrow_mut().insert(resolved, selected);
        Ok(selected)
    }

    /// The last method of a class, from `Object` down to `class`, that overrides `resolved` or is it. A package-private
    /// method is also overridden by whatever overrides one of its overriders.
    fn overrider(&self, class: ClassRef, resolved: MethodRef) -> Option<MethodRef> {
        if resolved.is_private() {
            return Some(resolved);
        }
        let below: Vec<_> = class.ancestors().take_while(|&ancestor| ancestor != resolved.class).collect();
        let mut chain = vec![resolved];
        for &subclass in below.iter().rev() {
            let declared = self.find_declared_method(subclass, resolved.name, resolved.descriptor);
            if let Some(method) = declared.filter(|method| !method.is_private() && !method.is_static())
                && chain.iter().any(|overridden| overridden.is_inherited_by(subclass))
            {
                chain.push(method);
            }
        }
        chain.pop().filter(|method| !method.class.is_interface())
    }

    /// The only default method for `resolved` that `class` inherits.
    pub(super) fn default_method(&self, class: ClassRef, resolved: MethodRef) -> Result<MethodRef, LinkError> {
        let candidates = self.most_specific_interface_methods(class, resolved.name, resolved.descriptor);
        let mut defaults = candidates.into_iter().filter(|method| !method.is_abstract());
        match (defaults.next(), defaults.next()) {
            (Some(only), None) => Ok(only),
            (Some(first), Some(second)) => Err(LinkError::ConflictingDefaults(first, second)),
            (None, _) => Err(LinkError::Unimplemented { receiver: class, resolved }),
        }
    }
}
