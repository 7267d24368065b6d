// The sample site of conftest.py in headless Chromium. test_browser.py builds it and runs this.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { READ, SPEEDUP, choose, drawn, names, onDisk, serve, visit } from "./pages.mjs";

const { REPORT, RECORDED, HOSTILE } = process.env;
const [A, B] = ["test-gpu-a-100sm-80gb", "test-gpu-b-84sm-80gb"];
const recorded = JSON.parse(await readFile(RECORDED, "utf8"));

test("the bars of a metric are the GPUs' medians, the best first, within their limits", () =>
  visit("global/index.html", async (page) => {
    assert.deepEqual(await drawn(page, READ), {
      labels: ["Test GPU A", "Test GPU B", HOSTILE], value: [3100, 1500, 500], limit: [4000, 2000, 4000],
    });
    const curves = await drawn(page, `${READ}, by operand size`);
    assert.deepEqual(curves["Test GPU B"], [[1, 93.75], [2, 187.5], [4, 375], [8, 750], [16, 1500]]);
    assert.deepEqual(curves["limit: the memory bus, 2000 GB/s"], [[1, 2000], [16, 2000]]);
  }));

test("the charts switch both ways, and a link brings each selection back", () =>
  visit("global/index.html", async (page) => {
    await choose(page, () => page.getByLabel("One GPU, all metrics").check());
    await choose(page, () => page.getByLabel("GPU or CPU").selectOption(B));
    assert.equal(new URL(page.url()).hash, `#gpu=${B}`);
    await page.reload();
    const bars = await drawn(page, "Memory bandwidth");
    assert.deepEqual([bars.labels[0], bars.value[0]], [READ, 1500]);
    assert.ok(bars.labels.includes("Memory bandwidth, copying with cudaMemcpy"));

    await choose(page, () => page.getByLabel("One metric, many GPUs").check());
    await choose(page, () => page.getByLabel("Metric", { exact: true }).selectOption("write"));
    await page.getByText("Choose hardware").click();
    await choose(page, () => page.getByLabel("Only Ampere").click());
    assert.equal(new URL(page.url()).hash, `#metric=write&gpus=${B}`);
    await page.reload();
    const { labels, value } = await drawn(page, "Memory bandwidth, writing");
    assert.deepEqual(labels, ["Test GPU B"]);
    assert.deepEqual(value, [Number(recorded.suites.global.metrics.write.value.toPrecision(6))]);
  }));

test("a distribution is drawn from the median of each quantile, and says so", () =>
  visit(`green-context/index.html#metric=start_baseline&gpus=${A}`, async (page) => {
    const { "Test GPU A": line } = await drawn(page, "Small kernel's wait to start, plain streams, distribution");
    assert.match(await page.locator(".distribution figcaption").textContent(), /median over the runs, so a single run may/);
    assert.deepEqual(line.map(([time]) => time), [20, 40, 60, 80, 100, 120, 140, 160, 180, 200]);
    assert.deepEqual(line.map(([, share]) => Math.round(share)), [0, 5, 10, 25, 50, 75, 90, 95, 99, 100]);
  }));

test("a sweep over two coordinates shows one value of the second at a time", () =>
  visit("concurrency/index.html#metric=speedup", async (page) => {
    await page.getByLabel(`Curves of ${SPEEDUP}`).selectOption("streams 2");
    await page.reload();
    const expected = recorded.suites.concurrency.metrics.speedup.points
      .filter(({ streams }) => streams === 2).map(({ value }) => Number(value.toPrecision(6)));
    const { "Test GPU A, streams 2": line } = await drawn(page, `${SPEEDUP}, by operations`);
    assert.deepEqual(line.map(([, speedup]) => speedup), expected);
  }));

test("a selection that names nothing on record falls back to the headline", () =>
  visit("global/index.html#metric=../../x&gpu=__proto__&gpus=constructor,<img>", async (page) => {
    assert.deepEqual((await drawn(page, READ)).value, [3100, 1500, 500]);
  }));

test("the hardware list searches and sorts by keyboard", () =>
  visit("index.html", async (page) => {
    await page.getByLabel("Search the GPUs").pressSequentially("AMPERE test");
    assert.deepEqual(await names(page, "#hardware-list"), ["Test GPU B"]);
    await page.getByLabel("Search the GPUs").clear();
    for (const order of [["Test GPU A", "Test GPU B", HOSTILE], [HOSTILE, "Test GPU B", "Test GPU A"]]) {
      await page.getByRole("button", { name: "SMs" }).press("Enter");
      assert.deepEqual(await names(page, "#hardware-list"), order);
    }
  }));

test("a legend hides a line by keyboard, and a chart lists its numbers", () =>
  visit("global/index.html", async (page) => {
    await page.locator(".legend").getByLabel("Test GPU B").press("Space");
    const curves = await drawn(page, `${READ}, by operand size`);
    assert.ok(curves["Test GPU A"] && !curves["Test GPU B"]);
    await page.locator(".sweep summary").press("Enter");
    assert.equal(await page.locator(".sweep tbody tr").nth(2).innerText(), "4 B\t775\t375\t125");
  }));

test("a GPU's page leads to a comparison, in which the first is the base", () =>
  visit(`gpu/${B}/index.html`, async (page) => {
    await page.locator("main").getByRole("link", { name: "Compare" }).click();
    await choose(page, () => page.getByLabel("Test GPU A").check());
    assert.deepEqual((await drawn(page, READ)).value, [1500, 3100]);
    const cells = page.locator("[data-figure='global read']").first().locator("td");
    assert.deepEqual(await cells.allTextContents(), ["1500", "31002.07× · better"]);
  }));

test("without scripts, two clicks lead from a figure to a raw log", () =>
  visit("index.html", async (page) => {
    await page.getByRole("link", { name: "global", exact: true }).first().click();
    assert.equal(await page.locator("#explorer").isVisible(), false);
    await page.getByRole("link", { name: "3100", exact: true }).click();
    await page.getByRole("link", { name: "raw log" }).first().click();
    assert.match(await page.locator("pre").textContent(), /warpgauge-log/);
  }, { javaScriptEnabled: false }));

test("every kind of page fits a phone in the dark, and draws all its charts", () =>
  visit("index.html", async (page) => {
    const paths = await page.locator("header nav a").evaluateAll((links) => links.map((a) => a.href));
    const others = [`gpu/${A}/`, `gpu/${A}/histogram/`, "cpu/test-cpu-8cpu/", "by/other/", "tables/constant-latency/"];
    for (const url of [...paths, ...others.map((folder) => `${onDisk}${folder}index.html`)]) {
      await page.goto(url);
      await page.waitForFunction(() => !document.querySelector("[aria-busy=true]"));
      assert.deepEqual(await page.evaluate(() => ({
        width: document.documentElement.scrollWidth,
        background: getComputedStyle(document.body).backgroundColor,
        foreign: document.querySelectorAll("img, [role=alert]").length,
        blank: [...document.querySelectorAll("canvas")].filter((c) => !(Chart.getChart(c).height > 50)).length,
      })), { width: 360, background: "rgb(14, 20, 19)", foreign: 0, blank: 0 }, url);
    }
  }, { viewport: { width: 360, height: 740 }, colorScheme: "dark" }));

test("every suite draws each of its metrics and each processor", () =>
  visit("index.html", async (page) => {
    for (const url of await page.locator("nav.suites a").evaluateAll((links) => links.map((a) => a.href))) {
      await page.goto(url);
      const selections = await page.locator("#explorer .controls > select option").evaluateAll(
        (options) => options.map((option) => `${option.closest("select").name}=${option.value}`));
      for (const selection of selections) {
        await choose(page, () => page.evaluate((hash) => (location.hash = hash), selection));
        assert.ok(await page.locator("#explorer canvas").count(), `${url}#${selection}`);
      }
    }
  }));

test("a chart follows the window's width and the colour scheme", () =>
  visit("global/index.html", async (page) => {
    await drawn(page, READ);
    await page.setViewportSize({ width: 400, height: 700 });
    await page.emulateMedia({ colorScheme: "dark" });
    await page.waitForFunction(() => {
      const chart = Chart.getChart(document.querySelector(".bars canvas"));
      const bar = chart.getDatasetMeta(0).data[0];
      return chart.width < 400 && bar.options.backgroundColor === "#23ad9a";
    });
    assert.deepEqual((await drawn(page, READ)).value, [3100, 1500, 500]);
  }));

test("the site works from a web server under a prefix", async (context) =>
  visit("index.html", async (page) => {
    await page.getByRole("link", { name: "Test GPU A", exact: true }).click();
    await page.getByRole("link", { name: "All hardware" }).first().click();
    assert.deepEqual((await drawn(page, READ)).value, [3100, 1500, 500]);
  }, { base: await serve(context) }));

test("the report of one run draws its own values from its one file", () =>
  visit("", async (page) => {
    const { [READ]: read } = await drawn(page, "Memory bandwidth, by operand size");
    assert.deepEqual(read, recorded.suites.global.metrics.read.points.map(
      (point) => [point.operand_bytes, Number(point.value.toPrecision(6))]));
  }, { base: pathToFileURL(REPORT).href }));
