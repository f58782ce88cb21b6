//! Methods of the class library that become a few IR operations in place of a call or their own bytecode.
//!
//! An intrinsic covers the common case. It leaves the rest to the library, by a guard or a call on a side path, so
//! exceptions and their messages are always the library's own.

mod big_numbers;
mod boxes;
mod classes;
mod codecs;
mod copies;
mod numbers;
mod objects;
mod places;
mod raw_memory;
mod strings;

use std::ops::{Deref, DerefMut};

use cortado_ir::{Detail, FieldId, MethodFlags, MethodId, Reason, TrapReason, Type, Value};

use super::{CallSite, Exits};
use crate::emit::{DeadEnd, Emitter};

/// Why an intrinsic gives no result.
pub enum Stop {
    /// It does not apply to this call, and has emitted nothing that has an effect.
    Declined,
    DeadEnd,
}

impl From<DeadEnd> for Stop {
    fn from(_: DeadEnd) -> Stop {
        Stop::DeadEnd
    }
}

/// The call's result, if it has one.
type Expanded = Result<Option<Value>, Stop>;
type Intrinsic = fn(&mut Expansion<'_, '_, '_>) -> Expanded;

/// An emitter, at a call that is being replaced.
pub struct Expansion<'e, 'a, 'vm> {
    emit: &'e mut Emitter<'a, 'vm>,
    site: &'e CallSite,
    target: MethodId,
    exits: &'e mut Exits,
}

impl<'a, 'vm> Deref for Expansion<'_, 'a, 'vm> {
    type Target = Emitter<'a, 'vm>;

    fn deref(&self) -> &Self::Target {
        self.emit
    }
}

impl DerefMut for Expansion<'_, '_, '_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        self.emit
    }
}

impl Emitter<'_, '_> {
    fn intrinsic_for(&self, site: &CallSite, target: MethodId) -> Option<Intrinsic> {
        let info = &self.graph.symbols[target];
        let is_side_path = self.cx.calls.side_paths.contains(&(site.state, site.callee));
        if !info.flags.contains(MethodFlags::LIBRARY) || is_side_path || !self.cx.is_enabled("intrinsics") {
            return None;
        }
        let (class, name) = (&*self.graph.symbols[info.holder].name, &*info.name);
        numbers::find(class, name, &info.descriptor)
            .or_else(|| objects::find(class, name, &info.descriptor))
            .or_else(|| copies::find(class, name, &info.descriptor).filter(|_| self.cx.is_enabled("copies")))
            .or_else(|| boxes::find(class, name, &info.descriptor).filter(|_| self.cx.optimizes("boxes")))
            .or_else(|| classes::find(class, name, &info.descriptor))
            .or_else(|| raw_memory::find(class, name, &info.descriptor))
            .or_else(|| strings::find(class, name, &info.descriptor))
            .or_else(|| codecs::find(class, name, &info.descriptor))
            .or_else(|| big_numbers::find(class, name, &info.descriptor))
    }

    /// Whether there is an intrinsic that has yet to be offered the call with these arguments.
    pub(super) fn may_expand_now(&mut self, site: &CallSite, target: MethodId) -> bool {
        self.intrinsic_for(site, target).is_some() && {
            let args = Vec::from_iter(site.args.iter().map(|&arg| (arg, self.graph[arg].ty)));
            self.cx.calls.offered.insert((site.state, site.callee), args.clone()) != Some(args)
        }
    }

    /// Says whether an intrinsic took the call's place.
    pub(super) fn expand_intrinsic(&mut self, site: &CallSite, target: MethodId, exits: &mut Exits) -> bool {
        let Some(intrinsic) = self.intrinsic_for(site, target) else { return false };
        match intrinsic(&mut Expansion { emit: self, site, target, exits }) {
            Ok(result) => exits.returns.push(self.exit(result)),
            Err(Stop::DeadEnd) => {}
            Err(Stop::Declined) => return false,
        }
        self.remark("intrinsics", Reason::Intrinsic, &[Detail::Method(target)]);
        true
    }
}

impl Expansion<'_, '_, '_> {
    /// The receiver, if there is one, is argument zero.
    fn arg(&self, index: usize) -> Value {
        self.site.args[index]
    }

    /// The field with this name, of the class that declares the method.
    fn receiver_field(&mut self, name: &str) -> Result<FieldId, Stop> {
        let symbols = &mut self.emit.graph.symbols;
        let holder = symbols[self.target].holder;
        let fields = self.emit.cx.vm.instance_fields(symbols, holder);
        fields.into_iter().find(|&field| &*symbols[field].name == name).ok_or(Stop::Declined)
    }

    /// Declines while the caller is still being parsed, so that the `inline` pass asks again with more known.
    fn put_off(&self) -> Result<(), Stop> {
        if self.cx.pass == "build" { Err(Stop::Declined) } else { Ok(()) }
    }

    /// Declines if a guard of an intrinsic has failed here before. Call it before emitting any.
    fn may_guard(&self) -> Result<(), Stop> {
        if self.cx.has_trapped(self.graph, self.position, TrapReason::Intrinsic) { Err(Stop::Declined) } else { Ok(()) }
    }

    /// Lets the interpreter make the call unless the condition holds. Returns the guard, if one is needed.
    fn require(&mut self, condition: Value) -> Result<Option<Value>, Stop> {
        let state = self.emit.state_before(self.site);
        Ok(self.guard(condition, true, TrapReason::Intrinsic, state)?)
    }

    fn require_not_null(&mut self, object: Value) -> Result<Value, Stop> {
        let is_object = self.is_not_null(object);
        let proof = self.require(is_object)?;
        Ok(self.narrow(object, Type::REF.not_null(), proof))
    }

    /// Makes the real call on a side path unless the condition holds, which it does with this probability. Returns what
    /// stands for its holding.
    fn call_unless(&mut self, condition: Value, probability: f32) -> Value {
        let [fast, slow] = self.fork(condition, probability);
        self.block = slow;
        self.emit.cx.calls.side_paths.insert((self.site.state, self.site.callee));
        self.emit.plain_call(self.site, self.exits);
        self.block = fast;
        self.anchor()
    }
}
