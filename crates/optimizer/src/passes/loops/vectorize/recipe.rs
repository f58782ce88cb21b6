//! Restates a loop's body as steps on vectors, or finds what stands in the way.
//!
//! Java computes on `int`s even for an array of bytes. A value is wanted in lanes of some element type: that of the
//! array that it is stored to, say. In lanes narrower than an `int` only the low bits are kept, so only operators whose
//! low bits depend on nothing but low bits are allowed there.

use cortado_ir::{BinaryOp, Block, Condition, Detail, Element, Graph, Incoming, Kind, Op, Reason, UnaryOp, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::passes::loops::analysis::{Body, Comparison, Linear, Refusal, Verdict};
use crate::passes::loops::edit::Stretch;
use crate::range::Range;

/// An index into [`Recipe::steps`].
pub type StepId = usize;

pub enum Action {
    /// A scalar from outside the loop, in every lane.
    Invariant(Value),
    /// The same for this load of one fixed element, which is in the loop because of stores to other arrays.
    FixedElement(Value),
    Constant(i64),
    Progression(Linear),
    /// From the access with this index.
    Load(usize),
    Store(usize),
    /// An operation on the operands, lane by lane. A shift has a scalar count as well.
    Apply(Op, Option<Value>),
    /// The operand, in lanes of twice the size.
    Widen,
    /// Leaves the rest to the scalar loop if the operands compare like this in any lane.
    Exit(Condition),
    /// The partial results of the reduction with this index, as the turn finds them.
    Partial(usize),
}

pub struct Step {
    pub action: Action,
    pub operands: SmallVec<[StepId; 4]>,
    pub lane: Element,
}

pub struct Access {
    pub inst: Value,
    pub array: Value,
    pub index: Linear,
    pub is_store: bool,
}

/// A variable that folds one value from each iteration into a total.
pub struct Reduction {
    /// The variable's place among the header's parameters.
    pub variable: usize,
    pub op: BinaryOp,
    /// What each iteration of a sum first multiplies it by, as in `h * 31 + x`.
    pub factor: i64,
    pub lane: Element,
    /// The step that gives the new partial results.
    pub result: StepId,
}

#[derive(Default)]
pub struct Recipe {
    /// Loads and stores keep the order of the loop.
    pub steps: Vec<Step>,
    pub accesses: Vec<Access>,
    pub reductions: Vec<Reduction>,
    /// 1 if the loop walks up its arrays, and -1 if down.
    pub direction: i64,
    /// How many iterations run at once: the lanes of the narrowest vector. A wider value comes in several *parts*.
    pub width: i64,
}

impl Recipe {
    pub fn of(graph: &Graph, body: &Body<'_>, stretch: &Stretch) -> Verdict<Recipe> {
        let mut writer = Writer { graph, body, recipe: Recipe::default(), known: FxHashMap::default() };
        let mut early_exit = None;
        for (block, inst) in body.insts(graph).filter(|(_, inst)| !stretch.outcomes.contains_key(inst)) {
            match graph[inst].op {
                Op::LoadElement(element) | Op::StoreElement { element, .. } if element != Element::Ref => {
                    if !body.always_runs(block) {
                        return Err(writer.because(Reason::ConditionalAccess, inst));
                    }
                    writer.access(inst, element)?;
                }
                Op::Jump | Op::Poll => {}
                Op::Branch if graph.successors(block).all(|target| body.contains(target)) => {}
                Op::Branch => {
                    early_exit = Some(writer.because(Reason::EarlyExit, inst));
                    writer.exit(block, inst)?;
                }
                _ if graph.effects(inst).is_required() => return Err(writer.unsupported(inst)),
                _ => {}
            }
        }
        if writer.recipe.direction == 0 {
            return Err(Refusal::Because(Reason::NoArrayWalk));
        }
        for (index, &param) in graph[body.header].params.iter().enumerate() {
            if body.step(param).is_none() && body.next_values(graph)[index] != param {
                writer.reduction(index)?;
            }
        }
        if body.insts(graph).any(|(_, inst)| graph[inst].op == Op::Poll) {
            return Err(Refusal::Because(Reason::MayRunLong));
        }
        let mut recipe = writer.recipe;
        // Iterations past the exit run too, so they must leave no trace.
        let leaves_trace = !recipe.reductions.is_empty() || recipe.accesses.iter().any(|access| access.is_store);
        if let Some(refusal) = early_exit.filter(|_| leaves_trace) {
            return Err(refusal);
        }
        recipe.width = recipe.steps.iter().map(|step| step.lane.lanes().into()).max().unwrap_or(1);
        Ok(recipe)
    }

    pub fn parts(&self, lane: Element) -> i64 {
        self.width / i64::from(lane.lanes())
    }

    pub fn most_parts(&self) -> i64 {
        self.steps.iter().map(|step| self.parts(step.lane)).max().unwrap_or(1)
    }

    /// How many instructions it comes to.
    pub fn size(&self) -> i64 {
        let is_free = |step: &&Step| {
            matches!(
                step.action,
                Action::Invariant(_) | Action::Constant(_) | Action::FixedElement(_) | Action::Partial(_)
            )
        };
        self.steps.iter().filter(|step| !is_free(step)).map(|step| self.parts(step.lane)).sum()
    }
}

/// `if x condition y { yes } else { no }`
pub struct Choice {
    pub condition: Condition,
    pub compared: [Value; 2],
    pub yes: Value,
    pub no: Value,
}

pub(super) struct Writer<'a> {
    pub graph: &'a Graph,
    pub body: &'a Body<'a>,
    pub recipe: Recipe,
    known: FxHashMap<(Value, Element), StepId>,
}

/// The lanes that hold all of a value of this kind.
pub fn whole_lane(kind: Kind) -> Option<Element> {
    [Element::Int, Element::Long, Element::Float, Element::Double].into_iter().find(|lane| lane.kind() == kind)
}

impl Writer<'_> {
    pub fn because(&self, reason: Reason, inst: Value) -> Refusal {
        Refusal::Naming(reason, Detail::Position(self.graph[inst].position))
    }

    pub fn unsupported(&self, inst: Value) -> Refusal {
        match self.graph[inst].op {
            Op::Param => Refusal::Because(Reason::CarriedValue),
            Op::Guard { reason, .. } => Refusal::Naming(Reason::CheckInLoop, Detail::Trap(reason)),
            op => Refusal::Naming(Reason::NoVectorForm, Detail::Text(op.mnemonic())),
        }
    }

    pub fn push(&mut self, action: Action, operands: &[StepId], lane: Element) -> StepId {
        self.recipe.steps.push(Step { action, operands: operands.into(), lane });
        self.recipe.steps.len() - 1
    }

    fn access(&mut self, inst: Value, element: Element) -> Verdict<()> {
        let (graph, body) = (self.graph, self.body);
        let (args, scattered) = (&graph[inst].args, self.because(Reason::ScatteredAccess, inst));
        let index = body.progression(graph, args[1]).filter(|_| body.is_invariant(args[0])).ok_or(scattered)?;
        let (stride, id) = (body.stride(&index), self.recipe.accesses.len());
        let step = match (stride, args.get(2)) {
            (0, None) if graph[inst].inputs().all(|input| body.is_invariant(input)) => {
                let lane = whole_lane(element.kind()).ok_or(scattered)?;
                let step = self.push(Action::FixedElement(inst), &[], lane);
                self.known.insert((inst, lane), step);
                None
            }
            _ if stride.abs() != 1 || stride == -self.recipe.direction => return Err(scattered),
            (_, None) => Some(self.push(Action::Load(id), &[], element)),
            (_, Some(&stored)) => {
                let stored = self.vector(stored, element)?;
                Some(self.push(Action::Store(id), &[stored], element))
            }
        };
        if let Some(step) = step {
            self.known.insert((inst, element), step);
            self.recipe.direction = stride;
        }
        self.recipe.accesses.push(Access { inst, array: graph.unnarrowed(args[0]), index, is_store: args.len() == 3 });
        Ok(())
    }

    /// Each lane makes the test, even if its iteration would not have: leaving too soon is harmless.
    fn exit(&mut self, block: Block, branch: Value) -> Verdict<()> {
        let (graph, unsupported) = (self.graph, self.because(Reason::EarlyExit, branch));
        let stay = self.body.staying_outcome(graph, block, branch).ok_or(unsupported)?;
        // A test of the counter may be what keeps an earlier access in range, so no lane may run past it.
        if Comparison::of(graph, self.body, branch, stay).is_some() {
            return Err(unsupported);
        }
        let test = &graph[graph[branch].args[0]];
        let (Op::Compare(condition), &[x, y]) = (test.op, &test.args[..]) else { return Err(unsupported) };
        let holds_both = |&element: &Element| {
            let is_load = [x, y].iter().any(|&value| graph[value].op == Op::LoadElement(element));
            is_load && [x, y].iter().all(|&value| Range::of(graph, value).is_within(Range::of_element(element)))
        };
        let is_equality = matches!(condition, Condition::Eq | Condition::Ne);
        let narrow =
            [Element::Byte, Element::Char, Element::Short].into_iter().filter(|_| is_equality).find(holds_both);
        let narrow = narrow.and_then(|lane| Some((lane, self.pair([x, y], lane).ok()?)));
        let lane = whole_lane(graph.kind(x)).ok_or(unsupported)?;
        let (lane, operands) = narrow.map_or_else(|| Ok((lane, self.pair([x, y], lane)?)), Ok)?;
        let leaves = if stay { condition.negated(lane.kind().is_float()) } else { condition };
        self.push(Action::Exit(leaves), &operands, lane);
        Ok(())
    }

    fn pair(&mut self, [x, y]: [Value; 2], lane: Element) -> Verdict<[StepId; 2]> {
        Ok([self.vector(x, lane)?, self.vector(y, lane)?])
    }

    /// The step that gives the value in lanes of this type.
    pub fn vector(&mut self, value: Value, lane: Element) -> Verdict<StepId> {
        if let Some(&step) = self.known.get(&(value, lane)) {
            return Ok(step);
        }
        let step = if self.body.is_invariant(value) {
            self.push(Action::Invariant(value), &[], lane)
        } else if let Some(progression) = self.body.progression(self.graph, value) {
            self.push(Action::Progression(progression), &[], lane)
        } else if let Some(choice) = self.choice(value) {
            let sides = self.pair([choice.yes, choice.no], lane)?;
            self.blend(value, choice.condition, choice.compared, sides, lane)?
        } else {
            self.operation(value, lane)?
        };
        self.known.insert((value, lane), step);
        Ok(step)
    }

    fn operation(&mut self, value: Value, lane: Element) -> Verdict<StepId> {
        use {BinaryOp::*, UnaryOp::*};
        let graph = self.graph;
        let (op, args, unsupported) = (graph[value].op, &graph[value].args, self.unsupported(value));
        let (is_float, is_whole) = (lane.kind().is_float(), lane.size() >= 4);
        let keeps = |bits: u32| lane.size() * 8 <= bits;
        let mut count = None;
        let operands = match op {
            Op::LoadElement(element) => {
                let loaded = *self.known.get(&(value, element)).ok_or(unsupported)?;
                return self.widened(loaded, lane).ok_or(unsupported);
            }
            Op::Compare(condition) => {
                let sides = [1, 0].map(|truth| self.push(Action::Constant(truth), &[], lane));
                return self.blend(value, condition, [args[0], args[1]], sides, lane);
            }
            Op::Unary(ZeroExtend) => {
                let source = self.vector(args[0], Element::Int)?;
                let operands = [
                    self.push(Action::Widen, &[source], lane),
                    self.push(Action::Constant(u32::MAX.into()), &[], lane),
                ];
                return Ok(self.push(Action::Apply(Op::Binary(And), None), &operands, lane));
            }
            Op::Unary(ToByte) if keeps(8) => return self.vector(args[0], lane),
            Op::Unary(ToChar | ToShort) if keeps(16) => return self.vector(args[0], lane),
            Op::Unary(Convert | Reinterpret) => {
                let from = whole_lane(graph.kind(args[0])).filter(|_| is_whole).ok_or(unsupported)?;
                let source = self.vector(args[0], from)?;
                return match (op, from, lane) {
                    (Op::Unary(Convert), Element::Int, Element::Long) => Ok(self.push(Action::Widen, &[source], lane)),
                    (Op::Unary(Reinterpret), ..)
                    | (_, Element::Int, Element::Float)
                    | (_, Element::Float, Element::Int) => Ok(self.push(Action::Apply(op, None), &[source], lane)),
                    _ => Err(unsupported),
                };
            }
            Op::Binary(Shl) if graph.as_integer(args[1]).is_some_and(|count| !keeps(count as u32 & 31)) => {
                count = Some(args[1]);
                &args[..1]
            }
            Op::Binary(Shl | Shr | UnsignedShr) if is_whole && self.body.is_invariant(args[1]) => {
                count = Some(args[1]);
                &args[..1]
            }
            Op::Unary(Neg | ToByte | ToChar | ToShort) | Op::Binary(Add | Sub | And | Or | Xor) => args,
            Op::Unary(Abs | Sqrt | Floor | Ceil | Rint) if is_whole => args,
            Op::Binary(Mul) if !keeps(8) => args,
            Op::Binary(Div) if is_float => args,
            Op::Binary(Min | Max) if is_whole && !is_float => args,
            _ => return Err(unsupported),
        };
        let operands =
            operands.iter().map(|&operand| self.vector(operand, lane)).collect::<Verdict<SmallVec<[_; 2]>>>()?;
        Ok(self.push(Action::Apply(op, count), &operands, lane))
    }

    /// Loaded elements in lanes of at least their own size.
    fn widened(&mut self, mut step: StepId, lane: Element) -> Option<StepId> {
        loop {
            let from = self.recipe.steps[step].lane;
            step = match from.size().cmp(&lane.size()) {
                _ if from == lane => return Some(step),
                std::cmp::Ordering::Greater => return None,
                std::cmp::Ordering::Equal => {
                    self.push(Action::Apply(Op::Unary(UnaryOp::Reinterpret), None), &[step], lane)
                }
                std::cmp::Ordering::Less => {
                    self.push(Action::Widen, &[step], if from.size() == 1 { Element::Short } else { Element::Int })
                }
            };
        }
    }

    pub fn blend(
        &mut self,
        value: Value,
        condition: Condition,
        compared: [Value; 2],
        [yes, no]: [StepId; 2],
        lane: Element,
    ) -> Verdict<StepId> {
        let [x, y] = match whole_lane(self.graph.kind(compared[0])) {
            Some(whole) if whole.size() == lane.size() => self.pair(compared, whole)?,
            // Extending the sign keeps the order, unsigned too.
            Some(Element::Int) if lane.size() == 8 => {
                self.pair(compared, Element::Int)?.map(|step| self.push(Action::Widen, &[step], Element::Long))
            }
            _ => return Err(self.because(Reason::MixedChoice, value)),
        };
        Ok(self.push(Action::Apply(Op::Blend(condition), None), &[x, y, yes, no], lane))
    }

    /// The value as a choice, if it is a select, or a parameter where the two sides of one branch meet.
    pub fn choice(&self, value: Value) -> Option<Choice> {
        let (graph, nest) = (self.graph, self.body.nest);
        let (test, yes, no) = match (graph[value].op, &graph[value].args[..]) {
            (Op::Select, &[test, yes, no]) => (test, yes, no),
            (Op::Param, _) => {
                let join = nest.placement.block(value).filter(|&join| join != self.body.header)?;
                let fork =
                    nest.dominators.parent(join).filter(|&fork| graph[graph.terminator(fork)].op == Op::Branch)?;
                let index = graph[join].params.iter().position(|&param| param == value)?;
                let is_on_side = |edge: &&Incoming, side: u32| match nest.cfg.predecessors(edge.block) {
                    _ if edge.block == fork => edge.index == side,
                    entries => entries == [Incoming { block: fork, index: side }],
                };
                let edges = Some(nest.cfg.predecessors(join)).filter(|edges| edges.len() == 2)?;
                let argument =
                    |side| edges.iter().find(|edge| is_on_side(edge, side)).map(|edge| edge.edge(graph).args[index]);
                (graph[graph.terminator(fork)].args[0], argument(0)?, argument(1)?)
            }
            _ => return None,
        };
        let (Op::Compare(condition), &[x, y]) = (graph[test].op, &graph[test].args[..]) else { return None };
        Some(Choice { condition, compared: [x, y], yes, no })
    }
}
