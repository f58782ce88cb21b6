//! Side tables computed from a graph. Each describes the graph as it was: compute it again after changing what it describes.

mod cfg;
mod dominators;
mod frequency;
mod loops;
mod uses;

pub use cfg::{Cfg, Incoming};
pub use dominators::Dominators;
pub use frequency::update_frequencies;
pub use loops::{Loop, LoopId, Loops};
pub use uses::{Placement, User, Uses};
