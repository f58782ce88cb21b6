//! References that survive a collection.

use std::cell::RefCell;
use std::fmt;
use std::rc::Rc;

use cortado_heap::Ref;

use crate::Vm;

/// Every collection looks at all of these, so what lasts as long as a class goes in a root slot instead.
#[derive(Default)]
pub(crate) struct Handles(RefCell<Table>);

#[derive(Default)]
struct Table {
    objects: Vec<Ref>,
    free: Vec<usize>,
}

impl Handles {
    #[inline]
    fn hold(self: &Rc<Self>, object: Ref) -> Obj {
        let mut table = self.0.borrow_mut();
        let index = table.free.pop().unwrap_or_else(|| {
            table.objects.push(Ref::NULL);
            table.objects.len() - 1
        });
        table.objects[index] = object;
        Obj { handles: self.clone(), index }
    }

    pub fn visit_roots(&self, visit: &mut dyn FnMut(&mut Ref)) {
        self.0.borrow_mut().objects.iter_mut().for_each(visit);
    }
}

/// An object, never null. The handle keeps it alive and follows it when it moves. Handles compare by identity.
pub struct Obj {
    handles: Rc<Handles>,
    index: usize,
}

impl Obj {
    /// Where the object is now.
    #[inline]
    pub(crate) fn raw(&self) -> Ref {
        self.handles.0.borrow().objects[self.index]
    }

    /// Whether a thread that is not running has it locked.
    pub(crate) fn is_held(&self) -> bool {
        self.raw().is_held()
    }
}

impl Clone for Obj {
    fn clone(&self) -> Self {
        self.handles.hold(self.raw())
    }
}

impl Drop for Obj {
    #[inline]
    fn drop(&mut self) {
        let mut table = self.handles.0.borrow_mut();
        table.objects[self.index] = Ref::NULL;
        table.free.push(self.index);
    }
}

impl PartialEq for Obj {
    fn eq(&self, other: &Self) -> bool {
        self.raw() == other.raw()
    }
}

impl fmt::Debug for Obj {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.raw().fmt(f)
    }
}

impl Vm {
    /// `None` for null.
    #[inline]
    pub(crate) fn handle(&self, object: Ref) -> Option<Obj> {
        object.non_null().map(|object| self.handles.hold(object))
    }
}
