use super::{flags::DataFlags, terminal::print};
use crate::{Result, Summary, text::aligned};

#[derive(clap::Args)]
pub(super) struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    data: DataFlags,
}

impl Args {
    pub(super) fn execute(self) -> Result<()> {
        let dataset = self.data.load(0)?;
        let summary = dataset.summary();
        if self.json {
            return print(format!("{:#}", serde_json::json!(summary)));
        }
        print(format!(
            "{}\nread as {}; imbalance {:.2} to 1; {} missing cells\n\n{}\n{}\n{}",
            dataset.describe(),
            summary.format,
            summary.imbalance,
            summary.missing,
            class_table(&summary),
            column_table(&summary),
            summary.warnings.iter().map(|warning| format!("warning: {warning}\n")).collect::<String>()
        ))
    }
}

fn class_table(summary: &Summary) -> String {
    let mut lines = vec![["class", "rows", "share"].map(String::from)];
    for (name, rows) in &summary.classes {
        let percent = 100.0 * *rows as f64 / summary.rows as f64;
        lines.push([name.clone(), rows.to_string(), format!("{percent:.1}%")]);
    }
    aligned(&lines)
}

fn column_table(summary: &Summary) -> String {
    let mut lines = vec![["column", "role", "type", "values", "missing"].map(String::from)];
    for column in &summary.columns {
        let values = match (column.levels, column.range) {
            (Some(levels), _) => format!("{levels} categories"),
            (None, Some((least, most))) => format!("{least} to {most}"),
            (None, None) => String::new(),
        };
        lines.push([column.name.clone(), column.role.clone(), column.kind.clone(), values, column.missing.to_string()]);
    }
    aligned(&lines)
}
