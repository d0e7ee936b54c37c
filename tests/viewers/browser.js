// Opens a file in headless Chromium, with no network, and prints what a script finds there as JSON.
// `problems` lists every console error, uncaught exception and dialog, and `requests` every
// request but the one for the file itself.
const { chromium } = require("playwright-core");

async function inspect(url, look) {
    const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
    try {
        const page = await browser.newPage({ offline: true, viewport: { width: 1200, height: 900 } });
        page.setDefaultTimeout(150e3);
        const problems = [];
        const requests = [];
        page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
        page.on("pageerror", (error) => problems.push(error.stack));
        page.on("dialog", (dialog) => problems.push(dialog.message()) && dialog.dismiss());
        page.on("request", (request) => request.url() !== url && requests.push(request.url()));
        await page.goto(url);
        const found = await look(page);
        console.log(JSON.stringify({ problems, requests, ...found }));
    } finally {
        await browser.close();
    }
}

module.exports = { inspect };
