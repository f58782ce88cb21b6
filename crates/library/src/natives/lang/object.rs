//! `Object` and `String`.

use std::time::Duration;

use cortado_classfile::Primitive;
use cortado_runtime::{JavaResult, Obj, Ref, Still, Vm};

use crate::natives::table::{natives, no};
use crate::threads::{self, Status};

natives! {
    "java/lang/Object" {
        "getClass" => |_: &Vm, object: Obj| object.class(),
        leaf "hashCode" => |still: Still<'_>, object: Ref| still.identity_hash(object),
        "clone" => |vm: &Vm, object: Obj| vm.clone_object(&object),
        "notify" => |vm: &Vm, object: Obj| vm.notify(&object, false),
        "notifyAll" => |vm: &Vm, object: Obj| vm.notify(&object, true),
        "wait" | "wait0" => wait,
    }
    "java/lang/String" {
        leaf "intern" => |still: Still<'_>, string: Ref| still.intern(string),
        "getBytes" => |vm: &Vm, text: String| vm.new_primitive_array(Primitive::Byte, text.as_bytes()),
    }
    "java/lang/StringUTF16" {
        "isBigEndian" => no,
    }
}

fn wait(vm: &Vm, object: Obj, millis: i64) -> JavaResult<()> {
    let millis = u64::try_from(millis)
        .map_err(|_| vm.throw("java/lang/IllegalArgumentException", "timeout value is negative"))?;
    let (status, deadline) = match millis {
        0 => (Status::Waiting, None),
        _ => (Status::WaitingTimed, threads::deadline_after(Duration::from_millis(millis))),
    };
    let notified = threads::with_status(vm, status, || vm.wait(&object, deadline, || threads::is_interrupted(vm)))?;
    // A thread that was both notified and interrupted must not swallow the notification.
    if notified { Ok(()) } else { threads::check_interrupt(vm, None) }
}
