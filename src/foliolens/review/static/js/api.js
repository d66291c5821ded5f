// Talks to the server.

const TOKEN = new URLSearchParams(location.search).get("token");

// Undo is per tab. The name outlasts a reload, and is out of storage meanwhile, as a duplicated tab copies that.
export const TAB = sessionStorage.tab ?? crypto.randomUUID();
addEventListener("pageshow", () => delete sessionStorage.tab);
addEventListener("pagehide", () => (sessionStorage.tab = TAB));

/** A list in `query` repeats its name, and what is empty is left out. */
export function address(path, query = {}) {
  const given = Object.entries({ ...query, token: TOKEN }).filter(
    ([, value]) => value !== "" && value != null,
  );
  const pairs = given.flatMap(([name, value]) => [value].flat().map((one) => [name, one]));
  return `${path}?${new URLSearchParams(pairs)}`;
}

/** The reply's JSON. A failure has a message for people, and the reply's `status` if there was one. */
export async function request(url, options) {
  let reply, text;
  try {
    reply = await fetch(url, options);
    text = await reply.text();
  } catch (error) {
    if (error.name === "AbortError") throw error;
    throw new Error("The app has stopped. Start foliolens again, and open the new address that it prints");
  }
  const body = reply.headers.get("Content-Type") === "application/json" ? JSON.parse(text) : undefined;
  if (reply.ok) return body;
  const message = body?.detail ?? "That failed on a fault in foliolens itself";
  throw Object.assign(new Error(message), { status: reply.status });
}

/** Why a picture did not load, which an <img> cannot tell. */
export const whyNot = (url) =>
  request(url).then(
    () => "the picture did not load",
    (error) => error.message,
  );

export function post(url, body) {
  const headers = { "Content-Type": "application/json" };
  return request(url, { method: "POST", headers, body: JSON.stringify({ tab: TAB, ...body }) });
}
