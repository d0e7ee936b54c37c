const assert = require("assert/strict");
const path = require("path");
const { execFileSync } = require("child_process");
const { text, find } = require("../browser.js");

const PHONE = { width: 360, height: 740, hasTouch: true };
const CULPRIT_RGB = [0xf0, 0x83, 0x5d];

// How many pixels of the PDF have the culprit's colour, and how far to the right they reach.
function culpritInk(pdf) {
    const image = execFileSync("pdftoppm", ["-r", "40", "-l", "1", pdf]);
    const [header, width] = /^P6\s(\d+) \d+\s255\s/.exec(image.toString("latin1", 0, 30));
    const columns = [];
    for (let at = header.length; at < image.length; at += 3)
        if (CULPRIT_RGB.every((level, i) => Math.abs(image[at + i] - level) < 4))
            columns.push(((at - header.length) / 3) % width);
    return { pixels: columns.length, reach: Math.max(...columns) / width };
}

module.exports = {
    async "paper has the chart up to the failure, every column, and the colours"(page, open, folder) {
        await open("leak");
        const pdf = path.join(folder, "leak.pdf");
        await page.pdf({ path: pdf, format: "a4", margin: { left: 40, right: 40, top: 40, bottom: 40 } });
        const words = execFileSync("pdftotext", ["-layout", pdf, "-"], { encoding: "utf8" });
        for (const wanted of [/3 failures/, /resident/, /148 MiB +9.25 MiB/, /all: 200 threads/]) assert.match(words, wanted);
        const { pixels, reach } = culpritInk(pdf);
        assert.ok(pixels > 2000 && reach > 0.85 && reach < 0.97, `${pixels} pixels, to ${reach}`);
    },

    async "a phone shows the table's numbers without scrolling sideways"(page, open) {
        await page.setViewport(PHONE);
        await open("leak");
        await (await find(page, "#sites .site", "Reports.export")).tap();
        await page.waitForSelector(".detail");
        const rights = await page.$$eval(".site td.number:not(:empty)", (all) => all.map((cell) => cell.getBoundingClientRect().right));
        assert.ok(rights.length > 10 && rights.every((right) => right > 0 && right <= PHONE.width));
        assert.ok(await page.evaluate(() => document.documentElement.scrollWidth) <= PHONE.width);
    },

    async "a touch reads the chart and zooms the graph, and leaves nothing over the text"(page, open) {
        await page.setViewport(PHONE);
        await open("leak");
        await page.tap("#chart");
        await page.waitForFunction(() => !document.querySelector("#moment").textContent.includes("200 threads"));
        await (await find(page, "#flame button", "Reports.export")).tap();
        await page.waitForSelector("#reset:enabled");
        assert.equal(await text(page, "#flame .root"), "148 of 200 threads");
        assert.deepEqual(await page.$$eval("body *:not(#flame *)", (all) => all
            .filter((each) => /fixed|absolute|sticky/.test(getComputedStyle(each).position)).map(({ id }) => id)), []);
    },
};
