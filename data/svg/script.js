// Zoom, search and details for an ncflame SVG. All that it knows comes from attributes.
// Frames are in depth-first order, so the frames on top of one follow it directly.
(function () {
    "use strict";

    const UNLIT = "rgb(226,226,226)";
    const MATCH = "rgb(230,0,230)";
    const UNLIT_MATCH = "rgb(245,190,245)";
    const LABEL_INDENT = 3;
    const NOTE_INDENT = 7;
    const LEAST_LABEL = 3;

    /**
     * @typedef {{node: SVGElement, start: number, end: number, fill: string}} Part
     * @typedef {{group: SVGElement, label: SVGElement, note: ?SVGElement, parts: Part[],
     *            title: string, name: string, forms: string[], folded: string[], row: number,
     *            last: number, start: number, end: number, self: ?number, omitted: number,
     *            matched: boolean, ownMatched: boolean, inZoom: boolean}} Frame
     */

    const page = document.documentElement;
    const holder = document.getElementById("frames");
    const details = document.getElementById("details");
    const matchedLine = document.getElementById("matched");
    const unzoom = document.getElementById("unzoom");
    const margin = Number(holder.dataset.margin);
    const fontSize = Number(page.getAttribute("font-size"));
    const whole = Number(holder.dataset.whole);
    const width = page.viewBox.baseVal.width - 2 * margin;
    const canvas = document.createElementNS("http://www.w3.org/1999/xhtml", "canvas");
    const ruler = canvas.getContext("2d");
    ruler.font = fontSize + "px " + getComputedStyle(page).fontFamily;
    const frames = readFrames();
    const indexOfGroup = new Map(frames.map((frame, index) => [frame.group, index]));

    // Only where thin towers go on beyond the page.
    const leastRows = Number(holder.dataset.rows || 0);
    const rowHeight = Number(holder.dataset.rowHeight);
    const firstHeight = page.viewBox.baseVal.height;

    let zoomed = 0;
    let pattern = holder.dataset.search || "";
    let ignoreCase = "caseless" in holder.dataset;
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
            return { node, start, end, fill: node.dataset.fill || node.getAttribute("fill") };
        });
        const data = parts[0].node.dataset;
        const [label, note] = group.getElementsByTagName("text");
        const title = group.firstElementChild.textContent;
        const name = nameIn(title);
        return {
            group, label, parts, title, name,
            note: note || null,
            forms: [name].concat(label.dataset.short ? label.dataset.short.split(";") : []),
            folded: data.folded ? data.folded.split(";") : [],
            row: Number(parts[0].node.getAttribute("y")),
            last: index,
            start: parts[0].start,
            end: parts[0].end,
            self: data.self === undefined ? null : Number(data.self),
            omitted: Number(data.omitted || 0),
            matched: data.fill !== undefined,
            ownMatched: data.fill !== undefined,
            inZoom: true,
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

    /** @param {string} text
     * @returns {number} pixels */
    function widthOf(text) {
        return ruler.measureText(text).width;
    }

    /** @param {string[]} forms from the longest to the shortest
     * @param {number} room in pixels
     * @returns {string} the first that fits, or else the last cut to fit */
    function fit(forms, room) {
        if (room < fontSize / 2) {
            return "";
        }
        const fitting = forms.find((form) => widthOf(form) <= room);
        if (fitting !== undefined) {
            return fitting;
        }
        const letters = Array.from(forms[forms.length - 1]);
        const cut = (count) => letters.slice(0, count).join("") + "…";
        let [fits, tooMany] = [0, letters.length];
        while (tooMany - fits > 1) {
            const count = Math.floor((fits + tooMany) / 2);
            [fits, tooMany] = widthOf(cut(count)) <= room ? [count, tooMany] : [fits, count];
        }
        return fits + 1 < LEAST_LABEL ? "" : cut(fits);
    }

    /** Shows the note if the label leaves room for it.
     * @param {Frame} frame
     * @param {number} left of the label
     * @param {number} right of the frame */
    function placeNote(frame, left, right) {
        const label = frame.label.textContent;
        const note = frame.label.dataset.note;
        if (frame.note) {
            frame.note.remove();
            frame.note = null;
        }
        const room = right - NOTE_INDENT - left - fontSize / 2;
        if (label && note && widthOf(label + note) <= room) {
            frame.note = frame.group.appendChild(frame.label.cloneNode(false));
            frame.note.classList.add("note");
            frame.note.setAttribute("text-anchor", "end");
            frame.note.setAttribute("x", (right - NOTE_INDENT).toFixed(2));
            frame.note.textContent = note;
        }
    }

    /** @param {Frame} frame
     * @param {function(number): number} xOf */
    function place(frame, xOf) {
        for (const part of frame.parts) {
            part.node.setAttribute("x", xOf(part.start).toFixed(2));
            part.node.setAttribute("width", (xOf(part.end) - xOf(part.start)).toFixed(2));
        }
        const [left, right] = [xOf(frame.start) + LABEL_INDENT, xOf(frame.end)];
        frame.label.setAttribute("x", left.toFixed(2));
        const mark = frame.label.dataset.mark || "";
        const room = right - left - 1 - (mark ? widthOf(mark) : 0);
        frame.label.textContent = room < 0 ? "" : mark + fit(frame.forms, room);
        placeNote(frame, left, right);
    }

    /** Moves all that is under the frames, and a flame graph's frames too, which stand on it.
     * @param {number} extra pixels that the page gets */
    function grow(extra) {
        const move = "translate(0 " + extra + ")";
        for (let node = details; node !== holder; node = node.nextElementSibling) {
            node.setAttribute("transform", move);
        }
        const yOf = (frame) => Number(frame.parts[0].node.getAttribute("y"));
        const rises = yOf(frames[1]) < yOf(frames[0]);
        const step = firstHeight + extra - page.viewBox.baseVal.height;
        page.viewBox.baseVal.height += step;
        page.setAttribute("height", firstHeight + extra);
        if (rises) {
            holder.setAttribute("transform", move);
            window.scrollBy(0, step);
        }
    }

    /** Shows the frames of the zoom, on a page as tall as those that can be seen or that match. */
    function showRows() {
        const counts = (frame) => frame.inZoom && (frame.matched ||
            Number(frame.parts[0].node.getAttribute("width")) >= Number(holder.dataset.seen));
        let limit = Infinity;
        if (leastRows) {
            limit = frames.filter(counts).reduce(
                (most, frame) => Math.max(most, frame.row + 2 * rowHeight), leastRows * rowHeight);
            grow(limit - leastRows * rowHeight);
        }
        for (const frame of frames) {
            frame.group.classList.toggle("hidden", !frame.inZoom || frame.row >= limit);
        }
    }

    /** @param {number} index of the frame that is to fill the width */
    function zoom(index) {
        zoomed = index;
        const { start, last } = frames[index];
        const span = index ? frames[index].end - start : Number(holder.dataset.span);
        const shareOf = (size) => (span ? Math.min(Math.max((size - start) / span, 0), 1) : 0);
        // Edges are rounded, never widths, so that neighbours meet.
        const xOf = (size) => Math.round(100 * (margin + width * shareOf(size))) / 100;
        frames.forEach((frame, at) => {
            const isCaller = at < index && frame.last >= index;
            frame.inZoom = isCaller || (at >= index && at <= last);
            frame.group.classList.toggle("caller", isCaller);
            if (frame.inZoom) {
                place(frame, xOf);
            }
        });
        showRows();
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
                sums.matched += frame.ownMatched ? frame.self : 0;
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

    /** A line in the heading has no room to wrap, so its letters shrink instead.
     * @param {string} text */
    function report(text) {
        matchedLine.textContent = text;
        matchedLine.setAttribute("font-size", fontSize * Math.min(width / widthOf(text), 1));
    }

    function reportMatches() {
        if (!pattern || (exactReport && !zoomed)) {
            report(exactReport);
            return;
        }
        const base = frames[zoomed];
        const size = zoomed ? base.end - base.start : Number(holder.dataset.span);
        const part = measure(zoomed);
        let text = frames[0].self === null ? "Matched: " : "Matched self: ";
        text += percent(part.matched, size);
        if ("zoomed" in holder.dataset) {
            text += " of zoom"; // What lies outside it is not in the file.
        } else if (zoomed) {
            text += " of zoom, " + percent(measure(0).matched, whole) + " of all";
        }
        text += " for /" + pattern + "/";
        if (part.unseen > size * 0.00005) {
            text += "; another " + percent(part.unseen, size) + " is too narrow to be in this file";
        }
        report(text);
    }

    /** @param {Frame} frame
     * @param {function(string): boolean} matches */
    function mark(frame, matches) {
        frame.ownMatched = matches(frame.name);
        frame.matched = frame.ownMatched || frame.folded.some(matches);
        for (const part of frame.parts) {
            const lit = part.fill === UNLIT ? UNLIT_MATCH : MATCH;
            part.node.setAttribute("fill", frame.matched ? lit : part.fill);
        }
    }

    /** @param {string} text a regular expression, or nothing to end the search */
    function search(text) {
        let expression = null;
        try {
            expression = new RegExp(text, ignoreCase ? "i" : "");
        } catch (error) {
            report(error.message);
            return;
        }
        pattern = text;
        exactReport = "";
        frames.forEach((frame, at) => {
            const isRoot = at === 0 && frame.name === "all";
            mark(frame, (name) => text !== "" && !isRoot && expression.test(name));
        });
        showRows();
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
        showButtons();
        search(pattern);
    }

    /** @param {string} id
     * @param {function(): void} action
     * @returns {SVGElement} */
    function addButton(id, action) {
        const button = document.createElementNS(page.namespaceURI, "tspan");
        button.id = id;
        button.classList.add("button");
        button.addEventListener("click", action);
        return document.getElementById("buttons").appendChild(button);
    }

    const searchButton = addButton("search", () => (pattern ? search("") : askForSearch()));
    document.getElementById("buttons").append("\u00a0\u00a0\u00a0");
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
        const chain = frame.folded.length ? [frame.folded.concat(frame.name).join(" › ")] : [];
        const room = Math.max(width - widthOf(before + figures), width / 3);
        details.textContent = before + fit(chain.concat(frame.forms), room) + figures;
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
