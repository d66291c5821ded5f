// What can be said of a finding. Each verb takes a target, { page, place }, whose place stays up to date.

import { askLabel } from "./dialogs.js";
import { correct, writeNote } from "./forms.js";
import { go } from "./navigation.js";
import { decide } from "./saving.js";

export const NUMBER_KEYS = [..."123456789"];

export const similarLink = (run, { page, place }) => run.link(`similar/${page.id}-${place.key}`);

/** `moveOn(target)` follows a verdict, once that is saved. */
export function verbsFor(run, moveOn) {
  // With the revision that the user saw, so that what another tab has done since is not overwritten.
  const send = ({ page }, { key, revision }, action, then) =>
    decide(run, page, { key, revision, ...action }, { then });
  const verdict = (target, action, seen = target.place) => send(target, seen, action, () => moveOn(target));
  return {
    accept: (target) => verdict(target, { verb: "accept" }),
    reject: (target) => verdict(target, { verb: "reject" }),
    clear: (target) => send(target, target.place, { verb: "clear" }),
    async relabel(target, given) {
      const seen = target.place;
      const label = given ?? (await askLabel(run));
      if (label) verdict(target, { verb: "relabel", label }, seen);
    },
    note: (target) => writeNote(run, target),
    correct: (target) => correct(run, target),
    similar: (target) => go(similarLink(run, target)),
  };
}

export const turningKeys = (turn) => [
  { keys: ["u", "ctrl+z"], shown: ["U", "Ctrl+Z"], does: "Undo", once: true, act: () => turn("undo") },
  {
    keys: ["shift+u", "ctrl+shift+z", "ctrl+y"],
    shown: ["Shift+U"],
    does: "Redo",
    once: true,
    act: () => turn("redo"),
  },
];

/** `onSelected(verb, ...values)` applies a verb to the finding that is selected. */
export function decidingKeys(run, onSelected) {
  const labels = run.labels.slice(0, NUMBER_KEYS.length);
  const labelNumber = ({ key }) => labels[key - 1] && onSelected("relabel", labels[key - 1]);
  const verb = (name, keys, does, shown) => ({ keys, does, shown, act: () => onSelected(name) });
  const { correctable, has_groups } = run.analysis;
  return [
    verb("accept", ["a"], "Accept"),
    verb("reject", ["r", "x"], "Reject"),
    verb("relabel", ["l"], "Relabel"),
    ...labels.map((label, index) => ({
      keys: [NUMBER_KEYS[index]],
      does: run.labelName(label),
      act: labelNumber,
    })),
    verb("note", ["n"], "Write a note"),
    correctable.length > 0 && verb("correct", ["t"], "Correct the text"),
    verb("clear", ["backspace", "delete"], "Clear the decision", ["Backspace"]),
    has_groups && verb("similar", ["g"], "Show similar"),
  ]
    .filter(Boolean)
    .map((shortcut) => ({ ...shortcut, once: true })); // A held key must not decide a whole gallery.
}
