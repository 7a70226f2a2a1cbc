// Working through the random sample by keyboard.
import { refresh } from "./regions.js";
import { labelIn, reporting, send } from "./requests.js";

const current = () => document.querySelector("form.labelling");
let busy = false;

// Keys pressed meanwhile are dropped: they would label a post that nobody has read.
async function moving(form, url, first = () => {}) {
  if (busy) return;
  busy = true;
  await reporting(form.querySelector(".problem"), async () => {
    await first();
    await refresh(url);
    current()?.focus({ preventScroll: true });
  });
  busy = false;
}

document.getElementById("main").addEventListener("submit", (event) => {
  const form = event.target;
  if (form !== current()) return;
  event.preventDefault();
  moving(form, form.dataset.next, () => send("PUT", form.getAttribute("action"), labelIn(form)));
});

document.addEventListener("change", ({ target }) => {
  if (target.name === "concerns" && target.checked) target.form.elements.stance.value = "anti";
});

document.addEventListener("keydown", (event) => {
  const form = current();
  if (!form?.contains(event.target) || event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  const input = [...form.querySelectorAll("input")].find((one) => one.getAttribute("aria-keyshortcuts") === event.key.toLowerCase());
  const back = form.querySelector("[rel=prev]");
  if (input) input.click();
  else if (event.key === "Enter" && event.target !== back) form.requestSubmit();
  else if (event.key === "Backspace" && back) moving(form, back.href);
  else return;
  event.preventDefault();
});

current()?.focus({ preventScroll: true });
