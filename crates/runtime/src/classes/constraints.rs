//! Loader constraints (JVMS 5.3.4). The verifier compares classes by name, so where a value passes between the classes of
//! two loaders, both must mean the same class by each name in its type.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{ClassRef, LinkError, LoaderRef};
use crate::Vm;

/// For each name, the set that each constrained loader is in.
#[derive(Default)]
pub(super) struct Constraints(RefCell<FxHashMap<&'static str, Agreements>>);

type Agreements = FxHashMap<LoaderRef, Rc<RefCell<Agreement>>>;

/// Loaders that must agree on a name.
struct Agreement {
    loaders: Vec<LoaderRef>,
    /// What it means, once one of them has loaded it.
    class: Option<ClassRef>,
}

impl Constraints {
    fn agreement(&self, loader: LoaderRef, name: &str) -> Option<Rc<RefCell<Agreement>>> {
        self.0.borrow().get(name)?.get(&loader).cloned()
    }

    /// `loader` now has this class, which [`Vm::check_constraints`] has allowed.
    pub fn settle(&self, loader: LoaderRef, class: ClassRef) {
        self.agreement(loader, class.name).inspect(|agreement| agreement.borrow_mut().class = Some(class));
    }

    /// The error is one of two classes that the loaders already mean by the name.
    fn join(&self, name: &'static str, loaders: [LoaderRef; 2]) -> Result<(), ClassRef> {
        let mut by_name = self.0.borrow_mut();
        let by_loader = by_name.entry(name).or_default();
        let mut sets = loaders.map(|loader| {
            let alone = || Rc::new(RefCell::new(Agreement { loaders: vec![loader], class: loader.find_loaded(name) }));
            by_loader.entry(loader).or_insert_with(alone).clone()
        });
        if Rc::ptr_eq(&sets[0], &sets[1]) {
            return Ok(());
        }
        if let [Some(first), Some(second)] = sets.each_ref().map(|set| set.borrow().class)
            && first != second
        {
            return Err(first);
        }
        // Moving the smaller set keeps the cost of thousands of loaders near linear.
        sets.sort_by_key(|set| set.borrow().loaders.len());
        let (smaller, mut larger) = (sets[0].borrow(), sets[1].borrow_mut());
        by_loader.extend(smaller.loaders.iter().map(|&loader| (loader, sets[1].clone())));
        larger.loaders.extend(&smaller.loaders);
        larger.class = larger.class.or(smaller.class);
        Ok(())
    }
}

/// The class names in a field or method descriptor, apart from those that only the library can define.
fn contested_names(mut descriptor: &'static str) -> impl Iterator<Item = &'static str> {
    let names = std::iter::from_fn(move || {
        let (name, rest) = descriptor.split_once('L')?.1.split_once(';')?;
        descriptor = rest;
        Some(name)
    });
    names.filter(|name| !name.starts_with("java/"))
}

impl Vm {
    /// Binds the loaders of two classes that share a member with this descriptor. Moves no object.
    pub(super) fn constrain(&self, a: ClassRef, b: ClassRef, descriptor: &'static str) -> Result<(), LinkError> {
        if a.loader == b.loader {
            return Ok(());
        }
        let join = |name| self.classes.constraints.join(name, [a.loader, b.loader]);
        contested_names(descriptor).try_for_each(join).map_err(LinkError::LoadersDisagree)
    }

    /// Whether `loader` may come to mean `class` by `name`. With no class, it is about to define one.
    pub(super) fn check_constraints(
        &self,
        loader: LoaderRef,
        name: &str,
        class: Option<ClassRef>,
    ) -> Result<(), LinkError> {
        let agreed = self.classes.constraints.agreement(loader, name).and_then(|agreement| agreement.borrow().class);
        let other = agreed.filter(|&other| Some(other) != class);
        other.map_or(Ok(()), |other| Err(LinkError::LoadersDisagree(other)))
    }
}
