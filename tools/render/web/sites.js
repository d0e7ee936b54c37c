// The table of sites: sorted by any column, searched, and opened row by row.

const ROWS_AT_ONCE = 50;

const unlessZero = (format) => (number) => (number ? format(number) : "");
// A column with a `format` holds numbers, and sorts largest first. One that no site fills is left out.
const SITE_COLUMNS = [
    { title: "Site", key: "label" },
    { title: "Trend and rule", key: "trend", below: "rule" },
    { title: "Live", key: "live", format: count },
    { title: "Created", key: "created", format: count, unknown: data.timeline.survivors },
    { title: "Pools open", key: "pools", format: unlessZero(count) },
    { title: "Pools closed", key: "pools_closed", format: unlessZero(count) },
    { title: "Growth", key: "growth_per_minute", format: (rate, site) => (rate > 0 ? `+${site.growth}` : "") },
    { title: "Stacks reserved", key: "reserved_bytes", format: unlessZero(bytes) },
    { title: "Stacks resident", key: "resident_bytes", format: unlessZero(bytes) },
].filter(({ key, unknown }) => !unknown && (key === "live" || data.sites.some((site) => site[key])));

// Until a column is chosen, the largest sites come first and the JVM's own last.
const table = { column: null, descending: true, rows: ROWS_AT_ONCE };

const soughtSite = () => soughtIn("#sites input");

function unlistedLive(site) {
    return site.live - site.listed_live;
}

// Whether a thread that the page does not hold could have this name, to judge by its site's pattern.
function mayHaveThread(site, sought) {
    return unlistedLive(site) && /\d/.test(sought) && has(site.name, sought.replace(/\d+/g, "*"));
}

function matchingSites(sought) {
    const frameMatches = data.frames.map((frame) => has(frame, sought));
    const stacksOf = (site) => [site.frames, site.built_frames, site.activity?.frames,
        ...site.stacks.flatMap(({ frames, built }) => [frames, built])];
    return data.sites.filter((site) =>
        has(site.label, sought) || has(site.name, sought) || mayHaveThread(site, sought) ||
        site.threads.some((thread) => has(thread.name, sought)) ||
        stacksOf(site).some((frames) => frames?.some((index) => frameMatches[index])));
}

function warnOfPartialSearch(sought) {
    const searched = d3.sum(data.sites, (site) => site.live - unlistedLive(site));
    d3.select("#partial").text(sought && searched < data.live
        ? `This search is partial: the page holds the names of ${count(searched)} of the ` +
          `${count(data.live)} live threads, and knows the others only by their pattern. ` +
          "threadtrace threads lists every thread."
        : "");
}

// Each site has a tbody of its own, which keeps an open row as it is while the table changes.
function toggleSite(body, site) {
    site.open = !site.open;
    body.select("button").attr("aria-expanded", site.open);
    body.select(".detail").remove();
    if (site.open)
        body.append("tr").attr("class", "detail")
            .append("td").attr("colspan", SITE_COLUMNS.length).call(fillDetail, site, soughtSite());
}

function bodyOf(site) {
    if (site.body) return site.body.node();
    site.body = d3.create("tbody").datum(site);
    const row = site.body.append("tr").attr("class", "site")
        .on("click", () => getSelection().isCollapsed && toggleSite(site.body, site));
    const first = row.append("td").append("div");
    first.append("button").attr("aria-expanded", false).attr("aria-label", `Details of ${site.label}`);
    addSwatch(first);
    const names = first.append("div");
    names.append("span").attr("class", "label").classed("culprit", site === data.culprit).call(setBreakable, site.label);
    if (!site.routine_jvm && !site.label.includes(`"${site.name}"`)) names.append("small").text(site.name);
    for (const { title, key, format, below } of SITE_COLUMNS.slice(1)) {
        const cell = row.append("td").attr("class", format ? "number" : "word").attr("data-title", title)
            .text(format ? format(site[key], site) : site[key]);
        if (site[below]) cell.append("small").text(` ${site[below]}`);
    }
    return site.body.node();
}

function drawSites() {
    const { column, descending, rows } = table;
    const order = descending ? d3.descending : d3.ascending;
    const sought = soughtSite();
    const sites = matchingSites(sought).sort((a, b) =>
        (column ? order(a[column.key] ?? "", b[column.key] ?? "") : a.routine_jvm - b.routine_jvm));
    d3.selectAll("#sites thead th")
        .attr("aria-sort", (each) => (each !== column ? null : descending ? "descending" : "ascending"));
    d3.selectAll("#sites > table > tbody").remove();
    d3.select("#sites > table").node().append(...sites.slice(0, rows).map(bodyOf));
    d3.select("#site-count").text(
        `${sought && `${count(sites.length)} of `}${plural(data.sites.length, "site")}` +
        `${data.at_failure ? ", as at the failure" : ""}${sites.length > rows ? `; the first ${count(rows)} are shown` : ""}`);
    d3.select("#more").property("hidden", sites.length <= rows);
    warnOfPartialSearch(sought);
}

function searchSites() {
    table.rows = ROWS_AT_ONCE;
    drawSites();
    for (const site of data.sites.filter((each) => each.open))
        site.body.select(".threads").call(listThreads, site, soughtSite());
}

// For the chart's legend.
function revealSite(site) {
    d3.select("#sites input").property("value", "");
    searchSites();
    while (!bodyOf(site).isConnected) {
        table.rows *= 2;
        drawSites();
    }
    if (!site.open) toggleSite(site.body, site);
    site.body.select("button").node().focus();
    site.body.node().scrollIntoView();
}

function showSites() {
    d3.select("#sites thead tr").selectAll("th").data(SITE_COLUMNS).join("th")
        .classed("number", (column) => column.format)
        .on("click", (column) => {
            table.descending = column === table.column ? !table.descending : Boolean(column.format);
            table.column = column;
            drawSites();
        })
        .append("button").text((column) => column.title);
    d3.select("#sites input").on("input", searchSites);
    d3.select("#more").on("click", () => {
        table.rows *= 2;
        drawSites();
    });
    const leftOut = data.site_count - data.sites.length;
    if (leftOut)
        d3.select("#sites-left-out").text(
            `${plural(leftOut, "smaller site")} did not fit on this page; threadtrace report --json has them all.`);
    drawSites();
}
