//! What each sampler did to the first fold of one data set.

use std::collections::BTreeSet;

use plotters::style::text_anchor::HPos;

use super::canvas::*;
use crate::{
    Result,
    report::view::View,
    sweep::{DatasetInfo, Diagnostics, Outcome, PointCloud},
};

const MAX_SAMPLERS: usize = 24;
const WIDTH: f64 = 252.0;

/// A figure per sampler of its rows in two dimensions, and one per network of its losses.
pub(crate) fn exhibits(view: &View, info: &DatasetInfo) -> Result<[Vec<Figure>; 2]> {
    let (board, mut seen) = (view.board, BTreeSet::new());
    let first_fold = |&pipeline: &usize| {
        let outcome =
            (*view.scope.standings[pipeline].outcomes.first()?).filter(|outcome| outcome.diagnostics.is_some())?;
        seen.insert(&board.pipelines[pipeline][..2]).then_some((pipeline, outcome))
    };
    let mut shown: Vec<_> = view.order.iter().filter_map(first_fold).take(MAX_SAMPLERS).collect();
    shown.sort_by_key(|&(pipeline, _)| pipeline);
    let mut exhibits = Vec::new();
    for (pipeline, outcome) in shown {
        let exhibit = board.cells(view.scope, pipeline).next().map(|cell| cell.diagnostics()).transpose()?.flatten();
        exhibits.extend(exhibit.map(|exhibit| (clipped(&board.resampling(pipeline), 38), outcome, exhibit)));
    }
    // One frame for all, so that they can be compared; a few far rows must not shrink the rest to a speck.
    let frame = [0, 1].map(|axis| {
        let points = exhibits.iter().flat_map(|(.., exhibit)| &exhibit.clouds).flat_map(|cloud| &cloud.points);
        let mut values: Vec<f64> = points.map(|point| f64::from(point[axis])).collect();
        let (count, trimmed) = (values.len(), values.len() / 200);
        let ends = [trimmed, count.saturating_sub(trimmed + 1)].into_iter().filter(|&end| end < count);
        range_of(ends.map(|end| *values.select_nth_unstable_by(end, f64::total_cmp).1))
    });
    let scatters = exhibits.iter().map(|(name, outcome, exhibit)| scatter(name, outcome, exhibit, info, &frame));
    let trained = exhibits.iter().filter(|(.., exhibit)| !exhibit.losses.is_empty());
    Ok([scatters.collect(), trained.map(|(name, _, exhibit)| losses(name, exhibit)).collect()])
}

fn scatter(
    name: &str,
    outcome: &Outcome,
    exhibit: &Diagnostics,
    info: &DatasetInfo,
    frame: &[std::ops::Range<f64>; 2],
) -> Figure {
    let is_binary = info.classes.len() == 2;
    let colour = |cloud: &PointCloud| match (is_binary, cloud.synthetic, cloud.class) {
        (true, false, 0) => GREY,
        (true, true, 0) => PALETTE[2],
        (true, synthetic, _) => PALETTE[usize::from(synthetic)],
        (false, _, class) => PALETTE[class % PALETTE.len()],
    };
    let describe = |cloud: &PointCloud| {
        let kind = if cloud.synthetic { "synthetic" } else { "real" };
        (format!("{}: {} {kind}", info.classes[cloud.class], cloud.rows), colour(cloud))
    };
    let mut listed: Vec<&PointCloud> = exhibit.clouds.iter().collect();
    listed.dedup_by(|a, b| !is_binary && a.class == b.class);
    let legend: Vec<_> = listed.into_iter().take(PALETTE.len()).map(describe).collect();
    let quality = match (outcome.fallback.as_str(), outcome.silhouette.zip(outcome.mmd)) {
        ("", Some((silhouette, mmd))) => format!("silhouette {silhouette:.3}, MMD {mmd:.3}"),
        ("", None) => String::new(),
        (fallback, _) => clipped(&format!("‡ fallback: {fallback}"), 38),
    };
    let (top, bottom) = (38.0, 236.0);
    let height = bottom + 8.0 + LINE_HEIGHT * legend.len().max(3) as f64;
    Figure::draw(&format!("Rows after {name}"), (WIDTH, height), |canvas| {
        canvas.text(name, (4.0, 10.0), HPos::Left, INK);
        canvas.text(&quality, (4.0, 26.0), HPos::Left, MUTED);
        canvas.line([(4.0, top), (WIDTH - 4.0, top), (WIDTH - 4.0, bottom), (4.0, bottom), (4.0, top)], FAINT, 1.0);
        let place = |point: &[f32; 2]| {
            let share =
                |axis: usize| (f64::from(point[axis]) - frame[axis].start) / (frame[axis].end - frame[axis].start);
            (4.0 + (WIDTH - 8.0) * share(0).clamp(0.0, 1.0), bottom - (bottom - top) * share(1).clamp(0.0, 1.0))
        };
        // The rarest on top, where it can be seen.
        let mut clouds: Vec<&PointCloud> = exhibit.clouds.iter().collect();
        clouds.sort_by_key(|cloud| (std::cmp::Reverse(info.summary.classes[cloud.class].1), !cloud.synthetic));
        for cloud in clouds {
            let (diameter, opacity) = if cloud.synthetic { (3.0, 0.6) } else { (4.0, 0.85) };
            canvas.dots(cloud.points.iter().map(place), colour(cloud), diameter, opacity);
        }
        canvas.legend(&legend, (4.0, bottom + 4.0));
    })
}

fn losses(name: &str, Diagnostics { losses, .. }: &Diagnostics) -> Figure {
    let curves = || losses.iter().zip(PALETTE);
    let legend: Vec<_> = curves().map(|(curve, colour)| (curve.name.clone(), colour)).collect();
    let foot = 48.0 + LINE_HEIGHT * legend.len() as f64;
    Figure::draw(&format!("Losses of {name}"), (WIDTH, 170.0 + foot), |canvas| {
        canvas.text(name, (4.0, 10.0), HPos::Left, INK);
        let last = losses.iter().flat_map(|curve| &curve.steps).fold(1, |last, &step| step.max(last));
        let y = range_of(losses.iter().flat_map(|curve| &curve.values).map(|&value| f64::from(value)));
        let at = canvas.axes([42.0, 24.0, 18.0, foot], Axis::new(0.0..last as f64, "step"), Axis::new(y, ""));
        for (curve, colour) in curves() {
            let points = curve.steps.iter().zip(&curve.values).filter(|(_, value)| value.is_finite());
            canvas.line(points.map(|(&step, &value)| at((step as f64, f64::from(value)))), colour, 1.4);
        }
        canvas.legend(&legend, (4.0, 214.0));
    })
}
