//! Decides what to inline.
//!
//! The hotter a call is, the larger a callee it may take in. As the graph fills up, the allowance shrinks, so that
//! compile time goes to the calls that matter most.

use std::rc::Rc;

use cortado_ir::{Detail, Kind, MethodFlags, MethodId, Reason};

use super::{CallSite, Stage};
use crate::call_history::Refusal;
use crate::emit::Emitter;
use crate::method::Method;

/// A body of this many bytes is no larger than a call.
const TINY: u32 = 12;
/// A body of this many bytes is inlined as soon as it is met, unless the call is cold.
const SMALL: u32 = 35;
/// The most bytes of bytecode that a call may take in, by the least frequency that it must have.
const ALLOWANCES: [(f32, u32); 4] = [(4.0, 600), (0.2, 325), (0.04, 100), (0.005, SMALL)];
/// The number of IR values at which only small callees are still inlined.
const FULL_GRAPH: usize = 4_500;
/// The number at which nothing is.
const LARGEST_GRAPH: usize = 10_000;
/// The least frequency at which an exception's constructor is inlined.
const FREQUENT_THROW: f32 = 0.04;
const DEEPEST: usize = 24;
/// Method handles are made of many thin layers.
const DEEPEST_FORCED: usize = 64;
/// A recursive method is unrolled while its copies come to no more than this many bytes on any one path.
const RECURSION_BYTES: u32 = 130;
const MOST_RECURSIVE_COPIES: u32 = 2;

/// The most machine code that a callee may already have been compiled to, for each byte of the allowance.
const COMPILED_BYTES_PER_BYTE: u32 = 12;
/// A callee is not even looked at if so large a share of it would have to be cold.
const LEAST_WARM_SHARE: u32 = 3;

impl Emitter<'_, '_> {
    /// The callee, if it should be inlined here.
    pub(super) fn inlinable(&mut self, site: &CallSite, target: MethodId, stage: Stage) -> Option<Rc<Method>> {
        if !self.cx.optimizes("inline") {
            return None;
        }
        let verdict = self.judge(site, target, stage);
        if let Err((reason, limit)) = verdict {
            let size = self.graph.symbols[target].code_size;
            let details = [Detail::Method(target), Detail::Number(limit.into()), Detail::Number(size.into())];
            self.refuse(site, Refusal { reason, details });
        }
        verdict.ok()
    }

    pub(super) fn refuse(&mut self, site: &CallSite, refusal: Refusal) {
        if self.cx.request.remarks {
            self.cx.calls.refusals.insert((self.position, site.callee), refusal);
        }
    }

    /// An error gives the reason, and the limit that applied.
    fn judge(&mut self, site: &CallSite, target: MethodId, stage: Stage) -> Result<Rc<Method>, (Reason, u32)> {
        let graph = &*self.graph;
        let (flags, size) = (graph.symbols[target].flags, graph.symbols[target].code_size);
        let is_forced = flags.contains(MethodFlags::FORCE_INLINE);
        let deepest = if is_forced { DEEPEST_FORCED } else { DEEPEST };
        let copies = graph.inlining_chain(self.position).filter(|&at| graph.method_at(at) == target).count() as u32;
        let require = |holds: bool, reason, limit: u32| if holds { Ok(()) } else { Err((reason, limit)) };
        require(size > 0, Reason::NoBody, 0)?;
        require(!flags.contains(MethodFlags::DONT_INLINE), Reason::KeptOutOfLine, 0)?;
        require(graph.inlining_chain(self.position).count() <= deepest, Reason::TooDeep, deepest as u32)?;
        require(graph.values.len() < LARGEST_GRAPH, Reason::CallerFull, LARGEST_GRAPH as u32)?;
        if is_forced && copies <= MOST_RECURSIVE_COPIES {
            return self.analysed(target);
        }
        let most_copies = (RECURSION_BYTES / size).min(MOST_RECURSIVE_COPIES);
        require(copies <= most_copies && (copies == 0 || stage == Stage::Inlining), Reason::Recursive, most_copies)?;
        require(
            site.frequency >= FREQUENT_THROW || !self.constructs_exception(target),
            Reason::ExceptionConstructor,
            0,
        )?;

        let allowance = ALLOWANCES.iter().find(|row| site.frequency >= row.0).map_or(TINY, |row| row.1);
        require(size <= TINY || allowance > TINY, Reason::ColdCall, TINY)?;
        if size <= SMALL {
            return self.analysed(target);
        }
        let allowance = if self.has_telling_argument(site) { allowance * 3 / 2 } else { allowance };
        require(size <= allowance * LEAST_WARM_SHARE && stage == Stage::Inlining, Reason::CalleeTooLarge, allowance)?;
        let full = FULL_GRAPH as u32;
        let affordable = allowance * full.saturating_sub(graph.values.len() as u32) * 2 / full;
        require(size <= affordable * LEAST_WARM_SHARE, Reason::CallerFull, full)?;
        let body = self.cx.body(&mut self.graph.symbols, target).ok_or((Reason::NoBody, 0))?;
        let most_code = allowance * COMPILED_BYTES_PER_BYTE;
        require(body.compiled_size <= most_code, Reason::CompiledLarge, most_code)?;
        let method = self.analysed(target)?;
        require(method.warm_size <= allowance, Reason::CalleeTooLarge, allowance)?;
        require(method.warm_size <= affordable, Reason::CallerFull, full)?;
        Ok(method)
    }

    /// Whether an argument is a new object, which inlining may remove, or a constant one, which may fold the callee.
    fn has_telling_argument(&self, site: &CallSite) -> bool {
        let graph = &*self.graph;
        let mut objects =
            site.args.iter().map(|&arg| graph.unnarrowed(arg)).filter(|&arg| graph.kind(arg) == Kind::Ref);
        objects.any(|object| graph.effects(object).allocates() || graph.as_constant(object).is_some())
    }

    /// Filling in a stack trace dwarfs whatever inlining could save, unless escape analysis then removes it.
    fn constructs_exception(&self, target: MethodId) -> bool {
        let symbols = &self.graph.symbols;
        let is_throwable = |class| &*symbols.classes[class].name == "java/lang/Throwable";
        &*symbols[target].name == "<init>" && symbols.ancestors(symbols[target].holder).any(is_throwable)
    }

    fn analysed(&mut self, target: MethodId) -> Result<Rc<Method>, (Reason, u32)> {
        if let Some(known) = self.cx.calls.methods.get(&target) {
            return known.clone().ok_or((Reason::NoBody, 0));
        }
        let body = self.cx.body(&mut self.graph.symbols, target);
        let method = body.and_then(|body| Method::new(target, body, None).ok()).map(Rc::new);
        self.cx.calls.methods.insert(target, method.clone());
        method.ok_or((Reason::NoBody, 0))
    }
}
