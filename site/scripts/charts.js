// Which charts a set of figures gets, and the frame around each.

/**
 * A limit far above the figures would flatten them, so it is left to the table.
 * @param {Entry} entry
 * @param {number} highest
 */
function limitFits({ figure }, highest) {
  return figure.limit !== undefined && figure.limit <= 10 * highest;
}

/**
 * @param {string} title
 * @param {string[]} remarks
 */
function captionOf(title, remarks) {
  return element("figcaption", {}, element("b", {}, title), element("small", {}, remarks.filter(Boolean).join(" ")));
}

/**
 * @param {HTMLElement} parent
 * @param {string} kind
 * @param {string} title
 * @param {string[]} remarks
 */
function chartFrame(parent, kind, title, remarks) {
  const canvas = element("canvas", { role: "img", "aria-label": `Chart: ${title}` });
  parent.append(element("figure", { class: `chart ${kind}` }, captionOf(title, remarks),
    element("div", { class: "plot" }, canvas)));
  return canvas;
}

/**
 * What a chart draws, as a table under it: for screen readers, and for exact values.
 * @param {HTMLElement} picture
 * @param {string[]} headings
 * @param {(Node | string)[][]} rows
 */
function addNumbers(picture, headings, rows) {
  const details = element("details", {}, element("summary", {}, "Numbers"));
  const rowOf = (/** @type {(Node | string)[]} */ [name, ...cells]) => element("tr", {},
    element("th", { scope: "row" }, name), ...cells.map((cell) => element("td", {}, cell)));
  const fill = () => details.append(scrollingTable(headings, element("tbody", {}, ...rows.map(rowOf))));
  details.addEventListener("toggle", fill, { once: true });
  picture.closest("figure")?.append(details);
}

/** @param {HTMLElement} parent */
function clearCharts(parent) {
  for (const canvas of parent.querySelectorAll("canvas")) Chart.getChart(canvas)?.destroy();
  parent.replaceChildren();
}

/**
 * Several sweeps over two coordinates are too many lines for one chart. It then shows one value
 * of the second coordinate at a time.
 * @param {HTMLElement} parent
 * @param {string} title
 * @param {SweptEntry[]} entries
 * @param {Slice} slice
 */
function drawSweeps(parent, title, entries, slice) {
  const curves = entries.flatMap(({ sweep }) => sweep.curves);
  const labels = [...new Set(curves.map((curve) => curve.label).filter(Boolean))];
  if (entries.length === 1 || labels.length < 2 || curves.length <= SERIES_COLOURS) return drawSweep(parent, title, entries);

  const holder = parent.appendChild(element("div", { class: "sliced" }));
  const idOf = (/** @type {string} */ label) => label.replace(/\W+/g, "-");
  const menu = element("select", { "aria-label": `Curves of ${title}` },
    ...labels.map((label) => new Option(label, idOf(label))));
  menu.selectedIndex = labels.map(idOf).indexOf(slice.chosen ?? "");
  if (menu.selectedIndex < 0) menu.selectedIndex = labels.length - 1;
  const draw = () => {
    const isShown = (/** @type {Curve} */ { label }) => !label || idOf(label) === menu.value;
    clearCharts(holder);
    drawSweep(holder, title, entries.map((entry) => (
      { ...entry, sweep: { ...entry.sweep, curves: entry.sweep.curves.filter(isShown) } })));
    holder.querySelector("figcaption")?.append(menu);
  };
  menu.onchange = () => {
    draw();
    menu.focus();
    slice.remember?.(menu.value);
  };
  draw();
}

/**
 * The curves and distributions of the entries that have any.
 * @param {HTMLElement} parent
 * @param {string} title
 * @param {Entry[]} entries
 * @param {Slice} slice
 */
function drawShapes(parent, title, entries, slice = {}) {
  const swept = entries.flatMap((entry) => (entry.figure.sweep ? [{ ...entry, sweep: entry.figure.sweep }] : []));
  for (const alike of groupedBy(swept, ({ sweep }) => `${sweep.axis} ${sweep.unit}`).values()) {
    if (alike[0].sweep.over === "sms") drawSmMaps(parent, title, alike);
    else drawSweeps(parent, title, alike, slice);
  }
  drawDistribution(parent, title, entries);
}

/**
 * Bars come first, except before a curve over time, which says more than its one value.
 * @param {HTMLElement} parent
 * @param {string} title
 * @param {Entry[]} entries At least one.
 * @param {Slice} slice
 */
function drawBarsAndShapes(parent, title, entries, slice = {}) {
  const isOverTime = entries.some(({ figure }) => figure.sweep?.over === "time");
  if (!isOverTime) drawBars(parent, title, entries);
  drawShapes(parent, title, entries, slice);
  if (isOverTime) drawBars(parent, title, entries);
}

/**
 * The metrics of a family that one processor has.
 * @param {Family} family
 * @param {Record<string, Figure> | undefined} figures
 * @returns {Entry[]}
 */
function familyEntries(family, figures) {
  return family.metrics.flatMap((metric) => (
    figures?.[metric.key] ? [{ label: metric.key, metric, figure: figures[metric.key] }] : []));
}

/**
 * The charts under each table of a page about one processor or one run.
 * @param {PageData} page
 */
function drawOwnFigures(page) {
  const roofline = document.getElementById("roofline-chart");
  if (roofline && page.roofs) drawRoofline(roofline, page.roofs);
  for (const suite of page.suites) {
    for (const family of suite.families) {
      const holder = document.getElementById(`${suite.id}-${family.id}-charts`);
      const entries = familyEntries(family, page.figures?.[suite.id]).map(
        (entry) => ({ ...entry, smFaults: page.smFaults }));
      if (!holder) continue;
      drawShapes(holder, family.title, entries);
      if (family.metrics[0].better === "neither") continue;
      // A long table leaves room beside it for both.
      if (entries.length > (holder.hasChildNodes() ? 8 : 2)) drawBars(holder, family.title, entries);
    }
  }
}
