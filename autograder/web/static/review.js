// The keyboard, and what every page shares. Whatever has a data-key is what that key presses.
import { keepDrafts } from "./drafts.js";
import { setUpMarking } from "./marking.js";
import { setUpNotebook, typeset } from "./notebook.js";

const all = (selector) => [...document.querySelectorAll(selector)];
const TEXT_FIELD = "textarea, select, input:not([type=checkbox])";
const mark = document.querySelector("#mark");

function keyName(event) {
  // By position, because on some layouts the top row gives digits only with Shift.
  const digit = /^Digit(\d)$/.exec(event.code)?.[1];
  if (digit && event.key !== "/") return event.shiftKey ? `shift+${digit}` : digit;
  return event.key.toLowerCase();
}

function press(target) {
  if (!target.matches(TEXT_FIELD)) return target.click();
  target.focus();
  if (target.matches("textarea")) target.selectionStart = target.value.length;
  else target.select();
}

document.addEventListener("keydown", (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey || event.isComposing) return;
  const key = keyName(event);
  if (key === "enter" && event.repeat) return event.preventDefault();
  if (key === "escape") return event.target.blur();
  if (event.target.matches(TEXT_FIELD) || event.repeat) return;
  if (key === "enter" && event.target.matches("a, button, summary")) return;
  if (mark && /^\d$/.test(key) && !mark.elements.namedItem("item")) {
    return press(mark.elements.points); // with no rubric, the digit starts the points
  }
  const target = all("[data-key]").find((element) => element.dataset.key === key);
  if (target) {
    event.preventDefault();
    press(target);
  }
});

// After a click, Enter must still save, and not press that button again.
document.addEventListener("click", (event) => {
  if (event.detail) event.target.closest("button[type=button], summary")?.blur();
});

let sent = false;
document.addEventListener("submit", (event) => {
  const warning = event.submitter?.dataset.confirm;
  if (sent || (warning && !confirm(warning))) return event.preventDefault();
  sent = true;
  if ("slow" in event.target.dataset) event.submitter.textContent = "Working…";
});
window.addEventListener("pageshow", () => (sent = false));

for (const field of all("input[autofocus]").slice(0, 1)) field.select();

setInterval(async () => {
  for (const stale of all("[data-refresh]")) {
    const response = await fetch(stale.dataset.refresh);
    if (response.ok) stale.outerHTML = await response.text();
  }
}, 500);

keepDrafts();
if (mark) setUpMarking(mark);
setUpNotebook();
// The prompt comes first, so that no command that a student redefines can change it.
typeset(all(".reference")).then(() => typeset(all("main")));
