// Charts answer the pointer and the keys with a readout. Each SVG lists its tips in series:
// one for each curve, cloud or row. scene/tips.go writes them.

const tip = byId("tip");
const ring = byId("ring");
const phrases = JSON.parse(byId("phrases").textContent);
const parsedSeries = new WeakMap();

// How near, in the figure's pixels, the pointer must be to a dot.
const REACH = 40;
// A pointer moves by whole pixels, so it cannot tell apart the dots within this distance of it.
const BLUR = 0.75;
// How many tips Page Up and Page Down pass.
const LEAP = 10;

// cursor is where the keys have reached in the chart that has the focus.
let cursor = null;

function seriesOf(svg) {
  if (!parsedSeries.has(svg)) {
    const all = JSON.parse(svg.querySelector("metadata").textContent);
    for (const series of all) {
      series.tips = series.tips.map(([x, y, ...lines]) => ({ x, y, series, lines: lines.map((n) => phrases[n]) }));
    }
    parsedSeries.set(svg, all);
  }
  return parsedSeries.get(svg);
}

// tipsAt returns those that answer a point in a figure's coordinates, the nearest first.
function tipsAt(svg, { x, y }, blur) {
  const holds = ([left, top, width, height]) => x >= left && x <= left + width && y >= top && y <= top + height;
  const distance = (t) => Math.hypot(t.x - x, t.series.aim === "x" ? 0 : t.y - y);
  const near = seriesOf(svg)
    .filter((series) => holds(series.box))
    .flatMap((series) => series.tips.filter((t) => series.aim === "x" || distance(t) <= REACH))
    .sort((a, b) => distance(a) - distance(b));
  return near.filter((t, i) => i === 0 || (t.series.aim !== "x" && distance(t) <= blur));
}

function onScreen(svg, { x, y }) {
  return new DOMPoint(x, y).matrixTransform(svg.getScreenCTM());
}

function place(element, x, y) {
  element.style.left = `${x}px`;
  element.style.top = `${y}px`;
}

function hideTip() {
  tip.hidden = ring.hidden = true;
}

function showTips(svg, tips) {
  const [gap, edge] = [12, 4];
  const at = onScreen(svg, tips[0]);
  tip.textContent = tips.map((t) => t.lines.join("\n")).join("\n\n");
  tip.hidden = ring.hidden = false;
  place(ring, at.x, at.y);
  place(tip, 0, 0); // so that it is measured unsqueezed by the window's edge
  const right = document.documentElement.clientWidth - tip.offsetWidth - edge;
  const above = at.y - tip.offsetHeight - gap;
  const below = Math.max(0, Math.min(at.y + gap, innerHeight - tip.offsetHeight));
  place(tip, Math.max(edge, Math.min(at.x - tip.offsetWidth / 2, right)), above < 0 ? below : above);
}

// rest shows what the keys have reached, if anything, once the pointer has nothing to say.
function rest() {
  if (cursor?.svg.getClientRects().length) showTips(cursor.svg, [cursor.tip]);
  else hideTip();
}

function followPointer(event) {
  const svg = event.target.closest(".chart svg");
  if (!svg) return rest();
  const toFigure = svg.getScreenCTM().inverse();
  const tips = tipsAt(svg, new DOMPoint(event.clientX, event.clientY).matrixTransform(toFigure), BLUR * toFigure.a);
  if (tips.length) showTips(svg, tips);
  else rest();
}

// tipAfter returns the tip to which a key leads from another, or from none. It is undefined for any other key.
function tipAfter(key, all, from) {
  const tips = all.flatMap((series) => series.tips);
  const step = (by) => tips[from ? Math.max(0, Math.min(tips.indexOf(from) + by, tips.length - 1)) : 0];
  const cross = (by) => {
    if (!from || all.length === 1) return step(by);
    const next = all[all.indexOf(from.series) + by];
    const share = from.series.tips.indexOf(from) / Math.max(from.series.tips.length - 1, 1);
    return next ? next.tips[Math.round(share * (next.tips.length - 1))] : from;
  };
  switch (key) {
    case "ArrowRight": return step(1);
    case "ArrowLeft": return step(-1);
    case "PageDown": return step(LEAP);
    case "PageUp": return step(-LEAP);
    case "ArrowDown": return cross(1);
    case "ArrowUp": return cross(-1);
    case "Home": return tips[0];
    case "End": return tips.at(-1);
  }
}

function followKey(event) {
  const chart = event.target.closest(".chart");
  if (event.key === "Escape") {
    chart?.blur();
    return hideTip();
  }
  if (!chart || event.altKey || event.ctrlKey || event.metaKey) return;
  const svg = shownSVG(chart);
  const next = tipAfter(event.key, seriesOf(svg), cursor?.svg === svg ? cursor.tip : null);
  if (!next) return;
  event.preventDefault();
  cursor = { svg, tip: next };
  const { y } = onScreen(svg, next);
  if (y < REACH || y > innerHeight - REACH) scrollBy(0, y - innerHeight / 2);
  rest();
  announce(next.lines.join(". "));
}

document.body.addEventListener("pointermove", followPointer);
document.body.addEventListener("pointerdown", followPointer);
document.body.addEventListener("mouseleave", rest);
document.body.addEventListener("keydown", followKey);
document.body.addEventListener("focusout", () => {
  // A tap moves the focus just after it has shown a tip, which must stay.
  if (cursor) hideTip();
  cursor = null;
});
addEventListener("scroll", rest, { passive: true });
addEventListener("resize", rest);
