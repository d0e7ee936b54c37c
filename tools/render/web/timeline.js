// Live threads over time, stacked by site, with the limit and the failures.

const CHART = { height: 250, left: 44, right: 8, top: 26, bottom: 24 };
const TICK_PX = 80;
const POINTER_REACH_PX = 4;
// A limit further above the peak than this would flatten the chart, so it is only named.
const LIMIT_MAX_FACTOR = 3;

function drawAxes(svg, x, y, width) {
    const all = x.ticks(Math.max(width / 150, 3)).filter((time) => x(time) < width - TICK_PX / 2);
    const crowded = x(all[1]) - x(all[0]) < TICK_PX;
    const ticks = all.filter((time, i) => !crowded || i % 2 === 0);
    svg.append("g")
        .attr("transform", `translate(0,${y(0)})`)
        .call(d3.axisBottom(x).tickValues(ticks).tickFormat(clockFormat(ticks, x.domain())));
    svg.append("g")
        .attr("transform", `translate(${CHART.left},0)`)
        .call(d3.axisLeft(y)
            .tickValues(y.ticks(5).filter(Number.isInteger))
            .tickFormat(count)
            .tickSize(CHART.left + CHART.right - width));
}

function drawAreas(svg, x, y, { times_us, series }) {
    const layers = d3.stack()
        .keys(series)
        .order(d3.stackOrderReverse)
        .value((time, one, i) => one.live[i])(times_us);
    const area = d3.area()
        .x((point) => x(clockTime(point.data)))
        .y0((point) => y(point[0]))
        .y1((point) => y(point[1]));
    svg.append("g").selectAll("path").data(layers).join("path")
        .attr("class", "area")
        .attr("fill", (layer) => layer.key.site.color)
        .attr("d", area);
}

function drawLimit(svg, x, y, limit) {
    const [left, right] = x.range();
    const threads = plural(limit.threads, "thread");
    const text = limit.name ? `${limit.name}: full at ${threads}` : `The limits allow about ${threads}`;
    const label = svg.append("text").attr("x", left + 4).text(text);
    if (limit.threads > y.domain()[1]) {
        label.attr("y", 12).text(`↑ ${text}`);
        return;
    }
    const top = y(limit.threads);
    label.attr("class", "alarm").attr("y", top - 6);
    svg.append("line").attr("class", "limit")
        .attr("x1", left).attr("x2", right).attr("y1", top).attr("y2", top);
}

function drawFailures(svg, x, y, failures) {
    for (const failure of failures) {
        const [left, right] = [failure.first_us, failure.last_us].map((us) => x(clockTime(us)));
        svg.append("rect").attr("class", "failure")
            .attr("x", left - 1).attr("width", Math.max(right - left, 0) + 2)
            .attr("y", CHART.top).attr("height", y(0) - CHART.top);
        svg.append("path").attr("class", "marker")
            .attr("d", `M${left - 5},${CHART.top - 8}h10l-5,8z`);
    }
    if (failures.length)
        svg.append("text").attr("class", "alarm").attr("text-anchor", "end")
            .attr("x", x.range()[1]).attr("y", 12)
            .text(`▼ ${plural(d3.sum(failures, (failure) => failure.count), "failure")}`);
}

function totalAt(point) {
    return d3.sum(data.timeline.series, (one) => one.live[point]);
}

// The failures that are nearer to this point than to any other.
function failuresAt(point) {
    const { times_us, failures } = data.timeline;
    const nearest = (us) => d3.scan(times_us.map((time_us) => Math.abs(time_us - us)));
    for (const failure of failures) failure.point ??= nearest(failure.first_us);
    return d3.sum(failures, (failure) => (failure.point === point ? failure.count : 0));
}

// The legend gives the counts at one point, so that nothing has to float over the page.
function readOut(point) {
    const { times_us, before_shutdown } = data.timeline;
    const failed = failuresAt(point);
    const last = point === times_us.length - 1;
    const text = `${momentText(times_us[point])}` +
        `${last && before_shutdown ? ", before shutdown" : ""}: ${plural(totalAt(point), "thread")}` +
        `${failed ? `, ${plural(failed, "failure")}` : ""}`;
    d3.select("#moment").text(text);
    d3.select("#chart").attr("aria-valuenow", point).attr("aria-valuetext", text);
    d3.selectAll("#legend b").text((one) => count(one.live[point]));
}

// The highest point within reach, so that a narrow burst can be hit, or else the nearest.
function pointNear(places, place) {
    const distances = places.map((each) => Math.abs(each - place));
    const reach = Math.max(POINTER_REACH_PX, d3.min(distances));
    return d3.range(places.length).filter((point) => distances[point] <= reach)
        .sort((a, b) => totalAt(b) - totalAt(a) || distances[a] - distances[b])[0];
}

function followReader(svg, x, y, times_us) {
    const places = times_us.map((us) => x(clockTime(us)));
    const last = places.length - 1;
    const cursor = svg.append("line").attr("class", "cursor").attr("y1", CHART.top).attr("y2", y(0));
    let current;
    const moveTo = (point) => {
        current = Math.max(0, Math.min(point, last));
        cursor.attr("x1", places[current]).attr("x2", places[current]);
        readOut(current);
    };
    svg.attr("aria-valuemax", last)
        .on("pointerdown pointermove", () => moveTo(pointNear(places, d3.mouse(svg.node())[0])))
        .on("pointerleave", () => d3.event.pointerType === "mouse" && moveTo(last))
        .on("keydown", () => {
            const leap = Math.ceil(last / 10);
            const step = { ArrowLeft: -1, ArrowRight: 1, PageDown: -leap, PageUp: leap, Home: -last, End: last }[d3.event.key];
            if (!step || d3.event.altKey || d3.event.metaKey) return;
            d3.event.preventDefault();
            moveTo(current + step);
        });
    moveTo(last);
}

function drawTimeline(width) {
    const { times_us, limit, failures } = data.timeline;
    const svg = d3.select("#chart").attr("viewBox", [0, 0, width, CHART.height]);
    svg.selectAll("*").remove();
    const peak = d3.max(times_us, (time, point) => totalAt(point));
    const ceiling = limit?.threads <= LIMIT_MAX_FACTOR * peak ? limit.threads : 0;
    const span_us = [...times_us, ...failures.map((failure) => failure.last_us)];
    const x = d3.scaleUtc(d3.extent(span_us, clockTime), [CHART.left, width - CHART.right]);
    const y = d3.scaleLinear([0, 1.08 * Math.max(peak, ceiling, 1)],
        [CHART.height - CHART.bottom, CHART.top]);
    drawAxes(svg, x, y, width);
    drawAreas(svg, x, y, data.timeline);
    drawFailures(svg, x, y, failures);
    if (limit) drawLimit(svg, x, y, limit);
    followReader(svg, x, y, times_us);
}

function showLegend(series) {
    const entries = d3.select("#legend").selectAll("button").data(series).join("button")
        .attr("title", (one) => one.site.label)
        .property("disabled", (one) => !data.sites[one.rank])
        .on("click", (one) => revealSite(one.site));
    entries.append("span").attr("class", "swatch").style("background", (one) => one.site.color);
    entries.append("b");
    const sharesLabel = (one) => series.some((other) => other !== one && other.site.label === one.site.label);
    entries.append("span")
        .text((one) => `${shortFrame(one.site.label)}${sharesLabel(one) && one.site.name ? `, ${one.site.name}` : ""}`);
}

function timelineNotes({ series, sampled_until_us, survivors }) {
    const later = series.filter((one) => one.rank === data.site_count && data.at_failure);
    return [
        survivors && "A dump lists only the threads that are alive, and the chart draws each from its start. " +
            "Threads that had ended are missing, so even a healthy pool can seem to have grown.",
        sampled_until_us && `Before ${momentText(sampled_until_us)} the chart has only samples, ` +
            "which can miss a burst. Export with --since to read the older segments too.",
        later.length && "The rest of the page describes the failure, so it lacks what began after that: " +
            `${later.map((one) => one.label).join(", ")}. Export with --since to see the time after it.`,
    ].filter(Boolean).join(" ");
}

function showTimeline() {
    const { times_us, series, timed } = data.timeline;
    if (!timed || times_us[0] === times_us.at(-1)) {
        d3.select("#timeline").remove();
        return;
    }
    d3.select("#timeline .note").text(timelineNotes(data.timeline));
    showLegend(series);
    drawToFit("#plot", drawTimeline);
}
