// The running score, and comments that are used again.
import { enter } from "./drafts.js";

export function setUpMarking(mark) {
  setUpScore(mark);
  setUpComments(mark);
  const added = mark.querySelector("[data-added]");
  if (added) enter(added, true);
}

function setUpScore(mark) {
  const points = mark.elements.points;
  const items = [...mark.querySelectorAll(".item input")];
  const score = mark.querySelector("output");
  const most = Number(mark.dataset.most);
  const rounded = (number) => Math.round(number * 100) / 100;

  function show() {
    const ticked = items.filter((item) => item.checked);
    const typed = points.value.trim().replace(",", ".");
    const sum = ticked.reduce((total, item) => total + Number(item.dataset.points), Number(mark.dataset.start));
    const given = rounded(typed ? Number(typed) : Math.max(sum, 0));
    score.value = `${(typed || ticked.length) && !isNaN(given) ? given : "–"} / ${rounded(most)}`;
    score.classList.toggle("bad", !(given >= 0 && given <= rounded(most)));
    mark.querySelector("#replaced").hidden = !(typed && ticked.length);
  }

  mark.addEventListener("input", (event) => {
    if (items.includes(event.target)) enter(points, "");
    show();
  });
  for (const button of mark.querySelectorAll("[data-give]")) {
    button.addEventListener("click", () => {
      for (const item of items) enter(item, false);
      enter(points, button.dataset.give);
    });
  }
  show();
}

// Each line of the comment is one item, which a button adds or removes whole.
function setUpComments(mark) {
  const comment = mark.elements.comment;
  const offered = [...mark.querySelectorAll(".comments button")];
  const lines = () => comment.value.split("\n").map((line) => line.trim());
  let searching = false;

  function offer(wanted) {
    const found = offered.filter((button) => wanted && button.value.toLowerCase().includes(wanted));
    searching = found.length > 0;
    for (const button of offered) {
      button.hidden = searching && !found.includes(button);
      button.setAttribute("aria-pressed", lines().includes(button.value));
    }
  }

  mark.addEventListener("input", (event) => {
    offer(event.isTrusted && event.target === comment ? lines().at(-1).toLowerCase() : "");
  });
  comment.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    if (!event.repeat) mark.requestSubmit();
  });
  mark.addEventListener("focusout", (event) => {
    if (![comment, ...offered].includes(event.relatedTarget)) offer("");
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
      const kept = (found ? lines().slice(0, -1) : lines()).filter(Boolean);
      const others = kept.filter((line) => line !== button.value);
      const isWanted = found || others.length === kept.length;
      enter(comment, (isWanted ? [...others, button.value] : others).join("\n"));
      button.blur();
    });
  }
  offer("");
}
