//! Runs several iterations of a counted loop over arrays at once, in the lanes of 128-bit vectors.
//!
//! ```text
//! before                                  after
//! for (; i < n; i++)                      for (; i < n - 3; i += 4) sums += a[i..i + 4] ^ splat(k)
//!   sum += a[i] ^ k                       sum = reduce add sums
//!                                         for (; i < n; i++) sum += a[i] ^ k
//! ```
//!
//! The vector code is a front loop. `recipe` says what it computes, `overlap` when reordering the accesses is safe, and
//! `emit` builds it. Integer sums, products, minima, maxima and bitwise folds may be regrouped, and so may a hash like
//! `h * 31 + x`. Floating-point ones may not, because rounding would differ. A branch becomes a choice in each lane if
//! its sides only compute. A search skips the vectors in which no lane would leave, and the scalar loop finds the one that
//! does. A loop with a guard that cannot be checked ahead, a call or a poll stays scalar.

mod emit;
mod overlap;
mod recipe;
mod reduction;

use cortado_ir::{Detail, Graph, Reason};

use super::analysis::{Body, Counted, Verdict};
use super::edit::{Gate, Stretch, leave_remainder, transform_innermost};
use crate::context::Context;
use overlap::Hazard;
use recipe::Recipe;

const LARGEST_LOOP: u32 = 80;
/// How many vectors of each value a turn of the main loop works on, if the body is small enough.
const VECTORS_PER_TURN: i64 = 4;
/// The most vector instructions that copying may bring a turn to.
const LARGEST_TURN: i64 = 64;
/// A vector loop should turn at least this often.
const LEAST_TURNS: f32 = 2.0;
/// A shorter loop often reads what single stores have only just written, and a vector load must wait for those.
const LEAST_TRIPS: f32 = 12.0;

struct Plan {
    counted: Counted,
    stretch: Stretch,
    recipe: Recipe,
    hazards: Vec<Hazard>,
}

pub fn run(graph: &mut Graph, cx: &mut Context<'_>) -> bool {
    transform_innermost(graph, cx, plan, apply)
}

fn plan(graph: &Graph, _: &Context<'_>, body: &Body<'_>) -> Verdict<Plan> {
    let counted = Counted::of(graph, body)?;
    body.worth_copying(graph, LARGEST_LOOP, 0.0)?;
    let stretch = Stretch::of_all_tests(graph, body, &counted);
    let recipe = Recipe::of(graph, body, &stretch)?;
    let hazards = overlap::hazards(graph, body, &recipe)?;
    body.turns_at_least(LEAST_TRIPS.max(LEAST_TURNS * recipe.width as f32))?;
    Ok(Plan { counted, stretch, recipe, hazards })
}

fn apply(graph: &mut Graph, cx: &mut Context<'_>, body: &Body<'_>, Plan { counted, stretch, recipe, hazards }: Plan) {
    let width = recipe.width;
    let affordable = (VECTORS_PER_TURN / recipe.most_parts()).min(LARGEST_TURN / recipe.size());
    let copies = 1 << affordable.min((body.trips / LEAST_TURNS) as i64 / width).max(1).ilog2();

    let mut gate = Gate::open(graph, cx, body);
    let scalar = gate.new_join();
    for hazard in &hazards {
        let is_safe = hazard.check(&mut gate, width);
        gate.bypass_unless(is_safe, scalar);
    }
    emit::vector_loop(&mut gate, &stretch, &recipe, copies, body.trips / (copies * width) as f32);
    if copies > 1 {
        emit::vector_loop(&mut gate, &stretch, &recipe, 1, copies as f32 / 2.0);
    }
    gate.join(scalar);
    gate.close();
    leave_remainder(graph, body, counted.test, width as f32 / 2.0);
    cx.remark(graph, body.position, Reason::Vectorized, &[Detail::Number(width)]);
}
