// The keyboard, and the running score. Whatever has a data-key is what that key presses.
"use strict";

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
  if (sent) return event.preventDefault();
  sent = true;
  if ("slow" in event.target.dataset) event.submitter.textContent = "Grading…";
});
window.addEventListener("pageshow", () => (sent = false));

for (const field of all("input[autofocus]").slice(0, 1)) field.select();

setInterval(async () => {
  for (const stale of all("[data-refresh]")) {
    const response = await fetch(stale.dataset.refresh);
    if (response.ok) stale.outerHTML = await response.text();
  }
}, 500);

function setUpScore() {
  const points = mark.elements.points;
  const items = all(".item input");
  const score = mark.querySelector("output");
  const most = Number(mark.dataset.most);
  const rounded = (number) => Math.round(number * 100) / 100;

  function show() {
    const ticked = items.filter((item) => item.checked);
    const typed = points.value.trim().replace(",", ".");
    const sum = ticked.reduce((total, item) => total + Number(item.dataset.points), 0);
    const given = rounded(typed ? Number(typed) : sum);
    score.value = `${(typed || ticked.length) && !isNaN(given) ? given : "–"} / ${rounded(most)}`;
    score.classList.toggle("bad", !(given >= 0 && given <= rounded(most)));
  }

  mark.addEventListener("input", (event) => {
    if (items.includes(event.target)) points.value = "";
    show();
  });
  document.querySelector("#nothing").addEventListener("click", () => {
    for (const item of items) item.checked = false;
    points.value = "0";
    show();
  });
  show();
}

function setUpComments() {
  const comment = mark.elements.comment;
  const offered = all(".comments button");
  const lines = () => comment.value.split("\n");

  function offer(wanted) {
    for (const button of offered) button.hidden = !button.value.toLowerCase().includes(wanted);
  }

  let searching = false;
  comment.addEventListener("input", () => {
    searching = true;
    offer(lines().at(-1).toLowerCase());
  });
  comment.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    if (!event.repeat) mark.requestSubmit();
  });
  mark.addEventListener("keydown", (event) => {
    const stops = [comment, ...offered.filter((button) => !button.hidden)];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const editing = event.target === comment && comment.selectionEnd < comment.value.length;
    const next = stops.includes(event.target) && !editing && stops[stops.indexOf(event.target) + step];
    if (next) {
      event.preventDefault();
      next.focus();
    }
  });
  for (const button of offered) {
    button.addEventListener("click", () => {
      const found = searching && !button.hidden; // then the last line was only a search
      const kept = (found ? lines().slice(0, -1) : lines()).join("\n");
      const parts = kept.includes(button.value) ? kept.split(button.value) : [kept, button.value];
      comment.value = parts.map((part) => part.trim()).filter(Boolean).join("\n");
      searching = false;
      offer("");
      button.blur();
    });
  }
}

function setUpNotebook() {
  const button = document.querySelector("#whole");
  const frame = document.querySelector("iframe");
  button.addEventListener("click", () => {
    frame.src ||= button.dataset.source;
    frame.hidden = !frame.hidden;
    button.setAttribute("aria-expanded", !frame.hidden);
  });
}

if (mark) {
  setUpScore();
  setUpComments();
  setUpNotebook();
}
