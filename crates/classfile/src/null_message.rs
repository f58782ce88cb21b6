//! The message of a `NullPointerException` that the VM raised: what failed, and what was null.
//!
//! It is worked out from the bytecode alone, when someone asks for it, so it costs no tier anything. The wording is
//! HotSpot's.

use rustc_hash::FxHashMap;

use crate::Bci;
use crate::bytecode::{Decoded, Element, Instruction, InvokeKind};
use crate::descriptor::{Kind, MethodType};
use crate::read::{Code, MemberRef};

/// How many steps of a chain such as `a.b.c` are shown.
const MAX_DETAIL: u32 = 5;

/// The most stack words that the analysis copies, and how deep the indices of `a[b[c]]` are followed.
const MAX_WORDS: usize = 1 << 20;
const MAX_INDEX_NESTING: u32 = 12;

/// `None` if the instruction at `bci` does not raise one, as when the program made the exception itself.
pub fn null_pointer_message(code: &Code<'_>, bci: Bci) -> Option<String> {
    let instruction = code.decode(bci).ok()?.instruction;
    let action = failed_action(code, instruction)?;
    // What is null is always the deepest operand.
    let depth = instruction.stack_effect(code.pool).ok()?.pops.into();
    let cause = Sources::up_to(code, bci).and_then(|sources| {
        let what = sources.describe(bci, depth, MAX_DETAIL, 0)?;
        let is_call = matches!(sources.of(bci, depth)?.instruction, Instruction::Invoke { .. });
        Some(format!(" because {}\"{what}\" is null", if is_call { "the return value of " } else { "" }))
    });
    Some(action + &cause.unwrap_or_default())
}

fn failed_action(code: &Code<'_>, instruction: Instruction<'_>) -> Option<String> {
    let array = |element: Element| match element {
        Element::Byte => "byte/boolean",
        _ => element.primitive().map_or("object", |primitive| primitive.name()),
    };
    Some(match instruction {
        Instruction::ArrayLoad(element) => format!("Cannot load from {} array", array(element)),
        Instruction::ArrayStore(element) => format!("Cannot store to {} array", array(element)),
        Instruction::ArrayLength => "Cannot read the array length".into(),
        Instruction::Throw => "Cannot throw exception".into(),
        Instruction::MonitorEnter => "Cannot enter synchronized block".into(),
        Instruction::MonitorExit => "Cannot exit synchronized block".into(),
        Instruction::GetField(index) => format!("Cannot read field \"{}\"", code.pool.field_ref(index).ok()?.name),
        Instruction::PutField(index) => format!("Cannot assign field \"{}\"", code.pool.field_ref(index).ok()?.name),
        Instruction::Invoke { kind, index } if kind != InvokeKind::Static => {
            let method = code.pool.method_ref(index).ok().filter(|method| method.name != "<init>")?;
            format!("Cannot invoke \"{}\"", method_name(method)?)
        }
        _ => return None,
    })
}

const ABBREVIATED: [&str; 2] = ["java.lang.Object", "java.lang.String"];

fn class_name(internal_name: &str) -> String {
    let name = internal_name.replace('/', ".");
    if ABBREVIATED.contains(&name.as_str()) { name.replace("java.lang.", "") } else { name }
}

fn method_name(method: MemberRef<'_>) -> Option<String> {
    let parameters = MethodType::parse(method.descriptor).ok()?.parameters().map(|parameter| {
        let name = parameter.to_string();
        if ABBREVIATED.iter().any(|start| name.starts_with(start)) { name.replacen("java.lang.", "", 1) } else { name }
    });
    Some(format!("{}.{}({})", class_name(method.class), method.name, Vec::from_iter(parameters).join(", ")))
}

#[derive(Clone, Default)]
struct State {
    /// The instruction that pushed each word, if that is the same on all paths.
    stack: Vec<Option<Bci>>,
    /// A bit for each of the first 64 locals that has been stored to on some path.
    written: u64,
}

impl State {
    fn merge(&mut self, other: &Self) {
        for (source, other) in self.stack.iter_mut().zip(&other.stack) {
            source.take_if(|source| Some(*source) != *other);
        }
        self.written |= other.written;
    }
}

/// Where the words on the stack before each instruction came from.
struct Sources<'a> {
    code: &'a Code<'a>,
    states: FxHashMap<Bci, State>,
}

impl<'a> Sources<'a> {
    /// Sweeps through the code in order until `failed` has been reached. HotSpot stops there too, so a store further down a
    /// loop does not count.
    fn up_to(code: &'a Code<'a>, failed: Bci) -> Option<Self> {
        let handlers = code.handlers().map(|handler| (handler.target, State { stack: vec![None], written: 0 }));
        let mut sources = Self { code, states: handlers.chain([(0, State::default())]).collect() };
        let mut words = 0;
        loop {
            let known = sources.states.len();
            for decoded in code.instructions() {
                let decoded = decoded.ok()?;
                match sources.states.get(&decoded.bci).cloned() {
                    Some(_) if decoded.bci == failed => return Some(sources),
                    Some(state) => words += sources.step(&decoded, state)?,
                    None => words += 1,
                }
                if words > MAX_WORDS {
                    return None;
                }
            }
            if sources.states.len() == known {
                return None;
            }
        }
    }

    /// Passes `state` through an instruction to its successors, and says how many words that took.
    fn step(&mut self, decoded: &Decoded<'_>, mut state: State) -> Option<usize> {
        let effect = decoded.instruction.stack_effect(self.code.pool).ok()?;
        let below = state.stack.len().checked_sub(effect.pops.into())?;
        match decoded.instruction {
            Instruction::Stack(op) => op.apply(&mut state.stack),
            Instruction::CheckCast(_) => {}
            _ => {
                state.stack.truncate(below);
                state.stack.resize(below + usize::from(effect.pushes), Some(decoded.bci));
            }
        }
        if let Instruction::Store(_, local) = decoded.instruction {
            state.written |= 1u64.unbounded_shl(local.into());
        }
        let mut words = 0;
        for target in decoded.successors() {
            // As on HotSpot, what one successor knew is passed on to the next.
            if let Some(known) = self.states.get(&target) {
                state.merge(known);
            }
            words += 1 + state.stack.len();
            self.states.insert(target, state.clone());
        }
        Some(words)
    }

    /// The instruction that pushed the word at `depth` before `bci`, where the top word's depth is 1.
    fn of(&self, bci: Bci, depth: usize) -> Option<Decoded<'a>> {
        let source = self.states.get(&bci)?.stack.iter().nth_back(depth.checked_sub(1)?)?;
        self.code.decode((*source)?).ok()
    }

    /// That word as a Java expression.
    fn describe(&self, bci: Bci, depth: usize, detail: u32, nesting: u32) -> Option<String> {
        let source = self.of(bci, depth).filter(|_| detail > 0 && nesting < MAX_INDEX_NESTING)?;
        let pool = self.code.pool;
        Some(match source.instruction {
            Instruction::Null => "null".into(),
            Instruction::Int(value) => value.to_string(),
            Instruction::Load(Kind::Int | Kind::Reference, local) => {
                let is_written = local >= 64 || self.states[&bci].written >> local & 1 != 0;
                self.local_name(local, source.bci, is_written)
            }
            Instruction::ArrayLoad(Element::Int | Element::Reference) => {
                let array = self.describe(source.bci, 2, detail - 1, nesting + 1);
                let index = self.describe(source.bci, 1, detail, nesting + 1);
                format!("{}[{}]", array.as_deref().unwrap_or("<array>"), index.as_deref().unwrap_or("..."))
            }
            Instruction::GetStatic(index) => {
                let field = pool.field_ref(index).ok()?;
                format!("{}.{}", class_name(field.class), field.name)
            }
            Instruction::GetField(index) => {
                let owner = self.describe(source.bci, 1, detail - 1, nesting).map(|owner| owner + ".");
                owner.unwrap_or_default() + pool.field_ref(index).ok()?.name
            }
            Instruction::Invoke { index, .. } => method_name(pool.method_ref(index).ok()?)?,
            _ => return None,
        })
    }

    fn local_name(&self, local: u16, bci: Bci, is_written: bool) -> String {
        let mut variables = self.code.local_variables();
        match variables.find(|variable| variable.index == local && (variable.start..variable.end).contains(&bci)) {
            Some(variable) => variable.name.into(),
            None if local == 0 && !self.code.is_static && !is_written => "this".into(),
            None => match self.parameter_number(local).filter(|_| !is_written) {
                Some(number) => format!("<parameter{number}>"),
                None => format!("<local{local}>"),
            },
        }
    }

    fn parameter_number(&self, local: u16) -> Option<usize> {
        let mut end = u16::from(!self.code.is_static);
        let position = MethodType::parse(self.code.descriptor).ok()?.parameters().position(|parameter| {
            end += parameter.words();
            local < end
        });
        position.map(|position| position + 1)
    }
}
