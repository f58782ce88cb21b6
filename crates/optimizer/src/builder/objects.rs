//! Fields, arrays, allocation, type tests and locks.

use cortado_classfile::{self as classfile, Bci};
use cortado_ir::{
    BinaryOp, Callee, ClassId, Condition, Constant, Detail, Element, FieldId, Op, Reason, Resume, Routine, State,
    TrapReason, Type, Value,
};

use super::calls::CallSite;
use super::parser::{Exits, Parser};
use crate::emit::{Flow, test_type};
use crate::vm::Link;

/// How often a type test must have run before its profile is worth a bet.
const LEAST_EVIDENCE: u64 = 20;
/// The runtime makes arrays of more dimensions than this.
const MOST_DIMENSIONS_IN_LINE: usize = 3;
/// The chance that an array of arrays has one more, which no profile tells.
const ANOTHER_ROW: f32 = 0.8;

fn element_of(element: classfile::Element) -> Element {
    match element {
        classfile::Element::Int => Element::Int,
        classfile::Element::Long => Element::Long,
        classfile::Element::Float => Element::Float,
        classfile::Element::Double => Element::Double,
        classfile::Element::Reference => Element::Ref,
        classfile::Element::Byte => Element::Byte,
        classfile::Element::Char => Element::Char,
        classfile::Element::Short => Element::Short,
    }
}

impl Parser<'_, '_, '_> {
    fn linked_field(&mut self) -> Flow<FieldId> {
        let Link::Field { field, .. } = self.site().link else { return Err(self.unresolved()) };
        Ok(field)
    }

    fn linked_class(&mut self) -> Flow<ClassId> {
        let Link::Class(class) = self.site().link else { return Err(self.unresolved()) };
        Ok(class)
    }

    pub fn get_static(&mut self) -> Flow<Value> {
        let Link::Field { field, value } = self.site().link else { return Err(self.unresolved()) };
        let constant = value.and_then(|held| self.emit.constant_field(field, held));
        Ok(constant
            .unwrap_or_else(|| self.emit.op(Op::LoadStatic(field), &[], self.emit.graph.symbols.field_type(field))))
    }

    pub fn get_field(&mut self) -> Flow<Value> {
        let field = self.linked_field()?;
        self.check_not_null(self.peek(0))?;
        let object = self.pop();
        Ok(self.emit.load_field(object, field))
    }

    /// Pops a value to be stored, and says whether the store needs a write barrier.
    fn pop_for_store(&mut self, element: Element) -> (Value, bool) {
        let value = self.pop();
        let barrier = element == Element::Ref && self.emit.graph.as_constant(value) != Some(Constant::Null);
        (if element == Element::Boolean { self.truncate(value, element) } else { value }, barrier)
    }

    pub fn put_static(&mut self) -> Flow {
        let field = self.linked_field()?;
        let (value, barrier) = self.pop_for_store(self.emit.graph.symbols[field].element);
        self.emit.op(Op::StoreStatic { field, barrier }, &[value], Type::VOID);
        Ok(())
    }

    pub fn put_field(&mut self) -> Flow {
        let field = self.linked_field()?;
        self.check_not_null(self.peek(1))?;
        let (value, barrier) = self.pop_for_store(self.emit.graph.symbols[field].element);
        let object = self.pop();
        self.emit.op(Op::StoreField { field, barrier }, &[object, value], Type::VOID);
        Ok(())
    }

    pub fn load_element(&mut self, element: classfile::Element) -> Flow<Value> {
        let element = element_of(element);
        let array = self.check_not_null(self.peek(1))?;
        let proof = self.check_bounds(array, self.peek(0))?;
        let args = self.pop_many(2);
        let ty = self.emit.graph.symbols.element_type(self.emit.graph[array].ty, element);
        Ok(self.emit.emit(self.emit.inst(Op::LoadElement(element), &args, ty).depending_on(proof)))
    }

    pub fn store_element(&mut self, element: classfile::Element) -> Flow {
        let element = element_of(element);
        let array = self.check_not_null(self.peek(2))?;
        let proof = self.check_bounds(array, self.peek(1))?;
        match element {
            Element::Ref => self.check_store(array, self.peek(0))?,
            Element::Byte => self.mask_if_boolean_array(array)?,
            _ => {}
        }
        let (value, barrier) = self.pop_for_store(element);
        let (index, array) = (self.pop(), self.pop());
        let store = self.emit.inst(Op::StoreElement { element, barrier }, &[array, index, value], Type::VOID);
        self.emit.emit(store.depending_on(proof));
        Ok(())
    }

    /// `bastore` keeps one bit of the value on top of the stack if the array is a `boolean[]`.
    fn mask_if_boolean_array(&mut self, array: Value) -> Flow {
        let graph = &*self.emit.graph;
        let known = graph[array].ty.class.and_then(|class| graph.symbols[class].element);
        if known == Some(Element::Byte) || self.is_boolean(self.peek(0)) {
            return Ok(());
        }
        let bytes = self.emit.cx.vm.array_class(&mut self.emit.graph.symbols, Element::Byte, None);
        let bytes = bytes.ok_or_else(|| self.unresolved())?;
        let is_bytes = self.emit.has_class(array, bytes);
        if known.is_none() && self.may_bet(TrapReason::ExactArray) {
            let proof = self.guard(is_bytes, TrapReason::ExactArray)?;
            self.narrow(array, Type::exactly(bytes), proof);
        } else {
            let value = self.pop();
            let bit = self.emit.binary_with(BinaryOp::And, value, 1);
            let stored = self.emit.select(is_bytes, value, bit);
            self.push(stored);
        }
        Ok(())
    }

    fn check_store(&mut self, mut array: Value, value: Value) -> Flow {
        let graph = &*self.emit.graph;
        let source = &graph[graph.unnarrowed(value)];
        let is_own_element =
            source.op == Op::LoadElement(Element::Ref) && graph.unnarrowed(source.args[0]) == graph.unnarrowed(array);
        if is_own_element || source.op == Op::Const(Constant::Null) {
            return Ok(());
        }
        let ty = graph[array].ty;
        let declared = ty.class.filter(|&class| !ty.exact && graph.symbols[class].element_class.is_some());
        if let Some(class) = declared.filter(|_| self.may_bet(TrapReason::ExactArray)) {
            let is_exact = self.emit.has_class(array, class);
            let proof = self.guard(is_exact, TrapReason::ExactArray)?;
            array = self.narrow(array, Type::exactly(class), proof);
        }
        let hub = self.emit.load_hub(array);
        let element_hub = self.emit.op(Op::ElementHub, &[hub], Type::HUB);
        let fits = self.emit.op(Op::InstanceOf { null_passes: true }, &[value, element_hub], Type::INT);
        self.check(fits, TrapReason::ArrayStore, Routine::ThrowArrayStore, &[value]).map(drop)
    }

    pub fn new_instance(&mut self) -> Flow<Value> {
        let class = self.linked_class()?;
        let (shape, state) = (self.emit.graph.shape(class, Vec::new()), self.before());
        Ok(self.emit.emit(self.emit.inst(Op::New(shape), &[], Type::exactly(class)).with_state(state)))
    }

    pub fn new_array(&mut self) -> Flow<Value> {
        let (class, length) = (self.linked_class()?, self.peek(0));
        let element = self.emit.graph.symbols[class].element.expect("the bytecode makes an array");
        let is_valid = self.emit.compare_with(Condition::Ge, length, 0);
        let proof = self.check(is_valid, TrapReason::NegativeSize, Routine::ThrowNegativeArraySize, &[length])?;
        let state = self.before();
        let args = [self.emit.hub(class), self.pop()];
        let allocation = self.emit.inst(Op::NewArray(element), &args, Type::exactly(class));
        Ok(self.emit.emit(allocation.with_state(state).depending_on(proof)))
    }

    pub fn new_multi_array(&mut self, dimensions: usize) -> Flow {
        let class = self.linked_class()?;
        let is_simple = dimensions <= MOST_DIMENSIONS_IN_LINE && self.may_bet(TrapReason::NegativeSize);
        if is_simple && self.emit.cx.optimizes("intrinsics") {
            return self.multi_array_in_line(class, dimensions);
        }
        let mut args = self.pop_many(dimensions);
        args.insert(0, self.emit.hub(class));
        let (callee, result) = (Callee::Runtime(Routine::NewMultiArray), Type::exactly(class));
        let (state, catches) = (self.state(Resume::InCall), self.expects_exception());
        let mut exits = Exits::default();
        self.emit.plain_call(&CallSite { callee, args, result, state, frequency: 0.0, catches }, &mut exits);
        self.resume_after(exits)
    }

    fn multi_array_in_line(&mut self, class: ClassId, dimensions: usize) -> Flow {
        for depth in 0..dimensions {
            let is_valid = self.emit.compare_with(Condition::Ge, self.peek(depth), 0);
            self.guard(is_valid, TrapReason::NegativeSize)?;
        }
        let (state, lengths) = (self.before(), self.pop_many(dimensions));
        let array = self.nested_arrays(class, &lengths, state);
        self.emit.remark("intrinsics", Reason::RowsInLine, &[Detail::Class(class)]);
        self.push(array);
        Ok(())
    }

    /// An array, and a loop that makes its rows. Nothing else can see them yet, so the interpreter may start over.
    fn nested_arrays(&mut self, class: ClassId, lengths: &[Value], state: State) -> Value {
        let (position, emit) = (self.emit.position, &mut *self.emit);
        let (element, row_class) = (emit.graph.symbols[class].element, emit.graph.symbols[class].element_class);
        let (args, proof) = ([emit.hub(class), lengths[0]], emit.anchor());
        let op = Op::NewArray(element.expect("the bytecode makes an array"));
        let array = emit.emit(emit.inst(op, &args, Type::exactly(class)).with_state(state).depending_on(proof));
        let Some(row_class) = row_class.filter(|_| lengths.len() > 1) else { return array };

        let (header, zero) = (emit.new_block(), emit.graph.int(0));
        let index = emit.graph.add_param(header, Type::INT, position);
        emit.graph.jump(emit.block, header, &[zero], position);
        emit.block = header;
        let has_more = emit.compare(Condition::Lt, index, lengths[0]);
        let [body, done] = emit.fork(has_more, ANOTHER_ROW);
        emit.block = body;
        let row = self.nested_arrays(row_class, &lengths[1..], state);
        let (emit, store) = (&mut *self.emit, Op::StoreElement { element: Element::Ref, barrier: true });
        let proof = emit.anchor();
        emit.emit(emit.inst(store, &[array, index, row], Type::VOID).depending_on(proof));
        let next = emit.binary_with(BinaryOp::Add, index, 1);
        emit.graph.jump(emit.block, header, &[next], position);
        emit.block = done;
        array
    }

    /// Bets that the object on top of the stack is like those that this type test has seen, and returns it.
    fn bet_on_type_profile(&mut self, class: ClassId, null_passes: bool) -> Flow<Value> {
        let mut object = self.peek(0);
        self.count_receiver(object);
        let graph = &*self.emit.graph;
        let is_settled = test_type(&graph.symbols, graph[object].ty.not_null(), class, null_passes).is_some();
        let is_open = !is_settled && graph.as_constant(object).is_none() && self.may_bet(TrapReason::TypeProfile);
        let seen = self.site().receivers.as_ref().filter(|seen| !seen.null_seen && seen.total() >= LEAST_EVIDENCE);
        let Some(seen) = seen.filter(|_| is_open) else { return Ok(object) };
        let is_object = self.emit.is_not_null(object);
        let proof = self.guard(is_object, TrapReason::TypeProfile)?;
        object = self.narrow(object, Type::REF.not_null(), proof);
        if let ([(only, _)], 0, false) = (&seen.rows[..], seen.others, self.emit.graph.symbols.is_leaf(class)) {
            let is_same = self.emit.has_class(object, *only);
            if self.emit.truth(is_same).is_none() {
                self.emit.remark("speculate", Reason::OneClassSeen, &[Detail::Class(*only)]);
                let proof = self.guard(is_same, TrapReason::TypeProfile)?;
                object = self.narrow(object, Type::exactly(*only), proof);
            }
        }
        Ok(object)
    }

    /// A type test resolves its class only when it meets an object, so one that has seen only null goes on with null.
    fn tested_class(&mut self) -> Flow<Option<ClassId>> {
        if let Link::Class(class) = self.site().link {
            return Ok(Some(class));
        }
        let null = self.emit.graph.constant(Constant::Null);
        let is_null = self.emit.compare(Condition::Eq, self.peek(0), null);
        self.guard(is_null, TrapReason::Unresolved)?;
        self.pop();
        self.push(null);
        Ok(None)
    }

    pub fn instance_of(&mut self) -> Flow<Value> {
        let result = match self.tested_class()? {
            Some(class) => {
                let object = self.bet_on_type_profile(class, false)?;
                self.emit.instance_of(object, class, false)
            }
            None => self.emit.boolean(false),
        };
        self.pop();
        Ok(result)
    }

    pub fn check_cast(&mut self) -> Flow {
        let Some(class) = self.tested_class()? else { return Ok(()) };
        let object = self.bet_on_type_profile(class, true)?;
        let (passes, hub) = (self.emit.instance_of(object, class, true), self.emit.hub(class));
        let proof = self.check(passes, TrapReason::ClassCast, Routine::ThrowClassCast, &[object, hub])?;
        self.narrow(object, self.emit.graph.symbols.tested_type(class), proof);
        Ok(())
    }

    pub fn monitor_enter(&mut self, next: Bci) -> Flow {
        self.check_not_null(self.peek(0))?;
        let object = self.pop();
        let state = self.state_of(self.words.clone(), next, Resume::Before);
        self.emit.emit(self.emit.inst(Op::MonitorEnter, &[object], Type::VOID).with_state(state));
        Ok(())
    }

    pub fn monitor_exit(&mut self) -> Flow {
        self.check_not_null(self.peek(0))?;
        let (state, object) = (self.before(), self.pop());
        self.emit.emit(self.emit.inst(Op::MonitorExit, &[object], Type::VOID).with_state(state));
        Ok(())
    }
}
