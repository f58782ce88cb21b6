//! `Unsafe`. Threads change over only at safepoints, so an atomic update is a load and a store with none between.

use cortado_ir::{BinaryOp, Condition, Element, FieldId, Op, RawAccess, Type, UnaryOp, Value};

use super::{Expanded, Expansion, Intrinsic, Stop};

/// How likely a compare-and-set is to find what it expects.
const SUCCEEDS: f32 = 0.99;

#[derive(Clone, Copy, PartialEq)]
enum Action {
    Get,
    Put,
    CompareAndSet,
    CompareAndExchange,
    GetAndAdd,
    GetAndSet,
}

const ACTIONS: [(&str, Action); 7] = [
    ("getAndAdd", Action::GetAndAdd),
    ("getAndSet", Action::GetAndSet),
    ("get", Action::Get),
    ("put", Action::Put),
    ("compareAndSet", Action::CompareAndSet),
    ("weakCompareAndSet", Action::CompareAndSet),
    ("compareAndExchange", Action::CompareAndExchange),
];

const ELEMENTS: [(&str, Element); 9] = [
    ("Reference", Element::Ref),
    ("Int", Element::Int),
    ("Long", Element::Long),
    ("Byte", Element::Byte),
    ("Boolean", Element::Boolean),
    ("Char", Element::Char),
    ("Short", Element::Short),
    ("Float", Element::Float),
    ("Double", Element::Double),
];

pub fn find(class: &str, name: &str, descriptor: &str) -> Option<Intrinsic> {
    if class == "java/lang/StringUTF16" && matches!(name, "getChar" | "putChar") {
        return Some(wide_character);
    }
    match (class == "jdk/internal/misc/Unsafe").then_some(name)? {
        "loadFence" | "storeFence" | "fullFence" => Some(|call| {
            call.op(Op::Fence, &[], Type::VOID);
            Ok(None)
        }),
        // It orders the stores of a constructor before the object's publication, which no other thread can tell.
        "storeStoreFence" => Some(|_| Ok(None)),
        _ => (descriptor.starts_with("(Ljava/lang/Object;J") && parse(name).is_some()).then_some(access),
    }
}

/// Reads a name like `getIntVolatile`: what it does, to what, and whether it orders memory.
fn parse(name: &str) -> Option<(Action, Element, bool)> {
    let (action, rest) = ACTIONS.iter().find_map(|&(prefix, action)| Some((action, name.strip_prefix(prefix)?)))?;
    let (element, mode) = ELEMENTS.iter().find_map(|&(word, element)| Some((element, rest.strip_prefix(word)?)))?;
    let updates = !matches!(action, Action::Get | Action::Put);
    let is_ordered = match mode {
        "" | "Unaligned" => updates,
        "Volatile" | "Acquire" | "Release" | "Opaque" | "Plain" => true,
        _ => return None,
    };
    // The library builds the other updates from these.
    (!updates || matches!(element, Element::Int | Element::Long | Element::Ref))
        .then_some((action, element, is_ordered))
}

/// Where an access goes.
#[derive(Clone, Copy)]
enum Place {
    Field(Value, FieldId),
    Raw([Value; 2], RawAccess),
}

fn access(call: &mut Expansion<'_, '_, '_>) -> Expanded {
    let (action, element, is_ordered) = parse(&call.graph.symbols[call.target].name).ok_or(Stop::Declined)?;
    let operands = &call.site.args[3..];
    let place = call.place(element, is_ordered);
    Ok(match (action, operands) {
        (Action::Get, []) => Some(call.load(place)),
        (Action::Put, &[value]) => {
            call.store(place, value);
            None
        }
        (Action::GetAndAdd | Action::GetAndSet, &[operand]) => {
            let old = call.load(place);
            let new = if action == Action::GetAndAdd { call.binary(BinaryOp::Add, old, operand) } else { operand };
            call.store(place, new);
            Some(old)
        }
        (Action::CompareAndSet | Action::CompareAndExchange, &[expected, new]) => {
            let old = call.load(place);
            let is_expected = call.compare(Condition::Eq, old, expected);
            let [found, missed] = call.fork(is_expected, SUCCEEDS);
            let mut result = |truth| if action == Action::CompareAndSet { call.boolean(truth) } else { old };
            let (success, failure) = (result(true), result(false));
            call.block = missed;
            call.exits.returns.push(call.emit.exit(Some(failure)));
            call.block = found;
            call.store(place, new);
            Some(success)
        }
        // The forms that name a byte order are written in terms of those that do not.
        _ => return Err(Stop::Declined),
    })
}

/// `(bytes, index)` or `(bytes, index, character)`. One access, in place of two of a byte each.
fn wide_character(call: &mut Expansion<'_, '_, '_>) -> Expanded {
    let (bytes, index, base) = (call.arg(0), call.arg(1), call.cx.vm.array_base(Element::Byte));
    call.may_guard()?;
    let bytes = call.require_not_null(bytes)?;
    let length = call.length(bytes);
    let characters = call.binary_with(BinaryOp::Shr, length, 1);
    let is_inside = call.compare(Condition::ULt, index, characters);
    call.require(is_inside)?;
    let index = call.op(Op::Unary(UnaryOp::ZeroExtend), &[index], Type::LONG);
    let scaled = call.binary_with(BinaryOp::Shl, index, 1);
    let offset = call.binary_with(BinaryOp::Add, scaled, base.into());
    let place =
        Place::Raw([bytes, offset], RawAccess { element: Element::Char, array: Some(Element::Byte), volatile: false });
    let Some(&character) = call.site.args.get(2) else { return Ok(Some(call.load(place))) };
    call.store(place, character);
    Ok(None)
}

impl Expansion<'_, '_, '_> {
    fn place(&mut self, element: Element, volatile: bool) -> Place {
        let (base, offset) = (self.arg(1), self.arg(2));
        let (vm, ty) = (self.cx.vm, self.graph[base].ty);
        let constant = self.graph.as_integer(offset);
        let symbols = &mut self.graph.symbols;
        let class = ty.class.filter(|_| ty.non_null);
        let array = class.and_then(|class| symbols[class].element);
        if let (Some(class), Some(offset), None) = (class, constant, array) {
            let is_it = |&field: &FieldId, symbols: &cortado_ir::Symbols| {
                let info = &symbols[field];
                (i64::from(info.offset), info.element, info.is_volatile, info.is_stable)
                    == (offset, element, volatile, false)
            };
            if let Some(field) = vm.instance_fields(symbols, class).into_iter().find(|field| is_it(field, symbols)) {
                return Place::Field(base, field);
            }
        }
        Place::Raw([base, offset], RawAccess { element, array, volatile })
    }

    fn load(&mut self, place: Place) -> Value {
        match place {
            Place::Field(object, field) => {
                // Only the tests on the way here show that the offset is that of a field of this object.
                let (anchor, kind) = (self.anchor(), self.graph.symbols[field].element.kind());
                let load = self.inst(Op::LoadField(field), &[object], kind).depending_on(anchor);
                self.emit.emit(load)
            }
            Place::Raw(address, access) => {
                let loaded = self.op(Op::LoadRaw(access), &address, access.element.kind());
                if access.element == Element::Boolean { self.compare_with(Condition::Ne, loaded, 0) } else { loaded }
            }
        }
    }

    fn store(&mut self, place: Place, value: Value) {
        match place {
            Place::Field(object, field) => {
                let barrier = self.graph.symbols[field].element == Element::Ref;
                self.op(Op::StoreField { field, barrier }, &[object, value], Type::VOID)
            }
            Place::Raw([base, offset], access) => self.op(Op::StoreRaw(access), &[base, offset, value], Type::VOID),
        };
    }
}
