// What is ticked or typed in a form stays in this browser until the server has saved it.

const storageKey = (name) => `triage-draft:${name}`;
const isBox = (field) => field.type === "checkbox";
const nameOf = (field) => (isBox(field) ? `${field.name}=${field.value}` : field.name);
const propertyOf = (field) => (isBox(field) ? "checked" : "value");
const read = (key) => JSON.parse(localStorage.getItem(key)) ?? {};

// Sets a field as a person would, so that the draft and the running score follow.
export function enter(field, value) {
  if (field[propertyOf(field)] === value) return;
  field[propertyOf(field)] = value;
  field.dispatchEvent(new Event("input", { bubbles: true }));
}

export function keepDrafts() {
  localStorage.removeItem(storageKey(document.body.dataset.saved));
  for (const label of document.querySelectorAll("input[name=draft]")) {
    const key = storageKey(label.value);
    const fields = [...label.form.elements].filter((field) => field.matches("[name]:not(button, [type=hidden], [type=file])"));
    if (restore(fields, read(key)) && label.form.offsetHeight) offerToDiscard(label, key);
    for (const field of fields) {
      field.addEventListener("input", () => {
        const draft = { ...read(key), [nameOf(field)]: field[propertyOf(field)] };
        localStorage.setItem(key, JSON.stringify(draft));
      });
    }
  }
}

function restore(fields, draft) {
  const kept = fields.filter((field) => nameOf(field) in draft);
  const changed = kept.filter((field) => field[propertyOf(field)] !== draft[nameOf(field)]);
  for (const field of changed) field[propertyOf(field)] = draft[nameOf(field)];
  return changed.length > 0;
}

function offerToDiscard(label, key) {
  const notice = Object.assign(document.createElement("p"), { className: "notice unknown spread", textContent: "Not saved yet: this is as you left it." });
  const button = Object.assign(document.createElement("button"), { type: "button", className: "quiet", textContent: "Discard" });
  button.addEventListener("click", () => {
    localStorage.removeItem(key);
    label.form.reset();
    label.form.dispatchEvent(new Event("input"));
    notice.remove();
  });
  notice.append(button);
  label.after(notice);
}
