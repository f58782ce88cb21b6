//! Finds the targets of a virtual call. In order of preference:
//!
//! 1. The method is final, or the receiver's exact class is known. That costs nothing.
//! 2. Only one method can be the target among the classes loaded so far. That costs nothing either, but the code is
//!    thrown away if a class that says otherwise is loaded.
//! 3. The profile names the receivers. Each gets a test of its class, and its own copy of the call to inline.

use cortado_ir::{Assumption, Block, ClassId, Detail, MethodFlags, MethodId, Op, Reason, TrapReason, Type, Value};
use smallvec::{SmallVec, smallvec};

use super::{CallSite, Exits, Stage};
use crate::call_history::Refusal;
use crate::emit::{Emitter, Exit, Flow, RARE};
use crate::vm::{Link, Receivers};

const PASS: &str = "devirtualize";
/// The share of the receivers that earns a target a test, when others are left to a virtual call.
const LEAST_SHARE: f32 = 0.05;
/// The share that all the tests together must catch, for the rest to be worth delaying.
const LEAST_COVERAGE: f32 = 0.4;
/// With no more targets than this, direct calls beat a virtual one even if they are not inlined.
const MOST_DIRECT_CALLS: usize = 2;

const LONGEST_CHAIN_OF_FIELDS: usize = 4;

pub(super) enum Dispatch {
    Bound(MethodId, Reason),
    /// By the class hierarchy. The receiver of an interface call must first be shown to be an instance of `tested`.
    Unique {
        class: ClassId,
        target: MethodId,
        tested: Option<ClassId>,
    },
    /// By the profile. If it is `complete`, any other receiver is an uncommon trap.
    Profiled {
        targets: Vec<Target>,
        complete: bool,
    },
}

pub(super) struct Target {
    method: MethodId,
    /// The receivers that select it, each with its share of the calls.
    classes: SmallVec<[(ClassId, f32); 2]>,
}

impl Target {
    fn share(&self) -> f32 {
        self.classes.iter().map(|(_, share)| share).sum()
    }
}

impl Emitter<'_, '_> {
    pub(super) fn virtual_call(&mut self, site: &CallSite, method: MethodId, stage: Stage, exits: &mut Exits) {
        match self.dispatch_for(site, method, stage) {
            None => self.plain_call(site, exits),
            Some(Dispatch::Bound(target, reason)) => {
                self.remark(PASS, reason, &[Detail::Method(target)]);
                self.direct_call(site, target, stage, exits);
            }
            Some(Dispatch::Unique { class, target, tested }) => {
                self.remark(PASS, Reason::UniqueTarget, &[Detail::Method(target), Detail::Class(class)]);
                self.graph.assume(Assumption::UniqueTarget { class, method, target });
                if let Ok(site) = tested.map_or_else(|| Ok(site.clone()), |class| self.require_instance(site, class)) {
                    self.direct_call(&site, target, stage, exits);
                }
            }
            Some(Dispatch::Profiled { targets, complete }) => {
                self.test_receivers(site, &targets, complete, stage, exits)
            }
        }
    }

    pub(super) fn dispatch_for(&mut self, site: &CallSite, method: MethodId, stage: Stage) -> Option<Dispatch> {
        if !self.cx.optimizes(PASS) {
            return None;
        }
        let caller = self.graph.method_at(self.position);
        let body = self.cx.body(&mut self.graph.symbols, caller);
        let profile = body.as_ref().map(|body| body.site(self.position.bci));
        let may_guard =
            self.cx.speculates() && !self.cx.has_trapped(self.graph, self.position, TrapReason::ReceiverType);
        let receiver = self.graph[site.args[0]].ty;
        let symbols = &mut self.graph.symbols;
        let named = match profile.map(|profile| profile.link) {
            Some(Link::Call { class, .. }) => class,
            _ => symbols[method].holder,
        };
        let known = receiver.class.filter(|&class| symbols.is_subtype(class, named));
        if receiver.exact {
            return Some(Dispatch::Bound(self.cx.select(symbols, known?, method)?, Reason::ExactReceiver));
        }
        if symbols[method].flags.contains(MethodFlags::FINAL) {
            return Some(Dispatch::Bound(method, Reason::FinalMethod));
        }

        let seen = profile.and_then(|profile| profile.receivers.as_deref());
        // The verifier does not vouch for the receiver of an interface call. One class is then the cheapest to test for.
        let needs_test = known.is_none() && symbols[named].is_interface;
        let is_monomorphic = seen.is_some_and(|seen| seen.rows.len() == 1);
        let class = known.unwrap_or(named);
        if (!needs_test || (may_guard && !is_monomorphic))
            && let Some(target) = self.cx.unique_target(symbols, class, method)
        {
            let holder = symbols[target].holder;
            let tested = needs_test.then(|| if symbols.is_subtype(holder, class) { holder } else { class });
            return Some(Dispatch::Unique { class, target, tested });
        }
        self.dispatch_by_profile(site, method, seen?, named, may_guard, stage)
    }

    fn dispatch_by_profile(
        &mut self,
        site: &CallSite,
        method: MethodId,
        seen: &Receivers,
        named: ClassId,
        may_guard: bool,
        stage: Stage,
    ) -> Option<Dispatch> {
        if self.cx.calls.side_paths.contains(&(site.state, site.callee)) {
            return None;
        }
        let mut targets = self.profiled_targets(site.args[0], method, seen, named);
        let mut complete = may_guard && seen.others == 0;
        let is_monomorphic = complete && matches!(&targets[..], [only] if only.classes.len() == 1);
        if stage == Stage::Inlining && !(complete && targets.len() <= MOST_DIRECT_CALLS) {
            let all = targets.len();
            targets.retain(|target| {
                let site = CallSite { frequency: site.frequency * target.share(), ..site.clone() };
                (complete || target.share() >= LEAST_SHARE) && self.inlinable(&site, target.method, stage).is_some()
            });
            complete &= targets.len() == all;
        }
        if targets.iter().map(Target::share).sum::<f32>() < LEAST_COVERAGE {
            let classes = Detail::Number(seen.rows.len() as i64 + i64::from(seen.others > 0));
            let reason = if seen.rows.is_empty() { Reason::ColdCall } else { Reason::ManyReceivers };
            self.refuse(site, Refusal { reason, details: [Detail::Method(method), classes, classes] });
            return None;
        }
        // Other passes may yet find the receiver's class, which would make a chain of tests a waste.
        let is_due =
            stage == Stage::Inlining && (self.cx.calls.is_last_turn || !self.is_held_by_new_object(site.args[0]));
        (is_monomorphic || is_due).then_some(Dispatch::Profiled { targets, complete })
    }

    /// Whether the value is loaded from an object that this graph allocates, so that load elimination may find it.
    fn is_held_by_new_object(&self, value: Value) -> bool {
        let graph = &*self.graph;
        let origin = |value| graph.unnarrowed(graph.resolve(value));
        let holder = |&value: &Value| matches!(graph[value].op, Op::LoadField(_)).then(|| origin(graph[value].args[0]));
        let mut holders = std::iter::successors(holder(&origin(value)), holder).take(LONGEST_CHAIN_OF_FIELDS);
        holders.any(|holder| graph.effects(holder).allocates())
    }

    /// The most frequent first. A profile is shared by all callers, so it may name classes that cannot come here.
    fn profiled_targets(&mut self, receiver: Value, method: MethodId, seen: &Receivers, named: ClassId) -> Vec<Target> {
        let bounds = [Some(named), self.graph[receiver].ty.class];
        let symbols = &mut self.graph.symbols;
        let mut rows = seen.rows.clone();
        rows.retain(|&(class, _)| bounds.iter().flatten().all(|&bound| symbols.is_subtype(class, bound)));
        rows.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        let total = rows.iter().map(|&(_, count)| count as f32).sum::<f32>() + seen.others as f32;
        let mut targets = Vec::<Target>::new();
        for (class, count) in rows {
            let Some(method) = self.cx.select(symbols, class, method) else { continue };
            let row = (class, count as f32 / total.max(1.0));
            match targets.iter_mut().find(|target| target.method == method) {
                Some(target) => target.classes.push(row),
                None => targets.push(Target { method, classes: smallvec![row] }),
            }
        }
        targets
    }

    fn require_instance(&mut self, site: &CallSite, class: ClassId) -> Flow<CallSite> {
        let (passes, state) = (self.instance_of(site.args[0], class, false), self.state_before(site));
        let proof = self.guard(passes, true, TrapReason::ReceiverType, state)?;
        let mut site = site.clone();
        site.args[0] = self.narrow(site.args[0], self.graph.symbols.tested_type(class), proof);
        Ok(site)
    }

    fn test_receivers(&mut self, site: &CallSite, targets: &[Target], complete: bool, stage: Stage, exits: &mut Exits) {
        let receiver = site.args[0];
        let mut tests_left: usize = targets.iter().map(|target| target.classes.len()).sum();
        let mut remaining = 1.0;
        let mut rest: Option<Block> = Some(self.block);
        for target in targets {
            let mut matches = SmallVec::<[Exit; 2]>::new();
            for &(class, share) in &target.classes {
                let Some(block) = rest.take() else { break };
                self.block = block;
                let percent = Detail::Number((share * 100.0).round() as i64);
                self.remark(
                    PASS,
                    Reason::ProfiledReceiver,
                    &[percent, Detail::Class(class), Detail::Method(target.method)],
                );
                let is_same = self.has_class(receiver, class);
                tests_left -= 1;
                let proof = if complete && tests_left == 0 {
                    let state = self.state_before(site);
                    let Ok(proof) = self.guard(is_same, true, TrapReason::ReceiverType, state) else { break };
                    proof
                } else {
                    let [same, other] = self.fork(is_same, (share / remaining).clamp(RARE, 1.0 - RARE));
                    (self.block, rest) = (same, Some(other));
                    Some(self.anchor())
                };
                remaining = (remaining - share).max(RARE);
                let narrowed = self.narrow(receiver, Type::exactly(class), proof);
                matches.push(self.exit(Some(narrowed)));
            }
            if let Ok(Some(receiver)) = self.merge(&matches) {
                let mut site = CallSite { frequency: site.frequency * target.share(), ..site.clone() };
                site.args[0] = receiver;
                self.direct_call(&site, target.method, stage, exits);
            }
        }
        if let Some(block) = rest {
            self.block = block;
            self.cx.calls.side_paths.insert((site.state, site.callee));
            self.plain_call(&CallSite { frequency: site.frequency * remaining, ..site.clone() }, exits);
        }
    }
}
