// Tells the user what has happened.

import { button, html, icon, put } from "./dom.js";
import { sentence } from "./words.js";

const TOAST_MILLISECONDS = 3500;
let timer;

export function toast(...content) {
  const element = put(document.getElementById("toast"), content);
  element.classList.add("shown");
  clearTimeout(timer);
  timer = setTimeout(() => element.classList.remove("shown"), TOAST_MILLISECONDS);
}

/** Stays until it is dismissed. */
export function showFailure(error, lead = "") {
  if (error.name === "AbortError") return;
  const banner = document.getElementById("failure");
  const dismiss = button("Dismiss", { symbol: "reject", quiet: true }, () => (banner.hidden = true));
  put(
    banner,
    icon("warning"),
    html("span", {}, html("strong", {}, lead), ` ${sentence(error.message)}.`),
    dismiss,
  );
  banner.hidden = false;
}

export const warning = (text, ...more) =>
  html("div.warning", {}, icon("warning"), html("div", {}, html("p", {}, sentence(text)), more));
