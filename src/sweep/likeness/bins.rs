//! Real against synthetic rows for each column, as the shares of a few bins, for the report to draw.

use ndarray::{ArrayView1, ArrayView2};
use serde::{Deserialize, Serialize};

use crate::{data::Dataset, preprocess::Training};

const MOST_COLUMNS: usize = 60;
const MOST_BINS: usize = 8;

/// One column of one class. The bins follow from the real rows alone, so all the samplers on a fold share them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct ColumnShares {
    pub name: String,
    pub bins: Vec<String>,
    pub real: Vec<f32>,
    pub synthetic: Vec<f32>,
}

/// For the first features of `class`. `synthetic` has a column per feature.
pub(super) fn column_shares(
    dataset: &Dataset,
    train: &Training,
    class: usize,
    synthetic: ArrayView2<f64>,
) -> Vec<ColumnShares> {
    let (layout, members) = (train.layout(), train.members(class));
    let real = layout.by_feature(train.gather(members).view());
    let mut columns = Vec::new();
    for (position, feature) in layout.features.iter().enumerate().take(MOST_COLUMNS) {
        let (real, synthetic) = (real.column(position), synthetic.column(position));
        let source = dataset.features().find(|column| column.name == feature.name);
        let in_file = |row: usize| Some(source?.values[train.origins()[members[row]].row()? as usize]);
        let bins = match &feature.categories {
            Some(names) => Bins::of_categories(real, names),
            None => Bins::of_numbers(real, in_file),
        };
        let (real, synthetic) = (bins.shares(real), bins.shares(synthetic));
        columns.push(ColumnShares { name: feature.name.clone(), bins: bins.labels, real, synthetic });
    }
    columns
}

/// A bin for each of `values`, one for the rest, and one for missing cells.
struct Bins {
    values: Vec<f64>,
    are_upper_ends: bool,
    labels: Vec<String>,
}

impl Bins {
    /// The commonest categories.
    fn of_categories(real: ArrayView1<f64>, names: &[String]) -> Self {
        let mut counts = vec![0; names.len()];
        real.iter().filter(|value| !value.is_nan()).for_each(|&value| counts[value as usize] += 1);
        let mut shown: Vec<usize> = (0..names.len()).collect();
        shown.sort_by_key(|&category| std::cmp::Reverse(counts[category]));
        shown.truncate(MOST_BINS);
        let labels = shown.iter().map(|&category| &*names[category]).chain(["(others)", "(missing)"]);
        let values = shown.iter().map(|&category| category as f64).collect();
        Self { values, are_upper_ends: false, labels: labels.map(String::from).collect() }
    }

    /// Cut at the real rows' quantiles. `in_file` gives a row's value before scaling.
    fn of_numbers(real: ArrayView1<f64>, in_file: impl Fn(usize) -> Option<f64>) -> Self {
        let mut rows: Vec<usize> = (0..real.len()).filter(|&row| in_file(row).is_some_and(f64::is_finite)).collect();
        rows.sort_by(|&a, &b| real[a].total_cmp(&real[b]));
        let ranks = (1..MOST_BINS).map(|bin| (rows.len() * bin).div_ceil(MOST_BINS).saturating_sub(1));
        let mut ends: Vec<usize> = ranks.filter_map(|rank| rows.get(rank).copied()).collect();
        ends.dedup_by_key(|row| real[*row]);
        let texts: Vec<String> = ends.iter().map(|&row| format!("{}", in_file(row).unwrap_or(0.0) as f32)).collect();
        let mut labels: Vec<String> = texts.iter().map(|text| format!("to {text}")).collect();
        labels.push(texts.last().map_or("(present)".into(), |text| format!("over {text}")));
        labels.push("(missing)".into());
        Self { values: ends.iter().map(|&row| real[row]).collect(), are_upper_ends: true, labels }
    }

    fn shares(&self, column: ArrayView1<f64>) -> Vec<f32> {
        let mut counts = vec![0.0; self.labels.len()];
        for &value in column {
            let bin = self.values.iter().position(|&own| value == own || self.are_upper_ends && value < own);
            counts[bin.unwrap_or(self.values.len() + usize::from(value.is_nan()))] += 1.0;
        }
        counts.into_iter().map(|count| count / column.len() as f32).collect()
    }
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn a_spike_is_one_bin_in_the_file_s_units_and_categories_go_by_their_real_shares() {
        let real = array![0.0, 0.0, 0.0, 0.0, 0.0, 2.0, 1.0, f64::NAN];
        let bins = Bins::of_numbers(real.view(), |row| Some(10.0 * real[row]));
        assert_eq!(bins.labels, ["to 0", "to 10", "to 20", "over 20", "(missing)"]);
        assert_eq!(bins.shares(real.view()), [0.625, 0.125, 0.125, 0.0, 0.125]);
        assert_eq!(bins.shares(array![0.5, 3.0].view()), [0.0, 0.5, 0.0, 0.5, 0.0]);

        let bins = Bins::of_categories(array![1.0, 1.0, 0.0].view(), &["a".into(), "b".into()]);
        assert_eq!(bins.labels, ["b", "a", "(others)", "(missing)"]);
        assert_eq!(bins.shares(array![0.0, 0.0, 1.0, f64::NAN].view()), [0.25, 0.5, 0.0, 0.25]);
    }
}
