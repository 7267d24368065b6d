// Figures as horizontal bars, each in a track as long as its hardware's limit.

const BAR_PITCH_PX = 38;
const BAR_PX = 11;
const BAR_AXIS_PX = 62;

/**
 * Shortens `text` from its end until it fits.
 * @param {CanvasRenderingContext2D} context
 * @param {string} text
 * @param {number} widthPx
 */
function fitted(context, text, widthPx) {
  let kept = text;
  while (kept.length > 1 && context.measureText(kept).width > widthPx) kept = `${kept.slice(0, -2)}…`;
  return kept;
}

/**
 * Writes each name and value above its bar, where a phone has room for them, and marks the range.
 * @param {Entry[]} entries
 * @returns {import("chart.js").Plugin<"bar">}
 */
function barAnnotations(entries) {
  return {
    id: "annotations",
    afterDatasetsDraw({ ctx, chartArea, scales }) {
      ctx.save();
      entries.forEach(({ label, metric, figure }, index) => {
        const middle = scales.y.getPixelForValue(index);
        const baseline = middle - BAR_PX;
        const text = metric.unit === "bytes" ? bytesText(figure.value) : figure.text;
        const value = figure.percentOfPeak ? `${text} · ${figure.percentOfPeak}` : text;
        ctx.fillStyle = colour("text");
        ctx.font = `600 12.5px ${Chart.defaults.font.family}`;
        const valuePx = ctx.measureText(value).width;
        ctx.fillText(value, chartArea.right - valuePx, baseline);
        ctx.font = `12.5px ${Chart.defaults.font.family}`;
        ctx.fillText(fitted(ctx, label, chartArea.width - valuePx - 12), chartArea.left, baseline);
        if (figure.min === figure.max) return;
        const [from, to] = [figure.min, figure.max].map((end) => scales.x.getPixelForValue(end));
        ctx.fillRect(from, middle - 0.5, to - from, 1);
        for (const end of [from, to]) ctx.fillRect(end - 0.5, middle - 4, 1, 8);
      });
      ctx.restore();
    },
  };
}

/** @param {Entry} entry */
function barTooltip({ metric, figure }) {
  const lines = [`${figure.text} ${metric.unit}`];
  if (figure.runs > 1) {
    lines.push(`${figure.runs} runs, ${numberText(figure.min)} to ${numberText(figure.max)}`);
  }
  if (figure.limit) lines.push(`Limit: ${numberText(figure.limit)} ${metric.unit}`);
  return lines;
}

/**
 * @param {HTMLElement} parent
 * @param {string} title
 * @param {Entry[]} entries Of one unit.
 */
function drawBars(parent, title, entries) {
  const { unit } = entries[0].metric;
  const values = entries.map(({ figure }) => figure.value);
  const limited = entries.filter((entry) => limitFits(entry, Math.max(...values)));
  const bases = [...new Set(limited.map(({ metric }) => metric.basis))];
  const canvas = chartFrame(parent, "bars", title, [
    sharedDirection(entries, unit),
    bases.length === 1 ? `The track ends at the limit: ${bases[0]}.` : "",
    bases.length > 1 ? "Each track ends at the limit of its figure." : "",
    entries.some(({ figure }) => figure.percentOfPeak) ? "A percent is of the peak." : "",
    entries.some(({ figure }) => figure.min < figure.max) ? "Whiskers span the runs." : "",
  ]);
  canvas.parentElement?.style.setProperty("height", `${entries.length * BAR_PITCH_PX + BAR_AXIS_PX}px`);
  const shape = { barThickness: BAR_PX, borderRadius: 2, grouped: false };
  const limits = entries.map((entry) => (limited.includes(entry) ? entry.figure.limit : null));
  const scale = valueScale(axisTitle(unit), false);
  new Chart(canvas, {
    type: "bar",
    data: {
      labels: entries.map(({ label }) => label),
      datasets: [
        { ...shape, label: "value", data: values, backgroundColor: () => colour("bar") },
        { ...shape, label: "limit", data: limits, backgroundColor: () => colour("track") },
      ],
    },
    options: {
      indexAxis: "y",
      layout: { padding: { top: 8 } },
      interaction: { mode: "index", axis: "y", intersect: false },
      scales: {
        x: {
          ...scale,
          grid: { ...scale.grid, drawOnChartArea: false },
          suggestedMax: Math.max(...entries.map(({ figure }) => figure.max)),
        },
        y: { display: false },
      },
      plugins: {
        tooltip: {
          displayColors: false,
          filter: (item) => item.datasetIndex === 0,
          callbacks: { label: (item) => barTooltip(entries[item.dataIndex]) },
        },
      },
    },
    plugins: [barAnnotations(entries)],
  });
  addNumbers(canvas, ["", unit, "Runs", `Limit (${unit})`], entries.map(({ label, figure, href }) => [
    href ? element("a", { href }, label) : label,
    figure.text,
    String(figure.runs),
    figure.limit ? numberText(figure.limit) : "–",
  ]));
}
