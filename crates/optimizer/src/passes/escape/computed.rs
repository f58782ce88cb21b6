//! Questions about virtual objects whose answers are not known until run time, but need no memory.

use cortado_ir::{BinaryOp, Condition, Constant, Element, Inst, Kind, Op, Position, Type, UnaryOp, Value};

use super::objects::{Content, Object, Slot};
use super::walk::{Path, Walk};

/// The longest array whose elements are chosen from by conditional moves.
const LONGEST_CHOICE: u32 = 4;

impl Walk<'_, '_> {
    fn compute(&mut self, path: &mut Path, at: Position, op: Op, args: &[Value], ty: impl Into<Type>) -> Value {
        path.emit(self.graph, Inst::new(op, args, ty, at))
    }

    /// The element that a load with a variable index reads. None if the array is long, or holds virtual objects.
    pub fn choose_element(&mut self, path: &mut Path, load: Value, array: &Object) -> Option<Value> {
        let Inst { ref args, ty, position, .. } = self.graph[load];
        let Content::Value(index) = self.content(&path.heap, args[1]) else { return None };
        let length = array.layout.length.filter(|&length| length <= LONGEST_CHOICE)?;
        let element = |at| match self.read(&path.heap, array, Slot(at)) {
            Content::Value(value) => Some(value),
            Content::Object(_) => None,
        };
        let mut elements = (0..length).map(element).collect::<Option<Vec<_>>>()?;
        let mut chosen = elements.pop()?;
        for (at, element) in (0..).zip(elements) {
            let at = self.graph.int(at);
            let is_here = self.compute(path, position, Op::Compare(Condition::Eq), &[index, at], Type::INT);
            chosen = self.compute(path, position, Op::Select, &[is_here, element, chosen], ty);
        }
        Some(chosen)
    }

    /// Compares two references, if one is to a virtual object.
    pub fn compare(&mut self, path: &mut Path, inst: Value, condition: Condition) -> Option<()> {
        let (&[a, b], position) = (&self.graph[inst].args[..], self.graph[inst].position) else { return None };
        let (a, b) = if self.as_virtual(&path.heap, a).is_some() { (a, b) } else { (b, a) };
        let (name, object) = self.as_virtual(&path.heap, a)?;
        let is_equality = condition == Condition::Eq;
        let other = match (self.content(&path.heap, b), object.layout.cache) {
            (Content::Object(other), _) if other == name => {
                return self.fold(path, inst, Constant::Int(is_equality.into()));
            }
            (Content::Object(other), Some(_)) if path.heap.get(other)?.layout == object.layout => return None,
            (Content::Value(other), Some(_)) if self.graph.as_constant(other) != Some(Constant::Null) => other,
            _ => return self.fold(path, inst, Constant::Int((!is_equality).into())),
        };
        let is_same = self.is_shared_box(path, position, &object, other)?;
        let truth = self.graph.int(is_equality.into());
        let holds = self.compute(path, position, Op::Compare(Condition::Eq), &[is_same, truth], Type::INT);
        self.alias(path.heap_mut(), inst, Content::Value(holds));
        Some(())
    }

    /// A box that has not escaped is the same object as a real one only if both came from the cache.
    fn is_shared_box(&mut self, path: &mut Path, at: Position, object: &Object, other: Value) -> Option<Value> {
        let (cache, &[(slot, Content::Value(value))]) = (object.layout.cache?, object.slots()) else { return None };
        let (element, length) = (self.graph.symbols[slot.field()].element, self.graph.symbols[cache].length?);
        let kind = element.kind();
        let [first, length, zero] =
            [element.first_cached().into(), length.into(), 0].map(|n| self.graph.integer(kind, n));
        let index = self.compute(path, at, Op::Binary(BinaryOp::Sub), &[value, first], kind);
        let is_cached = self.compute(path, at, Op::Compare(Condition::ULt), &[index, length], Type::INT);
        let mut index = self.compute(path, at, Op::Select, &[is_cached, index, zero], kind);
        if kind == Kind::Long {
            index = self.compute(path, at, Op::Unary(UnaryOp::Convert), &[index], Type::INT);
        }
        let cache = self.graph.constant(Constant::Object(cache));
        let shared = self.compute(path, at, Op::LoadElement(Element::Ref), &[cache, index], Type::REF);
        let is_that = self.compute(path, at, Op::Compare(Condition::Eq), &[shared, other], Type::INT);
        Some(self.compute(path, at, Op::Binary(BinaryOp::And), &[is_cached, is_that], Type::INT))
    }
}
