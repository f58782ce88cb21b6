//! The interpreter's whole state: the current op and its frame. All raw access to ops and frames is here.
//!
//! ```text
//!            | method lock | body | caller's frame | caller's op | locals ... | operand stack ... | next header ...
//! frame[i]       -4          -3          -2             -1         0
//! ```
//!
//! The methods are safe because only three things make a cursor, and each keeps this true: the op belongs to the body
//! in the frame's header, and the frame has room for every register of that body. That a register holds the type its
//! op expects, and an object the field, is the bytecode's promise, which the verifier checks.

use cortado_heap::Ref;

use super::body::Body;
use super::op::{Op, OpCell, Register};
use crate::Vm;
use crate::objects::Stored;
use crate::perm::Perm;
use crate::values::Word;

pub(super) const HEADER_WORDS: usize = 4;
const CALLER_OP: usize = 1;
const CALLER_FRAME: usize = 2;
const BODY: usize = 3;
const METHOD_LOCK: usize = 4;

/// Where the oldest frame of an activation returns to: a pretend call, then an op that hands control back to Rust.
static BOUNDARY: [Op; 2] = [Op::new(|at, _| at, []); 2];

#[derive(Clone, Copy)]
pub(super) struct Cursor {
    op: *const Op,
    frame: *mut u64,
}

impl Cursor {
    /// The pretend caller of an activation's first frame. Its only register receives the result.
    ///
    /// # Safety
    /// `free_slots` is the first unused word of the running thread's slot stack.
    pub unsafe fn boundary(free_slots: *mut u64) -> Self {
        Self { op: BOUNDARY.as_ptr(), frame: free_slots }
    }

    pub fn is_boundary(self) -> bool {
        BOUNDARY.as_ptr_range().contains(&self.op)
    }

    #[inline(always)]
    pub fn op(self) -> &'static Op {
        // SAFETY: ops live as long as the VM, and callers are done with one before they link it.
        unsafe { &*self.op }
    }

    pub fn rewrite(self, op: Op) {
        self.body().ops[self.index()].set(op);
    }

    /// The op's position in its body.
    pub fn index(self) -> usize {
        (self.op.addr() - self.body().ops.as_ptr().addr()) / size_of::<Op>()
    }

    /// Executes the op. As the last act of a handler, this compiles to a jump.
    #[inline(always)]
    pub fn run(self, vm: &Vm) -> Self {
        if cfg!(tail_calls) { (self.op().handler)(self, vm) } else { self }
    }

    #[inline(always)]
    pub fn next(self) -> Self {
        Self { op: self.op.wrapping_add(1), ..self }
    }

    /// Moves by a distance that the translator computed.
    #[inline(always)]
    pub fn jump(self, distance: i32) -> Self {
        Self { op: self.op.wrapping_byte_offset(distance as isize), ..self }
    }

    pub fn move_to(self, op: usize) -> Self {
        Self { op: self.body().ops[op..].as_ptr().cast(), ..self }
    }

    /// Reads the register that operand `r[operand]` names.
    #[inline(always)]
    pub fn get<T: Word>(self, operand: usize) -> T {
        T::from_word(self.register(self.op().r[operand]))
    }

    #[inline(always)]
    pub fn register(self, register: Register) -> u64 {
        // SAFETY: the frame has room for every register.
        unsafe { self.frame.add(register.into()).read() }
    }

    #[inline(always)]
    pub fn set_register(self, register: Register, word: u64) {
        // SAFETY: the frame has room for every register.
        unsafe { self.frame.add(register.into()).write(word) }
    }

    /// Writes the op's result, and moves to the next op.
    #[inline(always)]
    pub fn produce(self, result: impl Word) -> Self {
        self.set_register(self.op().r[0], result.to_word());
        self.next()
    }

    /// `count` consecutive registers, to be read before any is written.
    pub fn registers(self, first: Register, count: usize) -> &'static [u64] {
        debug_assert!(usize::from(first) + count <= self.body().register_count);
        // SAFETY: the frame has room for every register.
        unsafe { std::slice::from_raw_parts(self.frame.add(first.into()), count) }
    }

    /// The record whose address the translator or the linker put in `data`.
    #[inline(always)]
    pub fn site<T>(self) -> &'static T {
        // SAFETY: an op's handler and its `data` are chosen together, and records live as long as the VM.
        unsafe { &*std::ptr::with_exposed_provenance(self.op().data as usize) }
    }

    /// Reads a field or element of `base`, or with a null `base` a static, as a linked op directs.
    #[inline(always)]
    pub fn load<T: Stored>(self, base: Ref, offset: u32) -> T {
        // SAFETY: the linker chose the offset and the type from the field, or the handler checked the index.
        unsafe { T::load(base, offset) }
    }

    #[inline(always)]
    pub fn store<T: Stored>(self, vm: &Vm, base: Ref, offset: u32, value: T) {
        // SAFETY: as for `load`.
        unsafe { value.store(&vm.barrier, base, offset) }
    }

    #[inline(always)]
    fn header(self, word: usize) -> *mut u64 {
        self.frame.wrapping_sub(word)
    }

    #[inline(always)]
    fn header_word(self, word: usize) -> usize {
        debug_assert!(!self.is_boundary());
        // SAFETY: every frame has a header below it.
        unsafe { self.header(word).read() as usize }
    }

    #[inline(always)]
    pub fn body(self) -> &'static Body {
        // SAFETY: `push_frame` wrote a body's address here.
        unsafe { Perm::<Body>::from_address(self.header_word(BODY)).get() }
    }

    /// The calling op and its frame.
    #[inline(always)]
    pub fn caller(self) -> Self {
        Self {
            op: std::ptr::with_exposed_provenance(self.header_word(CALLER_OP)),
            frame: std::ptr::with_exposed_provenance_mut(self.header_word(CALLER_FRAME)),
        }
    }

    /// The object that a synchronized method has locked.
    #[inline(always)]
    pub fn method_lock(self) -> Ref {
        Ref::from_word(self.header_word(METHOD_LOCK) as u64)
    }

    #[inline(always)]
    pub fn set_method_lock(self, object: Ref) {
        // SAFETY: every frame has a header below it.
        unsafe { self.header(METHOD_LOCK).write(object.to_word()) }
    }

    /// No other frame that exists, in any thread, has the same.
    pub fn frame_address(self) -> usize {
        self.frame.addr()
    }

    /// The first word above this frame.
    pub fn end(self) -> *mut u64 {
        self.frame.wrapping_add(if self.is_boundary() { 1 } else { self.body().register_count })
    }

    /// Starts a frame for a callee of this op, at `frame`. Its registers are not initialised.
    ///
    /// # Safety
    /// `first_op` belongs to `body`. `frame` is at least a header above `self.end()`, and has room for the body.
    #[inline(always)]
    pub unsafe fn push_frame(self, frame: *mut u64, body: Perm<Body>, first_op: *const OpCell) -> Self {
        let callee = Self { op: first_op.cast(), frame };
        // SAFETY: the caller's promise.
        unsafe {
            callee.header(CALLER_OP).write(self.op.expose_provenance() as u64);
            callee.header(CALLER_FRAME).write(self.frame.expose_provenance() as u64);
            callee.header(BODY).write(body.address() as u64);
        }
        callee
    }

    /// Where a call op puts its callee's frame.
    #[inline(always)]
    pub fn callee_frame(self) -> *mut u64 {
        self.frame.wrapping_add(self.op().imm as u32 as usize)
    }
}
