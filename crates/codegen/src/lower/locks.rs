//! Locking: a push on the thread's lock stack, and a pop. Threads take turns, so neither is atomic.

use std::mem::offset_of;

use cortado_heap::layout::{HELD, STATUS_OFFSET};
use cortado_ir::Value;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{InstBuilder, types::I32};
use smallvec::smallvec;

use super::Lowering;
use super::emit::Address;
use super::sites::SiteSlots;
use crate::abi::Context;
use crate::metadata::SiteKind;

const TOP: usize = offset_of!(Context, lock_top);
const ENTRY_SIZE: i32 = 4;

impl Lowering<'_> {
    pub(super) fn monitor_enter(&mut self, inst: Value) {
        let [object] = self.operands(inst);
        let slow = self.cold_block();
        let status = self.load(I32, Address::new(object, STATUS_OFFSET));
        let is_held = self.builder.ins().band_imm_u(status, i64::from(HELD));
        self.leave_if(is_held, slow);
        let (top, end) = (self.load_context(TOP), self.load_context(offset_of!(Context, lock_end)));
        self.leave_if_compared(IntCC::Equal, top, end, slow);
        let entry = self.narrow(object);
        self.store(entry, Address::new(top, 0));
        let top = self.builder.ins().iadd_imm_s(top, i64::from(ENTRY_SIZE));
        self.store_context(top, TOP);
        self.rejoin_safepoint(inst, slow, SiteKind::Lock, |_| smallvec![object], None);
    }

    pub(super) fn monitor_exit(&mut self, inst: Value) {
        let [object] = self.operands(inst);
        let (slow, done) = (self.cold_block(), self.new_block());
        let newest = Address { base: self.load_context(TOP), offset: -ENTRY_SIZE };
        let locked = self.load_extended(newest);
        self.leave_if_compared(IntCC::NotEqual, locked, object, slow);
        let top = self.materialize(newest);
        self.store_context(top, TOP);
        self.go_to(done, &[]);

        self.builder.switch_to_block(slow);
        self.call_runtime(SiteKind::Unlock, &[object], self.graph[inst].state, &mut SiteSlots::default());
        self.go_to(done, &[]);
        self.builder.switch_to_block(done);
    }
}
