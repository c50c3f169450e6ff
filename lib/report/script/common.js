// The files of this folder are joined into one script, which lets a report be explored. The page
// is whole without it. Text from the run is only ever drawn, or written as text nodes.
"use strict";

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 */
function element(tag, properties = {}, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
}

/** @param {ParentNode} parent @param {string} selector */
function all(parent, selector) {
    return /** @type {HTMLElement[]} */ (Array.from(parent.querySelectorAll(selector)));
}

/** The row of controls above a table or a picture.
 * @param {HTMLElement[]} controls */
function tools(...controls) {
    return element("div", {className: "tools"}, ...controls);
}

/** @param {string} label @param {() => void} onclick */
function button(label, onclick) {
    return element("button", {onclick}, label);
}

/** @typedef {((text: string) => boolean) | null} Matcher It is null while the box is empty. */

/** @param {string} label @param {(matches: Matcher) => void} search */
function searchBox(label, search) {
    const box = element("input", {type: "search", placeholder: label, ariaLabel: label});
    box.addEventListener("input", () => {
        const wanted = box.value.toLowerCase();
        search(wanted ? text => text.toLowerCase().includes(wanted) : null);
    });
    return box;
}

/** Makes an element take the focus, and these keys. An arrow with Shift is "Shift+ArrowUp".
 * @param {HTMLElement} node @param {string} help @param {Record<string, () => void>} actions */
function takeKeys(node, help, actions) {
    node.tabIndex = 0;
    node.setAttribute("role", "application");
    node.setAttribute("aria-label", help);
    node.addEventListener("keydown", event => {
        const shift = event.shiftKey && event.key.startsWith("Arrow") ? "Shift+" : "";
        const action = actions[shift + event.key];
        if (!action || event.ctrlKey || event.metaKey || event.altKey)
            return;
        event.preventDefault();
        action();
    });
}

/** What pf-report has left in an element for the script.
 * @param {HTMLElement} node */
function dataOf(node) {
    return JSON.parse(all(node, "script")[0].textContent || "");
}

/** Decodes base 64 that holds varints of seven bits a byte.
 * @param {string} text */
function numbersIn(text) {
    const bytes = atob(text), numbers = [];
    for (let i = 0, number = 0, weight = 1; i < bytes.length; i++) {
        const byte = bytes.charCodeAt(i);
        number += (byte & 127) * weight;
        weight *= 128;
        if (byte < 128) {
            numbers.push(number);
            number = 0;
            weight = 1;
        }
    }
    return numbers;
}

/** @param {number} value @param {number} least @param {number} most */
function clamp(value, least, most) {
    return Math.max(least, Math.min(value, most));
}

/** The first of 1, 2, 5, 10, 20... that reaches `least`.
 * @param {number} least */
function roundStep(least) {
    const decade = 10 ** Math.floor(Math.log10(Math.max(least, 1)));
    return decade * ([1, 2, 5].find(factor => least <= factor * decade) || 10);
}

/** To three digits, or as finely as `step`, if that is given.
 * @param {number} ns @param {number} [step] @param {number} [like] a time whose unit it takes */
function timeText(ns, step, like = ns) {
    const power = clamp(Math.floor(Math.log10(Math.abs(like)) / 3), 0, 3), unit = 1000 ** power;
    const decimals = step ? Math.ceil(Math.log10(unit / step) - 1e-9)
                          : 2 - Math.floor(Math.log10(Math.abs(ns) / unit || 1));
    return `${(ns / unit).toFixed(clamp(decimals, 0, 3 * power))} ${["ns", "us", "ms", "s"][power]}`;
}

/** @param {number} count @param {string} noun */
function counted(count, noun) {
    return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}
