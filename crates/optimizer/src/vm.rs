//! All that the optimizer can ask of the running VM.
//!
//! The VM answers with ids, and adds an entry to the [`Symbols`] for each id that is new. It never loads or initialises a
//! class to answer. Any call may be a round trip to the Java thread, so [`Vm::body`] says all there is about a method.

use std::sync::{Arc, LazyLock};

use cortado_classfile::ClassFile;
use cortado_ir::{ClassId, Constant, Element, FieldId, MethodId, ObjectId, Symbols, TrapSet};
use smallvec::SmallVec;

pub trait Vm {
    /// A method's bytecode, with its resolutions and profile. None if it is native or abstract.
    fn body(&self, symbols: &mut Symbols, method: MethodId) -> Option<Body>;

    /// What a virtual or interface call of `method` runs on an instance of exactly `class`. None if the call would throw.
    fn select(&self, symbols: &mut Symbols, class: ClassId, method: MethodId) -> Option<MethodId>;

    /// The answer that makes [`cortado_ir::Assumption::UniqueTarget`] true now, if there is one.
    fn unique_target(&self, symbols: &mut Symbols, class: ClassId, method: MethodId) -> Option<MethodId>;

    /// The answer that makes [`cortado_ir::Assumption::UniqueClass`] true now, if there is one.
    fn unique_class(&self, symbols: &mut Symbols, class: ClassId) -> Option<ClassId>;

    /// Every instance field of the class, inherited and hidden ones too, in order of offset.
    fn instance_fields(&self, symbols: &mut Symbols, class: ClassId) -> Vec<FieldId>;

    /// What an instance field of a constant object holds now. None if the object has no such field.
    fn read_field(&self, symbols: &mut Symbols, object: ObjectId, field: FieldId) -> Option<Constant>;

    /// What an element of a constant array holds now. None if there is no such element.
    fn read_element(&self, symbols: &mut Symbols, array: ObjectId, index: u32) -> Option<Constant>;

    /// The class's `java.lang.Class`, if it has been made.
    fn mirror(&self, symbols: &mut Symbols, class: ClassId) -> Option<ObjectId>;

    /// The class of arrays of a primitive or, for [`Element::Ref`], of `class`. None if it has not been made.
    fn array_class(&self, symbols: &mut Symbols, element: Element, class: Option<ClassId>) -> Option<ClassId>;

    /// A class of the class library, by a name like `java/lang/Integer`, if it is initialised.
    fn library_class(&self, symbols: &mut Symbols, name: &str) -> Option<ClassId>;

    /// The offset of the first element of an array.
    fn array_base(&self, element: Element) -> u32;

    /// Makes [`cortado_ir::Assumption::Inlined`] untrue, because compiled code cannot keep the class's groups whole.
    fn stop_inlining(&self, symbols: &mut Symbols, class: ClassId);

    /// Sets the `selector` of each method.
    fn assign_selectors(&self, symbols: &mut Symbols, methods: &[MethodId]);
}

/// A method as the VM knows it at one moment.
#[derive(Clone)]
pub struct Body {
    pub class: Arc<ClassFile>,
    /// The method's index among those of its class file.
    pub index: usize,
    pub invocations: u32,
    /// How many bytes of machine code it has been compiled to, with all that it inlined. Zero if it has not been.
    pub compiled_size: u32,
    /// Where baseline code counts invocations, for [`cortado_ir::Op::CountHeat`].
    pub invocation_counter: u64,
    /// Where baseline code counts the iterations of all the method's loops, likewise.
    pub loop_counter: u64,
    /// The declared class of each parameter, without the receiver. None for a primitive, or a class that is not loaded.
    pub parameter_classes: Vec<Option<ClassId>>,
    /// The class that each entry of the exception table catches. None if it catches all, or the class is not resolved.
    pub catch_classes: Vec<Option<ClassId>>,
    /// For a static synchronized method, the `java.lang.Class` that it locks.
    pub class_lock: Option<ObjectId>,
    /// In order of bci. A bytecode with no link, profile or past trap may be left out.
    pub sites: Vec<Site>,
}

impl Body {
    /// How often a call runs for each entry to the method. With no profile, once.
    pub fn calls_per_invocation(&self, call: &Site) -> f32 {
        let count = call.receivers.as_ref().map(|seen| seen.total()).or(call.counts.first().map(|&count| count.into()));
        count.filter(|_| self.invocations > 0).map_or(1.0, |count| count as f32 / self.invocations as f32)
    }

    pub fn site(&self, bci: u32) -> &Site {
        static NOTHING: LazyLock<Site> = LazyLock::new(|| Site::new(0));
        self.sites.binary_search_by_key(&bci, |site| site.bci).map_or(&NOTHING, |index| &self.sites[index])
    }
}

/// What is known about one bytecode.
#[derive(Clone, Debug)]
pub struct Site {
    pub bci: u32,
    pub link: Link,
    /// The bets that have failed here. [`cortado_ir::TrapReason::Exception`] means that an exception has come out of this
    /// call or `athrow`, into a handler or a synchronized method's exit.
    pub traps: TrapSet,
    /// For a conditional branch, taken then not taken. For a switch, each case in the bytecode's order, then the default.
    /// For a call, how often it ran.
    pub counts: SmallVec<[u32; 2]>,
    /// The address of the first of those `u32` counters, which follow each other. Zero if there are none.
    pub counters: u64,
    /// For a virtual or interface call, a `checkcast` or an `instanceof`.
    pub receivers: Option<Box<Receivers>>,
}

impl Site {
    pub fn new(bci: u32) -> Site {
        let counts = SmallVec::new();
        Site { bci, link: Link::Unresolved, traps: TrapSet(0), counts, counters: 0, receivers: None }
    }
}

/// What a bytecode's symbolic reference resolved to.
#[derive(Clone, Copy, Debug)]
pub enum Link {
    /// It has none, or only the interpreter can go on: the reference is not resolved, resolving it fails, or the bytecode
    /// would initialise a class.
    Unresolved,
    /// For `new`, `checkcast` and `instanceof`, the class named. For `newarray`, `anewarray` and `multianewarray`, the
    /// class of the array made.
    Class(ClassId),
    /// For `ldc` in all its forms, numbers too.
    Constant(Constant),
    Field {
        field: FieldId,
        /// For a static field that is final or stable, and whose class is fully initialised, what it holds.
        value: Option<Constant>,
    },
    /// For every `invoke`. A linked `invokedynamic` or signature-polymorphic call is a bound call of a static method whose
    /// parameters are what the bytecode pops.
    Call {
        method: MethodId,
        /// Whether `method` is what runs, whatever the receiver.
        bound: bool,
        /// The class or interface that the bytecode names. For a bound call, any.
        class: ClassId,
        /// The declared class of the result, if it is a reference and the class is loaded.
        result: Option<ClassId>,
    },
}

/// The classes that a site has seen.
#[derive(Clone, Debug, Default)]
pub struct Receivers {
    /// In any order.
    pub rows: Vec<(ClassId, u32)>,
    /// How many receivers found no free row.
    pub others: u32,
    pub null_seen: bool,
    /// For [`cortado_ir::Op::CountReceiver`].
    pub address: u64,
}

impl Receivers {
    /// How many objects were seen.
    pub fn total(&self) -> u64 {
        self.rows.iter().map(|&(_, count)| u64::from(count)).sum::<u64>() + u64::from(self.others)
    }
}
