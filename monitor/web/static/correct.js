// Correcting a post's label in place.
import { labelIn, reporting, send } from "./requests.js";

const dialog = document.getElementById("correction");
const form = dialog.querySelector("form");
const problem = form.querySelector(".problem");
let button;

const own = () => button.closest(".post").querySelector(".own");

document.addEventListener("click", ({ target }) => {
  if (!target.matches("[data-correct]")) return;
  button = target;
  const label = JSON.parse(button.dataset.label ?? button.dataset.said);
  for (const input of form.querySelectorAll("input")) {
    input.checked = [label.stance, ...label.concerns].includes(input.value);
  }
  form.querySelector("blockquote").textContent = button.closest(".post").querySelector("blockquote").textContent;
  form.elements.withdraw.hidden = !own().textContent;
  problem.textContent = "";
  dialog.showModal();
});

form.addEventListener("change", ({ target }) => {
  if (target.name === "concerns" && target.checked) form.elements.stance.value = "anti";
});

form.addEventListener("submit", (event) => {
  event.preventDefault();
  reporting(problem, async () => {
    const label = labelIn(form);
    await send("PUT", button.dataset.correct, label);
    const chosen = [...form.querySelectorAll("input")].filter((input) => [label.stance, ...label.concerns].includes(input.value));
    own().textContent = `Your label: ${chosen.map((input) => input.nextElementSibling.textContent).join(", ")}`;
    button.dataset.label = JSON.stringify(label);
    dialog.close();
  });
});

form.elements.cancel.onclick = () => dialog.close();
form.elements.withdraw.onclick = () =>
  reporting(problem, async () => {
    await send("DELETE", button.dataset.correct);
    own().textContent = "";
    delete button.dataset.label;
    dialog.close();
  });
