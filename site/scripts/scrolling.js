// Tables that are larger than their box.

/**
 * Says so above a table that is wider than its box, and fades the edge while more lies beyond it.
 * @param {HTMLElement} box
 */
function showMoreColumns(box) {
  const hint = element("p", { class: "more", hidden: "", "aria-hidden": "true" }, "Scroll sideways for more columns →");
  const update = () => {
    hint.hidden = box.scrollWidth <= box.clientWidth + 1;
    box.classList.toggle("continues", box.scrollLeft + box.clientWidth < box.scrollWidth - 1);
  };
  box.prepend(hint);
  box.addEventListener("scroll", update, { passive: true });
  // The hint changes the box's height, which an observer may not do while it is being told of one.
  new ResizeObserver(() => requestAnimationFrame(update)).observe(box);
}

/** A browser takes a link under a table's fixed head, foot or first column for visible. */
function keepFocusUncovered() {
  document.addEventListener("focusin", ({ target }) => {
    if (!(target instanceof HTMLElement) || !target.matches(".scroll :focus-visible")) return;
    const [box, cell] = [target.closest(".scroll"), target.closest("th, td")];
    if (!(box instanceof HTMLElement) || !cell) return;
    const cover = (/** @type {Element | null | undefined} */ fixed, /** @type {"width" | "height"} */ side) => (
      `${fixed && !fixed.contains(cell) ? fixed.getBoundingClientRect()[side] : 0}px`);
    box.style.scrollPaddingTop = cover(box.querySelector("thead"), "height");
    box.style.scrollPaddingBottom = cover(box.querySelector("tfoot"), "height");
    box.style.scrollPaddingLeft = cover(cell.parentElement?.firstElementChild, "width");
    cell.scrollIntoView({ block: "nearest", inline: "nearest" });
  });
}
