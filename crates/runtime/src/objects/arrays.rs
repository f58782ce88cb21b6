//! Making, reading and writing arrays from Rust.
//!
//! An index out of bounds, or an element of the wrong type, is a bug in the caller, and panics.

use cortado_classfile::Primitive;
use cortado_heap::Plain;
use cortado_heap::layout::array_base;

use crate::{ClassRef, FromJava, JavaResult, Obj, ToJava, Value, Vm};

impl Obj {
    /// The length of an array.
    pub fn length(&self) -> usize {
        assert!(self.class().is_array());
        self.raw().array_length() as usize
    }

    /// Lends the elements of a primitive array.
    ///
    /// Neither the VM nor a handle is `Send`, so `look` cannot move the array or reach it another way:
    ///
    /// ```compile_fail,E0277
    /// # fn stale(vm: &cortado_runtime::Vm, array: cortado_runtime::Obj) {
    /// array.with_elements(|bytes: &mut [u8]| {
    ///     vm.collect();
    ///     bytes[0] = 1;
    /// });
    /// # }
    /// ```
    pub fn with_elements<T: Plain, R>(&self, look: impl FnOnce(&mut [T]) -> R + Send) -> R {
        let primitive = self.class().component.and_then(|component| component.primitive);
        assert_eq!(primitive.map(|primitive| primitive.size() as usize), Some(size_of::<T>()));
        // SAFETY: the elements have this size and are no references, and `look` can neither move nor alias them.
        look(unsafe { self.raw().elements_mut() })
    }

    /// The elements of a primitive array.
    pub fn to_vec<T: Plain>(&self) -> Vec<T> {
        self.with_elements(|elements: &mut [T]| elements.to_vec())
    }

    /// The type and offset of an array's element.
    fn element_place(&self, index: usize) -> (ClassRef, u32) {
        assert!(index < self.length());
        let (class, size) = (self.class(), self.raw().hub().shape.element_size());
        (class.component.expect("an array"), array_base(size) + index as u32 * size)
    }
}

impl Vm {
    /// A zeroed array of the array class `class`.
    pub fn new_array(&self, class: ClassRef, length: i32) -> JavaResult<Obj> {
        assert!(class.is_array());
        self.non_null(self.allocate(class, self.checked_length(length)?)?)
    }

    /// As `multianewarray` makes it. There is at least one length, and no more than `class` has dimensions.
    pub fn new_multi_array(&self, class: ClassRef, lengths: &[i32]) -> JavaResult<Obj> {
        lengths.iter().try_for_each(|&length| self.checked_length(length).map(drop))?;
        let array = self.new_array(class, lengths[0])?;
        if let [_, inner @ ..] = lengths
            && !inner.is_empty()
        {
            let component = class.component.expect("an array");
            for index in 0..array.length() {
                self.set_element(&array, index, self.new_multi_array(component, inner)?)?;
            }
        }
        Ok(array)
    }

    pub fn new_primitive_array<T: Plain + Sync>(&self, primitive: Primitive, elements: &[T]) -> JavaResult<Obj> {
        let array = self.new_array(self.primitive_array_class(primitive), saturated(elements.len()))?;
        array.with_elements(|target| target.copy_from_slice(elements));
        Ok(array)
    }

    /// An array of `component`, which may be a primitive's class.
    pub fn new_array_of<T: ToJava>(
        &self,
        component: ClassRef,
        elements: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>,
    ) -> JavaResult<Obj> {
        let elements = elements.into_iter();
        let array = self.new_array(self.array_class(component)?, saturated(elements.len()))?;
        elements.enumerate().try_for_each(|(index, element)| self.set_element(&array, index, element))?;
        Ok(array)
    }

    pub fn element_value(&self, array: &Obj, index: usize) -> Value {
        let (component, offset) = array.element_place(index);
        // SAFETY: the element exists, and has this type.
        Value::from_word(self, component.kind(), unsafe { self.load_word(component.primitive, array.raw(), offset) })
    }

    pub fn element<T: FromJava>(&self, array: &Obj, index: usize) -> JavaResult<T> {
        self.element_value(array, index).to(self)
    }

    /// All the elements of an array.
    pub fn elements<T: FromJava>(&self, array: &Obj) -> JavaResult<Vec<T>> {
        (0..array.length()).map(|index| self.element(array, index)).collect()
    }

    pub fn set_element(&self, array: &Obj, index: usize, value: impl ToJava) -> JavaResult<()> {
        let (value, (component, offset)) = (value.to_value(self)?, array.element_place(index));
        assert_eq!(value.kind(), component.kind());
        assert!(!matches!(&value, Value::Object(Some(object)) if !object.is_instance_of(component)));
        // SAFETY: the element exists, and has this type.
        unsafe { self.store_word(component.primitive, array.raw(), offset, value.word()) };
        Ok(())
    }

    /// Throws `NegativeArraySizeException`.
    pub fn checked_length(&self, length: i32) -> JavaResult<u32> {
        u32::try_from(length).map_err(|_| self.throw("java/lang/NegativeArraySizeException", length.to_string()))
    }
}

/// No array is this long, so one that is longer fails in the same way.
fn saturated(length: usize) -> i32 {
    i32::try_from(length).unwrap_or(i32::MAX)
}
