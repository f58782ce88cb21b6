//! `StackWalker`. A walk copies the thread's frames when it begins, and hands them out in batches.

use std::cell::{Cell, RefCell};
use std::ops::{ControlFlow, Range};
use std::vec;

use cortado_classfile::MethodFlags;
use cortado_runtime::classes::Frame;
use cortado_runtime::{ClassRef, JavaResult, Obj, Unused, Value, Vm};
use rustc_hash::FxHashMap;

use crate::natives::table::{natives, yes};
use crate::stack::{self, FRAME_FIELD};
use crate::state::LibraryState;

/// The bits of a walk's mode.
const FOR_CALLER_CLASS: i64 = 0x4;
const SHOW_HIDDEN_FRAMES: i64 = 0x20;
/// The bits of `ClassFrameInfo.flags` beside a method's own.
const CALLER_SENSITIVE: i32 = 0x10_0000;
const HIDDEN: i32 = 0x40_0000;

natives! {
    "java/lang/StackStreamFactory" {
        "checkStackWalkModes" => yes,
    }
    "java/lang/StackStreamFactory$AbstractStackWalker" {
        "callStackWalk(JIII" => |vm: &Vm, walker, mode, _: i32, count: i32, start: i32, buffer| {
            walk(vm, walker, mode, start..start + count, buffer)
        },
        "callStackWalk(JIL" => |vm: &Vm, walker, mode, _: i32, _: Unused, _: Unused, count: i32, start: i32, buffer| {
            walk(vm, walker, mode, start..start + count, buffer)
        },
        "callStackWalk(IIL" => |vm: &Vm, walker, mode: i32, _: i32, _: Unused, _: Unused, end: i32, start: i32, buffer| {
            walk(vm, walker, mode.into(), start..end, buffer)
        },
        "fetchStackFrames(JJ" => |vm: &Vm, _: Unused, _: i64, walk, count: i32, start: i32, buffer: Obj| {
            fill(vm, walk, start..start + count, &buffer).map(|filled| start + filled)
        },
        "fetchStackFrames(IJ" => |vm: &Vm, _: Unused, _: i32, walk, _: i32, end: i32, start: i32, buffer: Obj| {
            fill(vm, walk, start..end, &buffer)
        },
    }
    // The originals ask a `MemberName`, which would have to be resolved for every frame.
    "java/lang/StackFrameInfo" {
        replace "declaringClass" => |vm: &Vm, info: Obj| frame_of(vm, &info).map(|frame| frame.method.class),
        replace "getMethodName" => |vm: &Vm, info: Obj| vm.interned_string(frame_of(vm, &info)?.method.name),
        replace "getDescriptor" => |vm: &Vm, info: Obj| frame_of(vm, &info).map(|frame| frame.method.descriptor),
        replace "getMethodType" => method_type,
        replace "isNativeMethod" => |vm: &Vm, info: Obj| {
            frame_of(vm, &info).map(|frame| frame.method.flags.contains(MethodFlags::NATIVE))
        },
    }
    "java/lang/StackTraceElement" {
        "initStackTraceElement" => |vm: &Vm, element: Obj, info: Obj| {
            stack::fill_element(vm, &element, frame_of(vm, &info)?)
        },
    }
    "java/lang/SecurityManager" {
        "getClassContext" => class_context,
    }
}

/// The frames that each walk in progress has yet to hand out.
#[derive(Default)]
struct Walks {
    last: Cell<i64>,
    remaining: RefCell<FxHashMap<i64, vec::IntoIter<Frame>>>,
}

fn frames_where(vm: &Vm, mut wanted: impl FnMut(Frame) -> bool) -> Vec<Frame> {
    let mut frames = Vec::new();
    vm.walk_stack(vm.thread(), |frame| {
        frames.extend(wanted(frame).then_some(frame));
        ControlFlow::Continue(())
    });
    frames
}

fn walk(vm: &Vm, walker: Obj, mode: i64, places: Range<i32>, buffer: Obj) -> JavaResult<Value> {
    let shows_hidden = mode & SHOW_HIDDEN_FRAMES != 0 && mode & FOR_CALLER_CLASS == 0;
    let mut frames = frames_where(vm, |frame| shows_hidden || !frame.method.is_hidden());
    let is_walker = |class: ClassRef| class.name == "java/lang/StackWalker" || walker.is_instance_of(class);
    frames.drain(..frames.iter().take_while(|frame| is_walker(frame.method.class)).count());

    let walks = vm.part::<Walks>();
    let id = walks.last.get() + 1;
    walks.last.set(id);
    walks.remaining.borrow_mut().insert(id, frames.into_iter());
    let result = fill(vm, id, places.clone(), &buffer).and_then(|filled| {
        let consume = vm.method(walker.class(), "doStackWalk", "(JIIII)Ljava/lang/Object;")?;
        let (start, end) = (places.start, places.start + filled);
        vm.call::<Option<Obj>>(consume, &[&walker, &id, &0, &filled, &start, &end])
    });
    walks.remaining.borrow_mut().remove(&id);
    result.map(Value::Object)
}

/// Returns how many places it filled.
fn fill(vm: &Vm, walk: i64, places: Range<i32>, buffer: &Obj) -> JavaResult<i32> {
    let next = || vm.part::<Walks>().remaining.borrow_mut().get_mut(&walk)?.next();
    let mut filled = 0;
    for (place, frame) in
        (places.start as usize..buffer.length().min(places.end as usize)).zip(std::iter::from_fn(next))
    {
        if buffer.class().component == Some(vm.core().class) {
            vm.set_element(buffer, place, frame.method.class)?;
        } else {
            describe(vm, &vm.element(buffer, place)?, frame)?;
        }
        filled += 1;
    }
    Ok(filled)
}

/// Fills in a `StackFrameInfo`, or the `ClassFrameInfo` that it extends in later releases.
fn describe(vm: &Vm, info: &Obj, frame: Frame) -> JavaResult<()> {
    let has = |field| info.class().find_field_named(field).is_some();
    if has(FRAME_FIELD) {
        vm.set(info, FRAME_FIELD, stack::pack(vm, frame))?;
        vm.set(info, "bci", frame.bci as i32)?;
    }
    if has("classOrMemberName") {
        let flag = |flag, applies: bool| if applies { flag } else { 0 };
        let flags =
            flag(CALLER_SENSITIVE, stack::is_caller_sensitive(frame.method)) | flag(HIDDEN, frame.method.is_hidden());
        vm.set(info, "flags", vm.get::<i32>(info, "flags")? | flags)?;
        vm.set(info, "classOrMemberName", frame.method.class)?;
    }
    Ok(())
}

fn frame_of(vm: &Vm, info: &Obj) -> JavaResult<Frame> {
    let frame = stack::unpack(vm, vm.get(info, FRAME_FIELD)?);
    frame.ok_or_else(|| vm.throw("java/lang/InternalError", "this stack frame was never filled in"))
}

fn method_type(vm: &Vm, info: Obj) -> JavaResult<Obj> {
    vm.call_virtual::<()>(&info, "ensureRetainClassRefEnabled", "()V", &[])?;
    let method = frame_of(vm, &info)?.method;
    let loader = method.class.loader;
    let parameters = vm.new_array_of(vm.core().class, vm.load_parameter_types(loader, method.method_type())?)?;
    let result = vm.load_type(loader, method.method_type().result())?;
    let descriptor = "(Ljava/lang/Class;[Ljava/lang/Class;)Ljava/lang/invoke/MethodType;";
    vm.call_static("java/lang/invoke/MethodType", "methodType", descriptor, &[&result, &parameters])
}

fn class_context(vm: &Vm) -> JavaResult<Obj> {
    let counts =
        |frame: Frame| !stack::is_go_between(frame.method) && !frame.method.flags.contains(MethodFlags::NATIVE);
    vm.new_array_of(vm.core().class, frames_where(vm, counts).into_iter().map(|frame| frame.method.class))
}
