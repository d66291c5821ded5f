// Sends decisions, and says in the bar whether all is saved. Input waits for each one.

import { html } from "./dom.js";
import { hold } from "./input.js";
import { clearFailure, showFailure, toast } from "./notices.js";
import { pageName } from "./words.js";

export const CONFLICT = 409;
const STATUS_WORDS = { saving: "Saving…", saved: "All saved", failed: "Not saved", editing: "Not saved yet" };

export const saveStatus = html("span.saved", { id: "saved", "data-status": "idle" });
let queue = Promise.resolve();
let sending = 0;
let outcome = "idle";
let editing = false;

addEventListener("beforeunload", (event) => (sending || editing) && event.preventDefault());

function showStatus() {
  const status = sending ? "saving" : editing && outcome !== "failed" ? "editing" : outcome;
  saveStatus.dataset.status = status;
  saveStatus.textContent = STATUS_WORDS[status] ?? "";
}

/** Whether the screen shows a change that has not been sent yet. */
export function setEditing(isEditing) {
  editing = isEditing;
  showStatus();
}

/** While decisions are being saved, a promise that they are done. */
export const saving = () => sending > 0 && queue;

const showNotSaved = (error) => showFailure(error, { lead: "Not saved.", about: "saving" });

/** Runs `send()` after the saves before it. Gives whether it went well; if not, `onFailure` gets the error. */
export function save(run, send, onFailure = showNotSaved) {
  async function attempt() {
    run.decisions++;
    try {
      await send();
      clearFailure("saving");
      outcome = "saved";
    } catch (error) {
      outcome = "failed";
      onFailure(error);
    }
    run.decisions++;
    sending--;
    showStatus();
    return outcome === "saved";
  }
  sending++;
  showStatus();
  return hold((queue = queue.then(attempt)));
}

function learn(run, detail) {
  run.status = { ...run.status, labels: detail.labels };
  run.announce("decided", detail);
}

/** One action on a page. `then(detail)` follows if it was saved, and input waits for that too. */
export function decide(run, page, action, { then, onFailure } = {}) {
  async function send() {
    let detail;
    try {
      detail = await run.post(`/pages/${page.id}/decisions`, { version: page.version, ...action });
    } catch (error) {
      if (error.status === CONFLICT) await showPresent(run, page);
      throw error;
    }
    learn(run, detail);
    await then?.(detail);
  }
  return save(run, send, onFailure);
}

/** After a conflict, the screen shows what the run now holds. A page that has left the run stays as it was. */
const showPresent = (run, page) =>
  run.get(`/pages/${page.id}`).then(
    (detail) => learn(run, detail),
    () => {},
  );

export const toastTurn = (direction, summary, ...more) =>
  toast(
    summary ? `${direction === "undo" ? "Undid" : "Redid"}: ${summary}` : `Nothing to ${direction}`,
    more,
  );

/** Undoes or redoes. `follow({ detail, keys })` then shows the page and findings that have changed. */
export function turn(run, direction, follow) {
  return save(run, async () => {
    const step = await run.post(`/${direction}`);
    toastTurn(
      direction,
      step?.summary,
      step?.detail && html("span.where", {}, pageName(step.detail.card.page)),
    );
    if (!step?.detail) return;
    learn(run, step.detail);
    await follow(step);
  });
}
