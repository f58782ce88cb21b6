//! Verifies a class before any of its code can run.

use cortado_classfile::verify::{Rejection, VerifyError, verify};

use super::ClassRef;
use crate::{JavaResult, Vm};

impl Vm {
    /// Verifies a class and its supertypes, unless they are trusted or have passed before.
    pub fn verify(&self, class: ClassRef) -> JavaResult<()> {
        if class.is_verified() {
            return Ok(());
        }
        self.check_code(class)?.map_err(|rejection| self.throw(rejection.java_class(), rejection.to_string()))?;
        class.verified.set(true);
        Ok(())
    }

    /// The verifier's verdict on a class, even a trusted one. It throws if a class that this needs cannot be linked.
    pub fn check_code(&self, class: ClassRef) -> JavaResult<Result<(), Box<Rejection>>> {
        self.check_stack()?;
        class.superclass.iter().chain(class.direct_interfaces).try_for_each(|&supertype| self.verify(supertype))?;
        let mut failure = None;
        let outcome = verify(class.class_file(), &mut |name| {
            let loaded =
                if name == class.class_file().name() { Ok(class) } else { self.load_class(class.loader, name) };
            let loaded = loaded.map_err(|thrown| failure = Some(thrown)).ok()?;
            loaded.ancestors().map(|ancestor| ancestor.get().file.as_deref()).collect()
        });
        match outcome {
            Ok(()) => Ok(Ok(())),
            Err(VerifyError::Rejected(rejection)) => Ok(Err(rejection)),
            Err(error) => Err(failure.unwrap_or_else(|| self.throw(error.java_class(), error.to_string()))),
        }
    }
}
