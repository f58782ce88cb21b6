//! What the guards and branches on the way to a point have shown, during a walk down the dominator tree.

use std::cell::Cell;

use cortado_ir::{Block, Condition, Constant, Graph, Kind, Op, Type, Value};
use rustc_hash::FxHashMap;

use crate::emit::{plain_condition, test_type};
use crate::range::Range;

/// What shows a fact.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Proof {
    Guard(Value),
    /// The branch that is the only way into this block.
    Edge(Block),
    /// More than one thing, which together hold here.
    Several,
}

impl Proof {
    fn and(self, other: Proof) -> Proof {
        if self == other { self } else { Proof::Several }
    }
}

/// What a fact is about.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Subject {
    /// How two values, the lower-numbered first, are ordered.
    Pair(Value, Value),
    Bounds(Value),
    Class(Value),
    /// The outcome of `InstanceOf` for an object, a hub and `null_passes`.
    TypeTest(Value, Value, bool),
    NonNull(Value),
}

#[derive(Clone, Copy, PartialEq)]
enum Fact {
    Orders(Orders),
    Range(Range),
    Type(Type),
    Truth(bool),
}

/// A set of the ways in which two values can be ordered.
type Orders = u8;
const EQUAL: Orders = 1;
const LESS: Orders = 2;
const GREATER: Orders = 4;
/// Less if signed, but greater if unsigned. For floats, this and the next both stand for unordered.
const LESS_BY_SIGN: Orders = 8;
const GREATER_BY_SIGN: Orders = 16;
const ANY: Orders = 31;

fn orders(condition: Condition, kind: Kind) -> Orders {
    use Condition::*;
    let (less, greater) = match (kind.is_float(), condition.is_unsigned()) {
        (true, false) => (LESS, GREATER),
        (true, true) => (ANY & !EQUAL & !GREATER, ANY & !EQUAL & !LESS),
        (false, false) => (LESS | LESS_BY_SIGN, GREATER | GREATER_BY_SIGN),
        (false, true) => (LESS | GREATER_BY_SIGN, GREATER | LESS_BY_SIGN),
    };
    match condition {
        Eq => EQUAL,
        Ne => ANY & !EQUAL,
        Lt | ULt => less,
        Le | ULe => less | EQUAL,
        Gt | UGt => greater,
        Ge | UGe => greater | EQUAL,
    }
}

/// A condition, taken apart.
#[derive(Clone, Copy)]
enum Test {
    /// The lower-numbered value is on the left.
    Compare(Condition, Value, Value),
    InstanceOf(Value, Value, bool),
}

/// The test, and whether the condition has its sense or the opposite.
fn test_of(graph: &mut Graph, condition: Value) -> (Test, bool) {
    let (condition, sense) = plain_condition(graph, condition);
    let operand = |index: usize| graph.unnarrowed(graph[condition].args[index]);
    let (code, x, y) = match graph[condition].op {
        Op::InstanceOf { null_passes } => return (Test::InstanceOf(operand(0), operand(1), null_passes), sense),
        Op::Compare(code) => (code, operand(0), operand(1)),
        _ => (Condition::Ne, condition, graph.int(0)),
    };
    (if x <= y { Test::Compare(code, x, y) } else { Test::Compare(code.swapped(), y, x) }, sense)
}

/// For a comparison of an object's hub with a constant, the object and the exact type that it is tested for.
fn hub_test(graph: &Graph, x: Value, y: Value) -> Option<(Value, Type)> {
    [(x, y), (y, x)].into_iter().find_map(|(loaded, constant)| match (graph[loaded].op, graph[constant].op) {
        (Op::LoadHub, Op::Const(Constant::Hub(class))) => {
            Some((graph.unnarrowed(graph[loaded].args[0]), Type::exactly(class)))
        }
        _ => None,
    })
}

/// For a comparison with null, the other operand.
fn null_test(graph: &Graph, x: Value, y: Value) -> Option<Value> {
    [(x, y), (y, x)].into_iter().find(|&(_, null)| graph.as_constant(null) == Some(Constant::Null)).map(|pair| pair.0)
}

#[derive(Default)]
pub struct Facts {
    known: FxHashMap<Subject, (Fact, Proof)>,
    /// What each change overwrote.
    log: Vec<(Subject, Option<(Fact, Proof)>)>,
    /// What the question being answered has relied on so far.
    used: Cell<Option<Proof>>,
}

impl Facts {
    /// A point that [`Self::forget_since`] can go back to.
    pub fn mark(&self) -> usize {
        self.log.len()
    }

    pub fn forget_since(&mut self, mark: usize) {
        for (subject, earlier) in self.log.drain(mark..).rev() {
            match earlier {
                Some(earlier) => self.known.insert(subject, earlier),
                None => self.known.remove(&subject),
            };
        }
    }

    fn get(&self, subject: Subject) -> Option<Fact> {
        let &(fact, proof) = self.known.get(&subject)?;
        self.used.set(Some(self.used.get().map_or(proof, |used| used.and(proof))));
        Some(fact)
    }

    /// Records a fact that rests on `proof`, and on all that has been looked up since the last one.
    fn set(&mut self, subject: Subject, fact: Fact, proof: Proof) {
        let proof = self.used.take().map_or(proof, |used| used.and(proof));
        if self.known.get(&subject).is_none_or(|known| known.0 != fact) {
            self.log.push((subject, self.known.insert(subject, (fact, proof))));
        }
    }

    /// An answer, with all that it relied on.
    fn proven<T>(&self, ask: impl FnOnce() -> Option<T>) -> Option<(T, Proof)> {
        self.used.set(None);
        let answer = ask();
        let proof = self.used.take().unwrap_or(Proof::Several);
        answer.map(|answer| (answer, proof))
    }

    pub fn range(&self, graph: &Graph, value: Value) -> Range {
        Range::given(graph, value, &|value| match self.get(Subject::Bounds(value))? {
            Fact::Range(range) => Some(range),
            _ => None,
        })
    }

    fn orders(&self, x: Value, y: Value) -> Orders {
        if let Some(Fact::Orders(orders)) = self.get(Subject::Pair(x, y)) { orders } else { ANY }
    }

    fn class(&self, graph: &Graph, object: Value) -> Type {
        if let Some(Fact::Type(ty)) = self.get(Subject::Class(object)) { ty } else { graph[object].ty }
    }

    /// What has been shown about the class of an object.
    pub fn type_of(&self, graph: &Graph, object: Value) -> Option<(Type, Proof)> {
        self.proven(|| Some(self.class(graph, graph.unnarrowed(object))))
    }

    pub fn learn(&mut self, graph: &mut Graph, condition: Value, truth: bool, proof: Proof) {
        let (test, sense) = test_of(graph, condition);
        let holds = truth == sense;
        self.used.set(None);
        match test {
            Test::InstanceOf(object, hub, null_passes) => {
                self.set(Subject::TypeTest(object, hub, null_passes), Fact::Truth(holds), proof);
                if holds != null_passes {
                    self.set(Subject::NonNull(object), Fact::Truth(true), proof);
                }
                if let (true, Some(Constant::Hub(class))) = (holds, graph.as_constant(hub)) {
                    let ty = graph.symbols.intersection(self.class(graph, object), graph.symbols.tested_type(class));
                    self.set(Subject::Class(object), Fact::Type(ty), proof);
                }
            }
            Test::Compare(code, x, y) => {
                let kind = graph.kind(x);
                let code = if holds { code } else { code.negated(kind.is_float()) };
                if let Some(object) = null_test(graph, x, y) {
                    return self.set(Subject::NonNull(object), Fact::Truth(code == Condition::Ne), proof);
                }
                let both = orders(code, kind) & self.orders(x, y);
                self.set(Subject::Pair(x, y), Fact::Orders(both), proof);
                if kind.is_integer() {
                    self.bound(graph, x, code, y, proof);
                    self.bound(graph, y, code.swapped(), x, proof);
                } else if let (Condition::Eq, Some((object, ty))) = (code, hub_test(graph, x, y)) {
                    self.set(Subject::Class(object), Fact::Type(ty.nullable()), proof);
                }
            }
        }
    }

    /// Narrows the range of `x`, given that it stands in this relation to `y`.
    fn bound(&mut self, graph: &Graph, x: Value, code: Condition, y: Value, proof: Proof) {
        use Condition::*;
        if graph.as_constant(x).is_some() {
            return;
        }
        let (old, limit) = (self.range(graph, x), self.range(graph, y));
        let (below, above) = (limit.high.saturating_sub(1), limit.low.saturating_add(1));
        let new = match code {
            Eq => limit,
            Ne if limit == Range::new(old.low, old.low) => Range::new(above, old.high),
            Ne if limit == Range::new(old.high, old.high) => Range::new(old.low, below),
            Lt => Range::new(old.low, below),
            Le => Range::new(old.low, limit.high),
            ULt if limit.is_non_negative() => Range::new(0, below),
            ULe if limit.is_non_negative() => Range::new(0, limit.high),
            Gt | UGt if code == Gt || (old.is_non_negative() && limit.is_non_negative()) => Range::new(above, old.high),
            Ge => Range::new(limit.low, old.high),
            _ => old,
        };
        if old.intersection(new) != old {
            self.set(Subject::Bounds(x), Fact::Range(old.intersection(new)), proof);
        }
        self.used.set(None);
    }

    /// The truth of a condition, if the facts settle it.
    pub fn decide(&self, graph: &mut Graph, condition: Value) -> Option<(bool, Proof)> {
        let (test, sense) = test_of(graph, condition);
        let graph = &*graph;
        let (holds, proof) = match test {
            Test::Compare(code, x, y) => self.decide_comparison(graph, code, x, y)?,
            Test::InstanceOf(object, hub, null_passes) => self.decide_type_test(graph, object, hub, null_passes)?,
        };
        Some((holds == sense, proof))
    }

    fn decide_comparison(&self, graph: &Graph, code: Condition, x: Value, y: Value) -> Option<(bool, Proof)> {
        let kind = graph.kind(x);
        if let Some(object) = null_test(graph, x, y) {
            return self.proven(|| Some(self.get(Subject::NonNull(object))? == Fact::Truth(code == Condition::Ne)));
        }
        let wanted = orders(code, kind);
        let settle =
            |possible: Orders| (possible & wanted == 0 || possible & !wanted == 0).then_some(possible & wanted != 0);
        self.proven(|| settle(self.orders(x, y))).or_else(|| {
            self.proven(|| {
                if !kind.is_integer() {
                    let (object, tested) = hub_test(graph, x, y)?;
                    let known = self.class(graph, object);
                    let may_be = graph.symbols.is_subtype(tested.class?, known.class?);
                    return (known.exact || !may_be)
                        .then_some((known.class == tested.class) == (code == Condition::Eq));
                }
                let (left, right) = (self.range(graph, x), self.range(graph, y));
                let by_sign = |range: Range, orders| if range.is_non_negative() { orders } else { 0 };
                let excluded = by_sign(left, LESS_BY_SIGN) | by_sign(right, GREATER_BY_SIGN);
                left.decide(code, right).or_else(|| settle(self.orders(x, y) & !excluded))
            })
        })
    }

    fn decide_type_test(&self, graph: &Graph, object: Value, hub: Value, null_passes: bool) -> Option<(bool, Proof)> {
        let repeated = || Some(self.get(Subject::TypeTest(object, hub, null_passes))? == Fact::Truth(true));
        let implied =
            || (null_passes && self.get(Subject::TypeTest(object, hub, false))? == Fact::Truth(true)).then_some(true);
        let by_class = || {
            let Constant::Hub(class) = graph.as_constant(hub)? else { return None };
            let ty = self.class(graph, object);
            test_type(&graph.symbols, ty, class, null_passes).or_else(|| {
                let is_object = self.get(Subject::NonNull(object))? == Fact::Truth(true);
                if is_object { test_type(&graph.symbols, ty.not_null(), class, null_passes) } else { Some(null_passes) }
            })
        };
        self.proven(repeated).or_else(|| self.proven(implied)).or_else(|| self.proven(by_class))
    }
}
