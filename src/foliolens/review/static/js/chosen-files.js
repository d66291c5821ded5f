// The files that are waiting to be analysed, each with its path below what was dropped.

const isHidden = (name) => name.startsWith(".") || /^(thumbs\.db|desktop\.ini|__macosx)$/i.test(name);
const topOf = ({ path }) => path.split("/")[0];
const called = (method, owner) => new Promise((resolve, reject) => method.call(owner, resolve, reject));

async function filesIn(entry) {
  if (isHidden(entry.name)) return [];
  if (entry.isFile) return [{ file: await called(entry.file, entry), path: entry.fullPath.slice(1) }];
  const [reader, files] = [entry.createReader(), []];
  for (let batch; (batch = await called(reader.readEntries, reader)).length;) {
    files.push(...(await Promise.all(batch.map(filesIn))).flat());
  }
  return files;
}

/** From a file picker, which gives paths if it picked a folder. */
export const pickedFiles = (files) =>
  [...files]
    .map((file) => ({ file, path: file.webkitRelativePath || file.name }))
    .filter(({ path }) => !path.split("/").some(isHidden));

export async function droppedFiles({ items, files }) {
  const entries = [...items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
  if (!entries.some((entry) => entry.isDirectory)) return pickedFiles(files);
  return (await Promise.all(entries.map(filesIn))).flat();
}

/**
 * `chosen` with `added`. What has the names of earlier files goes into a folder of its own, so that the
 * bands of two captures never mix; but a new copy takes the place of a file that could not be read.
 */
export function withAdded(chosen, added) {
  const kept = chosen.filter((one) => !(one.problem && added.some(({ path }) => path === one.path)));
  const same = (a, b) =>
    a.path === b.path && ["size", "lastModified"].every((name) => a.file[name] === b.file[name]);
  if (added.every((one) => kept.some((other) => same(one, other)))) return kept;
  const taken = new Set(kept.map(topOf));
  let folder = "";
  if (added.some((one) => taken.has(topOf(one))))
    for (let count = 2; !folder || taken.has(folder.slice(0, -1)); count++) folder = `set ${count}/`;
  const inOrder = added.toSorted((a, b) => a.path.localeCompare(b.path, undefined, { numeric: true }));
  return [...kept, ...inOrder.map(({ file, path }) => ({ file, path: folder + path, band: "" }))];
}
