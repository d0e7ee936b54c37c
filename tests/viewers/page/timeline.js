const assert = require("assert/strict");
const { texts, text, click } = require("../browser.js");

// Points at a share of the chart's width, and returns what the page then says of that moment.
async function pointAt(page, share) {
    const area = await page.$("#chart .area");
    await area.scrollIntoView();
    const { x, y, width, height } = await area.boundingBox();
    await page.mouse.move(x + share * width, y + height / 2);
    return text(page, "#moment");
}

const pointCount = (page) => page.$eval("#chart", (chart) => Number(chart.ariaValueMax) + 1);

module.exports = {
    async "a site that began after the last failure is drawn"(page, open) {
        await open("recovered");
        assert.match(await text(page, "#moment"), /: 136 threads/);
        assert.ok((await texts(page, "#legend button")).includes("120Imports.start:7"));
        assert.match(await text(page, "#timeline .note"), /began after that: com.shop.Imports.start/);
    },

    async "a short burst is drawn at its full height, and the shutdown is not drawn"(page, open) {
        await open("healthy");
        assert.match(await text(page, "#moment"), /before shutdown: 16 threads/);
        assert.match(await pointAt(page, 0.5), /15:00:00 UTC: 320 threads/);
    },

    async "failures that are seconds apart have a mark each"(page, open) {
        await open("leak");
        const marks = await page.$$eval("#chart .failure", (all) => all.map((mark) => mark.getBoundingClientRect().toJSON()));
        assert.equal(marks.length, 3);
        assert.ok(marks[0].right < marks[1].left && marks[1].right < marks[2].left);
    },

    async "a month shows its burst, and --since its last minutes in detail"(page, open) {
        await open("month");
        assert.match(await pointAt(page, 10.25 / 30), /2026-03-11 20:00:00 UTC: 5\d\d threads/);
        await open("month-since");
        assert.ok(await pointCount(page) > 250);
        assert.match(await pointAt(page, 0.45), /13:54:\d\d UTC: 256 threads/);
        assert.match(await pointAt(page, 0.55), /13:55:\d\d UTC: 296 threads/);
        await open("month-rotated");
        assert.match(await text(page, "#timeline .note"), /Before 2026-03-3.* only samples/);
    },

    async "a dump's chart says what it lacks, and a dump with no ages has none"(page, open) {
        await open("dump");
        assert.match(await text(page, "#timeline .note"), /only the threads that are alive/);
        assert.doesNotMatch(await text(page, "#figures"), /created|failed/);
        await open("dump-8");
        assert.deepEqual(await texts(page, "h2"), ["Sites"]);
        assert.match(await text(page, "#process"), /Java 1\.8\.0_472/);
    },

    async "the keyboard reaches the chart and moves through time"(page, open) {
        await open("leak");
        await page.keyboard.press("Tab");
        assert.equal(await page.evaluate(() => document.activeElement.id), "chart");
        await page.keyboard.press("Home");
        assert.match(await text(page, "#moment"), /14:00:00 UTC: 16 threads/);
        await page.keyboard.press("End");
        assert.match(await text(page, "#moment"), /: 200 threads/);
        await page.keyboard.press("PageDown");
        assert.match(await page.$eval("#chart", (chart) => chart.ariaValueText), /: 1\d\d threads/);
    },

    async "the legend opens a site's row"(page) {
        await click(page, "#legend button", "Reports.export");
        assert.match(await text(page, ".detail .own"), /Reports.export/);
    },
};
