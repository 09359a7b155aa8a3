// Brings the built book's sliders to life, from frames that are stored in the page.

async function unpackFrames(explorer) {
  const packed = explorer.querySelector('script[type="application/gzip"]').textContent;
  const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

async function startExplorer(explorer) {
  const { lines, views } = await unpackFrames(explorer);
  const panels = explorer.querySelectorAll(".explorer-view");
  const controls = [...explorer.querySelectorAll(".explorer-controls [name]")];
  const byName = Object.fromEntries(controls.map((control) => [control.name, control]));

  function showValue(control) {
    if (control.type !== "range") return;
    const text = control.dataset.values.split(" ")[control.value];
    control.nextElementSibling.textContent = text;
    control.setAttribute("aria-valuetext", text);
  }

  for (const control of controls) {
    showValue(control);
    control.disabled = false;
    control.addEventListener("input", () => {
      showValue(control);
      views.forEach((view, place) => {
        if (!view.controls.includes(control.name)) return;
        const frame = view.frames[view.controls.map((name) => byName[name].value).join()];
        panels[place].innerHTML = frame.map((line) => lines[line]).join("\n");
      });
    });
  }
}

document.addEventListener("DOMContentLoaded", () => {
  document.querySelectorAll("div.explorer").forEach(startExplorer);
});
