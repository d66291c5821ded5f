// Builds elements. Strings only ever become text nodes or attribute values, never markup.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") for (const rule of Object.entries(value)) element.style.setProperty(...rule);
    else if (value === true) element.setAttribute(name, "");
    else if (value != null && value !== false) element.setAttribute(name, value);
  }
  return put(element, children);
}

/** Replaces an element's children; nested lists are flattened, and what is empty or false is left out. */
export function put(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

/** `tag` may carry classes, as in "p.hint.small". */
export function html(tag, attributes = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  return fill(document.createElement(name), { class: classes.join(" ") || null, ...attributes }, children);
}

export function svg(tag, attributes = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  return fill(element, { class: classes.join(" ") || null, ...attributes }, children);
}

const ICONS = {
  accept: "m4 10.5 4 4 8-9",
  reject: "m5 5 10 10M15 5 5 15",
  label: "M3 3h7l7 7-7 7-7-7zM7 7h.01",
  note: "M3 4h14v10H9l-4 3v-3H3zM7 8h6M7 10.5h4",
  draw: "M3 7V3h4M13 3h4v4M17 13v4h-4M7 17H3v-4M10 7v6M7 10h6",
  adjust: "M5 5h10v10H5zM3 3h3v3H3zM14 14h3v3h-3z",
  undo: "M7 4 3 8l4 4M3 8h9a4 4 0 0 1 0 8H9",
  redo: "m13 4 4 4-4 4M17 8H8a4 4 0 0 0 0 8h3",
  keys: "M2 5h16v10H2zM5.5 8.5h.01M8.5 8.5h.01M11.5 8.5h.01M14.5 8.5h.01M6.5 12h7",
  left: "m12 4-6 6 6 6",
  right: "m8 4 6 6-6 6",
  plus: "M10 4v12M4 10h12",
  minus: "M4 10h12",
  fit: "M3 7V3h4M13 3h4v4M17 13v4h-4M7 17H3v-4",
  target: "M10 2v3M10 15v3M2 10h3M15 10h3M10 5a5 5 0 1 0 .01 0",
  eye: "M2 10s3-5.5 8-5.5S18 10 18 10s-3 5.5-8 5.5S2 10 2 10M10 8a2 2 0 1 0 .01 0",
  figure: "M3 3v14h14M6 13l3-4 3 2 4-6",
  warning: "M10 3 2 17h16zM10 8.5v4M10 14.8h.01",
  upload: "M10 13V3M6 7l4-4 4 4M3 13v4h14v-4",
  similar: "M7 7h10v10H7zM3 13V3h10",
  correct: "m3 17 1-4 9-9 3 3-9 9zM11 6l3 3",
};

export const iconFrom = (path) =>
  svg("svg.icon", { viewBox: "0 0 20 20", "aria-hidden": "true" }, svg("path", { d: path }));
export const icon = (name) => iconFrom(ICONS[name]);

/** A button with an icon. With `quiet`, its name is only a tooltip. */
export function button(name, { symbol, key, quiet, kind = "plain", ...attributes }, onclick) {
  const title = key ? `${name} (${key})` : name;
  return html(
    `button.${kind}${quiet ? ".quiet" : ""}`,
    { type: "button", title, "aria-label": quiet && name, onclick, ...attributes },
    symbol && icon(symbol),
    !quiet && name,
    !quiet && key && html("kbd", { "aria-hidden": "true" }, key),
  );
}

export const pressed = (isPressed) => ({ "aria-pressed": String(isPressed) });

export const rectangle = (tag, [x, y, width, height], attributes = {}) =>
  svg(tag, { x, y, width, height, ...attributes });

let tabbing = false;
addEventListener("keydown", ({ key }) => (tabbing ||= key === "Tab"));
addEventListener("pointerdown", () => (tabbing = false));

/** Such a control keeps Enter and Space for itself; one that was merely clicked does not. */
export const reachedByTab = (element) => tabbing && element.matches(":is(a, button, summary):focus");

/** Redraws part of `holder`, and leaves a keyboard user on the button that they had reached. */
export function keepingFocus(holder, redraw) {
  const buttons = () => [...holder.querySelectorAll("button")];
  const at = buttons().findIndex(reachedByTab);
  redraw();
  buttons()[at]?.focus({ preventScroll: true });
}

/** Calls `action` once the calls have paused. Its `flush()` ends the wait at once. */
export function debounced(milliseconds, action) {
  let timer = null;
  function flush() {
    if (timer === null) return;
    clearTimeout(timer);
    timer = null;
    action();
  }
  function call() {
    clearTimeout(timer);
    timer = setTimeout(flush, milliseconds);
  }
  return Object.assign(call, { flush });
}
