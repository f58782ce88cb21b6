//! Jumps. They count where they go, and now and then a backward one stops at a checkpoint, where other threads get
//! their turn and a hot loop moves to compiled code.

use cortado_classfile::{Bci, Condition, Kind, NanOrder};

use crate::Vm;
use crate::classes::{BranchProfile, Counter};
use crate::interpreter::LoopExit;
use crate::interpreter::cursor::Cursor;
use crate::interpreter::frames::Stage;
use crate::interpreter::op::Handler;
use crate::values::Word;

/// A jump visits the checkpoint once in this many times that it is taken.
const CHECKPOINT_PERIOD: u32 = 256;

/// The outcomes of a comparison for which a branch is taken.
#[derive(Clone, Copy)]
pub struct Outcomes(u8);

const LESS: u8 = 1;
const EQUAL: u8 = 2;
const GREATER: u8 = 4;
const UNORDERED: u8 = 8;

impl Outcomes {
    /// `nan` says which way a float comparison leans.
    pub fn new(condition: Condition, nan: Option<NanOrder>) -> Self {
        let ordered = match condition {
            Condition::Eq => EQUAL,
            Condition::Ne => LESS | GREATER,
            Condition::Lt => LESS,
            Condition::Ge => GREATER | EQUAL,
            Condition::Gt => GREATER,
            Condition::Le => LESS | EQUAL,
        };
        let nan_counts_as = nan.map_or(0, |nan| if nan == NanOrder::Less { LESS } else { GREATER });
        Self(if ordered & nan_counts_as == 0 { ordered } else { ordered | UNORDERED })
    }
}

trait Comparand: Word + PartialOrd + From<i16> {
    fn from_constant(constant: i32) -> Self;
}

macro_rules! comparands {
    ($($type:ty),*) => {$(
        impl Comparand for $type {
            #[inline(always)]
            fn from_constant(constant: i32) -> Self {
                constant as $type
            }
        }
    )*};
}
comparands!(i32, i64, f32, f64);

/// The handler that compares `r0` with `r1`, or with the op's constant. A reference compares as an int.
pub fn conditional(kind: Kind, outcomes: Outcomes, with_constant: bool) -> Handler {
    macro_rules! pick {
        ($type:ty: $($bits:literal)*) => {
            match (outcomes.0, with_constant) {
                $(($bits, false) => branch::<$type, $bits, false>, ($bits, true) => branch::<$type, $bits, true>,)*
                _ => unreachable!("no condition has these outcomes"),
            }
        };
    }
    match kind {
        Kind::Int | Kind::Reference => pick!(i32: 1 2 3 4 5 6),
        Kind::Long => pick!(i64: 1 2 3 4 5 6),
        Kind::Float => pick!(f32: 1 2 3 4 6 9 11 12 13 14),
        Kind::Double => pick!(f64: 1 2 3 4 6 9 11 12 13 14),
    }
}

/// Jumps by `imm` and counts at `data` if the comparison has one of `OUTCOMES`. `r3` is the bci of the loop header.
fn branch<T: Comparand, const OUTCOMES: u8, const CONSTANT: bool>(at: Cursor, vm: &Vm) -> Cursor {
    let a: T = at.get(0);
    let b: T = if CONSTANT { T::from_constant(at.op().comparand()) } else { at.get(1) };
    let is_one_of = |outcomes: u8| {
        (outcomes & LESS != 0 && a < b) | (outcomes & EQUAL != 0 && a == b) | (outcomes & GREATER != 0 && a > b)
    };
    if if OUTCOMES & UNORDERED == 0 { is_one_of(OUTCOMES) } else { !is_one_of(!OUTCOMES) } {
        return counted_jump(at, vm);
    }
    // SAFETY: `compare_and_jump` alone makes this op, and gives it one of a branch's counters.
    unsafe { BranchProfile::sibling_of(at.site()) }.bump();
    at.next().run(vm)
}

/// Jumps by `imm` and counts at `data`. `r3` is the bci of the loop header.
#[inline(always)]
pub fn counted_jump(at: Cursor, vm: &Vm) -> Cursor {
    if at.site::<Counter>().bump().is_multiple_of(CHECKPOINT_PERIOD) {
        return periodic_jump(at, vm, at.op().imm, at.op().r[3].into());
    }
    at.jump(at.op().imm).run(vm)
}

/// Jumps forward by `imm`.
pub fn jump(at: Cursor, vm: &Vm) -> Cursor {
    at.jump(at.op().imm).run(vm)
}

pub struct SwitchTarget {
    pub distance: i32,
    pub bci: Bci,
    pub count: &'static Counter,
}

pub struct SwitchTable {
    /// Ascending.
    pub keys: &'static [i32],
    /// One for each key, then the default.
    pub targets: &'static [SwitchTarget],
}

/// Switches on `r0` through the table at `data`, whose keys are consecutive from `imm`.
pub fn table_switch(at: Cursor, vm: &Vm) -> Cursor {
    let table = at.site::<SwitchTable>();
    let case = at.get::<i32>(0).wrapping_sub(at.op().imm) as u32 as usize;
    take_case(at, vm, &table.targets[case.min(table.keys.len())])
}

/// Switches on `r0` through the table at `data`.
pub fn lookup_switch(at: Cursor, vm: &Vm) -> Cursor {
    #[inline(never)]
    fn search(table: &SwitchTable, key: i32) -> &SwitchTarget {
        &table.targets[table.keys.binary_search(&key).unwrap_or(table.keys.len())]
    }
    take_case(at, vm, search(at.site(), at.get(0)))
}

#[inline(always)]
fn take_case(at: Cursor, vm: &Vm, target: &SwitchTarget) -> Cursor {
    if target.count.bump().is_multiple_of(CHECKPOINT_PERIOD) {
        return periodic_jump(at, vm, target.distance, target.bci);
    }
    at.jump(target.distance).run(vm)
}

/// Returns to the dispatch loop, so that the machine stack stays shallow even if some handler's last call is not a jump.
#[cold]
#[inline(never)]
fn periodic_jump(at: Cursor, vm: &Vm, distance: i32, header: Bci) -> Cursor {
    let target = at.jump(distance);
    if distance > 0 { target } else { checkpoint(target, vm, header) }
}

/// The frame is as it would be before the instruction at `header`.
#[inline(never)]
fn checkpoint(at: Cursor, vm: &Vm, header: Bci) -> Cursor {
    let body = at.body();
    body.method.profile.back_edges.add(CHECKPOINT_PERIOD);
    let compiled = at.with_frames(vm, Stage::LoopHeader(header), || {
        vm.safepoint();
        vm.compiled_loop(body.method, header)
    });
    let Some(entry) = compiled else { return at };

    // The compiled loop takes this frame's place: it finishes the method, and we return its result.
    let words = at.registers(0, body.registers_in_use(header)).to_vec();
    let lock = if body.method.is_synchronized() { at.method_lock() } else { cortado_heap::Ref::NULL };
    let caller = at.caller();
    match caller.with_frames(vm, Stage::Calling, || vm.finish_loop(entry, body.method, &words, lock)) {
        Ok(LoopExit::Returned(result)) => Ok(caller.finish_call(body.method, result)),
        Ok(LoopExit::Deoptimized(frames, resumption)) => vm.push_rebuilt(caller, &frames, resumption),
        Err(thrown) => Err(thrown),
    }
    .unwrap_or_else(|thrown| caller.unwind(vm, thrown))
}
