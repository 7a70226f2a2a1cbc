// Filling and refreshing pieces of a page with HTML from the server, which escapes all text.
import { ask } from "./requests.js";

const AGES = [["year", 525960], ["month", 43830], ["day", 1440], ["hour", 60], ["minute", 1]];

export async function enliven(root) {
  for (const time of root.querySelectorAll("time[data-ago]")) {
    const minutes = Math.max(Date.now() - Date.parse(time.dateTime), 0) / 60000;
    const [unit, length] = AGES.find(([, length]) => minutes >= 2 * length) ?? [];
    time.textContent = unit ? `${Math.floor(minutes / length)} ${unit}s ago` : "Just now";
  }
  const canvases = root.querySelectorAll("canvas[data-chart]");
  if (canvases.length) canvases.forEach((await import("./charts.js")).draw);
}

// Keeps the keyboard's place, and frees the charts that go.
function replacing(region, replace) {
  const focused = region.contains(document.activeElement) && document.activeElement;
  for (const canvas of region.querySelectorAll("canvas")) window.Chart?.getChart(canvas)?.destroy();
  const fresh = replace();
  const same = (other) => (focused.id ? other.id === focused.id : other.href && other.href === focused.href);
  if (focused) [...fresh.querySelectorAll("[id], a")].find(same)?.focus({ preventScroll: true });
  return enliven(fresh);
}

export async function loadPart(part) {
  try {
    const html = await (await ask(part.dataset.part)).text();
    await replacing(part, () => Object.assign(part, { innerHTML: html }));
  } catch (error) {
    const problem = Object.assign(document.createElement("p"), { className: "problem", role: "alert" });
    const again = Object.assign(document.createElement("button"), { className: "plain" });
    again.append("Try again");
    again.onclick = () => loadPart(part);
    problem.append(error.message, " ", again);
    part.replaceChildren(problem);
  }
  part.removeAttribute("aria-busy");
}

// Replaces each [data-live] region with its counterpart at this address.
export async function refresh(url = location.href, stillWanted = () => true) {
  const page = new DOMParser().parseFromString(await (await ask(url)).text(), "text/html");
  if (!stillWanted()) return;
  for (const region of document.querySelectorAll("[data-live]")) {
    const fresh = page.getElementById(region.id);
    if (!fresh) return location.assign(url);
    await replacing(region, () => (region.replaceWith(fresh), fresh));
  }
}
