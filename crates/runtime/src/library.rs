//! What the runtime needs from a class library.

use std::any::Any;

use crate::classes::{Class, Frame};
use crate::natives::NativeFn;
use crate::{ClassRef, JavaResult, LoaderRef, MethodRef, Obj, Value, Vm};

/// Unless a method says otherwise, it may allocate and run Java code.
pub trait Library: Any {
    /// The Java release that the library belongs to, such as 17. The wording of a few errors follows it.
    fn java_release(&self) -> u32;

    /// Finds or defines a class that `loader` has not been asked for before. `name` is like `java/lang/String`, and never
    /// that of an array.
    fn load_class(&self, vm: &Vm, loader: LoaderRef, name: &str) -> JavaResult<Option<ClassRef>>;

    /// Whether asking `loader` for this class runs no Java code, so that no program can tell when it is done.
    fn loads_unobserved(&self, vm: &Vm, loader: LoaderRef, name: &str) -> bool;

    /// The Rust body of a method, asked once for each native method and for each method of a trusted class. An answer for
    /// a method with bytecode replaces that. Must not allocate.
    fn native(&self, class: &Class, name: &str, descriptor: &str) -> Option<NativeFn>;

    /// The name and descriptor of each instance field to add to a class of the boot loader. Reflection does not show them.
    fn hidden_fields(&self, class_name: &str) -> &'static [(&'static str, &'static str)];

    /// Fills in the fields of a new `java.lang.Class`, whose constructor never runs.
    fn fill_mirror(&self, vm: &Vm, class: ClassRef, mirror: &Obj) -> JavaResult<()>;

    /// Gives an exception the stack trace that it would have taken with these frames on the stack, the newest first.
    fn fill_stack_trace(&self, vm: &Vm, throwable: &Obj, frames: &[Frame]) -> JavaResult<()>;

    /// Where a class is, for error messages: `module java.base of loader 'bootstrap'`.
    fn describe_home(&self, vm: &Vm, class: ClassRef) -> String;

    /// Why modules keep `from`, which is not trusted, from using the public class `target`, if they do. Must not allocate.
    fn module_refusal(&self, vm: &Vm, from: ClassRef, target: ClassRef) -> Option<String>;

    /// Links the `invokedynamic` whose constant is at `index`. The answer is a static method that takes what the
    /// instruction pops.
    fn link_call_site(&self, vm: &Vm, caller: MethodRef, index: u16) -> JavaResult<MethodRef>;

    /// Links a call of a signature-polymorphic `method`, such as `MethodHandle.invokeExact`. The answer is a static method
    /// of an initialised class, which takes the receiver, if there is one, and then the parameters of `descriptor`.
    fn link_polymorphic_call(
        &self,
        vm: &Vm,
        caller: ClassRef,
        method: MethodRef,
        descriptor: &str,
    ) -> JavaResult<MethodRef>;

    /// The value of the method type, method handle or dynamic constant at `index` in the pool of `class`.
    fn resolve_constant(&self, vm: &Vm, class: ClassRef, index: u16) -> JavaResult<Value>;

    /// A collection has left something for [`Vm::pop_cleared_reference`]. May wake a thread, but must not allocate.
    fn references_cleared(&self, vm: &Vm);

    /// The current thread starts or stops waiting for a lock. Must not allocate.
    fn blocked_on_lock(&self, vm: &Vm, blocked: bool);
}
