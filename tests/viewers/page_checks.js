// Usage: node page_checks.js FOLDER
// Runs the checks of page/ on the pages that tests/unit/tools/render/html.c has put in FOLDER, all in
// one browser, as starting one is costly. Each check that fails is one of the `problems`.
const path = require("path");
const { pathToFileURL } = require("url");
const { inspect } = require("./browser.js");

const folder = process.argv[2];
const checks = ["verdict", "timeline", "flame", "table", "media"]
    .flatMap((part) => Object.entries(require(`./page/${part}.js`)));

inspect("about:blank", async (page, problems) => {
    const laptop = page.viewport();
    const open = (name) => page.goto(pathToFileURL(path.join(folder, `${name}.html`)).href);
    for (const [name, check] of checks) {
        await check(page, open, folder).catch((error) => problems.push(`${name}: ${error.stack}`));
        if (page.viewport() !== laptop) await page.setViewport(laptop);
    }
    return { checks: checks.length };
});
