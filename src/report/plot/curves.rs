//! How the best pipelines' scores order and rate the test rows of one data set.

use plotters::style::text_anchor::HPos;

use super::{canvas::*, comparison::label};
use crate::{
    Metric, Result,
    metrics::{Cut, cuts, mean},
    report::view::View,
    sweep::DatasetInfo,
};

const MAX_CURVES: usize = 5;
/// No further fold is read once a curve has this many rows.
const ENOUGH_ROWS: usize = 30_000;
const MAX_RATED: usize = 16;
const BINS: usize = 10;

/// A pipeline's scores for one class, pooled over the folds of the first repeat.
struct Pooled {
    legend: (String, Colour),
    cuts: Vec<Cut>,
    are_probabilities: bool,
}

/// Classes from the rarest up.
fn rarest_first(info: &DatasetInfo) -> Vec<usize> {
    let mut classes: Vec<usize> = (0..info.classes.len()).collect();
    classes.sort_by_key(|&class| info.summary.classes[class].1);
    classes
}

fn gives_probabilities(view: &View, pipeline: usize) -> bool {
    view.scope.standings[pipeline].values(Metric::Brier).any(|brier| brier.is_some())
}

/// The best `most` pipelines that have scores, the best baseline, and the best that gives probabilities.
fn featured(view: &View, most: usize) -> Vec<usize> {
    let (baselines, scored) = (view.board.baselines(), view.order.iter().copied());
    let scored = scored.filter(|&pipeline| view.scope.standings[pipeline].done().next().is_some());
    let mut featured: Vec<usize> = scored.clone().take(most).collect();
    let plain = scored.clone().find(|&pipeline| baselines[pipeline] == Some(pipeline));
    for best in [plain, scored.clone().find(|&pipeline| gives_probabilities(view, pipeline))] {
        featured.extend(best.filter(|best| !featured.contains(best)));
    }
    featured
}

/// The class that is set against the rest, and its precision-recall, ROC and calibration curves by file name.
pub(crate) fn curves<'a>(view: &View, info: &'a DatasetInfo) -> Result<(&'a str, Vec<(&'static str, Figure)>)> {
    let (class, column) = if info.classes.len() == 2 { (1, 0) } else { (rarest_first(info)[0], rarest_first(info)[0]) };
    let mut all = Vec::new();
    for (pipeline, colour) in featured(view, MAX_CURVES).into_iter().zip(PALETTE) {
        let mut rows = Vec::new();
        for cell in view.board.cells(view.scope, pipeline).take(info.folds) {
            if let Some(stored) = (rows.len() < ENOUGH_ROWS).then(|| cell.predictions()).transpose()?.flatten() {
                rows.extend(stored.scores.column(column).iter().zip(&stored.labels).map(|(&s, &l)| (s, l == class)));
            }
        }
        let are_probabilities = gives_probabilities(view, pipeline);
        all.push(Pooled { legend: (label(view, pipeline), colour), cuts: cuts(rows), are_probabilities });
    }
    all.retain(|pooled| pooled.cuts.last().is_some_and(|all| all.positives > 0.0 && all.negatives > 0.0));
    let Some(&totals) = all.first().and_then(|pooled| pooled.cuts.last()) else {
        return Ok((&info.classes[class], Vec::new()));
    };

    let (prevalence, diagonal) = (totals.positives / (totals.positives + totals.negatives), [(0.0, 0.0), (1.0, 1.0)]);
    let chance = [(0.0, prevalence), (1.0, prevalence)];
    let mut figures = vec![
        ("precision-recall", chart("Precision-recall", ["recall", "precision"], chance, &all, precision_recall)),
        ("roc", chart("ROC", ["false positive rate", "true positive rate"], diagonal, &all, roc)),
    ];
    all.retain(|pooled| pooled.are_probabilities);
    let axes = ["predicted probability", "observed share"];
    figures.extend((!all.is_empty()).then(|| ("calibration", chart("Calibration", axes, diagonal, &all, calibration))));
    Ok((&info.classes[class], figures))
}

/// Steps, whose area is the average precision: a slope between two cuts would promise too much.
fn precision_recall(cuts: &[Cut]) -> Vec<Point> {
    let (positives, mut recall) = (cuts[cuts.len() - 1].positives, 0.0);
    let step = |cut: &Cut| {
        let precision = cut.positives / (cut.positives + cut.negatives);
        [(std::mem::replace(&mut recall, cut.positives / positives), precision), (recall, precision)]
    };
    cuts.iter().flat_map(step).collect()
}

fn roc(cuts: &[Cut]) -> Vec<Point> {
    let all = cuts[cuts.len() - 1];
    let rates = cuts.iter().map(|cut| (cut.negatives / all.negatives, cut.positives / all.positives));
    [(0.0, 0.0)].into_iter().chain(rates).collect()
}

/// The mean score and the share of positive rows, in bins of equal width.
fn calibration(cuts: &[Cut]) -> Vec<Point> {
    let (mut bins, mut above) = ([[0.0; 3]; BINS], (0.0, 0.0));
    for cut in cuts {
        let (rows, positives) = (cut.positives + cut.negatives - above.0, cut.positives - above.1);
        let bin = &mut bins[((cut.score * BINS as f64) as usize).min(BINS - 1)];
        *bin = [bin[0] + rows, bin[1] + rows * cut.score, bin[2] + positives];
        above = (above.0 + rows, cut.positives);
    }
    bins.iter().filter(|bin| bin[0] > 0.0).map(|[rows, scores, positives]| (scores / rows, positives / rows)).collect()
}

fn chart(title: &str, axes: [&str; 2], chance: [Point; 2], all: &[Pooled], trace: fn(&[Cut]) -> Vec<Point>) -> Figure {
    let legend: Vec<_> = all.iter().map(|pooled| pooled.legend.clone()).collect();
    let foot = 48.0 + LINE_HEIGHT * legend.len() as f64;
    Figure::draw(title, (340.0, 280.0 + foot), |canvas| {
        canvas.text(title, (190.0, 10.0), HPos::Center, INK);
        let [x, y] = axes.map(|title| Axis::new(-0.01..1.01, title));
        let at = canvas.axes([50.0, 24.0, 10.0, foot], x, y);
        canvas.line(chance.map(&at), GREY, 1.0);
        for pooled in all.iter().rev() {
            let points: Vec<Point> = trace(&pooled.cuts).into_iter().map(&at).collect();
            if points.len() <= BINS {
                canvas.dots(points.iter().copied(), pooled.legend.1, 5.0, 1.0);
            }
            canvas.line(points, pooled.legend.1, 1.7);
        }
        canvas.legend(&legend, (8.0, 324.0));
    })
}

/// The share of each class's test rows that the best pipelines get right. Of many classes, the rarest are shown.
pub(crate) fn rates(view: &View, info: &DatasetInfo) -> Option<Figure> {
    let mut shown = Some(featured(view, MAX_RATED)).filter(|shown| !shown.is_empty())?;
    shown.sort_unstable();
    let classes: Vec<_> = rarest_first(info).into_iter().zip(PALETTE).collect();
    let describe = |class: usize| format!("{} ({} rows)", info.classes[class], info.summary.classes[class].1);
    let legend: Vec<_> = classes.iter().map(|&(class, colour)| (describe(class), colour)).collect();
    let labels: Vec<String> = shown.iter().map(|&pipeline| label(view, pipeline)).collect();
    let (left, rows) = (label_width(&labels) + 16.0, shown.len() as f64);
    let (foot, bar) = (48.0 + LINE_HEIGHT * legend.len() as f64, if classes.len() == 2 { 7.0 } else { 5.0 });
    let height = 6.0 + foot + rows * (8.0 + bar * classes.len() as f64);
    Some(Figure::draw("Recall of each class", (left + 320.0, height), |canvas| {
        let at =
            canvas.axes([left, 6.0, 12.0, foot], Axis::new(0.0..1.0, "recall of each class"), Axis::bare(0.0..rows));
        for (row, (&pipeline, label)) in shown.iter().zip(&labels).enumerate() {
            let middle = at((0.0, rows - row as f64 - 0.5)).1;
            canvas.text(label, (left - 8.0, middle), HPos::Right, INK);
            for (index, &(class, colour)) in classes.iter().enumerate() {
                let recalls =
                    view.scope.standings[pipeline].done().filter_map(|outcome| *outcome.recalls.get(class)?);
                let top = middle + bar * (index as f64 - classes.len() as f64 / 2.0);
                canvas.block([(left, top), (at((mean(recalls).unwrap_or(0.0), 0.0)).0, top + bar - 1.0)], colour);
            }
        }
        canvas.legend(&legend, (left, height - foot + 44.0));
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_curves_of_four_rows_pass_through_the_points_worked_by_hand() {
        let cuts = cuts([(1.0, true), (0.5, false), (0.5, true), (0.0, false)]);
        assert_eq!(roc(&cuts), [(0.0, 0.0), (0.0, 0.5), (0.5, 1.0), (1.0, 1.0)]);
        assert_eq!(precision_recall(&cuts)[..4], [(0.0, 1.0), (0.5, 1.0), (0.5, 2.0 / 3.0), (1.0, 2.0 / 3.0)]);
        assert_eq!(calibration(&cuts), [(0.0, 0.0), (0.5, 0.5), (1.0, 1.0)]);
    }
}
