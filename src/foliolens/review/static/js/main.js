// Shows the view that the address names: #/RUN/findings, #/RUN/pages, #/RUN/page/NUMBER, or the start page.

import { Run, request } from "./api.js";
import { saveStatus, turn } from "./deciding.js";
import { showKeys } from "./dialogs.js";
import { button, html, icon, put } from "./dom.js";
import { Gallery } from "./gallery.js";
import { listenForKeys } from "./keys.js";
import { showFailure } from "./notices.js";
import { PageView } from "./page.js";
import { Welcome } from "./welcome.js";
import { ANALYSES } from "./words.js";

const views = document.getElementById("views");
let run = null;
// A page opens over its gallery, which keeps its place meanwhile.
let gallery = null;
let front = null;
let latest = 0;

const shortcuts = () => (front ?? gallery)?.shortcuts ?? {};
const help = () => run && showKeys(shortcuts());

function drawBar() {
  const brand = html(
    "a.brand",
    { href: "#/" },
    html("img", { src: "/static/mark.svg", alt: "" }),
    "foliolens",
  );
  const tab = (kind, name) =>
    html(
      "a",
      {
        href: gallery?.kind === kind ? gallery.link : run.link(kind),
        "aria-current": gallery?.kind === kind && "page",
      },
      name,
    );
  document.title = run ? `${run.name} · foliolens` : "foliolens";
  put(
    document.getElementById("bar"),
    brand,
    run && [
      html("nav", {}, tab("findings", "Findings"), tab("pages", "Pages")),
      html(
        "p.run",
        { title: `${run.folder}\n${run.model}` },
        icon(run.analysis),
        html("strong", {}, ANALYSES[run.analysis]),
        run.name !== run.analysis && html("span", {}, run.name),
      ),
      saveStatus,
      button("Undo", { symbol: "undo", key: "U", quiet: true }, () => turn(run, "undo")),
      button("Redo", { symbol: "redo", key: "Shift+U", quiet: true }, () => turn(run, "redo")),
      button("Keyboard", { symbol: "keys", key: "?", quiet: true }, help),
    ],
  );
}

function arrange(newGallery, newFront) {
  if (gallery !== newGallery) gallery?.close();
  front?.close();
  [gallery, front] = [newGallery, newFront];
  for (const view of [gallery, front]) if (view && !view.element.isConnected) views.append(view.element);
  if (gallery) gallery.element.inert = Boolean(front);
  drawBar();
}

async function route() {
  const mine = ++latest;
  const address = new URL(location.hash.slice(1) || "/", location.origin);
  const [, key, view, number] = address.pathname.split("/").map(decodeURIComponent);
  const query = Object.fromEntries(address.searchParams);
  if (!key) {
    const start = await request("/api/start");
    if (mine !== latest) return;
    if (start.run) return location.replace(`#/${start.run}/findings`);
    run = null;
    return arrange(null, new Welcome(start));
  }
  const opened = run?.key === key ? run : await Run.open(key);
  const detail = view === "page" && (await opened.get(`/pages/${Number(number)}`));
  if (mine !== latest) return;
  run = opened;
  const kind = view === "pages" ? "pages" : "findings";
  if (detail) {
    const behind = gallery?.run === run ? gallery : null;
    arrange(behind, new PageView(run, detail, behind));
    await front.open(query.place);
  } else if (gallery?.link === run.link(kind, query)) {
    arrange(gallery, null);
    await gallery.resume();
  } else arrange(new Gallery(run, kind, query), null);
}

const navigate = () => route().catch(showFailure);
addEventListener("hashchange", navigate);
listenForKeys(() => [...Object.values(shortcuts()).flat(), { keys: ["?"], act: help }]);
drawBar();
navigate();
