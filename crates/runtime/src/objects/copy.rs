//! `Object.clone` and `System.arraycopy`, in full. Compiled code does their common cases itself.

use cortado_heap::Ref;
use cortado_heap::layout::{HEADER_SIZE, REFERENCE_SIZE};

use crate::classes::Implicit;
use crate::{ClassRef, JavaResult, Obj, Thrown, Vm};

const ARRAY_STORE: &str = "java/lang/ArrayStoreException";

impl Vm {
    pub fn clone_object(&self, original: &Obj) -> JavaResult<Obj> {
        let class = original.class();
        if !class.is_subtype_of(self.core().cloneable) || class.is_reference() {
            return Err(self.throw("java/lang/CloneNotSupportedException", class.to_string()));
        }
        let copy = self.allocate(class, if class.is_array() { original.raw().array_length() } else { 0 })?;
        let size = copy.size() as u32 - HEADER_SIZE;
        // SAFETY: both objects have the same class and size.
        unsafe { self.copy_bytes(original.raw(), HEADER_SIZE, copy, HEADER_SIZE, size) };
        if self.is_watched() {
            self.show_clone(copy);
        }
        self.non_null(copy)
    }

    /// Moves no object unless it fails.
    #[inline]
    pub(crate) fn copy_array(&self, source: Ref, from: i32, target: Ref, to: i32, length: i32) -> JavaResult<()> {
        if source.is_null() || target.is_null() {
            return Err(self.throw_implicit(Implicit::NullPointer));
        }
        let (source_class, target_class) = (ClassRef::of(source), ClassRef::of(target));
        let components = source_class.component.zip(target_class.component);
        let Some((source_component, target_component)) = components.filter(|(a, b)| a.primitive == b.primitive) else {
            return Err(self.mismatched_arrays(source_class, target_class));
        };
        let fits = |array: Ref, start: i32| i64::from(start) + i64::from(length) <= array.array_length().into();
        if (from | to | length) < 0 || !fits(source, from) || !fits(target, to) {
            return Err(self.bad_range(source, from, target, to, length));
        }

        let shape = &source_class.hub.shape;
        let offset = |index: i32| shape.base_size() + index as u32 * shape.element_size();
        let copyable = if source_class == target_class || source_component.is_subtype_of(target_component) {
            length as usize
        } else {
            // SAFETY: it is an array of references.
            let elements = &unsafe { source.elements::<Ref>() }[from as usize..][..length as usize];
            elements.iter().take_while(|e| e.is_null() || ClassRef::of(**e).is_subtype_of(target_component)).count()
        };
        // SAFETY: both ranges were checked, and the target can hold these elements.
        unsafe { self.copy_bytes(source, offset(from), target, offset(to), copyable as u32 * shape.element_size()) };
        if copyable < length as usize {
            Err(self.unstorable_element(source_component, target_component))
        } else {
            Ok(())
        }
    }

    /// # Safety
    /// Both ranges lie within their objects, and have their references in the same places.
    #[inline]
    unsafe fn copy_bytes(&self, source: Ref, from: u32, target: Ref, to: u32, size: u32) {
        // SAFETY: the caller's promise.
        unsafe {
            std::ptr::copy(source.pointer::<u8>(from), target.pointer(to), size as usize);
            if size >= REFERENCE_SIZE && target.hub().shape.has_references() {
                self.barrier.record_range(target, to, size);
            }
        }
    }

    #[cold]
    fn mismatched_arrays(&self, source: ClassRef, target: ClassRef) -> Thrown {
        let problem = match (source.is_array(), target.is_array()) {
            (false, _) => format!("source type {source} is not an array"),
            (_, false) => format!("destination type {target} is not an array"),
            _ => format!("type mismatch: can not copy {}[] into {}[]", element_name(source), element_name(target)),
        };
        self.throw(ARRAY_STORE, format!("arraycopy: {problem}"))
    }

    #[cold]
    fn unstorable_element(&self, source: ClassRef, target: ClassRef) -> Thrown {
        let problem = if target.is_subtype_of(source) {
            format!(
                "element type mismatch: can not cast one of the elements of {source}[] to the type of the destination \
                 array, {target}"
            )
        } else {
            format!("type mismatch: can not copy {source}[] into {target}[]")
        };
        self.throw(ARRAY_STORE, format!("arraycopy: {problem}"))
    }

    #[cold]
    fn bad_range(&self, source: Ref, from: i32, target: Ref, to: i32, length: i32) -> Thrown {
        let outside = |what: &str, index: i64, array: Ref| {
            let (element, length) = (element_name(ClassRef::of(array)), array.array_length());
            format!("{what} index {index} out of bounds for {element}[{length}]")
        };
        let end = |start: i32| i64::from(start) + i64::from(length);
        let problem = match () {
            () if from < 0 => outside("source", from.into(), source),
            () if to < 0 => outside("destination", to.into(), target),
            () if length < 0 => format!("length {length} is negative"),
            () if end(from) > source.array_length().into() => outside("last source", end(from), source),
            () => outside("last destination", end(to), target),
        };
        self.throw("java/lang/ArrayIndexOutOfBoundsException", format!("arraycopy: {problem}"))
    }
}

fn element_name(array: ClassRef) -> &'static str {
    array.component.and_then(|component| component.primitive).map_or("object array", |primitive| primitive.name())
}
