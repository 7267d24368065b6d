// The roofline: the most TFLOP/s that a kernel can reach, by the FLOP that it does for each byte.

const ROOF_FONT_PX = 12;
const ROOF_LABEL_GAP_PX = 5;

/** @typedef {{x: number, y: number}} Spot */
/** @typedef {{roof: Roof, from: Spot, to: Spot, colour: string}} RoofLine */

/**
 * The FLOP a byte at which the two roofs meet.
 * @param {Roof} bandwidth
 * @param {Roof} rate
 */
function ridgeOf(bandwidth, rate) {
  return (1000 * rate.value) / bandwidth.value;
}

/**
 * Each slope rises up to the highest rate, and each rate reaches back to the steepest slope. The
 * range leaves room on the left and right for the labels.
 * @param {Roof[]} bandwidths From the lowest up.
 * @param {Roof[]} rates Likewise.
 * @returns {RoofLine[]}
 */
function roofLines(bandwidths, rates) {
  const ridges = bandwidths.flatMap((bandwidth) => rates.map((rate) => ridgeOf(bandwidth, rate)));
  const left = 10 ** Math.floor(Math.log10(Math.min(1, ...ridges) / 4));
  const right = 10 ** Math.ceil(Math.log10(Math.max(30, ...ridges) * 3));
  const [fastest, highest] = [bandwidths.at(-1), rates.at(-1)];
  const slopes = bandwidths.map((roof) => {
    const at = (/** @type {number} */ x) => ({ x, y: (x * roof.value) / 1000 });
    return { roof, from: at(left), to: at(highest ? ridgeOf(roof, highest) : right) };
  });
  const levels = rates.map((roof) => (
    { roof, from: { x: fastest ? ridgeOf(fastest, roof) : left, y: roof.value }, to: { x: right, y: roof.value } }));
  return [...slopes, ...levels].map((line, index) => ({ ...line, colour: `series-${index % SERIES_COLOURS}` }));
}

/**
 * A logarithmic axis with a tick at each power of ten.
 * @param {string} title
 * @param {number} min
 * @param {number} max
 * @returns {ChartScale}
 */
function decadeScale(title, min, max) {
  const [first, last] = [Math.ceil(Math.log10(min) - 1e-9), Math.floor(Math.log10(max) + 1e-9)];
  const decades = Array.from({ length: last - first + 1 }, (_, index) => Number(`1e${first + index}`));
  return {
    ...valueScale(title, true),
    min,
    max,
    afterBuildTicks(scale) {
      scale.ticks = decades.map((value) => ({ value }));
    },
  };
}

/**
 * Writes each roof's name along its line, and each ridge point's FLOP a byte beside it. Where two
 * lines lie too close for a label between them, the second label moves along its line.
 * @param {RoofLine[]} lines
 * @param {Spot[]} ridges
 * @returns {import("chart.js").Plugin}
 */
function roofLabels(lines, ridges) {
  return {
    id: "roofLabels",
    afterDatasetsDraw({ ctx, scales, chartArea }) {
      const pixelOf = (/** @type {Spot} */ { x, y }) => (
        { x: scales.x.getPixelForValue(x), y: scales.y.getPixelForValue(y) });
      const write = (/** @type {string} */ text, /** @type {number} */ x, /** @type {number} */ y) => {
        ctx.strokeText(text, x, y);
        ctx.fillText(text, x, y);
      };
      const isNarrow = chartArea.width < 420;
      ctx.save();
      ctx.font = `600 ${ROOF_FONT_PX}px ${Chart.defaults.font.family}`;
      Object.assign(ctx, { strokeStyle: colour("panel"), lineWidth: 3, lineJoin: "round", textBaseline: "middle" });

      /** @type {{kind: string, across: number, end: number}[]} */
      const written = [];
      for (const { roof, from, to, colour: name } of lines) {
        const [start, end] = [pixelOf(from), pixelOf(to)];
        const angle = Math.atan2(end.y - start.y, end.x - start.x);
        const isSlope = roof.kind === "bandwidth";
        const text = isNarrow ? roof.label : `${roof.label}: ${numberText(roof.value)} ${roof.unit}`;
        // Slopes start at the left edge and levels end at the right one, and labels start there.
        const anchor = isSlope ? start : end;
        // Only the lowest slope has no other line under it.
        const lift = (isSlope && roof === lines[0].roof ? 1 : -1) * (ROOF_FONT_PX / 2 + 2);
        const across = anchor.y * Math.cos(angle) + lift;
        const near = written.filter(
          (other) => other.kind === roof.kind && Math.abs(other.across - across) < ROOF_FONT_PX + 1);
        const along = Math.max(isSlope ? 8 : 0, ...near.map((other) => other.end)) + 2 * ROOF_LABEL_GAP_PX;
        written.push({ kind: roof.kind, across, end: along + ctx.measureText(text).width });
        ctx.save();
        ctx.translate(anchor.x, anchor.y);
        ctx.rotate(angle);
        ctx.fillStyle = colour(name);
        ctx.textAlign = isSlope ? "left" : "right";
        write(text, isSlope ? along : -along, lift);
        ctx.restore();
      }

      ctx.font = `${ROOF_FONT_PX - 1}px ${Chart.defaults.font.family}`;
      ctx.fillStyle = colour("text");
      ctx.textAlign = "left";
      let lastY = Infinity;
      for (const ridge of ridges) {
        const { x, y } = pixelOf(ridge);
        const text = String(Number(ridge.x.toPrecision(3)));
        const [left, middle] = [x + ROOF_LABEL_GAP_PX, y + ROOF_FONT_PX * 0.75];
        const meetsLabel = written.some(({ kind, across, end }) => kind === "compute"
          && Math.abs(across - middle) < ROOF_FONT_PX && left + ctx.measureText(text).width > chartArea.right - end);
        // The table beside the chart has the numbers that find no room here.
        if (meetsLabel || lastY - y < ROOF_FONT_PX) continue;
        write(text, left, middle);
        lastY = y;
      }
      ctx.restore();
    },
  };
}

/**
 * @param {HTMLElement} parent
 * @param {Roof[]} roofs At least one, each kind from the lowest up.
 */
function drawRoofline(parent, roofs) {
  const bandwidths = roofs.filter(({ kind }) => kind === "bandwidth");
  const rates = roofs.filter(({ kind }) => kind === "compute");
  const lines = roofLines(bandwidths, rates);
  const ridges = bandwidths.slice(0, 1).flatMap(
    (slowest) => rates.map((rate) => ({ x: ridgeOf(slowest, rate), y: rate.value })));
  const canvas = chartFrame(parent, "roofline", "Roofline", [
    ridges.length ? `The dots are the ridge points with ${bandwidths[0].label}, in FLOP a byte.` : "",
    rates.length ? "" : "No arithmetic rate was measured, so the chart has no level line.",
    bandwidths.length ? "" : "No bandwidth was measured, so the chart has no sloping line.",
  ]);
  const ends = lines.flatMap(({ from, to }) => [from, to]);
  const [xs, ys] = [distinct(ends.map(({ x }) => x)), distinct(ends.map(({ y }) => y))];
  const roofSets = lines.map(({ roof, from, to, colour: name }) => ({
    label: roof.label, data: [from, to], borderColor: () => colour(name), borderWidth: 2, pointRadius: 0, pointHitRadius: 0,
  }));
  const ridgeSet = {
    label: "ridge points", data: ridges, showLine: false, order: -1, pointRadius: 3.5, pointHitRadius: 12,
    backgroundColor: () => colour("text"), borderColor: () => colour("panel"),
  };
  new Chart(canvas, {
    type: "line",
    data: { datasets: [...roofSets, ridgeSet] },
    options: {
      scales: {
        x: decadeScale("FLOP a byte", xs[0], xs[xs.length - 1]),
        y: decadeScale("TFLOP/s", 10 ** Math.floor(Math.log10(ys[0])), 3 * ys[ys.length - 1]),
      },
      layout: { padding: { top: 6, right: 8 } },
      plugins: {
        tooltip: {
          displayColors: false,
          filter: (item) => item.datasetIndex === lines.length,
          callbacks: {
            title: () => "",
            label: ({ dataIndex, parsed }) => `${rates[dataIndex].label} from ${numberText(parsed.x)} FLOP a byte`,
          },
        },
      },
    },
    plugins: [roofLabels(lines, ridges)],
  });
  if (ridges.length === 0) return;
  addNumbers(canvas, ["Ridge points, FLOP/byte", ...bandwidths.map(({ label }) => label)], rates.map(
    (rate) => [rate.label, ...bandwidths.map((bandwidth) => numberText(ridgeOf(bandwidth, rate)))]));
}
