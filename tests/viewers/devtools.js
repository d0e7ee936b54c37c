// Usage: node devtools.js FILE
// Parses trace events with the engine of Chromium's Performance panel, and prints what it made.
const fs = require("fs");
const { inspect } = require("./browser.js");

async function parse(text) {
    const { TraceModel, Handlers } = await import("./models/trace/trace.js");
    const model = TraceModel.Model.createWithAllHandlers();
    await model.parse(JSON.parse(text).traceEvents);
    const { data } = model.parsedTrace();
    const entries = Handlers.Threads.threadsInTrace(data).flatMap((thread) => thread.entries);
    return {
        lives: entries.filter((entry) => entry.dur).length,
        parents: Object.fromEntries(data.Flows.flows.map(([from, to]) => [to.tid, from.tid])),
    };
}

inspect("devtools://devtools/bundled/trace_app.html",
    (page) => page.evaluate(parse, fs.readFileSync(process.argv[2], "utf8")));
