// The table of sites: sorted by any column, searched, and opened to a site's stacks and threads.

const ROWS_AT_ONCE = 100;
const STACKS_EACH_SITE = 50;

// A column with a `format` holds numbers, and sorts largest first.
const SITE_COLUMNS = [
    { title: "Site", key: "label" },
    { title: "Trend", key: "trend" },
    { title: "Live", key: "live", format: count },
    { title: "Created", key: "created", format: count },
    { title: "Pools", key: "pools", format: (pools) => (pools ? count(pools) : "") },
    { title: "Per minute", key: "growth_per_minute", format: (rate) => (rate ? d3.format("+,.3~r")(rate) : "") },
    { title: "Stack", key: "stack_size", format: (size) => (size ? bytes(size) : "") },
    { title: "Resident", key: "resident_bytes", format: (size) => (size ? bytes(size) : "") },
];

const threadTime = (us) => d3.utcFormat("%Y-%m-%d %H:%M:%S.%L")(clockTime(us));
const THREAD_COLUMNS = {
    Name: (thread) => thread.name,
    Tid: (thread) => thread.tid,
    "Java id": (thread) => thread.java_id || "",
    Parent: (thread) => thread.parent_tid || "",
    Started: (thread) => (thread.start_us === null ? "before the trace" : threadTime(thread.start_us)),
    Ended: (thread) => (thread.end_us === null ? "" : threadTime(thread.end_us)),
    "Sampled state": (thread) => thread.state,
};

const table = { column: SITE_COLUMNS[2], descending: true, search: "", rows: ROWS_AT_ONCE };

function matches(text) {
    return text.toLowerCase().includes(table.search);
}

function matchingSites() {
    const frameMatches = data.frames.map(matches);
    return data.sites.filter((site) =>
        matches(site.label) || matches(site.name) ||
        site.threads.some((thread) => matches(thread.name)) ||
        [site, ...site.stacks].some(({ frames }) => frames.some((index) => frameMatches[index])));
}

function addStack(cell, site, title, frames, open) {
    const details = cell.append("details").property("open", open);
    details.append("summary").text(title);
    details.append("div").attr("class", "stack")
        .selectAll("div").data(frameTexts(frames)).join("div")
        .attr("class", (frame) => (frame === site.label ? "own" : frameClass(frame)))
        .text((frame) => frame);
}

// The site's own frames begin with its largest stack, and may go on into its parents' stacks.
function addStacks(cell, site) {
    const stacks = site.stacks.filter((stack) => stack.frames.length)
        .sort((a, b) => b.live - a.live || b.created - a.created);
    const main = stacks.find((stack) => stack.frames.every((frame, i) => frame === site.frames[i]));
    const title = (stack) => `Created at (${count(stack.live)} live of ${count(stack.created)})`;
    if (site.frames.length) addStack(cell, site, main ? title(main) : "Created at", site.frames, true);
    const others = stacks.filter((stack) => stack !== main);
    for (const stack of others.slice(0, STACKS_EACH_SITE))
        addStack(cell, site, title(stack), stack.frames, false);
    if (others.length > STACKS_EACH_SITE)
        cell.append("p").attr("class", "note")
            .text(`And ${plural(others.length - STACKS_EACH_SITE, "smaller stack")}.`);
}

function addActivity(cell, site) {
    const { sampled, idle, alike, doing, frames } = site.activity;
    if (frames.length)
        addStack(cell, site, `${count(alike)} of ${count(sampled)} sampled are ${doing} at`, frames, true);
    if (idle) cell.append("h3").text(`${count(idle)} of ${count(sampled)} sampled are idle`);
}

function addThreads(cell, { threads, live, created }) {
    const all = Math.max(live, created);
    cell.append("h3").text(threads.length < all
        ? `${count(threads.length)} of ${plural(all, "thread")}; threadtrace threads lists them all`
        : plural(threads.length, "thread"));
    if (!threads.length) return;
    const list = cell.append("div").attr("class", "scroller").append("table");
    list.append("tr").selectAll("th").data(Object.keys(THREAD_COLUMNS)).join("th").text(String);
    const soughtFirst = [...threads].sort((a, b) => matches(b.name) - matches(a.name));
    list.selectAll(".thread").data(soughtFirst).join("tr").attr("class", "thread")
        .selectAll("td").data((thread) => Object.values(THREAD_COLUMNS).map((value) => value(thread)))
        .join("td").text((value) => value);
}

function toggleSite(row, site) {
    const opening = row.getAttribute("aria-expanded") !== "true";
    row.setAttribute("aria-expanded", opening);
    if (!opening) {
        row.nextSibling.remove();
        return;
    }
    const detail = d3.create("tr").attr("class", "detail");
    const cell = detail.append("td").attr("colspan", SITE_COLUMNS.length);
    if (site.pool_class) {
        const bounded = site.pool_max && site.pool_max < 2 ** 31 - 1;
        const bound = bounded ? `, at most ${plural(site.pool_max, "thread")} a pool` : "";
        cell.append("h3").text(`Workers of ${site.pool_class}${bound}`);
    }
    addStacks(cell, site);
    if (site.activity) addActivity(cell, site);
    addThreads(cell, site);
    row.after(detail.node());
}

function fillRows(rows) {
    const first = rows.append("td").call(addSwatch);
    first.append("span").classed("culprit", (site) => site === data.culprit).text((site) => site.label);
    first.append("small").text((site) => site.name);
    for (const { key, format } of SITE_COLUMNS.slice(1))
        rows.append("td").attr("class", format ? "number" : "word")
            .text((site) => (format ? format(site[key]) : site[key]));
}

function drawSites() {
    const { column, descending } = table;
    const order = descending ? d3.descending : d3.ascending;
    const sites = matchingSites().sort((a, b) => order(a[column.key] ?? 0, b[column.key] ?? 0));
    d3.selectAll("#sites thead th")
        .attr("aria-sort", (each) => (each !== column ? null : descending ? "descending" : "ascending"));
    d3.select("#sites tbody").text("")
        .selectAll("tr").data(sites.slice(0, table.rows)).join("tr")
        .attr("class", "site").attr("tabindex", 0).attr("aria-expanded", false)
        .on("click keypress", (site) => toggleSite(d3.event.currentTarget, site))
        .call(fillRows);
    d3.select("#site-count").text(
        `${table.search && `${count(sites.length)} of `}${plural(data.sites.length, "site")}. Click one to open it.`);
    d3.select("#more").property("hidden", sites.length <= table.rows);
}

function changeTable(change) {
    Object.assign(table, { rows: ROWS_AT_ONCE }, change);
    drawSites();
}

// For the chart's legend.
function revealSite(site) {
    d3.select("#sites input").property("value", "");
    changeTable({ column: SITE_COLUMNS[2], descending: true, search: "",
        rows: Math.max(ROWS_AT_ONCE, data.sites.indexOf(site) + 1) });
    const row = d3.selectAll("#sites .site").filter((each) => each === site).node();
    if (row) toggleSite(row, site);
    (row ?? d3.select("#sites").node()).scrollIntoView();
}

function showSites() {
    d3.select("#sites thead tr").selectAll("th").data(SITE_COLUMNS).join("th")
        .classed("number", (column) => column.format)
        .on("click", (column) => changeTable({
            column,
            descending: column === table.column ? !table.descending : Boolean(column.format),
        }))
        .append("button").text((column) => column.title);
    d3.select("#sites input")
        .on("input", () => changeTable({ search: d3.event.target.value.trim().toLowerCase() }));
    d3.select("#more").on("click", () => changeTable({ rows: 2 * table.rows }));
    const leftOut = data.site_count - data.sites.length;
    if (leftOut)
        d3.select("#sites-left-out").text(
            `${plural(leftOut, "smaller site")} did not fit on this page; threadtrace report --json has them all.`);
    drawSites();
}
