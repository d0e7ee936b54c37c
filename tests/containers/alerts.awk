# Turns a file of metrics into a test for promtool, in which its figures stay fresh for an hour.
# No alert may fire, but for ThreadLeak and ThreadLimitWithinAnHour if the file is leak.prom.
BEGIN { print "rule_files: ['" rules "']\ntests:\n- interval: 1m\n  input_series:" }
/^threadtrace_/ {
    values = /^threadtrace_updated/ ? "0+60x60" : $NF "x60"
    sub(/ [0-9]+$/, "")
    print "  - {series: '" $0 "', values: " values "}"
}
END {
    leak = FILENAME ~ /leak.prom$/
    print "  promql_expr_test:"
    print "  - expr: count by (alertname) (count_over_time(ALERTS{alertstate='firing'}[1h]))"
    print "    eval_time: 1h"
    print "    exp_samples:" (leak ? "" : " []")
    for (i = 1; leak && i <= split("ThreadLeak ThreadLimitWithinAnHour", names); i++)
        print "    - {labels: '{alertname=\"" names[i] "\"}', value: 1}"
}
