//! Parses one instruction, by the operand format that the opcode table gives it.

use rustc_hash::FxHashSet;

use super::constants::Parser;
use super::error::{Problem, Result};
use super::labels::Labels;
use super::tokens::{Token, Tokens};
use crate::bytecode::{Format, InvokeKind, Opcode};
use crate::descriptor::Primitive;
use crate::read::Version;
use crate::write::{Label, MethodBuilder};

/// Reserved for debuggers. No class that contains it verifies.
const BREAKPOINT: u8 = 202;

/// What parsing a method's body needs.
pub(super) struct CodeParser<'p, 'c, 's> {
    pub tokens: &'p mut Tokens<'s>,
    pub version: &'p mut Version,
    pub method: &'p mut MethodBuilder<'c>,
    pub labels: Labels<'s>,
}

impl<'s> CodeParser<'_, '_, 's> {
    pub fn parser(&mut self) -> Parser<'_, 's> {
        Parser { tokens: self.tokens, pool: self.method.pool, version: self.version }
    }

    pub fn label(&mut self) -> Result<Label> {
        self.labels.parse(self.tokens, &mut self.method.body.code)
    }

    pub fn instruction(&mut self, mnemonic: Token<'s>) -> Result<()> {
        let opcode = match mnemonic.text {
            "invokenonvirtual" => Opcode::Invokespecial,
            "int2byte" => Opcode::I2b,
            "int2char" => Opcode::I2c,
            "int2short" => Opcode::I2s,
            "ret_w" => Opcode::Ret,
            // The prefix is added wherever an operand needs it.
            "wide" => return Ok(()),
            "breakpoint" => {
                self.method.bytes(&[BREAKPOINT]);
                return Ok(());
            }
            text => Opcode::from_mnemonic(text).ok_or_else(|| unknown_instruction(mnemonic))?,
        };
        self.operands(opcode)
    }

    fn operands(&mut self, opcode: Opcode) -> Result<()> {
        const LOCAL: &str = "a local's number (0 to 65535)";
        match opcode.format() {
            Format::None => self.method.op(opcode),
            Format::Byte => {
                self.method.bytes(&[opcode as u8, self.tokens.integer::<i8>("a byte (-128 to 127)")? as u8])
            }
            Format::Short => {
                self.method.op_with_index(opcode, self.tokens.integer::<i16>("a short (-32768 to 32767)")? as u16)
            }
            Format::Local => self.method.op_with_local(opcode, self.tokens.integer(LOCAL)?),
            Format::LocalAndAmount => {
                self.method.increment(self.tokens.integer(LOCAL)?, self.tokens.integer("an amount (-32768 to 32767)")?)
            }
            Format::NarrowConstant => {
                let index = self.parser().loadable(1)?;
                self.method.ldc(index)
            }
            Format::Constant => {
                let index = self.parser().loadable(if opcode == Opcode::Ldc2W { 2 } else { 1 })?;
                self.method.op_with_index(opcode, index)
            }
            Format::Class => self.method.class(opcode, &self.tokens.class_name()?),
            Format::ClassAndDimensions => {
                self.method.class(opcode, &self.tokens.class_name()?);
                self.method.bytes(&[self.tokens.integer("a number of dimensions (1 to 255)")?])
            }
            Format::Field => self.method.field(opcode, self.tokens.field_ref()?.as_ref()),
            Format::Method => {
                let callee = self.tokens.method_ref()?;
                if callee.is_interface {
                    self.parser().needs_version(52);
                }
                let index = self.method.pool.method(callee.as_ref());
                self.method.op_with_index(opcode, index)
            }
            Format::InterfaceMethod => match self.tokens.method_ref()? {
                callee if self.tokens.at_line_end() => self.method.invoke(InvokeKind::Interface, callee.as_ref()),
                callee => {
                    self.method.invoke_interface(callee.as_ref(), self.tokens.integer("a count of argument words")?)
                }
            },
            Format::CallSite => {
                let index = self.parser().call_site()?;
                self.method.invoke_dynamic(index)
            }
            Format::Primitive => {
                let name = self.tokens.next()?;
                let element = Primitive::from_name(name.text);
                self.method.new_primitive_array(element.ok_or_else(|| name.expected("a primitive type, like `int`"))?)
            }
            Format::Branch | Format::WideBranch => {
                let target = self.label()?;
                self.method.jump(opcode, target)
            }
            Format::Table => return self.table_switch(),
            Format::Lookup => return self.lookup_switch(),
        };
        Ok(())
    }

    /// Moves to a switch's next line, and returns its target if that is the last line, `default : Label`.
    fn switch_default(&mut self) -> Result<Option<Label>> {
        self.tokens.end_line()?;
        if self.tokens.at_end() || self.tokens.peek.text == ".end" {
            return Err(self.tokens.peek.expected("the switch's `default : Label`"));
        }
        if !self.tokens.eat("default")? {
            return Ok(None);
        }
        self.tokens.expect(":")?;
        self.label().map(Some)
    }

    fn table_switch(&mut self) -> Result<()> {
        let first = self.tokens.next()?;
        let low: i32 = first.integer("the lowest key")?;
        let stated_high = if self.tokens.at_line_end() { None } else { Some(self.tokens.next()?) };
        let mut targets = Vec::new();
        let default = loop {
            match self.switch_default()? {
                Some(default) => break default,
                None => targets.push(self.label()?),
            }
        };
        let high = i64::from(low) + targets.len() as i64 - 1;
        if targets.is_empty() || high > i32::MAX.into() {
            return Err(first.problem("a tableswitch needs at least one label, and its keys must be ints"));
        }
        if let Some(stated) = stated_high
            && stated.integer::<i64>("the highest key")? != high
        {
            return Err(stated.problem(format!("the labels below give keys up to {high}")));
        }
        self.method.table_switch(low, &targets, default);
        Ok(())
    }

    fn lookup_switch(&mut self) -> Result<()> {
        let mut keys = FxHashSet::default();
        let mut cases = Vec::new();
        loop {
            if let Some(default) = self.switch_default()? {
                self.method.lookup_switch(&cases, default);
                return Ok(());
            }
            let token = self.tokens.next()?;
            let key = token.integer("an int key or `default`")?;
            if !keys.insert(key) {
                return Err(token.problem(format!("the key {key} appears twice")));
            }
            self.tokens.expect(":")?;
            cases.push((key, self.label()?));
        }
    }
}

fn unknown_instruction(word: Token<'_>) -> Problem {
    let text = word.excerpt();
    let mnemonics = Opcode::ALL.iter().map(|opcode| opcode.mnemonic());
    let distances = mnemonics.map(|mnemonic| (strsim::osa_distance(&text.to_lowercase(), mnemonic), mnemonic));
    word.problem(match (text.rsplit_once('_'), distances.min()) {
        (Some((base, number)), _) if Opcode::from_mnemonic(base).is_some() && number.parse::<u16>().is_ok() => {
            format!("unknown instruction `{text}`; did you mean `{base} {number}`?")
        }
        (_, Some((0..=2, nearest))) => format!("unknown instruction `{text}`; did you mean `{nearest}`?"),
        _ => format!("unknown instruction `{text}`"),
    })
}
