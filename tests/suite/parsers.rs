//! The targets of `cargo fuzz`, on a fixed set of damaged inputs. `docs/fuzzing.md` says how to run them for longer.

#[path = "../parsers/targets.rs"]
mod targets;

use std::panic;

use fastrand::Rng;
use targets::Target;

use crate::plan::{Outcome, Plan};
use crate::support::{cache, project};

const INPUTS: usize = 5000;

pub fn add_to(plan: &mut Plan) {
    for target in [targets::CLASS_FILE, targets::JASMIN, targets::JAR, targets::IR] {
        plan.add(format!("parsers::{}", target.name), move || damage_causes_no_panic(&target));
    }
}

fn damage_causes_no_panic(target: &Target) -> Outcome {
    let (seeds, mut rng) = ((target.seeds)(&project("")), Rng::with_seed(1));
    let damaged = std::iter::repeat_with(|| {
        let [mut input, donor] = [(); 2].map(|()| rng.choice(&seeds).expect("there are seeds").clone());
        (0..rng.u32(1..3)).for_each(|_| damage(&mut input, &donor, &mut rng));
        input
    });
    let mut accepted = 0;
    for (index, input) in seeds.iter().cloned().chain(damaged.take(INPUTS)).enumerate() {
        let Ok(is_accepted) = panic::catch_unwind(|| (target.examine)(&input)) else {
            let path = cache("parsers").join(target.name);
            std::fs::write(&path, input)?;
            return Err(format!("the input is in {}", path.display()).into());
        };
        accepted += usize::from(is_accepted && index >= seeds.len());
    }
    assert!((INPUTS / 100..INPUTS).contains(&accepted), "{accepted} damaged inputs were accepted");
    Ok(())
}

fn damage(input: &mut Vec<u8>, donor: &[u8], rng: &mut Rng) {
    let mut piece_of = |bytes: &[u8]| {
        let start = rng.usize(..=bytes.len());
        start..bytes.len().min(start + rng.usize(1..24))
    };
    let (place, gift) = (piece_of(input), &donor[piece_of(donor)]);
    match (rng.u8(..6), input.get_mut(place.start)) {
        (0, Some(byte)) => *byte = rng.u8(..),
        (1, Some(byte)) => *byte = byte.wrapping_add_signed(rng.i8(-2..=2)),
        (2, Some(byte)) => *byte ^= 1 << rng.u8(..8),
        (3, _) => drop(input.drain(place)),
        (4, _) => drop(input.splice(place, gift.iter().copied())),
        _ => drop(input.splice(place.start..place.start, gift.iter().copied())),
    }
}
