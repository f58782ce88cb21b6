//! Loader constraints (JVMS 5.3.4). The verifier compares classes by name, so where a value passes between the classes of
//! two loaders, both must mean the same class by each name in its type.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::{ClassRef, LinkError, LoaderRef};
use crate::Vm;

/// For each name, the sets of loaders that must agree on it.
#[derive(Default)]
pub(super) struct Constraints(RefCell<FxHashMap<&'static str, Vec<Vec<LoaderRef>>>>);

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
        let mut by_name = self.classes.constraints.0.borrow_mut();
        for name in contested_names(descriptor) {
            let sets = by_name.entry(name).or_default();
            let is_involved = |set: &Vec<LoaderRef>| set.contains(&a.loader) || set.contains(&b.loader);
            let mut joined: Vec<_> = sets.iter().filter(|set| is_involved(set)).flatten().copied().collect();
            let newcomers: Vec<_> =
                [a.loader, b.loader].into_iter().filter(|loader| !joined.contains(loader)).collect();
            joined.extend(newcomers);
            let mut loaded = joined.iter().filter_map(|loader| loader.find_loaded(name));
            if let Some(first) = loaded.next()
                && loaded.any(|other| other != first)
            {
                return Err(LinkError::LoadersDisagree(first));
            }
            sets.retain(|set| !is_involved(set));
            sets.push(joined);
        }
        Ok(())
    }

    /// Whether `loader` may come to mean `class` by `name`. With no class, it is about to define one.
    pub(super) fn check_constraints(
        &self,
        loader: LoaderRef,
        name: &str,
        class: Option<ClassRef>,
    ) -> Result<(), LinkError> {
        let by_name = self.classes.constraints.0.borrow();
        let partners = by_name.get(name).into_iter().flatten().filter(|set| set.contains(&loader)).flatten();
        let other = partners.filter_map(|partner| partner.find_loaded(name)).find(|&other| Some(other) != class);
        other.map_or(Ok(()), |other| Err(LinkError::LoadersDisagree(other)))
    }
}
