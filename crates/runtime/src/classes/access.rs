//! Who may use what (JVMS 5.4.4). Trusted classes may use anything.

use cortado_classfile::MethodFlags;

use super::{ClassRef, LinkError, Method};
use crate::{JavaResult, Vm};

/// The bits that field and method flags share.
pub(super) const PUBLIC: u16 = MethodFlags::PUBLIC.bits();
pub(super) const PRIVATE: u16 = MethodFlags::PRIVATE.bits();
pub(super) const PROTECTED: u16 = MethodFlags::PROTECTED.bits();
const STATIC: u16 = MethodFlags::STATIC.bits();

impl ClassRef {
    /// Whether both are in one run-time package.
    pub fn shares_package_with(self, other: ClassRef) -> bool {
        self.loader == other.loader && self.package() == other.package()
    }

    pub fn can_access(self, other: ClassRef) -> bool {
        self.is_trusted() || other.flags.bits() & PUBLIC != 0 || self.shares_package_with(other)
    }

    /// Whether it may use a member that `holder` declares with `flags`, by way of the class `named`. Nestmates count only
    /// once [`Vm::nest_host`] has been asked about both.
    pub(super) fn can_access_member(self, named: ClassRef, holder: ClassRef, flags: u16) -> bool {
        if self.is_trusted() || self == holder || flags & PUBLIC != 0 {
            return true;
        }
        if flags & PRIVATE != 0 {
            return self.nest_host.get().is_some_and(|host| holder.nest_host.get() == Some(host));
        }
        let related = flags & STATIC != 0 || named.is_subtype_of(self) || self.is_subtype_of(named);
        self.shares_package_with(holder) || flags & PROTECTED != 0 && self.is_subtype_of(holder) && related
    }
}

impl Method {
    /// Whether a method of the same name and type in `subclass` would override this one directly.
    pub(super) fn is_inherited_by(&self, subclass: ClassRef) -> bool {
        self.flags.bits() & (PUBLIC | PROTECTED) != 0 || !self.is_private() && self.class.shares_package_with(subclass)
    }
}

impl Vm {
    /// The part of the check on a class that depends on modules. Moves no object.
    pub(super) fn check_module_access(&self, from: ClassRef, target: ClassRef) -> Result<(), LinkError> {
        let refusal = (!from.is_trusted()).then(|| self.library.module_refusal(self, from, target)).flatten();
        refusal.map_or(Ok(()), |reason| Err(LinkError::InaccessibleModule(reason)))
    }

    /// A class whose claim to a nest fails is its own host, unless that was for want of stack or memory.
    pub fn nest_host(&self, class: ClassRef) -> JavaResult<ClassRef> {
        if let Some(&host) = class.nest_host.get() {
            return Ok(host);
        }
        let claimed = class.file.as_ref().and_then(|file| file.attributes().nest_host().ok().flatten());
        let admits = |host: &ClassRef| {
            let members = host.file.as_ref().and_then(|file| file.attributes().nest_members().ok());
            host.shares_package_with(class) && members.is_some_and(|members| members.contains(&class.name))
        };
        let host = claimed.map_or(Ok(None), |name| self.load_class_if_possible(class.loader, name))?.filter(admits);
        Ok(*class.nest_host.get_or_init(|| host.unwrap_or(class)))
    }
}
