//! The data of the IR.

mod arithmetic;
mod assumption;
mod body;
mod edit;
mod effects;
mod ids;
mod kernel;
mod leaf;
mod named;
mod op;
mod remark;
mod state;
mod symbols;
mod trap;
mod types;

pub use arithmetic::*;
pub use assumption::*;
pub use body::*;
pub use effects::*;
pub use ids::*;
pub use kernel::*;
pub use leaf::*;
pub use op::*;
pub use remark::*;
pub use state::*;
pub use symbols::*;
pub use trap::*;
pub use types::*;
