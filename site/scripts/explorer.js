// The charts of a suite's page: the GPUs for one metric, or the metrics on one GPU.

const SHOWN_UNASKED = 10;

/**
 * @param {Suite} suite
 * @param {string | null} key
 * @returns {{family: Family, metric: Metric}} The headline, if there is no such key.
 */
function findMetric(suite, key) {
  const all = suite.families.flatMap((family) => family.metrics.map((metric) => ({ family, metric })));
  return all.find(({ metric }) => metric.key === key) ?? all.find(({ metric }) => metric.headline) ?? all[0];
}

/**
 * @param {HTMLSelectElement} menu
 * @param {Iterable<[string, HTMLOptionElement[]]>} groups
 */
function fillMenu(menu, groups) {
  for (const [label, options] of groups) menu.append(element("optgroup", { label }, ...options));
}

/**
 * @param {PageData} page
 * @param {HTMLElement} root
 */
function startExplorer(page, root) {
  const [suite] = page.suites;
  const output = part(root, ".charts", HTMLElement);
  const metricMenu = part(root, "select[name=metric]", HTMLSelectElement);
  const processorMenu = part(root, "select[name=gpu]", HTMLSelectElement);
  const byMetric = part(root, "input[value=metric]", HTMLInputElement);
  const byProcessor = part(root, "input[value=gpu]", HTMLInputElement);
  let listed = "";

  const selectMetric = () => select({ metric: metricMenu.value, gpus: listed });
  const showChoice = createPicker(part(root, ".picker", HTMLElement), (slugs) => {
    listed = slugs.join();
    selectMetric();
  });

  /** @param {URLSearchParams} selection */
  const prepareMetric = async (selection) => {
    const { family, metric } = findMetric(suite, selection.get("metric"));
    const figures = await loadMetric(suite, metric);
    const sign = metric.better === "lower" ? 1 : -1;
    const bestFirst = (/** @type {Processor[]} */ processors) =>
      [...processors].sort((a, b) => sign * (figures[a.slug].value - figures[b.slug].value));
    const offered = page.processors.filter(({ kind, slug }) => kind === family.kind && figures[slug]);
    const asked = chosenAmong(offered, selection);
    const shown = asked.length ? bestFirst(asked) : bestFirst(offered).slice(0, SHOWN_UNASKED);
    const entries = shown.map((processor) => ({
      label: processor.label, metric, figure: figures[processor.slug],
      href: runsHref(processor, suite, metric),
    }));
    return () => {
      byMetric.checked = true;
      metricMenu.value = metric.key;
      listed = asked.map(({ slug }) => slug).join();
      showChoice(offered, shown);
      output.append(element("p", { class: "about" }, `${metric.summary}.`));
      drawBarsAndShapes(output, metric.key, entries, sliceIn(selection));
    };
  };

  /**
   * @param {Processor} processor
   * @param {URLSearchParams} selection
   */
  const prepareProcessor = async (processor, selection) => {
    const figures = (await loadProcessor(processor))[suite.id];
    return () => {
      byProcessor.checked = true;
      processorMenu.value = processor.slug;
      for (const family of suite.families) {
        const entries = familyEntries(family, figures).map(
          (entry) => ({ ...entry, href: runsHref(processor, suite, entry.metric) }));
        const needsBars = entries.length > 1 || entries.some(({ figure }) => !figure.sweep);
        (needsBars ? drawBarsAndShapes : drawShapes)(output, family.title, entries, sliceIn(selection));
      }
    };
  };

  fillMenu(metricMenu, suite.families.map(
    ({ title, metrics }) => [title, metrics.map(({ key }) => new Option(key, key))]));
  fillMenu(processorMenu, [...groupedBy(page.processors, ({ group }) => group)].map(
    ([group, members]) => [group, members.map(({ label, slug }) => new Option(label, slug))]));
  metricMenu.value = findMetric(suite, null).metric.key;
  metricMenu.onchange = byMetric.onchange = selectMetric;
  processorMenu.onchange = byProcessor.onchange = () => select({ gpu: processorMenu.value });
  followSelection(output, (selection) => {
    // While one GPU is all there is, its metrics make the better first chart.
    const gpus = page.processors.filter(({ kind }) => kind === "gpu");
    const alone = gpus.length === 1 && !selection.has("metric") ? gpus[0] : undefined;
    const processor = page.processors.find(({ slug }) => slug === selection.get("gpu")) ?? alone;
    return processor ? prepareProcessor(processor, selection) : prepareMetric(selection);
  });
}
