//! Answers the runtime's questions.

use cortado_runtime::classes::Class;
use cortado_runtime::classes::Frame;
use cortado_runtime::natives::NativeFn;
use cortado_runtime::{ClassRef, JavaResult, Library, LoaderRef, MethodRef, Obj, Value, Vm};

use crate::natives::{self, invoke};
use crate::state::State;
use crate::{call_sites, loading, mirrors, modules, stack, threads};

impl Library for State {
    fn java_release(&self) -> u32 {
        self.release()
    }

    fn load_class(&self, vm: &Vm, loader: LoaderRef, name: &str) -> JavaResult<Option<ClassRef>> {
        loading::find(vm, loader, name)
    }

    fn loads_unobserved(&self, vm: &Vm, loader: LoaderRef, name: &str) -> bool {
        // A class of another module than `java.base` would start the module system.
        let module = || self.settings.jdk.as_ref().and_then(|jdk| jdk.image().class(name)).map(|found| found.module);
        loader == loading::application_loader(vm) && module().is_none_or(|module| module == modules::BASE)
    }

    fn native(&self, class: &Class, name: &str, descriptor: &str) -> Option<NativeFn> {
        natives::find(self, class, name, descriptor)
    }

    fn hidden_fields(&self, class_name: &str) -> &'static [(&'static str, &'static str)] {
        match class_name {
            "java/lang/Class" => mirrors::hidden_fields(self.release()),
            "java/lang/Module" => &[(modules::NUMBER_FIELD, "I")],
            "java/lang/StackFrameInfo" => &[(stack::FRAME_FIELD, "J")],
            "java/lang/ClassLoader" => &[(loading::LOADER_FIELD, "J")],
            "java/lang/invoke/MemberName" => invoke::MEMBER_NAME_FIELDS,
            _ => &[],
        }
    }

    fn fill_mirror(&self, vm: &Vm, class: ClassRef, mirror: &Obj) -> JavaResult<()> {
        mirrors::fill(vm, class, mirror)
    }

    fn fill_stack_trace(&self, vm: &Vm, throwable: &Obj, frames: &[Frame]) -> JavaResult<()> {
        stack::fill_backtrace(vm, throwable, |visit| _ = frames.iter().copied().try_for_each(visit))
    }

    fn describe_home(&self, vm: &Vm, class: ClassRef) -> String {
        mirrors::describe_home(vm, class)
    }

    fn module_refusal(&self, vm: &Vm, from: ClassRef, target: ClassRef) -> Option<String> {
        modules::access::refusal(vm, from, target)
    }

    fn link_call_site(&self, vm: &Vm, caller: MethodRef, index: u16) -> JavaResult<MethodRef> {
        call_sites::link_standard(vm, caller, index)?
            .map_or_else(|| invoke::link_call_site(vm, caller.class, index), Ok)
    }

    fn link_polymorphic_call(
        &self,
        vm: &Vm,
        caller: ClassRef,
        method: MethodRef,
        descriptor: &str,
    ) -> JavaResult<MethodRef> {
        invoke::link_polymorphic_call(vm, caller, method, descriptor)
    }

    fn resolve_constant(&self, vm: &Vm, class: ClassRef, index: u16) -> JavaResult<Value> {
        invoke::resolve_constant(vm, class, index)
    }

    fn references_cleared(&self, vm: &Vm) {
        threads::wake_reference_threads(vm);
    }

    fn blocked_on_lock(&self, vm: &Vm, blocked: bool) {
        threads::note_blocked(vm, blocked);
    }
}
