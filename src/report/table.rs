//! A table, and its form in a terminal, Markdown, LaTeX and HTML.

use maud::{Markup, html};

use super::{
    board::{Marks, Score},
    plot::heat_colours,
};

/// Each mark, and its meaning.
const LEGEND: [(char, &str); 5] = [
    ('*', "lacks scores that others have, and ranks last where it does"),
    ('†', "some cells failed"),
    ('‡', "some cells took their sampler's fallback"),
    ('§', "some cells are pending"),
    ('¶', "in some cells the model gave every row the same score"),
];

impl Marks {
    pub(super) fn symbols(self) -> String {
        let flags = [self.failed, self.fallback, self.pending, self.constant];
        flags.into_iter().zip(&LEGEND[1..]).filter(|(is_set, _)| *is_set).map(|(_, (mark, _))| mark).collect()
    }
}

/// The meaning of each mark of [`Marks`] that `text` holds.
pub(super) fn legend_for(text: &str) -> Vec<String> {
    let used = LEGEND[1..].iter().filter(|(mark, _)| text.contains(*mark));
    used.map(|(mark, meaning)| format!("{mark} {meaning}")).collect()
}

/// About how many characters fit across a page.
const PAGE_LETTERS: usize = 80;
const WITHOUT_GRAPHICX: &str = "% With \\usepackage{graphicx} it is fitted to the page.\n\
                                \\providecommand{\\resizebox}[3]{#3}\\providecommand{\\rotatebox}[2]{#2}\n";

#[derive(Default)]
pub(super) struct Table {
    pub caption: String,
    pub header: Vec<String>,
    /// How many columns, from the left, hold names.
    pub names: usize,
    pub rows: Vec<Vec<Entry>>,
    /// Says which rows or columns are not shown.
    pub omitted: Vec<String>,
}

#[derive(Default)]
pub(super) struct Entry {
    pub text: String,
    /// What a column of numbers is sorted by.
    pub value: Option<f64>,
    pub spread: Option<f64>,
    pub marks: String,
    pub is_best: bool,
    /// From 0 for the worst in a heat map to 1 for the best.
    pub heat: Option<f64>,
}

impl Entry {
    pub(super) fn text(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub(super) fn number(value: Option<f64>, format: impl Fn(f64) -> String) -> Self {
        Self { value, ..Self::text(value.map_or("–".to_owned(), format)) }
    }

    /// A mean, which is the best if it is complete and equals `best`.
    pub(super) fn score(score: Score, best: Option<f64>) -> Self {
        Self {
            marks: if score.gaps > 0 { "*" } else { "" }.into(),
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
}

impl Table {
    /// The meaning of the marks that occur, and what is not shown.
    pub(super) fn notes(&self) -> Vec<String> {
        let used =
            LEGEND.iter().filter(|(mark, _)| self.rows.iter().flatten().any(|entry| entry.marks.contains(*mark)));
        used.map(|(mark, meaning)| format!("{mark} {meaning}")).chain(self.omitted.iter().cloned()).collect()
    }

    /// Whether it is a heat map with so many columns that their headings stand on end.
    fn is_wide(&self) -> bool {
        self.is_heat_map() && self.header.len() > 10
    }

    fn is_heat_map(&self) -> bool {
        self.rows.iter().flatten().any(|entry| entry.heat.is_some())
    }

    /// The header and the rows, as plain text.
    fn lines(&self) -> impl Iterator<Item = Vec<String>> {
        let of_row = |row: &Vec<Entry>| row.iter().map(|entry| printable(&entry.plain()) + &entry.marks).collect();
        [self.header.clone()].into_iter().chain(self.rows.iter().map(of_row))
    }

    fn widths(&self) -> Vec<usize> {
        let widen = |widths: Vec<usize>, line: Vec<String>| {
            line.iter().zip(widths).map(|(text, width)| text.chars().count().max(width)).collect()
        };
        self.lines().fold(vec![0; self.header.len()], widen)
    }

    pub(super) fn terminal(&self) -> String {
        let widths = self.widths();
        let align = |line: Vec<String>| {
            let pad = |(text, width): (&String, &usize)| text.clone() + &" ".repeat(width + 2 - text.chars().count());
            line.iter().zip(&widths).map(pad).collect::<String>().trim_end().to_owned()
        };
        self.lines().map(align).chain(self.notes()).map(|line| line + "\n").collect()
    }

    pub(super) fn markdown(&self) -> String {
        let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
        let entry = |entry: &Entry| match (markdown(&entry.plain()), markdown(&entry.marks)) {
            (text, marks) if entry.is_best => format!("**{text}**{marks}"),
            (text, marks) => text + &marks,
        };
        let mut text = format!("{}\n\n", markdown(&self.caption));
        text += &line(self.header.iter().map(|name| markdown(name)).collect());
        text += &line(
            (0..self.header.len()).map(|column| if column < self.names { ":--" } else { "--:" }.into()).collect(),
        );
        text.extend(self.rows.iter().map(|row| line(row.iter().map(entry).collect())));
        text.extend(self.notes().iter().map(|note| format!("\n{}\n", markdown(note))));
        text
    }

    /// A float that needs the booktabs package.
    pub(super) fn latex(&self) -> String {
        let line = |cells: Vec<String>| cells.join(" & ") + " \\\\\n";
        let entry = |entry: &Entry| {
            let text = latex(&entry.plain());
            let text = if entry.is_best { format!("\\textbf{{{text}}}") } else { text };
            if entry.marks.is_empty() { text } else { format!("{text}\\textsuperscript{{{}}}", latex(&entry.marks)) }
        };
        let heading = |(column, name): (usize, &String)| match latex(name) {
            name if self.is_wide() && column >= self.names => format!("\\rotatebox{{90}}{{{name}}}"),
            name => name,
        };
        let mut tabular = format!(
            "\\begin{{tabular}}{{{}{}}}\n\\toprule\n{}\\midrule\n{}\\bottomrule\n\\end{{tabular}}",
            "l".repeat(self.names),
            "r".repeat(self.header.len() - self.names),
            line(self.header.iter().enumerate().map(heading).collect()),
            self.rows.iter().map(|row| line(row.iter().map(entry).collect())).collect::<String>(),
        );
        if self.is_wide() || self.widths().iter().map(|width| width + 2).sum::<usize>() > PAGE_LETTERS {
            tabular = format!("{WITHOUT_GRAPHICX}\\resizebox{{\\linewidth}}{{!}}{{%\n{tabular}}}");
        }
        format!(
            "% Needs \\usepackage{{booktabs}}.\n\\begin{{table}}\n\\centering\n\
             \\caption{{{}}}\n{tabular}\n{}\\end{{table}}\n",
            latex(&self.caption),
            self.notes().iter().map(|note| format!("\\par{{\\footnotesize {}}}\n", latex(note))).collect::<String>(),
        )
    }

    pub(super) fn html(&self) -> Markup {
        let shade = |heat: f64| {
            let [fill, ink] = heat_colours(heat).map(|colour| colour.to_string());
            format!("background:{fill};color:{ink}")
        };
        html! {
            p.caption { (self.caption) }
            div.scroll { table.heat[self.is_heat_map()].wide[self.is_wide()]
                style={ "--columns:" (self.header.len()) } {
                thead { tr { @for (column, name) in self.header.iter().enumerate() {
                    th.name[column < self.names] scope="col" { button type="button" { span { (breakable(name)) } } }
                } } }
                tbody { @for row in &self.rows { tr { @for (column, entry) in row.iter().enumerate() {
                    td class=[(column < self.names).then_some("name")] style=[entry.heat.map(shade)]
                        data-value=[entry.value.map(|value| value as f32)] {
                        @if entry.is_best { b { (entry.text) } } @else { (breakable(&entry.text)) }
                        @if let Some(spread) = entry.spread { small { (format!(" ± {spread:.3}")) } }
                        @if !entry.marks.is_empty() { sup { (entry.marks) } }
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

/// `text` on one line, with nothing that a terminal would obey or XML would refuse.
pub(super) fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ")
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
