// Conveniences only: every page of a student's works without them.

const waiting = document.querySelector("[data-ready]");
for (let pause = 200; waiting; pause = Math.min(pause * 1.4, 5000)) {
  await new Promise((resolve) => setTimeout(resolve, pause));
  const response = await fetch(waiting.dataset.ready).catch(() => null);
  if (response?.status === 401 || (response?.ok && (await response.json()).ready)) {
    location.reload();
    break;
  }
}

// This saves a long upload that would only be refused.
for (const field of document.querySelectorAll("[data-most-mb]")) {
  field.addEventListener("change", () => {
    const most = field.dataset.mostMb;
    const size = [...field.files].reduce((sum, file) => sum + file.size, 0);
    const advice = `That is more than ${most} MB. Clear the notebook's outputs, and leave out data files.`;
    field.setCustomValidity(size > most * 2 ** 20 ? advice : "");
    field.reportValidity();
  });
}
