//! Finding 0/1 columns that together spell one nominal feature, as `pandas.get_dummies` writes them.

use rayon::prelude::*;

use super::column::Column;

/// Columns that lie apart are matched up only among this many, since every pair is tried.
const MAX_SCATTERED: usize = 500;

/// Columns of which at most one is set in any row.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Dummies {
    /// Positions among the features, in order.
    pub members: Vec<usize>,
    /// Whether some rows have none set, as when the first category's column was left out.
    pub has_baseline: bool,
}

/// A 0/1 feature, and a bit for each row that has it set.
struct Flag<'a> {
    position: usize,
    name: &'a str,
    bits: Vec<u64>,
    count: usize,
}

pub(crate) fn find(features: &[&Column]) -> Vec<Dummies> {
    let rows = features.first().map_or(0, |column| column.values.len());
    let mut flags: Vec<Flag> =
        features.par_iter().enumerate().filter_map(|(position, column)| Flag::of(position, column)).collect();
    let mut found = Vec::new();

    take_groups(&mut flags, &mut found, |flags| {
        let members = disjoint(flags, rows, false);
        covers(&members, rows).then(|| dummies(&members, false))
    });
    if flags.len() <= MAX_SCATTERED {
        // Common categories first: a rare flag of another kind then finds no room among them.
        flags.sort_by_key(|flag| std::cmp::Reverse(flag.count));
        take_groups(&mut flags, &mut found, |flags| {
            let members = disjoint(flags, rows, true);
            covers(&members, rows).then(|| dummies(&members, false))
        });
        flags.sort_by_key(|flag| flag.position);
    }
    // Rare flags can exclude each other by chance, so these must share a name too: `region_E`, `region_S`.
    for family in flags.chunk_by(|a, b| a.stem().is_some() && a.stem() == b.stem()) {
        let members = disjoint(family, rows, false);
        if members.len() == family.len() && members.len() > 1 {
            found.push(dummies(&members, true));
        }
    }
    found
}

/// Offers `group_from` the free flags from each one on, and moves the groups that it makes to `found`.
fn take_groups(flags: &mut Vec<Flag>, found: &mut Vec<Dummies>, group_from: impl Fn(&[Flag]) -> Option<Dummies>) {
    let mut first = 0;
    while first < flags.len() {
        match group_from(&flags[first..]) {
            Some(group) => {
                flags.retain(|flag| group.members.binary_search(&flag.position).is_err());
                found.push(group);
            }
            None => first += 1,
        }
    }
}

/// The first flag, and those after it that share no row with any taken so far.
fn disjoint<'f, 'a>(flags: &'f [Flag<'a>], rows: usize, may_skip: bool) -> Vec<&'f Flag<'a>> {
    let mut taken = vec![0; rows.div_ceil(64)];
    let mut members = Vec::new();
    for flag in flags {
        if flag.bits.iter().zip(&taken).all(|(bits, taken)| bits & taken == 0) {
            for (taken, bits) in taken.iter_mut().zip(&flag.bits) {
                *taken |= bits;
            }
            members.push(flag);
        } else if !may_skip {
            break;
        }
    }
    members
}

fn covers(members: &[&Flag], rows: usize) -> bool {
    members.iter().map(|flag| flag.count).sum::<usize>() == rows
}

fn dummies(flags: &[&Flag], has_baseline: bool) -> Dummies {
    let mut members: Vec<usize> = flags.iter().map(|flag| flag.position).collect();
    members.sort_unstable();
    Dummies { members, has_baseline }
}

impl<'a> Flag<'a> {
    /// The column as a flag, if it holds both 0 and 1, or false and true, and nothing else.
    fn of(position: usize, column: &'a Column) -> Option<Self> {
        let is_spelled_as_flag = match column.levels.as_deref() {
            None => true,
            Some([off, on]) => {
                (off == "0" && on == "1") || (off.eq_ignore_ascii_case("false") && on.eq_ignore_ascii_case("true"))
            }
            Some(_) => false,
        };
        if !is_spelled_as_flag || !column.values.iter().all(|&value| value == 0.0 || value == 1.0) {
            return None;
        }
        let pack = |values: &[f64]| values.iter().fold(0, |bits, &value| bits << 1 | u64::from(value == 1.0));
        let bits: Vec<u64> = column.values.chunks(64).map(pack).collect();
        let count = bits.iter().map(|bits| bits.count_ones() as usize).sum();
        (0 < count && count < column.values.len()).then_some(Self { position, name: &column.name, bits, count })
    }

    fn stem(&self) -> Option<&str> {
        self.name.rsplit_once(['_', '=', '.']).map(|(stem, _)| stem)
    }
}
