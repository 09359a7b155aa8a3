// The dark theme's pale text would vanish on paper, so a page is printed in the light one.

const PRINTING = matchMedia("print");
let screenTheme;

function setPrinting(isPrinting) {
  const { dataset } = document.documentElement;
  if (isPrinting) screenTheme ??= dataset.theme;
  if (screenTheme) dataset.theme = isPrinting ? "light" : screenTheme;
  if (!isPrinting) screenTheme = undefined;
}

addEventListener("beforeprint", () => setPrinting(true));
addEventListener("afterprint", () => setPrinting(false));
PRINTING.addEventListener("change", () => setPrinting(PRINTING.matches));
