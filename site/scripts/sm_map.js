// A figure with a point for each SM, as a map of tiles.

/** The colours reach at least this far from the median, so that a healthy card looks even. */
const LEAST_SM_REACH = 0.1;

/**
 * @param {string} look Its classes.
 * @param {number} strength From 0 at the median to 1 at the end of the scale.
 * @param {string} text
 */
function smTile(look, strength, text) {
  const tile = element("span", { class: `sm ${look}` }, text);
  tile.style.setProperty("--strength", strength.toFixed(3));
  return tile;
}

/**
 * Red is kept for what speaks against the card: an SM past the metric's floor, or one in a fault.
 * @param {HTMLElement} parent
 * @param {string} title
 * @param {SweptEntry} entry
 * @param {Curve} curve
 */
function drawSmMap(parent, title, { metric, figure, sweep, smFaults = [] }, curve) {
  const sorted = [...curve.y].sort((a, b) => a - b);
  const median = (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
  const changes = curve.y.map((value) => (median === 0 ? 0 : value / median - 1));
  const farthest = Math.max(...changes.map(Math.abs));
  const reach = Math.max(LEAST_SM_REACH, farthest);
  const { floor } = sweep;
  const isPastFloor = (/** @type {number} */ value) => (
    floor !== undefined && (metric.better === "lower" ? value > floor : value < floor));
  const faultsOf = (/** @type {number} */ sm) => smFaults.filter((fault) => fault.sm === sm).map(({ text }) => text);

  const tiles = curve.x.map((sm, index) => {
    const [value, change, faults] = [curve.y[index], changes[index], faultsOf(sm)];
    const look = [change < 0 ? "below" : "above", isPastFloor(value) && "failing", faults.length && "faulty"];
    const tile = smTile(look.filter(Boolean).join(" "), Math.abs(change) / reach, String(sm));
    tile.title = [`SM ${sm}: ${numberText(value)} ${sweep.unit}`, ...faults].join("\n");
    return tile;
  });

  const failing = curve.x.filter((_, index) => isPastFloor(curve.y[index]));
  const faulty = distinct(smFaults.map(({ sm }) => sm));
  const listed = (/** @type {number[]} */ sms) => `SM ${sms.slice(0, 8).join(", ")}${sms.length > 8 ? ` and ${sms.length - 8} more` : ""}`;
  const percent = (/** @type {number} */ share) => `${Number((100 * share).toPrecision(2))}%`;
  const map = element("div", { class: "sms", role: "img", "aria-label": `Map: ${title}` }, ...tiles);
  const key = (/** @type {string} */ look, /** @type {number} */ strength, /** @type {string} */ text) => (
    element("span", {}, smTile(look, strength, ""), text));
  parent.append(element("figure", { class: "chart map" },
    captionOf(title, [
      `Of ${curve.x.length} SMs, the one farthest from the median differs by ${percent(farthest)}.`,
      figure.runs > 1 ? "Each tile is the median over the runs." : "",
    ]),
    map,
    element("div", { class: "legend" },
      key("below", 1, `${percent(reach)} lower`), key("above", 0, "median"), key("above", 1, `${percent(reach)} higher`),
      failing.length ? key("failing", 0, `worse than any healthy card: ${listed(failing)}`) : "",
      faulty.length ? key("faulty", 0, `gave wrong results: ${listed(faulty)}`) : "")));
  addNumbers(map, ["SM", axisTitle(sweep.unit)], curve.x.map((sm, index) => [String(sm), numberText(curve.y[index])]));
}

/**
 * @param {HTMLElement} parent
 * @param {SweptEntry[]} entries
 */
function drawSmMaps(parent, entries) {
  for (const entry of entries) {
    for (const curve of entry.sweep.curves) {
      drawSmMap(parent, [...new Set([entry.metric.title, entry.label, curve.label])].filter(Boolean).join(", "), entry, curve);
    }
  }
}
