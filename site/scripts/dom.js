// Elements are built from nodes and text, never from markup: names on record stay text.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {(Node | string)[]} children
 */
function element(tag, attributes = {}, ...children) {
  const created = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) created.setAttribute(name, value);
  created.append(...children);
  return created;
}

/**
 * A part that the page's template always has.
 * @template {Element} T
 * @param {ParentNode} parent
 * @param {string} selector
 * @param {new () => T} type
 */
function part(parent, selector, type) {
  const found = parent.querySelector(selector);
  if (!(found instanceof type)) throw new Error(`the page has no ${selector}`);
  return found;
}

/**
 * Like Map.groupBy, which Safari has only since 17.4.
 * @template T
 * @param {T[]} items
 * @param {(item: T) => string} keyOf
 */
function groupedBy(items, keyOf) {
  /** @type {Map<string, T[]>} */
  const groups = new Map();
  for (const item of items) groups.set(keyOf(item), [...(groups.get(keyOf(item)) ?? []), item]);
  return groups;
}

/**
 * @param {(Node | string)[]} headings
 * @param {HTMLElement[]} bodies
 */
function scrollingTable(headings, ...bodies) {
  const cells = headings.map((heading) => element("th", { scope: "col" }, heading));
  const head = element("thead", {}, element("tr", {}, ...cells));
  const box = element("div", { class: "scroll", tabindex: "0" },
    element("table", { class: "numbers" }, head, ...bodies));
  showMoreColumns(box);
  return box;
}
