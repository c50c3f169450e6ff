// Tables sort, filter, and show their names whole.

/** A number that was rounded has its exact value in its title.
 * @param {HTMLElement} cell */
function sortKey(cell) {
    const text = cell.textContent || "";
    if (cell.classList.contains("text"))
        return text;
    return text ? parseFloat(cell.title || text) : -Infinity;
}

const natural = new Intl.Collator("en", {numeric: true});

/** @param {string | number} a @param {string | number} b */
function compareKeys(a, b) {
    if (typeof a === "string" || typeof b === "string")
        return natural.compare(String(a), String(b));
    return Number(a > b) - Number(a < b);
}

/** A first click puts the largest number, or the first text, on top. Another turns that round.
 * @param {HTMLTableElement} table @param {HTMLTableCellElement} heading */
function sortBy(table, heading) {
    const rises = heading.ariaSort ? heading.ariaSort === "descending"
                                   : heading.classList.contains("text");
    for (const other of table.rows[0].cells)
        other.ariaSort = null;
    heading.ariaSort = rises ? "ascending" : "descending";
    const body = table.tBodies[0];
    const keyed = Array.from(body.rows, row => ({row, key: sortKey(row.cells[heading.cellIndex])}));
    keyed.sort((a, b) => rises ? compareKeys(a.key, b.key) : compareKeys(b.key, a.key));
    body.append(...keyed.map(({row}) => row));
}

/** @param {HTMLElement} frame */
function enlivenTable(frame) {
    const table = /** @type {HTMLTableElement} */ (frame.firstElementChild);
    for (const heading of table.rows[0].cells)
        heading.addEventListener("click", () => sortBy(table, heading));

    const rows = Array.from(table.tBodies[0].rows), count = element("output"), controls = [];
    if (rows.length >= 10 || table.closest("#profile")) {
        controls.push(searchBox("Filter rows", matches => {
            for (const row of rows)
                row.hidden = !!matches && !all(row, ".text").some(cell => matches(cell.textContent || ""));
            const shown = rows.filter(row => !row.hidden).length;
            count.textContent = matches ? `${shown} of ${counted(rows.length, "row")}` : "";
        }));
    }
    const texts = all(table, "td > div");
    if (texts.length) {
        const onchange = () => frame.classList.toggle("whole");
        controls.push(element("label", {}, element("input", {type: "checkbox", onchange}), " Whole names"));
        texts.forEach(text => text.title = text.textContent || "");
    }
    frame.before(tools(...controls, count));
}
