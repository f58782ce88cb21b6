//! The interpreter: a register machine over untagged words.
//!
//! A method is translated on its first call. Loads of locals and constants vanish into the ops that use them, a store
//! becomes the destination of the op before it, and a comparison joins its branch:
//!
//! ```text
//! iload_1; iload_2; iadd; istore_1        add     r1 = r1, r2
//! lload_3; lconst_0; lcmp; ifle done      branch  r3 <= 0, done
//! ```
//!
//! Each op holds the address of its handler, and each handler ends by jumping to the next.

mod body;
mod cursor;
mod entry;
mod frames;
mod handlers;
mod link;
mod op;
mod translate;

use std::cell::{Cell, RefCell};

use cortado_classfile::Bci;
use rustc_hash::FxHashMap;

pub(crate) use body::Body;
pub(crate) use entry::{Call, LoopExit, RebuiltFrame, Resumption};

use crate::{MethodRef, Obj, Perm, Thrown};

/// What the interpreter keeps in the VM.
#[derive(Default)]
pub(crate) struct Interpreter {
    /// The exception that is leaving an activation.
    escaping: Cell<Option<Thrown>>,
    /// The translations that deoptimised frames run.
    resumable: RefCell<FxHashMap<MethodRef, Perm<Body>>>,
    /// What each frame with unpaired locks holds, if anything, by its address.
    frame_locks: RefCell<FxHashMap<usize, Vec<Obj>>>,
    provisional: RefCell<Vec<link::ProvisionalOp>>,
    failed_call_sites: RefCell<FxHashMap<(MethodRef, Bci), Thrown>>,
}
