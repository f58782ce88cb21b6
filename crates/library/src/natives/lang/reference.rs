//! Soft, weak and phantom references. The collector clears them, and the library's own thread puts them in their queues.

use cortado_runtime::{JavaResult, Null, Obj, Ref, Still, Vm};

use crate::natives::table::{natives, no};
use crate::threads;

natives! {
    "java/lang/ref/Reference" {
        leaf "refersTo0" => refers_to,
        "clear0" => clear,
        "hasReferencePendingList" => has_pending,
        "waitForReferencePendingList" => wait_for_pending,
        "getAndClearReferencePendingList" => take_pending,
    }
    "java/lang/ref/PhantomReference" {
        leaf "refersTo0" => refers_to,
        "clear0" => clear,
    }
    "java/lang/ref/Finalizer" {
        "isFinalizationEnabled" => no,
    }
}

fn refers_to(still: Still<'_>, reference: Ref, object: Ref) -> bool {
    still.referent(reference) == Some(object)
}

fn clear(vm: &Vm, reference: Obj) -> JavaResult<()> {
    vm.set(&reference, "referent", Null)
}

fn has_pending(vm: &Vm) -> bool {
    vm.inspect_heap(|heap, _| heap.has_cleared_references())
}

fn wait_for_pending(vm: &Vm) {
    while !has_pending(vm) {
        threads::await_cleared_references(vm);
    }
}

/// The cleared references, linked through their `discovered` fields.
fn take_pending(vm: &Vm) -> JavaResult<Option<Obj>> {
    let discovered = vm.field(vm.boot_class("java/lang/ref/Reference")?, "discovered")?;
    std::iter::from_fn(|| vm.pop_cleared_reference())
        .try_fold(None, |list, reference| vm.set_field(Some(&reference), discovered, list).map(|()| Some(reference)))
}
