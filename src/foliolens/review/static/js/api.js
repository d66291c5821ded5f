// Talks to the server.

export async function request(path, options) {
  let reply;
  try {
    reply = await fetch(path, options);
  } catch (error) {
    if (error.name === "AbortError") throw error;
    throw new Error("foliolens is not answering. Start “foliolens review” again, then reload this page");
  }
  const body = await reply.json().catch(() => ({}));
  if (!reply.ok)
    throw new Error(body.detail ?? `the server failed (${reply.status}); its terminal may say why`);
  return body;
}

/** Why a picture did not load, which an <img> cannot tell. */
export const whyNot = (address) =>
  request(address).then(
    () => "the picture did not load",
    (error) => error.message,
  );

export class Run extends EventTarget {
  static async open(key) {
    const run = new Run();
    run.key = key;
    return Object.assign(run, await run.get(""));
  }

  address(path, query = {}) {
    const given = Object.entries(query).filter(([, value]) => value !== "" && value != null);
    const pairs = given.flatMap(([name, value]) => [value].flat().map((one) => [name, one]));
    return `/api/runs/${encodeURIComponent(this.key)}${path}?${new URLSearchParams(pairs)}`;
  }

  get(path, query, signal) {
    return request(this.address(path, query), { signal });
  }

  post(path, body = {}) {
    const headers = { "Content-Type": "application/json" };
    return request(this.address(path), { method: "POST", headers, body: JSON.stringify(body) });
  }

  /** The address of one of a page's pictures or texts. */
  on(page, what, { box, ...query } = {}) {
    return this.address(`/pages/${page.id}/${what}`, { version: page.version, box: box?.join(), ...query });
  }

  link(path, query = {}) {
    const search = String(new URLSearchParams(Object.entries(query).filter(([, value]) => value)));
    return `#/${encodeURIComponent(this.key)}/${path}${search && `?${search}`}`;
  }
}
