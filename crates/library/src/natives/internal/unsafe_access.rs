//! `Unsafe`: fields and elements by offset, classes, and parking.
//!
//! A static field has a null base, and its address for an offset. Threads take turns, so a volatile access is a plain one,
//! compare-and-set is a load and a store, and a fence is nothing.

use std::time::Duration;

use cortado_heap::Plain;
use cortado_heap::layout::array_base;
use cortado_runtime::{ClassRef, JavaResult, Obj, Ref, Still, Thrown, Unused, Vm};

use crate::natives::lang::system::since_epoch;
use crate::natives::reflect::members::field_of;
use crate::natives::table::{natives, nothing, null};
use crate::threads;

natives! {
    "jdk/internal/misc/Unsafe" {
        leaf "getBoolean" | "getBooleanVolatile" => |still: Still<'_>, this, base, offset| get::<u8>(still, this, base, offset) != 0,
        leaf "getByte" | "getByteVolatile" => get::<i8>,
        leaf "getChar" | "getCharVolatile" => get::<u16>,
        leaf "getShort" | "getShortVolatile" => get::<i16>,
        leaf "getInt" | "getIntVolatile" => get::<i32>,
        leaf "getLong" | "getLongVolatile" => get::<i64>,
        leaf "getFloat" | "getFloatVolatile" => get::<f32>,
        leaf "getDouble" | "getDoubleVolatile" => get::<f64>,
        leaf "getReference" | "getReferenceVolatile" => get::<Ref>,
        leaf "putBoolean" | "putBooleanVolatile" | "putByte" | "putByteVolatile" => put::<i8>,
        leaf "putChar" | "putCharVolatile" | "putShort" | "putShortVolatile" => put::<i16>,
        leaf "putInt" | "putIntVolatile" => put::<i32>,
        leaf "putLong" | "putLongVolatile" => put::<i64>,
        leaf "putFloat" | "putFloatVolatile" => put::<f32>,
        leaf "putDouble" | "putDoubleVolatile" => put::<f64>,
        leaf "putReference" | "putReferenceVolatile" => put::<Ref>,
        leaf "compareAndExchangeInt" => exchange::<i32>,
        leaf "compareAndExchangeLong" => exchange::<i64>,
        leaf "compareAndExchangeReference" => exchange::<Ref>,
        leaf "compareAndSetInt" => compare_and_set::<i32>,
        leaf "compareAndSetLong" => compare_and_set::<i64>,
        leaf "compareAndSetReference" => compare_and_set::<Ref>,
        "loadFence" | "storeFence" | "fullFence" => nothing,

        "objectFieldOffset0" | "staticFieldOffset0" => |vm: &Vm, _: Unused, field: Obj| field_of(vm, &field).map(|field| vm.expose_offset(field)),
        "objectFieldOffset1" => offset_by_name,
        "staticFieldBase0" => null,
        "arrayBaseOffset0" => |vm: &Vm, _: Unused, class| element_size(vm, class).map(|size| array_base(size) as i32),
        "arrayIndexScale0" => |vm: &Vm, _: Unused, class| element_size(vm, class).map(|size| size as i32),

        "shouldBeInitialized0" => |_: &Vm, _: Unused, class: ClassRef| !class.is_initialised(),
        "ensureClassInitialized0" => |vm: &Vm, _: Unused, class| vm.initialise(class),
        "allocateInstance" => allocate_instance,
        "throwException" => |_: &Vm, _: Unused, throwable| JavaResult::<()>::Err(Thrown(throwable)),

        "park" => park,
        "unpark" => unpark,
    }
}

/// The address that a base and an offset stand for, until something moves.
pub(super) fn address<T>(base: Ref, offset: i64) -> *mut T {
    std::ptr::with_exposed_provenance_mut((base.raw() as usize).wrapping_add(offset as usize))
}

/// On HotSpot the base of a static field is its class, and programs that reach into the library take that for granted.
fn intended_base(still: Still<'_>, base: Ref, offset: i64) -> Ref {
    let is_beyond_a_class = still.mirrored_class(base).is_some() && offset >= base.size() as i64;
    if is_beyond_a_class { Ref::NULL } else { base }
}

/// A type that `Unsafe` can store.
trait Storable: Plain + PartialEq {
    /// # Safety
    /// There is room for a `Self` at that place, and a reference goes only where the collector expects one.
    unsafe fn store(self, _: Still<'_>, base: Ref, offset: i64) {
        // SAFETY: the caller's promise.
        unsafe { address::<Self>(base, offset).write_unaligned(self) }
    }
}

impl Storable for i8 {}
impl Storable for i16 {}
impl Storable for i32 {}
impl Storable for i64 {}
impl Storable for f32 {}
impl Storable for f64 {}

impl Storable for Ref {
    unsafe fn store(self, still: Still<'_>, base: Ref, offset: i64) {
        // SAFETY: the caller's promise.
        unsafe { still.store_reference(base, offset as u32, self) }
    }
}

fn get<T: Plain>(still: Still<'_>, _: Ref, base: Ref, offset: i64) -> T {
    let base = intended_base(still, base, offset);
    still.show_read_at(base, offset as u32);
    // SAFETY: by the contract of `Unsafe`, its caller answers for the place.
    unsafe { address::<T>(base, offset).read_unaligned() }
}

fn put<T: Storable>(still: Still<'_>, _: Ref, base: Ref, offset: i64, value: T) {
    // SAFETY: by the contract of `Unsafe`, its caller answers for the place.
    unsafe { value.store(still, intended_base(still, base, offset), offset) }
}

fn exchange<T: Storable>(still: Still<'_>, this: Ref, base: Ref, offset: i64, expected: T, value: T) -> T {
    let found = get(still, this, base, offset);
    if found == expected {
        put(still, this, base, offset, value);
    }
    found
}

fn compare_and_set<T: Storable>(still: Still<'_>, this: Ref, base: Ref, offset: i64, expected: T, value: T) -> bool {
    exchange(still, this, base, offset, expected, value) == expected
}

fn offset_by_name(vm: &Vm, _: Unused, class: ClassRef, name: String) -> JavaResult<i64> {
    let field = class.fields().iter().find(|field| field.name == name);
    field.map(|&field| vm.expose_offset(field)).ok_or_else(|| vm.throw("java/lang/InternalError", name))
}

fn element_size(vm: &Vm, class: ClassRef) -> JavaResult<u32> {
    match class.hub.shape.element_size() {
        0 => Err(vm.throw("java/lang/IllegalArgumentException", format!("{class} is not an array class"))),
        size => Ok(size),
    }
}

fn allocate_instance(vm: &Vm, _: Unused, class: ClassRef) -> JavaResult<Obj> {
    if class == vm.core().class {
        return Err(vm.throw("java/lang/IllegalAccessException", class.to_string()));
    }
    class.check_instantiable().map_err(|_| vm.throw("java/lang/InstantiationException", class.to_string()))?;
    vm.new_instance(class)
}

/// `time` is a date in milliseconds, or else a span in nanoseconds where zero means for ever.
fn park(vm: &Vm, _: Unused, is_date: bool, time: i64) -> JavaResult<()> {
    let amount = u64::try_from(time).unwrap_or(0);
    let limit = match is_date {
        true => Some(Duration::from_millis(amount).saturating_sub(since_epoch())),
        false => (time != 0).then(|| Duration::from_nanos(amount)),
    };
    threads::park(vm, limit)
}

fn unpark(vm: &Vm, _: Unused, thread: Option<Obj>) -> JavaResult<()> {
    let thread = thread.map_or(Ok(None), |thread| threads::thread_of(vm, &thread))?;
    thread.inspect(|thread| threads::unpark(vm, thread));
    Ok(())
}
