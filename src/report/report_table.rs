//! A table, and its form in a terminal, Markdown, LaTeX and HTML.

use maud::{Markup, html};

use super::{
    benchmark::MeanScore,
    colour::Shade,
    marks::{self, GAPS, Marks},
};
use crate::text::{aligned, column_widths, printable};

/// About how many characters fit across a page.
const PAGE_LETTERS: usize = 80;
const WITHOUT_GRAPHICX: &str = "% With \\usepackage{graphicx} it is fitted to the page.\n\
                                \\providecommand{\\resizebox}[3]{#3}\\providecommand{\\rotatebox}[2]{#2}\n";

pub(super) struct ReportTable {
    pub caption: String,
    pub header: Vec<String>,
    /// How many columns, from the left, hold names.
    pub name_columns: usize,
    pub rows: Vec<Vec<TableCell>>,
    /// Says which rows or columns are not shown.
    pub omitted: Vec<String>,
}

#[derive(Default)]
pub(super) struct TableCell {
    pub text: String,
    /// What a column of numbers is sorted by.
    pub value: Option<f64>,
    pub spread: Option<f64>,
    pub marks: String,
    pub is_best: bool,
    /// From 0 for the worst in a heat map to 1 for the best.
    pub heat: Option<f64>,
}

impl TableCell {
    pub(super) fn text(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub(super) fn number(value: Option<f64>, format: impl Fn(f64) -> String) -> Self {
        Self { value, ..Self::text(value.map_or("–".to_owned(), format)) }
    }

    /// Text that sorts as the number `value`.
    pub(super) fn sorted_by(value: f64, text: String) -> Self {
        Self { value: Some(value), ..Self::text(text) }
    }

    /// A mean, which is the best if it is complete and equals `best`.
    pub(super) fn score(score: MeanScore, best: Option<f64>) -> Self {
        Self {
            marks: if score.gaps > 0 { GAPS } else { "" }.into(),
            is_best: best.is_some() && score.complete() == best,
            ..Self::number(score.mean, |mean| format!("{mean:.3}"))
        }
    }

    pub(super) fn marked(mut self, marks: Marks) -> Self {
        self.marks += &marks.symbols();
        self
    }

    fn plain(&self) -> String {
        self.spread.map_or_else(|| self.text.clone(), |spread| format!("{} ± {spread:.3}", self.text))
    }

    fn markdown(&self) -> String {
        let (text, marks) = (markdown(&self.plain()), markdown(&self.marks));
        if self.is_best { format!("**{text}**{marks}") } else { text + &marks }
    }

    fn latex(&self) -> String {
        let mut text = latex(&self.plain());
        if self.is_best {
            text = format!("\\textbf{{{text}}}");
        }
        if !self.marks.is_empty() {
            text += &format!("\\textsuperscript{{{}}}", latex(&self.marks));
        }
        text
    }
}

impl ReportTable {
    /// A table without rows, whose first column holds names.
    pub(super) fn new(caption: String, header: &[&str]) -> Self {
        let header = header.iter().map(|&heading| heading.to_owned()).collect();
        Self { caption, header, name_columns: 1, rows: Vec::new(), omitted: Vec::new() }
    }

    /// Adds a column on the right, with a cell for each of `rows`.
    pub(super) fn add_column<R: Copy>(&mut self, heading: &str, rows: &[R], cell_of: impl Fn(R) -> TableCell) {
        self.header.push(heading.to_owned());
        self.rows.resize_with(rows.len(), Vec::new);
        for (cells, &row) in self.rows.iter_mut().zip(rows) {
            cells.push(cell_of(row));
        }
    }

    /// Says that only `shown` of `all` things are in the table, unless that is all of them.
    pub(super) fn note_omission(&mut self, shown: usize, all: usize, things: &str) {
        if shown < all {
            self.omitted.push(format!("{shown} of {all} {things} are shown; results.csv has all."));
        }
    }

    /// The meaning of the marks that occur, and what is not shown.
    pub(super) fn notes(&self) -> Vec<String> {
        let mut notes = marks::legend(|symbol| self.rows.iter().flatten().any(|cell| cell.marks.contains(symbol)));
        notes.extend_from_slice(&self.omitted);
        notes
    }

    /// Whether it is a heat map with so many columns that their headings stand on end.
    fn is_wide(&self) -> bool {
        self.is_heat_map() && self.header.len() > 10
    }

    fn is_heat_map(&self) -> bool {
        self.rows.iter().flatten().any(|cell| cell.heat.is_some())
    }

    /// The header and the rows, as plain text.
    fn lines(&self) -> Vec<Vec<String>> {
        let mut lines = vec![self.header.clone()];
        for row in &self.rows {
            lines.push(row.iter().map(|cell| printable(&cell.plain()) + &cell.marks).collect());
        }
        lines
    }

    pub(super) fn terminal(&self) -> String {
        let mut text = aligned(&self.lines());
        for note in self.notes() {
            text += &format!("{note}\n");
        }
        text
    }

    pub(super) fn markdown(&self) -> String {
        let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
        let alignment = |column: usize| if column < self.name_columns { ":--" } else { "--:" }.to_owned();
        let mut text = format!("{}\n\n", markdown(&self.caption));
        text += &line(self.header.iter().map(|heading| markdown(heading)).collect());
        text += &line((0..self.header.len()).map(alignment).collect());
        for row in &self.rows {
            text += &line(row.iter().map(TableCell::markdown).collect());
        }
        for note in self.notes() {
            text += &format!("\n{}\n", markdown(&note));
        }
        text
    }

    /// A float that needs the booktabs package.
    pub(super) fn latex(&self) -> String {
        let mut text = "% Needs \\usepackage{booktabs}.\n\\begin{table}\n\\centering\n".to_owned();
        text += &format!("\\caption{{{}}}\n", latex(&self.caption));
        let letters: usize = column_widths(&self.lines()).iter().map(|width| width + 2).sum();
        if self.is_wide() || letters > PAGE_LETTERS {
            text += &format!("{WITHOUT_GRAPHICX}\\resizebox{{\\linewidth}}{{!}}{{%\n{}}}\n", self.latex_tabular());
        } else {
            text += &format!("{}\n", self.latex_tabular());
        }
        for note in self.notes() {
            text += &format!("\\par{{\\footnotesize {}}}\n", latex(&note));
        }
        text + "\\end{table}\n"
    }

    fn latex_tabular(&self) -> String {
        let line = |cells: Vec<String>| cells.join(" & ") + " \\\\\n";
        let mut headings: Vec<String> = self.header.iter().map(|heading| latex(heading)).collect();
        if self.is_wide() {
            for heading in &mut headings[self.name_columns..] {
                *heading = format!("\\rotatebox{{90}}{{{heading}}}");
            }
        }
        let alignments = "l".repeat(self.name_columns) + &"r".repeat(self.header.len() - self.name_columns);
        let mut text = format!("\\begin{{tabular}}{{{alignments}}}\n\\toprule\n{}\\midrule\n", line(headings));
        for row in &self.rows {
            text += &line(row.iter().map(TableCell::latex).collect());
        }
        text + "\\bottomrule\n\\end{tabular}"
    }

    pub(super) fn html(&self) -> Markup {
        let shade = |heat: f64| {
            let Shade { fill, ink } = Shade::of_heat(heat);
            format!("background:{fill};color:{ink}")
        };
        html! {
            p.caption { (self.caption) }
            div.scroll { table.heat[self.is_heat_map()].wide[self.is_wide()]
                style={ "--columns:" (self.header.len()) } {
                thead { tr { @for (column, name) in self.header.iter().enumerate() {
                    th.name[column < self.name_columns] scope="col" {
                        button type="button" { span { (breakable(name)) } }
                    }
                } } }
                tbody { @for row in &self.rows { tr { @for (column, cell) in row.iter().enumerate() {
                    td class=[(column < self.name_columns).then_some("name")] style=[cell.heat.map(shade)]
                        data-value=[cell.value.map(|value| value as f32)] {
                        @if cell.is_best { b { (cell.text) } } @else { (breakable(&cell.text)) }
                        @if let Some(spread) = cell.spread { small { (format!(" ± {spread:.3}")) } }
                        @if !cell.marks.is_empty() { sup { (cell.marks) } }
                    }
                } } } }
            } }
            @for note in self.notes() { p.note { (note) } }
        }
    }
}

/// A label that a narrow column may break before its parameters.
fn breakable(label: &str) -> Markup {
    html! { @for (index, part) in label.split('(').enumerate() { @if index > 0 { wbr; "(" } (part) } }
}

fn markdown(text: &str) -> String {
    let characters: Vec<char> = printable(text).chars().collect();
    let is_word = |index: usize| characters.get(index).is_some_and(|c| c.is_alphanumeric());
    let escape = |(index, &c): (usize, &char)| match c {
        '<' => "&lt;".to_owned(),
        '>' => "&gt;".to_owned(),
        '&' => "&amp;".to_owned(),
        '_' if is_word(index.wrapping_sub(1)) && is_word(index + 1) => c.to_string(),
        '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' => format!("\\{c}"),
        _ => c.to_string(),
    };
    characters.iter().enumerate().map(escape).collect()
}

fn latex(text: &str) -> String {
    let mut escaped = String::new();
    for c in printable(text).chars() {
        escaped += &match c {
            '&' | '%' | '$' | '#' | '_' | '{' | '}' => format!("\\{c}"),
            // The `\\` of the row above would take these as its arguments.
            '[' | ']' | '*' => format!("{{{c}}}"),
            '-' if escaped.ends_with('-') => "{}-".into(),
            '\\' => "\\textbackslash{}".into(),
            '~' => "\\textasciitilde{}".into(),
            '^' => "\\textasciicircum{}".into(),
            '<' => "\\textless{}".into(),
            '>' => "\\textgreater{}".into(),
            '|' => "\\textbar{}".into(),
            '"' => "\\texttt{\"}".into(),
            '±' => "$\\pm$".into(),
            '×' => "$\\times$".into(),
            '–' => "--".into(),
            '†' => "\\dag{}".into(),
            '‡' => "\\ddag{}".into(),
            '§' => "\\S{}".into(),
            '¶' => "\\P{}".into(),
            ' '..='~' | 'À'..='ÿ' if !"ÐÞðþ÷".contains(c) => c.into(),
            // pdfLaTeX stops at a character that its fonts lack.
            _ => format!("{{[}}U+{:04X}{{]}}", c as u32),
        };
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_in_a_name_is_escaped() {
        assert_eq!(markdown("<b>a&b_50%</b> _x_|\n"), "&lt;b&gt;a&amp;b_50%&lt;/b&gt; \\_x\\_\\| ");
        assert_eq!(latex("[a&b_50%\\é中"), "{[}a\\&b\\_50\\%\\textbackslash{}é{[}U+4E2D{]}");
    }
}
