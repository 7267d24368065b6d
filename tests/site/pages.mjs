// Opens pages in headless Chromium, and reads their charts.
import assert from "node:assert/strict";
import { after } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const { CHROMIUM, SITE } = process.env;
export const onDisk = `${pathToFileURL(SITE)}/benchmarks/`;

const browser = await chromium.launch({ executablePath: CHROMIUM });
after(() => browser.close());

/** A test on the page at `path`. It fails on any error, dialog or request that leaves `base`. */
export async function visit(path, check, { base = onDisk, ...options } = {}) {
  const page = await browser.newPage(options);
  const faults = [];
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("dialog", (dialog) => faults.push(dialog.message()) && dialog.dismiss());
  page.on("request", (request) => request.url().startsWith(base) || faults.push(request.url()));
  try {
    await page.goto(base + path);
    await check(page);
  } finally {
    await page.close();
    assert.deepEqual(faults, []);
  }
}

/** What the chart with this title has drawn, read back from its shapes through its scales. */
export async function drawn(page, title) {
  await page.waitForFunction(() => !document.querySelector("[aria-busy=true]"));
  return page.getByLabel(`Chart: ${title}`, { exact: true }).first().evaluate((canvas) => {
    const chart = Chart.getChart(canvas);
    const pixels = chart.ctx.getImageData(0, 0, canvas.width, canvas.height).data;
    if (!pixels.some(Boolean)) throw new Error("the canvas is blank");
    const at = (axis, shape) => Number(chart.scales[axis].getValueForPixel(shape[axis]).toPrecision(6));
    const read = (shape) => (chart.config.type === "bar" ? at("x", shape) : [at("x", shape), at("y", shape)]);
    const shown = chart.getSortedVisibleDatasetMetas().map((meta) => [meta.label, meta.data.map(read)]);
    return { labels: chart.data.labels, ...Object.fromEntries(shown) };
  });
}
