// The flame graph of creation stacks. Only the boxes that are wide enough to see are ever made.

const FLAME_ROW_PX = 20;
const FLAME_MAX_BOXES = 2500;
const FLAME_MIN_SHARE = 0.002;
const FLAME_LABEL_SHARE = 0.025;
const FLAME_WINDOW_ROWS = 26;

// The labels from the outermost frame to the threads' name.
function flamePath({ frames, site }) {
    if (!frames.length) return ["all", site.label];
    return ["all", ...frameTexts(frames).reverse(), `[${site.name}]`];
}

// The stacks that go on below `depth`, in groups that share a label there, largest first.
function flameGroups(stacks, depth, measure) {
    return d3.nest()
        .key((stack) => stack.path[depth])
        .entries(stacks.filter((stack) => depth < stack.path.length))
        .map(({ key, values }) => ({
            label: key,
            stacks: values,
            count: d3.sum(values, (stack) => stack[measure]),
        }))
        .sort((a, b) => b.count - a.count);
}

function flameBoxes(shown, measure) {
    const total = d3.sum(shown, (stack) => stack[measure]);
    const boxes = [];
    const parents = [{ stacks: shown, depth: -1, left: 0 }];
    while (parents.length) {
        let { stacks, depth, left } = parents.pop();
        for (const group of flameGroups(stacks, depth + 1, measure)) {
            const box = { ...group, depth: depth + 1, left, share: group.count / total };
            if (box.share < FLAME_MIN_SHARE) break;
            boxes.push(box);
            parents.push(box);
            left += box.share;
        }
    }
    return boxes.sort((a, b) => b.count - a.count || a.depth - b.depth).slice(0, FLAME_MAX_BOXES);
}

// The site whose own line, or whose threads' name, the box shows.
function flameOwner(box) {
    const { site, path } = box.stacks[0];
    return box.label === site.label || box.depth === path.length - 1 ? site : null;
}

function flameText(box, total) {
    if (!box.depth) return `all: ${plural(total, "thread")}`;
    return box.share < FLAME_LABEL_SHARE ? "" : shortFrame(box.label);
}

// The window is as tall as the stacks that can be read, and shows where the widest one ends.
function frameFlame(boxes) {
    const rows = (some) => d3.max(some, (box) => box.depth + 1) ?? 0;
    const shown = Math.min(rows(boxes.filter((box) => box.share >= FLAME_LABEL_SHARE)), FLAME_WINDOW_ROWS);
    const widestRows = boxes.find(flameOwner)?.stacks[0].path.length ?? 0;
    d3.select("#flame").style("height", `${rows(boxes) * FLAME_ROW_PX}px`);
    d3.select("#flame-window")
        .style("height", `${shown * FLAME_ROW_PX}px`)
        .property("scrollTop", (widestRows - shown) * FLAME_ROW_PX);
}

function drawFlame(measure, zoom = []) {
    const all = data.stacks.filter((stack) => stack[measure] > 0);
    const total = d3.sum(all, (stack) => stack[measure]);
    const within = (path) => (stack) => path.every((label, depth) => stack.path[depth] === label);
    const boxes = flameBoxes(all.filter(within(zoom)), measure);
    const flame = d3.select("#flame");
    flame.selectAll("div").remove();
    flame.selectAll("div").data(boxes).join("div")
        .attr("class", (box) => (flameOwner(box) ? "own" : frameClass(box.label)))
        .style("background", (box) => flameOwner(box)?.color)
        .style("left", (box) => `${100 * box.left}%`)
        .style("width", (box) => `${100 * box.share}%`)
        .style("top", (box) => `${box.depth * FLAME_ROW_PX}px`)
        .text((box) => flameText(box, total))
        .on("click", (box) => drawFlame(measure, box.stacks[0].path.slice(0, box.depth + 1)))
        .on("mousemove", (box) => showTip([
            { text: box.label },
            { text: `${plural(box.count, "thread")}, ${d3.format(".1%")(box.count / total)}` },
        ]))
        .on("mouseleave", hideTip);
    frameFlame(boxes);
}

function showFlame() {
    for (const stack of data.stacks) stack.path = flamePath(stack);
    d3.selectAll("#stacks input").on("change", () => drawFlame(d3.event.target.value));
    drawFlame(d3.select("#stacks input:checked").property("value"));
}
