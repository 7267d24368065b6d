// The data of a page, and the files that it loads.

function pageData() {
  const source = part(document, "#page-data", HTMLScriptElement).text;
  return /** @type {PageData} */ (JSON.parse(source));
}

/** @type {Map<string, Promise<unknown>>} */
const requestedFiles = new Map();

/**
 * A page opened from file:// may not fetch, but it may run scripts. So a data file is a script
 * that leaves its content on its own element.
 * @param {string} src
 */
function loadData(src) {
  const request = requestedFiles.get(src) ?? new Promise((resolve, reject) => {
    const script = element("script", { src });
    script.onload = () => resolve(Reflect.get(script, "content"));
    script.onerror = () => {
      requestedFiles.delete(src);
      reject(new Error(`${src} could not be loaded. Check the connection and reload the page.`));
    };
    document.head.append(script);
  });
  requestedFiles.set(src, request);
  return request;
}

/** @param {Processor} processor */
function loadProcessor(processor) {
  const src = `../${processor.kind}/${processor.slug}/figures.js`;
  return /** @type {Promise<Figures>} */ (loadData(src));
}

/**
 * The metric's figure on each processor, by slug.
 * @param {Suite} suite
 * @param {Metric} metric
 */
function loadMetric(suite, metric) {
  const src = `../${suite.id}/${metric.key}.js`;
  return /** @type {Promise<Record<string, Figure>>} */ (loadData(src));
}

/**
 * @param {Processor} processor
 * @param {Suite} suite
 * @param {Metric} metric
 */
function runsHref(processor, suite, metric) {
  return `../${processor.kind}/${processor.slug}/${suite.id}/index.html#${metric.key}`;
}
