//! How many rows each class should end with.

use std::collections::BTreeMap;

use crate::{
    Result,
    method::{above, at_most, check_counts, only_with},
};

crate::parameters! {
    /// The class sizes to aim for.
    pub(crate) struct Amount {
        /// Minority over majority after sampling, rounded to the nearest row.
        ratio: f64 = 1.0 => above(0), at_most(1), only_with("counts", &["{}"]);
        /// Final sizes by class name, instead of `ratio`. Classes that are not named stay as they are.
        counts: BTreeMap<String, usize> = BTreeMap::new();
    }
}

impl Amount {
    pub(crate) fn check(&self, classes: &[String]) -> Result<()> {
        check_counts(&self.counts, classes)
    }

    /// Each class's size after over-sampling. A class with no rows has nothing to grow from.
    pub(crate) fn grown(&self, classes: &[String], sizes: &[usize]) -> Vec<usize> {
        let largest = sizes.iter().copied().max().unwrap_or(0);
        let by_ratio = (self.ratio * largest as f64).round() as usize;
        let mut targets = Vec::new();
        for (class, &size) in classes.iter().zip(sizes) {
            let wanted = self.wanted(class, size, by_ratio);
            targets.push(if size == 0 { 0 } else { wanted.max(size) });
        }
        targets
    }

    /// Each class's size after under-sampling.
    pub(crate) fn shrunk(&self, classes: &[String], sizes: &[usize]) -> Vec<usize> {
        let smallest = sizes.iter().copied().filter(|&size| size > 0).min().unwrap_or(0);
        let by_ratio = (smallest as f64 / self.ratio).round() as usize;
        let target = |(class, &size): (&String, &usize)| self.wanted(class, size, by_ratio).min(size);
        classes.iter().zip(sizes).map(target).collect()
    }

    /// Why `targets` are not what was asked for, or change nothing.
    pub(crate) fn remarks(&self, classes: &[String], sizes: &[usize], targets: &[usize]) -> Vec<String> {
        if self.counts.is_empty() && sizes == targets {
            return vec![format!("the classes already meet ratio {}, so the rows are unchanged", self.ratio)];
        }
        let mut remarks = Vec::new();
        for (name, target) in classes.iter().zip(targets) {
            if let Some(count) = self.counts.get(name)
                && count != target
            {
                remarks.push(format!("class `{name}` stays at {target} rows: this sampler cannot take it to {count}"));
            }
        }
        remarks
    }

    fn wanted(&self, class: &str, size: usize, by_ratio: usize) -> usize {
        if self.counts.is_empty() { by_ratio } else { self.counts.get(class).copied().unwrap_or(size) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ratio_rounds_to_the_nearest_row_and_leaves_other_classes_alone() {
        let classes = ["a", "b", "c"].map(String::from);
        let amount = Amount { ratio: 0.35, ..Default::default() };
        assert_eq!(amount.grown(&classes, &[102, 5, 40]), [102, 36, 40]);
        assert_eq!(amount.shrunk(&classes, &[102, 5, 12]), [14, 5, 12]);
    }
}
