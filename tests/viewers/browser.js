// Opens files in a headless browser that has no network, and prints what a script finds there as
// JSON. `problems` lists every console error, uncaught exception and dialog, and `requests` every
// request but those for the files that were opened. BROWSER is the path of Chromium or Firefox.
const puppeteer = require("puppeteer-core");

const PATIENCE_MS = 150e3;
const CHROMIUM = {
    args: ["--disable-gpu", "--disable-quic", "--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND",
        ...(process.getuid() === 0 ? ["--no-sandbox"] : [])],
    pipe: true,
};
const FIREFOX = {
    browser: "firefox",
    extraPrefsFirefox: {
        "network.dns.disabled": true,
        "network.captive-portal-service.enabled": false,
        "network.connectivity-service.enabled": false,
        "network.trr.mode": 5,
        "dom.push.connection.enabled": false,
        "browser.sessionhistory.max_total_viewers": 0, // Back loads a page anew, as it does in time
    },
};

async function inspect(url, look) {
    const executablePath = process.env.BROWSER;
    const browser = await puppeteer.launch({
        ...(/firefox[^/]*$/.test(executablePath) ? FIREFOX : CHROMIUM),
        executablePath,
        defaultViewport: { width: 1200, height: 900 },
        timeout: PATIENCE_MS,
    });
    try {
        const page = await browser.newPage(); // the first tab leaves the focus in the address bar
        page.setDefaultTimeout(PATIENCE_MS);
        const problems = [];
        const requests = [];
        page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
        page.on("pageerror", (error) => problems.push(error.stack));
        page.on("dialog", (dialog) => problems.push(dialog.message()) && dialog.dismiss());
        page.on("request", (request) => /^(file:.*\.html$|data:)/.test(request.url()) || requests.push(request.url()));
        await page.goto(url);
        const found = await look(page, problems);
        console.log(JSON.stringify({ problems, requests, ...found }));
    } finally {
        await browser.close();
    }
}

const texts = (page, selector) =>
    page.evaluate((wanted) => [...document.querySelectorAll(wanted)].map((each) => each.textContent), selector);
const text = async (page, selector) => (await texts(page, selector))[0];

// The table of sites, a row as an object by the columns' titles.
function rows(page) {
    return page.evaluate(() => [...document.querySelectorAll("#sites .site")].map((row) => ({
        label: row.querySelector(".label").textContent,
        ...Object.fromEntries([...row.cells].slice(1).map(({ dataset, textContent }) => [
            dataset.title.toLowerCase(),
            /^[\d,]+$/.test(textContent) ? Number(textContent.replaceAll(",", "")) : textContent,
        ])),
    })));
}

// The first element that matches and holds this text.
async function find(page, selector, part) {
    const index = (await texts(page, selector)).findIndex((each) => each.includes(part));
    if (index < 0) throw new Error(`no ${selector} has "${part}"`);
    return page.evaluateHandle((wanted, i) => document.querySelectorAll(wanted)[i], selector, index);
}

const click = async (page, selector, part) => (await find(page, selector, part)).click();

module.exports = { inspect, texts, text, rows, find, click };
