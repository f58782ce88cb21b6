//! Lowers Cortado's IR through Cranelift to installed x86-64 code.
//!
//! ```text
//! Graph --plan--> --lower--> CLIF --Cranelift--> --tidy--> MachineCode --CodeMemory::install--> running code
//!                                                              |- Metadata: what each call out of the code needs
//!                                                              `- Dumps: the CLIF and an annotated listing
//! ```
//!
//! Cranelift only selects instructions and allocates registers. It knows nothing of references or
//! of deoptimisation: `lower` puts whatever the runtime must find into stack slots by hand.

pub mod abi;
mod compiler;
mod decode;
mod dump;
mod error;
mod lower;
mod machine_code;
mod memory;
pub mod metadata;
mod plan;
mod tidy;

pub use compiler::Compiler;
pub use dump::{Dumps, Line, Listing, Listings};
pub use error::{CompileError, MAX_FRAME_SIZE};
pub use lower::Target;
pub use machine_code::MachineCode;
pub use memory::{CodeMemory, InstallError, Installed};
