// Shows the view that the address names. Under #/RUN/ these are findings, pages, page/NUMBER, groups,
// group/ID and similar/MEMBER; with no run, the start page.
//
// A view has `element`, `shortcuts`, `open()` and `close()`, and may have `mayClose()` and `turn(direction)`.

import { address, request } from "./api.js";
import { drawBar } from "./bar.js";
import { showKeys } from "./dialogs.js";
import { Gallery } from "./gallery.js";
import { GroupList } from "./groups/list.js";
import { GroupView } from "./groups/group.js";
import { SimilarView } from "./groups/similar.js";
import { listenForKeys } from "./keys.js";
import { startNavigation } from "./navigation.js";
import { clearFailure, showFailure } from "./notices.js";
import { PageView } from "./page.js";
import { Run } from "./run.js";
import { Welcome } from "./welcome.js";

const GROUP_VIEWS = { groups: GroupList, group: GroupView, similar: SimilarView };

let run = null;
let watching = new AbortController();
// Other views open in front of a gallery, which keeps its place meanwhile.
let gallery = null;
let front = null;
let shownLink = "";
let latest = 0;

const current = () => front ?? gallery;
const shortcuts = () => current()?.shortcuts ?? {};
const help = () => run && showKeys(shortcuts());
const linkKey = (kind) => `link ${run.identity} ${kind}`;

/** Each gallery's tab leads to the filters that it last had. */
function galleryLink(kind) {
  return gallery?.kind === kind ? gallery.link : (sessionStorage.getItem(linkKey(kind)) ?? run.link(kind));
}

function showBar() {
  const inGroups = Object.values(GROUP_VIEWS).some((kind) => front instanceof kind);
  const tab = (kind, name) => ({
    name,
    href: galleryLink(kind),
    current: !inGroups && gallery?.kind === kind,
  });
  const groups = run?.analysis.has_groups
    ? [{ name: "Groups", href: run.link("groups"), current: inGroups }]
    : [];
  const tabs = run && [tab("findings", "Findings"), tab("pages", "Pages"), ...groups];
  drawBar(run, { tabs, turn: (direction) => current().turn(direction), help });
}

function useRun(opened) {
  if (opened === run) return;
  run = opened;
  watching.abort();
  watching = new AbortController();
  if (!run) return;
  run.watch(watching.signal);
  let notices = String(run.status.notices);
  run.addEventListener("changed", () => notices !== (notices = String(run.status.notices)) && showBar());
  run.addEventListener(
    "filtered",
    () => (sessionStorage.setItem(linkKey(gallery.kind), gallery.link), showBar()),
  );
}

function arrange(newGallery, newFront) {
  if (gallery !== newGallery) gallery?.close();
  front?.close();
  [gallery, front] = [newGallery, newFront];
  for (const view of [gallery, front])
    if (view && !view.element.isConnected) document.getElementById("views").append(view.element);
  if (gallery) {
    gallery.element.inert = Boolean(front);
    sessionStorage.setItem(linkKey(gallery.kind), gallery.link);
  }
  shownLink = location.hash;
  showBar();
  return current().open();
}

async function show() {
  const mine = ++latest;
  if (front?.mayClose && !(await front.mayClose())) return false;
  const wanted = new URL(location.hash.slice(1) || "/", location.origin);
  const [, key, name, id] = wanted.pathname.split("/").map(decodeURIComponent);
  const query = Object.fromEntries(wanted.searchParams);
  if (!key) {
    const start = await request(address("/api/start"));
    if (mine !== latest) return true;
    if (!start.run) return (useRun(null), arrange(null, await Welcome.of(start)));
    history.replaceState(null, "", run ? galleryLink("findings") : `#/${start.run}/findings`);
    return show();
  }
  const opened = run?.key === key ? run : await Run.open(key);
  const detail = name === "page" && (await opened.get(`/pages/${Number(id)}`));
  if (mine !== latest) return true;
  useRun(opened);
  const behind = gallery?.run === run ? gallery : null;
  const home = behind?.link ?? galleryLink("findings");
  if (detail) {
    const back = front?.run !== run ? home : front instanceof PageView ? front.back : shownLink;
    return arrange(
      behind,
      new PageView(run, detail, { key: query.place, gallery: back === home ? behind : null, back }),
    );
  }
  if (Object.hasOwn(GROUP_VIEWS, name)) return arrange(behind, new GROUP_VIEWS[name](run, id, home));
  const kind = name === "pages" ? "pages" : "findings";
  return arrange(behind?.link === run.link(kind, query) ? behind : new Gallery(run, kind, query), null);
}

/** Where a view cannot be shown, the address goes back to the one that is. */
async function showOrStay() {
  clearFailure("view");
  const shown = await show().catch((error) => (showFailure(error), false));
  if (shown === false && current()) history.replaceState(null, "", front ? shownLink : gallery.link);
  return shown;
}

listenForKeys(() => [...Object.values(shortcuts()).flat(), { keys: ["?"], act: help }]);
showBar();
startNavigation(showOrStay);
