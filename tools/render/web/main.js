showVerdict();
if (data.sites.length) {
    showTimeline();
    showFlame();
    showSites();
} else {
    d3.selectAll("#timeline, #stacks, #sites").remove();
    d3.select("#empty").property("hidden", false);
}
