//! `clone`, `Arrays.copyOf`, `copyOfRange` and `System.arraycopy`, as operations that escape analysis can see through and
//! the back end turns into block moves.

use cortado_ir::{
    Assumption, BinaryOp, ClassId, Condition, Constant, Detail, Element, Op, Reason, State, TrapReason, Type, Value,
};

use super::{Expanded, Expansion, Intrinsic, Stop};
use crate::emit::RARE;

const PASS: &str = "copies";

pub fn find(class: &str, name: &str, _descriptor: &str) -> Option<Intrinsic> {
    Some(match (class, name) {
        ("java/lang/Object", "clone") => clone,
        ("java/lang/System", "arraycopy") => array_copy,
        ("java/util/Arrays", "copyOf") => |call| copy_of(call, false),
        ("java/util/Arrays", "copyOfRange") => |call| copy_of(call, true),
        _ => return None,
    })
}

/// Checks a call's arguments: with guards or, once one of those has failed here, with side paths that make the call.
struct Checks {
    state: Option<State>,
    /// What the next side path will test. One serves many conditions.
    pending: Option<Value>,
}

impl Checks {
    fn new(call: &mut Expansion<'_, '_, '_>) -> Checks {
        Checks { state: call.may_guard().is_ok().then(|| call.emit.state_before(call.site)), pending: None }
    }

    fn require(&mut self, call: &mut Expansion<'_, '_, '_>, condition: Value) -> Result<(), Stop> {
        match (self.state, self.pending) {
            (Some(state), _) => _ = call.guard(condition, true, TrapReason::Intrinsic, state)?,
            (None, Some(earlier)) => self.pending = Some(call.binary(BinaryOp::And, earlier, condition)),
            (None, None) => self.pending = Some(condition),
        }
        Ok(())
    }

    fn compare(
        &mut self,
        call: &mut Expansion<'_, '_, '_>,
        x: Value,
        condition: Condition,
        y: Value,
    ) -> Result<(), Stop> {
        let holds = call.compare(condition, x, y);
        self.require(call, holds)
    }

    /// Returns what stands for all that has been required so far.
    fn proof(&mut self, call: &mut Expansion<'_, '_, '_>) -> Value {
        match self.pending.take().filter(|&condition| call.truth(condition) != Some(true)) {
            Some(condition) => call.call_unless(condition, 1.0 - 100.0 * RARE),
            None => call.anchor(),
        }
    }

    /// The object, with a type that the condition proves.
    fn narrow(
        &mut self,
        call: &mut Expansion<'_, '_, '_>,
        object: Value,
        condition: Value,
        ty: Type,
    ) -> Result<Value, Stop> {
        let proof = match self.state {
            Some(state) => call.guard(condition, true, TrapReason::Intrinsic, state)?,
            None => self.require(call, condition).map(|()| Some(self.proof(call)))?,
        };
        Ok(call.narrow(object, ty, proof))
    }

    fn not_null(&mut self, call: &mut Expansion<'_, '_, '_>, object: Value) -> Result<Value, Stop> {
        let exists = call.is_not_null(object);
        self.narrow(call, object, exists, Type::REF.not_null())
    }
}

impl Expansion<'_, '_, '_> {
    /// How an array's elements are stored, if its type shows that it is an array.
    fn element_of(&self, array: Value) -> Option<Element> {
        self.graph.symbols[self.graph[array].ty.class?].element
    }

    /// The class of the arrays of a primitive, or `Object[]`.
    fn widest_array(&mut self, element: Element) -> Result<ClassId, Stop> {
        let (vm, symbols) = (self.emit.cx.vm, &mut self.emit.graph.symbols);
        let root = symbols.ancestors(symbols[self.target].holder).last();
        vm.array_class(symbols, element, root.filter(|_| element == Element::Ref)).ok_or(Stop::Declined)
    }

    fn allocate_copy(&mut self, op: Op, args: &[Value], ty: Type, proof: Option<Value>) -> Expanded {
        let state = self.emit.state_before(self.site);
        self.emit.remark(PASS, Reason::BlockMove, &[Detail::Method(self.target)]);
        Ok(Some(self.emit.emit(self.inst(op, args, ty.not_null()).with_state(state).depending_on(proof))))
    }
}

fn clone(call: &mut Expansion<'_, '_, '_>) -> Expanded {
    let mut original = call.arg(0);
    let ty = call.graph[original].ty;
    if let Some(element) = call.element_of(original) {
        let (hub, length, zero) = (call.load_hub(original), call.length(original), call.graph.int(0));
        return call.allocate_copy(Op::CopyOf(element), &[hub, length, original, zero, length], ty, None);
    }
    let known = ty.class.ok_or(Stop::Declined)?;
    let only = if ty.exact { Some(known) } else { call.emit.cx.vm.unique_class(&mut call.emit.graph.symbols, known) };
    let (class, symbols) = (only.unwrap_or(known), &call.graph.symbols);
    let is_cloneable = symbols[class].interfaces.iter().any(|&other| &*symbols[other].name == "java/lang/Cloneable");
    if !is_cloneable || symbols[class].is_special || symbols[class].is_interface {
        return Err(Stop::Declined);
    }
    if !ty.exact {
        let proof = match only {
            Some(concrete) => {
                call.graph.assume(Assumption::UniqueClass { class: known, concrete });
                None
            }
            None => {
                let is_exact = call.has_class(original, class);
                Some(call.call_unless(is_exact, 0.5))
            }
        };
        original = call.narrow(original, Type::exactly(class), proof);
    }
    call.allocate_copy(Op::Clone(class), &[original], Type::exactly(class), None)
}

/// `(original, length)` or `(original, from, to)`. For references, the class of the copy may follow.
fn copy_of(call: &mut Expansion<'_, '_, '_>, is_range: bool) -> Expanded {
    let element = match call.graph.symbols[call.target].descriptor.as_bytes() {
        [b'(', b'[', letter, ..] => Element::from_descriptor(*letter),
        _ => return Err(Stop::Declined),
    };
    let declared = call.widest_array(element)?;
    let new_class = match call.site.args.get(2 + usize::from(is_range)) {
        Some(&mirror) => match call.mirrored_hub(mirror).and_then(|hub| call.graph.as_constant(hub)) {
            Some(Constant::Hub(class)) if call.graph.symbols[class].element == Some(Element::Ref) => Some(class),
            _ => return Err(Stop::Declined),
        },
        None => None,
    };

    let mut checks = Checks::new(call);
    let declared = call.graph.symbols.tested_type(declared);
    let original = call.emit.narrow(call.arg(0), declared, None);
    let original = checks.not_null(call, original)?;
    let (available, zero) = (call.length(original), call.graph.int(0));
    let (from, to) = if is_range { (call.arg(1), call.arg(2)) } else { (zero, call.arg(1)) };
    if is_range {
        checks.compare(call, from, Condition::ULe, available)?;
    }
    checks.compare(call, to, Condition::Ge, from)?;
    let (hub, ty) = match new_class {
        Some(class) => {
            let fits = call.instance_of(original, class, false);
            checks.require(call, fits)?;
            (call.hub(class), Type::exactly(class))
        }
        None => (call.load_hub(original), call.graph[original].ty),
    };
    let proof = checks.proof(call);
    let (length, rest) = (call.binary(BinaryOp::Sub, to, from), call.binary(BinaryOp::Sub, available, from));
    let count = call.binary(BinaryOp::Min, rest, length);
    call.allocate_copy(Op::CopyOf(element), &[hub, length, original, from, count], ty, Some(proof))
}

fn array_copy(call: &mut Expansion<'_, '_, '_>) -> Expanded {
    let &[source, from, target, to, count] = &call.site.args[..] else { return Err(Stop::Declined) };
    let element = match (call.element_of(source), call.element_of(target)) {
        (Some(first), Some(second)) if first != second => return Err(Stop::Declined),
        (Some(element), _) | (_, Some(element)) => element,
        // An array of an interface type has no class in the IR, which makes references the best bet.
        (None, None) => call.may_guard().map(|()| Element::Ref)?,
    };
    let class = call.widest_array(element)?;
    let ty = call.graph.symbols.tested_type(class).not_null();

    let mut checks = Checks::new(call);
    let mut check = |array| {
        let is_array = call.instance_of(array, class, false);
        checks.narrow(call, array, is_array, ty)
    };
    let (source, target) = (check(source)?, check(target)?);
    if element == Element::Ref && call.graph.unnarrowed(source) != call.graph.unnarrowed(target) {
        // If the source could stand in for the target, each of its elements fits.
        let hub = call.load_hub(target);
        let fits = call.op(Op::InstanceOf { null_passes: false }, &[source, hub], Type::INT);
        checks.require(call, fits)?;
    }
    let (signs, zero) = (call.binary(BinaryOp::Or, from, to), call.graph.int(0));
    let signs = call.binary(BinaryOp::Or, signs, count);
    checks.compare(call, signs, Condition::Ge, zero)?;
    for (array, start) in [(source, from), (target, to)] {
        let (end, length) = (call.binary(BinaryOp::Add, start, count), call.length(array));
        checks.compare(call, end, Condition::ULe, length)?;
    }
    let proof = checks.proof(call);
    let copy = call.inst(Op::ArrayCopy(element), &[source, from, target, to, count], Type::VOID);
    call.emit.emit(copy.depending_on(proof));
    call.emit.remark(PASS, Reason::BlockMove, &[Detail::Method(call.target)]);
    Ok(None)
}
