// Usage: node page.js PAGE SEARCH
// Uses an exported page as a reader would, and prints what it showed at each step.
const { pathToFileURL } = require("url");
const { inspect } = require("./browser.js");

const [file, search] = process.argv.slice(2);
const texts = (page, selector) => page.locator(selector).allTextContents();

function rows(page) {
    return page.$$eval("#sites .site", (sites) => sites.map(({ cells }) => ({
        label: cells[0].children[1].textContent,
        live: Number(cells[2].textContent.replaceAll(",", "")),
        created: Number(cells[3].textContent.replaceAll(",", "")),
    })));
}

async function useChart(page) {
    await page.hover("#chart");
    return {
        areas: await page.locator("#chart .area").count(),
        limits: await page.locator("#chart .limit").count(),
        failures: await page.locator("#chart .failure").count(),
        labels: await texts(page, "#chart > text"),
        legend: await texts(page, "#legend button"),
        tip: await page.textContent("#tip"),
    };
}

async function useFlame(page) {
    const live = await texts(page, "#flame div");
    await page.getByLabel("All created").check();
    const created = await texts(page, "#flame div");
    await page.locator("#flame .own").first().click();
    return { live: live[0], created: created[0], zoomed: await texts(page, "#flame div") };
}

async function useTable(page) {
    const byLive = await rows(page);
    await page.getByRole("button", { name: "Created", exact: true }).click();
    const byCreated = await rows(page);
    await page.fill("#sites input", search);
    const found = await rows(page);
    await page.locator("#sites .site").first().click();
    const frames = await texts(page, ".detail details[open] .stack div");
    const threads = await texts(page, ".detail .thread td:first-child");
    return { byLive, byCreated, found, frames, threads, note: await page.textContent("#sites-left-out") };
}

inspect(pathToFileURL(file).href, async (page) => ({
    headline: await page.textContent("h1"),
    findings: await texts(page, "#findings dd"),
    empty: await page.isHidden("#chart"),
    ...(search && {
        chart: await useChart(page),
        flame: await useFlame(page),
        table: await useTable(page),
    }),
    images: await page.locator("img").count(),
}));
