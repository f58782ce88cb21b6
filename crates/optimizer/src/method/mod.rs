//! A method that is ready to be parsed, as often as it is inlined.

pub mod plan;

use std::ops::RangeInclusive;
use std::rc::Rc;

use cortado_classfile::flow::{ControlFlow, Liveness, TypeFlow, Word, has_paired_locks};
use cortado_classfile::{Bci, Code, CodeError, Instruction, MethodFlags};
use cortado_ir::{MethodId, TrapReason};

use crate::request::Bailout;
use crate::vm::Body;
use plan::Plan;

/// Each lost bet on a branch costs a compilation. A method gets no more once they come to this many bytes of bytecode.
const MOST_BYTES_RECOMPILED: usize = 3000;
const MOST_LOST_BRANCH_BETS: RangeInclusive<usize> = 2..=10;

pub struct Method {
    pub id: MethodId,
    pub body: Rc<Body>,
    pub flow: ControlFlow,
    pub liveness: Liveness,
    pub plan: Plan,
    /// For an OSR entry, the kind of each word of the interpreter's frame.
    pub osr_words: Vec<Word>,
    pub has_steady_branches: bool,
    /// The bytes of bytecode that are left without the branches that have never been taken.
    pub warm_size: u32,
}

impl From<CodeError> for Bailout {
    fn from(error: CodeError) -> Bailout {
        Bailout::Unverifiable(error.to_string())
    }
}

impl Method {
    pub fn new(id: MethodId, body: Rc<Body>, osr_bci: Option<Bci>) -> Result<Method, Bailout> {
        let declared = body.class.method(body.index);
        let code = declared.code().ok_or(Bailout::NoBytecode)?;
        if declared.flags().contains(MethodFlags::STATIC | MethodFlags::SYNCHRONIZED) && body.class_lock.is_none() {
            return Err(Bailout::NoClassLock);
        }
        let flow = ControlFlow::new(&code)?;
        for block in flow.blocks() {
            if matches!(code.decode(block.last)?.instruction, Instruction::Jsr(_) | Instruction::Ret(_)) {
                return Err(Bailout::Subroutines);
            }
        }
        if !has_paired_locks(&code, &flow) {
            return Err(Bailout::UnpairedLocks);
        }
        let mut osr_words = Vec::new();
        // The interpreter has checked the kinds in any method that has run.
        if osr_bci.is_some() || body.invocations == 0 {
            let frame = TypeFlow::new(&code, &flow)?.before(&code, &flow, osr_bci.unwrap_or(0));
            let frame = frame.ok_or_else(|| Bailout::Unverifiable("the loop is unreachable".into()))?;
            osr_words = [frame.locals, frame.stack].concat();
        }
        let (liveness, plan) = (Liveness::new(&code, &flow)?, Plan::new(&code, &flow, osr_bci)?);
        let lost_bets = body.sites.iter().filter(|site| site.traps.contains(TrapReason::UntakenBranch)).count();
        let (fewest, most) = MOST_LOST_BRANCH_BETS.into_inner();
        let has_steady_branches = lost_bets < (MOST_BYTES_RECOMPILED / code.bytes.len()).clamp(fewest, most);
        let warm_size = warm_size(&body, &code, &flow)?;
        Ok(Method { id, body, flow, liveness, plan, osr_words, has_steady_branches, warm_size })
    }

    pub fn code(&self) -> Code<'_> {
        self.body.class.method(self.body.index).code().expect("the method was analysed")
    }

    /// The index of the block that holds a reachable instruction.
    pub fn block_at(&self, bci: Bci) -> usize {
        self.flow.block_index(bci).expect("the successors of reachable code are reachable")
    }
}

fn warm_size(body: &Body, code: &Code<'_>, flow: &ControlFlow) -> Result<u32, CodeError> {
    let mut is_reached = vec![false; flow.blocks().len()];
    let (mut pending, mut size) = (vec![0], 0);
    while let Some(bci) = pending.pop() {
        let Some(index) = flow.block_index(bci).filter(|&index| !std::mem::replace(&mut is_reached[index], true))
        else {
            continue;
        };
        let block = flow.blocks()[index];
        let last = code.decode(block.last)?;
        size += block.end - block.start;
        match (last.instruction, &body.site(block.last).counts[..]) {
            (Instruction::If { .. }, [0, (1..)]) => pending.push(last.next),
            (Instruction::If { target, .. }, [(1..), 0]) => pending.push(target),
            _ => pending.extend(last.successors()),
        }
    }
    Ok(size)
}
