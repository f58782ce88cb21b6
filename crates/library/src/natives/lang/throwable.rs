//! Stack traces. A throwable keeps its frames as a `long[]`, and gets names and lines only if someone asks.

use cortado_classfile::null_pointer_message;
use cortado_runtime::{JavaResult, Obj, Vm};

use crate::natives::table::natives;
use crate::{modules, stack};

natives! {
    "java/lang/Throwable" {
        "fillInStackTrace" => fill_in_stack_trace,
    }
    "java/lang/NullPointerException" {
        "getExtendedNPEMessage" => explain_null,
    }
    "java/lang/StackTraceElement" {
        "initStackTraceElements([Ljava/lang/StackTraceElement;Ljava/lang/Throwable;" => elements_from_throwable,
        "initStackTraceElements" => elements_from_backtrace,
        // The original would start the module system.
        replace "isHashedInJavaBase" => is_fixed_module,
    }
}

fn fill_in_stack_trace(vm: &Vm, throwable: Obj) -> JavaResult<Obj> {
    stack::fill_backtrace(vm, &throwable, |visit| vm.walk_stack(vm.thread(), visit))?;
    Ok(throwable)
}

fn explain_null(vm: &Vm, exception: Obj) -> JavaResult<Option<String>> {
    let frames = stack::packed_frames(vm, vm.get(&exception, "backtrace")?);
    let top =
        frames.first().filter(|_| !frames.contains(&stack::HIDDEN_ON_TOP)).and_then(|&top| stack::unpack(vm, top));
    Ok(top.and_then(|frame| null_pointer_message(&frame.method.code()?, frame.bci)))
}

fn elements_from_throwable(vm: &Vm, elements: Obj, throwable: Obj) -> JavaResult<()> {
    elements_from_backtrace(vm, elements, vm.get(&throwable, "backtrace")?)
}

fn elements_from_backtrace(vm: &Vm, elements: Obj, backtrace: Option<Obj>) -> JavaResult<()> {
    let mut pairs = (0..elements.length()).zip(stack::frames_in(vm, backtrace));
    pairs.try_for_each(|(index, frame)| stack::fill_element(vm, &vm.element(&elements, index)?, frame))
}

fn is_fixed_module(vm: &Vm, module: Obj) -> JavaResult<bool> {
    Ok(vm.get::<Option<String>>(&module, "name")?.is_some_and(|name| modules::is_fixed(vm, &name)))
}
