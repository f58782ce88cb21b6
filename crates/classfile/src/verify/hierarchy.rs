//! Which types can stand for which. Classes are loaded only when their names do not settle the question.

use std::ptr;

use rustc_hash::FxHashMap;

use super::types::Type;
use super::{FIRST_WITH_FRAMES, LoadAncestry};
use crate::flags::{FieldFlags, MethodFlags};
use crate::read::{ClassFile, MemberRef};

pub(super) struct Hierarchy<'l, 'a> {
    class: &'a ClassFile,
    load: LoadAncestry<'l, 'a>,
    ancestries: FxHashMap<&'a str, Vec<&'a ClassFile>>,
    /// The first class that could not be loaded. Answers mean nothing from then on.
    pub missing: Option<String>,
}

impl<'l, 'a> Hierarchy<'l, 'a> {
    pub fn new(class: &'a ClassFile, load: LoadAncestry<'l, 'a>) -> Self {
        Self { class, load, ancestries: FxHashMap::default(), missing: None }
    }

    fn ancestry(&mut self, name: &'a str) -> &[&'a ClassFile] {
        self.ancestries.entry(name).or_insert_with(|| {
            let ancestry = if self.missing.is_none() { (self.load)(name) } else { None };
            ancestry.unwrap_or_else(|| {
                self.missing.get_or_insert_with(|| name.to_owned());
                Vec::new()
            })
        })
    }

    fn is_interface(&mut self, name: &'a str) -> bool {
        self.ancestry(name).first().is_some_and(|class| class.is_interface())
    }

    pub fn extends(&mut self, name: &'a str, ancestor: &'a str) -> bool {
        // A superclass of that name may be another loader's.
        let namesake = self.ancestry(name).iter().copied().find(|class| class.name() == ancestor);
        namesake.is_some_and(|namesake| self.ancestry(ancestor).first().is_some_and(|&meant| ptr::eq(meant, namesake)))
    }

    /// Whether its name means this very class here. It is no error if that means none.
    fn can_name(&mut self, class: &'a ClassFile) -> bool {
        let missing = self.missing.clone();
        let is_meant = self.ancestry(class.name()).first().is_some_and(|&meant| ptr::eq(meant, class));
        if std::mem::replace(&mut self.missing, missing).is_some() {
            self.ancestries.remove(class.name());
        }
        is_meant
    }

    /// Any object may stand for an interface. Calls through one check their receiver when they run.
    #[inline]
    pub fn is_assignable(&mut self, from: Type<'a>, to: Type<'a>) -> bool {
        from == to || to == Type::Top || self.is_subtype(from, to)
    }

    fn is_subtype(&mut self, from: Type<'a>, to: Type<'a>) -> bool {
        match (from, to) {
            (Type::Null, Type::Objects(..) | Type::Primitives(..)) => true,
            (Type::Objects(..) | Type::Primitives(..), Type::OBJECT) => true,
            (Type::Objects(from, 0), Type::Objects(to, 0)) => self.is_interface(to) || self.extends(from, to),
            (_, Type::Objects("java/lang/Cloneable" | "java/io/Serializable", 0)) => from.dimensions() > 0,
            // HotSpot lets an old class use an array as any interface.
            (_, Type::Objects(to, 0)) if self.class.version().major < FIRST_WITH_FRAMES => {
                from.dimensions() > 0 && self.is_interface(to)
            }
            _ => from.component().zip(to.component()).is_some_and(|(from, to)| self.is_assignable(from, to)),
        }
    }

    /// The most exact type that both can stand for.
    pub fn merge(&mut self, first: Type<'a>, second: Type<'a>) -> Type<'a> {
        let is_object = |value| matches!(value, Type::Null | Type::Objects(..) | Type::Primitives(..));
        match (first, second) {
            _ if first == second => first,
            _ if !is_object(first) || !is_object(second) => Type::Top,
            (Type::Null, other) | (other, Type::Null) => other,
            (Type::OBJECT, _) | (_, Type::OBJECT) => Type::OBJECT,
            (Type::Objects(first, 0), Type::Objects(second, 0)) => {
                let [firsts, seconds] = [first, second].map(|name| self.ancestry(name).to_vec());
                let common =
                    firsts.iter().rev().zip(seconds.iter().rev()).take_while(|(a, b)| ptr::eq(**a, **b)).count();
                let shared = firsts[firsts.len() - common..].iter().find(|class| self.can_name(class));
                shared.map_or(Type::OBJECT, |class| Type::Objects(class.name(), 0))
            }
            _ => {
                let components = first.component().zip(second.component());
                components.and_then(|(first, second)| self.merge(first, second).array()).unwrap_or(Type::OBJECT)
            }
        }
    }

    /// Whether it is a protected member of a superclass in another package, which only objects of this class may use.
    pub fn is_protected(&mut self, member: MemberRef<'a>) -> bool {
        let own = self.class.name();
        if member.class == own {
            return false;
        }
        let declares_protected = |class: &ClassFile| {
            if member.descriptor.starts_with('(') {
                let method = class.find_method(member.name, member.descriptor)?;
                Some(method.flags().contains(MethodFlags::PROTECTED))
            } else {
                Some(class.find_field(member.name, member.descriptor)?.flags().contains(FieldFlags::PROTECTED))
            }
        };
        let package = |name: &'a str| name.rsplit_once('/').map_or("", |(package, _)| package);
        let mut candidates = self.ancestry(own).iter().skip_while(|class| class.name() != member.class);
        let found = candidates.find_map(|&class| Some((class, declares_protected(class)?)));
        found.is_some_and(|(class, is_protected)| is_protected && package(class.name()) != package(own))
    }

    /// Like [`is_assignable`](Self::is_assignable) to this class, except that an interface gains nothing from `Object`.
    pub fn may_use_protected(&mut self, receiver: Type<'a>) -> bool {
        let is_loophole = self.class.is_interface() && receiver == Type::OBJECT;
        !is_loophole && self.is_assignable(receiver, Type::Objects(self.class.name(), 0))
    }
}
