// Tells the user what has happened.

import { button, html, icon, put } from "./dom.js";
import { sentence } from "./words.js";

const TOAST_MILLISECONDS = 3500;
const banner = document.getElementById("failure");
let timer;

export function toast(...content) {
  const element = put(document.getElementById("toast"), content);
  element.classList.add("shown");
  clearTimeout(timer);
  timer = setTimeout(() => element.classList.remove("shown"), TOAST_MILLISECONDS);
}

/** Stays until it is dismissed, or until what it is `about` has gone well. */
export function showFailure(error, { lead = "", about = "view" } = {}) {
  const repeats = about === "connection" && !banner.hidden;
  if (error.name === "AbortError" || repeats) return;
  const dismiss = button("Dismiss", { symbol: "reject", quiet: true }, () => (banner.hidden = true));
  const words = html("span", {}, html("strong", {}, lead), ` ${sentence(error.message)}.`);
  put(banner, icon("warning"), words, dismiss);
  banner.dataset.about = about;
  banner.hidden = false;
}

export function clearFailure(about) {
  if (banner.dataset.about === about) banner.hidden = true;
}
