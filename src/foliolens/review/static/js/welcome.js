// The start page without a run: drop images, pick an analysis, see the result.

import { request } from "./api.js";
import { button, html, icon, pressed, put } from "./dom.js";
import { warning } from "./notices.js";
import { ANALYSES, counted } from "./words.js";

const POLL_MILLISECONDS = 300;
const MOST_LISTED = 40;
const QUESTIONS = {
  verse: ["Where are the poems?", "Pages of newspapers, periodicals or books."],
  material: ["What is it written on?", "Colour photographs of leaves or fragments."],
  ink: ["What is it written with?", "The bands of one capture, visible and infrared."],
};

const runLink = (name, view = "findings") => `#/${encodeURIComponent(name)}/${view}`;

function earlierRun(name) {
  const [, day, hour, minute, analysis] =
    name.match(/^([\d-]{10})-(\d\d)(\d\d)\d\d-(verse|material|ink)/) ?? [];
  const words = day
    ? [
        icon(analysis),
        html("strong", {}, ANALYSES[analysis]),
        html("span", {}, `${day} at ${hour}:${minute}`),
      ]
    : name;
  return html("a", { href: runLink(name) }, words);
}

/** The files of what was dropped, with those inside folders. */
async function filesIn(entry) {
  if (entry.name.startsWith(".")) return [];
  if (entry.isFile) return [await new Promise((resolve, reject) => entry.file(resolve, reject))];
  const [reader, files] = [entry.createReader(), []];
  for (
    let batch;
    (batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject))).length;
  ) {
    files.push(...(await Promise.all(batch.map(filesIn))).flat());
  }
  return files;
}

export class Welcome {
  analysis = "verse";
  /** Each is { file, band }. */
  chosen = [];
  shortcuts = {};

  constructor(start) {
    this.start = start;
    this.sheet = html("div.welcome-sheet");
    const dragging = (isOver) => (event) => {
      event.preventDefault();
      this.element.classList.toggle("dragging", isOver);
    };
    this.element = html(
      "div.welcome",
      {
        ondragover: dragging(true),
        ondragleave: dragging(false),
        ondrop: (event) => (dragging(false)(event), this.#drop(event)),
      },
      this.sheet,
    );
    this.#draw();
  }

  close() {
    this.element.remove();
  }

  async #drop({ dataTransfer }) {
    const entries = [...dataTransfer.items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
    this.#add(
      entries.some((entry) => entry.isDirectory)
        ? (await Promise.all(entries.map(filesIn))).flat()
        : dataTransfer.files,
    );
  }

  #add(files) {
    this.chosen.push(...[...files].map((file) => ({ file, band: "" })));
    this.#draw({ problem: null });
  }

  #draw(changes = {}) {
    Object.assign(this, changes);
    const question = ([analysis, [asks, takes]]) =>
      html(
        "button.question",
        {
          type: "button",
          "data-analysis": analysis,
          onclick: () => this.#draw({ analysis, problem: null }),
          ...pressed(analysis === this.analysis),
        },
        html("span.kind", {}, icon(analysis), ANALYSES[analysis]),
        html("strong", {}, asks),
        html("span.hint", {}, takes),
      );
    const picker = html("input", { type: "file", multiple: true, onchange: () => this.#add(picker.files) });
    const { runs, folder } = this.start;
    put(
      this.sheet,
      html("h1", {}, "Read a document from its image"),
      html("p.lead", {}, "Choose a question and add your images. They stay on this computer."),
      html(
        "fieldset",
        { disabled: Boolean(this.working) },
        html("div.questions", {}, Object.entries(QUESTIONS).map(question)),
        html(
          "label.drop",
          {},
          picker,
          icon("upload"),
          html("strong", {}, "Drop images here, or choose them"),
          html("span.hint", {}, "JPEG, PNG, TIFF, JPEG 2000, HEIC or PDF"),
        ),
        this.#files(),
        this.problem && warning(this.problem),
        html(
          "div.go",
          {},
          this.working ?? html("span.hint", {}, `Copies and results are kept in ${folder}`),
          button(
            this.chosen.length ? `Analyse ${counted(this.chosen.length, "file")}` : "Analyse",
            { kind: "primary", disabled: !this.chosen.length },
            () => this.#analyse(),
          ),
        ),
      ),
      runs.length > 0 && html("section.earlier", {}, html("h3", {}, "Earlier results"), runs.map(earlierRun)),
    );
    if (changes.analysis) this.sheet.querySelector('.question[aria-pressed="true"]').focus();
  }

  #files() {
    const row = (one) =>
      html(
        "li",
        {},
        html("span.name", {}, one.file.name),
        this.analysis === "ink" &&
          html("input", {
            value: one.band,
            placeholder: "940, VIS or IR",
            "aria-label": `Band of ${one.file.name}`,
            oninput: ({ target }) => (one.band = target.value),
          }),
        button("Remove", { symbol: "reject", quiet: true }, () =>
          this.#draw({ chosen: this.chosen.filter((other) => other !== one) }),
        ),
      );
    const unlisted = this.chosen.length - MOST_LISTED;
    return (
      this.chosen.length > 0 && [
        html(
          "ul.files",
          {},
          this.chosen.slice(0, MOST_LISTED).map(row),
          unlisted > 0 && html("li.hint", {}, `and ${unlisted} more`),
        ),
        this.analysis === "ink" &&
          html(
            "p.hint",
            {},
            "Leave the bands empty if the files' names give them, or if the file is a cube.",
          ),
      ]
    );
  }

  #form() {
    const { most_files, most_gigabytes } = this.start;
    if (
      this.chosen.length > most_files ||
      this.chosen.reduce((sum, { file }) => sum + file.size, 0) > most_gigabytes * 1e9
    ) {
      throw new Error(
        `a drop can hold ${most_files} files and ${most_gigabytes} GB; scan more than that from the command line`,
      );
    }
    const form = new FormData();
    form.set("analysis", this.analysis);
    this.chosen.forEach(
      ({ file, band }, index) => (form.append("file", file), form.set(`band-${index}`, band)),
    );
    return form;
  }

  async #analyse() {
    const show = (words, bar = {}) =>
      this.#draw({ problem: null, working: html("div.progress", {}, html("progress", bar), words) });
    try {
      show("Copying the files…");
      let scan = await request("/api/drops", { method: "POST", body: this.#form() });
      while (!scan.finished) {
        show(
          `Read ${scan.done} of ${counted(scan.pages, "page")}…`,
          scan.done ? { max: scan.pages, value: scan.done } : {},
        );
        await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
        scan = await request(`/api/drops/${encodeURIComponent(scan.name)}`);
      }
      if (scan.error) throw new Error(scan.error);
      location.hash = runLink(scan.name, scan.pages === 1 ? "page/1" : "pages");
    } catch (error) {
      this.#draw({ problem: error.message, working: null });
    }
  }
}
