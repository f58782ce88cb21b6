//! Collects a class's parts and writes them out, working out each method's `max_stack` and `max_locals`.

use thiserror::Error;

use super::buffer::{AttributeTable, Put, Table, count};
use super::method::{MethodBody, MethodBuilder};
use super::pool::PoolBuilder;
use crate::error::{CodeError, FormatError};
use crate::flags::{ClassFlags, FieldFlags, MethodFlags};
use crate::flow::ControlFlow;
use crate::read::{ClassFile, Version};

#[derive(Clone, Debug, Error, PartialEq, Eq)]
pub enum BuildError {
    #[error(transparent)]
    Format(#[from] FormatError),
    /// `method` counts the methods in the order that they were added.
    #[error("method {method}: {error}")]
    Code { method: usize, error: CodeError },
}

/// A field's or method's flags, and the pool indices of its name and descriptor.
type MemberHeader = [u16; 3];

/// Builds one class. It writes no stack-map frames of its own accord.
pub struct ClassBuilder {
    pub version: Version,
    pub pool: PoolBuilder,
    flags: ClassFlags,
    this_class: u16,
    pub(crate) super_class: u16,
    interfaces: Table,
    fields: Vec<(MemberHeader, AttributeTable)>,
    methods: Vec<(MemberHeader, MethodBody)>,
    attributes: AttributeTable,
}

impl ClassBuilder {
    /// Starts a class of version 55, the first that has every kind of constant.
    pub fn new(flags: ClassFlags, name: &str, super_name: Option<&str>) -> Self {
        let mut pool = PoolBuilder::new();
        Self {
            version: Version::new(55, 0),
            flags,
            this_class: pool.class(name),
            super_class: super_name.map_or(0, |name| pool.class(name)),
            pool,
            interfaces: Table::default(),
            fields: Vec::new(),
            methods: Vec::new(),
            attributes: AttributeTable::default(),
        }
    }

    pub fn implement(&mut self, interface: &str) -> &mut Self {
        self.interfaces.row().put_u16(self.pool.class(interface));
        self
    }

    pub fn attribute(&mut self, name: &str, data: &[u8]) -> &mut Self {
        self.attributes.add(self.pool.utf8(name), data);
        self
    }

    pub fn field(&mut self, flags: FieldFlags, name: &str, descriptor: &str) -> &mut Self {
        let header = [flags.bits(), self.pool.utf8(name), self.pool.utf8(descriptor)];
        self.fields.push((header, AttributeTable::default()));
        self
    }

    /// Adds an attribute to the latest field. Panics if there is none.
    pub fn field_attribute(&mut self, name: &str, data: &[u8]) -> &mut Self {
        self.fields.last_mut().expect("a field was added").1.add(self.pool.utf8(name), data);
        self
    }

    /// Adds a method whose code `build` emits, and returns what `build` returns.
    pub fn method<R>(
        &mut self,
        flags: MethodFlags,
        name: &str,
        descriptor: &str,
        build: impl FnOnce(&mut MethodBuilder<'_>) -> R,
    ) -> R {
        let header = [flags.bits(), self.pool.utf8(name), self.pool.utf8(descriptor)];
        let mut builder = MethodBuilder { pool: &mut self.pool, body: MethodBody::default() };
        let result = build(&mut builder);
        self.methods.push((header, builder.body));
        result
    }

    /// Adds an attribute to the `Code` of a method that was added earlier.
    pub(crate) fn code_attribute(&mut self, method: usize, name: &str, data: &[u8]) {
        self.methods[method].1.code_attributes.add(self.pool.utf8(name), data);
    }

    /// The class as it stands. Its bytes are [`ClassFile::bytes`].
    pub fn finish(&mut self) -> Result<ClassFile, BuildError> {
        for (method, (_, body)) in self.methods.iter_mut().enumerate() {
            body.code.resolve().map_err(|error| BuildError::Code { method, error })?;
        }
        // Limits come from the ordinary flow analysis, run on a draft in which the missing ones are as high as can be.
        let draft = ClassFile::parse(self.write()?)?;
        let mut is_final = true;
        for (method, (_, body)) in self.methods.iter_mut().enumerate() {
            if body.max_stack.and(body.max_locals).is_none()
                && let Some(code) = draft.method(method).code()
            {
                let flow = ControlFlow::new(&code).map_err(|error| BuildError::Code { method, error })?;
                let described = code.local_variables().map(|local| local.index.saturating_add(local.words()));
                body.max_stack.get_or_insert(flow.max_stack());
                body.max_locals.get_or_insert(described.fold(flow.max_locals(), u16::max));
                is_final = false;
            }
        }
        Ok(if is_final { draft } else { ClassFile::parse(self.write()?)? })
    }

    fn write(&mut self) -> Result<Vec<u8>, FormatError> {
        let code_name = self.pool.utf8("Code");
        let mut attributes = self.attributes.clone();
        if !self.pool.bootstrap_methods.is_empty() {
            attributes.add(self.pool.utf8("BootstrapMethods"), &self.pool.bootstrap_methods.to_bytes()?);
        }

        let mut out = Vec::with_capacity(2048);
        out.put_u32(ClassFile::MAGIC);
        out.put_u16s(&[self.version.minor, self.version.major]);
        self.pool.write(&mut out)?;
        out.put_u16s(&[self.flags.bits(), self.this_class, self.super_class]);
        self.interfaces.write(&mut out)?;
        out.put_u16(count(self.fields.len())?);
        for (header, attributes) in &self.fields {
            out.put_u16s(header);
            attributes.0.write(&mut out)?;
        }
        out.put_u16(count(self.methods.len())?);
        for (header, body) in &self.methods {
            let mut attributes = body.attributes.clone();
            if !body.code.bytes.is_empty() {
                let [max_stack, max_locals] = [body.max_stack, body.max_locals].map(|limit| limit.unwrap_or(u16::MAX));
                attributes.add(code_name, &body.code.to_attribute(max_stack, max_locals, &body.code_attributes)?);
            }
            out.put_u16s(header);
            attributes.0.write(&mut out)?;
        }
        attributes.0.write(&mut out).map(|()| out)
    }
}
