//! Big-endian output, and the counted tables that class files are made of.

use crate::error::FormatError;

pub(crate) trait Put {
    fn put_u16(&mut self, value: u16);
    fn put_u32(&mut self, value: u32);

    fn put_u16s(&mut self, values: &[u16]) {
        values.iter().for_each(|&value| self.put_u16(value));
    }
}

impl Put for Vec<u8> {
    fn put_u16(&mut self, value: u16) {
        self.extend_from_slice(&value.to_be_bytes());
    }

    fn put_u32(&mut self, value: u32) {
        self.extend_from_slice(&value.to_be_bytes());
    }
}

/// Rows that will be written after a 16-bit count.
#[derive(Clone, Default)]
pub(crate) struct Table {
    count: usize,
    rows: Vec<u8>,
}

impl Table {
    pub fn len(&self) -> usize {
        self.count
    }

    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// Starts a row, for the caller to append to.
    pub fn row(&mut self) -> &mut Vec<u8> {
        self.count += 1;
        &mut self.rows
    }

    pub fn write(&self, out: &mut Vec<u8>) -> Result<(), FormatError> {
        out.put_u16(count(self.count)?);
        out.extend_from_slice(&self.rows);
        Ok(())
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>, FormatError> {
        let mut bytes = Vec::with_capacity(self.rows.len() + 2);
        self.write(&mut bytes).map(|()| bytes)
    }
}

pub(super) fn count(rows: usize) -> Result<u16, FormatError> {
    rows.try_into().map_err(|_| FormatError::invalid(format!("a table has {rows} rows, and the limit is 65535")))
}

/// The attributes of a class, field, method or `Code` attribute under construction.
#[derive(Clone, Default)]
pub struct AttributeTable(pub(crate) Table);

impl AttributeTable {
    /// Adds an attribute. `name` is the pool index of its name.
    pub fn add(&mut self, name: u16, data: &[u8]) {
        let row = self.0.row();
        row.put_u16(name);
        row.put_u32(data.len() as u32);
        row.extend_from_slice(data);
    }
}
