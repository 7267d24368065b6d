// Any GPUs side by side, each as a multiple of the first.

/** @typedef {{processor: Processor, figures: Figures}} Column */

/**
 * @param {Metric} metric
 * @param {Figure} figure
 * @param {Figure} base
 */
function ratioOf(metric, figure, base) {
  if (base.value <= 0 || figure.value < 0) return "";
  const ratio = `${(figure.value / base.value).toFixed(2)}×`;
  // Ranges that overlap show no difference, whatever their medians.
  const apart = figure.min > base.max || figure.max < base.min;
  if (!apart || metric.better === "neither" || ratio === "1.00×") return element("small", {}, ratio);
  const verdict = (figure.value > base.value) === (metric.better === "higher") ? "better" : "worse";
  return element("small", { class: verdict }, `${ratio} · ${verdict}`);
}

/**
 * @param {Suite} suite
 * @param {Family} family
 * @param {Column[]} columns
 */
function comparedRows(suite, family, columns) {
  return family.metrics.flatMap((metric) => {
    const found = columns.map(({ figures }) => figures[suite.id]?.[metric.key]);
    if (!found.some(Boolean)) return [];
    const cells = found.map((figure, index) => {
      if (!figure) return element("td", { class: "absent" }, "–");
      const href = runsHref(columns[index].processor, suite, metric);
      const ratio = index > 0 && found[0] ? ratioOf(metric, figure, found[0]) : "";
      return element("td", {}, element("a", { href }, figure.text), ratio);
    });
    const name = element("th", { scope: "row", title: metric.summary },
      element("code", {}, metric.key), " ", element("span", { class: "unit" }, metric.unit));
    return [element("tr", {}, name, ...cells)];
  });
}

/**
 * @param {HTMLElement} output
 * @param {Suite} suite
 * @param {Column[]} columns
 */
function compareSuite(output, suite, columns) {
  const bodies = suite.families.flatMap((family) => {
    const rows = comparedRows(suite, family, columns);
    const title = element("th", { scope: "rowgroup", colspan: String(columns.length + 1) },
      element("span", {}, family.title));
    return rows.length ? [element("tbody", {}, element("tr", { class: "group" }, title), ...rows)] : [];
  });
  if (bodies.length === 0) return;
  const names = columns.map(({ processor: { slug, label } }) =>
    element("a", { href: `../gpu/${slug}/index.html` }, label));
  const slugs = columns.map(({ processor }) => processor.slug).join();
  const { metric } = findMetric(suite, null);
  const href = `../${suite.id}/index.html#metric=${metric.key}&gpus=${slugs}`;
  const charts = element("div", { class: "charts" });
  output.append(element("h2", {}, element("a", { href }, suite.title)), charts,
    scrollingTable(["Metric", ...names], ...bodies));

  const entries = columns.flatMap(({ processor: { label }, figures }) => {
    const figure = figures[suite.id]?.[metric.key];
    return figure ? [{ label, metric, figure }] : [];
  });
  if (entries.length) drawBarsAndShapes(charts, metric.key, entries);
}

/**
 * @param {PageData} page
 * @param {HTMLElement} root
 */
function startComparison(page, root) {
  const output = part(root, ".comparison", HTMLElement);
  const picker = part(root, ".picker", HTMLDetailsElement);
  const showChoice = createPicker(picker, (slugs) => select({ gpus: slugs.join() }));
  followSelection(output, async (selection) => {
    const chosen = chosenAmong(page.processors, selection);
    const columns = await Promise.all(chosen.map(
      async (processor) => ({ processor, figures: await loadProcessor(processor) })));
    return () => {
      showChoice(page.processors, chosen);
      if (columns.length >= 2) {
        for (const suite of page.suites) compareSuite(output, suite, columns);
      } else {
        picker.open = true;
        output.append(element("p", { class: "empty" }, "Choose two or more GPUs above."));
      }
    };
  });
}
