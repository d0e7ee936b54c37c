// Lays out the flame graph. Every box is meant to be read: a long run of frames with no branch is
// folded into one box, and neighbours that would be slivers are bundled into one.

const SLIVER_PX = 56;
const BUNDLE_PX = 170;
const LEAST_FOLDED = 2;

// A stack here has a `path` of labels from the outermost frame, a `count` and its `site`.
function countOf(stacks) {
    return d3.sum(stacks, (stack) => stack.count);
}

// The stacks that go on to `depth`, in groups that share a label there, largest first.
function groupsAt(stacks, depth) {
    return d3.nest()
        .key((stack) => stack.path[depth])
        .entries(stacks.filter((stack) => depth < stack.path.length))
        .map(({ key, values }) => ({ labels: [key], depth, stacks: values, count: countOf(values) }))
        .sort((a, b) => b.count - a.count);
}

// Whether a site's own line, or its threads' name, is at this depth.
function isLineAt(stacks, depth) {
    return stacks.some(({ site, path }) => site.label.endsWith(path[depth]) || depth === path.length - 1);
}

// One line may start several kinds of threads, each a site of its own. It then has no one owner.
function ownerAt(stacks, depth) {
    const { site } = stacks[0];
    return isLineAt(stacks, depth) && stacks.every((stack) => stack.site === site) ? site : null;
}

// A bundle is narrower than the graph, so zooming into one always brings its members closer.
function bundleSlivers(groups, threadsPerPx, width) {
    const wide = groups.filter((group) => group.count >= SLIVER_PX * threadsPerPx);
    const full = Math.min(BUNDLE_PX, width / 3) * threadsPerPx;
    const bundles = [];
    for (const group of groups.slice(wide.length)) {
        const bundle = bundles.at(-1);
        if (bundle?.count < full) {
            bundle.kind = "bundle";
            bundle.labels.push(...group.labels);
            bundle.stacks.push(...group.stacks);
            bundle.count += group.count;
        } else {
            bundles.push(group);
        }
    }
    return [...wide, ...bundles];
}

// The boxes from a group's frame down to where its stacks part. The first and the last stay, and so
// do a site's line, its caller, and whatever `keep` asks for.
function foldedRun(group, keep) {
    const { stacks, depth: first } = group;
    const { path } = stacks[0];
    let end = first + 1;
    while (end < path.length && stacks.every((stack) => stack.path[end] === path[end])) end++;
    const stays = (depth) => depth === first || depth === end - 1 || keep(path[depth]) ||
        isLineAt(stacks, depth) || (depth + 2 < path.length && isLineAt(stacks, depth + 1));
    const boxes = [];
    for (let depth = first; depth < end;) {
        let next = depth;
        while (!stays(next)) next++;
        const folded = next - depth >= LEAST_FOLDED;
        const labels = path.slice(depth, folded ? next : depth + 1);
        const owner = folded ? null : ownerAt(stacks, depth);
        boxes.push({ ...group, labels, depth, owner, kind: folded ? "fold" : null });
        depth += labels.length;
    }
    return boxes;
}

// The boxes, the root first. Each has a `row`, a `parent`, and `left` and `count` in threads.
function layOutFlame(stacks, width, keep) {
    const root = { kind: "root", labels: [], depth: -1, stacks, count: countOf(stacks), row: 0, left: 0 };
    const threadsPerPx = root.count / width;
    const boxes = [root];
    const branching = [root];
    for (const above of branching) {
        let { left } = above;
        for (const group of bundleSlivers(groupsAt(above.stacks, above.depth + 1), threadsPerPx, width)) {
            const legible = !group.kind && group.count >= SLIVER_PX * threadsPerPx;
            if (!group.kind) group.owner = ownerAt(group.stacks, group.depth);
            let parent = above;
            for (const box of legible ? foldedRun(group, keep) : [group])
                boxes.push((parent = Object.assign(box, { parent, left, row: parent.row + 1 })));
            if (legible) branching.push(parent);
            left += group.count;
        }
    }
    return boxes;
}
