// The data, and what every part of the page needs to show it. Names come from the traced program:
// they reach the page only through d3's text() and attr(), never as markup.
"use strict";

const SERIES_COLORS = ["#5b9bd5", "#6cc08b", "#b08fd8", "#e8c352", "#62c4c8", "#e29ac0", "#a9b96a", "#c79f7e"];
const CULPRIT_COLOR = "#f0835d";
const OTHER_COLOR = "#c3c9d3";
const JVM_COLOR = "#939cab";

// The JSON has escapes for characters that are invisible or reorder text. They stay escapes, as in
// the text report.
function keepEscapes(json) {
    return json.replace(/\\(u003c|["\\])|\\/g, (escape, harmless) => (harmless ? escape : "\\\\"));
}

// Threads are many, so each comes as an array.
function readThread([rank, name, tid, java_id, parent_tid, start_us, end_us, state]) {
    return { rank, name, tid, java_id, parent_tid, start_us, end_us, state };
}

// The JSON report, and what render/html.c adds to it. Stacks, threads and series get their sites.
function readData() {
    const data = JSON.parse(keepEscapes(document.getElementById("data").textContent));
    for (const site of data.sites)
        Object.assign(site, { stacks: [], threads: [], color: site.routine_jvm ? JVM_COLOR : OTHER_COLOR });
    data.culprit = data.sites[data.verdict.site];
    for (const stack of data.stacks) {
        stack.site = data.sites[stack.rank] ?? { label: "other stacks", color: OTHER_COLOR, stacks: [] };
        stack.site.stacks.push(stack);
    }
    for (const thread of data.threads.map(readThread)) data.sites[thread.rank].threads.push(thread);
    data.timeline.series.forEach((series, i) => {
        series.site = data.sites[series.rank] ?? { label: series.label };
        series.site.color = series.rank !== null ? SERIES_COLORS[i] : series.jvm ? JVM_COLOR : OTHER_COLOR;
    });
    if (data.culprit) data.culprit.color = CULPRIT_COLOR;
    return data;
}

const data = readData();

const count = d3.format(",d");
// Some dumps do not say when they were taken. Times then count from the JVM's start.
const DATED = data.process.start_unix_us > 0;

function plural(number, noun, ending = "s") {
    return `${count(number)} ${noun}${number === 1 ? "" : ending}`;
}

function bytes(number) {
    const power = Math.floor(Math.log2(Math.max(number, 1)) / 10);
    const unit = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"][power];
    return `${d3.format(",.3~r")(number / 1024 ** power)} ${unit}`;
}

// A time in the trace, shifted so that d3's UTC functions show it in the zone of the export.
function clockTime(us) {
    if (!DATED) return new Date(us / 1000);
    return new Date((data.zone.start_unix_us + us) / 1000 + data.zone.east_seconds * 1000);
}

function momentText(us, clock = "%H:%M:%S") {
    const time = clockTime(us);
    if (DATED) return `${d3.utcFormat(`%Y-%m-%d ${clock}`)(time)} ${data.zone.name}`;
    return `${Math.floor(time / 86400e3)}d ${d3.utcFormat(clock)(time)} into the run`;
}

// As precise as the ticks need, and with the day if they span one.
function clockFormat(ticks, [first, last]) {
    if (ticks.some((time) => time % 1000)) return d3.utcFormat("%H:%M:%S.%L");
    if (ticks.some((time) => time % 60e3)) return d3.utcFormat("%H:%M:%S");
    if (last - first < 86400e3) return d3.utcFormat("%H:%M");
    return d3.utcFormat(`${DATED ? "%b %-d" : "day %-j"}${ticks.some((time) => time % 86400e3) ? " %H:%M" : ""}`);
}

function frameTexts(indexes) {
    return indexes.map((index) => data.frames[index]);
}

// "com.shop.Cart.save(Cart.java:88)" becomes "Cart.save:88", and `threads named "a-*"` just "a-*".
function shortFrame(frame) {
    return frame.replace(/^(?:[\w$]+\.)*([\w$]+\.[\w$<>]+)\([^():]*(:\d+)?\)$/, "$1$2")
        .replace(/^threads named /, "");
}

function frameClass(frame) {
    return /^(javax?|jdk|sun|com\.sun)\.|\(lib(jvm|jli|c|pthread)[-.]/.test(frame) ? "runtime" : null;
}

// Adds a square of the colour of each datum that has one.
function addSwatch(selection) {
    selection.filter((datum) => datum.color).append("span")
        .attr("class", "swatch")
        .style("background", (datum) => datum.color);
}

// Sets the text so that a frame too long for its line breaks between names, and is still copied whole.
function setBreakable(selection, text) {
    for (const part of text.split(/(?<=[\w>])(?=\(|\.[A-Za-z<](?![\w]*:\d))/))
        selection.node().append(part, document.createElement("wbr"));
}

// What is typed in a search field, as `has` takes it.
function soughtIn(selector) {
    return d3.select(selector).property("value").trim().toLowerCase();
}

function has(text, sought) {
    return text.toLowerCase().includes(sought);
}

// The charts are drawn for the width that they have. On paper that is not known in advance.
function drawToFit(selector, draw) {
    const PAPER_PX = 700;
    const element = document.querySelector(selector);
    let drawn;
    const redraw = (width) => width !== drawn && draw((drawn = width));
    const fitScreen = () => matchMedia("print").matches || redraw(element.clientWidth);
    addEventListener("resize", fitScreen);
    addEventListener("afterprint", fitScreen);
    addEventListener("beforeprint", () => redraw(PAPER_PX));
    redraw(element.clientWidth);
}
