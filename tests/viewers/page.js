// Usage: node page.js PAGE SEARCH
// Uses an exported page as a reader would, and prints what it showed at each step.
const { pathToFileURL } = require("url");
const { inspect, texts, text, rows, click } = require("./browser.js");

const [file, search] = process.argv.slice(2);
const countOf = async (page, selector) => (await texts(page, selector)).length;

async function useChart(page) {
    return {
        areas: await countOf(page, "#chart .area"),
        limits: await countOf(page, "#chart .limit"),
        failures: await countOf(page, "#chart .failure"),
        labels: await texts(page, "#chart > text"),
        legend: await texts(page, "#legend button"),
        moment: await text(page, "#moment"),
    };
}

async function useFlame(page) {
    await page.select("#measure", "live");
    const live = await text(page, "#flame .root");
    await page.select("#measure", "created");
    const created = await text(page, "#flame .root");
    await page.click("#flame .own");
    return { live, created, zoomed: await texts(page, "#flame button") };
}

async function useTable(page) {
    await click(page, "#sites th", "Live");
    const byLive = await rows(page);
    await click(page, "#sites th", "Created");
    const byCreated = await rows(page);
    await page.type("#sites input", search);
    const found = await rows(page);
    await page.click("#sites .site");
    const frames = await texts(page, ".detail details[open] .stack div");
    const threads = await texts(page, ".detail .thread td:first-child");
    return { byLive, byCreated, found, frames, threads, note: await text(page, "#sites-left-out") };
}

inspect(pathToFileURL(file).href, async (page) => ({
    headline: await text(page, "h1"),
    findings: await texts(page, "#findings dd"),
    chart: await useChart(page),
    flame: await useFlame(page),
    table: await useTable(page),
    images: await countOf(page, "img"),
}));
