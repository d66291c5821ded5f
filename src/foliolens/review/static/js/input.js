// Keeps the user's keys and clicks in step with the screen.
//
// While a save, an undo, a list or a page is on its way, what the user does next waits, and is then played in
// order. So it acts on what the screen shows by then, however fast they type. If the wait ends in a failure,
// it is dropped: it was meant for a screen that never came.

// After a failure, the rest of a burst of typing is dropped too. A pause this long ends the burst.
const BURST_MILLISECONDS = 600;

let holds = 0;
let deafUntil = 0;
const waiting = [];

/** Makes input wait for `work`, a promise that gives false if it failed. Returns that promise. */
export function hold(work) {
  holds++;
  const release = (succeeded) => {
    if (succeeded === false && waiting.splice(0).length) deafUntil = performance.now() + BURST_MILLISECONDS;
    // In a task of its own, so that whoever awaits `work` has gone on first.
    setTimeout(() => (holds--, playNext()));
  };
  work.then(release, () => release(false));
  return work;
}

function playNext() {
  if (holds || !waiting.length) return;
  const act = waiting.shift();
  hold(Promise.resolve());
  act();
}

export const isBusy = () => holds > 0 || waiting.length > 0;
export const isWaiting = () => waiting.length > 0;

/** Does `act` now, or after all that came before it. */
export function inTurn(act) {
  if (isBusy()) waiting.push(act);
  else act();
}

/** Whether a key that is pressed now belongs to a burst that was dropped. */
export function isDeaf() {
  const now = performance.now();
  if (now < deafUntil) deafUntil = now + BURST_MILLISECONDS;
  return now < deafUntil;
}

// A double click counts once, also where its second half lands on something that the first has brought up.
function onlyOnce(event) {
  if (event.detail < 2 || event.target.closest("[data-repeats], input, textarea")) return;
  event.preventDefault();
  event.stopPropagation();
}
addEventListener("click", onlyOnce, { capture: true });

// Nor does that second half take the focus, or select text, in a dialog that the first has opened.
let firstPressed = null;
addEventListener("mousedown", (event) => {
  if (event.detail < 2) firstPressed = event.target;
  else if (event.target !== firstPressed) event.preventDefault();
});
