// The timeline: a lane for each thread, and in it a row of bars for each depth. lib/report/timeline.c
// describes the data. A bar is one span, or else a sum of those that the page had no room for.

/** @typedef {{group: string, label: string, kind: "thread" | "stream" | "ranges", bars: string}} LaneData */
/** @typedef {{from: number, to: number, zero: string, names: [string, string, string][],
 *             lanes: LaneData[]}} TimelineData */
/** @typedef {{start: number, end: number, reach: number, name: number, busy: number,
 *             isSum: boolean}} Bar `reach` is the last end of the bars up to this one. */
/** @typedef {{lane: Lane, bars: Bar[], top: number, height: number}} Row */
/** @typedef {LaneData & {title: string, rows: Row[], isOpen: boolean, top: number, height: number}} Lane */

const AXIS_HEIGHT = 22, ROW_HEIGHT = 17, THINNEST_ROW = 3;

/** @param {Lane} lane */
function decodeRows(lane) {
    const numbers = numbersIn(lane.bars);
    lane.rows.push({lane, bars: [], top: 0, height: 0});
    for (let i = 0, start = 0; i < numbers.length;) {
        const depth = numbers[i++], step = numbers[i++], length = numbers[i++], name = numbers[i++];
        const isSum = name % 2 === 1, busy = isSum ? numbers[i++] / 100 : 1;
        start += step % 2 ? -(step + 1) / 2 : step / 2;
        while (lane.rows.length <= depth)
            lane.rows.push({lane, bars: [], top: 0, height: 0});
        lane.rows[depth].bars.push({start, end: start + length, reach: 0, name: name >> 1, busy, isSum});
    }
    for (const {bars} of lane.rows) {
        bars.sort((a, b) => a.start - b.start);
        bars.reduce((reach, bar) => bar.reach = Math.max(reach, bar.end), -Infinity);
    }
}

/** The place of the first bar that reaches `time`.
 * @param {Bar[]} bars @param {number} time */
function firstReaching(bars, time) {
    let low = 0, high = bars.length;
    while (low < high) {
        const middle = (low + high) >> 1;
        if (bars[middle].reach >= time)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/** @param {Bar[]} bars @param {number} time @param {number} slack how far away it may be */
function barNear(bars, time, slack) {
    let nearest = null;
    for (let i = Math.max(firstReaching(bars, time) - 1, 0); i < bars.length; i++) {
        const distance = Math.max(bars[i].start - time, time - bars[i].end, 0);
        if (distance <= slack)
            [nearest, slack] = [bars[i], distance];
        if (bars[i].start > time)
            break;
    }
    return nearest;
}

/** Shallow lanes get whole rows, and deep ones share what is left of the room, unless they are open.
 * A lane keeps its height at any zoom, and gives it to the rows that have something to show. Gives
 * the height of all.
 * @param {Lane[]} lanes @param {number} room @param {Zoom} time */
function stackLanes(lanes, room, time) {
    const wanted = lanes.map(lane => lane.rows.length * ROW_HEIGHT).sort((a, b) => a - b);
    let share = Infinity, y = AXIS_HEIGHT;
    wanted.forEach((height, i) => {
        share = Math.max(room / (wanted.length - i), 4 * ROW_HEIGHT);
        room -= Math.min(height, share);
    });
    for (const lane of lanes) {
        const tallest = lane.kind === "stream" ? ROW_HEIGHT + 7 : ROW_HEIGHT, count = lane.rows.length;
        let shown = count;
        while (shown > 1 && !barNear(lane.rows[shown - 1].bars, time.from + time.length / 2, time.length / 2))
            shown--;
        lane.top = y += lane.group ? ROW_HEIGHT + 3 : 3;
        lane.height = count * (lane.isOpen ? tallest : clamp(Math.floor(share / count), THINNEST_ROW, tallest));
        const height = Math.min(Math.floor(lane.height / shown), tallest);
        lane.rows.forEach((row, depth) => {
            row.top = y + Math.min(depth, shown) * height;
            row.height = depth < shown ? height : 0;
        });
        y += lane.height;
    }
    return y + 3;
}

/** @implements {View} */
class Timeline {
    /** @param {TimelineData} data @param {HTMLElement} frame @param {HTMLElement} advice */
    constructor(data, frame, advice) {
        this.name = "Timeline";
        this.data = data;
        this.frame = frame;
        this.advice = advice;
        this.time = new Zoom(data.from, data.to, Math.max(20, Math.abs(data.to) * 1e-12));
        let group = "";
        /** @type {Lane[]} */
        this.lanes = data.lanes.map(lane => {
            group = lane.group || group;
            const title = group ? `${group}, ${lane.label}` : lane.label;
            return {...lane, title, rows: [], isOpen: false, top: 0, height: 0};
        });
        this.lanes.forEach(decodeRows);
        this.rows = this.lanes.flatMap(lane => lane.rows);
        this.row = /** @type {Row | undefined} */ (undefined);
        this.bar = /** @type {Bar | null} */ (null);
        this.left = this.width = 0; // of the plot
    }

    /** @param {number} width */
    layOut(width) {
        this.left = Math.round(Math.min(200, width / 4));
        this.width = width - this.left;
        return stackLanes(this.lanes, 0.7 * innerHeight - 4 * this.lanes.length, this.time);
    }

    /** @param {number} time */
    xOf(time) {
        return this.left + clamp((time - this.time.from) / this.time.length, 0, 1) * this.width;
    }

    /** @param {CanvasRenderingContext2D} pen @param {Row} row @param {Bar} bar @param {number} y */
    drawBar(pen, row, bar, y) {
        const x = this.xOf(bar.start), width = this.xOf(bar.end) - x, isRange = row.lane.kind === "ranges";
        const [name, shortName, colour] = this.data.names[bar.name];
        const height = row.height - (row.height > 8 ? 1 : 0);
        pen.globalAlpha = 0.35 + 0.65 * bar.busy;
        pen.fillStyle = isRange ? RULE : colour;
        pen.fillRect(x, y, width > 4 ? width - 0.7 : width, height);
        pen.globalAlpha = 1;
        if (width < 24 || height < 12)
            return;
        const label = shortName && name.length * 6.5 > width ? shortName : name;
        pen.fillStyle = isRange || bar.busy < 0.5 ? INK : inkOn(colour);
        drawFitted(pen, bar.isSum ? `Several, such as ${label}` : label, x + 3, y + height / 2 + 1, width - 6);
    }

    /** Bars thinner than a pixel give it the colour of the longest, and the paler the more of it was
     * idle. Tells whether a sum was wide enough to show.
     * @param {CanvasRenderingContext2D} pen @param {Row} row @param {number} y */
    drawRow(pen, row, y) {
        let showsSum = false, pixel = -1, filled = 0, longest = 0, name = 0;
        const flush = () => {
            if (pixel < 0)
                return;
            pen.globalAlpha = 0.35 + 0.65 * Math.min(filled, 1);
            pen.fillStyle = row.lane.kind === "ranges" ? RULE : this.data.names[name][2];
            pen.fillRect(pixel, y, 1, row.height - (row.height > 8 ? 1 : 0));
            filled = longest = 0;
        };
        const {bars} = row, {from, to} = this.time;
        for (let i = firstReaching(bars, from); i < bars.length && bars[i].start <= to; i++) {
            const bar = bars[i], x = this.xOf(bar.start), width = this.xOf(bar.end) - x;
            if (width >= 1) {
                this.drawBar(pen, row, bar, y);
                showsSum = showsSum || (bar.isSum && width > 3);
            } else if (bar.end >= from) {
                if (Math.floor(x) !== pixel)
                    flush();
                pixel = Math.floor(x);
                filled += width * bar.busy;
                if (width >= longest)
                    [longest, name] = [width, bar.name];
            }
        }
        flush();
        pen.globalAlpha = 1;
        return showsSum;
    }

    /** @param {CanvasRenderingContext2D} pen @param {Lane} lane @param {number} scrolled */
    drawLabel(pen, lane, scrolled) {
        const height = lane.height, top = lane.top - scrolled;
        pen.fillStyle = TINT;
        if (lane.kind !== "ranges")
            pen.fillRect(this.left, top, this.width, height);
        pen.fillStyle = INK;
        pen.fillText(lane.group, 0, top - ROW_HEIGHT / 2 - 1);
        pen.fillStyle = FAINT_INK;
        const sign = lane.isOpen ? "▾ " : height < lane.rows.length * ROW_HEIGHT ? "▸ " : "";
        const y = Math.min(Math.max(top, AXIS_HEIGHT), top + height - ROW_HEIGHT) + ROW_HEIGHT / 2;
        drawFitted(pen, sign + lane.label, 6, y, this.left - 10);
    }

    /** @param {CanvasRenderingContext2D} pen */
    drawAxis(pen) {
        const {from, to, length} = this.time, farthest = Math.max(Math.abs(from), Math.abs(to));
        const step = roundStep(length * (70 + 8 * Math.log10(farthest / length)) / this.width);
        pen.clearRect(0, 0, this.left + this.width, AXIS_HEIGHT);
        pen.fillStyle = INK;
        for (let tick = Math.ceil(from / step) * step; tick < to; tick += step) {
            const x = Math.floor(this.xOf(tick)), text = timeText(tick, step, farthest);
            pen.fillRect(x, 6, 1, AXIS_HEIGHT - 6);
            if (x + pen.measureText(text).width + 4 < this.left + this.width)
                pen.fillText(text, x + 4, AXIS_HEIGHT / 2 + 1);
        }
    }

    /** @param {CanvasRenderingContext2D} pen @param {number} height */
    draw(pen, height) {
        const scrolled = this.frame.scrollTop;
        let showsSum = false;
        for (const lane of this.lanes) {
            if (lane.top + lane.height < scrolled || lane.top - ROW_HEIGHT > scrolled + height)
                continue;
            this.drawLabel(pen, lane, scrolled);
            for (const row of lane.rows.filter(({height}) => height))
                showsSum = this.drawRow(pen, row, row.top - scrolled) || showsSum;
        }
        if (this.row && this.bar) {
            const x = this.xOf(this.bar.start);
            pen.lineWidth = 2;
            pen.strokeRect(x, this.row.top - scrolled, this.xOf(this.bar.end) - x, this.row.height - 1);
        }
        this.drawAxis(pen);
        this.advise(showsSum);
    }

    /** @param {boolean} showsSum */
    advise(showsSum) {
        const {from, to, length, whole} = this.time, step = roundStep(length / 1000);
        /** @param {number} time */
        const option = time => timeText(time, step).replace(" ", "");
        const zero = this.data.zero ? ` --zero ${this.data.zero}` : "";
        const command = `pf-clip${zero} --start ${option(Math.floor(from / step) * step)} ` +
                        `--end ${option(Math.ceil(to / step) * step)}`;
        const text = showsSum ? "Short spans are summed here, as the page has no room for each. For single ones, " +
                                "put this before pf-report: "
                              : "This window: ";
        if (this.advice.textContent !== text + command) // or a selection of it would be lost
            this.advice.replaceChildren(text, element("code", {}, command));
        this.advice.style.visibility = showsSum || length < whole ? "" : "hidden";
    }

    /** @param {number} factor @param {{x: number}} [at] */
    zoom(factor, at) {
        const x = at ? at.x : this.bar ? (this.xOf(this.bar.start) + this.xOf(this.bar.end)) / 2
                                       : this.left + this.width / 2;
        this.time.scale(factor, (x - this.left) / this.width);
    }

    /** @param {number} right @param {number} down */
    pan(right, down) {
        this.time.pan(right / this.width);
        this.frame.scrollTop += down;
    }

    /** @param {number} x @param {number} y */
    point(x, y) {
        const place = y + this.frame.scrollTop, pixel = this.time.length / this.width;
        const lane = this.lanes.find(({top, height}) => y > AXIS_HEIGHT && place >= top && place < top + height);
        const row = lane && lane.rows.find(({top, height}) => place < top + height);
        this.row = row || (lane && lane.rows[0]);
        this.bar = row && x >= this.left
            ? barNear(row.bars, this.time.from + (x - this.left) * pixel, 3 * pixel) : null;
    }

    /** @param {number} right @param {number} down */
    step(right, down) {
        const {bar, time} = this, rows = this.rows.filter(row => row.height || row === this.row);
        const row = this.row = rows[clamp(this.row ? rows.indexOf(this.row) + down : 0, 0, rows.length - 1)];
        const middle = bar ? clamp((bar.start + bar.end) / 2, time.from, time.to) : time.from;
        if (bar && right)
            this.bar = row.bars[row.bars.indexOf(bar) + right] || bar;
        else
            this.bar = barNear(row.bars, middle, Infinity);
        if (this.bar && right)
            time.reach(this.bar.start, this.bar.end);
        this.frame.scrollTop = clamp(this.frame.scrollTop, row.top + row.height + 3 - this.frame.clientHeight,
                                     row.top - AXIS_HEIGHT - ROW_HEIGHT - 3);
    }

    open() {
        const length = this.bar ? this.bar.end - this.bar.start : 0;
        if (this.bar)
            this.time.show(this.bar.start - length / 20, length + length / 10);
    }

    /** @param {number} x */
    click(x) {
        if (this.row && x < this.left)
            this.row.lane.isOpen = !this.row.lane.isOpen;
    }

    describe() {
        const {row, bar} = this;
        if (!row || !bar)
            return row ? row.lane.title : "";
        const name = this.data.names[bar.name][0], length = bar.end - bar.start;
        const when = `${timeText(length)} from ${timeText(bar.start, roundStep(length / 100))}`;
        const what = bar.isSum ? `several spans, such as ${name}` : name;
        return `${when}, on ${row.lane.title}: ${what}`;
    }
}

/** @param {HTMLElement} figure */
function enlivenTimeline(figure) {
    const advice = element("p", {className: "advice"});
    explore(figure, frame => new Timeline(dataOf(figure), frame, advice));
    all(figure, ".pointed")[0].after(advice);
}
