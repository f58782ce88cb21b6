//! Remarks: what a pass did or declined to do, where, and why.

use smallvec::SmallVec;

use super::ids::{ClassId, FieldId, MethodId, Position};
use super::trap::TrapReason;

macro_rules! reasons {
    ($($variant:ident = $name:literal, $verdict:ident, $message:literal;)*) => {
        super::named::named_enum! {
            /// Every decision that a pass can report. In a message, each `{}` stands for the remark's next detail.
            Reason { $(#[doc = $message] $variant = $name,)* }
        }

        impl Reason {
            /// Whether the optimisation was made, and not declined.
            pub const fn applied(self) -> bool {
                match self {
                    $(Self::$variant => reasons!(@$verdict),)*
                }
            }

            pub const fn template(self) -> &'static str {
                match self {
                    $(Self::$variant => $message,)*
                }
            }
        }
    };
    (@applied) => { true };
    (@declined) => { false };
}

reasons! {
    // Calls
    Inlined = "inlined", applied, "inlined {}";
    Intrinsic = "intrinsic", applied, "{} became a few instructions";
    RowsInLine = "rows-in-line", applied, "this {} and its rows are allocated in line, with no call";
    NeverMade = "never-made", applied, "the handler ignores the {} that this check throws, so none is made";
    NoBody = "no-body", declined, "{} has no bytecode that can be inlined";
    KeptOutOfLine = "kept-out-of-line", declined, "{} is marked never to be inlined";
    TooDeep = "too-deep", declined, "inlining {} would go over the limit of {} nested calls";
    Recursive = "recursive", declined, "{} is recursive, and has reached its limit of {} inlined copies";
    ExceptionConstructor = "exception-constructor", declined, "{} constructs an exception, which inlining cannot speed up";
    ColdCall = "cold-call", declined, "this call of {} seldom runs";
    CalleeTooLarge = "callee-too-large", declined, "{} is over the limit of {} bytes for a call this hot, at {}";
    CompiledLarge = "compiled-large", declined, "{} is already compiled, to more than the {} bytes that a call this hot may take in";
    CallerFull = "caller-full", declined, "no room to inline {}: the caller is near its limit of {} IR values";
    ExactReceiver = "exact-receiver", applied, "the receiver's exact class is known, so this calls {}";
    FinalMethod = "final-method", applied, "{} is final";
    UniqueTarget = "unique-target", applied, "{} is the only target among the loaded subtypes of {}";
    ProfiledReceiver = "profiled-receiver", applied, "{}% of receivers were {}, so a test for it leads to {}";
    ManyReceivers = "many-receivers", declined, "{} stays virtual: of {} or more receiver classes, too few can be inlined";
    UntakenBranch = "untaken-branch", applied, "one side of this branch has never run, and is an uncommon trap";
    OneClassSeen = "one-class-seen", applied, "this type test has seen only {}, and any other is an uncommon trap";

    // Values and checks
    FoldedField = "folded-field", applied, "{} is a constant";
    FoldedBranch = "folded-branch", applied, "this branch always goes the same way";
    ReusedValue = "reused-value", applied, "this value has been computed already";
    RedundantCheck = "redundant-check", applied, "an earlier test makes this {} needless";
    ThreadedJump = "threaded-jump", applied, "one path to this branch decides it, and now goes straight past it";
    RedundantBranch = "redundant-branch", applied, "an earlier test settles this branch";
    FrequentCase = "frequent-case", applied, "case {} is the most frequent, and is tested first";
    JumpTable = "jump-table", applied, "a table of {} entries picks the case";
    ConditionalMove = "conditional-move", applied, "this branch became a conditional move";
    PredictableBranch = "predictable-branch", declined, "this branch mostly goes one way, so it beats a conditional move";
    CostlySides = "costly-sides", declined, "running both sides of this branch would cost more than mispredicting it";
    CheaperProduct = "cheaper-product", applied, "multiplying by {} became a shift";
    CheaperQuotient = "cheaper-quotient", applied, "dividing by {} needs no division instruction";
    ExactReciprocal = "exact-reciprocal", applied, "this division became a multiplication by the exact reciprocal";
    UnusedAllocation = "unused-allocation", applied, "nothing uses this object, so it is not allocated";

    // Loops and code motion
    Hoisted = "hoisted", applied, "moved this `{}` ahead of the loop, which never changes its result";
    HoistedGuard = "hoisted-guard", applied, "this {} is made once, ahead of the loop";
    LoopWrites = "loop-writes", declined, "this load stays in the loop, because {} may write what it reads";
    ConditionalCheck = "conditional-check", declined, "this check stays in the loop, because only some iterations make it";
    LoopBetFailed = "loop-bet-failed", declined, "a check that was moved ahead of this loop has failed before";
    Sunk = "sunk", applied, "moved this `{}` to the path that uses it";
    WrittenBeforeUse = "written-before-use", declined, "this `{}` cannot wait for its use, because a write comes between";
    Factored = "factored", applied, "moved this `{}` ahead of the branch, because both sides need it";
    NotCounted = "not-counted", declined, "the loop has no int counter that takes constant steps towards a fixed limit";
    ColdLoop = "cold-loop", declined, "the loop seldom runs";
    FewIterations = "few-iterations", declined, "the loop turns only about {} times once it is entered";
    ManyIterations = "many-iterations", declined, "{} iterations are too many to write out";
    LargeLoop = "large-loop", declined, "the loop is over the limit of {} instructions";
    LargeTest = "large-test", declined, "the loop's test is over the limit of {} instructions";
    LoopHasHandler = "loop-has-handler", declined, "a call in the loop has an exception handler outside it";
    LoopCalls = "loop-calls", declined, "every iteration makes the call at {}";
    NoRoomForCopies = "no-room-for-copies", declined, "the method is too large for more copies of loops";
    MergedCounters = "merged-counters", applied, "counters that move in step share one variable";
    ClosedForm = "closed-form", applied, "the loop only counts, so its results are computed directly";
    CounterMayWrap = "counter-may-wrap", declined, "the loop only counts, but its counter might wrap round";
    StripMined = "strip-mined", applied, "the loop's long counter advances in strips that an int counts";
    ProvenByLoop = "proven-by-loop", applied, "the loop's range decides this test";
    CheckedAhead = "checked-ahead", applied, "this check is made once for the loop's whole range";
    UnsteadyIndex = "unsteady-index", declined, "this index does not move by a constant step within a fixed length";
    BoundedCount = "bounded-count", applied, "the loop needs no poll, because its count is small";
    WalksArray = "walks-array", applied, "the loop needs no poll, because it ends with the array that it walks";
    MayWait = "may-wait", declined, "the loop keeps its poll, because it calls or synchronises";
    MayRunLong = "may-run-long", declined, "the loop keeps its poll, because it is not known to be short";
    Unswitched = "unswitched", applied, "this test is made once, to choose between two copies of the loop";
    PeeledFirst = "peeled-first", applied, "the first iteration, a special case, runs ahead of the loop";
    PeeledChecks = "peeled-checks", applied, "the first iteration runs ahead of the loop, and makes checks for the rest";
    PeeledLast = "peeled-last", applied, "the last iteration, a special case, runs after a loop without this test";
    SplitAroundCase = "split-around-case", applied, "the iterations around this special case run without its test";
    SplitInTwo = "split-in-two", applied, "the iterations on each side of this test have a loop of their own";
    SplitAtCheck = "split-at-check", applied, "the iterations that are sure to pass this check run without it";
    UnrolledFully = "unrolled-fully", applied, "the loop's {} iterations are written out";
    Unrolled = "unrolled", applied, "the loop runs {} iterations for each test";
    Vectorized = "vectorized", applied, "the loop runs {} iterations at once, in 128-bit vectors";
    NoArrayWalk = "no-array-walk", declined, "the loop walks no array of primitives";
    NoVectorForm = "no-vector-form", declined, "the loop's `{}` has no vector form";
    CheckInLoop = "check-in-loop", declined, "the loop has a {} that cannot be made ahead of it";
    EarlyExit = "early-exit", declined, "the loop does more than search, and may end early at {}";
    ConditionalAccess = "conditional-access", declined, "only some iterations make the access at {}";
    ScatteredAccess = "scattered-access", declined, "the access at {} does not walk one array in step with the loop";
    OverlappingAccess = "overlapping-access", declined, "the access at {} may depend on a neighbouring iteration";
    CarriedValue = "carried-value", declined, "a value passes from each iteration to the next, and is no reduction";
    FloatReduction = "float-reduction", declined, "regrouping floating-point arithmetic would change its rounding";
    MixedChoice = "mixed-choice", declined, "the choice at {} compares values of another size than it chooses";
    Regrouped = "regrouped", applied, "{} terms are combined with each other before the running total";
    Rotated = "rotated", applied, "the loop's test is at its bottom";

    // Allocation and memory
    NeverAllocated = "never-allocated", applied, "this {} never escapes, so it is not allocated";
    AllocatedLate = "allocated-late", applied, "this object is allocated only on the path to {}, where {}";
    RemovedLock = "removed-lock", applied, "no other thread can reach this {}, so it is not locked";
    Escapes = "escapes", declined, "this object escapes at {}, where {}";
    LongArray = "long-array", declined, "this array's {} elements are over the limit of {} for registers";
    MustExist = "must-exist", declined, "this object stays on the heap, because {}";
    TangledFlow = "tangled-flow", declined, "this object stays on the heap, because the loops are too tangled to follow";
    SplitJoin = "split-join", applied, "the code from here on is copied for the paths on which an object is in registers";
    JoinKept = "join-kept", declined, "an object is allocated to reach this join, because {}";
    BlockMove = "block-move", applied, "{} is a block move, with no call";
    NotZeroed = "not-zeroed", applied, "this copy fills a new array, which is not zeroed first";
    CopiedByCall = "copied-by-call", declined, "{} is still called for {}";
    CopyConstructor = "copy-constructor", applied, "{} of this object's {} fields are copied from another, by a block move";
    PartialCopy = "partial-copy", declined, "only {} of this object's {} fields come from one of its class, so each is moved alone";
    RemovedTrace = "removed-trace", applied, "this {} is caught here, so its stack trace is not taken";
    BoxFromCache = "box-from-cache", applied, "this {} is needed, so it is taken from the cache or allocated in line";
    ForwardedLoad = "forwarded-load", applied, "{} is already known here, so it is not read";
    MovedLoad = "moved-load", applied, "{} is read only on the rarer paths where it is not already known";
    Reloaded = "reloaded", declined, "{} is read again, because {} may change it";
    DeadStore = "dead-store", applied, "this store to {} is overwritten before anything can see it";
    ObservedStore = "observed-store", declined, "this store to {} is overwritten, but {} may see it first";
    Promoted = "promoted", applied, "{} stays in a register, and is stored when the loop ends";
    StoredEachTime = "stored-each-time", declined, "{} is stored in each iteration, because {} may see it";
    InlinedChild = "inlined-child", applied, "the object in {} lies inside its container, so finding it takes no load";
    AllocatedAsGroup = "allocated-as-group", applied, "this {} is allocated together with its children";
    SeparateChild = "separate-child", declined, "the object in {} is not inlined, because {}";
    WrittenOnce = "written-once", applied, "{} has only ever been set by a constructor, so calls are taken to leave it alone";
    NoBarrier = "no-barrier", applied, "this store to {} is into a new object, so it needs no barrier";
}

/// Something that a remark's message names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Detail {
    Class(ClassId),
    Field(FieldId),
    Method(MethodId),
    /// Another place, such as where an object escapes.
    Position(Position),
    Trap(TrapReason),
    Number(i64),
    Text(&'static str),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Remark {
    /// The pass's name in `cortado passes`.
    pub pass: &'static str,
    pub position: Position,
    pub reason: Reason,
    pub details: SmallVec<[Detail; 2]>,
}
