//! Verifies a class before any of its code can run.

use cortado_classfile::verify::verify;

use super::ClassRef;
use crate::{JavaResult, Vm};

impl Vm {
    /// Verifies a class and its supertypes, unless they are trusted or have passed before.
    pub fn verify(&self, class: ClassRef) -> JavaResult<()> {
        if class.is_trusted() || class.verified.get() {
            return Ok(());
        }
        class.superclass.iter().chain(class.direct_interfaces).try_for_each(|&supertype| self.verify(supertype))?;
        let mut failure = None;
        let outcome = verify(class.class_file(), &mut |name| {
            let loaded =
                if name == class.class_file().name() { Ok(class) } else { self.load_class(class.loader, name) };
            let loaded = loaded.map_err(|thrown| failure = Some(thrown)).ok()?;
            loaded.ancestors().map(|ancestor| ancestor.get().file.as_deref()).collect()
        });
        outcome.map_err(|error| failure.unwrap_or_else(|| self.throw(error.java_class(), error.to_string())))?;
        class.verified.set(true);
        Ok(())
    }
}
