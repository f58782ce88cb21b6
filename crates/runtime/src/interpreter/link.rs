//! An op that names a class, a member or a constant object starts out as [`link`]. The first time it runs, it resolves
//! the name and rewrites itself into an op that needs no look-up.

use cortado_classfile::{Bci, Instruction, InvokeKind};

use super::cursor::Cursor;
use super::frames::Stage;
use super::handlers::{by_storage, calls, groups, memory, objects, slow_path, watched};
use super::op::{Handler, Op, OpCell};
use crate::classes::{Binding, Constant, SiteProfile};
use crate::{ClassRef, FieldRef, JavaResult, MethodRef, Vm};

slow_path! {
    pub(super) fn link(at, vm) {
        let (body, bci) = (at.body(), at.origin(Stage::Before).bci.into());
        let instruction = body.code.decode(bci).expect("the translator decoded this").instruction;
        let mut linker = Linker { vm, method: body.method, bci, op: *at.op(), needs_initialised: None };
        let op = linker.link(instruction)?;
        if let Some(class) = linker.needs_initialised {
            vm.initialise(class)?;
            if !class.is_initialised() {
                vm.interpreter.provisional.borrow_mut().push((class, &body.ops[at.index()]));
            }
        }
        at.rewrite(op);
        Ok(at)
    }
}

/// An op that was linked by the thread initialising its class, which alone may use the class so early.
pub(super) type ProvisionalOp = (ClassRef, &'static OpCell);

impl Vm {
    /// Makes the ops that use a half-initialised class check again, before another thread runs or after a failure.
    pub(crate) fn unlink_provisional_ops(&self) {
        for (class, op) in self.interpreter.provisional.take() {
            if !class.is_initialised() {
                op.set(Op { handler: link, ..op.get() });
            }
        }
    }
}

struct Linker<'a> {
    vm: &'a Vm,
    method: MethodRef,
    bci: Bci,
    op: Op,
    needs_initialised: Option<ClassRef>,
}

impl Linker<'_> {
    fn link(&mut self, instruction: Instruction<'_>) -> JavaResult<Op> {
        use memory::{get_field, get_static, put_field, put_static};

        let (vm, class) = (self.vm, self.method.class);
        Ok(match instruction {
            Instruction::Constant { index, .. } => match vm.resolve_constant(class, index)? {
                Constant::Primitive(word) => self.with(memory::constant).with_data(word),
                Constant::Object(root) => self.with(get_static::<i32>).with_imm(root.address() as i32),
            },
            Instruction::GetField(index) | Instruction::PutField(index) => {
                let writes = matches!(instruction, Instruction::PutField(_));
                let field = vm.link_field(self.method, index, false, writes)?;
                if writes && field.class.group().is_some_and(|group| group.child_in(field).is_some()) {
                    return Ok(self.with(groups::put_child).with_imm(field.offset as i32));
                }
                let storage = field.descriptor;
                let handler = if writes { by_storage!(storage, put_field) } else { by_storage!(storage, get_field) };
                self.watch(self.with(handler).with_imm(field.offset as i32), field, writes)
            }
            Instruction::GetStatic(index) | Instruction::PutStatic(index) => {
                let writes = matches!(instruction, Instruction::PutStatic(_));
                let field = vm.link_field(self.method, index, true, writes)?;
                self.needs_initialised = Some(field.class);
                let storage = field.descriptor;
                let handler = if writes { by_storage!(storage, put_static) } else { by_storage!(storage, get_static) };
                self.watch(self.with(handler).with_imm(field.offset as i32), field, writes)
            }
            Instruction::Invoke { kind, index } => {
                let binding = vm.link_call(class, kind, index)?;
                if let (InvokeKind::Static, Binding::Direct(target)) = (kind, binding) {
                    self.needs_initialised = Some(target.class);
                }
                self.call(binding)
            }
            Instruction::InvokeDynamic(index) => match self.method.profile.site(self.bci) {
                Some(SiteProfile::Direct(site)) => self.call(Binding::Direct(site.target)),
                _ => {
                    let target = self.link_call_site(index)?;
                    self.needs_initialised = Some(target.class);
                    self.call(Binding::Direct(target))
                }
            },
            Instruction::New(index) => {
                let instantiated = vm.resolve_class(class, index)?;
                instantiated.check_instantiable().map_err(|error| vm.raise(error))?;
                self.needs_initialised = Some(instantiated);
                // Initialising it decides whether it is a container.
                vm.initialise(instantiated)?;
                self.allocation(
                    if instantiated.group().is_some() { groups::new_group } else { objects::new_instance },
                    instantiated,
                )
            }
            Instruction::NewReferenceArray(index) => {
                self.allocation(objects::new_array, vm.array_class(vm.resolve_class(class, index)?)?)
            }
            Instruction::NewArray(element) => self.allocation(objects::new_array, vm.primitive_array_class(element)),
            Instruction::NewMultiArray { index, .. } => {
                self.with_hub(objects::new_multi_array, vm.resolve_class(class, index)?)
            }
            Instruction::CheckCast(index) => self.type_test(objects::type_test::<true>, index)?,
            Instruction::InstanceOf(index) => self.type_test(objects::type_test::<false>, index)?,
            _ => unreachable!("{instruction:?} names nothing"),
        })
    }

    /// A bootstrap method runs once for each instruction, even if it fails.
    fn link_call_site(&self, index: u16) -> JavaResult<MethodRef> {
        let (failures, site) = (&self.vm.interpreter.failed_call_sites, (self.method, self.bci));
        if let Some(thrown) = failures.borrow().get(&site) {
            return Err(thrown.clone());
        }
        self.vm.library.link_call_site(self.vm, self.method, index).inspect_err(|thrown| {
            if thrown.is("java/lang/LinkageError") {
                failures.borrow_mut().insert(site, thrown.clone());
            }
        })
    }

    fn with(&self, handler: Handler) -> Op {
        Op { handler, ..self.op }
    }

    /// Makes a field op report what it does, if anyone is watching.
    fn watch(&self, op: Op, field: FieldRef, writes: bool) -> Op {
        use watched::get_field;

        let handler = match (writes, field.is_static()) {
            _ if !self.vm.is_watched() => return op,
            (false, false) => by_storage!(field.descriptor, get_field),
            (true, false) if field.primitive().is_none() => watched::put_field,
            (true, true) if field.primitive().is_none() => return Op { handler: watched::put_static, ..op },
            _ => return op,
        };
        self.vm.watched_field(field).map_or(op, |field| Op { handler, ..op }.with_address(field.address()))
    }

    fn allocation(&self, handler: Handler, class: ClassRef) -> Op {
        match self.method.child_site(self.bci) {
            Some(field) => self.with_hub(groups::take_child, class).with_imm(field.offset as i32),
            None => self.with_hub(handler, class),
        }
    }

    fn with_hub(&self, handler: Handler, class: ClassRef) -> Op {
        self.with(handler).with_address(class.hub.address() as usize)
    }

    fn call(&self, binding: Binding) -> Op {
        match self.method.profile.call(&self.vm.arena, self.bci, binding) {
            SiteProfile::Direct(site) => self.with(calls::direct(site.target)).with_address(site.address()),
            SiteProfile::Virtual(site) => self.with(calls::dispatching(site.resolved)).with_address(site.address()),
            _ => unreachable!("an instruction has one kind of profile"),
        }
    }

    fn type_test(&self, handler: Handler, index: u16) -> JavaResult<Op> {
        let class = self.vm.resolve_class(self.method.class, index)?;
        let test = self.method.profile.type_test(&self.vm.arena, self.bci, class);
        Ok(self.with(handler).with_address(test.address()))
    }
}

/// What a type test starts out as. The specification resolves its class only once the operand is not null.
pub(super) fn link_type_test<const CAST: bool>(at: Cursor, vm: &Vm) -> Cursor {
    if at.get::<i32>(1) != 0 {
        return link(at, vm);
    }
    if CAST { at.next() } else { at.produce(false) }.run(vm)
}
