//! A thread's frames as the class library wants to see them.

use std::ops::ControlFlow;

use cortado_classfile::{MethodFlags, Primitive};
use cortado_runtime::classes::Frame;
use cortado_runtime::threads::Thread;
use cortado_runtime::{ClassRef, JavaResult, MethodRef, Obj, Thrown, Vm};

use crate::modules;
use crate::state::LibraryState;

/// The most frames that a stack trace holds, as on HotSpot.
pub(crate) const MAX_DEPTH: usize = 1024;
const USUAL_DEPTH: usize = 48;
/// Follows the frames of a backtrace if the exception came from a hidden frame above them.
pub(crate) const HIDDEN_ON_TOP: i64 = 0;
/// The field of a `StackFrameInfo` that holds its frame, packed.
pub(crate) const FRAME_FIELD: &str = "<frame>";
const NATIVE_LINE: i32 = -2;
const UNKNOWN_LINE: i32 = -1;

pub(crate) fn is_caller_sensitive(method: MethodRef) -> bool {
    method.is_marked("Ljdk/internal/reflect/CallerSensitive;")
}

/// Whether the method only passes on a reflective call or that of a method handle, and so is nobody's caller.
pub(crate) fn is_go_between(method: MethodRef) -> bool {
    let class = method.class;
    let is_accessor = |class: ClassRef| class.name == "jdk/internal/reflect/MethodAccessorImpl";
    class.is_trusted()
        && (class.name == "java/lang/reflect/Method" && method.name == "invoke"
            || class.ancestors().any(is_accessor)
            || class.package() == "java/lang/invoke" && (method.is_hidden() || class.name.ends_with("$Holder")))
}

/// Is shown frames, the newest first, until it breaks.
type Visitor<'a> = &'a mut dyn FnMut(Frame) -> ControlFlow<()>;

/// Stores in a throwable the frames that `walk` shows, apart from those that are building it.
pub(crate) fn fill_backtrace(vm: &Vm, throwable: &Obj, walk: impl FnOnce(Visitor<'_>)) -> JavaResult<()> {
    let (class, mut thrower) = (throwable.class(), None);
    let builds_it = |method: MethodRef| {
        let builds_it = matches!(method.name, "fillInStackTrace" | "<init>") && class.is_subtype_of(method.class);
        thrower = thrower.or((!builds_it).then_some(method));
        builds_it
    };
    let mut frames: Vec<_> = visible_frames(walk, builds_it).into_iter().map(|frame| pack(vm, frame)).collect();
    let depth = frames.len() as i32;
    if class.name == "java/lang/NullPointerException" && thrower.is_some_and(|method| method.is_hidden()) {
        frames.push(HIDDEN_ON_TOP);
    }
    // With no room for the frames, the exception is still worth throwing.
    if let Ok(backtrace) = vm.new_primitive_array(Primitive::Long, &frames) {
        vm.set(throwable, "backtrace", backtrace)?;
        vm.set(throwable, "depth", depth)?;
    }
    Ok(())
}

/// The newest frames that a stack trace shows, from the first that `skip` does not claim.
fn visible_frames(walk: impl FnOnce(Visitor<'_>), mut skip: impl FnMut(MethodRef) -> bool) -> Vec<Frame> {
    let mut frames = Vec::with_capacity(USUAL_DEPTH);
    walk(&mut |frame| {
        if !(frames.is_empty() && skip(frame.method) || frame.method.is_hidden()) {
            frames.push(frame);
        }
        if frames.len() < MAX_DEPTH { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    frames
}

/// The first answer that `look` gives for a frame of the current thread, newest first.
pub(crate) fn find_frame<T>(vm: &Vm, mut look: impl FnMut(Frame) -> Option<T>) -> Option<T> {
    let mut answer = None;
    vm.walk_stack(vm.thread(), |frame| {
        answer = look(frame);
        if answer.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    answer
}

/// A frame as a `long`, to keep in a Java object.
pub(crate) fn pack(vm: &Vm, frame: Frame) -> i64 {
    i64::from(vm.number_of(frame.method)) << 16 | i64::from(frame.bci as u16)
}

pub(crate) fn unpack(vm: &Vm, packed: i64) -> Option<Frame> {
    Some(Frame { method: vm.numbered_method((packed >> 16) as u32)?, bci: (packed as u16).into() })
}

/// The packed frames in a throwable's `backtrace`, where reflection may have put any object.
pub(crate) fn packed_frames(vm: &Vm, backtrace: Option<Obj>) -> Vec<i64> {
    let is_longs = |array: &Obj| array.class() == vm.primitive_array_class(Primitive::Long);
    backtrace.filter(is_longs).map_or_else(Vec::new, |array| array.to_vec())
}

pub(crate) fn frames_in(vm: &Vm, backtrace: Option<Obj>) -> impl Iterator<Item = Frame> {
    packed_frames(vm, backtrace).into_iter().filter_map(|packed| unpack(vm, packed))
}

pub(crate) fn fill_element(vm: &Vm, element: &Obj, frame: Frame) -> JavaResult<()> {
    let class = frame.method.class;
    let interned = |text: Option<&str>| text.map(|text| vm.interned_string(text)).transpose();
    let line = match frame.line() {
        _ if frame.method.flags.contains(MethodFlags::NATIVE) => NATIVE_LINE,
        line => line.map_or(UNKNOWN_LINE, i32::from),
    };
    vm.set(element, "declaringClassObject", class)?;
    vm.set(element, "declaringClass", vm.interned_string(&class.to_string())?)?;
    vm.set(element, "methodName", vm.interned_string(frame.method.name)?)?;
    vm.set(element, "fileName", interned(class.class_file().source_file())?)?;
    vm.set(element, "lineNumber", line)?;
    if let Some(loader) = vm.loader_object(class.loader) {
        vm.set(element, "classLoaderName", vm.get::<Option<Obj>>(&loader, "name")?)?;
    }
    if let Some(module) = modules::named_module_of(vm, class)? {
        vm.set(element, "moduleName", vm.interned_string(&module.name)?)?;
        vm.set(element, "moduleVersion", interned(module.version(vm).as_deref())?)?;
    } else if vm.jdk().is_none() && class.loader.is_boot() {
        vm.set(element, "moduleName", modules::BASE)?;
    }
    Ok(())
}

/// Another thread's `StackTraceElement[]`.
pub(crate) fn trace_of(vm: &Vm, thread: &Thread, depth: usize) -> JavaResult<Obj> {
    let class = vm.boot_class("java/lang/StackTraceElement")?;
    let element = |frame| {
        let element = vm.new_instance(class)?;
        fill_element(vm, &element, frame).map(|()| element)
    };
    vm.new_array_of(
        class,
        visible_frames(|visit| vm.walk_stack(thread, visit), |_| false).into_iter().take(depth).map(element),
    )
}

/// For a failure of the library itself, which may be in no state to print it.
pub(crate) fn describe_with_trace(vm: &Vm, thrown: &Thrown) -> String {
    let line = |frame: Frame| format!("\n\tat {}:{}", frame.method, frame.line().unwrap_or(0));
    vm.describe(thrown) + &frames_in(vm, vm.get(&thrown.0, "backtrace").ok()).map(line).collect::<String>()
}
