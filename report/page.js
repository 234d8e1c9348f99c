"use strict";

const byId = (id) => document.getElementById(id);
const tip = byId("tip");
const ring = byId("ring");
const regions = new WeakMap();

// nearestTip returns the [x, y, text] of a figure that answers a point in its coordinates.
function nearestTip(svg, { x, y }) {
  const reach = 40;
  if (!regions.has(svg)) regions.set(svg, JSON.parse(svg.querySelector("metadata").textContent));
  const region = regions.get(svg).find(({ box: [left, top, width, height] }) =>
    x >= left && x <= left + width && y >= top && y <= top + height);
  if (!region) return null;
  const distance = (t) => Math.hypot(t[0] - x, region.alongX ? 0 : t[1] - y);
  const nearest = region.tips.reduce((a, b) => (distance(b) < distance(a) ? b : a));
  return region.alongX || distance(nearest) <= reach ? nearest : null;
}

function hideTip() {
  tip.hidden = ring.hidden = true;
}

function place(element, x, y) {
  element.style.left = `${x}px`;
  element.style.top = `${y}px`;
}

function showTip(event) {
  const svg = event.target.closest("svg");
  const toScreen = svg?.getScreenCTM();
  const found = svg && nearestTip(svg, new DOMPoint(event.clientX, event.clientY).matrixTransform(toScreen.inverse()));
  if (!found) return hideTip();
  const at = new DOMPoint(found[0], found[1]).matrixTransform(toScreen);
  tip.textContent = found[2];
  tip.hidden = ring.hidden = false;
  place(ring, at.x, at.y);
  place(tip, 0, 0); // so that it is measured unsqueezed by the window's edge
  const gap = 12;
  const right = document.documentElement.clientWidth - tip.offsetWidth - 4;
  const above = at.y - tip.offsetHeight - gap;
  place(tip, Math.max(4, Math.min(at.x - tip.offsetWidth / 2, right)), above < 0 ? at.y + gap : above);
}

function showGroup(index) {
  const view = byId(`group-${index}`);
  byId("picked").replaceChildren(view ? view.content.cloneNode(true) : "");
  byId("pooled").hidden = Boolean(view);
  for (const row of document.querySelectorAll("tr[data-group]")) {
    row.classList.toggle("picked", row.dataset.group === index);
  }
}

document.body.addEventListener("pointermove", showTip);
document.body.addEventListener("pointerdown", showTip);
document.body.addEventListener("mouseleave", hideTip);
addEventListener("scroll", hideTip, { passive: true });
addEventListener("beforeprint", () => {
  for (const table of document.querySelectorAll("details")) table.open = true;
});

// A phone shows no scroll bar, so a table that is too wide says so.
const overflow = new ResizeObserver((entries) => {
  for (const { target } of entries) target.classList.toggle("more", target.scrollWidth > target.clientWidth);
});
for (const table of document.querySelectorAll(".scroll")) overflow.observe(table);

if (byId("picker")) {
  byId("picker").hidden = false;
  byId("group").addEventListener("change", (event) => showGroup(event.target.value));
}
