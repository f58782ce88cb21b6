//! Columns that line up.

use unicode_width::UnicodeWidthStr;

use super::HEADING;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Align {
    Left,
    Right,
}

pub struct Table {
    aligns: Vec<Align>,
    /// The first is the header.
    rows: Vec<Vec<String>>,
}

impl Table {
    pub fn new<S: Into<String>>(columns: impl IntoIterator<Item = (S, Align)>) -> Self {
        let (header, aligns) = columns.into_iter().map(|(title, align)| (title.into(), align)).unzip();
        Self { aligns, rows: vec![header] }
    }

    /// Cells that are left out at the end stay empty.
    pub fn push(&mut self, cells: impl IntoIterator<Item = String>) {
        self.rows.push(cells.into_iter().chain(std::iter::repeat(String::new())).take(self.aligns.len()).collect());
    }

    pub fn is_empty(&self) -> bool {
        self.rows.len() == 1
    }

    pub fn text(&self, indent: usize) -> String {
        let line = |(index, cells): (usize, Vec<String>)| {
            let style = if index == 0 { HEADING } else { anstyle::Style::new() };
            format!("{:indent$}{style}{}{style:#}\n", "", cells.join("  ").trim_end())
        };
        self.padded().enumerate().map(line).collect()
    }

    pub fn markdown(&self) -> String {
        let rule =
            |(width, align): (usize, &Align)| "-".repeat(width - 1) + if *align == Align::Right { ":" } else { "-" };
        let mut rows = Vec::from_iter(self.padded());
        rows.insert(1, self.widths().into_iter().zip(&self.aligns).map(rule).collect());
        rows.iter().map(|cells| format!("| {} |\n", cells.join(" | "))).collect()
    }

    fn widths(&self) -> Vec<usize> {
        let widest = |column: usize| self.rows.iter().map(|row| row[column].width()).fold(2, usize::max);
        (0..self.aligns.len()).map(widest).collect()
    }

    fn padded(&self) -> impl Iterator<Item = Vec<String>> {
        let widths = self.widths();
        self.rows.iter().map(move |row| {
            let pad = |(column, cell): (usize, &String)| {
                let padding = " ".repeat(widths[column] - cell.width());
                if self.aligns[column] == Align::Right { padding + cell } else { format!("{cell}{padding}") }
            };
            row.iter().enumerate().map(pad).collect()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wide_characters_line_up() {
        let mut table = Table::new([("name", Align::Left), ("size", Align::Right)]);
        table.push(["咖啡豆".into(), "8".into()]);
        assert_eq!(table.markdown(), "| name   | size |\n| ------ | ---: |\n| 咖啡豆 |    8 |\n");
    }
}
