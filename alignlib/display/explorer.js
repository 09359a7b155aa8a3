// Brings the built book's sliders to life, from frames that are stored in the page.

async function unpackFrames(explorer) {
  const packed = explorer.querySelector('script[type="application/gzip"]').textContent;
  const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

function replaceFrame(panel, html) {
  const scrolled = [...panel.querySelectorAll(".scroll")].map((box) => [box.scrollLeft, box.scrollTop]);
  panel.innerHTML = html;
  panel.dispatchEvent(new Event("explorer-frame", { bubbles: true }));
  panel.querySelectorAll(".scroll").forEach((box, place) => {
    const [left, top] = scrolled[place] ?? [0, 0];
    box.scrollTo({ left, top, behavior: "instant" });
  });
}

async function startExplorer(explorer) {
  const { lines, views, rules } = await unpackFrames(explorer);
  const panels = explorer.querySelectorAll(".explorer-view");
  const controls = [...explorer.querySelectorAll(".explorer-controls [name]")];
  const presets = [...explorer.querySelectorAll(".explorer-controls button")];
  const byName = Object.fromEntries(controls.map((control) => [control.name, control]));
  const frameOf = (view, moved = {}) => view.frames[view.controls.map((name) => moved[name] ?? byName[name].value).join()];

  function changesAView(control) {
    // The downloads name the position, so they differ even where nothing else does.
    const look = (frame) => frame.filter((line) => !lines[line].startsWith('<span class="downloads"')).join();
    const places = Array.from({ length: control.length ?? Number(control.max) + 1 }, (_, place) => ({ [control.name]: place }));
    return views.some((view) => places.some((moved) => look(frameOf(view, moved)) !== look(frameOf(view))));
  }

  function showPosition() {
    for (const control of controls) {
      const acts = (!rules[control.name] || frameOf(rules[control.name])) && changesAView(control);
      control.parentElement.classList.toggle("explorer-idle", !acts);
      control.parentElement.title = acts ? "" : "This has no effect at the other controls' present values.";
      if (control.type !== "range") continue;
      const text = control.dataset.values.split(" ")[control.value];
      control.nextElementSibling.textContent = text;
      control.setAttribute("aria-valuetext", text);
    }
    for (const button of presets) {
      const places = Object.entries(JSON.parse(button.dataset.places));
      button.ariaPressed = places.every(([name, place]) => Number(byName[name].value) === place);
    }
  }

  function move(places) {
    for (const [name, place] of Object.entries(places)) byName[name].value = place;
    showPosition();
    views.forEach((view, place) => {
      if (!view.controls.some((name) => name in places)) return;
      replaceFrame(panels[place], frameOf(view).map((line) => lines[line]).join("\n"));
    });
  }

  for (const control of controls) control.addEventListener("input", () => move({ [control.name]: control.value }));
  for (const button of presets) button.addEventListener("click", () => move(JSON.parse(button.dataset.places)));
  showPosition();
  for (const input of [...controls, ...presets]) input.disabled = false;
}

document.addEventListener("DOMContentLoaded", () => {
  document.querySelectorAll("div.explorer").forEach(startExplorer);
});
