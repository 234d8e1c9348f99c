"use strict";

// The page as a whole, and the picker of groups. charts.js and saving.js follow this in one script.

const byId = (id) => document.getElementById(id);

// shownSVG returns the layout of a figure that suits the screen.
const shownSVG = (figure) => [...figure.querySelectorAll("svg")].find((svg) => svg.getClientRects().length);

// announce has a screen reader say something.
function announce(text) {
  byId("announcer").textContent = text;
}

// A phone shows no scroll bar, so a table that is too wide says so.
const overflow = new ResizeObserver((entries) => {
  for (const { target } of entries) target.classList.toggle("more", target.scrollWidth > target.clientWidth);
});

function watchTables() {
  overflow.disconnect();
  for (const table of document.querySelectorAll(".scroll")) overflow.observe(table);
}

function showGroup(number) {
  const view = byId(`group-${number}`);
  byId("picked").replaceChildren(view ? view.content.cloneNode(true) : "");
  document.body.classList.toggle("picking", Boolean(view));
  for (const row of document.querySelectorAll("tr[data-group]")) {
    row.classList.toggle("picked", row.dataset.group === number);
  }
  watchTables();
  announce(byId("picked").querySelector("p")?.textContent ?? "");
}

document.body.classList.add("scripted");
watchTables();
byId("group")?.addEventListener("change", (event) => showGroup(event.target.value));
addEventListener("beforeprint", () => {
  for (const table of document.querySelectorAll("details")) table.open = true;
});
