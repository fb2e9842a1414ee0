use super::{flags::DataFlags, print, terminal::aligned};
use crate::Result;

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
        let mut classes = vec![["class", "rows", "share"].map(String::from)];
        classes.extend(summary.classes.iter().map(|(name, rows)| {
            [name.clone(), rows.to_string(), format!("{:.1}%", 100.0 * *rows as f64 / summary.rows as f64)]
        }));
        let mut columns = vec![["column", "role", "type", "values", "missing"].map(String::from)];
        columns.extend(summary.columns.iter().map(|column| {
            let range = column.range.map(|(least, most)| format!("{least} to {most}"));
            let values = column.levels.map(|levels| format!("{levels} categories")).or(range).unwrap_or_default();
            [column.name.clone(), column.role.clone(), column.kind.clone(), values, column.missing.to_string()]
        }));
        print(format!(
            "{}\nread as {}; imbalance {:.2} to 1; {} missing cells\n\n{}\n{}\n{}",
            dataset.describe(),
            summary.format,
            summary.imbalance,
            summary.missing,
            aligned(&classes),
            aligned(&columns),
            summary.warnings.iter().map(|warning| format!("warning: {warning}\n")).collect::<String>()
        ))
    }
}
