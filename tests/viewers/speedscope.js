// Usage: node speedscope.js FILE...
// Opens each file in speedscope, saves it from there, and prints the totals of what was saved.
const { pathToFileURL } = require("url");
const { inspect } = require("./browser.js");

// The weight of the stacks that hold each frame, by the frame's name.
function weights({ shared, profiles }) {
    const totals = {};
    for (const { events } of profiles) {
        for (const { type, frame, at } of events) {
            const { name } = shared.frames[frame];
            totals[name] = (totals[name] ?? 0) + (type === "O" ? -at : at);
        }
    }
    return totals;
}

// Has speedscope save its profile, and takes the file's contents on their way out.
function save() {
    return new Promise((resolve) => {
        URL.createObjectURL = (blob) => resolve(blob.text());
        HTMLAnchorElement.prototype.click = () => {};
        dispatchEvent(new KeyboardEvent("keydown", { key: "s", ctrlKey: true }));
    });
}

async function load(page, file) {
    await page.reload();
    await (await page.waitForSelector("#file")).uploadFile(file);
    await page.waitForSelector("::-p-text(Export)");
    const saved = JSON.parse(await page.evaluate(save));
    const slices = saved.profiles.flatMap(({ events }) => events).filter(({ type }) => type === "O");
    return { slices: slices.length, total: saved.profiles[0].endValue, weights: weights(saved) };
}

inspect(pathToFileURL(require.resolve("speedscope/dist/release/index.html")).href, async (page) => {
    const files = [];
    for (const file of process.argv.slice(2)) files.push(await load(page, file));
    return { files };
});
