// Talking to the server. A failure becomes an Error whose message a reader can act on.

export const UNREACHABLE = "The dashboard cannot be reached. Check that it is still running, then try again.";

export async function ask(url, options = {}) {
  const response = await fetch(url, options).catch(() => {
    throw new Error(UNREACHABLE);
  });
  if (response.ok) return response;
  const text = await response.text();
  const page = new DOMParser().parseFromString(text, "text/html");
  const isJson = response.headers.get("content-type")?.includes("json");
  const message = isJson ? JSON.parse(text).detail : page.querySelector("[role=alert]")?.textContent;
  throw new Error(message || `The dashboard refused this (${response.status}). Reload the page.`);
}

export function send(method, url, record) {
  const body = record && JSON.stringify(record);
  return ask(url, { method, body, headers: body ? { "Content-Type": "application/json" } : {} });
}

// Runs the action, and shows in `place` why it failed, if it did.
export async function reporting(place, action) {
  try {
    await action();
    place.textContent = "";
  } catch (error) {
    place.textContent = error.message;
  }
}

export function filled(form) {
  return new URLSearchParams([...new FormData(form)].filter(([, value]) => value !== ""));
}

export function labelIn(form) {
  const fields = new FormData(form);
  const stance = fields.get("stance");
  return { stance, concerns: stance === "anti" ? fields.getAll("concerns") : [] };
}
