// Showing what each choice of column does, and starting the import.
import { refresh } from "./regions.js";
import { filled, reporting, send } from "./requests.js";

const form = document.getElementById("reading");
const problem = document.getElementById("refusal");
const address = () => `${location.pathname}?${filled(form)}`;

form.addEventListener("change", ({ target }) => {
  if (!target.closest("#columns")) return;
  const url = address();
  reporting(problem, async () => {
    await refresh(url, () => url === address());
    history.replaceState(null, "", url);
  });
});

form.addEventListener("submit", (event) => {
  event.preventDefault();
  reporting(problem, async () => {
    await send("POST", `${form.getAttribute("action")}?${filled(form)}`);
    location.replace(`${location.pathname}?${new URLSearchParams({ dataset: form.elements.dataset.value })}`);
  });
});

// Enter in a field of the columns confirms that field, and must not start the import.
form.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !event.target.matches("#columns input")) return;
  event.preventDefault();
  event.target.dispatchEvent(new Event("change", { bubbles: true }));
});

// The form works before this script has loaded, so a choice may already have been made.
const served = (select) => Math.max([...select.options].findIndex((option) => option.defaultSelected), 0);
const changed = (field) => (field.options ? field.selectedIndex !== served(field) : field.value !== field.defaultValue);
[...form.querySelectorAll("#columns :is(select, input)")].find(changed)?.dispatchEvent(new Event("change", { bubbles: true }));
