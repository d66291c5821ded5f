// The chart of inks' opacity, band by band.

import { svg } from "../dom.js";

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [340, 200, 38, 26, 16, 26];
const INFRARED_FROM_NM = 750;
const LEAST_TICK_GAP = 28;
const MOST_DOTS = 20;
const VISIBLE_FROM_NM = 400;
// Only to put broad bands, and a colour photograph's channels, in order along the axis.
const NOMINAL_NM = { UV: 375, blue: 460, green: 540, VIS: 550, red: 605, IR: 940 };

const channelOf = (point) => point.band.split(" ").at(-1);
const wavelengthOf = (point) => point.wavelength_nm ?? NOMINAL_NM[channelOf(point)] ?? NOMINAL_NM.VIS;
/** The name that the band switcher has for it. */
const bandOf = (point) => point.band.replace(/ (red|green|blue)$/, "");
const curveOf = (place) => place.evidence.opacity.toSorted((a, b) => wavelengthOf(a) - wavelengthOf(b));

/** The band in which this ink is easiest to see. Ultraviolet shows the support's glow, and comes last. */
export function clearestBand(place) {
  const clarity = (point) => point.opacity - (wavelengthOf(point) < VISIBLE_FROM_NM);
  const [clearest] = curveOf(place).sort((a, b) => clarity(b) - clarity(a));
  return clearest && bandOf(clearest);
}

/**
 * `inks` are { place, name, colour, selected }.
 * `band` names the band on show, and `showBand(name)` is called for a point that is clicked.
 */
export function opacityChart(inks, { band, showBand } = {}) {
  const points = inks
    .flatMap(({ place }) => curveOf(place))
    .toSorted((a, b) => wavelengthOf(a) - wavelengthOf(b));
  if (!points.length) return null;
  const [first, last] = [points[0], points.at(-1)].map(wavelengthOf);
  const along = (nm) => LEFT + 10 + ((nm - first) / (last - first || 1)) * (WIDTH - LEFT - RIGHT - 10);
  const x = (point) => along(wavelengthOf(point));
  const y = (opacity) => TOP + (1 - Math.min(Math.max(opacity, 0), 1)) * (HEIGHT - TOP - BOTTOM);
  const path = (curve, value) => curve.map((point) => `${x(point)},${y(point[value])}`).join(" ");

  const level = (opacity) => [
    svg("line.rule", { x1: LEFT, x2: WIDTH, y1: y(opacity), y2: y(opacity) }),
    svg("text", { x: LEFT - 6, y: y(opacity) + 4, "text-anchor": "end" }, `${opacity * 100}%`),
  ];
  let taken = -Infinity;
  function tick(point) {
    if (x(point) - taken < LEAST_TICK_GAP) return null;
    taken = x(point);
    const name = point.wavelength_nm ? String(Math.round(point.wavelength_nm)) : channelOf(point);
    return svg(
      "text",
      { x: taken, y: HEIGHT - 8, "text-anchor": "middle" },
      point.wavelength_nm && wavelengthOf(point) === last ? `${name} nm` : name,
    );
  }
  function ink({ place, name, colour, selected }) {
    const curve = curveOf(place);
    const dot = (point) =>
      svg(
        "circle",
        { cx: x(point), cy: y(point.opacity), r: 4, onclick: () => showBand?.(bandOf(point)) },
        svg("title", {}, `${name}, ${point.band}: ${Math.round(point.opacity * 100)}%`),
      );
    return svg(
      selected ? "g.curve.selected" : "g.curve",
      { style: { color: colour } },
      svg("polygon", { points: `${path(curve, "high")} ${path(curve.toReversed(), "low")}` }),
      svg("polyline", { points: path(curve, "opacity") }),
      curve.length <= MOST_DOTS && curve.map(dot),
    );
  }
  const infrared = Math.max(along(INFRARED_FROM_NM), LEFT);
  const shown = points.findLast((point) => bandOf(point) === band);
  return svg(
    "svg.chart",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": "Opacity of each ink, by band" },
    last > INFRARED_FROM_NM && [
      svg("rect.infrared", { x: infrared, y: TOP, width: WIDTH - infrared, height: y(0) - TOP }),
      svg("text", { x: WIDTH, y: TOP - 5, "text-anchor": "end" }, "infrared"),
    ],
    [0, 0.5, 1].map(level),
    points.map(tick),
    shown && svg("line.shown", { x1: x(shown), x2: x(shown), y1: TOP, y2: y(0) }),
    inks.toSorted((a, b) => Boolean(a.selected) - Boolean(b.selected)).map(ink),
  );
}
