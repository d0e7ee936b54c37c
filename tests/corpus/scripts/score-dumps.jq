# Reads, for each service, its answer and the reports on its first dump, its second, both, and its
# recording. Prints what is wrong and the score, and fails if a healthy service is blamed.

def sound: IN("none", "limit-too-low");

# Dumps name no line. The right suspect is the site that gained most between the two, or else the
# largest. A gain of one is a passing thread. A recording may have several sites with that name: the
# largest counts, and the one with the most pools.
def growers($first; $second):
    $second.sites | map(select(.kind == "java"))
    | group_by([(.live - (.label as $name | [$first.sites[] | select(.label == $name).live][0] // 0) | if . > 1 then . else 0 end), .live])
    | last | map(.name);

def outcome($answer; $growers):
    .verdict as $verdict
    | ([.sites[] | select(.name | IN($growers[]))] | [(first.live as $most | .[] | select(.live == $most)), max_by(.pools) | .label // empty]) as $labels
    | ([$verdict.findings[].text] | join(" ")) as $text
    | ($verdict.culprit // "") as $culprit
    | (any($labels[]; . as $site | $text | contains($site))
       or any($answer.culprits[]; . as $line | $culprit | contains("(\($line))"))) as $suspect
    | if $verdict == null then "unread"
      elif $answer.cause | sound then
          if $verdict.cause | sound then "right" elif $verdict.cause == "unknown" then "doubted" else "blamed" end
      elif $verdict.cause | sound then "missed"
      elif $suspect | not then "wrong suspect"
      elif $answer.cause | IN("any", $verdict.cause) then "right"
      elif $verdict.cause == "unknown" then "suspected"
      else "wrong cause" end;

def tally: group_by(.outcome) | map("\(length) \(.[0].outcome)") | join(", ");

[inputs] as $all
| [range(0; $all | length; 5) as $at | $all[$at] as $answer
   | growers($all[$at + 1]; $all[$at + 2]) as $growers
   | {"one dump": 2, "two dumps": 3, "JFR": 4} | to_entries[] | $all[$at + .value] as $report
   | {service: $answer.service, files: .key, healthy: ($answer.cause | sound),
      outcome: ($report | outcome($answer; $growers)), verdict: $report.verdict}]
| (.[] | select(.outcome | IN("right", "suspected") | not)
   | "\(.service), \(.files): \(.outcome) (\(.verdict.cause) by \(.verdict.rule), at \(.verdict.culprit))"),
  (group_by(.files)[] | "\(.[0].files): faulty: \(map(select(.healthy | not)) | tally); healthy: \(map(select(.healthy)) | tally)"),
  (select(any(.[]; .outcome | IN("blamed", "unread"))) | "A healthy service was blamed, or a file was not read.\n" | halt_error(1))
