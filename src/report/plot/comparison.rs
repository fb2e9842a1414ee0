//! Figures that set pipelines against each other.

use plotters::style::text_anchor::HPos;

use super::canvas::*;
use crate::report::{
    board::loss,
    statistics::ALPHA,
    table::Table,
    view::{Tournament, View},
};

const MAX_GAINS: usize = 40;
const MAX_DOTS: usize = 2000;

/// A pipeline's name and marks.
pub(super) fn label(view: &View, pipeline: usize) -> String {
    let name = view.marked_name(pipeline);
    name.text + if view.score(pipeline).gaps > 0 { "*" } else { "" } + &name.marks
}

pub(crate) fn heat_map(table: &Table) -> Figure {
    let left = label_width(table.rows.iter().map(|row| &row[0].text)) + 16.0;
    // A heading has a line for the method, and one for each parameter.
    let split = |name: &String| name.replacen('(', " (", 1).split(' ').map(String::from).collect();
    let headings: Vec<Vec<String>> = table.header[1..].iter().map(split).collect();
    let (width, height, notes) = (label_width(headings.iter().flatten()).max(56.0) + 12.0, 24.0, table.notes());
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
        for (row, entries) in table.rows.iter().enumerate() {
            let top = head + height * row as f64;
            canvas.text(&entries[0].text, (left - 8.0, top + height / 2.0), HPos::Right, INK);
            for (column, entry) in entries[1..].iter().enumerate() {
                let (x, [fill, ink]) = (left + width * column as f64, entry.heat.map_or([FAINT, INK], heat_colours));
                canvas.block([(x, top), (x + width - 1.0, top + height - 1.0)], fill);
                canvas.text(
                    &(entry.text.clone() + &entry.marks),
                    (x + width / 2.0, top + height / 2.0),
                    HPos::Center,
                    ink,
                );
            }
        }
        for (index, line) in lines.iter().enumerate() {
            canvas.prose(line, (4.0, foot + LINE_HEIGHT * (index as f64 + 1.0)), HPos::Left, INK);
        }
    })
}

/// Demšar's diagram: mean ranks on a line, and a bar under each group within which no pair differs.
pub(crate) fn critical_difference(view: &View, tournament: &Tournament) -> Figure {
    let (paired, cliques) = (&tournament.paired, tournament.cliques());
    let labels: Vec<String> = paired.iter().map(|&(p, rank)| format!("{} ({rank:.2})", label(view, p))).collect();
    let (on_the_left, length) = (paired.len().div_ceil(2), 400.0);
    let [left, right] = [&labels[..on_the_left], &labels[on_the_left..]].map(|side| label_width(side) + 24.0);
    let (low, high) = (paired[0].1.floor(), paired[paired.len() - 1].1.floor() + 1.0);
    let x = |rank: f64| left + length * (rank - low) / (high - low);
    let (axis, first_label) = (44.0, 66.0 + 7.0 * cliques.len() as f64);
    let title = format!("Mean rank by {} {}", view.metric.name(), view.place());
    Figure::draw(&title, (left + length + right, first_label + LINE_HEIGHT * on_the_left as f64), |canvas| {
        canvas.prose(&title, (left + length / 2.0, 10.0), HPos::Center, INK);
        canvas.line([(x(low), axis), (x(high), axis)], INK, 1.0);
        for tick in (low as usize..=high as usize).step_by(((high - low) / 10.0).ceil() as usize) {
            canvas.line([(x(tick as f64), axis - 5.0), (x(tick as f64), axis)], INK, 1.0);
            canvas.text(&tick.to_string(), (x(tick as f64), axis - 14.0), HPos::Center, INK);
        }
        for (position, (&(_, rank), label)) in paired.iter().zip(&labels).enumerate() {
            let (row, end, gap, anchor) = match position < on_the_left {
                true => (position, left - 10.0, -5.0, HPos::Right),
                false => (paired.len() - 1 - position, left + length + 10.0, 5.0, HPos::Left),
            };
            let y = first_label + LINE_HEIGHT * row as f64;
            canvas.line([(x(rank), axis), (x(rank), y), (end, y)], GREY, 1.0);
            canvas.text(label, (end + gap, y), anchor, INK);
        }
        for (index, &(first, last)) in cliques.iter().enumerate() {
            let y = axis + 12.0 + 7.0 * index as f64;
            canvas.line([(x(paired[first].1) - 3.0, y), (x(paired[last].1) + 3.0, y)], PALETTE[0], 3.5);
        }
        canvas.dots(paired.iter().map(|&(_, rank)| (x(rank), axis)), INK, 5.0, 1.0);
    })
}

/// Each pipeline's gain over its baseline, with its interval.
pub(crate) fn gains(view: &View) -> Figure {
    let shown = &view.gains[..view.gains.len().min(MAX_GAINS)];
    let labels: Vec<String> = shown.iter().map(|gain| label(view, gain.pipeline)).collect();
    let spans: Vec<_> = shown.iter().map(|g| g.estimate.map_or((g.mean, g.mean), |mean| mean.interval())).collect();
    let (left, rows) = (label_width(&labels) + 16.0, shown.len() as f64);
    let title = format!("Gain in {} over {}", view.metric.name(), view.baseline_name());
    Figure::draw(&title, (left + 340.0, 52.0 + 19.0 * rows), |canvas| {
        let x = Axis::new(range_of(spans.iter().flat_map(|span| [span.0, span.1]).chain([0.0])), &title);
        let at = canvas.axes([left, 6.0, 20.0, 44.0], x, Axis::bare(0.0..rows));
        canvas.line([at((0.0, 0.0)), at((0.0, rows))], INK, 1.0);
        for (row, ((gain, label), (low, high))) in shown.iter().zip(&labels).zip(spans).enumerate() {
            let y = rows - row as f64 - 0.5;
            let is_significant = gain.adjusted.is_some_and(|p| p < ALPHA);
            let colour = if is_significant { PALETTE[usize::from(gain.mean < 0.0)] } else { GREY };
            canvas.text(label, (left - 8.0, at((0.0, y)).1), HPos::Right, INK);
            canvas.line([at((low, y)), at((high, y))], colour, 2.0);
            canvas.dots([at((gain.mean, y))], if is_significant { colour } else { INK }, 7.0, 1.0);
        }
    })
}

/// Seconds per cell against the score. The pipelines that nothing faster beats are named.
pub(crate) fn time_against_score(view: &View) -> Figure {
    let point = |&pipeline: &usize| {
        let seconds = view.scope.standings[pipeline].seconds?;
        Some((pipeline, (seconds.max(1e-6).log10(), view.score(pipeline).complete()?)))
    };
    let mut points: Vec<(usize, Point)> = view.order.iter().filter_map(point).take(MAX_DOTS).collect();
    points.sort_by(|a, b| a.1.0.total_cmp(&b.1.0));
    let mut front = points.clone();
    front.dedup_by(|slower, kept| loss(view.metric, slower.1.1) >= loss(view.metric, kept.1.1));
    let named = || front.iter().rev().zip(PALETTE);
    let legend: Vec<_> = named().map(|(&(pipeline, _), colour)| (label(view, pipeline), colour)).collect();
    let foot = 48.0 + LINE_HEIGHT * legend.len() as f64;
    Figure::draw(&format!("Time against {}", view.metric.name()), (440.0, 260.0 + foot), |canvas| {
        let decades = range_of(points.iter().map(|point| point.1.0));
        let format: fn(&f64) -> String = |power| match whole_power(*power) {
            Some(power) => 10_f64.powi(power).to_string(),
            None => String::new(),
        };
        let range = decades.start.floor()..decades.end.ceil();
        let x = Axis { range, title: "seconds per cell", format: Some(format) };
        let y = Axis::new(range_of(points.iter().map(|point| point.1.1)), view.metric.name());
        let at = canvas.axes([62.0, 10.0, 20.0, foot], x, y);
        canvas.line(front.iter().map(|point| at(point.1)), GREY, 1.0);
        canvas.dots(points.iter().map(|point| at(point.1)), GREY, 6.0, 0.8);
        named().for_each(|(point, colour)| canvas.dots([at(point.1)], colour, 10.0, 1.0));
        canvas.legend(&legend, (62.0, 304.0));
    })
}

/// The power of ten that a tick stands on, if it stands on one.
fn whole_power(tick: f64) -> Option<i32> {
    ((tick - tick.round()).abs() < 1e-6).then_some(tick.round() as i32)
}
