// The buttons under each figure and table. They act on what is shown.

// As in scene/png.go: image pixels to one of the figure's, and the most in all.
const SHARPNESS = 3;
const MOST_PIXELS = 40e6;

function download(part, extension, blob) {
  const longestName = 60;
  const name = part.dataset.title.match(/[\p{L}\p{N}]+/gu).join("-");
  const letters = [...name];
  // The end of a title names the group, so a long one loses its middle.
  if (letters.length > longestName) letters.splice(longestName / 2, letters.length - longestName, "-");
  const link = document.createElement("a");
  link.download = `${letters.join("")}.${extension}`;
  link.href = URL.createObjectURL(blob);
  link.click();
  // The browser may still be asking where to save it.
  const minute = 60_000;
  setTimeout(() => URL.revokeObjectURL(link.href), minute);
}

// standalone returns a figure as an SVG document. Its styles are all attributes, so it needs none of the page's.
function standalone(svg) {
  const copy = svg.cloneNode(true);
  const title = document.createElementNS(svg.namespaceURI, "title");
  title.textContent = svg.getAttribute("aria-label");
  copy.querySelector("metadata").replaceWith(title);
  return new XMLSerializer().serializeToString(copy);
}

async function rasterise(svg) {
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(standalone(svg))}`;
  await image.decode();
  const { width, height } = svg.viewBox.baseVal;
  const scale = Math.min(SHARPNESS, Math.sqrt(MOST_PIXELS / (width * height)));
  const canvas = Object.assign(document.createElement("canvas"), { width: scale * width, height: scale * height });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return new Promise((resolve) => canvas.toBlob(resolve, "image/png"));
}

// The attribute is JSON because HTML would change the line endings within a cell.
const csvOf = (part) => JSON.parse(part.dataset.csv);

// asGrid returns CSV as an HTML table. A spreadsheet pastes that into columns, where it would put CSV in one.
function asGrid(csv) {
  const table = document.createElement("table");
  let row = null;
  for (const [, quoted, bare, end] of csv.matchAll(/(?:"((?:[^"]|"")*)"|([^,\n]*))([,\n])/g)) {
    row ??= table.insertRow();
    row.insertCell().textContent = bare ?? quoted.replaceAll('""', '"');
    if (end === "\n") row = null;
  }
  return table.outerHTML;
}

const actions = {
  svg: (part) => download(part, "svg", new Blob([standalone(shownSVG(part))], { type: "image/svg+xml" })),
  png: async (part) => download(part, "png", await rasterise(shownSVG(part))),
  csv: (part) => download(part, "csv", new Blob([csvOf(part)], { type: "text/csv" })),
  async copy(part) {
    await navigator.clipboard.write([new ClipboardItem({
      "text/plain": new Blob([csvOf(part)], { type: "text/plain" }),
      "text/html": new Blob([asGrid(csvOf(part))], { type: "text/html" }),
    })]);
    return "Copied.";
  },
};

document.body.addEventListener("click", async ({ target }) => {
  if (!target.matches("button[data-action]")) return;
  const outcome = target.parentElement.querySelector("output");
  for (const earlier of document.querySelectorAll(".tools output")) earlier.value = "";
  try {
    outcome.value = (await actions[target.dataset.action](target.closest("[data-title]"))) ?? "";
  } catch {
    outcome.value = target.dataset.failure;
  }
});
