const assert = require("assert/strict");
const { texts, text } = require("../browser.js");

const moodOf = (page) => page.$eval("#verdict", (verdict) => verdict.className);

module.exports = {
    async "a trace that was cut says so, and is not green"(page, open) {
        await open("cut");
        assert.match(await text(page, "#cut:not([hidden])"), /cut with --until.* 2026-03-01 14:00:50/);
        assert.match(await text(page, "#process"), /cut at --until/);
        assert.equal(await moodOf(page), "blank");
    },

    async "the page says how long the JVM ran and how it ended"(page, open) {
        await open("healthy");
        assert.match(await text(page, "#process"), /traced for 2 hours from 2026-03-01 14:00:00; exited/);
        assert.equal(await text(page, "#cut:not([hidden])"), undefined);
        assert.equal(await moodOf(page), "good");
    },

    async "an empty trace has a verdict and no charts"(page, open) {
        await open("empty");
        assert.deepEqual(await page.$$eval("section", (all) => all.map(({ id }) => id)), ["verdict"]);
        assert.match((await texts(page, "h1"))[0], /no threads/);
    },
};
