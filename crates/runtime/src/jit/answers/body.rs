//! Describes one method to the optimizer: what each bytecode links to, and what it has been seen to do.

use cortado_classfile::{Bci, Instruction, InvokeKind};
use cortado_ir::{Constant, TrapReason};
use cortado_optimizer::{Body, Link, Receivers, Site};

use super::Answers;
use crate::classes::{Binding, Counter, SiteProfile, TypeProfile};
use crate::{ClassRef, FieldRef, MethodRef, Tier};

impl Answers<'_> {
    pub(super) fn body(&mut self, method: MethodRef) -> Option<Body> {
        // A class that has no instance yet can be a call's only target before it is verified.
        let (code, class, profile) =
            (method.code().filter(|_| method.class.is_verified())?, method.class, &method.get().profile);
        let catch_class = |index: Option<u16>| self.vm.peek_resolved_class(class, index?);
        let catch_classes: Vec<_> = code.handlers().map(|handler| catch_class(handler.catch_type)).collect();
        let instructions = code.instructions().map_while(Result::ok);
        Some(Body {
            class: class.file.clone()?,
            index: method.index.into(),
            invocations: profile.invocations.get(),
            compiled_size: method.jit.code(None).map_or(0, |code| code.installed.range().len() as u32),
            invocation_counter: profile.invocations.address() as u64,
            loop_counter: profile.back_edges.address() as u64,
            parameter_classes: method
                .method_type()
                .parameters()
                .map(|it| self.declared_class(class, Some(it)))
                .collect(),
            catch_classes: catch_classes.into_iter().map(|caught| Some(self.class(caught?))).collect(),
            class_lock: (method.is_static() && method.is_synchronized()).then(|| self.mirror(class)).flatten(),
            sites: instructions.filter_map(|it| self.site(method, it.bci, it.instruction)).collect(),
        })
    }

    fn site(&mut self, method: MethodRef, bci: Bci, instruction: Instruction<'_>) -> Option<Site> {
        let mut site = Site::new(bci);
        site.link = self.link(method, bci, instruction).unwrap_or(Link::Unresolved);
        site.traps = method.jit.traps_at(bci);
        if method.profile.has_thrown(bci) {
            site.traps.insert(TrapReason::Exception);
        }
        let mut count_at = |counters: &[&Counter]| {
            site.counts = counters.iter().map(|counter| counter.get()).collect();
            site.counters = counters[0].address() as u64;
        };
        match method.profile.site(bci) {
            Some(SiteProfile::Branch(branch)) => count_at(&[&branch.taken, &branch.not_taken]),
            Some(SiteProfile::Switch(counters)) => count_at(&counters.iter().collect::<Vec<_>>()),
            Some(SiteProfile::Direct(call)) => count_at(&[&call.count]),
            Some(SiteProfile::Virtual(call)) => {
                let receivers = self.receivers(&call.receivers);
                site.counts.push(receivers.rows.iter().fold(receivers.others, |sum, row| sum.saturating_add(row.1)));
                site.receivers = Some(receivers);
            }
            Some(SiteProfile::TypeTest(test)) => site.receivers = Some(self.receivers(&test.seen)),
            None if matches!(site.link, Link::Call { .. }) => site.counts.push(0),
            None if matches!(site.link, Link::Unresolved) && site.traps.0 == 0 => return None,
            None => {}
        }
        Some(site)
    }

    fn receivers(&mut self, profile: &TypeProfile) -> Box<Receivers> {
        Box::new(Receivers {
            rows: profile.classes().map(|(class, count)| (self.class(class), count)).collect(),
            others: profile.others.get(),
            null_seen: profile.nulls.get() != 0,
            address: std::ptr::from_ref(profile).expose_provenance() as u64,
        })
    }

    /// Baseline code counts at every site, even one that the interpreter has yet to reach.
    fn needs_profiles(&self) -> bool {
        self.vm.jit.queue.running().tier == Tier::Baseline
    }

    fn link(&mut self, method: MethodRef, bci: Bci, instruction: Instruction<'_>) -> Option<Link> {
        use Instruction::*;

        let (vm, from) = (self.vm, method.class);
        let class = match instruction {
            Constant { index, .. } => return self.pool_constant(from, index).map(Link::Constant),
            GetField(index) | PutField(index) | GetStatic(index) | PutStatic(index) => {
                let is_static = matches!(instruction, GetStatic(_) | PutStatic(_));
                let field =
                    vm.peek_field(method, index, is_static, matches!(instruction, PutField(_) | PutStatic(_)))?;
                let is_usable = !is_static || self.vm.request_use(field.class);
                return is_usable.then(|| Link::Field { field: self.field(field), value: self.static_value(field) });
            }
            Invoke { .. } | InvokeDynamic(_) => return self.call(method, bci, instruction),
            New(index) => vm
                .peek_resolved_class(from, index)
                .filter(|&class| class.check_instantiable().is_ok() && self.vm.request_use(class))?,
            NewArray(primitive) => vm.primitive_array_class(primitive),
            NewReferenceArray(index) => vm.peek_resolved_class(from, index)?.existing_array_class()?,
            NewMultiArray { index, .. } => vm.peek_resolved_class(from, index)?,
            CheckCast(index) | InstanceOf(index) => {
                let class = vm.peek_resolved_class(from, index)?;
                if self.needs_profiles() {
                    method.profile.type_test(&vm.arena, bci, class);
                }
                class
            }
            _ => return None,
        };
        Some(Link::Class(self.class(class)))
    }

    fn pool_constant(&mut self, class: ClassRef, index: u16) -> Option<Constant> {
        self.constant(self.vm.peek_constant(class, index)?)
    }

    fn static_value(&mut self, field: FieldRef) -> Option<Constant> {
        if !field.is_static() || !field.class.is_initialised() {
            return None;
        }
        // `System.setOut` and its kin store to final fields (JLS 17.5.4).
        let is_stream = field.class.name == "java/lang/System" && matches!(field.name, "in" | "out" | "err");
        let is_final = field.is_final() && !is_stream && !field.class.reassigns_finals();
        let value = (is_final || field.is_marked_stable()).then(|| self.vm.field_value(None, field))?;
        self.constant(value).filter(|constant| is_final || !constant.is_zero())
    }

    fn call(&mut self, method: MethodRef, bci: Bci, instruction: Instruction<'_>) -> Option<Link> {
        let binding = match (method.profile.site(bci), instruction) {
            (Some(SiteProfile::Direct(call)), _) => Binding::Direct(call.target),
            (Some(SiteProfile::Virtual(call)), _) => Binding::Virtual { class: call.class, resolved: call.resolved },
            (_, Instruction::Invoke { kind, index }) => self.vm.peek_call(method.class, kind, index)?,
            _ => return None,
        };
        let (callee, class, bound) = match binding {
            Binding::Direct(target) => (target, target.class, true),
            Binding::Virtual { class, resolved } => (self.vm.called_through(class, resolved), class, false),
        };
        let initialises =
            matches!(instruction, Instruction::Invoke { kind: InvokeKind::Static, .. } | Instruction::InvokeDynamic(_));
        if initialises && !self.vm.request_use(callee.class) {
            return None;
        }
        if self.needs_profiles() {
            method.profile.call(&self.vm.arena, bci, binding);
        }
        let result = self.declared_class(callee.class, callee.method_type().result());
        Some(Link::Call { method: self.method(callee), bound, class: self.class(class), result })
    }
}
