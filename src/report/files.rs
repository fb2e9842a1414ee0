//! The small files that accompany the report.

use std::{
    collections::{BTreeMap, HashSet},
    fs, io,
    path::Path,
};

use rayon::prelude::*;

use super::{plot::Figure, recommendation::Recommendation, report_table::ReportTable};
use crate::{Error, Result};

/// Lists what the last report wrote, so that the next removes those files and none of the user's.
const INDEX: &str = ".report-files";
const FOLDERS: [&str; 2] = ["figures", "tables"];
const RECOMMENDATION: &str = "recommendation.json";
const LONGEST_STEM: usize = 60;

/// Contents by path within the run folder.
#[derive(Default)]
pub(super) struct ReportFiles(BTreeMap<String, String>);

/// For each of `names`, a part of a file name that is safe anywhere and unlike the others in any letter case.
pub(super) fn stems<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut taken = HashSet::new();
    let mut stems = Vec::new();
    for (index, name) in names.enumerate() {
        let words = name.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| !word.is_empty());
        let mut stem = words.collect::<Vec<_>>().join("-");
        stem.truncate(LONGEST_STEM);
        while stem.is_empty() || !taken.insert(stem.to_lowercase()) {
            stem += &format!("_{}", index + 1);
        }
        stems.push(stem);
    }
    stems
}

impl ReportFiles {
    pub(super) fn figure(&mut self, stem: &str, figure: &Figure) {
        self.0.insert(format!("figures/{stem}.svg"), figure.svg().into_string());
    }

    pub(super) fn table(&mut self, stem: &str, table: &ReportTable) {
        self.0.insert(format!("tables/{stem}.tex"), table.latex());
        self.0.insert(format!("tables/{stem}.md"), table.markdown());
    }

    pub(super) fn recommendation(&mut self, recommendation: &Recommendation) {
        let json = serde_json::json!(recommendation);
        self.0.insert(RECOMMENDATION.into(), format!("{json:#}\n"));
    }

    pub(super) fn absorb(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    /// Nothing here is synced to the disk, since `report` can make it all again.
    pub(super) fn replace_in(&self, folder: &Path) -> Result<()> {
        let change = |name: &str, action: &dyn Fn(&Path) -> io::Result<()>| {
            action(&folder.join(name)).map_err(|cause| Error::writing(&folder.join(name), cause))
        };
        let is_ours = |name: &&str| match name.split_once('/') {
            Some((parent, file)) => FOLDERS.contains(&parent) && !file.contains(['/', '\\']),
            None => *name == RECOMMENDATION,
        };
        let earlier = fs::read_to_string(folder.join(INDEX)).unwrap_or_default();
        for name in earlier.lines().filter(is_ours).filter(|&name| folder.join(name).is_file()) {
            // Even a file that is written again goes first: truncating one makes ext4 flush it on closing.
            change(name, &|path| fs::remove_file(path))?;
        }
        change(INDEX, &|path| fs::write(path, self.0.keys().map(|name| format!("{name}\n")).collect::<String>()))?;
        for name in FOLDERS {
            change(name, &|path| fs::create_dir_all(path))?;
        }
        self.0.par_iter().try_for_each(|(name, text)| change(name, &|path| fs::write(path, text)))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn stems_are_safe_and_distinct() {
        let names = ["../a b", "A/B", "中", "svm(c=0.1)"];
        assert_eq!(super::stems(names.into_iter()), ["a-b", "A-B_2", "_3", "svm-c-0-1"]);
    }
}
