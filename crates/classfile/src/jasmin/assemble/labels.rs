//! A method's named labels.

use rustc_hash::FxHashMap;

use super::error::Result;
use super::tokens::{Token, Tokens};
use crate::write::{CodeBuffer, Label};

#[derive(Default)]
pub(super) struct Labels<'s> {
    by_name: FxHashMap<&'s str, Label>,
    /// Each label's first mention, in order.
    mentions: Vec<(Label, Token<'s>)>,
}

impl<'s> Labels<'s> {
    pub fn get(&mut self, name: Token<'s>, code: &mut CodeBuffer) -> Label {
        *self.by_name.entry(name.text).or_insert_with(|| {
            let label = code.label();
            self.mentions.push((label, name));
            label
        })
    }

    pub fn parse(&mut self, tokens: &mut Tokens<'s>, code: &mut CodeBuffer) -> Result<Label> {
        Ok(self.get(tokens.operand("a label")?, code))
    }

    pub fn define(&mut self, name: Token<'s>, code: &mut CodeBuffer) -> Result<()> {
        let label = self.get(name, code);
        if code.position(label).is_some() {
            return Err(name.problem(format!("the label `{}` is defined twice", name.excerpt())));
        }
        code.bind(label);
        Ok(())
    }

    pub fn check_all_defined(&self, code: &CodeBuffer) -> Result<()> {
        match self.mentions.iter().find(|&&(label, _)| code.position(label).is_none()) {
            Some((_, name)) => Err(name.problem(format!("this method has no label `{}`", name.excerpt()))),
            None => Ok(()),
        }
    }
}
