// Lines that coincide would hide each other, so each is drawn wider than those on top of it.

const LINE_PX = 2;
const WIDEST_LINE_PX = 11;
/** Of the axis: about the width of a line. */
const NEAR_SHARE = 0.012;

/**
 * The width of each line, of which the first is drawn on top.
 * @param {Line[]} lines
 * @param {"x" | "y"} valueAxis The other axis has the same positions for all lines.
 * @param {boolean} isLogarithmic
 */
function lineWidths(lines, valueAxis, isLogarithmic) {
  const scaled = (/** @type {number} */ value) => (isLogarithmic ? Math.log(value) : value);
  const points = lines.map((line) => new Map(line[valueAxis === "y" ? "x" : "y"].map(
    (position, index) => [position, scaled(line[valueAxis][index])])));
  const all = points.flatMap((line) => [...line.values()]);
  const near = NEAR_SHARE * (Math.max(...all) - Math.min(...all, isLogarithmic ? Infinity : 0));
  const isCoveredBy = (/** @type {number} */ lower, /** @type {number} */ upper) => {
    const covered = [...points[lower]].filter(
      ([position, value]) => Math.abs(value - (points[upper].get(position) ?? Infinity)) <= near);
    return covered.length > points[lower].size / 2;
  };
  /** @type {number[]} */
  const depths = [];
  lines.forEach((line, index) => depths.push(line.isGuide ? 0 : Math.max(
    0, ...depths.map((depth, upper) => (isCoveredBy(index, upper) ? depth + 1 : 0)))));
  const stepPx = Math.min(4, (WIDEST_LINE_PX - LINE_PX) / Math.max(1, ...depths));
  return depths.map((depth) => LINE_PX + depth * stepPx);
}
