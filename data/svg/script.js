// Zoom, search and details for an ncflame SVG. All that it knows comes from attributes.
// Frames are in depth-first order, so the frames on top of one follow it directly.
(function () {
    "use strict";

    const MATCH_COLOR = "rgb(230,0,230)";
    const LABEL_INDENT = 3;
    const LEAST_LABEL = 3;

    /**
     * @typedef {{node: SVGElement, start: number, end: number}} Part
     * @typedef {{group: SVGElement, label: SVGElement, parts: Part[], title: string, name: string,
     *            forms: string[], fill: string, row: number, last: number, start: number,
     *            end: number, self: ?number, omitted: number, matched: boolean}} Frame
     */

    const page = document.documentElement;
    const holder = document.getElementById("frames");
    const details = document.getElementById("details");
    const matchedLine = document.getElementById("matched");
    const unzoom = document.getElementById("unzoom");
    const margin = Number(holder.dataset.margin);
    const letter = Number(holder.dataset.letter);
    const whole = Number(holder.dataset.whole);
    const width = page.viewBox.baseVal.width - 2 * margin;
    const frames = readFrames();
    const indexOfGroup = new Map(frames.map((frame, index) => [frame.group, index]));

    let zoomed = 0;
    let pattern = holder.dataset.search || "";
    let ignoreCase = false;
    // The file's own search also saw the frames that are too narrow to be in it.
    let exactReport = matchedLine.textContent;

    /** A title is "name (figures)", and both the name and the count's name may hold " (".
     * @param {string} title
     * @returns {string} */
    function nameIn(title) {
        const pieces = title.split(" (");
        const inCountName = (" " + holder.dataset.countname).split(" (").length - 1;
        return pieces.slice(0, -1 - inCountName * Number(holder.dataset.amounts)).join(" (");
    }

    /** @param {SVGElement} group
     * @param {number} index
     * @returns {Frame} */
    function readFrame(group, index) {
        const parts = Array.from(group.getElementsByTagName("rect"), (node) => {
            const [start, end] = node.dataset.at.split(" ").map(Number);
            return { node, start, end };
        });
        const data = parts[0].node.dataset;
        const label = group.lastElementChild;
        const title = group.firstElementChild.textContent;
        const name = nameIn(title);
        return {
            group, label, parts, title, name,
            forms: [name].concat(label.dataset.short ? label.dataset.short.split(";") : []),
            fill: data.fill || parts[0].node.getAttribute("fill"),
            row: Number(parts[0].node.getAttribute("y")),
            last: index,
            start: parts[0].start,
            end: parts[0].end,
            self: data.self === undefined ? null : Number(data.self),
            omitted: Number(data.omitted || 0),
            matched: data.fill !== undefined,
        };
    }

    /** Also finds, for each frame, the last one that stands on it.
     * @returns {Frame[]} */
    function readFrames() {
        const all = Array.from(holder.children, readFrame);
        const base = all[0].row;
        const open = [];
        all.forEach((frame, index) => {
            frame.row = Math.abs(frame.row - base);
            while (open.length && open[open.length - 1].row >= frame.row) {
                open.pop().last = index - 1;
            }
            open.push(frame);
        });
        open.forEach((frame) => { frame.last = all.length - 1; });
        return all;
    }

    /** @param {string[]} forms from the longest to the shortest
     * @param {number} room in letters
     * @returns {string} */
    function fit(forms, room) {
        if (room < LEAST_LABEL) {
            return "";
        }
        const fitting = forms.find((form) => form.length <= room);
        const letters = Array.from(forms[forms.length - 1]);
        return fitting !== undefined ? fitting : letters.slice(0, room - 1).join("") + "…";
    }

    /** @param {Frame} frame
     * @param {function(number): number} xOf */
    function place(frame, xOf) {
        for (const part of frame.parts) {
            part.node.setAttribute("x", xOf(part.start).toFixed(2));
            part.node.setAttribute("width", (xOf(part.end) - xOf(part.start)).toFixed(2));
        }
        const room = (xOf(frame.end) - xOf(frame.start) - LABEL_INDENT) / letter;
        frame.label.setAttribute("x", (xOf(frame.start) + LABEL_INDENT).toFixed(2));
        frame.label.textContent = fit(frame.forms, Math.floor(room));
    }

    /** @param {number} index of the frame that is to fill the width */
    function zoom(index) {
        zoomed = index;
        const { start, last } = frames[index];
        const span = index ? frames[index].end - start : Number(holder.dataset.span);
        const xOf = (size) => margin + width * Math.min(Math.max((size - start) / span, 0), 1);
        frames.forEach((frame, at) => {
            const isCaller = at < index && frame.last >= index;
            const isShown = isCaller || (at >= index && at <= last);
            frame.group.classList.toggle("hidden", !isShown);
            frame.group.classList.toggle("caller", isCaller);
            if (isShown) {
                place(frame, xOf);
            }
        });
        unzoom.textContent = index ? "Reset zoom" : "";
        reportMatches();
    }

    /** Nested matches count once.
     * @param {number} top
     * @returns {{matched: number, unseen: number}} sizes at and beyond that frame */
    function measure(top) {
        const sums = { matched: 0, unseen: 0 };
        for (let at = top; at <= frames[top].last; at++) {
            const frame = frames[at];
            if (frame.matched && frame.self === null) {
                sums.matched += frame.end - frame.start;
                at = frame.last;
            } else {
                sums.matched += frame.matched ? frame.self : 0;
                sums.unseen += frame.omitted;
            }
        }
        return sums;
    }

    /** @param {number} part
     * @param {number} of
     * @returns {string} */
    function percent(part, of) {
        return (of ? (100 * part) / of : 0).toFixed(2) + "%";
    }

    function reportMatches() {
        if (!pattern || (exactReport && !zoomed)) {
            matchedLine.textContent = exactReport;
            return;
        }
        const all = measure(0);
        const base = frames[zoomed];
        const size = base.end - base.start;
        const part = measure(zoomed);
        const partial = Number(holder.dataset.span) < whole;
        let text = frames[0].self === null ? "Matched: " : "Matched self: ";
        if (zoomed || partial) {
            text += percent(part.matched, size) + " of zoom, " + percent(all.matched, whole) + " of all";
        } else {
            text += percent(all.matched, whole);
        }
        text += " for /" + pattern + "/";
        if (part.unseen >= size * 0.00005) {
            text += "; another " + percent(part.unseen, size) + " is too narrow to be in this file";
        }
        matchedLine.textContent = text;
    }

    /** @param {string} text a regular expression, or nothing to end the search */
    function search(text) {
        let expression = null;
        try {
            expression = text ? new RegExp(text, ignoreCase ? "i" : "") : null;
        } catch (error) {
            matchedLine.textContent = error.message;
            return;
        }
        pattern = text;
        exactReport = "";
        frames.forEach((frame, at) => {
            const isRoot = at === 0 && frame.name === "all";
            frame.matched = expression !== null && !isRoot && expression.test(frame.name);
            frame.parts[0].node.setAttribute("fill", frame.matched ? MATCH_COLOR : frame.fill);
        });
        showButtons();
        reportMatches();
    }

    function askForSearch() {
        const text = window.prompt("Search for a regular expression (empty to clear)", pattern);
        if (text !== null) {
            search(text);
        }
    }

    function toggleCase() {
        ignoreCase = !ignoreCase;
        search(pattern);
    }

    /** @param {string} id
     * @param {function(): void} action
     * @returns {SVGElement} */
    function addButton(id, action) {
        const button = document.createElementNS(page.namespaceURI, "tspan");
        button.id = id;
        button.classList.add("button");
        button.setAttribute("dx", 2 * letter);
        button.addEventListener("click", action);
        return document.getElementById("buttons").appendChild(button);
    }

    const searchButton = addButton("search", () => (pattern ? search("") : askForSearch()));
    const caseButton = addButton("ignorecase", toggleCase);

    function showButtons() {
        searchButton.textContent = pattern ? "Reset search" : "Search";
        caseButton.textContent = ignoreCase ? "Case ignored" : "Ignore case";
        caseButton.classList.toggle("on", ignoreCase);
    }

    /** @param {Event} event
     * @returns {number|undefined} the index of the frame that it happened on */
    function frameOf(event) {
        return indexOfGroup.get(event.target.closest("g"));
    }

    holder.addEventListener("click", (event) => zoom(frameOf(event) || 0));
    holder.addEventListener("mouseover", (event) => {
        const frame = frames[frameOf(event) || 0];
        const before = holder.dataset.nametype + " ";
        const figures = frame.title.slice(frame.name.length);
        const room = Math.floor(width / letter) - before.length - figures.length;
        details.textContent = before + fit(frame.forms, room) + figures;
    });
    holder.addEventListener("mouseout", () => { details.textContent = ""; });
    unzoom.addEventListener("click", () => zoom(0));
    window.addEventListener("keydown", (event) => {
        const key = (event.ctrlKey || event.metaKey ? "^" : "") + event.key.toLowerCase();
        const actions = { "^f": askForSearch, "f3": askForSearch, "/": askForSearch,
                          "^i": toggleCase, "escape": () => zoom(0) };
        if (Object.keys(actions).includes(key)) {
            event.preventDefault();
            actions[key]();
        }
    });
    showButtons();
})();
