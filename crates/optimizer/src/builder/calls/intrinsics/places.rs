//! The checks that let a [`Kernel`] work on a range of an array.

use cortado_ir::{BinaryOp, Condition, Kernel, Op, Type, Value};

use super::{Expansion, Stop};

/// An array that is not null, and an index at which a kernel may start.
type Place = [Value; 2];

impl Expansion<'_, '_, '_> {
    pub(super) fn array_arg(&mut self, index: usize) -> Result<Value, Stop> {
        self.may_guard()?;
        self.require_not_null(self.arg(index))
    }

    /// Requires `count` items from `start` to lie in the array. With `is_utf16`, an item is two bytes.
    pub(super) fn checked_place(
        &mut self,
        array: Value,
        start: Value,
        count: Value,
        is_utf16: bool,
    ) -> Result<Place, Stop> {
        let shift = i64::from(is_utf16);
        let signs = self.binary(BinaryOp::Or, start, count);
        let are_positive = self.compare_with(Condition::Ge, signs, 0);
        self.require(are_positive)?;
        let (end, length) = (self.binary(BinaryOp::Add, start, count), self.length(array));
        let items = self.binary_with(BinaryOp::Shr, length, shift);
        let fits = self.compare(Condition::ULe, end, items);
        self.require(fits)?;
        Ok([array, self.binary_with(BinaryOp::Shl, start, shift)])
    }

    /// The array that is argument `index`, from where the next argument says.
    pub(super) fn place_arg(&mut self, index: usize, count: Value, is_utf16: bool) -> Result<Place, Stop> {
        let array = self.array_arg(index)?;
        self.checked_place(array, self.arg(index + 1), count, is_utf16)
    }

    /// The array that is argument `index`, from its beginning.
    pub(super) fn prefix_arg(&mut self, index: usize, count: Value) -> Result<Place, Stop> {
        let (array, zero) = (self.array_arg(index)?, self.graph.int(0));
        self.checked_place(array, zero, count, false)
    }

    pub(super) fn kernel(&mut self, kernel: Kernel, places: &[Place], numbers: &[Value]) -> Value {
        self.op(Op::Kernel(kernel), &[places.as_flattened(), numbers].concat(), Type::INT)
    }
}
