// What makes a report answer to clicks. The page is whole without it. Text from the run is only
// ever read and written as textContent.
"use strict";

function element(tag, properties, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
}

// Calls `search` with a test for texts, or with null once the box is empty.
function searchBox(label, search) {
    const box = element("input", {type: "search", placeholder: label, ariaLabel: label});
    box.addEventListener("input", () => {
        const wanted = box.value.toLowerCase();
        search(wanted ? text => text.toLowerCase().includes(wanted) : null);
    });
    return box;
}

// A time has its exact microseconds in its title.
function sortKey(cell) {
    if (cell.classList.contains("text"))
        return cell.textContent;
    return cell.textContent ? parseFloat(cell.title || cell.textContent) : -Infinity;
}

const natural = new Intl.Collator("en", {numeric: true});

function compareKeys(a, b) {
    if (typeof a === "string" || typeof b === "string")
        return natural.compare(a, b);
    return (a > b) - (a < b);
}

// A first click puts the largest number, or the first text, on top. Another turns that round.
function sortBy(table, heading) {
    const rises = heading.ariaSort ? heading.ariaSort === "descending"
                                   : heading.classList.contains("text");
    for (const other of table.tHead.rows[0].cells)
        other.ariaSort = null;
    heading.ariaSort = rises ? "ascending" : "descending";
    const body = table.tBodies[0];
    const keyed = Array.from(body.rows, row => [sortKey(row.cells[heading.cellIndex]), row]);
    keyed.sort(([a], [b]) => rises ? compareKeys(a, b) : compareKeys(b, a));
    body.append(...keyed.map(([, row]) => row));
}

function enlivenTable(table) {
    for (const heading of table.tHead.rows[0].cells)
        heading.addEventListener("click", () => sortBy(table, heading));

    const rows = Array.from(table.tBodies[0].rows);
    if (rows.length < 10 && !table.closest("#profile"))
        return;
    const count = element("output");
    const box = searchBox("Filter rows", matches => {
        for (const row of rows) {
            const cells = Array.from(row.querySelectorAll(".text"));
            row.hidden = matches && !cells.some(cell => matches(cell.textContent));
        }
        const shown = rows.filter(row => !row.hidden).length;
        count.textContent = matches ? `${shown} of ${rows.length} rows` : "";
    });
    table.parentElement.before(element("div", {className: "tools"}, box, count));
}

function enlivenFlame(graph) {
    const NAMED_PIXELS = 24, LETTER_PIXELS = 6.5;
    const whole = {x: 0, w: 1, d: -1};
    // Parents come first, so a frame's callees are the run of deeper frames that follows it.
    const callers = [];
    const frames = Array.from(graph.firstElementChild.children, node => {
        const [x, w, d] = ["--x", "--w", "--d"].map(name => +node.style.getPropertyValue(name));
        const frame = {node, name: node.textContent, x, w, d, caller: d ? callers[d - 1] : whole};
        callers[d] = frame;
        return frame;
    });

    const reset = element("button", {textContent: "Zoom out", onclick: () => zoom(whole)});
    const found = element("output");
    const pointed = element("output", {className: "pointed"});

    function zoom(focus) {
        const above = new Set(), within = new Set([focus]);
        for (let frame = focus.caller; frame; frame = frame.caller)
            above.add(frame);
        const pixels = graph.clientWidth / focus.w;
        for (const frame of frames) {
            if (within.has(frame.caller))
                within.add(frame);
            frame.node.hidden = !within.has(frame) && !above.has(frame);
            frame.node.classList.toggle("caller", above.has(frame));
            frame.node.classList.toggle("narrow", frame.w * pixels < NAMED_PIXELS);
            const fits = frame.name.length * LETTER_PIXELS < Math.min(frame.w, focus.w) * pixels;
            if (frame.node.dataset.short)
                frame.node.textContent = fits ? frame.name : frame.node.dataset.short;
        }
        graph.style.setProperty("--from", focus.x);
        graph.style.setProperty("--span", focus.w);
        reset.disabled = focus === whole;
    }

    // A match inside another adds no time.
    function search(matches) {
        const covered = new Set();
        let share = 0;
        for (const frame of frames) {
            const isMatch = !matches || matches(frame.name);
            frame.node.classList.toggle("unmatched", !isMatch);
            if (isMatch && !covered.has(frame.caller))
                share += frame.w;
            if (isMatch || covered.has(frame.caller))
                covered.add(frame);
        }
        const percent = (100 * share).toFixed(1);
        found.textContent = matches ? `Matches take ${percent}% of ${graph.dataset.side} time` : "";
    }

    for (const frame of frames) {
        frame.node.title = `${frame.name}: ${frame.node.title}`;
        frame.node.addEventListener("click", () => zoom(frame));
        frame.node.addEventListener("mouseenter", () => pointed.textContent = frame.node.title);
    }
    graph.before(element("div", {className: "tools"}, searchBox("Search calls", search), reset, found));
    graph.after(pointed);
    zoom(whole);
}

document.querySelectorAll("table").forEach(enlivenTable);
document.querySelectorAll(".flame").forEach(enlivenFlame);
