// Sends a file a piece at a time: Jupyter's server drops the connection on a message of 10 MiB.
const PIECE = 2 ** 21;

function render({ model, el }) {
  const input = Object.assign(document.createElement("input"), { type: "file", hidden: true });
  const button = Object.assign(document.createElement("button"), {
    className: "jupyter-button widget-button",
    textContent: model.get("label"),
    onclick: () => input.click(),
  });
  button.style.width = "10em";
  const status = Object.assign(document.createElement("span"), { role: "status" });
  status.style.cssText = "margin: 0 0.5em; font-size: var(--jp-widgets-font-size)";
  el.append(button, input, status);

  let file, id;
  input.onchange = () => {
    [file] = input.files;
    id = Math.random();
    input.value = ""; // So that the same file, once edited, can be chosen again.
    status.textContent = "Waiting for the kernel…";
    model.send({ id, name: file.name, size: file.size });
  };
  model.on("msg:custom", async (asked) => {
    if (asked.id !== id) return;
    status.textContent = "";
    if (asked.offset === undefined) return;
    status.textContent = `${Math.floor((100 * asked.offset) / file.size)}%`;
    try {
      const piece = await file.slice(asked.offset, asked.offset + PIECE).arrayBuffer();
      model.send({ id: asked.id }, undefined, [piece]);
    } catch {
      model.send({ id: asked.id }, undefined, [new ArrayBuffer(0)]);
    }
  });
}

export default { render };
