//! Removes `jsr` and `ret`, which compilers used for `finally` until Java 6, by copying each subroutine to its callers.
//!
//! ```text
//! before                  after
//!     jsr Cleanup             aconst_null
//!     return                  goto Copy
//! Cleanup:                Copy:
//!     astore_1                astore_1
//!     ...                     ...
//!     ret 1                   goto Back
//!                         Back:
//!                             return
//! ```
//!
//! Inside a subroutine, a local may hold a reference for one caller and an int for another, which no reference map can
//! describe. In a copy it has one kind. A block is copied once for each set of live return addresses that reaches it,
//! so code after a `ret`, or after any other way out of a subroutine, is shared again.

use rustc_hash::FxHashMap;

use crate::Bci;
use crate::bytecode::{Decoded, Instruction, Opcode, Switch};
use crate::descriptor::Kind;
use crate::error::{CodeError, CodeProblem};
use crate::flow::{ControlFlow, Liveness};
use crate::read::{ClassFile, Code, Version};
use crate::verify::Rejection;
use crate::write::{AttributeTable, CodeBuffer, Label, Put, Table};

/// From this version on, `jsr` and `ret` are not allowed.
const FIRST_WITHOUT: Version = Version::new(51, 0);

/// Returns a class that behaves the same and has no `jsr` or `ret`. A class that has none comes back untouched.
///
/// Line numbers are kept in the rewritten methods; the names of locals are not.
pub fn inline_subroutines(class: ClassFile) -> Result<ClassFile, Box<Rejection>> {
    if class.version() >= FIRST_WITHOUT {
        return Ok(class);
    }
    let mut bytes = Vec::new();
    let (mut copied, mut last) = (0, None);
    for method in class.methods() {
        let Some(code) = method.code().filter(has_subroutines) else { continue };
        let inlined = inline(&code).map_err(|error| Rejection::new(method, error))?;
        let old = method.attributes().get("Code").expect("the method has code");
        // The attribute's length comes just before its data.
        bytes.extend_from_slice(&class.bytes()[copied..class.offset_of(old) - 4]);
        bytes.put_u32(inlined.len() as u32);
        bytes.extend_from_slice(&inlined);
        copied = class.offset_of(old) + old.len();
        last = Some(method);
        if bytes.len() > ClassFile::MAX_SIZE {
            break;
        }
    }
    let Some(method) = last else { return Ok(class) };
    bytes.extend_from_slice(&class.bytes()[copied..]);
    ClassFile::parse(bytes).map_err(|error| Rejection::new(method, CodeProblem::from(error).at(0)))
}

fn has_subroutines(code: &Code<'_>) -> bool {
    let suspects = [Opcode::Jsr, Opcode::JsrW, Opcode::Ret];
    suspects.iter().any(|&opcode| code.bytes.contains(&(opcode as u8)))
        && code.instructions().flatten().any(|decoded| suspects.contains(&decoded.opcode))
}

/// The data of a new `Code` attribute, without the subroutines.
fn inline(code: &Code<'_>) -> Result<Vec<u8>, CodeError> {
    let flow = ControlFlow::new(code)?;
    let mut inliner = Inliner {
        code,
        liveness: Liveness::new(code, &flow)?,
        flow,
        out: CodeBuffer::default(),
        copies: FxHashMap::default(),
        pending: Vec::new(),
        origins: Vec::new(),
        handler_count: 0,
    };
    inliner.copy_of(0, &ReturnAddresses::default());
    while let Some((start, addresses, label)) = inliner.pending.pop() {
        inliner.out.bind(label);
        inliner.copy_block(start, addresses)?;
    }
    inliner.out.resolve().map_err(|_| CodeProblem::TooManyCopies.at(0))?;
    inliner.attribute().map_err(|error| CodeProblem::from(error).at(0))
}

/// Which words of a frame hold return addresses, and where those lead.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct ReturnAddresses {
    locals: std::collections::BTreeMap<u16, Bci>,
    stack: Vec<Option<Bci>>,
}

struct Inliner<'a> {
    code: &'a Code<'a>,
    flow: ControlFlow,
    liveness: Liveness,
    out: CodeBuffer,
    copies: FxHashMap<(Bci, ReturnAddresses), Label>,
    pending: Vec<(Bci, ReturnAddresses, Label)>,
    /// For each run of new code, where it starts and the bci of the instruction that it came from.
    origins: Vec<(Bci, Bci)>,
    handler_count: usize,
}

impl Inliner<'_> {
    /// The label of the copy of the block at `start` that suits `addresses`.
    fn copy_of(&mut self, start: Bci, addresses: &ReturnAddresses) -> Label {
        let mut addresses = addresses.clone();
        let live = self.liveness.before(&self.flow, start);
        addresses.locals.retain(|&local, _| live.contains(local.into()));
        *self.copies.entry((start, addresses)).or_insert_with_key(|(_, addresses)| {
            let label = self.out.label();
            self.pending.push((start, addresses.clone(), label));
            label
        })
    }

    fn copy_block(&mut self, start: Bci, mut addresses: ReturnAddresses) -> Result<(), CodeError> {
        if self.flow.depth_at(start).map(usize::from) != Some(addresses.stack.len()) {
            return Err(CodeProblem::rule("a subroutine returns here with stacks of different depths").at(start));
        }
        let block = self.flow.blocks()[self.flow.block_index(start).expect("the block has a depth")];
        let mut covered = (self.mark(), addresses.locals.clone());
        for decoded in self.code.instructions_in(block.range()) {
            let decoded = decoded?;
            if addresses.locals != covered.1 {
                let end = self.cover(start, covered);
                covered = (end, addresses.locals.clone());
            }
            self.origins.push((self.out.here(), decoded.bci));
            addresses.step(self.code, &decoded).map_err(|problem| problem.at(decoded.bci))?;
            self.copy_instruction(&decoded, &addresses)?;
            let weight = self.copies.len() * (1 + addresses.stack.len() + addresses.locals.len()) / 16;
            if (self.out.bytes.len()).max(self.handler_count).max(weight) > Code::MAX_LENGTH {
                return Err(CodeProblem::TooManyCopies.at(decoded.bci));
            }
        }
        self.cover(start, covered);
        if self.code.decode(block.last)?.instruction.falls_through() {
            self.jump(Opcode::Goto, block.end, &addresses);
        }
        Ok(())
    }

    fn mark(&mut self) -> Label {
        let label = self.out.label();
        self.out.bind(label);
        label
    }

    /// Gives the code from `from` up to here the handlers that cover `bci`, and returns a label for here.
    fn cover(&mut self, bci: Bci, (from, locals): (Label, std::collections::BTreeMap<u16, Bci>)) -> Label {
        let end = self.mark();
        let addresses = ReturnAddresses { locals, stack: vec![None] };
        for handler in self.code.handlers().filter(|handler| handler.covers(bci)) {
            let target = self.copy_of(handler.target, &addresses);
            self.out.catch(from, end, target, handler.catch_type.unwrap_or(0));
            self.handler_count += 1;
        }
        end
    }

    fn jump(&mut self, opcode: Opcode, target: Bci, addresses: &ReturnAddresses) {
        let label = self.copy_of(target, addresses);
        self.out.jump(opcode, label);
    }

    /// `addresses` is the state after the instruction.
    fn copy_instruction(&mut self, decoded: &Decoded<'_>, addresses: &ReturnAddresses) -> Result<(), CodeError> {
        match decoded.instruction {
            Instruction::Jsr(target) => {
                self.out.bytes.push(Opcode::AconstNull as u8);
                self.jump(Opcode::Goto, target, addresses);
            }
            Instruction::Ret(local) => {
                let missing = || CodeProblem::rule(format!("local {local} does not hold a return address"));
                let &target = addresses.locals.get(&local).ok_or_else(|| missing().at(decoded.bci))?;
                self.jump(Opcode::Goto, target, addresses);
            }
            Instruction::Goto(target) | Instruction::If { target, .. } => self.jump(decoded.opcode, target, addresses),
            Instruction::Switch(switch) => self.copy_switch(switch, addresses),
            _ => self.out.bytes.extend_from_slice(&self.code.bytes[decoded.bci as usize..decoded.next as usize]),
        }
        Ok(())
    }

    fn copy_switch(&mut self, switch: Switch<'_>, addresses: &ReturnAddresses) {
        let default = self.copy_of(switch.default, addresses);
        let cases: Vec<_> = switch.cases().map(|(key, target)| (key, self.copy_of(target, addresses))).collect();
        self.out.lookup_switch(&cases, default);
    }

    fn attribute(&self) -> Result<Vec<u8>, crate::FormatError> {
        let mut attributes = AttributeTable::default();
        let is_line_table = |&(name, _): &(u16, _)| self.code.pool.utf8(name) == Ok("LineNumberTable");
        if let Some((name, _)) = self.code.attributes().raw().find(is_line_table) {
            let mut old_lines: Vec<_> = self.code.line_numbers().collect();
            old_lines.sort_by_key(|row| row.start);
            let mut lines = Table::default();
            let mut current = None;
            for &(new, old) in &self.origins {
                if let Some(row) = old_lines[..old_lines.partition_point(|row| row.start <= old)].last()
                    && current.replace(row.line) != Some(row.line)
                {
                    lines.row().put_u16s(&[new as u16, row.line]);
                }
            }
            attributes.add(name, &lines.to_bytes()?);
        }
        self.out.to_attribute(self.code.max_stack, self.code.max_locals, &attributes)
    }
}

impl ReturnAddresses {
    /// Follows one instruction. A return address can only be moved on the stack, stored, and returned to.
    fn step(&mut self, code: &Code<'_>, decoded: &Decoded<'_>) -> Result<(), CodeProblem> {
        let misuse = || Err(CodeProblem::rule("a return address is used as a value"));
        match decoded.instruction {
            Instruction::Jsr(_) => self.stack.push(Some(decoded.next)),
            Instruction::Stack(op) => op.apply(&mut self.stack),
            Instruction::Store(Kind::Reference, local) => {
                self.locals.remove(&local);
                self.locals.extend(self.stack.pop().flatten().map(|address| (local, address)));
            }
            Instruction::Load(_, local) if self.locals.contains_key(&local) => return misuse(),
            instruction => {
                if let Instruction::Store(kind, first) = instruction {
                    self.locals.retain(|local, _| !(first..first + kind.words()).contains(local));
                }
                let effect = instruction.stack_effect(code.pool)?;
                let below = self.stack.len() - usize::from(effect.pops);
                if self.stack.drain(below..).any(|word| word.is_some()) {
                    return misuse();
                }
                self.stack.resize(below + usize::from(effect.pushes), None);
            }
        }
        Ok(())
    }
}
