// A canvas that zooms and pans, by pointer and by keys. The timeline and the matrix are its views.

/** The part of an axis that is shown. */
class Zoom {
    /** @param {number} start @param {number} end @param {number} least the shortest to show */
    constructor(start, end, least) {
        this.start = this.from = start;
        this.whole = this.length = end - start;
        this.least = Math.min(least, this.whole);
    }

    get to() {
        return this.from + this.length;
    }

    /** @param {number} from @param {number} length */
    show(from, length) {
        this.length = clamp(length, this.least, this.whole);
        this.from = clamp(from + (length - this.length) / 2, this.start, this.start + this.whole - this.length);
    }

    /** @param {number} factor @param {number} share the place that stays, from 0 to 1 */
    scale(factor, share) {
        const length = clamp(this.length / factor, this.least, this.whole);
        this.show(this.from + (this.length - length) * clamp(share, 0, 1), length);
    }

    /** @param {number} share */
    pan(share) {
        this.show(this.from + share * this.length, this.length);
    }

    /** @param {number} place */
    centre(place) {
        this.show(place - this.length / 2, this.length);
    }

    /** Pans to a stretch that is out of sight.
     * @param {number} start @param {number} end */
    reach(start, end) {
        if (end <= this.from || start >= this.to)
            this.centre((start + end) / 2);
    }
}

/**
 * Places and distances are in pixels.
 * @typedef {object} View
 * @property {string} name
 * @property {(width: number) => number} layOut gives the height, of which the frame shows a part
 * @property {(pen: CanvasRenderingContext2D, height: number) => void} draw
 * @property {(factor: number, at?: {x: number, y: number}) => void} zoom by default at what is chosen
 * @property {(right: number, down: number) => void} pan
 * @property {(x: number, y: number) => void} point chooses what is there
 * @property {(right: number, down: number) => void} step chooses a neighbour
 * @property {() => void} open zooms to what is chosen
 * @property {(x: number) => void} [click]
 * @property {() => string} describe what is chosen
 */

const INK = "#1a1a1a", FAINT_INK = "#595959", RULE = "#d9d9d9", TINT = "#f3f3f3";

/** @param {string} ground such as #a0b1c2 */
function inkOn(ground) {
    const [red, green, blue] = [1, 3, 5].map(at => parseInt(ground.slice(at, at + 2), 16));
    return 0.299 * red + 0.587 * green + 0.114 * blue > 135 ? INK : "white";
}

/** Draws as much of a text as fits, without its middle.
 * @param {CanvasRenderingContext2D} pen @param {string} text
 * @param {number} x @param {number} y @param {number} room */
function drawFitted(pen, text, x, y, room) {
    const width = pen.measureText(text).width, half = Math.floor(text.length * room / width / 2) - 1;
    if (width <= room)
        pen.fillText(text, x, y);
    else if (half >= 2)
        pen.fillText(`${text.slice(0, half)}…${text.slice(-half)}`, x, y, room);
}

/** @param {HTMLCanvasElement} canvas @param {View} view @param {() => void} redraw */
function takePointer(canvas, view, redraw) {
    let dragged = -1; // pixels since the button went down
    let last = {x: 0, y: 0};
    /** @param {MouseEvent} event */
    const placeOf = event => ({x: event.offsetX, y: event.offsetY});
    canvas.onpointerdown = event => {
        canvas.setPointerCapture(event.pointerId);
        dragged = 0;
        last = placeOf(event);
        view.point(last.x, last.y);
        redraw();
    };
    canvas.onpointermove = event => {
        const at = placeOf(event);
        if (dragged >= 0) {
            view.pan(last.x - at.x, last.y - at.y);
            dragged += Math.hypot(last.x - at.x, last.y - at.y);
        } else {
            view.point(at.x, at.y);
        }
        last = at;
        redraw();
    };
    canvas.onpointerup = canvas.onpointercancel = event => {
        if (event.type === "pointerup" && dragged >= 0 && dragged < 4 && view.click)
            view.click(last.x);
        dragged = -1;
        redraw();
    };
    canvas.ondblclick = () => {
        view.open();
        redraw();
    };
    // The wheel alone scrolls the page. A pinch comes as the wheel with Ctrl.
    canvas.addEventListener("wheel", event => {
        const isSideways = Math.abs(event.deltaX) > Math.abs(event.deltaY);
        if (event.ctrlKey || event.metaKey)
            view.zoom(2 ** clamp(-event.deltaY / 50, -1, 1), placeOf(event));
        else if (isSideways)
            view.pan(event.deltaX, 0);
        else
            return;
        event.preventDefault();
        redraw();
    }, {passive: false});
}

/** Puts the view in front of the figure's picture, which stays for print.
 * @param {HTMLElement} figure @param {(frame: HTMLElement) => View} viewIn */
function explore(figure, viewIn) {
    const HELP = "Drag to pan; Ctrl and the wheel, or a double click, zoom. Arrow keys choose, " +
                 "Enter zooms to the choice, + and − zoom, Shift and arrows pan, and Escape shows all.";
    const canvas = element("canvas"), content = element("div", {}, canvas);
    const frame = element("div", {className: "frame"}, content), view = viewIn(frame);
    const pointed = element("output", {className: "pointed"});
    const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    let isDue = false;

    function draw() {
        const width = frame.clientWidth, total = view.layOut(width);
        content.style.height = `${total}px`;
        const height = Math.min(total, frame.clientHeight);
        canvas.style.cssText = `width: ${width}px; height: ${height}px`;
        canvas.width = width * devicePixelRatio;
        canvas.height = height * devicePixelRatio;
        pen.scale(devicePixelRatio, devicePixelRatio);
        pen.font = "12px system-ui, sans-serif";
        pen.textBaseline = "middle";
        view.draw(pen, height);
        isDue = false;
    }

    function redraw() {
        pointed.textContent = view.describe();
        if (!isDue)
            requestAnimationFrame(draw);
        isDue = true;
    }

    /** @param {() => void} act */
    const acting = act => () => {
        act();
        redraw();
    };
    /** @type {Record<string, () => void>} */
    const keys = {
        "+": acting(() => view.zoom(2)),
        "=": acting(() => view.zoom(2)),
        "-": acting(() => view.zoom(0.5)),
        Escape: acting(() => view.zoom(0)),
        Enter: acting(() => view.open()),
        " ": acting(() => view.click && view.click(0)),
    };
    for (const [side, [right, down]] of Object.entries({Left: [-1, 0], Right: [1, 0], Up: [0, -1], Down: [0, 1]})) {
        keys[`Arrow${side}`] = acting(() => view.step(right, down));
        keys[`Shift+Arrow${side}`] = acting(() => view.pan(100 * right, 100 * down));
    }
    takeKeys(frame, `${view.name}. ${HELP}`, keys);
    takePointer(canvas, view, redraw);
    frame.onscroll = redraw;
    const controls = tools(button("Zoom in", keys["+"]), button("Zoom out", keys["-"]),
                           button("Show all", keys.Escape));
    figure.prepend(element("div", {className: "explorer"}, controls, frame, pointed,
                           element("p", {className: "remark"}, HELP)));
    new ResizeObserver(redraw).observe(frame);
    draw();
}
