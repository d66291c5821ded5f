// The start page without a run: drop images, pick an analysis, see the result.

import { address, request } from "./api.js";
import { droppedFiles, pickedFiles, withAdded } from "./chosen-files.js";
import { button, html, icon, iconFrom, pressed, put } from "./dom.js";
import { go } from "./navigation.js";
import { panelOf } from "./panels.js";
import { hint, warning } from "./widgets.js";
import { counted, sentence, withoutCommands } from "./words.js";

const POLL_MILLISECONDS = 300;
const NAMED_PROBLEMS = 5;
const FORMATS = "JPEG, PNG, TIFF, JPEG 2000, HEIC or PDF";
const ADVICE = {
  failed:
    "Check that such a file opens in another program. If not, copy or download it again, and add the new copy.",
  bands:
    "A capture needs two or more bands. Type each file's wavelength, or VIS or IR, in the box beside it.",
  leftOut: `foliolens reads ${FORMATS} files.`,
};

const runLink = (name, view = "findings") => `#/${encodeURIComponent(name)}/${view}`;
const plainly = (message) => sentence(withoutCommands(message));

/** A cause for each path, as the list of files spells it. */
function problemsOf({ failed, left_out }) {
  const skipped = Object.entries(left_out).map(([path, reason]) => [path, `left out (${reason})`]);
  return new Map(
    [...failed, ...skipped].map(([path, cause]) => [path.replaceAll("\\", "/"), withoutCommands(cause)]),
  );
}

export class Welcome {
  /** Each is { file, path, band, problem }. */
  chosen = [];
  /** What came of the last try: its `scan`, or an `error`. */
  outcome = {};
  working = null;
  shortcuts = {};

  static async of(start) {
    const withIcon = async (analysis) => ({ ...analysis, icon: (await panelOf(analysis)).icon });
    return new Welcome({ ...start, analyses: await Promise.all(start.analyses.map(withIcon)) });
  }

  constructor(start) {
    Object.assign(this, { start, analysis: start.analyses[0], sheet: html("div.welcome-sheet") });
    const dragging = (isOver) => (event) => {
      event.preventDefault();
      this.element.classList.toggle("dragging", isOver && !this.working);
    };
    const ondrop = (event) => (dragging(false)(event), this.working || this.#drop(event));
    this.element = html(
      "div.welcome",
      { ondragover: dragging(true), ondragleave: dragging(false), ondrop },
      this.sheet,
    );
  }

  open() {
    this.#draw();
  }

  close() {
    this.element.remove();
  }

  async #drop({ dataTransfer }) {
    try {
      this.#add(await droppedFiles(dataTransfer));
    } catch {
      this.#draw({
        outcome: { error: "That folder could not be read. Check that you can open it, and drop it again" },
      });
    }
  }

  #add(files) {
    const outcome = files.length
      ? {}
      : { error: "There are no files in that. Drop image files, or a folder of them" };
    this.#draw({ chosen: withAdded(this.chosen, files), outcome });
  }

  #draw(changes = {}) {
    Object.assign(this, changes);
    const { earlier, folder } = this.start;
    const scrolled = this.sheet.querySelector(".files")?.scrollTop;
    const label = this.chosen.length ? `Analyse ${counted(this.chosen.length, "file")}` : "Analyse";
    put(
      this.sheet,
      html("h1", {}, "Read a document from its image"),
      html("p.lead", {}, "Choose a question and add your images. They stay on this computer."),
      html(
        "fieldset",
        { disabled: Boolean(this.working) },
        html(
          "div.questions",
          {},
          this.start.analyses.map((analysis) => this.#question(analysis)),
        ),
        this.#dropZone(),
        this.#files(),
        html("div", { role: "alert" }, this.#report()),
        html(
          "div.go",
          {},
          this.working ?? hint(`Copies and results are kept in ${folder}`),
          button(label, { kind: "primary", disabled: !this.chosen.length }, () => this.#analyse()),
        ),
      ),
      earlier.length > 0 &&
        html(
          "section.earlier",
          {},
          html("h2.rubric", {}, "Earlier results"),
          earlier.map((drop) => this.#earlier(drop)),
        ),
    );
    this.sheet.querySelector(".files")?.scrollTo(0, scrolled);
    this.sheet.querySelector(".warning")?.scrollIntoView({ block: "nearest" });
    if (changes.analysis) this.sheet.querySelector('.question[aria-pressed="true"]').focus();
  }

  #question(analysis) {
    const { title, question, takes } = analysis.words;
    const onclick = () => (this.#markProblems(), this.#draw({ analysis, outcome: {} }));
    return html(
      "button.question",
      { type: "button", "data-analysis": analysis.name, onclick, ...pressed(analysis === this.analysis) },
      html("span.kind", {}, iconFrom(analysis.icon), title),
      html("strong", {}, question || title),
      html("span.hint", {}, takes),
    );
  }

  #dropZone() {
    const onchange = ({ target }) => this.#add(pickedFiles(target.files));
    function pickFolder(event) {
      event.preventDefault();
      html("input", { type: "file", webkitdirectory: true, onchange }).click();
    }
    return html(
      "label.drop",
      {},
      html("input", { type: "file", multiple: true, onchange }),
      icon("upload"),
      html("strong", {}, "Drop images or folders here, or choose files"),
      html("span.hint", {}, `${FORMATS} · `, button("Choose a folder", { kind: "link" }, pickFolder)),
    );
  }

  #files() {
    const hasBands = this.analysis.subject === "capture";
    const remove = (gone) => this.#draw({ chosen: this.chosen.filter((one) => !gone(one)), outcome: {} });
    const row = (one) =>
      html(
        "li",
        {},
        html(
          "div.file",
          {},
          html("p.name", { title: one.path }, one.path),
          one.problem && html("p.warned", {}, one.problem),
        ),
        hasBands &&
          html("input", {
            value: one.band,
            placeholder: "940, VIS or IR",
            "aria-label": `Band of ${one.path}`,
            oninput: ({ target }) => (one.band = target.value),
          }),
        button(`Remove ${one.path}`, { symbol: "reject", quiet: true }, () =>
          remove((other) => other === one),
        ),
      );
    const bands =
      "Each folder is one capture. Leave the bands empty if the files' names give them, or for a cube.";
    return (
      this.chosen.length > 0 && [
        html("ul.files", {}, this.chosen.slice(0, this.start.most_files).map(row)),
        html(
          "div.go",
          {},
          hint(hasBands && bands),
          button("Clear the list", { kind: "link" }, () => remove(() => true)),
        ),
      ]
    );
  }

  /** What went wrong, what to do about it, and the way on to whatever could be read. */
  #report() {
    const { scan, error } = this.outcome;
    if (!scan) return error && warning(`${plainly(error)}.`);
    const problems = [...problemsOf(scan)];
    const line = ([path, cause]) => html("p", {}, html("strong", {}, `${path}: `), `${cause}.`);
    const advice = [
      this.analysis.subject === "capture" && (scan.failed.length > 0 || !scan.read) && ADVICE.bands,
      scan.failed.length > 0 && ADVICE.failed,
      problems.length > scan.failed.length && ADVICE.leftOut,
    ];
    return warning(
      scan.read
        ? `${counted(scan.read, "page")} could be read, but not everything.`
        : "Nothing could be read.",
      scan.error && html("p", {}, `${plainly(scan.error)}.`),
      problems.slice(0, NAMED_PROBLEMS).map(line),
      problems.length > NAMED_PROBLEMS &&
        html("p", {}, `And ${problems.length - NAMED_PROBLEMS} more, marked in the list.`),
      advice.map((text) => text && html("p", {}, text)),
      scan.read > 0 && html("a.button", { href: this.#resultsLink(scan) }, "See the results"),
    );
  }

  /** Puts each file's problem beside it, and such files first. With no `scan`, clears them. */
  #markProblems(scan) {
    const causes = scan ? problemsOf(scan) : new Map();
    for (const one of this.chosen) one.problem = causes.has(one.path) && sentence(causes.get(one.path));
    this.chosen.sort((a, b) => Boolean(b.problem) - Boolean(a.problem));
  }

  #earlier({ name, analysis: analysisName, first_files, files, findings, failed }) {
    const { icon: path, words } = this.start.analyses.find((one) => one.name === analysisName);
    const [, day, hour, minute] = name.match(/^([\d-]{10})-(\d\d)(\d\d)\d\d-/) ?? [];
    const others = files > first_files.length ? ` and ${files - first_files.length} more` : "";
    const counts = [counted(files, "file"), counted(findings, words.finding), failed && `${failed} failed`];
    return html(
      "a",
      { href: runLink(name, findings ? "findings" : "pages") },
      iconFrom(path),
      html(
        "div.file",
        {},
        html("p.name", {}, html("strong", {}, words.title), ` ${first_files.join(", ")}${others}`),
        hint(counts.filter(Boolean).join(" · ")),
      ),
      html("span.hint", {}, day ? `${day} at ${hour}:${minute}` : name),
    );
  }

  #form() {
    const { most_files, most_gigabytes } = this.start;
    const bytes = this.chosen.reduce((sum, { file }) => sum + file.size, 0);
    if (this.chosen.length > most_files || bytes > most_gigabytes * 1e9)
      throw new Error(`A drop can hold ${most_files} files and ${most_gigabytes} GB. Add fewer at a time`);
    const form = new FormData();
    form.set("analysis", this.analysis.name);
    for (const { file, path, band } of this.chosen) {
      form.append("file", file);
      form.append("path", path);
      form.append("band", band);
    }
    return form;
  }

  /** An upload of a file that has gone fails just as one to a server that has gone. */
  async #checkFiles() {
    for (const { file, path } of this.chosen) {
      await file
        .slice(0, 1)
        .arrayBuffer()
        .catch(() => {
          throw new Error(
            `${path} has been moved or changed since it was added. Remove it, and add it again`,
          );
        });
    }
  }

  #resultsLink({ name, pages }) {
    return runLink(name, pages === 1 ? "page/1" : "pages");
  }

  async #analyse() {
    const show = (words, bar = {}) =>
      this.#draw({
        outcome: {},
        working: html("div.progress", { role: "status" }, html("progress", bar), words),
      });
    try {
      show("Copying the files…");
      const body = this.#form();
      await this.#checkFiles();
      let scan = await request(address("/api/drops"), { method: "POST", body });
      while (!scan.finished) {
        show(
          `Read ${scan.done} of ${counted(scan.pages, "page")}…`,
          scan.done ? { max: scan.pages, value: scan.done } : {},
        );
        await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
        scan = await request(address(`/api/drops/${encodeURIComponent(scan.name)}`));
      }
      if (!this.element.isConnected) return; // The user has gone on to an earlier result.
      if (scan.read === scan.pages && scan.read && !problemsOf(scan).size)
        return void go(this.#resultsLink(scan));
      this.#markProblems(scan);
      this.#draw({ outcome: { scan }, working: null });
    } catch (error) {
      this.#draw({ outcome: { error: error.message }, working: null });
    }
  }
}
