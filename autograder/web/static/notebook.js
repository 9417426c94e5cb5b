// Formulas, pictures, the source of an answer, and the whole notebook.

let mathJax;

// MathJax is large, so a page loads it only if it has a formula. The delimiters are JupyterLab's.
function loadMathJax() {
  return new Promise((resolve) => {
    window.MathJax = {
      loader: { load: ["ui/safe"] },
      tex: { inlineMath: [["$", "$"], ["\\(", "\\)"]] },
      options: {
        enableMenu: false,
        safeOptions: { allow: { URLs: "none", classes: "none", cssIDs: "none" } },
      },
      startup: { typeset: false, pageReady: () => resolve() },
    };
    document.head.append(Object.assign(document.createElement("script"), { src: document.body.dataset.mathjax }));
  });
}

export async function typeset(roots) {
  const found = roots.flatMap((root) => [...root.querySelectorAll(".maths:not([data-set])")]);
  const formulas = found.filter((element) => /[$\\]/.test(element.textContent));
  if (!formulas.length) return;
  for (const element of formulas) element.dataset.set = "";
  await (mathJax ??= loadMathJax());
  await MathJax.typesetPromise(formulas);
}

function scrollToQuestion(pane, question) {
  const cell = [...pane.children].find((each) => each.dataset.question === question);
  if (cell) pane.scrollTop = cell.offsetTop - pane.clientHeight / 8;
}

function onToggle(button, show) {
  button?.addEventListener("click", () => {
    const isOn = button.getAttribute("aria-pressed") !== "true";
    button.setAttribute("aria-pressed", isOn);
    show(isOn);
  });
}

async function fill(pane, button) {
  const response = await fetch(button.dataset.source).catch(() => null);
  if (!response?.ok) return (pane.textContent = "The notebook could not be loaded. Reload the page.");
  pane.innerHTML = await response.text();
  await typeset([pane]);
  scrollToQuestion(pane, button.dataset.show);
}

export function setUpNotebook() {
  const pane = document.querySelector(".notebook");
  const whole = document.querySelector("#whole");
  onToggle(document.querySelector("#source"), (isOn) => document.body.classList.toggle("sources", isOn));
  onToggle(whole, (isOn) => {
    pane.hidden = !isOn;
    document.querySelector(".written").hidden = isOn;
    if (isOn && !pane.children.length) fill(pane, whole);
  });
  document.addEventListener("click", (event) => event.target.closest(".prose img")?.classList.toggle("enlarged"));
  for (const link of document.querySelectorAll("[data-show]:not(#whole)")) {
    link.addEventListener("click", () => {
      pane.scrollIntoView({ block: "nearest" });
      scrollToQuestion(pane, link.dataset.show);
    });
  }
}
