//! The VM as the optimizer sees it.
//!
//! Every question is answered on the Java thread, between two bytecodes, so the answers need no locks. The compiler
//! thread sends its symbol table along with each question, and gets it back with the answer.

mod body;
mod symbols;

use std::cell::Cell;
use std::sync::mpsc::{self, TryRecvError};
use std::time::{Duration, Instant};

use cortado_ir::{ClassId, Constant, Element, FieldId, MethodId, ObjectId, Symbols};
use cortado_optimizer::Body;

pub(super) use symbols::{Answers, primitive_of};

use crate::threads::Remote;
use crate::{ClassRef, Vm};

/// An answer usually comes within this time. Not sleeping spares the Java thread a system call to wake us.
const SPIN: Duration = Duration::from_micros(40);

/// How the compiler reaches the VM.
pub(super) enum Line<'a> {
    Direct(&'a Vm),
    /// `wake_up_time` adds up how long the answers lay ready before this thread ran again.
    Remote {
        remote: &'a Remote,
        wake_up_time: &'a Cell<Duration>,
    },
}

/// What a compilation unwinds with when its VM has been dropped.
pub(super) struct VmGone;

impl Line<'_> {
    fn ask<T: Send + 'static>(
        &self,
        symbols: &mut Symbols,
        question: impl FnOnce(&mut Answers<'_>) -> T + Send + 'static,
    ) -> T {
        let (remote, wake_up_time) = match self {
            Self::Direct(vm) => return question(&mut Answers::new(vm, symbols)),
            Self::Remote { remote, wake_up_time } => (remote, wake_up_time),
        };
        let (mut lent, (sender, receiver)) = (std::mem::take(symbols), mpsc::sync_channel(1));
        remote.post(move |vm| {
            let answer = question(&mut Answers::new(vm, &mut lent));
            drop(sender.send((lent, answer, Instant::now())));
        });
        let start = Instant::now();
        let reply = loop {
            match receiver.try_recv() {
                Err(TryRecvError::Empty) if start.elapsed() < SPIN => std::hint::spin_loop(),
                Err(_) => break receiver.recv(),
                Ok(reply) => break Ok(reply),
            }
        };
        let Ok((returned, answer, sent)) = reply else { std::panic::resume_unwind(Box::new(VmGone)) };
        wake_up_time.set(wake_up_time.get() + sent.elapsed());
        *symbols = returned;
        answer
    }
}

impl cortado_optimizer::Vm for Line<'_> {
    fn body(&self, symbols: &mut Symbols, method: MethodId) -> Option<Body> {
        self.ask(symbols, move |it| it.body(it.method_ref(method)))
    }

    fn select(&self, symbols: &mut Symbols, class: ClassId, method: MethodId) -> Option<MethodId> {
        self.ask(symbols, move |it| Some(it.method(it.vm.select(it.class_ref(class), it.method_ref(method)).ok()?)))
    }

    fn unique_target(&self, symbols: &mut Symbols, class: ClassId, method: MethodId) -> Option<MethodId> {
        self.ask(symbols, move |it| Some(it.method(it.vm.unique_target(it.class_ref(class), it.method_ref(method))?)))
    }

    fn unique_class(&self, symbols: &mut Symbols, class: ClassId) -> Option<ClassId> {
        self.ask(symbols, move |it| Some(it.class(it.vm.unique_class(it.class_ref(class))?)))
    }

    fn instance_fields(&self, symbols: &mut Symbols, class: ClassId) -> Vec<FieldId> {
        self.ask(symbols, move |it| {
            it.class_ref(class).instance_fields().into_iter().map(|field| it.field(field)).collect()
        })
    }

    fn read_field(&self, symbols: &mut Symbols, object: ObjectId, field: FieldId) -> Option<Constant> {
        self.ask(symbols, move |it| {
            let (object, field) = (it.object_ref(object)?, it.field_ref(field));
            let has_field = !field.is_static() && object.is_instance_of(field.class);
            it.constant(has_field.then(|| it.vm.field_value(Some(&object), field))?)
        })
    }

    fn read_element(&self, symbols: &mut Symbols, array: ObjectId, index: u32) -> Option<Constant> {
        self.ask(symbols, move |it| {
            let array = it.object_ref(array).filter(|it| it.class().is_array() && (index as usize) < it.length())?;
            it.constant(it.vm.element_value(&array, index as usize))
        })
    }

    fn mirror(&self, symbols: &mut Symbols, class: ClassId) -> Option<ObjectId> {
        self.ask(symbols, move |it| it.mirror(it.class_ref(class)))
    }

    fn array_class(&self, symbols: &mut Symbols, element: Element, class: Option<ClassId>) -> Option<ClassId> {
        self.ask(symbols, move |it| {
            let component: ClassRef = match primitive_of(element) {
                None => it.class_ref(class?),
                primitive => it.vm.primitive_class(primitive),
            };
            Some(it.class(component.existing_array_class()?))
        })
    }

    fn library_class(&self, symbols: &mut Symbols, name: &str) -> Option<ClassId> {
        let name = name.to_owned();
        self.ask(symbols, move |it| {
            Some(it.class(it.vm.boot_loader().find_loaded(&name).filter(|class| class.is_initialised())?))
        })
    }

    fn stop_inlining(&self, symbols: &mut Symbols, class: ClassId) {
        self.ask(symbols, move |it| {
            it.vm.stop_inlining(it.class_ref(class), "compiled code allocates a child apart from it")
        });
    }

    fn array_base(&self, element: Element) -> u32 {
        cortado_heap::layout::array_base(element.size())
    }

    fn assign_selectors(&self, symbols: &mut Symbols, methods: &[MethodId]) {
        if methods.is_empty() {
            return;
        }
        let methods = methods.to_vec();
        self.ask(symbols, move |it| {
            for method in methods {
                it.symbols[method].selector = Some(it.vm.jit.dispatch.selector(it.method_ref(method)));
            }
        });
    }
}
