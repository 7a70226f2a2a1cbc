import { ask, reporting } from "./requests.js";

const form = document.querySelector("form");

form.addEventListener("submit", (event) => {
  event.preventDefault();
  reporting(form.querySelector(".problem"), async () => {
    const token = form.elements.token.value.trim().replace(/[^ -~]/g, "?"); // a header holds only ASCII
    await ask("/api/session", { method: "POST", headers: { Authorization: `Bearer ${token}` } });
    location.reload();
  });
});
