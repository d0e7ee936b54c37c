// The flame graph of the stacks that made threads: searched, zoomed, and walked with the keyboard.

const FLAME_ROW_PX = 22;

// `zoom` is the set of the page's stacks that are shown, or null for all.
const flame = { width: 0, zoom: null, stacks: [], total: 0 };

// The labels from the outermost frame to the threads' name.
function flamePath({ frames, built, site }, which) {
    const shown = which === "built" && built.length ? built : frames;
    return shown.length && !site.routine_jvm ? [...frameTexts(shown).reverse(), `[${site.name}]`] : [site.label];
}

function boxText({ kind, labels, count: threads }) {
    if (kind === "fold") return `… ${labels.length} frames`;
    if (kind === "bundle") return `${count(labels.length)} branches: ${labels.slice(0, 9).map(shortFrame).join(", ")}`;
    if (kind !== "root") return shortFrame(labels[0]);
    const all = plural(flame.total, "thread");
    return threads === flame.total ? `all: ${all}` : `${count(threads)} of ${all}`;
}

function boxDetails(box) {
    const { kind, labels, count: threads } = box;
    if (kind === "root") return boxText(box);
    const share = `${plural(threads, "thread")}, ${d3.format(".1%")(threads / flame.total)} of all`;
    if (kind === "bundle") return `${share}: ${plural(labels.length, "small branch", "es")}, from ${labels[0]}`;
    return `${share}: ${kind === "fold" ? `${labels.length} frames, from ` : ""}${labels[0]}`;
}

function showDetails(box) {
    d3.select("#frame").text(box ? boxDetails(box) : "");
}

function focusBox(wanted) {
    d3.selectAll("#flame button")
        .attr("tabindex", (box) => (box === wanted ? 0 : -1))
        .filter((box) => box === wanted).node().focus({ preventScroll: d3.event.type === "click" });
    showDetails(wanted);
}

function moveInFlame(from, boxes) {
    const row = boxes.filter((box) => box.row === from.row).sort((a, b) => a.left - b.left);
    const neighbours = {
        ArrowUp: from.parent,
        ArrowDown: boxes.find((box) => box.parent === from),
        ArrowLeft: row[row.indexOf(from) - 1],
        ArrowRight: row[row.indexOf(from) + 1],
    };
    if (!(d3.event.key in neighbours) || d3.event.altKey || d3.event.metaKey) return;
    d3.event.preventDefault();
    focusBox(neighbours[d3.event.key] ?? from);
}

// A fold opens. Any other box is zoomed to, and one that is above the present zoom widens it.
function chooseBox({ kind, depth, stacks }) {
    const path = stacks[0]?.path.slice(0, depth + 1);
    if (kind === "fold") d3.select("#unfold").property("checked", true);
    else if (kind === "root") flame.zoom = null;
    else if (kind === "bundle") flame.zoom = new Set(stacks);
    else flame.zoom = new Set(flame.stacks.filter((stack) => path.every((label, i) => stack.path[i] === label)));
    const boxes = drawFlame();
    focusBox(boxes.findLast((box) => box.depth <= depth && box.count === boxes[0].count) ?? boxes[0]);
}

function drawFlame() {
    const sought = soughtIn("#stacks [type=search]");
    const found = (label) => sought && has(label, sought);
    const unfold = d3.select("#unfold").property("checked");
    const shown = flame.stacks.filter((stack) =>
        (flame.zoom?.has(stack) ?? true) && (!sought || stack.path.some(found)));
    const boxes = layOutFlame(shown, flame.width, (label) => unfold || found(label));
    const percent = (threads) => `${(100 * threads) / boxes[0].count}%`;
    d3.select("#flame").text("")
        .style("height", `${(d3.max(boxes, (box) => box.row) + 1) * FLAME_ROW_PX}px`)
        .selectAll("button").data(boxes).join("button")
        .attr("class", (box) => box.kind ?? (box.owner ? "own" : frameClass(box.labels[0])))
        .classed("found", (box) => box.labels.some(found))
        .attr("tabindex", (box) => (box.parent ? -1 : 0))
        .attr("title", boxDetails)
        .style("background", (box) => box.owner?.color)
        .style("left", (box) => (box.parent ? percent(box.left) : 0))
        .style("width", (box) => (box.parent ? percent(box.count) : "100%"))
        .style("top", (box) => `${box.row * FLAME_ROW_PX}px`)
        .text(boxText)
        .on("click", chooseBox)
        .on("keydown", (box) => moveInFlame(box, boxes))
        .on("mouseenter", showDetails);
    d3.select("#reset").property("disabled", !flame.zoom && !sought && !unfold);
    showDetails(null);
    return boxes;
}

function resetFlame() {
    flame.zoom = null;
    d3.select("#stacks [type=search]").property("value", "");
    d3.select("#unfold").property("checked", false);
    focusBox(drawFlame()[0]);
}

function chooseStacks() {
    const [measure, which] = ["#measure", "#which"].map((id) => d3.select(id).property("value"));
    flame.stacks = data.stacks.filter((stack) => stack[measure] > 0)
        .map((stack) => ({ site: stack.site, count: stack[measure], path: flamePath(stack, which) }));
    flame.total = countOf(flame.stacks);
    flame.zoom = null;
}

function showFlame() {
    if (!data.stacks.some((stack) => stack.frames.length)) {
        d3.select("#stacks").remove();
        return;
    }
    d3.select("#which").property("hidden", !data.stacks.some((stack) => stack.built.length));
    d3.selectAll("#stacks select").on("change.choose", chooseStacks).on("change.draw", drawFlame);
    d3.select("#unfold").on("change", drawFlame);
    d3.select("#stacks [type=search]").on("input", () => {
        flame.zoom = null;
        drawFlame();
    });
    d3.select("#reset").on("click", resetFlame);
    d3.select("#stacks").on("keydown", () => d3.event.key === "Escape" && resetFlame());
    if (data.sites.every((site) => site.routine_jvm || !site.live)) d3.select("#measure").property("value", "created");
    chooseStacks();
    drawToFit("#flame", (width) => {
        flame.width = width;
        drawFlame();
    });
}
