// Something to record: indexes the words of a folder's files, for so many seconds.
"use strict";
const crypto = require("crypto");
const fs = require("fs");
const path = require("path");
const util = require("util");
const zlib = require("zlib");

/** @param {string} folder @returns {string[]} */
function listFiles(folder) {
    return fs.readdirSync(folder, {withFileTypes: true}).flatMap((entry) => {
        const name = path.join(folder, entry.name);
        return entry.isDirectory() ? listFiles(name) : name.endsWith(".c") ? [name] : [];
    });
}

/** @param {string} file @returns {number} */
function index(file) {
    const text = fs.readFileSync(file, "utf8");
    const counts = new Map();
    for (const [word] of text.matchAll(/\w+/g))
        counts.set(word, (counts.get(word) || 0) + 1);
    const ranked = [...counts].sort((a, b) => b[1] - a[1] || a[0].localeCompare(b[0]));
    const report = util.inspect(JSON.parse(JSON.stringify(ranked)), {depth: 4});
    return zlib.gzipSync(report).length + crypto.createHash("sha256").update(text).digest()[0];
}

const end = Date.now() + Number(process.argv[2]) * 1000;
let sum = 0;
while (Date.now() < end)
    sum += listFiles(process.argv[3]).reduce((total, file) => total + index(file), 0);
console.log(sum);
