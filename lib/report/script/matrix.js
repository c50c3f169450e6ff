// The matrix: sources down, and destinations across. lib/report/matrix.c describes the data.

/** @typedef {{name: string, count: number, binSize: number, headings: string[] | null}} Side */
/** @typedef {{rows: Side, columns: Side, valueName: string, holdsTimes: boolean, colours: string[],
 *             cells: number[]}} MatrixData */

const HEADING_ROOM = 56;

/** @param {Side} side */
function binsOf(side) {
    return Math.ceil(side.count / side.binSize);
}

/** @param {Side} side @param {number} bin @param {boolean} [isWhole] name its last member too */
function headingOf(side, bin, isWhole) {
    const first = bin * side.binSize, last = Math.min(first + side.binSize, side.count) - 1;
    const heading = side.headings ? side.headings[bin] : String(first);
    if (!isWhole || last === first)
        return heading;
    return side.headings ? `${heading} and ${last - first} more` : `${first}–${last}`;
}

/** @implements {View} */
class Matrix {
    /** @param {MatrixData} data */
    constructor(data) {
        this.name = "Matrix";
        this.data = data;
        this.across = new Zoom(0, binsOf(data.columns), 4);
        this.down = new Zoom(0, binsOf(data.rows), 4);
        /** @type {Map<number, {value: number, colour: string}>} by place, row after row */
        this.cells = new Map();
        for (let i = 0, place = 0; i < data.cells.length; i += 3)
            this.cells.set(place += data.cells[i], {value: data.cells[i + 1], colour: data.colours[data.cells[i + 2]]});
        this.chosen = /** @type {{row: number, column: number} | null} */ (null);
        this.left = data.rows.headings ? 2 * HEADING_ROOM : HEADING_ROOM;
        this.top = 40;
        this.side = 0; // of the plot
    }

    /** @param {number} width */
    layOut(width) {
        this.side = Math.floor(Math.max(Math.min(width - this.left - 2, 0.7 * innerHeight - this.top), 50));
        return this.top + this.side + 2;
    }

    /** @param {number} row @param {number} column @returns {[number, number, number, number]} */
    boxOf(row, column) {
        /** @param {Zoom} zoom @param {number} place */
        const pixel = (zoom, place) => Math.round(clamp((place - zoom.from) / zoom.length, 0, 1) * this.side);
        const x = pixel(this.across, column), y = pixel(this.down, row);
        return [this.left + x, this.top + y, Math.max(pixel(this.across, column + 1) - x, 1),
                Math.max(pixel(this.down, row + 1) - y, 1)];
    }

    /** @param {number} value @param {boolean} [isBrief] */
    textOf(value, isBrief) {
        if (this.data.holdsTimes)
            return timeText(value);
        return value.toLocaleString("en", isBrief ? {notation: "compact", maximumSignificantDigits: 3}
                                                  : {maximumSignificantDigits: 15});
    }

    /** @param {CanvasRenderingContext2D} pen */
    drawHeadings(pen) {
        const {rows, columns} = this.data, {across, down} = this;
        pen.fillStyle = INK;
        drawFitted(pen, `${rows.name} ↓   ${columns.name} →`, this.left, 10, this.side);
        const pitch = columns.headings ? 2 * HEADING_ROOM : HEADING_ROOM;
        let step = roundStep(across.length * pitch / this.side);
        pen.textAlign = "center";
        for (let bin = Math.ceil((across.from - 0.5) / step) * step; bin + 0.5 < across.to; bin += step) {
            const [x, , width] = this.boxOf(0, bin);
            drawFitted(pen, headingOf(columns, bin), x + width / 2, this.top - 9, pitch - 6);
        }
        step = roundStep(down.length * (rows.headings ? 14 : 28) / this.side);
        pen.textAlign = "right";
        for (let bin = Math.ceil((down.from - 0.5) / step) * step; bin + 0.5 < down.to; bin += step) {
            const [, y, , height] = this.boxOf(bin, 0);
            drawFitted(pen, headingOf(rows, bin), this.left - 5, y + height / 2, this.left - 6);
        }
    }

    /** @param {CanvasRenderingContext2D} pen */
    draw(pen) {
        const {across, down} = this;
        pen.textAlign = "center";
        for (const [place, {value, colour}] of this.cells) {
            const row = Math.floor(place / across.whole), column = place % across.whole;
            if (row + 1 <= down.from || row >= down.to || column + 1 <= across.from || column >= across.to)
                continue;
            const [x, y, width, height] = this.boxOf(row, column);
            pen.fillStyle = colour;
            pen.fillRect(x, y, width, height);
            if (width >= 48 && height >= 14) {
                pen.fillStyle = inkOn(colour);
                pen.fillText(this.textOf(value, true), x + width / 2, y + height / 2);
            }
        }
        pen.strokeRect(this.left - 0.5, this.top - 0.5, this.side + 1, this.side + 1);
        pen.lineWidth = 2;
        if (this.chosen)
            pen.strokeRect(...this.boxOf(this.chosen.row, this.chosen.column));
        pen.textAlign = "left";
        this.drawHeadings(pen);
    }

    /** @param {number} factor @param {{x: number, y: number}} [at] */
    zoom(factor, at) {
        this.across.scale(factor, at ? (at.x - this.left) / this.side : 0.5);
        this.down.scale(factor, at ? (at.y - this.top) / this.side : 0.5);
        if (this.chosen && !at) {
            this.across.centre(this.chosen.column + 0.5);
            this.down.centre(this.chosen.row + 0.5);
        }
    }

    /** @param {number} right @param {number} down */
    pan(right, down) {
        this.across.pan(right / this.side);
        this.down.pan(down / this.side);
    }

    /** @param {number} x @param {number} y */
    point(x, y) {
        const right = (x - this.left) / this.side, down = (y - this.top) / this.side;
        this.chosen = Math.min(right, down) < 0 || Math.max(right, down) >= 1 ? null : {
            row: Math.floor(this.down.from + down * this.down.length),
            column: Math.floor(this.across.from + right * this.across.length),
        };
    }

    /** @param {number} right @param {number} down */
    step(right, down) {
        const row = this.chosen ? clamp(this.chosen.row + down, 0, this.down.whole - 1) : Math.floor(this.down.from);
        const column = this.chosen ? clamp(this.chosen.column + right, 0, this.across.whole - 1)
                                   : Math.floor(this.across.from);
        this.chosen = {row, column};
        this.down.reach(row, row + 1);
        this.across.reach(column, column + 1);
    }

    open() {
        this.zoom(4);
    }

    describe() {
        if (!this.chosen)
            return "";
        const {rows, columns, valueName} = this.data, {row, column} = this.chosen;
        const cell = this.cells.get(row * this.across.whole + column);
        return `${rows.name} ${headingOf(rows, row, true)} → ${columns.name} ${headingOf(columns, column, true)}: ` +
               (cell ? `${valueName} ${this.textOf(cell.value)}` : "nothing");
    }
}
