// A flame graph zooms and searches. Its frames are elements, and its data list the call paths,
// including those that are too narrow for frames.

/** @typedef {{node: HTMLElement, name: string, x: number, w: number, d: number,
 *             caller: Frame | null, callees: Frame[]}} Frame */
/** @typedef {{side: string, total: number, isWhole: boolean, names: string[], paths: string}} FlameData */

/** A match inside another adds calls, but no time.
 * @param {FlameData} data @param {(name: string) => boolean} matches */
function describeMatches(data, matches) {
    const isMatch = data.names.map(matches), numbers = numbersIn(data.paths);
    let time = 0, calls = 0, found = false, matchDepth = Infinity;
    for (let i = 0; i < numbers.length; i += 4) {
        const [depth, name, total, count] = numbers.slice(i, i + 4);
        matchDepth = depth <= matchDepth ? Infinity : matchDepth;
        if (!isMatch[name])
            continue;
        found = true;
        calls += count;
        time += depth < matchDepth ? total : 0;
        matchDepth = Math.min(matchDepth, depth);
    }
    if (!found)
        return data.isWhole ? "No call matches" : "No match among the call paths that fit this page";
    const percent = Number((100 * time / data.total).toPrecision(3));
    return `${data.isWhole ? "" : "At least "}${counted(calls, "call")}: ${timeText(time)}, ` +
           `${percent}% of ${data.side} time`;
}

/** @param {HTMLElement} graph */
function enlivenFlame(graph) {
    const NAMED_PIXELS = 24, LETTER_PIXELS = 6.5;
    const HELP = "Arrow keys choose a call, Enter zooms to it, and Escape zooms out.";
    /** @type {Frame} */
    const whole = {node: graph, name: "", x: 0, w: 1, d: -1, caller: null, callees: []};
    const callers = [whole];
    const frames = all(graph, "div[title]").map(node => {
        const [x, w, d] = ["--x", "--w", "--d"].map(name => +node.style.getPropertyValue(name));
        /** @type {Frame} */
        const frame = {node, name: node.textContent || "", x, w, d, caller: callers[d], callees: []};
        callers[d].callees.push(frame);
        callers[d + 1] = frame;
        return frame;
    });
    const reset = button("Zoom out", () => zoom(whole)), found = element("output");
    const pointed = element("output", {className: "pointed"}, HELP);
    let chosen = whole;

    /** @param {Frame} focus */
    function zoom(focus) {
        const above = new Set(), within = new Set([focus]);
        for (let frame = focus.caller; frame; frame = frame.caller)
            above.add(frame);
        const pixels = graph.clientWidth / focus.w;
        for (const frame of frames) {
            if (within.has(frame.caller || whole))
                within.add(frame);
            frame.node.hidden = !within.has(frame) && !above.has(frame);
            frame.node.classList.toggle("caller", above.has(frame));
            frame.node.classList.toggle("narrow", frame.w * pixels < NAMED_PIXELS);
            const fits = frame.name.length * LETTER_PIXELS < Math.min(frame.w, focus.w) * pixels;
            if (frame.node.dataset.short)
                frame.node.textContent = fits ? frame.name : frame.node.dataset.short;
        }
        graph.style.setProperty("--from", String(focus.x));
        graph.style.setProperty("--span", String(focus.w));
        reset.disabled = focus === whole;
    }

    /** @param {Frame | null | undefined} frame */
    function choose(frame) {
        if (!frame || frame === whole)
            return;
        if (frame.node.hidden)
            zoom(frame);
        chosen.node.classList.remove("chosen");
        chosen = frame;
        frame.node.classList.add("chosen");
        frame.node.scrollIntoView({block: "nearest"});
        pointed.textContent = frame.node.title;
    }

    /** @param {number} by */
    function chooseSibling(by) {
        const siblings = (chosen.caller || whole).callees;
        choose(siblings[siblings.indexOf(chosen) + by]);
    }

    /** @param {Matcher} matches */
    function search(matches) {
        for (const frame of frames)
            frame.node.classList.toggle("unmatched", !!matches && !matches(frame.name));
        found.textContent = matches ? describeMatches(dataOf(graph), matches) : "";
    }

    for (const frame of frames) {
        frame.node.title = `${frame.name}: ${frame.node.title}`;
        frame.node.addEventListener("click", () => {
            zoom(frame);
            choose(frame);
        });
        frame.node.addEventListener("mouseenter", () => pointed.textContent = frame.node.title);
    }
    takeKeys(graph, `Flame graph. ${HELP}`, {
        ArrowUp: () => choose(chosen.caller),
        ArrowDown: () => choose(chosen.callees[0]),
        ArrowLeft: () => chooseSibling(-1),
        ArrowRight: () => chooseSibling(1),
        Enter: () => zoom(chosen),
        Escape: () => zoom(whole),
    });
    graph.before(tools(searchBox("Search calls", search), reset, found));
    graph.after(pointed);
    zoom(whole);
}
