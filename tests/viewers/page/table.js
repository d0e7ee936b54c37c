const assert = require("assert/strict");
const { texts, text, rows, click } = require("../browser.js");

module.exports = {
    async "a healthy JVM's page leads with the application, also after its threads have ended"(page, open) {
        await open("healthy");
        assert.match((await rows(page))[0].label, /^com.shop/);
        assert.match(await text(page, "#flame .own"), /^(Mail|Server)/);
    },

    async "both columns of stack memory are the site's totals"(page, open) {
        await open("leak");
        const [leak] = await rows(page);
        assert.deepEqual([leak.live, leak["stacks reserved"], leak["stacks resident"]], [148, "148 MiB", "9.25 MiB"]);
    },

    async "a site has its pools' counts, its rule, and both of its stacks"(page) {
        const [leak] = await rows(page);
        assert.deepEqual([leak["pools open"], leak["pools closed"], leak["trend and rule"]], [148, 2, "leak unclosed-pools"]);
        await click(page, "#sites .site", "Reports.export");
        assert.match(await text(page, ".detail p"), /150 built, 2 closed, 148 open/);
        const [built, started] = await texts(page, ".detail details");
        assert.match(built, /^Pools built at.*Reports.export/);
        assert.match(started, /^Threads started at.*Tasks.submit/);
    },

    async "sorting leaves rows open as they were"(page) {
        await page.click(".detail summary");
        const opened = () => page.$$eval(".detail details", (all) => all.map(({ open }) => open));
        const before = await opened();
        for (let i = 0; i < 2; i++) await click(page, "#sites th", "Live");
        assert.match((await rows(page)).at(-1).label, /Reports.export/);
        assert.ok(before.length);
        assert.deepEqual(await opened(), before);
    },

    async "after Back, the controls and the view agree"(page, open) {
        await page.select("#measure", "created");
        await page.type("#sites input", "broker");
        await open("empty");
        await page.goBack();
        await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve))));
        const [measure, sought] = await page.$$eval("#measure, #sites input", (all) => all.map(({ value }) => value));
        assert.equal(await text(page, "#flame .root"), `all: ${measure === "live" ? 200 : 232} threads`);
        assert.equal((await rows(page)).length === 1, sought === "broker");
    },

    async "a search finds a thread past a site's first 1,000, and says when it is partial"(page, open) {
        await open("crowd");
        await page.type("#sites input", "session-1400");
        await page.click("#sites .site");
        assert.equal((await texts(page, ".thread td"))[0], "session-1400");
        await page.focus("#sites input");
        await page.keyboard.press("End");
        await page.keyboard.type("0");
        assert.match((await rows(page))[0].label, /Sessions.open/);
        assert.match(await text(page, "#partial"), /partial.* of the 15,016 live threads/);
    },
};
