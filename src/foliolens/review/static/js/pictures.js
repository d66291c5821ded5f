// Pictures of a finding, set upright.

import { request, whyNot } from "./api.js";
import { html, icon, put, rectangle, svg } from "./dom.js";
import { toneOf } from "./words.js";

const READING_PIXELS = 2000;

export const problem = (text) => html("div.problem", {}, icon("warning"), html("p", {}, text));

/** Fills its parent. `turn` is anticlockwise, in degrees. */
const upright = (turn, ...content) => html("div.upright", { "data-turn": turn }, content);

/** The run's views of `box`, side by side. Without a `loader` they are fetched at once, at `size`. */
export function pixels(run, page, { box, spotlight, size }, loader) {
  const holder = html("div.pixels");
  const views = run.analysis.card_views;
  const lights = views.length > 1 && html("div.lights");
  let loaded = 0;
  // By what they show: a capture may lack the band that a view asks for.
  async function nameViews() {
    const captions = new Set(await request(run.on(page, "captions")).catch(() => []));
    put(
      lights,
      [...captions].map((caption) => html("span", {}, caption)),
    );
    holder.classList.toggle("split", captions.size > 1);
  }
  function image(band, index) {
    const sizes = size ? [size] : page.card_sizes;
    const addresses = sizes.map((size) => run.on(page, "image", { box, size, band, spotlight }));
    const onload = () => (
      element.classList.add("loaded"),
      ++loaded === views.length && lights && nameViews()
    );
    const onerror = async () => put(holder, problem(run.worded(await whyNot(element.src))));
    const strip = { "--before": index, "--after": views.length - index - 1, "--views": views.length };
    const element = html("img", { alt: "", style: strip, onload, onerror });
    if (loader) loader.add(element, addresses);
    else element.src = addresses.at(-1);
    return element;
  }
  return put(holder, views.map(image), lights);
}

export function mark({ box, outline, state }) {
  const kind = `mark.${toneOf(state)}`;
  return outline ? svg(`polygon.${kind}`, { points: outline.join(" ") }) : rectangle(`rect.${kind}`, box);
}

export const marks = (view, ...shapes) =>
  svg("svg.marks", { viewBox: view.join(" "), "aria-hidden": "true" }, shapes);

/** Pales what surrounds a thing that was sought, which is mostly other print. */
function veil({ window: [left, top, width, height], crop }) {
  const [x, y] = [Math.max(crop[0], left), Math.max(crop[1], top)];
  const [right, bottom] = [
    Math.min(crop[0] + crop[2], left + width),
    Math.min(crop[1] + crop[3], top + height),
  ];
  return svg("path.veil", {
    d: `M${left} ${top}h${width}v${height}h${-width}zM${x} ${y}H${right}V${bottom}H${x}z`,
  });
}

/** For a card. `kept` is the `.pixels` of an earlier drawing, which spares loading them again. */
export function cardPicture(run, page, place, loader, kept) {
  return upright(
    place.turn,
    kept || pixels(run, page, { box: place.window, spotlight: place.spotlight }, loader),
    marks(place.window, run.analysis.sought && veil(place), mark(place)),
  );
}

/** The width and height of a finding's crop, once it is upright. */
export const uprightSize = ({ crop: [, , w, h], turn }) => (turn % 180 ? [h, w] : [w, h]);

/** The whole finding with its surroundings, in its own proportions and sharp enough to read. */
export function findingPicture(run, page, place, loader) {
  const [width, height] = uprightSize(place);
  const size = loader
    ? Math.min(Math.round(run.card_pixels * Math.max(height / width, 1)), READING_PIXELS)
    : READING_PIXELS;
  return html(
    "div.picture",
    { style: { "aspect-ratio": `${width} / ${height}` } },
    upright(place.turn, pixels(run, page, { box: place.crop, spotlight: place.spotlight, size }, loader)),
  );
}
