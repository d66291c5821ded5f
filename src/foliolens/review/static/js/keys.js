// Turns keys into actions. A shortcut is { keys, act, does, shown, once }; `once` ignores a key that is held.

import { reachedByTab } from "./dom.js";
import { inTurn, isBusy, isDeaf, isWaiting } from "./input.js";

export const ARROWS = { arrowleft: [-1, 0], arrowright: [1, 0], arrowup: [0, -1], arrowdown: [0, 1] };
export const directionOf = (event) => ARROWS[event.key.toLowerCase()];

const FIELD = "input:not([type=range], [type=checkbox], [type=file]), textarea";
const PLAYED_KEY =
  /^(shift\+)?(.|enter|escape|backspace|delete|arrow\w+|page\w+)$|^ctrl\+(shift\+)?(y|z|enter)$/;

function nameOf(event) {
  const key = event.key.toLowerCase();
  // Which signs and digits need Shift or AltGr depends on the keyboard's layout.
  const isSign = /^[^a-z]$/.test(key);
  const control = (event.ctrlKey && !(isSign && event.altKey)) || event.metaKey;
  const held = [control && "ctrl", !isSign && event.altKey && "alt", !isSign && event.shiftKey && "shift"];
  return [...held.filter(Boolean), key].join("+");
}

const belongsToControl = (name, target) =>
  name in ARROWS
    ? target.matches("[type=range]")
    : (name === "enter" || name === " ") && reachedByTab(target);

const CARET_MOVES = {
  ArrowLeft: ["left", "character"],
  ArrowRight: ["right", "character"],
  ArrowUp: ["backward", "line"],
  ArrowDown: ["forward", "line"],
};

/** Does to a field what the browser would have done with the key, had the field been there in time. */
function typeInto(field, event) {
  const { key, shiftKey } = event;
  if (key === "Tab") {
    const fields = [...(field.closest("dialog") ?? document).querySelectorAll(FIELD)];
    fields[fields.indexOf(field) + (shiftKey ? -1 : 1)]?.focus();
  } else if (key in CARET_MOVES) getSelection().modify(shiftKey ? "extend" : "move", ...CARET_MOVES[key]);
  else if (key === "Backspace") document.execCommand("delete");
  else if (key === "Delete") document.execCommand("forwardDelete");
  else if (key === "Enter" && field.matches("textarea")) document.execCommand("insertLineBreak");
  else if (/^(shift\+)?.$/.test(nameOf(event))) document.execCommand("insertText", false, key);
}

export function listenForKeys(shortcuts) {
  /** Says whether the key was used. */
  function act(event, target) {
    const name = nameOf(event);
    const dialog = document.querySelector("dialog[open]");
    if (dialog) return !dialog.dispatchEvent(new CustomEvent("key", { detail: name, cancelable: true }));
    if (target.matches(`${FIELD}, select`)) {
      if (name === "escape" || name === "enter") target.blur();
      return false;
    }
    if (belongsToControl(name, target)) return false;
    const shortcut = shortcuts().find(({ keys }) => keys.includes(name));
    if (shortcut && !(event.repeat && shortcut.once)) shortcut.act(event);
    return Boolean(shortcut);
  }

  function play(event) {
    const target = document.activeElement;
    if (!act(event, target) && target.matches(FIELD)) typeInto(target, event);
  }

  addEventListener("keydown", (event) => {
    if (!event.key || event.isComposing) return;
    const { target } = event;
    const name = nameOf(event);
    // A list that loads must not hold up the field that filters it.
    const isFilter = target.matches(`${FIELD}, select`) && !target.closest("dialog") && !isWaiting();
    const waits =
      !isFilter &&
      !belongsToControl(name, target) &&
      (PLAYED_KEY.test(name) || (event.key === "Tab" && isWaiting()));
    if ((event.repeat && name === "enter" && !target.matches("textarea")) || (waits && isDeaf())) {
      event.preventDefault();
    } else if (waits && isBusy()) {
      event.preventDefault();
      if (!event.repeat) inTurn(() => play(event));
    } else if (act(event, target)) event.preventDefault();
  });
}
