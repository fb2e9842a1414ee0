//! One packet of queries walking the tree. Single precision only rules points out, with a margin for its rounding;
//! every distance that is kept is computed in full precision.

use pulp::Simd;

use super::{Index, LARGEST_NORM, NO_ROW, Node};
use crate::numeric::{
    points::narrow,
    simd::{LANES, Lanes, compare, pop_bit, squared_distances, with_simd},
    squared_distance,
};

/// A row near a query.
#[derive(Debug, Clone, Copy)]
pub(in crate::numeric) struct Found {
    pub squared_distance: f64,
    pub row: u32,
}

/// A leaf, and a bit for each query that falls in it.
struct Home {
    node: usize,
    queries: u64,
}

#[derive(Clone, Copy)]
struct Leaf {
    block: usize,
    first_point: usize,
    /// A bit for each of its points.
    all: u64,
}

/// ‖p − q‖² = ‖p‖² + ‖q‖² − 2p·q is at least that with both norms shrunk by `rounding`.
struct Screening {
    rounding: f32,
    /// Each query's squared norm.
    norms: [f32; LANES],
    /// A bit for each query that the bound is of use for: its neighbours are not tiny distances away beside its norm.
    queries: u64,
}

struct Walk<'a> {
    index: &'a Index,
    queries: &'a [&'a [f64]],
    k: usize,
    /// Each query's best `k` so far, in order.
    best: Vec<Found>,
    /// How far rounding can have moved each query and the points near it.
    slack: [f64; LANES],
    /// The rounded squared distance beyond which a point cannot be among a query's best.
    limits: Lanes,
}

impl Index {
    #[inline(always)]
    fn block(&self, block: usize) -> &[Lanes] {
        &self.lanes[block * self.width..][..self.width]
    }

    /// The `k` nearest rows of each of at most [`LANES`] queries, in order. `k` is from 1 to the number of rows.
    pub(in crate::numeric) fn nearest_to_packet(&self, queries: &[&[f64]], k: usize) -> Vec<Found> {
        let best = vec![Found { squared_distance: f64::INFINITY, row: NO_ROW }; queries.len() * k];
        let mut walk =
            Walk { index: self, queries, k, best, slack: [0.0; LANES], limits: Lanes([f32::INFINITY; LANES]) };
        with_simd!(|simd| walk.run(simd));
        walk.best
    }
}

impl Walk<'_> {
    #[inline(always)]
    fn run<S: Simd>(&mut self, simd: S) {
        let index = self.index;
        let width = self.index.width;
        let mut rows = Vec::with_capacity(self.queries.len() * width);
        let mut packet = vec![Lanes::ZERO; width];
        let mut homes: Vec<Home> = Vec::new();
        for (q, query) in self.queries.iter().enumerate() {
            rows.extend(query.iter().zip(&index.origin).map(|(&value, &origin)| narrow(value, origin)));
            for (lanes, &value) in packet.iter_mut().zip(&rows[q * width..]) {
                lanes.0[q] = value;
            }
            self.slack[q] = 2.0 * f64::from(f32::EPSILON) * squared_distance(query, &index.origin).sqrt();
            let home = index.home(query);
            match homes.last_mut() {
                Some(last) if last.node == home => last.queries |= 1 << q,
                _ => homes.push(Home { node: home, queries: 1 << q }),
            }
            self.search_home(simd, q, &rows[q * width..], home);
        }

        let screening = self.screening(&rows);
        let mut stack = vec![(0, u64::MAX >> (LANES - self.queries.len()))];
        while let Some((node, mut active)) = stack.pop() {
            active &= box_distances(simd, &packet, &index.boxes[2 * node * width..]).at_most(simd, &self.limits);
            if active == 0 {
                continue;
            }
            match index.nodes[node] {
                Node::Split { feature, value, right } => {
                    let on_left = active & packet[feature].at_most(simd, &Lanes([value.next_down(); LANES]));
                    let left_first = 2 * on_left.count_ones() >= active.count_ones();
                    let (near, far) = if left_first { (node + 1, right) } else { (right, node + 1) };
                    stack.extend([(far, active), (near, active)]);
                }
                Node::Leaf { block, first_point, points } => {
                    for home in &homes {
                        if home.node == node {
                            active &= !home.queries;
                        }
                    }
                    let leaf = Leaf { block, first_point, all: u64::MAX >> (LANES - points) };
                    let unscreened = self.screen_leaf(simd, leaf, &rows, &screening, active);
                    self.scan_leaf(simd, leaf, &rows, unscreened);
                }
            }
        }
    }

    /// A query's own leaf comes first, and in it the likeliest points, so that few others need a second look.
    #[inline(always)]
    fn search_home<S: Simd>(&mut self, simd: S, q: usize, query: &[f32], home: usize) {
        let Node::Leaf { block, first_point, points } = self.index.nodes[home] else { return };
        let mut distances = squared_distances(simd, self.index.block(block), query);
        distances.0[points..].fill(f32::INFINITY);
        let all = u64::MAX >> (LANES - points);
        let likeliest = all & distances.at_most(simd, &Lanes([kth_bound(&distances, self.k); LANES]));
        self.offer(simd, q, &distances, first_point, likeliest);
        self.offer(simd, q, &distances, first_point, all & !likeliest);
    }

    #[inline(always)]
    fn screening(&self, rows: &[f32]) -> Screening {
        let width = self.index.width;
        let rounding = 2.0 * (width + 8) as f32 * f32::EPSILON;
        let mut screening = Screening { rounding, norms: [0.0; LANES], queries: 0 };
        if self.index.norms.is_empty() {
            return screening;
        }
        for (q, row) in rows.chunks(width).enumerate() {
            let norm = row.iter().map(|value| value * value).sum::<f32>();
            screening.norms[q] = norm;
            if norm < LARGEST_NORM && 100.0 * rounding * norm < self.limits.0[q] {
                screening.queries |= 1 << q;
            }
        }
        screening
    }

    /// Searches a leaf by dot products, three of the `active` queries at a time. Gives the queries that are left.
    #[inline(always)]
    fn screen_leaf<S: Simd>(&mut self, simd: S, leaf: Leaf, rows: &[f32], screening: &Screening, active: u64) -> u64 {
        let index = self.index;
        let mut waiting = active & screening.queries;
        while waiting.count_ones() >= 3 {
            let trio = [(); 3].map(|()| pop_bit(&mut waiting).unwrap_or(0));
            let dots = compare::<S, 3, true>(simd, index.block(leaf.block), trio.map(|q| &rows[q * index.width..]));
            for (q, mut bounds) in trio.into_iter().zip(dots) {
                for (bound, norm) in bounds.0.iter_mut().zip(&index.norms[leaf.block].0) {
                    *bound = (1.0 - screening.rounding) * (norm + screening.norms[q]) - 2.0 * *bound;
                }
                self.offer(simd, q, &bounds, leaf.first_point, leaf.all);
            }
        }
        active & !screening.queries | waiting
    }

    /// Searches a leaf by distances, two of the `active` queries at a time.
    #[inline(always)]
    fn scan_leaf<S: Simd>(&mut self, simd: S, leaf: Leaf, rows: &[f32], mut active: u64) {
        let width = self.index.width;
        let block = self.index.block(leaf.block);
        while let Some(a) = pop_bit(&mut active) {
            let b = pop_bit(&mut active);
            let pair = [&rows[a * width..], &rows[b.unwrap_or(a) * width..]];
            let [to_a, to_b] = compare::<S, 2, false>(simd, block, pair);
            self.offer(simd, a, &to_a, leaf.first_point, leaf.all);
            if let Some(b) = b {
                self.offer(simd, b, &to_b, leaf.first_point, leaf.all);
            }
        }
    }

    /// Considers the points of a leaf that `among` marks.
    #[inline(always)]
    fn offer<S: Simd>(&mut self, simd: S, q: usize, distances: &Lanes, first_point: usize, among: u64) {
        let mut near = among & distances.at_most(simd, &Lanes([self.limits.0[q]; LANES]));
        if near == 0 {
            return;
        }
        let index = self.index;
        let best = &mut self.best[q * self.k..][..self.k];
        while let Some(lane) = pop_bit(&mut near) {
            let point = first_point + lane;
            let distance = squared_distance(self.queries[q], &index.exact[point * index.width..][..index.width]);
            let mut row = index.first_row[point];
            while row != NO_ROW && insert(best, Found { squared_distance: distance, row }) {
                row = index.next_row[row as usize];
            }
        }
        let margin = 1.0 + (index.width + 8) as f64 * f64::from(f32::EPSILON);
        let reach = (best[self.k - 1].squared_distance.sqrt() + self.slack[q]) * margin;
        self.limits.0[q] = (reach * reach) as f32 + f32::MIN_POSITIVE;
    }
}

/// Puts `found` in its place, if it is better than the last of `best`.
#[inline(always)]
fn insert(best: &mut [Found], found: Found) -> bool {
    // Distances are not negative, so their bits sort as they do.
    let key = |found: Found| u128::from(found.squared_distance.to_bits()) << 32 | u128::from(found.row);
    let mut place = best.len() - 1;
    if key(found) >= key(best[place]) {
        return false;
    }
    while place > 0 && key(found) < key(best[place - 1]) {
        best[place] = best[place - 1];
        place -= 1;
    }
    best[place] = found;
    true
}

/// A value a little above the `k`-th smallest: the `k`-th smallest of sixteen minima.
#[inline(always)]
fn kth_bound(values: &Lanes, k: usize) -> f32 {
    let mut minima = [u32::MAX; 16];
    for quarter in values.0.as_chunks::<16>().0 {
        for lane in 0..16 {
            minima[lane] = minima[lane].min(quarter[lane].to_bits());
        }
    }
    let mut ranks = [0u32; 16];
    for other in minima {
        for lane in 0..16 {
            ranks[lane] = ranks[lane].wrapping_add(u32::from(other <= minima[lane]));
        }
    }
    let mut bound = f32::INFINITY.to_bits();
    for lane in 0..16 {
        bound = bound.min(if ranks[lane] >= k as u32 { minima[lane] } else { u32::MAX });
    }
    f32::from_bits(bound)
}

/// The squared distance from each query of a packet to a box.
#[inline(always)]
fn box_distances<S: Simd>(simd: S, packet: &[Lanes], corners: &[f32]) -> Lanes {
    let mut out = Lanes::ZERO;
    for ((lanes, &low), &high) in packet.iter().zip(corners).zip(&corners[packet.len()..]) {
        let low = simd.splat_f32s(low);
        let high = simd.splat_f32s(high);
        for v in 0..LANES / S::F32_LANES {
            let value = lanes.vectors::<S>()[v];
            let sum = &mut out.vectors_mut::<S>()[v];
            let gap = simd.sub_f32s(value, simd.min_f32s(simd.max_f32s(value, low), high));
            *sum = simd.mul_add_e_f32s(gap, gap, *sum);
        }
    }
    out
}
