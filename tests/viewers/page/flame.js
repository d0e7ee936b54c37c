const assert = require("assert/strict");
const { texts, text, click } = require("../browser.js");

const BOXES = "#flame button";
const root = (page) => text(page, "#flame .root");
const widths = (page) => page.$$eval(BOXES, (all) => all.map((box) => box.offsetWidth));

module.exports = {
    async "a deep stack is folded around the application's line, with nothing to scroll"(page, open) {
        await open("leak");
        const boxes = await texts(page, BOXES);
        for (const wanted of ["Reports.export:88", "Orders.post:31", "[pool-*-thread-*]"]) assert.ok(boxes.includes(wanted), boxes.join());
        const { height, hidden } = await page.$eval("#flame", (flame) =>
            ({ height: flame.offsetHeight, hidden: flame.scrollHeight - flame.clientHeight }));
        assert.ok(height < 300 && !hidden, `${height} px, and ${hidden} hidden`);
        await click(page, "#flame .fold", "frames");
        assert.ok((await texts(page, BOXES)).includes("Filter57.doFilter:57"));
        await page.click("#reset");
    },

    async "the top bar of a zoom agrees with its tooltip, and Reset leaves the zoom"(page) {
        assert.ok(await page.$("#reset:disabled"));
        await click(page, BOXES, "Broker.connect:12");
        await page.hover("#flame .root");
        assert.equal(await root(page), "35 of 200 threads");
        assert.equal(await text(page, "#frame"), "35 of 200 threads");
        assert.equal(await page.$eval("#flame .root", (box) => box.title), "35 of 200 threads");
        await page.click("#reset");
        assert.equal(await root(page), "all: 200 threads");
    },

    async "workers that a library's thread started stand under the application's line"(page) {
        await click(page, BOXES, "Broker.connect:12");
        const boxes = await texts(page, BOXES);
        assert.ok(boxes.includes("Dispatcher.grow:40") && boxes.includes("Dispatcher.retry:50"), boxes.join());
        await click(page, "#sites .site", "Broker.connect");
        const stacks = await texts(page, ".detail .stack");
        assert.equal(stacks.length, 2);
        for (const stack of stacks) assert.match(stack, /Broker.connect\(Broker.java:12\)/);
    },

    async "a search keeps the stacks that match, and shows the frame"(page) {
        await page.type("#stacks [type=search]", "filter57");
        assert.equal(await root(page), "148 of 200 threads");
        assert.deepEqual(await texts(page, "#flame .found"), ["Filter57.doFilter:57"]);
        await page.keyboard.type("x");
        assert.equal(await root(page), "0 of 200 threads");
        await page.keyboard.press("Escape");
        assert.equal(await root(page), "all: 200 threads");
    },

    async "the keyboard reaches the graph, moves and zooms"(page) {
        await page.focus("#unfold");
        for (const key of ["Tab", "ArrowDown", "ArrowRight"]) await page.keyboard.press(key);
        assert.match(await text(page, "#frame"), /^48 threads, 24.0% of all: com.shop.Shop.main/);
        await page.keyboard.press("Enter");
        assert.equal(await root(page), "48 of 200 threads");
        for (const key of ["ArrowUp", "Enter"]) await page.keyboard.press(key);
        assert.equal(await root(page), "all: 200 threads");
    },

    async "a menu changes from who built a pool to who started its workers"(page) {
        assert.ok(!(await texts(page, BOXES)).includes("Tasks.submit:77"));
        await page.select("#which", "started");
        await page.click("#unfold");
        assert.ok((await texts(page, BOXES)).includes("Tasks.submit:77"));
    },

    async "300 small sites are bundled, and a bundle opens to boxes that can be read"(page, open) {
        await open("many");
        assert.ok((await widths(page)).filter((width) => width < 56).length <= 2);
        for (let zooms = 0; zooms < 2; zooms++) await click(page, "#flame .bundle", "Service");
        assert.ok((await widths(page)).every((width) => width >= 56));
        assert.ok((await texts(page, "#flame .own")).some((box) => box.startsWith("Service")));
    },
};
