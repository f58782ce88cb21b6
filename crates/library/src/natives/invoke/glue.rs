//! Generates the small classes that pass a call on: invokers, the link methods that call them, and call-site adapters.
//!
//! They are trusted, so never verified, and work on *basic types*: every reference is an `Object`, and every int-like
//! primitive an `int`. The JDK has checked the real types by the time that a call gets here.

use std::cell::RefCell;

use cortado_classfile::{
    ClassBuilder, ClassFlags, FieldFlags, InvokeKind, Kind, MemberRef, MethodBuilder, MethodFlags, MethodType, Opcode,
};
use cortado_runtime::classes::{Binding, Origin};
use cortado_runtime::{ClassRef, JavaResult, MethodRef, Obj, Vm};
use rustc_hash::FxHashMap;

use super::members::{DIRECT_INVOKER, DISPATCHING_INVOKER, method_of};
use super::{MEMBER_NAME, METHOD_HANDLE};
use crate::natives::table::natives;
use crate::state::LibraryState;

const INVOKER: &str = "java/lang/invoke/VmInvoker";
const OBJECT: &str = "java/lang/Object";
const OBJECT_TYPE: &str = "Ljava/lang/Object;";
const ATTACH: MemberRef<'static> =
    MemberRef::new(INVOKER, "attach", "(Ljava/lang/invoke/MemberName;Z)Ljava/lang/Object;");
const GLUE_CLASS: ClassFlags = ClassFlags::PUBLIC.union(ClassFlags::SUPER).union(ClassFlags::SYNTHETIC);
const GLUE_METHOD: MethodFlags = MethodFlags::PUBLIC.union(MethodFlags::SYNTHETIC);

natives! {
    "java/lang/invoke/VmInvoker" {
        "attach" => attach_invoker,
    }
}

/// What has been generated so far.
#[derive(Default)]
struct Invokers {
    /// By target, and whether the call dispatches on its receiver.
    classes: RefCell<FxHashMap<(MethodRef, bool), ClassRef>>,
    link_methods: RefCell<FxHashMap<(&'static str, BasicType), MethodRef>>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct BasicType {
    arguments: Vec<Kind>,
    result: Option<Kind>,
}

impl BasicType {
    fn of_method(method: MethodRef) -> Self {
        Self { arguments: method.argument_kinds().collect(), result: method.result }
    }

    fn of_call(has_receiver: bool, method_type: MethodType<'_>) -> Self {
        let parameters = method_type.parameters().map(|parameter| parameter.kind());
        let arguments = has_receiver.then_some(Kind::Reference).into_iter().chain(parameters).collect();
        Self { arguments, result: method_type.result().map(|result| result.kind()) }
    }

    fn descriptor(&self) -> String {
        let spell = |kind: Option<Kind>| if kind == Some(Kind::Reference) { OBJECT_TYPE } else { letter(kind) };
        let arguments: String = self.arguments.iter().copied().map(Some).map(spell).collect();
        format!("({arguments}){}", spell(self.result))
    }

    /// The abstract class of the invokers of this type, like `VmInvoker$LI_V`.
    fn invoker_class_name(&self) -> String {
        let arguments: String = self.arguments.iter().copied().map(Some).map(letter).collect();
        format!("{INVOKER}${arguments}_{}", letter(self.result))
    }

    /// Pushes the arguments, which start at the local `first`. Returns the local after them.
    fn load_arguments(&self, code: &mut MethodBuilder<'_>, first: u16) -> u16 {
        self.arguments.iter().fold(first, |local, &kind| {
            code.load(kind, local);
            local + kind.words()
        })
    }

    fn without_result(&self) -> Self {
        Self { result: None, ..self.clone() }
    }

    fn words(&self) -> u16 {
        self.arguments.iter().map(|kind| kind.words()).sum()
    }
}

fn letter(kind: Option<Kind>) -> &'static str {
    match kind {
        None => "V",
        Some(Kind::Int) => "I",
        Some(Kind::Long) => "J",
        Some(Kind::Float) => "F",
        Some(Kind::Double) => "D",
        Some(Kind::Reference) => "L",
    }
}

fn define(vm: &Vm, mut builder: ClassBuilder, hidden: bool) -> JavaResult<ClassRef> {
    let file = builder.finish().map_err(|error| vm.throw("java/lang/LinkageError", error.to_string()))?;
    let origin = Origin { trusted: true, hidden, ..Origin::new(vm.boot_loader(), None) };
    let class = vm.define_class(file.bytes().clone(), origin)?;
    vm.initialise(class).map(|()| class)
}

/// Defines the abstract class of the invokers of a type, unless that has been done. Returns its name.
fn invoker_base(vm: &Vm, basic: &BasicType) -> JavaResult<String> {
    let (name, flags) = (basic.invoker_class_name(), GLUE_CLASS | ClassFlags::ABSTRACT);
    if vm.boot_loader().find_loaded(INVOKER).is_none() {
        let mut root = ClassBuilder::new(flags, INVOKER, Some(OBJECT));
        root.method(GLUE_METHOD | MethodFlags::STATIC | MethodFlags::NATIVE, ATTACH.name, ATTACH.descriptor, |_| {});
        define(vm, root, false)?;
    }
    if vm.boot_loader().find_loaded(&name).is_none() {
        let parent = basic.result.map_or(Ok(INVOKER.to_owned()), |_| invoker_base(vm, &basic.without_result()))?;
        let mut base = ClassBuilder::new(flags, &name, Some(&parent));
        base.method(GLUE_METHOD | MethodFlags::ABSTRACT, "invoke", &basic.descriptor(), |_| {});
        define(vm, base, false)?;
    }
    Ok(name)
}

/// Emits a call of `target` through a pool entry that must be bound to it. Returns the entry's index.
fn call_unnamed(code: &mut MethodBuilder<'_>, target: MethodRef, dispatching: bool) -> u16 {
    let mut basic = BasicType::of_method(target);
    basic.arguments.drain(..usize::from(!target.is_static()));
    let descriptor = basic.descriptor();
    let entry = MemberRef::new(INVOKER, if target.is_constructor() { "new" } else { target.name }, &descriptor);
    let kind = match (target.is_static(), dispatching) {
        (true, _) => InvokeKind::Static,
        (false, true) => InvokeKind::Virtual,
        (false, false) => InvokeKind::Special,
    };
    code.invoke(kind, entry).pool.method(entry)
}

fn invoker_class(vm: &Vm, target: MethodRef, dispatching: bool) -> JavaResult<ClassRef> {
    let known = &vm.part::<Invokers>().classes;
    if let Some(&class) = known.borrow().get(&(target, dispatching)) {
        return Ok(class);
    }
    let basic = BasicType::of_method(target);
    let mut builder = ClassBuilder::new(GLUE_CLASS | ClassFlags::FINAL, INVOKER, Some(&invoker_base(vm, &basic)?));
    let entry = builder.method(GLUE_METHOD, "invoke", &basic.descriptor(), |code| {
        basic.load_arguments(code, 1);
        let entry = call_unnamed(code, target, dispatching);
        code.ret(basic.result);
        entry
    });
    // A var handle's caller may drop the result by calling as if there were none.
    if let Some(result) = basic.result {
        builder.method(GLUE_METHOD, "invoke", &basic.without_result().descriptor(), |code| {
            basic.load_arguments(code, 1);
            call_unnamed(code, target, dispatching);
            code.pop(result).ret(None);
        });
    }
    let class = define(vm, builder, true)?;
    let binding =
        if dispatching { Binding::Virtual { class: target.class, resolved: target } } else { Binding::Direct(target) };
    class.bind_call(entry, binding);
    known.borrow_mut().insert((target, dispatching), class);
    Ok(class)
}

/// Gives a `MemberName` its invoker, on its first call.
fn attach_invoker(vm: &Vm, member: Obj, dispatching: bool) -> JavaResult<Obj> {
    let target = method_of(vm, &member)?;
    let invoker = vm.new_instance(invoker_class(vm, target, dispatching && !target.is_bound())?)?;
    vm.set(&member, if dispatching { DISPATCHING_INVOKER } else { DIRECT_INVOKER }, &invoker)?;
    Ok(invoker)
}

/// The body of `invokeBasic` or of one of the `linkTo` methods, for one type. `None` for another polymorphic method.
///
/// A `linkTo` method calls the `MemberName` that is its last argument. `invokeBasic` calls the entry of its receiver's form.
pub(super) fn link_method(vm: &Vm, method: MethodRef, call: MethodType<'_>) -> JavaResult<Option<MethodRef>> {
    let dispatching = match method.name {
        "invokeBasic" | "linkToStatic" | "linkToSpecial" => false,
        "linkToVirtual" | "linkToInterface" => true,
        _ => return Ok(None),
    };
    let own = BasicType::of_call(!method.is_static(), call);
    let (known, key) = (&vm.part::<Invokers>().link_methods, (method.name, own.clone()));
    if let Some(&linker) = known.borrow().get(&key) {
        return Ok(Some(linker));
    }
    let mut passed = own.clone();
    if method.is_static() && passed.arguments.pop() != Some(Kind::Reference) {
        return Ok(None);
    }
    let base = invoker_base(vm, &passed)?;
    let mut builder = ClassBuilder::new(GLUE_CLASS | ClassFlags::FINAL, &format!("{INVOKER}$Link"), Some(OBJECT));
    builder.method(GLUE_METHOD | MethodFlags::STATIC, method.name, &own.descriptor(), |code| {
        let member = passed.words();
        if !method.is_static() {
            let form = MemberRef::new(METHOD_HANDLE, "form", "Ljava/lang/invoke/LambdaForm;");
            let entry = MemberRef::new("java/lang/invoke/LambdaForm", "vmentry", "Ljava/lang/invoke/MemberName;");
            code.load(Kind::Reference, 0).field(Opcode::Getfield, form).field(Opcode::Getfield, entry);
            code.store(Kind::Reference, member);
        }
        let invoker =
            MemberRef::new(MEMBER_NAME, if dispatching { DISPATCHING_INVOKER } else { DIRECT_INVOKER }, OBJECT_TYPE);
        let attached = code.label();
        code.load(Kind::Reference, member)
            .field(Opcode::Getfield, invoker)
            .op(Opcode::Dup)
            .jump(Opcode::Ifnonnull, attached);
        code.op(Opcode::Pop).load(Kind::Reference, member).int(dispatching.into()).invoke(InvokeKind::Static, ATTACH);
        passed.load_arguments(code.bind(attached), 0);
        code.invoke(InvokeKind::Virtual, MemberRef::new(&base, "invoke", &passed.descriptor())).ret(passed.result);
    });
    let linker = vm.method_at(define(vm, builder, true)?, 0);
    known.borrow_mut().insert(key, linker);
    Ok(Some(linker))
}

/// A static method of the call's type that calls `target`, which the JDK chose, with `appendix` as one more argument.
pub(super) fn adapter(
    vm: &Vm,
    has_receiver: bool,
    call: MethodType<'_>,
    target: MethodRef,
    appendix: Option<Obj>,
) -> JavaResult<MethodRef> {
    let own = BasicType::of_call(has_receiver, call);
    let name = format!("{INVOKER}$Site");
    let mut builder = ClassBuilder::new(GLUE_CLASS | ClassFlags::FINAL, &name, Some(OBJECT));
    builder.field(FieldFlags::STATIC | FieldFlags::FINAL, "appendix", OBJECT_TYPE);
    let entry = builder.method(GLUE_METHOD | MethodFlags::STATIC, "call", &own.descriptor(), |code| {
        own.load_arguments(code, 0);
        if appendix.is_some() {
            code.field(Opcode::Getstatic, MemberRef::new(&name, "appendix", OBJECT_TYPE));
        }
        let entry = call_unnamed(code, target, false);
        code.ret(own.result);
        entry
    });
    let class = define(vm, builder, true)?;
    class.bind_call(entry, Binding::Direct(target));
    vm.set_field(None, class.fields()[0], appendix)?;
    Ok(vm.method_at(class, 0))
}
