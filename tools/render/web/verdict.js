// The top of the page: the process, the conclusion in the report's own words, and the limits.

const SHOWN_LIMITS = 4;
const SHOWN_HOLDERS = 5;

function showProcess() {
    const { program, pid, host } = data.process;
    d3.select("#process").text(data.run);
    document.title = `threadtrace: ${program || "process"}${pid ? ` ${pid}` : ""}${host && ` on ${host}`}`;
}

function amountIn(unit) {
    return unit === "bytes" ? bytes : count;
}

// What the text report says below its conclusion.
function evidence() {
    const { limit, unit, ruled_out } = data.verdict;
    const holders = data.holders.slice(0, SHOWN_HOLDERS)
        .map(({ label, amount }) => `${label}: ${amountIn(unit)(amount)}`);
    const full = data.verdict.max > 0 && limit !== "none";
    return [
        { heading: "Held by", text: full && holders.length > 1 && holders.join("; ") },
        { heading: "Ruled out", text: data.at_failure && ruled_out.join(", ") },
        ...data.notes.map((text) => ({ heading: "Note", text })),
    ].filter(({ text }) => text);
}

// Commands stand between backquotes.
function showFindings() {
    const list = d3.select("#findings");
    for (const { heading, text } of [...data.verdict.findings, ...evidence()]) {
        list.append("dt").text(heading);
        const line = list.append("dd");
        text.split(/`([^`]+)`/).forEach((part, i) => line.append(i % 2 ? "code" : "span").call(setBreakable, part));
    }
}

function addFigure(value, caption) {
    const figure = d3.select("#figures").append("div");
    figure.append("b").text(value);
    figure.append("small").text(caption);
    return figure;
}

function addGauge({ limit, used, max, unit, where }) {
    const amount = amountIn(unit);
    const share = Math.min(used / max, 1) || 0;
    addFigure(`${amount(used)} of ${amount(max)}`, limit)
        .attr("class", `gauge ${share >= 0.95 ? "bad" : share >= 0.8 ? "warn" : "good"}`)
        .attr("title", where)
        .append("div").attr("class", "bar")
        .append("div").style("width", `${100 * share}%`);
}

function showFigures() {
    const moment = data.at_failure ? "at the failure" : data.timeline.before_shutdown ? "after shutdown" : "threads";
    addFigure(count(data.live), `live ${moment}`);
    if (data.peak_live > data.live) addFigure(count(data.peak_live), "at the peak");
    const whole = !data.timeline.survivors; // a dump knows neither of these
    if (whole) addFigure(count(d3.sum(data.stacks, (stack) => stack.created)), "created");
    if (whole || data.failures) addFigure(count(data.failures), "failed");
    data.limits.slice(0, SHOWN_LIMITS).forEach(addGauge);
}

function mood() {
    const { limit, cause } = data.verdict;
    if (data.failures || limit !== "none") return "bad";
    if (!data.sites.length) return "blank";
    if (cause !== "none") return "warn";
    return data.cut ? "blank" : "good";
}

function showVerdict() {
    showProcess();
    d3.select("#verdict").attr("class", mood()).select("h1").text(data.verdict.headline);
    d3.select("#cut").property("hidden", !data.cut).text(data.cut);
    showFindings();
    showFigures();
}
