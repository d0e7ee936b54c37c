// Live threads over time, stacked by site, with the limit and the failures.

const CHART = { height: 280, left: 52, right: 40, top: 26, bottom: 26 };
// A limit further above the peak than this would flatten the chart, so it is only named.
const LIMIT_MAX_FACTOR = 3;

function drawAxes(svg, x, y, width) {
    const [first, last] = x.domain();
    svg.append("g")
        .attr("transform", `translate(0,${y(0)})`)
        .call(d3.axisBottom(x).ticks(width / 140).tickFormat(clockFormat(last - first)));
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
    const text = limit.name ? `${limit.name}: full at ${threads}` : `The nearest limit allows about ${threads}`;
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

function followPointer(svg, x, y, { times_us, series }) {
    const cursor = svg.append("line").attr("class", "cursor")
        .attr("y1", CHART.top).attr("y2", CHART.top);
    svg.on("mousemove", () => {
        const [pointer] = d3.mouse(svg.node());
        const i = d3.scan(times_us.map((us) => Math.abs(x(clockTime(us)) - pointer)));
        const time = clockTime(times_us[i]);
        const total = d3.sum(series, (one) => one.live[i]);
        cursor.attr("x1", x(time)).attr("x2", x(time)).attr("y2", y(0));
        showTip([
            { text: `${dateFormat(time)}: ${plural(total, "thread")}` },
            ...series.filter((one) => one.live[i]).map(({ site, live }) => ({
                color: site.color,
                text: `${count(live[i])} ${shortFrame(site.label)}`,
            })),
        ]);
    });
    svg.on("mouseleave", () => {
        cursor.attr("y2", CHART.top);
        hideTip();
    });
}

function drawTimeline() {
    const { times_us, series, limit, failures } = data.timeline;
    const svg = d3.select("#chart").attr("height", CHART.height);
    svg.selectAll("*").remove();
    const { width } = svg.node().getBoundingClientRect();
    const peak = d3.max(times_us, (time, i) => d3.sum(series, (one) => one.live[i]));
    const ceiling = limit?.threads <= LIMIT_MAX_FACTOR * peak ? limit.threads : 0;
    const x = d3.scaleUtc(d3.extent(times_us, clockTime), [CHART.left, width - CHART.right]);
    const y = d3.scaleLinear([0, 1.08 * Math.max(peak, ceiling, 1)],
        [CHART.height - CHART.bottom, CHART.top]);
    drawAxes(svg, x, y, width);
    drawAreas(svg, x, y, data.timeline);
    drawFailures(svg, x, y, failures);
    if (limit) drawLimit(svg, x, y, limit);
    followPointer(svg, x, y, data.timeline);
}

// The latest failures may come less than a step after the last point. Carry that point on to them.
function reachLastFailure({ times_us, series, failures }) {
    const last_us = d3.max(failures, (failure) => failure.last_us);
    if (!(last_us > d3.max(times_us))) return;
    times_us.push(last_us);
    for (const { live } of series) live.push(live[live.length - 1]);
}

function showTimeline() {
    reachLastFailure(data.timeline);
    d3.select("#zone").text(`Times are in ${data.zone.name}`);
    const entries = d3.select("#legend").selectAll("button")
        .data(data.timeline.series.map((one) => one.site)).join("button")
        .attr("title", (site) => site.label)
        .on("click", revealSite);
    addSwatch(entries);
    entries.append("span").text((site) => shortFrame(site.label));
    drawTimeline();
    window.addEventListener("resize", drawTimeline);
}
