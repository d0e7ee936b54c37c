// What a row of the table opens to: the site's pools, its stacks, and its threads.

const STACKS_EACH_SITE = 50;
const THREADS_AT_ONCE = 200;

const threadTime = (us) => momentText(us, "%H:%M:%S.%L");
const THREAD_COLUMNS = {
    Name: (thread) => thread.name,
    Tid: (thread) => thread.tid,
    "Java id": (thread) => thread.java_id || "",
    Parent: (thread) => thread.parent_tid || "",
    Started: (thread) => (thread.start_us === null ? "before the trace" : threadTime(thread.start_us)),
    Ended: (thread) => (thread.end_us === null ? "" : threadTime(thread.end_us)),
    "Sampled state": (thread) => thread.state,
};

function addFacts(cell, site) {
    const bounded = site.pool_max && site.pool_max < 2 ** 31 - 1;
    const facts = [
        site.pool_class &&
            `Workers of ${site.pool_class}${bounded ? `, at most ${plural(site.pool_max, "thread")} a pool` : ""}.`,
        site.pools_built && !data.timeline.survivors &&
            `Pools: ${count(site.pools_built)} built, ${count(site.pools_closed)} closed, ${count(site.pools)} open.`,
        site.loaders > 1 && `The line runs under ${count(site.loaders)} class loaders.`,
        site.stack_size && `Each thread reserves ${bytes(site.stack_size)} of stack.`,
        site.activity?.idle && `${count(site.activity.idle)} of ${count(site.activity.sampled)} sampled are idle.`,
    ];
    cell.append("p").text(facts.filter(Boolean).join(" "));
}

function addStack(cell, site, title, frames, open) {
    const details = cell.append("details").property("open", open);
    details.append("summary").text(title);
    const lines = details.append("div").attr("class", "stack");
    const isLine = (frame) => site.label.endsWith(frame) || frame === data.verdict.culprit;
    let started = false;
    for (const frame of frameTexts(frames)) {
        const starts = frame.startsWith("java.lang.Thread.start0(");
        if (starts && started) lines.append("i").text("in a thread that was started by");
        started ||= starts;
        lines.append("div").attr("class", isLine(frame) ? "own" : frameClass(frame)).text(frame);
    }
}

// The site's different stacks of one sort, `built` or `frames`, of which the largest is open.
function addStacks(cell, site, sort, title, open) {
    const stacks = d3.nest().key((stack) => stack[sort].join())
        .entries(site.stacks.filter((stack) => stack[sort].length))
        .map(({ values }) => ({
            frames: values[0][sort],
            live: d3.sum(values, (stack) => stack.live),
            created: d3.sum(values, (stack) => stack.created),
        }))
        .sort((a, b) => b.live - a.live || b.created - a.created);
    const fallback = sort === "built" ? site.built_frames : site.frames; // if none fitted on the page
    if (!stacks.length && fallback?.length) addStack(cell, site, title, fallback, open);
    stacks.slice(0, STACKS_EACH_SITE).forEach(({ frames, live, created }, i) =>
        addStack(cell, site, `${title} (${count(live)} live of ${plural(created, "thread")})`, frames, open && !i));
    if (stacks.length > STACKS_EACH_SITE)
        cell.append("p").attr("class", "note")
            .text(`And ${plural(stacks.length - STACKS_EACH_SITE, "smaller stack")}.`);
}

// Those that are sought come first.
function listThreads(place, { threads, live, created }, sought) {
    const all = Math.max(live, created);
    const listed = [...threads].sort((a, b) => has(b.name, sought) - has(a.name, sought)).slice(0, THREADS_AT_ONCE);
    place.text("").append("h3").text(listed.length < all
        ? `${count(listed.length)} of ${plural(all, "thread")}; threadtrace threads lists them all`
        : plural(listed.length, "thread"));
    if (!listed.length) return;
    const list = place.append("div").attr("class", "scroller").attr("tabindex", 0).append("table");
    list.append("tr").selectAll("th").data(Object.keys(THREAD_COLUMNS)).join("th").text(String);
    list.selectAll(".thread").data(listed).join("tr").attr("class", "thread")
        .selectAll("td").data((thread) => Object.values(THREAD_COLUMNS).map((value) => value(thread)))
        .join("td").text((value) => value);
}

function fillDetail(cell, site, sought) {
    addFacts(cell, site);
    addStacks(cell, site, "built", "Pools built at", true);
    addStacks(cell, site, "frames", "Threads started at", !site.built_frames);
    const { sampled, alike, doing, frames } = site.activity ?? {};
    if (frames?.length)
        addStack(cell, site, `${count(alike)} of ${count(sampled)} sampled are ${doing} at`, frames, true);
    cell.append("div").attr("class", "threads").call(listThreads, site, sought);
}
