//! The few things that figures are made of, drawn with plotters.

use std::{fmt::Write, ops::Range};

use plotters::{
    coord::Shift,
    prelude::*,
    style::text_anchor::{HPos, Pos, VPos},
};

use crate::{
    report::colour::{Colour, FAINT, GREY, INK, MUTED},
    text::printable,
};

/// Plotters rounds to whole units, so it draws this many to a pixel.
const ZOOM: f64 = 3.0;
const FONT: f64 = 12.0;
/// A generous mean, since no font is at hand to measure.
pub(super) const LETTER_WIDTH: f64 = 6.6;
pub(super) const LINE_HEIGHT: f64 = 17.0;
const LONGEST_LABEL: usize = 56;
const INFALLIBLE: &str = "drawing into a string cannot fail";

pub(super) type Point = (f64, f64);

/// `label`, shortened in the middle to `most` characters.
pub(super) fn clipped(label: &str, most: usize) -> String {
    let letters: Vec<char> = label.chars().collect();
    if letters.len() <= most {
        return label.to_owned();
    }
    letters[..most / 2].iter().chain(&['…']).chain(&letters[letters.len() + 1 - most.div_ceil(2)..]).collect()
}

/// The room that the longest of `labels` takes.
pub(super) fn label_width<'a>(labels: impl IntoIterator<Item = &'a String>) -> f64 {
    labels.into_iter().map(|label| label.chars().count().min(LONGEST_LABEL)).max().unwrap_or(0) as f64 * LETTER_WIDTH
}

/// A range that holds the finite `values` with a little room, and is never empty.
pub(super) fn range_of(values: impl IntoIterator<Item = f64>) -> Range<f64> {
    let finite: Vec<f64> = values.into_iter().filter(|value| value.is_finite()).collect();
    let low = finite.iter().copied().reduce(f64::min).unwrap_or(0.0);
    let high = finite.iter().copied().reduce(f64::max).unwrap_or(1.0);
    let room = ((high - low) * 0.05).max(1e-3 * high.abs()).max(1e-3);
    low - room..high + room
}

pub(in crate::report) struct Figure {
    title: String,
    size: Point,
    body: String,
}

impl Figure {
    pub(super) fn draw(title: &str, size: Point, paint: impl FnOnce(&mut Canvas)) -> Self {
        let (mut drawn, mut dots) = (String::new(), String::new());
        let (width, height) = zoomed(size);
        let area = SVGBackend::with_string(&mut drawn, (width as u32, height as u32)).into_drawing_area();
        paint(&mut Canvas { area, size, dots: &mut dots });
        // The root element is written anew, with the size in pixels.
        let inside = drawn.split_once('>').and_then(|(_, rest)| rest.trim_end().strip_suffix("</svg>"));
        Self { title: printable(title), size, body: inside.unwrap_or_default().to_owned() + &dots }
    }

    /// Figures side by side, in rows of four.
    pub(in crate::report) fn sheet(title: &str, figures: &[Self]) -> Self {
        const ACROSS: usize = 4;
        let width = figures.iter().map(|figure| figure.size.0).fold(0.0, f64::max);
        let height = figures.iter().map(|figure| figure.size.1).fold(0.0, f64::max);
        let mut body = String::new();
        for (index, figure) in figures.iter().enumerate() {
            let (x, y) = zoomed(((index % ACROSS) as f64 * width, (index / ACROSS) as f64 * height));
            body += &format!("<g transform=\"translate({x} {y})\">{}</g>\n", figure.body);
        }
        let size = (width * figures.len().min(ACROSS) as f64, height * figures.len().div_ceil(ACROSS) as f64);
        Self { title: printable(title), size, body }
    }

    pub(in crate::report) fn width(&self) -> f64 {
        self.size.0.ceil()
    }

    pub(in crate::report) fn svg(&self) -> maud::Markup {
        let (width, height) = zoomed(self.size);
        maud::html! {
            svg xmlns="http://www.w3.org/2000/svg" width=(self.width()) height=(self.size.1.ceil())
                viewBox=(format!("0 0 {width} {height}")) role="img" aria-label=(self.title) stroke-linejoin="round" {
                rect width="100%" height="100%" fill="#fff" {}
                (maud::PreEscaped(&self.body))
            }
        }
    }
}

fn zoomed((x, y): Point) -> (i32, i32) {
    ((x * ZOOM).round() as i32, (y * ZOOM).round() as i32)
}

fn font(colour: Colour) -> TextStyle<'static> {
    // Plotters divides a font's size by 1.24.
    ("sans-serif", FONT * ZOOM * 1.24).into_font().color(&colour.rgb())
}

/// Positions are in pixels from the top left.
pub(super) struct Canvas<'a> {
    area: DrawingArea<SVGBackend<'a>, Shift>,
    size: Point,
    dots: &'a mut String,
}

/// The room round a chart, in pixels.
pub(super) struct Margins {
    pub left: f64,
    pub top: f64,
    pub right: f64,
    pub bottom: f64,
}

/// One axis of a chart. Without a format it has no ticks.
pub(super) struct Axis<'a> {
    pub range: Range<f64>,
    pub title: &'a str,
    pub format: Option<fn(&f64) -> String>,
}

impl<'a> Axis<'a> {
    pub(super) fn new(range: Range<f64>, title: &'a str) -> Self {
        Self { range, title, format: Some(|value| format!("{}", ((value * 1e6).round() / 1e6 + 0.0) as f32)) }
    }

    pub(super) fn bare(range: Range<f64>) -> Self {
        Self { range, title: "", format: None }
    }
}

impl Canvas<'_> {
    /// Draws axes around the box that `margins` leave. Returns where values lie.
    pub(super) fn axes(&mut self, margins: Margins, x: Axis, y: Axis) -> impl Fn(Point) -> Point + use<> {
        let Margins { left, top, right, bottom } = margins;
        let (width, height) = self.size;
        let units = |pixels: f64| (pixels * ZOOM) as i32;
        let mut chart = ChartBuilder::on(&self.area)
            .margin_top(units(top))
            .margin_right(units(right))
            .y_label_area_size(units(left))
            .x_label_area_size(units(bottom))
            .build_cartesian_2d(x.range, y.range)
            .expect(INFALLIBLE);
        let [x_format, y_format] = [x.format, y.format].map(|format| format.unwrap_or(|_| String::new()));
        let mut mesh = chart.configure_mesh();
        let across = ((width - left - right) / 42.0) as usize;
        mesh.x_labels(if x.format.is_some() { across } else { 0 }).y_labels(if y.format.is_some() { 7 } else { 0 });
        mesh.x_label_formatter(&x_format).y_label_formatter(&y_format).label_style(font(MUTED));
        mesh.max_light_lines(0).light_line_style(TRANSPARENT).bold_line_style(FAINT.rgb().stroke_width(2));
        mesh.axis_style(GREY.rgb().stroke_width(3)).set_all_tick_mark_size(9).draw().expect(INFALLIBLE);

        let middle = ((left + width - right) / 2.0, (top + height - bottom) / 2.0);
        self.text(x.title, (middle.0, height - bottom + 32.0), HPos::Center, INK);
        if !y.title.is_empty() {
            let style = font(INK).transform(FontTransform::Rotate270).pos(Pos::new(HPos::Center, VPos::Center));
            self.area.draw_text(y.title, &style, zoomed((9.0, middle.1))).expect(INFALLIBLE);
        }
        let coordinates = chart.as_coord_spec().clone();
        move |point| {
            let (x, y) = plotters::coord::CoordTranslate::translate(&coordinates, &point);
            (f64::from(x) / ZOOM, f64::from(y) / ZOOM)
        }
    }

    pub(super) fn text(&mut self, text: &str, at: Point, anchor: HPos, colour: Colour) {
        self.prose(&clipped(text, LONGEST_LABEL), at, anchor, colour);
    }

    /// Text that is never shortened.
    pub(super) fn prose(&mut self, text: &str, at: Point, anchor: HPos, colour: Colour) {
        if !text.is_empty() {
            let style = font(colour).pos(Pos::new(anchor, VPos::Center));
            self.area.draw_text(&printable(text), &style, zoomed(at)).expect(INFALLIBLE);
        }
    }

    /// Points within a pixel of the last one drawn are skipped, so a curve's size does not grow with its data.
    pub(super) fn line(&mut self, points: impl IntoIterator<Item = Point>, colour: Colour, width: f64) {
        let mut points: Vec<Point> = points.into_iter().collect();
        let last = points.last().copied();
        points.dedup_by(|next, kept| (next.0 - kept.0).abs() + (next.1 - kept.1).abs() < 1.0);
        let path: Vec<_> = points.into_iter().chain(last).map(zoomed).collect();
        self.area.draw(&PathElement::new(path, colour.rgb().stroke_width((width * ZOOM) as u32))).expect(INFALLIBLE);
    }

    pub(super) fn block(&mut self, corners: [Point; 2], colour: Colour) {
        self.area.draw(&Rectangle::new(corners.map(zoomed), colour.rgb().filled())).expect(INFALLIBLE);
    }

    /// Dots lie above all else. One path holds them, in a tenth of the bytes that plotters' circles take.
    pub(super) fn dots(
        &mut self,
        points: impl IntoIterator<Item = Point>,
        colour: Colour,
        diameter: f64,
        opacity: f64,
    ) {
        let width = diameter * ZOOM;
        let _ = write!(self.dots, r#"<path stroke="{colour}" stroke-width="{width}" opacity="{opacity}" "#);
        self.dots.push_str(r#"stroke-linecap="round" d=""#);
        for (x, y) in points.into_iter().map(zoomed) {
            let _ = write!(self.dots, "M{x} {y}h0");
        }
        self.dots.push_str("\"/>\n");
    }

    /// A line per entry, from a top left corner down.
    pub(super) fn legend(&mut self, entries: &[(String, Colour)], (left, top): Point) {
        for (line, (label, colour)) in entries.iter().enumerate() {
            let y = top + (line as f64 + 0.5) * LINE_HEIGHT;
            self.block([(left, y - 5.0), (left + 10.0, y + 5.0)], *colour);
            let room = (self.size.0 - left - 16.0) / (LETTER_WIDTH - 0.6);
            self.prose(&clipped(label, room as usize), (left + 16.0, y), HPos::Left, INK);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_cannot_become_markup() {
        let figure =
            Figure::draw("<b>", (99.0, 99.0), |canvas| canvas.text("<b>a&b\u{1}", (0.0, 0.0), HPos::Left, INK));
        let svg = figure.svg().into_string();
        assert!(svg.contains("&lt;b&gt;a&amp;b ") && !svg.contains("<b>") && svg.matches("</svg>").count() == 1);
    }
}
