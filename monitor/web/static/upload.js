// Sending a chosen or dropped file.
import { UNREACHABLE } from "./requests.js";

const input = document.querySelector("input[type=file]");
const zone = input.closest(".drop");
const [progress, problem] = [zone.querySelector("progress"), document.querySelector(".card .problem")];
const { dataset, megabytes } = input.dataset;

function fail(message) {
  problem.textContent = message;
  progress.hidden = true;
  input.value = "";
}

function upload(files) {
  if (!files.length) return;
  if (files.length > 1) return fail("Choose one file at a time, or put them all in one zip file.");
  const [file] = files;
  if (file.size > megabytes * 2 ** 20) return fail(`${file.name} is over the limit of ${megabytes} MB. Zip it, or split it.`);
  problem.textContent = "";
  progress.hidden = false;
  const request = new XMLHttpRequest(); // fetch reports no progress
  request.open("POST", `/api/uploads?${new URLSearchParams({ name: file.name })}`);
  request.responseType = "json";
  request.upload.onprogress = ({ loaded, total }) => (progress.value = total ? loaded / total : 1);
  request.onerror = () => fail(UNREACHABLE);
  request.onload = () => {
    if (request.status !== 201) return fail(request.response?.detail ?? "The upload was refused. Try again.");
    location.assign(`/import/${request.response.id}?${new URLSearchParams({ dataset })}`);
  };
  request.send(file);
}

input.onchange = () => upload(input.files);
document.ondragover = (event) => (event.preventDefault(), zone.classList.add("over"));
document.ondragleave = () => zone.classList.remove("over");
document.ondrop = (event) => {
  event.preventDefault();
  zone.classList.remove("over");
  upload(event.dataTransfer.files);
};
