showVerdict();
if (data.sites.length) {
    showTimeline();
    showFlame();
    showSites();
} else {
    d3.selectAll("#timeline, #stacks, #sites").remove();
}
