//! Prints a graph, with its blocks in reverse postorder.

use std::fmt::{self, Display, Formatter};

use cranelift_entity::{EntityRef, EntitySet};

use super::declarations::{self, class_text, field_text, method_text};
use super::lexer::quoted;
use super::mnemonics::{SCALAR_KINDS, spelling};
use crate::graph::{
    Block, Callee, Constant, Graph, Kind, ObjectId, Op, Position, Scope, State, Type, Value, VirtualObject,
};

impl Display for Position {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.scope {
            Scope::ROOT => write!(f, "@{}", self.bci),
            scope => write!(f, "@{}/{}", self.bci, scope.index()),
        }
    }
}

impl Display for Graph {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if f.alternate() {
            declarations::print(&self.symbols, f)?;
        }
        self.listing().iter().try_for_each(|(line, _)| writeln!(f, "{line}"))
    }
}

fn commas(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().collect::<Vec<_>>().join(", ")
}

impl Graph {
    /// The lines of the printed graph, each with the instruction that it shows, if it shows one.
    pub fn listing(&self) -> Vec<(String, Option<Value>)> {
        let order = self.reverse_postorder();
        let osr = self.osr_bci.map(|bci| format!(" osr {bci}")).unwrap_or_default();
        let mut lines = vec![(format!("fn {}{osr} {{", method_text(&self.symbols, self.method())), None)];
        for (scope, data) in &self.scopes {
            if let Some(caller) = data.caller {
                let method = method_text(&self.symbols, data.method);
                lines.push((format!("  inlined {} = {method} {caller}", scope.index()), None));
            }
        }
        let insts = order.iter().flat_map(|&block| &self[block].insts);
        let mut dependencies = EntitySet::new();
        dependencies.extend(insts.filter_map(|&inst| self[inst].dependency));
        let mut named_frames = EntitySet::new();
        for block in order {
            self.name_outer_frames(self[block].state, &mut named_frames, &mut lines);
            lines.push((self.header_text(block), None));
            for &inst in &self[block].insts {
                self.name_outer_frames(self[inst].state, &mut named_frames, &mut lines);
                let result = match self[inst].ty {
                    Type::VOID if dependencies.contains(inst) => format!("{inst} = "),
                    Type::VOID => String::new(),
                    ty => format!("{inst}: {} = ", self.type_text(ty)),
                };
                let edges = if self[inst].op.is_terminator() { self.edges_text(block) } else { String::new() };
                lines.push((format!("  {result}{}{edges}", self.inst_text(inst)), Some(inst)));
            }
        }
        lines.push(("}".to_owned(), None));
        lines
    }

    /// Outer frames are shared by many states, so each is printed once, ahead of its first use.
    fn name_outer_frames(
        &self,
        state: Option<State>,
        named: &mut EntitySet<State>,
        lines: &mut Vec<(String, Option<Value>)>,
    ) {
        let caller_of = |state: &State| self[*state].caller;
        let callers = std::iter::successors(state.as_ref().and_then(caller_of), caller_of);
        let unnamed = Vec::from_iter(callers.take_while(|&caller| named.insert(caller)));
        for caller in unnamed.into_iter().rev() {
            lines.push((format!("  frame {caller} = {}", self.state_text(caller)), None));
        }
    }

    fn header_text(&self, block: Block) -> String {
        let data = &self[block];
        let params = commas(data.params.iter().map(|&param| format!("{param}: {}", self.type_text(self[param].ty))));
        let params = if params.is_empty() { params } else { format!("({params})") };
        let state = data.state.map(|state| format!(" {}", self.state_text(state))).unwrap_or_default();
        format!("{block}{params}:{state}  ; runs {:.2}", data.frequency)
    }

    fn edges_text(&self, block: Block) -> String {
        let edges = &self[block].edges;
        let texts = edges.iter().map(|edge| {
            let args = if edge.args.is_empty() { String::new() } else { format!("({})", self.values_text(&edge.args)) };
            let share = if edges.len() > 1 { format!(" {:.1}%", edge.probability * 100.0) } else { String::new() };
            format!("{}{args}{share}", edge.target)
        });
        if edges.is_empty() { String::new() } else { format!(" -> {}", commas(texts)) }
    }

    /// The instruction without its result and its edges.
    pub fn inst_text(&self, value: Value) -> String {
        let inst = &self[value];
        let implied = inst.state.is_some_and(|state| self[state].position == inst.position);
        let parts = [
            Some(inst.op.mnemonic().to_owned()),
            self.immediates_text(inst.op),
            (!inst.args.is_empty()).then(|| self.values_text(&inst.args)),
            inst.dependency.map(|dependency| format!("after {dependency}")),
            (!implied).then(|| inst.position.to_string()),
            inst.state.map(|state| self.state_text(state)),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }

    /// The addresses of profile counters are left out, so that dumps repeat.
    fn immediates_text(&self, op: Op) -> Option<String> {
        let symbols = &self.symbols;
        let word_if = |condition: bool, word: &'static str| if condition { word } else { "" };
        Some(match op {
            Op::OsrWord(index) => index.to_string(),
            Op::Leaf(routine) => routine.to_string(),
            Op::Kernel(kernel) => kernel.to_string(),
            Op::Reduce(op) => op.to_string(),
            Op::Blend(condition) | Op::AnyLane(condition) => condition.to_string(),
            Op::Guard { reason, .. } | Op::Trap(reason) => reason.to_string(),
            Op::LoadField(field)
            | Op::Child(field)
            | Op::RenewChild(field)
            | Op::LoadStatic(field)
            | Op::Box(field) => field_text(symbols, field),
            Op::StoreField { field, barrier } | Op::StoreStatic { field, barrier } => {
                field_text(symbols, field) + word_if(barrier, " barrier")
            }
            Op::StoreElement { element, barrier } => element.to_string() + word_if(barrier, " barrier"),
            Op::LoadElement(element)
            | Op::LoadVector(element)
            | Op::StoreVector(element)
            | Op::NewArray(element)
            | Op::CopyOf(element)
            | Op::ArrayCopy(element) => element.to_string(),
            Op::LoadRaw(access) | Op::StoreRaw(access) => {
                let array = access.array.map(|element| format!(" in {element}")).unwrap_or_default();
                format!("{}{array}{}", access.element, word_if(access.volatile, " volatile"))
            }
            Op::New(shape) => {
                let fields = commas(self[shape].fields.iter().map(|&field| field_text(symbols, field)));
                format!("{} {{{fields}}}", class_text(symbols, self[shape].class))
            }
            Op::Clone(class) | Op::NewGroup(class) => class_text(symbols, class),
            _ => match op.callee()? {
                Callee::Direct(method) | Callee::Virtual(method) => method_text(symbols, method),
                Callee::Runtime(routine) => routine.to_string(),
            },
        })
    }

    fn state_text(&self, state: State) -> String {
        let frame = &self[state];
        let words = |words: &[Option<Value>]| {
            commas(words.iter().map(|word| word.map_or_else(|| "_".to_owned(), |value| self.value_text(value))))
        };
        let stack = if frame.stack().is_empty() { String::new() } else { format!(" | {}", words(frame.stack())) };
        let mut text = format!("{} {} [{}{stack}]", frame.resume, frame.position, words(frame.locals()));
        text.extend(frame.lock.map(|lock| format!(" lock {}", self.value_text(lock))));
        text.extend(frame.caller.map(|caller| format!(" in {caller}")));
        text.extend(frame.objects.iter().map(|object| self.virtual_text(object)));
        text
    }

    fn virtual_text(&self, object: &VirtualObject) -> String {
        let shape = &self[object.shape];
        let values = object.values.iter().enumerate().map(|(index, &value)| match shape.fields.get(index) {
            Some(&field) => format!("{} {}", field_text(&self.symbols, field), self.value_text(value)),
            None => self.value_text(value),
        });
        let locks = if object.locks > 0 { format!(" locks {}", object.locks) } else { String::new() };
        let trace = object.traced_at.map(|position| format!(" traced {position}")).unwrap_or_default();
        let cache = object.cache.map(|cache| format!(" cache {}", self.object_text(cache))).unwrap_or_default();
        format!(
            " with {} = {} {{{}}}{locks}{cache}{trace}",
            object.name,
            class_text(&self.symbols, shape.class),
            commas(values)
        )
    }

    fn type_text(&self, ty: Type) -> String {
        let base = match (ty.kind, ty.class) {
            (_, Some(class)) => class_text(&self.symbols, class),
            (Kind::Vector(lane), _) => format!("vector {lane}"),
            (kind, _) => spelling(SCALAR_KINDS, kind).unwrap_or("void").to_owned(),
        };
        format!("{}{}{base}", if ty.non_null { "nonnull " } else { "" }, if ty.exact { "exact " } else { "" })
    }

    fn values_text(&self, values: &[Value]) -> String {
        commas(values.iter().map(|&value| self.value_text(value)))
    }

    fn value_text(&self, value: Value) -> String {
        match self.as_constant(value) {
            None => value.to_string(),
            Some(Constant::Int(int)) => int.to_string(),
            Some(Constant::Long(long)) => format!("{long}L"),
            Some(Constant::Float(bits)) => format!("{:?}f", f32::from_bits(bits)),
            Some(Constant::Double(bits)) => format!("{:?}d", f64::from_bits(bits)),
            Some(Constant::Null) => "null".to_owned(),
            Some(Constant::Hub(class)) => format!("hub({})", class_text(&self.symbols, class)),
            Some(Constant::Object(object)) => self.object_text(object),
        }
    }

    fn object_text(&self, object: ObjectId) -> String {
        let info = &self.symbols[object];
        let mut text = format!("object({} {}", object.index(), class_text(&self.symbols, info.class));
        text.extend(info.length.map(|length| format!(" length {length}")));
        text.extend(info.mirror_of.map(|class| format!(" of {}", class_text(&self.symbols, class))));
        text.extend(info.text.as_ref().map(|string| format!(" {}", quoted(string))));
        text + ")"
    }
}
