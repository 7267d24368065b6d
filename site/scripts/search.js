// What a search for hardware finds.

/**
 * Its runs of letters and its numbers: "H100-80GB" is h, 100, 80 and gb, and "8.6" is one number.
 * @param {string} text
 * @returns {string[]}
 */
function searchPieces(text) {
  return text.toLowerCase().match(/\d+(\.\d+)?|\p{L}+/gu) ?? [];
}

/**
 * Whether each word of the query begins at a piece of `terms`, whatever the spaces and hyphens.
 * A size is one word with its unit, so "80 GB" finds neither 180 GB nor 80 SMs.
 * @param {string} terms
 * @param {string} query
 */
function matchesQuery(terms, query) {
  const tails = terms.split(",").map(searchPieces).flatMap(
    (pieces) => pieces.map((_, first) => pieces.slice(first).join("")));
  const words = query.replace(/(\d)[\s-]*(gb|sms?)\b/gi, "$1$2 ").split(/[\s,-]+/);
  return words.every((word) => tails.some((tail) => tail.startsWith(searchPieces(word).join(""))));
}

/** @param {HTMLElement} root Holds a search box, a status line and a table whose rows have terms. */
function makeSearchable(root) {
  const search = part(root, "input[type=search]", HTMLInputElement);
  const rows = [...part(root, "table", HTMLTableElement).tBodies[0].rows];
  const filter = () => {
    for (const row of rows) row.hidden = !matchesQuery(row.dataset.terms ?? "", search.value);
    const shown = rows.filter((row) => !row.hidden).length;
    part(root, "output", HTMLOutputElement).value = search.value ? `${shown} of ${rows.length}` : "";
  };
  search.oninput = () => {
    filter();
    remember({ search: search.value });
  };
  followAddress(() => {
    search.value = currentSelection().get("search") ?? "";
    filter();
  });
}
