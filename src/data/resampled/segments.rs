//! Finding SMOTE's rows, from any tool and in any order: each lies on the line between two others of its class.

use std::{cell::OnceCell, collections::HashSet, ops::Range};

use ndarray::{Array2, Axis};
use rand::{Rng, seq::SliceRandom};

use crate::{
    data::{Dataset, column::Column},
    numeric::{Deadline, Seed, nearest_others},
};

/// Rows of a class that are tried, and the most columns that they are tried in.
const TRIED_ROWS: usize = 128;
const MAX_COLUMNS: usize = 12;
/// One end of a row's segment is sought among its few nearest rows, and the other among many.
const NEAR_ENDS: usize = 4;
const FAR_ENDS: usize = 200;
/// Rounded numbers give weak matches, which count only among this many nearest rows.
const FAR_ENDS_OF_WEAK_MATCHES: usize = 24;
/// A clear majority is searched only up to this size. It can have been the minority, if a cleaner followed SMOTE.
const MAX_MAJORITY: usize = 20_000;

/// The less telling a kind of match is, the more rows must have one.
struct Standard {
    chance: f64,
    far_ends: usize,
    least_rows: usize,
    least_share: f64,
}

const STANDARDS: [Standard; 3] = [
    Standard { chance: 1e-8, far_ends: FAR_ENDS, least_rows: 3, least_share: 0.0 },
    Standard { chance: 2e-4, far_ends: FAR_ENDS_OF_WEAK_MATCHES, least_rows: 6, least_share: 0.12 },
    Standard { chance: 3e-2, far_ends: FAR_ENDS_OF_WEAK_MATCHES, least_rows: 20, least_share: 0.3 },
];

/// A class that has been over-sampled, and the share of its rows that were found between others.
pub(super) fn over_sampled_class(dataset: &Dataset, tested: Range<usize>) -> Option<(usize, f64)> {
    let sizes = dataset.class_sizes();
    let searches = vec![OnceCell::new(); sizes.len()];
    let found_in = |class: usize| searches[class].get_or_init(|| search(dataset, class, &tested));
    for class in 0..sizes.len() {
        let others = || (0..sizes.len()).filter(|&other| other != class);
        if sizes[class] > MAX_MAJORITY && others().all(|other| sizes[class] > 2 * sizes[other]) {
            continue;
        }
        for (level, standard) in STANDARDS.iter().enumerate() {
            let found = found_in(class)[level];
            if found.between >= standard.least_rows.max(4 * found.between_when_nudged)
                && found.share() >= standard.least_share
                // Where every class is like this, it is the data that lies along lines.
                && others().any(|other| found_in(other)[level].share() <= found.share() / 5.0)
            {
                return Some((class, found.share()));
            }
        }
    }
    None
}

/// How many rows lie between two others, by one standard.
#[derive(Debug, Clone, Copy, Default)]
struct Found {
    tried: usize,
    between: usize,
    /// The same for rows that are moved just off their place, which shows what chance alone gives.
    between_when_nudged: usize,
}

impl Found {
    fn share(self) -> f64 {
        self.between as f64 / self.tried.max(1) as f64
    }
}

fn search(dataset: &Dataset, class: usize, tested: &Range<usize>) -> [Found; STANDARDS.len()] {
    let is_first_copy =
        |row: usize| dataset.repeats().first_copy.as_ref().is_none_or(|first| first[row] as usize == row);
    let members: Vec<usize> =
        (0..dataset.len()).filter(|&row| dataset.labels()[row] == class && is_first_copy(row)).collect();
    let mut rng = Seed(0).rng();
    let sample: Vec<usize> = members.choose_multiple(&mut rng, TRIED_ROWS).copied().collect();
    let columns = telling_columns(dataset, &sample);
    if columns.len() < 2 {
        return Default::default();
    }

    let members: Vec<usize> =
        members.into_iter().filter(|&row| columns.iter().all(|column| !column.values[row].is_nan())).collect();
    let candidates: Vec<usize> = (0..members.len()).filter(|&member| tested.contains(&members[member])).collect();
    let tried: Vec<usize> = candidates.choose_multiple(&mut rng, TRIED_ROWS).copied().collect();
    if tried.is_empty() {
        return Default::default();
    }
    let scaled = Array2::from_shape_fn((members.len(), columns.len()), |(member, column)| {
        columns[column].values[members[member]] / columns[column].spread
    });
    let Ok(neighbours) = nearest_others(scaled.view(), &tried, FAR_ENDS, &Deadline::default()) else {
        return Default::default();
    };

    let mut found = [Found { tried: tried.len(), ..Found::default() }; STANDARDS.len()];
    for (query, &member) in tried.iter().enumerate() {
        let ends: Vec<usize> = neighbours.of(query).iter().map(|&end| members[end as usize]).collect();
        let nudge: Vec<f64> = columns.iter().map(|column| column.nudge(&mut rng)).collect();
        let in_place = segments_through(&columns, members[member], &vec![0.0; columns.len()], &ends);
        let nudged = segments_through(&columns, members[member], &nudge, &ends);
        for (found, standard) in found.iter_mut().zip(&STANDARDS) {
            found.between += usize::from(standard.is_met_by(&in_place));
            found.between_when_nudged += usize::from(standard.is_met_by(&nudged));
        }
    }
    tracing::debug!(class = dataset.classes()[class], ?found, "rows between two others");
    found
}

/// The most finely written numeric columns. One that repeats another in other units, as °F does °C, puts any rows on
/// a line, and is left out.
fn telling_columns<'a>(dataset: &'a Dataset, sample: &[usize]) -> Vec<Measured<'a>> {
    let mut numeric: Vec<Measured> = dataset.features().filter_map(|column| Measured::of(column, sample)).collect();
    numeric.sort_by(|a, b| a.coarseness.total_cmp(&b.coarseness));
    let mut columns: Vec<Measured> = Vec::new();
    for column in numeric {
        if columns.len() < MAX_COLUMNS && !columns.iter().any(|earlier| column.is_linear_in(earlier, sample)) {
            columns.push(column);
        }
    }
    columns
}

/// Two rows that a third lies between.
struct Segment {
    /// About how likely that is to be an accident of rounding.
    chance: f64,
    /// The far end's place among the third row's neighbours.
    far_rank: usize,
    /// Grids, and series measured at even intervals, put rows at simple fractions of the way. SMOTE's steps are random.
    is_simple_fraction: bool,
    /// With no allowance for rounding, so that it shows a grid even where the numbers have few digits.
    is_exact_middle: bool,
}

impl Standard {
    fn is_met_by(&self, segments: &[Segment]) -> bool {
        let is_regular = segments.iter().any(|segment| {
            (segment.is_simple_fraction && segment.chance < 1e-6)
                || (segment.is_exact_middle && segment.chance < self.chance)
        });
        let counts = |segment: &Segment| {
            segment.chance < self.chance && segment.far_rank < self.far_ends && !segment.is_simple_fraction
        };
        !is_regular && segments.iter().any(counts)
    }
}

/// `ends` are the row's neighbours, nearest first. `nudge` moves it by so many tolerances in each column.
fn segments_through(columns: &[Measured], row: usize, nudge: &[f64], ends: &[usize]) -> Vec<Segment> {
    let mut segments = Vec::new();
    for (rank, &near) in ends.iter().enumerate().take(NEAR_ENDS) {
        for (far_rank, &far) in ends.iter().enumerate().skip(rank + 1) {
            if let Some(segment) = segment_through(columns, row, nudge, near, far) {
                segments.push(Segment { far_rank, ..segment });
            }
        }
    }
    segments
}

/// The segment from `from` to `to`, if `row` is the same share of the way along it in every column.
fn segment_through(columns: &[Measured], row: usize, nudge: &[f64], from: usize, to: usize) -> Option<Segment> {
    let (mut least_step, mut greatest_step) = (0.0f64, 1.0f64);
    let (mut chance, mut sharpest) = (1.0, 1.0f64);
    let mut is_exact_middle = true;
    for (column, nudge) in columns.iter().zip(nudge) {
        let (x, a, b) = (column.values[row], column.values[from], column.values[to]);
        let tolerance = column.tolerance(x.abs().max(a.abs()).max(b.abs()));
        if a == b {
            if (x - a).abs() > tolerance {
                return None;
            }
            continue;
        }
        // Before the nudge: a row of a grid is no evidence in either count.
        is_exact_middle &= ((x - a) / (b - a) - 0.5).abs() < 1e-9;
        let x = x + nudge * tolerance;
        let (step, margin) = ((x - a) / (b - a), tolerance / (b - a).abs());
        least_step = least_step.max(step - margin);
        greatest_step = greatest_step.min(step + margin);
        if least_step > greatest_step {
            return None;
        }
        // Beside an end, a row would match whatever the other end is.
        let agreement = (2.0 * tolerance / (x - a).abs().min((x - b).abs())).min(1.0);
        chance *= agreement;
        sharpest = sharpest.min(agreement);
    }
    let fits_fraction = |parts: u32| (least_step * f64::from(parts)).ceil() <= greatest_step * f64::from(parts);
    Some(Segment {
        // One column only tells what the step is.
        chance: chance / sharpest,
        far_rank: 0,
        is_simple_fraction: fits_fraction(2) || (sharpest < 0.02 && (3..=8).any(fits_fraction)),
        is_exact_middle,
    })
}

/// A numeric column, and how finely its numbers are written.
struct Measured<'a> {
    values: &'a [f64],
    spread: f64,
    /// The place of the last decimal, and the share of a number that its last significant digit stands for.
    last_place: f64,
    relative_error: f64,
    /// The rounding, as a share of the spread.
    coarseness: f64,
}

impl<'a> Measured<'a> {
    fn of(column: &'a Column, sample: &[usize]) -> Option<Self> {
        let numbers: Vec<f64> = sample.iter().map(|&row| column.values[row]).filter(|value| !value.is_nan()).collect();
        let distinct: HashSet<u64> = numbers.iter().map(|number| number.to_bits()).collect();
        if column.levels.is_some() || distinct.len() < 5 || numbers.len() * 2 < sample.len() {
            return None;
        }
        let (mut most_digits, mut last_place) = (0, i32::MAX);
        for number in numbers.iter().filter(|&&number| number != 0.0) {
            let text = format!("{:e}", number.abs());
            let (digits, exponent) = text.split_once('e')?;
            let digits = digits.bytes().filter(u8::is_ascii_digit).count() as i32;
            most_digits = most_digits.max(digits);
            last_place = last_place.min(exponent.parse::<i32>().ok()? + 1 - digits);
        }
        let is_single_precision = (7..=9).contains(&most_digits)
            || (most_digits > 9 && numbers.iter().all(|&number| f64::from(number as f32) == number));
        let relative_error = match most_digits {
            _ if is_single_precision => 1e-6,
            // As `%g` writes them. With fewer digits it is the decimals that are fixed.
            6 => 1e-5,
            ..6 => 0.0,
            _ => 10f64.powi(1 - most_digits.min(12)),
        };
        let spread = ndarray::aview1(&numbers).std_axis(Axis(0), 0.0).into_scalar();
        let mut measured = Self {
            values: &column.values,
            spread,
            last_place: 10f64.powi(last_place),
            relative_error,
            coarseness: 0.0,
        };
        measured.coarseness = measured.tolerance(numbers[0].abs()) / spread;
        (spread > 0.0).then_some(measured)
    }

    /// Whether a straight line gives this column from `other` in all the rows of `sample`, but for rounding.
    fn is_linear_in(&self, other: &Self, sample: &[usize]) -> bool {
        let pairs = sample.iter().map(|&row| (other.values[row], self.values[row]));
        let mut pairs: Vec<(f64, f64)> = pairs.filter(|(x, y)| !x.is_nan() && !y.is_nan()).collect();
        pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
        let &[(first_x, first_y), _, .., (last_x, last_y)] = &pairs[..] else { return false };
        let slope = (last_y - first_y) / (last_x - first_x);
        let tolerance = self.tolerance(first_y.abs().max(last_y.abs()))
            + slope.abs() * other.tolerance(first_x.abs().max(last_x.abs()));
        pairs.iter().all(|(x, y)| (first_y + slope * (x - first_x) - y).abs() <= tolerance)
    }

    /// A number of tolerances that takes a row off its segment, and leaves it among the same neighbours.
    fn nudge(&self, rng: &mut impl Rng) -> f64 {
        let size = (0.02 / self.coarseness).clamp(2.0, 100.0);
        if rng.gen_bool(0.5) { size } else { -size }
    }

    fn tolerance(&self, magnitude: f64) -> f64 {
        self.last_place.max(self.relative_error * magnitude)
    }
}
