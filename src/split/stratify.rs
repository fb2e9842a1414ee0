//! Dealing rows, or whole groups of rows, into parts that each get their share of every class.

use std::collections::BTreeMap;

use rand::{Rng, seq::SliceRandom};

use crate::numeric::Seed;

/// The things that are dealt: rows, or groups if there are any. Results hold a part for each of the rows.
pub(crate) struct Units<'a> {
    rows: &'a [u32],
    /// For each class, its positions in `rows`.
    members: Vec<Vec<usize>>,
    groups: Option<Vec<Group>>,
}

/// How much of a class there is to deal.
pub(super) struct Supply {
    pub class: usize,
    pub units: usize,
    pub rows: usize,
}

#[derive(Default)]
struct Group {
    positions: Vec<usize>,
    /// The share of each class's rows that is in this group.
    shares: Vec<(usize, f64)>,
}

impl<'a> Units<'a> {
    pub(crate) fn new(rows: &'a [u32], labels: &[usize], classes: usize) -> Self {
        let mut members = vec![Vec::new(); classes];
        for (position, &row) in rows.iter().enumerate() {
            members[labels[row as usize]].push(position);
        }
        Self { rows, members, groups: None }
    }

    pub(crate) fn grouped_by(mut self, group_of: impl Fn(usize) -> u32) -> Self {
        let mut groups: BTreeMap<u32, Group> = BTreeMap::new();
        for (class, positions) in self.members.iter().enumerate() {
            let share = 1.0 / positions.len() as f64;
            for &position in positions {
                let group = groups.entry(group_of(self.rows[position] as usize)).or_default();
                group.positions.push(position);
                match group.shares.last_mut() {
                    Some((last, sum)) if *last == class => *sum += share,
                    _ => group.shares.push((class, share)),
                }
            }
        }
        self.groups = Some(groups.into_values().collect());
        self
    }

    /// The class that is in the fewest units.
    pub(super) fn scarcest(&self) -> Supply {
        let mut supply: Vec<usize> = self.members.iter().map(Vec::len).collect();
        if let Some(groups) = &self.groups {
            supply.fill(0);
            for &(class, _) in groups.iter().flat_map(|group| &group.shares) {
                supply[class] += 1;
            }
        }
        let class = (0..supply.len()).min_by_key(|&class| supply[class]).unwrap_or(0);
        Supply { class, units: supply[class], rows: self.members[class].len() }
    }

    pub(crate) fn folds(&self, count: usize, seed: Seed) -> Vec<u32> {
        match &self.groups {
            Some(groups) => self.deal_groups(groups, &vec![1.0 / count as f64; count], seed),
            // The deal runs on from class to class, so the folds' sizes differ by one at most.
            None => self.deal_rows(seed, |dealt, _, _| dealt % count),
        }
    }

    /// Part 1 gets `share` of each class, and both parts at least one row of it.
    pub(crate) fn set_aside(&self, share: f64, seed: Seed) -> Vec<u32> {
        match &self.groups {
            Some(groups) => self.deal_groups(groups, &[1.0 - share, share], seed),
            None => self.deal_rows(seed, |_, rank, size| {
                usize::from(rank < ((share * size as f64).round() as usize).max(1).min(size - 1))
            }),
        }
    }

    /// `part` is given the rows dealt so far, the row's rank in its shuffled class, and that class's size.
    fn deal_rows(&self, seed: Seed, part: impl Fn(usize, usize, usize) -> usize) -> Vec<u32> {
        let (mut parts, mut rng, mut dealt) = (vec![0; self.rows.len()], seed.rng(), 0);
        for mut positions in self.members.iter().cloned() {
            positions.shuffle(&mut rng);
            for (rank, &position) in positions.iter().enumerate() {
                parts[position] = part(dealt, rank, positions.len()) as u32;
                dealt += 1;
            }
        }
        parts
    }

    /// Large groups go first, each to a part that still lacks its classes, else to where it unbalances them least.
    fn deal_groups(&self, groups: &[Group], targets: &[f64], seed: Seed) -> Vec<u32> {
        let mut rng = seed.rng();
        // Without the jitter, groups of unequal sizes would fall the same way in every repeat.
        let size = |group: &Group| group.shares.iter().map(|&(_, share)| share).fold(0.0, f64::max);
        let mut order: Vec<(f64, &Group)> = groups.iter().map(|g| (size(g) * rng.gen_range(0.5..1.5), g)).collect();
        order.sort_by(|a, b| b.0.total_cmp(&a.0));

        let mut held = vec![vec![0.0; self.members.len()]; targets.len()];
        let (mut sizes, mut parts) = (vec![0; targets.len()], vec![0; self.rows.len()]);
        for (_, group) in order {
            let cost = |part: usize| {
                let lacking = group.shares.iter().filter(|&&(class, _)| held[part][class] == 0.0);
                let need: f64 = lacking.map(|&(class, _)| 1.0 / self.members[class].len() as f64).sum();
                let growth: f64 = group.shares.iter().map(|&(c, share)| share * (2.0 * held[part][c] + share)).sum();
                (-need, growth / targets[part], sizes[part])
            };
            let cheapest = (0..targets.len()).map(|part| (cost(part), part));
            let part = cheapest.reduce(|best, next| if next.0 < best.0 { next } else { best }).map_or(0, |best| best.1);
            group.shares.iter().for_each(|&(class, share)| held[part][class] += share);
            group.positions.iter().for_each(|&position| parts[position] = part as u32);
            sizes[part] += group.positions.len();
        }
        parts
    }
}
