// Opens pages in headless Chromium, and reads their charts.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { after } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const { CHROMIUM, SITE } = process.env;
export const onDisk = `${pathToFileURL(SITE)}/benchmarks/`;
export const READ = "Memory bandwidth, reading";
export const SPEEDUP = "Speedup from overlapping copies and kernels";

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

/** Serves the site under a prefix until the test ends, and returns the address of its root. */
export async function serve(context) {
  const types = { html: "text/html", js: "text/javascript", css: "text/css", svg: "image/svg+xml" };
  const server = createServer(({ url }, response) => readFile(SITE + url.replace("/some/prefix", "")).then(
    (body) => response.setHeader("content-type", types[url.split(".").pop()]).end(body),
    () => response.writeHead(404).end()));
  await once(server.listen(0, "127.0.0.1"), "listening");
  context.after(() => server.close());
  return `http://127.0.0.1:${server.address().port}/some/prefix/`;
}

/** Does something that changes the selection, and waits until the page has drawn it. */
export async function choose(page, action) {
  await page.evaluate(() => {
    window.heard = false;
    addEventListener("hashchange", () => (window.heard = true), { once: true });
  });
  await action();
  await page.waitForFunction(() => window.heard && !document.querySelector("[aria-busy=true]"));
}

/** The GPUs that a table shows, in its order. */
export const names = (page, table) => page.locator(`${table} tbody tr:visible th[scope=row] a`).allTextContents();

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
