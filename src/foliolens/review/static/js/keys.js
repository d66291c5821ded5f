// Finds the shortcut for a key. A shortcut is { keys, act, does, shown, once }.

import { reachedByTab } from "./dom.js";

export const ARROWS = { arrowleft: [-1, 0], arrowright: [1, 0], arrowup: [0, -1], arrowdown: [0, 1] };
export const directionOf = (event) => ARROWS[event.key.toLowerCase()];

function nameOf(event) {
  const key = event.key.toLowerCase();
  // Which signs and digits need Shift or AltGr depends on the keyboard's layout.
  const isSign = /^[^a-z]$/.test(key);
  const control = (event.ctrlKey && !(isSign && event.altKey)) || event.metaKey;
  const held = [control && "ctrl", !isSign && event.altKey && "alt", !isSign && event.shiftKey && "shift"];
  return [...held.filter(Boolean), key].join("+");
}

export function listenForKeys(shortcuts) {
  addEventListener("keydown", (event) => {
    if (!event.key || event.target.closest?.("dialog") || document.querySelector("dialog[open]")) return;
    const name = nameOf(event);
    if (event.target.matches("input, textarea, select")) {
      if (name === "escape" || name === "enter") event.target.blur();
      return;
    }
    const shortcut = shortcuts().find(({ keys }) => keys.includes(name));
    if (!shortcut || ((name === "enter" || name === " ") && reachedByTab(event.target))) return;
    event.preventDefault();
    if (!(event.repeat && shortcut.once)) shortcut.act(event);
  });
}
