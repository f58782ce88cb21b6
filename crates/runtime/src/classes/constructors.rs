//! What a constructor does to its object before any other code can see that.
//!
//! The object is *seen* once it is used as anything but the holder of a field, or the receiver of another constructor that
//! keeps it unseen. A field that is stored to only before then never changes, as far as all other code can tell.

use std::collections::BTreeMap;
use std::rc::Rc;

use cortado_classfile::{Bci, Code, Decoded, Instruction, InvokeKind};
use rustc_hash::FxHashMap;

use super::{ClassRef, FieldRef, MethodRef};
use crate::Vm;

/// A longer constructor, or one deeper in a chain of them, is taken to do the worst.
const LONGEST_CONSTRUCTOR: usize = 4096;
const DEEPEST_CHAIN: usize = 32;

/// What a word of the operand stack holds.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Word {
    This,
    Int(i32),
    /// What the instruction at this bci allocated. For an array, with its constant length.
    Allocated(Bci, Option<u32>),
    Other,
}

/// A `putfield` of one of the class's own fields.
#[derive(Clone, Copy)]
pub(super) struct Store {
    pub field: FieldRef,
    pub value: Word,
    /// Whether it is into the object under construction, while that is unseen.
    pub is_private: bool,
}

/// A set of a class's own fields. One past the 64th is in none.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct FieldSet(u64);

impl FieldSet {
    const ALL: Self = Self(u64::MAX);

    fn of(field: FieldRef) -> Self {
        Self(field.index.map_or(0, |index| 1u64.unbounded_shl(index.into())))
    }

    pub fn contains(self, field: FieldRef) -> bool {
        self.0 & Self::of(field).0 != 0
    }
}

pub(super) struct Summary {
    pub stores: BTreeMap<Bci, Store>,
    /// The fields that are always stored before they are read, the object is seen, or the constructor returns.
    pub stored_in_time: FieldSet,
    /// Whether it calls another constructor of its own class.
    pub delegates: bool,
    shows_this: bool,
}

#[derive(Clone, PartialEq)]
struct State {
    stack: Vec<Word>,
    seen: bool,
    stored: FieldSet,
}

struct Analysis<'a> {
    vm: &'a Vm,
    class: ClassRef,
    code: Code<'static>,
    depth: usize,
    summary: Summary,
}

impl Vm {
    /// The summary of each of the class's constructors, or `None` if one cannot be followed. Moves no object.
    pub(super) fn constructors_of(&self, class: ClassRef) -> Option<Vec<(MethodRef, Rc<Summary>)>> {
        let declared = class.file.as_ref()?.methods().filter(|method| method.name() == "<init>");
        let constructors = declared.map(|method| self.method_at(class, method.index()));
        constructors.map(|constructor| Some((constructor, self.summarise(constructor, 0)?))).collect()
    }

    fn summarise(&self, constructor: MethodRef, depth: usize) -> Option<Rc<Summary>> {
        if let Some(known) = self.classes.constructors.borrow().get(&constructor) {
            return known.clone();
        }
        let code =
            constructor.code().filter(|code| code.bytes.len() <= LONGEST_CONSTRUCTOR && depth < DEEPEST_CHAIN)?;
        let summary =
            Summary { stores: BTreeMap::new(), stored_in_time: FieldSet::ALL, delegates: false, shows_this: false };
        let summary = Analysis { vm: self, class: constructor.class, code, depth, summary }.run().map(Rc::new);
        self.classes.constructors.borrow_mut().insert(constructor, summary.clone());
        summary
    }
}

impl Analysis<'_> {
    fn run(mut self) -> Option<Summary> {
        // A handler may be entered from anywhere, so it assumes the worst.
        let start = |stack, seen| State { stack, seen, stored: FieldSet::default() };
        let handlers = self.code.handlers().map(|handler| (handler.target, start(vec![Word::Other], true)));
        let mut before: FxHashMap<Bci, State> = handlers.collect();
        before.entry(0).or_insert(start(Vec::new(), false));
        let mut pending: Vec<Bci> = before.keys().copied().collect();
        while let Some(bci) = pending.pop() {
            let (decoded, mut state) = (self.code.decode(bci).ok()?, before[&bci].clone());
            self.step(&decoded, &mut state)?;
            for next in decoded.successors() {
                let merged = before.get(&next).map_or(Some(state.clone()), |known| merge(known, &state))?;
                if before.insert(next, merged.clone()) != Some(merged) {
                    pending.push(next);
                }
            }
        }
        Some(self.summary)
    }

    fn step(&mut self, decoded: &Decoded<'_>, state: &mut State) -> Option<()> {
        let effect = decoded.instruction.stack_effect(self.code.pool).ok()?;
        let kept = state.stack.len().checked_sub(effect.pops.into())?;
        if let Instruction::Stack(op) = decoded.instruction {
            op.apply(&mut state.stack);
            return Some(());
        }
        let operands = state.stack.split_off(kept);
        let (mut result, mut passed_on) = (Word::Other, &operands[..]);
        match (decoded.instruction, &operands[..]) {
            (Instruction::Store(_, 0), _) => return None,
            (Instruction::Load(_, 0), _) => result = Word::This,
            (Instruction::Int(value), _) => result = Word::Int(value),
            (Instruction::New(_), _) => result = Word::Allocated(decoded.bci, None),
            (Instruction::NewArray(_) | Instruction::NewReferenceArray(_), &[Word::Int(length @ 0..)]) => {
                result = Word::Allocated(decoded.bci, Some(length as u32));
            }
            (Instruction::GetField(index), [Word::This]) => {
                let read = self.own_field(index).map_or(FieldSet::default(), FieldSet::of);
                self.summary.stored_in_time.0 &= state.stored.0 | !read.0;
                passed_on = &[];
            }
            (Instruction::PutField(index), &[holder, value, ..]) => {
                if let Some(field) = self.own_field(index) {
                    let is_private = holder == Word::This && !state.seen;
                    self.summary.stores.insert(decoded.bci, Store { field, value, is_private });
                    state.stored.0 |= if is_private { FieldSet::of(field).0 } else { 0 };
                }
                passed_on = &operands[1..];
            }
            (Instruction::Invoke { kind: InvokeKind::Special, index }, [Word::This, arguments @ ..])
                if self.code.pool.method_ref(index).ok()?.name == "<init>" =>
            {
                if arguments.contains(&Word::This) || self.chain(index, state)? {
                    self.show_this(state);
                }
                passed_on = &[];
            }
            (Instruction::Return(_), _) => self.summary.stored_in_time.0 &= state.stored.0,
            _ => {}
        }
        if passed_on.contains(&Word::This) {
            self.show_this(state);
        }
        state.stack.extend(std::iter::repeat_n(result, effect.pushes.into()));
        Some(())
    }

    /// Takes in a call of `this(...)` or `super(...)`, and says whether that lets the object be seen.
    fn chain(&mut self, index: u16, state: &mut State) -> Option<bool> {
        let called = self.code.pool.method_ref(index).ok()?;
        let delegates = called.class == self.class.class_file().name();
        let holder = if delegates { self.class } else { self.class.superclass? };
        let constructor = self.vm.find_declared_method(holder, called.name, called.descriptor)?;
        let summary = self.vm.summarise(constructor, self.depth + 1)?;
        if delegates {
            self.summary.delegates = true;
            state.stored.0 |= summary.stored_in_time.0;
        }
        Some(summary.shows_this)
    }

    fn show_this(&mut self, state: &mut State) {
        (state.seen, self.summary.shows_this) = (true, true);
        self.summary.stored_in_time.0 &= state.stored.0;
    }

    /// A constructor that names its own field by way of a subclass is not followed: that store counts as anyone's.
    fn own_field(&self, index: u16) -> Option<FieldRef> {
        let named =
            self.code.pool.field_ref(index).ok().filter(|named| named.class == self.class.class_file().name())?;
        self.class.find_field(named.name, named.descriptor).filter(|field| field.class == self.class)
    }
}

/// `None` if the object under construction is lost track of.
fn merge(a: &State, b: &State) -> Option<State> {
    let word = |(&a, &b): (&Word, &Word)| match a == b {
        true => Some(a),
        false => (a != Word::This && b != Word::This).then_some(Word::Other),
    };
    let stack = a.stack.iter().zip(&b.stack).map(word).collect::<Option<_>>()?;
    Some(State { stack, seen: a.seen || b.seen, stored: FieldSet(a.stored.0 & b.stored.0) })
}
