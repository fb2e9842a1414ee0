//! Figures that set pipelines against each other.

use plotters::style::text_anchor::HPos;

use super::canvas::*;
use crate::report::{
    colour::{GREY, INK, PALETTE, Shade},
    comparison::{Comparison, Gain},
    marks::GAPS,
    rank_tests::RankTests,
    report_table::ReportTable,
    statistics::Interval,
};

const MAX_GAINS: usize = 40;
const MAX_DOTS: usize = 2000;

/// A pipeline's name and marks.
pub(super) fn label(comparison: &Comparison, pipeline: usize) -> String {
    let gaps = if comparison.score(pipeline).gaps > 0 { GAPS } else { "" };
    comparison.benchmark.name(pipeline) + gaps + &comparison.result(pipeline).marks.symbols()
}

pub(in crate::report) fn heat_map(table: &ReportTable) -> Figure {
    let left = label_width(table.rows.iter().map(|row| &row[0].text)) + 16.0;
    // A heading has a line for the method, and one for each parameter.
    let split = |name: &String| name.replacen('(', " (", 1).split(' ').map(String::from).collect();
    let headings: Vec<Vec<String>> = table.header[1..].iter().map(split).collect();
    let width = label_width(headings.iter().flatten()).max(56.0) + 12.0;
    let height = 24.0;
    let notes = table.notes();
    let head = LINE_HEIGHT * headings.iter().map(Vec::len).max().unwrap_or(1) as f64 + 6.0;
    let foot = head + height * table.rows.len() as f64;
    let lines: Vec<&String> = [&table.caption].into_iter().chain(&notes).collect();
    let widest = lines.iter().map(|line| line.chars().count() as f64 * LETTER_WIDTH).fold(0.0, f64::max);
    let size = (
        widest.max(left + width * (table.header.len() - 1) as f64) + 8.0,
        foot + LINE_HEIGHT * (lines.len() as f64 + 0.7),
    );
    Figure::draw(&table.caption, size, |canvas| {
        for (column, heading) in headings.iter().enumerate() {
            for (line, text) in heading.iter().enumerate() {
                let at = (left + width * (column as f64 + 0.5), LINE_HEIGHT * (line as f64 + 0.7));
                canvas.text(text, at, HPos::Center, INK);
            }
        }
        for (row, cells) in table.rows.iter().enumerate() {
            let top = head + height * row as f64;
            let middle = top + height / 2.0;
            canvas.text(&cells[0].text, (left - 8.0, middle), HPos::Right, INK);
            for (column, cell) in cells[1..].iter().enumerate() {
                let x = left + width * column as f64;
                let Shade { fill, ink } = cell.heat.map_or(Shade::BLANK, Shade::of_heat);
                canvas.block([(x, top), (x + width - 1.0, top + height - 1.0)], fill);
                canvas.text(&(cell.text.clone() + &cell.marks), (x + width / 2.0, middle), HPos::Center, ink);
            }
        }
        for (index, line) in lines.iter().enumerate() {
            canvas.prose(line, (4.0, foot + LINE_HEIGHT * (index as f64 + 1.0)), HPos::Left, INK);
        }
    })
}

/// Demšar's diagram: mean ranks on a line, and a bar under each group within which no pair differs.
pub(in crate::report) fn critical_difference(comparison: &Comparison, tests: &RankTests) -> Figure {
    let (ranked, cliques) = (&tests.ranked, tests.cliques());
    let ranks: Vec<f64> = ranked.iter().map(|each| each.mean_rank).collect();
    let labels: Vec<String> =
        ranked.iter().map(|each| format!("{} ({:.2})", label(comparison, each.pipeline), each.mean_rank)).collect();
    let on_the_left = ranks.len().div_ceil(2);
    let length = 400.0;
    let [left, right] = [&labels[..on_the_left], &labels[on_the_left..]].map(|side| label_width(side) + 24.0);
    let (low, high) = (ranks[0].floor(), ranks[ranks.len() - 1].floor() + 1.0);
    let x = |rank: f64| left + length * (rank - low) / (high - low);
    let (axis, first_label) = (44.0, 66.0 + 7.0 * cliques.len() as f64);
    let title = format!("Mean rank by {} {}", comparison.metric.name(), comparison.place());
    Figure::draw(&title, (left + length + right, first_label + LINE_HEIGHT * on_the_left as f64), |canvas| {
        canvas.prose(&title, (left + length / 2.0, 10.0), HPos::Center, INK);
        canvas.line([(x(low), axis), (x(high), axis)], INK, 1.0);
        for tick in (low as usize..=high as usize).step_by(((high - low) / 10.0).ceil() as usize) {
            canvas.line([(x(tick as f64), axis - 5.0), (x(tick as f64), axis)], INK, 1.0);
            canvas.text(&tick.to_string(), (x(tick as f64), axis - 14.0), HPos::Center, INK);
        }
        for (position, (&rank, label)) in ranks.iter().zip(&labels).enumerate() {
            let is_left = position < on_the_left;
            let row = if is_left { position } else { ranks.len() - 1 - position };
            let y = first_label + LINE_HEIGHT * row as f64;
            let end = if is_left { left - 10.0 } else { left + length + 10.0 };
            canvas.line([(x(rank), axis), (x(rank), y), (end, y)], GREY, 1.0);
            if is_left {
                canvas.text(label, (end - 5.0, y), HPos::Right, INK);
            } else {
                canvas.text(label, (end + 5.0, y), HPos::Left, INK);
            }
        }
        for (index, clique) in cliques.iter().enumerate() {
            let y = axis + 12.0 + 7.0 * index as f64;
            canvas.line([(x(ranks[clique.first]) - 3.0, y), (x(ranks[clique.last]) + 3.0, y)], PALETTE[0], 3.5);
        }
        canvas.dots(ranks.iter().map(|&rank| (x(rank), axis)), INK, 5.0, 1.0);
    })
}

/// Each pipeline's gain over its baseline, with its interval.
pub(in crate::report) fn gains(comparison: &Comparison) -> Figure {
    let shown = &comparison.gains[..comparison.gains.len().min(MAX_GAINS)];
    let labels: Vec<String> = shown.iter().map(|gain| label(comparison, gain.pipeline)).collect();
    let span_of = |gain: &Gain| match gain.estimate {
        Some(estimate) => estimate.interval(),
        None => Interval { low: gain.mean, high: gain.mean },
    };
    let spans: Vec<Interval> = shown.iter().map(span_of).collect();
    let (left, rows) = (label_width(&labels) + 16.0, shown.len() as f64);
    let title = format!("Gain in {} over {}", comparison.metric.name(), comparison.baseline_name());
    Figure::draw(&title, (left + 340.0, 52.0 + 19.0 * rows), |canvas| {
        let x = Axis::new(range_of(spans.iter().flat_map(|span| [span.low, span.high]).chain([0.0])), &title);
        let at = canvas.axes(Margins { left, top: 6.0, right: 20.0, bottom: 44.0 }, x, Axis::bare(0.0..rows));
        canvas.line([at((0.0, 0.0)), at((0.0, rows))], INK, 1.0);
        for (row, gain) in shown.iter().enumerate() {
            let Interval { low, high } = spans[row];
            let y = rows - row as f64 - 0.5;
            let is_significant = gain.is_significant();
            let colour = if is_significant { PALETTE[usize::from(gain.mean < 0.0)] } else { GREY };
            canvas.text(&labels[row], (left - 8.0, at((0.0, y)).1), HPos::Right, INK);
            canvas.line([at((low, y)), at((high, y))], colour, 2.0);
            canvas.dots([at((gain.mean, y))], if is_significant { colour } else { INK }, 7.0, 1.0);
        }
    })
}

#[derive(Clone, Copy)]
struct TimedScore {
    pipeline: usize,
    log_seconds: f64,
    score: f64,
}

/// Seconds per cell against the score. The pipelines that nothing faster beats are named.
pub(in crate::report) fn time_against_score(comparison: &Comparison) -> Figure {
    let point = |&pipeline: &usize| {
        let log_seconds = comparison.result(pipeline).seconds?.max(1e-6).log10();
        Some(TimedScore { pipeline, log_seconds, score: comparison.score(pipeline).complete()? })
    };
    let mut points: Vec<TimedScore> = comparison.order.iter().filter_map(point).take(MAX_DOTS).collect();
    points.sort_by(|a, b| a.log_seconds.total_cmp(&b.log_seconds));
    let metric = comparison.metric;
    let mut front = points.clone();
    front.dedup_by(|slower, kept| metric.as_loss(slower.score) >= metric.as_loss(kept.score));
    let named = || front.iter().rev().zip(PALETTE);
    let legend: Vec<_> = named().map(|(point, colour)| (label(comparison, point.pipeline), colour)).collect();
    let metric_name = metric.name();
    let foot = 48.0 + LINE_HEIGHT * legend.len() as f64;
    Figure::draw(&format!("Time against {metric}"), (440.0, 260.0 + foot), |canvas| {
        let decades = range_of(points.iter().map(|point| point.log_seconds));
        let format: fn(&f64) -> String = |power| match whole_power(*power) {
            Some(power) => 10_f64.powi(power).to_string(),
            None => String::new(),
        };
        let range = decades.start.floor()..decades.end.ceil();
        let x = Axis { range, title: "seconds per cell", format: Some(format) };
        let y = Axis::new(range_of(points.iter().map(|point| point.score)), &metric_name);
        let at = canvas.axes(Margins { left: 62.0, top: 10.0, right: 20.0, bottom: foot }, x, y);
        let place = |point: &TimedScore| at((point.log_seconds, point.score));
        canvas.line(front.iter().map(place), GREY, 1.0);
        canvas.dots(points.iter().map(place), GREY, 6.0, 0.8);
        for (point, colour) in named() {
            canvas.dots([place(point)], colour, 10.0, 1.0);
        }
        canvas.legend(&legend, (62.0, 304.0));
    })
}

/// The power of ten that a tick stands on, if it stands on one.
fn whole_power(tick: f64) -> Option<i32> {
    ((tick - tick.round()).abs() < 1e-6).then_some(tick.round() as i32)
}
