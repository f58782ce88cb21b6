//! Checks that a graph is well formed. In debug builds the pass driver runs it after every pass.

use cranelift_entity::SecondaryMap;

use crate::analysis::{Cfg, Dominators};
use crate::graph::{BinaryOp, Block, Element, Graph, Kind, Op, Resume, State, UnaryOp, Value};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct CheckError(String);

type Checked = Result<(), CheckError>;

macro_rules! require {
    ($condition:expr, $($message:tt)*) => {
        if !$condition {
            return Err(CheckError(format!($($message)*)));
        }
    };
}

pub fn check(graph: &Graph) -> Checked {
    let cfg = Cfg::new(graph);
    let mut checker = Checker { graph, dominators: Dominators::new(&cfg), cfg, definitions: SecondaryMap::new() };
    require!(checker.cfg.predecessors(graph.entry).is_empty(), "the entry block has a predecessor");
    for &block in &checker.cfg.order {
        let params = graph[block].params.iter().map(|&param| (0, param));
        for (index, value) in params.chain((1..).zip(graph[block].insts.iter().copied())) {
            require!(checker.definitions[value].replace((block, index)).is_none(), "{value} is defined twice");
            require!((graph[value].op == Op::Param) == (index == 0), "{value} is misplaced in {block}");
        }
    }
    checker.cfg.order.iter().try_for_each(|&block| checker.block(block))
}

/// A block and an index in it. Parameters are at zero, and instructions count from one.
type Point = (Block, u32);

struct Checker<'a> {
    graph: &'a Graph,
    cfg: Cfg,
    dominators: Dominators,
    definitions: SecondaryMap<Value, Option<Point>>,
}

impl Checker<'_> {
    fn block(&self, block: Block) -> Checked {
        let graph = self.graph;
        let insts = &graph[block].insts;
        require!(!insts.is_empty(), "{block} is empty");
        if let Some(state) = graph[block].state {
            self.state(state, (block, 1))?;
        }
        let leaders = graph.first_insertion_point(block);
        for (index, &inst) in insts.iter().enumerate() {
            let op = graph[inst].op;
            require!(op.is_terminator() == (index + 1 == insts.len()), "{block} must end with its only terminator");
            require!(!op.is_floating() && op.leads_block() == (index < leaders), "{inst} is misplaced in {block}");
            self.inst(inst, (block, index as u32 + 1))?;
        }
        self.edges(block)
    }

    fn inst(&self, value: Value, point: Point) -> Checked {
        let inst = &self.graph[value];
        inst.inputs().try_for_each(|input| self.available(input, point))?;
        if let Some(dependency) = inst.dependency {
            let op = self.graph[dependency].op;
            require!(matches!(op, Op::Guard { .. } | Op::Anchor), "{value} depends on {dependency}, which is no guard");
        }
        require!(self.has_right_kinds(value), "{value} has operands or a result of the wrong kind");
        let resume = inst.state.map(|state| self.graph[state].resume);
        let has_right_state = match inst.op {
            Op::Call(_) | Op::Invoke(_) => resume == Some(Resume::InCall),
            Op::Throw => matches!(resume, None | Some(Resume::InCall)),
            Op::MonitorExit => matches!(resume, None | Some(Resume::Before)),
            _ if self.graph.effects(value).may_trap() => matches!(resume, Some(Resume::Before | Resume::Entry)),
            _ => resume.is_none(),
        };
        require!(has_right_state, "{value} lacks its frame state, or has one of the wrong sort");
        if matches!(inst.op, Op::Returned | Op::Caught) {
            let follows_invoke = matches!(self.cfg.predecessors(point.0), [edge]
                if matches!(self.graph[self.graph.terminator(edge.block)].op, Op::Invoke(_))
                    && edge.index == u32::from(inst.op == Op::Caught));
            require!(follows_invoke, "{value} does not follow an invoke");
        }
        inst.state.map_or(Ok(()), |state| self.state(state, point))
    }

    fn available(&self, value: Value, (block, index): Point) -> Checked {
        let is_available = match self.definitions[value] {
            Some((home, at)) if home == block => at < index,
            Some((home, _)) => self.dominators.dominates(home, block),
            None => self.graph.as_constant(value).is_some(),
        };
        require!(is_available, "{value} is used in {block}, which its definition does not dominate");
        Ok(())
    }

    fn state(&self, state: State, point: Point) -> Checked {
        let graph = self.graph;
        let is_outer_waiting = graph.frames(state).skip(1).all(|frame| frame.resume == Resume::InCall);
        require!(is_outer_waiting, "an outer frame of {state} is not in a call");
        let frames = graph.frames(state).flat_map(|frame| frame.words.iter().flatten().chain(&frame.lock));
        for &value in frames.chain(graph[state].objects.iter().flat_map(|object| &object.values)) {
            if graph[value].op == Op::Virtual {
                let is_described = graph[state].objects.iter().any(|object| object.name == value);
                require!(is_described, "a state in {} does not say what {value} holds", point.0);
            } else {
                let fits_a_word = !matches!(graph.kind(value), Kind::Void | Kind::Hub | Kind::Vector(_));
                require!(fits_a_word, "a state in {} holds {value}, which is no Java value", point.0);
                self.available(value, point)?;
            }
        }
        Ok(())
    }

    fn edges(&self, block: Block) -> Checked {
        let graph = self.graph;
        let edges = &graph[block].edges;
        let op = graph[graph.terminator(block)].op;
        let expected = match op {
            Op::Jump => 1,
            Op::Branch | Op::Invoke(_) => 2,
            Op::Switch => edges.len().max(1),
            _ => 0,
        };
        require!(edges.len() == expected, "{block} has {} edges and needs {expected}", edges.len());
        for edge in edges {
            let kinds = |values: &[Value]| values.iter().map(|&value| graph.kind(value)).collect::<Vec<_>>();
            let target = edge.target;
            require!(kinds(&edge.args) == kinds(&graph[target].params), "{block} passes {target} the wrong arguments");
            require!((0.0..=1.001).contains(&edge.probability), "an edge of {block} has no probability");
            edge.args.iter().try_for_each(|&arg| self.available(arg, (block, u32::MAX)))?;
            if matches!(op, Op::Invoke(_)) {
                let is_private = edge.args.is_empty() && self.cfg.predecessors(target).len() == 1;
                require!(is_private, "{target} follows an invoke, but has parameters or other predecessors");
            }
        }
        Ok(())
    }

    fn has_right_kinds(&self, value: Value) -> bool {
        use Kind::{Hub, Int, Long, Ref, Vector, Void};
        let graph = self.graph;
        let args: Vec<Kind> = graph[value].args.iter().map(|&arg| graph.kind(arg)).collect();
        let result = graph.kind(value);
        let is = |expected: &[Kind], expected_result: Kind| args == expected && result == expected_result;
        let field_kind = |field| graph.symbols.fields[field].element.kind();
        match graph[value].op {
            Op::Unary(UnaryOp::Convert | UnaryOp::Reinterpret) => args.len() == 1 && args[0] != result,
            Op::Unary(UnaryOp::ZeroExtend) => is(&[Int], Long) || is(&[Int], Hub),
            Op::Unary(UnaryOp::BitCount | UnaryOp::LeadingZeros | UnaryOp::TrailingZeros) => args.len() == 1,
            Op::Unary(_) | Op::Narrow => is(&[result], result),
            Op::Binary(op) if op.is_shift() => is(&[result, Int], result),
            Op::Compare(_) | Op::Binary(BinaryOp::Order | BinaryOp::OrderNanGreater) => {
                args.len() == 2 && is(&[args[0], args[0]], Int)
            }
            Op::Binary(_) => is(&[result, result], result),
            Op::Fma => is(&[result; 3], result),
            Op::Select => is(&[Int, result, result], result),
            Op::Splat => matches!(result, Vector(lane) if args == [lane.kind()]),
            Op::Lanes => matches!(result, Vector(lane) if args == vec![lane.kind(); lane.lanes() as usize]),
            Op::Widen { .. } => {
                matches!((&args[..], result), ([Vector(from)], Vector(to)) if to.size() == 2 * from.size())
            }
            Op::Blend(_) => matches!((args.first(), result), (Some(&x @ Vector(compared)), Vector(lane))
                if compared.size() == lane.size() && args == [x, x, result, result]),
            Op::AnyLane(_) => matches!(args[..], [x @ Vector(_), y] if x == y && result == Int),
            Op::Reduce(_) => matches!(args[..], [Vector(lane)] if result == lane.kind()),
            Op::Guard { .. } | Op::Branch | Op::Switch => is(&[Int], Void),
            Op::LoadField(field) => is(&[Ref], field_kind(field)),
            Op::StoreField { field, .. } => is(&[Ref, field_kind(field)], Void),
            Op::LoadStatic(field) => is(&[], field_kind(field)),
            Op::StoreStatic { field, .. } => is(&[field_kind(field)], Void),
            Op::LoadElement(element) => is(&[Ref, Int], element.kind()),
            Op::StoreElement { element, .. } => is(&[Ref, Int, element.kind()], Void),
            Op::LoadVector(element) => element != Element::Ref && is(&[Ref, Int], Vector(element)),
            Op::StoreVector(element) => is(&[Ref, Int, Vector(element)], Void),
            Op::LoadRaw(access) => is(&[Ref, Long], access.element.kind()),
            Op::StoreRaw(access) => is(&[Ref, Long, access.element.kind()], Void),
            Op::Length | Op::IdentityHash => is(&[Ref], Int),
            Op::LoadHub => is(&[Ref], Hub),
            Op::ElementHub => is(&[Hub], Hub),
            Op::Mirror => is(&[Hub], Ref),
            Op::InstanceOf { .. } => is(&[Ref, Hub], Int) || is(&[Hub, Hub], Int),
            Op::New(shape) => is(&graph[shape].fields.iter().map(|&field| field_kind(field)).collect::<Vec<_>>(), Ref),
            Op::NewArray(element) => {
                args.starts_with(&[Hub, Int]) && args[2..].iter().all(|&kind| kind == element.kind()) && result == Ref
            }
            Op::Box(field) => is(&[field_kind(field), Ref], Ref),
            Op::Clone(_) | Op::Child(_) | Op::RenewChild(_) => is(&[Ref], Ref),
            Op::NewGroup(_) => is(&[], Ref),
            Op::CopyOf(_) => is(&[Hub, Int, Ref, Int, Int], Ref),
            Op::Kernel(kernel) => is(&kernel.operands(), Int),
            Op::ArrayCopy(_) => is(&[Ref, Int, Ref, Int, Int], Void),
            Op::MonitorEnter | Op::MonitorExit | Op::Throw | Op::CountReceiver(_) => is(&[Ref], Void),
            Op::Invoke(_) | Op::Return => result == Void && !args.contains(&Void),
            _ => !args.contains(&Void),
        }
    }
}
