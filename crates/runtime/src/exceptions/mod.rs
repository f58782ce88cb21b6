//! Java exceptions: raising them, finding their handlers, and the stack that they record.

mod raising;
mod stack;

pub(crate) use raising::Exceptions;

use crate::Thrown;

impl Thrown {
    /// Whether it is an instance of the boot loader's class with this name, such as `java/lang/Error`.
    pub fn is(&self, class_name: &str) -> bool {
        self.0.class().ancestors().any(|class| class.name == class_name && class.loader.is_boot())
    }
}
